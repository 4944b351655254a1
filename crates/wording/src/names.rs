//! The words for things that a program uses and that have no name which says what they are.

use shallflow_model::{Expr, Named, ResourceKind, Text};

use super::phrases::resource_kind;

fn noun(kind: ResourceKind) -> &'static str {
    resource_kind(if kind == ResourceKind::CicsFile { ResourceKind::File } else { kind })
}

pub fn program(name: &str) -> Named {
    Named::new(name, format!("program {name}"))
}

pub fn cics_command(verb: &str) -> Named {
    Named::new(verb, format!("CICS {verb} command"))
}

/// What carries out a statement such as `XML PARSE`.
pub fn service(verb: &str) -> Named {
    Named::new(verb, if verb == "ACCEPT" { "input".to_owned() } else { format!("{verb} service") })
}

/// A resource that is known by its name as it is spelled.
pub fn resource(name: &str, kind: ResourceKind) -> Text {
    let noun = noun(kind);
    let says_it = name.len() > noun.len() && name.contains(char::is_lowercase) && name.to_lowercase().ends_with(noun);
    if says_it { name.into() } else { format!("{name} {noun}").into() }
}

/// A resource whose name is in a variable.
pub fn resource_named_by(holder: &Expr, kind: ResourceKind) -> Text {
    format!("{} named by {}", noun(kind), super::value(holder)).into()
}

/// A result that a query names for itself.
pub fn rows(name: &str, words: &str) -> Named {
    Named::new(name, format!("{words} rows"))
}

/// One of several uses of a table in a query.
pub fn aliased(table: &Named, alias: &str) -> Named {
    Named::new(alias, format!("{} {alias}", table.words))
}

/// All the IDMS records of one type.
pub fn records(record: &Named) -> Named {
    Named::new(record.name.clone(), format!("{}s", record.words))
}

pub fn set(name: &str) -> Named {
    Named::new(name, format!("{name} set"))
}

/// A segment that may be of any of these types.
pub fn segment(names: &[Text]) -> Text {
    resource(&super::phrases::joined(names.iter().map(ToString::to_string), " or "), ResourceKind::Segment)
}

/// Something of which only the kind is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unnamed {
    ChangedRows,
    Counter,
    ImsMessages,
    QueryResult,
    Record,
    Segment,
    Database,
    File,
    /// One of several, between which a decision has just chosen.
    FileJustUsed,
    TableJustUsed,
    ImsDatabase,
    LastStep,
    MessageQueue,
    Program,
    Resource,
    /// The error that is being handled.
    SameError,
}

impl Unnamed {
    pub fn named(self) -> Named {
        let words = match self {
            Self::ChangedRows => "rows that were changed",
            Self::Counter => "counter",
            Self::ImsMessages => "IMS message queue",
            Self::QueryResult => "query result",
            Self::Record => "record",
            Self::Segment => "segment",
            Self::Database => "database",
            Self::File => "file",
            Self::FileJustUsed => "file just used",
            Self::TableJustUsed => "table just used",
            Self::ImsDatabase => "IMS database",
            Self::LastStep => "the last step",
            Self::MessageQueue => "message queue",
            Self::Program => "called program",
            Self::Resource => "resource",
            Self::SameError => "the same error",
        };
        Named::new("", words)
    }
}

/// "is gold" and "is not gold", for `is_gold`, `isGold` and `gold?`; `None` for a name that asks nothing.
pub fn answers(test: &Named) -> Option<(String, String)> {
    let (words, is_question) = (test.words.to_lowercase(), test.name.ends_with('?'));
    Some(match words.split_once(' ') {
        Some((first @ ("is" | "was" | "should" | "must"), rest)) => (words.clone(), format!("{first} not {rest}")),
        Some(("has", rest)) => (words.clone(), format!("does not have {rest}")),
        Some(("can", rest)) => (words.clone(), format!("cannot {rest}")),
        _ if is_question => (format!("is {words}"), format!("is not {words}")),
        _ => return None,
    })
}

/// "an insufficient funds error", or "an error" for one whose name says nothing.
pub fn error(name: &str, words: &str) -> Named {
    let article = if words.starts_with(['a', 'e', 'i', 'o', 'u', 'A', 'E', 'I', 'O']) { "an" } else { "a" };
    match words.trim_end_matches(" error") {
        "" => Named::new(name, "an error"),
        words => Named::new(name, format!("{article} {words} error")),
    }
}

pub fn constructor(class_words: &str) -> Text {
    format!("create {class_words}").into()
}

pub fn handler(event: &str) -> Text {
    format!("handle {event}").into()
}
