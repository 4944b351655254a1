//! A loop must end when its rules say, and count as they say. Each pass is a new occasion for the rules inside it.

use rustc_hash::FxHashMap;
use shallflow_exact::{self as exact, Condition, StatementId};
use shallflow_model::{Operator, Repeat};

use super::conditions::Watch;
use super::{Ending, Trial};
use crate::paragraph::Time;
use crate::tree::{Number, Unknown};

/// A loop is left after so many passes, or after so many if the rule that is aimed at lies in it and is not yet reached.
const PASSES: (u32, u32) = (2, 13);

#[derive(Default)]
pub struct Loops {
    passes: FxHashMap<StatementId, u32>,
    /// The loop whose pass has just begun.
    turning: Option<StatementId>,
    /// The statements that have performed a step which has not returned.
    open: Vec<StatementId>,
    /// By the index of a loop, what its counter must be at its next test.
    next_counts: FxHashMap<usize, Number>,
}

impl Loops {
    pub fn start(&mut self, statement: StatementId) {
        self.passes.remove(&statement);
        self.turning = None;
    }

    /// The statement that performs a step now. In a later pass it is not the last that started.
    pub fn performing(&mut self, started: StatementId) -> StatementId {
        self.turning.take().unwrap_or(started)
    }

    pub fn enter(&mut self, statement: StatementId) {
        self.open.push(statement);
    }

    pub fn leave(&mut self) -> Option<StatementId> {
        self.open.pop()
    }
}

impl Trial<'_, '_, '_> {
    fn rules_in(&self, level: usize) -> Vec<usize> {
        (0..self.watches.len())
            .filter(|rule| self.paragraph.rules[*rule].loops.contains(&level) && self.is_watched(*rule))
            .collect()
    }

    /// The loop that lies nearest around a rule.
    fn loop_of(&self, rule: usize) -> Option<StatementId> {
        self.paragraph.rules[rule].loops.last().map(|level| self.paragraph.loops[*level].statement)
    }

    pub(super) fn test_loop(&mut self, statement: StatementId, level: usize, ends: bool) {
        self.own = statement;
        self.observe(statement, Time::LoopTest);
        let (paragraph, is_first) = (self.paragraph, !self.loops.passes.contains_key(&statement));
        for (index, told) in
            paragraph.loops.iter().enumerate().filter(|(_, told)| (told.statement, told.level) == (statement, level))
        {
            let Some(end) = &told.end else { continue };
            let holds = end.holds(false, &mut |atom| self.made(atom, None).unwrap_or(Err(Unknown::Open)));
            let mut fault = (holds == Ok(!ends)).then(|| match ends {
                true => "the loop ends though the rule says that it goes on".to_owned(),
                false => "the loop goes on though the rule says that it ends".to_owned(),
            });
            if let Repeat::Counting { counter, from, at_least_once: false, .. } = told.repeat {
                let next = self.loops.next_counts.remove(&index);
                let state = self.state();
                let expected = if is_first && level == 0 {
                    state.number(from).ok().filter(|_| from.literal().is_some())
                } else {
                    next
                };
                if let (Some(expected), Ok(count), Ok(place)) = (expected, state.number(counter), state.locate(counter))
                    && let crate::tree::Kind::Number(numeric) = place.kind
                    && expected.fits_scale(numeric.scale)
                    && numeric.bytes(expected, place.size, state.layout.page).is_some()
                    && expected.order(count).is_ok_and(|order| order.is_ne())
                {
                    fault = Some(format!("the rule counts to {expected}, and the code to {count}"));
                }
            }
            let Some(fault) = fault else { continue };
            for rule in self.rules_in(index) {
                self.contradict(rule, &self.tested_values(end), &fault);
            }
        }
    }

    pub(super) fn turn(&mut self, statement: StatementId) -> Option<Ending> {
        let passes = *self.loops.passes.entry(statement).and_modify(|passes| *passes += 1).or_insert(1);
        let is_aimed_at = |goal: &super::Goal| {
            let loops = &self.paragraph.rules[goal.rule].loops;
            self.tally.rules[goal.rule].met == 0
                && loops.iter().any(|level| self.paragraph.loops[*level].statement == statement)
        };
        if self.goal.is_some_and(|goal| passes > if is_aimed_at(goal) { PASSES.1 } else { PASSES.0 }) {
            // Rules assume nothing of why a loop has ended, unless only a jump can end it.
            let endless = exact::Repeat::Until { condition: Condition::Constant(false), test_after: false };
            self.probe.leave_loop();
            return matches!(self.program.action(statement), Some(exact::Action::Perform(perform)) if perform.repeat == endless).then_some(Ending::Cut);
        }
        self.loops.turning = Some(statement);
        for rule in 0..if self.depth == 0 { self.watches.len() } else { 0 } {
            if self.loop_of(rule) == Some(statement) && self.is_watched(rule) {
                self.close(rule, Ending::Whole);
                self.watches[rule] = Watch::new(Some(self.time));
            }
        }
        None
    }

    pub(super) fn end_turn(&mut self, statement: StatementId) {
        for rule in 0..self.watches.len() {
            if self.loop_of(rule).is_some_and(|inner| inner >= statement) {
                self.close(rule, Ending::Whole);
            }
        }
        let paragraph = self.paragraph;
        let levels = || paragraph.loops.iter().enumerate().filter(|(_, told)| told.statement == statement);
        let innermost = levels().map(|(_, told)| told.level).max();
        for (index, told) in levels().filter(|(_, told)| Some(told.level) == innermost) {
            if let Repeat::Counting { counter, by, .. } = told.repeat {
                let state = self.state();
                let next = state.number(counter).and_then(|count| count.with(Operator::Add, state.number(by)?));
                self.loops.next_counts.extend(next.map(|next| (index, next)));
            }
        }
    }
}
