//! Feeds seeded inserts and deletes, and compares every step with a sequential oracle.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use fastrand::Rng;

use super::*;

const FILES: u64 = 5;
const PATHS: [&str; FILES as usize] = ["a/A", "a/B", "b/C", "b/x/D", "E"];
const DISTANCE: Distance = |from, to| (usize::from(from[..1] != to[..1]), to.len());

fn universe(rng: &mut Rng) -> Vec<Fact> {
    let (mut facts, program, step) = (Vec::new(), |file: u64| 10 + file, |rng: &mut Rng| rng.u64(20..23));
    let (dd, store, transaction) = (|rng: &mut Rng| rng.u64(30..32), |rng: &mut Rng| rng.u64(40..46), 50);
    for (file, path) in (1..=FILES).zip(PATHS.map(Arc::<str>::from)) {
        let own = [program(file), program(rng.u64(1..=file))];
        facts.extend(own.map(|name| Fact::Defines { name, file, path: path.clone(), rank: u8::from(name != own[0]) }));
        for (name, is_dd) in [(dd(rng), true), (store(rng), false), (store(rng), false)] {
            facts.push(Fact::Uses { file, name, is_dd });
        }
        for _ in 0..3 {
            let name = program(rng.u64(1..=FILES + 1));
            facts.push(Fact::Calls { name, file, path: path.clone() });
            facts.push(Fact::Runs { step: step(rng), file, program: name });
            if rng.u8(..6) == 0 {
                facts.extend([
                    Fact::Transaction { name: transaction, file, program: name },
                    Fact::Starts { file, transaction },
                ]);
            }
        }
        facts.push(Fact::Alias { name: store(rng), of: store(rng) });
        facts.extend([0; 2].map(|_| Fact::Allocates { step: step(rng), dd: dd(rng), store: store(rng) }));
    }
    facts.sort();
    facts.dedup();
    facts
}

macro_rules! each {
    ($facts:expr, $pattern:pat $(if $guard:expr)? => $value:expr) => {
        $facts.iter().cloned().filter_map(|it| match it { $pattern $(if $guard)? => Some($value), _ => None }).collect::<Vec<_>>()
    };
}

fn closed<T: Ord + Clone>(seeds: Vec<T>, next: impl Fn(&T) -> Vec<T>) -> BTreeSet<T> {
    let (mut seen, mut pending) = (BTreeSet::new(), seeds);
    while let Some(one) = pending.pop() {
        if seen.insert(one.clone()) {
            pending.extend(next(&one));
        }
    }
    seen
}

fn oracle(facts: &[Fact]) -> BTreeSet<Link> {
    let mut links = BTreeSet::new();
    for (wanted, caller, from) in each!(facts, Fact::Calls { name, file, path } => (name, file, path)) {
        let found = each!(facts, Fact::Defines { name, file, path, rank } if name == wanted => (file != caller, DISTANCE(&from, &path), rank, path, file));
        links.extend(found.into_iter().min().map(|(.., target)| Link::Callee {
            file: caller,
            name: wanted,
            target,
            program: wanted,
        }));
    }
    let direct = links.clone();
    let callees = |links: &BTreeSet<Link>, caller, wanted| each!(links, Link::Callee { file, name, target, program } if (file, name) == (caller, wanted) => (target, program));
    for (name, definer, program) in each!(facts, Fact::Transaction { name, file, program } => (name, file, program)) {
        for file in each!(facts, Fact::Starts { file, transaction } if transaction == name => file) {
            links.extend(callees(&direct, definer, program).into_iter().map(|(target, program)| Link::Callee {
                file,
                name,
                target,
                program,
            }));
        }
    }
    let mut opened = BTreeSet::new();
    for (step, job, program) in each!(facts, Fact::Runs { step, file, program } => (step, file, program)) {
        for dd in each!(facts, Fact::Allocates { step: it, dd, .. } if it == step => dd) {
            let opens = |file: u64| u64::from(facts.contains(&Fact::Uses { file, name: dd, is_dd: true }));
            let first = callees(&direct, job, program).into_iter().map(|(target, _)| (target, opens(target))).collect();
            let files = closed(
                first,
                |&(caller, count)| each!(direct, Link::Callee { file, target, .. } if file == caller && count < reach::MOST_OPENERS => (target, count + opens(target))),
            );
            opened.extend(files.into_iter().map(|(file, _)| (step, dd, file)));
        }
    }
    let further = |alias: &u64| each!(facts, Fact::Alias { name, of } if name == *alias && name != of => of);
    for (file, name, is_dd) in each!(facts, Fact::Uses { file, name, is_dd } => (file, name, is_dd)) {
        let allocated = each!(facts, Fact::Allocates { step, dd, store } if dd == name && opened.contains(&(step, dd, file)) => (step, store));
        let mut meant = Vec::new();
        for (step, first) in if is_dd { allocated } else { vec![(0, name)] } {
            meant.extend(
                closed(vec![first], further)
                    .into_iter()
                    .filter(|store| further(store).is_empty())
                    .map(|store| (step, store)),
            );
        }
        meant.extend(meant.is_empty().then(|| (0, unbound_store(file, name))));
        links.extend(meant.into_iter().map(|(step, store)| Link::Means { file, name, step, store }));
    }
    links
}

#[test]
fn links_equal_those_of_a_sequential_oracle_after_every_step() {
    let (mut rng, mut states) = (Rng::with_seed(18), Vec::new());
    for _ in 0..12 {
        let all = universe(&mut rng);
        let mut is_in: Vec<bool> = all.iter().map(|_| rng.u8(..8) > 0).collect();
        for _ in 0..8 {
            (0..rng.usize(1..6)).for_each(|_| is_in[rng.usize(..all.len())] ^= true);
            states.push(Vec::from_iter(all.iter().zip(&is_in).filter(|it| *it.1).map(|it| it.0.clone())));
        }
    }
    states.push(Vec::new());
    let expected: Vec<BTreeSet<Link>> = states.iter().map(|facts| oracle(facts)).collect();
    let bound = expected.iter().flatten().filter(|link| matches!(link, Link::Means { step: 1.., .. })).count();
    assert!(bound > 200, "only {bound} names are bound by a step, which tests too little");

    for workers in [1, 2] {
        let changes = Arc::new(Mutex::new(vec![Vec::new(); states.len()]));
        let (sink, states) = (changes.clone(), states.clone());
        let guards = timely::execute(timely::Config::process(workers), move |worker| {
            let pending = std::rc::Rc::new(std::cell::RefCell::new(Vec::new()));
            let seen = pending.clone();
            let (mut facts, probe) =
                install(worker, None, DISTANCE, Box::new(move |link, change| seen.borrow_mut().push((link, change))));
            for (step, state) in states.iter().enumerate() {
                let old = states[..step].last().map_or(&[][..], Vec::as_slice);
                let gone = old.iter().filter(|fact| !state.contains(fact)).map(|fact| (fact, -1));
                let updates = gone.chain(state.iter().filter(|fact| !old.contains(fact)).map(|fact| (fact, 1)));
                updates
                    .skip(worker.index())
                    .step_by(workers)
                    .for_each(|(fact, change)| facts.update(fact.clone(), change));
                facts.advance_to(step as u64 + 1);
                worker.step_or_park_while(None, || probe.less_than(&(step as u64 + 1)));
                sink.lock().unwrap()[step].append(&mut pending.borrow_mut());
            }
        });
        guards.unwrap().join().into_iter().for_each(Result::unwrap);
        let mut held: BTreeMap<Link, isize> = BTreeMap::new();
        for (step, changes) in changes.lock().unwrap().iter().enumerate() {
            changes.iter().for_each(|(link, change)| *held.entry(*link).or_default() += change);
            held.retain(|_, count| *count != 0);
            assert!(held.values().all(|count| *count > 0));
            assert_eq!(BTreeSet::from_iter(held.keys().copied()), expected[step], "step {step} with {workers} workers");
        }
    }
}
