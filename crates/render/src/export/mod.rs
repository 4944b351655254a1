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

use rustc_hash::FxHashMap;
use shallflow_artifacts::functions::Function;
use shallflow_artifacts::validation::Requirement;
use shallflow_model::Result;
use shallflow_review::{Standing, Standings, Status};
use shallflow_wording::phrases::capitalised;

use crate::homes::Homes;
use crate::outline::{Outline, is_rule};

pub use self::earlier::is_replaceable;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Csv,
    Xlsx,
    Reqif,
    Gherkin,
}

/// What the requirements are arranged by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum View {
    Function,
    Program,
}

/// A function with its place in the document.
#[derive(Clone, Copy)]
struct Home<'a> {
    function: &'a Function,
    /// The function that offers it as a choice, or else itself.
    whole: &'a Function,
    subsystem: &'a str,
    rank: usize,
}

/// A requirement with its place in the document and its review.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub rule: &'a Requirement,
    subsystem: &'a str,
    /// The function in whose chapter it stands, or the first choice there that it serves.
    home: Option<Home<'a>>,
    /// Its place in the order in which that function's rules run.
    step: usize,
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

    fn function(&self) -> &'a str {
        self.home.map_or("", |home| &home.function.name)
    }

    fn heading(&self) -> String {
        capitalised(if self.rule.title.is_empty() { &self.rule.symbol } else { &self.rule.title })
    }
}

/// By subsystem, and within it as the files in which they start are.
fn functions<'a>(outline: &Outline<'a>) -> Vec<Home<'a>> {
    let mut by_file = FxHashMap::<&str, Vec<&Function>>::default();
    outline.validation.functions.iter().for_each(|one| by_file.entry(&one.file_path).or_default().push(one));
    let files = outline.subsystems.iter().flat_map(|one| one.files.iter().map(|file| (one.name, *file)));
    let mut homes = Vec::new();
    for (subsystem, file) in files {
        let own = by_file.remove(outline.files[file].path()).unwrap_or_default();
        for &function in &own {
            let whole = own.iter().find(|whole| function.part_of.as_ref() == Some(&whole.id)).unwrap_or(&function);
            homes.push(Home { function, whole, subsystem, rank: homes.len() });
        }
    }
    homes
}

/// The business rules by subsystem and program, then all that is set apart from them.
pub fn records<'a>(outline: &Outline<'a>, standings: &'a Standings) -> Vec<Record<'a>> {
    let (mut records, mut places, homes) = (Vec::new(), FxHashMap::default(), Homes::new(outline.validation));
    for home in functions(outline) {
        let steps = home.function.requirements.iter().enumerate();
        places.extend(steps.map(|(step, id)| ((&home.function.id, id), (home, step))));
    }
    for subsystem in &outline.subsystems {
        let rules = subsystem.files.iter().flat_map(|&file| outline.files[file].requirements());
        records.extend(rules.map(|rule| {
            let place = homes.of(rule).and_then(|home| places.get(&(&home.id, &rule.id)));
            Record {
                rule,
                subsystem: subsystem.name,
                home: place.map(|(home, _)| *home),
                step: place.map_or(0, |(_, step)| *step),
                standing: standings.get(&rule.id),
            }
        }));
    }
    records.sort_by_key(|record| !is_rule(record.rule));
    records
}

pub fn gone_records<'a>(rules: &'a [Requirement], standings: &'a Standings) -> impl Iterator<Item = Record<'a>> {
    rules.iter().map(|rule| Record { rule, subsystem: "", home: None, step: 0, standing: standings.get(&rule.id) })
}

/// The business rules by function, each function's as they run. What has no function stays in its order, after them.
fn by_function<'a>(records: &[Record<'a>]) -> Vec<Record<'a>> {
    let mut records = records.to_vec();
    records.sort_by_key(|record| match record.home.filter(|_| is_rule(record.rule)) {
        Some(home) => (home.rank, record.step),
        None => (usize::MAX, 0),
    });
    records
}

/// The file's bytes, and how many requirements it holds. `by_program` is in the order of [`records`].
pub fn render(
    format: Format,
    view: View,
    title: &str,
    outline: &Outline,
    by_program: &[Record],
) -> Result<(Vec<u8>, usize)> {
    let by_function = if view == View::Function { by_function(by_program) } else { Vec::new() };
    let records = if view == View::Function { &by_function } else { by_program };
    Ok(match format {
        Format::Csv => (csv::render(&tables::requirements(records)), records.len()),
        Format::Xlsx => (xlsx::render(title, outline, records)?, records.len()),
        Format::Reqif => (reqif::render(title, &by_function, by_program), records.len()),
        Format::Gherkin => gherkin::render(title, view, records, &outline.validation.examples),
    })
}
