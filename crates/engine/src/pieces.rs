//! What the engine works out for one file after it is read, kept on disk by a hash of all that it depends on.
//!
//! A piece holds what stays in memory, and a parcel for each part that is loaded only when it is wanted.

use std::hash::Hash;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;
use shallflow_cache::{Cache, Key, Parcel, Stowage};
use shallflow_model::{Error, Lazy, Result};

/// By default nothing is kept.
#[derive(Default)]
pub struct Pieces {
    stowage: Option<Arc<Stowage>>,
    /// Whether a parcel may have a file of its own, which can be lost.
    stows: bool,
    /// Why one could not be written.
    unwritten: Mutex<Option<Error>>,
}

impl Pieces {
    pub fn kept_in(folder: PathBuf, stows: bool) -> Self {
        Self { stowage: Some(Stowage::new(Cache::new(folder))), stows, ..Self::default() }
    }

    fn cache(&self) -> Option<&Cache> {
        Some(&self.stowage.as_ref()?.cache)
    }

    pub fn are_kept(&self) -> bool {
        self.stowage.is_some()
    }

    /// For what follows from a body and from `rest`. With the body in memory it is about as quickly made again.
    pub fn key<T>(body: &Lazy<T>, rest: impl Hash) -> Option<Key> {
        body.digest().map(|digest| Key::of(&(digest, rest)))
    }

    pub fn get<T: DeserializeOwned>(&self, key: Option<Key>) -> Option<T> {
        self.cache()?.get(key?)
    }

    pub fn put<T: Serialize>(&self, key: Option<Key>, value: impl FnOnce() -> T) {
        self.note(self.cache().zip(key).map(|(cache, key)| cache.put(key, &value())));
    }

    fn note(&self, written: Option<Result<()>>) {
        if let Some(Err(error)) = written {
            *self.unwritten.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
        }
    }

    pub fn get_or_make<T: Serialize + DeserializeOwned>(&self, key: Option<Key>, make: impl FnOnce() -> T) -> T {
        self.get(key).unwrap_or_else(|| {
            let value = make();
            self.put(key, || &value);
            value
        })
    }

    /// One that cannot be written keeps its bytes.
    pub fn wrap(&self, value: &impl Serialize) -> Parcel {
        let mut parcel = Parcel::of(value);
        self.note(self.stowage.as_ref().filter(|_| self.stows).map(|stowage| stowage.take_in(&mut parcel)));
        parcel
    }

    /// As [`Stowage::expect`].
    pub fn expect(&self, lines: usize) {
        self.stowage.iter().for_each(|stowage| stowage.expect(lines));
    }

    pub fn has(&self, parcel: &Parcel) -> bool {
        parcel.key().is_none() || self.stows && self.stowage.as_ref().is_some_and(|stowage| stowage.has(parcel))
    }

    /// `present` is the value if it was just made, and `finish` makes it from what was wrapped.
    pub fn open<S: DeserializeOwned, T: Send + Sync + 'static>(
        &self,
        parcel: &Parcel,
        present: Option<T>,
        finish: impl Fn(S) -> T + Send + Sync + 'static,
    ) -> Lazy<T> {
        self.stowage.as_ref().expect("only pieces that are kept have parcels").open(parcel, present, finish)
    }

    /// Whether a thread has unwound because a parcel was gone or damaged.
    pub fn has_lost(&self) -> bool {
        self.stowage.as_ref().is_some_and(|stowage| stowage.has_lost())
    }

    pub fn drop_damaged(&self) {
        self.stowage.iter().for_each(|stowage| stowage.drop_damaged());
    }

    /// Drops all others. It is an error if any could not be written since the last call.
    pub fn retain(&self, keys: impl Iterator<Item = Key>) -> Result<()> {
        let dropped = self.cache().map_or(Ok(()), |cache| cache.retain(keys));
        self.unwritten.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(dropped, Err)
    }

    /// About those that could not be used, once.
    pub fn take_fault(&self) -> Option<Error> {
        self.cache()?.take_fault()
    }
}
