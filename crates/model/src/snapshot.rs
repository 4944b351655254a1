//! A whole estate at one moment.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::flow::Flow;
use super::{
    Access, DataItem, Defect, Edge, EntryPoint, Gap, Interface, Language, Lazy, Name, Nameable, Node, NodeKey, Passing,
    Reference, ScheduledJob, Screen, SourceText, Table, Text, Unresolved,
};

/// What a reader found in one file, before names are linked across files.
///
/// It is kept from run to run in a format without names, so no type in it may use serde's `flatten`, `untagged`, `tag`
/// or `skip_serializing_if`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// In the order of the text.
    pub nodes: Vec<Node>,
    /// Edges between this file's own nodes.
    pub edges: Vec<Edge>,
    /// The names by which other files reach this one's nodes.
    pub definitions: Vec<(Name, NodeKey)>,
    pub references: Vec<Reference>,
    pub unresolved: Vec<Unresolved>,
    pub gaps: Vec<Gap>,
    /// How many statements it has, with those that are copied in. Only mainframe source is counted.
    pub statements: u32,
    pub screens: Vec<Screen>,
    pub accesses: Vec<Access>,
    pub flow: Lazy<Flow>,
    pub interfaces: Vec<Interface>,
    pub data_items: Vec<DataItem>,
    /// Parts of names that no word list explains, with the number of their uses.
    pub unknown_abbreviations: Vec<(Text, u32)>,
    pub tables: Vec<Table>,
    /// The names in its business rules. They are listed only for a glossary that takes proposals.
    pub terms: Vec<Nameable>,
    /// What a glossary calls the function that starts in this file.
    pub title: Option<Text>,
    pub defects: Vec<Defect>,
    /// Its calls of programs by name.
    pub passes: Vec<Passing>,
    /// The parameters of its programs.
    pub takes: Vec<Passing>,
}

/// A reading that may be on disk. It dereferences to the whole, which then stays in memory.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Body {
    pub whole: Lazy<Reading>,
    /// These two are the reading's own, and can be had without it.
    pub flow: Lazy<Flow>,
    pub references: Arc<[Reference]>,
}

impl From<Reading> for Body {
    fn from(reading: Reading) -> Self {
        Self { flow: reading.flow.clone(), references: reading.references[..].into(), whole: reading.into() }
    }
}

impl std::ops::Deref for Body {
    type Target = Reading;

    fn deref(&self) -> &Reading {
        &self.whole
    }
}

/// One file, linked to the rest of its estate.
#[derive(Debug, Clone, PartialEq)]
pub struct SourceFile {
    pub path: Text,
    pub language: Language,
    /// Decoded, with line feeds for line ends.
    pub text: SourceText,
    pub line_count: u32,
    pub reading: Body,
    /// Edges from this file's nodes to those of other files.
    pub links: Vec<Edge>,
    /// What linking could not find. The reader's own findings are in `reading`.
    pub unresolved: Vec<Unresolved>,
    pub gaps: Vec<Gap>,
}

/// A file that was passed over, so that coverage never flatters.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Skipped {
    pub file_path: Text,
    pub reason: String,
    /// Set when it is source code in a language that has no reader.
    pub language: Option<String>,
    pub lines: u32,
}

/// A file that has not changed is the same `Arc` in the next snapshot.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Snapshot {
    pub files: BTreeMap<Text, Arc<SourceFile>>,
    pub entry_points: Vec<Arc<EntryPoint>>,
    pub schedule: Arc<[ScheduledJob]>,
    pub skipped: Vec<Skipped>,
}
