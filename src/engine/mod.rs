//! The engine.

pub mod public;
