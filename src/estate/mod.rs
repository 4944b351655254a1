//! The estate module.
