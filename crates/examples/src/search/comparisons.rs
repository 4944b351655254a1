//! How far a comparison is from going the other way, and how it would go with other bytes.

use std::cmp::Ordering;

use jiff::civil::Date;
use shallflow_exact::{Class, Relation};
use shallflow_interpret::Page;
use shallflow_interpret::trace::{SCALE, Side, Test, TestKind, input_of};

use super::cells::{Patch, field_of, tags_of};
use crate::library::Cast;
use crate::run::Run;

/// The number 1, as a [`Side`] counts.
pub const ONE: i128 = 10i128.pow(SCALE as u32);

pub fn is_ordering(test: &Test) -> bool {
    matches!(test.kind, TestKind::Compare(relation, _) if !matches!(relation, Relation::Equal | Relation::NotEqual))
}

/// The day that a number such as 20240315 stands for, counted from 1970.
pub fn day_of(number: i128) -> Option<i128> {
    if !(18_000_101..22_000_101).contains(&number) {
        return None;
    }
    let date = Date::new((number / 10_000) as i16, (number / 100 % 100) as i8, (number % 100) as i8).ok()?;
    Some((date.duration_since(Date::constant(1970, 1, 1)).as_hours() / 24).into())
}

pub fn date_of(day: i128) -> Option<i128> {
    let date =
        Date::constant(1970, 1, 1).checked_add(jiff::Span::new().try_days(i64::try_from(day).ok()?).ok()?).ok()?;
    let number = i128::from(date.year()) * 10_000 + i128::from(date.month()) * 100 + i128::from(date.day());
    day_of(number).map(|_| number)
}

/// Text that is all digits, or a date with two hyphens.
pub fn digits_of(page: Page, bytes: &[u8]) -> Option<i128> {
    let is_iso = bytes.len() == 10 && page.latin(bytes[4]) == b'-' && page.latin(bytes[7]) == b'-';
    let digits = bytes.iter().enumerate().filter(|(at, _)| !is_iso || !matches!(at, 4 | 7));
    let mut digits = digits.map(|(_, byte)| char::from(page.latin(*byte)).to_digit(10));
    (1..=18)
        .contains(&bytes.len())
        .then(|| digits.try_fold(0, |number, digit| Some(number * 10 + i128::from(digit?))))?
}

/// The left side of a comparison less the right one. Between two dates it is in days.
#[derive(Debug, Clone, Copy)]
pub struct Gap {
    pub sides: [i128; 2],
    pub is_in_days: bool,
    /// The least by which it can change.
    pub step: i128,
    relation: Relation,
}

impl Gap {
    pub fn of(cast: &Cast, run: &Run, test: &Test) -> Option<Self> {
        let TestKind::Compare(relation, right) = &test.kind else { return None };
        let measure = |side: &Side| {
            side.number.or_else(|| Some(digits_of(cast.page, &side.bytes).filter(|_| !side.repeats)? * ONE))
        };
        let sides = [measure(&test.left)?, measure(right)?];
        let day = |side: i128| if side % ONE == 0 { day_of(side / ONE) } else { None };
        if let Some(first) = day(sides[0])
            && let Some(second) = day(sides[1])
        {
            return Some(Self { sides: [first * ONE, second * ONE], is_in_days: true, step: ONE, relation: *relation });
        }
        let reads = [&test.left, right].into_iter().flat_map(|side| &run.trace.reads[side.reads.clone()]);
        let scale = reads.filter_map(|read| cast.field(read.field).digits()).map(|(_, scale, _)| scale).max();
        let step = 10i128.pow((SCALE - scale.unwrap_or(0).clamp(0, SCALE)) as u32);
        Some(Self { sides, is_in_days: false, step, relation: *relation })
    }

    pub fn value(self) -> i128 {
        self.sides[0].saturating_sub(self.sides[1])
    }

    /// The gap nearest to zero at which the comparison has this answer.
    pub fn nearest(self, holds: bool) -> i128 {
        let fits = |gap: &i128| self.relation.holds(gap.cmp(&0)) == holds;
        [0, self.step, -self.step].into_iter().find(fits).unwrap_or(0)
    }

    pub fn is_near(self, holds: bool) -> bool {
        self.value().saturating_sub(self.nearest(holds)).saturating_abs() < self.step
    }
}

/// The answer of a test if its sides held these bytes. `None` when only a run can tell.
pub fn answer_with(cast: &Cast, run: &Run, test: &Test, left: &[u8], right: Option<&[u8]>) -> Option<bool> {
    let page = cast.page;
    let number = |side: &Side, bytes: &[u8]| match field_of(cast, run, side) {
        Some(field) if bytes != side.bytes => page.number_in(field.item(), bytes, SCALE),
        _ => side.number,
    };
    match &test.kind {
        TestKind::Compare(relation, other) => {
            let right = right.unwrap_or(&other.bytes);
            Some(relation.holds(match (test.left.number, other.number) {
                (Some(_), Some(_)) => number(&test.left, left)?.cmp(&number(other, right)?),
                _ => compare_texts(page, (left, test.left.repeats), (right, other.repeats)),
            }))
        }
        TestKind::Class(class) => match (&**class, field_of(cast, run, &test.left).filter(|field| field.is_number())) {
            (Class::Numeric, Some(field)) => Some(page.number_in(field.item(), left, 0).is_some()),
            (Class::Numeric, None) => Some(left.iter().all(|byte| page.latin(*byte).is_ascii_digit())),
            (Class::Alphabetic, _) => {
                Some(left.iter().all(|byte| *byte == page.space() || page.latin(*byte).is_ascii_alphabetic()))
            }
            _ => None,
        },
        TestKind::Raised => None,
    }
}

fn compare_texts(page: Page, left: (&[u8], bool), right: (&[u8], bool)) -> Ordering {
    let size = left.0.len().max(right.0.len());
    padded(page, left.0, left.1, size).cmp(&padded(page, right.0, right.1, size))
}

pub fn padded(page: Page, bytes: &[u8], repeats: bool, size: usize) -> Vec<u8> {
    let mut all = if repeats && !bytes.is_empty() { bytes.repeat(size.div_ceil(bytes.len())) } else { bytes.to_vec() };
    all.resize(size, page.space());
    all
}

/// The answer of a test after these patches, if they reach it as they are.
pub fn answer_after(cast: &Cast, run: &Run, test: &Test, patches: &[Patch]) -> Option<bool> {
    let after = |side: &Side| {
        let mut bytes = side.bytes.clone();
        for (byte, tag) in bytes.iter_mut().zip(tags_of(run, side)) {
            let new = |patch: &Patch| patch.bytes.get(input_of(*tag)?.checked_sub(patch.input)?).copied();
            *byte = patches.iter().find_map(new).unwrap_or(*byte);
        }
        bytes
    };
    let right = if let TestKind::Compare(_, right) = &test.kind { Some(after(right)) } else { None };
    answer_with(cast, run, test, &after(&test.left), right.as_deref())
}

/// The tests before the one at `end` that compare some of this input as it was given.
pub fn earlier_tests(run: &Run, end: usize, input: std::ops::Range<usize>) -> Vec<&Test> {
    let holds_some = |side: &Side| match tags_of(run, side) {
        [] => false,
        tags => input_of(tags[0]).is_some_and(|first| first < input.end && first + tags.len() > input.start),
    };
    let reads_some =
        |test: &&Test| holds_some(&test.left) || matches!(&test.kind, TestKind::Compare(_, right) if holds_some(right));
    run.trace.tests[..end].iter().filter(reads_some).collect()
}
