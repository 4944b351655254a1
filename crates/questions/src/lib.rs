//! Answers from a published run, for the shell and for an assistant.
//!
//! Invariant: it reads only the run's folder, and writes nothing.

mod chapter;
pub mod compare;
mod examples;
mod flows;
#[cfg(feature = "mcp")]
pub mod mcp;
mod names;
mod run;
mod search;
mod show;

pub use self::run::{Reply, Run};
pub use self::search::Query;
