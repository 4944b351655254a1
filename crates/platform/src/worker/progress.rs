//! What the platform's page hears of a task.

use std::sync::Arc;

use serde_json::{Value, json};
use uuid::Uuid;

use super::Worker;
use crate::graph::Scope;
use crate::services::Served;

pub struct Progress<'a> {
    pub worker: &'a Arc<Worker>,
    pub scope: &'a Scope,
    pub task_id: &'a str,
}

impl Progress<'_> {
    /// A step on the way. One that is lost is not sent again.
    pub async fn step(&self, status: &str, summary: &str) {
        if let Err(outage) = self.publish(status, summary, &Value::Null).await {
            tracing::warn!(cause = %outage, "progress was not published");
        }
    }

    pub async fn publish(&self, status: &str, summary: &str, details: &Value) -> Served<()> {
        // The page wants a UUID, the same for the whole run.
        let prompt_id = Uuid::parse_str(self.task_id)
            .unwrap_or_else(|_| Uuid::from_u128(xxhash_rust::xxh3::xxh3_128(self.task_id.as_bytes())));
        let mut message = json!({
            "message_type": "ai_requirements_progress",
            "project_id": self.scope.project_id,
            "repo_fingerprint": self.scope.repo_fingerprint,
            "message_id": Uuid::new_v4(),
            "prompt_id": prompt_id,
            "task_id": self.task_id,
            "status": status,
            "thought_summary": summary,
            "timestamp": format!("{:.6}", jiff::Timestamp::now()),
        });
        for (name, value) in details.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            message[name] = value.clone();
        }
        let channel = &self.worker.settings.worker.progress_channel;
        self.worker.redis.command(&redis::Cmd::publish(channel, message.to_string())).await
    }
}
