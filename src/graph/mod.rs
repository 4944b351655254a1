//! The code graph of a snapshot: its printed forms, its history, and the answers to questions about it.

mod index;

pub use index::{CallSite, ClassEntry, FileIndex, FunctionEntry, ImportSite};
