//! Python, JavaScript, TypeScript, Go, Java, Rust, Ruby, C and C++, read with tree-sitter.

use std::sync::Arc;

use crate::Result;
use crate::graph::FileIndex;
use crate::model::{EntryPoint, Skipped, SourceFile, Text};
use crate::settings::Settings;
use crate::wording::Glossary;

/// The `[languages]` settings.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LanguageSettings {
    pub vendored_folders: Vec<String>,
    pub include_paths: Vec<String>,
    pub call_graph: String,
    pub history: crate::graph::HistorySettings,
    /// Set by the commands that need no requirements, so that no function is analysed.
    #[serde(skip)]
    pub graph_only: bool,
}

/// Whether a file, named by its relative path with `/`, is a source or a manifest for [`Workspace`].
pub fn wants(_path: &str) -> bool {
    false
}

/// The sources of one folder, kept linked as they change.
pub struct Workspace {}

impl Workspace {
    pub fn new(_settings: &Settings, _glossary: Arc<Glossary>) -> Result<Self> {
        Ok(Self {})
    }

    /// Takes the path and decoded text of each new or changed file.
    pub fn update(&mut self, _changed: Vec<(Text, Text)>, _removed: &[Text]) {}

    pub fn files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        [].iter()
    }

    pub fn entry_points(&self) -> impl Iterator<Item = &Arc<EntryPoint>> {
        [].iter()
    }

    pub fn skipped(&self) -> impl Iterator<Item = &Skipped> {
        [].iter()
    }

    /// The definitions, call sites and import sites of one file.
    pub fn index(&self, _path: &str) -> Option<FileIndex> {
        None
    }
}
