//! What the files of an estate say of IMS, by the names under which programs look for it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use shallflow_model::Text;
use shallflow_model::ims::Ims;

use super::lookup::Lookup;

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Catalogue(FxHashMap<Text, BTreeMap<Text, Vec<Ims>>>);

impl Catalogue {
    pub fn lookup(name: &str) -> Lookup {
        Lookup::of(("ims", name))
    }

    pub fn add(&mut self, path: &Text, facts: &[(Text, Ims)]) {
        for (name, fact) in facts {
            self.0.entry(name.clone()).or_default().entry(path.clone()).or_default().push(fact.clone());
        }
    }

    pub fn remove(&mut self, path: &Text, facts: &[(Text, Ims)]) {
        for (name, _) in facts {
            if self.0.get_mut(name).is_some_and(|files| files.remove(path).is_some() && files.is_empty()) {
                self.0.remove(name);
            }
        }
    }

    /// A hash of what is known under each name.
    pub fn digests(&self) -> impl Iterator<Item = (Lookup, u128)> {
        self.0.iter().map(|(name, files)| (Self::lookup(name), shallflow_cache::digest(files)))
    }

    /// The nearest first.
    pub fn find(&self, name: &str, from: &str) -> Vec<Ims> {
        let mut files: Vec<_> = self.0.get(name).into_iter().flatten().collect();
        files.sort_by_key(|(path, _)| shallflow_source::distance(from, path));
        files.into_iter().flat_map(|(_, facts)| facts.iter().cloned()).collect()
    }
}
