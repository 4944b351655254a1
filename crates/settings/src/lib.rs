//! Settings, in layers: the defaults, a file, the environment, then flags.
//!
//! Invariant: every key is known to every build, whatever its features, and no secret is ever shown.

mod layers;
mod llm;
mod tables;
mod worker;

use std::num::NonZero;

use serde::{Deserialize, Serialize};
use shallflow_model::{EdgeType, Error, ErrorKind, Result};

pub use layers::Layers;
pub use llm::{Address, LlmSettings, Needs, shown};
pub use tables::{CobolSettings, HistorySettings, LanguageSettings, ReportSettings, WordingSettings};
pub use worker::WorkerSettings;

const MAX_WORKERS: usize = 256;
const MIN_UNIT_TOKENS: u32 = 100;

/// Every setting. It never holds a secret, so it can be logged and published.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub extractor: ExtractorKind,
    pub workers: usize,
    pub strict: bool,
    pub project_id: String,
    pub max_uoa_tokens: u32,
    pub leiden_resolution: f64,
    pub level_window: u32,
    pub seed_scope: SeedScope,
    pub similarity_threshold: f64,
    pub coverage_threshold: f64,
    pub edge_type_weights: EdgeWeights,
    pub source: shallflow_source::SourceSettings,
    pub cobol: CobolSettings,
    pub wording: WordingSettings,
    pub languages: LanguageSettings,
    pub llm: LlmSettings,
    pub report: ReportSettings,
    pub worker: WorkerSettings,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExtractorKind {
    Rules,
    Llm,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SeedScope {
    Project,
    Snapshot,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EdgeWeights {
    calls: f64,
    performs: f64,
    goes_to: f64,
    falls_through: f64,
    imports: f64,
    includes: f64,
    config_wires: f64,
    next_chunk: f64,
}

impl EdgeWeights {
    /// Zero for an edge that is no part of the traversal graph.
    pub fn of(&self, kind: EdgeType) -> f64 {
        match kind {
            EdgeType::Calls => self.calls,
            EdgeType::Performs => self.performs,
            EdgeType::GoesTo => self.goes_to,
            EdgeType::FallsThrough => self.falls_through,
            EdgeType::Imports => self.imports,
            EdgeType::Includes => self.includes,
            EdgeType::ConfigWires => self.config_wires,
            EdgeType::NextChunk => self.next_chunk,
            _ => 0.0,
        }
    }

    fn are_valid(&self) -> bool {
        let Self { calls, performs, goes_to, falls_through, imports, includes, config_wires, next_chunk } = *self;
        [calls, performs, goes_to, falls_through, imports, includes, config_wires, next_chunk]
            .iter()
            .all(|weight| (0.0..=1000.0).contains(weight))
    }
}

impl Default for Settings {
    /// The defaults in `config/`.
    fn default() -> Self {
        Layers::defaults().finish().expect("the files in config/ match the settings")
    }
}

impl Settings {
    /// The defaults, changed by assignments such as `max_uoa_tokens=4000`.
    pub fn with(assignments: &[&str]) -> Result<Self> {
        let mut layers = Layers::defaults();
        assignments.iter().try_for_each(|assignment| layers.assign(assignment))?;
        layers.finish()
    }

    /// `workers`, with 0 resolved to the number of cores.
    pub fn worker_threads(&self) -> usize {
        match self.workers {
            0 => std::thread::available_parallelism().map_or(1, NonZero::get),
            workers => workers,
        }
    }

    /// The size above which a procedure is cut into chunks. It leaves room in a unit for the edges.
    pub fn max_node_tokens(&self) -> u32 {
        self.source.max_node_tokens.min(self.max_uoa_tokens / 8 * 7).max(1)
    }

    fn validate(&self) -> Result<()> {
        let share = 0.0..=1.0;
        let checks = [
            (self.workers <= MAX_WORKERS, "workers", format!("at most {MAX_WORKERS}")),
            (self.max_uoa_tokens >= MIN_UNIT_TOKENS, "max_uoa_tokens", format!("at least {MIN_UNIT_TOKENS}")),
            (self.leiden_resolution > 0.0 && self.leiden_resolution.is_finite(), "leiden_resolution", "above 0".into()),
            (self.level_window > 0, "level_window", "at least 1".into()),
            ((0.5..=1.0).contains(&self.similarity_threshold), "similarity_threshold", "from 0.5 to 1".into()),
            (share.contains(&self.coverage_threshold), "coverage_threshold", "from 0 to 1".into()),
            (self.edge_type_weights.are_valid(), "edge_type_weights", "from 0 to 1000".into()),
        ];
        match checks.into_iter().find(|(holds, ..)| !holds) {
            Some((_, key, range)) => {
                Err(Error::new(ErrorKind::Settings, format!("the setting `{key}` must be {range}")))
            }
            None => Ok(()),
        }
    }
}
