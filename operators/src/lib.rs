//! Incremental operators on differential dataflow, for graphs whose edges mostly stay inside a partition.
//!
//! Each operator takes insertions and retractions, and its result depends only on the present input: not on the
//! number of workers, nor on the order of arrival. Work inside a partition is sequential, in a `reduce`; only what
//! crosses partitions is exchanged.
#![deny(missing_docs)]

mod adjacency;
mod communities;
mod dedup;
mod levels;
mod part;
#[cfg(test)]
mod tests;

pub use communities::{Community, CommunitySettings, communities};
pub use dedup::{content_hash, dedup};
pub use levels::{Placed, levels};
pub use part::{Edge, Key, Node, Part, Partition};

/// A collection that changes in numbered steps. The time is concrete so that the operators are compiled once.
pub type Collection<'scope, D> = differential_dataflow::VecCollection<'scope, u64, D>;
