//! A name in the source, for which a glossary can give words of its own.

use serde::{Deserialize, Serialize};

use super::{Text, given_file};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum NameKind {
    Function,
    Paragraph,
    Field,
    /// An 88-level.
    Code,
}

impl NameKind {
    pub const ALL: [Self; 4] = [Self::Function, Self::Paragraph, Self::Field, Self::Code];

    pub fn name(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Paragraph => "paragraph",
            Self::Field => "field",
            Self::Code => "code",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Nameable {
    pub kind: NameKind,
    /// The name of the file that defines it, with no folder. Two programs may mean different things by one name.
    pub file: Text,
    pub name: Text,
    /// What it is called now.
    pub words: Text,
    /// A code's field. Two terms of one kind, file and owner need different words.
    pub owner: Text,
    /// Its definition, comments and uses. It is empty when a glossary has settled the words.
    pub evidence: Vec<Text>,
}

impl Nameable {
    pub fn file_of(path: &str) -> &str {
        given_file(path).rsplit('/').next().unwrap_or(path)
    }

    pub fn is_open(&self) -> bool {
        !self.evidence.is_empty()
    }

    /// Its first cell in a glossary, such as `field:ACCOUNT.cpy:ACCT-BAL`.
    pub fn key(&self) -> String {
        format!("{}:{}:{}", self.kind.name(), self.file, self.name)
    }
}
