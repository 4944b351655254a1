//! The tables of values that the rules look in: a short one in each chapter that uses it, and a long one after them.

use rustc_hash::FxHashMap;
use shallflow_artifacts::functions::Chapter;
use shallflow_artifacts::sums::mark;
use shallflow_artifacts::validation::ValueTable;
use shallflow_model::{TableKind, tidy};
use shallflow_wording::phrases::{capitalised, count, list, number};

use super::Part;
use super::escape::{Inert, inert};
use super::page::Page;
use crate::outline::Outline;

const MOST_ROWS_IN_A_CHAPTER: usize = 12;
/// No viewer shows many more. `validation.json` and the report have them all.
const MOST_ROWS: usize = 5_000;

pub const TABLES: Part =
    Part { heading: "Long tables", is_present: |outline| long(outline).next().is_some(), write: write_long };

fn is_long(table: &ValueTable) -> bool {
    table.rows.len() > MOST_ROWS_IN_A_CHAPTER
}

fn long<'a>(outline: &Outline<'a>) -> impl Iterator<Item = &'a ValueTable> + use<'a> {
    outline.validation.tables.iter().filter(|table| is_long(table) && !table.requirements.is_empty())
}

/// For each file, the tables that its rules use.
pub fn by_file(outline: &Outline) -> FxHashMap<usize, Vec<usize>> {
    let tables = &outline.validation.tables;
    let pages = outline.validation.requirements.pages_of(tables.iter().flat_map(|table| &table.requirements));
    let mut found = FxHashMap::<usize, Vec<usize>>::default();
    for (index, table) in tables.iter().enumerate() {
        let files = table.requirements.iter().filter_map(|id| outline.file_index(&pages.get(&mark(id))?.path));
        files.for_each(|file| found.entry(file).or_default().push(index));
    }
    found
}

/// With its first line, which tells it from its namesakes.
fn heading(table: &ValueTable) -> String {
    format!(
        "{} ({}, line {})",
        capitalised(&table.words),
        shallflow_source::file_name(&table.place.file_path),
        table.place.start_line
    )
}

pub fn write_used<'a>(page: &mut Page<'a>, chapter: &Chapter) {
    let layout = page.layout;
    let files = chapter.stories.iter().filter_map(|story| layout.outline.file_index(&story.file_path));
    let mut used: Vec<usize> = files.filter_map(|file| layout.tables.get(&file)).flatten().copied().collect();
    tidy(&mut used);
    let (long, short): (Vec<_>, Vec<_>) =
        used.into_iter().map(|index| &layout.outline.validation.tables[index]).partition(|table| is_long(table));
    short.into_iter().for_each(|table| write(page, table));
    if !long.is_empty() {
        let links = long.iter().map(|table| page.link(&table.words, &TABLES.file(), &heading(table)));
        page.paragraph(format_args!("**Long tables** {}.", list(links)));
    }
}

fn write_long(page: &mut Page) {
    for table in long(page.layout.outline) {
        page.heading(3, &heading(table));
        write(page, table);
    }
}

fn write<'a>(page: &mut Page<'a>, table: &'a ValueTable) {
    let source = page.cite(&table.place.file_path, table.place.start_line, table.place.end_line);
    let caution = if table.kind == TableKind::StartingValues { " The program may change these values." } else { "" };
    page.paragraph(format_args!(
        "**The {}**, {}. {source}{caution}",
        Inert(&table.words),
        count(table.rows.len(), "row")
    ));
    let columns = table.columns.iter().map(|column| {
        format!(
            "{}{}",
            inert(capitalised(&column.words)).trim_end_matches(':'),
            if column.is_number { ":" } else { "" }
        )
    });
    let headings: Vec<String> = ["Row:".to_owned()].into_iter().chain(columns).collect();
    page.table_head(&Vec::from_iter(headings.iter().map(String::as_str)));
    for (at, row) in (1..).zip(table.rows.iter().take(MOST_ROWS)) {
        let cells = row.iter().map(|cell| cell.as_deref().map_or_else(|| "*none*".to_owned(), inert));
        page.row([format!("{at}")].into_iter().chain(cells));
    }
    page.blank();
    if table.rows.len() > MOST_ROWS {
        page.paragraph(format_args!("The other {} are in `validation.json`.", number(table.rows.len() - MOST_ROWS)));
    }
}
