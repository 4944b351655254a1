//! `summary.md`: the whole estate in a few pages, whatever its size.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use shallflow_artifacts::functions::Function;
use shallflow_model::{EntryKind, Operation, Text};
use shallflow_wording::phrases::{count, list_of_at_most, number};
use shallflow_wording::steps::CHANGE_OF_A_TABLE;

use super::appendix::{Alike, alike_gaps};
use super::escape::{Inert, inert};
use super::page::{Layout, Page};
use super::{overview, summaries};

const MOST_WORDS: usize = 2_500;
/// Each list is first tried at this length, and then shortened until the whole fits.
const MOST_ROWS: usize = 60;
const MOST_NAMES: usize = 4;
const MOST_CHANGERS: usize = 2;

/// The chapters that change some data, and those that only read it.
#[derive(Default)]
struct Users {
    changers: Vec<usize>,
    readers: Vec<usize>,
    /// By any of them.
    is_read: bool,
}

pub fn render(layout: &Layout) -> Vec<u8> {
    let mut data = BTreeMap::<&Text, Users>::new();
    for (chapter, function) in wholes(layout) {
        function.changes.iter().for_each(|name| data.entry(name).or_default().changers.push(chapter));
        let changed = FxHashSet::from_iter(&function.changes);
        for name in &function.reads {
            let users = data.entry(name).or_default();
            users.is_read = true;
            users.readers.extend((!changed.contains(name)).then_some(chapter));
        }
    }
    // What only utilities use, such as a load library, is no data of the business.
    let used: FxHashSet<&Text> = layout.outline.validation.crud.iter().map(|entry| &entry.resource).collect();
    let mut data: Vec<(&Text, Users)> = data.into_iter().filter(|(name, _)| used.contains(name)).collect();
    data.sort_by_key(|(_, users)| Reverse(users.changers.len() + users.readers.len()));
    let mut rows = MOST_ROWS;
    loop {
        let mut page = overview::first_screen(Page::beside(layout));
        write_subsystems(&mut page, rows.div_ceil(3));
        write_functions(&mut page, rows);
        write_data(&mut page, &data, rows.div_ceil(4));
        write_batch(&mut page, rows.div_ceil(3));
        write_outside(&mut page, &data, rows.div_ceil(4));
        write_missing(&mut page, rows.div_ceil(6));
        if page.words() <= MOST_WORDS || rows == 0 {
            return page.into_bytes();
        }
        rows = rows * 4 / 5;
    }
}

/// Each chapter with the function that takes in all of it.
fn wholes<'a>(layout: &Layout<'a>) -> impl Iterator<Item = (usize, &'a Function)> + use<'a> {
    let validation = layout.outline.validation;
    validation.chapters.iter().map(|chapter| &validation.functions[chapter.function]).enumerate()
}

fn is_job(layout: &Layout, function: &Function) -> bool {
    let file = layout.outline.file_index(&function.file_path).map(|file| &layout.outline.files[file]);
    file.is_some_and(|file| {
        file.entry_points.iter().any(|(entry, _)| matches!(entry.kind, EntryKind::Job | EntryKind::Procedure))
    })
}

fn write_rest(page: &mut Page, total: usize, shown: usize) {
    page.blank();
    if total > shown {
        page.paragraph(format_args!("{} more are in [the requirements]({}).", number(total - shown), super::MAIN_FILE));
    }
}

/// What a model says that each of the largest is for.
fn write_subsystems(page: &mut Page, rows: usize) {
    let layout = page.layout;
    let first =
        |index: usize| Some((index, *summaries::written(&layout.outline.subsystems[index].reductions).first()?));
    let mut shown: Vec<_> = layout.chapters.subsystems_told().filter_map(first).collect();
    let total = shown.len();
    shown.sort_by_key(|(index, _)| Reverse(layout.outline.subsystems[*index].totals.rules));
    shown.truncate(rows);
    shown.sort_by_key(|(index, _)| *index);
    if shown.is_empty() {
        return;
    }
    page.heading(2, "Subsystems");
    for (index, summary) in &shown {
        let sentence = summaries::sentence(page, summary);
        page.line(format_args!("- {}. {} {sentence}", page.link_to_subsystem(*index), summaries::LABEL));
    }
    write_rest(page, total, shown.len());
}

/// What a model says that a chapter is chiefly for, after a space.
fn purpose(page: &mut Page, chapter: usize) -> String {
    let outline = page.layout.outline;
    let first = summaries::of_chapter(outline, &outline.validation.chapters[chapter]).first().copied();
    first.map(|summary| format!(" {} {}", summaries::LABEL, summaries::sentence(page, summary))).unwrap_or_default()
}

fn write_functions(page: &mut Page, rows: usize) {
    let (layout, validation) = (page.layout, page.layout.outline.validation);
    let own = wholes(layout).filter(|(_, function)| {
        function.version_of.is_none() && !is_job(layout, function) && *function.trigger != *CHANGE_OF_A_TABLE
    });
    let mut shown = layout.chapters.largest_first(own.map(|(chapter, _)| chapter));
    let total = shown.len();
    shown.truncate(rows);
    shown.sort_by_key(|chapter| (layout.chapters.subsystems[*chapter], *chapter));
    if shown.is_empty() {
        return;
    }
    page.heading(2, "Functions");
    let mut last = None;
    for index in &shown {
        let subsystem = layout.chapters.subsystems[*index];
        if last.replace(subsystem) != Some(subsystem) {
            let rules = count(overview::rule_count(layout, subsystem), "rule");
            page.line(format_args!("- **{}**, {rules}", page.link_to_subsystem(subsystem)));
        }
        let chapter = &validation.chapters[*index];
        let choices = validation.functions[chapter.function + 1..][..chapter.choices.len()].iter();
        let choices = list_of_at_most(
            2 * MOST_NAMES,
            choices.map(|choice| inert(super::chapter::label(&validation.functions[chapter.function], choice))),
        );
        let choices = if choices.is_empty() { choices } else { format!(" Its choices: {choices}.") };
        let purpose = purpose(page, *index);
        page.line(format_args!(
            "  - {}. {}.{choices}{purpose}",
            page.link_to_chapter(*index),
            Inert(&validation.functions[chapter.function].trigger)
        ));
    }
    write_rest(page, total, shown.len());
    let versions = wholes(layout).filter(|(_, function)| function.version_of.is_some()).count();
    if versions > 0 {
        page.paragraph(format_args!(
            "Near copies of these, such as earlier years' versions: {}.",
            count(versions, "program")
        ));
    }
}

fn write_data(page: &mut Page, data: &[(&Text, Users)], rows: usize) {
    if data.is_empty() || rows == 0 {
        return;
    }
    page.heading(2, "Main data");
    // What one function has to itself is not main data, while there is other.
    let shared = data.iter().filter(|(_, users)| users.changers.len() + users.readers.len() > 1).count();
    let rows = if shared > 0 { rows.min(shared) } else { rows };
    let validation = page.layout.outline.validation;
    let has_programs =
        |chapter: &usize| !validation.functions[validation.chapters[*chapter].function].programs.is_empty();
    for (name, users) in data.iter().take(rows) {
        let mut changers = page.layout.chapters.largest_first(users.changers.iter().copied());
        changers.sort_by_key(|chapter| !has_programs(chapter));
        let changers =
            list_of_at_most(MOST_CHANGERS, changers.into_iter().map(|chapter| page.link_to_chapter(chapter)));
        let changed = (!changers.is_empty()).then(|| format!("changed by {changers}"));
        let read = (!users.readers.is_empty()).then(|| format!("read by {}", count(users.readers.len(), "function")));
        page.line(format_args!(
            "- **{}**: {}.",
            Inert(name),
            Vec::from_iter(changed.into_iter().chain(read)).join("; ")
        ));
    }
    write_rest(page, data.len(), rows);
}

/// The jobs that run the estate's own programs. The others keep house.
fn write_batch(page: &mut Page, rows: usize) {
    let layout = page.layout;
    let jobs: Vec<_> = wholes(layout).filter(|(_, function)| is_job(layout, function)).collect();
    let working: Vec<_> = jobs
        .iter()
        .filter(|(_, function)| !function.programs.is_empty() || !function.uses.is_empty())
        .take(rows)
        .collect();
    if working.is_empty() && (rows == 0 || layout.outline.validation.schedule.is_empty()) {
        return;
    }
    page.heading(2, "Batch flow");
    super::schedule::write_flows(page, rows);
    if !working.is_empty() && !layout.outline.validation.schedule.is_empty() {
        page.paragraph("The jobs that run the estate's programs:");
    }
    for (chapter, function) in &working {
        let facts = [("Reads", &function.reads), ("Changes", &function.changes)]
            .into_iter()
            .filter(|(_, names)| !names.is_empty());
        let facts: String =
            facts.map(|(verb, names)| format!(" {verb} {}.", Inert(list_of_at_most(MOST_NAMES, names)))).collect();
        let purpose = purpose(page, *chapter);
        page.line(format_args!("- {}. {}.{facts}{purpose}", page.link_to_chapter(*chapter), Inert(&function.trigger)));
    }
    write_rest(page, jobs.len(), working.len());
}

fn write_outside(page: &mut Page, data: &[(&Text, Users)], rows: usize) {
    let (layout, limit) = (page.layout, rows.max(1));
    // A function names only the first table of a join.
    let crud = layout.outline.validation.crud.iter();
    let read = FxHashSet::from_iter(crud.filter(|it| it.operations.contains(&Operation::Read)).map(|it| &it.resource));
    let incoming = data.iter().filter(|(_, users)| users.changers.is_empty());
    let outgoing = data.iter().filter(|(name, users)| !users.is_read && !read.contains(name));
    let lists = [
        ("Read here, and written by no code that was read", list_of_at_most(limit, incoming.map(|(name, _)| name))),
        ("Written here, and read by no code that was read", list_of_at_most(limit, outgoing.map(|(name, _)| name))),
    ];
    if lists.iter().any(|(_, names)| !names.is_empty()) {
        page.heading(2, "What it exchanges with the outside");
        page.bullets(
            lists
                .iter()
                .filter(|(_, names)| !names.is_empty())
                .map(|(what, names)| format!("{what}: {}.", Inert(names))),
        );
    }
}

fn write_missing(page: &mut Page, rows: usize) {
    let places = |alike: &Alike| alike.members.iter().map(|(_, gaps)| gaps.len()).sum::<usize>();
    let mut kinds = alike_gaps(&page.layout.outline.validation.gaps);
    kinds.sort_by_cached_key(|alike| Reverse(places(alike)));
    if kinds.is_empty() || rows == 0 {
        return;
    }
    page.heading(2, "What is missing");
    for alike in kinds.iter().take(rows) {
        let which = match alike.members.len() {
            1 => count(places(alike), "place"),
            _ => list_of_at_most(2 * MOST_NAMES, alike.members.iter().map(|(name, _)| name)),
        };
        page.line(format_args!("- {} ({})", Inert(&alike.words), Inert(which)));
    }
    write_rest(page, kinds.len(), rows);
}
