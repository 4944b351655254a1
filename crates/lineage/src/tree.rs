//! A walk as a tree of steps. A step is a statement that gives a field its value, a store, or the end of a trail;
//! what only carries the bytes along as part of a record is told as the way to the next step.

#![allow(clippy::mutable_key_type, reason = "a file is hashed and compared by its key alone")]

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use shallflow_model::flow::{Bytes, Effect, End, Medium, NONE, Origin};
use shallflow_model::{Text, tidy};

use crate::Atlas;
use crate::answer::Rules;
use crate::file::File;
use crate::hops::Turn;
use crate::stores::noun;
use crate::walk::{At, Direction, Walk};

/// Once the ways between steps have taken so many visits, each state is visited only once more, and `also` stays short.
const MOST_VISITS: usize = 500_000;
const BLANKS: [&str; 6] = ["SPACES", "ZERO", "LOW-VALUES", "0", "' '", "''"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// What was asked about.
    Subject,
    Field,
    Store,
    Screen,
    /// A terminal, printed output, the clock or the system.
    Outside,
    /// The trail ends at something that was not read or not found.
    Unresolved,
    Constant,
    /// Spaces, zeros or nothing at all.
    Blank,
}

#[derive(Debug, Clone, Serialize)]
pub struct Step {
    /// The index of the step nearer to the subject.
    pub parent: Option<usize>,
    pub depth: u32,
    pub kind: Kind,
    pub name: Text,
    /// For a store or a screen, the field that is there. For a constant, its value.
    pub detail: Option<Text>,
    pub program: Option<Text>,
    pub verb: Option<Text>,
    pub file_path: Option<Text>,
    pub line: Option<u32>,
    pub requirements: Vec<Text>,
    /// The calls, reads and writes between its parent and it.
    pub via: Vec<Text>,
    /// The steps that it also leads to, which stand under another.
    pub also: Vec<usize>,
    /// The fields that the nearest tests of its statement read.
    pub decided_by: Vec<Text>,
    pub note: Option<String>,
}

impl Step {
    pub fn new(kind: Kind, name: Text) -> Self {
        let (parent, depth, detail, program, verb, file_path, line, requirements, via, also, decided_by, note) =
            Default::default();
        Self {
            parent,
            depth,
            kind,
            name,
            detail,
            program,
            verb,
            file_path,
            line,
            requirements,
            via,
            also,
            decided_by,
            note,
        }
    }
}

/// The same step, whatever the call or the job step by which it is reached.
type Identity<'a> = (At<'a>, Bytes);

struct Builder<'a, 'w> {
    atlas: &'a Atlas,
    walk: &'w Walk<'a>,
    rules: Rules<'w>,
    steps: Vec<Step>,
    identities: Vec<Option<Identity<'a>>>,
    states: FxHashMap<Identity<'a>, Vec<u32>>,
    placed: FxHashMap<Identity<'a>, usize>,
    /// For each state, the last step from which it was passed through.
    passed: Vec<usize>,
    visits: usize,
}

pub fn steps<'a>(atlas: &'a Atlas, walk: &Walk<'a>, root: Step, rules: Rules) -> Vec<Step> {
    let identities: Vec<_> = (0..walk.states.len()).map(|state| identity(walk, state)).collect();
    let mut states: FxHashMap<Identity, Vec<u32>> = FxHashMap::default();
    identities
        .iter()
        .zip(0..)
        .filter_map(|(it, state)| Some(((*it)?, state)))
        .for_each(|(it, state)| states.entry(it).or_default().push(state));
    let (placed, passed) = (FxHashMap::default(), vec![usize::MAX; walk.states.len()]);
    let mut builder = Builder { atlas, walk, rules, steps: vec![root], identities, states, placed, passed, visits: 0 };
    let mut pending = VecDeque::from([(0, (0..walk.seeds as u32).collect())]);
    while let Some((step, starts)) = pending.pop_front() {
        pending.extend(builder.expand(step, starts));
    }
    builder.steps
}

fn identity<'a>(walk: &Walk<'a>, index: usize) -> Option<Identity<'a>> {
    let (state, is_seed) = (&walk.states[index], index < walk.seeds);
    match state.at {
        At::Value(..) if is_seed && walk.direction == Direction::Forwards => None,
        At::Store(..) if is_seed => None,
        At::Value(file, value) => match file.flow.values[value as usize].origin {
            Origin::Stored if !file.only_carries(value, state.bytes) => Some((state.at, Bytes::ALL)),
            Origin::Initial if file.arrows_to(value).is_empty() => Some((state.at, state.bytes)),
            _ => None,
        },
        At::Store(_, Some(_)) => Some((state.at, Bytes::ALL)),
        At::Store(..) | At::End(..) => Some((state.at, state.bytes)),
    }
}

impl File {
    /// Whether a statement moves these bytes only as part of a record or an argument.
    pub(crate) fn only_carries(&self, value: u32, bytes: Bytes) -> bool {
        let stored = self.flow.values[value as usize];
        let is_part = bytes != stored.bytes || self.field(stored.field).is_some_and(|field| field.coding.is_none());
        let mut sources = self.arrows_to(value).iter().filter(|arrow| arrow.effect != Effect::Decides);
        match (sources.next(), sources.all(|arrow| arrow.effect == Effect::Copies)) {
            (Some(first), true) if first.effect == Effect::Copies => {
                let is_passed = self.ports_of(first.from).iter().any(|port| !matches!(port.end, End::Channel(_)));
                is_passed || is_part && self.site_of(value).is_some_and(|site| &*site.verb != "STRING")
            }
            _ => false,
        }
    }
}

impl<'a> Builder<'a, '_> {
    /// Adds the steps that follow one, and returns each with its states.
    fn expand(&mut self, parent: usize, starts: Vec<u32>) -> Vec<(usize, Vec<u32>)> {
        // Each state that was passed, the index here of the one before it, and the turn between them.
        let mut way: Vec<(u32, usize, Turn)> =
            starts.into_iter().map(|state| (state, usize::MAX, Turn::Straight)).collect();
        let (mut next, mut met) = (0, FxHashSet::default());
        // The pieces of one field that lie in one store are one step. Each is listed with its index in the way.
        let mut pieces: FxHashMap<At, Vec<(Identity, usize)>> = FxHashMap::default();
        while let Some(&(state, before, _)) = way.get(next) {
            let identity = self.identities[state as usize].filter(|_| parent == 0 || before != usize::MAX);
            let last = self.passed[state as usize];
            match identity {
                Some(identity) if met.insert(identity) => match self.placed.get(&identity) {
                    Some(step) => self.steps[parent].also.extend(Some(*step).filter(|step| *step != parent)),
                    None => pieces.entry(identity.0).or_default().push((identity, next)),
                },
                None if last != parent && (last == usize::MAX || self.visits < MOST_VISITS) => {
                    (self.passed[state as usize], self.visits) = (parent, self.visits + 1);
                    way.extend(self.walk.edges_from(state).iter().map(|edge| (edge.to, next, edge.turn)));
                }
                _ => {}
            }
            next += 1;
        }
        tidy(&mut self.steps[parent].also);
        let mut found = Vec::new();
        for mut pieces in pieces.into_values() {
            pieces.sort_by_key(|((_, bytes), _)| *bytes);
            let mut end = pieces[0].0.1.end;
            let mut joined: Vec<Vec<(Identity, usize)>> = vec![Vec::new()];
            for piece in pieces {
                let (bytes, is_first) = (piece.0.1, joined[0].is_empty());
                if !is_first && (bytes.start > end || bytes.start == end && !self.is_one_field(&way, piece.1, end)) {
                    joined.push(Vec::new());
                }
                end = end.max(bytes.end);
                joined.last_mut().into_iter().for_each(|last| last.push(piece));
            }
            for pieces in joined {
                let bytes =
                    Bytes { start: pieces[0].0.1.start, end: pieces.iter().map(|it| it.0.1.end).max().unwrap_or(0) };
                let nearest = pieces.iter().map(|it| it.1).min().unwrap_or(0);
                found.push((self.describe(pieces[0].0, bytes, &way, nearest), nearest, pieces));
            }
        }
        let order = |(step, nearest, _): &(Step, usize, _)| {
            (step.kind.max(Kind::Unresolved), step.file_path.clone(), step.line, step.name.clone(), *nearest)
        };
        found.sort_by_cached_key(order);
        let depth = self.steps[parent].depth + 1;
        let add = |(step, _, pieces): (Step, usize, Vec<(Identity<'a>, usize)>)| {
            self.placed.extend(pieces.iter().map(|(identity, _)| (*identity, self.steps.len())));
            self.steps.push(Step { parent: Some(parent), depth, ..step });
            (self.steps.len() - 1, pieces.iter().flat_map(|(identity, _)| &self.states[identity]).copied().collect())
        };
        found.into_iter().map(add).collect()
    }

    /// Whether the bytes on both sides of a border are of one field, for the port by which the way came to a store.
    fn is_one_field(&self, way: &[(u32, usize, Turn)], last: usize, border: u32) -> bool {
        match way.get(way[last].1).map(|(state, ..)| self.walk.states[*state as usize].at) {
            Some(At::Value(file, value)) => file.leaves_of(value, Bytes::at(border.saturating_sub(1), 2)).len() <= 1,
            _ => true,
        }
    }

    fn describe(&self, identity: Identity<'a>, bytes: Bytes, way: &[(u32, usize, Turn)], last: usize) -> Step {
        let mut path: Vec<_> =
            std::iter::successors(Some(way[last]), |(_, before, _)| way.get(*before).copied()).collect();
        path.reverse();
        let state = |index: u32| self.walk.states[index as usize];
        let before = path.len().checked_sub(2).map(|at| state(path[at].0));
        let (mut step, made) = match (identity.0, before.map(|it| it.at)) {
            (At::Value(file, value), _) => {
                let all = self.states[&identity].iter().map(|it| state(*it).bytes);
                let bytes =
                    all.reduce(|a, b| Bytes { start: a.start.min(b.start), end: a.end.max(b.end) }).unwrap_or_default();
                (self.statement(file, value, bytes), Some((file, value)))
            }
            (At::Store(store, column), Some(At::Value(file, value))) => {
                (self.store(store, column, file.name_for(&file.leaves_of(value, bytes))), Some((file, value)))
            }
            (At::Store(store, column), _) => (self.store(store, column, None), None),
            (At::End(file, value, end), _) => (self.end(file, value, end, bytes), Some((file, value))),
        };
        if let Some((file, value)) = made {
            step.program = file.owner_of(value).map(|owner| file.owner_name(owner).clone());
            if let Some(site) = file.site_of(value) {
                (step.verb, step.file_path, step.line) =
                    (Some(site.verb.clone()), Some(file.path_at(site.path).clone()), Some(site.line));
                step.requirements = (self.rules)(&file.path, file.path_at(site.path), site.line);
            }
            if self.walk.direction == Direction::Backwards {
                let names = file.deciders(value).into_iter().filter_map(|arrow| file.at(arrow.read_as).name.clone());
                step.decided_by = names.collect();
                tidy(&mut step.decided_by);
            }
        }
        // A call that the bytes only went into and came out of is no part of the way.
        let mut via: Vec<(Turn, Text)> = Vec::new();
        for pair in path.windows(2) {
            let (from, (to, turn)) = (state(pair[0].0).at, (state(pair[1].0).at, pair[1].2));
            let is_port = |file: &File, value: u32| matches!(file.flow.values[value as usize].origin, Origin::Port(_));
            let told = |file: &File, value: u32, between: &str, name: &Text| {
                let verb = file.site_of(value).map_or("", |site| &site.verb);
                (turn, Text::from(format!("{verb} {between}{name}")))
            };
            let owner = |file: &'a File, value: u32| file.owner_name(file.owner_of(value).unwrap_or(NONE));
            match (from, to, turn) {
                (At::Store(..), At::Value(file, value), _) => via.push(told(file, value, "in ", owner(file, value))),
                (At::Value(one, first), At::Value(other, second), Turn::Down(_) | Turn::Up(_) | Turn::Forget)
                    if is_port(one, first) && is_port(other, second) =>
                {
                    let is_caller = one.ports_of(first).iter().any(|port| matches!(port.end, End::Argument(..)));
                    match (via.last(), turn) {
                        (Some((Turn::Down(_), _)), Turn::Up(_)) => _ = via.pop(),
                        _ if is_caller => via.push(told(one, first, "", owner(other, second))),
                        _ => via.push(told(other, second, "in ", owner(other, second))),
                    }
                }
                _ => {}
            }
        }
        Step { via: via.into_iter().map(|(_, text)| text).collect(), ..step }
    }

    fn statement(&self, file: &File, value: u32, bytes: Bytes) -> Step {
        let (leaves, made) = (file.leaves_of(value, bytes), file.flow.values[value as usize]);
        let unnamed = || match bytes.end < Bytes::ALL.end / 2 && file.flow.fields.is_empty() {
            true => format!("bytes {} to {}", bytes.start + 1, bytes.end).into(),
            false => "a value".into(),
        };
        let mut step = Step::new(Kind::Field, file.name_for(&leaves).unwrap_or_else(unnamed));
        if made.origin == Origin::Initial {
            // The bytes may have their value under another name, which this one redefines or lies in.
            let with_value = leaves
                .iter()
                .flat_map(|(leaf, _)| file.ancestry(*leaf))
                .map(|it| file.at(it))
                .find(|it| it.value.is_some());
            let field = with_value.or(leaves.first().map(|(leaf, _)| file.at(*leaf)));
            step.detail = with_value.map(|it| {
                if leaves.len() > 1 && it.coding.is_some() {
                    "several".into()
                } else {
                    it.value.clone().unwrap_or_default()
                }
            });
            (step.file_path, step.line) = field.map(|it| (file.path_at(it.path).clone(), it.line)).unzip();
            step.verb = Some(if with_value.is_some() { "VALUE" } else { "not yet set" }.into());
        } else {
            step.detail = file.site_of(value).and_then(|site| site.constant.clone());
        }
        if file.arrows_to(value).iter().all(|arrow| arrow.effect == Effect::Decides || arrow.backwards(bytes).is_none())
        {
            let is_cleared =
                made.origin == Origin::Initial || file.site_of(value).is_some_and(|site| &*site.verb == "INITIALIZE");
            let is_blank = step.detail.as_deref().map_or(is_cleared, |text| BLANKS.contains(&text));
            step.kind = if is_blank { Kind::Blank } else { Kind::Constant };
        }
        step
    }

    fn store(&self, store: u64, column: Option<&str>, field: Option<Text>) -> Step {
        let name = self.atlas.store_name(store);
        let is_end = self.walk.direction == Direction::Backwards
            && self.atlas.store_hops(store, column, Direction::Backwards).is_empty();
        let told = match (name.medium, column) {
            (Medium::Spool, _) => name.name.to_string(),
            (_, Some(column)) => format!("column {}.{column}", name.name),
            (medium, None) => format!("{} {}", noun(medium), name.name),
        };
        let kind = match name.medium {
            Medium::Spool => Kind::Outside,
            _ if name.note.is_some() && name.scope.is_some() => Kind::Unresolved,
            _ => Kind::Store,
        };
        let note = name.note.or((is_end && kind == Kind::Store).then(|| "nothing in the estate writes it".to_owned()));
        Step { detail: field.filter(|_| column.is_none()), note, ..Step::new(kind, told.into()) }
    }

    fn end(&self, file: &File, value: u32, end: End, bytes: Bytes) -> Step {
        let (kind, name) = self.atlas.end_name(file, end, self.walk.direction);
        Step { detail: file.name_for(&file.leaves_of(value, bytes)), ..Step::new(kind, name.into()) }
    }
}

impl Atlas {
    /// What lies beyond a port that leads to nothing in the estate.
    pub(crate) fn end_name(&self, file: &File, end: End, direction: Direction) -> (Kind, String) {
        match end {
            End::Channel(channel) => {
                let channel = &file.flow.channels[channel as usize];
                let name = &channel.name;
                match channel.medium {
                    Medium::Map if name.is_empty() => {
                        (Kind::Screen, format!("screen named by {}", channel.alias.as_deref().unwrap_or("a field")))
                    }
                    Medium::Map => (Kind::Screen, format!("screen {name}")),
                    Medium::Unread => (Kind::Unresolved, format!("not read: {name}")),
                    Medium::Clock => (Kind::Outside, "the clock".to_owned()),
                    Medium::Terminal if direction == Direction::Forwards => {
                        (Kind::Outside, "displayed output".to_owned())
                    }
                    Medium::Terminal => (Kind::Outside, "terminal input".to_owned()),
                    _ => (Kind::Outside, format!("the system ({name})")),
                }
            }
            End::Argument(call, _) => {
                let call = &file.flow.calls[call as usize];
                let noun = if call.is_transaction { "transaction" } else { "program" };
                let is_missing = |(_, key): &(&Text, u64)| self.callees.starting(&[file.key, *key]).next().is_none();
                let missing: Vec<&str> =
                    call.names.iter().zip(file.callee_keys(call)).filter(is_missing).map(|(name, _)| &**name).collect();
                match &call.holder {
                    Some(holder) => (Kind::Unresolved, format!("a {noun} whose name is in {holder} at run time")),
                    None => (Kind::Unresolved, format!("{noun} {}, which was not read", missing.join(" or "))),
                }
            }
            End::Parameter(door, _) => {
                let mut steps: Vec<&str> = self
                    .calls_into(file, Some(door))
                    .filter_map(|(caller, call)| {
                        let owner = caller.flow.calls[call as usize].owner;
                        caller.step_key(owner).map(|_| &**caller.owner_name(owner))
                    })
                    .collect();
                tidy(&mut steps);
                match steps.is_empty() {
                    true => (
                        Kind::Unresolved,
                        format!("a caller of {} outside the estate", file.flow.doors[door as usize].name),
                    ),
                    false => (Kind::Outside, format!("the PARM of {}", steps.join(", "))),
                }
            }
        }
    }
}
