//! Copies the ways by which a record comes from its port to the statements under one test of its tag.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use shallflow_exact::AreaId;
use shallflow_model::flow::{Arrow, Bytes, Crossing, Effect, End, Flow, NONE, Origin, Port, Test, Value};

use super::Split;
use crate::dominance::Lists;
use crate::draft::Draft;

/// The search may visit so many values for each that the file has. Further tests are not followed.
const VISITS_FOR_EACH_VALUE: usize = 2;
const LEAST_VISITS: usize = 2_000;

/// A value, and where the tag lies in it.
type Carrier = (u32, Bytes);

/// The flow must be finished.
pub fn split(draft: &Draft) -> Split {
    let (flow, guards, mut split) = (&draft.flow, &draft.kinds.guards, Split::default());
    let mut guarded: BTreeMap<&Test, Vec<usize>> = BTreeMap::new();
    for (index, arrow) in flow.arrows.iter().enumerate().filter(|_| !guards.is_empty()) {
        let Value { site, origin, .. } = flow.values[arrow.to as usize];
        if arrow.effect == Effect::Decides || origin == Origin::Decision || arrow.read_as == NONE {
            continue;
        }
        let tests = guards[guards.partition_point(|it| it.0 < site)..].iter().take_while(|it| it.0 == site);
        let area = flow.fields[arrow.read_as as usize].area;
        let tests = tests.map(|it| &it.1).filter(|test| test.position == area && comes_with(draft, arrow, test.bytes));
        // The kind of a record mostly stands before its other codes.
        tests.min_by_key(|test| test.bytes).into_iter().for_each(|test| guarded.entry(test).or_default().push(index));
    }
    let mut visits = LEAST_VISITS + VISITS_FOR_EACH_VALUE * flow.values.len();
    for (test, arrows) in guarded {
        let starts = Vec::from_iter(arrows.iter().map(|arrow| (flow.arrows[*arrow].from, test.bytes)));
        let ways = Ways::new(draft, &starts);
        let copies = ways.copy(flow, &test.literals, &mut split);
        let moved = arrows.into_iter().zip(starts).map(|(arrow, start)| (arrow, copies[ways.numbers[&start] as usize]));
        split.moved.extend(moved.filter(|(_, copy)| *copy != NONE));
        visits = visits.saturating_sub(ways.carriers.len());
        if visits == 0 {
            break;
        }
    }
    split
}

/// Whether the bytes that an arrow reads were stored together with a tag of their area.
fn comes_with(draft: &Draft, arrow: &Arrow, tag: Bytes) -> bool {
    let area = AreaId(draft.flow.fields[arrow.read_as as usize].area);
    draft.stored_with(area, tag).is_some_and(|together| {
        let is_all = together.contains(Bytes::at(0, draft.unit[area].size));
        is_all || together.contains(arrow.source) && draft.is_unfolded(area, arrow.source)
    })
}

fn arrows_to(flow: &Flow, value: u32) -> &[Arrow] {
    let rest = &flow.arrows[flow.arrows.partition_point(|arrow| arrow.to < value)..];
    &rest[..rest.iter().take_while(|arrow| arrow.to == value).count()]
}

/// The values through which some bytes came with their tag.
#[derive(Default)]
struct Ways {
    carriers: Vec<Carrier>,
    numbers: FxHashMap<Carrier, u32>,
    /// For each carrier and each arrow to its value, the carrier that the arrow starts from, or `NONE`.
    sources: Vec<Vec<u32>>,
}

impl Ways {
    fn new(draft: &Draft, starts: &[Carrier]) -> Self {
        let mut ways = Self::default();
        starts.iter().for_each(|start| _ = ways.number(*start));
        while let Some(&(index, tag)) = ways.carriers.get(ways.sources.len()) {
            let (value, arrows) = (draft.flow.values[index as usize], arrows_to(&draft.flow, index));
            let shift = |arrow: &Arrow| (arrow.read_as, arrow.target.start.wrapping_sub(arrow.source.start));
            let moves = || arrows.iter().filter(|arrow| arrow.effect != Effect::Decides);
            // One move of many bytes, the tag among them.
            let whole = moves().find(|arrow| arrow.target.overlap(tag).is_some()).filter(|first| {
                value.bytes.contains(tag) && moves().all(|it| it.effect == Effect::Copies && shift(it) == shift(first))
            });
            let source = |arrow: &Arrow| match value.origin {
                _ if arrow.effect == Effect::Decides || arrow.crossing == Crossing::Forgets => None,
                Origin::Merged => Some((arrow.from, tag)),
                Origin::Stored => {
                    let whole = whole.filter(|whole| whole.target.start <= tag.start)?;
                    let tag = tag.moved(whole.target.start, whole.source.start);
                    let is_together = match arrow.read_as {
                        NONE => is_record(&draft.flow, (arrow.from, tag)),
                        _ => {
                            comes_with(draft, arrow, tag)
                                && moves().any(|it| it.source.contains(Bytes::at(tag.end - 1, 1)))
                        }
                    };
                    is_together.then_some((arrow.from, tag))
                }
                _ => None,
            };
            let sources = arrows.iter().map(|arrow| source(arrow).map_or(NONE, |it| ways.number(it))).collect();
            ways.sources.push(sources);
        }
        ways
    }

    fn number(&mut self, carrier: Carrier) -> u32 {
        *self.numbers.entry(carrier).or_insert_with(|| {
            self.carriers.push(carrier);
            self.carriers.len() as u32 - 1
        })
    }

    /// Gives each carrier's copy, or `NONE` if no record leads to it.
    fn copy(&self, flow: &Flow, literals: &[Vec<u8>], split: &mut Split) -> Vec<u32> {
        let pairs = self.sources.iter().zip(0..).flat_map(|(sources, to)| sources.iter().map(move |from| (*from, to)));
        let later = Lists::new(self.carriers.len(), pairs.filter(|(from, _)| *from != NONE));
        let mut pending: Vec<u32> =
            (0..self.carriers.len() as u32).filter(|it| is_record(flow, self.carriers[*it as usize])).collect();
        let mut copies = vec![NONE; self.carriers.len()];
        while let Some(next) = pending.pop() {
            if copies[next as usize] != NONE {
                continue;
            }
            let ((original, bytes), copy) =
                (self.carriers[next as usize], (flow.values.len() + split.values.len()) as u32);
            let mut value = flow.values[original as usize];
            if let Origin::Port(_) = value.origin {
                value.origin = Origin::Port((flow.ports.len() + split.ports.len()) as u32);
                let ports = flow.ports.iter().filter(|port| port.value == original);
                split.ports.extend(ports.map(|port| Port { value: copy, ..*port }));
                split.kinds.push((copy, Test { position: 0, bytes, literals: literals.to_vec() }));
            }
            split.values.push(value);
            copies[next as usize] = copy;
            pending.extend(later.of(next));
        }
        for (index, &to) in copies.iter().enumerate().filter(|(_, copy)| **copy != NONE) {
            for (arrow, source) in arrows_to(flow, self.carriers[index].0).iter().zip(&self.sources[index]) {
                let from = copies.get(*source as usize).copied().filter(|copy| *copy != NONE).unwrap_or(arrow.from);
                split.arrows.push(Arrow { to, from, ..*arrow });
            }
        }
        copies
    }
}

/// Whether it is a whole record as it comes from a store.
fn is_record(flow: &Flow, (value, tag): Carrier) -> bool {
    let Value { origin: Origin::Port(port), bytes, .. } = flow.values[value as usize] else { return false };
    let Port { end: End::Channel(channel), is_outward: false, .. } = flow.ports[port as usize] else { return false };
    let channel = &flow.channels[channel as usize];
    channel.medium.keeps() && channel.column.is_none() && bytes.contains(tag)
}
