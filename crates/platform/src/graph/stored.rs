//! One ingestion as it was read from Neo4j.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Deserialize;
use shallflow_model::{EdgeType, Gap, Node, Place, Skipped, Snapshot, Text};

use super::wholeness::Census;

#[derive(Default)]
pub struct StoredGraph {
    pub files: BTreeMap<Text, StoredFile>,
    pub(super) edges: Vec<StoredEdge>,
    /// The files whose text cannot be had.
    pub skipped: Vec<Skipped>,
    pub census: Census,
}

#[derive(Default)]
pub struct StoredFile {
    /// Put together from its nodes.
    pub bytes: Vec<u8>,
    /// What is missing from it.
    pub gaps: Vec<Gap>,
    pub(super) nodes: Vec<StoredNode>,
}

/// A `__CodeNode__` that has text, without that text.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct StoredNode {
    pub node_id: Text,
    pub snippet_hash: Text,
    pub(super) symbol: Option<Text>,
    pub(super) start_line: u32,
    pub(super) end_line: u32,
}

pub(super) struct StoredEdge {
    pub source: Span,
    pub kind: EdgeType,
    pub target: Target,
    pub confidence: u8,
}

/// Where one end of an edge is, in terms that do not depend on the platform's ids.
#[derive(Clone)]
pub(super) struct Span {
    pub place: Place,
    pub symbol: Option<Text>,
}

pub(super) enum Target {
    Found(Span),
    Unresolved(Text),
}

impl StoredGraph {
    /// The smallest node that holds the lines, or else the one that holds most of them.
    pub fn node_at(&self, place: &Place) -> Option<&StoredNode> {
        let nodes = self.files.get(&place.file_path)?.nodes.iter();
        nodes.min_by_key(|node| (fit(place, node.start_line, node.end_line), &node.node_id))
    }

    pub(super) fn span_of(&self, node_id: &str) -> Option<Span> {
        let in_file = |(path, file): (&Text, &StoredFile)| {
            file.nodes.iter().find(|node| *node.node_id == *node_id).map(|node| node.span(path))
        };
        self.files.iter().find_map(in_file)
    }
}

impl StoredNode {
    pub(super) fn span(&self, path: &Text) -> Span {
        Span { place: Place::new(path, self.start_line, self.end_line), symbol: self.symbol.clone() }
    }
}

impl Span {
    pub fn whole(path: &Text) -> Self {
        Self { place: Place::new(path, 1, u32::MAX), symbol: None }
    }

    /// The readers' node that stands for the same code.
    pub fn locate<'a>(&self, snapshot: &'a Snapshot) -> Option<&'a Node> {
        let nodes = snapshot.files.get(&self.place.file_path)?.reading.nodes.iter();
        nodes.filter(|node| node.place.file_path == self.place.file_path).min_by_key(|node| {
            let fit @ (Reverse(shared), _) = fit(&self.place, node.place.start_line, node.place.end_line);
            let is_namesake =
                self.symbol.as_ref().is_some_and(|symbol| names(&node.symbol).any(|name| name == key(symbol)));
            (!(is_namesake && shared > 0), fit)
        })
    }
}

/// Least for the span that shares most lines with `place`, and among those for the shortest.
fn fit(place: &Place, start_line: u32, end_line: u32) -> (Reverse<u32>, u32) {
    let shared = end_line.min(place.end_line).saturating_add(1).saturating_sub(start_line.max(place.start_line));
    (Reverse(shared), end_line.saturating_sub(start_line))
}

/// A symbol in the form in which symbols are compared.
pub(super) fn key(symbol: &str) -> String {
    symbol.trim_matches(['\'', '"', ' ']).to_uppercase()
}

/// The keys by which the platform may know a symbol: with its class, and without.
pub(super) fn names(symbol: &str) -> impl Iterator<Item = String> {
    [Some(symbol), symbol.rsplit_once('.').map(|(_, name)| name)].into_iter().flatten().map(key)
}

/// A path as the estate takes it, or `None` if it could lead outside the estate. The graph's paths are POSIX paths.
pub(super) fn relative_path(path: &str) -> Option<Text> {
    let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty() && *part != ".").collect();
    (!parts.is_empty() && !parts.contains(&"..")).then(|| parts.join("/").into())
}
