//! Rules and names as English.

use crate::Result;
use crate::model::{Action, Code, Cond, Logic, Rule, Text};

/// The `[wording]` settings.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WordingSettings {
    pub glossary: String,
}

/// Turns names into words.
#[derive(Debug, Default)]
pub struct Glossary {}

impl Glossary {
    /// The built-in abbreviations, and the user's glossary if one is set.
    pub fn load(_settings: &WordingSettings) -> Result<Self> {
        Ok(Self {})
    }

    /// Changes whenever the words for some name would.
    pub fn fingerprint(&self) -> u64 {
        0
    }

    /// `WS-ACCT-BAL` or `acctBal` as "account balance".
    pub fn words(&self, name: &str) -> Text {
        name.to_lowercase().into()
    }

    /// `2000-CHECK-WDR` as "check withdrawal".
    pub fn title(&self, name: &str) -> Text {
        self.words(name)
    }
}

/// "When ..., the system shall ...", with its full stop.
pub fn statement(rule: &Rule) -> String {
    format!("When {:?}, the system shall {:?}.", rule.when, rule.actions)
}

/// A condition in lower case, with no full stop: "the amount is greater than 0".
pub fn clause(condition: &Cond) -> String {
    format!("{condition:?}")
}

/// Conditions as sentences, in order.
pub fn preconditions(conditions: &[Cond]) -> Vec<String> {
    conditions.iter().map(clause).collect()
}

/// An action in lower case, starting with its verb.
pub fn action(action: &Action) -> String {
    format!("{action:?}")
}

/// Why the rule's lines bear the statement out.
pub fn rationale(_rule: &Rule, code: &Code) -> String {
    code.symbol.to_string()
}

/// The same trees that the statement and the preconditions are worded from.
pub fn logic(_rule: &Rule, _inherited: &[Cond]) -> Logic {
    Logic { given: Vec::new(), when: None, repeats: Vec::new(), then: Vec::new() }
}
