//! The requests that the dataflow has made, and which of them are still open.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use shallflow_artifacts::{Count, Requests};
use shallflow_dataflows::{Request, RequestKey, Tier};
use tokio::task::AbortHandle;

/// A kind of request. Its inputs come only from stages before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    /// It comes before the dataflow, which never asks for it.
    Name,
    Extract,
    Entail,
    Embed,
    Reduce(Tier),
    Compare,
}

impl Stage {
    pub(super) fn of(request: &Request) -> Self {
        match request {
            Request::Extract(_) => Self::Extract,
            Request::Entail(_) => Self::Entail,
            Request::Embed(_) => Self::Embed,
            Request::Reduce(group) => Self::Reduce(group.scope.tier()),
            Request::Compare(..) => Self::Compare,
        }
    }

    /// Whether answers of the other stage can change its requests.
    pub(super) fn awaits(self, other: Self) -> bool {
        match self {
            // A claim is judged as it stands, whatever else arrives.
            Self::Name | Self::Extract | Self::Entail => false,
            // No embedding changes, but a batch sent early would be half empty.
            Self::Embed => other < self,
            Self::Reduce(_) => other < self && other != Self::Embed,
            Self::Compare => other <= Self::Embed,
        }
    }

    /// Embeddings share their calls, so their number says nothing of how busy the server is.
    pub(super) fn takes_a_slot(self) -> bool {
        self != Self::Embed
    }

    /// Its name in `run-metadata.json`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Name => "name",
            Self::Extract => "extract",
            Self::Embed => "embed",
            Self::Reduce(_) => "reduce",
            Self::Entail | Self::Compare => "judge",
        }
    }

    pub(super) fn count(self, requests: &mut Requests) -> &mut Count {
        match self {
            Self::Name | Self::Extract => &mut requests.extract,
            Self::Embed => &mut requests.embed,
            Self::Reduce(_) => &mut requests.reduce,
            Self::Entail | Self::Compare => &mut requests.judge,
        }
    }
}

/// Dropping it cancels the request.
pub struct Task {
    pub handle: AbortHandle,
    /// Of the requests that share a call, only one does.
    pub takes_a_slot: bool,
}

impl Drop for Task {
    fn drop(&mut self) {
        self.handle.abort();
    }
}

#[derive(Default)]
struct Open {
    /// One answer serves them all.
    requests: BTreeSet<Request>,
    task: Option<Task>,
}

#[derive(Default)]
pub struct Board {
    /// How many requests have each key.
    wanted: FxHashMap<RequestKey, u32>,
    distinct: BTreeMap<Stage, u64>,
    open: BTreeMap<Stage, FxHashMap<RequestKey, Open>>,
    slots_taken: usize,
}

impl Board {
    pub fn insert(&mut self, key: RequestKey, request: Request, is_answered: bool) {
        let stage = Stage::of(&request);
        let count = self.wanted.entry(key).or_default();
        *count += 1;
        *self.distinct.entry(stage).or_default() += u64::from(*count == 1);
        if !is_answered {
            self.reopen(key, request);
        }
    }

    pub fn reopen(&mut self, key: RequestKey, request: Request) {
        self.open.entry(Stage::of(&request)).or_default().entry(key).or_default().requests.insert(request);
    }

    /// Returns whether it was the last with its key.
    pub fn retract(&mut self, key: RequestKey, request: &Request) -> bool {
        let stage = Stage::of(request);
        if let Some(open) = self.open.get_mut(&stage).and_then(|open| open.get_mut(&key)) {
            open.requests.remove(request);
        }
        if let Some(count @ 2..) = self.wanted.get_mut(&key) {
            *count -= 1;
            return false;
        }
        self.wanted.remove(&key);
        *self.distinct.entry(stage).or_default() -= 1;
        self.close(stage, key);
        true
    }

    pub fn close(&mut self, stage: Stage, key: RequestKey) {
        let Some(open) = self.open.get_mut(&stage) else { return };
        let task = open.remove(&key).and_then(|open| open.task);
        self.slots_taken -= usize::from(task.is_some_and(|task| task.takes_a_slot));
        if open.is_empty() {
            self.open.remove(&stage);
        }
    }

    /// False once it is answered, retracted or recalled.
    pub fn is_sent(&self, stage: Stage, key: RequestKey) -> bool {
        self.open.get(&stage).and_then(|open| open.get(&key)).is_some_and(|open| open.task.is_some())
    }

    pub fn request(&self, stage: Stage, key: RequestKey) -> Option<&Request> {
        self.open.get(&stage)?.get(&key)?.requests.first()
    }

    pub fn is_wanted(&self, key: RequestKey) -> bool {
        self.wanted.contains_key(&key)
    }

    /// The number of distinct requests in each stage, answered or not.
    pub fn totals(&self) -> impl Iterator<Item = (Stage, u64)> {
        self.distinct.iter().map(|(stage, total)| (*stage, *total))
    }

    /// The earliest first.
    pub fn open_stages(&self) -> impl Iterator<Item = Stage> {
        self.open.keys().copied()
    }

    pub fn open_requests(&self, stage: Stage) -> impl Iterator<Item = &Request> {
        self.open.get(&stage).into_iter().flat_map(FxHashMap::values).flat_map(|open| &open.requests)
    }

    /// How many requests are with the server or queued for it.
    pub fn slots_taken(&self) -> usize {
        self.slots_taken
    }

    pub fn open_count(&self, stage: Stage) -> usize {
        self.open.get(&stage).map_or(0, FxHashMap::len)
    }

    pub fn unsent(&self, stage: Stage) -> Vec<(RequestKey, Request)> {
        let unsent = self.open.get(&stage).into_iter().flatten().filter(|(_, open)| open.task.is_none());
        unsent.filter_map(|(key, open)| Some((*key, open.requests.first()?.clone()))).collect()
    }

    pub fn mark_sent(&mut self, stage: Stage, key: RequestKey, task: Task) {
        if let Some(open) = self.open.get_mut(&stage).and_then(|open| open.get_mut(&key)) {
            self.slots_taken += usize::from(task.takes_a_slot);
            self.slots_taken -= usize::from(open.task.replace(task).is_some_and(|earlier| earlier.takes_a_slot));
        }
    }

    /// Cancels all that is on its way. The requests stay open.
    pub fn recall(&mut self) {
        self.open.values_mut().flat_map(FxHashMap::values_mut).for_each(|open| open.task = None);
        self.slots_taken = 0;
    }
}
