//! A language model behind the async boundary.
//!
//! Invariant: each answer is stored before it is used, and checked against the facts. The key reaches no log or file.

mod answers;
mod chat;
mod check;
mod client;
mod embed;
mod estimate;
mod extract;
mod fault;
mod judge;
mod meter;
mod prompt;
mod reduce;
mod reply;
mod store;
mod throttle;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use shallflow_boundary::{Bundle, Claim, Embedder, Extractor, Group, Judgement, Question, Reply, Summary};
use shallflow_model::Result;
use shallflow_settings::{LlmSettings, Needs};

use answers::Answers;
use chat::Chat;
use client::Client;

pub use estimate::estimate;
pub use meter::Meter;
pub use store::{AnswerKey, AnswerStore, Store};

pub struct Connection {
    pub extractor: Option<Arc<dyn Extractor>>,
    pub embedder: Option<Arc<dyn Embedder>>,
    pub meter: Meter,
}

/// Checks the settings and opens the store. Nothing is sent, and if no model is wanted nothing is opened.
pub fn connect(settings: &LlmSettings, needs: Needs, store: Store) -> Result<Connection> {
    let mut connection = Connection { extractor: None, embedder: None, meter: Meter::new(settings) };
    let embeds = settings.embeds(needs);
    if !needs.extractor && !embeds {
        return Ok(connection);
    }
    settings.validate(needs)?;
    let client = Arc::new(Client::new(settings, connection.meter.clone())?);
    let answers = Arc::new(Answers::new(store.open()?));
    if needs.extractor {
        connection.extractor = Some(Arc::new(Chat::new(client.clone(), answers.clone())));
    }
    if embeds {
        connection.embedder = Some(Arc::new(embed::Embeddings::new(client, answers)));
    }
    Ok(connection)
}

impl Extractor for Chat {
    fn name(&self) -> &'static str {
        "llm"
    }

    fn extract(&self, bundle: Bundle) -> Reply<'_, Vec<Claim>> {
        Box::pin(async move { answers::settle(extract::extract(self, &bundle).await) })
    }

    fn reduce(&self, group: Group) -> Reply<'_, Vec<Summary>> {
        Box::pin(async move { answers::settle(reduce::reduce(self, &group).await) })
    }

    fn judge(&self, question: Question) -> Reply<'_, Judgement> {
        Box::pin(async move { answers::settle(judge::judge(self, &question).await) })
    }
}

/// The guarded state is only counters and queues, which a panic elsewhere leaves usable.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
