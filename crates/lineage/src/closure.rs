//! The closure of the files' passes over their calls, from the ports that read stores to those that write them.
//!
//! First one graph is made for all stores together. Its nodes are some bytes at a port, and a call has an edge from what
//! it gives to what it gets back, so a utility that many call joins none of them. Its size is linear in the passes. Then
//! its cycles are merged, and the stores go through it as bits, many at a time.

use std::collections::BinaryHeap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_model::flow::Bytes;
use shallflow_model::tidy;

use crate::file::having;
use crate::hops::Turn;

/// Once a port has had so many different ranges of bytes, a pass that leads to it fills all of its target.
const MOST_RANGES: usize = 32;

/// So many reads go through the graph at once.
type Bits = u128;

/// Some bytes at one port go to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct Pass {
    pub from: u64,
    pub turn: Turn,
    pub to: u64,
    pub source: Bytes,
    pub target: Bytes,
    /// Byte for byte. Otherwise any byte of the source bears on all of the target.
    pub is_copy: bool,
}

/// A port that reads or writes a store, while a job step runs or with 0 always.
#[derive(Debug, Clone, Copy)]
pub struct Tap {
    pub port: u64,
    pub store: u64,
    pub step: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    port: u64,
    bytes: Bytes,
    /// The bytes came down by a call, and go up only by that one.
    is_called: bool,
}

/// How a node that came down by a call bears on the way up.
#[derive(Default)]
struct Returns {
    /// The nodes of the same call that lead to it.
    earlier: Vec<u32>,
    /// The nodes from which a call goes down to it, each with that call.
    callers: Vec<(u32, u64)>,
    /// The nodes that it leads to and that can go up.
    exits: Vec<u32>,
}

#[derive(Default)]
struct Graph<'a> {
    /// In order.
    passes: &'a [Pass],
    nodes: Vec<Node>,
    returns: Vec<Returns>,
    edges: Vec<(u32, u32)>,
    numbers: FxHashMap<Node, u32>,
    ranges: FxHashMap<u64, Vec<Bytes>>,
    /// Each node and an exit of it: all that are known, and those that are yet to be passed on.
    exits: FxHashSet<(u32, u32)>,
    new_exits: Vec<(u32, u32)>,
}

/// Each store and one that feeds it, in order. Where both taps have a step, it must be the same.
pub fn feeders(mut passes: Vec<Pass>, reads: &[Tap], writes: &[Tap]) -> Vec<(u64, u64)> {
    // Which ranges a port keeps apart depends on the order in which they come.
    passes.par_sort_unstable();
    passes.dedup();
    let mut graph = Graph { passes: &passes, ..Graph::default() };
    let starts: Vec<(u32, &Tap)> = reads
        .iter()
        .filter(|read| !having(&passes, read.port, |pass| pass.from).is_empty())
        .map(|read| (graph.node(Node { port: read.port, bytes: Bytes::ALL, is_called: false }), read))
        .collect();
    graph.complete();
    let order = Order::new(graph, writes);
    let mut starts: Vec<(u32, &Tap)> =
        starts.into_iter().map(|(node, tap)| (order.ranks[node as usize], tap)).collect();
    starts.sort_unstable_by_key(|(rank, _)| *rank);
    let batches = starts.par_chunks(Bits::BITS as usize);
    let found = batches.map_init(|| vec![0; order.next.len()], |bits, starts| order.feeders(starts, bits));
    let mut found: Vec<(u64, u64)> = found.flatten_iter().collect();
    tidy(&mut found);
    found
}

impl Graph<'_> {
    fn node(&mut self, node: Node) -> u32 {
        *self.numbers.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.returns.push(Returns::default());
            self.nodes.len() as u32 - 1
        })
    }

    /// Adds all that the nodes so far lead to.
    fn complete(&mut self) {
        let mut next = 0;
        loop {
            if let Some((node, exit)) = self.new_exits.pop() {
                self.pass_on(node, exit);
            } else if next < self.nodes.len() {
                self.leave(next as u32);
                next += 1;
            } else {
                return;
            }
        }
    }

    fn leave(&mut self, from: u32) {
        let Node { port, bytes, is_called } = self.nodes[from as usize];
        for pass in having(self.passes, port, |pass| pass.from) {
            match pass.turn {
                Turn::Up(_) if is_called => self.add_exit(from, from),
                Turn::Up(_) | Turn::Straight => self.go_on(from, bytes, pass),
                Turn::Forget => _ = self.edge(from, bytes, pass, false),
                Turn::Down(call) => {
                    let Some(entry) = self.edge(from, bytes, pass, true) else { continue };
                    self.returns[entry as usize].callers.push((from, call));
                    self.returns[entry as usize]
                        .exits
                        .clone()
                        .into_iter()
                        .for_each(|exit| self.come_up(from, call, exit));
                }
            }
        }
    }

    /// From a node to where a pass takes some bytes.
    fn edge(&mut self, from: u32, bytes: Bytes, pass: &Pass, is_called: bool) -> Option<u32> {
        let taken = bytes.overlap(pass.source)?;
        let mut bytes = if pass.is_copy { taken.moved(pass.source.start, pass.target.start) } else { pass.target };
        let ranges = self.ranges.entry(pass.to).or_default();
        match ranges.contains(&bytes) {
            true => {}
            false if ranges.len() < MOST_RANGES => ranges.push(bytes),
            false => bytes = pass.target,
        }
        let to = self.node(Node { port: pass.to, bytes, is_called });
        self.edges.push((from, to));
        Some(to)
    }

    /// The same, within one call.
    fn go_on(&mut self, from: u32, bytes: Bytes, pass: &Pass) {
        let is_called = self.nodes[from as usize].is_called;
        if let Some(to) = self.edge(from, bytes, pass, is_called).filter(|_| is_called) {
            self.returns[to as usize].earlier.push(from);
            self.returns[to as usize].exits.clone().into_iter().for_each(|exit| self.add_exit(from, exit));
        }
    }

    fn come_up(&mut self, caller: u32, call: u64, exit: u32) {
        let Node { port, bytes, .. } = self.nodes[exit as usize];
        for pass in having(self.passes, (port, Turn::Up(call)), |pass| (pass.from, pass.turn)) {
            self.go_on(caller, bytes, pass);
        }
    }

    fn add_exit(&mut self, node: u32, exit: u32) {
        if self.exits.insert((node, exit)) {
            self.new_exits.push((node, exit));
        }
    }

    fn pass_on(&mut self, node: u32, exit: u32) {
        let returns = &mut self.returns[node as usize];
        returns.exits.push(exit);
        let (earlier, callers) = (returns.earlier.clone(), returns.callers.clone());
        earlier.into_iter().for_each(|earlier| self.add_exit(earlier, exit));
        callers.into_iter().for_each(|(caller, call)| self.come_up(caller, call, exit));
    }
}

/// The graph with each cycle as one place. Edges lead from a higher rank to a lower one.
struct Order {
    /// That of each node.
    ranks: Vec<u32>,
    /// By rank. Only those that lead to a write are listed.
    next: Vec<Vec<u32>>,
    /// By rank: the store and the step that it writes, if it stands for a write.
    written: Vec<Option<(u64, u64)>>,
}

impl Order {
    fn new(Graph { nodes, mut edges, .. }: Graph, writes: &[Tap]) -> Self {
        // Each port that writes gets one more node, and then so does each store and step.
        let (mut ports, mut ends) = (FxHashMap::default(), FxHashMap::default());
        let mut count = nodes.len() as u32;
        let mut another = || {
            count += 1;
            count - 1
        };
        for write in writes {
            let port = *ports.entry(write.port).or_insert_with(&mut another);
            edges.push((port, *ends.entry((write.store, write.step)).or_insert_with(&mut another)));
        }
        edges.extend(nodes.iter().zip(0..).filter_map(|(node, number)| Some((number, *ports.get(&node.port)?))));
        let mut graph = DiGraph::<(), ()>::with_capacity(count as usize, edges.len());
        (0..count).for_each(|_| _ = graph.add_node(()));
        graph.extend_with_edges(edges);
        let cycles = kosaraju_scc(&graph);
        let (mut ranks, mut written) = (vec![0; count as usize], vec![None; cycles.len()]);
        cycles.iter().zip(0..).for_each(|(cycle, rank)| cycle.iter().for_each(|node| ranks[node.index()] = rank));
        ends.into_iter().for_each(|(end, node)| written[ranks[node as usize] as usize] = Some(end));
        let mut next: Vec<Vec<u32>> = Vec::with_capacity(cycles.len());
        for cycle in &cycles {
            let later = cycle.iter().flat_map(|node| graph.neighbors(*node)).map(|node| ranks[node.index()] as usize);
            let is_useful = |rank: &usize| next.get(*rank).is_some_and(|it| !it.is_empty() || written[*rank].is_some());
            let mut later: Vec<u32> = later.filter(is_useful).map(|rank| rank as u32).collect();
            tidy(&mut later);
            next.push(later);
        }
        Self { ranks, next, written }
    }

    /// It visits only what these reads reach, and leaves `bits` as zeros again.
    fn feeders(&self, starts: &[(u32, &Tap)], bits: &mut [Bits]) -> Vec<(u64, u64)> {
        let (mut pending, mut of_steps, mut found) = (BinaryHeap::new(), FxHashMap::<u64, Bits>::default(), Vec::new());
        for (bit, (rank, read)) in starts.iter().enumerate() {
            pending.extend((bits[*rank as usize] == 0).then_some(*rank));
            bits[*rank as usize] |= 1 << bit;
            *of_steps.entry(read.step).or_default() |= 1 << bit;
        }
        let of_step = |step: u64| of_steps.get(&step).copied().unwrap_or(0);
        while let Some(rank) = pending.pop() {
            let here = std::mem::take(&mut bits[rank as usize]);
            for &next in &self.next[rank as usize] {
                pending.extend((bits[next as usize] == 0).then_some(next));
                bits[next as usize] |= here;
            }
            let Some((store, step)) = self.written[rank as usize] else { continue };
            let mut left = if step == 0 { here } else { here & (of_step(0) | of_step(step)) };
            while left != 0 {
                let source = starts[left.trailing_zeros() as usize].1.store;
                found.extend((source != store).then_some((store, source)));
                left &= left - 1;
            }
        }
        tidy(&mut found);
        found
    }
}
