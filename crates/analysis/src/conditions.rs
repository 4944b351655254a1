//! The tests of one program, and guards turned back into conditions that can be read.

use rustc_hash::FxHashMap;
use shallflow_model::{Cond, Lines, Storage};

use super::guard::{Cube, Guard, Guards, TestId};
use super::simplify::{without_implied, without_narrower};
use super::storage::{StorageSet, variable_storage};

/// More alternatives than a reader can hold in mind are summed up in a phrase.
const MAX_TESTS_IN_ALTERNATIVES: usize = 12;
/// A longer chain of preconditions keeps its newest ones.
const MAX_PRECONDITIONS: usize = 40;
/// A guard with more forks is replaced by a phrase, which bounds the work on tangled code.
pub const MAX_FORKS: usize = 400;

/// Lines of a routine, by its index.
pub type Origin = (u32, Lines);

pub struct Test {
    pub condition: Cond,
    reads: Vec<Storage>,
    /// Where it is made, and the assignments whose values stand in it.
    pub origins: Vec<Origin>,
}

impl Test {
    pub fn is_changed_by(&self, writes: &StorageSet) -> bool {
        self.reads.iter().any(|storage| writes.overlaps(*storage))
    }
}

#[derive(Default)]
pub struct Conditions {
    pub guards: Guards,
    pub tests: Vec<Test>,
    /// Each routine's place in a run, once that is known. Conditions are then listed in that order.
    pub run_order: FxHashMap<u32, u32>,
}

/// Stands for the conditions under which control gets somewhere, when there are too many to list.
pub fn reached(title: &str) -> Cond {
    let title = title.replace("{}", "");
    Cond::phrase(format!("the step \"{title}\" is reached"), format!("the step \"{title}\" is not reached"), [])
}

/// Stands for a step's coming back, when it may also end the program.
pub fn returns(title: &str) -> Cond {
    let words = |verb| format!("the step \"{}\" {verb} the program", title.replace("{}", ""));
    Cond::phrase(words("does not end"), words("ends"), [])
}

pub fn led_here() -> Cond {
    Cond::phrase("the rules before this one lead to it", "the rules before this one do not lead to it", [])
}

/// The parts that must all hold, each in its own tense.
fn separately(condition: Cond) -> Vec<Cond> {
    match condition {
        Cond::Earlier(inner) => inner.conjuncts().into_iter().map(|part| Cond::Earlier(Box::new(part))).collect(),
        other => other.conjuncts(),
    }
}

impl Conditions {
    pub fn add(&mut self, condition: Cond, origins: Vec<Origin>) -> (TestId, Guard) {
        let mut reads = Vec::new();
        condition.visit_values(&mut |value| reads.extend(variable_storage(value)));
        let id = self.tests.len() as TestId;
        self.tests.push(Test { condition, reads, origins });
        (id, self.guards.test(id))
    }

    /// `guard`, or a new test that stands for it when it has grown too large.
    pub fn bounded(&mut self, guard: Guard, summary: impl FnOnce() -> Cond) -> Guard {
        match self.guards.support(guard, MAX_FORKS) {
            Some(_) => guard,
            None => self.add(summary(), Vec::new()).1,
        }
    }

    /// `guard` as one condition; `None` when that would take more than `limit` tests.
    pub fn exactly(&mut self, guard: Guard, limit: usize, is_current: &dyn Fn(TestId) -> bool) -> Option<Cond> {
        let (parts, is_whole) = self.factors(guard, is_current);
        let condition = Cond::all(without_implied(parts, &[]));
        (is_whole && condition.test_count() <= limit).then_some(condition)
    }

    /// `guard` as conditions that all hold, oldest first. `summary` stands for what is too long to list.
    pub fn listed(
        &mut self,
        guard: Guard,
        is_current: &dyn Fn(TestId) -> bool,
        summary: impl FnOnce() -> Cond,
    ) -> Vec<Cond> {
        let (parts, is_whole) = self.factors(guard, is_current);
        let mut parts = without_implied(parts.into_iter().flat_map(separately).collect(), &[]);
        if !is_whole {
            parts.push(summary());
        }
        parts
    }

    fn factors(&mut self, mut guard: Guard, is_current: &dyn Fn(TestId) -> bool) -> (Vec<Cond>, bool) {
        let (mut parts, mut is_whole) = (Vec::new(), guard != Guard::NEVER);
        while !guard.is_constant() {
            if parts.len() == MAX_PRECONDITIONS {
                is_whole = false;
                break;
            }
            let factor;
            (factor, guard) = self.guards.split(guard);
            match self.alternatives(factor, is_current) {
                Some(condition) => parts.push((self.moment(factor), condition)),
                None => is_whole = false,
            }
        }
        parts.reverse();
        parts.sort_by_key(|(moment, _)| *moment);
        (parts.into_iter().map(|(_, condition)| condition).collect(), is_whole)
    }

    /// When the last test of `factor` is made.
    fn moment(&self, factor: Guard) -> Option<(u32, Lines)> {
        let tests = (!self.run_order.is_empty()).then(|| self.guards.support(factor, MAX_FORKS))??;
        let origins = tests.into_iter().filter_map(|test| self.tests[test as usize].origins.last());
        origins.filter_map(|(routine, lines)| Some((*self.run_order.get(routine)?, *lines))).max()
    }

    fn alternatives(&mut self, factor: Guard, is_current: &dyn Fn(TestId) -> bool) -> Option<Cond> {
        let mut cubes = self.guards.cubes(factor, 4 * MAX_TESTS_IN_ALTERNATIVES)?;
        cubes.sort_unstable();
        let condition =
            Cond::any(without_narrower(cubes.iter().map(|cube| self.conjunction(cube, is_current)).collect()));
        (cubes.len() == 1 || condition.test_count() <= MAX_TESTS_IN_ALTERNATIVES).then_some(condition)
    }

    fn conjunction(&self, cube: &Cube, is_current: &dyn Fn(TestId) -> bool) -> Cond {
        let answers = cube.iter().map(|&(id, answer)| {
            let test = &self.tests[id as usize];
            let condition = if answer { test.condition.clone() } else { test.condition.negated() };
            if is_current(id) || test.reads.is_empty() { condition } else { Cond::Earlier(Box::new(condition)) }
        });
        Cond::all(without_implied(answers.collect(), &[]))
    }
}
