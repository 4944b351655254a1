//! Results kept on disk from one process to the next, by a hash of all that they depend on.
//!
//! Invariant: damage costs time, never a wrong result. An entry is used only if it is whole, and was written under its
//! key by this build. So it needs no lock and no flush.

mod build;
mod digest;
mod stowing;

use std::fs;
use std::hash::Hash;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashSet;
use serde::Serialize;
use serde::de::DeserializeOwned;
use shallflow_model::{Error, ErrorKind, Result, shared};
use xxhash_rust::xxh3::xxh3_128;

pub use build::build_id;
pub use digest::{digest, digest_of_stored};
pub use stowing::{Lost, Parcel, Stowage, Stowed};

/// An entry is this, its key, its value in postcard's format, and a hash of all before it.
/// Only the build that wrote an entry looks for it, so the value's own form needs no version.
const MAGIC: &[u8] = b"shallflow cache 1\n";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(u128);

impl Key {
    /// Of all that a result depends on, apart from the build.
    pub fn of(inputs: &impl Hash) -> Self {
        Self(digest(&(build_id(), inputs)))
    }

    fn file_name(self) -> String {
        format!("{:032x}", self.0)
    }
}

/// A folder with a file for each entry. Threads and processes may share it.
pub struct Cache {
    folder: PathBuf,
    /// Why each entry that was there could not be used.
    faults: Mutex<Vec<String>>,
}

impl Cache {
    /// The folder is made when something is first put in.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, faults: Mutex::default() }
    }

    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        self.read(key, decode)
    }

    /// The format has no names, so `value` may not use serde's `flatten`, `untagged`, `tag` or `skip_serializing_if`.
    pub fn put(&self, key: Key, value: &impl Serialize) -> Result<()> {
        self.put_bytes(key, &encode(value))
    }

    fn has(&self, key: Key) -> bool {
        self.folder.join(key.file_name()).is_file()
    }

    /// Drops all other entries, and what a process that was killed left half written.
    pub fn retain(&self, keys: impl IntoIterator<Item = Key>) -> Result<()> {
        let kept: FxHashSet<Key> = keys.into_iter().collect();
        for (key, entry) in self.entries() {
            if !key.is_some_and(|key| kept.contains(&key))
                && let Err(cause) = fs::remove_file(entry.path())
                && cause.kind() != io::ErrorKind::NotFound
            {
                return Err(unwritable(&self.folder, &cause));
            }
        }
        Ok(())
    }

    /// Its files, each with its key unless it is half written.
    fn entries(&self) -> impl Iterator<Item = (Option<Key>, fs::DirEntry)> {
        fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(|entry| {
            let name = entry.file_name().into_string().ok()?;
            let digits = name.split('.').next().filter(|digits| digits.len() == 32)?;
            let key = Key(u128::from_str_radix(digits, 16).ok()?);
            Some(((digits == name).then_some(key), entry))
        })
    }

    fn read<T>(&self, key: Key, decode: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let fault = match fs::read(self.folder.join(key.file_name())) {
            Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return None;
            }
            Err(cause) => cause.to_string(),
            Ok(bytes) => match checked(&bytes, key).and_then(decode) {
                None => "it is damaged".to_owned(),
                value => return value,
            },
        };
        self.faults.lock().expect("no thread panics while it holds the faults").push(fault);
        None
    }

    fn put_bytes(&self, key: Key, value: &[u8]) -> Result<()> {
        // Two threads may write the same entry at once.
        static WRITES: AtomicU64 = AtomicU64::new(0);
        let path = self.folder.join(key.file_name());
        let partial = path.with_extension(format!("{}-{}", std::process::id(), WRITES.fetch_add(1, Ordering::Relaxed)));
        let mut bytes = Vec::with_capacity(MAGIC.len() + value.len() + 2 * size_of::<u128>());
        [MAGIC, &key.0.to_le_bytes(), value].into_iter().for_each(|part| bytes.extend_from_slice(part));
        bytes.extend(xxh3_128(&bytes).to_le_bytes());
        let write = || fs::write(&partial, &bytes);
        let written = write().or_else(|_| fs::create_dir_all(&self.folder).and_then(|()| write()));
        written.and_then(|()| fs::rename(&partial, &path)).map_err(|cause| {
            let _ = fs::remove_file(&partial);
            unwritable(&self.folder, &cause)
        })
    }

    /// One error for all the entries that could not be used since the last call.
    pub fn take_fault(&self) -> Option<Error> {
        let faults = std::mem::take(&mut *self.faults.lock().expect("no thread panics while it holds the faults"));
        let (cause, count) = (faults.iter().min()?, faults.len());
        Some(Error::at(ErrorKind::Stored, &self.folder, format_args!("{cause} in {count} of its entries")))
    }
}

fn unwritable(folder: &Path, cause: &io::Error) -> Error {
    Error::at(ErrorKind::Output, folder, format_args!("cannot be written: {cause}"))
}

/// The stored form of a value. What it shares comes back shared.
pub fn encode(value: &impl Serialize) -> Vec<u8> {
    shared::scope(|| postcard::to_stdvec(value)).expect("the value has a stored form")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (value, rest) = shared::scope(|| postcard::take_from_bytes(bytes)).ok()?;
    rest.is_empty().then_some(value)
}

/// The value's part of an entry that is whole and has this key.
fn checked(entry: &[u8], key: Key) -> Option<&[u8]> {
    let (body, checksum) = entry.split_last_chunk()?;
    (xxh3_128(body).to_le_bytes() == *checksum).then_some(())?;
    body.strip_prefix(MAGIC)?.strip_prefix(&key.0.to_le_bytes())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use shallflow_model::Place;

    use super::*;

    fn cache() -> (tempfile::TempDir, Cache) {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path().join("cache"));
        (folder, cache)
    }

    #[test]
    fn what_was_shared_comes_back_shared() {
        let ((_folder, cache), key) = (cache(), Key::of(&1));
        let (one, other) = ("A.cbl".into(), "B.cbl".into());
        let places = vec![Place::new(&one, 1, 2), Place::new(&other, 3, 4), Place::new(&one, 5, 6)];
        cache.put(key, &places).unwrap();
        let back: Vec<Place> = cache.get(key).unwrap();
        assert_eq!(back, places);
        assert!(Arc::ptr_eq(&back[0].file_path, &back[2].file_path));
    }

    #[test]
    fn no_entry_is_used_that_was_changed_cut_short_or_moved() {
        let ((_folder, cache), [key, other]) = (cache(), [1, 2].map(|it| Key::of(&it)));
        cache.put(key, &"limit 500").unwrap();
        let path = cache.folder.join(key.file_name());
        let good = fs::read(&path).unwrap();
        fs::write(cache.folder.join(other.file_name()), &good).unwrap();
        assert_eq!(cache.get::<String>(other), None);
        for at in 0..good.len() {
            for bytes in [good[..at].to_vec(), [&good[..at], &[good[at] ^ 1], &good[at + 1..]].concat()] {
                fs::write(&path, bytes).unwrap();
                assert_eq!(cache.get::<String>(key), None);
            }
        }
        let count = 2 * good.len() + 1;
        assert!(cache.take_fault().unwrap().to_string().contains(&format!("damaged in {count} of")));
        assert!(cache.get::<String>(Key::of(&3)).is_none() && cache.take_fault().is_none());
    }

    #[test]
    fn only_its_own_unused_files_are_dropped() {
        let ((_folder, cache), keys) = (cache(), [1, 2].map(|it| Key::of(&it)));
        keys.iter().for_each(|key| cache.put(*key, &0).unwrap());
        for name in ["notes.txt".to_owned(), keys[0].file_name() + ".123"] {
            fs::write(cache.folder.join(name), "").unwrap();
        }
        cache.retain([keys[0]]).unwrap();
        let names = fs::read_dir(&cache.folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        assert_eq!(FxHashSet::from_iter(names), FxHashSet::from_iter([keys[0].file_name(), "notes.txt".to_owned()]));
    }
}
