//! One project in memory, from ingestion to ingestion. Every call blocks.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use rustc_hash::FxHashMap;
use serde_json::json;
use shallflow_artifacts::Metadata;
use shallflow_artifacts::validation::Validation;
use shallflow_engine::{Job, Observer, Plugs, Session};
use shallflow_estate::Estate;
use shallflow_llm::Store;
use shallflow_model::{Error, ErrorKind, Halt, Place, Result, Snapshot, Text};
use shallflow_settings::Settings;
use shallflow_wording::Glossary;
use xxhash_rust::xxh3::xxh3_128;

use super::shelf;
use crate::graph::{RepoIndex, StoredGraph, Synonyms, missing_links};

/// An estimate of a warm project's memory: its threads, and what is derived from each byte of source.
const BASE_BYTES: usize = 16 << 20;
const BYTES_PER_SOURCE_BYTE: usize = 30;

pub struct Project {
    pub settings: Settings,
    /// Once it is called, the project is of no more use.
    pub halt: Halt,
    store: Store,
    estate: Estate,
    session: Session,
    /// Those with which the session was made.
    synonyms: Synonyms,
    /// The hash of each file's text. The platform's own hashes change when lines move.
    texts: BTreeMap<Text, u128>,
    source_bytes: usize,
}

impl Project {
    pub fn new(settings: &Settings, project_id: &str, store: Store) -> Result<Self> {
        let settings = Settings { project_id: project_id.to_owned(), ..settings.clone() };
        let mut estate = Estate::in_memory(&settings)?;
        if let Some(folder) = shelf::folder(&settings.worker, project_id) {
            estate = estate.kept_in(folder.join("programs"));
        }
        Ok(Self {
            estate,
            session: Session::new(&settings, store.clone())?,
            settings,
            halt: Halt::heeded(),
            store,
            synonyms: Synonyms::default(),
            texts: BTreeMap::new(),
            source_bytes: 0,
        })
    }

    pub fn memory(&self) -> usize {
        BASE_BYTES + self.source_bytes * BYTES_PER_SOURCE_BYTE
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    /// `None` when the graph holds no code that can be read.
    pub fn run(
        &mut self,
        graph: &mut StoredGraph,
        index: &RepoIndex,
        observer: Observer,
    ) -> Result<Option<(Validation, Metadata)>> {
        let (start, was_warm) = (Instant::now(), !self.texts.is_empty());
        self.use_synonyms(index)?;
        self.session.begin();
        let changes = self.changes(graph);
        let files_changed = changes.len();
        let mut snapshot = self.estate.apply(changes)?;
        if snapshot.files.is_empty() {
            return Ok(None);
        }
        let links_added = amend(&mut snapshot, graph);
        let origins = index.apply(graph, &self.estate, &mut snapshot);
        self.session.stages().add("read", start.elapsed());
        self.session.feed(snapshot)?;
        if self.session.settle(observer)?.is_break() {
            return Err(Error::new(ErrorKind::Interrupted, "the run was interrupted"));
        }
        let mut metadata = self.session.metadata()?;
        metadata.programs = Job::programs(&self.estate);
        self.keep_readings();
        metadata.extra.insert("repo_index".into(), origins);
        let account = json!({"was_warm": was_warm, "files_changed": files_changed, "links_added": links_added});
        metadata.extra.insert("graph".into(), account);
        let mut validation = self.session.validation()?.clone();
        cite_platform_nodes(&mut validation, self.session.snapshot(), graph);
        Ok(Some((validation, metadata)))
    }

    /// A fault here costs the next worker time, and this task nothing.
    fn keep_readings(&mut self) {
        for fault in self.estate.take_fault().into_iter().chain(self.estate.save().err()) {
            tracing::warn!(cause = %fault, "the state folder was not used in full");
        }
        shelf::tidy(&self.settings.worker, &self.settings.project_id);
    }

    /// Every statement's hash depends on them, so other synonyms need a new dataflow.
    fn use_synonyms(&mut self, index: &RepoIndex) -> Result<()> {
        let synonyms = Synonyms::new(&index.symbol_map(), &Glossary::load(&self.settings.wording.glossary)?);
        if synonyms != self.synonyms {
            let mut plugs = Plugs::connect(&self.settings, self.store.clone())?;
            self.synonyms = synonyms.clone();
            if !synonyms.is_empty() {
                plugs.rename = Some(Arc::new(move |statement| synonyms.apply(statement)));
            }
            self.session = Session::with(&self.settings, plugs)?;
        }
        Ok(())
    }

    /// Takes the text of the files that differ from the last ingestion.
    fn changes(&mut self, graph: &mut StoredGraph) -> Vec<(String, Option<Vec<u8>>)> {
        let mut earlier = std::mem::take(&mut self.texts);
        let mut changes = Vec::new();
        self.source_bytes = graph.files.values().map(|file| file.bytes.len()).sum();
        for (path, file) in &mut graph.files {
            let bytes = std::mem::take(&mut file.bytes);
            let hash = xxh3_128(&bytes);
            self.texts.insert(path.clone(), hash);
            if earlier.remove(path) != Some(hash) {
                changes.push((path.to_string(), Some(bytes)));
            }
        }
        changes.extend(earlier.into_keys().map(|path| (path.to_string(), None)));
        changes
    }
}

/// Adds what only the graph knows: its edges, and what it lacks. Returns the number of edges.
fn amend(snapshot: &mut Snapshot, graph: &StoredGraph) -> usize {
    let mut links = missing_links(graph, snapshot);
    let count = links.values().map(Vec::len).sum();
    for (path, file) in &mut snapshot.files {
        let links = links.remove(path).unwrap_or_default();
        let gaps = graph.files.get(path).map_or(&[][..], |stored| &stored.gaps);
        if !links.is_empty() || !gaps.is_empty() {
            let file = Arc::make_mut(file);
            file.links.extend(links);
            file.gaps.extend_from_slice(gaps);
        }
    }
    snapshot.skipped.extend_from_slice(&graph.skipped);
    snapshot.skipped.sort();
    count
}

/// Puts the platform's ids and hashes in place of the engine's.
fn cite_platform_nodes(validation: &mut Validation, snapshot: &Snapshot, graph: &StoredGraph) {
    let mut cited = FxHashMap::default();
    validation.requirements.change_each(|leaf| {
        for evidence in &mut leaf.evidence {
            let place = Place::new(&evidence.file_path, evidence.start_line, evidence.end_line);
            if let Some(node) = cited.entry(place).or_insert_with_key(|place| graph.node_at(place)) {
                (evidence.node_id, evidence.snippet_hash) = (node.node_id.clone(), node.snippet_hash.clone());
            }
        }
    });
    let nodes = snapshot.files.values().flat_map(|file| &file.reading.nodes);
    let places: FxHashMap<u64, &Place> = nodes.map(|node| (node.key.0, &node.place)).collect();
    let translate = |id: &Text| Some(graph.node_at(places.get(&u64::from_str_radix(id, 16).ok()?)?)?.node_id.clone());
    for unit in &mut validation.units {
        unit.nodes = unit.nodes.iter().filter_map(translate).collect();
        unit.nodes.sort();
        unit.nodes.dedup();
    }
}
