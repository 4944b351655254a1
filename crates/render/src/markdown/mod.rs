//! `requirements.md`: the requirements as a document that is read from the top.

mod appendix;
mod chapter;
mod chapters;
mod constraints;
mod contents;
mod decision_table;
mod escape;
mod examples;
mod jobs;
mod keys;
mod layouts;
mod overview;
mod page;
mod reference;
mod refusal_table;
mod refusals;
mod schedule;
mod series;
mod steps;
mod subsystem;
mod summaries;
mod summary;
mod tables;
mod versions;
mod volumes;

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use shallflow_artifacts::validation::Validation;
use shallflow_artifacts::{Reuse, SUMMARY, Sink};
use shallflow_model::{Error, ErrorKind, Result};
use shallflow_settings::ReportSettings;

use self::keys::Keys;
use self::page::{Layout, Page};
use crate::outline::Outline;

pub use self::chapters::Chapters;
pub use self::escape::Inert;
pub use self::page::FOLDER;

const MAIN_FILE: &str = "requirements.md";
/// Its id, its lines and their address.
const LEAST_BYTES_OF_A_RULE: usize = 72;

/// A part of the document that follows the subsystems.
struct Part {
    heading: &'static str,
    is_present: fn(&Outline) -> bool,
    write: fn(&mut Page),
}

impl Part {
    fn file(&self) -> String {
        format!("{}.md", escape::slug(self.heading))
    }

    fn link(&self, page: &Page, text: &str) -> String {
        page.link(text, &self.file(), self.heading)
    }
}

fn parts(outline: &Outline) -> Vec<&'static Part> {
    let all = [
        &constraints::CONSTRAINTS,
        &jobs::UTILITY_JOBS,
        &appendix::DEFECTS,
        &tables::TABLES,
        &schedule::SCHEDULE,
        &layouts::LAYOUTS,
        &reference::ENTRY_POINTS,
        &reference::CRUD,
        &reference::ABBREVIATIONS,
        &appendix::GAPS,
        &appendix::UNREACHABLE,
        &appendix::PLUMBING,
        &appendix::UNSUPPORTED,
        &appendix::CONTRADICTIONS,
        &appendix::ASSUMPTIONS,
    ];
    all.into_iter().filter(|part| (part.is_present)(outline)).collect()
}

/// The files of the document. The first is `requirements.md`; the others are `summary.md` and any in [`FOLDER`].
pub fn render(validation: &Validation, settings: &ReportSettings) -> Vec<(String, Vec<u8>)> {
    let (sender, receiver) = std::sync::mpsc::channel();
    let kept = write(validation, settings, &Reuse::default(), &|path, bytes| {
        sender.send((path.to_owned(), bytes)).map_err(|cause| Error::new(ErrorKind::Internal, cause.to_string()))
    });
    kept.expect("the receiver is still there");
    let mut files: Vec<_> = receiver.try_iter().collect();
    files[1..].sort_unstable();
    files
}

/// The same, handed over one by one, so that a large document is never in memory at once.
pub fn write(validation: &Validation, settings: &ReportSettings, reuse: &Reuse, sink: Sink) -> Result<()> {
    let outline = Outline::new(validation);
    // What it takes at the least, so that a large estate is not rendered twice.
    let least = LEAST_BYTES_OF_A_RULE * outline.totals.rules;
    let mut layout = Layout::new(&outline, settings, false);
    let whole = (least <= settings.max_markdown_bytes).then(|| render_whole(&layout));
    match whole.flatten() {
        Some(whole) => sink(MAIN_FILE, whole)?,
        None => {
            layout.is_split = true;
            write_split(&layout, reuse, sink)?;
        }
    }
    sink(SUMMARY, summary::render(&layout))
}

fn subsystem<'a>(layout: &'a Layout<'a>, index: usize) -> Page<'a> {
    let mut page = Page::new(layout, layout.is_split);
    chapter::write_opening(&mut page, index);
    layout.chapters.of_subsystem[index].iter().for_each(|at| chapter::write(&mut page, *at));
    page
}

/// Each of some parts, with the name of its file.
fn later_parts<'a>(
    layout: &'a Layout<'a>,
    parts: Vec<&'static Part>,
) -> impl ParallelIterator<Item = (String, Page<'a>)> {
    parts.into_par_iter().flat_map(move |part| {
        let volumes = volumes::of(part, layout);
        let mut page = Page::new(layout, layout.is_split);
        page.heading(2, part.heading);
        if volumes.is_empty() {
            (part.write)(&mut page)
        } else {
            volumes::write_index(&mut page, &volumes)
        }
        rayon::iter::once((part.file(), page)).chain(volumes.into_par_iter().map(move |volume| volume.render(layout)))
    })
}

/// `None` as soon as it is known to be too long.
fn render_whole<'a>(layout: &'a Layout<'a>) -> Option<Vec<u8>> {
    let (most, length) = (layout.settings.max_markdown_bytes, AtomicUsize::new(0));
    let fitting = |page: Page<'a>| {
        let own = page.length();
        (length.fetch_add(own, Ordering::Relaxed) + own <= most).then_some(page)
    };
    let subsystems = Vec::from_iter(layout.chapters.subsystems_told()).into_par_iter();
    let subsystems: Vec<Page> = subsystems.map(|index| fitting(subsystem(layout, index))).collect::<Option<_>>()?;
    let later: Vec<Page> = later_parts(layout, parts(layout.outline)).map(|(_, part)| part).collect();
    let mut page = overview::page(layout);
    subsystems.into_iter().chain(later).for_each(|part| page.append(part));
    Some(page.into_bytes()).filter(|bytes| bytes.len() <= most)
}

fn finished(mut page: Page) -> Vec<u8> {
    page.paragraph(format_args!("[Back to the overview](../{MAIN_FILE})"));
    page.into_bytes()
}

fn write_split<'a>(layout: &'a Layout<'a>, reuse: &Reuse, sink: Sink) -> Result<()> {
    sink(MAIN_FILE, overview::page(layout).into_bytes())?;
    let keys = Keys::new(layout, reuse);
    Vec::from_iter(layout.chapters.subsystems_told()).into_par_iter().try_for_each(|index| {
        let path = format!("{FOLDER}/{}", layout.subsystem_files[index]);
        sink(&path, subsystem::page(layout, index, &path, &keys, reuse))
    })?;
    let mut others = Vec::new();
    for part in parts(layout.outline) {
        let Some(key) = keys::of_part(part, layout, reuse) else {
            others.push(part);
            continue;
        };
        let (path, mut page) = (format!("{FOLDER}/{}", part.file()), Page::new(layout, true));
        let write = || {
            page.heading(2, part.heading);
            (part.write)(&mut page);
            finished(page)
        };
        sink(&path, reuse.page(&path, Some(key), write))?;
    }
    later_parts(layout, others).try_for_each(|(name, page)| sink(&format!("{FOLDER}/{name}"), finished(page)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_a_model_could_not_prove_stands_apart_and_its_summary_comes_first() {
        let claim = json!({
            "id": "PAY-1", "identity": "", "statement": "The system shall pay 9.", "preconditions": ["It is due."],
            "rationale": "", "confidence": 0.5, "class": "business", "verdict": "contradicted", "evidence": [],
            "file_path": "PAY.cbl", "program": "PAY", "symbol": "MAIN", "title": "main", "reason": "the code pays 7",
        });
        let summary = |statement: &str, assumption: bool| {
            json!({
                "id": "", "tier": "system", "group": "system", "statement": statement,
                "confidence": 0.5, "sources": [], "synthesised": true, "assumption": assumption,
            })
        };
        let file = json!({ "file_path": "PAY.cbl", "language": "cobol", "lines": 9, "programs": ["PAY"], "calls": [] });
        let validation = Validation {
            requirements: serde_json::from_value(json!([claim])).unwrap(),
            reduction: serde_json::from_value(json!([summary("It pays.", false), summary("It is a bank.", true)]))
                .unwrap(),
            files: serde_json::from_value(json!([file])).unwrap(),
            ..Validation::default()
        };
        let settings = ReportSettings { max_markdown_bytes: usize::MAX, ..ReportSettings::default() };
        let document = String::from_utf8(render(&validation, &settings).remove(0).1).unwrap();
        let (body, apart) = document.split_once("## Unsupported claims").unwrap();
        assert!(
            body.contains("It pays.\n\n**Accounted for") && body.contains("[1 claim](#unsupported-claims)"),
            "{body}"
        );
        assert!(!body.contains("PAY-1") && !body.contains("a bank"), "{body}");
        assert!(apart.contains("Provided that it is due. *Contradicted:* the code pays 7"), "{apart}");
        assert!(apart.contains("- *Assumption:* It is a bank."), "{apart}");
    }
}
