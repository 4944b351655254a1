//! The graph as it is printed: of definitions, or collapsed to files.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Serialize, Serializer};
use shallflow_model::{Edge, EdgeType, Gap, Language, NodeKey, Skipped, SourceFile, Text, Unresolved, UnresolvedType};

use super::CodeGraph;
use super::history::History;

const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Serialize)]
pub struct View<'a> {
    format_version: u32,
    pub(super) nodes: Vec<ViewNode<'a>>,
    pub(super) edges: Vec<ViewEdge>,
    unresolved: BTreeSet<&'a Unresolved>,
    files: Vec<FileSignals<'a>>,
    gaps: BTreeSet<&'a Gap>,
    skipped: &'a [Skipped],
    #[serde(skip_serializing_if = "Option::is_none")]
    history: Option<&'a History>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Id(NodeKey);

#[derive(Debug, Serialize)]
pub(super) struct ViewNode<'a> {
    pub id: Id,
    pub kind: &'static str,
    pub symbol: &'a str,
    language: Language,
    pub file_path: &'a str,
    start_line: u32,
    end_line: u32,
}

#[derive(Debug, Serialize)]
pub(super) struct ViewEdge {
    pub source: Id,
    pub target: Id,
    /// Between files: the commonest type of the edges that it stands for.
    #[serde(rename = "type")]
    pub kind: EdgeType,
    pub confidence: f64,
    /// Between files: the number of edges that it stands for, and their number by type.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<u32>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    types: BTreeMap<EdgeType, u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temporal_coupling: Option<f64>,
}

#[derive(Debug, Serialize)]
struct FileSignals<'a> {
    file_path: &'a str,
    language: Language,
    phantom_import_count: usize,
    broken_call_count: usize,
}

impl std::fmt::Display for Id {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:016x}", self.0.0)
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Id {
    fn of_file(path: &str) -> Self {
        Self(NodeKey(xxhash_rust::xxh3::xxh3_64(path.as_bytes())))
    }
}

impl ViewEdge {
    fn new(source: Id, target: Id, edge: &Edge, temporal_coupling: Option<f64>) -> Self {
        let confidence = f64::from(edge.confidence) / 100.0;
        Self { source, target, kind: edge.kind, confidence, weight: None, types: BTreeMap::new(), temporal_coupling }
    }
}

fn unresolved(file: &SourceFile) -> impl Iterator<Item = &Unresolved> {
    file.reading.unresolved.iter().chain(&file.unresolved)
}

impl CodeGraph {
    /// A node for each definition.
    pub fn view<'a>(&'a self, history: Option<&'a History>) -> View<'a> {
        let nodes = self.files().flat_map(|file| {
            file.reading.nodes.iter().map(|node| ViewNode {
                id: Id(node.key),
                kind: node.kind.name(),
                symbol: &node.symbol,
                language: file.language,
                file_path: &node.place.file_path,
                start_line: node.place.start_line,
                end_line: node.place.end_line,
            })
        });
        let owners = self.owners();
        let edges = self.edges().filter_map(|edge| {
            let (source, target) = (&owners.get(&edge.source)?.path, &owners.get(&edge.target)?.path);
            let coupling =
                history.filter(|_| source != target).map(|history| history.temporal_coupling(source, target));
            Some(ViewEdge::new(Id(edge.source), Id(edge.target), edge, coupling))
        });
        self.view_of(nodes.collect(), edges.collect(), history)
    }

    /// A node for each file, and one edge for all those from one file to another.
    pub fn file_view<'a>(&'a self, history: Option<&'a History>) -> View<'a> {
        let nodes = self.files().map(|file| ViewNode {
            id: Id::of_file(&file.path),
            kind: "file",
            symbol: &file.path,
            language: file.language,
            file_path: &file.path,
            start_line: 1,
            end_line: file.line_count.max(1),
        });
        let mut edges: BTreeMap<(&Text, &Text), ViewEdge> = BTreeMap::new();
        for (SourceFile { path: source, .. }, SourceFile { path: target, .. }, edge) in self.crossings() {
            let coupling = history.map(|history| history.temporal_coupling(source, target));
            let single = ViewEdge::new(Id::of_file(source), Id::of_file(target), edge, coupling);
            let confidence = single.confidence;
            let sum = edges.entry((source, target)).or_insert(single);
            *sum.weight.get_or_insert(0) += 1;
            *sum.types.entry(edge.kind).or_default() += 1;
            sum.confidence = sum.confidence.max(confidence);
            if sum.types[&edge.kind] > sum.types[&sum.kind] {
                sum.kind = edge.kind;
            }
        }
        self.view_of(nodes.collect(), edges.into_values().collect(), history)
    }

    fn view_of<'a>(&'a self, nodes: Vec<ViewNode<'a>>, edges: Vec<ViewEdge>, history: Option<&'a History>) -> View<'a> {
        let files = self.files().map(|file| {
            let count = |kind| unresolved(file).filter(|entry| entry.kind == kind).collect::<BTreeSet<_>>().len();
            FileSignals {
                file_path: &file.path,
                language: file.language,
                phantom_import_count: count(UnresolvedType::PhantomImport),
                broken_call_count: count(UnresolvedType::BrokenCall),
            }
        });
        View {
            format_version: FORMAT_VERSION,
            nodes,
            edges,
            unresolved: self.files().flat_map(unresolved).collect(),
            files: files.collect(),
            gaps: self.files().flat_map(|file| file.reading.gaps.iter().chain(&file.gaps)).collect(),
            skipped: &self.snapshot.skipped,
            history,
        }
    }
}
