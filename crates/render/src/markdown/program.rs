//! A subsystem and its programs: what each is for, what starts it, and which data it uses.

use shallflow_artifacts::validation::CrudEntry;
use shallflow_model::{EntryKind, Operation, ResourceKind};
use shallflow_wording::phrases::{self, count, list, list_of_at_most, number};

use super::escape::{Inert, inert};
use super::page::Page;
use super::rules;
use super::sharing::Sharing;
use crate::outline::File;

/// A utility can have thousands of callers.
const NEIGHBOURS: usize = 12;

pub fn write_subsystem<'a>(page: &mut Page<'a>, index: usize, sharing: &Sharing<'a>) {
    let outline = page.layout.outline;
    let subsystem = &outline.subsystems[index];
    page.heading(2, &page.layout.subsystem_headings[index]);
    // Without programs, the summary of `rules` only lists the steps that follow.
    let summaries = subsystem.reductions.iter().filter(|summary| summary.synthesised || subsystem.totals.programs > 0);
    summaries.for_each(|summary| page.paragraph(Inert(&summary.statement)));
    let programs: Vec<usize> =
        subsystem.files.iter().copied().filter(|&file| outline.files[file].has_section()).collect();
    if programs.is_empty() {
        page.paragraph(format_args!("No business rule was found in its {}.", subsystem.totals.members()));
    } else if programs.len() > 1 {
        page.table_head(&["Name", "Purpose", "Started by", "Rules:"]);
        for &program in &programs {
            let file = &outline.files[program];
            let purpose = inert(file.summary.description.as_deref().unwrap_or_default());
            let callers = list_of_at_most(2, file.called_by.iter().map(|&caller| inert(outline.files[caller].name())));
            let started_by = Some(starters(file, 2)).filter(|text| !text.is_empty()).unwrap_or(callers);
            page.row([page.link_to_program(program), purpose, started_by, number(file.totals.rules)]);
        }
        page.blank();
    }
    programs.into_iter().for_each(|program| write_program(page, program, sharing));
}

fn write_program<'a>(page: &mut Page<'a>, index: usize, sharing: &Sharing<'a>) {
    let file = &page.layout.outline.files[index];
    page.heading(3, &page.layout.program_headings[index]);
    if let Some(description) = &file.summary.description {
        page.paragraph(format_args!("Its header says: {}", Inert(description)));
    }
    // The summaries of `rules` only repeat what follows.
    let summaries = file.reductions.iter().filter(|summary| summary.synthesised);
    summaries.for_each(|summary| page.paragraph(Inert(&summary.statement)));

    let programs = |files: &[usize]| {
        let programs = files.iter().filter(|&&other| page.layout.outline.files[other].is_program());
        list_of_at_most(NEIGHBOURS, programs.map(|&other| page.link_to_program(other)))
    };
    let (callers, callees) = (programs(&file.called_by), programs(&file.calls));
    let source = format!("{}, {}", page.cite(file.path(), 0, 0), size(file));
    let facts = [
        ("Source", source),
        ("Started by", starters(file, NEIGHBOURS)),
        ("Called by", callers),
        (if file.is_program() { "Calls" } else { "Runs" }, callees),
        ("Data", data(file)),
    ];
    page.bullets(facts.iter().filter(|(_, text)| !text.is_empty()).map(|(name, text)| format!("{name}: {text}")));
    rules::write(page, file, sharing);
}

fn size(file: &File) -> String {
    let totals = &file.totals;
    let mut text = format!("{}, {}", count(totals.lines, "line"), count(totals.rules, "business rule"));
    let unaccounted = totals.decisions.unaccounted;
    if unaccounted > 0 {
        text.push_str(&format!(", **{} not accounted for**", count(unaccounted, "decision")));
    }
    text
}

fn starters(file: &File, limit: usize) -> String {
    // A step says more than the job that holds it.
    let has_step = file.started_by.iter().any(|entry| entry.kind == EntryKind::JobStep);
    let entries = file.started_by.iter().filter(|entry| !(has_step && entry.kind == EntryKind::Job));
    let names = entries.map(|entry| match entry.kind {
        EntryKind::Program => "a caller outside this code".to_owned(),
        kind => format!("{} {}", phrases::entry_kind(kind), Inert(&entry.symbol)),
    });
    list_of_at_most(limit, names)
}

/// "Reads the files A and B; updates the file B; uses the screen C".
fn data(file: &File) -> String {
    let names = |operation: Option<Operation>| {
        let is_used = |entry: &&CrudEntry| match operation {
            Some(operation) => entry.kind != ResourceKind::Map && entry.operations.contains(&operation),
            None => entry.kind == ResourceKind::Map,
        };
        let mut used: Vec<&CrudEntry> = file.data.iter().copied().filter(is_used).collect();
        used.sort_by_key(|entry| entry.kind);
        let kinds = used.chunk_by(|left, right| left.kind == right.kind).map(|entries| {
            let (kind, plural) = (phrases::resource_kind(entries[0].kind), if entries.len() > 1 { "s" } else { "" });
            format!("the {kind}{plural} {}", list(entries.iter().map(|entry| inert(&entry.resource))))
        });
        kinds.collect::<Vec<_>>().join(", and ")
    };
    let order = [Operation::Read, Operation::Create, Operation::Update, Operation::Delete];
    let uses = order.into_iter().map(|operation| (phrases::operation_verb(operation), names(Some(operation))));
    let uses = uses.chain([("uses", names(None))]).filter(|(_, names)| !names.is_empty());
    uses.map(|(verb, names)| format!("{verb} {names}")).collect::<Vec<_>>().join("; ")
}
