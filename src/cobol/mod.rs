//! A tolerant COBOL reader. It never fails: what it does not understand becomes a gap.

pub mod text;

use std::collections::BTreeMap;

use crate::model::{Reading, Text};
use crate::wording::Glossary;

/// What the rest of the estate contributes to the reading of one program.
pub struct Context<'a> {
    pub glossary: &'a Glossary,
    /// A procedure above this many tokens is chunked at statement boundaries.
    pub max_node_tokens: u32,
    /// The label of each field of a screen map, by the map's name and then the field's.
    pub screen_labels: &'a dyn Fn(&str) -> Option<BTreeMap<Text, Text>>,
}

/// Reads the programs of one file. The reading includes the gaps and copybooks of `source`.
pub fn read(_source: text::Expanded, _context: &Context) -> Reading {
    Reading::default()
}
