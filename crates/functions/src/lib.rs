//! From rules to business functions: each file's rules as steps, and those steps joined across programs.
//!
//! Invariant: every business requirement stands in exactly one line of one story, and every story in one chapter.
//! A story follows from its file alone.

mod cases;
mod causes;
mod chapters;
mod choices;
mod codes;
mod estate;
mod families;
mod faults;
mod keys;
mod lines;
mod naming;
mod placing;
mod reach;
mod recent;
mod refusals;
mod shelf;
mod stores;
mod story;
mod tidying;
mod tour;

use shallflow_model::{Cond, Outline, Rule, Text};

pub use chapters::Told;
pub use estate::Estate;
pub use story::tell;

/// A paragraph, a function or a job step, whole.
pub struct Routine<'a> {
    pub program: &'a Text,
    pub symbol: &'a Text,
    pub title: &'a Text,
    pub inherited: &'a [Cond],
    pub outline: Option<&'a Outline>,
    pub rules: Vec<(&'a Rule, Stated)>,
}

/// How a rule stands among its file's requirements, which the numbers count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stated {
    Plumbing,
    /// In the words that follow from its tree.
    Plainly(u32),
    /// No requirement that holds states it.
    Doubted,
}
