//! Reads a code base, above all a COBOL estate, and writes the requirements that it implements.

#![deny(missing_docs)]

mod analysis;
mod artifacts;
mod bench;
mod boundary;
#[doc(hidden)]
pub mod cli;
mod cobol;
mod diff;
mod engine;
mod estate;
mod export;
mod graph;
mod languages;
mod llm;
mod mainframe;
mod markdown;
mod platform;
mod report;
mod review;
mod settings;
mod usage;
mod wording;

pub use engine::public::*;
pub use shallflow_model::{Error, ErrorKind, Result};
