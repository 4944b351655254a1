//! The input of the graph operators: one record for each partition.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// Names a node. No two nodes have the same key.
pub type Key = u64;

/// Names a set of nodes that change together, such as those of one file.
pub type Partition = u64;

/// A node's partition and key.
pub(crate) type Address = (Partition, Key);

/// The nodes of one partition and the edges that leave them, in any order.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Part {
    /// The partition's nodes.
    pub nodes: Vec<Node>,
    /// The edges whose source is in this partition. One with a missing end is ignored.
    pub edges: Vec<Edge>,
}

/// A node, and what it takes of a community's budget.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Node {
    /// The node's name.
    pub key: Key,
    /// The node's own weight.
    pub weight: u32,
    /// Items, as id and weight, that count once in a community however many of its nodes use them.
    pub shared: Vec<(u64, u32)>,
}

/// A directed edge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Edge {
    /// Where it starts.
    pub source: Key,
    /// Where it ends.
    pub target: Key,
    /// The partition that holds the target.
    pub target_partition: Partition,
    /// How strongly it ties its ends, in thousandths. At 0 it counts for levels but ties nothing.
    pub strength: u32,
    /// What it takes of the budget when both ends are in one community.
    pub weight: u32,
}

impl Edge {
    pub(crate) fn address(&self) -> Address {
        (self.target_partition, self.target)
    }
}

/// A partition's edges with their ends as positions in a list of its nodes.
pub(crate) struct Numbered<'a> {
    pub position: FxHashMap<Key, usize>,
    /// Source, target and edge.
    pub inner: Vec<(usize, usize, &'a Edge)>,
    /// Source and edge, for those that end in another partition.
    pub outer: Vec<(usize, &'a Edge)>,
}

impl<'a> Numbered<'a> {
    pub fn new(partition: Partition, keys: impl Iterator<Item = Key>, edges: &'a [Edge]) -> Self {
        let position: FxHashMap<Key, usize> = keys.zip(0..).collect();
        let (mut inner, mut outer) = (Vec::with_capacity(edges.len()), Vec::new());
        for edge in edges {
            let Some(&source) = position.get(&edge.source) else { continue };
            if edge.target_partition != partition {
                outer.push((source, edge));
            } else if let Some(&target) = position.get(&edge.target) {
                inner.push((source, target, edge));
            }
        }
        Self { position, inner, outer }
    }
}
