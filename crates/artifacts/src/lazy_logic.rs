//! A rule's logic, which is several times the size of its statement, and so is worded only when it is wanted.

use std::ops::Deref;
use std::sync::OnceLock;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use shallflow_model::{Lazy, Logic, Reading};
use shallflow_wording as wording;

#[derive(Debug, Clone)]
pub enum LazyLogic {
    Stored(Box<Logic>),
    Pending { reading: Lazy<Reading>, node: u32, rule: u32, worded: OnceLock<Box<Logic>> },
}

impl LazyLogic {
    /// By the index of a node that has a procedure, and that of the rule in it.
    pub fn new(reading: &Lazy<Reading>, node: u32, rule: u32) -> Self {
        Self::Pending { reading: reading.clone(), node, rule, worded: OnceLock::new() }
    }

    /// What it was made with.
    pub fn place(&self) -> Option<(u32, u32)> {
        if let Self::Pending { node, rule, .. } = self { Some((*node, *rule)) } else { None }
    }
}

fn word(reading: &Lazy<Reading>, node: u32, rule: u32) -> Logic {
    let reading = reading.load();
    let procedure = reading.nodes[node as usize].procedure.as_ref().expect("only a procedure has rules");
    wording::logic(&procedure.code.rules[rule as usize], &procedure.inherited)
}

impl Deref for LazyLogic {
    type Target = Logic;

    fn deref(&self) -> &Logic {
        match self {
            Self::Stored(logic) => logic,
            Self::Pending { reading, node, rule, worded } => {
                worded.get_or_init(|| Box::new(word(reading, *node, *rule)))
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
            Self::Pending { reading, node, rule, .. } => word(reading, *node, *rule).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for LazyLogic {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Box::deserialize(deserializer).map(Self::Stored)
    }
}
