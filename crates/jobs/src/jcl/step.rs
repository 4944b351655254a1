//! A job as the system runs it: its procedures in place, their overrides made and their symbols replaced.

use std::rc::Rc;

use shallflow_model::{Cond, Place, Text};

use crate::card::Card;
use crate::operands::{Operands, list, unquoted};

pub struct Job {
    pub name: String,
    /// It is a procedure that no job calls.
    pub is_procedure: bool,
    pub place: Place,
    pub description: Option<String>,
    pub steps: Vec<Step>,
}

#[derive(Default)]
pub struct Step {
    /// With the names of the steps that call its procedure: `LOAD.COPY`.
    pub name: String,
    pub cards: Vec<Card>,
    pub remark: Option<String>,
    pub operands: Operands,
    /// The procedure that it calls, when that was not found.
    pub missing_procedure: Option<String>,
    pub dds: Vec<Dd>,
    /// Its own COND, or the one that overrides it.
    pub cond: Option<Rc<Guard>>,
    /// The IF statements around it, outermost first, and the COND of its job.
    pub guards: Vec<Rc<Guard>>,
    /// The EXEC statements that call its procedure.
    pub callers: Vec<Place>,
    /// The members that give it statements.
    pub members: Vec<Text>,
}

/// A condition under which steps run.
pub struct Guard {
    /// `COND`, `IF` or `ELSE`.
    pub keyword: &'static str,
    pub cards: Vec<Card>,
    /// It says EVEN: an abend does not stop its steps.
    pub outlives_abend: bool,
    /// `None` when it was not understood.
    pub condition: Option<Cond>,
}

#[derive(Clone)]
pub struct Dd {
    pub name: String,
    /// More than one in a concatenation.
    pub parts: Vec<Allocation>,
}

#[derive(Clone)]
pub struct Allocation {
    pub operands: Operands,
    pub cards: Vec<Card>,
    pub data: Vec<Card>,
}

impl Step {
    pub fn dd(&self, name: &str) -> Option<&Dd> {
        self.dds.iter().find(|dd| dd.name == name)
    }

    /// What the program receives.
    pub fn parameter(&self) -> Option<String> {
        let parts: Vec<String> = list(self.operands.get("PARM")?).into_iter().map(unquoted).collect();
        Some(parts.join(",")).filter(|parameter| !parameter.is_empty())
    }

    /// Whether a statement could mean this step by `name`, from inside or outside its procedure.
    pub fn is_named(&self, name: &str) -> bool {
        self.name.strip_suffix(name).is_some_and(|outer| outer.is_empty() || outer.ends_with('.'))
    }
}

impl Allocation {
    pub fn data_set(&self) -> Option<&str> {
        self.operands.get("DSN").filter(|name| !name.is_empty())
    }

    /// What is not overridden stays, unless the override says that the data is somewhere else.
    pub fn override_with(&mut self, other: Self) {
        let says_where =
            |(keyword, _): &(String, String)| matches!(keyword.as_str(), "" | "DSN" | "SYSOUT" | "DDNAME" | "PATH");
        if other.operands.0.iter().any(says_where) {
            self.operands.0.retain(|operand| !says_where(operand));
            self.data = other.data;
        }
        self.operands.0.extend(other.operands.0);
        self.cards.extend(other.cards);
    }
}
