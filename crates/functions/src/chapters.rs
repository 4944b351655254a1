//! Joins the files' stories into chapters and functions.
//!
//! A program belongs to its callers' chapter if they all have the same one. Any other has a chapter of its own.

use std::hash::Hash;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_artifacts::functions::{Chapter, Function, Lead, Line, Start, Story};
use shallflow_artifacts::validation::{Class, EntryPoint, FileSummary, Requirement, Validation};
use shallflow_dataflows::Encoding;
use shallflow_model::{EntryKind, Language, Operation, Resource, ResourceKind, Screen, Text};
use shallflow_wording::steps;

use super::stores::Stores;
use super::tour::Tour;
use super::{causes, families, naming};

/// A called program with more business rules than this is a chapter of its own, however few call it.
const MAX_RULES_OF_A_PART: usize = 40;

pub struct Estate<'a> {
    pub files: Vec<File<'a>>,
    stores: Stores<'a>,
    /// The name of each file's subsystem.
    subsystems: FxHashMap<&'a Text, &'a Text>,
    /// By the name of the map. `None` for a name that different screens have.
    screens: FxHashMap<&'a Text, Option<&'a Screen>>,
}

pub struct File<'a> {
    summary: &'a FileSummary,
    pub story: &'a Arc<Story>,
    pub requirements: &'a [Requirement],
    pub rule_count: usize,
    pub is_cobol: bool,
    pub calls: Vec<usize>,
    /// The same by each of their names, in capitals.
    calls_by_name: FxHashMap<String, Vec<usize>>,
    callers: Vec<usize>,
    /// Its own entry points, and the transactions that start it.
    started_by: Vec<&'a EntryPoint>,
    /// The first file of its chapter.
    pub home: usize,
}

impl File<'_> {
    /// Those by which it can be called.
    fn names(&self) -> impl Iterator<Item = &str> {
        let member = self.summary.file_path.rsplit('/').next().and_then(|name| name.split('.').next());
        self.summary.programs.iter().map(|name| &**name).chain(member)
    }

    fn defines(&self, program: &str) -> bool {
        self.names().any(|name| name.eq_ignore_ascii_case(program))
    }

    /// Those of the files that it calls that define a program.
    pub fn callees(&self, program: &str) -> &[usize] {
        self.calls_by_name.get(&program.to_ascii_uppercase()).map_or(&[], |files| files)
    }

    pub fn is_online(&self) -> bool {
        self.story.has_screen || self.started_by.iter().any(|entry| entry.kind == EntryKind::Transaction)
    }

    pub fn name(&self) -> Text {
        let path = &self.summary.file_path;
        let file_name = path.rsplit('/').next().unwrap_or(path);
        let member = file_name.split('.').next().unwrap_or(file_name);
        match &self.summary.programs[..] {
            [only] => only.clone(),
            several => several
                .iter()
                .find(|name| name.eq_ignore_ascii_case(member))
                .cloned()
                .unwrap_or_else(|| file_name.into()),
        }
    }

    /// The id by which a refusal is known.
    pub fn first_rule(&self, refusal: &Line) -> Option<Text> {
        let mut first = None;
        refusal.visit(&mut |inner| first = first.or(inner.rules.first()));
        Some(self.requirements[*first? as usize].id.clone())
    }

    fn purpose(&self) -> Option<String> {
        naming::from_comment(self.summary.description.as_deref()?)
    }

    fn is_job(&self) -> bool {
        self.summary.language == Language::Jcl
    }

    fn id(&self, choice: &str) -> Text {
        let hash = Encoding::default().text(&self.summary.file_path).text(choice).finish();
        let name: String =
            self.name().chars().filter(|letter| letter.is_ascii_alphanumeric() || *letter == '-').take(30).collect();
        format!("{name}-F{:012x}", hash >> 16).into()
    }
}

/// `stories` are those of the files with procedures, in the order of their paths.
pub fn compose<'a>(
    validation: &'a Validation,
    stories: &'a [Arc<Story>],
    screens: impl Iterator<Item = &'a Screen>,
) -> (Vec<Function>, Vec<Chapter>) {
    let mut estate = Estate::new(validation, stories);
    for screen in screens {
        let known = estate.screens.entry(&screen.map).or_insert(Some(screen));
        *known = known.filter(|known| *known == screen);
    }
    let newer = families::successors(&estate.files, &|file| estate.screen_title(file));
    estate.find_homes(&newer);
    let mut members: Vec<Vec<usize>> = vec![Vec::new(); estate.files.len()];
    estate.files.iter().enumerate().for_each(|(index, file)| members[file.home].push(index));
    let has_rules = |members: &Vec<usize>| members.iter().any(|file| estate.files[*file].rule_count > 0);
    let homes =
        members.par_iter().enumerate().filter(|(home, members)| has_rules(members) || estate.files[*home].is_job());
    let told: Vec<_> = homes.map(|(home, members)| estate.chapter(home, members, newer[home])).collect();
    let (mut functions, mut chapters) = (Vec::new(), Vec::new());
    for (own, chapter) in told {
        chapters.push(Chapter { function: functions.len(), ..chapter });
        functions.extend(own);
    }
    let known: FxHashSet<Text> = functions.iter().map(|function| function.id.clone()).collect();
    functions.iter_mut().for_each(|function| function.uses.retain(|id| known.contains(id)));
    (functions, chapters)
}

fn distinct<T: Clone + Eq + Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let items = Vec::from_iter(items);
    let mut seen = FxHashSet::with_capacity_and_hasher(items.len(), Default::default());
    items.iter().filter(|item| seen.insert(*item)).cloned().collect()
}

/// Each is a requirement's own, so its address tells it, and its text need not be read.
fn distinct_ids(ids: &[&Text]) -> Vec<Text> {
    let mut seen = FxHashSet::with_capacity_and_hasher(ids.len(), Default::default());
    let mut distinct = Vec::from_iter(ids.iter().copied().filter(|id| seen.insert(std::ptr::from_ref(*id))).cloned());
    distinct.shrink_to_fit();
    distinct
}

impl<'a> Estate<'a> {
    fn new(validation: &'a Validation, stories: &'a [Arc<Story>]) -> Self {
        let summaries: FxHashMap<&Text, &FileSummary> =
            validation.files.iter().map(|file| (&file.file_path, file)).collect();
        let by_file = validation.requirements.chunk_by(|one, next| one.file_path == next.file_path);
        let requirements: FxHashMap<&Text, &[Requirement]> = by_file.map(|own| (&own[0].file_path, own)).collect();
        let index: FxHashMap<&Text, usize> = stories.iter().map(|story| &story.file_path).zip(0..).collect();
        let file = |(home, story): (usize, &'a Arc<Story>)| {
            let (summary, requirements) =
                (summaries[&story.file_path], requirements.get(&story.file_path).copied().unwrap_or_default());
            File {
                summary,
                story,
                requirements,
                rule_count: requirements.iter().filter(|rule| rule.class == Class::Business).count(),
                is_cobol: summary.language == Language::Cobol,
                calls: summary.calls.iter().filter_map(|path| index.get(path).copied()).collect(),
                calls_by_name: FxHashMap::default(),
                callers: Vec::new(),
                started_by: Vec::new(),
                home,
            }
        };
        let mut files: Vec<File> = stories.iter().enumerate().map(file).collect();
        // A job that loads CICS definitions names programs that it does not run.
        let mut runs = FxHashMap::<&Text, Vec<&Text>>::default();
        for entry in validation.entry_points.iter().filter(|entry| entry.kind != EntryKind::Transaction) {
            runs.entry(&entry.file_path).or_default().extend(&entry.runs);
        }
        for caller in 0..files.len() {
            let run = runs.get(&files[caller].summary.file_path).map_or(&[][..], |run| run);
            // Nor does a program call that job when it starts one of those transactions.
            let is_called = |callee: &usize| match files[caller].is_job() {
                true => run.iter().any(|name| files[*callee].defines(name)),
                false => !files[*callee].is_job(),
            };
            files[caller].calls = files[caller].calls.iter().copied().filter(is_called).collect();
            for callee in files[caller].calls.clone() {
                files[callee].callers.push(caller);
                for name in distinct(files[callee].names().map(str::to_ascii_uppercase)) {
                    files[caller].calls_by_name.entry(name).or_default().push(callee);
                }
            }
        }
        for entry in &validation.entry_points {
            let started: Vec<usize> = match (entry.kind, summaries.get(&entry.file_path)) {
                (EntryKind::Transaction, Some(definitions)) => {
                    let wired = definitions.calls.iter().filter_map(|path| index.get(path).copied());
                    wired.filter(|file| entry.runs.iter().any(|name| files[*file].defines(name))).collect()
                }
                _ => Vec::from_iter(index.get(&entry.file_path).copied()),
            };
            started.into_iter().for_each(|file| files[file].started_by.push(entry));
        }
        let subsystems = validation
            .subsystems
            .iter()
            .flat_map(|subsystem| subsystem.files.iter().map(|path| (path, &subsystem.name)));
        Self { files, stores: Stores::new(validation), subsystems: subsystems.collect(), screens: FxHashMap::default() }
    }

    /// Callers come first. The programs of a ring are never all reached, and keep their own chapters, as versions do.
    fn find_homes(&mut self, newer: &[Option<usize>]) {
        let versions: FxHashSet<usize> =
            newer.iter().enumerate().filter_map(|(older, newer)| Some([older, (*newer)?])).flatten().collect();
        let is_root = |file: &File| !file.is_cobol || file.callers.is_empty() || !file.started_by.is_empty();
        let mut waiting: Vec<usize> =
            self.files.iter().map(|file| if is_root(file) { 0 } else { file.callers.len() }).collect();
        let mut pending: Vec<usize> = (0..self.files.len()).filter(|file| waiting[*file] == 0).collect();
        while let Some(caller) = pending.pop() {
            for callee in self.files[caller].calls.clone() {
                let Some(left) = waiting[callee].checked_sub(1) else { continue };
                waiting[callee] = left;
                if left == 0 {
                    let (file, home) = (&self.files[callee], self.files[caller].home);
                    let is_small = file.rule_count <= MAX_RULES_OF_A_PART || self.files[caller].is_job();
                    // What has a screen of its own is something that a user does.
                    if is_small
                        && !file.story.has_screen
                        && !versions.contains(&callee)
                        && file.callers.iter().all(|other| self.files[*other].home == home)
                    {
                        self.files[callee].home = home;
                    }
                    pending.push(callee);
                }
            }
        }
    }

    fn chapter(&self, home: usize, members: &[usize], newer: Option<usize>) -> (Vec<Function>, Chapter) {
        let (first, mut tour) = (&self.files[home], Tour::new(self, home));
        [home].iter().chain(members).for_each(|file| tour.file(*file, Vec::new()));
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
        let mut own = Vec::from_iter(tour.uses.iter().rev().filter(|(_, resource, _)| is_stored(resource)));
        own.sort_by_key(|(file, ..)| self.files[*file].home == home);
        let store_words: FxHashMap<&Text, &Text> = own
            .into_iter()
            .flat_map(|(file, resource, _)| {
                self.stores_of(home, *file, resource).into_iter().map(|name| (name, &resource.words))
            })
            .collect();
        let store_words = store_words.into_iter().map(|(name, words)| (name.clone(), words.clone())).collect();
        let whole = Function {
            id: first.id(""),
            version_of: newer.filter(|newer| self.files[*newer].rule_count > 0).map(|newer| self.files[newer].id("")),
            name: name.map_or_else(|| first.name(), Text::from),
            trigger: match first.summary.language {
                Language::Sql => steps::CHANGE_OF_A_TABLE.into(),
                _ => steps::trigger(starts.collect(), callers.collect()).into(),
            },
            ..self.function(home, tour, first.is_job())
        };
        let (mut functions, mut choices) = (Vec::new(), Vec::new());
        // The dispatch of a program that is merely called on the way is no choice that a user makes.
        let position = members.iter().position(|member| *member == main).unwrap_or_default();
        for (index, block) in (0..).zip(&self.files[main].story.blocks) {
            let Start::Choice(choice) = &block.start else { continue };
            let (test, mut tour) = (&choice.test, Tour::new(self, home));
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
                ..self.function(home, tour, false)
            });
            choices.push((position, index));
        }
        functions.insert(0, whole);
        let causes = distinct(members.iter().flat_map(|file| causes::of(self, *file)));
        let stories = members.into_iter().map(|file| self.files[file].story.clone()).collect();
        (functions, Chapter { function: 0, stories, choices, store_words, causes })
    }

    /// The last program that a block calls itself. An inquiry often comes before the work that a choice is for.
    fn last_call(&self, file: usize, block: u32) -> Option<&Text> {
        let (own, mut last) = (&self.files[file], None);
        own.story.blocks[block as usize].lines.iter().for_each(|line| {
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
        let subject = self
            .subsystems
            .get(&self.files[file].summary.file_path)
            .and_then(|name| name.split(' ').next())
            .map(|word| word.to_lowercase());
        let stored = tour.uses.iter().filter(|(_, resource, _)| is_stored(resource));
        let (_, resource, operation) = stored.min_by_key(|(_, resource, operation)| {
            let is_main = subject.as_ref().is_some_and(|subject| resource.words.to_lowercase().contains(subject));
            (!is_main, *operation == Operation::Read)
        })?;
        Some(steps::effect(*operation, &resource.words))
    }

    /// A program that several jobs run may have several stores under one name. In a job's chapter it has that job's.
    fn stores_of(&self, home: usize, file: usize, resource: &'a Resource) -> Vec<&'a Text> {
        let mut names = self.stores.named_by_a_program(&self.files[file].summary.file_path, &resource.name);
        if names.len() > 1 && self.files[home].is_job() {
            let named = self.files[home].started_by.iter().flat_map(|entry| &entry.data);
            let named: FxHashSet<Text> = named.filter_map(|(name, _)| self.stores.named_by_a_job(name)).collect();
            names.retain(|name| named.contains(*name));
        }
        names
    }

    fn screen_title(&self, file: &File) -> Option<&'a Text> {
        let mut title = None;
        for line in file.story.blocks.iter().filter(|_| file.story.has_screen).flat_map(|block| &block.lines) {
            line.visit(&mut |inner| {
                title = title.or(inner.reach.0.iter().find_map(|lead| match lead {
                    Lead::Use(map, _) if map.kind == ResourceKind::Map => {
                        self.screens.get(&map.name).copied()??.title.as_ref()
                    }
                    _ => None,
                }));
            });
        }
        title
    }

    /// The first screen that a file itself sends or receives.
    fn screen_of(&self, file: usize, tour: &Tour) -> Option<&'a Screen> {
        let mut maps =
            tour.uses.iter().filter(|(user, resource, _)| *user == file && resource.kind == ResourceKind::Map);
        maps.find_map(|(_, map, _)| self.screens.get(&map.name).copied().flatten())
    }

    /// A job's data is what its steps name, and a program's is what its lines use.
    fn function(&self, home: usize, tour: Tour<'_, 'a>, is_job: bool) -> Function {
        let first = &self.files[home];
        let stored = |is_wanted: fn(Operation) -> bool| -> Vec<Text> {
            if is_job {
                let data = first
                    .started_by
                    .iter()
                    .filter(|entry| entry.kind != EntryKind::JobStep)
                    .flat_map(|entry| &entry.data);
                return distinct(
                    data.filter(|(_, operation)| is_wanted(*operation))
                        .filter_map(|(name, _)| self.stores.named_by_a_job(name)),
                );
            }
            let used = tour.uses.iter().filter(|(_, resource, operation)| is_stored(resource) && is_wanted(*operation));
            distinct(used.flat_map(|(file, resource, _)| self.stores_of(home, *file, resource)))
                .into_iter()
                .cloned()
                .collect()
        };
        let programs =
            tour.files.iter().filter(|file| !self.files[**file].is_job()).map(|file| self.files[*file].name());
        Function {
            file_path: first.summary.file_path.clone(),
            programs: programs.collect(),
            takes: distinct(tour.takes.iter().copied().cloned()),
            gives: distinct(tour.gives.iter().copied().cloned()),
            reads: stored(|operation| operation == Operation::Read),
            changes: stored(|operation| operation != Operation::Read),
            uses: distinct(tour.others.iter().map(|other| self.files[*other].id(""))),
            refusals: distinct(tour.refusals),
            requirements: distinct_ids(&tour.requirements),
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
