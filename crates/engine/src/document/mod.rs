//! Puts the results together as a [`Validation`]. What belongs to one file is made again only when that file changed.

mod chapters;
mod contents;
mod contracts;
mod defects;
mod dictionary;
mod evidence;
mod gates;
mod ledger;
mod meaning;
mod reference;
mod section;
mod stored;
mod story;
mod tables;
mod titles;
mod trace;
mod twins;
mod unread;

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_artifacts::paged::{Page, Paged};
use shallflow_artifacts::validation::{FORMAT_VERSION, ID_VERSION, Requirement, Validation, ValueTable};
use shallflow_model::{Result, Text};
use shallflow_operators::{Key, Partition};
use shallflow_review::diff::{self, Diff};
use shallflow_settings::Settings;

use super::answers::Answers;
use super::asking::Plugs;
use super::catalog::Catalog;
use super::file::File;
use super::pieces::Pieces;
use super::results::Results;
use chapters::Chapters;
use contracts::Entrances;
use dictionary::Dictionary;
use section::Section;

pub struct Sources<'a> {
    pub settings: &'a Settings,
    pub plugs: &'a Plugs,
    pub catalog: &'a Catalog,
    pub answers: &'a Answers,
    pub results: &'a Results,
}

#[derive(Default)]
pub struct Document {
    pub validation: Validation,
    sections: BTreeMap<Text, Section>,
    dictionary: Dictionary,
    chapters: Chapters,
    origins: trace::Origins,
    /// The files whose leaves have changed.
    pub stale: FxHashSet<Partition>,
    /// The files whose text has changed.
    changed: FxHashSet<Text>,
    /// The digest of the atlas from which the stores and the CRUD matrix were made.
    atlas: Option<u128>,
    is_current: bool,
    /// The requirements, as they were at the last mark, of each file whose section has been made again since.
    superseded: Option<BTreeMap<Text, Option<Arc<Page<Requirement>>>>>,
    marked_tables: Vec<ValueTable>,
}

impl Document {
    pub fn note_changed(&mut self, paths: Vec<Text>) {
        self.changed.extend(paths);
        self.is_current = false;
    }

    pub fn is_current(&self) -> bool {
        self.is_current && self.stale.is_empty()
    }

    /// Starts to keep track of changes, from the validation as it stands.
    pub fn mark(&mut self) {
        self.superseded = Some(BTreeMap::new());
        self.marked_tables.clone_from(&self.validation.tables);
    }

    /// Since the last mark.
    pub fn changes(&self) -> Option<Diff> {
        let superseded = self.superseded.as_ref()?;
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for (path, earlier) in superseded {
            let [was, is] = [earlier.as_ref(), self.sections.get(path).map(|section| &section.requirements)];
            if was.map(|page| page.sums.said) != is.map(|page| page.sums.said) {
                old.extend(was.iter().flat_map(|page| Vec::clone(&page.entries.load())));
                new.extend(is.iter().flat_map(|page| Vec::clone(&page.entries.load())));
            }
        }
        Some(diff::compare(&old, &new).with_values_of(&self.marked_tables, &self.validation.tables))
    }

    /// Those of the pieces that it uses.
    pub fn keys(&self) -> impl Iterator<Item = shallflow_cache::Key> {
        let sections = self.sections.values().flat_map(|section| section.keys.iter().copied());
        let others = self.atlas.map(feeders_key).into_iter().chain([carried_key()]);
        sections.chain(self.dictionary.keys()).chain(self.chapters.keys()).chain(others)
    }

    /// Leaves the dictionary and the functions for the next process.
    pub fn save(&self, pieces: &Pieces) {
        pieces.put(Some(carried_key()), || (self.dictionary.stored(), self.chapters.stored()));
    }

    /// By path, a hash of a file's text, its reading and its section. It holds only where pieces are kept.
    pub fn digests(&self) -> FxHashMap<Text, u128> {
        self.sections.iter().map(|(path, section)| (path.clone(), section.digest)).collect()
    }

    pub fn update(&mut self, sources: &Sources) -> Result<()> {
        if self.is_current() {
            return Ok(());
        }
        let pieces = &sources.catalog.pieces;
        if let Some((dictionary, chapters)) = pieces.get(self.sections.is_empty().then(carried_key)) {
            (self.dictionary, self.chapters) =
                rayon::join(|| Dictionary::restore(dictionary, pieces), || Chapters::restore(chapters, pieces));
        }
        let outcome = self.update_sections(sources).and_then(|()| self.update_the_rest(sources));
        match outcome {
            Ok(()) => (self.stale, self.changed, self.is_current) = (FxHashSet::default(), FxHashSet::default(), true),
            Err(_) => *self = Self::default(),
        }
        outcome
    }

    fn is_stale(&self, file: &File, section: &Section) -> bool {
        self.changed.contains(&file.source.path)
            || self.stale.contains(&file.partition)
            || section.notes.cited.iter().any(|(cited, _)| self.changed.contains(cited))
    }

    fn update_sections(&mut self, sources: &Sources) -> Result<()> {
        let (catalog, entrances) = (sources.catalog, Entrances::new(&sources.catalog.snapshot));
        let renewed = |file: &File| {
            shallflow_model::Halt::checkpoint();
            let (path, contracts) = (&file.source.path, entrances.of(file));
            let holds = |section: &Section| section.contracts == contracts && !self.is_stale(file, section);
            (!self.sections.get(path).is_some_and(holds))
                .then(|| Section::of(file, contracts, sources).map(|section| (path.clone(), Some(section))))
        };
        let renewed: Vec<Result<_>> = Vec::from_iter(catalog.in_order()).into_par_iter().filter_map(renewed).collect();
        let gone = self.changed.iter().filter(|path| catalog.file(path).is_none());
        for change in renewed.into_iter().chain(gone.map(|path| Ok((path.clone(), None)))) {
            let (path, section) = change?;
            let old = match section {
                Some(section) => self.sections.insert(path.clone(), section),
                None => self.sections.remove(&path),
            };
            if let Some(superseded) = &mut self.superseded {
                superseded.entry(path).or_insert(old.map(|old| old.requirements));
            }
        }
        Ok(())
    }

    fn update_the_rest(&mut self, sources: &Sources) -> Result<()> {
        let (sections, snapshot) = (Vec::from_iter(self.sections.values()), &sources.catalog.snapshot);
        let uncovered: FxHashSet<Key> = sections.iter().flat_map(|section| &section.notes.uncovered).copied().collect();
        let requirements = Paged::of_pages(sections.iter().map(|section| section.requirements.clone()));
        let Validation { mut crud, mut stores, dedup, reduction, .. } = std::mem::take(&mut self.validation);
        let ((mut units, dedup, reduction), (dictionary, files, defects)) = rayon::join(
            || {
                let trace::Origins { clusters, summaries } = &mut self.origins;
                let units = trace::units(sources, &uncovered);
                (units, trace::dedup(sources, dedup, clusters), trace::reductions(sources, reduction, summaries))
            },
            || {
                let dictionary = self.dictionary.update(&sections, &sources.catalog.pieces);
                (dictionary, reference::files(sources.catalog), defects::all(sources.catalog))
            },
        );
        let Catalog { atlas, pieces, .. } = sources.catalog;
        let digest = atlas.digest();
        let is_rewired = self.atlas.replace(digest) != Some(digest);
        if is_rewired {
            stores = atlas.stores_with(&pieces.get_or_make(Some(feeders_key(digest)), || atlas.feeders()));
        }
        reference::update_crud(&mut crud, sources.catalog, |path| is_rewired || self.changed.contains(path));
        let partly_read = self.sections.iter().filter(|(_, section)| section.notes.has_unread_rest);
        units.extend(unread::units(sources, partly_read.map(|(path, _)| path)));
        self.validation = Validation {
            format_version: FORMAT_VERSION,
            id_version: ID_VERSION,
            outdated_examples: Vec::new(),
            examples: Vec::new(),
            gates: gates::gates(
                sources,
                &units,
                sections.iter().flat_map(|it| &it.notes.objections).cloned().collect(),
            )?,
            requirements,
            units,
            functions: Vec::new(),
            chapters: Vec::new(),
            ledger: Paged::of_pages(sections.iter().map(|section| section.ledger.clone())),
            entry_points: reference::entry_points(snapshot),
            schedule: snapshot.schedule.to_vec(),
            gaps: reference::gaps(sources.catalog),
            statements: unread::statements(sources.catalog),
            dedup: dedup?,
            reduction: reduction?,
            subsystems: reference::subsystems(sources),
            files,
            skipped: snapshot.skipped.clone(),
            dictionary,
            crud,
            stores,
            unknown_abbreviations: reference::abbreviations(sources.catalog),
            tables: tables::merged(sections.iter().flat_map(|section| &section.tables)),
            defects,
        };
        let stories = Vec::from_iter(sections.iter().filter_map(|section| section.story.as_ref()));
        (self.validation.functions, self.validation.chapters) =
            self.chapters.update(&self.validation, &stories, sources.catalog);
        titles::apply(&mut self.validation, sources.catalog);
        gates::excuse_versions(&mut self.validation);
        Ok(())
    }
}

fn carried_key() -> shallflow_cache::Key {
    shallflow_cache::Key::of(&"dictionary and functions")
}

fn feeders_key(atlas: u128) -> shallflow_cache::Key {
    shallflow_cache::Key::of(&("feeders", atlas))
}

fn share(parts_of_certainty: u32) -> f64 {
    f64::from(parts_of_certainty) / f64::from(shallflow_dataflows::CERTAIN)
}
