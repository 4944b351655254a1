//! The data that programs define and the files, tables and screens that they use.

use serde::{Deserialize, Serialize};

use super::{Named, NodeKey, Place, Text};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ResourceKind {
    /// Named by its DD name, or by the path in its ASSIGN clause.
    File,
    CicsFile,
    Table,
    Map,
    Queue,
    Container,
    Segment,
    /// What a job or a definition says that a file or a CICS file is.
    DataSet,
    /// A type of record in IDMS.
    Record,
    AdabasFile,
}

/// A file, table, screen or queue.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Resource {
    pub kind: ResourceKind,
    /// Its name outside the program.
    pub name: Text,
    /// Its name in words, such as "account file".
    pub words: Text,
}

impl Resource {
    /// The name of any queue of MQ. A rule sees only its handle, and the field flow knows which it is.
    pub const MQ: &str = "MQ";

    pub fn named(&self) -> Named {
        Named::new(self.name.clone(), self.words.clone())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    Create,
    Read,
    Update,
    Delete,
}

/// What a screen says of itself.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Screen {
    pub map: Text,
    pub title: Option<Text>,
    /// Each option of a menu and each key, such as `2` or `PF5`, with the words beside it.
    pub options: Vec<(Text, Text)>,
}

impl Screen {
    /// The words for the first of some values that it explains.
    pub fn option(&self, values: &[Text]) -> Option<&Text> {
        let is_it =
            |key: &str, value: &str| key.trim_start_matches('0').eq_ignore_ascii_case(value.trim_start_matches('0'));
        values.iter().find_map(|value| self.options.iter().find(|(key, _)| is_it(key, value))).map(|(_, words)| words)
    }
}

/// One use of a resource by reachable code. Sending a map creates, and receiving one reads.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Access {
    pub program: NodeKey,
    pub resource: Resource,
    pub operation: Operation,
    pub place: Place,
}

/// A COMMAREA, a LINKAGE item or a function's parameter.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Parameter {
    pub name: Text,
    pub is_read: bool,
    pub is_written: bool,
}

/// What a caller can see of one program, apart from its accesses.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Interface {
    pub program: NodeKey,
    pub parameters: Vec<Parameter>,
    /// The messages, codes and abends with which it reports a fault.
    pub errors: Vec<Text>,
}

/// A data item that some code uses.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DataItem {
    pub name: Text,
    pub words: Text,
    /// What its words rest on, when that is neither a list nor the user's glossary.
    pub guess: Option<Text>,
    /// The record that holds it.
    pub record: Text,
    /// Its type in words, such as "signed number, 9 digits and 2 decimals".
    pub data_type: Text,
    /// In bytes.
    pub size: u32,
    pub valid_values: Vec<Text>,
    pub definition: Place,
    pub set_in: Vec<NodeKey>,
    pub used_in: Vec<NodeKey>,
    /// Of the statements that name it, each after the index of its path in the file's flow.
    pub lines: Vec<(u32, u32)>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct IoContract {
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub errors: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    Command,
    Job,
    JobStep,
    Main,
    /// A JCL procedure that no job calls.
    Procedure,
    /// A program that nothing in the estate starts.
    Program,
    Route,
    Transaction,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct EntryPoint {
    pub node: NodeKey,
    pub symbol: Text,
    pub file_path: Text,
    pub kind: EntryKind,
    /// The programs that it starts itself.
    pub runs: Vec<Text>,
    pub io_contract: IoContract,
    /// The data sets, tables and screens that it reaches, by their real names.
    pub data: Vec<(Text, Operation)>,
}
