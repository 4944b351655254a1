//! Where each chapter stands in the document, and what it is called there.

use rustc_hash::FxHashMap;
use shallflow_artifacts::functions::Chapter;
use shallflow_artifacts::validation::Validation;
use shallflow_model::Language;

use super::escape::slug;
use super::page::repeated;
use super::{Part, constraints, jobs};
use crate::outline::Outline;

/// A longer family is not followed to its end.
const MOST_VERSIONS: usize = 40;

/// Why a chapter is no more than an entry in one of the document's lists.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Listed {
    Utility,
    Constraints,
}

impl Listed {
    fn of(outline: &Outline, chapter: &Chapter) -> Option<Self> {
        let (function, [story]) = (&outline.validation.functions[chapter.function], &chapter.stories[..]) else {
            return None;
        };
        let file = &outline.files[outline.file_index(&story.file_path)?];
        match file.summary.language {
            Language::Jcl if file.totals.rules == 0 && function.programs.is_empty() && function.uses.is_empty() => {
                Some(Self::Utility)
            }
            Language::Sql if story.traits.is_constraints => Some(Self::Constraints),
            _ => None,
        }
    }

    pub fn part(self) -> &'static Part {
        match self {
            Self::Utility => &jobs::UTILITY_JOBS,
            Self::Constraints => &constraints::CONSTRAINTS,
        }
    }
}

pub fn listed<'a>(outline: &Outline<'a>, kind: Listed) -> impl Iterator<Item = &'a Chapter> {
    outline.validation.chapters.iter().filter(move |chapter| Listed::of(outline, chapter) == Some(kind))
}

pub struct Contents<'a> {
    /// By chapter. No two lead to the same anchor.
    pub headings: Vec<String>,
    pub subsystems: Vec<usize>,
    /// The business rules that each chapter states.
    pub rules: Vec<usize>,
    pub listed: FxHashMap<usize, Listed>,
    /// The chapters of each subsystem that are not listed, in the order in which its files run.
    pub of_subsystem: Vec<Vec<usize>>,
    pub of_function: FxHashMap<&'a str, usize>,
    /// By the index of a file.
    pub of_file: FxHashMap<usize, usize>,
}

impl<'a> Contents<'a> {
    pub fn new(outline: &Outline<'a>) -> Self {
        let (chapters, functions) = (&outline.validation.chapters, &outline.validation.functions);
        let files =
            |chapter: &'a Chapter| chapter.stories.iter().filter_map(|story| outline.file_index(&story.file_path));
        let name = |chapter: &Chapter| &*functions[chapter.function].name;
        let by_program = |chapter: &'a Chapter| {
            format!("{} ({})", name(chapter), files(chapter).next().map_or("", |file| outline.files[file].name()))
        };
        let (names, programs) = (
            repeated(chapters.iter().map(name).map(slug)),
            repeated(chapters.iter().map(|chapter| slug(&by_program(chapter)))),
        );
        let heading = |chapter: &'a Chapter| match by_program(chapter) {
            _ if !names.contains(&slug(name(chapter))) => name(chapter).to_owned(),
            heading if !programs.contains(&slug(&heading)) => heading,
            _ => format!("{} ({})", name(chapter), functions[chapter.function].file_path),
        };
        // A job stands with the program that it runs.
        let main = |chapter: &'a Chapter| {
            files(chapter).min_by_key(|file| outline.files[*file].summary.language == Language::Jcl)
        };
        let by_main: FxHashMap<usize, usize> =
            chapters.iter().enumerate().filter_map(|(index, chapter)| Some((main(chapter)?, index))).collect();
        let mut of_subsystem: Vec<Vec<usize>> = outline
            .subsystems
            .iter()
            .map(|subsystem| subsystem.files.iter().filter_map(|file| by_main.get(file).copied()).collect())
            .collect();
        let mut subsystems = vec![0; chapters.len()];
        of_subsystem
            .iter()
            .enumerate()
            .for_each(|(subsystem, own)| own.iter().for_each(|chapter| subsystems[*chapter] = subsystem));
        let numbered = || chapters.iter().enumerate();
        let listed: FxHashMap<usize, Listed> =
            numbered().filter_map(|(index, chapter)| Some((index, Listed::of(outline, chapter)?))).collect();
        of_subsystem.iter_mut().for_each(|own| own.retain(|chapter| !listed.contains_key(chapter)));
        Self {
            listed,
            headings: chapters.iter().map(heading).collect(),
            subsystems,
            rules: chapters
                .iter()
                .map(|chapter| files(chapter).map(|file| outline.files[file].totals.rules).sum())
                .collect(),
            of_subsystem,
            of_function: numbered().map(|(index, chapter)| (&*functions[chapter.function].id, index)).collect(),
            of_file: numbered().flat_map(|(index, chapter)| files(chapter).map(move |file| (file, index))).collect(),
        }
    }

    /// The chapters whose steps this one may quote, the next first.
    pub fn later_versions(&self, validation: &Validation, chapter: usize) -> impl Iterator<Item = usize> {
        let next = |chapter: &usize| {
            let id = validation.functions[validation.chapters[*chapter].function].version_of.as_ref()?;
            Some(self.of_function[&**id])
        };
        std::iter::successors(Some(chapter), next).skip(1).take(MOST_VERSIONS)
    }

    /// The subsystems that have a chapter.
    pub fn subsystems_told(&self) -> impl Iterator<Item = usize> {
        (0..self.of_subsystem.len()).filter(|subsystem| !self.of_subsystem[*subsystem].is_empty())
    }

    /// Some chapters, those with the most rules first.
    pub fn largest_first(&self, chapters: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut chapters = Vec::from_iter(chapters);
        chapters.sort_by_key(|chapter| std::cmp::Reverse(self.rules[*chapter]));
        chapters
    }
}
