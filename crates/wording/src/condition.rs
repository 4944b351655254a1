//! Conditions in words.

use shallflow_model::{Cond, Database, Expr, FieldType, Literal, Outcome, Relation, State, Text, Violation};

use super::brief::{self, counterparts};
use super::forms::{SLOT, Spelled};
use super::grouping::bracketed_if;
use super::phrases::{joined, number};
use super::value::{fill, literal, told_apart, value};

/// A longer list is named, not spelled out, in each rule that tests it. `logic` holds all of it.
const MAX_VALUES_IN_WORDS: usize = 1000;

/// A condition in lower case, with no full stop: "the amount is greater than 0".
pub fn clause(condition: &Cond) -> String {
    told(condition, Voice { is_past: false, is_brief: false }, false).words
}

pub fn in_brief(condition: &Cond) -> String {
    told(condition, Voice { is_past: false, is_brief: true }, false).words
}

/// How a condition is told. It displays as its verb.
#[derive(Clone, Copy)]
struct Voice {
    is_past: bool,
    is_brief: bool,
}

impl std::fmt::Display for Voice {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(if self.is_past { "was" } else { "is" })
    }
}

impl Voice {
    fn value(self, expr: &Expr) -> String {
        if self.is_brief { brief::value(expr) } else { value(expr) }
    }

    fn sides(self, left: &Expr, right: &Expr) -> (String, String) {
        let are_plain = right.field().is_some() && !matches!(left.unstored(), Expr::Binary(..));
        if are_plain { told_apart(left, right) } else { (self.value(left), self.value(right)) }
    }

    fn state(self, state: &State) -> String {
        match self.is_brief && brief::is_listed_apart(state) {
            true => format!("in the list {}", state.name),
            false => named_values(&state.words, &values_of(state)),
        }
    }

    fn parts(self, parts: &[Cond], listed: Relation) -> Vec<Told> {
        match (self.is_brief && !self.is_past).then(|| counterparts::split(parts, listed.negated())).flatten() {
            Some((list, others)) => {
                [Told::new(Joint::Single, list)].into_iter().chain(grouped(&others, self, listed)).collect()
            }
            None => grouped(parts, self, listed),
        }
    }
}

/// Conditions as sentences, in order.
pub fn preconditions(conditions: &[Cond]) -> Vec<String> {
    conditions.iter().map(|condition| super::sentence(&clause(condition))).collect()
}

/// What holds the parts of some words together.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Joint {
    Single,
    And,
    Or,
    /// They end in a condition of their own, which would take in whatever follows.
    Open,
}

struct Told {
    words: String,
    joint: Joint,
}

impl Told {
    fn new(joint: Joint, words: String) -> Self {
        Self { words, joint }
    }
}

fn told(condition: &Cond, is: Voice, is_nested: bool) -> Told {
    let single = |words: String| Told::new(Joint::Single, words);
    match condition {
        Cond::All(parts) if parts.is_empty() => single("always".into()),
        Cond::Any(parts) if parts.is_empty() => single("never".into()),
        Cond::All(parts) => combined(is.parts(parts, Relation::NotEqual), Joint::And, " and "),
        Cond::Any(parts) => {
            combined(is.parts(parts, Relation::Equal), Joint::Or, if is_nested { " or " } else { ", or " })
        }
        Cond::Earlier(inner) => told(inner, Voice { is_past: true, ..is }, is_nested),
        Cond::Compare { left, right, .. } if let Some(violation) = condition.violation() => {
            let reason = match violation {
                Violation::NoParent => "a row that it refers to does not exist",
                Violation::HasDependents => "other rows refer to the row",
                Violation::Null => "a required column has no value",
                Violation::Check => "the row fails a check of its table",
                Violation::SeveralRows => "more than one row matches",
            };
            single(format!("{} {is} {} ({reason})", value(left), value(right)))
        }
        Cond::Compare { left, relation, right } => {
            let (subject, object) = is.sides(left, right);
            let are_variables = left.field().is_some() && right.field().is_some() && right.literal().is_none();
            single(match (relation, is.is_brief && !is.is_past && are_variables) {
                (Relation::Equal, true) => format!("{subject} equals {object}"),
                (Relation::NotEqual, true) => format!("{subject} differs from {object}"),
                _ => format!("{subject} {is} {}", predicate(left, *relation, right, &object)),
            })
        }
        Cond::InState { subject, state, holds: false }
            if (state.words.is_empty() || state.words.starts_with("not ") && !state.values.is_empty())
                && !(is.is_brief && brief::is_listed_apart(state)) =>
        {
            single(match &state.values[..] {
                values @ [_, _, ..] if values.len() <= MAX_VALUES_IN_WORDS => {
                    format!(
                        "{} {is} {}",
                        value(subject),
                        choice(values.iter().map(range).collect(), Relation::NotEqual)
                    )
                }
                _ => format!("{} {is} not {}", value(subject), values_of(state)),
            })
        }
        Cond::InState { subject, state, holds } => {
            let joint = if state.words.is_empty() && state.values.len() > 1 { Joint::Or } else { Joint::Single };
            let not = if *holds { "" } else { "not " };
            Told::new(joint, format!("{} {is} {not}{}", value(subject), is.state(state)))
        }
        Cond::Outcome { subject, outcome, holds } => single(outcome_words(&subject.words, *outcome, *holds)),
        Cond::Phrase { test, holds } => {
            let Spelled { template, values } = &Spelled::answer(test, *holds);
            let joint = match values.last() {
                Some(Expr::Truth(_)) if template.ends_with(SLOT) => Joint::Open,
                _ if template.contains(" or ") => Joint::Or,
                _ => Joint::Single,
            };
            let words = match template.split_once(" is ") {
                Some((subject, rest)) => fill(&format!("{subject} {is} {rest}"), values),
                None if !is.is_past => fill(template, values),
                None => format!("{} (when tested)", fill(template, values)),
            };
            Told::new(joint, words)
        }
    }
}

/// "And" and "or" have no precedence, so a part that is held together otherwise than the whole gets brackets.
fn combined(mut parts: Vec<Told>, joint: Joint, word: &str) -> Told {
    if parts.len() == 1 {
        return parts.remove(0);
    }
    let parts = parts.into_iter().map(|part| bracketed_if(![Joint::Single, joint].contains(&part.joint), part.words));
    Told::new(joint, parts.collect::<Vec<_>>().join(word))
}

/// The parts in words, with neighbours that test one subject told together.
fn grouped(parts: &[Cond], is: Voice, listed: Relation) -> Vec<Told> {
    let is_conjunction = listed == Relation::NotEqual;
    let belong_together = |one: &Cond, other: &Cond| match (one, other) {
        (Cond::Compare { left, .. }, Cond::Compare { left: second, .. }) => left == second,
        (Cond::InState { subject, holds, .. }, Cond::InState { subject: second, holds: also, .. }) => {
            subject == second && holds == also && *holds != is_conjunction
        }
        (Cond::Outcome { subject, holds: false, .. }, Cond::Outcome { subject: second, holds: false, .. }) => {
            is_conjunction && subject == second
        }
        _ => false,
    };
    // "Neither" and "none of" hold their values together themselves.
    let (joint, of_choice) = if is_conjunction { (Joint::And, Joint::Single) } else { (Joint::Or, Joint::Or) };
    let tell = |group: &[Cond]| match group {
        [only] => told(only, is, true),
        [Cond::Compare { left, .. }, ..] => {
            let is_choice =
                group.iter().all(|test| matches!(test, Cond::Compare { relation, .. } if *relation == listed));
            let told = predicates(group, is, listed);
            let joint = match () {
                () if told == "empty" => Joint::Single,
                () if is_choice => of_choice,
                () => joint,
            };
            Told::new(joint, format!("{} {is} {told}", is.value(left)))
        }
        [Cond::InState { subject, .. }, ..] => {
            let states = group.iter().filter_map(|test| match test {
                Cond::InState { state, .. } => Some(is.state(state)),
                _ => None,
            });
            Told::new(of_choice, format!("{} {is} {}", value(subject), choice(states.collect(), listed)))
        }
        [Cond::Outcome { subject, .. }, ..]
            if group.iter().any(|test| matches!(test, Cond::Outcome { outcome: Outcome::Success, .. })) =>
        {
            Told::new(Joint::Single, format!("access to the {} fails for another reason", subject.words))
        }
        _ => combined(group.iter().map(|part| told(part, is, true)).collect(), Joint::And, " and "),
    };
    parts.chunk_by(belong_together).map(tell).collect()
}

fn predicates(comparisons: &[Cond], is: Voice, listed: Relation) -> String {
    let sides: Vec<(&Expr, Relation, &Expr)> = comparisons
        .iter()
        .filter_map(|test| match test {
            Cond::Compare { left, relation, right } => Some((left, *relation, right)),
            _ => None,
        })
        .collect();
    let objects = sides.iter().map(|(_, _, right)| is.value(right));
    if sides.iter().all(|(_, relation, _)| *relation == listed) {
        let mut objects = Vec::from_iter(objects);
        let [blank, unset] = [Literal::Spaces, Literal::LowValues].map(|nothing| literal(&nothing));
        if is.is_brief && objects.contains(&blank) && objects.contains(&unset) {
            objects.retain(|object| *object != blank && *object != unset);
            objects.push("empty".to_owned());
        }
        return choice(objects, listed);
    }
    let told =
        sides.iter().zip(objects).map(|((left, relation, right), object)| predicate(left, *relation, right, &object));
    let is_order = |(_, relation, _): &(_, Relation, _)| !matches!(relation, Relation::Equal | Relation::NotEqual);
    let verb = if is.is_brief && sides.iter().all(is_order) { String::new() } else { format!("{is} ") };
    told.collect::<Vec<_>>().join(&format!(" {} {verb}", if listed == Relation::Equal { "or" } else { "and" }))
}

/// One of `values`, or none of them.
fn choice(values: Vec<String>, relation: Relation) -> String {
    match (relation, values.len()) {
        (Relation::Equal, _) => joined(values, " or "),
        (_, 1) => format!("not {}", values[0]),
        (_, 2) => format!("neither {}", joined(values, " nor ")),
        _ => format!("none of {}", joined(values, " and ")),
    }
}

fn predicate(left: &Expr, relation: Relation, right: &Expr, object: &str) -> String {
    let is_moment = |side: &Expr| {
        side.field().is_some_and(|field| {
            field.words.ends_with("date") && !field.words.ends_with("update") || field.words.ends_with("timestamp")
        })
    };
    let in_time =
        is_moment(left) && !matches!(right, Expr::Literal(_)) && (is_moment(right) || right.digits().is_none());
    let is_bare_constant = right.literal().is_some() && !object.starts_with("th");
    let is_plain = matches!(right, Expr::Phrase(_)) || is_bare_constant || left.as_form(Database::Column).is_some();
    // Characters are ordered from the left, whatever number they spell.
    let is_text = matches!(left, Expr::Field(field) if matches!(field.data_type, FieldType::Characters(length) if matches!(right, Expr::Literal(Literal::Number(digits)) if digits.len() != length as usize)));
    let manner =
        if is_text && !matches!(relation, Relation::Equal | Relation::NotEqual) { " (compared as text)" } else { "" };
    let relation = match relation {
        Relation::Equal if is_plain => "",
        Relation::NotEqual if is_plain => "not ",
        Relation::Equal => "equal to ",
        Relation::NotEqual => "not equal to ",
        Relation::Less if in_time => "before ",
        Relation::AtMost if in_time => "on or before ",
        Relation::Greater if in_time => "after ",
        Relation::AtLeast if in_time => "on or after ",
        Relation::Less => "less than ",
        Relation::AtMost => "at most ",
        Relation::Greater => "greater than ",
        Relation::AtLeast => "at least ",
    };
    format!("{relation}{object}{manner}")
}

fn range((first, last): &(Literal, Option<Literal>)) -> String {
    match last {
        Some(last) => format!("{} to {}", literal(first), literal(last)),
        None => literal(first),
    }
}

pub fn state_values(values: &[(Literal, Option<Literal>)]) -> String {
    joined(values.iter().map(range), " or ")
}

fn values_of(state: &State) -> String {
    match state.values.len() {
        ..=MAX_VALUES_IN_WORDS => state_values(&state.values),
        count => format!("one of the {} values that {} lists", number(count), state.name),
    }
}

/// "gold ('G')". A name of several words is quoted, so that it reads as one thing.
pub fn named_values(name: &str, values: &str) -> String {
    match name {
        _ if name.is_empty() || name == values => values.to_owned(),
        _ if values.is_empty() && name.contains(' ') => format!("\"{name}\""),
        _ if values.is_empty() => name.to_owned(),
        _ if name.contains(' ') => format!("\"{name}\" ({values})"),
        _ => format!("{name} ({values})"),
    }
}

/// For the step that has just been told.
pub fn outcome_of_that(outcome: Outcome, holds: bool) -> &'static str {
    let (yes, no) = match outcome {
        Outcome::Success => ("that succeeds", "that does not succeed"),
        Outcome::NotFound => ("there is no such record", "there is such a record"),
        Outcome::Duplicate => ("the record already exists", "the record does not already exist"),
        Outcome::SharedKey => ("more records with that key follow", "no other record with that key follows"),
        Outcome::EndOfData => ("no record is left", "a record was left"),
        Outcome::Failure => ("that fails", "that does not fail"),
    };
    if holds { yes } else { no }
}

fn outcome_words(subject: &Text, outcome: Outcome, holds: bool) -> String {
    match (outcome, holds) {
        (Outcome::Success, true) => format!("access to the {subject} succeeds"),
        (Outcome::Success, false) => format!("access to the {subject} does not succeed"),
        (Outcome::NotFound, true) => format!("no matching record is found in the {subject}"),
        (Outcome::NotFound, false) => format!("a matching record is found in the {subject}"),
        (Outcome::Duplicate, true) => format!("the record already exists in the {subject}"),
        (Outcome::Duplicate, false) => format!("the record does not already exist in the {subject}"),
        (Outcome::SharedKey, true) => format!("more records with the same key follow in the {subject}"),
        (Outcome::SharedKey, false) => format!("no other record with the same key follows in the {subject}"),
        (Outcome::EndOfData, true) => format!("the end of the {subject} is reached"),
        (Outcome::EndOfData, false) => format!("the {subject} has not ended"),
        (Outcome::Failure, true) => format!("access to the {subject} fails"),
        (Outcome::Failure, false) => format!("access to the {subject} does not fail"),
    }
}
