//! One file's flow, with the indexes that a walk needs and the keys by which the dataflow knows its parts.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use shallflow_dataflows::linking::Fact;
use shallflow_dataflows::{hash64, hash128};
use shallflow_model::flow::{Arrow, Binding, Call, Channel, Declared, End, Flow, Medium, NONE, Port, Site};
use shallflow_model::{Lazy, Text, tidy};

use crate::closure::Pass;
use crate::surface::{Abstract, KnownFields, Record, StoredRecord, Surface};

pub struct File {
    pub(crate) key: u64,
    pub(crate) path: Text,
    pub(crate) flow: Surface,
    /// Its summary, in order.
    pub(crate) facts: Vec<Fact>,
    /// Only a publication needs them.
    passes: OnceLock<Vec<Pass>>,
    records: OnceLock<Vec<Record>>,
    digest: OnceLock<u128>,
    /// The indexes of the arrows, in the order of their sources, and where each value's own start.
    by_source: OnceLock<(Vec<u32>, Vec<u32>)>,
    ports_by_value: Vec<Port>,
    ports_by_end: Vec<Port>,
    /// The key of each name for a store, and a channel that has it.
    channels: Vec<(u64, u32)>,
    /// The key of each name that is called, and a call of it.
    calls: Vec<(u64, u32)>,
    /// The key of each name by which it is called, and its door.
    pub(crate) doors: Vec<(u64, u32)>,
    /// The names by which only its own programs call one another.
    inner_names: BTreeSet<Text>,
    /// One of its programs has a parameter.
    pub(crate) has_parameters: bool,
}

impl PartialEq for File {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for File {}

impl Hash for File {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

pub fn file_key(path: &str) -> u64 {
    hash64(&path)
}

pub fn program_key(name: &str) -> u64 {
    hash64(&("program", name))
}

pub fn transaction_key(name: &str) -> u64 {
    hash64(&("transaction", name))
}

pub fn store_key(medium: Medium, name: &str) -> u64 {
    hash64(&("store", medium as u8, name))
}

/// A file that is assigned to a path needs no job to say what it is.
pub fn medium_of(channel: &Channel) -> Medium {
    if channel.medium == Medium::File && channel.name.contains(['.', '/', '\\']) {
        Medium::DataSet
    } else {
        channel.medium
    }
}

/// The entries of a sorted list that have a key.
pub fn having<T, K: Ord>(sorted: &[T], key: K, of: impl Fn(&T) -> K) -> &[T] {
    let rest = &sorted[sorted.partition_point(|it| of(it) < key)..];
    &rest[..rest.iter().take_while(|it| of(it) == key).count()]
}

impl File {
    /// Indexes a flow and sums it up. It needs no other file.
    pub fn new(path: &Text, flow: Lazy<Flow>) -> Self {
        Self::with(path, Surface::new(flow))
    }

    /// The same from what [`File::abstracted`] gave for this flow, which is not loaded.
    pub fn restored(
        path: &Text,
        flow: Lazy<Flow>,
        Abstract { mut surface, passes, records, digest }: Abstract,
        known: &KnownFields,
    ) -> Self {
        surface.whole = flow;
        let records = Vec::from_iter(records.into_iter().map(|record| record.restore(known))).into();
        Self { passes: passes.into(), records, digest: digest.into(), ..Self::with(path, surface) }
    }

    pub fn abstracted(path: &Text, flow: &Lazy<Flow>) -> Abstract {
        let file = Self::new(path, flow.load().into());
        let records = file.records().iter().map(StoredRecord::new).collect();
        Abstract { digest: file.digest(), passes: file.passes().to_vec(), records, surface: file.flow }
    }

    fn with(path: &Text, flow: Surface) -> Self {
        let (mut ports_by_value, mut ports_by_end) = (flow.ports.clone(), flow.ports.clone());
        ports_by_value.sort_by_key(|port| port.value);
        ports_by_end.sort_by_key(|port| (port.end, port.is_outward));
        let (facts, channels, calls, doors) = Default::default();
        let inner = flow.doors.iter().filter(|door| door.is_inner && flow.doors.len() > 1);
        let mut file = Self {
            inner_names: inner.map(|door| door.name.clone()).collect(),
            has_parameters: flow.ports.iter().any(|port| matches!(port.end, End::Parameter(_, ..End::RETURNING))),
            key: file_key(path),
            path: path.clone(),
            flow,
            facts,
            passes: OnceLock::new(),
            records: OnceLock::new(),
            digest: OnceLock::new(),
            by_source: OnceLock::new(),
            ports_by_value,
            ports_by_end,
            channels,
            calls,
            doors,
        };
        let flow = &file.flow;
        let mut is_used = vec![false; flow.channels.len()];
        let ported = flow
            .ports
            .iter()
            .filter_map(|port| if let End::Channel(channel) = port.end { Some(channel) } else { None });
        let allocated = flow
            .bindings
            .iter()
            .filter_map(|it| if let Binding::Dd { channel, .. } = it { Some(*channel) } else { None });
        ported
            .chain(allocated)
            .chain(flow.uses.iter().map(|it| it.channel))
            .for_each(|channel| is_used[channel as usize] = true);
        let used = (0..flow.channels.len() as u32).filter(|channel| is_used[*channel as usize]);
        file.channels = used.filter_map(|channel| Some((file.name_key(channel)?, channel))).collect();
        file.doors = flow.doors.iter().zip(0..).map(|(door, index)| (file.door_key(&door.name), index)).collect();
        // A program is also loaded by the name of its member.
        let member = program_key(&shallflow_source::member_name(path));
        if !file.doors.is_empty() && file.doors.iter().all(|(key, _)| *key != member) {
            file.doors.push((member, 0));
        }
        file.calls = flow
            .calls
            .iter()
            .zip(0..)
            .flat_map(|(call, index)| file.callee_keys(call).map(move |key| (key, index)))
            .collect();
        [&mut file.channels, &mut file.calls, &mut file.doors].into_iter().for_each(tidy);
        file.facts = crate::summary::facts(&file);
        file
    }

    /// It has no program, step or definition, and so no place in an atlas.
    pub fn is_empty(&self) -> bool {
        self.flow.owners.is_empty() && self.flow.bindings.is_empty()
    }

    pub(crate) fn passes(&self) -> &[Pass] {
        self.passes.get_or_init(|| crate::passes::passes(self))
    }

    /// A hash of all that the stores and their uses take from it. Most edits to its statements leave that as it is.
    pub(crate) fn digest(&self) -> u128 {
        *self.digest.get_or_init(|| {
            let Surface { owners, ports, channels, doubts, uses, doors, calls, bindings, queue_calls, .. } = &self.flow;
            let owners = Vec::from_iter(owners.iter().map(|it| (&it.name, &it.job)));
            let mut ends = Vec::from_iter(ports.iter().map(|it| it.end));
            tidy(&mut ends);
            let records = Vec::from_iter(self.records().iter().map(|it| (it.field, &it.name, &it.layout)));
            let uses = Vec::from_iter(uses.iter().map(|it| (it.channel, it.operation, it.record)));
            let calls = Vec::from_iter(calls.iter().map(|it| (it.owner, &it.names, &it.holder, it.is_transaction)));
            let queues = Vec::from_iter(queue_calls.iter().map(|(it, owner)| (it.channel, it.operation, owner)));
            hash128(&(
                self.key,
                owners,
                ends,
                channels,
                doubts,
                records,
                uses,
                doors,
                calls,
                bindings,
                queues,
                self.passes(),
            ))
        })
    }

    /// In the order of their fields.
    pub(crate) fn records(&self) -> &[Record] {
        self.records.get_or_init(|| {
            let mut fields = Vec::from_iter(self.flow.uses.iter().map(|it| it.record).filter(|it| *it != NONE));
            tidy(&mut fields);
            let record = |field| Record { field, name: self.at(field).name.clone(), layout: self.layout(field) };
            fields.into_iter().map(record).collect()
        })
    }

    /// `None` for what is no store.
    pub(crate) fn name_key(&self, channel: u32) -> Option<u64> {
        let channel = &self.flow.channels[channel as usize];
        match self.scope(channel) {
            _ if !channel.medium.keeps() && channel.medium != Medium::Spool => None,
            Some(scope) => Some(hash64(&(self.key, scope, channel.medium as u8, &channel.name, &channel.alias))),
            None => Some(store_key(medium_of(channel), &channel.name)),
        }
    }

    /// The program, step or job outside which a channel's name means nothing.
    pub(crate) fn scope(&self, channel: &Channel) -> Option<&Text> {
        let owner = self.flow.owners.get(channel.owner as usize)?;
        match channel.medium {
            Medium::DataSet if channel.name.starts_with("&&") => owner.job.as_ref(),
            medium => (medium == Medium::Spool || channel.name.is_empty()).then_some(&owner.name),
        }
    }

    fn door_key(&self, name: &str) -> u64 {
        if self.inner_names.contains(name) { hash64(&(self.key, name)) } else { program_key(name) }
    }

    pub(crate) fn callee_keys<'a>(&'a self, call: &'a Call) -> impl Iterator<Item = u64> + 'a {
        call.names.iter().map(|name| if call.is_transaction { transaction_key(name) } else { self.door_key(name) })
    }

    pub(crate) fn step_key(&self, owner: u32) -> Option<u64> {
        let step = self.flow.owners.get(owner as usize)?;
        step.job.as_ref().map(|_| hash64(&(self.key, owner)))
    }

    pub(crate) fn arrows_to(&self, value: u32) -> &[Arrow] {
        having(&self.flow.arrows, value, |arrow| arrow.to)
    }

    pub(crate) fn arrows_from(&self, value: u32) -> impl Iterator<Item = &Arrow> {
        let arrows = &self.flow.arrows;
        let (by_source, starts) = self.by_source.get_or_init(|| {
            let (mut by_source, mut starts) = (vec![0; arrows.len()], vec![0; self.flow.values.len() + 1]);
            arrows.iter().for_each(|arrow| starts[arrow.from as usize] += 1);
            (1..starts.len()).for_each(|value| starts[value] += starts[value - 1]);
            for (index, arrow) in arrows.iter().enumerate().rev() {
                starts[arrow.from as usize] -= 1;
                by_source[starts[arrow.from as usize] as usize] = index as u32;
            }
            (by_source, starts)
        });
        let own = starts[value as usize] as usize..starts[value as usize + 1] as usize;
        by_source[own].iter().map(|index| &arrows[*index as usize])
    }

    pub(crate) fn ports_of(&self, value: u32) -> &[Port] {
        having(&self.ports_by_value, value, |port| port.value)
    }

    pub(crate) fn ports_at(&self, end: End, is_outward: bool) -> &[Port] {
        having(&self.ports_by_end, (end, is_outward), |port| (port.end, port.is_outward))
    }

    pub(crate) fn names(&self) -> &[(u64, u32)] {
        &self.channels
    }

    pub(crate) fn channels_named(&self, name: u64) -> impl Iterator<Item = (u32, &Channel)> {
        having(&self.channels, name, |it| it.0)
            .iter()
            .map(|(_, channel)| (*channel, &self.flow.channels[*channel as usize]))
    }

    pub(crate) fn calls_of(&self, name: u64) -> impl Iterator<Item = u32> {
        having(&self.calls, name, |it| it.0).iter().map(|(_, call)| *call)
    }

    pub(crate) fn field(&self, field: u32) -> Option<&Declared> {
        self.flow.fields.get(field as usize)
    }

    pub(crate) fn site_of(&self, value: u32) -> Option<&Site> {
        self.flow.sites.get(self.flow.values[value as usize].site as usize)
    }

    pub(crate) fn path_at(&self, path: u32) -> &Text {
        self.flow.paths.get(path as usize).unwrap_or(&self.path)
    }

    pub(crate) fn owner_name(&self, owner: u32) -> &Text {
        self.flow.owners.get(owner as usize).map_or(&self.path, |owner| &owner.name)
    }

    /// The program or step in which a value is made.
    pub(crate) fn owner_of(&self, value: u32) -> Option<u32> {
        let field = || self.field(self.flow.values[value as usize].field).map(|field| field.owner);
        self.site_of(value).map(|site| site.owner).or_else(field)
    }
}
