//! Seeded graphs, and edits to them.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use shallflow_operators::{Edge, Key, Node, Part, Partition};

use crate::Record;

const NODES_IN_FILE: u64 = 50;
const FULL_STRENGTH: u32 = 1000;

pub type Graph = Vec<Record>;

pub fn from_edges(
    nodes: u64,
    partition_of: impl Fn(Key) -> Partition,
    edges: impl IntoIterator<Item = (Key, Key, u32)>,
) -> Graph {
    let mut parts: BTreeMap<Partition, Part> = BTreeMap::new();
    for key in 0..nodes {
        let node = Node { key, weight: 100 + (key * 37 % 500) as u32, shared: Vec::new() };
        parts.entry(partition_of(key)).or_default().nodes.push(node);
    }
    for (source, target, strength) in edges {
        let edge = Edge { source, target, target_partition: partition_of(target), strength, weight: 8 };
        parts.entry(partition_of(source)).or_default().edges.push(edge);
    }
    parts.into_iter().map(|(partition, part)| (partition, Arc::new(part))).collect()
}

/// Each file is a tree with some shared branches and loops, and makes three calls: to the last few files, which
/// serve as utilities, to a later neighbour, or now and then to an earlier one.
pub fn estate(files: u64) -> Graph {
    let mut rng = Rng::with_seed(1);
    let mut edges = Vec::new();
    for file in 0..files {
        let first = file * NODES_IN_FILE;
        for node in 1..NODES_IN_FILE {
            edges.push((first + rng.u64(..=node / 3), first + node));
            match rng.u8(..100) {
                0..40 => edges.push((first + rng.u64(..node), first + node)),
                40..42 => edges.push((first + node, first + rng.u64(..node))),
                _ => {}
            }
        }
        for _ in 0..3 {
            let callee = match rng.u8(..100) {
                0..50 => files - rng.u64(1..20),
                50..96 => (file + rng.u64(1..12)).min(files - 1),
                _ => file.saturating_sub(rng.u64(1..4)),
            };
            edges.push((first + rng.u64(..NODES_IN_FILE), callee * NODES_IN_FILE));
        }
    }
    from_edges(files * NODES_IN_FILE, |key| key / NODES_IN_FILE, edges.into_iter().map(at_full_strength))
}

pub fn chain(files: u64, is_closed: bool) -> Graph {
    let calls = (0..files - u64::from(!is_closed)).map(|key| (key, (key + 1) % files));
    from_edges(files, |key| key, calls.map(at_full_strength))
}

/// One file in which each of half the ports leads, through one node, to each of the other half.
pub fn switchboard(ports: u64) -> Graph {
    let hub = 2 * ports;
    let entries = (0..ports / 2).flat_map(|port| [(ports + port, port), (port, hub)]);
    let exits = (ports / 2..ports).flat_map(|port| [(hub, port), (port, ports + port)]);
    let partition_of = |key| if key < ports || key == hub { 0 } else { key };
    from_edges(hub + 1, partition_of, entries.chain(exits).map(at_full_strength))
}

/// Pairs of old and new records. Each edit adds an edge, inside a file or to another, and the next takes it away.
pub fn edits(graph: &Graph, crossing: bool, count: usize) -> Vec<(Record, Record)> {
    let mut rng = Rng::with_seed(2);
    let there_and_back = |_| {
        let old = &graph[rng.usize(..graph.len())];
        let (target_partition, other) = if crossing { &graph[rng.usize(..graph.len())] } else { old };
        let [source, target] = [&old.1, other].map(|part| part.nodes[rng.usize(..part.nodes.len())].key);
        let mut part = Part::clone(&old.1);
        part.edges.push(Edge {
            source,
            target,
            target_partition: *target_partition,
            strength: FULL_STRENGTH,
            weight: 8,
        });
        let new = (old.0, Arc::new(part));
        [(old.clone(), new.clone()), (new, old.clone())]
    };
    (0..count / 2).flat_map(there_and_back).collect()
}

fn at_full_strength((source, target): (Key, Key)) -> (Key, Key, u32) {
    (source, target, FULL_STRENGTH)
}
