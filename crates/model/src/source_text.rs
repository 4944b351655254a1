//! A file's text, which may be on disk.

use xxhash_rust::xxh3::xxh3_128;

use super::{Lazy, Text};

#[derive(Debug, Clone)]
pub struct SourceText {
    digest: u128,
    text: Lazy<Text>,
}

impl SourceText {
    pub fn load(&self) -> Text {
        Text::clone(&self.text.load())
    }

    pub fn digest(&self) -> u128 {
        self.digest
    }

    /// `copy` gives the same text from now on.
    pub fn move_to(&mut self, copy: Lazy<Text>) {
        self.text = copy;
    }
}

impl From<Text> for SourceText {
    fn from(text: Text) -> Self {
        Self { digest: xxh3_128(text.as_bytes()), text: text.into() }
    }
}

impl Default for SourceText {
    fn default() -> Self {
        Text::default().into()
    }
}

impl PartialEq for SourceText {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}
