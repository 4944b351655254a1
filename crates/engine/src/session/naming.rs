//! Asks for names, which comes before the dataflow is fed.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Instant;

use shallflow_boundary::{Proposal, Proposals};
use shallflow_model::{Nameable, Result};

use super::dispatch::{PULSE, internal_fault};
use super::{Observer, Progress, Session};
use crate::board::{Stage, Task};

impl Session {
    pub fn takes_names(&self) -> bool {
        self.plugs.namer.is_some()
    }

    /// What becomes of the open ones among these terms, unless the observer interrupts.
    pub(crate) fn name(&mut self, terms: Arc<[Nameable]>, observer: Observer) -> Result<Option<Proposals>> {
        let Some(namer) = self.plugs.namer.clone() else { return Ok(Some(Proposals::default())) };
        let (start, total) = (Instant::now(), terms.iter().filter(|term| term.is_open()).count());
        let ((sender, replies), heard) = (channel(), Arc::new(AtomicUsize::new(0)));
        let (asked, counter) = (terms.clone(), heard.clone());
        let task = self.runtime.0.spawn(async move { _ = sender.send(namer.propose(&asked, &counter).await) });
        let _cancels_when_dropped = Task { handle: task.abort_handle(), takes_a_slot: false };
        let mut tell = |done| observer(Progress { stage: Stage::Name, done, reused: 0, total });
        let proposals = loop {
            // It is not over while a second ask is on its way.
            let done = heard.load(Ordering::Relaxed).min(total - 1);
            match replies.recv_timeout(PULSE) {
                Ok(proposals) => break proposals?,
                Err(RecvTimeoutError::Disconnected) => return Err(internal_fault()),
                Err(RecvTimeoutError::Timeout) if tell(done) == ControlFlow::Break(()) => return Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
            }
        };
        // The names are worth keeping whatever the observer now says, and it is asked again before long.
        let _ = tell(total);
        self.run.stages.add(Stage::Name.name(), start.elapsed());
        self.run.unnamed.clone_from(&proposals.declined);
        self.run.misnamed.extend(proposals.settled.iter().filter_map(|(index, proposal)| match proposal {
            Proposal::Refused(words, reason) => Some(format!("name {}: \"{words}\": {reason}", terms[*index].key())),
            _ => None,
        }));
        Ok(Some(proposals))
    }

    /// The requests for names that got no answer in this run, and the names that were refused.
    pub fn naming_faults(&self) -> (&[String], &[String]) {
        (&self.run.unnamed, &self.run.misnamed)
    }
}
