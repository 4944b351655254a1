//! The verdicts of the three gates.

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_artifacts::functions::Function;
use shallflow_artifacts::sums::mark;
use shallflow_artifacts::validation::{CoverageGate, Finding, Gate, Gates, Requirement, Unit, Validation};
use shallflow_boundary::Verdict;
use shallflow_dataflows::{Id, Issue};
use shallflow_model::{Result, Text};

use super::Sources;
use crate::answers::Answered;

pub fn gates(sources: &Sources, units: &[Unit], objections: Vec<Finding>) -> Result<Gates> {
    Ok(Gates {
        coverage: coverage(units, sources.settings.coverage_threshold),
        entailment: gate(objections),
        contradictions: gate(contradictions(sources)?),
    })
}

/// Gate 2's findings on some requirements.
pub fn objections(requirements: &[Requirement]) -> Vec<Finding> {
    let objection = |leaf: &Requirement| Finding {
        requirements: vec![leaf.id.clone()],
        reason: leaf.reason.as_deref().unwrap_or("the cited lines do not bear it out").to_owned(),
    };
    requirements.iter().filter(|leaf| leaf.verdict != Verdict::Entailed).map(objection).collect()
}

/// Near copies of a program differ on purpose, and their chapters say how.
pub fn excuse_versions(validation: &mut Validation) {
    let by_id: FxHashMap<&Text, &Function> =
        validation.functions.iter().map(|function| (&function.id, function)).collect();
    let latest = |function| {
        std::iter::successors(Some(function), |older: &&Function| by_id.get(older.version_of.as_ref()?).copied()).last()
    };
    let families: FxHashMap<&Text, &Text> = validation
        .functions
        .iter()
        .filter_map(|function| Some((&function.file_path, &latest(function)?.file_path)))
        .collect();
    let mut findings = std::mem::take(&mut validation.gates.contradictions.findings);
    let pages = validation.requirements.pages_of(findings.iter().flat_map(|finding| &finding.requirements));
    findings.retain(|finding| {
        let paths: FxHashSet<&Text> =
            finding.requirements.iter().filter_map(|id| Some(&pages.get(&mark(id))?.path)).collect();
        let families: FxHashSet<&Text> = paths.iter().map(|path| families.get(path).copied().unwrap_or(path)).collect();
        paths.len() == 1 || families.len() > 1
    });
    validation.gates.contradictions = gate(findings);
}

fn gate(findings: Vec<Finding>) -> Gate {
    Gate { passed: findings.is_empty(), findings }
}

fn coverage(units: &[Unit], threshold: f64) -> CoverageGate {
    let uncovered: Vec<_> = units.iter().filter(|unit| !unit.covered).map(|unit| unit.id.clone()).collect();
    let coverage = if units.is_empty() { 1.0 } else { (units.len() - uncovered.len()) as f64 / units.len() as f64 };
    CoverageGate { passed: coverage >= threshold, coverage, threshold, uncovered }
}

fn contradictions(sources: &Sources) -> Result<Vec<Finding>> {
    let finding = |leaves: &[Id], reason: &str| {
        let names = leaves.iter().map(|&id| sources.answers.name(id));
        let mut requirements = names.collect::<Result<Vec<_>>>()?;
        requirements.sort_unstable();
        Ok(Finding { requirements, reason: reason.to_owned() })
    };
    let found = sources.results.conflicts.keys().map(|conflict| {
        let reason = match conflict.issue {
            Issue::Limit => "The same rule is applied with different limits.",
            Issue::Amount => "The same condition leads to the same action with different numbers.",
            Issue::Negation => "Opposite conditions lead to the same outcome.",
        };
        finding(&conflict.leaves, reason)
    });
    let judged = sources.results.comparisons.iter().filter_map(|&(one, other, key)| match sources.answers.get(key) {
        Some(Answered::Comparison(said)) if said.verdict == Verdict::Contradicted => {
            Some(finding(&[one, other], &said.reason))
        }
        _ => None,
    });
    let mut findings = found.chain(judged).collect::<Result<Vec<Finding>>>()?;
    findings.sort_unstable_by(|a, b| (&a.requirements, &a.reason).cmp(&(&b.requirements, &b.reason)));
    findings.dedup_by(|a, b| a.requirements == b.requirements);
    Ok(findings)
}
