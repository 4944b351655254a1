//! Sends each request once its inputs are final, and takes in the replies.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use rustc_hash::FxHashSet;
use shallflow_dataflows::{Request, RequestKey, Scope, Tier};
use shallflow_model::{Error, ErrorKind, Result};
use shallflow_operators::Partition;

use super::{Reply, Session};
use crate::asking::Received;
use crate::board::{Stage, Task};

/// How long an observer may wait to be called.
pub(super) const PULSE: Duration = Duration::from_millis(50);

/// How far the requests of one stage have been answered.
#[derive(Debug, Clone, Copy)]
pub struct Progress {
    pub stage: Stage,
    pub done: usize,
    /// How many of those that are done came from a store.
    pub reused: usize,
    pub total: usize,
}

/// Is told of the progress of one stage after another, and may interrupt the wait.
pub type Observer<'a> = &'a mut dyn FnMut(Progress) -> ControlFlow<()>;

/// The answers done and reused in each stage whose end the observer has not been told of.
type Tallies = BTreeMap<Stage, (usize, usize)>;

impl Session {
    /// Answers requests until there are none, or until the observer interrupts. What is on its way then stays so.
    pub fn settle(&mut self, observer: Observer) -> Result<ControlFlow<()>> {
        let flow = self.answer_all(observer).inspect_err(|_| self.board.recall())?;
        if flow.is_continue() {
            for key in std::mem::take(&mut self.orphans) {
                if !self.board.is_wanted(key) {
                    self.forget(key);
                }
            }
            (self.memo, self.run.is_settled) = (Arc::default(), true);
        }
        Ok(flow)
    }

    fn answer_all(&mut self, observer: Observer) -> Result<ControlFlow<()>> {
        let mut tallies = Tallies::new();
        loop {
            self.send(Stage::Extract)?;
            // While the extractor is busy, a unit's old leaves wait for its new ones, so that the unchanged cancel.
            if self.board.open_count(Stage::Extract) == 0 || self.has_idle_slots() {
                while !self.updates.is_empty() {
                    self.step()?;
                }
                self.board.open_stages().collect::<Vec<_>>().into_iter().try_for_each(|stage| self.send(stage))?;
            }
            let earliest = self.board.open_stages().next();
            while let Some(ended) =
                tallies.first_entry().filter(|tally| earliest.is_none_or(|open| *tally.key() < open))
            {
                let (stage, (done, reused)) = ended.remove_entry();
                if observer(Progress { stage, done, reused, total: done }).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            let Some(stage) = earliest else { return Ok(ControlFlow::Continue(())) };
            let start = Instant::now();
            let flow = self.wait(stage, &mut tallies, observer)?;
            self.run.stages.add(stage.name(), start.elapsed());
            if flow.is_break() {
                return Ok(flow);
            }
        }
    }

    /// Takes in replies until the stage ends, or until the server has room for what they may have made ready.
    fn wait(&mut self, stage: Stage, tallies: &mut Tallies, observer: Observer) -> Result<ControlFlow<()>> {
        while let open @ 1.. = self.board.open_count(stage) {
            let (done, reused) = tallies.get(&stage).copied().unwrap_or_default();
            if observer(Progress { stage, done, reused, total: done + open }).is_break() {
                return Ok(ControlFlow::Break(()));
            }
            let Ok(reply) = self.replies.1.recv_timeout(PULSE) else {
                self.workers.iter_mut().try_for_each(|(workers, _)| workers.check())?;
                continue;
            };
            self.receive(reply, tallies)?;
            if self.has_idle_slots() {
                while let Ok(reply) = self.replies.1.try_recv() {
                    self.receive(reply, tallies)?;
                }
                break;
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn has_idle_slots(&self) -> bool {
        self.board.slots_taken() < self.plugs.slots
    }

    fn receive(&mut self, (stage, key, reply): Reply, tallies: &mut Tallies) -> Result<()> {
        if !self.board.is_sent(stage, key) {
            return Ok(());
        }
        let Received { answer, is_reused, declined, dropped } = reply?;
        self.answers.insert(key, answer, &mut self.updates)?;
        if let Some((reason, request)) = declined.zip(self.board.request(stage, key)) {
            self.declined.insert(key, format!("{} {}: {reason}", stage.name(), self.asker().subject(request)));
        }
        if let Some(request) = self.board.request(stage, key).filter(|_| !dropped.is_empty()) {
            let subject = self.asker().subject(request);
            self.dropped
                .insert(key, dropped.iter().map(|what| format!("{} {subject}: {what}", stage.name())).collect());
        }
        self.board.close(stage, key);
        let (done, reused) = tallies.entry(stage).or_default();
        (*done, *reused) = (*done + 1, *reused + usize::from(is_reused));
        stage.count(&mut self.run.computed).computed += u64::from(!is_reused);
        Ok(())
    }

    fn send(&mut self, stage: Stage) -> Result<()> {
        let start = Instant::now();
        let requests = self.ready(stage)?;
        if requests.is_empty() {
            return Ok(());
        }
        for batch in self.asker().batches(requests)? {
            for (index, (asked, &(key, _))) in self.asker().ask(&batch)?.into_iter().zip(&batch).enumerate() {
                let replies = self.replies.0.clone();
                let task = self.runtime.0.spawn(async move {
                    let reply = AssertUnwindSafe(asked).catch_unwind().await.unwrap_or_else(|_| Err(internal_fault()));
                    let _ = replies.send((stage, key, reply));
                });
                let takes_a_slot = index == 0 && stage.takes_a_slot();
                self.board.mark_sent(stage, key, Task { handle: task.abort_handle(), takes_a_slot });
            }
        }
        self.run.stages.add(stage.name(), start.elapsed());
        Ok(())
    }

    /// The unsent requests that no open one can change, so that what is paid for does not depend on timing.
    fn ready(&self, stage: Stage) -> Result<Vec<(RequestKey, Request)>> {
        let awaited: Vec<Stage> = self.board.open_stages().filter(|other| stage.awaits(*other)).collect();
        if awaited.is_empty() {
            return Ok(self.board.unsent(stage));
        }
        if !matches!(stage, Stage::Reduce(Tier::Unit | Tier::File)) {
            return Ok(Vec::new());
        }
        let mut unsettled = FxHashSet::default();
        for request in awaited.into_iter().flat_map(|stage| self.board.open_requests(stage)) {
            match request {
                Request::Extract(unit) => unsettled.extend(unit.members.iter().map(|(file, _)| *file)),
                Request::Entail(id) => _ = unsettled.insert(self.answers.locate(*id)?.1.record.file),
                other => unsettled.extend(summed_up_file(other)),
            }
        }
        let mut requests = self.board.unsent(stage);
        requests.retain(|(_, request)| summed_up_file(request).is_some_and(|file| !unsettled.contains(&file)));
        Ok(requests)
    }
}

pub(super) fn internal_fault() -> Error {
    Error::new(ErrorKind::Internal, "a request stopped on the internal fault above; nothing was published")
}

fn summed_up_file(request: &Request) -> Option<Partition> {
    let Request::Reduce(group) = request else { return None };
    match group.scope {
        Scope::Unit(file, _) | Scope::File(file) => Some(file),
        Scope::Subsystem(_) | Scope::System => None,
    }
}
