//! A rule's condition and outcome as `validation.json` stores them, for exports and for checks.

use serde::{Deserialize, Serialize};

use super::{Operator, Relation};

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Logic {
    /// The inherited conditions, then the rule's own preconditions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub given: Vec<Clause>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<Clause>,
    /// Each loop around the rule, in words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repeats: Vec<String>,
    pub then: Vec<Effect>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Clause {
    All(Vec<Clause>),
    Any(Vec<Clause>),
    /// It held when it was tested, but what it tests may have been changed since.
    Earlier(Box<Clause>),
    Compare(Term, Relation, Term),
    /// An 88-level. Each value is a single one, or the two ends of a range.
    State {
        subject: Term,
        name: String,
        values: Vec<Vec<Term>>,
        holds: bool,
    },
    /// `text` is the test in words, in its positive form.
    Other {
        text: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        operands: Vec<Term>,
        holds: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Term {
    Number(String),
    Text(String),
    Field {
        name: String,
        words: String,
        /// The decimal places of a numeric field.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        decimals: Option<u8>,
        /// Its digits before the point.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        integer: Option<u8>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        signed: bool,
        /// The value of a constant.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        value: Option<Box<Term>>,
    },
    Arithmetic(Box<Term>, Operator, Box<Term>),
    /// A value cut down to what a numeric field keeps.
    Stored {
        value: Box<Term>,
        integer: u8,
        decimals: u8,
        signed: bool,
        rounded: bool,
    },
    /// A condition as a value, such as what a search of a table looks for.
    Truth {
        text: String,
        clause: Box<Clause>,
    },
    Other {
        text: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        operands: Vec<Term>,
    },
}

/// One thing that a rule does.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Effect {
    pub kind: EffectKind,
    /// In words, starting with its verb.
    pub text: String,
    /// The field, file, table or program, by its name in the source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<Term>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EffectKind {
    Set,
    Report,
    Read,
    Add,
    Update,
    Delete,
    Show,
    Receive,
    Run,
    Call,
    Stop,
    Return,
    Raise,
    End,
    Abort,
    Other,
}
