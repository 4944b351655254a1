//! The engine.

pub mod public;

/// For every thread that walks syntax trees. Only the pages in use take memory.
pub const STACK_BYTES: usize = 256 << 20;
