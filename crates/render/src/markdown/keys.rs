//! Hashes of all that a chapter's text depends on, so that one which stays the same is not written again.
//!
//! Whatever a chapter comes to read must be added here.

use rayon::prelude::*;
use shallflow_artifacts::Reuse;
use shallflow_artifacts::functions::Chapter;
use shallflow_artifacts::validation::Reduction;
use shallflow_cache::{digest, digest_of_stored};

use super::page::Layout;
use super::{Part, appendix, layouts, summaries};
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

/// For a part that is long or quotes the pages of many files, and seldom changes.
pub fn of_part(part: &Part, layout: &Layout, reuse: &Reuse) -> Option<u128> {
    let (outline, validation) = (layout.outline, layout.outline.validation);
    let shown = match part.heading {
        _ if !reuse.is_on() => return None,
        heading if heading == layouts::LAYOUTS.heading => digest(&reuse.lists(validation).stores),
        heading if heading == appendix::DEFECTS.heading => digest(&validation.defects),
        heading if heading == appendix::UNREACHABLE.heading => {
            let dead =
                |(at, file): (usize, &File)| Some((at, file.ledger?.sums.dead_code?, layout.chapters.of_file.get(&at)));
            digest(&(frame(layout), Vec::from_iter(outline.files.iter().enumerate().filter_map(dead))))
        }
        heading if heading == appendix::UNSUPPORTED.heading => {
            let pages = validation.requirements.pages().filter(|page| page.sums.unsupported() > 0);
            digest(&Vec::from_iter(pages.map(|page| &page.entries)))
        }
        heading if heading == appendix::CONTRADICTIONS.heading => {
            let findings = &validation.gates.contradictions.findings;
            digest(&(findings, validation.requirements.digest_of(findings.iter().flat_map(|it| &it.requirements))))
        }
        heading if heading == appendix::GAPS.heading => digest(&(
            &validation.gaps,
            digest_of_stored(&validation.skipped),
            validation.ledger.digest_of_unaccounted(),
        )),
        _ => return None,
    };
    Some(digest(&(part.heading, links(layout), shown)))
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
