//! Values for input that a test compares, or that it was made from.

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_exact::{Class, Relation};
use shallflow_interpret::Page;
use shallflow_interpret::trace::{FieldId, SCALE, Side, Site, Test, TestKind};

use super::cells::{Cell, Patch, direct_cells, field_of};
use super::comparisons::{Gap, ONE, answer_after, date_of, day_of, digits_of, earlier_tests, padded};
use super::steer::Target;
use crate::library::Cast;
use crate::run::Run;
use crate::samples::sample;
use crate::world::KEYS;

const KEY_FIELD: &str = "EIBAID";
const LENGTH_FIELD: &str = "EIBCALEN";

/// One change to the input.
pub type Change = Vec<Patch>;

/// By item, the constants that it has been seen to be tested for.
#[derive(Default)]
pub struct Dictionary {
    known: FxHashSet<(Site, u32)>,
    values: FxHashMap<FieldId, Vec<Vec<u8>>>,
}

impl Dictionary {
    pub fn learn(&mut self, cast: &Cast, run: &Run) {
        for decision in run.trace.decisions.iter().filter(|decision| decision.turn == 0) {
            for test in &run.trace.tests[decision.tests.clone()] {
                let TestKind::Compare(Relation::Equal | Relation::NotEqual, constant) = &test.kind else { continue };
                let is_new = test.left.is_item && self.known.insert((decision.site, test.part));
                let Some(field) = is_new.then(|| field_of(cast, run, &test.left)).flatten() else { continue };
                let value = match constant.number.filter(|_| field.is_number()) {
                    Some(number) => cast.page.with_number(field.item(), number, SCALE),
                    None => Some(padded(cast.page, &constant.bytes, constant.repeats, test.left.bytes.len())),
                };
                let values = self.values.entry(field.id).or_default();
                values.extend(value.filter(|value| !values.contains(value)));
            }
        }
    }

    pub fn of(&self, field: FieldId) -> &[Vec<u8>] {
        self.values.get(&field).map_or(&[], |values| values)
    }
}

/// Changes to the input that the test at `index` compares as it was given, after which it has the answer `holds`.
/// Those that change the fewest earlier answers come first.
pub fn direct_changes(cast: &Cast, run: &Run, index: usize, target: Target, known: &Dictionary) -> Vec<Change> {
    let (holds, is_near) = (target.holds, target.is_near);
    let (test, mut rated) = (&run.trace.tests[index], Vec::new());
    let right = if let TestKind::Compare(_, right) = &test.kind { Some(right) } else { None };
    for (place, side, other) in [(0, Some(&test.left), right), (1, right, Some(&test.left))] {
        let Some(side) = side else { continue };
        let cells = direct_cells(cast, run, side);
        let Some((_, first)) = cells.first() else { continue };
        let statuses = first.statuses(run);
        let is_status = statuses.is_some();
        let mut changes: Vec<Change> = statuses.into_iter().flatten().map(|patch| vec![patch]).collect();
        let whole = Cell { size: side.bytes.len(), ..first.clone() };
        let mut values = wanted_values(cast, run, test, (place, &whole, side), other, holds);
        if is_status {
            values.truncate(usize::from(
                changes.is_empty() || other.is_some_and(|other| !other.repeats || other.number.is_some()),
            ));
        } else if !is_near {
            values.extend(palette(cast.page, &whole, &side.bytes));
        } else {
            values.truncate(1);
        }
        let part = |value: &[u8], (start, cell): &(usize, Cell)| {
            Some(cell.patch(value.get(*start..start + cell.size)?.to_vec()))
        };
        changes.extend(
            values.iter().filter_map(|value| cells.iter().map(|cell| part(value, cell)).collect::<Option<Change>>()),
        );
        changes.retain(|change| answer_after(cast, run, test, change).is_none_or(|answer| answer == holds));
        let end = cells.iter().map(|(_, cell)| cell.input + cell.size).max().unwrap_or(0);
        let earlier = earlier_tests(run, index, first.input..end);
        // Where it had to be one of some codes to get here, another of those may do.
        let is_equal = |test: &&Test| {
            matches!(
                (&test.kind, test.holds),
                (TestKind::Compare(Relation::Equal, _), true) | (TestKind::Compare(Relation::NotEqual, _), false)
            )
        };
        if let Some(field) = first.field.as_ref().filter(|_| !is_near && !is_status && earlier.iter().any(is_equal)) {
            let codes = known
                .of(field.id)
                .iter()
                .filter(|code| code.len() == first.size)
                .map(|code| vec![first.patch(code.clone())]);
            let codes: Vec<Change> =
                codes.filter(|code| answer_after(cast, run, test, code) == Some(holds)).take(2).collect();
            changes.splice(changes.len().min(1)..changes.len().min(1), codes);
        }
        for change in changes {
            let is_broken =
                |test: &&&Test| answer_after(cast, run, test, &change).is_some_and(|answer| answer != test.holds);
            if !rated.iter().any(|(_, known)| *known == change) {
                rated.push((earlier.iter().filter(is_broken).count(), change));
            }
        }
    }
    rated.sort_by_key(|(broken, _)| *broken);
    rated.into_iter().map(|(_, change)| change).collect()
}

/// Bytes for one side of a test, from what it is compared with. The nearest come first.
fn wanted_values(
    cast: &Cast,
    run: &Run,
    test: &Test,
    (place, cell, side): (usize, &Cell, &Side),
    other: Option<&Side>,
    holds: bool,
) -> Vec<Vec<u8>> {
    let page = cast.page;
    let (TestKind::Compare(relation, _), Some(other)) = (&test.kind, other) else {
        return match &test.kind {
            TestKind::Class(class) => class_values(page, class, side, holds),
            _ => Vec::new(),
        };
    };
    let wants_equal = matches!((relation, holds), (Relation::Equal, true) | (Relation::NotEqual, false));
    let wants_other = matches!((relation, holds), (Relation::Equal, false) | (Relation::NotEqual, true));
    if cell.field.as_ref().is_some_and(|field| field.name() == KEY_FIELD) && !wants_equal {
        return KEYS[5..].iter().chain(&KEYS[..5]).map(|(_, key)| vec![page.byte(*key)]).collect();
    }
    let mut values = Vec::new();
    // A usual value reads better than one next to the value that is excluded.
    values.extend(cell.field.as_ref().filter(|_| wants_other).and_then(|field| sample(page, field, 0)));
    if let Some(gap) = Gap::of(cast, run, test).filter(|_| cell.number().is_some() || !wants_equal) {
        let (sign, base) = if place == 0 { (1, gap.sides[1]) } else { (-1, gap.sides[0]) };
        let nearest = base.saturating_add(sign * gap.nearest(holds));
        let steps = [0, 1, -1, -2, 2, 5, -5, 10, 100].map(|steps| nearest.saturating_add(steps * gap.step));
        let as_number = |value: i128| if gap.is_in_days { Some(date_of(value / ONE)? * ONE) } else { Some(value) };
        values.extend(steps.into_iter().filter_map(|value| number_bytes(page, cell, &side.bytes, as_number(value)?)));
    }
    let same = padded(page, &other.bytes, other.repeats, cell.size);
    if cell.number().is_none() || other.number.is_none() {
        let last = same.iter().rposition(|byte| *byte != page.space()).filter(|_| !other.repeats);
        let beside = last.into_iter().flat_map(|last| [1, 255].map(|by| (last, same[last].wrapping_add(by))));
        let beside = beside.filter(|(_, byte)| page.latin(*byte).is_ascii_alphanumeric());
        let beside: Vec<_> = beside.map(|(last, byte)| [&same[..last], &[byte], &same[last + 1..]].concat()).collect();
        values.extend(Some(same).filter(|_| !wants_other).into_iter().chain(beside));
    }
    values
}

fn class_values(page: Page, class: &Class, side: &Side, holds: bool) -> Vec<Vec<u8>> {
    let size = side.bytes.len();
    let text = |text: &str, repeats| padded(page, &page.bytes(text.as_bytes()), repeats, size);
    match (class, holds) {
        (Class::Numeric, true) => vec![text(&format!("{:0size$}", 1), false), text("1234567890", true)],
        (Class::Numeric, false) => vec![text("ABCDEFGHIJ", true), text(" ", true)],
        (Class::AlphabeticLower, true) => vec![text("abc", false)],
        (Class::Listed { ranges, .. }, true) => {
            let byte = |(first, _): &(shallflow_exact::Character, _)| match *first {
                shallflow_exact::Character::Text(letter) => page.byte(letter as u8),
                shallflow_exact::Character::Byte(byte) => byte,
            };
            ranges.iter().take(2).map(|range| vec![byte(range); size]).collect()
        }
        (_, true) => vec![text("ABC", false)],
        (_, false) => vec![text("A1?", false), text("?", false)],
    }
}

/// A number, as a [`Side`] counts it, in the form of a cell that now holds `now`. `None` if it does not fit.
pub fn number_bytes(page: Page, cell: &Cell, now: &[u8], value: i128) -> Option<Vec<u8>> {
    if let Some(field) = cell.number() {
        if field.name() == LENGTH_FIELD {
            return Some(i16::try_from(value / ONE).ok().filter(|length| *length >= 0)?.to_be_bytes().to_vec());
        }
        let bytes = page.with_number(field.item(), value, SCALE)?;
        let unit = 10i128.pow((SCALE - field.digits().map_or(0, |(_, scale, _)| scale).clamp(-18, SCALE)) as u32);
        return page
            .number_in(field.item(), &bytes, SCALE)
            .is_none_or(|held| (held - value).abs() < unit)
            .then_some(bytes);
    }
    let (whole, size) = (value / ONE, cell.size);
    let text = match digits_of(page, now) {
        Some(_) if size == 10 && page.latin(now[4]) == b'-' => {
            format!("{:04}-{:02}-{:02}", whole / 10_000, whole / 100 % 100, whole % 100)
        }
        Some(_) if value >= 0 && value % ONE == 0 => format!("{whole:0size$}"),
        _ if value % ONE == 0 => whole.to_string(),
        _ => format!("{}{}.{:02}", if value < 0 { "-" } else { "" }, whole.abs(), value.abs() % ONE / (ONE / 100)),
    };
    (text.len() <= size).then(|| padded(page, &page.bytes(text.as_bytes()), false, size))
}

/// Values of the kinds that programs tell apart.
pub fn palette(page: Page, cell: &Cell, now: &[u8]) -> Vec<Vec<u8>> {
    let size = cell.size;
    let mut values: Vec<_> = cell.field.iter().filter_map(|field| sample(page, field, 0)).collect();
    if let Some(field) = cell.number() {
        let (digits, scale, _) = field.digits().unwrap_or((5, 0, true));
        let most = 10i128
            .pow(digits.min(20))
            .saturating_sub(1)
            .saturating_mul(10i128.pow((SCALE - scale.clamp(0, SCALE)) as u32));
        values.extend(
            [0, ONE, most, -100 * ONE, 2 * ONE, 50 * ONE]
                .into_iter()
                .filter_map(|value| number_bytes(page, cell, now, value)),
        );
    } else {
        let text = |text: &str, repeats| padded(page, &page.bytes(text.as_bytes()), repeats, size);
        values.extend([text("ABC", false), text(&format!("{:0size$}", 1), false), text(" ", true), text("0", true)]);
        values.extend([
            text("1?", false),
            text("9", true),
            text("5", false),
            text("Z", true),
            vec![0; size],
            vec![255; size],
        ]);
        values.extend(
            [("12.50", 5), ("2024-03-15", 10), ("20240315", 8)]
                .iter()
                .filter(|(_, least)| size >= *least)
                .map(|(value, _)| text(value, false)),
        );
    }
    values.retain(|value| value != now && value.len() == size);
    values
}

/// For a size error or an overflow: every input at its greatest, then with each in turn at its least, as a divisor
/// must be, and then each alone.
pub fn overflows(cast: &Cast, run: &Run, cells: &[Cell]) -> Vec<Change> {
    let page = cast.page;
    let with = |cell: &Cell, is_greatest: bool| match cell.number().and_then(|field| Some((field, field.digits()?))) {
        Some((field, (digits, scale, _))) => {
            let is_date = page.number_in(field.item(), cell.bytes(run), 0).and_then(day_of).is_some();
            let units = if is_greatest { 10i128.pow(digits.min(30)) - 1 } else { 0 };
            page.with_number(field.item(), units, scale).filter(|_| !is_date).map(|bytes| cell.patch(bytes))
        }
        None => Some(cell.patch(vec![page.byte(if is_greatest { b'9' } else { b'0' }); cell.size])),
    };
    let greatest: Change = cells.iter().filter_map(|cell| with(cell, true)).collect();
    let but = |least: Patch| {
        greatest.iter().map(|patch| if patch.input == least.input { &least } else { patch }.clone()).collect()
    };
    let mut changes = vec![greatest.clone()];
    changes.extend(cells.iter().take(3).filter_map(|cell| with(cell, false)).map(but));
    changes.extend(greatest.iter().take(3).map(|patch| vec![patch.clone()]));
    changes
}
