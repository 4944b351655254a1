//! Whether an ingestion was written to its end.
//!
//! Only `ingest` marks its graphs. The platform writes the files, then nodes that hold every line of each file in the
//! language that it reads, and last the repo index. So what is missing shows in what came before it, or in the index.

use std::collections::BTreeSet;

use shallflow_model::Text;

use super::RepoIndex;

/// Many kinds of file have this language, and most bring no text.
const OTHER: &str = "other";

/// What a graph was found to hold.
#[derive(Default)]
pub struct Census {
    pub(super) is_unfinished: bool,
    pub(super) nodes: usize,
    pub(super) files: BTreeSet<Text>,
    /// Those of the files that have text.
    pub(super) languages: BTreeSet<String>,
    /// The files that have lines but no text, with their languages.
    pub(super) textless: Vec<(Text, String)>,
    /// The files of which some lines lie in no node.
    pub(super) cut: BTreeSet<Text>,
}

impl Census {
    pub(super) fn is_empty(&self) -> bool {
        !self.is_unfinished && self.nodes == 0 && self.files.is_empty()
    }

    /// What shows that the graph is not whole.
    pub fn shortfall(&self, index: &RepoIndex) -> Option<String> {
        if self.is_unfinished {
            return Some("`ingest` has not finished writing it".into());
        }
        let was_read = |language: &String| language != OTHER && self.languages.contains(language);
        let textless = self.textless.iter().filter(|(_, language)| was_read(language)).map(|(path, _)| path.clone());
        let absent = index.files().filter(|path| !self.files.contains(path));
        let lacking: BTreeSet<Text> = self.cut.iter().cloned().chain(textless).chain(absent).collect();
        if let Some(first) = lacking.first() {
            return Some(format!(
                "files that lack some or all of their text: {}, the first being {first}",
                lacking.len()
            ));
        }
        let written = index.node_count().filter(|written| *written > self.nodes as u64)?;
        Some(format!("it has {} of the {written} nodes that the repo index counts", self.nodes))
    }
}
