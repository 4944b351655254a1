//! Rules and names as English.
//!
//! Invariant: the words follow from the rule and the glossary alone.

mod action;
pub mod brief;
mod condition;
pub mod constraints;
mod forms;
mod glossary;
mod grouping;
mod lists;
mod logic;
pub mod names;
pub mod pattern;
pub mod phrases;
mod recent;
pub mod schedule;
mod shortening;
pub mod steps;
mod terms;
mod value;
mod vocabulary;
mod whole_names;

use shallflow_model::{Action, Code, Cond, Expr, Outcome, Relation, Repeat, Rule, Verb};

pub use action::action;
pub use condition::{clause, named_values, preconditions, state_values};
pub use forms::Spelled;
pub use glossary::{Glossary, Reading};
pub use lists::is_verb;
pub use logic::logic;
pub use shortening::run_together;
pub use terms::read_terms;
pub use value::{literal, value};
pub use vocabulary::Vocabulary;

/// "When ..., the system shall ...", with its full stop.
pub fn statement(rule: &Rule) -> String {
    statement_with(rule, || action::actions(&action::to_tell(rule)))
}

fn statement_with(rule: &Rule, predicate: impl FnOnce() -> String) -> String {
    if let ([Repeat::Until { end: Cond::Outcome { subject, .. }, .. }], [Action::Transfer(read)]) =
        (&*rule.repeats, &*rule.actions)
        && rule.when.is_always()
        && (read.verb, &read.resource.words, &read.content) == (Verb::ReadNext, &subject.words, &None)
    {
        return format!("The system shall read each record of the {} in turn.", subject.words);
    }
    let when = match &rule.row {
        _ if !rule.when.is_always() => Some(["when ", &clause(&rule.when)].concat()),
        Some(_) => Some("when no earlier case applies".to_owned()),
        None => None,
    };
    let turn = rule.sequence.is_later_in_pass.then(|| "later in the same pass".to_owned());
    let mut parts: Vec<String> = rule.repeats.iter().map(repetition).chain(turn).chain(when).collect();
    parts.push(["the system shall ", &predicate(), &remarks(rule)].concat());
    sentence(&parts.join(", "))
}

/// What the code around a rule adds to it, in brackets after a space. Most rules have none.
pub fn remarks(rule: &Rule) -> String {
    let starts =
        rule.sequence.starts.iter().map(|(field, first)| format!("{} starts at {}", value(field), literal(first)));
    starts.map(|remark| format!(" ({remark})")).chain([reserve(rule).to_owned()]).collect()
}

/// The remark on a message that may never be seen.
fn reserve(rule: &Rule) -> &'static str {
    if rule.sequence.message_can_be_replaced { " (a later message can replace this one)" } else { "" }
}

/// Why the rule's lines bear the statement out, and what else a maintainer should know of it.
pub fn rationale(rule: &Rule, code: &Code) -> String {
    if let Some(plumbing) = rule.plumbing {
        return format!("This part of {} {}.", code.symbol, plumbing.reason());
    }
    let mut rationale = match &rule.row {
        Some(row) => format!("Case {} of a decision in {}, in which the first match wins.", row.position, code.symbol),
        None if rule.when.is_always() => format!("{} does this without a test of its own.", code.symbol),
        None => format!("{} tests this condition and acts on it.", code.symbol),
    };
    let mut has_past = false;
    for condition in rule.given.iter().chain([&rule.when]) {
        has_past |= condition.is_about_the_past();
    }
    if has_past {
        rationale.push_str(" \"Was\" means at the time of the test: the field may have changed since.");
    }
    let mut narrowest: Option<u8> = None;
    rule.visit_values(&mut |value| {
        if let Expr::Stored { value, digits, .. } = value
            && value.digits().is_some_and(|needed| needed.integer > digits.integer)
        {
            narrowest = Some(narrowest.map_or(digits.integer, |least| least.min(digits.integer)));
        }
    });
    if let Some(digits) = narrowest {
        rationale.push_str(&format!(" A result of more than {digits} whole digits does not fit its field."));
    }
    rationale
}

/// A rationale, followed by a model's remark.
pub fn with_remark(rationale: &str, remark: &str) -> String {
    format!("{rationale} The model's remark, which nothing proves: {remark}")
}

/// What a loop runs over and when it ends, as the opening of a sentence.
pub fn repetition(repeat: &Repeat) -> String {
    repetition_with(repeat, clause)
}

fn repetition_with(repeat: &Repeat, clause: impl Fn(&Cond) -> String) -> String {
    let once = |at_least_once: &bool| if *at_least_once { "at least once and " } else { "" };
    match repeat {
        Repeat::Until { end: Cond::Outcome { subject, outcome: Outcome::EndOfData, holds: true }, .. } => {
            format!("for each record of the {}", subject.words)
        }
        Repeat::Until { end, at_least_once: true } => format!("at least once and until {}", clause(end)),
        Repeat::Until { end, .. } => format!("repeatedly until {}", clause(end)),
        Repeat::Times(count @ Expr::Literal(_)) => format!("{} times over", value(count)),
        Repeat::Times(count) => format!("for a number of times given by {}", value(count)),
        Repeat::Counting {
            counter,
            from,
            by,
            end: Cond::Compare { left, relation: Relation::Greater, right },
            at_least_once: false,
        } if left == counter && value(by) == "1" => {
            format!("for each value of {} from {} to {}", value(counter), value(from), value(right))
        }
        Repeat::Counting { counter, from, by, end, at_least_once } => {
            let step = Some(value(by)).filter(|step| step != "1").map(|step| format!(" in steps of {step}"));
            let (counter, from, step) = (value(counter), value(from), step.unwrap_or_default());
            format!("for each value of {counter} from {from}{step}, {}until {}", once(at_least_once), clause(end))
        }
        Repeat::Each { item, collection } => {
            format!("for each {} in {}", value(item).trim_start_matches("the "), value(collection))
        }
        Repeat::Forever => "repeatedly".into(),
    }
}

fn sentence(words: &str) -> String {
    phrases::capitalised(words) + "."
}
