//! COBOL text to its syntax: [`text`] settles formats, directives, `COPY` and `REPLACE`, and [`parse`] makes the
//! [`tree`].
//!
//! Invariant: it knows no meaning and no English, and never fails. What it does not understand is a gap.

mod parser;
pub mod text;
pub mod tree;

pub use parser::{MAX_NESTING, is_reserved, parse};
