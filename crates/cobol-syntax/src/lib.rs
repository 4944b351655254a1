//! COBOL text to its syntax: formats, directives, `COPY` and `REPLACE`.
//!
//! Invariant: it knows no meaning and no English, and never fails. What it does not understand is a gap.

pub mod text;
