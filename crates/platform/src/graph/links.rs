//! The platform's edges between files, where the readers found none like them.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_model::{Edge, Node, NodeKey, NodeKind, Snapshot, Text};

use super::stored::{StoredGraph, Target, key, names};

/// By the file that they leave.
pub fn missing_links(graph: &StoredGraph, snapshot: &Snapshot) -> BTreeMap<Text, Vec<Edge>> {
    let nodes = || snapshot.files.values().flat_map(|file| &file.reading.nodes);
    let paths: FxHashMap<NodeKey, &Text> = nodes().map(|node| (node.key, &node.place.file_path)).collect();
    let own = snapshot.files.values().flat_map(|file| file.reading.edges.iter().chain(&file.links));
    let known: FxHashSet<_> =
        own.filter_map(|edge| Some((*paths.get(&edge.source)?, edge.kind, *paths.get(&edge.target)?))).collect();
    let definitions = Definitions::new(snapshot);
    let mut links: BTreeMap<Text, Vec<Edge>> = BTreeMap::new();
    for edge in &graph.edges {
        let from = &edge.source.place.file_path;
        let target = match &edge.target {
            Target::Found(span) => span.locate(snapshot),
            Target::Unresolved(symbol) => definitions.only(symbol),
        };
        let is_new = |to: &Text| to != from && !known.contains(&(from, edge.kind, to));
        if let Some(target) = target.filter(|target| is_new(&target.place.file_path))
            && let Some(source) = edge.source.locate(snapshot)
        {
            let link = Edge { source: source.key, target: target.key, kind: edge.kind, confidence: edge.confidence };
            links.entry(from.clone()).or_default().push(link);
        }
    }
    for edges in links.values_mut() {
        edges.sort_by_key(|edge| (edge.source, edge.target, edge.kind, std::cmp::Reverse(edge.confidence)));
        edges.dedup_by_key(|edge| (edge.source, edge.target, edge.kind));
    }
    links
}

/// What another file can name.
pub(super) struct Definitions<'a>(FxHashMap<String, Vec<&'a Node>>);

impl<'a> Definitions<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        use NodeKind::{Class, Function, Job, Program, Transaction};
        let mut by_name: FxHashMap<String, Vec<&Node>> = FxHashMap::default();
        let nodes = snapshot.files.values().flat_map(|file| &file.reading.nodes);
        for node in nodes.filter(|node| matches!(node.kind, Program | Function | Class | Job | Transaction)) {
            names(&node.symbol).for_each(|name| by_name.entry(name).or_default().push(node));
        }
        Self(by_name)
    }

    /// The definition of a symbol, when there is exactly one. A job may share its name with the program that it runs.
    pub fn only(&self, symbol: &str) -> Option<&'a Node> {
        let all = self.0.get(&key(symbol))?;
        let is_code = |node: &&&Node| all.len() == 1 || !matches!(node.kind, NodeKind::Job | NodeKind::Transaction);
        let mut matches = all.iter().filter(is_code);
        matches.next().copied().filter(|_| matches.next().is_none())
    }
}
