//! The conditions under which each routine runs, from the program's entries down.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_model::Cond;

use super::conditions::{MAX_FORKS, reached};
use super::guard::{Guard, TestId};
use super::ir::Range;
use super::ranges::{Analysis, Summary, Walked, normal_members};
use super::status::{handles_fault, outcomes_allowed};

/// A range that is performed from more places than this is said to be reached, and no more.
const MAX_CALLERS: usize = 24;

#[derive(Clone, Default)]
pub struct Inheritance {
    pub conditions: Vec<Cond>,
    /// Control gets to it only after a technical fault.
    pub handles_fault: bool,
    pub run_order: u32,
}

/// The ways into a range or a routine.
#[derive(Clone, Default)]
struct Arrivals {
    normal: Vec<Guard>,
    after_fault: Vec<Guard>,
}

impl Arrivals {
    fn add(&mut self, guard: Guard, is_normal: bool) {
        if is_normal { &mut self.normal } else { &mut self.after_fault }.push(guard);
    }
}

/// One entry for each routine; `None` for those that control never gets to.
pub fn inherit(analysis: &mut Analysis) -> Vec<Option<Inheritance>> {
    let program = analysis.program;
    let mut ranges: FxHashMap<Range, Arrivals> = FxHashMap::default();
    program.entries.iter().for_each(|entry| ranges.entry(*entry).or_default().add(Guard::ALWAYS, true));
    for (range, condition) in &program.handlers {
        let (_, guard) = analysis.conditions.add(condition.clone(), Vec::new());
        ranges.entry(*range).or_default().add(guard, !handles_fault(outcomes_allowed(condition), false));
    }
    let roots: Vec<Range> =
        program.entries.iter().chain(program.handlers.iter().map(|(range, _)| range)).copied().collect();
    let (callers_first, run_order) = order(analysis, &roots);

    let mut routines = vec![Arrivals::default(); program.routines.len()];
    let mut outdated: FxHashSet<TestId> = FxHashSet::default();
    for (range, summary) in callers_first {
        let arrivals = ranges.remove(&range).unwrap_or_default();
        let entry = combine(analysis, &arrivals, range.first);
        let normal =
            if arrivals.normal.is_empty() { FxHashSet::default() } else { normal_members(range, &analysis.walked) };
        for (routine, relative) in &summary.members {
            let Some(walked) = analysis.walked[*routine as usize].clone() else { continue };
            let is_normal = normal.contains(routine);
            let start = analysis.conditions.guards.and(entry, *relative);
            routines[*routine as usize].add(start, is_normal);
            for call in &walked.calls {
                let guard = analysis.conditions.guards.and(start, call.guard);
                ranges.entry(call.to).or_default().add(guard, is_normal && !call.handles_fault);
            }
            note_outdated(analysis, &walked, &summary, &mut outdated);
        }
    }

    analysis.conditions.run_order.clone_from(&run_order);
    let inheritance = |(index, arrivals): (usize, &Arrivals)| {
        let run_order = *run_order.get(&(index as u32))?;
        let guard = combine(analysis, arrivals, index as u32);
        let summary = || reached(program, &analysis.sources, index as u32);
        let conditions = analysis.conditions.inherited(guard, &|test| !outdated.contains(&test), summary);
        Some(Inheritance { conditions, handles_fault: arrivals.normal.is_empty(), run_order })
    };
    routines.iter().enumerate().map(inheritance).collect()
}

/// The tests that may no longer hold in the routines which they lead to.
fn note_outdated(analysis: &Analysis, walked: &Walked, range: &Summary, outdated: &mut FxHashSet<TestId>) {
    let conditions = &analysis.conditions;
    let tests_of = |guard| conditions.guards.support(guard, MAX_FORKS * 2).into_iter().flatten();
    for call in &walked.calls {
        outdated.extend(tests_of(call.guard).filter(|test| !call.current.contains(test)));
    }
    for exit in walked.exits.iter().filter(|_| range.members.len() > 1) {
        let is_changed = |test: &TestId| conditions.tests[*test as usize].is_changed_by(&range.writes);
        outdated.extend(tests_of(exit.guard).filter(|test| !exit.current.contains(test) || is_changed(test)));
    }
}

/// The guard of all the ways in. Those after a fault count only when there is no other.
fn combine(analysis: &mut Analysis, arrivals: &Arrivals, routine: u32) -> Guard {
    let ways = if arrivals.normal.is_empty() { &arrivals.after_fault } else { &arrivals.normal };
    if ways.contains(&Guard::ALWAYS) {
        return Guard::ALWAYS;
    }
    let conditions = &mut analysis.conditions;
    let combined = ways.iter().try_fold(Guard::NEVER, |all, way| {
        Some(conditions.guards.or(all, *way))
            .filter(|all| ways.len() <= MAX_CALLERS && !conditions.guards.has_more_forks(*all, MAX_FORKS))
    });
    let summary = || reached(analysis.program, &analysis.sources, routine);
    combined.filter(|guard| *guard != Guard::NEVER).unwrap_or_else(|| conditions.add(summary(), Vec::new()).1)
}

enum Visit {
    Range(Range),
    Routine(u32),
    Done(Range, Rc<Summary>),
}

type Summaries = Vec<(Range, Rc<Summary>)>;

/// The reachable ranges with callers before callees, and each reachable routine's place in a run.
fn order(analysis: &mut Analysis, roots: &[Range]) -> (Summaries, FxHashMap<u32, u32>) {
    let (mut finished, mut seen, mut run_order) = (Vec::new(), FxHashSet::default(), FxHashMap::default());
    let mut pending: Vec<Visit> = roots.iter().rev().map(|root| Visit::Range(*root)).collect();
    while let Some(visit) = pending.pop() {
        match visit {
            Visit::Range(range) if seen.insert(range) => {
                let summary = analysis.summary(range);
                pending.push(Visit::Done(range, summary.clone()));
                pending.extend(summary.members.iter().rev().map(|(routine, _)| Visit::Routine(*routine)));
            }
            Visit::Range(_) => {}
            Visit::Routine(routine) => {
                let next = run_order.len() as u32;
                run_order.entry(routine).or_insert(next);
                let calls = analysis.walked[routine as usize].iter().flat_map(|walked| &walked.calls);
                pending.extend(calls.rev().map(|call| Visit::Range(call.to)));
            }
            Visit::Done(range, summary) => finished.push((range, summary)),
        }
    }
    finished.reverse();
    (finished, run_order)
}
