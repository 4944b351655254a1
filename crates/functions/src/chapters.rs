//! Joins the stories of one chapter's files into its functions.

use std::collections::BTreeMap;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_artifacts::functions::{Cause, Function, Lead, Start};
use shallflow_model::{EntryKind, Language, Operation, Resource, ResourceKind, Screen, Text, tidy};
use shallflow_wording::steps;

use super::estate::{Estate, File, MOST_JOBS};
use super::shelf::Shelf;
use super::tour::Tour;
use super::{causes, keys, naming};

/// One chapter. The last three are those of a [`Chapter`](shallflow_artifacts::functions::Chapter).
pub struct Told {
    /// The whole, and then its choices. What they use may have no chapter.
    pub functions: Vec<Function>,
    /// For [`Estate::key`].
    pub followed: Vec<u64>,
    pub choices: Vec<(usize, u32)>,
    pub store_words: BTreeMap<Text, Text>,
    pub causes: Vec<Cause>,
}

struct Composer<'e> {
    estate: &'e Estate<'e>,
    files: &'e [File<'e>],
    shelf: &'e Shelf<'e>,
    home: usize,
    /// The stores that the jobs which can run it name, sorted. `None` if there is no such job, or too many.
    allocated: Option<Vec<&'e Text>>,
}

impl Estate<'_> {
    /// The chapter that starts in one of [`Estate::homes`].
    pub fn tell(&self, home: usize) -> Told {
        let jobs = &self.files[home].jobs;
        let allocated = (1..=MOST_JOBS).contains(&jobs.len()).then(|| {
            let data = jobs.iter().flat_map(|job| &self.files[*job].started_by).flat_map(|entry| &entry.data);
            let mut names = Vec::from_iter(data.filter_map(|(name, _)| self.stores.named_by_a_job(name)));
            tidy(&mut names);
            names
        });
        Composer { estate: self, files: &self.files, shelf: &Shelf::new(self), home, allocated }.chapter()
    }
}

fn distinct<T: Clone + Eq + Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = FxHashSet::default();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}

fn distinct_texts<'t>(texts: impl IntoIterator<Item = &'t Text>) -> Vec<Text> {
    distinct(texts).iter().map(|text| Text::clone(text)).collect()
}

/// Each is a story's own, so its address tells it, and its text need not be read.
fn distinct_ids(ids: &[&Text]) -> Vec<Text> {
    let mut seen = FxHashSet::with_capacity_and_hasher(ids.len(), Default::default());
    let mut distinct = Vec::from_iter(ids.iter().copied().filter(|id| seen.insert(std::ptr::from_ref(*id))).cloned());
    distinct.shrink_to_fit();
    distinct
}

impl<'e> Composer<'e> {
    fn chapter(&self) -> Told {
        let home = self.home;
        let (first, mut tour) = (&self.files[home], Tour::new(self.shelf, home));
        [home].iter().chain(&first.members).for_each(|file| tour.file(*file, Vec::new()));
        let members: Vec<usize> = tour.files.iter().copied().filter(|file| self.files[*file].home == home).collect();
        // A job is known by its one program, if it has just that.
        let main = match members[..] {
            [_, program, ..] if first.is_job() && first.calls.len() == 1 => program,
            _ => home,
        };
        let screen = self.screen_of(main, &tour);
        let name = screen.and_then(|screen| naming::from_screen(screen.title.as_deref()?));
        let name = name.or_else(|| self.files[main].purpose()).or_else(|| first.purpose());
        let name = name.or_else(|| self.effect(main, &tour).filter(|_| !first.is_job()));
        let callers = first.callers.iter().map(|caller| (self.files[*caller].name(), self.files[*caller].is_job()));
        let starts = first.started_by.iter().map(|entry| (entry.kind, entry.symbol.clone()));
        // The words of its own programs come last, and so prevail.
        let own = tour.uses.iter().rev().filter(|(_, resource, _)| is_stored(resource));
        let mut own = Vec::from_iter(own.map(|&(file, resource, _)| (file, resource)));
        own.sort_by_key(|(file, ..)| self.files[*file].home == home);
        let store_words: FxHashMap<&Text, &Text> = own
            .into_iter()
            .flat_map(|(file, resource)| self.stores_of(file, resource).into_iter().map(|name| (name, &resource.words)))
            .collect();
        let store_words = store_words.into_iter().map(|(name, words)| (name.clone(), words.clone())).collect();
        let whole = Function {
            id: first.id(""),
            version_of: first.newer.map(|newer| &self.files[newer]).filter(|it| it.rule_count > 0).map(|it| it.id("")),
            files: members.iter().map(|file| self.files[*file].summary.file_path.clone()).collect(),
            name: name.map_or_else(|| first.name(), Text::from),
            trigger: match first.summary.language {
                Language::Sql => steps::CHANGE_OF_A_TABLE.into(),
                _ => steps::trigger(starts.collect(), callers.collect()).into(),
            },
            ..self.function(tour, first.is_job())
        };
        let (mut functions, mut choices) = (Vec::new(), Vec::new());
        // The dispatch of a program that is merely called on the way is no choice that a user makes.
        let position = members.iter().position(|member| *member == main).unwrap_or_default();
        for (index, block) in (0..).zip(&self.shelf.story(main).blocks) {
            let Start::Choice(choice) = &block.start else { continue };
            let (test, mut tour) = (&choice.test, Tour::new(self.shelf, home));
            tour.choice(main, index);
            // A queue or a container mostly keeps a conversation, which is not what the choice is for.
            let is_lasting =
                |it: &Resource| is_stored(it) && !matches!(it.kind, ResourceKind::Queue | ResourceKind::Container);
            let changes =
                tour.uses.iter().any(|(_, resource, operation)| is_lasting(resource) && *operation != Operation::Read);
            let labelled = |label: &str| steps::choice_name(&whole.name, label);
            let names = [
                screen.and_then(|screen| screen.option(&choice.values)).map(|label| labelled(label)),
                choice.state.as_deref().map(labelled),
                self.last_purpose(main, index),
                self.effect(main, &tour).filter(|_| changes).as_deref().map(labelled),
                choice.step.as_deref().map(labelled),
                self.last_call(main, index).map(|program| labelled(program)),
            ];
            let name =
                names.into_iter().flatten().find(|name| functions.iter().all(|other: &Function| *other.name != *name));
            functions.push(Function {
                id: self.files[main].id(&choice_key(&tour)),
                name: name.unwrap_or_else(|| labelled(&steps::when(test))).into(),
                trigger: steps::choice_trigger(&whole.trigger, test).into(),
                part_of: Some(whole.id.clone()),
                ..self.function(tour, false)
            });
            choices.push((position, index));
        }
        functions.insert(0, whole);
        let causes = distinct(members.iter().flat_map(|file| causes::of(self.shelf, *file)));
        let followed = self.shelf.opened().into_iter().map(|file| keys::mark(&self.files[file])).collect();
        Told { functions, followed, choices, store_words, causes }
    }

    /// The last program that a block calls itself. An inquiry often comes before the work that a choice is for.
    fn last_call(&self, file: usize, block: u32) -> Option<&Text> {
        let mut last = None;
        self.shelf.story(file).blocks[block as usize].lines.iter().for_each(|line| {
            line.visit(&mut |inner| {
                let calls =
                    inner.reach.0.iter().filter_map(|lead| if let Lead::Call(call) = lead { Some(call) } else { None });
                last = calls.rev().find(|call| call.returns).or(last);
            });
        });
        Some(&last?.program)
    }

    fn last_purpose(&self, file: usize, block: u32) -> Option<String> {
        let (own, name) = (&self.files[file], self.last_call(file, block)?);
        self.files[*own.callees(name).first()?].purpose()
    }

    /// What it does to the data that its subsystem is named for; or else its first change, or its first reading.
    fn effect(&self, file: usize, tour: &Tour) -> Option<String> {
        let subject = self.files[file].subsystem.and_then(|name| name.split(' ').next()).map(str::to_lowercase);
        let stored = tour.uses.iter().filter(|(_, resource, _)| is_stored(resource));
        let (_, resource, operation) = stored.min_by_key(|(_, resource, operation)| {
            let is_main = subject.as_ref().is_some_and(|subject| resource.words.to_lowercase().contains(subject));
            (!is_main, *operation == Operation::Read)
        })?;
        Some(steps::effect(*operation, &resource.words))
    }

    /// A program that several jobs run may have several stores under one name. In a job's chapter, and in that of
    /// another program, it has those of the jobs that can run the chapter. Where they are not known, the name stands.
    fn stores_of(&self, file: usize, resource: &'e Resource) -> Vec<&'e Text> {
        let own = &self.files[file];
        let names = self.estate.stores.named_by_a_program(&own.summary.file_path, &resource.name);
        let is_told_here = own.home == self.home && !self.files[self.home].is_job();
        let names = match &self.allocated {
            _ if names.len() <= 1 || is_told_here => names.to_vec(),
            Some(allocated) => allocated.iter().copied().filter(|name| names.binary_search(name).is_ok()).collect(),
            None if names.len() <= MOST_JOBS => names.to_vec(),
            None => Vec::new(),
        };
        if names.is_empty() { vec![&resource.name] } else { names }
    }

    /// The first screen that a file itself sends or receives.
    fn screen_of(&self, file: usize, tour: &Tour) -> Option<&'e Screen> {
        let mut maps =
            tour.uses.iter().filter(|(user, resource, _)| *user == file && resource.kind == ResourceKind::Map);
        maps.find_map(|(_, map, _)| self.estate.screens.get(&map.name).copied().flatten())
    }

    /// A job's data is what its steps name, and a program's is what its lines use.
    fn function(&self, tour: Tour<'e>, is_job: bool) -> Function {
        let first = &self.files[self.home];
        let stored = |is_wanted: fn(Operation) -> bool| -> Vec<Text> {
            if is_job {
                let data = first
                    .started_by
                    .iter()
                    .filter(|entry| entry.kind != EntryKind::JobStep)
                    .flat_map(|entry| &entry.data);
                return distinct_texts(
                    data.filter(|(_, operation)| is_wanted(*operation))
                        .filter_map(|(name, _)| self.estate.stores.named_by_a_job(name)),
                );
            }
            let used = tour.uses.iter().filter(|(_, resource, operation)| is_stored(resource) && is_wanted(*operation));
            let used = distinct(used.map(|&(file, resource, _)| (file, resource)));
            distinct_texts(used.into_iter().flat_map(|(file, resource)| self.stores_of(file, resource)))
        };
        let programs =
            tour.files.iter().filter(|file| !self.files[**file].is_job()).map(|file| self.files[*file].name());
        Function {
            file_path: first.summary.file_path.clone(),
            programs: programs.collect(),
            takes: distinct_texts(tour.takes),
            gives: distinct_texts(tour.gives),
            reads: stored(|operation| operation == Operation::Read),
            changes: stored(|operation| operation != Operation::Read),
            uses: distinct(&tour.others).into_iter().map(|other| self.files[*other].id("")).collect(),
            refusals: distinct_ids(&tour.refusals).into(),
            requirements: distinct_ids(&tour.requirements).into(),
            ..Function::default()
        }
    }
}

fn is_stored(resource: &Resource) -> bool {
    resource.kind != ResourceKind::Map && !resource.name.is_empty()
}

/// A choice is known by its first requirement, whose id rests on the choice's test.
fn choice_key(tour: &Tour) -> Text {
    tour.requirements.first().map_or_else(|| "choice".into(), |id| Text::clone(id))
}
