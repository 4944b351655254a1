//! The parts of statements on files.

use super::{Expr, Labels, Name, Reference, Relation, SortKey};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OpenMode {
    Input,
    Output,
    InputOutput,
    Extend,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Closing {
    Plain,
    /// `REEL` or `UNIT`.
    Reel,
    NoRewind,
    Lock,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Next,
    Previous,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Advancing {
    pub is_before: bool,
    /// A number of lines or a mnemonic name. `None` for `PAGE`.
    pub by: Option<Expr>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum StartAt {
    Default,
    First,
    Last,
    Key(Relation, Box<Reference>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Sort {
    pub is_merge: bool,
    /// A file or a table.
    pub subject: Reference,
    pub keys: Vec<SortKey>,
    pub keeps_order: bool,
    pub collating_sequence: Option<Name>,
    pub input: Option<SortEnd>,
    pub output: Option<SortEnd>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum SortEnd {
    Files(Vec<Name>),
    Procedure(Labels),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Trigger {
    Files(Vec<Name>),
    Mode(OpenMode),
    Debugging,
    Reporting,
    Labels,
}
