//! One file as the rest of the system sees it: its nodes with their facts, its edges, and its entry points.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use shallflow_model::{
    Action, Edge, EdgeType, EntryPoint, Gap, IoContract, Lines, Node, NodeKey, NodeKind, Place, Procedure, Reading,
    SourceFile, Unresolved, UnresolvedType,
};
use shallflow_wording::{self as wording, Glossary};

use super::outline::{Outline, kind_of};
use super::syntax::{File, Trigger};

/// `procedures` has an entry for each scope, or is empty when no facts are wanted.
pub fn nodes(file: &File, outline: &Outline, mut procedures: Vec<Vec<Procedure>>) -> Vec<Node> {
    let (mut nodes, mut chunks) = (Vec::new(), 0);
    procedures.resize(file.scopes.len(), Vec::new());
    for ((index, scope), mut parts) in
        file.scopes.iter().enumerate().zip(procedures).filter(|((_, scope), _)| scope.is_node())
    {
        let (key, symbol, (start_line, end_line)) =
            (outline.keys[index], &outline.symbols[index], file.lines(scope.span));
        let whole = if parts.len() == 1 { parts.pop() } else { None };
        nodes.push(Node {
            key,
            kind: kind_of(&scope.owner),
            symbol: symbol.clone(),
            parent: scope.parent.map(|parent| outline.keys[parent]),
            place: Place::new(&file.path, start_line, end_line),
            description: scope.documentation.clone(),
            procedure: whole.map(Box::new),
        });
        chunks =
            if nodes.iter().rev().skip(1).any(|node| !parts.is_empty() && node.symbol == *symbol) { chunks } else { 0 };
        for part in parts {
            nodes.push(Node {
                key: NodeKey::new(&file.path, NodeKind::Chunk, symbol, chunks),
                kind: NodeKind::Chunk,
                symbol: symbol.clone(),
                parent: Some(key),
                place: part.line_map.places(Lines::new(0, part.line_map.len() - 1)).remove(0),
                description: None,
                procedure: Some(Box::new(part)),
            });
            chunks += 1;
        }
    }
    nodes
}

pub fn source_file(
    file: &File,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    unresolved: Vec<Unresolved>,
    faults: &[Gap],
) -> SourceFile {
    let own: FxHashSet<NodeKey> = nodes.iter().map(|node| node.key).collect();
    let (mut edges, links): (Vec<Edge>, Vec<Edge>) = edges.into_iter().partition(|edge| own.contains(&edge.target));
    let chained = nodes.windows(2).filter(|pair| pair[1].kind == NodeKind::Chunk);
    edges.extend(chained.map(|pair| Edge::certain(pair[0].key, pair[1].key, EdgeType::NextChunk)));
    let phantoms = unresolved.iter().filter(|entry| entry.kind == UnresolvedType::PhantomImport);
    let gaps = phantoms.map(|entry| {
        let message = format!("the import of {} was not found", entry.name);
        Gap::new(&file.path, entry.line, message).of_kind(shallflow_model::GapKind::MissingMember)
    });
    SourceFile {
        path: file.path.clone(),
        language: file.dialect.language,
        text: file.text.clone().into(),
        line_count: if file.text.is_empty() { 0 } else { file.line_starts.len() as u32 },
        gaps: gaps.chain(faults.iter().cloned()).collect(),
        reading: Reading { nodes, edges, gaps: file.gaps.clone(), ..Reading::default() }.into(),
        links,
        unresolved,
    }
}

/// One for each function that is started from outside, however many ways there are to it.
pub fn entry_points(
    file: &File,
    outline: &Outline,
    nodes: &[Node],
    triggers: &[(usize, Trigger)],
    glossary: &Glossary,
) -> Vec<Arc<EntryPoint>> {
    let entry = |ways: &[(usize, Trigger)]| {
        let (index, kind) = (ways[0].0, ways[0].1.kind);
        let (key, function) = (outline.keys[index], file.scopes[index].function());
        let mut contract = IoContract::default();
        contract.inputs.extend(ways.iter().map(|(_, trigger)| trigger.label.clone()).filter(|label| !label.is_empty()));
        let parameters = function
            .into_iter()
            .flat_map(|function| &function.parameters)
            .map(|parameter| parameter.pattern.last_name());
        contract.inputs.extend(parameters.filter(|name| name.len() > 1).map(|name| glossary.words(name).to_string()));
        let parts =
            nodes.iter().filter(|node| node.key == key || node.kind == NodeKind::Chunk && node.parent == Some(key));
        for action in parts
            .filter_map(|node| node.procedure.as_ref())
            .flat_map(|procedure| &procedure.code.rules)
            .flat_map(|rule| &rule.actions)
        {
            let (list, words) = match action {
                Action::Return(value) | Action::Report(value) => (&mut contract.outputs, wording::value(value)),
                Action::Raise { .. } | Action::Abort(_) => {
                    (&mut contract.errors, wording::action(action).trim_start_matches("fail with ").to_owned())
                }
                _ => continue,
            };
            list.extend(Some(words).filter(|words| !list.contains(words)));
        }
        Arc::new(EntryPoint {
            node: key,
            symbol: outline.symbols[index].clone(),
            file_path: file.path.clone(),
            kind,
            runs: Vec::new(),
            io_contract: contract,
            data: Vec::new(),
        })
    };
    triggers.chunk_by(|one, other| one.0 == other.0).map(entry).collect()
}
