//! Test values on and beside each numeric limit of a condition, and whether the condition holds at each.

use std::collections::BTreeSet;

use shallflow_model::{Clause, Operator, Relation, Term};

use super::clauses;
use super::decimal::Decimal;

/// A code with more values than this is a list, and has no boundary worth a test.
const MOST_RANGES: usize = 12;

/// What is varied: a value, or how far it lies from another value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Quantity<'a> {
    value: &'a Term,
    base: Option<&'a Term>,
    is_earlier: bool,
}

/// One numeric test: the quantity lies in one of these ranges, or with `holds` false, in none.
struct Test<'a> {
    quantity: Quantity<'a>,
    ranges: Vec<(Option<Decimal>, Option<Decimal>)>,
    holds: bool,
    /// The most decimal places that a limit is written with.
    places: u8,
}

fn constant(term: &Term) -> Option<(Decimal, u8)> {
    match term {
        Term::Number(digits) => Decimal::parse(digits),
        Term::Field { value: Some(value), .. } => constant(value),
        _ => None,
    }
}

/// The decimal places of a value that is known to be a number.
fn places(term: &Term) -> Option<u8> {
    match term {
        Term::Number(_) => constant(term).map(|(_, places)| places),
        Term::Field { decimals, .. } => *decimals,
        Term::Stored { decimals, .. } => Some(*decimals),
        Term::Arithmetic(left, operator, right) => match operator {
            Operator::Multiply => Some(places(left)?.saturating_add(places(right)?)),
            Operator::Divide => Some(places(left)?.max(places(right)?).max(2)),
            _ => Some(places(left)?.max(places(right)?)),
        },
        // An entry of a table is like the table's field, which comes first.
        Term::Other { operands, .. } => operands.first().and_then(places),
        Term::Text(_) | Term::Truth { .. } => None,
    }
}

fn test(clause: &Clause, is_earlier: bool) -> Option<Test<'_>> {
    match clause {
        Clause::Compare(left, relation, right) => {
            let is_order = !matches!(relation, Relation::Equal | Relation::NotEqual);
            let (value, base, (limit, places), is_mirrored) = match (constant(left), constant(right)) {
                (None, Some(limit)) => (left, None, limit, false),
                (Some(limit), None) => (right, None, limit, true),
                (None, None) if is_order && places(left).or(places(right)).is_some() => {
                    (left, Some(right), Default::default(), false)
                }
                _ => return None,
            };
            let (at_most, at_least) = ((None, Some(limit)), (Some(limit), None));
            let (up_to, from) = if is_mirrored { (at_least, at_most) } else { (at_most, at_least) };
            let (range, holds) = match relation {
                Relation::AtMost => (up_to, true),
                Relation::Greater => (up_to, false),
                Relation::AtLeast => (from, true),
                Relation::Less => (from, false),
                other => ((Some(limit), Some(limit)), *other == Relation::Equal),
            };
            Some(Test { quantity: Quantity { value, base, is_earlier }, ranges: vec![range], holds, places })
        }
        Clause::State { subject, values, holds, .. } if values.len() <= MOST_RANGES => {
            let range = |ends: &Vec<Term>| Some((Some(constant(ends.first()?)?.0), Some(constant(ends.last()?)?.0)));
            let ranges = values.iter().map(range).collect::<Option<_>>()?;
            let places = values.iter().flatten().filter_map(places).max()?;
            Some(Test { quantity: Quantity { value: subject, base: None, is_earlier }, ranges, holds: *holds, places })
        }
        _ => None,
    }
}

fn tests(clause: &Clause, is_earlier: bool) -> Vec<Test<'_>> {
    match clause {
        Clause::All(parts) | Clause::Any(parts) => parts.iter().flat_map(|part| tests(part, is_earlier)).collect(),
        Clause::Earlier(inner) => tests(inner, true),
        _ => test(clause, is_earlier).into_iter().collect(),
    }
}

impl Test<'_> {
    fn limits(&self) -> impl Iterator<Item = Decimal> {
        self.ranges.iter().flat_map(|&(from, to)| from.into_iter().chain(to))
    }

    fn holds_at(&self, value: Decimal) -> bool {
        let contains = |&(from, to): &(Option<Decimal>, Option<Decimal>)| {
            from.is_none_or(|from| from <= value) && to.is_none_or(|to| value <= to)
        };
        self.ranges.iter().any(contains) == self.holds
    }
}

/// Each quantity that a condition tests, with each limit that it is tested against.
pub fn limits(clause: &Clause) -> Vec<(Quantity<'_>, Decimal)> {
    tests(clause, false).iter().flat_map(|test| test.limits().map(|limit| (test.quantity, limit))).collect()
}

impl<'a> Quantity<'a> {
    pub fn is_tested_by(self, clause: &'a Clause) -> bool {
        self.occurs_in(clause, false)
    }

    fn occurs_in(self, clause: &'a Clause, is_earlier: bool) -> bool {
        tests(clause, is_earlier).iter().any(|test| test.quantity == self)
    }

    /// Such as "the amount".
    pub fn name(self) -> String {
        clauses::term(self.value)
    }

    pub fn verb(self) -> &'static str {
        tense(self.is_earlier)
    }

    /// Values around its limits in some conditions, in words, and whether all the conditions hold at each.
    pub fn examples(self, conditions: &[&'a Clause]) -> Vec<(String, bool)> {
        let tests = conditions.iter().flat_map(|clause| tests(clause, false));
        let tests: Vec<Test> = tests.filter(|test| test.quantity == self).collect();
        let written = tests.iter().map(|test| test.places).max();
        let places = places(self.value).max(self.base.and_then(places)).or(written).unwrap_or(0);
        let values: BTreeSet<Decimal> =
            tests.iter().flat_map(Test::limits).flat_map(|limit| limit.neighbours(places)).collect();
        let holds = |value| conditions.iter().all(|clause| self.decide(clause, false, value).unwrap_or(true));
        let possible = values.into_iter().filter(|&value| self.can_be(value));
        possible.map(|value| (self.value_in_words(value, places), holds(value))).collect()
    }

    fn can_be(self, value: Decimal) -> bool {
        let (integer, signed) = match self.value {
            Term::Field { integer: Some(integer), signed, .. } | Term::Stored { integer, signed, .. } => {
                (*integer, *signed)
            }
            _ => return true,
        };
        self.base.is_some() || (value.fits(integer) && (signed || !value.is_negative()))
    }

    fn value_in_words(self, value: Decimal, places: u8) -> String {
        let Some(base) = self.base.map(clauses::term) else { return value.with_places(places).to_string() };
        match value.cmp(&Decimal::default()) {
            std::cmp::Ordering::Less => format!("{} less than {base}", value.abs().with_places(places)),
            std::cmp::Ordering::Equal => format!("equal to {base}"),
            std::cmp::Ordering::Greater => format!("{} more than {base}", value.with_places(places)),
        }
    }

    /// What the clause comes to when its other tests are as [`Self::assumptions`] sets them.
    fn decide(self, clause: &'a Clause, is_earlier: bool, value: Decimal) -> Option<bool> {
        let decided = |parts: &'a [Clause]| parts.iter().filter_map(move |part| self.decide(part, is_earlier, value));
        match clause {
            Clause::All(parts) => decided(parts).reduce(|left, right| left && right),
            Clause::Any(parts) => decided(parts).reduce(|left, right| left || right),
            Clause::Earlier(inner) => self.decide(inner, true, value),
            _ => test(clause, is_earlier).filter(|test| test.quantity == self).map(|test| test.holds_at(value)),
        }
    }

    /// What the other tests of a clause must come to for this quantity alone to decide it, in words.
    /// It is none when one of them would have to both hold and fail.
    pub fn assumptions(self, clauses: &[&'a Clause]) -> Option<Vec<String>> {
        let mut assumed = Vec::new();
        clauses.iter().for_each(|clause| self.assume(clause, false, &mut assumed));
        let mut kept: Vec<String> = Vec::new();
        for (words, opposite) in assumed {
            if kept.contains(&opposite) {
                return None;
            }
            kept.extend((!kept.contains(&words)).then_some(words));
        }
        Some(kept)
    }

    fn assume(self, clause: &'a Clause, is_earlier: bool, assumed: &mut Vec<(String, String)>) {
        match clause {
            Clause::All(parts) | Clause::Any(parts) => {
                let holds = matches!(clause, Clause::All(_));
                for part in parts {
                    if self.occurs_in(part, is_earlier) {
                        self.assume(part, is_earlier, assumed);
                    } else {
                        let words = |holds| clauses::words(part, holds, tense(is_earlier));
                        assumed.push((words(holds), words(!holds)));
                    }
                }
            }
            Clause::Earlier(inner) => self.assume(inner, true, assumed),
            _ => {}
        }
    }
}

fn tense(is_earlier: bool) -> &'static str {
    if is_earlier { "was" } else { "is" }
}
