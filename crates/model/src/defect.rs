//! Code that is most likely not what its author meant.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Place, Text};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DefectKind {
    NeverRuns,
    AlwaysTrue,
    AlwaysFalse,
    Overwritten,
    ReadBeforeSet,
    LayoutsDiffer,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "FlatDefect", into = "FlatDefect")]
pub struct Defect {
    pub place: Place,
    pub kind: DefectKind,
    pub program: Text,
    pub message: String,
}

/// `flatten` would give the same JSON, but the cache's format has no names to flatten by.
#[derive(Serialize, Deserialize)]
struct FlatDefect {
    file_path: Text,
    start_line: u32,
    end_line: u32,
    kind: DefectKind,
    program: Text,
    message: String,
}

impl From<Defect> for FlatDefect {
    fn from(Defect { place: Place { file_path, start_line, end_line }, kind, program, message }: Defect) -> Self {
        Self { file_path, start_line, end_line, kind, program, message }
    }
}

impl From<FlatDefect> for Defect {
    fn from(FlatDefect { file_path, start_line, end_line, kind, program, message }: FlatDefect) -> Self {
        Self { place: Place { file_path, start_line, end_line }, kind, program, message }
    }
}

/// The arguments of one call, or the parameters of a program.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passing {
    pub program: Text,
    /// In capitals.
    pub callee: Text,
    pub place: Place,
    /// `None` where it is not known.
    pub layouts: Vec<Option<Arc<Layout>>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    pub name: Text,
    /// How many bytes an argument has, or up to which byte a parameter is used.
    pub size: Option<u64>,
    pub numbers: Vec<NumberAt>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct NumberAt {
    pub name: Text,
    pub offset: u64,
    pub size: u64,
    /// Its usage, 0 for plain digits, and its decimal places.
    pub coding: (u8, u8),
    /// In words.
    pub data_type: Text,
}
