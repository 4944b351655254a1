//! Chooses the values of a trial. Nothing here decides a verdict: a poor choice only fails to reach a rule.

use std::borrow::Cow;

use shallflow_analysis::StorageSet;
use shallflow_exact::{self as exact, StatementId, Usage};
use shallflow_model::{Cobol, Common, Cond, Expr, Form, Operator, Phrase, Relation};

use crate::inputs::{Input, Purpose, SEEDED_ENTRIES};
use crate::paragraph::{Paragraph, outcome_of};
use crate::program::Program;
use crate::tree::{Class, Kind, Mode, Number, Place, State, day_with_number, ten};

/// So many bytes of a text get seeded values.
const SEEDED_BYTES: usize = 96;
/// A value that is wanted in a table goes to so many entries, since its subscript may yet change.
const WANTED_ENTRIES: i128 = 12;
/// A wanted value is followed back through so many assignments.
const MOST_COPIES: u32 = 3;

#[derive(Debug, Clone, Copy)]
pub struct Wish {
    pub test: usize,
    pub holds: bool,
    pub edge: Option<Edge>,
}

/// So many steps beside a value that a test names. Each range of an 88-level counts as two values.
#[derive(Debug, Clone, Copy)]
pub struct Edge {
    pub value: usize,
    pub offset: i8,
}

enum Value<'v> {
    Number(Number),
    Text(Cow<'v, [u8]>),
    Filling(Vec<u8>),
}

pub struct Steer<'s, 'a> {
    pub state: State<'s, 'a>,
    pub program: &'s Program<'a>,
    pub paragraph: &'s Paragraph<'a>,
    pub random: &'s mut fastrand::Rng,
    /// All that may be changed now. `None` at the start of the paragraph, where anything may be.
    pub allowed: Option<&'s StorageSet>,
    /// The statements between here and the test that is being steered.
    pub ahead: std::ops::Range<StatementId>,
}

impl<'a> Steer<'_, 'a> {
    fn may_change(&self, field: &shallflow_model::Field) -> bool {
        self.allowed.is_none_or(|allowed| allowed.contains(field.storage)) && self.program.can_vary(field)
    }

    pub fn seed(&mut self, inputs: &[&Input]) {
        let (layout, allowed) = (self.state.layout, self.allowed);
        let is_open =
            |input: &&&Input| allowed.is_none_or(|allowed| !input.is_status && allowed.contains(input.storage));
        let mut room = [0; SEEDED_BYTES];
        for input in inputs.iter().filter(is_open) {
            for place in &input.places {
                let value = self.any_value(*place, input.purpose, &mut room);
                value
                    .into_iter()
                    .for_each(|value| _ = self.put(Place { size: place.size.min(SEEDED_BYTES), ..*place }, &value));
            }
        }
        let is_start = self.allowed.is_none();
        for &(table, count) in layout.variable_tables.iter().filter(|_| is_start) {
            if let (Ok(0) | Err(_), Ok(place), Some(occurs)) =
                (self.state.entries(table), layout.place(count, &[]), &layout.unit[table].occurs)
            {
                _ = [occurs.most, occurs.most.min(9999), 1]
                    .into_iter()
                    .any(|count| self.put(place, &Value::Number(Number::whole(count.into()))));
            }
        }
    }

    fn any_value<'v>(&mut self, place: Place, purpose: Purpose, room: &'v mut [u8; SEEDED_BYTES]) -> Option<Value<'v>> {
        if purpose == Purpose::Date {
            let (year, month, day) =
                (self.random.i128(2019..=2025), self.random.i128(1..=12), self.random.i128(1..=28));
            return Some(Value::Number(Number::whole(year * 10_000 + month * 100 + day)));
        }
        let is_small = purpose == Purpose::Position;
        let Some((digits, scale)) = place.kind.digits() else {
            let letters =
                if place.kind == Kind::Group || self.random.u8(..3) > 0 { b"0123456789" } else { b"ABCKXYZabz" };
            let length = if self.random.u8(..4) == 0 {
                self.random.u32(1..=place.size.min(SEEDED_BYTES) as u32) as usize
            } else {
                place.size
            };
            let (page, text) = (self.state.layout.page, &mut room[..length.min(SEEDED_BYTES)]);
            for byte in &mut *text {
                *byte = page.byte(letters[self.random.u8(..letters.len() as u8) as usize]);
            }
            return Some(Value::Text(Cow::Borrowed(text)));
        };
        // An index has the value that the program has last set it to.
        if !matches!(place.kind, Kind::Number(numeric) if numeric.usage != Usage::Index) {
            return None;
        }
        let places = scale.clamp(0, digits as i32) as u32;
        let count = match self.random.u8(..4) {
            _ if is_small && places == 0 => {
                return Some(Value::Number(Number::whole(self.random.i128(1..=SEEDED_ENTRIES))));
            }
            _ if is_small => places,
            0 => digits,
            1 => self.random.u32(places.max(1)..=digits.max(1)),
            _ => (places + self.random.u32(1..=2)).min(digits),
        };
        let units = self.random.i128(1..ten(count.clamp(1, 30))?);
        let is_negative = place.kind.is_signed() && !is_small && self.random.u8(..6) == 0;
        Some(Value::Number(Number::scaled(if is_negative { -units } else { units }, scale)))
    }

    fn put(&mut self, place: Place, value: &Value) -> bool {
        let layout = self.state.layout;
        let bytes = &mut self.state.memory[place.range()];
        let mut fill_from = |text: &[u8]| {
            let (filled, rest) = bytes.split_at_mut(text.len().min(place.size));
            filled.copy_from_slice(&text[..filled.len()]);
            rest.fill(layout.space());
        };
        match (value, place.kind) {
            (_, Kind::Other) => return false,
            (Value::Number(number), Kind::Number(numeric)) => {
                return numeric.write(*number, bytes, layout.page).is_some();
            }
            (Value::Number(number), _) => {
                let Ok(text) = layout.encoded(&format!("{:0>1$}", number.to_string(), place.size.min(9))) else {
                    return false;
                };
                fill_from(&text);
            }
            (Value::Text(text), _) => fill_from(text),
            (Value::Filling(pattern), _) => match pattern[..] {
                [] => fill_from(&[]),
                [only] => bytes.fill(only),
                _ => bytes.iter_mut().zip(pattern.iter().cycle()).for_each(|(byte, next)| *byte = *next),
            },
        }
        true
    }

    /// Makes an expression have a value, by way of one of its fields.
    fn assign(&mut self, target: &Expr, value: &Value, depth: u32) -> bool {
        match (target, value) {
            (Expr::Stored { value: inner, .. }, _) => self.assign(inner, value, depth),
            (Expr::Phrase(call), Value::Number(count))
                if let (Some("INTEGER-OF-DATE"), [_, date]) = (call.name(0), &*call.operands) =>
            {
                let day = count.integer().ok().and_then(day_with_number);
                day.is_some_and(|day| self.assign(date, &Value::Number(Number::whole(day)), depth))
            }
            (Expr::Phrase(call), _)
                if call.is(Cobol::Function)
                    && let [_, only] = &*call.operands =>
            {
                self.assign(only, value, depth)
            }
            (Expr::Binary(operator, pair), Value::Number(result)) => {
                let first = self.random.bool();
                [first, !first].into_iter().any(|is_left| {
                    let (own, other) = if is_left { (&pair.0, &pair.1) } else { (&pair.1, &pair.0) };
                    let needed = self.state.number(other).and_then(|other| match (operator, is_left) {
                        (Operator::Add, _) => result.with(Operator::Subtract, other),
                        (Operator::Multiply, _) => result.with(Operator::Divide, other),
                        (Operator::Subtract, true) => result.with(Operator::Add, other),
                        (Operator::Divide, true) => result.with(Operator::Multiply, other),
                        (Operator::Remainder, true) => Ok(*result),
                        _ => other.with(*operator, *result),
                    });
                    needed.is_ok_and(|needed| self.assign(own, &Value::Number(needed), depth))
                })
            }
            _ => {
                let Some(field) = target.field() else { return false };
                let ahead = if depth < MOST_COPIES { self.ahead.clone() } else { 0..0 };
                let sources = self.paragraph.inputs.copies_to(field, ahead).map(|(_, source)| source).take(4);
                // Each of them is given the value, not only the first that takes it.
                let is_copied = sources.filter(|source| self.assign(source, value, depth + 1)).count() > 0;
                if !self.may_change(field) {
                    return is_copied;
                }
                let is_moving = matches!(target, Expr::Entry(_, at) if self.state.entry.is_none() && at.iter().any(|one| one.literal().is_none()));
                let layout = self.state.layout;
                let entries =
                    layout.item(field).ok().filter(|_| is_moving).map(|item| layout.entries(item, WANTED_ENTRIES));
                let places = self.state.locate_target(target).into_iter().chain(entries.unwrap_or_default());
                places.fold(is_copied, |any, place| self.put(place, value) || any)
            }
        }
    }

    /// The value of `limit`, or one that lies so many of `target`'s least steps beside it.
    fn beside(&mut self, target: &Expr, limit: &Expr, offset: i128) -> Option<Value<'static>> {
        if self.state.class(target) == Class::Number && self.state.class(limit) == Class::Number {
            let scale = target.digits().map_or(0, |digits| digits.decimal.min(6)).into();
            let units = self.state.number(limit).ok()?.units(scale, Mode::Cut).ok()?;
            return Some(Value::Number(Number::scaled(units.saturating_add(offset), scale)));
        }
        let mut text = self.state.compared(limit, target).ok()?.into_owned();
        if self.state.fills(limit) {
            if offset == 0 {
                return Some(Value::Filling(text));
            }
            text = text.iter().copied().cycle().take(self.state.locate(target).map_or(1, |place| place.size)).collect();
        }
        let last = text.last_mut()?;
        *last = last.wrapping_add_signed(offset.signum() as i8);
        Some(Value::Text(text.into()))
    }

    fn move_beside(&mut self, target: &Expr, limit: &Expr, offset: i128) -> bool {
        self.beside(target, limit, offset).is_some_and(|value| self.assign(target, &value, 0))
    }

    fn compare(&mut self, left: &Expr, right: &Expr, offset: i128) {
        let mut sides = [(left, right, offset), (right, left, -offset)];
        sides.rotate_left(self.random.bool().into());
        _ = sides.into_iter().any(|(target, limit, offset)| self.move_beside(target, limit, offset));
    }

    fn shake(&mut self, target: &Expr) {
        let (mut first, mut room) = (None, [0; SEEDED_BYTES]);
        target.visit(&mut |part| first = first.or_else(|| Some((part, self.state.locate(part).ok()?))));
        if let Some((part, place)) = first
            && let Some(value) = self.any_value(place, Purpose::Any, &mut room)
        {
            self.assign(part, &value, 0);
        }
    }

    pub fn wish(&mut self, wish: Wish) {
        let test = &self.paragraph.tests[wish.test];
        let action = self.program.action(test.site);
        match (test.condition, wish.edge, outcome_of(test.condition)) {
            (.., Some((.., holds))) => test.flags.iter().for_each(|flag| self.satisfy(flag, wish.holds == holds, None)),
            (Cond::Compare { left, right, .. }, Some(edge), _) => self.compare(left, right, edge.offset.into()),
            (Cond::InState { subject, state, .. }, Some(edge), _) => {
                let (first, last) = &state.values[edge.value / 2];
                let value = last.as_ref().filter(|_| edge.value % 2 == 1).unwrap_or(first);
                self.move_beside(subject, &Expr::Literal(value.clone()), edge.offset.into());
            }
            (condition, ..) => self.satisfy(condition, wish.holds, action),
        }
    }

    fn satisfy(&mut self, condition: &Cond, wanted: bool, action: Option<&exact::Action>) {
        let (inputs, mut is_assigned_ahead) = (&self.paragraph.inputs, false);
        if inputs.has_copies() && !self.ahead.is_empty() {
            condition.visit_values(&mut |value| {
                let Expr::Field(field) = value else { return };
                is_assigned_ahead |= inputs.copies_to(field, self.ahead.clone()).any(|(target, _)| target == value);
            });
        }
        for attempt in 0..3 {
            if (attempt > 0 || !is_assigned_ahead) && self.state.holds(condition, action) == Ok(wanted) {
                return;
            }
            match condition {
                Cond::All(parts) | Cond::Any(parts) if matches!(condition, Cond::All(_)) == wanted => {
                    parts.iter().for_each(|part| self.satisfy(part, wanted, None));
                }
                Cond::All(parts) | Cond::Any(parts) if !parts.is_empty() => {
                    let part = &parts[self.random.u32(..parts.len() as u32) as usize];
                    self.satisfy(part, wanted, None);
                }
                Cond::Compare { left, relation, right } => {
                    let step = if attempt == 0 && self.random.bool() { self.random.i128(1..50) } else { 1 };
                    match if wanted { *relation } else { relation.negated() } {
                        Relation::NotEqual if attempt < 2 => self.shake(left),
                        Relation::Equal => self.compare(left, right, 0),
                        Relation::Greater | Relation::NotEqual => self.compare(left, right, step),
                        Relation::AtLeast => self.compare(left, right, step - 1),
                        Relation::Less => self.compare(left, right, -step),
                        Relation::AtMost => self.compare(left, right, 1 - step),
                    }
                }
                Cond::InState { subject, state, holds } if !state.values.is_empty() => {
                    let (first, last) = &state.values[self.random.u32(..state.values.len() as u32) as usize];
                    match (*holds == wanted, attempt) {
                        (true, _) => _ = self.move_beside(subject, &Expr::Literal(first.clone()), 0),
                        (false, 0) => self.shake(subject),
                        (false, 1) => _ = self.move_beside(subject, &Expr::Literal(first.clone()), -1),
                        _ => _ = self.move_beside(subject, &Expr::Literal(last.as_ref().unwrap_or(first).clone()), 1),
                    }
                }
                Cond::Phrase { test, holds } => self.pass(test, *holds == wanted, action),
                _ => return,
            }
        }
    }

    fn pass(&mut self, test: &Phrase, passes: bool, action: Option<&exact::Action>) {
        let page = self.state.layout.page;
        let filling = |yes: u8, no: u8| Value::Filling(vec![page.byte(if passes { yes } else { no })]);
        match (&test.form, &*test.operands) {
            (Form::Common(Common::IsNumeric) | Form::Cobol(Cobol::IsValidNumber), [value]) => {
                let number = Value::Number(Number::whole(self.random.i128(1..10)));
                self.assign(value, &if passes { number } else { filling(b'1', b'A') }, 0);
            }
            (Form::Cobol(Cobol::IsAlphabetic | Cobol::IsUpperCase), [text]) => {
                _ = self.assign(text, &filling(b'A', b'1'), 0)
            }
            (Form::Cobol(Cobol::IsLowerCase), [text]) => _ = self.assign(text, &filling(b'a', b'A'), 0),
            (Form::Cobol(Cobol::NoDataPassed), _) if self.allowed.is_none() => {
                let place = self.state.layout.supplied("EIBCALEN").and_then(|item| self.state.layout.place(item, &[]));
                place.into_iter().for_each(|place| {
                    _ = self.put(place, &Value::Number(Number::whole(if passes { 0 } else { 9999 })))
                });
            }
            (Form::Cobol(Cobol::TooLarge | Cobol::UndefinedOrTooLarge), [value, target]) => {
                let whole = target.digits().map_or(0, |digits| digits.integer.min(30));
                self.assign(value, &Value::Number(Number::scaled(1, if passes { -i32::from(whole) } else { 0 })), 0);
            }
            (Form::Cobol(Cobol::HasEntry | Cobol::FirstEntryIs), [_, _, Expr::Truth(first), rest @ ..])
                if let Some(exact::Action::Search(search)) = action =>
            {
                let sought = if let [Expr::Truth(wanted)] = rest { wanted } else { first };
                let entries = self.state.entries(search.table).unwrap_or(1).clamp(1, SEEDED_ENTRIES);
                self.state.entry = Some((search.index, self.random.i128(1..=entries)));
                self.satisfy(sought, passes, None);
                self.state.entry = None;
            }
            _ => {}
        }
    }

    /// Gives a loop's counter its first value, so that its end can be steered.
    pub fn start_count(&mut self, counter: &Expr, from: &Expr) {
        if let Ok(from) = self.state.number(from) {
            self.assign(counter, &Value::Number(from), MOST_COPIES);
        }
    }
}
