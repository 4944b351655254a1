//! Each store once, with its other names and its layouts, and what each program does to it.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use shallflow_dataflows::linking::unbound_store;
use shallflow_model::flow::{Binding, Bytes, Coding, Medium, NONE, Use};
use shallflow_model::store::{Layout, LayoutField, Store};
use shallflow_model::{Operation, ResourceKind, Text, tidy};

use crate::Atlas;
use crate::file::{File, file_key, having, medium_of, store_key};
use crate::surface::Record;

pub struct Name<'a> {
    pub name: Text,
    pub medium: Medium,
    pub scope: Option<&'a Text>,
    pub note: Option<String>,
}

/// What a program's name for a file stands for.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Meaning {
    pub name: Text,
    pub kind: ResourceKind,
    /// The program or job outside which the name means nothing.
    pub scope: Option<Text>,
    /// `JOB.STEP`, if it stands for this only while that step runs.
    pub step: Option<Text>,
}

pub fn noun(medium: Medium) -> &'static str {
    match medium {
        Medium::DataSet => "data set",
        Medium::CicsFile => "CICS file",
        Medium::Table => "table",
        Medium::Segment => "segment",
        Medium::Queue => "queue",
        Medium::Container => "container",
        Medium::External => "external record",
        _ => "file",
    }
}

impl File {
    /// The name that has a key, as this file's channels or definitions spell it.
    fn spelling(&self, key: u64) -> Option<Name<'_>> {
        if let Some((_, channel)) = self.channels_named(key).next() {
            let (medium, is_known) = (medium_of(channel), !channel.name.is_empty());
            let note = match medium {
                _ if !is_known => Some("its name is known only at run time"),
                Medium::File => Some("no job says which data set it is"),
                Medium::CicsFile => Some("no definition says which data set it is"),
                _ => None,
            };
            let name = if is_known {
                channel.name.clone()
            } else {
                format!("named by {}", channel.alias.as_deref().unwrap_or("a field")).into()
            };
            let scope = self.scope(channel).or((medium == Medium::File).then(|| self.owner_name(channel.owner)));
            return Some(Name { name, medium, scope, note: note.map(str::to_owned) });
        }
        let mut names = self.flow.bindings.iter().flat_map(|binding| match binding {
            Binding::CicsFile { name, data_set } => vec![(Medium::CicsFile, name), (Medium::DataSet, data_set)],
            Binding::SameData { name, data_set } => vec![(Medium::DataSet, name), (Medium::DataSet, data_set)],
            _ => Vec::new(),
        });
        let (medium, name) = names.find(|(medium, name)| store_key(*medium, name) == key)?;
        Some(Name { name: name.clone(), medium, scope: None, note: None })
    }

    pub(crate) fn layout(&self, record: u32) -> Layout {
        let (whole, (path, line, name)) = (self.at(record), self.declaration(record));
        let parts = self.inside(record).chain((whole.coding.is_some()).then_some(record)).map(|index| {
            let field = self.at(index);
            LayoutField {
                name: field.name.clone().unwrap_or_else(|| "FILLER".into()),
                depth: self.ancestry(index).take_while(|it| *it != record).count().max(1) as u32,
                offset: field.bytes.start.saturating_sub(whole.bytes.start),
                length: field.bytes.length(),
                usage: field.coding,
                picture: field.picture.clone(),
                occurs: Some(field.occurs).filter(|count| *count > 0),
                redefines: field.redefines && index != record,
            }
        });
        let name = name.cloned().unwrap_or_else(|| "FILLER".into());
        Layout {
            name,
            file_path: path.clone(),
            line,
            length: whole.bytes.length(),
            programs: Vec::new(),
            fields: parts.collect(),
        }
    }
}

impl Atlas {
    pub(crate) fn store_name(&self, store: u64) -> Name<'_> {
        let mut own = self
            .users
            .starting(&[store])
            .filter(|[_, file, name, _]| *name == store || unbound_store(*file, *name) == store);
        let name = own.find_map(|[_, file, name, _]| self.file(file)?.spelling(name));
        name.unwrap_or_else(|| Name { name: "".into(), medium: Medium::DataSet, scope: None, note: None })
    }

    /// The keys of all stores, with printed output and data that stands in a job.
    pub(crate) fn store_keys(&self) -> Vec<u64> {
        let mut keys: Vec<u64> = self.users.starting(&[]).map(|[store, ..]| store).collect();
        keys.dedup();
        keys
    }

    /// In the order of their names.
    pub fn stores(&self) -> Vec<Store> {
        self.stores_with(&self.feeders())
    }

    /// The same, with what [`Atlas::feeders`] gave.
    pub fn stores_with(&self, feeders: &[(u64, u64)]) -> Vec<Store> {
        let keys = self.store_keys();
        let names = keys.iter().map(|key| (*key, self.store_name(*key))).filter(|(_, it)| it.medium != Medium::Spool);
        let names: FxHashMap<u64, Text> = names.map(|(key, it)| (key, it.name)).collect();
        let store = |key: &u64| {
            let sources = having(feeders, *key, |it| it.0).iter().filter_map(|(_, source)| names.get(source));
            self.store(*key, sources.cloned().collect())
        };
        let mut stores: Vec<Store> = keys.par_iter().filter_map(store).collect();
        stores.sort_by(|a, b| (&a.name, a.kind, &a.scope).cmp(&(&b.name, b.kind, &b.scope)));
        stores
    }

    fn store(&self, key: u64, mut sources: Vec<Text>) -> Option<Store> {
        let Name { name, medium: kind, scope, note } =
            Some(self.store_name(key)).filter(|name| name.medium != Medium::Spool)?;
        let [mut aliases, mut columns, mut programs, mut jobs]: [Vec<Text>; 4] = Default::default();
        let mut layouts: BTreeMap<_, Layout> = BTreeMap::new();
        // For each program: whether it reads the store, and the keys of its layouts.
        let mut views: BTreeMap<&Text, (bool, Vec<_>)> = BTreeMap::new();
        let (mut last, mut is_used) = (None, false);
        for [_, file, used, step] in self.users.starting(&[key]) {
            jobs.extend(self.job_of(step).cloned());
            let Some(file) = self.file(file).filter(|_| last.replace((file, used)) != Some((file, used))) else {
                continue;
            };
            aliases.extend(file.spelling(used).map(|it| it.name));
            is_used |= file.channels_named(used).next().is_none();
            for (index, channel) in file.channels_named(used) {
                let owner = &file.flow.owners[channel.owner as usize];
                match &owner.job {
                    Some(job) => jobs.push(job.clone()),
                    None => programs.push(owner.name.clone()),
                }
                aliases.extend(channel.alias.clone().filter(|_| !channel.name.is_empty()));
                columns.extend(channel.column.clone().filter(|_| !self.is_ruled_out(file, index)));
                let uses = having(&file.flow.uses, index, |it| it.channel);
                is_used |= owner.job.is_none() || !uses.is_empty();
                for using in uses.iter().filter(|it| it.record != NONE) {
                    let Record { name, layout, .. } = &having(file.records(), using.record, |it| it.field)[0];
                    let place = (&layout.file_path, layout.line, name, layout.length);
                    layouts.entry(place).or_insert_with(|| layout.clone()).programs.push(owner.name.clone());
                    let view = views.entry(&owner.name).or_default();
                    view.0 |= using.operation == Operation::Read;
                    view.1.push(place);
                }
            }
        }
        // A library or a log that a job only allocates.
        if !is_used {
            return None;
        }
        views.values_mut().for_each(|(_, places)| tidy(places));
        let views: Vec<_> = views
            .iter()
            .map(|(program, (reads, places))| (*program, *reads, places.iter().map(|it| &layouts[it]).collect()))
            .collect();
        let findings =
            if matches!(kind, Medium::Queue | Medium::Container) { Vec::new() } else { disagreements(&views) };
        let mut layouts: Vec<Layout> = layouts.into_values().collect();
        aliases.retain(|alias| *alias != name);
        let lists = [&mut aliases, &mut columns, &mut programs, &mut jobs, &mut sources];
        lists.into_iter().chain(layouts.iter_mut().map(|layout| &mut layout.programs)).for_each(tidy);
        Some(Store {
            name,
            kind,
            scope: scope.cloned(),
            note,
            aliases,
            layouts,
            columns,
            programs,
            jobs,
            sources,
            findings,
        })
    }

    /// The queues that a program of this file reaches by calls of MQ, each with what it does there.
    pub fn queues_of(&self, path: &str, program: &Text) -> Vec<(Meaning, Operation)> {
        let Some(file) = self.file(file_key(path)) else { return Vec::new() };
        let queue = |(using, owner): &(Use, u32)| {
            (file.owner_name(*owner) == program).then_some(())?;
            let Name { name, scope, .. } = file.spelling(file.name_key(using.channel)?)?;
            Some((Meaning { name, kind: ResourceKind::Queue, scope: scope.cloned(), step: None }, using.operation))
        };
        file.flow.queue_calls.iter().filter_map(queue).collect()
    }

    /// The stores that a program of this file may mean by a DD, `SELECT` or CICS name. A name that nothing joins to a
    /// data set stands for itself, and so does that of any other resource.
    pub fn meanings_of(&self, path: &str, program: &Text, kind: ResourceKind, name: &Text) -> Vec<Meaning> {
        let is_dd = kind == ResourceKind::File && !name.contains(['.', '/', '\\']);
        let own = Meaning { name: name.clone(), kind, scope: is_dd.then(|| program.clone()), step: None };
        let medium = match kind {
            ResourceKind::File => Medium::File,
            ResourceKind::CicsFile => Medium::CicsFile,
            _ => return vec![own],
        };
        let (mut found, file) = (Vec::new(), self.file(file_key(path)));
        for (file, &(key, channel)) in file.iter().flat_map(|file| file.names().iter().map(move |name| (file, name))) {
            let channel = &file.flow.channels[channel as usize];
            let is_named = [&channel.name].into_iter().chain(&channel.alias).any(|it| it.eq_ignore_ascii_case(name));
            for [.., step, store] in
                self.meanings.starting(&[file.key, key]).filter(|_| is_named && channel.medium == medium)
            {
                let (store, step) =
                    (self.store_name(store), self.step(step).map(|(job, owner)| job.owner_name(owner).clone()));
                found.push(match store.medium {
                    Medium::DataSet if medium_of(channel) == medium => {
                        Meaning { name: store.name, kind: ResourceKind::DataSet, scope: store.scope.cloned(), step }
                    }
                    _ => Meaning { step, ..own.clone() },
                });
            }
        }
        tidy(&mut found);
        if found.is_empty() { vec![own] } else { found }
    }
}

/// Compares each program's layouts with those of the one that says most. A store may hold several kinds of record, so
/// two programs disagree only if none of their layouts go together.
fn disagreements(views: &[(&Text, bool, Vec<&Layout>)]) -> Vec<String> {
    let detail = |layouts: &[&Layout]| layouts.iter().map(|it| it.fields.len()).max();
    let Some((first, first_reads, firsts)) = views.iter().rev().max_by_key(|(.., layouts)| detail(layouts)) else {
        return Vec::new();
    };
    let firsts = Vec::from_iter(firsts.iter().map(|one| (one, plain_fields(one))));
    let compared = views.iter().filter(|(program, reads, _)| program != first && (*reads || *first_reads));
    let finding = |(program, _, layouts): &(&Text, bool, Vec<&Layout>)| {
        let others = Vec::from_iter(layouts.iter().map(|other| (other, plain_fields(other))));
        let pairs = firsts.iter().flat_map(|(one, mine)| {
            others.iter().map(move |(other, theirs)| clash(mine, theirs).map(|fields| (*one, *other, fields)))
        });
        let (one, other, (mine, theirs)) = *pairs.collect::<Option<Vec<_>>>()?.first()?;
        let told = |field: &LayoutField, layout: &Layout| {
            let usage = match field.usage {
                Some(Coding::Packed) => " COMP-3",
                Some(Coding::Binary) => " COMP",
                _ => "",
            };
            let (picture, first, last) =
                (field.picture.as_deref().unwrap_or("-"), field.offset + 1, field.offset + field.length);
            format!(
                "{} ({picture}{usage}) in bytes {first} to {last} of {} ({}:{})",
                field.name, layout.name, layout.file_path, layout.line
            )
        };
        Some(format!(
            "{first} and {program} disagree on its layout: {first} has {}, and {program} has {}",
            told(mine, one),
            told(theirs, other)
        ))
    };
    compared.filter_map(finding).collect()
}

type Placed<'a> = (Bytes, &'a LayoutField);

fn plain_fields(layout: &Layout) -> Vec<Placed<'_>> {
    // What is redefined has other meanings, and the first is no better than they are.
    let other_views: Vec<Bytes> =
        layout.fields.iter().filter(|it| it.redefines).map(|it| Bytes::at(it.offset, it.length)).collect();
    let fields = layout.fields.iter().map(|it| (Bytes::at(it.offset, it.length), it));
    let plain = fields.filter(|(bytes, it)| {
        it.usage.is_some() && &*it.name != "FILLER" && other_views.iter().all(|view| view.overlap(*bytes).is_none())
    });
    plain.collect()
}

/// Two fields that cannot both be right: they cut across each other, or hold a number in different ways.
fn clash<'a>(mine: &[Placed<'a>], theirs: &[Placed<'a>]) -> Option<(&'a LayoutField, &'a LayoutField)> {
    let is_text = |field: &LayoutField| field.picture.as_deref().is_some_and(|picture| picture.contains(['X', 'A']));
    let decimals = |field: &'a LayoutField| field.picture.as_deref().is_some_and(|picture| picture.contains('V'));
    mine.iter().find_map(|(a, field)| {
        let near =
            theirs[theirs.partition_point(|(b, _)| b.end <= a.start)..].iter().take_while(|(b, _)| b.start < a.end);
        let mut clashing = near.filter(|(b, rival)| match (a.contains(*b), b.contains(*a)) {
            (true, true) => {
                !is_text(field) && !is_text(rival) && (field.usage != rival.usage || decimals(field) != decimals(rival))
            }
            (true, false) => {
                !is_text(field) && (field.usage != Some(Coding::Display) || decimals(field)) || field.name == rival.name
            }
            (false, true) => {
                !is_text(rival) && (rival.usage != Some(Coding::Display) || decimals(rival)) || field.name == rival.name
            }
            (false, false) => true,
        });
        clashing.next().map(|(_, rival)| (*field, *rival))
    })
}
