//! One warm dataflow, from snapshot to snapshot.

mod dispatch;
mod naming;
mod questions;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Instant;

use shallflow_artifacts::validation::Validation;
use shallflow_artifacts::{Metadata, Requests, Stages};
use shallflow_boundary::Bundle;
use shallflow_dataflows::{Config, Request, RequestKey, hash64};
use shallflow_llm::Store;
use shallflow_model::{Error, ErrorKind, Result, STACK_BYTES, Snapshot};
use shallflow_review::diff::Diff;
use shallflow_settings::{SeedScope, Settings};
use tokio::runtime::{Handle, Runtime};

use super::Cluster;
use super::answers::{Answered, Answers};
use super::asking::{Asker, Plugs, Received};
use super::board::{Board, Stage};
use super::catalog::{Catalog, Updates};
use super::document::{Document, Sources};
use super::memo::Memo;
use super::pieces::Pieces;
use super::results::Results;
use super::workers::{Network, Workers};

pub use dispatch::{Observer, Progress};

type Reply = (Stage, RequestKey, Result<Received>);

/// Every call blocks, so async code makes it from a thread of its own.
pub struct Session {
    settings: Settings,
    plugs: Plugs,
    runtime: (Handle, Option<Runtime>),
    replies: (Sender<Reply>, Receiver<Reply>),
    pub(super) memo: Arc<Memo>,
    cluster: Option<Cluster>,
    workers: Option<(Workers, Config)>,
    pub(super) catalog: Catalog,
    /// What the dataflow has yet to be told.
    updates: Updates,
    board: Board,
    pub(super) answers: Answers,
    /// Answers that nothing asked for at some step. One may be wanted again before the run is over.
    orphans: Vec<RequestKey>,
    /// The requests whose answers are stand-ins, and why.
    declined: BTreeMap<RequestKey, String>,
    /// What a model wrote in answer to each request, and is not used.
    dropped: BTreeMap<RequestKey, Vec<String>>,
    results: Results,
    pub(super) document: Document,
    run: Run,
}

/// From the first snapshot that is fed after the dataflow has settled, until it settles again.
struct Run {
    started_at: jiff::Timestamp,
    stages: Stages,
    computed: Requests,
    /// The requests for names that got no answer, and the names that were refused.
    unnamed: Vec<String>,
    misnamed: Vec<String>,
    is_settled: bool,
}

impl Run {
    fn new(is_settled: bool) -> Self {
        Self {
            started_at: jiff::Timestamp::now(),
            stages: Stages::default(),
            computed: Requests::default(),
            unnamed: Vec::new(),
            misnamed: Vec::new(),
            is_settled,
        }
    }
}

impl Session {
    /// With the extractor and embedder that the settings name. Only a model opens the store.
    pub fn new(settings: &Settings, store: Store) -> Result<Self> {
        Self::with(settings, Plugs::connect(settings, store)?)
    }

    pub fn with(settings: &Settings, plugs: Plugs) -> Result<Self> {
        let runtime = match &plugs.runtime {
            Some(handle) => (handle.clone(), None),
            None => {
                let mut builder = tokio::runtime::Builder::new_multi_thread();
                let runtime = builder
                    .worker_threads(settings.worker_threads())
                    .thread_stack_size(STACK_BYTES)
                    .enable_all()
                    .build();
                let runtime = runtime
                    .map_err(|cause| Error::new(ErrorKind::System, format!("cannot start the threads: {cause}")))?;
                (runtime.handle().clone(), Some(runtime))
            }
        };
        Ok(Self {
            settings: settings.clone(),
            plugs,
            runtime,
            replies: channel(),
            memo: Arc::default(),
            cluster: None,
            workers: None,
            catalog: Catalog::default(),
            updates: Vec::new(),
            board: Board::default(),
            answers: Answers::default(),
            orphans: Vec::new(),
            declined: BTreeMap::new(),
            dropped: BTreeMap::new(),
            results: Results::default(),
            document: Document::default(),
            run: Run::new(true),
        })
    }

    /// Spreads the dataflow over these processes. Call it before the first snapshot.
    pub fn lead(&mut self, cluster: Cluster) {
        self.cluster = Some(cluster);
    }

    /// Forgets every snapshot, whatever state it was left in.
    pub(super) fn reset(&mut self, pieces: Pieces) {
        self.board.recall();
        (self.workers, self.replies, self.run.is_settled) = (None, channel(), true);
        (self.catalog, self.updates, self.board, self.answers, self.orphans) = Default::default();
        (self.declined, self.dropped, self.results, self.document) = Default::default();
        self.catalog.pieces = Arc::new(pieces);
    }

    /// Takes the dataflow to this snapshot, and waits until every request is answered.
    pub fn apply(&mut self, snapshot: Snapshot) -> Result<()> {
        self.feed(snapshot)?;
        self.settle(&mut |_| ControlFlow::Continue(())).map(drop)
    }

    /// Starts a run's clock and counts, unless the last run is still unfinished.
    pub fn begin(&mut self) {
        if self.run.is_settled {
            self.run = Run::new(false);
            self.plugs.meter.iter().for_each(shallflow_llm::Meter::start_run);
            self.retry_extractions();
        }
    }

    /// Feeds the difference from the last snapshot. Requests that it retracts are cancelled.
    pub fn feed(&mut self, snapshot: Snapshot) -> Result<()> {
        self.begin();
        let start = Instant::now();
        let is_listed_anew = self.catalog.snapshot.skipped != snapshot.skipped
            || self.catalog.snapshot.entry_points != snapshot.entry_points;
        let paths = self.catalog.update(snapshot, &self.settings.edge_type_weights, &mut self.updates);
        if is_listed_anew || !paths.is_empty() {
            self.document.note_changed(paths);
        }
        self.start_workers()?;
        self.run.stages.add("prepare", start.elapsed());
        self.step()
    }

    /// The bundles of a snapshot that would be sent for extraction. None is sent.
    pub fn bundles(&mut self, snapshot: Snapshot) -> Result<Vec<Bundle>> {
        self.feed(snapshot)?;
        let (asker, mut requests) = (self.asker(), self.board.unsent(Stage::Extract));
        asker.schedule(&mut requests);
        let bundles = requests.iter().filter_map(|(_, request)| match request {
            Request::Extract(unit) => Some(asker.bundle(unit)),
            _ => None,
        });
        Ok(bundles.collect())
    }

    /// The result for the last snapshot. It is an error if an invariant does not hold.
    pub fn validation(&mut self) -> Result<&Validation> {
        if !self.run.is_settled {
            return Err(Error::new(ErrorKind::Usage, "the last run did not finish, so it has no result"));
        }
        let start = Instant::now();
        let (catalog, answers, results) = (&self.catalog, &self.answers, &self.results);
        self.document.update(&Sources { settings: &self.settings, plugs: &self.plugs, catalog, answers, results })?;
        self.run.stages.add("assemble", start.elapsed());
        Ok(&self.document.validation)
    }

    /// The result as [`Session::validation`] last gave it.
    pub fn last_validation(&self) -> &Validation {
        &self.document.validation
    }

    /// How that result has changed since the last call. The first call only starts to keep track.
    pub fn take_changes(&mut self) -> Option<Diff> {
        let changes = self.document.changes();
        self.document.mark();
        changes
    }

    /// Ends the dataflow and frees its memory. The result can still be read, and a later snapshot starts afresh.
    pub fn stop(&mut self) -> Result<()> {
        self.workers.take().map_or(Ok(()), |(mut workers, _)| workers.finish())
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.catalog.snapshot
    }

    /// Of all that the result stands on, what this run computed, and what it had already.
    pub fn requests(&self) -> Requests {
        let mut requests = self.run.computed;
        self.board.totals().for_each(|(stage, total)| stage.count(&mut requests).reused += total);
        requests.each().for_each(|count| count.reused = count.reused.saturating_sub(count.computed));
        requests
    }

    /// The caller adds those that it runs itself.
    pub fn stages(&mut self) -> &mut Stages {
        &mut self.run.stages
    }

    pub fn is_model(&self) -> bool {
        self.plugs.is_model()
    }

    pub(super) fn usage(&self) -> Option<serde_json::Value> {
        serde_json::to_value(self.plugs.meter.as_ref()?.usage()).ok()
    }

    /// Describes the last run.
    pub fn metadata(&mut self) -> Result<Metadata> {
        self.validation()?;
        let mut metadata = Metadata::new(&self.document.validation, &self.settings, self.run.started_at);
        let placed = || self.results.levels.values().flat_map(|placed| placed.iter());
        metadata.repo_fingerprint = format!("text:{:032x}", self.catalog.digest);
        metadata.levels_processed = placed().map(|placed| placed.level + 1).max().unwrap_or(0);
        metadata.scc_count = placed().filter(|placed| placed.component == placed.key).count();
        metadata.requests = self.requests();
        metadata.stages = self.run.stages.clone();
        metadata.declined = self.run.unnamed.iter().chain(self.declined.values()).cloned().collect();
        metadata.dropped = self.run.misnamed.iter().chain(self.dropped.values().flatten()).cloned().collect();
        metadata.usage = self.usage();
        Ok(metadata)
    }

    fn asker(&self) -> Asker<'_> {
        let Self { plugs, memo, catalog, answers, results, settings, .. } = self;
        Asker { plugs, memo, catalog, answers, results, budget: settings.max_uoa_tokens }
    }

    /// Starts the dataflow, or starts it again when its seed has changed.
    fn start_workers(&mut self) -> Result<()> {
        let settings = &self.settings;
        let source = (settings.seed_scope == SeedScope::Snapshot).then_some(self.catalog.digest);
        let config = Config {
            max_unit_tokens: settings.max_uoa_tokens,
            resolution: settings.leiden_resolution,
            level_window: settings.level_window,
            seed: hash64(&(&settings.project_id, source)),
            similarity_threshold: settings.similarity_threshold,
            embeds: self.plugs.embedder.is_some(),
            judges: self.plugs.is_model(),
        };
        if self.workers.as_ref().is_some_and(|(_, running)| *running == config) {
            return Ok(());
        }
        if self.workers.take().is_some() || !self.results.levels.is_empty() {
            (self.board, self.answers, self.results) = Default::default();
            (self.declined, self.dropped) = Default::default();
            self.updates = self.catalog.inputs();
            self.document.note_changed(self.catalog.snapshot.files.keys().cloned().collect());
        }
        self.catalog.facts = self.catalog.atlas.restart();
        let workers = match self.cluster.take() {
            Some(cluster) => cluster.lead(config),
            None => Workers::start(Network::local(settings.worker_threads())?, config),
        };
        self.workers = Some((workers?, config));
        Ok(())
    }

    fn step(&mut self) -> Result<()> {
        let start = Instant::now();
        let (workers, _) =
            self.workers.as_mut().ok_or_else(|| Error::new(ErrorKind::Internal, "the dataflow has been stopped"))?;
        let steps = workers.step(std::mem::take(&mut self.updates), std::mem::take(&mut self.catalog.facts))?;
        let (changes, links): (Vec<_>, Vec<_>) = steps.into_iter().unzip();
        links.into_iter().flatten().for_each(|(link, change)| self.catalog.atlas.absorb(link, change));
        let requests = self.results.absorb(changes, &mut self.document.stale);
        // Insertions first, so that a request which only changes its asker is not cancelled.
        for (key, request, change) in requests.into_iter().rev() {
            for _ in 0..change {
                self.board.insert(key, request.clone(), self.answers.get(key).is_some());
            }
            for _ in change..0 {
                match (self.board.retract(key, &request), &request) {
                    (true, Request::Extract(_)) => self.forget(key),
                    (true, _) => self.orphans.push(key),
                    (false, _) => {}
                }
            }
            if let Request::Extract(unit) = &request {
                self.document.stale.extend(unit.members.iter().map(|(file, _)| file));
            }
        }
        self.fill_refused()?;
        self.run.stages.add("dataflow", start.elapsed());
        Ok(())
    }

    /// A claim that the judge refuses must not take its rule with it.
    fn fill_refused(&mut self) -> Result<()> {
        let doubted = &self.results.doubted;
        let leaves = doubted.keys().filter_map(|id| self.answers.locate(*id).ok());
        let nodes: BTreeSet<_> =
            leaves.filter(|(_, extracted, index)| extracted.is_on_trial(*index)).map(|(node, ..)| node).collect();
        for node in nodes {
            let Some(extracted) = self.answers.of_node(node) else { continue };
            let file = &self.catalog.files[&extracted.record.file];
            let amended =
                extracted.overruled(&file.open(), file.routine(node), |id| doubted.contains_key(&id), &self.plugs);
            self.answers.amend(node, amended, &mut self.updates)?;
        }
        Ok(())
    }

    fn forget(&mut self, key: RequestKey) {
        self.answers.remove(key, &mut self.updates);
        self.declined.remove(&key);
        self.dropped.remove(&key);
    }

    fn retry_extractions(&mut self) {
        let is_unextracted = |key: &RequestKey| matches!(self.answers.get(*key), Some(Answered::Unextracted(_)));
        for key in self.declined.keys().copied().filter(is_unextracted).collect::<Vec<_>>() {
            let unit = self.results.units[&key].clone();
            self.forget(key);
            self.document.stale.extend(unit.members.iter().map(|(file, _)| file));
            self.board.reopen(key, Request::Extract(unit));
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.board.recall();
        // An ordinary drop would block, which async code may not.
        self.runtime.1.take().into_iter().for_each(Runtime::shutdown_background);
    }
}
