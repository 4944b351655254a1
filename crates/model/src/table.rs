//! Tables whose values stand in the source.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Literal, NodeKey, Place, Text};

/// Row by row. A cell to which the source gives no value is `None`.
pub type Rows = Arc<[Box<[Option<Text>]>]>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TableKind {
    /// `VALUE` clauses fill it, and nothing changes it.
    Values,
    /// `VALUE` clauses fill it, and a statement may change it later.
    StartingValues,
    /// A run of `MOVE`s fills it.
    Moves,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Column {
    pub name: Text,
    pub words: Text,
    pub is_number: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Table {
    pub name: Text,
    pub words: Text,
    pub kind: TableKind,
    /// Where its values stand.
    pub place: Place,
    pub columns: Vec<Column>,
    pub rows: Rows,
    pub program: NodeKey,
    /// The ids of the fields by which the rules of its program use it, in order.
    pub fields: Vec<u32>,
}

/// What a rule knows of the table that it looks in.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lookup {
    /// Such as "toll table".
    pub words: Text,
    /// The name of the item that stands for a whole row.
    pub entry: Text,
    /// The names of the indexes that only a search moves, so that they point at the entry which it found.
    pub search_indexes: Vec<Text>,
    /// A hash of all its values.
    pub digest: u64,
}

impl Table {
    pub fn digest<'a>(tables: impl IntoIterator<Item = &'a Rows>) -> u64 {
        let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
        for row in tables.into_iter().flat_map(|rows| rows.iter()) {
            for cell in row {
                hasher.update(cell.as_deref().map_or(&[0xfd], str::as_bytes));
                hasher.update(&[0xff]);
            }
            hasher.update(&[0xfe]);
        }
        hasher.digest()
    }
}

/// What comments say that the codes of a field mean, in the order of the codes' keys.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Legend(pub Vec<(Text, Text)>);

impl Legend {
    /// `02` and `2` are one code.
    pub fn key(code: &str) -> &str {
        if code.bytes().all(|digit| digit.is_ascii_digit()) { code.trim_start_matches('0') } else { code }
    }

    pub fn meaning(&self, code: &Literal) -> Option<&str> {
        let (Literal::Number(code) | Literal::Text(code)) = code else { return None };
        let key = Self::key(Some(code.trim_end()).filter(|code| !code.is_empty())?);
        self.0.binary_search_by(|(known, _)| (**known).cmp(key)).ok().map(|at| &*self.0[at].1)
    }
}
