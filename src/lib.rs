//! Reads a code base, above all a COBOL estate, and writes the requirements that it implements.

#![deny(missing_docs)]

#[doc(hidden)]
pub mod cli;
mod engine;

pub use engine::{Engine, Options, Requirement, Rule, Update};
pub use shallflow_model::{Error, ErrorKind, Result};
