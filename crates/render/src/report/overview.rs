//! The data of the first screen, and of the views that span the estate.

use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};
use shallflow_artifacts::Reuse;
use shallflow_artifacts::digests::ListDigests;
use shallflow_artifacts::sums::Tally;
use shallflow_artifacts::validation::{EntryPoint, Reduction, Validation};
use shallflow_cache::{digest, digest_of_stored};
use shallflow_lineage::Atlas;
use shallflow_model::{Result, Text};
use shallflow_review::diff::Stated;
use shallflow_settings::ReportSettings;
use shallflow_wording::phrases;

use super::files::{self, Folder};
use super::layout::Graph;
use super::pictures;
use super::shards::{self, Shard};
use crate::outline::{File, Outline, Totals, with_steps};
use crate::purpose;

/// The longest list of findings; `validation.json` gives all.
const LONGEST_LIST: usize = 2_000;
/// How much of its data the list of entry points names. An entry's own view has all.
const DATA_OF_AN_ENTRY: usize = 40;

/// Returns the name of the data that the page loads first, which names all the rest.
pub fn write(
    (folder, reuse, lists): (&Folder, &Reuse, &ListDigests),
    outline: &Outline,
    shards: &[Shard],
    words: String,
    atlas: &Atlas,
    former_ids: Option<String>,
    settings: &ReportSettings,
) -> Result<String> {
    let validation = outline.validation;
    let subsystems = outline.subsystems.par_iter().enumerate().map(|(rank, subsystem)| {
        let picture =
            (rank < settings.max_pictures).then(|| put_picture(folder, &pictures::subsystem(outline, subsystem)));
        Ok(json!({
            "name": subsystem.name,
            "files": subsystem.files,
            "purpose": purpose::of(outline, subsystem),
            "members": subsystem.totals.members(),
            "summaries": statements(&subsystem.reductions),
            "totals": subsystem.totals,
            "picture": picture.transpose()?,
        }))
    });
    let entry_points: Vec<_> =
        with_steps(&validation.entry_points).map(|(entry, _)| packed_entry_point(entry)).collect();
    let unread = validation.skipped.iter().filter(|file| file.language.is_some()).count();
    let statement_counts = validation.statements;
    let about = json!({
        "title": settings.title,
        "formerIds": former_ids,
        "summaries": statements(&outline.reductions),
        "is_synthesised": outline.reductions.iter().any(|summary| summary.synthesised),
        "totals": outline.totals,
        "coverage": { "passed": validation.gates.coverage.passed, "found": validation.gates.coverage.coverage, "wanted": validation.gates.coverage.threshold },
        "not_understood": (statement_counts.not_understood > 0).then(|| phrases::not_understood(statement_counts.not_understood, statement_counts.total)),
        "counts": {
            "gaps": validation.gaps.len(),
            "unread": unread,
            "passed_over": validation.skipped.len() - unread,
            "contradictions": validation.gates.contradictions.findings.len(),
            "entry_points": entry_points.len(),
            "dictionary": validation.dictionary.len(),
            "stores": validation.stores.len(),
            "tables": validation.tables.len(),
        },
        "subsystems": subsystems.collect::<Result<Vec<Value>>>()?,
        "shards": shards,
        "words": words,
        "language": crate::search::language(),
        "functions": super::functions::write(folder, reuse, &lists.functions, outline, settings)?,
        "tables": super::tables::write(folder, reuse, &validation.tables)?,
        "map": put_picture(folder, &pictures::subsystem_map(outline))?,
        "entry_points": folder.put("entries", &entry_points)?,
        "stores": super::stores::write(folder, reuse, atlas, &validation.stores, &lists.stores)?,
        "crud": folder.put_large(reuse, "crud", &validation.crud)?,
        "dictionary": super::dictionary::write(folder, reuse, &validation.dictionary)?,
        "abbreviations": folder.put("abbreviations", &validation.unknown_abbreviations)?,
        "findings": folder.remembered(reuse, "findings", reuse.key(|| digest_of_findings(validation)), || folder.put("findings", &findings(outline)))?,
    });
    folder.put("index", &(about, outline.files.iter().map(packed_file).collect::<Vec<_>>()))
}

fn statements<'a>(reductions: &[&'a Reduction]) -> Vec<&'a str> {
    reductions.iter().map(|reduction| &*reduction.statement).collect()
}

/// In the order in which `data.js` unpacks it.
fn packed_file<'a>(file: &'a File) -> impl Serialize + 'a {
    let Totals { lines, rules, plumbing, unsupported, decisions, .. } = file.totals;
    let Tally { captured, plumbing: technical, unreachable, unaccounted } = decisions;
    let about = (file.path(), file.name(), &file.summary.language, &file.summary.description, file.role());
    (about, [lines, rules, plumbing, unsupported], [captured, technical, unreachable, unaccounted])
}

fn put_picture(folder: &Folder, graph: &Graph) -> Result<String> {
    folder.put_keyed("picture", shards::hash(graph), || files::json(&folder.draw(|| graph.picture())))
}

/// In the order in which `reference.js` unpacks it.
fn packed_entry_point(entry: &EntryPoint) -> impl Serialize {
    let mut data: Vec<&Text> = entry.data.iter().map(|(name, _)| name).collect();
    data.dedup();
    data.truncate(DATA_OF_AN_ENTRY);
    (&entry.symbol, &entry.kind, &entry.file_path, &entry.runs, data)
}

/// A hash of all that [`findings`] shows.
fn digest_of_findings(validation: &Validation) -> u128 {
    let findings = &validation.gates.contradictions.findings;
    let rules = validation.requirements.digest_of(findings.iter().flat_map(|finding| &finding.requirements));
    let assumptions = Vec::from_iter(validation.reduction.iter().filter(|it| it.assumption).map(|it| &it.statement));
    let unread = (&validation.gaps, digest_of_stored(&validation.skipped), validation.ledger.digest_of_unaccounted());
    digest(&(unread, &validation.defects[..validation.defects.len().min(LONGEST_LIST)], findings, rules, assumptions))
}

fn findings(outline: &Outline) -> Value {
    let validation = outline.validation;
    let contradictions = &validation.gates.contradictions.findings;
    let contradictions = &contradictions[..contradictions.len().min(LONGEST_LIST)];
    let rules = validation
        .requirements
        .find(contradictions.iter().flat_map(|it| it.requirements.iter().take(LONGEST_LIST / 100)));
    let contradictions = contradictions.iter().map(|finding| {
        let members = finding.requirements.iter().filter_map(|id| rules.get(&**id)).take(LONGEST_LIST / 100);
        json!({ "reason": finding.reason, "rules": members.map(Stated::new).collect::<Vec<_>>() })
    });
    let unaccounted = validation.ledger.unaccounted();
    let assumptions = validation.reduction.iter().filter(|reduction| reduction.assumption);
    json!({
        "gaps": validation.gaps,
        "skipped": validation.skipped,
        "defects": validation.defects.iter().take(LONGEST_LIST).collect::<Vec<_>>(),
        "unaccounted": unaccounted.iter().take(LONGEST_LIST).collect::<Vec<_>>(),
        "contradictions": contradictions.collect::<Vec<_>>(),
        "assumptions": assumptions.map(|reduction| &reduction.statement).collect::<Vec<_>>(),
    })
}
