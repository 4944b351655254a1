//! Code that was not understood: how much there is, and how it counts against coverage.

use shallflow_artifacts::validation::{Statements, Unit};
use shallflow_model::{Gap, GapKind, Language, Lines, Procedure, Text, estimate_tokens};
use xxhash_rust::xxh3::xxh3_64;

use super::Sources;
use crate::catalog::Catalog;
use crate::file::File;

fn is_mainframe(language: Language) -> bool {
    use Language::{Bms, Cobol, Copybook, Csd, Jcl, Library, Schedule, Sql};
    matches!(language, Bms | Cobol | Copybook | Csd | Jcl | Library | Schedule | Sql)
}

/// The gaps of a file that count against coverage, each line once and in order. The other languages' parsers mend
/// what they do not understand, and their readers report the decisions that this touches.
pub fn faults(file: &File) -> Vec<&Gap> {
    let counts = |gap: &&Gap| {
        gap.kind == GapKind::NotRead || (gap.kind == GapKind::NotUnderstood && is_mainframe(file.source.language))
    };
    each_line_once(file.brief.gaps.iter().chain(&file.source.gaps).filter(counts))
}

/// The gravest of each line.
fn each_line_once<'a>(gaps: impl Iterator<Item = &'a Gap>) -> Vec<&'a Gap> {
    let mut gaps: Vec<&Gap> = gaps.collect();
    gaps.sort_unstable_by_key(|gap| (&gap.file_path, gap.line, gap.kind, &gap.message));
    gaps.dedup_by_key(|gap| (&gap.file_path, gap.line));
    gaps
}

/// The indexes in `faults` of those among a procedure's lines.
pub fn within(faults: &[&Gap], procedure: &Procedure) -> Vec<usize> {
    if faults.is_empty() || procedure.line_map.is_empty() {
        return Vec::new();
    }
    let places = procedure.line_map.places(Lines::new(0, procedure.line_map.len() - 1));
    let indexes = places.iter().flat_map(|place| {
        let first_from = |line| faults.partition_point(|gap| (&gap.file_path, gap.line) < (&place.file_path, line));
        first_from(place.start_line)..first_from(place.end_line + 1)
    });
    indexes.filter(|index| faults[*index].kind != GapKind::NotRead).collect()
}

pub fn statements(catalog: &Catalog) -> Statements {
    let mut counts = Statements::default();
    for file in catalog.in_order().filter(|file| is_mainframe(file.source.language)) {
        let gaps = each_line_once(file.brief.gaps.iter().chain(&file.source.gaps));
        let of_kind = |kind| gaps.iter().filter(|gap| gap.kind == kind).count();
        if of_kind(GapKind::NotRead) > 0 {
            let lines = file.source.text.load().lines().filter(|line| !line.trim().is_empty()).count().max(1);
            counts.total += lines;
            counts.gaps += lines;
            counts.not_understood += lines;
        } else {
            counts.total += gaps.len().max(file.brief.statements as usize);
            counts.gaps += gaps.len();
            counts.missing_member += of_kind(GapKind::MissingMember);
            counts.not_understood += of_kind(GapKind::NotUnderstood);
        }
    }
    counts
}

/// Units that stand for what was not understood outside all procedures: one for each such file, and for a file of
/// which nothing was read as many as its text would fill.
pub fn units<'a>(sources: &Sources, paths: impl Iterator<Item = &'a Text>) -> Vec<Unit> {
    let mut units = Vec::new();
    for file in paths.filter_map(|path| sources.catalog.file(path)) {
        let is_whole = faults(file).iter().any(|gap| gap.kind == GapKind::NotRead);
        let tokens = if is_whole { estimate_tokens(file.source.text.load().len()) } else { 0 };
        let count = tokens.div_ceil(sources.settings.max_node_tokens().max(1)).max(1);
        let reason = match is_whole {
            true => format!("nothing could be read of {}", file.source.path),
            false => format!("not all was understood in {}", file.source.path),
        };
        units.extend((0..count).map(|index| Unit {
            id: format!("unit-{:016x}", xxh3_64(format!("{}\0{index}", file.source.path).as_bytes())).into(),
            level: 0,
            tokens: tokens / count,
            nodes: Vec::new(),
            covered: false,
            reason: Some(reason.clone()),
        }));
    }
    units
}
