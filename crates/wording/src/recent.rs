//! Remembers what was worked out for names, since every program that copies a record has the same ones.

use std::hash::BuildHasher;
use std::sync::Mutex;

use rustc_hash::FxBuildHasher;

/// A name has one slot and displaces what was there, so the memory is bounded and threads seldom meet.
const SLOTS: usize = 1 << 14;

#[derive(Debug)]
pub struct Recent<T>(Vec<Mutex<Option<(String, T)>>>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self((0..SLOTS).map(|_| Mutex::new(None)).collect())
    }
}

impl<T: Clone> Recent<T> {
    pub fn get_or(&self, name: &str, work_out: impl FnOnce() -> T) -> T {
        let Ok(mut slot) = self.0[FxBuildHasher.hash_one(name) as usize % SLOTS].try_lock() else { return work_out() };
        match &*slot {
            Some((known, value)) if known == name => value.clone(),
            _ => slot.insert((name.to_owned(), work_out())).1.clone(),
        }
    }
}
