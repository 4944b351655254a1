//! Python, JavaScript, TypeScript, Go, Java, Rust, Ruby, C and C++, read with tree-sitter.
//!
//! A module in `dialects` translates each file into the one `syntax`. `link` finds what its names and calls mean, and
//! `facts` hands each function to the analysis that COBOL's paragraphs go through.
//!
//! Invariant: a file that cannot be read is skipped with its reason, and never stops the others.

mod builder;
mod cost;
mod dialects;
mod facts;
mod findings;
mod layout;
mod link;
mod literals;
mod outline;
mod reading;
mod screening;
mod supplied;
mod syntax;
mod tree;
mod triggers;
mod workspace;

pub use cost::measure as measure_cost;
pub use workspace::Workspace;

/// Whether a file, named by its relative path with `/`, is a source or a manifest for [`Workspace`].
pub fn wants(path: &str) -> bool {
    dialects::by_extension(path).is_some() || dialects::manifest_of(path).is_some()
}
