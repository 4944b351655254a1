//! The form of `run-metadata.json`: when a run was, how it was set, and what it cost.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use shallflow_settings::Settings;

use super::validation::Validation;
use crate::usage::Usage;

const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Metadata {
    pub format_version: u32,
    pub shallflow_version: String,
    pub project_id: String,
    pub repo_fingerprint: String,
    pub started_at: String,
    pub finished_at: String,
    pub uoa_count_total: usize,
    pub uoa_count_covered: usize,
    pub coverage: f64,
    pub levels_processed: u32,
    pub scc_count: usize,
    pub dedup_stats: DedupStats,
    pub validation_summary: Verdicts,
    pub gates_passed: GatesPassed,
    pub counts: Counts,
    pub requests: Requests,
    /// The COBOL files that were read, and those whose earlier reading still held.
    #[serde(default)]
    pub programs: Count,
    /// Requests that a model did not answer, and why.
    pub declined: Vec<String>,
    /// The names, remarks and summaries of a model that were not used, and why.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dropped: Vec<String>,
    /// What a model was sent, and what that cost.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usage: Option<Value>,
    #[serde(flatten)]
    pub stages: Stages,
    pub configuration: Value,
    /// A hash of each Markdown file, by which the next run tells whether it was edited.
    #[serde(default)]
    pub documents: BTreeMap<String, String>,
    #[serde(flatten)]
    pub extra: Map<String, Value>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DedupStats {
    pub leaves: usize,
    /// The statements that are left when each exact group counts as one.
    pub after_exact: usize,
    pub exact_groups: usize,
    pub similar_groups: usize,
    pub similarity: String,
    pub threshold: f64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Verdicts {
    pub entailed: usize,
    pub not_supported: usize,
    pub contradicted: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GatesPassed {
    pub coverage: bool,
    pub entailment: bool,
    pub contradictions: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Counts {
    pub files: usize,
    pub lines: usize,
    pub skipped_files: usize,
    pub gaps: usize,
    #[serde(default)]
    pub statements: usize,
    #[serde(default)]
    pub statements_not_understood: usize,
    pub business_requirements: usize,
    pub plumbing_requirements: usize,
    pub decisions: usize,
    pub plumbing_decisions: usize,
    pub unaccounted_decisions: usize,
    pub contradictions: usize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Count {
    pub computed: u64,
    pub reused: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Requests {
    pub extract: Count,
    pub embed: Count,
    pub reduce: Count,
    pub judge: Count,
}

impl Requests {
    pub fn each(&mut self) -> impl Iterator<Item = &mut Count> {
        [&mut self.extract, &mut self.embed, &mut self.reduce, &mut self.judge].into_iter()
    }
}

/// What each stage took, in the order in which they were first entered.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Stages {
    #[serde(rename = "stages")]
    seconds: Map<String, Value>,
    /// The most that the process had held when it last left the stage.
    #[serde(default)]
    peak_memory_bytes: Map<String, Value>,
}

impl Stages {
    pub fn add(&mut self, stage: &str, time: Duration) {
        let seconds = self.seconds.get(stage).and_then(Value::as_f64).unwrap_or_default() + time.as_secs_f64();
        self.seconds.insert(stage.to_owned(), ((seconds * 1e6).round() / 1e6).into());
        let peak = Usage::of_this_process().map(|usage| (stage.to_owned(), usage.peak_memory_bytes.into()));
        self.peak_memory_bytes.extend(peak);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.seconds.iter().map(|(stage, seconds)| (stage.as_str(), seconds.as_f64().unwrap_or_default()))
    }

    pub fn peak_memory_bytes(&self, stage: &str) -> Option<u64> {
        self.peak_memory_bytes.get(stage)?.as_u64()
    }
}

impl Metadata {
    /// Whether a run with these settings would write the same requirements as this one did.
    pub fn has_same_output_as(&self, settings: &Settings) -> bool {
        let Ok(mut earlier) = serde_json::from_value::<Settings>(self.configuration.clone()) else { return false };
        (earlier.workers, earlier.strict) = (settings.workers, settings.strict);
        earlier.cobol.example_steps = settings.cobol.example_steps;
        serde_json::to_value(earlier).ok() == serde_json::to_value(settings).ok()
    }

    /// With all that the validation and the settings tell.
    pub fn new(validation: &Validation, settings: &Settings, started_at: Timestamp) -> Self {
        let Validation { requirements, units, dedup, gates, .. } = validation;
        let (counts, validation_summary) = count(validation);
        Self {
            format_version: FORMAT_VERSION,
            shallflow_version: env!("CARGO_PKG_VERSION").to_owned(),
            project_id: settings.project_id.clone(),
            repo_fingerprint: String::new(),
            started_at: started_at.to_string(),
            finished_at: Timestamp::now().to_string(),
            uoa_count_total: units.len(),
            uoa_count_covered: units.len() - gates.coverage.uncovered.len(),
            coverage: gates.coverage.coverage,
            levels_processed: 0,
            scc_count: 0,
            dedup_stats: DedupStats {
                leaves: requirements.len(),
                after_exact: requirements.len()
                    - dedup.exact.iter().map(|group| group.members.len() - 1).sum::<usize>(),
                exact_groups: dedup.exact.len(),
                similar_groups: dedup.similar.len(),
                similarity: dedup.similarity.clone(),
                threshold: dedup.threshold,
            },
            validation_summary,
            gates_passed: GatesPassed {
                coverage: gates.coverage.passed,
                entailment: gates.entailment.passed,
                contradictions: gates.contradictions.passed,
            },
            counts,
            programs: Count::default(),
            requests: Requests::default(),
            declined: Vec::new(),
            dropped: Vec::new(),
            usage: None,
            stages: Stages::default(),
            configuration: serde_json::to_value(settings).unwrap_or_default(),
            documents: BTreeMap::new(),
            extra: Map::new(),
        }
    }

    pub fn finish(&mut self) {
        self.finished_at = Timestamp::now().to_string();
    }

    /// The gate that fails the run, and why.
    pub fn failure(&self, is_strict: bool) -> Option<String> {
        let Verdicts { not_supported, contradicted, .. } = self.validation_summary;
        if !self.gates_passed.coverage {
            Some(format!("Gate 1 failed: {} of {} units are covered", self.uoa_count_covered, self.uoa_count_total))
        } else if is_strict && !self.gates_passed.entailment {
            Some(format!("Gate 2 failed: claims that the code does not bear out: {}", not_supported + contradicted))
        } else if is_strict && !self.gates_passed.contradictions {
            Some(format!("Gate 3 failed: possible contradictions: {}", self.counts.contradictions))
        } else {
            None
        }
    }

    pub fn write(&self, file: &mut impl Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *file, self)?;
        file.write_all(b"\n")
    }
}

fn count(validation: &Validation) -> (Counts, Verdicts) {
    let mut verdicts = Verdicts::default();
    let mut counts = Counts {
        files: validation.files.len(),
        lines: validation.files.iter().map(|file| file.lines as usize).sum(),
        skipped_files: validation.skipped.len(),
        gaps: validation.gaps.len(),
        statements: validation.statements.total,
        statements_not_understood: validation.statements.not_understood,
        contradictions: validation.gates.contradictions.findings.len(),
        ..Counts::default()
    };
    for page in validation.requirements.pages() {
        verdicts.entailed += page.entries.len() - page.sums.unsupported();
        verdicts.not_supported += page.sums.not_supported;
        verdicts.contradicted += page.sums.contradicted;
        counts.business_requirements += page.sums.rules;
        counts.plumbing_requirements += page.entries.len() - page.sums.business;
    }
    for decisions in validation.ledger.pages().map(|page| page.sums.decisions) {
        counts.decisions += decisions.total();
        counts.plumbing_decisions += decisions.plumbing;
        counts.unaccounted_decisions += decisions.unaccounted;
    }
    (counts, verdicts)
}
