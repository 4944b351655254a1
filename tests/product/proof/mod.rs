//! The evidence for docs/accuracy.md.

mod estate_words;
mod evaluation;
mod oracle;
