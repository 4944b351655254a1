//! What readers need to know of how a program was written. None of it changes a run.

pub use shallflow_cobol_syntax::tree::{Event, Name};

use crate::{Action, Expr, ParagraphId, Repeat, Span, Text};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Written {
    /// The statement's first word. `COPY` stands for the text of a member that is missing.
    pub verb: Name,
    /// In the order of the text.
    pub phrases: Vec<WrittenPhrase>,
    /// The `WHEN`s that share the statements of `WHEN OTHER`, and last that one itself.
    pub last_whens: Vec<Span>,
    /// The indexes in [`crate::Unit::constants`] of those that it names, unless it also has their value as a literal.
    pub constants: Vec<usize>,
}

/// `AT END`, `NOT ON SIZE ERROR` and the like.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct WrittenPhrase {
    pub event: Event,
    pub is_negated: bool,
    pub line: u32,
}

/// What can be told of a statement that cannot be run.
#[derive(Debug, Clone, PartialEq)]
pub enum Gist {
    /// What it does if a name that is unknown or ambiguous means what it most likely means.
    Likely(Vec<Action>),
    /// A `PERFORM` of a paragraph that is not there.
    Perform { name: Text, repeat: Repeat },
    /// A `GO TO`, with `None` for each paragraph that is not there.
    GoTo { targets: Vec<Option<ParagraphId>>, on: Option<Expr> },
    /// Its verb is known, and its operands are not kept but for the first name.
    Verb { operand: Option<Text> },
    /// Text that was passed over, with the keyword and the line of each decision in it.
    Unread(Vec<(&'static str, u32)>),
}

/// When a declarative section that no run enters would be entered.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hook {
    Debugging,
    Reporting,
    /// For labels, or for a file that is not known.
    File,
}

/// A name for one state of a switch.
#[derive(Debug, Clone, PartialEq)]
pub struct SwitchName {
    pub name: Text,
    pub switch: u8,
    pub is_on: bool,
}
