//! A language model behind the async boundary.
//!
//! Invariant: each answer is stored before it is used, and no free word of it is entailed. The key reaches no log or file.

mod answers;
mod chat;
mod client;
mod embed;
mod estimate;
mod extract;
mod fault;
mod figures;
mod judge;
mod meter;
mod naming;
mod prompt;
mod reduce;
mod reply;
mod store;
mod structure;
mod throttle;

use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::future::BoxFuture;
use shallflow_boundary::{
    Bundle, Claim, Embedder, Extractor, Group, Judgements, Namer, Proposals, Question, Reply, Summary,
};
use shallflow_model::{Nameable, Result};
use shallflow_settings::{LlmSettings, Needs};

use answers::Answers;
use chat::Chat;
use client::Client;

pub use estimate::estimate;
pub use meter::Meter;
pub use store::{AnswerKey, AnswerStore, Store};

pub struct Connection {
    pub extractor: Option<Arc<dyn Extractor>>,
    pub namer: Option<Arc<dyn Namer>>,
    pub embedder: Option<Arc<dyn Embedder>>,
    pub meter: Meter,
}

/// Checks the settings and opens the store. Nothing is sent, and if no model is wanted nothing is opened.
pub fn connect(settings: &LlmSettings, needs: Needs, store: Store) -> Result<Connection> {
    let mut connection = Connection { extractor: None, namer: None, embedder: None, meter: Meter::new(settings) };
    let embeds = settings.embeds(needs);
    if !needs.extractor && !embeds {
        return Ok(connection);
    }
    settings.validate(needs)?;
    let client = Arc::new(Client::new(settings, connection.meter.clone())?);
    let answers = Arc::new(Answers::new(store.open()?));
    if needs.extractor {
        let chat = Arc::new(Chat::new(client.clone(), answers.clone()));
        connection.namer = settings.names.then(|| chat.clone() as Arc<dyn Namer>);
        connection.extractor = Some(chat);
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

    fn judge(&self, questions: Vec<Question>) -> Judgements<'_> {
        Box::pin(async move { judge::judge(self, &questions).await.into_iter().map(answers::settle).collect() })
    }
}

impl Namer for Chat {
    fn propose<'a>(&'a self, terms: &'a [Nameable], heard: &'a AtomicUsize) -> BoxFuture<'a, Result<Proposals>> {
        Box::pin(naming::propose(self, terms, heard))
    }
}

/// The guarded state is only counters and queues, which a panic elsewhere leaves usable.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
