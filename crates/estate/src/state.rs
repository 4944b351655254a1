//! What is known of an estate, and how a change runs through it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_model::{
    EntryPoint, Name, Namespace, NodeKey, Result, ScheduledJob, Skipped, Snapshot, SourceFile, Text, given_file,
};
use shallflow_source::{self as source, Kind};

use super::archive::{self, Archive, Surroundings};
use super::ims::Catalogue;
use super::link::Definitions;
use super::load::Loaded;
use super::lookup::{Dependents, Lookup};
use super::members::{Member, Members};
use super::read::{Readers, Screens, Unit};
use super::share::{Peers, Scene};
use super::summary::Summaries;
use super::{entry_points, schedule};
use crate::languages::Workspace;

pub struct State {
    pub readers: Readers,
    pub workspace: Workspace,
    pub archive: Option<Archive>,
    pub peers: Option<Arc<dyn Peers>>,
    /// How many programs the last update had to read.
    pub programs_read: usize,
    /// The texts that the workspace was given.
    modern: BTreeMap<Text, Text>,
    skipped: BTreeMap<Text, Skipped>,
    members: Members,
    units: BTreeMap<Text, Unit>,
    /// Those of the units. What spans files is given these, and no body.
    pub summaries: Summaries,
    /// How many units took in each member.
    inclusions: FxHashMap<Text, u32>,
    /// The units whose reading looked up each name, and those whose links do.
    readers_of: Dependents,
    referrers: Dependents,
    screens: Screens,
    ims: Catalogue,
    definitions: Definitions,
    files: BTreeMap<Text, Arc<SourceFile>>,
    entry_points: Vec<Arc<EntryPoint>>,
    contracts: entry_points::Known,
    schedule: Arc<[ScheduledJob]>,
}

/// What one update has changed so far.
#[derive(Default)]
struct Changes {
    /// The members that were written or removed.
    written: BTreeSet<Text>,
    lookups: FxHashSet<Lookup>,
    /// The members that were read again or dropped.
    read: BTreeSet<Text>,
    /// The members that were taken in or let go.
    included: BTreeSet<Text>,
    names: FxHashSet<Name>,
    /// A summary has changed in more than what its programs call and use.
    is_rewired: bool,
    /// The programs of the other summaries that have changed.
    programs: FxHashSet<NodeKey>,
    /// After the first update, what is due to be read is new to the archive too.
    is_first: bool,
}

impl State {
    pub fn new(readers: Readers, workspace: Workspace) -> Self {
        Self {
            readers,
            workspace,
            archive: None,
            peers: None,
            programs_read: 0,
            modern: BTreeMap::new(),
            skipped: BTreeMap::new(),
            members: Members::default(),
            units: BTreeMap::new(),
            summaries: Summaries::new(),
            inclusions: FxHashMap::default(),
            readers_of: Dependents::default(),
            referrers: Dependents::default(),
            screens: Screens::default(),
            ims: Catalogue::default(),
            definitions: Definitions::default(),
            files: BTreeMap::new(),
            entry_points: Vec::new(),
            contracts: entry_points::Known::default(),
            schedule: Arc::default(),
        }
    }

    /// Those of the files, without the members inside them.
    pub fn paths(&self) -> impl Iterator<Item = &Text> {
        self.members
            .by_path
            .keys()
            .filter(|path| given_file(path).len() == path.len())
            .chain(self.modern.keys())
            .chain(self.skipped.keys())
    }

    /// Whether a file is already known just as it was loaded.
    pub fn holds(&self, path: &str, loaded: &Loaded) -> bool {
        match loaded {
            Loaded::Member(member) => self.members.by_path.get(path).is_some_and(|known| **known == *member),
            Loaded::Modern(text) => self.modern.get(path) == Some(text),
            Loaded::Skipped(skipped) => self.skipped.get(path) == Some(skipped),
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        let mut files = self.files.clone();
        files.extend(self.workspace.files().map(|file| (file.path.clone(), file.clone())));
        let unread = self.members.by_path.values().filter(|member| !member.is_library && !self.is_source(member));
        let mut skipped: Vec<Skipped> = unread.map(|member| member.skipped()).collect();
        skipped.extend(self.skipped.values().chain(self.workspace.skipped()).cloned());
        skipped.extend(self.units.iter().filter_map(|(path, unit)| {
            let reason = format!("a listing of {}, which is read instead", unit.superseded_by.as_ref()?);
            Some(Skipped { reason, ..self.members.by_path[path].skipped() })
        }));
        skipped.sort();
        Snapshot {
            files,
            entry_points: self.entry_points.iter().chain(self.workspace.entry_points()).cloned().collect(),
            schedule: self.schedule.clone(),
            skipped,
        }
    }

    /// `None` removes a file.
    pub fn update(&mut self, files: Vec<(Text, Option<Loaded>)>) {
        self.programs_read = 0;
        let is_first = self.units.is_empty();
        let mut changes = Changes { is_first, ..self.store(files) };
        let lines = self.members.by_path.values().map(|member| member.line_count as usize).sum();
        self.archive.iter().flat_map(Archive::stowages).for_each(|stowage| stowage.expect(lines));
        // Programs come after maps, whose labels they use, and before the members that count only when included.
        self.read_stale(&mut changes, |member| member.kind != Kind::Cobol);
        self.read_stale(&mut changes, |member| member.kind == Kind::Cobol);
        // A procedure that is no longer called is read again, and then takes in control cards of its own.
        while self.read_included(&mut changes) {}
        for member in changes.included.iter().filter_map(|path| self.members.by_path.get(path)) {
            member.forget_words();
        }
        self.link(&changes);
        if changes.is_rewired {
            self.schedule = schedule::link(&self.summaries, &self.definitions).into();
            self.contracts = entry_points::Known::default();
        }
        if changes.is_rewired || !changes.programs.is_empty() {
            self.contracts.forget(&changes.programs);
            self.entry_points = entry_points::find(&self.summaries, &self.definitions, &mut self.contracts);
        }
    }

    pub fn program_count(&self) -> usize {
        self.members.by_path.values().filter(|member| archive::is_kept(member)).count()
    }

    pub fn save(&mut self) -> Result<()> {
        let Some(archive) = &mut self.archive else { return Ok(()) };
        let units = self.units.iter().map(|(path, unit)| (&*self.members.by_path[path], unit)).collect();
        archive.save(units, &Surroundings::new(&self.members, &self.screens, &self.ims))
    }

    pub fn entry_points_at(&self, programs: &[NodeKey]) -> Vec<EntryPoint> {
        entry_points::at(programs, &self.summaries, &self.definitions)
    }

    fn is_source(&self, member: &Member) -> bool {
        member.stands_alone() || self.inclusions.contains_key(&member.path)
    }

    /// A procedure or a deck of definitions is read in another way once a job takes it in.
    fn is_included(&self, member: &Member) -> bool {
        (matches!(member.kind, Kind::Jcl | Kind::Csd | Kind::Sql | Kind::Bms) || member.is_headless)
            && self.inclusions.contains_key(&member.path)
    }

    fn store(&mut self, files: Vec<(Text, Option<Loaded>)>) -> Changes {
        let mut changes = Changes::default();
        let (mut modern, mut removed) = (Vec::new(), Vec::new());
        for (path, loaded) in files {
            if loaded.as_ref().is_some_and(|loaded| self.holds(&path, loaded)) {
                continue;
            }
            self.skipped.remove(&path);
            if self.modern.remove(&path).is_some() && !matches!(loaded, Some(Loaded::Modern(_))) {
                removed.push(path.clone());
            }
            let old = self.members.remove(&path);
            changes.note_file(old.as_deref(), if let Some(Loaded::Member(new)) = &loaded { Some(new) } else { None });
            match loaded {
                Some(Loaded::Member(member)) => self.members.insert(member),
                Some(Loaded::Modern(text)) => modern.push((path, text)),
                Some(Loaded::Skipped(skipped)) => drop(self.skipped.insert(path, skipped)),
                None => {}
            }
        }
        if !modern.is_empty() || !removed.is_empty() {
            self.modern.extend(modern.iter().cloned());
            self.workspace.update(modern, &removed);
        }
        for path in changes.written.clone() {
            if !self.members.by_path.get(&path).is_some_and(|member| member.stands_alone()) {
                self.set_unit(path, None, &mut changes);
            }
        }
        changes
    }

    fn read_stale(&mut self, changes: &mut Changes, is_due: impl Fn(&Member) -> bool) {
        let affected = changes.lookups.iter().flat_map(|lookup| self.readers_of.of(*lookup));
        let paths: BTreeSet<&Text> = changes.written.iter().chain(affected).collect();
        let members = paths.into_iter().filter_map(|path| self.members.by_path.get(path));
        let due = members.filter(|member| member.stands_alone() && is_due(member)).cloned().collect();
        self.read(due, changes);
    }

    /// Returns whether it read anything.
    fn read_included(&mut self, changes: &mut Changes) -> bool {
        let mut due = Vec::new();
        for path in &changes.included | &changes.written {
            match self.members.by_path.get(&path).cloned() {
                Some(member) if !self.is_source(&member) => self.set_unit(path, None, changes),
                Some(member)
                    if self.units.get(&path).is_none_or(|unit| unit.is_included != self.is_included(&member)) =>
                {
                    due.push(member);
                }
                _ => {}
            }
        }
        let is_any_due = !due.is_empty();
        self.read(due, changes);
        is_any_due
    }

    fn read(&mut self, mut members: Vec<Arc<Member>>, changes: &mut Changes) {
        let mut units: Vec<(Text, Unit)> = Vec::new();
        let has_programs = members.iter().any(|member| archive::is_kept(member));
        if let Some(archive) = self.archive.as_mut().filter(|_| changes.is_first && has_programs) {
            let mut loaded =
                archive.load(&members, &Surroundings::new(&self.members, &self.screens, &self.ims)).into_iter();
            members
                .retain(|member| loaded.next().flatten().map(|unit| units.push((member.path.clone(), unit))).is_none());
        }
        self.programs_read += members.iter().filter(|member| archive::is_kept(member)).count();
        // The largest go first, so that none is left to run alone at the end.
        members.sort_by_key(|member| std::cmp::Reverse(member.line_count));
        let scene = Scene { readers: &self.readers, members: &self.members, screens: &self.screens, ims: &self.ims };
        let read = |member: &Arc<Member>, elsewhere: Option<Unit>| {
            shallflow_model::Halt::checkpoint();
            let here = || self.readers.read(member, self.is_included(member), &self.members, &self.screens, &self.ims);
            let mut unit = elsewhere.unwrap_or_else(here);
            self.archive.iter().for_each(|archive| archive.stream(member, &mut unit));
            (member.path.clone(), unit)
        };
        match self.peers.as_deref().filter(|_| has_programs) {
            Some(peers) => units.extend(scene.share(&members, peers, read)),
            None => units.par_extend(members.iter().par_bridge().map(|member| read(member, None))),
        }
        shallflow_model::Halt::checkpoint();
        for (path, unit) in units {
            self.set_unit(path, Some(unit), changes);
        }
    }

    fn set_unit(&mut self, path: Text, mut new: Option<Unit>, changes: &mut Changes) {
        let old = self.units.remove(&path);
        let pair = old.as_ref().zip(new.as_mut());
        match pair.as_ref().map(|(old, new)| (&old.summary, &new.summary)) {
            Some((old, new)) if old == new => {}
            Some((old, new)) if old.definitions == new.definitions && old.wiring == new.wiring => {
                changes.programs.extend(old.programs.iter().chain(&new.programs).map(|program| program.node));
            }
            Some(_) => changes.is_rewired = true,
            None => {
                changes.is_rewired |=
                    old.is_some() || changes.written.contains(&path) || changes.included.contains(&path)
            }
        }
        let same_ims = pair.as_ref().is_some_and(|(old, new)| old.summary.wiring.ims == new.summary.wiring.ims);
        let (same_names, same_maps) = pair.map_or((false, false), |(old, new)| {
            if old.body == new.body {
                new.body = old.body.clone();
            }
            (old.summary.definitions == new.summary.definitions, old.summary.wiring.maps == new.summary.wiring.maps)
        });
        for unit in old.iter().chain(&new) {
            changes.names.extend(unit.summary.definitions.iter().filter(|_| !same_names).map(|(name, _)| name.clone()));
            changes
                .lookups
                .extend(unit.summary.wiring.maps.iter().filter(|_| !same_maps).map(|(name, _)| Lookup::map(name)));
            changes
                .lookups
                .extend(unit.summary.wiring.ims.iter().filter(|_| !same_ims).map(|(name, _)| Catalogue::lookup(name)));
            changes.included.extend(unit.included.iter().cloned());
        }
        if let Some(old) = old {
            self.forget(&path, &old);
        }
        if let Some(new) = new {
            self.learn(&path, new);
        }
        changes.read.insert(path);
    }

    fn learn(&mut self, path: &Text, unit: Unit) {
        self.definitions.add(path, &unit.summary);
        self.readers_of.add(path, unit.lookups.iter().copied());
        self.ims.add(path, &unit.summary.wiring.ims);
        self.referrers.add(path, unit.summary.targets());
        for (name, labels) in &unit.summary.wiring.maps {
            self.screens.entry(name.clone()).or_default().insert(path.clone(), labels.clone());
        }
        for included in &unit.included {
            *self.inclusions.entry(included.clone()).or_default() += 1;
        }
        self.summaries.insert(path.clone(), unit.summary.clone());
        self.units.insert(path.clone(), unit);
    }

    fn forget(&mut self, path: &Text, unit: &Unit) {
        self.summaries.remove(path);
        self.definitions.remove(path, &unit.summary);
        self.readers_of.remove(path, unit.lookups.iter().copied());
        self.ims.remove(path, &unit.summary.wiring.ims);
        self.referrers.remove(path, unit.summary.targets());
        for (name, _) in &unit.summary.wiring.maps {
            if self.screens.get_mut(name).is_some_and(|files| files.remove(path).is_some() && files.is_empty()) {
                self.screens.remove(name);
            }
        }
        for included in &unit.included {
            match self.inclusions.get_mut(included) {
                Some(count @ 2..) => *count -= 1,
                _ => drop(self.inclusions.remove(included)),
            }
        }
    }

    fn link(&mut self, changes: &Changes) {
        let referrers = changes.names.iter().flat_map(|name| self.referrers.of(Lookup::of(name)));
        let paths: BTreeSet<&Text> = changes.read.iter().chain(referrers).collect();
        let shown = |path: &Text| self.units.get_key_value(path).filter(|(_, unit)| unit.superseded_by.is_none());
        let due: Vec<_> = paths.into_iter().filter_map(shown).collect();
        let gone: Vec<&Text> = changes.read.iter().filter(|path| shown(path).is_none()).collect();
        let linked: Vec<SourceFile> =
            due.into_par_iter().map(|(path, unit)| self.linked(&self.members.by_path[path], unit)).collect();
        for file in linked {
            if self.files.get(&file.path).is_none_or(|known| **known != file) {
                self.files.insert(file.path.clone(), Arc::new(file));
            }
        }
        for path in gone {
            self.files.remove(path);
        }
    }

    fn linked(&self, member: &Member, unit: &Unit) -> SourceFile {
        let links = self.definitions.link(&member.path, &unit.body.references, &self.members);
        SourceFile {
            path: member.path.clone(),
            language: member.kind.language(),
            text: member.text.clone().unwrap_or_default(),
            line_count: member.line_count,
            reading: unit.body.clone(),
            links: links.edges,
            unresolved: links.unresolved,
            gaps: links.gaps,
        }
    }
}

impl Changes {
    /// Of the members inside a file, only those that differ count.
    fn note_file(&mut self, old: Option<&Member>, new: Option<&Member>) {
        for (one, other) in [(old, new), (new, old)] {
            let Some(one) = one else { continue };
            self.note(one);
            let others: FxHashMap<_, _> =
                other.iter().flat_map(|other| &other.parts).map(|part| (&part.path, part)).collect();
            one.parts.iter().filter(|part| others.get(&part.path) != Some(part)).for_each(|part| self.note(part));
        }
    }

    fn note(&mut self, member: &Member) {
        let name = source::member_name(&member.path);
        self.written.insert(member.path.clone());
        self.lookups.insert(Lookup::member(&name));
        // A call to a program that is not read is explained by its file.
        if matches!(member.kind, Kind::Unread(_)) {
            self.names.insert(Name { space: Namespace::Program, text: name.into() });
        }
    }
}
