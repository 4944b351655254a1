//! What stays in memory of a file whose body is on disk: all that work across files needs.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use shallflow_dataflows::{Encoding, Id, canonical_hash, hash128};
use shallflow_model::{
    Access, Check, Cond, Defect, Edge, Gap, Node, NodeKey, NodeKind, Passing, Procedure, Reading, Screen, Text,
    estimate_tokens,
};
use shallflow_operators::{self as operators, Key};
use shallflow_wording as wording;
use xxhash_rust::xxh3::xxh3_64;

use super::file::stem;
use super::fingerprint;

/// The words around a node's path in a bundle.
const HEADER_TOKENS: u32 = 8;

/// A list has the name and the order that it has in the [`Reading`].
#[derive(Serialize, Deserialize)]
pub struct Brief {
    /// Without their procedures.
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    pub gaps: Vec<Gap>,
    pub statements: u32,
    pub screens: Vec<Screen>,
    pub accesses: Vec<Access>,
    /// The names of its programs' parameters.
    pub parameters: Vec<Text>,
    pub unknown_abbreviations: Vec<(Text, u32)>,
    pub title: Option<Text>,
    pub defects: Vec<Defect>,
    pub passes: Vec<Passing>,
    pub takes: Vec<Passing>,
}

/// A node that forms units.
#[derive(Serialize, Deserialize)]
pub struct Routine {
    pub key: Key,
    pub index: u32,
    /// The index of the node that it is, or of which it is a chunk.
    pub owner: u32,
    #[serde(with = "shallflow_model::shared")]
    pub program: Text,
    pub run_order: u32,
    /// The id of each rule. Ordinals run through all chunks of a procedure, so that a moved border changes none.
    pub rule_ids: Vec<Id>,
    /// A hash of all that an extractor sees of it, apart from its edges.
    pub content: u128,
    pub inherited: Vec<u64>,
    /// The traversal's edges that leave it, once it is linked.
    #[serde(skip)]
    pub edges: Vec<Edge>,
    /// The strength of the edges at either end of it, as far as its file knows them.
    #[serde(skip)]
    pub degree: u32,
}

/// All that follows from a file's path and its reading alone.
#[derive(Serialize, Deserialize)]
pub struct Unlinked {
    pub brief: Brief,
    /// In the order of the text.
    pub routines: Vec<Routine>,
    /// What each routine takes in a bundle.
    pub weights: Vec<operators::Node>,
}

impl Unlinked {
    pub fn new(path: &str, reading: &Reading) -> Self {
        let procedures = reading.nodes.iter().filter_map(|node| Some((node.key, node.procedure.as_deref()?)));
        let weights = procedures.map(|(key, procedure)| weight(path, key, procedure)).collect();
        Self { brief: Brief::new(reading), routines: routines(path, &reading.nodes), weights }
    }
}

impl Brief {
    fn new(reading: &Reading) -> Self {
        let bare = |node: &Node| Node {
            symbol: node.symbol.clone(),
            place: node.place.clone(),
            description: node.description.clone(),
            procedure: None,
            ..*node
        };
        let parameters = reading.interfaces.iter().flat_map(|interface| &interface.parameters);
        Self {
            nodes: reading.nodes.iter().map(bare).collect(),
            edges: reading.edges.clone(),
            gaps: reading.gaps.clone(),
            statements: reading.statements,
            screens: reading.screens.clone(),
            accesses: reading.accesses.clone(),
            parameters: parameters.map(|parameter| parameter.name.clone()).collect(),
            unknown_abbreviations: reading.unknown_abbreviations.clone(),
            title: reading.title.clone(),
            defects: reading.defects.clone(),
            passes: reading.passes.clone(),
            takes: reading.takes.clone(),
        }
    }
}

/// Conditions as exact dedup compares them.
pub fn condition_hashes(conditions: &[Cond]) -> Vec<u64> {
    wording::preconditions(conditions).iter().map(|sentence| canonical_hash(sentence)).collect()
}

fn weight(path: &str, key: NodeKey, Procedure { code, .. }: &Procedure) -> operators::Node {
    let weigh = |text: &Text| (xxh3_64(text.as_bytes()), estimate_tokens(text.len() + 1));
    operators::Node {
        key: key.0,
        weight: estimate_tokens(code.text.len() + code.symbol.len() + path.len()) + HEADER_TOKENS,
        shared: code.definitions.iter().map(weigh).collect(),
    }
}

fn routines(path: &str, nodes: &[Node]) -> Vec<Routine> {
    let index_of: FxHashMap<NodeKey, u32> = nodes.iter().map(|node| node.key).zip(0..).collect();
    let parent = |node: &Node| index_of.get(&node.parent?).map(|&index| (index, &nodes[index as usize]));
    let file_name: Text = stem(path).into();
    let mut ordinals: FxHashMap<u64, u32> = FxHashMap::default();
    let mut last_inherited: (&[Cond], Vec<u64>) = (&[], Vec::new());
    let mut routines = Vec::new();
    for (index, node) in (0..).zip(nodes) {
        let Some(procedure) = &node.procedure else { continue };
        let (owner, owner_node) = parent(node).filter(|_| node.kind == NodeKind::Chunk).unwrap_or((index, node));
        let mut ancestry = std::iter::successors(Some(node), |node| Some(parent(node)?.1)).take(nodes.len());
        let program = ancestry.find(|node| node.kind == NodeKind::Program).map_or(&file_name, |node| &node.symbol);
        let holder = Encoding::default().text(path).text(program).text(&owner_node.symbol).finish();
        let rule_ids = Vec::from_iter(procedure.code.rules.iter().map(|rule| {
            let identity = Encoding::default().id(holder).id(fingerprint::identity(rule)).finish();
            let ordinal = ordinals.entry(identity).or_default();
            *ordinal += 1;
            Encoding::default().id(identity).count(*ordinal).finish()
        }));
        if *last_inherited.0 != *procedure.inherited {
            last_inherited = (&procedure.inherited, condition_hashes(&procedure.inherited));
        }
        // A rule can come to be contradicted through a change in other code.
        let is_contradicted = |(_, check): &(usize, &Check)| matches!(check, Check::Contradicted(_));
        let contradicted = Vec::from_iter(procedure.checks.iter().enumerate().filter(is_contradicted));
        routines.push(Routine {
            key: node.key.0,
            index,
            owner,
            program: program.clone(),
            run_order: procedure.run_order,
            content: hash128(&(procedure.content, &rule_ids, program, contradicted)),
            rule_ids,
            inherited: last_inherited.1.clone(),
            edges: Vec::new(),
            degree: 0,
        });
    }
    routines
}
