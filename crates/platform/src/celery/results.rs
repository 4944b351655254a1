//! Celery's result backend.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::Message;
use crate::services::{Redis, Served};

const KEEP_SECONDS: u64 = 86_400;

/// What `AsyncResult.get()` raises.
#[derive(Debug, Clone, PartialEq)]
pub struct Exception {
    module: &'static str,
    class: &'static str,
    pub message: String,
}

impl Exception {
    pub fn builtin(class: &'static str, message: impl Into<String>) -> Self {
        Self { module: "builtins", class, message: message.into() }
    }

    pub fn celery(class: &'static str, message: impl Into<String>) -> Self {
        Self { module: "celery.exceptions", class, message: message.into() }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum State {
    Started { hostname: String },
    Retry(Exception),
    Success(Value),
    Failure(Exception),
    Revoked(Exception),
}

pub struct Results(pub Redis);

impl Results {
    pub async fn record(&self, message: &Message, state: &State) -> Served<()> {
        if message.ignores_result {
            return Ok(());
        }
        let mut meta = meta(state);
        for (field, header) in [("group_id", "group"), ("parent_id", "parent_id")] {
            if message.headers[header].is_string() {
                meta[field] = message.headers[header].clone();
            }
        }
        self.store(&message.id, meta).await?;
        if matches!(state, State::Failure(_) | State::Revoked(_)) {
            for id in message.chained_ids() {
                self.record_by_id(id, state).await?;
            }
        }
        Ok(())
    }

    pub async fn record_by_id(&self, id: &str, state: &State) -> Served<()> {
        self.store(id, meta(state)).await
    }

    async fn store(&self, id: &str, mut meta: Value) -> Served<()> {
        meta["task_id"] = id.into();
        let (key, text) = (format!("celery-task-meta-{id}"), meta.to_string());
        self.0.pipeline(redis::pipe().atomic().set_ex(&key, &text, KEEP_SECONDS).publish(&key, &text)).await
    }
}

fn meta(state: &State) -> Value {
    let raised = |Exception { module, class, message }: &Exception| {
        let result = json!({"exc_type": class, "exc_message": [message], "exc_module": module});
        (result, Some(format!("{class}: {message}\n")))
    };
    let (status, (result, traceback)) = match state {
        State::Started { hostname } => ("STARTED", (json!({"pid": std::process::id(), "hostname": hostname}), None)),
        State::Retry(exception) => ("RETRY", raised(exception)),
        State::Success(result) => ("SUCCESS", (result.clone(), None)),
        State::Failure(exception) => ("FAILURE", raised(exception)),
        State::Revoked(exception) => ("REVOKED", raised(exception)),
    };
    let is_over = !matches!(state, State::Started { .. } | State::Retry(_));
    let date_done = is_over.then(|| format!("{:.6}", Timestamp::now()).replace('Z', "+00:00"));
    json!({"status": status, "result": result, "traceback": traceback, "children": [], "date_done": date_done})
}
