//! The output folder: one writer at a time, and artifacts that are always those of one whole run.
//!
//! A rename replaces only one file. So for the moment of the switch each artifact becomes a link through
//! `.shallflow/current`, one rename turns that from the old run to the new, and the links become files again.
//! A process that is killed on the way leaves working links, which the next one tidies.
//! Only files are switched, so what the user keeps beside them is never moved.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rayon::prelude::*;
use shallflow_model::Result;

use super::earlier::MARK;
use super::file::{self, Writer, create, replace_through, unwritable};
use super::{Companions, PAGES, REPORT};

const STATE: &str = ".shallflow";
const CURRENT: &str = "current";
const OLD: &str = "old";
const NEW: &str = "new";
const PENDING: &str = "pending";
const FLUSH_INTERVAL: Duration = Duration::from_millis(20);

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

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn stage(&self) -> Result<Staging<'_>> {
        let folder = self.state.join(NEW);
        fs::create_dir(&folder).map_err(|cause| unwritable(&self.root, &cause))?;
        Ok(Staging { output: self, folder, unflushed: Mutex::default() })
    }

    /// Replaces one file in the folder, or in its state, whole or not at all.
    pub fn replace(&self, path: &Path, write: impl FnOnce(&mut Writer) -> io::Result<()>) -> Result<()> {
        replace_through(&self.state.join(PENDING), path, write)
    }

    /// Turns the links into the files of whichever run is current, and removes the rest.
    fn tidy(&self) -> io::Result<()> {
        let current = self.state.join(CURRENT);
        if current.is_symlink() {
            restore(&current, &self.root)?;
            for folder in [self.root.clone(), self.root.join(PAGES), self.root.join(REPORT)] {
                for entry in fs::read_dir(folder).into_iter().flatten() {
                    Some(entry?.path()).filter(|path| is_our_link(path)).map_or(Ok(()), fs::remove_file)?;
                }
            }
        }
        [CURRENT, OLD, NEW, PENDING].iter().try_for_each(|name| remove(&self.state.join(name)))
    }

    fn link(&self, target: &Path, at: &Path) -> io::Result<()> {
        let pending = self.state.join(PENDING);
        symlink(target, &pending)?;
        fs::rename(pending, at)
    }

    fn switch(&self, names: &[String]) -> io::Result<()> {
        let (old, current) = (self.state.join(OLD), self.state.join(CURRENT));
        fs::create_dir(&old)?;
        for name in [PAGES, REPORT].into_iter().filter(|folder| names.iter().any(|name| is_in(name, folder))) {
            let folder = self.root.join(name);
            if folder.is_symlink() || folder.is_file() {
                fs::remove_file(&folder)?;
            }
            fs::create_dir_all(folder).and_then(|()| fs::create_dir(old.join(name)))?;
        }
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
            let up = if name.contains('/') { ".." } else { "" };
            self.link(&Path::new(up).join(STATE).join(CURRENT).join(name), &self.root.join(name))?;
        }
        self.link(Path::new(NEW), &current)
    }

    /// For a file system without links. Each file is still whole.
    fn switch_one_by_one(&self, names: &[String]) -> io::Result<()> {
        for name in names {
            let (source, target) = (self.state.join(NEW).join(name), self.root.join(name));
            if source.exists() { fs::rename(source, target) } else { remove(&target) }?;
        }
        Ok(())
    }
}

/// The artifacts of a run that is not yet published. Dropping it discards them.
pub struct Staging<'a> {
    output: &'a Output,
    folder: PathBuf,
    /// They are flushed last, since a flush waits for the large file that is written beside them.
    unflushed: Mutex<Vec<String>>,
}

impl Staging<'_> {
    pub fn write(&self, path: &str, write: impl FnOnce(&mut Writer) -> io::Result<()>) -> Result<()> {
        self.stage(path, |staged| create(staged, write).map(drop))?;
        self.unflushed.lock().unwrap_or_else(PoisonError::into_inner).push(path.to_owned());
        Ok(())
    }

    /// The same for a large file, of which the disk takes the start while the rest is being written.
    pub fn write_large(&self, path: &str, write: impl FnOnce(&mut Writer) -> io::Result<()>) -> Result<()> {
        self.write(path, |writer| {
            let (file, (unfinished, end)) = (writer.get_ref().try_clone()?, mpsc::channel::<()>());
            let flusher = std::thread::spawn(move || {
                while end.recv_timeout(FLUSH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    file.sync_data()?;
                }
                Ok(())
            });
            let written = write(writer);
            drop(unfinished);
            // The system tells of a failed write only once, so the flusher's error counts.
            written.and(flusher.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))?;
            writer.flush()?;
            writer.get_ref().sync_data()
        })
    }

    /// A file that already has these bytes is not written again, and keeps its time.
    pub fn put(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let present = self.output.root.join(path);
        let is_same = present.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() == bytes.len() as u64)
            && fs::read(&present).is_ok_and(|present| present == bytes);
        if is_same && self.stage(path, |staged| fs::hard_link(&present, staged)).is_ok() {
            return Ok(());
        }
        self.write(path, |file| file.write_all(bytes))
    }

    fn flush(&self) -> Result<()> {
        let paths = std::mem::take(&mut *self.unflushed.lock().unwrap_or_else(PoisonError::into_inner));
        paths.par_iter().try_for_each(|path| {
            let flushed = File::options().write(true).open(self.folder.join(path)).and_then(|file| file.sync_data());
            flushed.map_err(|cause| unwritable(&self.output.root.join(path), &cause))
        })
    }

    fn stage(&self, path: &str, make: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
        let staged = || {
            if let Some((folder, _)) = path.split_once('/') {
                fs::create_dir_all(self.folder.join(folder))?;
            }
            if is_in(path, PAGES) {
                File::create(self.folder.join(MARK))?;
            }
            make(&self.folder.join(path))
        };
        staged().map_err(|cause| unwritable(&self.output.root.join(path), &cause))
    }

    /// Replaces each of `names` by what was staged, or removes it if nothing was.
    pub fn commit(self, mut names: Vec<String>, companions: Companions) -> Result<()> {
        let root = &self.output.root;
        // No link leads back from a folder that lies elsewhere, so its files follow the others.
        let is_elsewhere = |(name, _): &(String, _)| is_in(name, REPORT) && root.join(REPORT).is_symlink();
        let (later, together): (Companions, Companions) = companions.into_iter().partition(is_elsewhere);
        for (name, bytes) in together.into_iter().filter(|(name, bytes)| bytes.is_some() || root.join(name).exists()) {
            bytes.map_or(Ok(()), |bytes| self.put(&name, &bytes))?;
            names.push(name);
        }
        self.flush()?;
        let switched = self.output.switch(&names).and_then(|()| self.output.tidy());
        switched.map_err(|cause| unwritable(root, &cause))?;
        let holds_one = fs::read_dir(root.join(PAGES)).is_ok_and(|entries| entries.take(2).count() == 1);
        if holds_one {
            // If that is the mark, no page is left. If it is the user's, this fails and the folder stays.
            let _ = fs::remove_file(root.join(MARK)).and_then(|()| fs::remove_dir(root.join(PAGES)));
        }
        later.into_iter().try_for_each(|(name, bytes)| match bytes {
            Some(bytes) => file::replace(&root.join(name), &bytes),
            None => file::remove(&root.join(name)),
        })
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        // The next run tries again.
        let _ = self.output.tidy();
    }
}

fn is_in(name: &str, folder: &str) -> bool {
    name.split_once('/').is_some_and(|(first, _)| first == folder)
}

fn is_our_link(path: &Path) -> bool {
    let through = Path::new(STATE).join(CURRENT);
    path.read_link().is_ok_and(|target| target.strip_prefix("..").unwrap_or(&target).starts_with(through))
}

/// Moves each file under `run` to the same place under `folder`.
fn restore(run: &Path, folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(run).into_iter().flatten() {
        let name = entry?.file_name();
        let (source, target) = (run.join(&name), folder.join(&name));
        if !source.is_dir() {
            fs::rename(source, target)?;
            continue;
        }
        // An earlier release switched the folder of pages as a whole.
        if is_our_link(&target) {
            fs::remove_file(&target)?;
        }
        fs::create_dir_all(&target).and_then(|()| restore(&source, &target))?;
    }
    Ok(())
}

fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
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
