//! A data set, table, segment or queue, whatever each program calls it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Text;
use super::flow::{Coding, Medium};

#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct Store {
    pub name: Text,
    pub kind: Medium,
    /// The program or job outside which the name means nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<Text>,
    /// Why it is not joined to a data set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Its DD, CICS and `SELECT` names, and those of its indexes and paths.
    pub aliases: Vec<Text>,
    pub layouts: Vec<Layout>,
    /// Those of a table that programs name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<Text>,
    pub programs: Vec<Text>,
    pub jobs: Vec<Text>,
    /// The stores whose values go into it, with no store between.
    pub sources: Vec<Text>,
    /// Layouts that disagree.
    pub findings: Vec<String>,
}

/// A record by which some programs read or write a store.
#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct Layout {
    pub name: Text,
    pub file_path: Text,
    pub line: u32,
    pub length: u32,
    pub programs: Vec<Text>,
    pub fields: Arc<[LayoutField]>,
}

#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct LayoutField {
    pub name: Text,
    /// 1 for the record's own parts.
    pub depth: u32,
    /// From 0, in the first occurrence.
    pub offset: u32,
    /// Of one occurrence.
    pub length: u32,
    /// `None` for a group.
    pub usage: Option<Coding>,
    pub picture: Option<Text>,
    pub occurs: Option<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub redefines: bool,
}

/// The kinds of demand that a database table makes of its rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Constraint {
    Required,
    Unique,
    Parent,
    OnDelete,
    Check,
}
