//! The vocabulary that every crate shares: what the readers find in source code, and the one error type.
//!
//! Invariant: one form for every language, and no I/O. A [`Code`] holds no position, so moving it changes nothing.

mod check;
mod data;
mod defect;
mod digits;
mod error;
mod expression;
pub mod flow;
mod forms;
mod gap;
mod graph;
mod halt;
pub mod ims;
mod index;
mod language;
mod lazy;
mod logic;
mod member;
mod nameable;
mod outline;
mod procedure;
mod rule;
mod schedule;
pub mod shared;
mod snapshot;
mod source_text;
mod storage;
pub mod store;
mod table;

pub use check::*;
pub use data::*;
pub use defect::*;
pub use error::*;
pub use expression::*;
pub use forms::*;
pub use gap::*;
pub use graph::*;
pub use halt::*;
pub use index::*;
pub use language::*;
pub use lazy::Lazy;
pub use logic::*;
pub use member::*;
pub use nameable::{NameKind, Nameable};
pub use outline::*;
pub use procedure::*;
pub use rule::*;
pub use schedule::*;
pub use snapshot::*;
pub use source_text::SourceText;
pub use storage::*;
pub use table::*;

/// Text that is shared rather than copied.
pub type Text = std::sync::Arc<str>;

/// For every thread that walks syntax trees. Only the pages in use take memory.
pub const STACK_BYTES: usize = 256 << 20;

/// Sorts a list and drops its repeats.
pub fn tidy<T: Ord>(items: &mut Vec<T>) {
    items.sort_unstable();
    items.dedup();
}
