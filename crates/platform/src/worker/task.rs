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
use crate::services::{ProjectStatus, Served, is_safe_segment, persistently, unless_refused};

/// How long a task waits before it asks again for a project that another task has.
const BUSY: Duration = Duration::from_millis(500);
const PARAMETERS: [&str; 2] = ["project_id", "repo_fingerprint"];

/// The project in whose line a message's task waits, and the task's id. One whose time has not come holds nobody up.
pub fn turn(worker: &Worker, raw: &[u8]) -> Option<(String, String)> {
    let message = Message::parse(raw).ok().filter(|message| message.task == worker.settings.worker.task)?;
    let [project_id, _] = message.bind(PARAMETERS).ok()?;
    message.eta.is_none_or(|eta| eta <= Timestamp::now()).then(|| (canonical(&project_id), message.id))
}

/// A UUID is the same in capitals, or without its hyphens.
fn canonical(project_id: &str) -> String {
    Uuid::parse_str(project_id).map_or_else(|_| project_id.to_owned(), |project| project.to_string())
}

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
    let (scope, given_id) = match message.bind(PARAMETERS) {
        Ok([given_id, repo_fingerprint]) => (Scope { project_id: canonical(&given_id), repo_fingerprint }, given_id),
        Err(exception) => return close(worker, delivery, message, &State::Failure(exception)).await,
    };
    Span::current().record("project_id", &scope.project_id).record("repo_fingerprint", &scope.repo_fingerprint);
    let project = Uuid::parse_str(&scope.project_id).ok();
    let lease = Lease::new(&worker.broker, delivery, &scope.project_id, &message.id);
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
    Task { worker, delivery, message, project, given_id, progress }.run(&lease, withdrawal, terminations).await;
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
    /// The project's id as the message spells it.
    given_id: String,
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
            let has_turn = is_held && broker.has_turn(delivery).await?;
            Ok((asked, is_held, if has_turn { lease.acquire().await? } else { None }))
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
        let outcome = match outcome {
            Ok(details) => self.set_status(ProjectStatus::Ready).await.map(|_| details).map_err(Fault::from),
            fault => fault,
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
        let is_known = self.set_status(ProjectStatus::Processing).await?;
        let project = self.project.filter(|_| is_known).ok_or_else(|| {
            Exception::builtin("LookupError", format!("the project {:?} is unknown", scope.project_id))
        })?;
        if !is_safe_segment(&scope.repo_fingerprint) {
            let cause = format!("the fingerprint {:?} cannot be part of a blob's name", scope.repo_fingerprint);
            return Err(Exception::builtin("ValueError", cause).into());
        }
        extraction::run(project, &self.given_id, &self.progress).await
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
    async fn set_status(&self, status: ProjectStatus) -> Served<bool> {
        let Some(project) = self.project else { return Ok(false) };
        unless_refused(|| self.worker.postgres.set_status(project, status)).await
    }

    async fn finish(&self, failure: Option<State>, mut details: Value) -> Ending {
        let scope = self.progress.scope;
        let (word, summary) = match &failure {
            Some(State::Failure(exception) | State::Revoked(exception)) => {
                details["error"] = json!(exception.message);
                if let Err(refusal) = self.set_status(ProjectStatus::Failed).await {
                    tracing::error!(cause = %refusal, "the project's status was not set");
                }
                ("failed", format!("The extraction failed: {}", exception.message))
            }
            _ => ("completed", "The requirements are ready.".to_owned()),
        };
        details["project_id"] = json!(scope.project_id);
        details["repo_fingerprint"] = json!(scope.repo_fingerprint);
        details["status"] = json!(word);
        persistently(|| self.progress.publish(word, &summary, &details)).await;
        report(self.worker, self.message, &failure.unwrap_or(State::Success(details))).await;
        Ending::Finished
    }
}
