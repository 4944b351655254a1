//! Puts the results together as a [`Validation`]. What belongs to one file is made again only when that file changed.

mod defects;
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
mod unread;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_artifacts::functions::Story;
use shallflow_artifacts::validation::{FORMAT_VERSION, ID_VERSION, Requirement, Validation, ValueTable};
use shallflow_model::{Result, Text};
use shallflow_operators::{Key, Partition};
use shallflow_review::diff::{self, Diff};
use shallflow_settings::Settings;

use super::answers::Answers;
use super::asking::Plugs;
use super::catalog::Catalog;
use super::file::partition;
use super::results::Results;
use section::{Notes, Origin, Section};

/// Sections are made this many at a time, so that they never all stand beside the lists that they go into.
const SECTIONS_AT_ONCE: usize = 256;

pub struct Sources<'a> {
    pub settings: &'a Settings,
    pub plugs: &'a Plugs,
    pub catalog: &'a Catalog,
    pub answers: &'a Answers,
    pub results: &'a Results,
}

/// What is remembered of a file's section once it stands in the validation's lists.
struct Extent {
    requirements: usize,
    ledger: usize,
    notes: Notes,
    origin: Origin,
    /// The files in which its data items are defined.
    definers: Vec<Text>,
}

#[derive(Default)]
pub struct Document {
    pub validation: Validation,
    extents: BTreeMap<Text, Extent>,
    /// The files whose leaves have changed.
    pub stale: FxHashSet<Partition>,
    /// The files whose text has changed.
    changed: FxHashSet<Text>,
    /// The files that define a data item of a section that was made again, until the dictionary has followed.
    stale_definers: FxHashSet<Text>,
    /// The digest of the atlas from which the stores and the CRUD matrix were made.
    atlas: Option<u128>,
    is_current: bool,
    /// The requirements, as they were at the last mark, of each file whose section has been made again since.
    superseded: Option<BTreeMap<Text, Vec<Requirement>>>,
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
        let old: Vec<Requirement> = superseded.values().flatten().cloned().collect();
        let new: Vec<Requirement> = superseded.keys().flat_map(|path| self.requirements_of(path)).cloned().collect();
        Some(diff::compare(&old, &new).with_values_of(&self.marked_tables, &self.validation.tables))
    }

    /// Those of the pieces that it uses.
    pub fn keys(&self) -> impl Iterator<Item = shallflow_cache::Key> {
        self.extents.values().filter_map(|extent| extent.origin.key).chain(self.atlas.map(feeders_key))
    }

    /// By path, a hash of a file's text, its reading and its section. It holds only where pieces are kept.
    pub fn digests(&self) -> FxHashMap<Text, u128> {
        self.extents.iter().map(|(path, extent)| (path.clone(), extent.origin.digest)).collect()
    }

    fn requirements_of(&self, path: &str) -> &[Requirement] {
        let all = &self.validation.requirements;
        &all[all.partition_point(|leaf| *leaf.file_path < *path)..all.partition_point(|leaf| *leaf.file_path <= *path)]
    }

    pub fn update(&mut self, sources: &Sources) -> Result<()> {
        if self.is_current() {
            return Ok(());
        }
        let outcome = self.update_sections(sources).and_then(|()| self.update_the_rest(sources));
        match outcome {
            Ok(()) => (self.stale, self.changed, self.is_current) = (FxHashSet::default(), FxHashSet::default(), true),
            Err(_) => *self = Self::default(),
        }
        outcome
    }

    fn is_stale(&self, path: &Text) -> bool {
        let is_touched = |extent: &Extent| extent.notes.cited.iter().any(|(cited, _)| self.changed.contains(cited));
        self.changed.contains(path)
            || self.stale.contains(&partition(path))
            || self.extents.get(path).is_none_or(is_touched)
    }

    fn update_sections(&mut self, sources: &Sources) -> Result<()> {
        let files = &sources.catalog.snapshot.files;
        let paths: BTreeSet<&Text> = self.extents.keys().chain(files.keys()).collect();
        let paths: Vec<(Text, bool)> = paths.into_iter().map(|path| (path.clone(), self.is_stale(path))).collect();
        let Validation { requirements, ledger, .. } = &mut self.validation;
        let mut old_requirements =
            std::mem::replace(requirements, Vec::with_capacity(sources.answers.leaf_count())).into_iter();
        let mut old_ledger = std::mem::replace(ledger, Vec::with_capacity(ledger.len())).into_iter();
        for paths in paths.chunks(SECTIONS_AT_ONCE) {
            let section = |(path, is_stale): &(Text, bool)| {
                shallflow_model::Halt::checkpoint();
                sources.catalog.file(path).filter(|_| *is_stale).map(|file| Section::of(file, sources)).transpose()
            };
            let sections: Vec<Result<Option<(Section, Origin)>>> = paths.par_iter().map(section).collect();
            for ((path, is_stale), section) in paths.iter().zip(sections) {
                let counts = self.extents.get(path).map_or((0, 0), |extent| (extent.requirements, extent.ledger));
                let (old_leaves, old_entries) =
                    (old_requirements.by_ref().take(counts.0), old_ledger.by_ref().take(counts.1));
                if !is_stale {
                    requirements.extend(old_leaves);
                    ledger.extend(old_entries);
                    continue;
                }
                let old_leaves = old_leaves.collect();
                old_entries.for_each(drop);
                if let Some(superseded) = &mut self.superseded {
                    superseded.entry(path.clone()).or_insert(old_leaves);
                }
                self.stale_definers.extend(self.extents.remove(path).into_iter().flat_map(|extent| extent.definers));
                if let Some((Section { requirements: leaves, ledger: entries, notes }, origin)) = section? {
                    let definers = sources.catalog.file(path).map(|file| reference::definers(file)).unwrap_or_default();
                    self.stale_definers.extend(definers.iter().cloned());
                    let extent = Extent { requirements: leaves.len(), ledger: entries.len(), notes, origin, definers };
                    self.extents.insert(path.clone(), extent);
                    requirements.extend(leaves);
                    ledger.extend(entries);
                }
            }
        }
        Ok(())
    }

    fn update_the_rest(&mut self, sources: &Sources) -> Result<()> {
        let uncovered: FxHashSet<Key> =
            self.extents.values().flat_map(|extent| &extent.notes.uncovered).copied().collect();
        let mut requirements = std::mem::take(&mut self.validation.requirements);
        let Validation { ledger, mut dictionary, mut crud, mut stores, .. } = std::mem::take(&mut self.validation);
        let definers = std::mem::take(&mut self.stale_definers);
        let snapshot = &sources.catalog.snapshot;
        let ((mut units, dedup, reduction), files) = rayon::join(
            || (trace::units(sources, &uncovered), trace::dedup(sources), trace::reductions(sources)),
            || {
                reference::attach_contracts(&mut requirements, snapshot);
                let users =
                    self.extents.iter().filter(|(_, it)| it.definers.iter().any(|path| definers.contains(path)));
                let users =
                    users.filter_map(|(path, it)| Some((&**sources.catalog.file(path)?, &it.notes.item_rules[..])));
                reference::update_dictionary(&mut dictionary, &definers, &Vec::from_iter(users));
                reference::files(sources.catalog)
            },
        );
        let Catalog { atlas, pieces, .. } = sources.catalog;
        let digest = atlas.digest();
        let is_rewired = self.atlas.replace(digest) != Some(digest);
        if is_rewired {
            stores = atlas.stores_with(&pieces.get_or_make(Some(feeders_key(digest)), || atlas.feeders()));
        }
        reference::update_crud(&mut crud, sources.catalog, |path| is_rewired || self.changed.contains(path));
        let partly_read = self.extents.iter().filter(|(_, extent)| extent.notes.has_unread_rest);
        units.extend(unread::units(sources, partly_read.map(|(path, _)| path)));
        self.validation = Validation {
            format_version: FORMAT_VERSION,
            id_version: ID_VERSION,
            outdated_examples: Vec::new(),
            examples: Vec::new(),
            gates: gates::gates(sources, &units, &requirements)?,
            requirements,
            units,
            functions: Vec::new(),
            chapters: Vec::new(),
            ledger,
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
            tables: tables::merged(self.extents.values().flat_map(|extent| &extent.notes.tables)),
            defects: defects::all(sources.catalog),
        };
        let stories: Vec<Arc<Story>> = self.extents.values().filter_map(|extent| extent.notes.story.clone()).collect();
        let screens = sources.catalog.in_order().flat_map(|file| &file.brief.screens);
        (self.validation.functions, self.validation.chapters) =
            shallflow_functions::compose(&self.validation, &stories, screens);
        titles::apply(&mut self.validation, sources.catalog);
        gates::excuse_versions(&mut self.validation);
        Ok(())
    }
}

fn feeders_key(atlas: u128) -> shallflow_cache::Key {
    shallflow_cache::Key::of(&("feeders", atlas))
}

fn share(parts_of_certainty: u32) -> f64 {
    f64::from(parts_of_certainty) / f64::from(shallflow_dataflows::CERTAIN)
}
