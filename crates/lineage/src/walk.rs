//! Follows bytes along arrows and hops, nearest first.
//!
//! What goes down into a paragraph or a program comes up again only at the call by which it went down. Each way down
//! is walked once, whoever takes it, so the cost is polynomial however calls are nested. A way through a program
//! that needs one function code is not taken for a call that passes another.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_model::flow::{Arrow, Bytes, Crossing, Effect, End, NONE, Origin};

use crate::Atlas;
use crate::cases::{CallSite, Cases};
use crate::file::File;
use crate::hops::{Hop, Turn};
use crate::kinds::{EVERY_KIND, Kinds};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// To where a value goes.
    Forwards,
    /// To where it comes from.
    Backwards,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum At<'a> {
    Value(&'a File, u32),
    /// With a column, for a table.
    Store(u64, Option<&'a str>),
    /// Beyond a port that leads to nothing in the estate.
    End(&'a File, u32, End),
}

/// What has become of the bytes since the start. It is kept only on request, since it multiplies the states.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Trail {
    /// The bytes of the start that these are made of.
    pub seed: Bytes,
    /// The strongest so far.
    pub effect: Effect,
    pub has_forgotten: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct State<'a> {
    pub at: At<'a>,
    pub bytes: Bytes,
    pub trail: Trail,
    /// The way down by which it was reached, or `NONE`.
    context: u32,
    /// The job step that is running, or 0.
    step: u64,
    /// What the way so far asks of the parameters of the program that it is in.
    case: u32,
    /// At a store, the kinds of record by which it came.
    kinds: Kinds,
}

#[derive(Clone, Copy)]
pub struct Edge<'a> {
    pub from: u32,
    pub to: u32,
    pub turn: Turn,
    /// `None` for a hop.
    pub arrow: Option<&'a Arrow>,
}

/// What is taken up again when a call returns.
#[derive(Clone, Copy, PartialEq)]
struct Caller<'a> {
    context: u32,
    case: u32,
    /// `None` for a `PERFORM`.
    site: Option<CallSite<'a>>,
}

/// The calls that took one way down, and the states that want to come up from it.
#[derive(Default)]
struct Context<'a> {
    callers: FxHashMap<u64, Vec<Caller<'a>>>,
    exits: FxHashMap<u64, Vec<(Edge<'a>, State<'a>)>>,
}

pub struct Walk<'a> {
    atlas: Option<&'a Atlas>,
    pub direction: Direction,
    keeps_trail: bool,
    /// The seeds come first.
    pub states: Vec<State<'a>>,
    pub seeds: usize,
    /// The states, nearest first.
    pub order: Vec<u32>,
    /// In the order of their starts.
    pub edges: Vec<Edge<'a>>,
    /// It reached its limit.
    pub is_cut: bool,
    indexes: FxHashMap<State<'a>, u32>,
    entries: FxHashMap<State<'a>, u32>,
    contexts: Vec<Context<'a>>,
    pending: VecDeque<u32>,
    cases: Cases<'a>,
    /// The cases that a caller of a context is known to meet.
    met: FxHashSet<(u32, u32)>,
    /// What no caller so far can reach. A later one may.
    waiting: Vec<(Edge<'a>, State<'a>)>,
}

impl<'a> Walk<'a> {
    /// Without an atlas it stays inside the file. It follows values, and not decisions.
    pub fn new(
        atlas: Option<&'a Atlas>,
        direction: Direction,
        seeds: impl Iterator<Item = (At<'a>, Bytes)>,
        keeps_trail: bool,
        limit: usize,
    ) -> Self {
        let (states, order, edges, indexes, entries, contexts, pending, cases, met, waiting) = Default::default();
        let mut walk = Self {
            atlas,
            direction,
            keeps_trail,
            states,
            seeds: 0,
            order,
            edges,
            is_cut: false,
            indexes,
            entries,
            contexts,
            pending,
            cases,
            met,
            waiting,
        };
        for (at, bytes) in seeds {
            let trail = Trail {
                seed: if keeps_trail { bytes } else { Bytes::default() },
                effect: Effect::Copies,
                has_forgotten: false,
            };
            let case = walk.case_at(at);
            walk.reach(State { at, bytes, trail, context: NONE, step: 0, case, kinds: EVERY_KIND });
        }
        walk.seeds = walk.states.len();
        while !walk.pending.is_empty() {
            while let Some(index) = walk.pending.pop_front() {
                walk.is_cut |= walk.states.len() > limit;
                walk.order.push(index);
                if !walk.is_cut {
                    walk.leave(index);
                }
            }
            std::mem::take(&mut walk.waiting).into_iter().for_each(|(edge, state)| walk.arrive(edge, state));
        }
        walk.edges.sort_by_key(|edge| edge.from);
        walk
    }

    fn reach(&mut self, state: State<'a>) -> u32 {
        *self.indexes.entry(state).or_insert_with(|| {
            let index = self.states.len() as u32;
            self.states.push(state);
            let is_no_step =
                matches!(state.at, At::Value(file, value) if file.flow.values[value as usize].origin != Origin::Stored);
            if is_no_step {
                self.pending.push_front(index)
            } else {
                self.pending.push_back(index)
            }
            index
        })
    }

    fn leave(&mut self, index: u32) {
        let (state, is_forwards) = (self.states[index as usize], self.direction == Direction::Forwards);
        match (state.at, self.atlas) {
            (At::Value(file, value), atlas) => {
                match is_forwards {
                    true => file.arrows_from(value).for_each(|arrow| self.follow(index, file, arrow)),
                    false => file.arrows_to(value).iter().for_each(|arrow| self.follow(index, file, arrow)),
                }
                if let (Some(atlas), Origin::Port(_)) = (atlas, file.flow.values[value as usize].origin) {
                    let ports = file.ports_of(value).iter().filter(|port| port.is_outward == is_forwards);
                    ports.flat_map(|port| atlas.hops(file, *port)).for_each(|hop| self.hop(index, hop));
                }
            }
            (At::Store(store, column), Some(atlas)) => {
                atlas.store_hops(store, column, self.direction).into_iter().for_each(|hop| self.hop(index, hop))
            }
            _ => {}
        }
    }

    fn follow(&mut self, from: u32, file: &'a File, arrow: &'a Arrow) {
        let (mut state, is_forwards) = (self.states[from as usize], self.direction == Direction::Forwards);
        let (next, near) = if is_forwards { (arrow.to, arrow.source) } else { (arrow.from, arrow.target) };
        let Some(taken) = state.bytes.overlap(near).filter(|_| arrow.effect != Effect::Decides) else { return };
        let turn = match (arrow.crossing, is_forwards) {
            (Crossing::None, _) => Turn::Straight,
            (Crossing::Enters(call), true) | (Crossing::Returns(call), false) => Turn::Down(call.into()),
            (Crossing::Enters(call), false) | (Crossing::Returns(call), true) => Turn::Up(call.into()),
            (Crossing::Lasts, _) if !file.is_called_again(self.atlas) => return,
            (Crossing::Forgets | Crossing::Lasts, _) => Turn::Forget,
        };
        if self.keeps_trail {
            state.narrow(taken);
            state.trail.effect = state.trail.effect.max(arrow.effect);
        }
        let Some(bytes) = (if is_forwards { arrow.forwards(taken) } else { arrow.backwards(taken) }) else { return };
        self.go(
            Edge { from, to: NONE, turn, arrow: Some(arrow) },
            State { at: At::Value(file, next), bytes, ..state },
            None,
        );
    }

    fn hop(&mut self, from: u32, Hop { to, window, turn, step, kinds, call }: Hop<'a>) {
        let mut state = self.states[from as usize];
        let is_open = (state.step == 0 || step == 0 || state.step == step) && state.kinds & kinds != 0;
        let Some(bytes) = state.bytes.overlap(window).filter(|_| is_open) else { return };
        state.kinds = if matches!(to, At::Store(..)) { kinds } else { EVERY_KIND };
        if self.keeps_trail {
            state.narrow(bytes);
        }
        let step = match (state.at, to) {
            (_, At::Store(..)) => 0,
            (At::Store(..), _) => step,
            _ => state.step,
        };
        self.go(Edge { from, to: NONE, turn, arrow: None }, State { at: to, bytes, step, ..state }, call);
    }

    fn go(&mut self, edge: Edge<'a>, mut next: State<'a>, site: Option<CallSite<'a>>) {
        let own = next.context;
        match edge.turn {
            Turn::Forget => {
                (next.context, next.case, next.trail.has_forgotten) =
                    (NONE, 0, self.keeps_trail && self.atlas.is_none())
            }
            Turn::Down(call) => {
                let caller = Caller { context: own, case: site.map_or(0, |_| std::mem::take(&mut next.case)), site };
                next.context = *self.entries.entry(State { context: NONE, ..next }).or_insert_with(|| {
                    self.contexts.push(Context::default());
                    self.contexts.len() as u32 - 1
                });
                let context = &mut self.contexts[next.context as usize];
                let callers = context.callers.entry(call).or_default();
                if !callers.contains(&caller) {
                    callers.push(caller);
                    for (edge, exit) in context.exits.get(&call).cloned().unwrap_or_default() {
                        self.come_up(edge, exit, caller);
                    }
                }
            }
            Turn::Up(call) => {
                let Some(case) = self.through(next.case, site) else { return };
                next.case = case;
                if let Some(context) = self.contexts.get_mut(own as usize) {
                    context.exits.entry(call).or_default().push((edge, next));
                    let callers = context.callers.get(&call).cloned().unwrap_or_default();
                    return callers.into_iter().for_each(|caller| self.come_up(edge, next, caller));
                }
            }
            Turn::Straight => {}
        }
        self.arrive(edge, next);
    }

    fn come_up(&mut self, edge: Edge<'a>, exit: State<'a>, caller: Caller) {
        if let Some(case) = self.cases.both(exit.case, caller.case) {
            self.arrive(edge, State { context: caller.context, case, ..exit });
        }
    }

    fn arrive(&mut self, edge: Edge<'a>, state: State<'a>) {
        let own = self.case_at(state.at);
        let Some(case) = self.cases.both(state.case, own) else { return };
        if !self.is_met(case, state.context) {
            return self.waiting.push((edge, state));
        }
        let to = self.reach(State { case, ..state });
        if self.atlas.is_some() {
            self.edges.push(Edge { to, ..edge });
        }
    }

    /// A summary holds for every caller, and so knows no cases.
    fn case_at(&mut self, at: At) -> u32 {
        match (at, self.atlas) {
            (At::Value(file, value), Some(_)) => self.cases.of(file, value),
            _ => 0,
        }
    }

    fn through(&mut self, case: u32, site: Option<CallSite<'a>>) -> Option<u32> {
        site.zip(self.atlas).map_or(Some(case), |(site, atlas)| self.cases.through(case, site, atlas))
    }

    /// Whether some chain of the calls that took this way down can meet a case.
    fn is_met(&mut self, case: u32, context: u32) -> bool {
        if case == 0 || context == NONE || self.met.contains(&(case, context)) {
            return true;
        }
        let (mut seen, mut pending) = (FxHashSet::default(), vec![(case, context)]);
        while let Some(inner) = pending.pop() {
            if inner.0 == 0 || inner.1 == NONE || self.met.contains(&inner) {
                self.met.insert((case, context));
                return true;
            }
            for caller in Vec::from_iter(self.contexts[inner.1 as usize].callers.values().flatten().copied()) {
                let outer = self.through(inner.0, caller.site).and_then(|outer| self.cases.both(outer, caller.case));
                pending.extend(outer.map(|outer| (outer, caller.context)).filter(|outer| seen.insert(*outer)));
            }
        }
        false
    }

    pub fn edges_from(&self, state: u32) -> &[Edge<'a>] {
        crate::file::having(&self.edges, state, |edge| edge.from)
    }
}

impl State<'_> {
    /// Only these of its bytes go on.
    fn narrow(&mut self, taken: Bytes) {
        if self.trail.effect == Effect::Copies {
            self.trail.seed = taken.moved(self.bytes.start, self.trail.seed.start);
        }
    }
}

impl File {
    /// Whether what it leaves in its storage can meet a later call. A job step runs its program once.
    pub(crate) fn is_called_again(&self, atlas: Option<&Atlas>) -> bool {
        match atlas {
            Some(atlas) => atlas
                .calls_into(self, None)
                .any(|(caller, call)| caller.step_key(caller.flow.calls[call as usize].owner).is_none()),
            None => self.flow.doors.len() > 1 || !self.ports_at(End::Parameter(0, 0), false).is_empty(),
        }
    }
}
