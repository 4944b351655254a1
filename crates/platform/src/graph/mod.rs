//! The platform's graph: how it is read from Neo4j, and how a folder is written in its form.
//!
//! The platform stores no THRU range, GO TO or fall-through, and its ids change with every ingestion. So the
//! worker puts each file together again from its nodes' text, and reads that as it would read a folder.

mod assemble;
mod form;
mod links;
mod read;
mod repo_index;
mod stored;
mod symbols;
mod wholeness;
mod write;

use serde::Serialize;
use sha2::{Digest, Sha256};

pub use form::{Ingestion, Source};
pub use links::missing_links;
pub use read::read;
pub use repo_index::RepoIndex;
pub use stored::StoredGraph;
pub use symbols::Synonyms;
pub use write::write;

/// One ingestion of one project. Every query filters on both keys.
#[derive(Debug, Clone, Serialize)]
pub struct Scope {
    pub project_id: String,
    pub repo_fingerprint: String,
}

impl Scope {
    pub fn parameters(&self) -> serde_json::Value {
        serde_json::json!(self)
    }
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
