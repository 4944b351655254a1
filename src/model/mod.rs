//! What the readers find in source code, in one form for every language.

mod data;
mod digits;
mod expression;
mod graph;
mod logic;
mod procedure;
mod rule;
mod snapshot;

pub use data::*;
pub use expression::*;
pub use graph::*;
pub use logic::*;
pub use procedure::*;
pub use rule::*;
pub use snapshot::*;

/// Text that is shared rather than copied.
pub type Text = std::sync::Arc<str>;
