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
                let others = Vec::from_iter(consulted(layout, index).map(|other| own[other]));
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
    reuse.key(|| {
        let paths = Vec::from_iter(layout.outline.files.iter().map(|file| file.path()));
        digest(&("layouts", format!("{:?}", layout.settings), paths, &reuse.lists(layout.outline.validation).stores))
    })
}

/// What any chapter may show or link to.
fn frame(layout: &Layout) -> u128 {
    let Layout { outline, settings, is_split, subsystem_files, chapters, .. } = layout;
    let validation = outline.validation;
    let wholes = validation.chapters.iter().map(|chapter| &validation.functions[chapter.function].id);
    let listed = (0..validation.chapters.len()).map(|index| chapters.listed.get(&index).map(|it| it.part().heading));
    let files = outline.files.iter().map(|file| (file.path(), file.name()));
    let fields = validation.dictionary.iter().filter(|_| !validation.examples.is_empty());
    let fields = Vec::from_iter(fields.map(|field| (&field.name, &field.words)));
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

/// The other chapters whose steps it may quote: its later versions.
fn consulted<'a>(layout: &'a Layout, index: usize) -> impl Iterator<Item = usize> + 'a {
    let validation = layout.outline.validation;
    let next = |chapter: &usize| {
        let id = validation.functions[validation.chapters[*chapter].function].version_of.as_ref()?;
        Some(layout.chapters.of_function[&**id])
    };
    std::iter::successors(Some(index), next).skip(1).take(super::chapter::MOST_VERSIONS)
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
