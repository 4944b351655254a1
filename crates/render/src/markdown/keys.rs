//! Hashes of all that a chapter's text depends on, so that one which stays the same is not written again.
//!
//! Whatever a chapter comes to read must be added here.

use rayon::prelude::*;
use shallflow_artifacts::Reuse;
use shallflow_artifacts::functions::Chapter;
use shallflow_artifacts::validation::Reduction;
use shallflow_cache::digest;

use super::page::Layout;
use super::summaries;
use crate::outline::File;

/// It has a key for each chapter, unless nothing is reused.
pub struct Keys(Option<Vec<u128>>);

impl Keys {
    pub fn new(layout: &Layout, reuse: &Reuse) -> Self {
        Self(reuse.key(|| frame(layout)).map(|frame| {
            let chapters = &layout.outline.validation.chapters;
            let lists = reuse.lists(layout.outline.validation);
            let own = |chapter| own(layout, chapter, reuse, &lists.functions);
            let own: Vec<u128> = chapters.par_iter().map(own).collect();
            let key = |index: usize| {
                let later = layout.chapters.later_versions(layout.outline.validation, index);
                let others = Vec::from_iter(later.map(|other| own[other]));
                digest(&(frame, own[index], others))
            };
            (0..chapters.len()).into_par_iter().map(key).collect()
        }))
    }

    pub fn of(&self, chapters: impl Iterator<Item = usize>) -> Option<u128> {
        self.0.as_ref().map(|keys| digest(&Vec::from_iter(chapters.map(|index| keys[index]))))
    }

    pub fn of_subsystem(&self, layout: &Layout, index: usize) -> Option<u128> {
        let chapters = self.of(layout.chapters.of_subsystem[index].iter().copied())?;
        let summaries = told(layout, &summaries::written(&layout.outline.subsystems[index].reductions));
        Some(digest(&("subsystem", &layout.subsystem_headings[index], chapters, summaries)))
    }
}

/// For the page of record layouts, which is long and seldom changes.
pub fn of_layouts(layout: &Layout, reuse: &Reuse) -> Option<u128> {
    reuse.key(|| digest(&("layouts", links(layout), &reuse.lists(layout.outline.validation).stores)))
}

/// The same for the suspected defects.
pub fn of_defects(layout: &Layout, reuse: &Reuse) -> Option<u128> {
    reuse.key(|| digest(&("defects", links(layout), &layout.outline.validation.defects)))
}

/// And for the unreachable code.
pub fn of_dead_code(layout: &Layout, reuse: &Reuse) -> Option<u128> {
    reuse.key(|| {
        let dead =
            |(at, file): (usize, &File)| Some((at, file.ledger?.sums.dead_code?, layout.chapters.of_file.get(&at)));
        digest(&("dead code", frame(layout), Vec::from_iter(layout.outline.files.iter().enumerate().filter_map(dead))))
    })
}

/// What a link to some lines depends on.
fn links(layout: &Layout) -> u128 {
    digest(&(format!("{:?}", layout.settings), Vec::from_iter(layout.outline.files.iter().map(|file| file.path()))))
}

/// What any chapter may show or link to.
fn frame(layout: &Layout) -> u128 {
    let Layout { outline, settings, is_split, subsystem_files, chapters, .. } = layout;
    let validation = outline.validation;
    let wholes = validation.chapters.iter().map(|chapter| &validation.functions[chapter.function].id);
    let listed = (0..validation.chapters.len()).map(|index| chapters.listed.get(&index).map(|it| it.part().heading));
    let files = outline.files.iter().map(|file| (file.path(), file.name()));
    let fields = &layout.showcase.words;
    let rest = serde_json::to_vec(&(&validation.schedule, &validation.examples)).expect("they have a JSON form");
    digest(&(
        (format!("{settings:?}"), is_split, subsystem_files, &chapters.headings, &chapters.subsystems),
        (Vec::from_iter(wholes), Vec::from_iter(listed), Vec::from_iter(files), fields, rest),
    ))
}

fn own(layout: &Layout, chapter: &Chapter, reuse: &Reuse, digests: &[u128]) -> u128 {
    let (outline, validation) = (layout.outline, layout.outline.validation);
    let Chapter { function, stories, choices, store_words, causes } = chapter;
    let functions = &validation.functions[*function..=function + choices.len()];
    let files = stories.iter().filter_map(|story| outline.file_index(&story.file_path)).map(|index| {
        let file = &outline.files[index];
        let mut used = layout.tables.get(&index).cloned().unwrap_or_default();
        shallflow_model::tidy(&mut used);
        let tables = used.into_iter().map(|table| &validation.tables[table]);
        let tables = tables.map(|it| (&it.name, &it.words, it.kind, &it.place, &it.columns, &it.rows));
        (reuse.file(file.path()), &file.entry_points, Vec::from_iter(tables))
    });
    let of_choices = functions[1..].iter().map(|choice| layout.summaries.of_choice(choice));
    let summaries = of_choices.chain([summaries::of_chapter(outline, chapter)]).map(|own| told(layout, &own));
    digest(&(
        &digests[*function..][..functions.len()],
        choices,
        store_words,
        causes,
        Vec::from_iter(files),
        Vec::from_iter(summaries),
    ))
}

fn told(layout: &Layout, summaries: &[&Reduction]) -> u128 {
    let cited = |summary: &&Reduction| {
        let rules = layout.summaries.rules(summary).iter();
        digest(&(
            &summary.statement,
            Vec::from_iter(rules.map(|it| (&it.id, it.evidence.first().map(|it| it.place())))),
        ))
    };
    digest(&Vec::from_iter(summaries.iter().map(cited)))
}
