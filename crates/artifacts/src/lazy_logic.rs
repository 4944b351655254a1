//! A rule's logic, which is several times the size of its statement, and so is worded only when it is wanted.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use shallflow_model::{Code, Cond, Logic, Procedure};
use shallflow_wording as wording;

#[derive(Debug, Clone)]
pub enum LazyLogic {
    Stored(Box<Logic>),
    Pending { code: Arc<Code>, rule: u32, inherited: Arc<[Cond]>, worded: OnceLock<Box<Logic>> },
}

impl LazyLogic {
    pub fn new(procedure: &Procedure, rule: u32) -> Self {
        Self::Pending {
            code: procedure.code.clone(),
            rule,
            inherited: procedure.inherited.clone(),
            worded: OnceLock::new(),
        }
    }
}

impl Deref for LazyLogic {
    type Target = Logic;

    fn deref(&self) -> &Logic {
        match self {
            Self::Stored(logic) => logic,
            Self::Pending { code, rule, inherited, worded } => {
                worded.get_or_init(|| Box::new(wording::logic(&code.rules[*rule as usize], inherited)))
            }
        }
    }
}

impl PartialEq for LazyLogic {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Serialize for LazyLogic {
    /// Keeps nothing, since every rule of the estate passes through here.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Stored(logic) => logic.serialize(serializer),
            Self::Pending { code, rule, inherited, .. } => {
                wording::logic(&code.rules[*rule as usize], inherited).serialize(serializer)
            }
        }
    }
}

impl<'de> Deserialize<'de> for LazyLogic {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Box::deserialize(deserializer).map(Self::Stored)
    }
}
