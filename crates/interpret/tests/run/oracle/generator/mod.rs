//! Makes a valid program from a seed. It knows nothing of the engines that will run it.
//!
//! A form that is left out because GnuCOBOL 3.1.2 gets it wrong has a comment that starts with "Avoided".

mod arithmetic;
mod conditions;
mod fields;
mod functions;
mod moves;
mod pictures;
mod records;
mod strings;
mod tables;

use std::cell::{Cell, RefCell};
use std::ops::RangeInclusive;

use fastrand::Rng;

use crate::oracle::program::{Program, Scene};

const SCENES_PER_PROGRAM: usize = 4;

/// Writes a scene.
type Writer = fn(&Maker);

/// Each with its weight.
const WRITERS: [(usize, Writer); 18] = [
    (3, moves::numbers),
    (3, moves::editing),
    (2, moves::texts),
    (4, arithmetic::verb),
    (3, arithmetic::compute),
    (2, arithmetic::rounding),
    (1, arithmetic::remainder),
    (2, records::nested),
    (1, records::synchronized),
    (1, records::corresponding),
    (1, tables::variable),
    (1, tables::search),
    (1, strings::string),
    (1, strings::unstring),
    (2, strings::inspect),
    (3, conditions::tests),
    (2, functions::numeric),
    (1, functions::textual),
];

pub fn generate(seed: u64) -> Program {
    let maker = Maker { random: Rng::with_seed(seed).into(), names: 0.into(), scene: RefCell::default() };
    let writers: Vec<_> = WRITERS.iter().flat_map(|&(weight, writer)| vec![writer; weight]).collect();
    let scene = |_| {
        maker.pick(&writers)(&maker);
        maker.scene.take()
    };
    Program { name: format!("SEED{seed}"), scenes: (0..SCENES_PER_PROGRAM).map(scene).collect() }
}

/// The scene that is being written. Its methods take `&self`, so that calls can nest.
struct Maker {
    random: RefCell<Rng>,
    names: Cell<u32>,
    scene: RefCell<Scene>,
}

impl Maker {
    fn within(&self, range: RangeInclusive<i32>) -> i32 {
        self.random.borrow_mut().i32(range)
    }

    fn one_in(&self, count: i32) -> bool {
        self.within(1..=count) == 1
    }

    fn pick<T: Clone>(&self, choices: &[T]) -> T {
        choices[self.within(0..=choices.len() as i32 - 1) as usize].clone()
    }

    /// The phrase one time in `count`, and otherwise nothing.
    fn maybe<T: Default>(&self, count: i32, phrase: T) -> T {
        if self.one_in(count) { phrase } else { T::default() }
    }

    fn several<T>(&self, count: RangeInclusive<i32>, make: impl Fn() -> T) -> Vec<T> {
        (0..self.within(count)).map(|_| make()).collect()
    }

    fn characters(&self, alphabet: &str, count: i32) -> String {
        (0..count).map(|_| char::from(self.pick(alphabet.as_bytes()))).collect()
    }

    fn name(&self, prefix: &str) -> String {
        format!("{prefix}-{}", self.names.replace(self.names.get() + 1))
    }

    fn declare(&self, entry: String) {
        self.scene.borrow_mut().data.push(entry);
    }

    fn state(&self, statement: String) {
        self.scene.borrow_mut().statements.push(statement);
    }
}
