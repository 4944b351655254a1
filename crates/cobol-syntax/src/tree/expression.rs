//! Values and conditions.

pub use shallflow_model::Relation;

use super::{Name, Span, Tokens};
use crate::text::Prefix;

#[derive(Debug, Clone, PartialEq)]
pub enum Expr {
    /// With a point for its decimal mark, and its sign if it has one.
    Number(Name),
    Text(Name, Prefix),
    Hex(Name, Prefix),
    Figurative(Figurative),
    /// `ALL 'AB'`.
    Repeated(Box<Expr>),
    /// `'A' & X'00'`.
    Joined(Vec<Expr>),
    /// A data item, or whatever else the name turns out to be.
    Reference(Box<Reference>),
    /// After the word `FUNCTION`. The arguments are its subscripts.
    Function(Box<Reference>),
    LengthOf(Box<Expr>),
    AddressOf(Box<Reference>),
    /// `ENTRY 'NAME'` or `ADDRESS OF PROGRAM 'NAME'`.
    EntryOf(Box<Expr>),
    /// `DFHRESP(NAME)`.
    CicsResponse(Name),
    /// `DFHVALUE(NAME)`.
    CicsValue(Name),
    /// `ALL` as a subscript.
    EveryElement,
    /// `LEADING` or `TRAILING` as an argument.
    Side(Side),
    Negated(Box<Expr>),
    Binary(Box<Expr>, Operator, Box<Expr>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Figurative {
    Zero,
    Space,
    LowValue,
    HighValue,
    Quote,
    Null,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Leading,
    Trailing,
}

/// The model's has one more, the remainder, which COBOL writes as a function.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

impl From<Operator> for shallflow_model::Operator {
    fn from(operator: Operator) -> Self {
        match operator {
            Operator::Add => Self::Add,
            Operator::Subtract => Self::Subtract,
            Operator::Multiply => Self::Multiply,
            Operator::Divide => Self::Divide,
            Operator::Power => Self::Power,
        }
    }
}

/// `NAME OF GROUP (I, J) (START:LENGTH)`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reference {
    pub name: Name,
    /// The innermost first.
    pub qualifiers: Vec<Name>,
    /// `(I +1)` gives two. Only the table can tell whether they are one.
    pub subscripts: Vec<Expr>,
    pub slice: Option<Box<Slice>>,
    pub span: Span,
}

/// Reference modification.
#[derive(Debug, Clone, PartialEq)]
pub struct Slice {
    pub start: Expr,
    pub length: Option<Expr>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Condition {
    pub span: Span,
    pub kind: ConditionKind,
}

/// A test with no subject takes that of the test before it, or of its `EVALUATE`.
#[derive(Debug, Clone, PartialEq)]
pub enum ConditionKind {
    Compare {
        subject: Option<Expr>,
        relation: Relation,
        object: Expr,
    },
    Class {
        subject: Option<Expr>,
        class: Class,
        is_negated: bool,
    },
    /// A condition name, a switch, or the object of an abbreviated comparison.
    Bare(Expr),
    /// `A = (1 OR 2)`, and with no relation `A (< 1 OR > 2)`.
    Distributed {
        subject: Option<Expr>,
        relation: Option<Relation>,
        over: Box<Condition>,
    },
    /// IDMS's `set IS EMPTY`.
    EmptySet(Name),
    /// IDMS's `set MEMBER`.
    SetMember(Name),
    Not(Box<Condition>),
    And(Vec<Condition>),
    Or(Vec<Condition>),
    Unread(Tokens),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Class {
    Numeric,
    Alphabetic,
    AlphabeticLower,
    AlphabeticUpper,
    DoubleByte,
    Positive,
    Negative,
    Zero,
    Omitted,
    /// One of `SPECIAL-NAMES`.
    Named(Name),
}

/// `FIRST THRU LAST`, or one value.
#[derive(Debug, Clone, PartialEq)]
pub struct ValueRange {
    pub first: Expr,
    pub last: Option<Expr>,
}
