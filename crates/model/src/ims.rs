//! What an estate says of its IMS databases.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Text;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Ims {
    Database(Arc<Hierarchy>),
    View(Arc<View>),
    /// A job runs a program with this PSB. Outside plain batch, the terminal's PCB comes first.
    Run {
        view: Text,
        has_terminal: bool,
    },
}

/// A DBD.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hierarchy {
    pub name: Text,
    /// The DD names of its first data set: that for input, then any other for output.
    pub files: Vec<Text>,
    /// A parent comes before its children.
    pub segments: Vec<Segment>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Segment {
    pub name: Text,
    pub parent: Option<Text>,
    pub fields: Vec<SearchField>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SearchField {
    pub name: Text,
    pub offset: u32,
    pub size: u32,
}

/// A PSB.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct View {
    /// `CMPAT=YES`: the terminal's PCB comes first in batch too.
    pub is_compatible: bool,
    /// Those that are passed to the program, in order.
    pub pcbs: Vec<Pcb>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pcb {
    pub name: Text,
    pub kind: PcbKind,
    pub database: Text,
    /// Those that the program can see.
    pub segments: Vec<Text>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum PcbKind {
    #[default]
    Terminal,
    Database,
    /// GSAM.
    Sequential,
}
