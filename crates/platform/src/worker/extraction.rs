//! The work of one task: from Neo4j, through the engine, to Blob storage.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::{Map, Value, json};
use shallflow_artifacts::{METADATA, Metadata, REQUIREMENTS, VALIDATION};
use shallflow_engine::{self as engine, Stage};
use shallflow_model::{Error, ErrorKind, Halt, Result, STACK_BYTES};
use tokio::sync::{oneshot, watch};
use uuid::Uuid;

use super::Worker;
use super::progress::Progress;
use super::project::Project;
use crate::celery::{Exception, State};
use crate::graph::{self, RepoIndex, Scope, StoredGraph};
use crate::services::Outage;

/// The platform's page drops a client that falls 100 messages behind.
const PROGRESS_PAUSE: Duration = Duration::from_secs(1);

pub enum Fault {
    /// Worth another try.
    Outage(Outage),
    /// With what the completion message can still say.
    Final(State, Value),
}

impl From<Outage> for Fault {
    fn from(outage: Outage) -> Self {
        Self::Outage(outage)
    }
}

impl From<Exception> for Fault {
    fn from(exception: Exception) -> Self {
        Self::Final(State::Failure(exception), Value::Null)
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Exception::builtin("RuntimeError", error.to_string()).into()
    }
}

/// Returns the details for the completion message. Dropping the future stops the engine.
pub async fn run(project: Uuid, given_id: &str, progress: &Progress<'_>) -> std::result::Result<Value, Fault> {
    let (worker, scope) = (progress.worker, progress.scope);
    let (start, started_at) = (Instant::now(), Timestamp::now());
    progress.step("analyzing_prompt", "The extraction has started.").await;
    let index = RepoIndex::new(worker.postgres.repo_index(project, &scope.repo_fingerprint).await?);
    progress.step("retrieving_context", "Reading the code graph.").await;
    // An earlier release of `ingest` wrote the id as it was typed.
    let mut other_ids = vec![given_id.to_owned(), scope.project_id.to_uppercase()];
    other_ids.retain(|id| *id != scope.project_id);
    other_ids.dedup();
    let graph = graph::read(&worker.neo4j, scope, &other_ids).await?;
    if let Some(shortfall) = graph.census.shortfall(&index).filter(|_| !worker.settings.worker.read_partial_graphs) {
        let cause = format!("the graph of {:?} is not whole ({shortfall}); ingest it again", scope.repo_fingerprint);
        return Err(Exception::builtin("LookupError", cause).into());
    }
    progress.step("drafting_requirements", &format!("Analysing {} files.", graph.files.len())).await;
    let run_id = Uuid::new_v4().to_string();
    let job = Job {
        worker: worker.clone(),
        scope: scope.clone(),
        graph,
        index,
        ids: [("task_id", progress.task_id.to_owned()), ("run_id", run_id.clone())],
        started_at,
        fetch_time: start.elapsed(),
    };
    let Some(Publication { files, metadata }) = compute(job, project, progress).await? else {
        let cause = format!("the graph holds no source code that can be read for {:?}", scope.repo_fingerprint);
        return Err(Exception::builtin("LookupError", cause).into());
    };
    progress.step("evaluating", "The gates are checked. Uploading the artifacts.").await;
    let folder = worker.blob.folder(&scope.project_id, &scope.repo_fingerprint);
    worker.blob.replace_folder(&folder, files, &run_id).await?;
    let names = [REQUIREMENTS, VALIDATION, METADATA].map(|name| (name.to_owned(), format!("{folder}{name}").into()));
    let details = json!({
        "container": worker.blob.container_name(),
        "artifacts": Map::from_iter(names),
        "metrics": {
            "coverage": metadata.coverage,
            "uoa_count_total": metadata.uoa_count_total,
            "uoa_count_covered": metadata.uoa_count_covered,
            "validation_summary": metadata.validation_summary,
            "counts": metadata.counts,
            "requests": metadata.requests,
        },
    });
    match metadata.failure(worker.settings.strict) {
        Some(cause) => Err(Fault::Final(State::Failure(Exception::builtin("RuntimeError", cause)), details)),
        None => Ok(details),
    }
}

/// Runs the job on threads of its own, and passes its progress on.
async fn compute(job: Job, project: Uuid, progress: &Progress<'_>) -> Result<Option<Publication>> {
    let (worker, name) = (progress.worker, &progress.scope.project_id);
    let (updates, mut latest) = watch::channel(None);
    let (done, outcome) = oneshot::channel();
    let warm = worker.warm.take(name);
    // A warm project's threads heed the halt under which they were started.
    let halt = warm.as_ref().map_or_else(Halt::default, |warm| warm.halt.clone());
    let mut unless_finished = HaltOnDrop(Some(halt.clone()));
    let threads = rayon::ThreadPoolBuilder::new().num_threads(worker.settings.worker_threads()).stack_size(STACK_BYTES);
    let threads = threads.start_handler(move |_| halt.heed()).build();
    let threads = threads.map_err(|cause| Error::new(ErrorKind::System, format!("cannot start a thread: {cause}")))?;
    threads.spawn(move || {
        let mut observer = |update| updates.send(Some(update)).map_or(ControlFlow::Break(()), ControlFlow::Continue);
        // Nobody listens when the task has been given up.
        let _ = catch_unwind(AssertUnwindSafe(|| job.run(warm, &mut observer))).map(|outcome| _ = done.send(outcome));
    });
    let relay = async {
        let mut last = String::new();
        loop {
            tokio::time::sleep(PROGRESS_PAUSE).await;
            let Some(engine::Progress { stage, done, total, .. }) = *latest.borrow_and_update() else { continue };
            let summary = format!("Stage {}: {done} of {total} done.", stage.name());
            if std::mem::replace(&mut last, summary.clone()) == summary {
                continue;
            }
            let (status, percent) = match stage {
                Stage::Extract => ("drafting_requirements", 80.0 * done as f64 / total.max(1) as f64),
                _ => ("evaluating", 80.0),
            };
            progress.step(status, &summary).await;
            if let Err(outage) = progress.worker.postgres.set_progress(project, percent).await {
                tracing::warn!(cause = %outage, "progress was not recorded");
            }
        }
    };
    let outcome = tokio::select! { outcome = outcome => outcome, never = relay => never };
    let fault = |_| Error::new(ErrorKind::Internal, "stopped by an internal fault; see the worker's log");
    let Some((publication, warm)) = outcome.map_err(fault)?? else { return Ok(None) };
    unless_finished.0 = None;
    let bytes = warm.memory();
    let evicted = worker.warm.keep(name, warm, bytes);
    // Freeing a project takes a while.
    tokio::task::spawn_blocking(|| drop(evicted));
    Ok(Some(publication))
}

struct HaltOnDrop(Option<Halt>);

impl Drop for HaltOnDrop {
    fn drop(&mut self) {
        self.0.iter().for_each(Halt::call);
    }
}

struct Job {
    worker: Arc<Worker>,
    scope: Scope,
    graph: StoredGraph,
    index: RepoIndex,
    ids: [(&'static str, String); 2],
    started_at: Timestamp,
    fetch_time: Duration,
}

struct Publication {
    files: Vec<(String, Vec<u8>)>,
    metadata: Metadata,
}

impl Job {
    fn run(mut self, warm: Option<Project>, observer: engine::Observer) -> Result<Option<(Publication, Project)>> {
        let (worker, name) = (&self.worker, &self.scope.project_id);
        let fresh = || Project::new(&worker.settings, name, worker.answers.clone());
        let mut project = warm.map_or_else(fresh, Ok)?;
        let Some((validation, mut metadata)) = project.run(&mut self.graph, &self.index, observer)? else {
            return Ok(None);
        };
        (metadata.repo_fingerprint, metadata.started_at) = (self.scope.repo_fingerprint, self.started_at.to_string());
        metadata.stages.add("fetch", self.fetch_time);
        metadata.extra.extend(self.ids.map(|(key, id)| (key.to_owned(), id.into())));
        let files = engine::files(&validation, &mut metadata, project.session().estate(), &project.settings.report)?;
        Ok(Some((Publication { files, metadata }, project)))
    }
}
