//! What a publication can take over from the one before it.
//!
//! Nothing is stored twice. A note only says which published bytes were made from which inputs, and it is used only if
//! those bytes are still there.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;
use shallflow_cache::{decode, encode};
use shallflow_model::Text;
use xxhash_rust::xxh3::xxh3_128;

use super::digests::ListDigests;
use super::splice::{Spans, Spliced};
use super::validation::Validation;

/// The key of the note on `validation.json`.
const SPANS: u128 = 0;

/// By a hash of the inputs.
pub type Notes = FxHashMap<u128, ByteBuf>;

/// By default nothing is taken over, and nothing is noted.
#[derive(Default)]
pub struct Reuse {
    out: Option<PathBuf>,
    /// By path, a hash of a file's text, its reading, its requirements, its ledger and its story.
    pub digests: FxHashMap<Text, u128>,
    /// The last `validation.json`, if it is just as it was written.
    pub earlier: Option<Spliced>,
    lists: ListDigests,
    old: Notes,
    new: Mutex<Notes>,
}

impl Reuse {
    /// The folder must be locked. Unless `is_untouched` says that its `validation.json` is the one that was written
    /// with these notes, that is checked.
    pub fn new(
        out: &Path,
        validation: &Validation,
        digests: FxHashMap<Text, u128>,
        old: Notes,
        is_untouched: bool,
    ) -> Self {
        let spans = old.get(&SPANS).and_then(|bytes| decode(bytes));
        let earlier = spans.and_then(|spans| Spliced::open(&out.join(super::VALIDATION), spans));
        let (earlier, lists) =
            rayon::join(|| earlier.filter(|it| is_untouched || it.is_whole()), || ListDigests::new(validation));
        Self { out: Some(out.to_owned()), digests, earlier, lists, old, new: Mutex::default() }
    }

    pub fn lists(&self, validation: &Validation) -> Cow<'_, ListDigests> {
        if self.is_on() { Cow::Borrowed(&self.lists) } else { Cow::Owned(ListDigests::new(validation)) }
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
        let note = key.map(|key| (key, encode(value).into()));
        self.new.lock().unwrap_or_else(PoisonError::into_inner).extend(note);
    }

    /// Keeps an earlier note, unless there is a new one.
    pub fn carry_over(&self, key: u128) {
        if let Some(note) = self.old.get(&key) {
            self.new.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert_with(|| note.clone());
        }
    }

    pub(crate) fn note_spans(&self, spans: &Spans) {
        self.note(self.key(|| SPANS), spans);
    }

    /// A file of the output folder, if its bytes have this xxh3.
    pub fn published(&self, path: &str, checksum: u128) -> Option<Vec<u8>> {
        let path = Some(self.out.as_ref()?.join(path)).filter(|path| path.is_file())?;
        fs::read(path).ok().filter(|bytes| xxh3_128(bytes) == checksum)
    }

    /// The bytes of a file of the output folder: those that it has, if they were made from the same inputs.
    pub fn page(&self, path: &str, key: Option<u128>, make: impl FnOnce() -> Vec<u8>) -> Vec<u8> {
        let bytes = self.recall(key).and_then(|checksum| self.published(path, checksum)).unwrap_or_else(make);
        self.note(key, &xxh3_128(&bytes));
        bytes
    }
}
