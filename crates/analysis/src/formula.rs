//! A guard as nested "and" and "or", for one that is too long as a list of alternatives.

use shallflow_model::Cond;

use super::guard::{Guard, Guards, TestId};

pub struct Formula<'a> {
    pub guards: &'a mut Guards,
    /// One test with its answer, as a condition.
    pub answer: &'a dyn Fn(TestId, bool) -> Cond,
    /// How many more steps it may take. Each names a test, or parts a guard in two.
    pub budget: usize,
}

impl Formula<'_> {
    /// With the oldest tests first. Code without jumps into its branches names each test once.
    pub fn of(&mut self, guard: Guard) -> Option<Cond> {
        self.budget = self.budget.checked_sub(1)?;
        let (oldest, newest) = self.guards.ends(guard)?;
        let test = self.guards.test(oldest);
        if oldest == newest {
            return Some((self.answer)(oldest, guard == test));
        }
        let (factor, rest) = self.guards.split(guard);
        if rest != Guard::ALWAYS {
            return Some(Cond::all([self.of(rest)?, self.of(factor)?]));
        }
        let opposite = self.guards.not(guard);
        let (factor, rest) = self.guards.split(opposite);
        if rest != Guard::ALWAYS {
            let (rest, factor) = (self.guards.not(rest), self.guards.not(factor));
            return Some(Cond::any([self.of(rest)?, self.of(factor)?]));
        }
        let mut cases = Vec::new();
        for (answer, known) in [(true, test), (false, self.guards.not(test))] {
            match self.guards.within(guard, known) {
                Guard::NEVER => {}
                Guard::ALWAYS => cases.push((self.answer)(oldest, answer)),
                rest => cases.push(Cond::all([(self.answer)(oldest, answer), self.of(rest)?])),
            }
        }
        Some(Cond::any(cases))
    }
}
