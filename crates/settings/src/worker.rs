//! The `[worker]` settings.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use shallflow_model::{Error, ErrorKind, Result};

const DAY_SECONDS: f64 = 86_400.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WorkerSettings {
    pub queue: String,
    pub task: String,
    pub progress_channel: String,
    pub listen: String,
    pub concurrency: usize,
    pub visibility_timeout_seconds: f64,
    pub max_retries: u32,
    pub retry_delay_seconds: f64,
    pub request_timeout_seconds: f64,
    pub shutdown_grace_seconds: f64,
    pub warm_memory_mb: usize,
    pub warm_projects: usize,
    pub state_folder: String,
    pub answer_days: u32,
    pub page_size: usize,
    pub read_partial_graphs: bool,
}

impl WorkerSettings {
    /// The methods below rely on this having passed.
    pub fn validate(&self) -> Result<()> {
        let (wait, timeout) = (0.0..=DAY_SECONDS, 1.0..=30.0 * DAY_SECONDS);
        let checks = [
            (!self.queue.is_empty(), "queue", "a name"),
            (!self.task.is_empty(), "task", "a name"),
            ((1..=256).contains(&self.concurrency), "concurrency", "from 1 to 256"),
            (timeout.contains(&self.visibility_timeout_seconds), "visibility_timeout_seconds", "from 1 s to 30 days"),
            (timeout.contains(&self.request_timeout_seconds), "request_timeout_seconds", "from 1 s to 30 days"),
            (wait.contains(&self.retry_delay_seconds), "retry_delay_seconds", "from 0 to a day"),
            (wait.contains(&self.shutdown_grace_seconds), "shutdown_grace_seconds", "from 0 to a day"),
            (self.answer_days > 0, "answer_days", "at least 1"),
            ((1..=100_000).contains(&self.page_size), "page_size", "from 1 to 100000"),
        ];
        match checks.into_iter().find(|(holds, ..)| !holds) {
            Some((_, key, range)) => {
                Err(Error::new(ErrorKind::Settings, format!("the setting `worker.{key}` must be {range}")))
            }
            None => Ok(()),
        }
    }

    pub fn visibility_timeout(&self) -> Duration {
        Duration::from_secs_f64(self.visibility_timeout_seconds)
    }

    pub fn request_timeout(&self) -> Duration {
        Duration::from_secs_f64(self.request_timeout_seconds)
    }

    pub fn shutdown_grace(&self) -> Duration {
        Duration::from_secs_f64(self.shutdown_grace_seconds)
    }

    /// The wait before a task that has been retried `retries` times is tried again.
    pub fn retry_delay(&self, retries: u32) -> Duration {
        Duration::from_secs_f64((self.retry_delay_seconds * f64::from(1 << retries.min(20))).min(DAY_SECONDS))
    }
}
