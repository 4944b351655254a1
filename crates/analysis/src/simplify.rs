//! Comparing literals, and leaving out conditions that others imply.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;
use shallflow_model::{Cond, Expr, Literal, Outcome, Relation, State};

use super::status::outcomes_allowed;

/// Whether `left relation right` holds; `None` where that depends on the machine or the field.
pub fn compare_literals(left: &Literal, relation: Relation, right: &Literal) -> Option<bool> {
    fn text(literal: &Literal) -> Option<&str> {
        match literal {
            Literal::Text(text) => Some(text.trim_end_matches(' ')),
            Literal::Spaces => Some(""),
            Literal::LowValues => Some("\0"),
            Literal::HighValues => Some("\u{10ffff}"),
            Literal::Boolean(truth) => Some(if *truth { "\0true" } else { "\0false" }),
            _ => None,
        }
    }
    if let (Literal::Number(left), Literal::Number(right)) = (left, right) {
        // Beyond 15 digits a float would call different numbers equal.
        let number = |digits: &str| digits.parse::<f64>().ok().filter(|_| digits.len() <= 15);
        let order = number(left)?.partial_cmp(&number(right)?)?;
        return Some(match relation {
            Relation::Equal | Relation::NotEqual => (order == Ordering::Equal) == (relation == Relation::Equal),
            Relation::Less | Relation::AtLeast => (order == Ordering::Less) == (relation == Relation::Less),
            Relation::Greater | Relation::AtMost => (order == Ordering::Greater) == (relation == Relation::Greater),
        });
    }
    // The order of characters differs between EBCDIC and ASCII.
    match relation {
        Relation::Equal => Some(text(left)? == text(right)?),
        Relation::NotEqual => Some(text(left)? != text(right)?),
        _ => None,
    }
}

fn is_in_state(value: &Literal, state: &State) -> Option<bool> {
    let mut found = false;
    for (first, last) in &state.values {
        found |= match last {
            None => compare_literals(value, Relation::Equal, first)?,
            Some(last) => {
                compare_literals(value, Relation::AtLeast, first)? && compare_literals(value, Relation::AtMost, last)?
            }
        };
    }
    Some(found)
}

/// What a single test of a value against literals looks at.
pub fn subject_of(test: &Cond) -> Option<&Expr> {
    match test {
        Cond::Compare { left, right, .. } if right.literal().is_some() => Some(left),
        Cond::InState { subject, .. } => Some(subject),
        _ => None,
    }
}

/// The answer of a single test when its subject holds `value`.
pub fn answer_for(test: &Cond, value: &Literal) -> Option<bool> {
    match test {
        Cond::Compare { relation, right, .. } => compare_literals(value, *relation, right.literal()?),
        Cond::InState { state, holds, .. } => Some(is_in_state(value, state)? == *holds),
        _ => None,
    }
}

/// The only values that `test` leaves its subject, when they can be listed.
fn values_allowed(test: &Cond) -> Option<Vec<&Literal>> {
    match test {
        Cond::Compare { relation: Relation::Equal, right, .. } => Some(vec![right.literal()?]),
        Cond::InState { state, holds: true, .. } => {
            state.values.iter().map(|(first, last)| last.is_none().then_some(first)).collect()
        }
        _ => None,
    }
}

/// The values of one subject that the rows of a table have taken so far.
#[derive(Default)]
pub struct TakenValues {
    /// With whether its values are numbers.
    subject: Option<(Expr, bool)>,
    values: FxHashSet<String>,
    /// Some row has tested something else.
    is_mixed: bool,
}

impl TakenValues {
    /// Adds a row. Returns true if it plainly shares no case with an earlier one.
    pub fn add(&mut self, row: &Cond) -> bool {
        let tests = if let Cond::Any(tests) = row { tests } else { std::slice::from_ref(row) };
        let keys: Option<Vec<Vec<String>>> = tests.iter().map(|test| self.keys(test)).collect();
        self.is_mixed |= keys.is_none();
        let repeated = keys.into_iter().flatten().flatten().filter(|key| !self.values.insert(key.clone())).count();
        !self.is_mixed && repeated == 0
    }

    /// Two values have the same key just when [`compare_literals`] finds them equal.
    fn keys(&mut self, test: &Cond) -> Option<Vec<String>> {
        let subject = subject_of(test)?;
        let key = |value: &Literal| {
            let (key, is_number) = match value {
                Literal::Number(digits) if digits.len() <= 15 => {
                    ((digits.parse::<f64>().ok()? + 0.0).to_string(), true)
                }
                Literal::Text(text) => (text.trim_end_matches(' ').to_owned(), false),
                Literal::Spaces => (String::new(), false),
                _ => return None,
            };
            let (known, has_numbers) = self.subject.get_or_insert_with(|| (subject.clone(), is_number));
            (known == subject && *has_numbers == is_number).then_some(key)
        };
        values_allowed(test)?.into_iter().map(key).collect()
    }
}

/// Conditions that were tested at different times imply nothing about one another.
fn implies(known: &Cond, other: &Cond) -> bool {
    match (known, other) {
        (Cond::Earlier(_), _) | (_, Cond::Earlier(_)) => false,
        // Chains of these are long, and each link is held against each other.
        (Cond::Compare { relation: Relation::NotEqual, right, .. }, Cond::Compare { right: second, .. }) => {
            right == second && known == other
        }
        (Cond::Any(parts), _) => parts.iter().all(|part| implies(part, other)),
        (_, Cond::All(parts)) => parts.iter().all(|part| implies(known, part)),
        (Cond::All(parts), _) if parts.iter().any(|part| implies(part, other)) => true,
        (_, Cond::Any(parts)) => parts.iter().any(|part| implies(known, part)),
        (Cond::Outcome { subject, .. }, Cond::Outcome { subject: second, .. }) => {
            subject == second && outcomes_allowed(known) & !outcomes_allowed(other) == 0
        }
        _ => {
            known == other
                || is_tighter_bound(known, other)
                || subject_of(known).is_some_and(|subject| Some(subject) == subject_of(other))
                    && values_allowed(known)
                        .is_some_and(|values| values.iter().all(|value| answer_for(other, value) == Some(true)))
        }
    }
}

/// Whether `known` bounds a number so that `other` holds, as "over 50" does for "at least 40".
fn is_tighter_bound(known: &Cond, other: &Cond) -> bool {
    use Relation::{AtLeast, AtMost, Greater, Less, NotEqual};
    let (Cond::Compare { left, relation, right }, Cond::Compare { left: subject, relation: wanted, right: limit }) =
        (known, other)
    else {
        return false;
    };
    let needed = match (relation, wanted) {
        (Greater, Greater | AtLeast | NotEqual) | (AtLeast, AtLeast) => AtLeast,
        (AtLeast, Greater | NotEqual) => Greater,
        (Less, Less | AtMost | NotEqual) | (AtMost, AtMost) => AtMost,
        (AtMost, Less | NotEqual) => Less,
        _ => return false,
    };
    let limits = right.literal().zip(limit.literal()).filter(|_| left == subject);
    limits.is_some_and(|(bound, limit)| compare_literals(bound, needed, limit) == Some(true)) && left.digits().is_some()
}

/// Whether an earlier arm of a decision takes every case of `condition`. Only plain tests of fields can show it.
pub fn is_shadowed<'a>(condition: &Cond, mut earlier: impl Iterator<Item = &'a Cond>) -> bool {
    let mut is_plain = !condition.is_always();
    condition.visit_tests(&mut |test| {
        // Characters compare with a number as text, where 1 is not 01.
        let has_number = matches!(test, Cond::Compare { right, .. } if right.digits().is_some());
        is_plain &= matches!(subject_of(test), Some(field @ Expr::Field(_)) if has_number <= field.digits().is_some());
    });
    is_plain && earlier.any(|other| implies(condition, other))
}

/// A file whose end is reached had not ended before, and saying both would read as a contradiction.
fn has_ended_since(earlier: &Cond, later: &Cond) -> bool {
    matches!(earlier, Cond::Outcome { outcome: Outcome::EndOfData, holds: false, .. }) && earlier.negated() == *later
}

/// `parts` without those that a later one, or one of `known`, implies.
pub fn without_implied(parts: Vec<Cond>, known: &[Cond]) -> Vec<Cond> {
    if parts.len() + known.len() < 2 {
        return parts;
    }
    let mut kept: Vec<Cond> = Vec::with_capacity(parts.len());
    for part in parts.into_iter().rev() {
        if !known.iter().chain(&kept).any(|other| implies(other, &part) || has_ended_since(&part, other)) {
            kept.push(part);
        }
    }
    kept.reverse();
    kept
}

/// Alternatives without those that another one takes in.
pub fn without_narrower(mut parts: Vec<Cond>) -> Vec<Cond> {
    for at in (0..parts.len()).rev() {
        if parts.iter().enumerate().any(|(other, wider)| other != at && implies(&parts[at], wider)) {
            parts.remove(at);
        }
    }
    parts
}
