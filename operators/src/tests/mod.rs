//! Feeds seeded changes to each operator and compares every step with a sequential oracle.

mod communities;
mod dedup;
mod levels;

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use differential_dataflow::consolidation::consolidate;
use differential_dataflow::input::Input;
use fastrand::Rng;

use crate::{Collection, Edge, Key, Node, Part, Partition};

type Graph = Vec<(Partition, Arc<Part>)>;

/// The operator's changes at each step, as its input passes through `states`. Every third step is not waited for.
fn changes<I, O>(
    workers: usize,
    states: &[Vec<I>],
    operator: impl for<'s> Fn(Collection<'s, I>) -> Collection<'s, O> + Send + Sync + 'static,
) -> Vec<Vec<(O, isize)>>
where
    I: Clone + Ord + Debug + Send + Sync + 'static,
    O: Clone + Ord + Send + 'static,
{
    let seen = Arc::new(Mutex::new(vec![Vec::new(); states.len()]));
    let (sink, states) = (seen.clone(), states.to_vec());
    let guards = timely::execute(timely::Config::process(workers), move |worker| {
        let sink = sink.clone();
        let (mut input, probe) = worker.dataflow(|scope| {
            let (input, records) = scope.new_collection();
            let record = move |(record, time, diff): &(O, u64, isize)| {
                sink.lock().unwrap()[*time as usize].push((record.clone(), *diff));
            };
            (input, operator(records).inspect(record).probe().0)
        });
        for (step, state) in states.iter().enumerate() {
            let old = states[..step].last().into_iter().flatten().map(|record| (record.clone(), -1));
            let mut updates: Vec<_> = old.chain(state.iter().map(|record| (record.clone(), 1))).collect();
            consolidate(&mut updates);
            for (record, diff) in updates.into_iter().skip((worker.index() + step) % workers).step_by(workers) {
                input.update(record, diff);
            }
            input.advance_to(step as u64 + 1);
            input.flush();
            while step % 3 != 2 && probe.less_than(input.time()) {
                worker.step_or_park(None);
            }
        }
    });
    guards.unwrap().join().into_iter().for_each(Result::unwrap);
    let mut seen = std::mem::take(&mut *seen.lock().unwrap());
    seen.iter_mut().for_each(consolidate);
    seen
}

/// The sorted contents after each step.
fn contents<O: Clone + Ord>(changes: Vec<Vec<(O, isize)>>) -> Vec<Vec<O>> {
    let mut held = Vec::new();
    let after = |step| {
        held.extend(step);
        consolidate(&mut held);
        assert!(held.iter().all(|(_, count)| *count == 1), "a record is held other than once");
        held.iter().map(|(record, _): &(O, isize)| record.clone()).collect()
    };
    changes.into_iter().map(after).collect()
}

/// A graph that gains and loses nodes, edges and whole partitions. A key's partition is its remainder.
fn random_graphs(seed: u64, partitions: u64, keys: u64, steps: usize) -> Vec<Graph> {
    let mut rng = Rng::with_seed(seed);
    let mut parts: BTreeMap<Partition, Part> = BTreeMap::new();
    let step = |step| {
        for _ in 0..if step == 0 { 4 * keys } else { rng.u64(1..8) } {
            let key = rng.u64(..keys);
            let part = parts.entry(key % partitions).or_default();
            match rng.u8(..100) {
                0 => *part = Part::default(),
                1..4 => part.nodes.retain(|node| node.key != key),
                4..14 => part.edges.retain(|edge| edge.source != key),
                14..55 => {
                    part.nodes.retain(|node| node.key != key);
                    let shared = (0..rng.u8(..3)).map(|_| rng.u32(..6)).map(|item| (item.into(), item + 1)).collect();
                    part.nodes.push(Node { key, weight: rng.u32(1..30), shared });
                }
                _ => {
                    let near = rng.u64(..keys / partitions) * partitions + key % partitions;
                    let target = if rng.u8(..3) == 0 { rng.u64(..keys) } else { near };
                    let (strength, weight) = (rng.u32(..4) * 400, rng.u32(..3));
                    part.edges.push(Edge { strength, weight, ..edge(key, target, target % partitions) });
                }
            }
        }
        let present = parts.iter().filter(|(_, part)| !part.nodes.is_empty());
        present.map(|(&partition, part)| (partition, Arc::new(part.clone()))).collect()
    };
    (0..steps).map(step).chain([Vec::new()]).collect()
}

fn edge(source: Key, target: Key, target_partition: Partition) -> Edge {
    Edge { source, target, target_partition, strength: 1000, weight: 0 }
}

/// Nodes `0..nodes` of weight 10, with the given edges.
fn graph_of(nodes: u64, partition_of: fn(Key) -> Partition, edges: impl IntoIterator<Item = (Key, Key)>) -> Graph {
    let mut parts: BTreeMap<Partition, Part> = BTreeMap::new();
    for key in 0..nodes {
        parts.entry(partition_of(key)).or_default().nodes.push(Node { key, weight: 10, shared: Vec::new() });
    }
    for (from, to) in edges {
        parts.entry(partition_of(from)).or_default().edges.push(edge(from, to, partition_of(to)));
    }
    parts.into_iter().map(|(partition, part)| (partition, Arc::new(part))).collect()
}

fn edges(graph: &Graph) -> impl Iterator<Item = &Edge> {
    graph.iter().flat_map(|(_, part)| &part.edges)
}

fn nodes(graph: &Graph) -> impl Iterator<Item = &Node> {
    graph.iter().flat_map(|(_, part)| &part.nodes)
}
