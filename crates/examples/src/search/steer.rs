//! Changes a case until one decision goes another way.
//!
//! A test of input is solved for that input. A test of what the program set itself leads back to the decision under
//! which it was set, or to one under which another run set something else, and that decision is steered in turn.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use shallflow_interpret::trace::{FieldId, Side, Test, TestKind};

use super::Search;
use super::cells::{Cell, Origins, Patch, direct_cells, patched};
use super::comparisons::{Gap, padded};
use super::features::Aim;
use super::values::{Change, direct_changes, overflows, palette};
use crate::case::{Case, Edit};
use crate::library::Cast;
use crate::run::{Key, Run};

/// Decisions are steered for the sake of one another to this depth.
const DEEPEST: usize = 4;
const MOST_MOVES: usize = 120;

/// The state of the work on one goal.
#[derive(Default)]
pub struct Pursuit {
    runs_left: usize,
    tried: FxHashSet<u64>,
    /// The outcomes that were left on purpose, and must not come back.
    pub left: FxHashSet<(Key, u32)>,
    /// The decisions that are being steered.
    open: Vec<Key>,
}

impl Pursuit {
    pub fn with_runs(runs_left: usize) -> Self {
        Self { runs_left, ..Self::default() }
    }
}

/// A test, and the answer that it is to have.
#[derive(Clone, Copy)]
pub struct Target {
    pub key: Key,
    part: u32,
    pub outcome: u32,
    pub holds: bool,
    pub is_near: bool,
}

impl Target {
    fn index_in(self, run: &Run) -> Option<usize> {
        run.trace.decisions[run.find(self.key)?].tests.clone().find(|test| run.trace.tests[*test].part == self.part)
    }

    pub fn test_in(self, run: &Run) -> Option<&Test> {
        self.index_in(run).map(|index| &run.trace.tests[index])
    }

    pub fn is_met(self, cast: &Cast, run: &Run) -> bool {
        match self.test_in(run) {
            Some(test) if self.is_near => {
                test.holds == self.holds && Gap::of(cast, run, test).is_some_and(|gap| gap.is_near(self.holds))
            }
            Some(test) => test.holds == self.holds,
            None => {
                !self.is_near && run.find(self.key).is_some_and(|at| run.trace.decisions[at].outcome != self.outcome)
            }
        }
    }
}

impl Search<'_> {
    pub(super) fn pursue(&mut self, run: &Rc<Run>, aim: Aim) -> Option<Rc<Run>> {
        let mut case = run.case.clone();
        match aim {
            Aim::Outcome { decision, outcome } => {
                return self.steer(run, Key::of(&run.trace.decisions[decision]), &|found| found == outcome);
            }
            Aim::Test { decision, test, holds, is_near } => {
                let target = Target { holds, is_near, ..target_of(run, decision, test) };
                let mut run = run.clone();
                while !target.is_met(self.cast, &run) {
                    run = self.flip(&run, target)?;
                }
                // It counts as having a bearing if it still has one, or if there is nothing to do on this side.
                let at = run.find(target.key).filter(|_| target.test_in(&run).is_some())?;
                let is_idle = !run.trace.nodes.iter().any(|node| node.guard == Some(at));
                return Some(run).filter(|_| is_idle);
            }
            Aim::Show(field) => return self.show(run, field).and(None),
            Aim::Mend => return self.mend(run).and(None),
            Aim::Length(feed, length) => _ = case.lengths.insert(feed, length),
            Aim::Fork { fork, value } => {
                let fork = &run.log.forks[fork];
                case.edit(fork.slot, Edit { offset: fork.offset, bytes: fork.values[value].clone(), number: None });
            }
            Aim::Clock(clock) => case.clock = clock,
            Aim::NextTurn => case = case.continued(),
        }
        self.attempt(case).and(None)
    }

    /// `None` if the goal has had its runs, or has tried this case.
    pub(super) fn attempt(&mut self, case: Case) -> Option<Rc<Run>> {
        if self.is_spent() || !self.pursuit.tried.insert(case.key()) {
            return None;
        }
        self.pursuit.runs_left -= 1;
        Some(self.execute(case))
    }

    fn is_spent(&self) -> bool {
        self.pursuit.runs_left == 0 || self.steps_left == 0
    }

    pub(super) fn steer(&mut self, run: &Rc<Run>, key: Key, is_wanted: &dyn Fn(u32) -> bool) -> Option<Rc<Run>> {
        if self.pursuit.open.len() >= DEEPEST || self.pursuit.open.contains(&key) {
            return None;
        }
        self.pursuit.open.push(key);
        let mut run = Some(run.clone());
        for moves in 0.. {
            let Some((now, at)) = run.take().and_then(|now| now.find(key).map(|at| (now, at))) else { break };
            if is_wanted(now.trace.decisions[at].outcome) {
                run = Some(now);
                break;
            }
            if moves < MOST_MOVES && !self.is_spent() {
                run = self.advance(&now, at);
            }
        }
        self.pursuit.open.pop();
        run
    }

    /// A run in which the decision is nearer to going another way.
    fn advance(&mut self, run: &Rc<Run>, at: usize) -> Option<Rc<Run>> {
        let decision = &run.trace.decisions[at];
        if decision.tests.is_empty() {
            // A phrase of a file statement follows from the status that came last.
            let ask = run.log.asks.iter().rposition(|ask| ask.decisions == at && ask.site == decision.site)?;
            let mut givens = run.log.givens.iter().filter(|given| given.ask == ask);
            let patches = givens.find_map(|given| Cell { input: given.first, size: 2, field: None }.statuses(run))?;
            let differs = |tried: &Rc<Run>| {
                tried.find(Key::of(decision)).is_some_and(|at| tried.trace.decisions[at].outcome != decision.outcome)
            };
            return patches.into_iter().take(2).find_map(|patch| self.attempt(patched(run, &[patch])?).filter(differs));
        }
        let mut tests: Vec<usize> =
            decision.tests.clone().rev().filter(|test| run.trace.tests[*test].is_decisive).collect();
        tests.sort_by_cached_key(|test| {
            sides(&run.trace.tests[*test]).all(|side| direct_cells(self.cast, run, side).is_empty())
        });
        tests.into_iter().take(8).find_map(|test| self.flip(run, target_of(run, at, test)))
    }

    /// A run in which the target is met, or one of the things in its way is gone.
    fn flip(&mut self, run: &Rc<Run>, target: Target) -> Option<Rc<Run>> {
        let (cast, index) = (self.cast, target.index_in(run).filter(|_| !self.is_spent())?);
        let changes = direct_changes(cast, run, index, target, &self.dictionary);
        if let Some(met) = self.try_changes(run, target, changes.into_iter().take(3)) {
            return Some(met);
        }
        let test = &run.trace.tests[index];
        let origins: Vec<Origins> = sides(test).map(|side| Origins::of(cast, run, side.reads.clone())).collect();
        if matches!(test.kind, TestKind::Raised) && target.holds {
            return self.try_changes(run, target, overflows(cast, run, &origins[0].cells).into_iter());
        }
        let is_direct =
            |side: &Side| matches!(&direct_cells(cast, run, side)[..], [(_, cell)] if cell.size == side.bytes.len());
        let derived = sides(test).zip(&origins).enumerate().filter(|(_, (side, _))| !is_direct(side));
        let cells: Vec<(usize, &Cell)> = derived
            .flat_map(|(place, (_, origins))| origins.cells.iter().take(5).map(move |cell| (place, cell)))
            .collect();
        if sides(test).all(|side| side.number.is_some()) && !matches!(test.kind, TestKind::Class(_)) {
            // A length or a test of a text is no line to move along.
            let is_measured = |cell: &Cell| {
                cell.number().is_some()
                    || Gap::of(cast, run, test).is_some_and(|gap| gap.sides[1] != 0)
                    || target.is_near
            };
            if let Some(met) = cells
                .iter()
                .filter(|(_, cell)| is_measured(cell))
                .find_map(|(_, cell)| self.approach(run, target, cell))
            {
                return Some(met);
            }
        }
        if !target.is_near {
            let mut changes: Vec<(usize, Change)> = Vec::new();
            for (place, cell) in cells.iter().take(3) {
                let values = cell.statuses(run).unwrap_or_else(|| guesses(cast, run, test, *place, cell));
                changes.extend(values.into_iter().map(|patch| vec![patch]).enumerate());
            }
            changes.sort_by_key(|(rank, _)| *rank);
            if let Some(met) = self.try_changes(run, target, changes.into_iter().map(|(_, change)| change).take(10)) {
                return Some(met);
            }
        }
        let nodes: Vec<usize> = origins.iter().flat_map(|origins| origins.nodes.iter().take(6)).copied().collect();
        self.count_further(run, target, &nodes)
            .or_else(|| self.set_otherwise(run, target, &nodes))
            .or_else(|| nodes.iter().filter(|_| !target.is_near).find_map(|node| self.avoid(run, target, *node)))
    }

    /// A run that stops is taken only if no other meets the target.
    fn try_changes(&mut self, run: &Rc<Run>, target: Target, changes: impl Iterator<Item = Change>) -> Option<Rc<Run>> {
        let (mut stopping, mut lost) = (None, None);
        for change in changes {
            let Some(tried) = patched(run, &change).and_then(|case| self.attempt(case)) else { continue };
            match (target.is_met(self.cast, &tried), tried.is_clean() || !run.is_clean()) {
                (true, true) => return Some(tried),
                (true, false) => _ = stopping.get_or_insert(tried),
                _ if tried.find(target.key).is_none() => _ = lost.get_or_insert(tried),
                _ => {}
            }
        }
        stopping.or_else(|| self.regain(lost?, run, target).filter(|back| target.is_met(self.cast, back)))
    }

    /// Brings a run back to the target's decision, by the way that an earlier one took.
    pub(super) fn regain(&mut self, lost: Rc<Run>, earlier: &Rc<Run>, target: Target) -> Option<Rc<Run>> {
        self.follow(lost, earlier, earlier.find(target.key)?, false)
    }

    /// Makes `run` come to a decision of `model`, and with `has_outcome` go the same way there.
    pub(super) fn follow(
        &mut self,
        mut run: Rc<Run>,
        model: &Rc<Run>,
        end: usize,
        has_outcome: bool,
    ) -> Option<Rc<Run>> {
        for _ in 0..12 {
            let made: FxHashSet<_> = run.trace.decisions.iter().map(|made| (made.site, made.context)).collect();
            let mut way = model.trace.decisions[..=end].iter();
            let last = way.rposition(|decision| made.contains(&(decision.site, decision.context)))?;
            let (key, outcome) = (Key::of(&model.trace.decisions[last]), model.trace.decisions[last].outcome);
            let is_same = run.trace.decisions[run.find(key)?].outcome == outcome;
            if last == end && (is_same || !has_outcome) {
                return Some(run);
            } else if is_same || self.pursuit.left.contains(&(key, outcome)) {
                return None;
            }
            run = self.steer(&run, key, &|found| found == outcome)?;
        }
        None
    }

    /// Crosses a run with those in which an item reaches an output, until it does so here.
    fn show(&mut self, run: &Rc<Run>, field: FieldId) -> Option<Rc<Run>> {
        let models = self.showing.get(&field)?.clone();
        let is_shown = |tried: &Rc<Run>| {
            let wanted = run.trace.nodes.iter().filter(|node| node.field == Some(field)).map(|node| node.site);
            let (wanted, shown) = (wanted.collect::<FxHashSet<_>>(), tried.shown_nodes());
            tried.trace.nodes.iter().zip(shown).any(|(node, is_shown)| is_shown && wanted.contains(&node.site))
        };
        let pairs = models.iter().flat_map(|model| [(model, run), (run, model)]);
        pairs.into_iter().find_map(|(under, over)| self.attempt(under.case.beneath(&over.case)).filter(is_shown))
    }

    /// Tries other values for what the statement that stopped a run had read.
    fn mend(&mut self, run: &Rc<Run>) -> Option<Rc<Run>> {
        let (cast, end) = (self.cast, run.trace.reads.len());
        let cells = Origins::of(cast, run, end.saturating_sub(3)..end).cells;
        let values = |cell: &Cell| {
            palette(cast.page, cell, cell.bytes(run)).into_iter().take(3).map(|value| cell.patch(value)).collect()
        };
        let patches: Vec<Patch> =
            cells.iter().rev().flat_map(|cell| cell.statuses(run).unwrap_or_else(|| values(cell))).collect();
        patches.into_iter().find_map(|patch| self.attempt(patched(run, &[patch])?).filter(|tried| tried.is_clean()))
    }
}

fn target_of(run: &Run, decision: usize, test: usize) -> Target {
    let (decision, test) = (&run.trace.decisions[decision], &run.trace.tests[test]);
    Target { key: Key::of(decision), part: test.part, outcome: decision.outcome, holds: !test.holds, is_near: false }
}

fn sides(test: &Test) -> impl Iterator<Item = &Side> {
    [&test.left].into_iter().chain(if let TestKind::Compare(_, right) = &test.kind { Some(right) } else { None })
}

/// For input that reaches a side through functions or `STRING`: what the other side holds, and then the usual kinds.
fn guesses(cast: &Cast, run: &Run, test: &Test, place: usize, cell: &Cell) -> Vec<Patch> {
    let (page, now, all) = (cast.page, cell.bytes(run), sides(test).collect::<Vec<_>>());
    let mut values = Vec::new();
    if let (Some(own), Some(other)) = (all.get(place), all.get(1 - place))
        && cell.number().is_none()
        && !other.bytes.is_empty()
    {
        let trimmed = |bytes: &[u8]| bytes.iter().rposition(|byte| *byte != page.space()).map_or(0, |last| last + 1);
        let position = |part: &[u8], whole: &[u8]| whole.windows(part.len().max(1)).position(|window| window == part);
        let wanted = padded(page, &other.bytes, other.repeats, own.bytes.len().max(other.bytes.len()));
        if let Some(start) = position(now, &own.bytes) {
            values.push(wanted[start..start + now.len()].to_vec());
        } else if let Some(start) = position(&own.bytes[..trimmed(&own.bytes)], now).filter(|_| !other.repeats) {
            let rest = &now[start + trimmed(&own.bytes)..];
            values.push(padded(page, &[&now[..start], &wanted[..trimmed(&wanted)], rest].concat(), false, cell.size));
        }
        values.push(padded(page, &other.bytes, other.repeats, cell.size));
        values.dedup();
        // That only helps where the two are to be the same.
        values.retain(|_| own.bytes != other.bytes && own.number.is_none());
    }
    values.into_iter().chain(palette(page, cell, now)).map(|value| cell.patch(value)).collect()
}
