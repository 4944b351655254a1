//! What a rule means, apart from how it reads.

use serde::{Deserialize, Serialize};
use shallflow_model::Text;

/// Two hashes of a rule with its preconditions. Neither rests on a glossary or on a sentence.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Meaning {
    /// Of all that it tests and does, by the names in the source.
    pub logic: Text,
    /// Of its literals and of the digits that its results keep. A new name for a field leaves it as it is.
    pub values: Text,
}
