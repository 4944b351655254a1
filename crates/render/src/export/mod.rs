//! A run's requirements in the formats of other tools.

mod boundaries;
mod clauses;
mod csv;
mod decimal;
mod earlier;
mod gherkin;
mod reqif;
mod tables;
mod xlsx;

use shallflow_artifacts::validation::Requirement;
use shallflow_model::Result;
use shallflow_review::{Standing, Standings, Status};
use shallflow_wording::phrases::capitalised;

use crate::outline::{Outline, is_rule};

pub use self::earlier::is_replaceable;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Csv,
    Xlsx,
    Reqif,
    Gherkin,
}

/// A requirement with its place in the document and its review.
pub struct Record<'a> {
    pub rule: &'a Requirement,
    subsystem: &'a str,
    /// The function in whose chapter it stands, or the first choice there that it serves.
    function: &'a str,
    standing: Option<&'a Standing>,
}

impl<'a> Record<'a> {
    pub fn status(&self) -> Status {
        self.standing.map_or(Status::Unreviewed, |standing| standing.status)
    }

    /// The reviewer's words, or else the run's.
    fn wording(&self) -> &'a str {
        self.standing.map(Standing::wording).filter(|words| !words.is_empty()).unwrap_or(&self.rule.statement)
    }

    fn heading(&self) -> String {
        capitalised(if self.rule.title.is_empty() { &self.rule.symbol } else { &self.rule.title })
    }
}

/// The business rules by subsystem and program, then all that is set apart from them.
pub fn records<'a>(outline: &Outline<'a>, standings: &'a Standings) -> Vec<Record<'a>> {
    let (mut records, functions) = (Vec::new(), outline.homes());
    for subsystem in &outline.subsystems {
        let rules = subsystem.files.iter().flat_map(|&file| &outline.files[file].requirements);
        records.extend(rules.map(|rule| Record {
            rule,
            subsystem: subsystem.name,
            function: functions.get(&*rule.id).map_or("", |function| &function.name),
            standing: standings.get(&rule.id),
        }));
    }
    records.sort_by_key(|record| !is_rule(record.rule));
    records
}

pub fn gone_records<'a>(rules: &'a [Requirement], standings: &'a Standings) -> impl Iterator<Item = Record<'a>> {
    rules.iter().map(|rule| Record { rule, subsystem: "", function: "", standing: standings.get(&rule.id) })
}

/// The file's bytes, and how many requirements it holds.
pub fn render(format: Format, title: &str, outline: &Outline, records: &[Record]) -> Result<(Vec<u8>, usize)> {
    Ok(match format {
        Format::Csv => (csv::render(&tables::requirements(records)), records.len()),
        Format::Xlsx => (xlsx::render(title, outline.validation, records)?, records.len()),
        Format::Reqif => (reqif::render(title, records), records.len()),
        Format::Gherkin => gherkin::render(title, records, &outline.validation.examples),
    })
}
