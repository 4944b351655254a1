//! Hashes of a validation's parts. Several artifacts rest on each, so it is worked out once for a publication.

use std::hash::Hash;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use shallflow_cache::digest;
use shallflow_model::store::{Layout, LayoutField, Store};

use super::validation::Validation;

/// One for each entry of the validation's list of that name.
#[derive(Clone, Default)]
pub struct ListDigests {
    pub functions: Vec<u128>,
    pub stores: Vec<u128>,
}

impl ListDigests {
    pub fn new(validation: &Validation) -> Self {
        Self { functions: each(&validation.functions), stores: of_stores(&validation.stores) }
    }
}

pub fn each<T: Hash + Sync>(entries: &[T]) -> Vec<u128> {
    entries.par_iter().map(digest).collect()
}

/// The stores that one record is used for share its fields, so those are hashed once.
fn of_stores(stores: &[Store]) -> Vec<u128> {
    let layouts = stores.iter().flat_map(|store| &store.layouts);
    let lists: FxHashMap<usize, &[LayoutField]> = layouts.map(|it| (it.fields.as_ptr().addr(), &*it.fields)).collect();
    let lists: FxHashMap<usize, u128> = lists.into_par_iter().map(|(at, fields)| (at, digest(fields))).collect();
    let of_store = |store: &Store| {
        let Store { name, kind, scope, note, aliases, layouts, columns, programs, jobs, sources, findings } = store;
        let layouts = layouts.iter().map(|Layout { name, file_path, line, length, programs, fields }| {
            (name, file_path, line, length, programs, lists[&fields.as_ptr().addr()])
        });
        digest(&(name, kind, scope, note, aliases, Vec::from_iter(layouts), columns, programs, jobs, sources, findings))
    };
    stores.par_iter().map(of_store).collect()
}

/// Cuts a list into runs of about `usual` entries, each with its hash. An entry's own hash says whether a run ends
/// there, so one that comes, goes or changes leaves the other runs as they are.
pub fn runs(digests: &[u128], usual: usize) -> Vec<(Range<usize>, u128)> {
    let (mut runs, mut start) = (Vec::new(), 0);
    for end in 1..=digests.len() {
        let is_border = end - start > usual / 4 && (digests[end - 1] as u32 as usize).is_multiple_of(usual);
        if is_border || end - start >= 4 * usual || end == digests.len() {
            runs.push((start..end, digest(&digests[start..end])));
            start = end;
        }
    }
    runs
}

#[test]
fn a_new_entry_leaves_nearly_all_runs_as_they_are() {
    let mut entries = Vec::from_iter(0..10_000);
    let keys = |entries: &[u32]| {
        let runs = runs(&each(entries), 50);
        assert!(runs.iter().flat_map(|(run, _)| run.clone()).eq(0..entries.len()));
        Vec::from_iter(runs.iter().map(|(_, key)| *key))
    };
    let before = keys(&entries);
    entries.insert(17, 20_000);
    let new = keys(&entries).into_iter().filter(|key| !before.contains(key)).count();
    assert!(before.len() > 100 && (1..=3).contains(&new), "{new} of {}", before.len());
}
