//! The first screen: what the system does, how much is accounted for, and what is missing.

use std::cmp::Reverse;

use shallflow_artifacts::validation::Statements;
use shallflow_wording::phrases::{self, count, entry_kind, list, number, percent};

use super::page::{Layout, Page};
use super::{Part, appendix, parts, reference, summaries};
use crate::outline::{Outline, with_steps};

/// More than these would push the subsystems off the first screen.
const SYSTEM_STATEMENTS: usize = 6;
const SUBSYSTEMS: usize = 8;
const FUNCTIONS: usize = 6;

const HOW_TO_READ: &str = "**Reading a function.** Steps go in order, and of several cases the first that holds is taken. \
    A refusal applies only where a step checks it, and the steps then go on unless it ends them. After *do* a step, they go on \
    too; after *go on with*, they do not. To *report* is to give the message that is shown next. *Empty* is blank or \
    low-values. Technical faults are told apart, at the end.";

pub fn page<'a>(layout: &'a Layout<'a>) -> Page<'a> {
    let mut page = first_screen(Page::new(layout, false));
    let (largest, others) = subsystems(layout);
    write_subsystems(&mut page, &largest);
    let links: Vec<String> = parts(layout.outline).iter().map(|part| part.link(&page, part.heading)).collect();
    if !links.is_empty() {
        page.paragraph(format_args!("After the functions: {}.", links.join(" · ")));
    }
    if !layout.outline.validation.chapters.is_empty() {
        page.paragraph(HOW_TO_READ);
    }
    write_overflow(&mut page, &others);
    page
}

/// The largest, and the others.
fn subsystems(layout: &Layout) -> (Vec<usize>, Vec<usize>) {
    let mut largest = Vec::from_iter(layout.chapters.subsystems_told());
    largest.sort_by_key(|&index| Reverse(rule_count(layout, index)));
    let mut others = largest.split_off(SUBSYSTEMS.min(largest.len()));
    largest.sort_unstable();
    others.sort_unstable();
    (largest, others)
}

pub fn rule_count(layout: &Layout, subsystem: usize) -> usize {
    layout.chapters.of_subsystem[subsystem].iter().map(|chapter| layout.chapters.rules[*chapter]).sum()
}

pub fn first_screen(mut page: Page) -> Page {
    let (layout, outline) = (page.layout, page.layout.outline);
    page.heading(1, &layout.settings.title);
    page.paragraph(introduction(&page));
    // A model says what the system is for. `rules` can only list its data.
    let statements = summaries::written(&outline.reductions);
    summaries::write(&mut page, &statements[..statements.len().min(SYSTEM_STATEMENTS)]);
    let figures = [("Accounted for", accounted_for(outline)), ("Missing", missing(&page)), ("Checks", checks(&page))];
    figures.iter().for_each(|(name, text)| page.paragraph(format_args!("**{name}:** {text}")));
    page
}

fn write_overflow(page: &mut Page, subsystems: &[usize]) {
    let statements = summaries::written(&page.layout.outline.reductions);
    if statements.len() > SYSTEM_STATEMENTS {
        page.heading(2, "More of what the system does");
        summaries::write(page, &statements[SYSTEM_STATEMENTS..]);
    }
    if !subsystems.is_empty() {
        page.heading(2, "Smaller subsystems");
        write_subsystems(page, subsystems);
    }
}

fn introduction(page: &Page) -> String {
    let outline = page.layout.outline;
    let totals = &outline.totals;
    let files = match (totals.programs, totals.files - totals.programs) {
        (0, others) => count(others, "file"),
        (programs, 0) => count(programs, "program"),
        (programs, others) => format!("{} and {}", count(programs, "program"), count(others, "other file")),
    };
    let mut text =
        format!("{} found in {files} ({}).", count(totals.rules, "business rule"), count(totals.lines, "line"));
    let mut kinds = std::collections::BTreeMap::<_, usize>::new();
    for (entry, _) in with_steps(&outline.validation.entry_points) {
        *kinds.entry(entry.kind).or_default() += 1;
    }
    if !kinds.is_empty() {
        let kinds = list(kinds.iter().map(|(&kind, &total)| count(total, entry_kind(kind))));
        text.push_str(&format!(" Work starts at {}.", reference::ENTRY_POINTS.link(page, &kinds)));
    }
    text
}

fn accounted_for(outline: &Outline) -> String {
    let Statements { total, not_understood, .. } = outline.validation.statements;
    match (not_understood, outline.totals.decisions.total() + outline.totals.procedures.total()) {
        (0, _) => of_what_was_read(outline),
        (_, 0) => format!("**nothing**. {}.", phrases::not_understood(not_understood, total)),
        _ => format!("{} **{}.**", of_what_was_read(outline), phrases::not_understood(not_understood, total)),
    }
}

fn of_what_was_read(outline: &Outline) -> String {
    let (decisions, procedures) = (outline.totals.decisions, outline.totals.procedures);
    if decisions.total() + procedures.total() == 0 {
        return "no code was found that could hold a rule.".to_owned();
    }
    let procedures = format!(
        "{} of {}",
        percent(procedures.accounted(), procedures.total()),
        count(procedures.total(), "procedure")
    );
    if decisions.total() == 0 {
        return format!("{procedures}. The code that was read takes no decisions.");
    }
    let shares = [
        (decisions.captured, "stated as requirements"),
        (decisions.plumbing, "plumbing"),
        (decisions.unreachable, "never reached"),
        (decisions.unaccounted, "not accounted for"),
    ];
    let shares =
        shares.iter().filter(|(total, _)| *total > 0).map(|(total, what)| format!("{} {what}", number(*total)));
    format!(
        "{} of the {} in the code that was read ({}), and {procedures}.",
        percent(decisions.accounted(), decisions.total()),
        count(decisions.total(), "decision"),
        list(shares),
    )
}

fn missing(page: &Page) -> String {
    let outline = page.layout.outline;
    let validation = outline.validation;
    let unread: Vec<_> = validation.skipped.iter().filter(|file| file.language.is_some()).collect();
    let unread_lines = count(unread.iter().map(|file| file.lines as usize).sum(), "line");
    let unaccounted = outline.totals.decisions.unaccounted + outline.totals.procedures.unaccounted;
    let others = validation.skipped.len() - unread.len();
    let findings = [
        (
            validation.gaps.len(),
            format!("{} where something was not found or not understood", count(validation.gaps.len(), "place")),
        ),
        (unread.len(), format!("{} ({unread_lines}) that could not be read", count(unread.len(), "source file"))),
        (unaccounted, format!("{} of code not accounted for", count(unaccounted, "piece"))),
        (others, format!("{} passed over", count(others, "other file"))),
    ];
    let findings: Vec<&String> = findings.iter().filter(|(total, _)| *total > 0).map(|(_, text)| text).collect();
    if findings.is_empty() {
        return "nothing. Every file was read, and all that it refers to was found.".to_owned();
    }
    format!("{}. See {}.", list(findings), appendix::GAPS.link(page, "the gaps"))
}

fn checks(page: &Page) -> String {
    let outline = page.layout.outline;
    let gates = &outline.validation.gates;
    let finding = |total: usize, noun: &str, part: &Part, rest: &str, none: &str| match total {
        0 => none.to_owned(),
        _ => format!("{} {rest}", part.link(page, &count(total, noun))),
    };
    let coverage = if gates.coverage.passed {
        "coverage passed".to_owned()
    } else {
        let (found, wanted) = (gates.coverage.coverage * 100.0, gates.coverage.threshold * 100.0);
        format!("**coverage failed** ({found:.1}% of the units of analysis, where {wanted:.1}% is required)")
    };
    let unsupported = finding(
        outline.totals.unsupported,
        "claim",
        &appendix::UNSUPPORTED,
        "not borne out by the code",
        "no unsupported claims",
    );
    let contradictions = gates.contradictions.findings.len();
    let contradictions = finding(
        contradictions,
        "possible contradiction",
        &appendix::CONTRADICTIONS,
        "to look at",
        "no contradictions found",
    );
    let filled = match outline.validation.requirements.pages().map(|page| page.sums.filled).sum() {
        0 => String::new(),
        total => format!(
            " For {} no claim of the model's stands, so the parser's words do, with no remark.",
            count(total, "rule")
        ),
    };
    let defects = match outline.validation.defects.len() {
        0 => String::new(),
        total => format!("; {}", appendix::DEFECTS.link(page, &count(total, "suspected defect"))),
    };
    format!("{coverage}; {unsupported}; {contradictions}{defects}. {}{filled}", rules_run(outline))
}

fn rules_run(outline: &Outline) -> String {
    let (run, rules) = (outline.totals.run, count(outline.totals.rules, "business rule"));
    match run {
        0 if outline.was_gate_off() => {
            "**No rule was checked by running its code**: `cobol.run_rules` is off.".to_owned()
        }
        0 => "No rule was checked by running its code.".to_owned(),
        _ => format!("Checked by running their code: {} of {rules}.", number(run)),
    }
}

fn write_subsystems(page: &mut Page, indexes: &[usize]) {
    if indexes.is_empty() {
        return;
    }
    let (layout, validation) = (page.layout, page.layout.outline.validation);
    page.table_head(&["Subsystem", "Its largest functions", "Rules:"]);
    for &index in indexes {
        let own = layout.chapters.of_subsystem[index].iter().copied();
        let mut chapters = layout.chapters.largest_first(own);
        chapters
            .sort_by_key(|chapter| validation.functions[validation.chapters[*chapter].function].version_of.is_some());
        let mut names: Vec<String> =
            chapters.iter().take(FUNCTIONS).map(|chapter| page.link_to_chapter(*chapter)).collect();
        names.extend((chapters.len() > FUNCTIONS).then(|| format!("and {} more", number(chapters.len() - FUNCTIONS))));
        page.row([page.link_to_subsystem(index), names.join(" · "), number(rule_count(layout, index))]);
    }
    page.blank();
}
