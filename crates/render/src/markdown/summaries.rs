//! A model's summaries. Nothing proves their words, so each is marked as the model's and cites the rules under it.

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_artifacts::functions::{Chapter, Function};
use shallflow_artifacts::validation::{Reduction, Requirement, Tier, Validation};
use shallflow_wording::phrases::number;

use super::escape::Inert;
use super::page::Page;
use crate::outline::Outline;

pub const LABEL: &str = "*The model's summary:*";
/// `reduction` in `validation.json` leads to all of them.
const MOST_CITED: usize = 3;
const MOST_FOR_A_CHOICE: usize = 3;

#[derive(Default)]
pub struct Summaries<'a> {
    /// By the id of a summary.
    rules: FxHashMap<&'a str, Vec<&'a Requirement>>,
    /// Those of units, by the id of their first rule.
    of_units: FxHashMap<&'a str, Vec<&'a Reduction>>,
}

impl<'a> Summaries<'a> {
    pub fn new(validation: &'a Validation) -> Self {
        let mut summaries = Self::default();
        if !validation.reduction.iter().any(|summary| summary.synthesised) {
            return summaries;
        }
        let leaves: FxHashMap<&str, &Requirement> = validation.requirements.iter().map(|it| (&*it.id, it)).collect();
        // The lower tiers come first.
        for summary in &validation.reduction {
            let lists: Vec<&[&Requirement]> = (summary.sources.iter())
                .filter_map(|id| {
                    leaves.get(&**id).map(std::slice::from_ref).or(summaries.rules.get(&**id).map(|it| &**it))
                })
                .collect();
            // The first of each source come first, so that a few citations span them.
            let (firsts, others) =
                (lists.iter().flat_map(|it| it.first()), lists.iter().flat_map(|it| it.iter().skip(1)));
            let mut seen = FxHashSet::default();
            let rules: Vec<&Requirement> = firsts.chain(others).copied().filter(|rule| seen.insert(&rule.id)).collect();
            if let Some(first) = rules.first().filter(|_| summary.tier == Tier::Unit && summary.synthesised) {
                summaries.of_units.entry(&first.id).or_default().push(summary);
            }
            summaries.rules.insert(&summary.id, rules);
        }
        summaries
    }

    pub fn rules(&self, summary: &Reduction) -> &[&'a Requirement] {
        self.rules.get(&*summary.id).map_or(&[], |rules| rules)
    }

    /// Those of the units that say nothing of any other choice.
    pub fn of_choice(&self, function: &Function) -> Vec<&'a Reduction> {
        if self.of_units.is_empty() {
            return Vec::new();
        }
        let ids = function.requirements.load();
        let ids = ids.iter().map(|id| &**id);
        let own: FxHashSet<&str> = ids.clone().collect();
        let candidates = ids.filter_map(|id| self.of_units.get(id)).flatten().copied();
        let is_own = |summary: &&Reduction| self.rules[&*summary.id].iter().all(|rule| own.contains(&*rule.id));
        candidates.filter(is_own).take(MOST_FOR_A_CHOICE).collect()
    }
}

/// Those of its files. A job's own steps say less than its programs do, so they come last.
pub fn of_chapter<'a>(outline: &Outline<'a>, chapter: &Chapter) -> Vec<&'a Reduction> {
    let files = chapter.stories.iter().filter_map(|story| outline.file_index(&story.file_path));
    let mut files: Vec<_> = files.map(|file| &outline.files[file]).collect();
    files.sort_by_key(|file| !file.is_program());
    written(files.into_iter().flat_map(|file| &file.reductions))
}

/// The summaries of `rules` only list what follows, and a statement that was passed on is no summary.
pub fn written<'a: 'r, 'r>(all: impl IntoIterator<Item = &'r &'a Reduction>) -> Vec<&'a Reduction> {
    all.into_iter().copied().filter(|summary| summary.synthesised).collect()
}

/// A summary, and the first of its rules.
pub fn sentence<'a>(page: &mut Page<'a>, summary: &Reduction) -> String {
    let rules = page.layout.summaries.rules(summary);
    let mut cited: Vec<String> =
        rules.iter().take(MOST_CITED).map(|rule| format!("{} {}", Inert(&rule.id), page.own_lines(rule))).collect();
    cited.extend((rules.len() > MOST_CITED).then(|| format!("and {} more", number(rules.len() - MOST_CITED))));
    let cited = if cited.is_empty() { String::new() } else { format!(" ({})", cited.join(", ")) };
    format!("{}{cited}", Inert(&summary.statement))
}

pub fn write(page: &mut Page, summaries: &[&Reduction]) {
    let sentences: Vec<String> = summaries.iter().map(|summary| sentence(page, summary)).collect();
    match &sentences[..] {
        [] => {}
        [only] => page.paragraph(format_args!("{LABEL} {only}")),
        all => {
            page.paragraph(LABEL);
            page.bullets(all);
        }
    }
}
