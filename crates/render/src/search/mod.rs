//! Finds rules, functions, programs, stores, tables and fields by words, best first.
//!
//! Invariant: the shell and the report give the same hits in the same order. Both rank the same weights, in whole
//! numbers, and `report/web/ranking.js` follows `terms.rs` and `ranking.rs` step by step.

mod entries;
mod index;
mod ranking;
mod terms;

pub use self::entries::{Entry, Kind, Subjects};
pub use self::index::Index;
pub use self::ranking::{Ranked, rank};
pub use self::terms::language;
