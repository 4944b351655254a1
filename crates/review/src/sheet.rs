//! Rows of decisions from a spreadsheet, however it was saved.

use std::io::Cursor;
use std::path::Path;

use calamine::Reader;
use shallflow_artifacts::Meaning;
use shallflow_model::{Error, ErrorKind, Result};

/// The headings that `export` writes and `import` looks for.
pub mod columns {
    pub const ID: &str = "ID";
    pub const STATEMENT: &str = "Statement";
    pub const PRECONDITIONS: &str = "Preconditions";
    pub const DECISION: &str = "Decision";
    pub const WORDING: &str = "New wording";
    pub const COMMENT: &str = "Comment";
    pub const REVIEWER: &str = "Reviewer";
    /// Tells a decision that was exported from one that was made in the sheet.
    pub const DECIDED_AT: &str = "Decided at";
    /// Filled when the decision does not stand: with the rule as it was, or with the opinions that differ.
    pub const DECIDED_ON: &str = "Decided on";
    pub const PROCEDURE: &str = "Procedure";
    /// Tells whether the rule still means what it did when the sheet was made.
    pub const FINGERPRINT: &str = "Fingerprint";
    /// Ends a text that is too long for a cell.
    pub const CUT_SHORT: &str = " [cut short]";
}

const DELIMITERS: [u8; 4] = *b",;\t|";

/// A row's cells, with its number as a spreadsheet shows it.
type Grid = Vec<(usize, Vec<String>)>;

#[derive(Debug, Default)]
pub struct Row {
    /// Such as "row 7".
    pub place: String,
    pub id: String,
    pub decision: String,
    pub wording: String,
    pub comment: String,
    pub reviewer: String,
    pub decided_at: String,
    pub decided_on: String,
    pub procedure: String,
    pub fingerprint: String,
    /// These two are none when the sheet has no such column.
    pub statement: Option<String>,
    pub preconditions: Option<String>,
}

const IDS: &[&str] = &[columns::ID, "Requirement ID"];

/// The headings that a column may have, and where its cell goes.
type Cell = (&'static [&'static str], fn(&mut Row) -> &mut String);

const CELLS: &[Cell] = &[
    (IDS, |row| &mut row.id),
    (&[columns::DECISION, "Review status", "Status"], |row| &mut row.decision),
    (&[columns::WORDING, "Wording"], |row| &mut row.wording),
    (&[columns::COMMENT, "Comments"], |row| &mut row.comment),
    (&[columns::REVIEWER, "By"], |row| &mut row.reviewer),
    (&[columns::DECIDED_AT], |row| &mut row.decided_at),
    (&[columns::DECIDED_ON], |row| &mut row.decided_on),
    (&[columns::PROCEDURE], |row| &mut row.procedure),
    (&[columns::FINGERPRINT], |row| &mut row.fingerprint),
    (&[columns::STATEMENT], |row| row.statement.insert(String::new())),
    (&[columns::PRECONDITIONS], |row| row.preconditions.insert(String::new())),
];

/// The rows of a workbook or of delimited text.
pub fn read(path: &Path, bytes: &[u8]) -> Result<Vec<Row>> {
    if is_workbook(bytes) { read_workbook(path, bytes) } else { read_text(path, &shallflow_source::text_of(bytes)) }
}

/// The names of the sheets, of which delimited text has none, and the first row of the first.
pub fn outline(bytes: &[u8]) -> Option<(Vec<String>, Vec<String>)> {
    if is_workbook(bytes) {
        let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).ok()?;
        let range = workbook.worksheet_range_at(0)?.ok()?;
        return Some((workbook.sheet_names(), range.rows().next()?.iter().map(ToString::to_string).collect()));
    }
    let text = shallflow_source::text_of(bytes);
    let first = text.lines().next()?;
    let rows = DELIMITERS.iter().filter_map(|&delimiter| grid(first, delimiter).pop());
    Some((Vec::new(), rows.map(|(_, cells)| cells).max_by_key(Vec::len)?))
}

pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0")
}

fn read_workbook(path: &Path, bytes: &[u8]) -> Result<Vec<Row>> {
    let unreadable = |cause: calamine::Error| {
        Error::at(ErrorKind::Input, path, format_args!("it is not a readable workbook: {cause}"))
    };
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let mut found: Option<Vec<Row>> = None;
    for name in workbook.sheet_names() {
        let range = workbook.worksheet_range(&name).map_err(unreadable)?;
        let first = range.start().map_or(0, |(row, _)| row as usize) + 1;
        let grid = (first..).zip(range.rows().map(|cells| cells.iter().map(ToString::to_string).collect())).collect();
        if let Some(rows) = rows(&grid, &format!(" of sheet {name}")) {
            found.get_or_insert_default().extend(rows);
        }
    }
    found.ok_or_else(|| no_header(path))
}

fn read_text(path: &Path, text: &str) -> Result<Vec<Row>> {
    let mut rows =
        DELIMITERS.iter().find_map(|&delimiter| rows(&grid(text, delimiter), "")).ok_or_else(|| no_header(path))?;
    for row in &mut rows {
        let cells = [&mut row.id, &mut row.wording, &mut row.comment, &mut row.reviewer];
        cells.into_iter().chain(&mut row.statement).chain(&mut row.preconditions).for_each(drop_formula_guard);
    }
    Ok(rows)
}

/// The CSV export puts an apostrophe before what a spreadsheet would take for a formula.
fn drop_formula_guard(cell: &mut String) {
    if cell.strip_prefix('\'').is_some_and(looks_like_a_formula) {
        cell.remove(0);
    }
}

fn no_header(path: &Path) -> Error {
    Error::at(
        ErrorKind::Input,
        path,
        format_args!("no row has the headings \"{}\" and \"{}\"", columns::ID, columns::DECISION),
    )
    .with_hint("start from `shallflow export DIR --format xlsx --to FILE`, and keep its row of headings")
}

fn grid(text: &str, delimiter: u8) -> Grid {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let mut number = 0;
    let records = reader.records().map_while(std::result::Result::ok).map(|record| {
        // The reader passes over empty lines, but a spreadsheet counts them.
        let start = record.position().map_or(0, |position| position.byte() as usize);
        number += 1 + text.bytes().skip(start).take_while(|&byte| byte == b'\n').count();
        (number, record.iter().map(str::to_owned).collect())
    });
    records.collect()
}

fn is_heading(cell: &str, heading: &str) -> bool {
    let letters = |text: &str| text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
    cell.len() < 4 * heading.len() + 8 && letters(cell) == letters(heading)
}

/// The rows below the headings, if there is a row of headings.
fn rows(grid: &Grid, suffix: &str) -> Option<Vec<Row>> {
    let position = |cells: &[String], headings: &[&str]| {
        headings.iter().find_map(|heading| cells.iter().position(|cell| is_heading(cell, heading)))
    };
    let answers = [columns::DECISION, columns::WORDING, columns::COMMENT];
    let is_header = |cells: &[String]| position(cells, IDS).is_some() && position(cells, &answers).is_some();
    let header = grid.iter().position(|(_, cells)| is_header(cells))?;
    let column = |headings: &[&str]| position(&grid[header].1, headings);
    let body = Vec::from_iter(grid[header + 1..].iter().filter(|(_, cells)| *cells != grid[header].1));
    let mut rows =
        Vec::from_iter(body.iter().map(|(number, _)| Row { place: format!("row {number}{suffix}"), ..Row::default() }));
    for (index, cell_of) in CELLS.iter().filter_map(|(headings, cell_of)| Some((column(headings)?, cell_of))) {
        for (row, (_, cells)) in rows.iter_mut().zip(&body) {
            cells.get(index).map_or("", |cell| cell.trim()).clone_into(cell_of(row));
        }
    }
    Some(rows)
}

/// Whether a spreadsheet would run this cell of a CSV file rather than show it.
pub fn looks_like_a_formula(cell: &str) -> bool {
    cell.trim_start().starts_with(['=', '+', '-', '@'])
}

/// It starts with a letter, so that no spreadsheet takes it for a number.
pub fn fingerprint(meaning: &Meaning) -> String {
    format!("m{}/{}", meaning.logic, meaning.values)
}

impl Row {
    pub fn meaning(&self) -> Option<Meaning> {
        let (logic, values) = self.fingerprint.strip_prefix('m')?.split_once('/')?;
        Some(Meaning { logic: logic.into(), values: values.into() })
    }
}
