//! The order between jobs, and when they run: as a part of its own, in each job's chapter, and in the summary.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use shallflow_model::{ScheduledJob, Text, Wait, WaitKind};
use shallflow_wording::phrases::{count, list, list_of_at_most};
use shallflow_wording::schedule as words;

use super::Part;
use super::escape::{Inert, inert};
use super::page::Page;

/// Of one job in its chapter, and of one flow in the summary.
const MOST_RUNS: usize = 3;
const MOST_STAGES: usize = 12;
const MOST_NAMES: usize = 4;

pub const SCHEDULE: Part =
    Part { heading: "Schedule", is_present: |outline| !outline.validation.schedule.is_empty(), write };

/// Indexes into the schedule.
pub struct Runs<'a> {
    of_file: FxHashMap<&'a Text, Vec<usize>>,
    followers: Vec<Vec<usize>>,
}

impl<'a> Runs<'a> {
    pub fn new(schedule: &'a [ScheduledJob]) -> Self {
        let mut runs = Self { of_file: FxHashMap::default(), followers: vec![Vec::new(); schedule.len()] };
        for (index, job) in schedule.iter().enumerate() {
            job.job_file.iter().for_each(|path| runs.of_file.entry(path).or_default().push(index));
            for earlier in job.after.iter().flatten().filter_map(Wait::predecessor) {
                let followers = runs.followers.get_mut(earlier).filter(|followers| followers.last() != Some(&index));
                followers.into_iter().for_each(|followers| followers.push(index));
            }
        }
        runs
    }
}

/// Two files may have a folder of the same name, and then the stage starts again.
fn flows(schedule: &[ScheduledJob]) -> impl Iterator<Item = &[ScheduledJob]> {
    schedule.chunk_by(|one, next| (&one.flow, one.scheduler) == (&next.flow, next.scheduler) && one.stage <= next.stage)
}

/// The timetable that all the jobs of a flow share, or else nothing.
fn shared_when(flow: &[ScheduledJob]) -> String {
    if flow.iter().all(|job| job.when == flow[0].when) { words::when(&flow[0]) } else { String::new() }
}

fn title(flow: &[ScheduledJob]) -> String {
    match shared_when(flow) {
        when if when.is_empty() => format!("**{}**", Inert(words::flow(&flow[0]))),
        when => format!("**{}**, {}", Inert(words::flow(&flow[0])), Inert(when)),
    }
}

fn stages(flow: &[ScheduledJob]) -> Vec<&[ScheduledJob]> {
    flow.chunk_by(|one, next| one.stage == next.stage).collect()
}

fn write(page: &mut Page) {
    page.paragraph("Each job waits for all of the stage before the arrow, unless a line below says what it waits for.");
    let mut start = 0;
    for flow in flows(&page.layout.outline.validation.schedule) {
        write_flow(page, flow, start);
        start += flow.len();
    }
}

/// `start` is the index of its first job in the schedule.
fn write_flow<'a>(page: &mut Page<'a>, flow: &'a [ScheduledJob], mut start: usize) {
    let (layout, all) = (page.layout, &page.layout.outline.validation.schedule);
    let name = |job: &ScheduledJob| {
        let file = job.job_file.as_ref().and_then(|path| layout.outline.file_index(path));
        match file.filter(|file| layout.chapters.of_file.contains_key(file)) {
            Some(file) if *layout.outline.files[file].name() == *job.name => page.link_to_program(file),
            Some(file) => format!("{} ({})", Inert(&job.name), page.link_to_program(file)),
            None => inert(&job.name),
        }
    };
    let chain = Vec::from_iter(stages(flow).iter().map(|stage| list(stage.iter().map(name)))).join(" → ");
    let (mut ids, mut runs) = (BTreeMap::<_, usize>::new(), FxHashMap::<&Text, usize>::default());
    flow.iter()
        .flat_map(|job| job.after.iter().flatten())
        .for_each(|wait| *ids.entry(wait.schedule_id).or_default() += 1);
    flow.iter().for_each(|job| *runs.entry(&job.name).or_default() += 1);
    let usual_id = ids.into_iter().max_by_key(|(_, uses)| *uses).and_then(|(id, _)| id);
    let mut places = BTreeMap::<&Text, (u32, u32)>::new();
    for place in flow.iter().map(|job| &job.place) {
        let lines = places.entry(&place.file_path).or_insert((place.start_line, place.end_line));
        *lines = (lines.0.min(place.start_line), lines.1.max(place.end_line));
    }
    let sources = Vec::from_iter(places.into_iter().map(|(path, (first, last))| page.cite(path, first, last)));
    let id = usual_id.map(|id| format!(", with schedule id {id}")).unwrap_or_default();
    page.paragraph(format_args!("{}{id}: {chain}. {}", title(flow), sources.join(" ")));

    let has_when = flow.iter().any(|job| job.when != flow[0].when);
    let (mut before, mut remarks) = (start..start, Vec::new());
    for stage in stages(flow) {
        for job in stage {
            let is_plain =
                |wait: &Wait| wait.kind == WaitKind::Job && wait.outcome.is_none() && wait.schedule_id == usual_id;
            let awaited = job.after.iter().map(|waits| match &waits[..] {
                [only] if is_plain(only) => only.entry,
                _ => None,
            });
            let is_usual = BTreeSet::from_iter(awaited).into_iter().eq(before.clone().map(Some));
            let after = (!is_usual).then(|| words::after(job, all));
            let after = after.map(|after| format!("after {}", if after.is_empty() { "nothing" } else { &after }));
            let when = has_when.then(|| words::when(job)).filter(|when| !when.is_empty());
            let facts = Vec::from_iter(after.into_iter().chain(when));
            let place = if runs[&job.name] > 1 { format!(", in stage {}", job.stage) } else { String::new() };
            remarks.extend((!facts.is_empty()).then(|| inert(format!("{}{place}: {}.", job.name, facts.join("; ")))));
        }
        (before, start) = (start..start + stage.len(), start + stage.len());
    }
    page.bullets(remarks);
}

/// For the chapter of the job in this file.
pub fn write_runs(page: &mut Page, path: &Text) {
    let (layout, all) = (page.layout, &page.layout.outline.validation.schedule);
    let Some(runs) = layout.runs.of_file.get(path) else { return };
    let run = |&index: &usize| {
        let (job, followers) = (&all[index], layout.runs.followers[index].iter().map(|next| &all[*next].name));
        let facts = [
            ("", words::when(job)),
            ("after ", words::after(job, all)),
            ("followed by ", list_of_at_most(MOST_NAMES, followers)),
        ];
        let facts = facts.iter().filter(|(_, text)| !text.is_empty()).map(|(lead, text)| format!("; {lead}{text}"));
        inert(format!("{}{}.", words::flow(job), String::from_iter(facts)))
    };
    match runs.as_slice() {
        [only] => page.paragraph(format_args!("**{}** {}", SCHEDULE.link(page, "Scheduled"), run(only))),
        several => {
            let (link, places) = (SCHEDULE.link(page, "Scheduled"), count(several.len(), "place"));
            let shown = if several.len() > MOST_RUNS { &[] } else { several };
            page.paragraph(format_args!("**{link}** in {places}{}", if shown.is_empty() { "." } else { ":" }));
            page.bullets(shown.iter().map(run));
        }
    }
}

/// For the summary: the largest flows, each as its stages.
pub fn write_flows(page: &mut Page, rows: usize) {
    let mut all: Vec<&[ScheduledJob]> = flows(&page.layout.outline.validation.schedule).collect();
    if all.is_empty() || rows == 0 {
        return;
    }
    all.sort_by_key(|flow| Reverse(flow.len()));
    let line = |flow: &&[ScheduledJob]| {
        let stages = stages(flow);
        let names = |stage: &&[ScheduledJob]| match stage.len() {
            ..=MOST_NAMES => list(BTreeSet::from_iter(stage.iter().map(|job| &job.name))),
            jobs => count(jobs, "job"),
        };
        let rest = (stages.len() > MOST_STAGES).then(|| format!("{} more", count(stages.len() - MOST_STAGES, "stage")));
        let stages: Vec<String> = stages.iter().take(MOST_STAGES).map(names).chain(rest).collect();
        format!("{}: {}.", title(flow), Inert(stages.join(" → ")))
    };
    let such_as = if all.len() > rows { ", of which these are the largest" } else { "" };
    page.paragraph(format_args!("The {} has {}{such_as}:", SCHEDULE.link(page, "schedule"), count(all.len(), "flow")));
    page.bullets(all.iter().take(rows).map(line));
}
