//! Moves one input until a value that is calculated from it meets a limit.

use std::rc::Rc;

use shallflow_interpret::Page;
use shallflow_interpret::trace::SCALE;

use super::Search;
use super::cells::{Cell, patched};
use super::comparisons::{Gap, ONE, date_of, day_of, digits_of};
use super::steer::Target;
use super::values::number_bytes;
use crate::run::Run;

const MOST_PROBES: usize = 7;

/// A cell's values as the whole numbers of a line.
struct Line {
    now: i128,
    /// What one step on it is worth.
    unit: i128,
    is_in_days: bool,
    least: i128,
    most: i128,
}

impl Line {
    fn of(page: Page, cell: &Cell, bytes: &[u8]) -> Option<Self> {
        let (value, digits, scale, is_signed) = match cell.number() {
            Some(field) => {
                let (digits, scale, is_signed) = field.digits()?;
                (page.number_in(field.item(), bytes, SCALE)?, digits, scale.clamp(0, SCALE), is_signed)
            }
            None if let Some(number) = digits_of(page, bytes) => (number * ONE, cell.size as u32, 0, false),
            None => {
                let number = page.string(bytes).parse::<f64>().ok().filter(|number| number.abs() < 1e15)?;
                let scale = if cell.size > 5 { 2 } else { 0 };
                ((number * 100.0).round() as i128 * (ONE / 100), cell.size as u32 - u32::from(scale > 0), scale, true)
            }
        };
        if let Some(now) = day_of(value / ONE).filter(|_| scale == 0) {
            return Some(Self {
                now,
                unit: ONE,
                is_in_days: true,
                least: day_of(19_000_101)?,
                most: day_of(20_991_231)?,
            });
        }
        let (unit, most) = (10i128.pow((SCALE - scale) as u32), 10i128.pow(digits.min(18)) - 1);
        Some(Self { now: value / unit, unit, is_in_days: false, least: if is_signed { -most } else { 0 }, most })
    }

    fn value(&self, point: i128) -> Option<i128> {
        if self.is_in_days { Some(date_of(point)? * ONE) } else { Some(point * self.unit) }
    }
}

impl Search<'_> {
    /// By the secant method, which halves the way once the limit lies between two points.
    pub(super) fn approach(&mut self, run: &Rc<Run>, target: Target, cell: &Cell) -> Option<Rc<Run>> {
        let (page, bytes) = (self.cast.page, cell.bytes(run));
        let (line, gap) = (Line::of(page, cell, bytes)?, Gap::of(self.cast, run, target.test_in(run)?)?);
        let wanted = gap.nearest(target.holds);
        let mut known = vec![(line.now, (gap.value() - wanted) as f64)];
        // Most often the value rises with the cell, one for one. A far limit gets a small first step.
        let (guess, modest) = (-known[0].1 / line.unit as f64, (line.now.abs() as f64 / 4.0).max(1.0));
        let is_far =
            guess.abs() > modest && !line.is_in_days && gap.sides.iter().all(|side| *side != line.now * line.unit);
        let first = if is_far || guess.abs() < 1.0 { modest.copysign(guess) } else { guess };
        let mut next = line.now + first as i128;
        for probe in 0..MOST_PROBES {
            next = next.clamp(line.least, line.most);
            if probe == 0 && next == line.now {
                next = (line.now - first as i128).clamp(line.least, line.most);
            }
            if known.iter().any(|(point, _)| *point == next) {
                return None;
            }
            let case = patched(run, &[cell.patch(number_bytes(page, cell, bytes, line.value(next)?)?)])?;
            let tried = self.attempt(case)?;
            if target.is_met(self.cast, &tried) {
                return Some(tried);
            }
            let (last, last_miss) = *known.last()?;
            let Some(gap) = target.test_in(&tried).and_then(|test| Gap::of(self.cast, &tried, test)) else {
                next = if probe == 0 { last - (next - last) } else { (last + next) / 2 };
                continue;
            };
            let miss = (gap.value() - wanted) as f64;
            let across =
                known.iter().filter(|(_, other)| other * miss < 0.0).min_by_key(|(point, _)| (point - next).abs());
            let (other, other_miss) = across.copied().unwrap_or((last, last_miss));
            known.push((next, miss));
            if miss == other_miss {
                // It may be a value that changes only in steps, such as an age.
                next =
                    line.now + Some(next - line.now).filter(|_| probe == 0)? * if line.is_in_days { 400 } else { 12 };
                continue;
            }
            let way = (-miss * (next - other) as f64 / (miss - other_miss)).clamp(-1e18, 1e18);
            // To get past a limit it is better to go a little too far.
            let way = if target.is_near { way.round() } else { (way * 1.02).abs().ceil().copysign(way) };
            next += if way == 0.0 { (other - next).signum() } else { way as i128 };
        }
        None
    }
}
