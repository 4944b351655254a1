//! The benchmark harness, and the estates that it generates.

pub mod generator;
