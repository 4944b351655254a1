//! What the crate exports: the engine, for a program that embeds it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use shallflow_artifacts::{self as artifacts, Output, Reuse, validation};
use shallflow_boundary::Verdict;
use shallflow_engine::{Job, Plugs, Session, check_folder};
use shallflow_estate::Estate;
use shallflow_model::{Error, ErrorKind, Result, Snapshot};
use shallflow_render::markdown;
use shallflow_review::diff::{Diff, Stated};
use shallflow_settings::{ExtractorKind, Layers, Settings};

/// The settings of an [`Engine`]: the defaults, and what is laid over them.
#[derive(Debug, Clone)]
pub struct Options {
    layers: Layers,
    state: Option<PathBuf>,
    overwrite: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { layers: Layers::defaults(), state: None, overwrite: false }
    }
}

impl Options {
    /// Sets one setting, as `--set KEY=VALUE` does.
    pub fn set(mut self, key: &str, value: &str) -> Result<Self> {
        self.layers.set(key, value).map(|()| self)
    }

    /// Reads settings from a TOML file, as `--config` does.
    pub fn config_file(mut self, path: impl AsRef<Path>) -> Result<Self> {
        self.layers.file(path.as_ref()).map(|()| self)
    }

    /// Names the folder that will hold the artifacts. It is not read as source. A model's answers are kept in it, and
    /// what [`Engine::publish`] leaves there spares a later engine the analysis of the programs that have not changed.
    #[must_use]
    pub fn output_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.state = Some(folder.into());
        self
    }

    /// Lets [`Engine::publish`] replace files that shallflow did not write, as `--overwrite` does.
    #[must_use]
    pub fn overwrite(mut self, overwrite: bool) -> Self {
        self.overwrite = overwrite;
        self
    }
}

/// A warm dataflow over one code base. After each change its result is that of a fresh run.
///
/// Every call blocks until the dataflow has settled, so async code makes it from a blocking thread.
///
/// ```
/// use shallflow::{Engine, Options};
///
/// let program = |limit: u32| format!("
///        IDENTIFICATION DIVISION.
///        PROGRAM-ID. LOAN.
///        DATA DIVISION.
///        LINKAGE SECTION.
///        01  AMOUNT    PIC 9(5).
///        01  DECISION  PIC X(6).
///        PROCEDURE DIVISION USING AMOUNT DECISION.
///            IF AMOUNT > {limit} MOVE 'REFUSE' TO DECISION.
/// ");
/// let mut engine = Engine::in_memory(&Options::default())?;
/// engine.apply([("LOAN.cbl", Some(program(500)))])?;
/// assert!(engine.requirements().any(|rule| rule.statement().contains("greater than 500")));
///
/// let update = engine.apply([("LOAN.cbl", Some(program(750)))])?;
/// let (old, new) = update.changed().next().unwrap();
/// assert!(old.statement().contains("500") && new.statement().contains("750"));
/// # Ok::<(), shallflow::Error>(())
/// ```
pub struct Engine {
    estate: Estate,
    session: Session,
    settings: Settings,
    state: Option<PathBuf>,
    overwrite: bool,
}

impl Engine {
    /// Opens a folder or one file. Nothing is read until [`Engine::scan`].
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Self::new(options, |settings| Estate::open(path.as_ref(), options.state.as_deref(), settings))
    }

    /// An engine whose files come only through [`Engine::apply`] and [`Engine::replace`].
    pub fn in_memory(options: &Options) -> Result<Self> {
        Self::new(options, Estate::in_memory)
    }

    fn new(options: &Options, estate: impl FnOnce(&Settings) -> Result<Estate>) -> Result<Self> {
        let settings = options.layers.clone().finish()?;
        let mut session = match (&options.state, settings.extractor) {
            (Some(folder), _) => Session::new(&settings, Job::store(folder))?,
            (None, ExtractorKind::Rules) => Session::with(&settings, Plugs::rules())?,
            (None, ExtractorKind::Llm) => {
                return Err(Error::new(ErrorKind::Settings, "a model needs a folder for its answers")
                    .with_hint("call Options::output_folder"));
            }
        };
        session.take_changes();
        let estate = match &options.state {
            Some(folder) => estate(&settings)?.kept_in(Job::readings(folder)),
            None => estate(&settings)?,
        };
        Ok(Self { estate, session, settings, state: options.state.clone(), overwrite: options.overwrite })
    }

    /// Looks at every file of the folder, and takes in those that are new, changed or gone.
    pub fn scan(&mut self) -> Result<Update> {
        self.run(Estate::scan)
    }

    /// Looks only at these files and folders.
    pub fn refresh(&mut self, paths: &[PathBuf]) -> Result<Update> {
        self.run(|estate| estate.refresh(paths))
    }

    /// Sets the bytes of files, named by relative paths. `None` removes a file.
    pub fn apply<P: Into<String>, B: Into<Vec<u8>>>(
        &mut self,
        changes: impl IntoIterator<Item = (P, Option<B>)>,
    ) -> Result<Update> {
        self.run(|estate| {
            estate.apply(changes.into_iter().map(|(path, bytes)| (path.into(), bytes.map(B::into))).collect())
        })
    }

    /// Takes in a whole snapshot: these files, and no others. Only its difference from the last is paid for.
    pub fn replace<P: Into<String>, B: Into<Vec<u8>>>(
        &mut self,
        files: impl IntoIterator<Item = (P, B)>,
    ) -> Result<Update> {
        let snapshot = self.session.snapshot();
        let known: BTreeSet<_> =
            snapshot.files.keys().chain(snapshot.skipped.iter().map(|file| &file.file_path)).collect();
        let removals: Vec<(String, Option<Vec<u8>>)> = known.into_iter().map(|path| (path.to_string(), None)).collect();
        self.apply(removals.into_iter().chain(files.into_iter().map(|(path, bytes)| (path.into(), Some(bytes.into())))))
    }

    fn run(&mut self, read: impl FnOnce(&mut Estate) -> Result<Snapshot>) -> Result<Update> {
        self.session.apply(read(&mut self.estate)?)?;
        self.session.validation()?;
        let diff = self.session.take_changes().unwrap_or_default();
        Ok(Update { diff, extractions: self.session.requests().extract.computed })
    }

    /// Every requirement, plumbing included: by file, then in the order in which the code runs.
    pub fn requirements(&self) -> impl ExactSizeIterator<Item = Requirement<'_>> {
        self.session.last_validation().requirements.iter().map(Requirement)
    }

    /// Why the command line would exit with 1: Gate 1 failed, or with the setting `strict` any gate.
    pub fn gate_failure(&mut self) -> Result<Option<String>> {
        Ok(self.session.metadata()?.failure(self.settings.strict))
    }

    /// The text of `requirements.md`. Past `report.max_markdown_bytes` that is only the overview.
    pub fn markdown(&self) -> String {
        let files = markdown::render(self.session.last_validation(), &self.settings.report);
        files.first().map(|(_, bytes)| String::from_utf8_lossy(bytes).into_owned()).unwrap_or_default()
    }

    /// Writes `validation.json`.
    pub fn write_validation(&self, mut writer: impl std::io::Write + Send) -> std::io::Result<()> {
        artifacts::write_validation(self.session.last_validation(), &mut writer)
    }

    /// Replaces the three artifacts and the report in a folder, in one step.
    ///
    /// If a file that shallflow did not write is in the way, it fails and changes nothing; see [`Options::overwrite`].
    pub fn publish(&mut self, folder: impl AsRef<Path>) -> Result<()> {
        let (folder, mut metadata) = (folder.as_ref(), self.session.metadata()?);
        check_folder(folder, &self.settings.report, self.overwrite)?;
        metadata.programs = Job::programs(&self.estate);
        let (validation, output) = (self.session.last_validation(), Output::lock(folder)?);
        let (estate, settings) = (self.session.estate(), &self.settings.report);
        let reported = shallflow_engine::publish(
            &output,
            (validation, &Reuse::default()),
            &mut metadata,
            estate,
            None,
            settings,
            self.overwrite,
        )?;
        if self.state.as_deref() == Some(folder) {
            // Without them a later engine only has more to do.
            let _ = self.estate.save();
        }
        reported
    }
}

/// What one change did to the business rules, and what it cost.
#[derive(Debug)]
pub struct Update {
    diff: Diff,
    extractions: u64,
}

impl Update {
    /// The rules that are new.
    pub fn added(&self) -> impl ExactSizeIterator<Item = Rule<'_>> {
        self.diff.added.iter().map(Rule)
    }

    /// The rules that are gone.
    pub fn removed(&self) -> impl ExactSizeIterator<Item = Rule<'_>> {
        self.diff.removed.iter().map(Rule)
    }

    /// The rules that say something else, each as it was and as it is.
    pub fn changed(&self) -> impl ExactSizeIterator<Item = (Rule<'_>, Rule<'_>)> {
        self.diff.changed.iter().map(|change| (Rule(&change.old), Rule(&change.new)))
    }

    /// How many units had to be extracted.
    pub fn extractions(&self) -> u64 {
        self.extractions
    }
}

/// A business rule in an [`Update`].
#[derive(Debug, Clone, Copy)]
pub struct Rule<'a>(&'a Stated);

impl<'a> Rule<'a> {
    /// The id of its [`Requirement`].
    pub fn id(self) -> &'a str {
        &self.0.id
    }

    /// Its "shall" statement.
    pub fn statement(self) -> &'a str {
        &self.0.statement
    }

    /// What must hold for it to apply, as sentences.
    pub fn preconditions(self) -> impl ExactSizeIterator<Item = &'a str> {
        self.0.preconditions.iter().map(|sentence| &**sentence)
    }

    /// Its own lines, such as `cbl/WDRAW.cbl:41-43`.
    pub fn place(self) -> &'a str {
        &self.0.place
    }
}

/// One "shall" statement, and the lines that prove it.
#[derive(Debug, Clone, Copy)]
pub struct Requirement<'a>(&'a validation::Requirement);

impl<'a> Requirement<'a> {
    /// It stays the same while the rule is unchanged.
    pub fn id(self) -> &'a str {
        &self.0.id
    }

    /// "When ..., the system shall ...".
    pub fn statement(self) -> &'a str {
        &self.0.statement
    }

    /// What must hold for it to apply, as sentences.
    pub fn preconditions(self) -> impl ExactSizeIterator<Item = &'a str> {
        self.0.preconditions.iter().map(|sentence| &**sentence)
    }

    /// The paragraph or function that holds it.
    pub fn symbol(self) -> &'a str {
        &self.0.symbol
    }

    /// False for plumbing, such as the check of a file status.
    pub fn is_business(self) -> bool {
        self.0.class == validation::Class::Business
    }

    /// False for a model's claim that the code does not bear out.
    pub fn is_entailed(self) -> bool {
        self.0.verdict == Verdict::Entailed
    }

    /// Its own lines, then the definitions that it relies on: each a relative path and lines counted from 1.
    pub fn evidence(self) -> impl ExactSizeIterator<Item = (&'a str, std::ops::RangeInclusive<u32>)> {
        self.0.evidence.iter().map(|evidence| (&*evidence.file_path, evidence.start_line..=evidence.end_line))
    }
}
