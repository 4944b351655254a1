//! A rule: under this condition, the code does these things.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Cond, Expr, Form, Lines, Literal, Named, Operation, Operator, Phrase, Resource, State};

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rule {
    /// From the decision that selects it to its last action.
    pub lines: Lines,
    /// What must hold, within its procedure, for its decision to be reached.
    pub given: Vec<Cond>,
    /// [`Cond::ALWAYS`] when it is unconditional.
    pub when: Cond,
    /// The loops around it, outermost first.
    pub repeats: Vec<Repeat>,
    pub actions: Vec<Action>,
    /// Why it is not a business rule.
    pub plumbing: Option<Plumbing>,
    pub row: Option<Row>,
    pub sequence: Sequence,
}

/// How the rules around a rule bear on it. Its id does not rest on this.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sequence {
    /// An earlier rule of the same loop works on the same data, so it matters that the two take turns.
    pub is_later_in_pass: bool,
    /// A later rule can put another message in the same field before anything reads this one.
    pub message_can_be_replaced: bool,
    /// The variables that it reads and whose definitions give them a first value, with that value.
    pub starts: Vec<(Expr, Literal)>,
}

impl Hash for Sequence {
    /// The default adds nothing, so that stored answers about a rule that stands alone keep their keys.
    fn hash<H: Hasher>(&self, state: &mut H) {
        if *self != Self::default() {
            (self.is_later_in_pass, self.message_can_be_replaced).hash(state);
            self.starts.iter().for_each(|start| start.hash(state));
        }
    }
}

/// A rule's place in a decision table, in which the first matching row wins.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Row {
    /// Counted within the procedure.
    pub table: u32,
    /// Counted from 1.
    pub position: u32,
    /// The row's own test; [`Cond::ALWAYS`] for "otherwise".
    pub test: Cond,
    /// How many of the rule's last `given` conditions only say that no earlier row matched.
    pub implied: u32,
}

/// The named reasons for which code is set apart from the business rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Plumbing {
    StatusCheck,
    Abend,
    ScreenHandling,
    PageHeadings,
    Initialisation,
    OpenClose,
    Logging,
    Clock,
    Conversation,
    Sequencing,
    RunTime,
    NoEffect,
    Accessor,
    Test,
    Intermediate,
    WorkCopy,
    FirstPass,
    SideValue,
    Ending,
    Blanking,
}

impl Plumbing {
    pub fn reason(self) -> &'static str {
        match self {
            Self::StatusCheck => "checks the status of input or output",
            Self::Abend => "handles a technical failure",
            Self::ScreenHandling => "handles the screen's attributes, headings or buffers",
            Self::PageHeadings => "prints the headings of a page",
            Self::Initialisation => "clears or initialises working fields",
            Self::OpenClose => "opens, positions or closes a file or cursor",
            Self::Logging => "writes to the log",
            Self::Clock => "formats the current date and time",
            Self::Conversation => "saves or restores the state of a conversation",
            Self::Sequencing => "only orders other steps",
            Self::RunTime => "serves the run-time system",
            Self::NoEffect => "has no effect",
            Self::Accessor => "only reads or sets a field",
            Self::Test => "is test code",
            Self::Intermediate => "holds a value that is stated where it is used",
            Self::WorkCopy => "copies a value to a work area",
            Self::Ending => "only ends the program",
            Self::Blanking => "blanks fields of the screen",
            Self::FirstPass => "tells the first pass from the later ones",
            Self::SideValue => "only serves a log, a failure or the look of a screen",
        }
    }
}

/// What a loop runs over, and when it ends.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Repeat {
    Until { end: Cond, at_least_once: bool },
    Times(Expr),
    Counting { counter: Expr, from: Expr, by: Expr, end: Cond, at_least_once: bool },
    Each { item: Expr, collection: Expr },
    Forever,
}

/// Ids rest on the order of these, so a new one goes last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Verb {
    Open,
    Close,
    Position,
    Read,
    ReadNext,
    ReadPrevious,
    Add,
    Update,
    Delete,
    Show,
    Receive,
}

impl Verb {
    /// What it does to the data, if anything.
    pub fn operation(self) -> Option<Operation> {
        match self {
            Self::Open | Self::Close | Self::Position => None,
            Self::Read | Self::ReadNext | Self::ReadPrevious | Self::Receive => Some(Operation::Read),
            Self::Add | Self::Show => Some(Operation::Create),
            Self::Update => Some(Operation::Update),
            Self::Delete => Some(Operation::Delete),
        }
    }
}

/// Input or output.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Transfer {
    pub verb: Verb,
    pub resource: Resource,
    /// What is read or written, such as columns and their values.
    pub content: Option<Phrase>,
    /// Which records.
    pub selection: Option<Phrase>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Action {
    Set {
        target: Expr,
        value: Expr,
    },
    /// Changes a field by an amount. `result` is the whole new value, with its rounding.
    Adjust {
        target: Expr,
        operator: Operator,
        amount: Expr,
        result: Expr,
    },
    Mark {
        target: Expr,
        #[serde(with = "crate::shared")]
        state: Arc<State>,
    },
    Clear(Expr),
    /// Tells a person something.
    Report(Expr),
    Transfer(Arc<Transfer>),
    /// Carries out another procedure of the same program.
    Run(Named),
    /// Goes on with another procedure and does not come back.
    ContinueWith(Named),
    /// Leaves out the rest of a procedure.
    Stop(Named),
    Call {
        program: Expr,
        arguments: Vec<Expr>,
        returns: bool,
    },
    Return(Expr),
    Raise {
        error: Named,
        message: Option<Expr>,
    },
    End,
    Abort(Option<Expr>),
    /// Anything else.
    Phrase(Phrase),
}

impl Action {
    pub fn phrase(form: impl Into<Form>, operands: impl Into<Arc<[Expr]>>) -> Self {
        Self::Phrase(Phrase::new(form, operands))
    }

    /// The field that it assigns to.
    pub fn target(&self) -> Option<&Expr> {
        match self {
            Self::Set { target, .. }
            | Self::Adjust { target, .. }
            | Self::Mark { target, .. }
            | Self::Clear(target) => Some(target),
            _ => None,
        }
    }

    /// The values that it uses, without its target.
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            Self::Set { value, .. }
            | Self::Adjust { result: value, .. }
            | Self::Report(value)
            | Self::Return(value) => {
                vec![value]
            }
            Self::Transfer(transfer) => {
                transfer.content.iter().chain(&transfer.selection).flat_map(Phrase::values).collect()
            }
            Self::Call { program, arguments, .. } => std::iter::once(program).chain(arguments).collect(),
            Self::Raise { message: value, .. } | Self::Abort(value) => value.iter().collect(),
            Self::Phrase(phrase) => phrase.values(),
            Self::Mark { .. } | Self::Clear(_) | Self::Run(_) | Self::ContinueWith(_) | Self::Stop(_) | Self::End => {
                Vec::new()
            }
        }
    }

    /// Calls `visit` on every value in it, however deep, its target included.
    pub fn visit_values<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.target().into_iter().chain(self.operands()).for_each(|value| value.visit(visit));
    }
}

impl Repeat {
    pub fn end(&self) -> Option<&Cond> {
        match self {
            Self::Until { end, .. } | Self::Counting { end, .. } => Some(end),
            _ => None,
        }
    }

    pub fn visit_values<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        match self {
            Self::Times(count) => count.visit(visit),
            Self::Counting { counter, from, by, .. } => [counter, from, by].iter().for_each(|part| part.visit(visit)),
            Self::Each { item, collection } => [item, collection].iter().for_each(|part| part.visit(visit)),
            Self::Until { .. } | Self::Forever => {}
        }
        if let Some(end) = self.end() {
            end.visit_values(visit);
        }
    }
}

impl Rule {
    /// An unconditional business rule.
    pub fn new(lines: Lines, actions: Vec<Action>) -> Self {
        Self {
            lines,
            given: Vec::new(),
            when: Cond::ALWAYS,
            repeats: Vec::new(),
            actions,
            plumbing: None,
            row: None,
            sequence: Sequence::default(),
        }
    }

    /// Calls `visit` on every value of its statement: `when`, the loops and the actions, but not `given`.
    pub fn visit_values<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.when.visit_values(visit);
        self.repeats.iter().for_each(|repeat| repeat.visit_values(visit));
        self.actions.iter().for_each(|action| action.visit_values(visit));
    }
}
