//! What is not a business rule or not certain, each marked as such.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use shallflow_artifacts::validation::{LINES_OF_A_LABEL, LedgerEntry, LedgerKind, Requirement, verdict_words};
use shallflow_model::{Gap, Text};
use shallflow_wording::phrases::{as_clause, capitalised, count, list_of_at_most, number};

use super::Part;
use super::escape::{Inert, inert};
use super::page::Page;
use crate::outline::Outline;

/// How many places of one finding are listed; `validation.json` holds all of them.
const PLACES: usize = 20;
const FEW: usize = 4;
const KINDS_OF_PLUMBING: usize = 6;

pub const GAPS: Part = Part { heading: "Gaps and unread files", is_present: has_gaps, write: write_gaps };

pub const DEFECTS: Part = Part {
    heading: "Suspected defects",
    is_present: |outline| !outline.validation.defects.is_empty(),
    write: write_defects,
};

pub const UNREACHABLE: Part = Part {
    heading: "Unreachable code",
    is_present: |outline| outline.validation.ledger.pages().any(|page| page.sums.dead_code.is_some()),
    write: write_unreachable,
};

pub const PLUMBING: Part =
    Part { heading: "Plumbing", is_present: |outline| outline.totals.plumbing > 0, write: write_plumbing };

pub const UNSUPPORTED: Part = Part {
    heading: "Unsupported claims",
    is_present: |outline| outline.totals.unsupported > 0,
    write: write_unsupported,
};

pub const CONTRADICTIONS: Part = Part {
    heading: "Contradictions",
    is_present: |outline| !outline.validation.gates.contradictions.findings.is_empty(),
    write: write_contradictions,
};

pub const ASSUMPTIONS: Part = Part {
    heading: "Assumptions",
    is_present: |outline| outline.validation.reduction.iter().any(|reduction| reduction.assumption),
    write: write_assumptions,
};

fn has_gaps(outline: &Outline) -> bool {
    let unaccounted = outline.totals.decisions.unaccounted + outline.totals.procedures.unaccounted;
    unaccounted + outline.validation.gaps.len() + outline.validation.skipped.len() > 0
}

fn grouped<T, K: Ord>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> BTreeMap<K, Vec<T>> {
    let mut groups = BTreeMap::<K, Vec<T>>::new();
    items.into_iter().for_each(|item| groups.entry(key(&item)).or_default().push(item));
    groups
}

fn write_defects(page: &mut Page) {
    page.paragraph(
        "The code does this, and its author most likely meant something else. Decide whether a new system should.",
    );
    // What one copybook or one habit brings into many programs is said once.
    let mut alike =
        Vec::from_iter(grouped(page.layout.outline.validation.defects.iter().enumerate(), |(_, it)| &it.message));
    alike.sort_by_key(|(_, defects)| defects[0].0);
    for (message, defects) in alike {
        let mut programs = Vec::from_iter(defects.iter().map(|(_, defect)| &*defect.program));
        programs.dedup();
        let places =
            defects.iter().map(|(_, it)| page.cite(&it.place.file_path, it.place.start_line, it.place.end_line));
        let places = Vec::from_iter(places).join(" ");
        page.line(format_args!("- **{}**: {} {places}", Inert(programs.join(", ")), Inert(message)));
    }
    page.blank();
}

fn write_gaps(page: &mut Page) {
    let validation = page.layout.outline.validation;
    page.paragraph("Rules may be missing wherever something is listed here.");
    if !validation.gaps.is_empty() {
        page.heading(3, "Not found or not understood");
        page.table_head(&["What", "Where"]);
        for Alike { words, members } in alike_gaps(&validation.gaps) {
            let most = if members.len() > 1 { FEW } else { PLACES };
            let named = members.iter().map(|(name, gaps)| {
                let places = gaps.iter().take(most).map(|gap| page.cite(&gap.file_path, gap.line, gap.line));
                let places = list_of_at_most(most, places.chain(gaps.iter().skip(most).map(|_| String::new())));
                if members.len() > 1 { format!("{} {places}", Inert(name)) } else { places }
            });
            let cell = Vec::from_iter(named).join("; ");
            page.row([inert(words), cell]);
        }
        page.blank();
    }
    let unaccounted = validation.ledger.unaccounted();
    if !unaccounted.is_empty() {
        page.heading(3, "Not accounted for");
        page.table_head(&["Code", "Why", "Where"]);
        for ((path, _, _), entries) in
            grouped(&unaccounted, |entry| (&entry.file_path, ledger_name(entry), &entry.reason))
        {
            let runs = entries.chunk_by(|one, next| next.start_line.abs_diff(one.end_line) <= LINES_OF_A_LABEL);
            let mut ranges = Vec::from_iter(runs.map(|run| (run[0].start_line, run[run.len() - 1].end_line)));
            shallflow_model::tidy(&mut ranges);
            let places = list_of_at_most(PLACES, ranges.into_iter().map(|(start, end)| page.cite(path, start, end)));
            page.row([inert(ledger_name(entries[0])), inert(entries[0].reason.as_deref().unwrap_or_default()), places]);
        }
        page.blank();
    }
    write_unread(page);
}

/// Gaps whose messages differ only in a name.
pub struct Alike<'a> {
    /// The message, with dots for the name if there are several.
    pub words: String,
    pub members: Vec<(&'a str, Vec<&'a Gap>)>,
}

pub fn alike_gaps(gaps: &[Gap]) -> Vec<Alike<'_>> {
    let messages = grouped(gaps, |gap| &*gap.message).into_iter().map(|(message, gaps)| (around_a_name(message), gaps));
    let alike =
        grouped(messages, |([before, _, after], _)| (*before, *after)).into_iter().map(|((before, after), all)| {
            let name = if let [([_, only, _], _)] = &all[..] { only } else { "…" };
            let words = format!("{before}{name}{after}");
            Alike { words, members: all.into_iter().map(|([_, name, _], gaps)| (name, gaps)).collect() }
        });
    alike.collect()
}

/// A message, cut before and after its first word in capitals.
fn around_a_name(message: &str) -> [&str; 3] {
    let mut start = 0;
    for word in message.split(' ') {
        if word.contains(char::is_uppercase) && !word.contains(char::is_lowercase) {
            return [&message[..start], word, &message[start + word.len()..]];
        }
        start += word.len() + 1;
    }
    [message, "", ""]
}

fn write_unread(page: &mut Page) {
    let skipped = &page.layout.outline.validation.skipped;
    if skipped.is_empty() {
        return;
    }
    page.heading(3, "Files that were not read");
    page.table_head(&["Why", "Files:", "Lines:", "Which"]);
    for ((is_other, reason), files) in grouped(skipped, |file| (file.language.is_none(), &file.reason)) {
        let lines = number(files.iter().map(|file| file.lines as usize).sum());
        let names = list_of_at_most(if is_other { FEW } else { PLACES }, files.iter().map(|file| &file.file_path));
        page.row([inert(reason), number(files.len()), lines, inert(names)]);
    }
    page.blank();
}

fn ledger_name(entry: &LedgerEntry) -> String {
    match (entry.kind, &entry.keyword) {
        (LedgerKind::Decision, Some(keyword)) => format!("{keyword} in {}", entry.symbol),
        (LedgerKind::Decision, None) => format!("a decision in {}", entry.symbol),
        (LedgerKind::Statement, _) => format!("part of {}", entry.symbol),
        _ => entry.symbol.to_string(),
    }
}

fn write_unreachable(page: &mut Page) {
    page.paragraph("Nothing leads to this code, so no requirement is drawn from it.");
    for (index, file) in page.layout.outline.files.iter().enumerate() {
        let Some(ledger) = file.ledger.filter(|page| page.sums.dead_code.is_some()) else { continue };
        let ledger = ledger.entries.load();
        let dead = || ledger.iter().filter(|entry| entry.is_dead_code());
        let procedures: rustc_hash::FxHashSet<&str> =
            dead().filter(|entry| entry.kind.is_procedure()).map(|entry| &*entry.symbol).collect();
        let mut last_run: Option<&LedgerEntry> = None;
        let outermost = dead().filter(|entry| {
            let is_inside = last_run.is_some_and(|run| {
                run.file_path == entry.file_path && (run.start_line..=run.end_line).contains(&entry.start_line)
            });
            if entry.kind == LedgerKind::Statement && !is_inside {
                last_run = Some(*entry);
            }
            !is_inside && (entry.kind.is_procedure() || !procedures.contains(&*entry.symbol))
        });
        let places: Vec<String> = outermost
            .map(|entry| {
                let place = page.cite(&entry.file_path, entry.start_line, entry.end_line);
                if entry.kind.is_procedure() { format!("{} {place}", Inert(&entry.symbol)) } else { place }
            })
            .collect();
        if !places.is_empty() {
            page.line(format_args!("- {}: {}", page.link_to_program(index), places.join(", ")));
        }
    }
    page.blank();
}

fn write_plumbing(page: &mut Page) {
    let outline = page.layout.outline;
    let mut kinds = BTreeMap::<&str, usize>::new();
    for (reason, total) in outline.validation.requirements.pages().flat_map(|page| &page.sums.plumbing) {
        *kinds.entry(reason.as_deref().unwrap_or("is other plumbing")).or_default() += total;
    }
    let mut kinds = Vec::from_iter(kinds);
    kinds.sort_by_key(|(_, total)| Reverse(*total));
    let others: usize = kinds.iter().skip(KINDS_OF_PLUMBING).map(|(_, total)| total).sum();
    let kinds = kinds.into_iter().take(KINDS_OF_PLUMBING).chain((others > 0).then_some(("does other chores", others)));
    page.paragraph(format_args!(
        "What serves the machine and not the business is listed in `validation.json`: {}, for code that {}.",
        count(outline.totals.plumbing, "rule"),
        Inert(Vec::from_iter(kinds.map(|(reason, total)| format!("{reason} ({})", number(total)))).join("; ")),
    ));
}

/// A rule on one line, for the places where it stands alone, with those of its preconditions that are wanted.
fn standalone(page: &mut Page, rule: &Requirement, is_wanted: impl Fn(&Text) -> bool) -> String {
    let mut text = format!("**{}** {} {}", Inert(&rule.id), Inert(&rule.statement), page.own_lines(rule));
    let clauses = Vec::from_iter(rule.preconditions.iter().filter(|it| is_wanted(it)).map(|it| as_clause(it)));
    if !clauses.is_empty() {
        text.push_str(&format!(" Provided that {}.", Inert(clauses.join("; and "))));
    }
    text
}

fn write_unsupported(page: &mut Page) {
    page.paragraph("The lines that these claims cite do not bear them out. **They are not requirements.**");
    for claim in &page.layout.outline.validation.requirements.doubted() {
        let remark = claim.remark.as_ref().map(|remark| format!(" *The model's remark:* {}", Inert(remark)));
        let (text, stand_in) = (standalone(page, claim, |_| true) + &remark.unwrap_or_default(), stand_in(page, claim));
        let verdict = capitalised(verdict_words(claim.verdict));
        match &claim.reason {
            Some(reason) => page.paragraph(format_args!("{text} *{verdict}:* {}{stand_in}", Inert(reason))),
            None => page.paragraph(format_args!("{text} *{verdict}.*")),
        }
    }
}

/// A judge alone cannot lose a rule, so the same sentence may stand in a chapter.
fn stand_in(page: &Page, claim: &Requirement) -> String {
    let outline = page.layout.outline;
    let own = outline.file_index(&claim.file_path).and_then(|file| outline.files[file].rules);
    let rules = own.filter(|page| page.sums.filled > 0).map(|page| page.entries.load()).unwrap_or_default();
    let same =
        rules.iter().find(|rule| rule.filled && rule.statement == claim.statement && rule.evidence == claim.evidence);
    same.map(|rule| {
        format!(" (The statement itself follows from the parser's rule, and stands as {}.)", Inert(&rule.id))
    })
    .unwrap_or_default()
}

fn write_contradictions(page: &mut Page) {
    let outline = page.layout.outline;
    let findings = &outline.validation.gates.contradictions.findings;
    let rules =
        outline.validation.requirements.find(findings.iter().flat_map(|it| it.requirements.iter().take(PLACES)));
    page.paragraph(
        "These rules seem to disagree, by design or by a fault. The preconditions that they share are left out.",
    );
    for finding in findings {
        page.paragraph(Inert(capitalised(&finding.reason)));
        let members = finding.requirements.iter().filter_map(|id| rules.get(&**id));
        let members = Vec::from_iter(members.take(PLACES));
        // What all of them require does not set them apart.
        let differs = |condition: &Text| members.iter().any(|rule| !rule.preconditions.contains(condition));
        let mut lines: Vec<String> = members.iter().map(|rule| standalone(page, rule, differs)).collect();
        if finding.requirements.len() > PLACES {
            lines.push(format!("and {} more", number(finding.requirements.len() - PLACES)));
        }
        page.bullets(lines);
    }
}

fn write_assumptions(page: &mut Page) {
    page.paragraph("A model inferred these from the rules. **No line of code proves them.**");
    let assumptions = page.layout.outline.validation.reduction.iter().filter(|reduction| reduction.assumption);
    page.bullets(assumptions.map(|reduction| format!("*Assumption:* {}", Inert(&reduction.statement))));
}
