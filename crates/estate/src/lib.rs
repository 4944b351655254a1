//! From a folder to a linked [`Snapshot`], kept up to date as its files change.
//!
//! Invariant: the result is always that of a fresh scan. Each reading records the names that it looked up, and a change
//! redoes the readings that looked up a changed name, and nothing else.

mod archive;
mod contract;
mod entry_points;
mod ims;
#[cfg(not(feature = "languages"))]
#[path = "without_languages.rs"]
pub mod languages;
mod link;
mod load;
mod lookup;
mod members;
mod programs;
mod read;
mod schedule;
mod share;
mod state;
mod summary;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use shallflow_model::{EntryPoint, Error, ErrorKind, NodeKey, Result, STACK_BYTES, Snapshot, Text};
use shallflow_settings::Settings;
use shallflow_source::{Encoding, Folder};
use shallflow_wording::Glossary;
use xxhash_rust::xxh3::Xxh3Default;

use self::languages::Workspace;
use archive::Archive;
use load::Loaded;
use read::Readers;
use state::State;

pub use archive::Farewell;
pub use programs::Programs;
pub use read::Gate;
#[cfg(feature = "languages")]
pub use shallflow_languages as languages;
pub use share::{Peer, Peers};

pub struct Estate {
    folder: Option<Folder>,
    encoding: Encoding,
    pool: rayon::ThreadPool,
    state: State,
}

impl Estate {
    /// Opens a folder or one file, and reads nothing yet. `exclude` is the folder of the artifacts.
    pub fn open(root: &Path, exclude: Option<&Path>, settings: &Settings) -> Result<Self> {
        let folder = Folder::open(root, exclude, &settings.source)?;
        Ok(Self { folder: Some(folder), ..Self::in_memory(settings)? })
    }

    /// Forgets all that was read, to read it again in other words.
    pub fn use_glossary(&mut self, glossary: Glossary, settings: &Settings) -> Result<()> {
        let earlier = std::mem::replace(&mut self.state, Self::with_glossary(settings, glossary)?.state);
        self.state.archive = earlier.archive.map(|archive| archive.with_readers(&self.state.readers));
        self.state.peers = earlier.peers;
        Ok(())
    }

    /// An estate whose files come only through [`Estate::apply`].
    pub fn in_memory(settings: &Settings) -> Result<Self> {
        Self::with_glossary(settings, Glossary::load(&settings.wording.glossary)?)
    }

    fn with_glossary(settings: &Settings, glossary: Glossary) -> Result<Self> {
        let glossary = Arc::new(glossary);
        let readers = Readers {
            glossary: glossary.clone(),
            format: settings.source.format,
            dialect: settings.cobol.dialect,
            gate: settings.cobol.run_rules.then(|| Arc::new(shallflow_check::check) as Arc<Gate>),
            defines: settings.source.defines.clone(),
            max_node_tokens: settings.max_node_tokens(),
            max_analysis_steps: settings.cobol.max_analysis_steps,
        };
        let halt = shallflow_model::Halt::heeded();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(settings.worker_threads()).stack_size(STACK_BYTES);
        let pool = pool.start_handler(move |_| halt.heed()).build();
        Ok(Self {
            folder: None,
            encoding: Encoding::named(&settings.source.encoding)?,
            pool: pool.map_err(|error| {
                Error::new(ErrorKind::System, format!("cannot start the threads that read files: {error}"))
            })?,
            state: State::new(readers, Workspace::new(settings, glossary)?),
        })
    }

    /// With something else in the place of Gate 2, for the files that are read from now on.
    #[must_use]
    pub fn with_gate(mut self, gate: Arc<Gate>) -> Self {
        self.state.readers.gate = Some(gate);
        self
    }

    /// Lets the first scan take the readings of programs from this folder, where [`Estate::save`] leaves them.
    #[must_use]
    pub fn kept_in(mut self, folder: PathBuf) -> Self {
        self.state.archive = Some(Archive::new(folder, &self.state.readers));
        self
    }

    /// With [`Estate::kept_in`]: a program's body is written as soon as it is read, and is loaded only when it is
    /// wanted. The caller must be ready for [`Estate::has_lost_a_body`].
    #[must_use]
    pub fn streamed(mut self, farewell: Farewell) -> Self {
        if let Some(archive) = &mut self.state.archive {
            archive.farewell = Some(farewell);
        }
        self
    }

    /// Whether a thread has unwound because a body or a text was gone or damaged. The estate and its snapshots are then of no use.
    pub fn has_lost_a_body(&self) -> bool {
        self.state.archive.as_ref().is_some_and(|archive| archive.stowages().iter().any(|it| it.has_lost()))
    }

    /// So that the next estate in this folder reads their programs again.
    pub fn drop_damaged_bodies(&self) {
        self.state.archive.iter().flat_map(Archive::stowages).for_each(|it| it.drop_damaged());
    }

    /// Lets other processes read some of the programs.
    pub fn share_with(&mut self, peers: Arc<dyn Peers>) {
        self.state.peers = Some(peers);
    }

    pub fn save(&mut self) -> Result<()> {
        self.pool.install(|| self.state.save())
    }

    /// About the kept readings that could not be used, once.
    pub fn take_fault(&self) -> Option<Error> {
        self.state.archive.as_ref()?.take_fault()
    }

    /// How many COBOL files the last change had to read, and how many there are.
    pub fn programs_read(&self) -> (usize, usize) {
        (self.state.programs_read, self.state.program_count())
    }

    /// Looks at every file. It is an error when there is no source code.
    pub fn scan(&mut self) -> Result<Snapshot> {
        let snapshot = self.reload(&[]);
        match &self.folder {
            Some(folder) if snapshot.files.is_empty() => Err(no_source(&folder.given, &snapshot)),
            _ => Ok(snapshot),
        }
    }

    /// Looks only at these files and folders, which may have changed, appeared or gone.
    pub fn refresh(&mut self, paths: &[PathBuf]) -> Result<Snapshot> {
        Ok(match &self.folder {
            Some(folder) if !paths.is_empty() => {
                let locations: Vec<PathBuf> = paths.iter().map(|path| folder.locate(path)).collect();
                self.reload(&locations)
            }
            _ => self.state.snapshot(),
        })
    }

    /// Sets the bytes of files, named by relative paths. `None` removes a file. The last change to a path wins.
    pub fn apply(&mut self, changes: Vec<(String, Option<Vec<u8>>)>) -> Result<Snapshot> {
        let changes = changes.into_iter().map(|(path, bytes)| Ok((normalised(&path)?, bytes)));
        let changes: std::collections::BTreeMap<Text, Option<Vec<u8>>> = changes.collect::<Result<_>>()?;
        let load = |(path, bytes): (Text, Option<Vec<u8>>)| {
            let loaded = bytes.map(|bytes| Loaded::new(&path, Ok(bytes), false, &self.encoding));
            (path, loaded)
        };
        self.pool.install(|| self.state.update(changes.into_par_iter().map(load).collect()));
        Ok(self.state.snapshot())
    }

    /// Takes the texts of an earlier run's files, by their paths in its artifacts. Only a library lies outside.
    pub fn restore(&mut self, texts: Vec<(String, String)>) -> Snapshot {
        let load = |(path, text): (String, String)| {
            let path = Text::from(path);
            let loaded = Loaded::new(&path, Ok(text.into_bytes()), path.starts_with("../"), &self.encoding);
            (path, Some(loaded))
        };
        self.pool.install(|| self.state.update(texts.into_par_iter().map(load).collect()));
        self.state.snapshot()
    }

    /// Changes when a file is written, added or removed. It reads no file.
    pub fn stamp(&self) -> u128 {
        let mut hasher = Xxh3Default::new();
        self.folder.as_ref().map(Folder::list).hash(&mut hasher);
        hasher.digest128()
    }

    /// Entry points for programs that the caller knows to be started from outside, whoever else calls them.
    pub fn entry_points_at(&self, programs: &[NodeKey]) -> Vec<EntryPoint> {
        self.pool.install(|| self.state.entry_points_at(programs))
    }

    pub fn languages(&self) -> &Workspace {
        &self.state.workspace
    }

    fn reload(&mut self, locations: &[PathBuf]) -> Snapshot {
        if let Some(folder) = &self.folder {
            let entries = folder.list_under(locations);
            let prefixes: BTreeSet<Text> = locations.iter().map(|location| folder.relative(location)).collect();
            let is_everything = locations.is_empty() || locations.iter().any(|location| folder.is_within(location));
            let is_looked_at = |path: &str| {
                is_everything
                    || prefixes.contains(path)
                    || path.match_indices('/').any(|(end, _)| prefixes.contains(&path[..end]))
            };
            let gone = self.state.paths().filter(|path| is_looked_at(path) && !entries.contains_key(*path));
            let mut changes: Vec<(Text, Option<Loaded>)> = gone.map(|path| (path.clone(), None)).collect();
            self.pool.install(|| {
                changes.par_extend(entries.into_par_iter().filter_map(|(path, entry)| {
                    let mut loaded = Loaded::new(&path, entry.read(), entry.is_library, &self.encoding);
                    if let (Loaded::Member(member), Some(archive)) = (&mut loaded, &self.state.archive) {
                        archive.stream_text(member);
                    }
                    (!self.state.holds(&path, &loaded)).then_some((path, Some(loaded)))
                }));
                self.state.update(changes);
            });
        }
        self.state.snapshot()
    }
}

fn normalised(path: &str) -> Result<Text> {
    let parts: Vec<&str> =
        path.split(std::path::is_separator).filter(|part| !part.is_empty() && *part != ".").collect();
    if parts.is_empty() || path.starts_with(std::path::is_separator) || parts.contains(&"..") {
        return Err(Error::at(ErrorKind::Usage, path, "not a relative path inside the estate")
            .with_hint("name a file as in \"cbl/PAYROLL.cbl\""));
    }
    Ok(parts.join("/").into())
}

fn no_source(path: &Path, snapshot: &Snapshot) -> Error {
    let unread: BTreeSet<&str> = snapshot.skipped.iter().filter_map(|skipped| skipped.language.as_deref()).collect();
    if cfg!(not(feature = "languages")) && snapshot.skipped.iter().any(|file| languages::wants(&file.file_path)) {
        return Error::without_feature(format_args!("{}: its source code", path.display()), "languages");
    }
    let cause = match snapshot.skipped.as_slice() {
        [] if path.read_dir().is_ok_and(|mut entries| entries.next().is_none()) => "the folder is empty".to_owned(),
        [] => "no source code: every file is hidden, ignored or excluded".to_owned(),
        [only] => format!("no source code that can be read ({}: {})", only.file_path, only.reason),
        _ if !unread.is_empty() => {
            format!("no source code that can be read, only {}", Vec::from_iter(unread).join(", "))
        }
        skipped => format!("no source code among its {} files", skipped.len()),
    };
    Error::at(ErrorKind::Input, path, cause)
        .with_hint("give a folder with COBOL, JCL, Python, JavaScript, TypeScript, Go, Java, Rust, Ruby, C or C++")
}
