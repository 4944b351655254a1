//! Values and conditions, as trees whose names are resolved.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Form, Legend, Lookup, Named, Phrase, Text};

/// Bytes in one program's address space. Fields alias when their storage overlaps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Storage {
    pub start: u64,
    pub end: u64,
}

impl Storage {
    pub const EVERYTHING: Self = Self { start: 0, end: u64::MAX };

    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }
}

/// The digits that a numeric field keeps.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digits {
    pub integer: u8,
    pub decimal: u8,
    pub signed: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FieldType {
    /// A variable that holds whatever it is given.
    #[default]
    Untyped,
    Number(Digits),
    /// Characters, this many of them.
    Characters(u32),
    /// A group, an edited picture or the like: what it holds is not simply what was moved to it.
    Formatted,
}

/// What a field is for, as far as its definition and its uses show.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Role {
    /// Part of a record, a screen or a parameter: visible outside the program.
    #[default]
    Data,
    /// A local or working-storage item.
    Working,
    /// A working item whose name says nothing, such as `WS-TEMP`.
    Scratch,
    /// Holds a message for a person.
    Message,
    /// Holds the outcome of input or output.
    Status,
    /// A colour, cursor position, length or other attribute of a screen field.
    ScreenAttribute,
    /// Belongs to the run-time system.
    Technical,
}

/// Who beside its own program sees a field.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exposure {
    #[default]
    Other,
    Screen,
    /// It lies this many bytes into something that a caller passes.
    Parameter(u32),
}

/// A variable. Its place in memory is no part of its hash, so that a new neighbour changes no rule.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    /// As in the source.
    pub name: Text,
    /// As a noun phrase with no article, such as "account balance".
    pub words: Text,
    /// The record or screen that holds it, in words; empty when it stands alone.
    pub record: Text,
    pub data_type: FieldType,
    pub role: Role,
    /// Its value, when nothing ever changes it.
    pub constant: Option<Literal>,
    /// Its index in the program's list of definitions.
    pub id: u32,
    pub storage: Storage,
    /// The table whose values the source gives, when the field is a column or an entry of one.
    pub table: Option<Arc<Lookup>>,
    pub legend: Option<Arc<Legend>>,
    /// How it lays out what it is given, unless it is a group or a plain number: its length, or its edited picture.
    pub layout: Option<Text>,
    pub exposure: Exposure,
}

impl Hash for Field {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.name, &self.words, &self.record, self.data_type, self.role, &self.constant).hash(state);
        self.legend.iter().for_each(|legend| legend.hash(state));
        // The values are no part of a rule's words, so a new rate asks no model again.
        self.table.iter().for_each(|table| (&table.words, &table.search_indexes).hash(state));
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Literal {
    /// Decimal digits, with a point for a fraction and perhaps a minus.
    Number(Text),
    Text(Text),
    Hex(Text),
    Boolean(bool),
    Spaces,
    LowValues,
    HighValues,
    Null,
}

/// Ids rest on the order of these, so a new one goes last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operator {
    #[serde(rename = "+")]
    Add,
    #[serde(rename = "-")]
    Subtract,
    #[serde(rename = "*")]
    Multiply,
    #[serde(rename = "/")]
    Divide,
    #[serde(rename = "%")]
    Remainder,
    #[serde(rename = "**")]
    Power,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expr {
    Literal(Literal),
    Field(#[serde(with = "crate::shared")] Arc<Field>),
    /// An entry of a table, and its subscripts.
    Entry(Arc<Expr>, Arc<[Expr]>),
    /// Some characters of a value: the value, the first position from 1, and the length.
    Slice(Arc<(Expr, Expr, Option<Expr>)>),
    Binary(Operator, Arc<(Expr, Expr)>),
    Concat(Arc<[Expr]>),
    /// A value as it is after being stored in a numeric field that cannot hold all of it.
    Stored {
        value: Arc<Expr>,
        digits: Digits,
        rounded: bool,
    },
    /// The truth of a condition, as a value.
    Truth(Arc<Cond>),
    /// An operand of a phrase that is no value.
    Name(Named),
    /// Anything else, such as a function.
    Phrase(Phrase),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Relation {
    #[serde(rename = "=")]
    Equal,
    #[serde(rename = "!=")]
    NotEqual,
    #[serde(rename = "<")]
    Less,
    #[serde(rename = "<=")]
    AtMost,
    #[serde(rename = ">")]
    Greater,
    #[serde(rename = ">=")]
    AtLeast,
}

impl Relation {
    pub fn holds(self, order: std::cmp::Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Greater => Self::AtMost,
            Self::AtLeast => Self::Less,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }
}

/// A name for some values of a field: an 88-level.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    pub name: Text,
    /// Its name in words, without those that it shares with its field.
    pub words: Text,
    /// Single values, and ranges with their last value.
    pub values: Vec<(Literal, Option<Literal>)>,
    /// Its index in the program's list of definitions.
    pub id: u32,
}

impl Hash for State {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.name, &self.words, &self.values).hash(state);
    }
}

/// How an attempt at input, output or arithmetic can turn out. Ids rest on the order of these, so a new one goes last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Outcome {
    Success,
    NotFound,
    Duplicate,
    EndOfData,
    /// Any other fault.
    Failure,
    /// The record was read, and more have the same key.
    SharedKey,
}

/// A statement that fails for one of these reasons is refused for its data, which is no technical fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Violation {
    NoParent,
    HasDependents,
    Null,
    Check,
    SeveralRows,
}

/// A condition. Negation is always pushed down to the single tests.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Cond {
    /// With no part, it always holds.
    All(Vec<Cond>),
    Any(Vec<Cond>),
    Compare {
        left: Expr,
        relation: Relation,
        right: Expr,
    },
    InState {
        subject: Expr,
        #[serde(with = "crate::shared")]
        state: Arc<State>,
        holds: bool,
    },
    /// How the last use of a file, a program or the like turned out.
    Outcome {
        subject: Named,
        outcome: Outcome,
        holds: bool,
    },
    /// Any other test.
    Phrase {
        test: Phrase,
        holds: bool,
    },
    /// It held when it was tested, but what it tests may have been changed since.
    Earlier(Box<Cond>),
}

impl Expr {
    pub fn number(digits: impl Into<Text>) -> Self {
        Self::Literal(Literal::Number(digits.into()))
    }

    pub fn text(text: impl Into<Text>) -> Self {
        Self::Literal(Literal::Text(text.into()))
    }

    pub fn binary(operator: Operator, left: Expr, right: Expr) -> Self {
        Self::Binary(operator, Arc::new((left, right)))
    }

    /// The value before its field rounds or cuts it.
    pub fn unstored(&self) -> &Self {
        if let Self::Stored { value, .. } = self { value } else { self }
    }

    /// The field that this names, or names a part of.
    pub fn field(&self) -> Option<&Arc<Field>> {
        match self {
            Self::Field(field) => Some(field),
            Self::Entry(table, _) => table.field(),
            Self::Slice(slice) => slice.0.field(),
            _ => None,
        }
    }

    /// The value of a literal or of a constant.
    pub fn literal(&self) -> Option<&Literal> {
        match self {
            Self::Literal(literal) => Some(literal),
            Self::Field(field) => field.constant.as_ref(),
            _ => None,
        }
    }

    /// Calls `visit` on this and on every value inside it.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        match self {
            Self::Literal(_) | Self::Field(_) | Self::Name(_) => {}
            Self::Entry(table, subscripts) => {
                table.visit(visit);
                subscripts.iter().for_each(|part| part.visit(visit));
            }
            Self::Slice(slice) => {
                [&slice.0, &slice.1].into_iter().chain(&slice.2).for_each(|part| part.visit(visit));
            }
            Self::Binary(_, pair) => {
                pair.0.visit(visit);
                pair.1.visit(visit);
            }
            Self::Concat(parts) | Self::Phrase(Phrase { operands: parts, .. }) => {
                parts.iter().for_each(|part| part.visit(visit));
            }
            Self::Stored { value, .. } => value.visit(visit),
            Self::Truth(condition) => condition.visit_values(visit),
        }
    }
}

impl Cond {
    pub const ALWAYS: Self = Self::All(Vec::new());

    pub fn compare(left: Expr, relation: Relation, right: Expr) -> Self {
        Self::Compare { left, relation, right }
    }

    pub fn test(form: impl Into<Form>, operands: impl Into<Arc<[Expr]>>) -> Self {
        Self::Phrase { test: Phrase::new(form, operands), holds: true }
    }

    /// All of `parts`, with no needless nesting.
    pub fn all(parts: impl IntoIterator<Item = Cond>) -> Self {
        let mut flat: Vec<Cond> = parts.into_iter().flat_map(Cond::conjuncts).collect();
        if flat.len() == 1 { flat.remove(0) } else { Self::All(flat) }
    }

    /// Any of `parts`, with no needless nesting.
    pub fn any(parts: impl IntoIterator<Item = Cond>) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match part {
                Self::Any(inner) => flat.extend(inner),
                other if flat.last() == Some(&other) => {}
                other => flat.push(other),
            }
        }
        if flat.len() == 1 { flat.remove(0) } else { Self::Any(flat) }
    }

    /// The parts that must all hold.
    pub fn conjuncts(self) -> Vec<Cond> {
        match self {
            Self::All(parts) => parts,
            other => vec![other],
        }
    }

    pub fn is_always(&self) -> bool {
        matches!(self, Self::All(parts) if parts.is_empty())
    }

    #[must_use]
    pub fn negated(&self) -> Self {
        match self {
            Self::All(parts) => Self::any(parts.iter().map(Self::negated)),
            Self::Any(parts) => Self::all(parts.iter().map(Self::negated)),
            Self::Earlier(inner) => Self::Earlier(Box::new(inner.negated())),
            test => {
                let mut test = test.clone();
                match &mut test {
                    Self::Compare { relation, .. } => *relation = relation.negated(),
                    Self::InState { holds, .. } | Self::Outcome { holds, .. } | Self::Phrase { holds, .. } => {
                        *holds = !*holds;
                    }
                    _ => {}
                }
                test
            }
        }
    }

    /// Calls `visit` on each single test.
    pub fn visit_tests<'a>(&'a self, visit: &mut impl FnMut(&'a Cond)) {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.visit_tests(visit)),
            Self::Earlier(inner) => inner.visit_tests(visit),
            test => visit(test),
        }
    }

    /// The one value that all its tests compare, or ask the state of.
    pub fn subject(&self) -> Option<&Expr> {
        let mut subjects = self.subjects().into_iter();
        subjects.next().flatten().filter(|_| subjects.next().is_none())
    }

    /// That of each run of tests on one value, and `None` for each test of another kind.
    pub fn subjects(&self) -> Vec<Option<&Expr>> {
        let mut subjects = Vec::new();
        self.visit_tests(&mut |test| {
            subjects.push(match test {
                Self::Compare { left: subject, .. } | Self::InState { subject, .. } => Some(subject),
                _ => None,
            })
        });
        subjects.dedup_by(|next, last| next.is_some() && next == last);
        subjects
    }

    /// What a database has found wrong with the data, if this test asks for just that.
    pub fn violation(&self) -> Option<Violation> {
        let Self::Compare { left: Expr::Field(status), relation: Relation::Equal, right } = self else { return None };
        let (Literal::Number(code) | Literal::Text(code)) = right.literal()? else { return None };
        Some(match (&*status.name, &**code) {
            ("SQLCODE", "-530") | ("SQLSTATE", "23503") => Violation::NoParent,
            ("SQLCODE", "-531" | "-532") | ("SQLSTATE", "23504" | "23001") => Violation::HasDependents,
            ("SQLCODE", "-407") | ("SQLSTATE", "23502") => Violation::Null,
            ("SQLCODE", "-545") | ("SQLSTATE", "23513") => Violation::Check,
            ("SQLCODE", "-811") | ("SQLSTATE", "21000") => Violation::SeveralRows,
            _ => return None,
        })
    }

    pub fn is_about_the_past(&self) -> bool {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().any(Self::is_about_the_past),
            other => matches!(other, Self::Earlier(_)),
        }
    }

    pub fn test_count(&self) -> usize {
        let mut count = 0;
        self.visit_tests(&mut |_| count += 1);
        count
    }

    /// Calls `visit` on every value that the condition looks at, however deep.
    pub fn visit_values<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.visit_values(visit)),
            Self::Earlier(inner) => inner.visit_values(visit),
            Self::Compare { left, right, .. } => {
                left.visit(visit);
                right.visit(visit);
            }
            Self::InState { subject, .. } => subject.visit(visit),
            Self::Phrase { test, .. } => test.operands.iter().for_each(|part| part.visit(visit)),
            Self::Outcome { .. } => {}
        }
    }
}
