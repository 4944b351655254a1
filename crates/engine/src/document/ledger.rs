//! What became of every procedure, every decision, and every statement outside the rules.

use rustc_hash::FxHashSet;
use shallflow_artifacts::validation::{Disposition, LedgerEntry, LedgerKind};
use shallflow_model::{Fate, Language, Place, Plumbing, Text};
use shallflow_operators::Key;

use super::{Sources, unread};
use crate::file::{Opened, Routine};

const NEVER_REACHED: &str = "no path from an entry point leads here";
const NOT_EXTRACTED: &str = "its unit was not extracted";
const NOT_UNDERSTOOD: &str = "it was not understood";
const NOT_STATED: &str = "no entailed requirement states it";

type Outcome<'a> = (Disposition, Vec<Text>, Option<&'a str>);

/// A file's entries in the order of its text, the procedures with something that is not accounted for, and whether
/// something outside its procedures was not understood.
pub fn entries(file: &Opened, sources: &Sources) -> (Vec<LedgerEntry>, Vec<Key>, bool) {
    let mut texts: FxHashSet<Text> = FxHashSet::default();
    let mut shared = |text: &str| {
        if !texts.contains(text) {
            texts.insert(text.into());
        }
        texts.get(text).cloned().unwrap_or_default()
    };
    let mut entry = |kind,
                     symbol: &Text,
                     keyword: Option<&'static str>,
                     place: &Place,
                     (disposition, requirements, reason): Outcome<'_>| LedgerEntry {
        kind,
        symbol: symbol.clone(),
        keyword: keyword.map(&mut shared),
        file_path: place.file_path.clone(),
        start_line: place.start_line,
        end_line: place.end_line,
        included_by: (place.file_path != file.source.path).then(|| file.source.path.clone()),
        disposition,
        requirements,
        reason: reason.map(&mut shared),
    };
    let kind = if matches!(file.source.language, Language::Cobol | Language::Copybook) {
        LedgerKind::Paragraph
    } else {
        LedgerKind::Function
    };
    let (mut entries, mut uncovered) = (Vec::new(), Vec::new());
    let faults = unread::faults(file);
    let mut is_placed = vec![false; faults.len()];
    let not_understood = || (Disposition::Unaccounted, Vec::new(), Some(NOT_UNDERSTOOD));
    let place_of = |index: usize| Place::new(&faults[index].file_path, faults[index].line, faults[index].line);
    for chunks in file.routines.chunk_by(|a, b| a.owner == b.owner) {
        let stated: Vec<Stated> = chunks.iter().map(|routine| Stated::new(routine, sources)).collect();
        let owner = file.owner(&chunks[0]);
        let unread: Vec<_> = chunks.iter().map(|routine| unread::within(&faults, file.procedure(routine))).collect();
        let whole = match procedure_outcome(file, chunks, &stated) {
            (Disposition::Plumbing, ..) if unread.iter().any(|faults| !faults.is_empty()) => not_understood(),
            whole => whole,
        };
        if whole.0 == Disposition::Unaccounted {
            uncovered.extend(chunks.iter().map(|routine| routine.key));
        }
        entries.push(entry(kind, &owner.symbol, None, &owner.place, whole));
        for ((routine, stated), unread) in chunks.iter().zip(&stated).zip(unread) {
            let (procedure, mut told) = (file.procedure(routine), FxHashSet::default());
            let decisions = procedure.code.decisions.iter();
            let decisions = decisions.map(|it| (LedgerKind::Decision, Some(it.keyword), it.lines, &it.fate));
            let statements =
                procedure.remainder.iter().map(|(lines, fate)| (LedgerKind::Statement, None, *lines, fate));
            let mut parts: Vec<_> = statements.chain(decisions).collect();
            parts.sort_by_key(|(_, _, lines, _)| lines.first);
            for (kind, keyword, lines, fate) in parts {
                let outcome = stated.outcome(fate);
                let places = procedure.line_map.places(lines);
                let place = places.first().unwrap_or(&file.node(routine).place);
                if outcome.0 == Disposition::Unaccounted {
                    uncovered.push(routine.key);
                    told.insert(Place { end_line: place.start_line, ..place.clone() });
                }
                entries.push(entry(kind, &owner.symbol, keyword, place, outcome));
            }
            for index in unread {
                is_placed[index] = true;
                if procedure.is_reachable && !told.contains(&place_of(index)) {
                    uncovered.push(routine.key);
                    entries.push(entry(LedgerKind::Statement, &owner.symbol, None, &place_of(index), not_understood()));
                }
            }
        }
    }
    let rest: Vec<usize> = (0..faults.len()).filter(|index| !is_placed[*index]).collect();
    for &index in &rest {
        entries.push(entry(LedgerKind::Statement, &file.name(), None, &place_of(index), not_understood()));
    }
    (entries, uncovered, !rest.is_empty())
}

/// The entailed business leaves of one procedure.
struct Stated {
    is_extracted: bool,
    names: Vec<Text>,
    /// A rule, and the index in `names` of a leaf that states it. Sorted.
    by_rule: Vec<(u32, usize)>,
}

impl Stated {
    fn new(routine: &Routine, sources: &Sources) -> Self {
        let extracted = sources.answers.of_node(routine.key);
        let mut stated = Self { is_extracted: extracted.is_some(), names: Vec::new(), by_rule: Vec::new() };
        let Some(extracted) = extracted else { return stated };
        for (leaf, record) in extracted.leaves().iter().zip(&extracted.record.claims) {
            if record.is_business && !sources.results.doubted.contains_key(&record.id) {
                stated.by_rule.extend(leaf.rules.iter().map(|&rule| (rule, stated.names.len())));
                stated.names.push(leaf.name.clone());
            }
        }
        stated.by_rule.sort_unstable();
        stated
    }

    fn outcome<'f>(&self, fate: &'f Fate) -> Outcome<'f> {
        match fate {
            Fate::Captured(rules) => {
                let stating = |&rule: &u32| {
                    let from = self.by_rule.partition_point(|(stated, _)| *stated < rule);
                    self.by_rule[from..].iter().take_while(move |(stated, _)| *stated == rule).map(|(_, leaf)| *leaf)
                };
                let mut leaves: Vec<usize> = rules.iter().flat_map(stating).collect();
                leaves.sort_unstable();
                leaves.dedup();
                self.captured(leaves.into_iter().map(|leaf| self.names[leaf].clone()).collect())
            }
            Fate::Plumbing(plumbing) => (Disposition::Plumbing, Vec::new(), Some(plumbing.reason())),
            Fate::Unreachable => (Disposition::Unreachable, Vec::new(), Some(NEVER_REACHED)),
            Fate::Unaccounted(reason) => (Disposition::Unaccounted, Vec::new(), Some(reason)),
        }
    }

    fn captured(&self, names: Vec<Text>) -> Outcome<'static> {
        match (names.is_empty(), self.is_extracted) {
            (false, _) => (Disposition::Captured, names, None),
            (true, true) => (Disposition::Unaccounted, names, Some(NOT_STATED)),
            (true, false) => (Disposition::Unaccounted, names, Some(NOT_EXTRACTED)),
        }
    }
}

fn procedure_outcome(file: &Opened, chunks: &[Routine], stated: &[Stated]) -> Outcome<'static> {
    let rules = |routine| file.procedure(routine).code.rules.iter();
    let has_business = |routine| rules(routine).any(|rule| rule.plumbing.is_none());
    if chunks.iter().all(|routine| !file.procedure(routine).is_reachable) {
        return (Disposition::Unreachable, Vec::new(), Some(NEVER_REACHED));
    }
    if let Some((_, silent)) =
        chunks.iter().zip(stated).find(|(routine, stated)| has_business(routine) && stated.names.is_empty())
    {
        return silent.captured(Vec::new());
    }
    let names: Vec<Text> = stated.iter().flat_map(|stated| &stated.names).cloned().collect();
    if !names.is_empty() {
        return (Disposition::Captured, names, None);
    }
    let reason = chunks.iter().flat_map(rules).find_map(|rule| rule.plumbing).unwrap_or(Plumbing::NoEffect);
    (Disposition::Plumbing, names, Some(reason.reason()))
}
