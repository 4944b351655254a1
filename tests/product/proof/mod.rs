//! The evidence for docs/accuracy.md.

mod oracle;
