//! One file as the code index sees it: its classes, functions, call sites and import sites.

use rustc_hash::FxHashMap;
use shallflow_model::{EdgeType, Node, NodeKey, NodeKind, SourceFile, Text};

#[derive(Debug, Clone, PartialEq)]
pub struct FileIndex {
    pub path: Text,
    pub language: &'static str,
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

pub(super) fn is_callable(kind: NodeKind) -> bool {
    matches!(kind, NodeKind::Function | NodeKind::Program | NodeKind::Section | NodeKind::Paragraph)
}

pub(super) fn passes_control(kind: EdgeType) -> bool {
    matches!(kind, EdgeType::Calls | EdgeType::Performs | EdgeType::GoesTo | EdgeType::FallsThrough)
}

impl FileIndex {
    /// The index of a mainframe file, whose reader keeps edges rather than sites.
    pub(super) fn from_edges(file: &SourceFile, nodes: &FxHashMap<NodeKey, &Node>) -> Self {
        let mut index = Self {
            path: file.path.clone(),
            language: file.language,
            classes: Vec::new(),
            functions: file.reading.nodes.iter().filter(|node| is_callable(node.kind)).map(function).collect(),
            call_sites: Vec::new(),
            import_sites: Vec::new(),
        };
        for edge in file.reading.edges.iter().chain(&file.links) {
            let (Some(source), Some(target)) = (nodes.get(&edge.source), nodes.get(&edge.target)) else { continue };
            let written = file.reading.references.iter().find(|reference| {
                let names_target = reference.target.text.eq_ignore_ascii_case(&target.symbol)
                    || reference.target.text == target.place.file_path;
                reference.source == edge.source && reference.kind == edge.kind && names_target
            });
            let place = written.map_or(&source.place, |reference| &reference.place);
            let (start_line, end_line) = (place.start_line, place.end_line);
            if edge.kind == EdgeType::Includes {
                let (import_name, module_name) = (target.symbol.clone(), target.place.file_path.clone());
                index.import_sites.push(ImportSite {
                    import_name,
                    module_name,
                    start_line,
                    end_line,
                    ..<_>::default()
                });
            } else if passes_control(edge.kind) && is_callable(target.kind) {
                let caller = if source.kind == NodeKind::Chunk { source.parent } else { Some(source.key) };
                index.call_sites.push(CallSite {
                    caller_function: caller.filter(|key| nodes.get(key).is_some_and(|node| is_callable(node.kind))),
                    call_name: target.symbol.clone(),
                    start_line,
                    end_line,
                    targets: vec![(target.key, edge.confidence)],
                    ..CallSite::default()
                });
            }
        }
        index
    }
}

fn function(node: &Node) -> FunctionEntry {
    FunctionEntry {
        key: node.key,
        name: node.symbol.clone(),
        docstring: node.description.clone(),
        start_line: node.place.start_line,
        end_line: node.place.end_line,
        params: Vec::new(),
        return_type: None,
        class: None,
        is_called_from_outside: false,
    }
}
