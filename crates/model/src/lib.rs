//! The vocabulary that every crate shares: what the readers find in source code, and the one error type.
//!
//! Invariant: one form for every language, and no I/O. A [`Code`] holds no position, so moving it changes nothing.

mod data;
mod digits;
mod error;
mod expression;
mod graph;
mod logic;
mod procedure;
mod rule;
mod snapshot;

pub use data::*;
pub use error::*;
pub use expression::*;
pub use graph::*;
pub use logic::*;
pub use procedure::*;
pub use rule::*;
pub use snapshot::*;

/// Text that is shared rather than copied.
pub type Text = std::sync::Arc<str>;
