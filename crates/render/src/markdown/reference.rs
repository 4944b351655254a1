//! The parts that are for looking things up: entry points, data and words.

use std::collections::BTreeMap;
use std::ops::Range;

use shallflow_artifacts::validation::CrudEntry;
use shallflow_model::Text;
use shallflow_wording::phrases::{self, OPERATIONS, capitalised, list_of_at_most, number};

use super::Part;
use super::escape::{Inert, inert};
use super::page::Page;
use crate::outline::with_steps;

/// A longer list in one cell is cut short; `validation.json` and the report hold all of it.
const NAMES_IN_A_CELL: usize = 6;
const ITEMS_OF_A_CONTRACT: usize = 20;
const ABBREVIATIONS_SHOWN: usize = 100;

pub const ENTRY_POINTS: Part = Part {
    heading: "Entry points",
    is_present: |outline| !outline.validation.entry_points.is_empty(),
    write: |page| write_entry_points(page, 0..page.layout.outline.validation.entry_points.len()),
};

pub const CRUD: Part =
    Part { heading: "CRUD matrix", is_present: |outline| !outline.validation.crud.is_empty(), write: write_crud };

pub const DICTIONARY: Part = Part {
    heading: "Data dictionary",
    is_present: |outline| !outline.validation.dictionary.is_empty(),
    write: |page| write_dictionary(page, 0..page.layout.outline.validation.dictionary.len()),
};

pub const ABBREVIATIONS: Part = Part {
    heading: "Unknown abbreviations",
    is_present: |outline| !outline.validation.unknown_abbreviations.is_empty(),
    write: write_abbreviations,
};

pub fn write_entry_points(page: &mut Page, range: Range<usize>) {
    page.paragraph("Where work starts, with what goes in, what comes out and how it can fail.");
    // The steps' own contracts are in `validation.json` and the report.
    for (entry, steps) in with_steps(&page.layout.outline.validation.entry_points[range]) {
        let source = page.cite(&entry.file_path, 0, 0);
        page.paragraph(format_args!(
            "**{} {}** {source}",
            capitalised(phrases::entry_kind(entry.kind)),
            Inert(&entry.symbol)
        ));
        let steps = steps.iter().map(|step| match phrases::step_name(&step.symbol) {
            name if step.runs.is_empty() => name.to_owned(),
            name => format!("{name} runs {}", phrases::list(&step.runs)),
        });
        let steps: Vec<String> = steps.collect();
        let some = |texts: &[String]| match texts.split_at_checked(ITEMS_OF_A_CONTRACT) {
            Some((first, rest)) if rest.len() > 1 => format!("{}; and {} more", first.join("; "), number(rest.len())),
            _ => texts.join("; "),
        };
        let contract = &entry.io_contract;
        let facts = [
            if steps.is_empty() { ("Runs", entry.runs.join(", ")) } else { ("Steps", some(&steps)) },
            ("Inputs", some(&contract.inputs)),
            ("Outputs", some(&contract.outputs)),
            ("Errors", some(&contract.errors)),
        ];
        page.bullets(
            facts.iter().filter(|(_, text)| !text.is_empty()).map(|(name, text)| format!("{name}: {}", Inert(text))),
        );
    }
}

/// One row for each file or table: a column for each program would fit on no page.
fn write_crud(page: &mut Page) {
    let mut by_resource = BTreeMap::<_, Vec<&CrudEntry>>::new();
    for entry in &page.layout.outline.validation.crud {
        by_resource.entry((entry.kind, &entry.resource)).or_default().push(entry);
    }
    page.paragraph("Which programs use which data. To create a screen is to send it, and to read it is to receive it.");
    page.table_head(&["Data", "Kind", "Created by", "Read by", "Updated by", "Deleted by"]);
    for ((kind, resource), entries) in by_resource {
        let users = OPERATIONS.map(|operation| {
            let users = entries.iter().filter(|entry| entry.operations.contains(&operation));
            inert(users.map(|entry| &*entry.program).collect::<Vec<_>>().join(", "))
        });
        page.row([inert(resource), phrases::resource_kind(kind).to_owned()].into_iter().chain(users));
    }
    page.blank();
}

pub fn write_dictionary(page: &mut Page, range: Range<usize>) {
    page.paragraph("The data items that the code uses, by the file that defines them.");
    let entries = &page.layout.outline.validation.dictionary[range];
    for file in entries.chunk_by(|left, right| left.definition.file_path == right.definition.file_path) {
        page.heading(3, &format!("Defined in {}", file[0].definition.file_path));
        page.table_head(&["Name", "In words", "Type", "Valid values", "Set in", "Used in", "Defined at"]);
        for entry in file {
            let line = entry.definition.start_line;
            let cells = [
                inert(&entry.name),
                inert(&entry.words),
                inert(&entry.data_type),
                inert(list_of_at_most(2 * NAMES_IN_A_CELL, &entry.valid_values)),
                programs(&entry.set_in),
                programs(&entry.used_in),
                page.cite(&entry.definition.file_path, line, line),
            ];
            page.row(cells);
        }
        page.blank();
    }
}

/// The programs of some `PROGRAM.PARAGRAPH` names.
fn programs(procedures: &[Text]) -> String {
    let mut names: Vec<&str> =
        procedures.iter().map(|name| name.split_once('.').map_or(&**name, |(program, _)| program)).collect();
    names.sort_unstable();
    names.dedup();
    inert(list_of_at_most(NAMES_IN_A_CELL, names))
}

fn write_abbreviations(page: &mut Page) {
    page.paragraph(
        "No word list explains these parts of names, so the rules show them as they are. \
         Put them in a glossary (the setting `wording.glossary`) and run again. The most used come first.",
    );
    let entries = page.layout.outline.validation.unknown_abbreviations.iter();
    let entries = entries.map(|entry| format!("{} ({})", Inert(&entry.abbreviation), number(entry.uses as usize)));
    page.paragraph(format_args!("{}.", list_of_at_most(ABBREVIATIONS_SHOWN, entries)));
}
