//! Lists and reads the files of the folders that the user gave, and no others.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use ignore::WalkBuilder;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use shallflow_model::{Error, ErrorKind, Result, Text};

use super::{SourceSettings, limits};

/// A file as the folder lists it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Entry {
    pub location: PathBuf,
    /// It is no part of the estate unless a statement asks for it.
    pub is_library: bool,
    /// Why it cannot be read.
    pub fault: Option<String>,
    size: u64,
    /// When its content and its inode last changed. The second cannot be set back.
    changed: (Option<SystemTime>, i64, i64),
}

impl Entry {
    fn new(location: &Path, is_library: bool, metadata: std::result::Result<fs::Metadata, String>) -> Self {
        let mut entry = Self { location: location.to_owned(), is_library, fault: None, size: 0, changed: (None, 0, 0) };
        match metadata {
            Err(fault) => entry.fault = Some(fault),
            Ok(metadata) if !metadata.is_file() => entry.fault = Some("not a regular file".to_owned()),
            Ok(metadata) => {
                #[cfg(unix)]
                {
                    use std::os::unix::fs::MetadataExt;
                    (entry.changed.1, entry.changed.2) = (metadata.ctime(), metadata.ctime_nsec());
                }
                (entry.size, entry.changed.0) = (metadata.len(), metadata.modified().ok());
                entry.fault = limits::size_fault(entry.size);
            }
        }
        entry
    }

    pub fn read(&self) -> std::result::Result<Vec<u8>, String> {
        if let Some(fault) = &self.fault {
            return Err(fault.clone());
        }
        let mut bytes = Vec::with_capacity(self.size as usize + 1);
        let read =
            fs::File::open(&self.location).and_then(|file| file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes));
        read.map(|_| bytes).map_err(|error| format!("cannot be read: {error}"))
    }
}

pub struct Folder {
    /// The path as the user gave it.
    pub given: PathBuf,
    /// Paths in the artifacts are relative to this folder.
    base: PathBuf,
    /// Set when the user gave one file.
    only: Option<PathBuf>,
    libraries: Vec<PathBuf>,
    output: Option<PathBuf>,
    excluded: Gitignore,
}

impl Folder {
    pub fn open(given: &Path, output: Option<&Path>, settings: &SourceSettings) -> Result<Self> {
        let real = existing(given, "give a folder of source code, or one source file")?;
        let only = (!real.is_dir()).then(|| real.clone());
        let base = real.parent().filter(|_| only.is_some()).unwrap_or(&real).to_owned();
        let library = |folder: &String| existing(Path::new(folder), "-I and source.include name folders of copybooks");
        let mut excluded = GitignoreBuilder::new(&base);
        let bad_pattern = |error| Error::new(ErrorKind::Settings, format!("source.exclude: {error}"));
        for pattern in &settings.exclude {
            excluded.add_line(None, pattern).map_err(bad_pattern)?;
        }
        Ok(Self {
            given: given.to_owned(),
            libraries: settings.include.iter().map(library).collect::<Result<_>>()?,
            output: output.map(resolved).filter(|output| !base.starts_with(output)),
            excluded: excluded.build().map_err(bad_pattern)?,
            base,
            only,
        })
    }

    /// Every file, by its path in the artifacts.
    pub fn list(&self) -> BTreeMap<Text, Entry> {
        self.list_under(&[])
    }

    /// The files at or under `locations`, or all of them when there is none.
    pub fn list_under(&self, locations: &[PathBuf]) -> BTreeMap<Text, Entry> {
        let mut entries = BTreeMap::new();
        for library in &self.libraries {
            self.walk(library, true, locations, &mut entries);
        }
        self.walk(&self.base, self.only.is_some(), locations, &mut entries);
        let wanted =
            |file: &&PathBuf| locations.is_empty() || locations.iter().any(|location| file.starts_with(location));
        if let Some(file) = self.only.as_ref().filter(wanted).filter(|file| file.exists()) {
            entries.insert(
                self.relative(file),
                Entry::new(file, false, fs::metadata(file).map_err(|error| error.to_string())),
            );
        }
        entries
    }

    /// A changed path in the form that entries have. A relative one is taken from the estate's folder.
    pub fn locate(&self, path: &Path) -> PathBuf {
        let path =
            if path.is_relative() && !path.starts_with(&self.given) { self.base.join(path) } else { path.to_owned() };
        match (path.parent(), path.file_name()) {
            // What an ignore file says reaches its whole folder.
            (Some(folder), Some(name)) if name == ".gitignore" || name == ".ignore" => resolved(folder),
            (Some(folder), Some(name)) if !path.is_dir() => resolved(folder).join(name),
            _ => resolved(&path),
        }
    }

    fn walk(&self, root: &Path, is_library: bool, locations: &[PathBuf], entries: &mut BTreeMap<Text, Entry>) {
        let (output, excluded, locations) = (self.output.clone(), self.excluded.clone(), locations.to_vec());
        let is_beside = self.only.is_some() && !self.libraries.iter().any(|library| library == root);
        let mut walk = WalkBuilder::new(root);
        walk.parents(false).require_git(false).git_global(false).git_exclude(false).max_depth(is_beside.then_some(1));
        walk.filter_entry(move |entry| {
            let (path, is_folder) = (entry.path(), entry.file_type().is_some_and(|kind| kind.is_dir()));
            let is_wanted =
                |location: &PathBuf| path.starts_with(location) || (is_folder && location.starts_with(path));
            (locations.is_empty() || locations.iter().any(is_wanted))
                && output.as_deref() != Some(path)
                && !excluded.matched(path, is_folder).is_ignore()
        });
        for found in walk.build() {
            let (location, metadata) = match found {
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => continue,
                Ok(entry) if entry.path_is_symlink() => (entry.path().to_owned(), self.follow(entry.path())),
                Ok(entry) => (entry.path().to_owned(), entry.metadata().map_err(|error| unreadable(&error))),
                Err(error) => match location_of(&error) {
                    Some(location) => (location.to_owned(), Err(unreadable(&error))),
                    None => continue,
                },
            };
            if !is_library || super::classify::may_be_included(&location.to_string_lossy()) {
                entries.insert(self.relative(&location), Entry::new(&location, is_library, metadata));
            }
        }
    }

    /// No link is followed: what it leads to is either read under its own name or outside the given folders.
    fn follow(&self, link: &Path) -> std::result::Result<fs::Metadata, String> {
        Err(match fs::canonicalize(link) {
            Err(_) => "a symbolic link that leads nowhere, or in a loop".to_owned(),
            Ok(target) if self.libraries.iter().chain([&self.base]).any(|folder| target.starts_with(folder)) => {
                format!("a symbolic link to {}, which is read under that name", self.relative(&target))
            }
            Ok(_) => "a symbolic link that leads outside the folders given".to_owned(),
        })
    }

    /// Whether the whole estate lies at or under a location.
    pub fn is_within(&self, location: &Path) -> bool {
        self.base.starts_with(location)
    }

    pub fn relative(&self, location: &Path) -> Text {
        let shared =
            self.base.components().zip(location.components()).take_while(|(left, right)| left == right).count();
        let climb = self.base.components().skip(shared).map(|_| Component::ParentDir);
        let parts: Vec<_> =
            climb.chain(location.components().skip(shared)).map(|part| part.as_os_str().to_string_lossy()).collect();
        if parts.is_empty() { ".".into() } else { parts.join("/").into() }
    }
}

fn existing(path: &Path, hint: &str) -> Result<PathBuf> {
    fs::canonicalize(path).map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => Error::at(ErrorKind::Input, path, "no such file or folder").with_hint(hint),
        _ => Error::at(ErrorKind::Input, path, error),
    })
}

/// The real path, even when its last parts do not exist.
fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real =
        path.ancestors().find_map(|known| Some(fs::canonicalize(known).ok()?.join(path.strip_prefix(known).ok()?)));
    real.map_or(path, |real| real.components().collect())
}

fn unreadable(error: &ignore::Error) -> String {
    format!("cannot be read: {}", error.io_error().map_or("unknown cause".to_owned(), |cause| cause.kind().to_string()))
}

fn location_of(error: &ignore::Error) -> Option<&Path> {
    match error {
        ignore::Error::WithPath { path, err } => err.is_io().then_some(path),
        ignore::Error::WithDepth { err, .. } => location_of(err),
        _ => None,
    }
}
