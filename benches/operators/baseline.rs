//! The same results from scratch, as one would compute them with no dataflow.

use std::sync::Arc;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;
use shallflow_operators::content_hash;

use crate::graphs::Graph;

/// Each node's component and level. petgraph's Tarjan recurses, and the long chain would overflow its stack.
pub fn levels(parts: &Graph) -> Vec<(usize, u32)> {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes = parts.iter().flat_map(|(_, part)| &part.nodes);
    let index: FxHashMap<_, _> = nodes.map(|node| (node.key, graph.add_node(()))).collect();
    let edges = parts.iter().flat_map(|(_, part)| &part.edges);
    graph.extend_with_edges(edges.map(|edge| (index[&edge.source], index[&edge.target])));
    let mut placed = vec![None; graph.node_count()];
    for (component, members) in kosaraju_scc(&graph).into_iter().rev().enumerate() {
        let before = members.iter().flat_map(|&node| graph.neighbors_directed(node, petgraph::Incoming));
        let level = before.filter_map(|node| placed[node.index()]).map(|(_, level)| level + 1).max().unwrap_or(0);
        members.iter().for_each(|node| placed[node.index()] = Some((component, level)));
    }
    placed.into_iter().flatten().collect()
}

pub fn dedup(items: &[(Arc<str>, u32)]) -> FxHashMap<u128, Vec<u32>> {
    let mut groups: FxHashMap<u128, Vec<u32>> = FxHashMap::default();
    items.iter().for_each(|(text, origin)| groups.entry(content_hash(text)).or_default().push(*origin));
    groups
}
