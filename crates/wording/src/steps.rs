//! The words that lead from one step of a function to another, and that say what starts it.

use shallflow_model::{Action, EntryKind, Expr, Named, Operation, Text};

use super::phrases::{capitalised, entry_kind, joined, list_of_at_most};

/// Stands where a rule would, when its statement did not pass the gates.
pub const DOUBTED: &str = "do what an unsupported claim describes";
/// A utility can have thousands of callers.
const MOST_NAMES: usize = 6;

/// A step's title, over its own lines.
pub fn title(title: &str) -> String {
    super::action::command(title).unwrap_or_else(|| title.to_owned())
}

/// For a step that is told elsewhere, under this title.
pub fn carry_out(title: &str) -> String {
    format!("do \"{title}\"")
}

/// Control may come back instead, when the step before was carried out alone.
pub fn go_on_with(title: &str, is_certain: bool) -> String {
    let onwards = format!("go on with \"{title}\"");
    if is_certain { onwards } else { format!("return, if a step before asked for just this one, or else {onwards}") }
}

pub fn stop(title: &Text) -> String {
    super::action(&Action::Stop(Named::spelled(title.clone())))
}

/// A name for a function that no comment describes.
pub fn effect(operation: Operation, resource: &str) -> String {
    let verb = match operation {
        Operation::Create => "Add to",
        Operation::Read => "Read",
        Operation::Update => "Update",
        Operation::Delete => "Delete from",
    };
    format!("{verb} the {resource}")
}

/// From its entry points, and from its callers, each with whether that is a job.
pub fn trigger(mut starts: Vec<(EntryKind, Text)>, callers: Vec<(Text, bool)>) -> String {
    starts.retain(|(kind, _)| *kind != EntryKind::JobStep);
    // Who hands over to a transaction's program is told there.
    let callers = if starts.iter().any(|(kind, _)| *kind == EntryKind::Transaction) { Vec::new() } else { callers };
    starts.sort();
    starts.dedup();
    let mut ways: Vec<String> = Vec::new();
    for alike in starts.chunk_by(|one, next| one.0 == next.0) {
        let names = list_of_at_most(MOST_NAMES, alike.iter().map(|(_, name)| name));
        ways.push(match alike[0].0 {
            EntryKind::Program => "a caller outside this code".to_owned(),
            kind => format!("{}{} {names}", entry_kind(kind), if alike.len() > 1 { "s" } else { "" }),
        });
    }
    for (is_job, noun) in [(true, "a step of"), (false, "a call from")] {
        let names =
            list_of_at_most(MOST_NAMES, callers.iter().filter(|caller| caller.1 == is_job).map(|(name, _)| name));
        ways.extend((!names.is_empty()).then(|| format!("{noun} {names}")));
    }
    if ways.is_empty() { "Nothing in this code starts it".to_owned() } else { capitalised(&joined(ways, ", or ")) }
}

pub fn choice_trigger(trigger: &str, test: &str) -> String {
    format!("{trigger}, when {test}")
}

/// What a step that is told elsewhere reports, to follow the words that lead to it.
pub fn with_message(message: &Expr) -> String {
    super::value::message(message).map(|text| format!(" ({text})")).unwrap_or_default()
}

/// For the checks that a database makes itself.
pub const CHANGE_OF_A_TABLE: &str = "Any change to its tables";

pub fn in_turn(first: &str, second: &str) -> String {
    format!("{first}; {second}")
}

pub fn when(test: &str) -> String {
    format!("when {test}")
}

pub fn choice_name(whole: &str, label: &str) -> String {
    format!("{whole}: {}", capitalised(label))
}

pub fn read_next(file: &str) -> String {
    format!("read the next record of the {file}")
}

/// How a program tells its caller of a technical fault.
pub fn fault_code(field: &Expr, codes: &[&Expr]) -> String {
    format!("sets {} to {}", super::value(field), joined(codes.iter().map(|code| super::value(code)), " or "))
}

/// A message, in quotes.
pub fn quoted(message: &Expr) -> Option<String> {
    super::value::message(message)
}
