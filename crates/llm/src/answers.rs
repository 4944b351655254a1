//! The store as requests use it: one asker at a time for each key, so that nothing is paid for twice.

use std::sync::{Arc, Mutex, Weak};

use rustc_hash::FxHashMap;
use shallflow_boundary::{Answer, Declined};
use shallflow_model::{Error, ErrorKind, Result};
use tokio::sync::{Mutex as Turn, OwnedMutexGuard};

use super::{AnswerKey, AnswerStore, lock};

/// Why a request has no answer.
#[derive(Debug, Clone)]
pub enum Failure {
    /// The run cannot go on.
    Stop(Error),
    Declined(String),
    /// The prompt or the reply does not fit. A part of the work may.
    TooLong(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Stop(error)
    }
}

pub type Outcome<T> = std::result::Result<T, Failure>;

/// An outcome in the boundary's terms.
pub fn settle<T>(outcome: Outcome<T>) -> Result<std::result::Result<T, Declined>> {
    match outcome {
        Ok(answer) => Ok(Ok(answer)),
        Err(Failure::Stop(error)) => Err(error),
        Err(Failure::Declined(reason) | Failure::TooLong(reason)) => Ok(Err(Declined(reason))),
    }
}

/// The answers to the parts of one piece of work, as one. A fault that stops the run outranks any other.
pub fn joined<T>(parts: Vec<Outcome<Answer<Vec<T>>>>) -> Outcome<Answer<Vec<T>>> {
    if let Some(Err(stop)) = parts.iter().find(|part| matches!(part, Err(Failure::Stop(_)))) {
        return Err(stop.clone());
    }
    let mut whole = Answer::new(Vec::new(), true);
    for part in parts {
        let part = part?;
        whole.value.extend(part.value);
        whole.dropped.extend(part.dropped);
        whole.is_reused &= part.is_reused;
    }
    Ok(whole)
}

pub struct Answers {
    pub store: Arc<dyn AnswerStore>,
    turns: Mutex<FxHashMap<AnswerKey, Weak<Turn<()>>>>,
}

impl Answers {
    pub fn new(store: Arc<dyn AnswerStore>) -> Self {
        Self { store, turns: Mutex::default() }
    }

    /// Waits until no other request has this key. Hold the guard until the answer is stored.
    pub async fn turn(&self, key: AnswerKey) -> OwnedMutexGuard<()> {
        let turn = {
            let mut turns = lock(&self.turns);
            if turns.len() == turns.capacity() {
                turns.retain(|_, turn| turn.strong_count() > 0);
                let waiting = turns.len();
                turns.reserve(waiting);
            }
            let turn = turns.get(&key).and_then(Weak::upgrade).unwrap_or_default();
            turns.insert(key, Arc::downgrade(&turn));
            turn
        };
        turn.lock_owned().await
    }
}

pub fn damaged(key: &AnswerKey) -> Error {
    Error::new(ErrorKind::Stored, format!("the stored answer {key} is damaged"))
        .with_hint("remove it from the answer store")
}
