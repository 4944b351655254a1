//! Finds where work starts: jobs, their steps, transactions, and the programs that nothing starts.

use std::collections::VecDeque;
use std::sync::Arc;

use petgraph::Incoming;
use petgraph::algo::condensation;
use petgraph::graph::DiGraph;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_jobs::{Job, Step, Transaction};
use shallflow_model::{EntryKind, EntryPoint, Name, Namespace, NodeKey, Text};

use super::contract::{Contract, Names};
use super::link::Definitions;
use super::summary::{Outline, Summaries, Summary};

/// A contract follows calls through this many programs, the nearest first.
const MAX_REACH: usize = 200;

struct Program<'a> {
    path: &'a Text,
    outline: &'a Outline,
    callees: Vec<NodeKey>,
}

struct Finder<'a> {
    definitions: &'a Definitions,
    programs: FxHashMap<NodeKey, Program<'a>>,
    /// The data set of each CICS file, by the node that defines it.
    data_sets: FxHashMap<NodeKey, &'a Text>,
    /// The first transaction that starts each program.
    transactions: FxHashMap<NodeKey, &'a Text>,
    /// The programs of job steps and transactions.
    started: FxHashSet<NodeKey>,
}

/// The entry points of a job, a transaction or a program, and the programs that they were made from.
struct Found {
    entries: Vec<Arc<EntryPoint>>,
    followed: Vec<NodeKey>,
}

/// What has been found for each job, transaction and program, as long as it holds.
#[derive(Default)]
pub struct Known(FxHashMap<NodeKey, Arc<Found>>);

impl Known {
    /// Forgets what rests on these programs. After a change to any definition or wiring, all must be forgotten.
    pub fn forget(&mut self, programs: &FxHashSet<NodeKey>) {
        self.0.retain(|_, found| !found.followed.iter().any(|program| programs.contains(program)));
    }
}

/// In the order of the files.
pub fn find(summaries: &Summaries, definitions: &Definitions, known: &mut Known) -> Vec<Arc<EntryPoint>> {
    let finder = Finder::new(summaries, definitions);
    let unstarted = finder.unstarted();
    // Estates define a transaction again for each region in which it runs.
    let mut defined = FxHashSet::default();
    let all =
        summaries.iter().flat_map(|(path, summary)| summary.wiring.transactions.iter().map(move |found| (path, found)));
    let is_first = |(path, Transaction { symbol, program, .. }): &(&Text, &Transaction)| {
        defined.insert((symbol.clone(), program.clone(), program.as_ref().and_then(|name| finder.program(name, path))))
    };
    let distinct: FxHashSet<NodeKey> = all.filter(is_first).map(|(_, transaction)| transaction.node).collect();
    let of_file = |(path, summary): (&Text, &Arc<Summary>)| {
        let once = |node: NodeKey, make: &dyn Fn(&mut Vec<NodeKey>) -> Vec<EntryPoint>| {
            let found = known.0.get(&node).cloned().unwrap_or_else(|| {
                let mut followed = Vec::new();
                Arc::new(Found { entries: make(&mut followed).into_iter().map(Arc::new).collect(), followed })
            });
            (node, found)
        };
        let jobs = summary.wiring.jobs.iter().map(|job| once(job.node, &|followed| finder.job(path, job, followed)));
        let transactions = summary.wiring.transactions.iter().filter(|it| distinct.contains(&it.node));
        let transactions =
            transactions.map(|it| once(it.node, &|followed| vec![finder.transaction(path, it, followed)]));
        let programs = summary.programs.iter().map(|program| program.node).filter(|node| unstarted.contains(node));
        let programs =
            programs.map(|node| once(node, &|followed| Vec::from_iter(finder.started_alone(node, followed))));
        jobs.chain(transactions).chain(programs).collect::<Vec<_>>()
    };
    let found: Vec<(NodeKey, Arc<Found>)> = summaries.par_iter().flat_map_iter(of_file).collect();
    let entries = found.iter().flat_map(|(_, found)| &found.entries).cloned().collect();
    known.0 = found.into_iter().collect();
    entries
}

pub fn at(programs: &[NodeKey], summaries: &Summaries, definitions: &Definitions) -> Vec<EntryPoint> {
    let finder = Finder::new(summaries, definitions);
    programs.iter().filter_map(|program| finder.started_alone(*program, &mut Vec::new())).collect()
}

impl<'a> Finder<'a> {
    fn new(summaries: &'a Summaries, definitions: &'a Definitions) -> Self {
        let linked = |path: &'a Text, outline: &'a Outline| {
            let callees =
                outline.calls.iter().filter_map(|name| definitions.nearest(name, path)).map(|callee| callee.node);
            (
                outline.node,
                Program { path, callees: callees.filter(|callee| *callee != outline.node).collect(), outline },
            )
        };
        let of_file = |(path, summary): (&'a Text, &'a Arc<Summary>)| {
            summary.programs.iter().map(move |outline| linked(path, outline))
        };
        let programs: FxHashMap<NodeKey, Program> = summaries.par_iter().flat_map_iter(of_file).collect();
        let mut finder = Self {
            definitions,
            programs,
            data_sets: FxHashMap::default(),
            transactions: FxHashMap::default(),
            started: FxHashSet::default(),
        };
        for (path, summary) in summaries {
            finder.data_sets.extend(summary.wiring.files.iter().map(|(node, data_set)| (*node, data_set)));
            for transaction in &summary.wiring.transactions {
                let Some(program) = transaction.program.as_ref().and_then(|name| finder.program(name, path)) else {
                    continue;
                };
                finder.transactions.entry(program).or_insert(&transaction.symbol);
                finder.started.insert(program);
            }
            for step in summary.wiring.jobs.iter().flat_map(|job| &job.steps) {
                let run: Vec<NodeKey> = step.programs.iter().filter_map(|name| finder.program(name, path)).collect();
                finder.started.extend(run);
            }
        }
        finder
    }

    fn program(&self, name: &Text, from: &str) -> Option<NodeKey> {
        Some(self.definitions.nearest(&Name { space: Namespace::Program, text: name.clone() }, from)?.node)
    }

    /// Adds what a program and those that it calls use. With `stops`, another transaction's program is not entered.
    /// Gives the programs that it looked at.
    fn follow(&self, start: NodeKey, step: Option<&Step>, stops: bool, contract: &mut Contract) -> FxHashSet<NodeKey> {
        let mut seen = FxHashSet::from_iter([start]);
        let mut queue = VecDeque::from([start]);
        while let Some(node) = queue.pop_front() {
            let Some(program) = self.programs.get(&node) else { continue };
            if let Some(transaction) = self.transactions.get(&node).filter(|_| stops && node != start) {
                contract.hand_over(transaction, &program.outline.symbol);
                continue;
            }
            let data_set_of = |name: &Text| {
                let file =
                    self.definitions.nearest(&Name { space: Namespace::CicsFile, text: name.clone() }, program.path)?;
                self.data_sets.get(&file.node).copied().cloned()
            };
            contract.add_program(program.outline, node == start, &Names { step, data_set_of: &data_set_of });
            for &callee in &program.callees {
                if seen.len() >= MAX_REACH && !seen.contains(&callee) {
                    contract.note_cut(MAX_REACH);
                    break;
                }
                queue.extend(seen.insert(callee).then_some(callee));
            }
        }
        seen
    }

    fn job(&self, path: &Text, job: &Job, followed: &mut Vec<NodeKey>) -> Vec<EntryPoint> {
        let mut whole = Contract::default();
        let mut entries = Vec::new();
        for step in &job.steps {
            let mut contract = Contract::default();
            for program in step.programs.iter().filter_map(|name| self.program(name, path)) {
                followed.extend(self.follow(program, Some(step), false, &mut contract));
            }
            contract.add_step(step);
            whole.add_later_step(&contract);
            entries.push(contract.into_entry(step.node, &step.symbol, path, EntryKind::JobStep, step.programs.clone()));
        }
        let mut seen = FxHashSet::default();
        let runs =
            job.steps.iter().flat_map(|step| &step.programs).filter(|name| seen.insert(*name)).cloned().collect();
        entries.insert(0, whole.into_entry(job.node, &job.symbol, path, job.kind, runs));
        entries
    }

    fn transaction(&self, path: &Text, transaction: &Transaction, followed: &mut Vec<NodeKey>) -> EntryPoint {
        let mut contract = Contract::default();
        if let Some(program) = transaction.program.as_ref().and_then(|name| self.program(name, path)) {
            followed.extend(self.follow(program, None, true, &mut contract));
        }
        let runs = transaction.program.iter().cloned().collect();
        contract.into_entry(transaction.node, &transaction.symbol, path, EntryKind::Transaction, runs)
    }

    /// The programs that nothing starts or calls, apart from those that they lead to themselves.
    /// Screens that pass control round in a ring are all called, and yet something must start one of them.
    fn unstarted(&self) -> FxHashSet<NodeKey> {
        let mut graph = DiGraph::<NodeKey, ()>::new();
        let indexes: FxHashMap<NodeKey, _> = self.programs.keys().map(|node| (*node, graph.add_node(*node))).collect();
        for (node, program) in &self.programs {
            for callee in program.callees.iter().filter_map(|callee| indexes.get(callee)) {
                graph.add_edge(indexes[node], *callee, ());
            }
        }
        let rings = condensation(graph, true);
        let sources = rings.externals(Incoming).map(|ring| &rings[ring]);
        let unstarted = sources.filter(|ring| !ring.iter().any(|node| self.started.contains(node)));
        let is_outermost = |node: &NodeKey| self.programs.get(node).is_some_and(|program| !program.outline.is_nested);
        unstarted.flatten().copied().filter(is_outermost).collect()
    }

    fn started_alone(&self, node: NodeKey, followed: &mut Vec<NodeKey>) -> Option<EntryPoint> {
        let program = self.programs.get(&node)?;
        let mut contract = Contract::default();
        followed.extend(self.follow(node, None, true, &mut contract));
        let symbol = &program.outline.symbol;
        Some(contract.into_entry(node, symbol, program.path, EntryKind::Program, vec![symbol.clone()]))
    }
}
