//! A procedure's rules in their order and nesting, so that each condition need be said only once.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Cond, Repeat};

/// It leaves out plumbing, apart from what steers between the business rules.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// The number by which the other outlines of its program lead to it.
    pub step: u32,
    /// Control comes in here from outside the program.
    pub is_entry: bool,
    pub passages: Vec<Passage>,
}

/// Rules are counted through the whole procedure, before it is cut into chunks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Passage {
    /// Some of a rule's actions.
    Do {
        rule: u32,
        actions: Range<usize>,
    },
    /// The action of a rule that carries out a step, and comes back.
    Run {
        rule: u32,
        step: u32,
    },
    /// Control goes on with a step, or leaves with nothing more to tell. With no rule, it falls over the end.
    Jump {
        rule: Option<u32>,
        step: Option<u32>,
        is_certain: bool,
    },
    /// The first case whose test holds is taken.
    Choice(Vec<(Cond, Vec<Passage>)>),
    Loop(Box<Repeat>, Vec<Passage>),
}
