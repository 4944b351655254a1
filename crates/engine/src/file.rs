//! One source file in the dataflow's terms.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use shallflow_dataflows::{Encoding, Id, Input, canonical_hash, hash128};
use shallflow_model::{
    Check, Cond, Edge, EdgeType, Node, NodeKey, NodeKind, Procedure, SourceFile, Text, estimate_tokens,
};
use shallflow_operators::{self as operators, Key, Part, Partition};
use shallflow_settings::EdgeWeights;
use shallflow_wording as wording;
use xxhash_rust::xxh3::xxh3_64;

use super::fingerprint;

/// The words around a node's path in a bundle, and those of one edge.
const HEADER_TOKENS: u32 = 8;
const EDGE_TOKENS: u32 = 6;

pub struct File {
    pub source: Arc<SourceFile>,
    pub partition: Partition,
    /// A hash of its path and text.
    pub digest: u128,
    /// In the order of the text.
    pub routines: Vec<Routine>,
    by_key: FxHashMap<Key, u32>,
    graph: Arc<Part>,
    procedures: Arc<Part>,
}

/// A node that forms units.
pub struct Routine {
    pub key: Key,
    pub index: u32,
    /// The index of the node that it is, or of which it is a chunk.
    pub owner: u32,
    pub program: Text,
    /// The id of each rule. Ordinals run through all chunks of a procedure, so that a moved border changes none.
    pub rule_ids: Vec<Id>,
    /// The traversal's edges that leave it.
    pub edges: Vec<Edge>,
    /// The strength of the edges at either end of it, as far as its file knows them.
    pub degree: u32,
    content: u128,
    inherited: Vec<u64>,
}

pub fn partition(path: &str) -> Partition {
    xxh3_64(path.as_bytes())
}

pub fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Conditions as exact dedup compares them.
pub fn condition_hashes(conditions: &[Cond]) -> Vec<u64> {
    wording::preconditions(conditions).iter().map(|sentence| canonical_hash(sentence)).collect()
}

impl File {
    pub fn new(source: Arc<SourceFile>, homes: &FxHashMap<Key, Partition>, weights: &EdgeWeights) -> Self {
        let mut edges: Vec<Edge> = source.reading.edges.iter().chain(&source.links).copied().collect();
        edges.retain(|edge| weights.of(edge.kind) > 0.0 && homes.contains_key(&edge.target.0));
        edges.sort_unstable();
        edges.dedup();
        let mut routines = routines(&source);
        let by_key: FxHashMap<Key, u32> = routines.iter().map(|routine| routine.key).zip(0..).collect();

        let bare = |node: &Node| operators::Node { key: node.key.0, ..Default::default() };
        let mut graph = Part { nodes: source.reading.nodes.iter().map(bare).collect(), edges: Vec::new() };
        let mut procedures = Part::default();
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
        for routine in &mut routines {
            let procedure = procedure(&source, routine);
            let (code, seen) =
                (&procedure.code, (&routine.edges, &routine.rule_ids, &routine.program, source.language));
            // A rule can come to be contradicted through a change in other code.
            let is_contradicted = |(_, check): &(usize, &Check)| matches!(check, Check::Contradicted(_));
            let contradicted: Vec<_> = procedure.checks.iter().enumerate().filter(is_contradicted).collect();
            routine.content = hash128(&(procedure.content, seen, contradicted));
            let weigh = |text: &Text| (xxh3_64(text.as_bytes()), estimate_tokens(text.len() + 1));
            procedures.nodes.push(operators::Node {
                key: routine.key,
                weight: estimate_tokens(code.text.len() + code.symbol.len() + source.path.len()) + HEADER_TOKENS,
                shared: code.definitions.iter().map(weigh).collect(),
            });
        }
        Self {
            partition: partition(&source.path),
            digest: hash128(&(&source.path, xxhash_rust::xxh3::xxh3_128(source.text.as_bytes()))),
            graph: Arc::new(graph),
            procedures: Arc::new(procedures),
            source,
            routines,
            by_key,
        }
    }

    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        let graph = Input::Graph(self.partition, self.graph.clone());
        let procedures =
            (!self.routines.is_empty()).then(|| Input::Procedures(self.partition, self.procedures.clone()));
        let routines = self.routines.iter().flat_map(|routine| {
            [Input::Content(routine.key, routine.content), Input::Inherited(routine.key, routine.inherited.clone())]
        });
        std::iter::once(graph).chain(procedures).chain(routines)
    }

    /// The key must be that of one of its procedures.
    pub fn routine(&self, key: Key) -> &Routine {
        &self.routines[self.by_key[&key] as usize]
    }

    pub fn node(&self, routine: &Routine) -> &Node {
        &self.source.reading.nodes[routine.index as usize]
    }

    pub fn owner(&self, routine: &Routine) -> &Node {
        &self.source.reading.nodes[routine.owner as usize]
    }

    pub fn procedure(&self, routine: &Routine) -> &Procedure {
        procedure(&self.source, routine)
    }

    /// Its first program, or else its name.
    pub fn name(&self) -> Text {
        self.routines.first().map_or_else(|| stem(&self.source.path).into(), |routine| routine.program.clone())
    }
}

fn procedure<'a>(source: &'a SourceFile, routine: &Routine) -> &'a Procedure {
    source.reading.nodes[routine.index as usize].procedure.as_ref().expect("only procedures become routines")
}

fn routines(source: &SourceFile) -> Vec<Routine> {
    let nodes = &source.reading.nodes;
    let index_of: FxHashMap<NodeKey, u32> = nodes.iter().map(|node| node.key).zip(0..).collect();
    let parent = |node: &Node| index_of.get(&node.parent?).map(|&index| (index, &nodes[index as usize]));
    let file_name: Text = stem(&source.path).into();
    let mut ordinals: FxHashMap<u64, u32> = FxHashMap::default();
    let mut last_inherited: (&[Cond], Vec<u64>) = (&[], Vec::new());
    let mut routines = Vec::new();
    for (index, node) in (0..).zip(nodes) {
        let Some(procedure) = &node.procedure else { continue };
        let (owner, owner_node) = parent(node).filter(|_| node.kind == NodeKind::Chunk).unwrap_or((index, node));
        let mut ancestry = std::iter::successors(Some(node), |node| Some(parent(node)?.1)).take(nodes.len());
        let program = ancestry.find(|node| node.kind == NodeKind::Program).map_or(&file_name, |node| &node.symbol);
        let holder = Encoding::default().text(&source.path).text(program).text(&owner_node.symbol).finish();
        let rule_ids = procedure.code.rules.iter().map(|rule| {
            let identity = Encoding::default().id(holder).id(fingerprint::identity(rule)).finish();
            let ordinal = ordinals.entry(identity).or_default();
            *ordinal += 1;
            Encoding::default().id(identity).count(*ordinal).finish()
        });
        if *last_inherited.0 != *procedure.inherited {
            last_inherited = (&procedure.inherited, condition_hashes(&procedure.inherited));
        }
        routines.push(Routine {
            key: node.key.0,
            index,
            owner,
            program: program.clone(),
            rule_ids: rule_ids.collect(),
            edges: Vec::new(),
            degree: 0,
            content: 0,
            inherited: last_inherited.1.clone(),
        });
    }
    routines
}
