//! Runs random estates in the interpreter, and checks that every flow which a run shows is in the static answer.
//!
//! A run marks one byte of one input by changing it. Each byte of an output that changes with it has taken its value.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fastrand::Rng;
use shallflow_cobol_syntax::text::{Found, Library, Options, Request, expand, lex};
use shallflow_exact::{Dialect, Text};
use shallflow_interpret::{InMemory, Limits, Machine, Module};
use shallflow_model::flow::{Bytes, Medium};

use super::generator::{Generated, RECORD, RECORDS, SWITCHES, generate};
use crate::file::store_key;
use crate::walk::{At, Walk};
use crate::{Atlas, Direction};

/// The settings of the switches with which each estate is run.
const RUNS: usize = 4;

/// From a data set's byte to another's.
type Flows = BTreeSet<[(String, u32); 2]>;
type DataSets = BTreeMap<String, Vec<u8>>;

struct NoMembers;

impl Library for NoMembers {
    fn find(&mut self, _: &Request, _: &Text, _: bool) -> Option<Found> {
        None
    }
}

/// What a program wrote for the same input before.
type Memo = BTreeMap<(String, DataSets), Vec<u8>>;

fn run(estate: &Generated, modules: &[Arc<Module>], mut data: DataSets, memo: &mut Memo) -> DataSets {
    for (program, [inp, aux, out]) in &estate.steps {
        let given =
            [("CTL", "D.CTL"), ("INP", inp), ("AUX", aux)].map(|(dd, name)| (dd.to_owned(), data[name].clone()));
        let written = memo.entry((program.clone(), given.into())).or_insert_with_key(|(_, files)| {
            let mut world = InMemory { files: files.clone(), ..InMemory::default() };
            let mut load = |name: &str| Ok(modules.iter().find(|module| module.defines(name)).cloned());
            if let Err(stop) = Machine::new(&mut world, &mut load, Limits::default()).run(program) {
                panic!("{stop}\n{}", listing(estate));
            }
            world.files.remove("OUT").unwrap()
        });
        data.insert(out.clone(), written.clone());
    }
    data
}

fn listing(estate: &Generated) -> String {
    estate.files.iter().map(|(_, text)| &**text).collect()
}

fn inputs(estate: &Generated) -> impl Iterator<Item = &String> {
    estate.steps[..1].iter().map(|(_, [first, ..])| first).chain(estate.steps.iter().map(|(_, [_, aux, _])| aux))
}

fn seen(estate: &Generated, rng: &mut Rng) -> Flows {
    let programs = estate.files.iter().filter(|(path, _)| path.ends_with(".cbl"));
    let lowered = programs.map(|(path, text)| {
        let expanded = expand(&path.as_str().into(), lex(text, Options::default()), &mut NoMembers);
        Module::new(shallflow_exact::lower::lower(&expanded, Dialect::GnuCobol))
    });
    let (modules, mut flows) = (Vec::from_iter(lowered), Flows::new());
    for _ in 0..RUNS {
        let mut digits = |count: usize, range: std::ops::RangeInclusive<u8>| {
            Vec::from_iter((0..count).map(|_| rng.u8(range.clone())))
        };
        let mut data: DataSets =
            inputs(estate).map(|name| (name.clone(), digits(RECORD * RECORDS, b'0'..=b'8'))).collect();
        data.insert("D.CTL".into(), digits(SWITCHES, b'1'..=b'3'));
        let memo = &mut Memo::new();
        let plain = run(estate, &modules, data.clone(), memo);
        for (input, byte) in inputs(estate).flat_map(|input| (0..RECORD).map(move |byte| (input, byte))) {
            let mut marked = data.clone();
            marked.get_mut(input).unwrap().chunks_mut(RECORD).for_each(|record| record[byte] += 1);
            for (output, bytes) in
                run(estate, &modules, marked, memo).iter().filter(|(name, _)| !data.contains_key(*name))
            {
                assert_eq!(bytes.len(), plain[output].len(), "data has steered control");
                let changed = (0..bytes.len()).filter(|at| bytes[*at] != plain[output][*at]);
                flows.extend(changed.map(|at| [(input.clone(), byte as u32), (output.clone(), (at % RECORD) as u32)]));
            }
        }
    }
    flows
}

fn answered(estate: &Generated, atlas: &Atlas, direction: Direction) -> Flows {
    let outputs = Vec::from_iter(estate.steps.iter().map(|(_, [.., out])| out));
    let (mut ends, mut flows) = ([Vec::from_iter(inputs(estate)), outputs], Flows::new());
    ends.rotate_left(usize::from(direction == Direction::Backwards));
    let at = |name: &str| At::Store(store_key(Medium::DataSet, name), None);
    for (start, byte) in ends[0].iter().flat_map(|start| (0..RECORD as u32).map(move |byte| (*start, byte))) {
        let walk = Walk::new(Some(atlas), direction, [(at(start), Bytes::at(byte, 1))].into_iter(), false, usize::MAX);
        for (end, key) in ends[1].iter().map(|end| (*end, at(end))) {
            for other in walk
                .states
                .iter()
                .filter(|state| state.at == key)
                .flat_map(|state| state.bytes.start..state.bytes.end.min(RECORD as u32))
            {
                let mut flow = [(start.clone(), byte), (end.clone(), other)];
                flow.rotate_left(usize::from(direction == Direction::Backwards));
                flows.insert(flow);
            }
        }
    }
    flows
}

/// `ORACLE_SEEDS=FIRST..END` chooses other estates.
#[test]
fn every_flow_that_a_run_shows_is_in_the_static_answer() {
    let seeds = std::env::var("ORACLE_SEEDS").unwrap_or_else(|_| "0..12".to_owned());
    let (first, end) =
        seeds.split_once("..").map(|(first, end)| (first.parse().unwrap(), end.parse().unwrap())).unwrap();
    let (mut all_seen, mut all_answered) = (0, 0);
    for seed in first..end {
        let estate = generate(seed);
        let (atlas, seen) = (super::atlas(&estate.files), seen(&estate, &mut Rng::with_seed(seed)));
        for direction in [Direction::Forwards, Direction::Backwards] {
            let answered = answered(&estate, &atlas, direction);
            let missed = Vec::from_iter(seen.difference(&answered));
            assert!(missed.is_empty(), "seed {seed}, {direction:?}: missed {missed:?}\n{}", listing(&estate));
            all_answered += if direction == Direction::Forwards { answered.len() } else { 0 };
        }
        // The closure over stores knows of each flow within one step.
        let stores = atlas.stores();
        for [(from, _), (to, _)] in seen
            .iter()
            .filter(|[from, to]| estate.steps.iter().any(|(_, names)| names.contains(&from.0) && names[2] == to.0))
        {
            let sources = |name: &str| &stores.iter().find(|store| *store.name == *name).unwrap().sources;
            let feeds = |to: &str| sources(to).iter().any(|source| **source == **from);
            let is_fed = feeds(to) || sources(to).iter().any(|between| between.starts_with("D.TMP") && feeds(between));
            assert!(is_fed, "seed {seed}: {from} feeds {to}\n{}", listing(&estate));
        }
        all_seen += seen.len();
    }
    println!(
        "Estates {seeds}: {all_seen} flows from byte to byte seen, none missed, of {all_answered} in the static answers"
    );
    assert!(all_seen * 10 > all_answered, "the answers say too much: {all_seen} of {all_answered}");
}
