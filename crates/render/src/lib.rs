//! What people read: `requirements.md`, the report, the exports and the list of changes.
//!
//! Invariant: it shows what the artifacts hold, and source text stays text in every page and cell.

pub mod changes;
pub mod export;
pub mod homes;
pub mod markdown;
pub mod outline;
mod purpose;
pub mod report;
pub mod search;
