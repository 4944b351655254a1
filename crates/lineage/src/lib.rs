//! Follows values across an estate: what each store is, where a value comes from, and what a change reaches.
//!
//! Invariant: nothing is worked out for every pair. An [`Atlas`] holds each file's flow and the links that the dataflow
//! found between them, and a question walks only what it reaches.

mod answer;
mod atlas;
mod cases;
mod closure;
mod columns;
mod decisions;
mod file;
mod hops;
mod kinds;
mod layout;
mod packed;
mod passes;
mod pictures;
mod sources;
mod stores;
mod subject;
mod summary;
mod surface;
#[cfg(test)]
mod tests;
mod text;
mod tree;
mod walk;
mod widen;

pub use answer::{Answer, Question, Rules};
pub use atlas::Atlas;
pub use file::File;
pub use kinds::Findings;
pub use packed::{PackedFile, PackedStore};
pub use stores::Meaning;
pub use surface::{Abstract, KnownFields};
pub use walk::Direction;
