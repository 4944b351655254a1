//! The report that opens in a browser, and the outline that it shares with `requirements.md`.

pub mod outline;
pub mod phrases;

/// The `[report]` settings.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReportSettings {
    pub title: String,
    pub html: bool,
    pub include_source: bool,
    pub source_link: String,
    pub max_markdown_bytes: usize,
}
