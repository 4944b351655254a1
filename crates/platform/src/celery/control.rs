//! Remote control: `ping`, `revoke`, and what `celery inspect` asks about tasks and queues.

use std::time::Duration;

use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::sync::broadcast;

use super::broker::SEPARATOR;
use super::message::{body, envelope, wrap};
use crate::services::{Redis, Served, persistently};

/// Long enough for a task that waits in a queue, or for its ETA.
const REVOKED_SECONDS: u64 = 7 * 86_400;
/// A connection can die without a word, so a silent subscription is made anew.
const LONGEST_SILENCE: Duration = Duration::from_secs(300);

/// An order to stop a running task.
#[derive(Debug, Clone)]
pub struct Revocation {
    pub task_id: String,
}

pub struct Control {
    redis: Redis,
    pub hostname: String,
    task: String,
    queue: String,
    terminations: broadcast::Sender<Revocation>,
}

impl Control {
    pub fn new(redis: Redis, hostname: String, task: &str, queue: &str) -> Self {
        Self {
            redis,
            hostname,
            task: task.to_owned(),
            queue: queue.to_owned(),
            terminations: broadcast::channel(256).0,
        }
    }

    pub fn terminations(&self) -> broadcast::Receiver<Revocation> {
        self.terminations.subscribe()
    }

    /// Kept in Redis, so that it holds for a worker that starts later.
    pub async fn is_revoked(&self, task_id: &str) -> Served<bool> {
        self.redis.command(&redis::Cmd::exists(revoked_key(task_id))).await
    }

    /// Answers commands until it is dropped.
    pub async fn serve(&self) {
        let channel = format!("/{}.celery.pidbox", self.redis.database());
        loop {
            let mut commands = persistently(|| self.redis.subscribe(&channel)).await;
            while let Ok(Some(command)) = tokio::time::timeout(LONGEST_SILENCE, commands.next()).await {
                match envelope(command.get_payload_bytes()).and_then(|envelope| body(&envelope)) {
                    Ok(command) => persistently(|| self.obey(&command)).await,
                    Err(cause) => tracing::warn!(cause, "ignored a malformed control message"),
                }
            }
        }
    }

    async fn obey(&self, command: &Value) -> Served<()> {
        let destinations = command["destination"].as_array().filter(|names| !names.is_empty());
        if destinations.is_some_and(|names| names.iter().all(|name| *name != *self.hostname)) {
            return Ok(());
        }
        let reply = match command["method"].as_str() {
            Some("ping") => json!({"ok": "pong"}),
            Some("revoke") => self.revoke(&command["arguments"]).await?,
            Some("registered") => json!([self.task]),
            Some("active_queues") => json!([{"name": self.queue, "routing_key": self.queue}]),
            // An error in reply to `hello` would stop the Python worker that sent it.
            _ => return Ok(()),
        };
        self.reply(command, reply).await
    }

    async fn revoke(&self, arguments: &Value) -> Served<Value> {
        let ids = arguments["task_id"].as_array().map_or(std::slice::from_ref(&arguments["task_id"]), Vec::as_slice);
        for id in ids.iter().filter_map(Value::as_str) {
            self.redis.command::<()>(&redis::Cmd::set_ex(revoked_key(id), 1, REVOKED_SECONDS)).await?;
            if arguments["terminate"] == true {
                // It fails only when no task is running.
                let _ = self.terminations.send(Revocation { task_id: id.to_owned() });
            }
        }
        Ok(json!({"ok": format!("tasks {} flagged as revoked", json!(ids))}))
    }

    /// As Kombu does, it goes only to a queue that is still bound: the asker may have left.
    async fn reply(&self, command: &Value, reply: Value) -> Served<()> {
        let address = &command["reply_to"];
        let (Some(exchange), Some(key)) = (address["exchange"].as_str(), address["routing_key"].as_str()) else {
            return Ok(());
        };
        let queue = format!("{key}.{exchange}");
        let binding = [key, "", &queue].join(SEPARATOR);
        if !self.redis.command::<bool>(&redis::Cmd::sismember(format!("_kombu.binding.{exchange}"), binding)).await? {
            return Ok(());
        }
        let headers = json!({"ticket": command["ticket"], "clock": 1});
        let envelope = wrap(&json!({&self.hostname: reply}), headers, exchange, key, Value::Null);
        self.redis.command(&redis::Cmd::lpush(queue, envelope.to_string())).await
    }
}

fn revoked_key(task_id: &str) -> String {
    format!("shallflow:1:revoked:{task_id}")
}
