//! The parts of statements that split and scan text.

use super::{Expr, Reference};

#[derive(Debug, Clone, PartialEq)]
pub struct Unstring {
    pub from: Expr,
    /// Each with whether it has `ALL`.
    pub delimiters: Vec<(Expr, bool)>,
    pub into: Vec<UnstringTarget>,
    pub pointer: Option<Reference>,
    pub tallying: Option<Reference>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct UnstringTarget {
    pub item: Reference,
    pub delimiter: Option<Reference>,
    pub count: Option<Reference>,
}

/// Also `TRANSFORM`.
#[derive(Debug, Clone, PartialEq)]
pub struct Inspect {
    pub subject: Expr,
    pub tallying: Vec<(Reference, Pattern)>,
    pub replacing: Vec<(Pattern, Expr)>,
    pub converting: Option<(Pattern, Expr)>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Pattern {
    pub scope: Scope,
    /// `None` for `CHARACTERS`.
    pub text: Option<Expr>,
    pub before: Option<Expr>,
    pub after: Option<Expr>,
    /// Both are written, `AFTER` first.
    pub is_after_first: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Characters,
    All,
    Leading,
    Trailing,
    First,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Examine {
    pub subject: Reference,
    pub is_tallying: bool,
    /// `UNTIL FIRST X` is `CHARACTERS BEFORE X`.
    pub pattern: Pattern,
    pub replacement: Option<Expr>,
}
