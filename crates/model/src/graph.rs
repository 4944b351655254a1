//! Nodes and edges of the code graph.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Procedure, Text, given_path};

/// Names a node across runs. Unlike the platform's ids, it does not change when lines move.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeKey(pub u64);

impl NodeKey {
    /// `ordinal` tells apart the nodes of one file that share a kind and a symbol.
    pub fn new(path: &str, kind: NodeKind, symbol: &str, ordinal: u32) -> Self {
        Self(xxh3_64(format!("{path}\0{}\0{symbol}\0{ordinal}", kind.name()).as_bytes()))
    }
}

/// Whole lines of one file, counted from 1, both ends included.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    #[serde(with = "crate::shared")]
    pub file_path: Text,
    pub start_line: u32,
    pub end_line: u32,
}

impl Place {
    pub fn new(file_path: &Text, start_line: u32, end_line: u32) -> Self {
        Self { file_path: given_path(file_path), start_line, end_line }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NodeKind {
    Program,
    Section,
    Paragraph,
    /// A run of whole statements from a procedure that is too large for one unit.
    Chunk,
    Copybook,
    Module,
    Class,
    Function,
    Job,
    JobStep,
    JclProcedure,
    Transaction,
    CicsProgram,
    CicsFile,
    DataSet,
    SqlTable,
    Map,
    /// A file of a scheduler's definitions.
    Schedule,
}

impl NodeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Program => "program",
            Self::Section => "section",
            Self::Paragraph => "paragraph",
            Self::Chunk => "chunk",
            Self::Copybook => "copybook",
            Self::Module => "module",
            Self::Class => "class",
            Self::Function => "function",
            Self::Job => "job",
            Self::JobStep => "job_step",
            Self::JclProcedure => "jcl_procedure",
            Self::Transaction => "transaction",
            Self::CicsProgram => "cics_program",
            Self::CicsFile => "cics_file",
            Self::DataSet => "data_set",
            Self::SqlTable => "sql_table",
            Self::Map => "map",
            Self::Schedule => "schedule",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub key: NodeKey,
    pub kind: NodeKind,
    pub symbol: Text,
    /// The program, class or module that holds this node.
    pub parent: Option<NodeKey>,
    /// Where its text is: for a paragraph that was copied in, the copybook.
    pub place: Place,
    /// What the comments at its head say that it is for.
    pub description: Option<Text>,
    /// Present on the nodes that form units. Their lines never overlap.
    pub procedure: Option<Box<Procedure>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum EdgeType {
    Imports,
    Calls,
    Performs,
    GoesTo,
    FallsThrough,
    Includes,
    Reads,
    Writes,
    ConfigWires,
    References,
    Contains,
    NextChunk,
    TypeFlow,
    InheritsFrom,
}

/// Control enters a program by a `Performs` edge from the program to its first paragraph.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Edge {
    pub source: NodeKey,
    pub target: NodeKey,
    pub kind: EdgeType,
    /// In hundredths, so that edges can be ordered and hashed.
    pub confidence: u8,
}

impl Edge {
    pub const CERTAIN: u8 = 100;

    pub fn certain(source: NodeKey, target: NodeKey, kind: EdgeType) -> Self {
        Self { source, target, kind, confidence: Self::CERTAIN }
    }
}

/// The kinds of name by which one file of a mainframe estate refers to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Namespace {
    /// The name is the copybook's path: the text reader has already found it.
    Copybook,
    Program,
    Transaction,
    CicsFile,
    DataSet,
    Table,
    Map,
    /// The name of the member that holds a job.
    Job,
}

/// A name in upper case.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Name {
    pub space: Namespace,
    pub text: Text,
}

/// An edge whose target is known only by name, until the estate is linked.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Reference {
    pub source: NodeKey,
    pub kind: EdgeType,
    pub target: Name,
    pub confidence: u8,
    pub place: Place,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum UnresolvedType {
    PhantomImport,
    BrokenCall,
}

/// A copybook, module or callee that is nowhere in the estate.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Unresolved {
    pub file_path: Text,
    pub line: u32,
    pub name: Text,
    #[serde(rename = "type")]
    pub kind: UnresolvedType,
}
