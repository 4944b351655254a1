//! What Gate 2 found when it held a rule against a run of its own lines.

use serde::{Deserialize, Serialize};

use super::Text;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Check {
    /// Its condition was met, and what it does was compared with what the code did.
    Run,
    Read(Unrun),
    /// With the values that show it.
    Contradicted(Text),
}

/// Why a rule was only read.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Unrun {
    NotCobol,
    SwitchedOff,
    /// What the interpreter cannot run.
    Stopped(Text),
    NeverMet,
    ConditionUnknown,
    NothingCompared,
}

impl Unrun {
    pub fn reason(&self) -> Text {
        match self {
            Self::NotCobol => "only COBOL can be run",
            Self::SwitchedOff => "the setting cobol.run_rules is off",
            Self::Stopped(cause) => return cause.clone(),
            Self::NeverMet => "no values were found that lead to it",
            Self::ConditionUnknown => "its condition could not be evaluated",
            Self::NothingCompared => "nothing that it does could be compared",
        }
        .into()
    }
}
