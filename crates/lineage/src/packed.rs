//! The flow's edges as the report holds them, so that a page can walk them without the estate. `walk.js` reads this form.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;
use shallflow_dataflows::hash128;
use shallflow_flow::Content;
use shallflow_model::Text;
use shallflow_model::flow::{Bytes, Crossing, Effect, End, Medium, NONE, Origin, Port};

use crate::Atlas;
use crate::file::{File, file_key};
use crate::hops::{Hop, Turn};
use crate::kinds::EVERY_KIND;
use crate::tree::Kind;
use crate::walk::{At, Direction};

/// A page follows a function code through so many programs that only hand it on.
const MOST_HANDINGS: u32 = 3;

/// What a hop leads to: a file's path and a value, a store's key and a column, or the end of the trail in words.
#[derive(Debug, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
enum Target {
    Value(Text, u32),
    Store(String, Option<String>),
    End(bool, String),
}

/// Its target, the first byte that takes it, its turn, the index of the call, the job step or "", and
/// the kinds of record that take it, or 0 for all.
#[derive(Debug, Hash, Serialize)]
struct PackedHop(Target, u32, u8, u32, String, u32);

/// A table of numbers, row after row. Each is 1 too high, so that `NONE` is 0, and is written in base 26 from its
/// lowest digit, with a capital for the last.
#[derive(Debug, Default, Serialize)]
struct Numbers(String);

impl Numbers {
    fn extend(&mut self, numbers: impl IntoIterator<Item = u32>) {
        for mut number in numbers.into_iter().map(|number| number.wrapping_add(1)) {
            while number >= 26 {
                self.0.push(char::from(b'a' + (number % 26) as u8));
                number /= 26;
            }
            self.0.push(char::from(b'A' + number as u8));
        }
    }
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
enum Given {
    Parameter(u32, u32),
    OneOf(String),
}

type PackedPort = (u32, bool, bool, Vec<PackedHop>);

#[derive(Debug, Default, Serialize)]
pub struct PackedFile {
    texts: Vec<Text>,
    /// Name, program, parent, area, start, length, occurs, whether it redefines and is a group, value, path, line.
    fields: Numbers,
    /// Program, verb, constant, path, line, case.
    sites: Numbers,
    /// Origin, site, field, start, length.
    values: Numbers,
    /// The rise of its target, twice the distance back to its source (odd if it is ahead), the target's start and
    /// length, the source's, the effect and the turn, the call, and the item that is read.
    arrows: Numbers,
    /// Each port's value, whether it is outward, whether it leads to a channel, and its hops.
    ports: Vec<PackedPort>,
    /// Each test's position, first byte and literals.
    cases: Vec<Vec<(u32, u32, Vec<String>)>>,
    /// By "call position byte", what is passed in the bytes that a callee tests.
    given: Vec<(String, Given)>,
    is_called_again: bool,
    is_coarse: bool,
}

/// Printed output and data that stands in a job are among them.
#[derive(Debug, Hash, Serialize)]
pub struct PackedStore {
    pub key: String,
    #[serde(skip)]
    pub name: Text,
    #[serde(skip)]
    pub kind: Medium,
    #[serde(skip)]
    pub scope: Option<Text>,
    /// To its readers and to its writers, each with its column.
    hops: [Vec<(Option<Text>, PackedHop)>; 2],
}

/// Keys are too long for a number in JavaScript.
fn short(key: u64) -> String {
    if key == 0 { String::new() } else { format!("{key:x}") }
}

fn characters(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

/// By file and depth: the positions and bytes of its parameters that it, or what it hands them to, tests.
type Tested = FxHashMap<(u64, u32), BTreeSet<(u32, u32)>>;

impl Atlas {
    fn pack_hop(&self, Hop { to, window, turn, step, kinds, call }: Hop, direction: Direction) -> PackedHop {
        let target = match to {
            At::Value(file, value) => Target::Value(file.path.clone(), value),
            At::Store(store, column) => Target::Store(short(store), column.map(str::to_owned)),
            At::End(file, _, end) => {
                let (kind, name) = self.end_name(file, end, direction);
                Target::End(kind == Kind::Unresolved, name)
            }
        };
        let turn = match turn {
            Turn::Straight => 0,
            Turn::Down(_) => 1,
            Turn::Up(_) => 2,
            Turn::Forget => 3,
        };
        PackedHop(
            target,
            window.start,
            turn,
            call.map_or(0, |(_, index)| index),
            short(step),
            if kinds == EVERY_KIND { 0 } else { kinds },
        )
    }

    /// In the order of their names.
    pub fn packed_stores(&self) -> Vec<PackedStore> {
        let column = |hop: &Hop| {
            let At::Value(file, value) = hop.to else { return None };
            let End::Channel(channel) = file.ports_of(value).first()?.end else { return None };
            file.flow.channels[channel as usize].column.clone()
        };
        let pack = |key: u64| {
            let hops = [Direction::Forwards, Direction::Backwards].map(|direction| {
                self.store_hops(key, None, direction)
                    .into_iter()
                    .map(|hop| (column(&hop), self.pack_hop(hop, direction)))
                    .collect()
            });
            let name = self.store_name(key);
            PackedStore { key: short(key), name: name.name, kind: name.medium, scope: name.scope.cloned(), hops }
        };
        let mut stores: Vec<PackedStore> = self.store_keys().into_par_iter().map(pack).collect();
        stores.sort_by(|a, b| (&a.name, a.kind, &a.scope).cmp(&(&b.name, b.kind, &b.scope)));
        stores
    }

    /// Each call, position and byte that a callee tests, with what is passed there.
    fn selectors(&self, file: &File, depth: u32, known: &mut Tested) -> Vec<([u32; 3], Content)> {
        let mut places = BTreeSet::new();
        for call in 0..file.flow.calls.len() as u32 {
            for (target, _) in self.targets((file, call)) {
                if !known.contains_key(&(target.key, depth)) {
                    let own = target
                        .flow
                        .cases
                        .iter()
                        .flatten()
                        .flat_map(|test| (test.bytes.start..test.bytes.end).map(|byte| (test.position, byte)));
                    let may_hand_on = depth < MOST_HANDINGS && target.has_parameters;
                    let inner = if may_hand_on { self.selectors(target, depth + 1, known) } else { Vec::new() };
                    let handed = inner.into_iter().filter_map(|(_, it)| {
                        if let Content::Parameter(position, byte) = it { Some((position, byte)) } else { None }
                    });
                    known.insert((target.key, depth), own.chain(handed).collect());
                }
                places.extend(known[&(target.key, depth)].iter().map(|&(position, byte)| [call, position, byte]));
            }
        }
        places
            .into_iter()
            .filter_map(|place @ [call, position, byte]| Some((place, self.given((file, call), position, byte)?)))
            .collect()
    }

    pub fn packed(&self, path: &str) -> PackedFile {
        self.file(file_key(path)).map(|file| self.pack(file)).unwrap_or_default()
    }

    /// By path, a hash of all that [`Atlas::packed`] takes from other files. `digests` has one for each file's flow.
    pub fn surroundings(&self, digests: &FxHashMap<Text, u128>) -> FxHashMap<&str, u128> {
        let files = Vec::from_iter(self.files());
        let targets = |file: &&'_ File| {
            let calls = 0..file.flow.calls.len() as u32;
            let targets = calls.flat_map(|call| self.targets((file, call)).map(move |(it, door)| (call, it, door)));
            let seen = |(call, it, door): (u32, &File, u32)| {
                (it.key, !it.flow.cases.is_empty(), call, door, digests.get(&it.path).copied())
            };
            Vec::from_iter(targets.map(seen))
        };
        let targets: Vec<_> = files.par_iter().map(targets).collect();
        // What `selectors` reads, one call deeper in each round. It reads nothing where no callee has a case.
        let mut below = FxHashMap::<u64, u128>::default();
        for _ in 0..=MOST_HANDINGS {
            let deeper = files.iter().zip(&targets).filter_map(|(file, targets)| {
                targets.iter().find(|(key, has_cases, ..)| *has_cases || below.contains_key(key))?;
                Some((file.key, hash128(&Vec::from_iter(targets.iter().map(|it| (it, below.get(&it.0)))))))
            });
            below = deeper.collect();
        }
        let seen =
            |file: &File| hash128(&(self.pack_ports(file), file.is_called_again(Some(self)), below.get(&file.key)));
        files.par_iter().map(|file| (&*file.path, seen(file))).collect()
    }

    fn pack_ports(&self, file: &File) -> Vec<PackedPort> {
        let pack = |port: &Port| {
            let direction = if port.is_outward { Direction::Forwards } else { Direction::Backwards };
            let hops = self.hops(file, *port).into_iter().map(|hop| self.pack_hop(hop, direction)).collect();
            (port.value, port.is_outward, matches!(port.end, End::Channel(_)), hops)
        };
        file.flow.ports.iter().map(pack).collect()
    }

    fn pack(&self, file: &File) -> PackedFile {
        let (flow, mut packed, mut indexes) = (file.flow.whole.load(), PackedFile::default(), FxHashMap::default());
        let mut text = |text: Option<&Text>| {
            text.map_or(NONE, |text| {
                *indexes.entry(text.clone()).or_insert_with(|| {
                    packed.texts.push(text.clone());
                    packed.texts.len() as u32 - 1
                })
            })
        };
        let range = |bytes: Bytes| [bytes.start, bytes.length()];
        for field in &flow.fields {
            let flags = u32::from(field.redefines) + 2 * u32::from(field.coding.is_none());
            packed.fields.extend([
                text(field.name.as_ref()),
                text(Some(file.owner_name(field.owner))),
                field.parent,
                field.area,
            ]);
            packed.fields.extend(range(field.bytes));
            packed.fields.extend([
                field.occurs,
                flags,
                text(field.value.as_ref()),
                text(Some(file.path_at(field.path))),
                field.line,
            ]);
        }
        for site in &flow.sites {
            let texts = [
                Some(file.owner_name(site.owner)),
                Some(&site.verb),
                site.constant.as_ref(),
                Some(file.path_at(site.path)),
            ];
            packed.sites.extend(texts.map(&mut text).into_iter().chain([site.line, site.case]));
        }
        for value in &flow.values {
            let origin = match value.origin {
                Origin::Stored => 0,
                Origin::Initial => 1,
                Origin::Merged => 2,
                Origin::Decision => 3,
                Origin::Port(_) => 4,
            };
            packed.values.extend([origin, value.site, value.field].into_iter().chain(range(value.bytes)));
        }
        let mut last = 0;
        // Of the decisions, a page needs only which fields they read.
        for arrow in flow.arrows.iter().filter(|arrow| arrow.effect != Effect::Decides || arrow.read_as != NONE) {
            let (turn, call) = match arrow.crossing {
                Crossing::None => (0, 0),
                Crossing::Enters(call) => (1, call),
                Crossing::Returns(call) => (2, call),
                Crossing::Forgets => (3, 0),
                Crossing::Lasts => (4, 0),
            };
            let distance = 2 * arrow.to.abs_diff(arrow.from) - u32::from(arrow.from > arrow.to);
            packed.arrows.extend([arrow.to - std::mem::replace(&mut last, arrow.to), distance]);
            packed.arrows.extend(range(arrow.target).into_iter().chain(range(arrow.source)));
            packed.arrows.extend([arrow.effect as u32 + 4 * turn, call, arrow.read_as]);
        }
        packed.ports = self.pack_ports(file);
        for tests in &flow.cases {
            packed.cases.push(
                tests
                    .iter()
                    .map(|it| (it.position, it.bytes.start, it.literals.iter().map(|it| characters(it)).collect()))
                    .collect(),
            );
        }
        for ([call, position, byte], content) in self.selectors(file, 0, &mut Tested::default()) {
            let given = match content {
                Content::Parameter(position, byte) => Given::Parameter(position, byte),
                Content::OneOf(any) => Given::OneOf(characters(&any)),
            };
            packed.given.push((format!("{call} {position} {byte}"), given));
        }
        PackedFile {
            is_called_again: file.is_called_again(Some(self)),
            is_coarse: flow.owners.iter().any(|owner| owner.is_coarse),
            ..packed
        }
    }
}
