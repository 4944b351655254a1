//! Control flow between routines: what a range reaches, under which conditions, and whether it returns.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_model::{Action, Lines, Plumbing, StorageSet};

use super::conditions::{Conditions, MAX_FORKS, reached};
use super::draft::{DecisionDraft, Draft, Weight};
use super::guard::{Guard, TestId};
use super::ir::{Kind, Program, Range, Source};
use super::sequence::{DraftId, Messages};
use super::sketch::Sketch;
use super::status::Echoes;
use super::values::{Known, Point};
use super::walk::Walker;

/// Deeper calls are not followed from their caller, which then assumes that they may write anything.
const MAX_CALL_DEPTH: usize = 200;
/// A routine this small, with no rule of its own, is told where it is performed.
const MAX_INLINE_STEPS: usize = 3;

/// A way out of a routine, or a call in it.
#[derive(Debug, Clone)]
pub struct Transition<T> {
    pub to: T,
    pub guard: Guard,
    /// The tests that still hold as they were made, after any writes of a callee.
    pub current: Vec<TestId>,
    pub handles_fault: bool,
}

/// What the walk of one routine found. Guards count from the routine's start.
#[derive(Default)]
pub struct Walked {
    pub drafts: Vec<Draft>,
    pub decisions: Vec<DecisionDraft>,
    pub calls: Vec<Transition<Range>>,
    /// To a routine by GO TO, or with `None` over the routine's end.
    pub exits: Vec<Transition<Option<u32>>>,
    /// Where it ends the program for other reasons than a fault.
    pub halts: Vec<Guard>,
    pub aborts: bool,
    pub writes: StorageSet,
    /// What is known wherever control leaves it.
    pub end: Option<Point>,
    /// The runs of statements that control never gets to.
    pub dead: Vec<Lines>,
    pub messages: Messages,
    pub sketch: Sketch,
}

impl Walked {
    /// The routine that each exit leads to within `range`.
    pub fn successors(
        &self,
        own: u32,
        range: Range,
    ) -> impl DoubleEndedIterator<Item = (u32, &Transition<Option<u32>>)> {
        self.exits.iter().filter_map(move |exit| Some((exit.to.or((own != range.last).then_some(own + 1))?, exit)))
    }
}

/// What a caller needs to know of a range.
#[derive(Default)]
pub struct Summary {
    /// The routines that it reaches, in the order in which they run, each with the guard of its start.
    pub members: Vec<(u32, Guard)>,
    /// False when it led to a routine that was still being walked.
    pub is_complete: bool,
    pub returns: bool,
    pub may_halt: bool,
    pub aborts: bool,
    pub has_business: bool,
    /// All the business that it does is to read the next record.
    pub only_reads: bool,
    pub inline_steps: Vec<(Action, Weight)>,
    pub writes: StorageSet,
    pub flags: Vec<Known>,
    /// `None` when it may read any message.
    pub messages: Option<Messages>,
    pub current: Vec<TestId>,
}

pub struct Analysis<'a> {
    pub program: &'a Program,
    /// The routines with which the program starts.
    pub starts: FxHashSet<u32>,
    pub conditions: Conditions,
    pub echoes: Echoes,
    pub walked: Vec<Option<Rc<Walked>>>,
    pub summaries: FxHashMap<Range, Rc<Summary>>,
    /// The fields that some use named, and the ids of those that some use replaced by their value.
    pub named: StorageSet,
    pub replaced: FxHashSet<u32>,
    /// The ids of other fields whose known values some rule rests on.
    pub followed: FxHashSet<u32>,
    /// The statements that end the program after a fault.
    pub excused: FxHashSet<Source>,
    /// The drafts whose message a later one can replace before it is read.
    pub overwritten: FxHashSet<DraftId>,
    in_progress: Vec<u32>,
    /// For each routine, how many PERFORM statements span it.
    callers: Vec<i32>,
    /// For each routine, those that name it in a PERFORM or a GO TO, and the one that is seen to fall into it.
    pub sources: Vec<Vec<u32>>,
}

impl<'a> Analysis<'a> {
    pub fn new(program: &'a Program) -> Self {
        let mut callers = vec![0; program.routines.len() + 1];
        let mut sources = vec![Vec::<u32>::new(); program.routines.len()];
        let bodies = (0..).zip(&program.routines);
        for (index, statement) in bodies.flat_map(|(index, routine)| routine.body.iter().map(move |one| (index, one))) {
            statement.visit(&mut |inner| {
                if let Kind::Perform(Range { first: target, .. }) | Kind::GoTo(target) = inner.kind
                    && let Some(known) = sources.get_mut(target as usize)
                    && known.last() != Some(&index)
                {
                    known.push(index);
                }
                if let Kind::Perform(range) = inner.kind {
                    callers[range.first as usize] += 1;
                    callers[range.last.max(range.first) as usize + 1] -= 1;
                }
            });
        }
        (1..callers.len()).for_each(|index| callers[index] += callers[index - 1]);
        Self {
            program,
            starts: program.entries.iter().map(|entry| entry.first).collect(),
            conditions: Conditions::default(),
            echoes: Echoes::find(&program.routines),
            walked: vec![None; program.routines.len()],
            summaries: FxHashMap::default(),
            named: StorageSet::default(),
            replaced: FxHashSet::default(),
            followed: FxHashSet::default(),
            excused: FxHashSet::default(),
            overwritten: FxHashSet::default(),
            in_progress: Vec::new(),
            callers,
            sources,
        }
    }

    /// `None` for a routine that cannot be walked now, because the walk is inside it or too deep.
    fn walk(&mut self, routine: u32) -> Option<Rc<Walked>> {
        let index = routine as usize;
        if self.walked[index].is_none()
            && self.in_progress.len() < MAX_CALL_DEPTH
            && !self.in_progress.contains(&routine)
        {
            self.in_progress.push(routine);
            self.walked[index] = Some(Rc::new(Walker::walk(self, routine)));
            self.in_progress.pop();
        }
        self.walked[index].clone()
    }

    pub fn summary(&mut self, range: Range) -> Rc<Summary> {
        match self.summaries.get(&range) {
            Some(known) if known.is_complete || !self.in_progress.is_empty() => known.clone(),
            _ => {
                let summary = Rc::new(self.summarise(range));
                self.summaries.insert(range, summary.clone());
                summary
            }
        }
    }

    fn summarise(&mut self, range: Range) -> Summary {
        let Some(order) = self.reach(range) else {
            return Summary {
                returns: true,
                has_business: true,
                writes: StorageSet::everything(),
                ..Summary::default()
            };
        };
        for (routine, walked) in order.iter().filter(|(routine, _)| *routine != range.last) {
            let falls = walked.exits.iter().any(|exit| exit.to.is_none());
            if let Some(sources) =
                self.sources.get_mut(*routine as usize + 1).filter(|known| falls && !known.contains(routine))
            {
                sources.push(*routine);
            }
        }
        let members = self.entry_guards(range, &order);
        let normal = normal_members(range, &self.walked);
        let mut summary = Summary { is_complete: true, only_reads: true, ..Summary::default() };
        for ((routine, walked), (_, entry)) in order.iter().zip(&members) {
            let is_last = *routine == range.last;
            let runs_off = *routine as usize + 1 == self.program.routines.len() && !is_last;
            let falls = walked.exits.iter().any(|exit| exit.to.is_none());
            let guards = &mut self.conditions.guards;
            let is_normal_path = normal.contains(routine);
            summary.returns |= is_last && falls;
            summary.may_halt |= is_normal_path
                && (runs_off && falls || walked.halts.iter().any(|halt| guards.and(*entry, *halt) != Guard::NEVER));
            summary.aborts |= walked.aborts;
            summary.has_business |= is_normal_path && walked.drafts.iter().any(|draft| self.tells_business(draft));
            summary.only_reads &= walked.drafts.iter().all(|draft| draft.only_reads() || !self.tells_business(draft));
            summary.writes.add_all(&walked.writes);
        }
        summary.aborts &= !summary.returns && !summary.may_halt;
        summary.members = members;
        self.add_effects_of_lone_routine(range, &order, &mut summary);
        summary
    }

    /// A step that leads to an abend is never left out in silence.
    fn tells_business(&self, draft: &Draft) -> bool {
        let runs_step = |step: &(Action, Weight)| matches!(step, (Action::Run(_), Weight::IfSelected(Plumbing::Abend)));
        draft.is_business() || draft.context.is_none() && draft.steps.iter().any(runs_step)
    }

    /// Flags and small actions pass to the caller only from one routine, with nothing but exits after it.
    fn add_effects_of_lone_routine(&self, range: Range, order: &[(u32, Rc<Walked>)], summary: &mut Summary) {
        let mut working = order.iter().filter(|(routine, _)| !self.program.routines[*routine as usize].body.is_empty());
        let (Some((routine, walked)), None) = (working.next(), working.next()) else { return };
        if walked.successors(*routine, range).any(|(next, _)| next <= *routine) {
            return;
        }
        summary.messages = Some(walked.messages.clone());
        if let [only] = walked.drafts.as_slice()
            && !summary.has_business
            && only.rule.when.is_always()
            && only.steps.len() <= MAX_INLINE_STEPS
        {
            summary.inline_steps.clone_from(&only.steps);
        }
        // With a second caller, the same tests would stand for two different moments.
        if let Some(end) = walked.end.as_ref().filter(|_| self.callers[*routine as usize] == 1) {
            summary.flags = end.values.iter().filter(|known| known.is_flag()).cloned().collect();
            summary.current.clone_from(&end.current);
        }
    }

    /// The routines that `range` reaches, each after those that lead to it, loops apart.
    fn reach(&mut self, range: Range) -> Option<Vec<(u32, Rc<Walked>)>> {
        let (mut seen, mut order) = (FxHashSet::default(), Vec::new());
        let mut pending = vec![(range.first, false)];
        while let Some((routine, is_done)) = pending.pop() {
            if routine as usize >= self.walked.len() || !is_done && !seen.insert(routine) {
                continue;
            }
            let walked = self.walk(routine)?;
            if is_done {
                order.push((routine, walked));
                continue;
            }
            let mut successors: Vec<u32> = walked.successors(routine, range).map(|(next, _)| next).collect();
            successors.sort_unstable();
            pending.push((routine, true));
            pending.extend(successors.into_iter().map(|next| (next, false)));
        }
        order.reverse();
        Some(order)
    }

    fn entry_guards(&mut self, range: Range, order: &[(u32, Rc<Walked>)]) -> Vec<(u32, Guard)> {
        let position: FxHashMap<u32, usize> =
            order.iter().enumerate().map(|(at, (routine, _))| (*routine, at)).collect();
        // A loop that is entered in its middle reaches its head without the head's own guard.
        let mut side_entered = vec![false; order.len()];
        loop {
            let mut entries = vec![Guard::NEVER; order.len()];
            // Many ways into one routine can double the size of its guard with each one.
            let mut is_tangled = vec![false; order.len()];
            let mut is_settled = true;
            for (at, (routine, walked)) in order.iter().enumerate() {
                let summary = || reached(self.program, &self.sources, *routine);
                entries[at] = match at {
                    0 => Guard::ALWAYS,
                    _ if side_entered[at] || is_tangled[at] || entries[at] == Guard::NEVER => {
                        self.conditions.add(summary(), Vec::new()).1
                    }
                    _ => self.conditions.bounded(entries[at], summary),
                };
                for (next, exit) in walked.successors(*routine, range) {
                    let (Some(&to), guards) = (position.get(&next), &mut self.conditions.guards) else { continue };
                    let path = guards.and(entries[at], exit.guard);
                    if to > at {
                        let is_large = |guard| guards.has_more_forks(guard, MAX_FORKS);
                        is_tangled[to] = is_tangled[to] || is_large(entries[to]) || is_large(path);
                        if !is_tangled[to] {
                            entries[to] = guards.or(entries[to], path);
                        }
                    } else if !side_entered[to] && guards.and_not(path, entries[to]) != Guard::NEVER {
                        (side_entered[to], is_settled) = (true, false);
                    }
                }
            }
            if is_settled {
                return order.iter().map(|(routine, _)| *routine).zip(entries).collect();
            }
        }
    }
}

/// The members that control gets to without a fault.
pub fn normal_members(range: Range, walked: &[Option<Rc<Walked>>]) -> FxHashSet<u32> {
    let (mut normal, mut pending) = (FxHashSet::default(), vec![range.first]);
    while let Some(routine) = pending.pop() {
        if let Some(Some(walked)) = walked.get(routine as usize).filter(|_| normal.insert(routine)) {
            pending.extend(
                walked.successors(routine, range).filter(|(_, exit)| !exit.handles_fault).map(|(next, _)| next),
            );
        }
    }
    normal
}
