//! A subsystem and its programs: what each is for, what starts it, and which data it uses.

use super::escape::{Inert, inert};
use super::page::Page;
use super::sharing::Sharing;
use super::{reference, rules};
use crate::model::{Operation, ResourceKind};
use crate::report::outline::File;
use crate::report::phrases::{self, capitalised, count, list, list_of_at_most, number};

/// A utility can have thousands of callers.
const NEIGHBOURS: usize = 12;

pub fn write_subsystem<'a>(page: &mut Page<'a>, index: usize, sharing: &Sharing<'a>) {
    let outline = page.layout.outline;
    let subsystem = &outline.subsystems[index];
    page.heading(2, &page.layout.subsystem_headings[index]);
    subsystem.reductions.iter().for_each(|summary| page.paragraph(Inert(&summary.statement)));
    let programs: Vec<usize> =
        subsystem.files.iter().copied().filter(|&file| outline.files[file].is_program()).collect();
    if programs.len() > 1 {
        page.table_head(&["Program", "Purpose", "Started by", "Rules:"]);
        for &program in &programs {
            let file = &outline.files[program];
            let purpose = inert(file.summary.description.as_deref().unwrap_or_default());
            page.row([page.link_to_program(program), purpose, starters(file, 2), number(file.totals.rules)]);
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
        ("Calls", callees),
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
    let has_step = file.started_by.iter().any(|entry| &*entry.kind == "job_step");
    let entries = file.started_by.iter().filter(|entry| !(has_step && &*entry.kind == "job"));
    let names = entries.map(|entry| match &*entry.kind {
        "program" => "a caller outside this code".to_owned(),
        kind => format!("{} {}", reference::entry_kind(kind), Inert(&entry.symbol)),
    });
    list_of_at_most(limit, names)
}

/// "Reads A and B; updates B; uses the screen C".
fn data(file: &File) -> String {
    let names = |is_screen: bool, operation: Option<Operation>| {
        let entries = file.data.iter().filter(|entry| (entry.kind == ResourceKind::Map) == is_screen);
        let used = entries.filter(|entry| operation.is_none_or(|operation| entry.operations.contains(&operation)));
        list(used.map(|entry| format!("{} {}", phrases::resource_kind(entry.kind), Inert(&entry.resource))))
    };
    let order = [Operation::Read, Operation::Create, Operation::Update, Operation::Delete];
    let uses = order.into_iter().map(|operation| (phrases::operation_verb(operation), names(false, Some(operation))));
    let uses = uses.chain([("uses", names(true, None))]).filter(|(_, names)| !names.is_empty());
    capitalised(&uses.map(|(verb, names)| format!("{verb} {names}")).collect::<Vec<_>>().join("; "))
}
