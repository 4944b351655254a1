//! The closure over stores, against a search that follows one byte at a time with its whole stack of calls.

use std::collections::BTreeSet;

use fastrand::Rng;
use shallflow_model::flow::Bytes;

use crate::closure::{Pass, Tap, feeders};
use crate::hops::Turn;
use crate::passes::{argument_port, parameter_port, store_port};

const FILES: u64 = 6;
/// The oracle's stacks hold no more calls than this, so with recursion it finds only some of the flows.
const DEPTH: usize = FILES as usize;

#[derive(Default)]
struct Estate {
    passes: Vec<Pass>,
    taps: [Vec<Tap>; 2],
}

fn whole(from: u64, turn: Turn, to: u64) -> Pass {
    Pass { from, turn, to, source: Bytes::ALL, target: Bytes::ALL, is_copy: true }
}

impl Estate {
    fn random(rng: &mut Rng, bytes: u32, passes: usize, is_recursive: bool) -> Self {
        let mut estate = Self::default();
        for file in 0..FILES {
            let mut ports = [false, true].map(|is_outward| vec![parameter_port(file, 0, 0, is_outward)]);
            for name in 0..3 {
                let (side, store, step) = (rng.usize(..2), rng.u64(..12), rng.u64(..3));
                ports[side].push(store_port(file, name, side == 1));
                estate.taps[side].push(Tap { port: store_port(file, name, side == 1), store, step });
            }
            for call in 0..2 {
                let (callee, site) =
                    (rng.u64(if is_recursive { 0 } else { file + 1 }..=FILES), 2 * file + u64::from(call));
                let [given, back] = [true, false].map(|is_outward| argument_port(file, call, 0, is_outward));
                let [entry, exit] = [false, true].map(|is_outward| parameter_port(callee, 0, 0, is_outward));
                estate.passes.extend([whole(given, Turn::Down(site), entry), whole(exit, Turn::Up(site), back)]);
                ports[0].push(back);
                ports[1].push(given);
            }
            for _ in 0..passes {
                let ([from, to], length) = ([0, 1].map(|side| *rng.choice(&ports[side]).unwrap()), rng.u32(1..=bytes));
                let [source, target] = [0; 2].map(|_| Bytes::at(rng.u32(..=bytes - length), length));
                let turn = if rng.u8(..12) == 0 { Turn::Forget } else { Turn::Straight };
                estate.passes.push(Pass { from, turn, to, source, target, is_copy: rng.u8(..3) > 0 });
            }
        }
        estate
    }

    fn found(&self) -> BTreeSet<(u64, u64)> {
        feeders(self.passes.clone(), &self.taps[0], &self.taps[1]).into_iter().collect()
    }

    fn expected(&self, bytes: u32) -> BTreeSet<(u64, u64)> {
        let mut found = BTreeSet::new();
        for read in &self.taps[0] {
            let (mut seen, mut pending) =
                (BTreeSet::new(), Vec::from_iter((0..bytes).map(|it| (read.port, it, vec![]))));
            while let Some((port, byte, stack)) = pending.pop() {
                if stack.len() > DEPTH || !seen.insert((port, byte, stack.clone())) {
                    continue;
                }
                for pass in self.passes.iter().filter(|it| it.from == port && it.source.contains(Bytes::at(byte, 1))) {
                    let mut stack: Vec<u64> = stack.clone();
                    match pass.turn {
                        Turn::Down(call) => stack.push(call),
                        Turn::Up(call) if stack.pop().is_some_and(|last| last != call) => continue,
                        Turn::Forget => stack.clear(),
                        Turn::Up(_) | Turn::Straight => {}
                    }
                    let moved = Bytes::at(byte - pass.source.start + pass.target.start, 1);
                    let target = if pass.is_copy { moved } else { pass.target };
                    pending.extend((target.start..target.end).map(|byte| (pass.to, byte, stack.clone())));
                }
            }
            let is_fed = |write: &&Tap| {
                let is_together = read.step == write.step || read.step == 0 || write.step == 0;
                is_together && write.store != read.store && seen.iter().any(|(port, ..)| *port == write.port)
            };
            found.extend(self.taps[1].iter().filter(is_fed).map(|write| (write.store, read.store)));
        }
        found
    }
}

#[test]
fn the_stores_that_feed_each_are_those_of_a_search_byte_by_byte() {
    let (mut rng, mut count) = (Rng::with_seed(18), 0);
    for round in 0..300 {
        let estate = Estate::random(&mut rng, 4, 10, false);
        let found = estate.found();
        assert_eq!(found, estate.expected(4), "round {round}");
        count += found.len();
    }
    assert!(count > 1_000, "only {count} stores feed others, which tests too little");
}

#[test]
fn none_is_missed_with_recursion_or_with_more_ranges_than_a_port_keeps_apart() {
    let mut rng = Rng::with_seed(19);
    for round in 0..20 {
        let estate = Estate::random(&mut rng, 14, 16, round % 2 == 0);
        assert!(estate.found().is_superset(&estate.expected(14)), "round {round}");
    }
    // Each turn of this loop moves the byte on by one, to a range that the port has not had.
    let turn = Pass { source: Bytes::at(0, 1_000), target: Bytes::at(1, 1_000), ..whole(2, Turn::Straight, 2) };
    let byte =
        |from, to, at| Pass { source: Bytes::at(at, 1), target: Bytes::at(0, 1), ..whole(from, Turn::Straight, to) };
    let taps = [1, 3].map(|port| vec![Tap { port, store: port, step: 0 }]);
    assert_eq!(Estate { passes: vec![byte(1, 2, 0), turn, byte(2, 3, 900)], taps }.found(), [(3, 1)].into());
}

#[test]
fn many_stores_through_one_long_chain_of_calls_stay_apart() {
    const COUNT: u64 = 5_000;
    let mut estate = Estate::default();
    let mut call = |file: u64, callee: u64, from: u64, to: u64| {
        let [given, back] = [true, false].map(|is_outward| argument_port(file, 0, 0, is_outward));
        let [entry, exit] = [false, true].map(|is_outward| parameter_port(callee, 0, 0, is_outward));
        estate.passes.extend([whole(from, Turn::Straight, given), whole(back, Turn::Straight, to)]);
        estate.passes.extend([whole(given, Turn::Down(file), entry), whole(exit, Turn::Up(file), back)]);
    };
    for file in 0..COUNT {
        let [entry, exit] = [false, true].map(|is_outward| parameter_port(COUNT + file, 0, 0, is_outward));
        call(COUNT + file, COUNT + file + 1, entry, exit);
        let [read, written] = [false, true].map(|is_outward| store_port(file, 0, is_outward));
        call(file, COUNT, read, written);
        estate.taps[0].push(Tap { port: read, store: file, step: 0 });
        estate.taps[1].push(Tap { port: written, store: COUNT + file, step: 0 });
    }
    let [entry, exit] = [false, true].map(|is_outward| parameter_port(2 * COUNT, 0, 0, is_outward));
    estate.passes.push(whole(entry, Turn::Straight, exit));
    assert_eq!(estate.found(), (0..COUNT).map(|file| (COUNT + file, file)).collect());
}
