//! What is not a business rule or not certain, each marked as such.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use shallflow_artifacts::validation::{
    Class, Disposition, LedgerEntry, LedgerKind, Requirement, Verdict, verdict_words,
};
use shallflow_wording::phrases::{self, as_clause, capitalised, count, list_of_at_most, number};

use super::Part;
use super::escape::{Inert, inert};
use super::page::Page;
use crate::outline::Outline;

/// How many places of one finding are listed; `validation.json` holds all of them.
const PLACES: usize = 20;
/// So many gaps that differ only in a name share a row.
const FEWEST_ALIKE: usize = 4;
/// Its name, `EXIT` and a full stop.
const LINES_OF_A_LABEL: u32 = 3;

pub const GAPS: Part = Part { heading: "Gaps and unread files", is_present: has_gaps, write: write_gaps };

pub const DEFECTS: Part = Part {
    heading: "Suspected defects",
    is_present: |outline| !outline.validation.defects.is_empty(),
    write: write_defects,
};

pub const UNREACHABLE: Part = Part {
    heading: "Unreachable code",
    is_present: |outline| outline.validation.ledger.iter().any(is_dead_code),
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
    for defect in &page.layout.outline.validation.defects {
        let place = page.cite(&defect.place.file_path, defect.place.start_line, defect.place.end_line);
        page.line(format_args!("- **{}**: {} {place}", Inert(&defect.program), Inert(&defect.message)));
    }
    page.blank();
}

fn write_gaps(page: &mut Page) {
    let validation = page.layout.outline.validation;
    page.paragraph("Rules may be missing wherever something is listed here.");
    if !validation.gaps.is_empty() {
        page.heading(3, "Not found or not understood");
        page.table_head(&["What", "Where"]);
        let messages = grouped(&validation.gaps, |gap| &gap.message);
        for (ending, alike) in grouped(messages, |(message, _)| about_a_name(message).1) {
            let is_one_row = alike.len() >= FEWEST_ALIKE;
            let mut rows = alike.iter().map(|(message, gaps)| {
                let most = if is_one_row { FEWEST_ALIKE } else { PLACES };
                let places = gaps.iter().take(most).map(|gap| page.cite(&gap.file_path, gap.line, gap.line));
                let rest = gaps.iter().skip(most).map(|_| String::new());
                (&***message, list_of_at_most(most, places.chain(rest)))
            });
            if is_one_row {
                let named =
                    rows.by_ref().map(|(message, places)| format!("{} {places}", Inert(about_a_name(message).0)));
                let cell = Vec::from_iter(named).join("; ");
                page.row([format!("Each {}", Inert(ending)), cell]);
            } else {
                Vec::from_iter(rows).into_iter().for_each(|(message, places)| page.row([inert(message), places]));
            }
        }
        page.blank();
    }
    let unaccounted: Vec<_> =
        validation.ledger.iter().filter(|entry| entry.disposition == Disposition::Unaccounted).collect();
    if !unaccounted.is_empty() {
        page.heading(3, "Not accounted for");
        page.table_head(&["Code", "Why", "Where"]);
        for ((path, _, _), entries) in
            grouped(unaccounted, |entry| (&entry.file_path, ledger_name(entry), &entry.reason))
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

/// The name with which a message opens, if any, and the rest of it.
fn about_a_name(message: &str) -> (&str, &str) {
    let is_name = |(name, _): &(&str, &str)| !name.contains(char::is_lowercase);
    message
        .split_once(' ')
        .filter(is_name)
        .filter(|(_, rest)| rest.starts_with(char::is_lowercase))
        .unwrap_or(("", message))
}

fn write_unread(page: &mut Page) {
    let skipped = &page.layout.outline.validation.skipped;
    if skipped.is_empty() {
        return;
    }
    page.heading(3, "Files that were not read");
    page.table_head(&["Why", "Files:", "Lines:", "Which"]);
    for ((_, reason), files) in grouped(skipped, |file| (file.language.is_none(), &file.reason)) {
        let lines = number(files.iter().map(|file| file.lines as usize).sum());
        let names = list_of_at_most(PLACES, files.iter().map(|file| &file.file_path));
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

fn is_dead_code(entry: &LedgerEntry) -> bool {
    let is_label = entry.kind == LedgerKind::Paragraph
        && phrases::is_exit_label(&entry.symbol)
        && entry.end_line < entry.start_line + LINES_OF_A_LABEL;
    entry.disposition == Disposition::Unreachable && !is_label
}

fn write_unreachable(page: &mut Page) {
    page.paragraph("Nothing leads to this code, so no requirement is drawn from it.");
    page.table_head(&["Program", "Never reached"]);
    for (index, file) in page.layout.outline.files.iter().enumerate() {
        let dead = || file.ledger.iter().copied().filter(|entry| is_dead_code(entry));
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
                format!(
                    "{} {}",
                    Inert(ledger_name(entry)),
                    page.cite(&entry.file_path, entry.start_line, entry.end_line)
                )
            })
            .collect();
        if !places.is_empty() {
            page.row([page.link_to_program(index), places.join(", ")]);
        }
    }
    page.blank();
}

fn write_plumbing(page: &mut Page) {
    let outline = page.layout.outline;
    page.paragraph(format_args!(
        "This code serves the machine and not the business: {} in all, each listed in `validation.json`.",
        count(outline.totals.plumbing, "rule"),
    ));
    let plumbing = outline
        .validation
        .requirements
        .iter()
        .filter(|leaf| leaf.class == Class::Plumbing && leaf.verdict == Verdict::Entailed);
    let mut kinds: Vec<_> =
        grouped(plumbing, |leaf| leaf.reason.as_deref().unwrap_or("is other plumbing")).into_iter().collect();
    kinds.sort_by_key(|(_, rules)| Reverse(rules.len()));
    page.table_head(&["Code that", "Rules:", "Programs:", "For example"]);
    for (reason, rules) in kinds {
        let programs = rules.chunk_by(|left, right| left.file_path == right.file_path).count();
        let example = page.own_lines(rules[0]);
        page.row([inert(reason), number(rules.len()), number(programs), example]);
    }
    page.blank();
}

/// A rule on one line, with its preconditions, for the places where it stands alone.
fn standalone<'a>(page: &mut Page<'a>, rule: &'a Requirement) -> String {
    let mut text = format!("**{}** {} {}", Inert(&rule.id), Inert(&rule.statement), page.own_lines(rule));
    if !rule.preconditions.is_empty() {
        let clauses: Vec<String> = rule.preconditions.iter().map(|condition| as_clause(condition)).collect();
        text.push_str(&format!(" Provided that {}.", Inert(clauses.join("; and "))));
    }
    text
}

fn write_unsupported(page: &mut Page) {
    page.paragraph("The lines that these claims cite do not bear them out. **They are not requirements.**");
    for claim in page.layout.outline.validation.requirements.iter().filter(|leaf| leaf.verdict != Verdict::Entailed) {
        let remark = claim.remark.as_ref().map(|remark| format!(" *The model's remark:* {}", Inert(remark)));
        let (text, stand_in) = (standalone(page, claim) + &remark.unwrap_or_default(), stand_in(page, claim));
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
    let mut rules = outline.file_index(&claim.file_path).into_iter().flat_map(|file| &outline.files[file].requirements);
    let same = rules.find(|rule| rule.filled && rule.statement == claim.statement && rule.evidence == claim.evidence);
    same.map(|rule| {
        format!(" (The statement itself follows from the parser's rule, and stands as {}.)", Inert(&rule.id))
    })
    .unwrap_or_default()
}

fn write_contradictions(page: &mut Page) {
    let outline = page.layout.outline;
    let findings = &outline.validation.gates.contradictions.findings;
    let rules = outline.find(findings.iter().flat_map(|finding| &finding.requirements).map(|id| &**id));
    page.paragraph(
        "These rules seem to disagree. Each is what its code does, so the difference may be meant or may be a fault.",
    );
    for finding in findings {
        page.paragraph(Inert(capitalised(&finding.reason)));
        let members = finding.requirements.iter().filter_map(|id| rules.get(&**id));
        let mut lines: Vec<String> = members.take(PLACES).map(|rule| standalone(page, rule)).collect();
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
