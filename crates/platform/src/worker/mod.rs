//! The Celery worker: it takes tasks until it is told to stop.

mod answers;
mod extraction;
mod health;
mod lease;
mod progress;
mod project;
mod shelf;
mod task;
mod warm;

use std::sync::Arc;
use std::time::Duration;

use shallflow_llm::Store;
use shallflow_model::{Error, ErrorKind, Result};
use shallflow_settings::Settings;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::celery::{Broker, Control, Results};
use super::services::{Blob, Environment, Neo4j, Postgres, Redis, persistently};
use project::Project;
use warm::Warm;

/// How long an empty queue is left alone.
const IDLE: Duration = Duration::from_millis(100);
/// How often overdue and postponed messages are put back into the queue.
const SWEEP: Duration = Duration::from_millis(500);
/// How long handing tasks back may take. If Redis is down, their visibility timeout does it.
const HAND_BACK: Duration = Duration::from_secs(3);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Serving,
    /// No more tasks are taken.
    Draining,
    /// Running tasks go back to the queue.
    Leaving,
}

struct Worker {
    settings: Settings,
    broker: Broker,
    results: Results,
    control: Control,
    redis: Redis,
    neo4j: Neo4j,
    postgres: Postgres,
    blob: Blob,
    answers: Store,
    warm: Warm<Project>,
    phase: watch::Sender<Phase>,
}

/// Serves until SIGTERM or SIGINT.
pub fn run(mut settings: Settings) -> Result<()> {
    let environment = Environment::of_process();
    if let Some(seconds) = environment.number("CELERY_BROKER_VISIBILITY_TIMEOUT")? {
        settings.worker.visibility_timeout_seconds = seconds;
    }
    let log = tracing_subscriber::fmt::layer().json().flatten_event(true).with_span_list(false).with_target(false);
    // The drivers' own lines may repeat an address, and with it a password.
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), LevelFilter::INFO);
    tracing_subscriber::registry().with(log.with_writer(std::io::stderr)).with(ours).init();
    super::block_on(&settings.worker.clone(), async {
        serve(Arc::new(Worker::new(&environment, settings).await?)).await
    })
}

async fn serve(worker: Arc<Worker>) -> Result<()> {
    let listen = |kind| {
        signal(kind).map_err(|cause| Error::new(ErrorKind::System, format!("cannot listen for signals: {cause}")))
    };
    let (mut terminate, mut interrupt) = (listen(SignalKind::terminate())?, listen(SignalKind::interrupt())?);
    let mut signalled = async || tokio::select! { _ = terminate.recv() => (), _ = interrupt.recv() => () };
    let health = health::start(&worker).await?;
    let settings = &worker.settings.worker;
    let mut consumers: JoinSet<()> = (0..settings.concurrency).map(|_| consume(worker.clone())).collect();
    tracing::info!(hostname = worker.control.hostname, queue = settings.queue, health, "ready");
    let chores = async { tokio::join!(worker.control.serve(), sweep(&worker.broker)) };
    let life = async {
        tokio::select! {
            () = signalled() => {}
            _ = consumers.join_next() => return Err(Error::new(ErrorKind::Internal, "stopped by the internal fault above")),
        }
        tracing::info!("stopping: running tasks may finish");
        worker.phase.send_replace(Phase::Draining);
        let mut drained = async || while consumers.join_next().await.is_some() {};
        tokio::select! { _ = timeout(settings.shutdown_grace(), drained()) => (), () = signalled() => () }
        worker.phase.send_replace(Phase::Leaving);
        let is_clean = timeout(HAND_BACK, drained()).await.is_ok();
        tracing::info!(is_clean, "stopped");
        Ok(())
    };
    tokio::select! { outcome = life => outcome, _ = chores => Ok(()) }
}

async fn consume(worker: Arc<Worker>) {
    let mut pause = IDLE;
    while *worker.phase.borrow() == Phase::Serving {
        // Taking is never cancelled: the message would stay out of sight until its timeout.
        match worker.broker.take(|raw| task::turn(&worker, raw)).await {
            Ok(Some(delivery)) => {
                task::handle(&worker, &delivery).await;
                continue;
            }
            Ok(None) => pause = IDLE,
            // The sweep logs the outage.
            Err(_) => pause = SWEEP.min(pause * 2),
        }
        sleep(pause).await;
    }
}

async fn sweep(broker: &Broker) {
    loop {
        persistently(|| broker.restore_overdue()).await;
        sleep(SWEEP).await;
    }
}

impl Worker {
    /// Checks the settings and the variables. No service has to be up yet.
    async fn new(environment: &Environment, settings: Settings) -> Result<Self> {
        let (own, redis, broker) = (&settings.worker, Redis::general(environment)?, Redis::broker(environment)?);
        let host = environment.get("HOSTNAME").unwrap_or("localhost");
        let hostname = format!("shallflow-{}@{host}", &uuid::Uuid::new_v4().to_string()[..8]);
        let answers = answers::store(redis.clone(), own.answer_days);
        // A bad glossary or model setting should stop the worker, not fail every task.
        Project::new(&settings, "", answers.clone())?;
        Ok(Self {
            control: Control::new(broker.clone(), hostname, &own.task, &own.queue),
            broker: Broker::new(broker, &own.queue, own.visibility_timeout()),
            results: Results(Redis::result_backend(environment)?),
            neo4j: Neo4j::new(environment, own).await?,
            postgres: Postgres::new(environment, own.request_timeout())?,
            blob: Blob::new(environment, own.request_timeout())?,
            answers,
            warm: Warm::new(own.warm_projects, own.warm_memory_mb.saturating_mul(1 << 20)),
            phase: watch::Sender::new(Phase::Serving),
            redis,
            settings,
        })
    }

    async fn leaving(&self) {
        // The sender is ours, so it cannot be gone.
        let _ = self.phase.subscribe().wait_for(|phase| *phase == Phase::Leaving).await;
    }
}
