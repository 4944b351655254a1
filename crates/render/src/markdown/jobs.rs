//! A job's steps, and the list of the jobs that only run utilities.

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_artifacts::validation::EntryPoint;
use shallflow_wording::phrases::{list, list_of_at_most, step_name};

use super::Part;
use super::contents::{Listed, listed};
use super::escape::Inert;
use super::page::Page;

const MOST_NAMES: usize = 3;
const MOST_STEPS: usize = 24;

pub const UTILITY_JOBS: Part = Part {
    heading: "Utility jobs",
    is_present: |outline| listed(outline, Listed::Utility).next().is_some(),
    write: write_utility_jobs,
};

/// Steps in a row that run the same program name it once.
pub fn write_steps(page: &mut Page, steps: &[EntryPoint]) {
    let runs = steps.chunk_by(|one, next| one.runs == next.runs).map(|run| {
        let mut names = Vec::from_iter(run.iter().map(|step| step_name(&step.symbol)));
        names.dedup();
        match list_of_at_most(MOST_STEPS, names) {
            names if run[0].runs.is_empty() => names,
            names => format!("{names} ({})", run[0].runs.join(", ")),
        }
    });
    page.paragraph(format_args!("**Steps** {}.", Inert(Vec::from_iter(runs).join("; "))));
}

/// Jobs of which the same is known share a line.
fn write_utility_jobs(page: &mut Page) {
    let outline = page.layout.outline;
    page.paragraph("These jobs hold no business rule, and run none of the programs that were read.");
    let (mut lines, mut places) = (Vec::<(String, Vec<String>, &str)>::new(), FxHashMap::default());
    for chapter in listed(outline, Listed::Utility) {
        let function = &outline.validation.functions[chapter.function];
        let Some(file) = outline.file_index(&function.file_path).map(|file| &outline.files[file]) else { continue };
        let mut seen = FxHashSet::default();
        let steps = file.entry_points.iter().flat_map(|(_, steps)| *steps);
        let runs = list_of_at_most(MOST_NAMES, steps.flat_map(|step| &step.runs).filter(|name| seen.insert(*name)));
        let purpose = if *function.name == *file.name() { "" } else { &function.name };
        let facts =
            [("", purpose.to_owned()), ("Runs ", runs), ("Changes ", list_of_at_most(MOST_NAMES, &function.changes))];
        let facts = facts.iter().filter(|(_, text)| !text.is_empty());
        let facts = String::from_iter(facts.map(|(verb, text)| format!(" {verb}{}.", Inert(text))));
        let place = *places.entry(facts.clone()).or_insert(lines.len());
        lines.extend((place == lines.len()).then(|| (facts, Vec::new(), "")));
        let (source, member) = (page.cite(file.path(), 0, 0), shallflow_source::member_name(file.path()));
        let (_, jobs, last_name) = &mut lines[place];
        let is_said =
            std::mem::replace(last_name, file.name()) == file.name() || member.eq_ignore_ascii_case(file.name());
        jobs.push(if is_said { source } else { format!("{} {source}", Inert(file.name())) });
    }
    // A link with a colon after it would be read as the definition of its address.
    page.bullets(lines.into_iter().map(|(facts, jobs, _)| format!("{}.{facts}", list(jobs))));
}
