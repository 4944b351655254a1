//! Path conditions, as binary decision diagrams over the tests of one program.
//!
//! Equal conditions are equal values, so paths that meet again lose the tests that parted them.
//! The newest test is at the top, which makes taking one more branch a constant amount of work.

use std::collections::{BTreeSet, BinaryHeap};

use rustc_hash::FxHashMap;

/// A test, numbered in the order in which the walk met it.
pub type TestId = u32;

/// Tests with their answers, oldest first, that all hold.
pub type Cube = Vec<(TestId, bool)>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Guard(u32);

impl Guard {
    pub const NEVER: Self = Self(0);
    pub const ALWAYS: Self = Self(1);

    pub fn is_constant(self) -> bool {
        self.0 < 2
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Fork {
    test: TestId,
    no: Guard,
    yes: Guard,
}

/// What lies at or below a fork.
#[derive(Clone, Copy)]
struct Extent {
    oldest: TestId,
    /// It has at least so many forks, those of its longest path.
    depth: u32,
    /// It has at most so many, as it would if no two paths shared one.
    unshared: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operation {
    And,
    Or,
    Not,
    Within,
}

#[derive(Default)]
pub struct Guards {
    forks: Vec<Fork>,
    /// For each fork.
    extents: Vec<Extent>,
    known: FxHashMap<Fork, Guard>,
    computed: FxHashMap<(Operation, Guard, Guard), Guard>,
    /// How many operations may be worked out.
    budget: Option<usize>,
}

impl Guards {
    pub fn with_budget(budget: usize) -> Self {
        Self { budget: Some(budget), ..Self::default() }
    }

    /// From then on each new operation gives `NEVER`, so the walk soon ends, and what it found is worthless.
    pub fn is_exhausted(&self) -> bool {
        self.budget.is_some_and(|budget| self.computed.len() >= budget)
    }

    pub fn test(&mut self, test: TestId) -> Guard {
        self.fork(test, Guard::NEVER, Guard::ALWAYS)
    }

    pub fn and(&mut self, left: Guard, right: Guard) -> Guard {
        self.combine(Operation::And, Guard::NEVER, left, right)
    }

    pub fn or(&mut self, left: Guard, right: Guard) -> Guard {
        self.combine(Operation::Or, Guard::ALWAYS, left, right)
    }

    pub fn not(&mut self, guard: Guard) -> Guard {
        let Some(fork) = self.top(guard) else { return Guard(1 - guard.0) };
        self.remembered((Operation::Not, guard, guard), |guards| {
            let (no, yes) = (guards.not(fork.no), guards.not(fork.yes));
            guards.fork(fork.test, no, yes)
        })
    }

    pub fn and_not(&mut self, left: Guard, right: Guard) -> Guard {
        let right = self.not(right);
        self.and(left, right)
    }

    /// A simpler guard that equals `guard` wherever `known` holds (Coudert and Madre's restrict).
    pub fn within(&mut self, guard: Guard, known: Guard) -> Guard {
        let (Some(own), Some(other)) = (self.top(guard), self.top(known)) else { return guard };
        self.remembered((Operation::Within, guard, known), |guards| {
            if other.test > own.test {
                let known = guards.or(other.no, other.yes);
                return guards.within(guard, known);
            }
            match guards.sides(known, own.test) {
                (Guard::NEVER, yes) => guards.within(own.yes, yes),
                (no, Guard::NEVER) => guards.within(own.no, no),
                (no, yes) => {
                    let (no, yes) = (guards.within(own.no, no), guards.within(own.yes, yes));
                    guards.fork(own.test, no, yes)
                }
            }
        })
    }

    /// The tests that `guard` depends on, that of its latest fork first; `None` when it has more than `limit` forks.
    pub fn support(&self, guard: Guard, limit: usize) -> Option<Vec<TestId>> {
        let mut tests = Vec::new();
        self.visit_forks(guard, limit, |fork| tests.push(fork.test)).map(|()| tests)
    }

    pub fn has_more_forks(&self, guard: Guard, limit: usize) -> bool {
        self.extent(guard).unshared as usize > limit && self.visit_forks(guard, limit, |_| {}).is_none()
    }

    fn visit_forks(&self, mut guard: Guard, limit: usize, mut visit: impl FnMut(Fork)) -> Option<()> {
        (self.extent(guard).depth as usize <= limit).then_some(())?;
        let (mut count, mut pending) = (0, BinaryHeap::new());
        // A fork is made after its children, so the greatest pending one is never met again.
        while let Some(fork) = self.top(guard) {
            (count < limit).then_some(())?;
            count += 1;
            visit(fork);
            let (lesser, greater) = (fork.no.min(fork.yes), fork.no.max(fork.yes));
            pending.extend(Some(lesser).filter(|side| !side.is_constant()));
            guard = match pending.peek_mut() {
                Some(mut next) if *next > greater => std::mem::replace(&mut *next, greater),
                _ => greater,
            };
            while pending.peek() == Some(&guard) {
                pending.pop();
            }
        }
        Some(())
    }

    fn extent(&self, guard: Guard) -> Extent {
        guard
            .0
            .checked_sub(2)
            .map_or(Extent { oldest: TestId::MAX, depth: 0, unshared: 0 }, |at| self.extents[at as usize])
    }

    /// The oldest and the newest test that `guard` depends on.
    pub fn ends(&self, guard: Guard) -> Option<(TestId, TestId)> {
        self.top(guard).map(|fork| (self.extent(guard).oldest, fork.test))
    }

    /// Splits off the newest factor: `guard` is the first result and the second.
    pub fn split(&mut self, guard: Guard) -> (Guard, Guard) {
        let Some(fork) = self.top(guard) else { return (guard, Guard::ALWAYS) };
        let rest = match (fork.no, fork.yes) {
            (Guard::NEVER, rest) | (rest, Guard::NEVER) => rest,
            _ => self.bottleneck(fork),
        };
        (self.cut(guard, rest, &mut FxHashMap::default()), rest)
    }

    /// The test and its answer, if `guard` is no more than that.
    pub fn as_answer(&self, guard: Guard) -> Option<(TestId, bool)> {
        let fork = self.top(guard).filter(|fork| fork.no.is_constant() && fork.yes.is_constant())?;
        Some((fork.test, fork.yes == Guard::ALWAYS))
    }

    /// An irredundant sum of products (Minato and Morreale); `None` when it needs over `limit` tests.
    pub fn cubes(&mut self, guard: Guard, mut limit: usize) -> Option<Vec<Cube>> {
        self.cover(guard, guard, &mut limit).map(|(cubes, _)| cubes)
    }

    fn cover(&mut self, lower: Guard, upper: Guard, budget: &mut usize) -> Option<(Vec<Cube>, Guard)> {
        if lower == Guard::NEVER {
            return Some((Vec::new(), Guard::NEVER));
        }
        if upper == Guard::ALWAYS {
            return Some((vec![Vec::new()], Guard::ALWAYS));
        }
        let test = self.newest(lower, upper);
        let ((lower_no, lower_yes), (upper_no, upper_yes)) = (self.sides(lower, test), self.sides(upper, test));
        let only_no = self.and_not(lower_no, upper_yes);
        let (no_cubes, no) = self.cover(only_no, upper_no, budget)?;
        let only_yes = self.and_not(lower_yes, upper_no);
        let (yes_cubes, yes) = self.cover(only_yes, upper_yes, budget)?;
        *budget = budget.checked_sub(no_cubes.len() + yes_cubes.len())?;
        let (left_no, left_yes) = (self.and_not(lower_no, no), self.and_not(lower_yes, yes));
        let (left, shared) = (self.or(left_no, left_yes), self.and(upper_no, upper_yes));
        let (mut cubes, either) = self.cover(left, shared, budget)?;
        for (answer, side) in [(true, yes_cubes), (false, no_cubes)] {
            cubes.extend(side.into_iter().map(|mut cube| {
                cube.push((test, answer));
                cube
            }));
        }
        let forked = self.fork(test, no, yes);
        Some((cubes, self.or(forked, either)))
    }

    /// The first guard below `fork` through which every path to `ALWAYS` passes.
    fn bottleneck(&self, fork: Fork) -> Guard {
        let mut frontier = BTreeSet::from([fork.no, fork.yes]);
        loop {
            frontier.remove(&Guard::NEVER);
            match (frontier.pop_last(), frontier.first()) {
                (Some(only), None) => return only,
                (Some(next), Some(&least)) if least != Guard::ALWAYS => {
                    frontier.extend(self.top(next).into_iter().flat_map(|fork| [fork.no, fork.yes]));
                }
                _ => return Guard::ALWAYS,
            }
        }
    }

    /// `guard` with `ALWAYS` in the place of `below`.
    fn cut(&mut self, guard: Guard, below: Guard, done: &mut FxHashMap<Guard, Guard>) -> Guard {
        if guard == below {
            return Guard::ALWAYS;
        }
        let Some(fork) = self.top(guard).filter(|_| below != Guard::ALWAYS) else { return guard };
        if let Some(&result) = done.get(&guard) {
            return result;
        }
        let (no, yes) = (self.cut(fork.no, below, done), self.cut(fork.yes, below, done));
        let result = self.fork(fork.test, no, yes);
        if !(no.is_constant() && yes.is_constant()) {
            done.insert(guard, result);
        }
        result
    }

    fn combine(&mut self, operation: Operation, absorbing: Guard, left: Guard, right: Guard) -> Guard {
        let (left, right) = (left.min(right), left.max(right));
        if left == absorbing || right == absorbing {
            return absorbing;
        }
        if left.is_constant() || left == right {
            return right;
        }
        self.remembered((operation, left, right), |guards| {
            let test = guards.newest(left, right);
            let (left, right) = (guards.sides(left, test), guards.sides(right, test));
            let no = guards.combine(operation, absorbing, left.0, right.0);
            let yes = guards.combine(operation, absorbing, left.1, right.1);
            guards.fork(test, no, yes)
        })
    }

    fn remembered(&mut self, key: (Operation, Guard, Guard), compute: impl FnOnce(&mut Self) -> Guard) -> Guard {
        if let Some(&result) = self.computed.get(&key) {
            return result;
        }
        if self.is_exhausted() {
            return Guard::NEVER;
        }
        let result = compute(self);
        self.computed.insert(key, result);
        result
    }

    fn top(&self, guard: Guard) -> Option<Fork> {
        guard.0.checked_sub(2).map(|index| self.forks[index as usize])
    }

    fn newest(&self, left: Guard, right: Guard) -> TestId {
        [left, right].into_iter().filter_map(|guard| self.top(guard)).map(|fork| fork.test).max().unwrap_or(0)
    }

    /// What is left of `guard` when `test`, which is no older than its top, fails and when it holds.
    fn sides(&self, guard: Guard, test: TestId) -> (Guard, Guard) {
        self.top(guard).filter(|fork| fork.test == test).map_or((guard, guard), |fork| (fork.no, fork.yes))
    }

    fn fork(&mut self, test: TestId, no: Guard, yes: Guard) -> Guard {
        if no == yes {
            return no;
        }
        let fork = Fork { test, no, yes };
        let (no, yes) = (self.extent(no), self.extent(yes));
        *self.known.entry(fork).or_insert_with(|| {
            self.extents.push(Extent {
                oldest: test.min(no.oldest).min(yes.oldest),
                depth: no.depth.max(yes.depth) + 1,
                unshared: no.unshared.saturating_add(yes.unshared).saturating_add(1),
            });
            self.forks.push(fork);
            Guard(self.forks.len() as u32 + 1)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TESTS: u32 = 6;

    /// A random guard, and its truth table as the bits of a number.
    fn random_guard(guards: &mut Guards, random: &mut fastrand::Rng, depth: u32) -> (Guard, u64) {
        if depth == 0 {
            let test = random.u32(0..TESTS);
            return (guards.test(test), table_of_cube(&vec![(test, true)]));
        }
        let (left, right) = (random_guard(guards, random, depth - 1), random_guard(guards, random, depth - 1));
        match random.u8(0..3) {
            0 => (guards.and(left.0, right.0), left.1 & right.1),
            1 => (guards.or(left.0, right.0), left.1 | right.1),
            _ => (guards.and_not(left.0, right.0), left.1 & !right.1),
        }
    }

    fn table_of_cube(cube: &Cube) -> u64 {
        let rows = (0..64u64).filter(|row| cube.iter().all(|&(test, answer)| (row >> test & 1 == 1) == answer));
        rows.fold(0, |table, row| table | 1 << row)
    }

    fn table(guards: &mut Guards, guard: Guard) -> u64 {
        guards.cubes(guard, 1000).unwrap().iter().fold(0, |table, cube| table | table_of_cube(cube))
    }

    #[test]
    fn a_formula_keeps_the_truth_table() {
        use shallflow_model::{Common, Cond, Expr};

        fn table_of(condition: &Cond) -> u64 {
            match condition {
                Cond::All(parts) => parts.iter().fold(u64::MAX, |table, part| table & table_of(part)),
                Cond::Any(parts) => parts.iter().fold(0, |table, part| table | table_of(part)),
                Cond::Phrase { test, .. } => test.name(0).unwrap().parse().unwrap(),
                other => panic!("{other:?}"),
            }
        }
        let answer = |test, answer| Cond::test(Common::IsTrue, [Expr::spelled(table_of_cube(&vec![(test, answer)]))]);
        let (mut guards, mut random) = (Guards::default(), fastrand::Rng::with_seed(11));
        for _ in 0..500 {
            let (guard, truth) = random_guard(&mut guards, &mut random, 4);
            let formula = crate::formula::Formula { guards: &mut guards, answer: &answer, budget: 1000 }.of(guard);
            assert_eq!(formula.as_ref().map(table_of), Some(truth).filter(|_| !guard.is_constant()));
        }
    }

    #[test]
    fn cubes_factors_and_restrictions_keep_the_truth_table() {
        let (mut guards, mut random) = (Guards::default(), fastrand::Rng::with_seed(7));
        for _ in 0..500 {
            let (guard, truth) = random_guard(&mut guards, &mut random, 3);
            assert_eq!(table(&mut guards, guard), truth);
            let (factor, rest) = guards.split(guard);
            assert_eq!(guards.and(factor, rest), guard);
            let (known, known_truth) = random_guard(&mut guards, &mut random, 2);
            let simpler = guards.within(guard, known);
            assert_eq!(table(&mut guards, simpler) & known_truth, truth & known_truth);
        }
    }
}
