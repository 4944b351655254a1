//! What stands around the programs: jobs, CICS definitions, screen maps and tables.

mod wiring;

use crate::cobol::text::Lexed;
use crate::model::{Reading, Text};
use crate::source::Kind;
use crate::wording::Glossary;
pub use wiring::*;

/// Where procedures, included statements and control cards are looked for.
pub trait Library {
    fn member(&mut self, name: &str, library: Option<&str>, kinds: &[Kind], from: &Text) -> Option<Member>;
}

pub struct Member {
    pub path: Text,
    pub text: Text,
    /// Says which member was taken, when there were several that differ.
    pub choice: Option<String>,
}

pub fn read(_: Kind, _: &Text, _: &str, _: &mut dyn Library, _: &Glossary) -> (Reading, Wiring) {
    Default::default()
}

pub fn symbolic_map(_: &str) -> Lexed {
    Lexed::default()
}
