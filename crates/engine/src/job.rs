//! The main job: from a folder of source to a folder of artifacts, reusing what an earlier run left there.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use shallflow_artifacts::examples::{Examples, ProgramExamples, SourceDigest};
use shallflow_artifacts::{
    Count, Differing, Metadata, Notes, Output, Reuse, Stages, VALIDATION, republish, starter, state_folder,
};
use shallflow_cache::{Key, build_id};
use shallflow_estate::Estate;
use shallflow_lineage::Findings;
use shallflow_llm::Store;
use shallflow_model::{Error, ErrorKind, Nameable, Result, Snapshot};
use shallflow_render::report;
use shallflow_review::diff::{self, Diff};
use shallflow_settings::Settings;

use super::catalog::store_pieces;
use super::glossary::{self, ModelGlossary};
use super::memo::Memo;
use super::pieces::Pieces;
use super::receipt::Receipt;
use super::{Cluster, Observer, Session, check_folder, publish};

const MEMO_FILE: &str = "rules.bin";
const PIECES_FOLDER: &str = "pieces";
const MOST_LOSSES: usize = 2;
const MOST_ROUNDS_OF_NAMING: usize = 3;

pub struct Job {
    pub estate: Estate,
    pub session: Session,
    /// About stored state that could not be used. The caller takes and shows them.
    pub warnings: Vec<String>,
    settings: Settings,
    source: PathBuf,
    out: PathBuf,
    /// Only if a model is asked for names.
    glossary: Option<ModelGlossary>,
    /// Whether files that shallflow did not write may be replaced.
    overwrite: bool,
    /// What the snapshot was read from, as long as that is known.
    inputs: Option<String>,
    /// What `examples.json` held when it had this stamp.
    examples: (Option<(u64, SystemTime)>, Option<Examples>),
    /// The size and time of the `validation.json` that this process last wrote, and what the next publication can use.
    handover: Option<((u64, SystemTime), (Notes, Findings))>,
    /// How often it has started over for want of a body, since it last published.
    losses: usize,
    has_failed_to_publish: bool,
    /// The last publication went without its report, which was to show these changes.
    unreported: Option<Option<Diff>>,
}

/// What was published.
pub struct Outcome {
    pub metadata: Metadata,
    /// Since the run before, if there was one.
    pub changes: Option<Diff>,
}

fn notes_key() -> Option<Key> {
    Some(Key::of(&"notes"))
}

impl Job {
    /// Reads and writes nothing yet, but for opening a model's answer store.
    pub fn open(source: &Path, out: &Path, settings: &Settings, overwrite: bool) -> Result<Self> {
        let estate = Self::streamed(Self::estate(source, out, settings)?, out);
        check_folder(out, &settings.report, overwrite)?;
        let mut session = Session::new(settings, Self::store(out))?;
        session.catalog.pieces = Arc::new(Self::pieces(out, true));
        Ok(Self {
            estate,
            glossary: session.takes_names().then(|| ModelGlossary::new(out)),
            session,
            warnings: Vec::new(),
            settings: settings.clone(),
            source: source.to_owned(),
            out: out.to_owned(),
            overwrite,
            inputs: None,
            examples: (None, None),
            handover: None,
            losses: 0,
            has_failed_to_publish: false,
            unreported: None,
        })
    }

    /// The source, with the readings that are kept in the output folder.
    pub fn estate(source: &Path, out: &Path, settings: &Settings) -> Result<Estate> {
        let estate = Estate::open(source, Some(out), settings)?.kept_in(Self::readings(out));
        if out.exists() && !out.is_dir() {
            return Err(Error::at(ErrorKind::Output, out, "it is not a folder")
                .with_hint("--out names the folder for the artifacts"));
        }
        if out.canonicalize().is_ok_and(|out| source.canonicalize().is_ok_and(|source| source == out)) {
            return Err(Error::at(ErrorKind::Output, out, "the artifacts cannot go into the source folder itself")
                .with_hint("give another folder with --out; it may lie inside the source folder"));
        }
        Ok(estate)
    }

    /// Spreads the reading and the dataflow over these processes. Call it before the first scan.
    pub fn lead(&mut self, cluster: Cluster) {
        self.warnings.extend(cluster.warnings());
        self.estate.share_with(cluster.peers());
        self.session.lead(cluster);
    }

    fn pieces(out: &Path, stows: bool) -> Pieces {
        Pieces::kept_in(state_folder(out).join(PIECES_FOLDER), stows)
    }

    fn streamed(estate: Estate, out: &Path) -> Estate {
        let pieces = Self::pieces(out, true);
        estate.streamed(Box::new(move |path, body| store_pieces(&pieces, path, body)))
    }

    /// Where a model's answers are kept.
    pub fn store(out: &Path) -> Store {
        Store::Folder(state_folder(out))
    }

    /// Where the readings of programs are kept.
    pub fn readings(out: &Path) -> PathBuf {
        state_folder(out).join("programs")
    }

    /// Of the COBOL files, those that the last change had to analyse, and the others.
    pub fn programs(estate: &Estate) -> Count {
        let (read, all) = estate.programs_read();
        Count { computed: read as u64, reused: (all - read) as u64 }
    }

    /// If the published artifacts were made from this very input, records that and leaves them as they are.
    pub fn confirm(&mut self) -> Result<Option<Outcome>> {
        let (start, started_at) = (Instant::now(), jiff::Timestamp::now());
        if !state_folder(&self.out).is_dir() {
            return Ok(None);
        }
        let inputs = Receipt::inputs(self.estate.stamp(), &self.settings);
        let output = Output::lock(&self.out)?;
        let receipt = self.usable(Receipt::read(&self.out)).flatten();
        let Some(mut metadata) = receipt.and_then(|receipt| receipt.redeem(&self.out, &inputs)) else {
            return Ok(None);
        };
        let counts = metadata.requests.each().chain([&mut metadata.programs]);
        counts.for_each(|count| count.reused += std::mem::take(&mut count.computed));
        (metadata.started_at, metadata.stages) = (started_at.to_string(), Stages::default());
        metadata.usage = self.session.usage();
        metadata.stages.add("compare", start.elapsed());
        metadata.finish();
        republish(&output, &metadata, report::unchanged(&self.out, &self.settings.report)?)?;
        Receipt::write(&output, &self.out, inputs, metadata.clone())?;
        Ok(Some(Outcome { metadata, changes: Some(Diff::default()) }))
    }

    /// Reads every file, and runs until the dataflow has settled or the observer interrupts.
    pub fn scan(&mut self, observer: Observer) -> Result<ControlFlow<()>> {
        self.despite_losses(|job| job.read_all(observer))
    }

    fn read_all(&mut self, observer: Observer) -> Result<ControlFlow<()>> {
        let is_first = self.session.snapshot().files.is_empty();
        if is_first && !self.session.is_model() {
            let memo = Memo::read(&state_folder(&self.out).join(MEMO_FILE), build_id());
            self.session.memo = Arc::new(self.usable(memo).unwrap_or_default());
        }
        self.inputs = Some(Receipt::inputs(self.estate.stamp(), &self.settings));
        self.run(Estate::scan, observer)
    }

    /// The same, for files and folders that may have changed, appeared or gone.
    pub fn refresh(&mut self, paths: &[PathBuf], observer: Observer) -> Result<ControlFlow<()>> {
        self.inputs = None;
        let read = |estate: &mut Estate| match estate.refresh(paths)? {
            // A folder that is gone or was emptied is an error, as it is for a first run.
            snapshot if snapshot.files.is_empty() => estate.scan(),
            snapshot => Ok(snapshot),
        };
        self.unless_lost(|job| job.run(read, observer))?.map_or_else(|| self.scan(observer), Ok)
    }

    fn despite_losses<T>(&mut self, mut work: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        loop {
            if let Some(done) = self.unless_lost(&mut work)? {
                return Ok(done);
            }
        }
    }

    /// `None` if the work came upon a body or a parcel that was gone or damaged. The job is then as if it had just been opened,
    /// and every such one will be made again.
    fn unless_lost<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self)));
        let pieces = self.session.catalog.pieces.clone();
        if !self.estate.has_lost_a_body() && !pieces.has_lost() {
            return outcome.unwrap_or_else(|panic| resume_unwind(panic)).map(Some);
        }
        for fault in [self.estate.take_fault(), pieces.take_fault()] {
            self.usable(fault.map_or(Ok(()), Err));
        }
        self.estate.drop_damaged_bodies();
        pieces.drop_damaged();
        self.losses += 1;
        let estate = Self::estate(&self.source, &self.out, &self.settings)?;
        // Where the store cannot be mended, or another run keeps emptying it, the bodies stay in memory.
        self.estate = if self.losses < MOST_LOSSES { Self::streamed(estate, &self.out) } else { estate };
        self.glossary = self.glossary.take().map(|_| ModelGlossary::new(&self.out));
        self.session.reset(Self::pieces(&self.out, self.losses < MOST_LOSSES));
        Ok(None)
    }

    /// Replaces the artifacts and the report by those of the last snapshot. `announce` is called as soon as they can
    /// be read, before the store is tidied.
    pub fn publish(&mut self, announce: impl Fn(&Outcome)) -> Result<Outcome> {
        loop {
            if let Some(outcome) = self.unless_lost(|job| job.replace_artifacts(&announce))? {
                self.losses = 0;
                return Ok(outcome);
            }
            let _ = self.scan(&mut |_| ControlFlow::Continue(()))?;
        }
    }

    fn replace_artifacts(&mut self, announce: &dyn Fn(&Outcome)) -> Result<Outcome> {
        self.has_failed_to_publish = true;
        self.unreported.take_if(|_| !self.session.document.is_current());
        let mut metadata = self.session.metadata()?;
        metadata.programs = Self::programs(&self.estate);
        let output = Output::lock(&self.out)?;
        let start = Instant::now();
        let own = self.handover.take().filter(|(written, _)| Some(*written) == self.stamp_of_validation());
        let (is_untouched, Session { catalog, document, .. }) = (own.is_some(), &mut self.session);
        let (notes, findings) = own.map(|(_, own)| own).or_else(|| catalog.pieces.get(notes_key())).unwrap_or_default();
        catalog.atlas.recall(findings);
        let reuse = Reuse::new(&self.out, &document.validation, document.digests(), notes, is_untouched);
        let changes = self.unreported.clone().unwrap_or_else(|| self.changes(&reuse));
        metadata.stages.add("compare", start.elapsed());
        self.take_examples();
        let (validation, estate) = (&self.session.document.validation, self.session.estate());
        let settings = &self.settings.report;
        let reported =
            publish(&output, (validation, &reuse), &mut metadata, estate, changes.as_ref(), settings, self.overwrite)?;
        let started = starter::publish(&output, validation, &reuse);
        self.unreported = reported.is_err().then(|| changes.clone());
        self.session.document.mark();
        self.has_failed_to_publish = false;
        self.warnings.extend(started.err().map(|error| format!("the starter glossary is not written: {error}")));
        match (reported, self.inputs.take()) {
            (Err(error), _) => self.warnings.push(format!("the artifacts are written, but not the report: {error}")),
            (Ok(()), Some(inputs)) => self.keep(Receipt::write(&output, &self.out, inputs, metadata.clone())),
            (Ok(()), None) => {}
        }
        let outcome = Outcome { metadata, changes };
        announce(&outcome);
        self.leave_pieces((reuse.into_notes(), self.session.catalog.atlas.findings()));
        Ok(outcome)
    }

    /// Leaves in the store what the next process can use, and nothing else.
    fn leave_pieces(&mut self, handover: (Notes, Findings)) {
        let Session { catalog, document, answers, .. } = &self.session;
        let pieces = catalog.pieces.clone();
        rayon::join(|| document.save(&pieces), || pieces.put(notes_key(), || &handover));
        let kept = pieces.retain(catalog.keys().chain(document.keys()).chain(answers.keys()).chain(notes_key()));
        self.handover = self.stamp_of_validation().map(|written| (written, handover));
        self.usable(pieces.take_fault().map_or(Ok(()), Err));
        let saved = self.estate.save().and(kept);
        self.keep(saved);
    }

    fn stamp_of_validation(&self) -> Option<(u64, SystemTime)> {
        let file = self.out.join(VALIDATION).metadata().ok()?;
        Some((file.len(), file.modified().ok()?))
    }

    /// Whether nothing has changed since this process last published.
    pub fn is_published(&self) -> bool {
        self.session.document.is_current() && !self.has_failed_to_publish && !self.lacks_report()
    }

    pub fn lacks_report(&self) -> bool {
        self.unreported.is_some()
    }

    /// Leaves the answers of `rules` for the next process. A model's are stored as they arrive, and the readings with
    /// each publication.
    pub fn save(&mut self) {
        if !self.session.is_model() {
            let (path, answers) = (state_folder(&self.out).join(MEMO_FILE), &self.session.answers);
            let saved = Output::lock(&self.out).and_then(|output| {
                let earlier = Memo::read(&path, build_id()).unwrap_or_default();
                output.replace(&path, |file| earlier.write(answers, build_id(), file))
            });
            self.keep(saved);
        }
    }

    fn run(
        &mut self,
        read: impl FnOnce(&mut Estate) -> Result<Snapshot>,
        observer: Observer,
    ) -> Result<ControlFlow<()>> {
        self.session.begin();
        let Some(snapshot) = self.read_named(read, observer)? else { return Ok(ControlFlow::Break(())) };
        self.session.feed(snapshot)?;
        self.session.settle(observer)
    }

    /// Asks a model for the names that its glossary lacks, and for nothing else. Returns every name of the estate.
    pub fn name(&mut self, observer: Observer) -> Result<Vec<Nameable>> {
        let name = |job: &mut Self| {
            job.session.begin();
            Ok(job.read_named(Estate::scan, observer)?.as_ref().map(glossary::terms).unwrap_or_default())
        };
        let terms = self.despite_losses(name)?;
        let saved = self.estate.save();
        self.keep(saved);
        Ok(terms)
    }

    /// The estate in the words of the model's glossary, once that has them all. `None` if the observer interrupts.
    fn read_named(
        &mut self,
        read: impl FnOnce(&mut Estate) -> Result<Snapshot>,
        observer: Observer,
    ) -> Result<Option<Snapshot>> {
        let mut snapshot = self.read(read)?;
        // New words can make a business rule of what looked like plumbing, and so bring more names.
        for _ in 0..MOST_ROUNDS_OF_NAMING {
            let Some(glossary) = &mut self.glossary else { break };
            let terms: Arc<[Nameable]> = glossary::terms(&snapshot).into();
            if !terms.iter().any(Nameable::is_open) {
                break;
            }
            let Some(proposals) = self.session.name(terms.clone(), observer)? else { return Ok(None) };
            if !proposals.settled.is_empty() {
                self.warnings.extend(glossary.add(&terms, &proposals.settled)?);
                snapshot = self.read(Estate::scan)?;
            }
            if !proposals.declined.is_empty() {
                break;
            }
        }
        Ok(Some(snapshot))
    }

    fn read(&mut self, read: impl FnOnce(&mut Estate) -> Result<Snapshot>) -> Result<Snapshot> {
        let start = Instant::now();
        let handed = self.glossary.as_mut().map(|glossary| glossary.hand_to(&mut self.estate, &self.settings));
        let snapshot = if handed.transpose()? == Some(true) { self.estate.scan() } else { read(&mut self.estate) };
        self.usable(self.estate.take_fault().map_or(Ok(()), Err));
        self.session.stages().add("read", start.elapsed());
        snapshot
    }

    /// Gives the document the worked examples whose sources are as they were.
    fn take_examples(&mut self) {
        let stamp = Examples::stamp(&self.out);
        if self.examples.0 != stamp {
            self.examples = (stamp, self.usable(Examples::read(&self.out)).flatten());
        }
        let (examples, files) = (self.examples.1.clone(), &self.session.snapshot().files);
        let is_outdated = |program: &ProgramExamples, source: &SourceDigest| match files.get(&source.file_path) {
            _ if examples.as_ref().is_some_and(|examples| examples.dialect != self.settings.cobol.dialect) => true,
            Some(file) => SourceDigest::of(file.path.clone(), &file.text.load()) != *source,
            None => source.file_path == program.file_path,
        };
        let programs = examples.iter().flat_map(|examples| &examples.programs);
        let outdated =
            programs.flat_map(|program| program.sources.iter().filter(|source| is_outdated(program, source)));
        let outdated: BTreeSet<SourceDigest> = outdated.cloned().collect();
        self.session.document.validation.outdated_examples = outdated.into_iter().collect();
        self.session.document.validation.take_examples(examples);
    }

    /// Against this process's last publication, or else against what the folder holds.
    fn changes(&mut self, reuse: &Reuse) -> Option<Diff> {
        if let Some(changes) = self.session.document.changes() {
            return Some(changes);
        }
        let now = &self.session.document.validation;
        if let Some(Differing { old, new, old_tables }) = Differing::new(now, reuse) {
            return Some(
                diff::compare(&old, &new).with_values_of(old_tables.as_ref().unwrap_or(&now.tables), &now.tables),
            );
        }
        let earlier = self.out.join(VALIDATION).exists().then(|| diff::Compared::read(&self.out))?;
        let earlier = self.usable(earlier)?;
        let now = &self.session.document.validation;
        Some(
            diff::compare(&earlier.requirements, &now.requirements.to_vec())
                .with_values_of(&earlier.tables, &now.tables),
        )
    }

    fn usable<T>(&mut self, stored: Result<T>) -> Option<T> {
        stored.inspect_err(|error| self.warnings.push(format!("{error}; this run does without it"))).ok()
    }

    fn keep(&mut self, written: Result<()>) {
        self.warnings.extend(written.err().map(|error| format!("{error}; the next run will have more to do")));
    }
}
