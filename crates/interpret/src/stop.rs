//! Why a run did not reach its end.

use std::fmt::{self, Display};

use shallflow_exact::{Span, Text, Unit};

use crate::Refusal;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stop {
    pub kind: StopKind,
    pub message: String,
    /// The file and the line of the statement. `None` only when no statement is at fault.
    pub position: Option<(Text, u32)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum StopKind {
    /// The program to start is not there, or a program cannot be read.
    NoProgram,
    /// The [`crate::World`] has no answer.
    Unanswered,
    Unsupported,
    /// A subscript, a reference modification, a table's length or an address.
    OutOfRange,
    /// Bytes that are not a number, or an argument that a function does not take.
    BadData,
    /// A file error that the program does not handle, or a failure of the [`crate::World`].
    File,
    /// What the compiler's own run time would end the program for.
    Abend,
    Limit,
}

impl Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.position {
            Some((path, line)) => write!(formatter, "{path}:{line}: {}", self.message),
            None => formatter.write_str(&self.message),
        }
    }
}

impl std::error::Error for Stop {}

/// All that leaves a statement early.
#[derive(Debug)]
pub(crate) enum Halt {
    /// The program at this depth of calls returns.
    Return(u32),
    StopRun,
    Stop(Box<Stop>),
}

pub(crate) type Step<T = ()> = Result<T, Halt>;

impl StopKind {
    #[cold]
    pub(crate) fn because(self, message: impl Into<String>) -> Halt {
        Halt::Stop(Box::new(Stop { kind: self, message: message.into(), position: None }))
    }
}

impl Halt {
    /// The innermost position stands.
    pub(crate) fn at(mut self, unit: &Unit, span: Span) -> Self {
        if let Self::Stop(stop) = &mut self {
            stop.position.get_or_insert_with(|| unit.position(span));
        }
        self
    }
}

impl Refusal {
    pub(crate) fn of(self, question: impl Display) -> Halt {
        match self {
            Self::Unanswered => StopKind::Unanswered.because(format!("nothing answers {question}")),
            Self::Failed(cause) => StopKind::File.because(format!("{question}: {cause}")),
        }
    }
}
