use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::*;
use crate::{Placed, levels};

/// Components from petgraph on the whole graph, and levels from each component's predecessors.
pub(super) fn oracle(graph: &Graph) -> Vec<(Partition, Arc<Vec<Placed>>)> {
    let mut whole = DiGraph::<Key, ()>::new();
    let index: BTreeMap<Key, _> = nodes(graph).map(|node| (node.key, whole.add_node(node.key))).collect();
    whole.extend_with_edges(
        edges(graph).filter_map(|edge| Some((*index.get(&edge.source)?, *index.get(&edge.target)?))),
    );
    let mut placed: BTreeMap<Key, Placed> = BTreeMap::new();
    for members in kosaraju_scc(&whole).into_iter().rev() {
        let before = members.iter().flat_map(|&node| whole.neighbors_directed(node, petgraph::Incoming));
        let level = before.filter_map(|node| placed.get(&whole[node])).map(|above| above.level + 1).max().unwrap_or(0);
        let keys = members.iter().map(|&node| whole[node]);
        let (component, size) = (keys.clone().min().unwrap(), members.len() as u32);
        placed.extend(keys.map(|key| (key, Placed { key, component, size, level })));
    }
    let of_part = |part: &Part| {
        let mut own: Vec<Placed> = part.nodes.iter().map(|node| placed[&node.key]).collect();
        own.sort();
        Arc::new(own)
    };
    graph.iter().map(|(partition, part)| (*partition, of_part(part))).collect()
}

fn assert_matches_oracle(workers: usize, states: &[Graph]) {
    for (step, (found, state)) in contents(changes(workers, states, levels)).iter().zip(states).enumerate() {
        assert_eq!(*found, oracle(state), "step {step} at {workers} workers");
    }
}

#[test]
fn components_and_levels_match_petgraph_at_every_step() {
    for (seed, partitions, keys) in [(1, 2, 12), (2, 4, 40), (3, 8, 64), (4, 20, 40)] {
        let states = random_graphs(seed, partitions, keys, 200);
        let crosses = |placed: &Placed| placed.component % partitions != placed.key % partitions;
        let has_crossing_cycle = |state| oracle(state).iter().any(|(_, placed)| placed.iter().any(crosses));
        assert!(states.iter().any(has_crossing_cycle), "seed {seed} makes no cycle across partitions");
        (1..=3).for_each(|workers| assert_matches_oracle(workers, &states));
    }
}

#[test]
fn a_long_chain_across_partitions_closes_into_a_cycle_and_opens_again() {
    const LENGTH: u64 = 20_000;
    let ring = |edges| graph_of(LENGTH, |key| key / 2, (0..edges).map(|key| (key, (key + 1) % LENGTH)));
    assert_matches_oracle(2, &[ring(LENGTH - 1), ring(LENGTH), ring(LENGTH - 1)]);
}

#[test]
fn a_partition_in_which_every_entry_reaches_every_exit_is_placed() {
    // Even keys and the hub 1 share a partition. 25 million pairs of ports would not finish.
    const PORTS: u64 = 5_000;
    let entries = (1..=PORTS).flat_map(|port| [(2 * port + 1, 2 * port), (2 * port, 1)]);
    let exits = (PORTS + 1..=2 * PORTS).flat_map(|port| [(1, 2 * port), (2 * port, 2 * port + 1)]);
    let partition_of = |key| if key % 2 == 0 || key == 1 { 0 } else { 1 + key % 7 };
    assert_matches_oracle(1, &[graph_of(4 * PORTS + 2, partition_of, entries.chain(exits))]);
}
