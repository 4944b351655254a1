//! What a publication can take over from the one before it.
//!
//! Nothing is stored twice. A note only says which published bytes were made from which inputs, and it is used only if
//! those bytes are still there.

use std::fs;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use shallflow_cache::{decode, digest, encode};
use shallflow_model::Text;
use xxhash_rust::xxh3::xxh3_128;

use super::splice::{Spans, Spliced};

/// The key of the note on `validation.json`.
const SPANS: u128 = 0;

/// By a hash of the inputs.
pub type Notes = FxHashMap<u128, Vec<u8>>;

/// By default nothing is taken over, and nothing is noted.
#[derive(Default)]
pub struct Reuse {
    out: Option<PathBuf>,
    /// By path, a hash of a file's text, its reading, its requirements, its ledger and its story.
    pub digests: FxHashMap<Text, u128>,
    /// The last `validation.json`, if it is just as it was written.
    pub earlier: Option<Spliced>,
    old: Notes,
    new: Mutex<Notes>,
}

impl Reuse {
    /// The folder must be locked.
    pub fn new(out: &Path, digests: FxHashMap<Text, u128>, old: Notes) -> Self {
        let spans = old.get(&SPANS).and_then(|bytes| decode(bytes));
        let earlier = spans.and_then(|spans| Spliced::open(&out.join(super::VALIDATION), spans));
        Self { out: Some(out.to_owned()), digests, earlier, old, new: Mutex::default() }
    }

    /// For the next publication.
    pub fn into_notes(self) -> Notes {
        self.new.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_on(&self) -> bool {
        self.out.is_some()
    }

    /// `inputs` gives a hash of all that some result depends on. It is called only if that is of any use.
    pub fn key(&self, inputs: impl FnOnce() -> u128) -> Option<u128> {
        self.is_on().then(inputs)
    }

    pub fn file(&self, path: &str) -> u128 {
        self.digests[path]
    }

    pub fn recall<T: DeserializeOwned>(&self, key: Option<u128>) -> Option<T> {
        decode(self.old.get(&key?)?)
    }

    pub fn note(&self, key: Option<u128>, value: &impl Serialize) {
        let note = key.map(|key| (key, encode(value)));
        self.new.lock().unwrap_or_else(PoisonError::into_inner).extend(note);
    }

    pub(crate) fn note_spans(&self, spans: &Spans) {
        self.note(self.key(|| SPANS), spans);
    }

    /// The bytes of a file of the output folder: those that it has, if they were made from the same inputs.
    pub fn page(&self, path: &str, key: Option<u128>, make: impl FnOnce() -> Vec<u8>) -> Vec<u8> {
        let present = self.recall(key).zip(self.out.as_ref()).and_then(|(checksum, out): (u128, _)| {
            let path = Some(out.join(path)).filter(|path| path.is_file())?;
            fs::read(path).ok().filter(|bytes| xxh3_128(bytes) == checksum)
        });
        let bytes = present.unwrap_or_else(make);
        self.note(key, &xxh3_128(&bytes));
        bytes
    }
}

/// Cuts a list into runs of about `usual` entries, each with its hash. An entry's own hash says whether a run ends
/// there, so one that comes, goes or changes leaves the other runs as they are.
pub fn runs<T: Hash + Sync>(entries: &[T], usual: usize) -> Vec<(&[T], u128)> {
    let digests: Vec<u128> = entries.par_iter().map(digest).collect();
    let (mut runs, mut start) = (Vec::new(), 0);
    for end in 1..=entries.len() {
        let is_border = end - start > usual / 4 && (digests[end - 1] as usize).is_multiple_of(usual);
        if is_border || end - start >= 4 * usual || end == entries.len() {
            runs.push((&entries[start..end], digest(&digests[start..end])));
            start = end;
        }
    }
    runs
}

#[test]
fn a_new_entry_leaves_nearly_all_runs_as_they_are() {
    let mut entries = Vec::from_iter(0..10_000);
    let keys = |entries: &[u32]| {
        let runs = runs(entries, 50);
        assert!(runs.iter().flat_map(|(run, _)| *run).eq(entries));
        Vec::from_iter(runs.iter().map(|(_, key)| *key))
    };
    let before = keys(&entries);
    entries.insert(17, 20_000);
    let new = keys(&entries).into_iter().filter(|key| !before.contains(key)).count();
    assert!(before.len() > 100 && (1..=3).contains(&new), "{new} of {}", before.len());
}
