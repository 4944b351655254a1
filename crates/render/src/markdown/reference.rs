//! The parts that are for looking things up: entry points, data and words.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_artifacts::validation::CrudEntry;
use shallflow_model::ResourceKind;
use shallflow_model::{EntryKind, Text};
use shallflow_wording::phrases::{self, OPERATIONS, list_of_at_most, number};

use super::Part;
use super::escape::{Inert, inert};
use super::page::Page;
use crate::outline::with_steps;

/// A longer list in one cell is cut short; `validation.json` and the report hold all of it.
const ITEMS_OF_A_CONTRACT: usize = 8;
const ABBREVIATIONS_SHOWN: usize = 30;

pub const ENTRY_POINTS: Part = Part {
    heading: "Entry points",
    is_present: |outline| !outline.validation.entry_points.is_empty(),
    write: |page| write_entry_points(page, 0..page.layout.outline.validation.entry_points.len()),
};

pub const CRUD: Part =
    Part { heading: "CRUD matrix", is_present: |outline| !outline.validation.crud.is_empty(), write: write_crud };

pub const ABBREVIATIONS: Part = Part {
    heading: "Unknown abbreviations",
    is_present: |outline| !outline.validation.unknown_abbreviations.is_empty(),
    write: write_abbreviations,
};

pub fn write_entry_points(page: &mut Page, range: Range<usize>) {
    let (layout, outline) = (page.layout, page.layout.outline);
    let mut programs = FxHashMap::<&Text, usize>::default();
    for (index, file) in outline.files.iter().enumerate().rev().filter(|(_, file)| file.is_program()) {
        programs.extend(file.summary.programs.iter().map(|name| (name, index)));
    }
    page.paragraph("Where work starts. The report and `validation.json` have what goes in and comes out at each.");
    let (mut by_kind, mut seen) = (BTreeMap::<EntryKind, Vec<String>>::new(), FxHashSet::default());
    for (entry, _) in with_steps(&outline.validation.entry_points[range]) {
        let started =
            entry.runs.first().filter(|_| entry.kind == EntryKind::Transaction).and_then(|name| programs.get(name));
        let file = started.copied().or_else(|| outline.file_index(&entry.file_path));
        let chapter = file.and_then(|file| layout.chapters.of_file.get(&file)).copied();
        // A route's address and a command's arguments stand nowhere else.
        let inputs = matches!(entry.kind, EntryKind::Route | EntryKind::Command | EntryKind::Main)
            .then_some(&entry.io_contract.inputs);
        let inputs = inputs
            .filter(|inputs| !inputs.is_empty())
            .map(|inputs| format!(" (with {})", Inert(list_of_at_most(ITEMS_OF_A_CONTRACT, inputs))));
        let is_elsewhere = entry.kind == EntryKind::Transaction && started.is_none();
        let told = match chapter.filter(|_| !is_elsewhere) {
            Some(chapter) => page.link_into_chapter(&entry.symbol, chapter),
            None => format!("{} {}", Inert(&entry.symbol), page.cite(&entry.file_path, 0, 0)),
        } + &inputs.unwrap_or_default();
        by_kind.entry(entry.kind).or_default().extend(seen.insert((entry.kind, told.clone())).then_some(told));
    }
    for (kind, entries) in by_kind {
        let kind = phrases::count(entries.len(), phrases::entry_kind(kind));
        page.line(format_args!("- **{kind}:** {}.", entries.join(", ")));
    }
    page.blank();
}

/// One row for each file or table: a column for each program would fit on no page.
fn write_crud(page: &mut Page) {
    let mut by_resource = BTreeMap::<_, Vec<&CrudEntry>>::new();
    for entry in &page.layout.outline.validation.crud {
        by_resource.entry((entry.kind, &entry.resource, &entry.scope)).or_default().push(entry);
    }
    page.paragraph("Which programs use which data. To create a screen is to send it, and to read it is to receive it.");
    page.table_head(&["Data", "Kind", "Created by", "Read by", "Updated by", "Deleted by"]);
    for ((kind, resource, scope), entries) in by_resource {
        let users = OPERATIONS.map(|operation| {
            let users = entries.iter().filter(|entry| entry.operations.contains(&operation));
            inert(users.map(|entry| &*entry.program).collect::<Vec<_>>().join(", "))
        });
        let mut aliases: Vec<&str> = entries.iter().flat_map(|entry| &entry.aliases).map(|alias| &**alias).collect();
        shallflow_model::tidy(&mut aliases);
        let noun = phrases::resource_kind(kind);
        let kind = match scope {
            Some(job) if kind == ResourceKind::DataSet => format!("temporary {noun} of job {}", Inert(job)),
            Some(_) => format!("{noun} that no job ties to a data set"),
            None => noun.to_owned(),
        };
        let also = if aliases.is_empty() { String::new() } else { format!(" ({})", aliases.join(", ")) };
        page.row([inert(format!("{resource}{also}")), kind].into_iter().chain(users));
    }
    page.blank();
}

fn write_abbreviations(page: &mut Page) {
    page.paragraph(
        "No word list explains these parts of names, so the rules show them as they are. \
         Fill in `starter-glossary.csv`, give it as the setting `wording.glossary` and run again. The most used are:",
    );
    let entries = page.layout.outline.validation.unknown_abbreviations.iter();
    let entries = entries.map(|entry| format!("{} ({})", Inert(&entry.abbreviation), number(entry.uses as usize)));
    page.paragraph(format_args!("{}.", list_of_at_most(ABBREVIATIONS_SHOWN, entries)));
}
