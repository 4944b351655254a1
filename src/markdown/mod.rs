//! The markdown module.
