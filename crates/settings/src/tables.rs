//! The tables of settings that are plain data. The files in `config/` explain each key.

use serde::{Deserialize, Serialize};
use shallflow_model::Dialect;

/// The `[cobol]` settings.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CobolSettings {
    pub dialect: Dialect,
    pub run_rules: bool,
    pub max_analysis_steps: usize,
    pub max_steps: u64,
    pub max_memory_mb: usize,
    pub example_steps: u64,
}

/// The `[wording]` settings.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WordingSettings {
    pub glossary: String,
}

/// The `[languages]` settings.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LanguageSettings {
    pub vendored_folders: Vec<String>,
    pub include_paths: Vec<String>,
    pub call_graph: String,
    pub history: HistorySettings,
    /// Set by the commands that need no requirements, so that no function is analysed.
    #[serde(skip)]
    pub graph_only: bool,
}

/// The `[languages.history]` settings.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HistorySettings {
    pub commits: u32,
    pub bulk_files: usize,
    pub min_commits: u32,
    pub min_confidence: f64,
    pub min_lift: f64,
}

/// The `[report]` settings.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReportSettings {
    pub title: String,
    pub html: bool,
    pub include_source: bool,
    pub source_link: String,
    pub max_markdown_bytes: usize,
    pub max_pictures: usize,
    pub review_file: String,
}
