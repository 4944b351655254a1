//! One file as the code index sees it: its classes, functions, call sites and import sites.

use super::{Language, NodeKey, Text};

#[derive(Debug, Clone, PartialEq)]
pub struct FileIndex {
    pub path: Text,
    pub language: Language,
    pub classes: Vec<ClassEntry>,
    /// For COBOL: the programs, sections and paragraphs.
    pub functions: Vec<FunctionEntry>,
    pub call_sites: Vec<CallSite>,
    pub import_sites: Vec<ImportSite>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ClassEntry {
    pub key: NodeKey,
    pub name: Text,
    pub docstring: Option<Text>,
    pub start_line: u32,
    pub end_line: u32,
    /// The names of its parents, as written.
    pub parents: Vec<Text>,
    /// Those of its parents that are in the code base.
    pub inherits_from: Vec<NodeKey>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct FunctionEntry {
    pub key: NodeKey,
    /// Without its class: `withdraw`.
    pub name: Text,
    pub docstring: Option<Text>,
    pub start_line: u32,
    pub end_line: u32,
    pub params: Vec<Text>,
    pub return_type: Option<Text>,
    /// Present on a method. In Go, Rust and C++ the class may be in another file.
    pub class: Option<NodeKey>,
    /// Whether something outside the code calls it: a test runner, a framework or the run-time system.
    pub is_called_from_outside: bool,
}

/// Lines count from 1 and columns from 0. A COBOL site has its paragraph's lines when its own are not known.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CallSite {
    pub caller_function: Option<NodeKey>,
    pub caller_class: Option<NodeKey>,
    pub call_name: Text,
    /// What stands before the name, when that is a name too.
    pub call_module: Option<Text>,
    pub is_attribute_call: bool,
    pub start_line: u32,
    pub start_col: u32,
    pub end_line: u32,
    pub end_col: u32,
    /// Functions, or for a constructor also its class, each with a confidence in hundredths.
    pub targets: Vec<(NodeKey, u8)>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ImportSite {
    pub import_name: Text,
    pub module_name: Text,
    pub alias: Option<Text>,
    pub is_from_import: bool,
    pub start_line: u32,
    pub end_line: u32,
    /// The classes and functions that it names.
    pub targets: Vec<NodeKey>,
}
