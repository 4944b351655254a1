//! Runs the exact program.
