//! Large values that leave memory, each under a hash of its own bytes, and come back when they are wanted.

use std::any::Any;
use std::collections::VecDeque;
use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread::ThreadId;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use shallflow_model::{Lazy, Result};
use xxhash_rust::xxh3::xxh3_128;

use crate::{Cache, Key, checked, decode, encode};

/// The values that a thread last stowed or loaded stay in memory: so many bytes of their stored forms, and at least so
/// many.
const RECENT_BYTES: usize = 1 << 20;
const RECENT_VALUES: usize = 8;
/// Until there have been so many bytes, all stay. Loading them for each stage costs a small estate a sixth of its time.
const FEW_BYTES: usize = 32 << 20;
/// About, in each stowage.
const BYTES_OF_A_LINE: usize = 150;
/// A file takes a block of the disk however little it holds.
const SMALL_BYTES: usize = 4 << 10;

pub struct Stowage {
    pub cache: Cache,
    recent: Mutex<Recent>,
    has_lost: AtomicBool,
}

#[derive(Default)]
struct Recent {
    /// Each with its bytes, and their sum. A thread frees its own, which is quicker.
    by_thread: FxHashMap<ThreadId, (VecDeque<Held>, usize)>,
    /// With those that have gone.
    total_bytes: usize,
}

type Held = (usize, Arc<dyn Any + Send + Sync>);

/// What a thread unwinds with when a value is gone or damaged.
pub struct Lost;

/// A value that has been written.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Stowed {
    pub digest: u128,
    bytes: usize,
}

/// Stands for a value inside another that is stored, so that each can be had without the other.
#[derive(Clone, Serialize, Deserialize)]
pub struct Parcel {
    stowed: Stowed,
    /// Those of a value that has no file.
    bytes: Option<Arc<ByteBuf>>,
}

impl Parcel {
    /// It is not yet in any stowage.
    pub fn of(value: &impl Serialize) -> Self {
        let mut bytes = encode(value);
        bytes.shrink_to_fit();
        Self { stowed: Stowed { digest: xxh3_128(&bytes), bytes: bytes.len() }, bytes: Some(Arc::new(bytes.into())) }
    }

    pub fn digest(&self) -> u128 {
        self.stowed.digest
    }

    /// That of its file, if it has one.
    pub fn key(&self) -> Option<Key> {
        self.bytes.is_none().then(|| Key::of(&self.stowed.digest))
    }
}

impl Stowage {
    pub fn new(cache: Cache) -> Arc<Self> {
        Arc::new(Self { cache, recent: Mutex::default(), has_lost: AtomicBool::new(false) })
    }

    pub fn put(&self, value: &impl Serialize) -> Result<Stowed> {
        let bytes = encode(value);
        let digest = xxh3_128(&bytes);
        self.cache.put_bytes(Key::of(&digest), &bytes).map(|()| Stowed { digest, bytes: bytes.len() })
    }

    /// For a value whose hash is known. One that is there already is not written again.
    pub fn keep(&self, digest: u128, value: &impl Serialize) -> Result<()> {
        if self.cache.has(Key::of(&digest)) { Ok(()) } else { self.cache.put(Key::of(&digest), value) }
    }

    pub fn get<S: DeserializeOwned>(&self, digest: u128) -> Option<S> {
        self.cache.get(Key::of(&digest))
    }

    /// `present` is the value if it was just written, and `finish` makes it from its stored form.
    /// A thread that loads a value which is gone or damaged unwinds without a message; see [`Self::has_lost`].
    pub fn lazy<S: DeserializeOwned, T: Send + Sync + 'static>(
        self: &Arc<Self>,
        digest: u128,
        present: Option<(Stowed, Arc<T>)>,
        finish: impl Fn(S) -> T + Send + Sync + 'static,
    ) -> Lazy<T> {
        let present = present.map_or_else(Weak::new, |(stowed, value)| Arc::downgrade(&self.hold(stowed.bytes, value)));
        let stowage = self.clone();
        Lazy::stored(digest, present, move || {
            let read = |bytes: &[u8]| Some((bytes.len(), decode(bytes)?));
            let Some((bytes, stored)) = stowage.cache.read(Key::of(&digest), read) else {
                stowage.has_lost.store(true, Ordering::Relaxed);
                std::panic::resume_unwind(Box::new(Lost))
            };
            stowage.hold(bytes, Arc::new(finish(stored)))
        })
    }

    /// Moves a parcel's bytes to a file, unless they are few.
    pub fn take_in(&self, parcel: &mut Parcel) -> Result<()> {
        if let Some(bytes) = parcel.bytes.as_ref().filter(|bytes| bytes.len() > SMALL_BYTES) {
            self.cache.put_bytes(Key::of(&parcel.digest()), bytes)?;
            parcel.bytes = None;
        }
        Ok(())
    }

    /// Whole or not.
    pub fn has(&self, parcel: &Parcel) -> bool {
        parcel.key().is_none_or(|key| self.cache.has(key))
    }

    /// As [`Self::lazy`].
    pub fn open<S: DeserializeOwned, T: Send + Sync + 'static>(
        self: &Arc<Self>,
        parcel: &Parcel,
        present: Option<T>,
        finish: impl Fn(S) -> T + Send + Sync + 'static,
    ) -> Lazy<T> {
        let (stowed, present) = (parcel.stowed, present.map(Arc::new));
        let Some(bytes) = parcel.bytes.clone() else {
            return self.lazy(stowed.digest, present.map(|value| (stowed, value)), finish);
        };
        let present = present.map_or_else(Weak::new, |value| Arc::downgrade(&self.hold(stowed.bytes, value)));
        let stowage = self.clone();
        Lazy::stored(stowed.digest, present, move || {
            stowage.hold(bytes.len(), Arc::new(finish(decode(&bytes).expect("this build has encoded it"))))
        })
    }

    /// Whether a thread has unwound for want of a value. Whatever it was changing must be thrown away.
    pub fn has_lost(&self) -> bool {
        self.has_lost.load(Ordering::Relaxed)
    }

    /// Tells it how many lines of source its values come from. It keeps none of a large estate's first ones for long.
    pub fn expect(&self, lines: usize) {
        if lines * BYTES_OF_A_LINE > FEW_BYTES {
            self.recent.lock().unwrap_or_else(PoisonError::into_inner).total_bytes = usize::MAX;
        }
    }

    /// Whether values have begun to leave memory.
    pub fn is_crowded(&self) -> bool {
        self.recent.lock().unwrap_or_else(PoisonError::into_inner).total_bytes > FEW_BYTES
    }

    /// The entries that are there, whole or not.
    pub fn keys(&self) -> FxHashSet<Key> {
        self.cache.entries().filter_map(|(key, _)| key).collect()
    }

    /// Reads every entry, and removes those that are not whole.
    pub fn drop_damaged(&self) {
        for (key, path) in self.cache.entries().map(|(key, entry)| (key, entry.path())) {
            if key.is_some_and(|key| !fs::read(&path).is_ok_and(|bytes| checked(&bytes, key).is_some())) {
                // One that stays is lost again, which is then an error.
                let _ = fs::remove_file(path);
            }
        }
    }

    /// The values hold their stowage, so they must be let go before it can be.
    pub fn release(&self) {
        let recent = std::mem::take(&mut *self.recent.lock().unwrap_or_else(PoisonError::into_inner));
        drop(recent);
    }

    fn hold<T: Send + Sync + 'static>(&self, bytes: usize, value: Arc<T>) -> Arc<T> {
        let (mut recent, mut dropped) = (self.recent.lock().unwrap_or_else(PoisonError::into_inner), Vec::new());
        recent.total_bytes = recent.total_bytes.saturating_add(bytes);
        let is_crowded = recent.total_bytes > FEW_BYTES;
        let (values, sum) = recent.by_thread.entry(std::thread::current().id()).or_default();
        values.push_back((bytes, value.clone()));
        *sum += bytes;
        while is_crowded
            && *sum > RECENT_BYTES
            && values.len() > RECENT_VALUES
            // A huge one that is wanted in turn with small ones is loaded no more than they are.
            && *sum >= 2 * values[0].0
            && let Some((bytes, oldest)) = values.pop_front()
        {
            *sum -= bytes;
            dropped.push(oldest);
        }
        // Freeing takes time, so it comes after the lock.
        drop(recent);
        value
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;

    #[test]
    fn only_the_latest_values_stay_in_memory_and_a_lost_one_is_never_made_up() {
        let folder = tempfile::tempdir().unwrap();
        let stowage = Stowage::new(Cache::new(folder.path().to_owned()));
        let text = |number: usize| number.to_string().repeat(FEW_BYTES / 9);
        let stow = |number| {
            let value = Arc::new(text(number));
            let stowed = stowage.put(&*value).unwrap();
            (Arc::downgrade(&value), stowage.lazy(stowed.digest, Some((stowed, value)), |text: String| text))
        };
        let values = Vec::from_iter((0..10).map(stow));
        assert_eq!(values.iter().filter(|(value, _)| value.strong_count() > 0).count(), RECENT_VALUES);
        assert_eq!(*values[0].1.load(), text(0));

        let key = Key::of(&values[1].1.digest().unwrap());
        fs::write(folder.path().join(key.file_name()), "cut").unwrap();
        assert!(!stowage.has_lost() && catch_unwind(AssertUnwindSafe(|| values[1].1.load())).is_err());
        assert!(stowage.has_lost() && stowage.keys().contains(&key));
        stowage.drop_damaged();
        assert!(!stowage.keys().contains(&key) && stowage.keys().len() == 9);
    }
}
