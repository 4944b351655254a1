//! A flow while it is being made.

use rustc_hash::FxHashMap;
use shallflow_exact::{AreaId, Section, Span, Unit};
use shallflow_model::flow::{
    Arrow, Bytes, Channel, Crossing, Effect, End, Flow, Medium, NONE, Origin, Owner, Port, Site, Value,
};
use shallflow_model::{Text, tidy};

use crate::dominance::Lists;
use crate::lower::Code;
use crate::names::Naming;
use crate::storage::{Location, Piece, Storage};
use crate::{Analysis, Mention, fields, kinds, names};

/// The one byte that a decision has.
pub const BIT: Bytes = Bytes { start: 0, end: 1 };

pub struct Draft<'a> {
    pub unit: &'a Unit,
    pub flow: Flow,
    pub storage: Storage<'a>,
    pub spans: Vec<Span>,
    pub mentions: Vec<Mention>,
    pub namings: Vec<Naming>,
    /// For each area: something other than its own program's statements may change it.
    pub is_shared: Vec<bool>,
    /// The value that stands for all that a shared area ever holds.
    pub pools: FxHashMap<AreaId, u32>,
    /// Each area whose address is taken or set, and whether that is the address of its start.
    pub addressed: Vec<(AreaId, bool)>,
    pub kinds: kinds::Notes,
    channels: FxHashMap<Channel, u32>,
    /// The values of code that cannot run.
    unreached: Vec<u32>,
}

impl<'a> Draft<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        let owners = unit.programs.iter().map(|program| Owner { name: program.name.clone(), ..Owner::default() });
        let fields = unit.items.iter().map(|item| fields::declared(unit, item)).collect();
        let is_shared =
            |area: &shallflow_exact::Area| area.external.is_some() || area.is_global && unit.programs.len() > 1;
        Self {
            unit,
            flow: Flow { paths: unit.paths.clone(), owners: owners.collect(), fields, ..Flow::default() },
            storage: Storage::new(unit),
            spans: Vec::new(),
            mentions: Vec::new(),
            namings: Vec::new(),
            is_shared: unit.areas.iter().map(is_shared).collect(),
            pools: FxHashMap::default(),
            addressed: Vec::new(),
            kinds: kinds::Notes::default(),
            channels: FxHashMap::default(),
            unreached: Vec::new(),
        }
    }

    pub fn site(&mut self, owner: u32, verb: Text, span: Span) -> u32 {
        let (path, line) = self.unit.lines.get(span.first as usize).map_or((0, 1), |line| (line.path, line.number));
        self.flow.sites.push(Site { owner, verb, constant: None, case: NONE, path, line });
        self.spans.push(span);
        self.flow.sites.len() as u32 - 1
    }

    pub fn value(&mut self, origin: Origin, site: u32, field: u32, bytes: Bytes) -> u32 {
        self.flow.values.push(Value { origin, site, field, bytes });
        self.flow.values.len() as u32 - 1
    }

    pub fn merged(&mut self, bytes: Bytes) -> u32 {
        self.value(Origin::Merged, NONE, NONE, bytes)
    }

    pub fn port(&mut self, end: End, is_outward: bool, site: u32, field: u32, length: u32) -> u32 {
        let value = self.value(Origin::Port(self.flow.ports.len() as u32), site, field, Bytes::at(0, length.max(1)));
        self.flow.ports.push(Port { value, end, is_outward });
        value
    }

    pub fn channel(&mut self, channel: Channel) -> u32 {
        let channels = &mut self.flow.channels;
        *self.channels.entry(channel).or_insert_with_key(|channel| {
            channels.push(channel.clone());
            channels.len() as u32 - 1
        })
    }

    pub fn named_channel(&mut self, owner: u32, medium: Medium, name: &str) -> u32 {
        self.channel(Channel { owner, medium, name: name.into(), column: None, alias: None })
    }

    pub fn bytes(&self, value: u32) -> Bytes {
        self.flow.values[value as usize].bytes
    }

    pub fn arrow(
        &mut self,
        (from, source): (u32, Bytes),
        (to, target): (u32, Bytes),
        effect: Effect,
        crossing: Crossing,
    ) {
        self.flow.arrows.push(Arrow { to, from, target, source, effect, crossing, read_as: NONE });
    }

    /// The same bytes of both values.
    pub fn same(&mut self, from: u32, to: u32, bytes: Bytes, crossing: Crossing) {
        self.arrow((from, bytes), (to, bytes), Effect::Copies, crossing);
    }

    /// All of one value to all of another. A copy goes as far as the shorter.
    pub fn whole(&mut self, from: u32, to: u32, effect: Effect, crossing: Crossing) {
        let (mut source, mut target) = (self.bytes(from), self.bytes(to));
        if effect == Effect::Copies {
            let length = source.length().min(target.length());
            (source, target) = (Bytes::at(source.start, length), Bytes::at(target.start, length));
        }
        self.arrow((from, source), (to, target), effect, crossing);
    }

    /// The value with its tables folded.
    pub fn folded(&mut self, value: u32, pieces: &[Piece]) -> u32 {
        if pieces.iter().all(|piece| piece.real == piece.folded) {
            return value;
        }
        let folded = self.merged(Bytes::ALL);
        pieces
            .iter()
            .for_each(|piece| self.arrow((value, piece.real), (folded, piece.folded), piece.effect(), Crossing::None));
        folded
    }

    /// What an area holds at the start, with its tables folded.
    pub fn initial(&mut self, area: AreaId) -> u32 {
        let Location { item, bytes, .. } = Location::area(self.unit, area);
        let value = self.value(Origin::Initial, NONE, item, bytes);
        let name = self.flow.fields.get(item as usize).and_then(|field| field.name.as_deref()).unwrap_or_default();
        let outside = match self.unit[area].section {
            Section::Undefined => Some((Medium::Unread, format!("{name} is not defined"))),
            _ if name == "DFHEIBLK" => Some((Medium::System, "CICS".to_owned())),
            _ => None,
        };
        if let Some((medium, name)) = outside {
            let channel = self.named_channel(self.unit[area].owner.0, medium, &name);
            let port = self.port(End::Channel(channel), false, NONE, item, bytes.length());
            self.whole(port, value, Effect::Copies, Crossing::None);
        }
        self.storage.pieces(area, bytes).map_or(value, |pieces| self.folded(value, &pieces))
    }

    pub fn drop_unreached(&mut self, code: &Code, live: &[bool]) {
        let unreached =
            code.operations.iter().zip(live).filter(|(operation, is_live)| !**is_live && operation.value != NONE);
        self.unreached.extend(unreached.map(|(operation, _)| operation.value));
        self.unreached.extend(code.companions.iter().filter(|(at, _)| !live[*at as usize]).map(|(_, port)| port));
    }

    pub fn finish(mut self) -> Analysis {
        crate::sharing::join_addressed(&mut self);
        let mut numbers = vec![0; self.flow.values.len()];
        self.unreached.iter().for_each(|value| numbers[*value as usize] = NONE);
        let Flow { values, arrows, ports, uses, sites, calls, .. } = &mut self.flow;
        numbers.iter_mut().filter(|number| **number != NONE).zip(0..).for_each(|(number, next)| *number = next);
        let number = |value: u32| numbers.get(value as usize).copied().unwrap_or(NONE);
        let mut kept = numbers.iter();
        values.retain(|_| kept.next() != Some(&NONE));
        arrows.retain_mut(|arrow| {
            (arrow.from, arrow.to) = (number(arrow.from), number(arrow.to));
            arrow.from != NONE && arrow.to != NONE
        });
        *arrows = tidied(arrows, values.len());
        ports.retain_mut(|port| {
            port.value = number(port.value);
            port.value != NONE
        });
        ports.iter().zip(0..).for_each(|(port, index)| values[port.value as usize].origin = Origin::Port(index));
        let mut can_run = vec![false; sites.len()];
        values.iter().filter(|value| value.site != NONE).for_each(|value| can_run[value.site as usize] = true);
        uses.retain(|it| can_run[it.site as usize]);
        for call in calls.iter_mut().filter(|call| !can_run[call.site as usize]) {
            (call.names, call.holder) = (Vec::new(), None);
        }
        let mut namings = std::mem::take(&mut self.namings);
        namings.retain_mut(|naming| {
            naming.value = number(naming.value);
            naming.value != NONE
        });
        names::resolve(&mut self, &namings);
        tidy(&mut self.flow.uses);
        tidy(&mut self.mentions);
        self.flow.values.shrink_to_fit();
        self.flow.arrows.shrink_to_fit();
        self.flow.sites.shrink_to_fit();
        Analysis { split: kinds::split(&self), flow: self.flow, spans: self.spans, mentions: self.mentions }
    }
}

/// As [`tidy`] would leave them, in linear time where no value has many.
fn tidied(arrows: &[Arrow], values: usize) -> Vec<Arrow> {
    let by_end = Lists::new(values, arrows.iter().map(|arrow| arrow.to).zip(0..));
    let mut sorted = Vec::with_capacity(arrows.len());
    for value in 0..values as u32 {
        let first = sorted.len();
        sorted.extend(by_end.of(value).iter().map(|index| arrows[*index as usize]));
        sorted[first..].sort_unstable();
    }
    sorted.dedup();
    sorted
}

impl Piece {
    pub fn effect(&self) -> Effect {
        if self.is_copy { Effect::Copies } else { Effect::Converts }
    }
}
