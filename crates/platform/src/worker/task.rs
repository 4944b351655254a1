//! The life of one message. It is acknowledged last, when its artifacts, status, event and result all stand.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::sync::broadcast::Receiver;
use tokio::time::{Instant, sleep};
use tracing::{Instrument, Span, field, info_span};
use uuid::Uuid;

use super::Worker;
use super::extraction::{self, Fault};
use super::lease::Lease;
use super::progress::Progress;
use crate::celery::{Delivery, Exception, Message, Revocation, State};
use crate::graph::Scope;
use crate::services::{ProjectStatus, is_safe_segment, persistently};

/// How long a task waits before it asks again for a project that another task has.
const BUSY: Duration = Duration::from_millis(500);

pub async fn handle(worker: &Arc<Worker>, delivery: &Delivery) {
    let (id, cause, exception) = match Message::parse(&delivery.raw) {
        Ok(message) if message.task == worker.settings.worker.task => {
            let span =
                info_span!("task", task_id = message.id, project_id = field::Empty, repo_fingerprint = field::Empty);
            return admit(worker, delivery, &message).instrument(span).await;
        }
        Ok(Message { id, task, .. }) => {
            (Some(id), format!("the task {task:?} is unknown"), Exception::celery("NotRegistered", task))
        }
        Err(malformed) => {
            (malformed.id, malformed.cause.clone(), Exception::celery("InvalidTaskError", malformed.cause))
        }
    };
    tracing::error!(task_id = id, cause, list = worker.broker.rejects(), "a message was set aside");
    if let Some(id) = &id {
        let state = State::Failure(exception);
        persistently(|| worker.results.record_by_id(id, &state)).await;
    }
    persistently(|| worker.broker.set_aside(delivery)).await;
}

async fn admit(worker: &Arc<Worker>, delivery: &Delivery, message: &Message) {
    let now = Timestamp::now();
    if let Some(eta) = message.eta.filter(|eta| *eta > now) {
        tracing::info!(%eta, "the task waits for its time");
        return persistently(|| worker.broker.postpone(delivery, eta, None)).await;
    }
    let scope = match message.bind(["project_id", "repo_fingerprint"]) {
        Ok([project_id, repo_fingerprint]) => Scope { project_id, repo_fingerprint },
        Err(exception) => return close(worker, delivery, message, &State::Failure(exception)).await,
    };
    Span::current().record("project_id", &scope.project_id).record("repo_fingerprint", &scope.repo_fingerprint);
    let project = Uuid::parse_str(&scope.project_id).ok();
    let name = project.map_or_else(|| scope.project_id.clone(), |project| project.to_string());
    let lease = Lease::new(&worker.broker, delivery, &name, &message.id);
    // Listening starts before the look at the list, so that no order falls between the two.
    let terminations = worker.control.terminations();
    let is_revoked = persistently(|| worker.control.is_revoked(&message.id)).await;
    let is_expired = message.expires.is_some_and(|expires| expires < now);
    let withdrawal = (is_revoked || is_expired).then(|| revoked(if is_revoked { "revoked" } else { "expired" }));
    if let Some(state) = &withdrawal
        && !persistently(|| lease.is_under_way()).await
    {
        return close(worker, delivery, message, state).await;
    }
    let progress = Progress { worker, scope: &scope, task_id: &message.id };
    Task { worker, delivery, message, project, progress }.run(&lease, withdrawal, terminations).await;
}

/// Stores the result, sends the linked tasks, and only then lets go of the message.
async fn close(worker: &Worker, delivery: &Delivery, message: &Message, state: &State) {
    report(worker, message, state).await;
    persistently(|| worker.broker.acknowledge(delivery)).await;
}

async fn report(worker: &Worker, message: &Message, state: &State) {
    let linked = match state {
        State::Success(result) => {
            tracing::info!("the task succeeded");
            message.after_success(result)
        }
        State::Failure(exception) => {
            tracing::error!(cause = exception.message, "the task failed");
            message.after_failure()
        }
        _ => {
            tracing::warn!("the task was revoked or has expired");
            Vec::new()
        }
    };
    persistently(|| worker.results.record(message, state)).await;
    for signature in &linked {
        persistently(|| worker.broker.send(signature)).await;
    }
}

fn revoked(why: &str) -> State {
    State::Revoked(Exception::celery("TaskRevokedError", why))
}

struct Task<'a> {
    worker: &'a Arc<Worker>,
    delivery: &'a Delivery,
    message: &'a Message,
    project: Option<Uuid>,
    progress: Progress<'a>,
}

/// How the time with the lease ended.
enum Ending {
    Finished,
    Retry,
    Returned,
}

impl Task<'_> {
    async fn run(&self, lease: &Lease<'_>, withdrawal: Option<State>, terminations: Receiver<Revocation>) {
        let (broker, delivery) = (&self.worker.broker, self.delivery);
        let acquire = || async {
            let asked = Instant::now();
            let is_held = broker.keep(delivery).await?;
            Ok((asked, is_held, if is_held { lease.acquire().await? } else { None }))
        };
        let (since, deaths) = match persistently(acquire).await {
            (since, _, Some(deaths)) => (since, deaths),
            (_, true, None) => return self.postpone(BUSY, None).await,
            // It went back to the queue while Redis was away.
            (_, false, None) => return,
        };
        let ending = tokio::select! {
            biased;
            () = lease.keep(since) => Ending::Returned,
            () = self.worker.leaving() => Ending::Returned,
            ending = self.attempt(deaths, withdrawal, terminations) => ending,
        };
        if matches!(ending, Ending::Returned) {
            tracing::warn!("the task goes back to the queue");
        }
        persistently(|| lease.release(matches!(ending, Ending::Finished))).await;
        match ending {
            Ending::Finished => persistently(|| broker.acknowledge(delivery)).await,
            Ending::Retry => {
                let retries = self.message.retries;
                self.postpone(self.worker.settings.worker.retry_delay(retries), Some(retries + 1)).await;
            }
            Ending::Returned => {
                if persistently(|| lease.is_forgotten()).await {
                    persistently(|| broker.resend(delivery)).await;
                }
                persistently(|| broker.give_back(delivery)).await;
            }
        }
    }

    async fn postpone(&self, delay: Duration, retries: Option<u32>) {
        let due = Timestamp::now() + delay;
        persistently(|| self.worker.broker.postpone(self.delivery, due, retries)).await;
    }

    async fn attempt(&self, deaths: u32, withdrawal: Option<State>, terminations: Receiver<Revocation>) -> Ending {
        let (worker, max_retries) = (self.worker, self.worker.settings.worker.max_retries);
        let outcome = match withdrawal {
            Some(state) => Err(Fault::Final(state, Value::Null)),
            None if deaths > max_retries => {
                Err(Exception::celery("WorkerLostError", format!("its worker died {deaths} times")).into())
            }
            None => tokio::select! {
                outcome = self.extract() => outcome,
                state = self.interruption(terminations) => Err(Fault::Final(state, Value::Null)),
            },
        };
        match outcome {
            Ok(details) => self.finish(None, details).await,
            Err(Fault::Final(state, details)) => self.finish(Some(state), details).await,
            Err(Fault::Outage(outage)) => {
                let exception = Exception::builtin("ConnectionError", outage.to_string());
                if self.message.retries >= max_retries {
                    return self.finish(Some(State::Failure(exception)), Value::Null).await;
                }
                tracing::warn!(cause = %outage, retries = self.message.retries, "the task will be tried again");
                self.progress.step("retrieving_context", &format!("{outage}. Trying again.")).await;
                let state = State::Retry(exception);
                persistently(|| worker.results.record(self.message, &state)).await;
                Ending::Retry
            }
        }
    }

    async fn extract(&self) -> Result<Value, Fault> {
        let (worker, scope) = (self.worker, self.progress.scope);
        tracing::info!(retries = self.message.retries, "the task started");
        let started = State::Started { hostname: worker.control.hostname.clone() };
        persistently(|| worker.results.record(self.message, &started)).await;
        let is_known = self.set_status(ProjectStatus::Processing).await;
        let project = self.project.filter(|_| is_known).ok_or_else(|| {
            Exception::builtin("LookupError", format!("the project {:?} is unknown", scope.project_id))
        })?;
        if !is_safe_segment(&scope.repo_fingerprint) {
            let cause = format!("the fingerprint {:?} cannot be part of a blob's name", scope.repo_fingerprint);
            return Err(Exception::builtin("ValueError", cause).into());
        }
        extraction::run(project, &self.progress).await
    }

    /// Ends when the task's time is up, or it is revoked with `terminate`.
    async fn interruption(&self, mut terminations: Receiver<Revocation>) -> State {
        let terminated =
            async { while !terminations.recv().await.is_ok_and(|order| order.task_id == self.message.id) {} };
        let limit = self.message.time_limit.unwrap_or(Duration::MAX);
        tokio::select! {
            () = terminated => revoked("terminated"),
            () = sleep(limit) => {
                let cause = format!("the time limit of {} s is exceeded", limit.as_secs_f64());
                State::Failure(Exception::celery("TimeLimitExceeded", cause))
            }
        }
    }

    /// False when there is no such project.
    async fn set_status(&self, status: ProjectStatus) -> bool {
        let Some(project) = self.project else { return false };
        persistently(|| self.worker.postgres.set_status(project, status)).await
    }

    async fn finish(&self, failure: Option<State>, mut details: Value) -> Ending {
        let scope = self.progress.scope;
        let (status, word, summary) = match &failure {
            Some(State::Failure(exception) | State::Revoked(exception)) => {
                details["error"] = json!(exception.message);
                (ProjectStatus::Failed, "failed", format!("The extraction failed: {}", exception.message))
            }
            _ => (ProjectStatus::Ready, "completed", "The requirements are ready.".to_owned()),
        };
        details["project_id"] = json!(scope.project_id);
        details["repo_fingerprint"] = json!(scope.repo_fingerprint);
        details["status"] = json!(word);
        self.set_status(status).await;
        persistently(|| self.progress.publish(word, &summary, &details)).await;
        report(self.worker, self.message, &failure.unwrap_or(State::Success(details))).await;
        Ending::Finished
    }
}
