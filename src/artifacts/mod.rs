//! The files that a run writes.

pub mod stored;
pub mod validation;
