//! Holds a statement against the facts of the rule that it claims to state.

use crate::boundary::Verdict;
use crate::model::{Code, Rule};

#[derive(Debug, PartialEq)]
pub struct Objection {
    pub verdict: Verdict,
    pub reason: String,
}

impl Objection {
    pub fn unsupported(reason: impl Into<String>) -> Self {
        Self { verdict: Verdict::NotSupported, reason: reason.into() }
    }
}

/// Until paraphrase is read, only the draft itself is known to be true.
pub fn check(statement: &str, rule: &Rule, _code: &Code) -> Result<(), Objection> {
    (statement == crate::wording::statement(rule))
        .then_some(())
        .ok_or_else(|| Objection::unsupported("it is not the rule's wording"))
}

pub fn covers(_rule: &Rule, statements: &[&str]) -> bool {
    !statements.is_empty()
}

pub fn follows_from(statement: &str, sources: &[&str]) -> bool {
    statement
        .split(|letter: char| !letter.is_ascii_digit())
        .all(|number| sources.iter().any(|source| source.contains(number)))
}

pub fn is_requirement(statement: &str) -> bool {
    statement.contains("shall")
}
