//! The data dictionary, in runs, so that its first page loads at once.

use rayon::prelude::*;
use serde::Serialize;
use shallflow_artifacts::Reuse;
use shallflow_artifacts::digests::{each, runs};
use shallflow_artifacts::paged::Paged;
use shallflow_artifacts::validation::DictionaryEntry;
use shallflow_cache::digest;
use shallflow_model::Result;

use super::files::Folder;

/// A run has the items of about so many files, and is cut after so many items.
const FILES: usize = 16;
const MOST_ITEMS: usize = 4_000;

/// Returns the names of the runs.
pub fn write(folder: &Folder, reuse: &Reuse, dictionary: &Paged<DictionaryEntry>) -> Result<Vec<String>> {
    let pages = Vec::from_iter(dictionary.pages());
    let parts = runs(&each(&Vec::from_iter(pages.iter().map(|page| &page.path))), FILES).into_iter();
    let parts = parts.map(|(run, _)| &pages[run]).flat_map(|pages| {
        (0..pages.iter().map(|page| page.entries.len()).sum()).step_by(MOST_ITEMS).map(move |start| (pages, start))
    });
    let put = Vec::from_iter(parts).into_par_iter().map(|(pages, start)| {
        let key = reuse.key(|| digest(&(Vec::from_iter(pages.iter().map(|page| &page.entries)), start)));
        folder.remembered(reuse, "dictionary", key, || {
            let loaded = Vec::from_iter(pages.iter().map(|page| page.entries.load()));
            let items = loaded.iter().flat_map(|items| items.iter()).skip(start).take(MOST_ITEMS);
            folder.put("dictionary", &Vec::from_iter(items.map(packed_data_item)))
        })
    });
    put.collect()
}

/// In the order in which `reference.js` unpacks it.
fn packed_data_item(item: &DictionaryEntry) -> impl Serialize {
    let DictionaryEntry {
        name,
        words,
        guess,
        record,
        data_type,
        size,
        valid_values,
        definition,
        set_in,
        used_in,
        requirements,
    } = item;
    let (path, line) = (&definition.file_path, definition.start_line);
    (name, words, record, path, line, data_type, size, valid_values, set_in, used_in, guess, requirements)
}
