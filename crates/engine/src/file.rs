//! One source file in the dataflow's terms.

use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use shallflow_dataflows::{Input, hash128};
use shallflow_model::{Edge, EdgeType, Node, Procedure, Reading, SourceFile, Text};
use shallflow_operators::{self as operators, Key, Part, Partition};
use shallflow_settings::EdgeWeights;
use xxhash_rust::xxh3::xxh3_64;

pub use super::brief::Routine;
use super::brief::{Brief, Unlinked};

/// The words of one edge in a bundle.
const EDGE_TOKENS: u32 = 6;

pub struct File {
    pub source: Arc<SourceFile>,
    pub partition: Partition,
    /// A hash of its path and text.
    pub digest: u128,
    /// A hash of its first node and of where its procedures stand.
    pub shape: u128,
    pub brief: Brief,
    /// In the order of the text.
    pub routines: Vec<Routine>,
    by_key: FxHashMap<Key, u32>,
    graph: Arc<Part>,
    procedures: Arc<Part>,
}

/// A file with its body, which stays in memory as long as this does.
pub struct Opened<'a> {
    file: &'a File,
    pub reading: Arc<Reading>,
}

pub fn partition(path: &str) -> Partition {
    xxh3_64(path.as_bytes())
}

pub fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

impl File {
    pub fn new(
        source: Arc<SourceFile>,
        Unlinked { brief, mut routines, weights: nodes }: Unlinked,
        homes: &FxHashMap<Key, Partition>,
        weights: &EdgeWeights,
    ) -> Self {
        let mut edges: Vec<Edge> = brief.edges.iter().chain(&source.links).copied().collect();
        edges.retain(|edge| weights.of(edge.kind) > 0.0 && homes.contains_key(&edge.target.0));
        edges.sort_unstable();
        edges.dedup();
        let by_key: FxHashMap<Key, u32> = routines.iter().map(|routine| routine.key).zip(0..).collect();

        let bare = |node: &Node| operators::Node { key: node.key.0, ..Default::default() };
        let mut graph = Part { nodes: brief.nodes.iter().map(bare).collect(), edges: Vec::new() };
        let mut procedures = Part { nodes, edges: Vec::new() };
        for edge in edges {
            let strength = (weights.of(edge.kind) * f64::from(edge.confidence) * 10.0).round() as u32;
            let (from, to) = (edge.source.0, edge.target.0);
            let tie = operators::Edge {
                source: from,
                target: to,
                target_partition: homes[&to],
                strength,
                weight: EDGE_TOKENS,
            };
            graph.edges.push(tie);
            for &end in [from, to].iter().filter_map(|end| by_key.get(end)) {
                routines[end as usize].degree = routines[end as usize].degree.saturating_add(strength);
            }
            if let Some(&at) = by_key.get(&from).filter(|_| edge.kind != EdgeType::Includes) {
                routines[at as usize].edges.push(edge);
                procedures.edges.push(tie);
            }
        }
        let places = routines.iter().map(|routine| (routine.key, &brief.nodes[routine.index as usize].place));
        Self {
            shape: hash128(&(brief.nodes.first().map(|node| node.key), Vec::from_iter(places))),
            partition: partition(&source.path),
            digest: hash128(&(&source.path, source.text.digest())),
            graph: Arc::new(graph),
            procedures: Arc::new(procedures),
            source,
            brief,
            routines,
            by_key,
        }
    }

    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        let graph = Input::Graph(self.partition, self.graph.clone());
        let procedures =
            (!self.routines.is_empty()).then(|| Input::Procedures(self.partition, self.procedures.clone()));
        let routines = self.routines.iter().flat_map(|routine| {
            let content = hash128(&(routine.content, &routine.edges, self.source.language));
            [Input::Content(routine.key, content), Input::Inherited(routine.key, routine.inherited.clone())]
        });
        std::iter::once(graph).chain(procedures).chain(routines)
    }

    /// The key must be that of one of its procedures.
    pub fn routine(&self, key: Key) -> &Routine {
        &self.routines[self.by_key[&key] as usize]
    }

    pub fn node(&self, routine: &Routine) -> &Node {
        &self.brief.nodes[routine.index as usize]
    }

    pub fn owner(&self, routine: &Routine) -> &Node {
        &self.brief.nodes[routine.owner as usize]
    }

    pub fn open(&self) -> Opened<'_> {
        Opened { file: self, reading: self.source.reading.whole.load() }
    }

    /// Its first program, or else its name.
    pub fn name(&self) -> Text {
        self.routines.first().map_or_else(|| stem(&self.source.path).into(), |routine| routine.program.clone())
    }
}

impl Opened<'_> {
    pub fn procedure(&self, routine: &Routine) -> &Procedure {
        self.reading.nodes[routine.index as usize].procedure.as_ref().expect("only procedures become routines")
    }
}

impl Deref for Opened<'_> {
    type Target = File;

    fn deref(&self) -> &File {
        self.file
    }
}
