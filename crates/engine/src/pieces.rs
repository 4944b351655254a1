//! What the engine works out for one file after it is read, kept on disk by a hash of all that it depends on.

use std::hash::Hash;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;
use shallflow_cache::{Cache, Key};
use shallflow_model::{Error, Lazy, Result};

/// By default nothing is kept.
#[derive(Default)]
pub struct Pieces {
    cache: Option<Cache>,
    /// Why one could not be written.
    unwritten: Mutex<Option<Error>>,
}

impl Pieces {
    pub fn kept_in(folder: PathBuf) -> Self {
        Self { cache: Some(Cache::new(folder)), ..Self::default() }
    }

    pub fn are_kept(&self) -> bool {
        self.cache.is_some()
    }

    /// For what follows from a body and from `rest`. With the body in memory it is about as quickly made again.
    pub fn key<T>(body: &Lazy<T>, rest: impl Hash) -> Option<Key> {
        body.digest().map(|digest| Key::of(&(digest, rest)))
    }

    pub fn get<T: DeserializeOwned>(&self, key: Option<Key>) -> Option<T> {
        self.cache.as_ref()?.get(key?)
    }

    pub fn put<T: Serialize>(&self, key: Option<Key>, value: impl FnOnce() -> T) {
        if let Some(Err(error)) = self.cache.as_ref().zip(key).map(|(cache, key)| cache.put(key, &value())) {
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

    /// Drops all others. It is an error if any could not be written since the last call.
    pub fn retain(&self, keys: impl Iterator<Item = Key>) -> Result<()> {
        let dropped = self.cache.as_ref().map_or(Ok(()), |cache| cache.retain(keys));
        self.unwritten.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(dropped, Err)
    }

    /// About those that could not be used, once.
    pub fn take_fault(&self) -> Option<Error> {
        self.cache.as_ref()?.take_fault()
    }
}
