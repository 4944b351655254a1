//! Small pieces of English that statements, documents and messages share.

use shallflow_model::{EntryKind, Operation, ResourceKind};

/// 30175 as "30,175".
pub fn number(value: usize) -> String {
    let digits = value.to_string();
    let mut text = String::with_capacity(digits.len() + 4);
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// "1 rule" or "2 rules".
pub fn count(value: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { "s" })
}

/// Rounded down, so that "100%" means all.
pub fn percent(part: usize, whole: usize) -> String {
    let tenths = (part * 1000).checked_div(whole).unwrap_or(1000);
    if tenths.is_multiple_of(10) { format!("{}%", tenths / 10) } else { format!("{}.{}%", tenths / 10, tenths % 10) }
}

/// "3 of 200 statements (1.5%) were not understood".
pub fn not_understood(part: usize, whole: usize) -> String {
    let share = if part * 1000 < whole { "under 0.1%".to_owned() } else { percent(part, whole) };
    let verb = if part == 1 { "was" } else { "were" };
    format!("{} of {} ({share}) {verb} not understood", number(part), count(whole, "statement"))
}

/// "a, b and c".
pub fn list<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> String {
    list_of_at_most(usize::MAX, items)
}

/// "a, b and 7 more".
pub fn list_of_at_most<S: AsRef<str>>(limit: usize, items: impl IntoIterator<Item = S>) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(limit).map(|item| item.as_ref().to_owned()).collect();
    // Those that are not shown need not be made.
    let (least, most) = items.size_hint();
    match if most == Some(least) { least } else { items.count() } {
        0 => {}
        rest => shown.push(format!("{} more", number(rest))),
    }
    joined(shown, " and ")
}

/// With commas, and `last_joint` before the last item.
pub fn joined(items: impl IntoIterator<Item = String>, last_joint: &str) -> String {
    let mut items = items.into_iter().peekable();
    let mut text = items.next().unwrap_or_default();
    while let Some(item) = items.next() {
        text.extend([if items.peek().is_some() { ", " } else { last_joint }, &item]);
    }
    text
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    // With room for a full stop.
    let mut capitalised = String::with_capacity(text.len() + 1);
    capitalised.extend(letters.next().into_iter().flat_map(char::to_uppercase));
    capitalised + letters.as_str()
}

/// A sentence as part of a longer one: no full stop, and no capital unless it starts with a name.
pub fn as_clause(sentence: &str) -> String {
    let text = sentence.strip_suffix('.').unwrap_or(sentence);
    let first_word = text.split(' ').next().unwrap_or_default();
    let mut clause = text.to_owned();
    if first_word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase() || byte == b',')
        && let Some(first) = clause.get_mut(..1)
    {
        first.make_ascii_lowercase();
    }
    clause
}

/// What comes before "the system shall" and what comes after it, without the full stop.
pub fn split_statement(statement: &str) -> Option<(&str, &str)> {
    let text = statement.strip_suffix('.').unwrap_or(statement);
    text.strip_prefix("The system shall ")
        .map(|outcome| ("", outcome))
        .or_else(|| text.split_once(", the system shall "))
}

/// Without control characters, which would drive a terminal or break an XML file.
pub fn printable(text: &str) -> String {
    if text.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~')) {
        return text.to_owned();
    }
    text.replace(
        |letter: char| letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}' | '\u{FFFE}' | '\u{FFFF}'),
        " ",
    )
}

/// By custom, the name of the paragraph that only marks the end of a `PERFORM THRU`.
pub fn is_exit_label(symbol: &str) -> bool {
    symbol.ends_with("EXIT")
}

/// A step's name without its job's.
pub fn step_name(symbol: &str) -> &str {
    symbol.split_once('.').map_or(symbol, |(_job, step)| step)
}

/// A part of a record that has no name.
pub fn field_at(start: u32, length: u32) -> String {
    match length {
        0 | 1 => format!("field in position {start}"),
        _ => format!("field in positions {start} to {}", start + length - 1),
    }
}

/// "41" or "41-43".
pub fn line_range(start: u32, end: u32) -> String {
    if end > start { format!("{start}-{end}") } else { start.to_string() }
}

pub const OPERATIONS: [Operation; 4] = [Operation::Create, Operation::Read, Operation::Update, Operation::Delete];

pub fn operation_verb(operation: Operation) -> &'static str {
    match operation {
        Operation::Create => "writes",
        Operation::Read => "reads",
        Operation::Update => "updates",
        Operation::Delete => "deletes from",
    }
}

/// Such as "CRU".
pub fn operation_letters(operations: &[Operation]) -> String {
    let letters = OPERATIONS.iter().zip("CRUD".chars());
    letters.filter(|(operation, _)| operations.contains(operation)).map(|(_, letter)| letter).collect()
}

pub fn resource_kind(kind: ResourceKind) -> &'static str {
    match kind {
        ResourceKind::File => "file",
        ResourceKind::CicsFile => "CICS file",
        ResourceKind::Table => "table",
        ResourceKind::Map => "screen",
        ResourceKind::Queue => "queue",
        ResourceKind::Container => "container",
        ResourceKind::Segment => "segment",
        ResourceKind::DataSet => "data set",
        ResourceKind::Record => "record",
        ResourceKind::AdabasFile => "Adabas file",
    }
}

pub fn entry_kind(kind: EntryKind) -> &'static str {
    match kind {
        EntryKind::Command => "command",
        EntryKind::Job => "job",
        EntryKind::JobStep => "job step",
        EntryKind::Main => "main routine",
        EntryKind::Procedure => "JCL procedure",
        EntryKind::Program => "program",
        EntryKind::Route => "route",
        EntryKind::Transaction => "transaction",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentage_never_flatters() {
        assert_eq!(percent(9_999, 10_000), "99.9%");
        assert_eq!(percent(3, 3), "100%");
    }

    #[test]
    fn numbers_and_lists_read_as_english() {
        assert_eq!(count(1_234_567, "line"), "1,234,567 lines");
        assert_eq!(list(["a", "b", "c"]), "a, b and c");
        assert_eq!(list_of_at_most(1, ["a", "b", "c"]), "a and 2 more");
    }

    #[test]
    fn a_clause_keeps_the_capital_of_a_name() {
        assert_eq!(as_clause("The amount is 0."), "the amount is 0");
        assert_eq!(as_clause("PF3 is pressed."), "PF3 is pressed");
        assert_eq!(as_clause("Été is set."), "Été is set");
    }
}
