//! The output folder: one writer at a time, and artifacts that are always those of one whole run.
//!
//! A rename replaces only one file. So for the moment of the switch each artifact becomes a link through
//! `.shallflow/current`, one rename turns that from the old run to the new, and the links become files again.
//! A process that is killed on the way leaves working links, which the next one tidies.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use shallflow_model::{Error, ErrorKind, Result};

const STATE: &str = ".shallflow";
const CURRENT: &str = "current";
const OLD: &str = "old";
const NEW: &str = "new";
const PENDING: &str = "pending";
/// Marks a folder as one that a run wrote, and that the next may replace.
const MARK: &str = ".generated";

pub type Writer = BufWriter<File>;

/// Where a later run finds what it can reuse.
pub fn state_folder(out: &Path) -> PathBuf {
    out.join(STATE)
}

/// Holds the folder's lock until it is dropped.
pub struct Output {
    root: PathBuf,
    state: PathBuf,
    _lock: File,
}

impl Output {
    /// Waits for any other run that is writing there.
    pub fn lock(root: &Path) -> Result<Self> {
        let state = state_folder(root);
        let open = || {
            fs::create_dir_all(&state)?;
            let lock = File::options().create(true).append(true).open(state.join("lock"))?;
            lock.lock()
                .or_else(|cause| if cause.kind() == io::ErrorKind::Unsupported { Ok(()) } else { Err(cause) })?;
            if !state.join(".gitignore").exists() {
                fs::write(state.join(".gitignore"), "*\n")?;
            }
            let output = Self { root: root.to_owned(), state: state.clone(), _lock: lock };
            output.tidy().map(|()| output)
        };
        open().map_err(|cause| unwritable(root, &cause))
    }

    pub fn stage(&self) -> Result<Staging<'_>> {
        let folder = self.state.join(NEW);
        fs::create_dir(&folder).map_err(|cause| unwritable(&self.root, &cause))?;
        Ok(Staging { output: self, folder })
    }

    /// Replaces one file in the folder, or in its state, whole or not at all.
    pub fn replace(&self, path: &Path, write: impl FnOnce(&mut Writer) -> io::Result<()>) -> Result<()> {
        let pending = self.state.join(PENDING);
        let outcome = create(&pending, write).and_then(|_| fs::rename(&pending, path));
        outcome.inspect_err(|_| _ = remove(&pending)).map_err(|cause| unwritable(path, &cause))
    }

    /// Turns the links into the files of whichever run is current, and removes the rest.
    fn tidy(&self) -> io::Result<()> {
        let current = self.state.join(CURRENT);
        if current.is_symlink() {
            let is_ours =
                |path: &Path| path.read_link().is_ok_and(|target| target.starts_with(Path::new(STATE).join(CURRENT)));
            for entry in fs::read_dir(&current).into_iter().flatten() {
                let name = entry?.file_name();
                let (source, target) = (current.join(&name), self.root.join(&name));
                if source.is_dir() && is_ours(&target) {
                    fs::remove_file(&target)?;
                }
                fs::rename(source, target)?;
            }
            for entry in fs::read_dir(&self.root)? {
                Some(entry?.path()).filter(|path| is_ours(path)).map_or(Ok(()), fs::remove_file)?;
            }
        }
        [CURRENT, OLD, NEW, PENDING].iter().try_for_each(|name| remove(&self.state.join(name)))
    }

    fn link(&self, target: &Path, at: &Path) -> io::Result<()> {
        let pending = self.state.join(PENDING);
        symlink(target, &pending)?;
        fs::rename(pending, at)
    }

    fn switch(&self, names: &[&str]) -> io::Result<()> {
        let (old, current) = (self.state.join(OLD), self.state.join(CURRENT));
        fs::create_dir(&old)?;
        let mut files = names.iter().filter(|name| self.root.join(name).is_file());
        let kept = files.try_for_each(|name| fs::hard_link(self.root.join(name), old.join(name)));
        match kept.and_then(|()| symlink(Path::new(OLD), &current)) {
            Err(cause) if matches!(cause.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded) => {
                return Err(cause);
            }
            Err(_) => return self.switch_one_by_one(names),
            Ok(()) => {}
        }
        for name in names {
            let artifact = self.root.join(name);
            if artifact.is_dir() {
                fs::rename(&artifact, old.join(name))?;
            }
            self.link(&Path::new(STATE).join(CURRENT).join(name), &artifact)?;
        }
        self.link(Path::new(NEW), &current)
    }

    /// For a file system without links. Each file is still whole.
    fn switch_one_by_one(&self, names: &[&str]) -> io::Result<()> {
        for name in names {
            let (source, target) = (self.state.join(NEW).join(name), self.root.join(name));
            if !source.is_file() {
                remove(&target)?;
            }
            if source.exists() {
                fs::rename(source, target)?;
            }
        }
        Ok(())
    }
}

/// The artifacts of a run that is not yet published. Dropping it discards them.
pub struct Staging<'a> {
    output: &'a Output,
    folder: PathBuf,
}

impl Staging<'_> {
    pub fn write(&self, path: &str, write: impl FnOnce(&mut Writer) -> io::Result<()>) -> Result<()> {
        let staged = || {
            if let Some((folder, _)) = path.split_once('/') {
                fs::create_dir_all(self.folder.join(folder))?;
                File::create(self.folder.join(folder).join(MARK))?;
            }
            create(&self.folder.join(path), write)?.sync_data()
        };
        staged().map_err(|cause| unwritable(&self.output.root.join(path), &cause))
    }

    /// Replaces each of `names` by what was staged, or removes it if nothing was.
    pub fn commit(self, names: &[&str]) -> Result<()> {
        let root = &self.output.root;
        let mut ours = Vec::new();
        for &name in names {
            let (staged, present) = (self.folder.join(name), root.join(name));
            if present.join(MARK).exists()
                || staged.is_file() && !present.is_dir()
                || staged.is_dir() && !present.exists()
            {
                ours.push(name);
            } else if staged.exists() {
                return Err(Error::at(
                    ErrorKind::Output,
                    present,
                    "it is in the way of an artifact, and shallflow did not write it",
                )
                .with_hint("move it away, or give another folder with --out"));
            }
        }
        self.output.switch(&ours).and_then(|()| self.output.tidy()).map_err(|cause| unwritable(root, &cause))
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        // The next run tries again.
        let _ = self.output.tidy();
    }
}

fn create(path: &Path, write: impl FnOnce(&mut Writer) -> io::Result<()>) -> io::Result<File> {
    let mut writer = BufWriter::with_capacity(1 << 16, File::create(path)?);
    write(&mut writer)?;
    writer.into_inner().map_err(io::IntoInnerError::into_error)
}

fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    let error = Error::at(ErrorKind::Output, path, format_args!("cannot be written: {cause}"));
    match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
            error.with_hint("free some space and run it again")
        }
        _ => error,
    }
}

#[cfg(unix)]
fn symlink(target: &Path, at: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, at)
}

#[cfg(not(unix))]
fn symlink(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
