//! Conditions in words.

use shallflow_model::{Cond, Expr, Literal, Outcome, Relation, State, Text};

use super::phrases::joined;
use super::value::{fill, literal, told_apart, value};

/// A condition in lower case, with no full stop: "the amount is greater than 0".
pub fn clause(condition: &Cond) -> String {
    words(condition, "is", false)
}

/// Whether a precondition says only that control has come this far.
fn goes_without_saying(condition: &Cond) -> bool {
    matches!(condition, Cond::Phrase { yes, holds: true, .. } if yes.template.starts_with("the step \""))
}

/// Conditions as sentences, in order.
pub fn preconditions(conditions: &[Cond]) -> Vec<String> {
    let told = conditions.iter().filter(|condition| !goes_without_saying(condition));
    told.map(|condition| super::sentence(&clause(condition))).collect()
}

fn words(condition: &Cond, is: &str, is_nested: bool) -> String {
    match condition {
        Cond::All(parts) if parts.is_empty() => "always".into(),
        Cond::Any(parts) if parts.is_empty() => "never".into(),
        Cond::All(parts) => {
            let told = grouped(parts, is, Relation::NotEqual, true);
            if is_nested && told.len() > 1 { format!("({})", told.join(" and ")) } else { told.join(" and ") }
        }
        Cond::Any(parts) => {
            let told = grouped(parts, is, Relation::Equal, true);
            if is_nested && told.len() > 1 { format!("({})", told.join(" or ")) } else { told.join(", or ") }
        }
        Cond::Earlier(inner) => words(inner, "was", is_nested),
        Cond::Compare { left, relation, right } => {
            let (subject, object) = told_apart(left, right);
            format!("{subject} {is} {}", predicate(left, *relation, right, &object))
        }
        Cond::InState { subject, state, holds: false } if state.words.starts_with("not ") => {
            format!("{} {is} not {}", value(subject), state_values(&state.values))
        }
        Cond::InState { subject, state, holds } => {
            format!("{} {is} {}{}", value(subject), if *holds { "" } else { "not " }, state_words(state))
        }
        Cond::Outcome { subject, outcome, holds } => outcome_words(subject, *outcome, *holds),
        Cond::Phrase { yes, no, holds } => {
            let template = if *holds { &yes.template } else { no };
            match template.split_once(" is ") {
                Some((subject, rest)) => fill(&format!("{subject} {is} {rest}"), &yes.operands),
                None if is == "is" => fill(template, &yes.operands),
                None => format!("{} (when tested)", fill(template, &yes.operands)),
            }
        }
    }
}

/// The parts in words, with neighbours that test one subject told together.
fn grouped(parts: &[Cond], is: &str, listed: Relation, is_nested: bool) -> Vec<String> {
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
    let tell = |group: &[Cond]| match group {
        [Cond::Compare { left, .. }, _, ..] => format!("{} {is} {}", value(left), predicates(group, is, listed)),
        [Cond::InState { subject, .. }, _, ..] => {
            let states = group.iter().filter_map(|test| match test {
                Cond::InState { state, .. } => Some(state_words(state)),
                _ => None,
            });
            format!("{} {is} {}", value(subject), choice(states.collect(), listed))
        }
        [Cond::Outcome { subject, outcome: Outcome::Success, .. }, _, ..] => {
            format!("access to the {subject} fails for another reason")
        }
        _ => group.iter().map(|part| words(part, is, is_nested)).collect::<Vec<_>>().join(" and "),
    };
    parts.chunk_by(belong_together).map(tell).collect()
}

fn predicates(comparisons: &[Cond], is: &str, listed: Relation) -> String {
    let sides: Vec<(&Expr, Relation, &Expr)> = comparisons
        .iter()
        .filter_map(|test| match test {
            Cond::Compare { left, relation, right } => Some((left, *relation, right)),
            _ => None,
        })
        .collect();
    let objects = sides.iter().map(|(_, _, right)| value(right));
    if sides.iter().all(|(_, relation, _)| *relation == listed) {
        return choice(objects.collect(), listed);
    }
    let told =
        sides.iter().zip(objects).map(|((left, relation, right), object)| predicate(left, *relation, right, &object));
    told.collect::<Vec<_>>().join(&format!(" {} {is} ", if listed == Relation::Equal { "or" } else { "and" }))
}

/// One of `values`, or none of them.
fn choice(values: Vec<String>, relation: Relation) -> String {
    match (relation, values.len()) {
        (Relation::Equal, _) => joined(values, " or "),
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
    let is_plain = matches!(right, Expr::Literal(_) | Expr::Phrase(_));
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
    format!("{relation}{object}")
}

pub fn state_values(values: &[(Literal, Option<Literal>)]) -> String {
    const MAX_VALUES: usize = 30;
    let told = values.iter().take(MAX_VALUES).map(|(first, last)| match last {
        Some(last) => format!("{} to {}", literal(first), literal(last)),
        None => literal(first),
    });
    let more = values.len().checked_sub(MAX_VALUES + 1).map(|more| format!("{} more values", more + 1));
    joined(told.chain(more), " or ")
}

fn state_words(state: &State) -> String {
    named_values(&state.words, &state_values(&state.values))
}

/// "gold ('G')". A name of several words is quoted, so that it reads as one thing.
pub fn named_values(name: &str, values: &str) -> String {
    match name {
        _ if name.is_empty() || name == values => values.to_owned(),
        _ if values.is_empty() => format!("\"{name}\""),
        _ if name.contains(' ') => format!("\"{name}\" ({values})"),
        _ => format!("{name} ({values})"),
    }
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
