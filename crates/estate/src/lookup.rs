//! Which files depend on which names, so that a change finds them without a look at the others.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use shallflow_model::Text;
use xxhash_rust::xxh3::Xxh3Default;

/// Stands for a name that a reading looked up, whether or not it was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Lookup(u64);

impl Lookup {
    pub fn member(name: &str) -> Self {
        Self::of(("member", name))
    }

    pub fn map(name: &str) -> Self {
        Self::of(("map", name))
    }

    pub fn of(name: impl Hash) -> Self {
        let mut hasher = Xxh3Default::new();
        name.hash(&mut hasher);
        Self(hasher.finish())
    }
}

#[derive(Default)]
pub struct Dependents(FxHashMap<Lookup, FxHashSet<Text>>);

impl Dependents {
    pub fn add(&mut self, path: &Text, lookups: impl Iterator<Item = Lookup>) {
        lookups.for_each(|lookup| _ = self.0.entry(lookup).or_default().insert(path.clone()));
    }

    pub fn remove(&mut self, path: &Text, lookups: impl Iterator<Item = Lookup>) {
        for lookup in lookups {
            if self.0.get_mut(&lookup).is_some_and(|paths| paths.remove(path) && paths.is_empty()) {
                self.0.remove(&lookup);
            }
        }
    }

    pub fn of(&self, lookup: Lookup) -> impl Iterator<Item = &Text> {
        self.0.get(&lookup).into_iter().flatten()
    }
}
