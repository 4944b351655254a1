//! The parts that are for looking things up: entry points, data and words.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_artifacts::validation::CrudEntry;
use shallflow_model::ResourceKind;
use shallflow_model::{EntryKind, Text};
use shallflow_wording::phrases::{self, capitalised, list_of_at_most, number};

use super::Part;
use super::contents::Listed;
use super::escape::{Inert, inert};
use super::jobs::UTILITY_JOBS;
use super::page::Page;
use crate::outline::with_steps;

/// A longer list in one cell is cut short; `validation.json` and the report hold all of it.
const ITEMS_OF_A_CONTRACT: usize = 8;
const ABBREVIATIONS_SHOWN: usize = 12;

pub const ENTRY_POINTS: Part = Part {
    heading: "Entry points",
    is_present: |outline| !outline.validation.entry_points.is_empty(),
    write: |page| write_entry_points(page, 0..page.layout.outline.validation.entry_points.len()),
};

pub const CRUD: Part = Part {
    heading: "CRUD matrix",
    is_present: |outline| outline.validation.crud.iter().any(is_data),
    write: write_crud,
};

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
    page.paragraph("The report and `validation.json` have what goes in and comes out at each.");
    let (mut by_kind, mut seen) = (BTreeMap::<EntryKind, Vec<String>>::new(), FxHashSet::default());
    let mut utilities = BTreeMap::<EntryKind, usize>::new();
    for (entry, _) in with_steps(&outline.validation.entry_points[range]) {
        let started =
            entry.runs.first().filter(|_| entry.kind == EntryKind::Transaction).and_then(|name| programs.get(name));
        let file = started.copied().or_else(|| outline.file_index(&entry.file_path));
        let chapter = file.and_then(|file| layout.chapters.of_file.get(&file)).copied();
        if entry.kind != EntryKind::Transaction
            && chapter.is_some_and(|chapter| layout.chapters.listed.get(&chapter) == Some(&Listed::Utility))
        {
            *utilities.entry(entry.kind).or_default() += 1;
            by_kind.entry(entry.kind).or_default();
            continue;
        }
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
    for (kind, mut entries) in by_kind {
        let listed = utilities.get(&kind).copied().unwrap_or_default();
        let kind = phrases::count(entries.len() + listed, phrases::entry_kind(kind));
        entries.extend((listed > 0).then(|| UTILITY_JOBS.link(page, &phrases::count(listed, "utility job"))));
        page.line(format_args!("- **{kind}:** {}.", entries.join(", ")));
    }
    page.blank();
}

/// A screen is told where it is shown.
fn is_data(entry: &CrudEntry) -> bool {
    entry.kind != ResourceKind::Map
}

/// A line for each file or table: a column for each program would fit on no page, and be mostly empty.
fn write_crud(page: &mut Page) {
    let mut by_kind = BTreeMap::<_, BTreeMap<_, Vec<&CrudEntry>>>::new();
    for entry in page.layout.outline.validation.crud.iter().filter(|entry| is_data(entry)) {
        let is_loose = entry.scope.is_some() && matches!(entry.kind, ResourceKind::File | ResourceKind::CicsFile);
        let stores = by_kind.entry((entry.kind, is_loose)).or_default();
        stores.entry((&entry.resource, &entry.scope)).or_default().push(entry);
    }
    page.paragraph("Which programs create (C), read (R), update (U) and delete (D) which data.");
    for ((kind, is_loose), stores) in by_kind {
        let loose = if is_loose { " that no job ties to a data set" } else { "" };
        page.paragraph(format_args!("**{}s{loose}**", capitalised(phrases::resource_kind(kind))));
        page.bullets(stores.values().map(|entries| format!("{}: {}", inert(store(entries)), users(entries))));
    }
}

/// With those of its other names that are no part of this one.
fn store(entries: &[&CrudEntry]) -> String {
    let CrudEntry { resource, scope, kind, .. } = entries[0];
    let mut notes = Vec::from_iter(entries.iter().flat_map(|entry| &entry.aliases).map(ToString::to_string));
    notes.retain(|alias| resource.split('.').all(|qualifier| qualifier != alias));
    shallflow_model::tidy(&mut notes);
    notes.extend(
        scope.as_ref().filter(|_| *kind == ResourceKind::DataSet).map(|job| format!("temporary, in job {job}")),
    );
    if notes.is_empty() { resource.to_string() } else { format!("{resource} ({})", notes.join(", ")) }
}

fn users(entries: &[&CrudEntry]) -> String {
    let mut by_use = BTreeMap::<String, Vec<&str>>::new();
    for entry in entries {
        by_use.entry(phrases::operation_letters(&entry.operations)).or_default().push(&entry.program);
    }
    Vec::from_iter(by_use.iter().map(|(letters, programs)| format!("**{letters}** {}", Inert(programs.join(", ")))))
        .join("; ")
}

fn write_abbreviations(page: &mut Page) {
    page.paragraph(
        "The rules show these parts of names as they are. To explain them, fill in `starter-glossary.csv` and give it as \
         the setting `wording.glossary`. The most used are:",
    );
    let entries = page.layout.outline.validation.unknown_abbreviations.iter();
    let entries = entries.map(|entry| format!("{} ({})", Inert(&entry.abbreviation), number(entry.uses as usize)));
    page.paragraph(format_args!("{}.", list_of_at_most(ABBREVIATIONS_SHOWN, entries)));
}
