//! Drives the dataflow: feeds it the difference between snapshots, answers its requests, and publishes the result.
//!
//! Invariant: a warm result equals a fresh one, byte for byte, and a count that does not add up stops publication.

mod answers;
mod asking;
mod board;
mod brief;
mod catalog;
mod cluster;
mod document;
mod errands;
mod file;
mod fingerprint;
mod glossary;
mod invariants;
mod job;
mod leaves;
mod memo;
mod pieces;
mod publication;
mod receipt;
mod results;
mod rule_lines;
mod session;
mod subjects;
mod subsystems;
#[cfg(test)]
mod tests;
mod watcher;
mod workers;

pub use asking::Plugs;
pub use board::Stage;
pub use cluster::Cluster;
pub use glossary::{ModelGlossary, terms};
pub use job::{Job, Outcome};
pub use publication::{check_folder, files, publish};
pub use session::{Observer, Progress, Session};
pub use watcher::{Change, Watcher};

/// How the artifacts spell a key or a hash.
fn hex(value: u64) -> shallflow_model::Text {
    let digits: [u8; 16] = std::array::from_fn(|at| b"0123456789abcdef"[(value >> (60 - 4 * at)) as usize & 15]);
    str::from_utf8(&digits).expect("they are ASCII").into()
}
