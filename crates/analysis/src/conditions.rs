//! The tests of one program, and guards turned back into conditions that can be read.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use shallflow_model::{Common, Cond, Expr, Lines, Storage, StorageSet, variable_storage};

use super::formula::Formula;
use super::guard::{Cube, Guard, Guards, TestId};
use super::ir::{Program, Routine, Source};
use super::simplify::{without_implied, without_narrower};

/// More alternatives than a reader can hold in mind are nested, or else pointed to.
const MAX_TESTS_IN_ALTERNATIVES: usize = 12;
const MAX_TESTS_IN_FORMULA: usize = 64;
/// A longer chain of preconditions keeps its newest ones, and points to the others.
const MAX_PRECONDITIONS: usize = 64;
/// A guard with more forks is replaced by a phrase, which bounds the work on tangled code.
pub const MAX_FORKS: usize = 400;

/// Lines of a routine, by its index.
pub type Origin = (u32, Lines);

pub struct Test {
    pub condition: Cond,
    reads: Vec<Storage>,
    /// Where it is made, and the assignments whose values stand in it.
    pub origins: Vec<Origin>,
    /// The statement that makes it.
    pub source: Option<Source>,
    /// Set when it only points to other tests.
    stands_for: Option<Span>,
}

/// The first and the last of some tests.
type Span = (TestId, TestId);

/// A guard as conditions that all hold, oldest first.
struct Factors {
    parts: Vec<Cond>,
    is_whole: bool,
    /// The tests of what is too long to be among the parts.
    left_out: Option<Span>,
}

impl Test {
    fn answered(&self, answer: bool, is_current: bool) -> Cond {
        let condition = if answer { self.condition.clone() } else { self.condition.negated() };
        if is_current || self.reads.is_empty() { condition } else { Cond::Earlier(Box::new(condition)) }
    }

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
    /// The lines of the decisions to which a condition of a routine points.
    pub pointed_to: FxHashMap<(u32, Cond), Vec<Origin>>,
}

/// Points to the conditions under which control gets to a routine, when there are too many to list.
pub fn reached(program: &Program, sources: &[Vec<u32>], routine: u32) -> Cond {
    let name = |index: u32| Expr::Name(program.routines[index as usize].named());
    let ways = &sources[routine as usize];
    let steps = Expr::any_of(ways.iter().map(|way| Expr::phrase(Common::Step, [name(*way)])));
    let from = (!ways.is_empty()).then(|| Expr::phrase(Common::FromSteps, [steps]));
    Cond::test(Common::StepIsReached, [name(routine), Expr::options(from)])
}

/// Stands for a step's coming back, when it may also end the program.
pub fn returns(routine: &Routine) -> Cond {
    Cond::test(Common::StepReturns, [Expr::Name(routine.named())])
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
        self.tests.push(Test { condition, reads, origins, source: None, stands_for: None });
        (id, self.guards.test(id))
    }

    /// `guard`, or a new test that stands for it when it has grown too large.
    pub fn bounded(&mut self, guard: Guard, summary: impl FnOnce() -> Cond) -> Guard {
        if self.guards.has_more_forks(guard, MAX_FORKS) { self.add(summary(), Vec::new()).1 } else { guard }
    }

    /// As [`Self::bounded`], within a routine: the new test points to the decisions that it stands for.
    pub fn bounded_in(&mut self, program: &Program, routine: u32, guard: Guard) -> Guard {
        let Some(span) = self.span(guard).filter(|_| self.guards.has_more_forks(guard, MAX_FORKS)) else {
            return guard;
        };
        let condition = self.pointer(program, routine, span);
        self.tests.push(Test {
            condition,
            reads: Vec::new(),
            origins: Vec::new(),
            source: None,
            stands_for: Some(span),
        });
        self.guards.test(self.tests.len() as TestId - 1)
    }

    /// `guard` as one condition; `None` when that would take more than `limit` tests.
    pub fn exactly(&mut self, guard: Guard, limit: usize, is_current: &dyn Fn(TestId) -> bool) -> Option<Cond> {
        let factors = self.factors(guard, is_current, limit > MAX_TESTS_IN_ALTERNATIVES);
        let condition = Cond::all(without_implied(factors.parts, &[]));
        (factors.is_whole && condition.test_count() <= limit).then_some(condition)
    }

    /// The conditions under which a routine runs. `summary` stands for what is too long to list.
    pub fn inherited(
        &mut self,
        guard: Guard,
        is_current: &dyn Fn(TestId) -> bool,
        summary: impl FnOnce() -> Cond,
    ) -> Vec<Cond> {
        let factors = self.factors(guard, is_current, false);
        let mut parts = without_implied(factors.parts.into_iter().flat_map(separately).collect(), &[]);
        parts.extend((!factors.is_whole).then(summary));
        parts
    }

    /// A path within a routine as conditions that all hold, oldest first.
    pub fn listed(
        &mut self,
        program: &Program,
        routine: u32,
        guard: Guard,
        is_current: &dyn Fn(TestId) -> bool,
    ) -> Vec<Cond> {
        let factors = self.factors(guard, is_current, true);
        let parts = without_implied(factors.parts.into_iter().flat_map(separately).collect(), &[]);
        factors.left_out.map(|span| self.pointer(program, routine, span)).into_iter().chain(parts).collect()
    }

    fn span(&self, guard: Guard) -> Option<Span> {
        let (oldest, newest) = self.guards.ends(guard)?;
        let own = |test: TestId| self.tests[test as usize].stands_for.unwrap_or((test, test));
        Some((own(oldest).0, own(newest).1))
    }

    /// Names the first and the last decision, and holds no line number, so that moving the code changes no rule.
    fn pointer(&mut self, program: &Program, routine: u32, (first, last): Span) -> Cond {
        let ends = [first, last].map(|test| &self.tests[test as usize]);
        let symbol = Expr::spelled(&program.routines[routine as usize].symbol);
        let [from, to] = ends.map(|test| Expr::Truth(Arc::new(test.condition.clone())));
        let pointer = Cond::test(Common::DecisionsLetThrough, [symbol, from, to]);
        let mut origins: Vec<Origin> = ends.iter().filter_map(|test| test.origins.last().copied()).collect();
        if let [(one, from), (other, to)] = origins[..]
            && one == other
        {
            origins = vec![(one, from.joined(to))];
        }
        let known = self.pointed_to.entry((routine, pointer.clone())).or_default();
        for (routine, lines) in origins {
            match known.iter_mut().find(|(other, _)| *other == routine) {
                Some((_, wider)) => *wider = wider.joined(lines),
                None => known.push((routine, lines)),
            }
        }
        pointer
    }

    fn factors(&mut self, mut guard: Guard, is_current: &dyn Fn(TestId) -> bool, may_nest: bool) -> Factors {
        let (mut parts, mut left_out, is_possible) = (Vec::new(), Vec::new(), guard != Guard::NEVER);
        while !guard.is_constant() {
            if parts.len() + left_out.len() == MAX_PRECONDITIONS {
                left_out.extend(self.span(guard));
                break;
            }
            let factor;
            (factor, guard) = self.guards.split(guard);
            let condition = self.alternatives(factor, is_current);
            match condition.or_else(|| may_nest.then(|| self.nested(factor, is_current))?) {
                Some(condition) => parts.push((self.moment(factor), condition)),
                None => left_out.extend(self.span(factor)),
            }
        }
        parts.reverse();
        parts.sort_by_key(|(moment, _)| *moment);
        Factors {
            parts: parts.into_iter().map(|(_, condition)| condition).collect(),
            is_whole: is_possible && left_out.is_empty(),
            left_out: left_out.into_iter().reduce(|one, other| (one.0.min(other.0), one.1.max(other.1))),
        }
    }

    fn nested(&mut self, factor: Guard, is_current: &dyn Fn(TestId) -> bool) -> Option<Cond> {
        (!self.guards.has_more_forks(factor, 2 * MAX_TESTS_IN_FORMULA)).then_some(())?;
        let tests = &self.tests;
        let answer = |id: TestId, answer| tests[id as usize].answered(answer, is_current(id));
        let formula =
            Formula { guards: &mut self.guards, answer: &answer, budget: 2 * MAX_TESTS_IN_FORMULA }.of(factor);
        formula.filter(|formula| formula.test_count() <= MAX_TESTS_IN_FORMULA)
    }

    /// When the last test of `factor` is made.
    fn moment(&self, factor: Guard) -> Option<(u32, Lines)> {
        let tests = (!self.run_order.is_empty()).then(|| self.guards.support(factor, MAX_FORKS))??;
        let origins = tests.into_iter().filter_map(|test| self.tests[test as usize].origins.last());
        origins.filter_map(|(routine, lines)| Some((*self.run_order.get(routine)?, *lines))).max()
    }

    fn alternatives(&mut self, factor: Guard, is_current: &dyn Fn(TestId) -> bool) -> Option<Cond> {
        if let Some((test, answer)) = self.guards.as_answer(factor) {
            return Some(match self.tests[test as usize].answered(answer, is_current(test)) {
                several @ (Cond::All(_) | Cond::Any(_)) => Cond::any([Cond::all([several])]),
                single => single,
            });
        }
        let mut cubes = self.guards.cubes(factor, 4 * MAX_TESTS_IN_ALTERNATIVES)?;
        cubes.sort_unstable();
        let condition =
            Cond::any(without_narrower(cubes.iter().map(|cube| self.conjunction(cube, is_current)).collect()));
        (cubes.len() == 1 || condition.test_count() <= MAX_TESTS_IN_ALTERNATIVES).then_some(condition)
    }

    fn conjunction(&self, cube: &Cube, is_current: &dyn Fn(TestId) -> bool) -> Cond {
        let answers = cube.iter().map(|&(id, answer)| self.tests[id as usize].answered(answer, is_current(id)));
        Cond::all(without_implied(answers.collect(), &[]))
    }
}
