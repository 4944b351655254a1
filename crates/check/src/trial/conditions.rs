//! A rule must be reached just when its condition holds. Each of its tests is evaluated where the code makes it.

use shallflow_exact::StatementId;
use shallflow_model::{Cond, Outcome};

use super::{Ending, Trial};
use crate::formula::Atom;
use crate::paragraph::{Making, Time, outcome_of};
use crate::tree::{Known, Number, Unknown, is_met};

const MOST_VALUES_TOLD: usize = 8;

#[derive(Clone, Copy)]
pub struct Seen {
    answer: Known<bool>,
    time: u32,
    /// The paragraph's own statement at that time.
    own: StatementId,
}

/// A rule in one run, or in one pass of its loop.
#[derive(Clone, Copy)]
pub struct Watch {
    /// When the pass began. `None` outside one.
    pub since: Option<u32>,
    pub is_reached: bool,
    pub is_met: bool,
    pub is_counted: bool,
    /// How many of its steps have been taken.
    pub steps: usize,
}

impl Watch {
    pub fn new(since: Option<u32>) -> Self {
        Self { since, is_reached: false, is_met: false, is_counted: false, steps: 0 }
    }
}

impl Trial<'_, '_, '_> {
    pub(super) fn observe(&mut self, statement: StatementId, time: Time) {
        let Some(makings) = self.paragraph.tests_at.get(&(statement, time)) else { return };
        let mut last_read: Option<(u32, Known<Number>)> = None;
        for &Making { test, ref bound } in makings {
            let answer = match bound {
                Some(bound) => {
                    last_read.take_if(|(field, _)| *field != bound.field);
                    let (_, number) =
                        last_read.get_or_insert_with(|| (bound.field, self.state().number(bound.subject)));
                    number.and_then(|number| number.order(bound.limit)).map(|order| is_met(bound.relation, order))
                }
                None => self.evaluate(test),
            };
            if let Ok(answer) = answer {
                self.tally.answers[test][usize::from(answer)] = true;
            }
            self.seen[test] = Some(Seen { answer, time: self.time, own: self.own });
            if self.is_explaining {
                let values = self.values_of(test);
                self.seen_values.insert(test, values);
            }
        }
    }

    fn evaluate(&mut self, test: usize) -> Known<bool> {
        let test = &self.paragraph.tests[test];
        let action = self.program.action(test.site);
        let Some((subject, outcome, holds)) = outcome_of(test.condition) else {
            return self.state().holds(test.condition, action);
        };
        let mut flags: Vec<_> = test.flags.iter().map(|flag| self.state().holds(flag, None)).collect();
        flags.dedup();
        let is_so = match flags[..] {
            [] => self.turned_out(test, subject, outcome)?,
            [has_ended] => has_ended?,
            _ => return Err(Unknown::Open),
        };
        Ok(is_so == holds)
    }

    fn values_of(&mut self, test: usize) -> Vec<String> {
        if !self.is_explaining {
            return Vec::new();
        }
        let (test, mut values) = (&self.paragraph.tests[test], Vec::new());
        test.flags.first().unwrap_or(&test.condition).visit_values(&mut |value| values.push(value));
        let mut shown = self.state().shown(values);
        shown.extend(
            outcome_of(test.condition)
                .filter(|_| test.flags.is_empty())
                .and_then(|(subject, ..)| self.last_outcome(subject)),
        );
        shown
    }

    /// The values on which a condition was tested, the latest last.
    pub(super) fn tested_values(&self, condition: &crate::formula::Formula) -> Vec<String> {
        let mut values: Vec<String> = Vec::new();
        condition.visit(&mut |atom| {
            for value in atom.tests.iter().filter_map(|test| self.seen_values.get(test)).flatten() {
                values.extend(Some(value.clone()).filter(|value| !values.contains(value)));
            }
        });
        values.split_off(values.len().saturating_sub(MOST_VALUES_TOLD))
    }

    /// What the run found, or `None` if it has not made the test on its way. A test from an earlier pass does not count.
    #[inline]
    pub(super) fn made(&self, atom: &Atom, pass: Option<(StatementId, u32)>) -> Option<Known<bool>> {
        let counts = |seen: &&Seen| pass.is_none_or(|(statement, since)| seen.own < statement || seen.time >= since);
        if let [only] = atom.tests[..] {
            return self.seen[only].as_ref().filter(counts).map(|seen| seen.answer);
        }
        let all = || atom.tests.iter().flat_map(|test| &self.seen[*test]).filter(counts);
        let latest = all().max_by_key(|seen| seen.time)?.answer;
        let is_of_data = outcome_of(self.paragraph.tests[atom.tests[0]].condition).is_none();
        let is_sure = atom.is_current && is_of_data || all().all(|seen| seen.answer == latest);
        Some(if is_sure { latest } else { Err(Unknown::Open) })
    }

    fn pass_of(&self, rule: usize) -> Option<(StatementId, u32)> {
        let innermost = *self.paragraph.rules[rule].loops.last()?;
        Some((self.paragraph.loops[innermost].statement, self.watches[rule].since?))
    }

    /// The paragraph's own statement is about to act.
    pub(super) fn arrive(&mut self) {
        let paragraph = self.paragraph;
        for &rule in paragraph.rules_at.get(&self.own).into_iter().flatten() {
            if paragraph.rules[rule].start == self.own && self.watches[rule].since.is_some() {
                self.reach(rule);
            }
            if self.watches[rule].is_reached {
                self.predict(rule);
            }
        }
    }

    fn reach(&mut self, rule: usize) {
        let (stated, pass) = (&self.paragraph.rules[rule], self.pass_of(rule));
        let holds = stated.condition.holds(true, &mut |atom| self.made(atom, pass).unwrap_or(Err(Unknown::Open)));
        if stated.decides_itself && holds != Ok(true) {
            self.tally.rules[rule].was_passed_by |= holds.is_ok();
            self.watches[rule].since = None;
            return;
        }
        self.watches[rule] =
            Watch { is_reached: true, is_met: holds == Ok(true), ..Watch::new(self.watches[rule].since) };
        self.tally.rules[rule].reached += 1;
        self.tally.rules[rule].met += u32::from(holds == Ok(true));
        if holds == Ok(false) {
            self.contradict(
                rule,
                &self.tested_values(&stated.condition),
                "the code does this though the rule's condition is not met",
            );
        } else if stated.rule.row.is_none() {
            self.check_tense(rule, pass);
        }
    }

    /// What a rule says in the present tense must not have been changed since it was tested.
    fn check_tense(&mut self, rule: usize, pass: Option<(StatementId, u32)>) {
        let (paragraph, mut values) = (self.paragraph, Vec::new());
        let holds = paragraph.rules[rule].condition.holds(true, &mut |atom| {
            let then = self.made(atom, pass).unwrap_or(Err(Unknown::Open))?;
            let test = &paragraph.tests[atom.tests[0]];
            if !atom.is_current || test.is_steady || outcome_of(test.condition).is_some() {
                return Ok(then);
            }
            let now = self.state().holds(test.condition, None).unwrap_or(then);
            values.extend(if now == then { Vec::new() } else { self.values_of(atom.tests[0]) });
            Ok(now)
        });
        if holds == Ok(false) {
            self.contradict(rule, &values, "the code does this after the rule's condition has ceased to hold");
        }
    }

    /// A rule "for each record" says nothing of a pass whose read brings none.
    fn lacks_record(&mut self, rule: usize) -> bool {
        let paragraph = self.paragraph;
        paragraph.rules[rule].loops.iter().map(|level| &paragraph.loops[*level]).any(|told| {
            let (Some(Cond::Outcome { subject, outcome: Outcome::EndOfData, .. }), Some(end)) =
                (told.repeat.end(), &told.end)
            else {
                return false;
            };
            let mut now = |atom: &Atom| self.evaluate(*atom.tests.first().ok_or(Unknown::Open)?);
            end.holds(false, &mut now) != Ok(false) || self.gave_no_record(subject)
        })
    }

    /// The run, or a pass of the rule's loop, is over.
    #[inline]
    pub(super) fn close(&mut self, rule: usize, ending: Ending) {
        if self.watches[rule].since.is_some() {
            self.end_watch(rule, ending);
        }
    }

    fn end_watch(&mut self, rule: usize, ending: Ending) {
        let (paragraph, pass) = (self.paragraph, self.pass_of(rule));
        let (stated, watch) = (&paragraph.rules[rule], std::mem::replace(&mut self.watches[rule], Watch::new(None)));
        let is_behind = |statement: StatementId| ending == Ending::Whole || statement < self.own;
        if watch.is_reached {
            if stated.steps.get(watch.steps).is_some_and(|(statement, _)| is_behind(*statement)) {
                self.contradict(
                    rule,
                    &self.tested_values(&stated.condition),
                    "the code does not get to all that the rule says it does",
                );
            }
            return;
        } else if !is_behind(stated.start) {
            return;
        }
        let mut holds = stated.condition.holds(false, &mut |atom| self.made(atom, pass).unwrap_or(Err(Unknown::Open)));
        let mut values = Vec::new();
        if holds.is_err() {
            // A lost precondition shows as a run that turns away before it makes the rule's own tests.
            holds = stated.condition.holds(false, &mut |atom| match (self.made(atom, pass), atom.tests.first()) {
                (Some(answer), _) => answer,
                (None, Some(&test)) if paragraph.tests[test].is_steady => {
                    values.extend(self.values_of(test));
                    self.evaluate(test)
                }
                _ => Err(Unknown::Open),
            });
        }
        self.tally.rules[rule].was_passed_by |= holds == Ok(false);
        if holds == Ok(true) && !self.lacks_record(rule) {
            values.splice(..0, self.tested_values(&stated.condition));
            self.contradict(rule, &values, "the rule's condition is met, and the code does not do this");
        }
    }
}
