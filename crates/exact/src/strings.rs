//! `INSPECT`, `STRING` and `UNSTRING`.

use crate::{Expr, Phrases, Reference};

/// All the tallying is done first, then all the replacing.
#[derive(Debug, Clone, PartialEq)]
pub struct Inspect {
    /// An item, unless it is only tallied.
    pub subject: Expr,
    /// Each with its counter.
    pub tallying: Vec<(Pattern, Reference)>,
    /// Each with what replaces it.
    pub replacing: Vec<(Pattern, Expr)>,
    pub converting: Option<Converting>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Pattern {
    pub matching: Matching,
    pub bounds: Bounds,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Matching {
    Characters,
    All(Expr),
    Leading(Expr),
    First(Expr),
    Trailing(Expr),
}

/// `BEFORE INITIAL` and `AFTER INITIAL`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Bounds {
    pub before: Option<Expr>,
    pub after: Option<Expr>,
    /// Both are written, `AFTER` first. GnuCOBOL then looks for `before` only in what follows `after`.
    pub is_after_first: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Converting {
    pub from: Expr,
    pub to: Expr,
    pub bounds: Bounds,
}

/// `STRING`.
#[derive(Debug, Clone, PartialEq)]
pub struct Concatenation {
    /// Each with its delimiter, or `None` for `SIZE`.
    pub parts: Vec<(Expr, Option<Expr>)>,
    pub into: Reference,
    pub pointer: Option<Reference>,
    pub overflow: Phrases,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Unstring {
    pub from: Expr,
    pub delimiters: Vec<Delimiter>,
    pub into: Vec<UnstringTarget>,
    pub pointer: Option<Reference>,
    pub tallying: Option<Reference>,
    pub overflow: Phrases,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Delimiter {
    pub value: Expr,
    pub is_all: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct UnstringTarget {
    pub field: Reference,
    pub delimiter: Option<Reference>,
    pub count: Option<Reference>,
}
