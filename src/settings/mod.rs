//! Settings, in layers: the defaults, a file, the environment, then flags.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub max_uoa_tokens: u32,
    pub source: crate::source::SourceSettings,
    pub wording: crate::wording::WordingSettings,
    pub languages: crate::languages::LanguageSettings,
    pub llm: crate::llm::LlmSettings,
    pub report: crate::report::ReportSettings,
    pub worker: crate::platform::WorkerSettings,
}
