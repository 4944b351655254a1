//! The mainframe module.
