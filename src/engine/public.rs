//! What the crate exports.
