//! Hashes that hold within one build.

use std::hash::{Hash, Hasher};

use serde::Serialize;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

/// xxh3 is much faster on one slice than on many small writes, so these many bytes are collected first.
const BUFFER_BYTES: usize = 8 << 10;

pub fn digest(value: &(impl Hash + ?Sized)) -> u128 {
    let mut hasher = Buffered { buffer: Vec::with_capacity(256), state: None };
    value.hash(&mut hasher);
    match hasher.state {
        None => xxh3_128(&hasher.buffer),
        Some(mut state) => {
            state.update(&hasher.buffer);
            state.digest128()
        }
    }
}

/// The same for a value that could be stored, and does not implement `Hash`.
pub fn digest_of_stored(value: &impl Serialize) -> u128 {
    xxh3_128(&crate::encode(value))
}

struct Buffered {
    buffer: Vec<u8>,
    state: Option<Box<Xxh3Default>>,
}

impl Buffered {
    #[cold]
    fn flush(&mut self, more: &[u8]) {
        let state = self.state.get_or_insert_default();
        state.update(&self.buffer);
        state.update(more);
        self.buffer.clear();
    }
}

impl Hasher for Buffered {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        if self.buffer.len() + bytes.len() > BUFFER_BYTES {
            self.flush(bytes);
        } else {
            self.buffer.extend_from_slice(bytes);
        }
    }

    fn finish(&self) -> u64 {
        unreachable!("only `digest` ends it")
    }
}

#[test]
fn every_byte_counts_however_long_the_value_is() {
    let words = vec!["word"; BUFFER_BYTES];
    let digests = (0..words.len()).step_by(97).map(|at| digest(&[&words[..at], &["work"], &words[at + 1..]].concat()));
    let digests = Vec::from_iter(digests.chain([digest(&words)]));
    assert_eq!(std::collections::BTreeSet::from_iter(&digests).len(), digests.len());
}
