//! What each picture shows. Each shows one level, and few enough boxes to be read.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use shallflow_artifacts::validation::EntryPoint;
use shallflow_model::{EdgeType, NodeKind, Operation, Reading, ResourceKind};
use shallflow_wording::phrases::{capitalised, count, is_exit_label, step_name};

use super::layout::{Graph, Node, Picture};
use crate::outline::{File, Outline, Subsystem, is_rule};

const MOST_BOXES: usize = 24;
const MOST_ARROWS: usize = 36;
/// A job is a chain, which stays legible for longer.
const MOST_JOB_BOXES: usize = 48;
/// A longer job is drawn from the top down.
const STEPS_ACROSS: usize = 3;

/// For each file, whether it is among the programs or the jobs that get a picture.
pub fn choose(outline: &Outline, most: usize) -> Vec<bool> {
    let mut chosen = vec![false; outline.files.len()];
    let sizes: [fn(&File) -> usize; 2] = [
        |file| usize::from(file.is_program()) * file.totals.rules,
        |file| file.entry_points.iter().map(|(_, steps)| steps.len()).sum(),
    ];
    for size in sizes {
        let mut files: Vec<_> = outline.files.iter().map(size).map(Reverse).zip(0..).collect();
        files.sort_unstable();
        files.into_iter().take(most).for_each(|(Reverse(size), index)| chosen[index] |= size > 0);
    }
    chosen
}

/// Which procedure of a file leads to which.
#[derive(Debug, Default, Hash, Serialize)]
pub struct Flow<'a> {
    /// Each one's symbol and its number of business rules.
    procedures: Vec<(&'a str, usize)>,
    /// From, to, and whether control goes there for good.
    edges: Vec<(usize, usize, bool)>,
}

impl<'a> Flow<'a> {
    /// Only a program has a reading here.
    pub fn new(file: &File, reading: Option<&'a Reading>) -> Self {
        let mut flow = Self::default();
        let Some(reading) = reading else { return flow };
        let mut rules = FxHashMap::<&str, usize>::default();
        let requirements = file.load();
        requirements.iter().filter(|rule| is_rule(rule)).for_each(|rule| *rules.entry(&rule.symbol).or_default() += 1);
        let (mut by_key, mut by_symbol) = (FxHashMap::default(), FxHashMap::default());
        let is_step = |node: &&shallflow_model::Node| {
            let is_exit = is_exit_label(&node.symbol) && !rules.contains_key(&*node.symbol);
            !is_exit
                && (node.procedure.is_some()
                    || matches!(node.kind, NodeKind::Program | NodeKind::Section | NodeKind::Paragraph))
        };
        for node in reading.nodes.iter().filter(is_step) {
            let index = *by_symbol.entry(&*node.symbol).or_insert_with(|| {
                flow.procedures.push((&node.symbol, rules.get(&*node.symbol).copied().unwrap_or(0)));
                flow.procedures.len() - 1
            });
            by_key.insert(node.key, index);
        }
        let mut seen = FxHashSet::default();
        for edge in &reading.edges {
            let is_jump = match edge.kind {
                EdgeType::Performs | EdgeType::Calls => false,
                EdgeType::GoesTo | EdgeType::FallsThrough | EdgeType::NextChunk => true,
                _ => continue,
            };
            if let (Some(&from), Some(&to)) = (by_key.get(&edge.source), by_key.get(&edge.target))
                && from != to
                && seen.insert((from, to))
            {
                flow.edges.push((from, to, is_jump));
            }
        }
        flow
    }

    /// The upper levels of the flow, without the procedures that lead to no business rule.
    pub fn picture(&self) -> Picture {
        let total = self.procedures.len();
        let (mut callees, mut callers) = (vec![Vec::new(); total], vec![Vec::new(); total]);
        for &(from, to, _) in &self.edges {
            callees[from].push(to);
            callers[to].push(from);
        }
        let with_rules = (0..total).filter(|&index| self.procedures[index].1 > 0);
        let matters: FxHashSet<usize> = breadth_first(with_rules, &callers).into_iter().collect();
        let roots = (0..total).filter(|&index| callers[index].is_empty() && !callees[index].is_empty());
        let mut shown = breadth_first(roots, &callees);
        shown.retain(|index| matters.contains(index));
        let node = |index: usize| {
            let (symbol, rules) = self.procedures[index];
            let (note, kind) = if rules > 0 { (count(rules, "rule"), "rules") } else { (String::new(), "plain") };
            Node { label: symbol.to_owned(), note, kind, target: symbol.to_owned() }
        };
        graph(shown, node, self.edges.iter().copied(), MOST_BOXES).picture()
    }
}

fn breadth_first(starts: impl Iterator<Item = usize>, next: &[Vec<usize>]) -> Vec<usize> {
    let mut order: Vec<usize> = starts.collect();
    let mut seen: FxHashSet<usize> = order.iter().copied().collect();
    let mut done = 0;
    while let Some(&current) = order.get(done) {
        order.extend(next[current].iter().filter(|&&other| seen.insert(other)));
        done += 1;
    }
    order
}

/// The first `most` of the keys, and the edges between them, which come strongest first.
fn graph<K: Copy + Eq + std::hash::Hash>(
    keys: Vec<K>,
    node: impl Fn(K) -> Node,
    edges: impl Iterator<Item = (K, K, bool)>,
    most: usize,
) -> Graph {
    let indexes: FxHashMap<K, usize> = keys.iter().copied().take(most).zip(0..).collect();
    let edges = edges.filter_map(|(from, to, is_dashed)| Some((*indexes.get(&from)?, *indexes.get(&to)?, is_dashed)));
    let (mut reached, mut touched) = (FxHashSet::default(), FxHashSet::default());
    // When arrows must go, each box keeps the first that reaches it, and no box is cut off.
    let is_needed = |&(from, to, _): &(usize, usize, bool)| {
        touched.insert(to);
        reached.insert(to) | touched.insert(from)
    };
    let (mut edges, others): (Vec<_>, Vec<_>) = edges.filter(|(from, to, _)| from != to).partition(is_needed);
    let room = (MOST_ARROWS * most / MOST_BOXES).saturating_sub(edges.len());
    let left_out = [keys.len().saturating_sub(most), others.len().saturating_sub(room)];
    edges.extend(others.into_iter().take(room));
    Graph { left_out, nodes: keys.into_iter().take(most).map(node).collect(), edges, runs_down: false }
}

/// Calls between subsystems, and dashed, data that one writes and another reads.
pub fn subsystem_map(outline: &Outline) -> Graph {
    let mut largest: Vec<usize> = (0..outline.subsystems.len()).collect();
    largest.sort_by_key(|&index| Reverse(outline.subsystems[index].totals.rules));
    let mut ties = BTreeMap::<(bool, usize, usize), usize>::new();
    let mut users = BTreeMap::<&str, [BTreeSet<usize>; 2]>::new();
    for &home in largest.iter().take(MOST_BOXES) {
        for file in outline.subsystems[home].files.iter().map(|&index| &outline.files[index]) {
            for callee in file.calls.iter().filter_map(|&callee| outline.files[callee].subsystem) {
                *ties.entry((false, home, callee)).or_default() += 1;
            }
            for entry in file.data.iter().filter(|entry| entry.kind != ResourceKind::Map) {
                for &operation in &entry.operations {
                    users.entry(&entry.resource).or_default()[usize::from(operation == Operation::Read)].insert(home);
                }
            }
        }
    }
    for [writers, readers] in users.values() {
        for (&writer, &reader) in writers.iter().flat_map(|writer| readers.iter().map(move |reader| (writer, reader))) {
            if !ties.contains_key(&(false, writer, reader)) {
                *ties.entry((true, writer, reader)).or_default() += 1;
            }
        }
    }
    let mut ties: Vec<_> = ties.into_iter().collect();
    ties.sort_by_key(|&((is_data, ..), weight)| (is_data, Reverse(weight)));
    let node = |index: usize| {
        let Subsystem { name, totals, .. } = &outline.subsystems[index];
        let note = format!("{}, {}", totals.members(), count(totals.rules, "rule"));
        Node { label: capitalised(name), note, kind: "subsystem", target: (*name).to_owned() }
    };
    graph(largest, node, ties.into_iter().map(|((is_data, from, to), _)| (from, to, is_data)), MOST_BOXES)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item<'a> {
    Active(usize),
    Data(&'a str),
}

/// Programs or steps with the data that they use: an arrow from data reads it, and one to data changes it.
#[derive(Default)]
struct DataFlow<'a> {
    items: Vec<Item<'a>>,
    known: FxHashSet<Item<'a>>,
    edges: Vec<(Item<'a>, Item<'a>, bool)>,
}

impl<'a> DataFlow<'a> {
    fn add(&mut self, item: Item<'a>) {
        if self.known.insert(item) {
            self.items.push(item);
        }
    }

    fn add_use(&mut self, user: usize, data: &'a str, changes_it: bool) {
        let (user, data) = (Item::Active(user), Item::Data(data));
        self.add(data);
        self.edges.push(if changes_it { (user, data, true) } else { (data, user, true) });
    }

    fn graph(self, active: impl Fn(usize) -> Node, most: usize) -> Graph {
        let node = |item| match item {
            Item::Active(index) => active(index),
            Item::Data(name) => {
                Node { label: name.to_owned(), note: String::new(), kind: "data", target: name.to_owned() }
            }
        };
        graph(self.items, node, self.edges.into_iter(), most)
    }
}

pub fn subsystem(outline: &Outline, subsystem: &Subsystem) -> Graph {
    let mut programs: Vec<usize> =
        subsystem.files.iter().copied().filter(|&index| outline.files[index].has_procedures()).collect();
    programs.sort_by_key(|&index| (outline.files[index].role(), Reverse(outline.files[index].totals.rules)));
    let mut flow = DataFlow::default();
    for &index in &programs {
        flow.add(Item::Active(index));
        flow.edges.extend(
            outline.files[index].calls.iter().map(|&callee| (Item::Active(index), Item::Active(callee), false)),
        );
    }
    for &index in programs.iter().take(MOST_BOXES) {
        for entry in outline.files[index].data.iter().filter(|entry| entry.kind != ResourceKind::Map) {
            flow.add_use(index, &entry.resource, entry.operations != [Operation::Read]);
        }
    }
    let program = |index: usize| {
        let file = &outline.files[index];
        Node {
            label: file.name().to_owned(),
            note: count(file.totals.rules, "rule"),
            kind: "program",
            target: file.path().to_owned(),
        }
    };
    flow.graph(program, MOST_BOXES)
}

/// `steps` are those of one job, in the order in which they run.
pub fn job(steps: &[EntryPoint]) -> Graph {
    let mut flow = DataFlow::default();
    for (index, step) in steps.iter().enumerate() {
        flow.add(Item::Active(index));
        flow.edges.extend(index.checked_sub(1).map(|before| (Item::Active(before), Item::Active(index), false)));
        let mut changes = BTreeMap::<&str, bool>::new();
        step.data
            .iter()
            .for_each(|(name, operation)| *changes.entry(name).or_default() |= *operation != Operation::Read);
        changes.into_iter().for_each(|(name, changes_it)| flow.add_use(index, name, changes_it));
    }
    let step = |index: usize| {
        let EntryPoint { symbol, runs, .. } = &steps[index];
        let program = runs.first().map_or("", |name| name).to_owned();
        Node { label: step_name(symbol).to_owned(), note: program.clone(), kind: "step", target: program }
    };
    let mut graph = Graph { runs_down: steps.len() > STEPS_ACROSS, ..flow.graph(step, MOST_JOB_BOXES) };
    drop_shared_qualifiers(graph.nodes.iter_mut().filter(|node| node.kind == "data").collect());
    graph
}

/// The data sets of a job mostly start alike, and only their ends tell them apart.
fn drop_shared_qualifiers(data: Vec<&mut Node>) {
    let [first, _, ..] = &data[..] else { return };
    let mut prefixes = first.label.rmatch_indices('.').map(|(dot, _)| &first.label[..=dot]);
    if let Some(shared) = prefixes.find(|prefix| data.iter().all(|node| node.label.starts_with(prefix))).map(str::len) {
        data.into_iter().for_each(|node| node.label.replace_range(..shared, "…"));
    }
}
