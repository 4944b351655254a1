//! The code index of a mainframe file, whose reader keeps edges rather than sites.

use rustc_hash::FxHashMap;
use shallflow_model::{CallSite, EdgeType, FileIndex, FunctionEntry, ImportSite, Node, NodeKey, NodeKind, SourceFile};

pub(super) fn is_callable(kind: NodeKind) -> bool {
    matches!(kind, NodeKind::Function | NodeKind::Program | NodeKind::Section | NodeKind::Paragraph)
}

pub(super) fn passes_control(kind: EdgeType) -> bool {
    matches!(kind, EdgeType::Calls | EdgeType::Performs | EdgeType::GoesTo | EdgeType::FallsThrough)
}

pub(super) fn from_edges(file: &SourceFile, nodes: &FxHashMap<NodeKey, &Node>) -> FileIndex {
    let mut index = FileIndex {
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
            index.import_sites.push(ImportSite { import_name, module_name, start_line, end_line, ..<_>::default() });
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
