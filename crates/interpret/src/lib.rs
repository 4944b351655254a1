//! Runs the exact program, as IBM's compiler or GnuCOBOL would.
//!
//! Invariant: a program reaches only what its [`World`] gives it, and a run ends within its [`Limits`]. What cannot
//! be done exactly is a [`Stop`] with a file and a line, never a guess or a panic.

pub mod code;
mod data;
mod files;
mod functions;
mod image;
mod machine;
mod memory;
mod module;
mod run;
mod stop;
pub mod trace;
mod values;
mod world;

pub use data::Page;
pub use image::{Held, Image};
pub use machine::{Ending, Limits, Loader, Machine};
pub use module::Module;
pub use run::probe::{Moment, Probe};
pub use stop::{Stop, StopKind};
pub use world::{Answer, Clock, FileStore, Folder, InMemory, Refusal, Terminal, World};
