//! One file as the closure over stores sees it: which bytes that come in by one port go out by another.

use rustc_hash::FxHashMap;
use shallflow_dataflows::hash64;
use shallflow_model::flow::{Bytes, Crossing, Effect, End, Origin, Port};
use shallflow_model::tidy;

use crate::closure::Pass;
use crate::file::File;
use crate::hops::Turn;
use crate::walk::{At, Direction, Walk};

/// The walks of one summary may visit so many states. Past that, bytes and `PERFORM`s are no longer told apart.
const VISITS_FOR_EACH_SITE: usize = 16;
const LEAST_VISITS: usize = 10_000;
/// With more ways in than this that are left, all that comes in by them may go out anywhere.
const MOST_ROUGH_WALKS: usize = 64;
/// A file with more has one pass between each pair of ports.
const MOST_EXACT_PASSES: usize = 512;

pub fn store_port(file: u64, name: u64, is_outward: bool) -> u64 {
    hash64(&(1u8, file, name, is_outward))
}

pub fn parameter_port(file: u64, program: u64, position: u32, is_outward: bool) -> u64 {
    hash64(&(2u8, file, program, position, is_outward))
}

pub fn argument_port(file: u64, call: u32, position: u32, is_outward: bool) -> u64 {
    hash64(&(3u8, file, call, position, is_outward))
}

pub fn passes(file: &File) -> Vec<Pass> {
    let mut passes = Vec::new();
    add_passes(file, &mut passes);
    let mut passes = bounded(passes);
    // The bytes past a parameter's end come back unchanged.
    for port in
        file.flow.ports.iter().filter(|it| it.is_outward && matches!(it.end, End::Parameter(_, ..End::RETURNING)))
    {
        let rest = Bytes { start: file.flow.values[port.value as usize].bytes.end, ..Bytes::ALL };
        let ends = keys(file, &Port { is_outward: false, ..*port }).into_iter().zip(keys(file, port));
        passes.extend(ends.map(|(from, to)| pass(from, to, (rest, rest), Effect::Copies, false)));
    }
    passes.shrink_to_fit();
    passes
}

fn pass(from: u64, to: u64, (source, target): (Bytes, Bytes), effect: Effect, forgets_caller: bool) -> Pass {
    let turn = if forgets_caller { Turn::Forget } else { Turn::Straight };
    Pass { from, turn, to, source, target, is_copy: effect == Effect::Copies }
}

fn bounded(mut passes: Vec<Pass>) -> Vec<Pass> {
    if passes.len() > MOST_EXACT_PASSES {
        passes.iter_mut().for_each(|pass| (pass.source, pass.target, pass.is_copy) = (Bytes::ALL, Bytes::ALL, false));
    }
    tidy(&mut passes);
    passes
}

/// The closure's names for a port. A door may have two names.
fn keys(file: &File, port: &Port) -> Vec<u64> {
    match port.end {
        End::Channel(channel) => {
            Vec::from_iter(file.name_key(channel).map(|name| store_port(file.key, name, port.is_outward)))
        }
        End::Argument(call, position) => vec![argument_port(file.key, call, position, port.is_outward)],
        End::Parameter(door, position) => {
            let names = file.doors.iter().filter(|(_, it)| *it == door);
            names.map(|(name, _)| parameter_port(file.key, *name, position, port.is_outward)).collect()
        }
    }
}

/// The outward ports that arrows lead to from some values, each with whether the way forgets the caller.
fn roughly_reached(file: &File, starts: &[u32]) -> Vec<(u64, bool)> {
    let (mut seen, mut found) = (vec![[false; 2]; file.flow.values.len()], Vec::new());
    let (mut pending, lasts) = (Vec::from_iter(starts.iter().map(|value| (*value, false))), file.is_called_again(None));
    while let Some((value, has_forgotten)) = pending.pop() {
        if std::mem::replace(&mut seen[value as usize][usize::from(has_forgotten)], true) {
            continue;
        }
        if matches!(file.flow.values[value as usize].origin, Origin::Port(_)) {
            let ports = file.ports_of(value).iter().filter(|port| port.is_outward);
            found.extend(ports.flat_map(|port| keys(file, port)).map(|key| (key, has_forgotten)));
        }
        let arrows = file
            .arrows_from(value)
            .filter(|it| it.effect != Effect::Decides && (lasts || it.crossing != Crossing::Lasts));
        pending.extend(
            arrows.map(|it| (it.to, has_forgotten || matches!(it.crossing, Crossing::Forgets | Crossing::Lasts))),
        );
    }
    found
}

fn add_passes(file: &File, passes: &mut Vec<Pass>) {
    let mut ports: [FxHashMap<u64, Vec<u32>>; 2] = Default::default();
    for port in &file.flow.ports {
        keys(file, port)
            .into_iter()
            .for_each(|key| ports[usize::from(port.is_outward)].entry(key).or_default().push(port.value));
    }
    let ([inward, outward], mut rough_walks) = (ports, 0);
    let (mut visits, all) = (LEAST_VISITS + VISITS_FOR_EACH_SITE * file.flow.sites.len(), (Bytes::ALL, Bytes::ALL));
    for (from, values) in inward.iter().filter(|_| !outward.is_empty()) {
        let seeds = values.iter().map(|value| (At::Value(file, *value), file.flow.values[*value as usize].bytes));
        let walk = (visits > 0).then(|| Walk::new(None, Direction::Forwards, seeds, true, visits));
        visits = visits.saturating_sub(walk.as_ref().map_or(0, |walk| walk.states.len()));
        let Some(walk) = walk.filter(|walk| !walk.is_cut) else {
            rough_walks += 1;
            if rough_walks <= MOST_ROUGH_WALKS {
                let ends = roughly_reached(file, values).into_iter();
                passes.extend(ends.map(|(to, has_forgotten)| pass(*from, to, all, Effect::Computes, has_forgotten)));
                continue;
            }
            let middle = hash64(&file.key);
            passes.push(pass(*from, middle, all, Effect::Computes, false));
            let exits = outward.keys().filter(|_| rough_walks == MOST_ROUGH_WALKS + 1);
            passes.extend(exits.map(|to| pass(middle, *to, all, Effect::Computes, true)));
            continue;
        };
        let mut found = Vec::new();
        for state in &walk.states {
            let At::Value(_, value) = state.at else { continue };
            if matches!(file.flow.values[value as usize].origin, Origin::Port(_)) {
                let keys = file.ports_of(value).iter().filter(|port| port.is_outward).flat_map(|port| keys(file, port));
                let (trail, is_copy) = (state.trail, state.trail.effect == Effect::Copies);
                let shift = if is_copy { i64::from(state.bytes.start) - i64::from(trail.seed.start) } else { 0 };
                let target = if is_copy { Bytes::default() } else { state.bytes };
                found.extend(keys.map(|to| ((to, is_copy, trail.has_forgotten, shift, target), trail.seed)));
            }
        }
        tidy(&mut found);
        // Neighbours that go the same way are one pass.
        found.dedup_by(|(way, next), (last_way, last)| {
            let is_joined = way == last_way && next.start <= last.end;
            last.end = if is_joined { last.end.max(next.end) } else { last.end };
            is_joined
        });
        passes.extend(found.into_iter().map(|((to, is_copy, has_forgotten, shift, target), source)| match is_copy {
            true => pass(
                *from,
                to,
                (source, Bytes::at((i64::from(source.start) + shift) as u32, source.length())),
                Effect::Copies,
                has_forgotten,
            ),
            false => pass(*from, to, (source, target), Effect::Computes, has_forgotten),
        }));
    }
}

#[test]
fn a_tangled_file_has_one_pass_for_each_pair_of_ports() {
    let copy = |field: u32| pass(1, 2, (Bytes::at(8 * field, 4), Bytes::at(9 * field, 4)), Effect::Copies, false);
    assert_eq!(bounded(vec![copy(0), copy(1)]), [copy(0), copy(1)]);
    assert_eq!(
        bounded((0..1_000).map(copy).collect()),
        [pass(1, 2, (Bytes::ALL, Bytes::ALL), Effect::Computes, false)]
    );
}
