//! The answer to "where does it come from?" and "what does a change reach?".

use std::hash::Hash;

use rustc_hash::FxHashSet;
use serde::Serialize;
use shallflow_model::flow::{Bytes, End, Medium, NONE, Origin};
use shallflow_model::{Error, ErrorKind, Result, Text};

use crate::Atlas;
use crate::file::File;
use crate::subject::Subject;
use crate::tree::{self, Kind, Step};
use crate::walk::{At, Direction, Walk};
use crate::widen::{self, Widening};

/// A walk stops at this many states, and its answer says so.
const MOST_STATES: usize = 2_000_000;

/// The ids of the requirements of a program's file that rest on a line of it or of a copybook: file, path, line.
pub type Rules<'a> = &'a dyn Fn(&str, &str, u32) -> Vec<Text>;

pub struct Question<'a> {
    pub name: &'a str,
    pub direction: Direction,
    /// By so many digits or characters.
    pub widen: Option<u32>,
}

/// A field or a record, where it is declared.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Field {
    pub name: Text,
    pub program: Text,
    pub file_path: Text,
    pub line: u32,
}

/// What is tied to the subject only by a decision.
#[derive(Debug, Default, Serialize)]
pub struct Decided {
    pub fields: Vec<Field>,
    pub stores: Vec<Text>,
    /// The tests that read the value.
    pub tests: Vec<Field>,
}

/// Each list is nearest first.
#[derive(Debug, Default, Serialize)]
pub struct Answer {
    pub question: &'static str,
    pub name: Text,
    pub fields: Vec<Field>,
    pub layouts: Vec<Field>,
    pub programs: Vec<Text>,
    pub maps: Vec<Text>,
    pub stores: Vec<Text>,
    /// `TABLE.COLUMN`.
    pub columns: Vec<Text>,
    pub jobs: Vec<Text>,
    pub requirements: Vec<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decided_by: Option<Vec<Field>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decides: Option<Decided>,
    /// Where the trail ends at something that was not read or not found.
    pub unresolved: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub widen: Option<Widening>,
    /// The subject is the first.
    pub steps: Vec<Step>,
}

/// Drops repeats, and keeps the order.
fn first_of_each<T: Clone + Eq + Hash>(list: &mut Vec<T>) {
    let mut seen = FxHashSet::default();
    list.retain(|it| seen.insert(it.clone()));
}

impl File {
    pub(crate) fn told(&self, field: u32) -> Option<Field> {
        let (path, line, name) = self.declaration(field);
        Some(Field {
            name: name?.clone(),
            program: self.owner_name(self.at(field).owner).clone(),
            file_path: path.clone(),
            line,
        })
    }
}

impl Atlas {
    pub fn answer(&self, question: &Question, rules: Rules) -> Result<Answer> {
        let (subject, direction) = (self.subject(question.name)?, question.direction);
        let seeds = subject.seeds(direction);
        let widen = match (question.widen, &subject) {
            (None, _) => None,
            (Some(by), Subject::Field(copies)) if copies[0].0.at(copies[0].1).coding.is_some() => {
                Some(widen::widening(
                    self,
                    &Walk::new(Some(self), direction, seeds.iter().copied(), true, MOST_STATES),
                    copies,
                    by,
                ))
            }
            _ => {
                return Err(Error::new(
                    ErrorKind::Usage,
                    format!("only an elementary field can be widened, and {} is none", question.name),
                ));
            }
        };
        let walk = Walk::new(Some(self), direction, seeds.into_iter(), false, MOST_STATES);
        let steps = tree::steps(self, &walk, self.root(&subject), rules);
        let kind = if direction == Direction::Forwards { "impact" } else { "lineage" };
        let answer = Answer { question: kind, name: steps[0].name.clone(), widen, steps, ..Answer::default() };
        let mut lists = Lists {
            atlas: self,
            rules,
            answer,
            owners: FxHashSet::default(),
            callers: FxHashSet::default(),
            sites: FxHashSet::default(),
            fields: FxHashSet::default(),
        };
        lists.add_subject(&subject, direction);
        walk.order.iter().for_each(|state| lists.add_state(&walk, *state));
        if direction == Direction::Forwards {
            lists.add_decided(&walk)
        } else {
            lists.add_deciders(&walk)
        }
        let mut answer = lists.answer;
        let ends = answer.steps.iter().filter(|step| step.kind == Kind::Unresolved);
        answer.unresolved.extend(ends.map(crate::text::unresolved));
        answer.unresolved.extend(
            walk.is_cut
                .then(|| format!("the search stopped at its limit of {MOST_STATES} steps, so more may be reached")),
        );
        [
            &mut answer.maps,
            &mut answer.stores,
            &mut answer.columns,
            &mut answer.jobs,
            &mut answer.requirements,
            &mut answer.programs,
        ]
        .into_iter()
        .for_each(first_of_each);
        first_of_each(&mut answer.layouts);
        first_of_each(&mut answer.unresolved);
        Ok(answer)
    }

    fn root(&self, subject: &Subject) -> Step {
        let step = |name: &str, file_path: Option<&Text>, line| Step {
            file_path: file_path.cloned(),
            line,
            ..Step::new(Kind::Subject, name.into())
        };
        match subject {
            Subject::Field(copies) => {
                let (file, field) = copies[0];
                let (path, line, name) = file.declaration(field);
                let program = (copies.len() == 1).then(|| file.owner_name(file.at(field).owner).clone());
                Step {
                    program,
                    detail: file.at(field).picture.clone(),
                    ..step(name.map_or("", |name| name), Some(path), Some(line))
                }
            }
            Subject::Copybook(path, _) => step(&shallflow_source::member_name(path), Some(path), None),
            Subject::Program(file, owner) => step(file.owner_name(*owner), Some(&file.path), None),
            Subject::Store(store, column) => {
                let name = self.store_name(*store);
                Step {
                    note: name.note,
                    ..step(&Vec::from_iter([&*name.name].into_iter().chain(*column)).join("."), None, None)
                }
            }
        }
    }
}

struct Lists<'a> {
    atlas: &'a Atlas,
    rules: Rules<'a>,
    answer: Answer,
    /// Those that have been added, by file.
    owners: FxHashSet<(u64, u32)>,
    sites: FxHashSet<(u64, u32)>,
    fields: FxHashSet<(u64, u32)>,
    /// The files whose jobs have been added.
    callers: FxHashSet<u64>,
}

impl Lists<'_> {
    fn add_subject(&mut self, subject: &Subject, direction: Direction) {
        for (file, field) in subject.fields() {
            let parts = matches!(subject, Subject::Copybook(..)).then(|| file.inside(field));
            [field].into_iter().chain(parts.into_iter().flatten()).for_each(|field| self.add_field(file, field));
            // A program that only declares the field must still be compiled again.
            if direction == Direction::Forwards {
                self.add_owner(file, file.at(field).owner);
            }
        }
        match subject {
            Subject::Copybook(_, files) => files.iter().for_each(|file| self.add_owner(file, 0)),
            Subject::Program(file, owner) => {
                self.add_owner(file, *owner);
                (0..file.flow.sites.len() as u32)
                    .filter(|site| file.flow.sites[*site as usize].owner == *owner)
                    .for_each(|site| self.add_site(file, site));
                for (caller, call) in self.atlas.calls_into(file, None).filter(|_| direction == Direction::Forwards) {
                    self.add_owner(caller, caller.flow.calls[call as usize].owner);
                    self.add_site(caller, caller.flow.calls[call as usize].site);
                }
            }
            // A change of its layout reaches those that write it too.
            Subject::Store(store, column) if direction == Direction::Forwards => {
                for [_, file, name, _] in self.atlas.users.starting(&[*store]) {
                    let Some(file) = self.atlas.file(file) else { continue };
                    for (index, channel) in
                        file.channels_named(name).filter(|(_, it)| column.is_none() || it.column.as_deref() == *column)
                    {
                        self.add_owner(file, channel.owner);
                        file.ports_at(End::Channel(index), true)
                            .iter()
                            .for_each(|port| self.add_site(file, file.flow.values[port.value as usize].site));
                    }
                }
            }
            _ => {}
        }
    }

    fn add_state(&mut self, walk: &Walk, index: u32) {
        let state = walk.states[index as usize];
        match state.at {
            At::Store(store, column) => {
                let name = self.atlas.store_name(store);
                self.answer.columns.extend(column.map(|column| format!("{}.{column}", name.name).into()));
                self.answer.stores.extend((name.medium != Medium::Spool).then_some(name.name));
            }
            At::End(file, _, End::Channel(channel)) => {
                let channel = &file.flow.channels[channel as usize];
                self.answer
                    .maps
                    .extend((channel.medium == Medium::Map && !channel.name.is_empty()).then(|| channel.name.clone()));
            }
            At::End(..) => {}
            At::Value(file, index) => {
                let value = file.flow.values[index as usize];
                file.owner_of(index).into_iter().for_each(|owner| self.add_owner(file, owner));
                if value.origin == Origin::Stored {
                    self.add_bytes(file, value.field, state.bytes);
                }
                self.add_site(file, value.site);
            }
        }
        for edge in walk.edges_from(index) {
            if let (At::Value(file, _), Some(arrow)) = (state.at, edge.arrow) {
                let source = if walk.direction == Direction::Forwards {
                    state.bytes
                } else {
                    walk.states[edge.to as usize].bytes
                };
                source.overlap(arrow.source).into_iter().for_each(|bytes| self.add_bytes(file, arrow.read_as, bytes));
            }
        }
    }

    fn add_bytes(&mut self, file: &File, item: u32, bytes: Bytes) {
        if item != NONE {
            file.leaves(item, bytes).into_iter().for_each(|(leaf, _)| self.add_field(file, leaf));
        }
    }

    fn add_field(&mut self, file: &File, field: u32) {
        if self.fields.insert((file.key, field)) {
            self.answer.fields.extend(file.told(field));
            self.answer.layouts.extend(
                Some(file.record_of(field)).filter(|record| *record != field).and_then(|record| file.told(record)),
            );
        }
    }

    fn add_owner(&mut self, file: &File, index: u32) {
        let Some(owner) = file.flow.owners.get(index as usize).filter(|_| self.owners.insert((file.key, index))) else {
            return;
        };
        match &owner.job {
            Some(job) => self.answer.jobs.push(job.clone()),
            None => self.answer.programs.push(owner.name.clone()),
        }
        self.answer.jobs.extend(self.atlas.jobs_above(file.key, &mut self.callers).into_iter().cloned());
        if owner.is_coarse {
            let name = &owner.name;
            self.answer.unresolved.push(format!("{name} is past the limit of the analysis, so the order of its statements is ignored and too much may be listed"));
        }
    }

    fn add_site(&mut self, file: &File, index: u32) {
        if let Some(site) = file.flow.sites.get(index as usize).filter(|_| self.sites.insert((file.key, index))) {
            self.answer.requirements.extend((self.rules)(&file.path, file.path_at(site.path), site.line));
        }
    }

    fn values<'w>(walk: &'w Walk) -> impl Iterator<Item = (&'w File, u32, Bytes)> {
        let states = walk.order.iter().map(|state| walk.states[*state as usize]);
        states.filter_map(
            |state| if let At::Value(file, value) = state.at { Some((file, value, state.bytes)) } else { None },
        )
    }

    fn add_deciders(&mut self, walk: &Walk) {
        let (mut seen, mut fields) = (FxHashSet::default(), Vec::new());
        for (file, value, bytes) in Self::values(walk) {
            let is_step = match file.flow.values[value as usize].origin {
                Origin::Stored => !file.only_carries(value, bytes),
                Origin::Port(_) => file.ports_of(value).iter().any(|port| matches!(port.end, End::Channel(_))),
                _ => false,
            };
            if is_step && seen.insert((file.key, value)) {
                fields.extend(file.deciders(value).into_iter().filter_map(|arrow| file.told(arrow.read_as)));
            }
        }
        first_of_each(&mut fields);
        self.answer.decided_by = Some(fields);
    }

    fn add_decided(&mut self, walk: &Walk) {
        let (mut seen, mut decided) = (FxHashSet::default(), Decided::default());
        for (file, value, bytes) in Self::values(walk) {
            for arrow in file.tests_of(value, bytes).filter(|arrow| arrow.read_as != NONE) {
                bytes.overlap(arrow.source).into_iter().for_each(|bytes| self.add_bytes(file, arrow.read_as, bytes));
                self.add_site(file, file.flow.values[arrow.to as usize].site);
                let test = file.told(arrow.read_as).zip(file.site_of(arrow.to));
                decided.tests.extend(test.map(|(field, site)| Field {
                    file_path: file.path_at(site.path).clone(),
                    line: site.line,
                    ..field
                }));
                for made in file.decided(arrow.to, &mut seen) {
                    let value = file.flow.values[made as usize];
                    decided.fields.extend(
                        (value.origin == Origin::Stored && value.field != NONE)
                            .then(|| file.told(value.field))
                            .flatten(),
                    );
                    for hop in file
                        .ports_of(made)
                        .iter()
                        .filter(|port| port.is_outward)
                        .flat_map(|port| self.atlas.hops(file, *port))
                    {
                        let name =
                            if let At::Store(store, _) = hop.to { Some(self.atlas.store_name(store)) } else { None };
                        decided.stores.extend(name.filter(|name| name.medium != Medium::Spool).map(|name| name.name));
                    }
                }
            }
        }
        let flowing: FxHashSet<&Field> = self.answer.fields.iter().collect();
        decided.fields.retain(|field| !flowing.contains(field));
        first_of_each(&mut decided.fields);
        first_of_each(&mut decided.stores);
        first_of_each(&mut decided.tests);
        self.answer.decides = Some(decided);
    }
}
