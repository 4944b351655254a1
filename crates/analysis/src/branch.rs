//! The walk through a decision: each arm's condition, decision tables, and where the arms meet.

use shallflow_model::{Action, Common, Cond, Lines, Row};

use super::draft::DecisionDraft;
use super::guard::Guard;
use super::ir::{Arm, Kind, Source, Statement};
use super::remainder::dead_lines;
use super::simplify::{TakenValues, is_shadowed, subject_of, without_implied};
use super::sketch::{Trace, Turn};
use super::status::{answers_for_all, gives_default, handles_fault, outcomes_allowed, refuses};
use super::substitute::{Substitution, paths_where};
use super::values::Point;
use super::walk::{Opening, Scope, Walker, unreached_decisions};

const MIN_TABLE_ROWS: usize = 3;
/// A flag that stands for more tests than this reads better by its name.
const MAX_TESTS_FOR_FLAG: usize = 4;
/// The last row of a table spells out up to this many failed tests, or any number on one subject.
const MAX_TESTS_FOR_OTHERWISE: usize = 4;
/// A row lists up to this many earlier rows that must have failed.
const MAX_EARLIER_ROWS: usize = 40;
/// A later row is not compared with each earlier one, and only says that none of them applies.
const MAX_COMPARED_ROWS: usize = 500;

/// What the rows of one table share.
struct Table {
    id: u32,
    given: Vec<Cond>,
    /// The negation of each row so far.
    failed: Vec<Cond>,
    taken: TakenValues,
}

impl<'a> Walker<'_, 'a> {
    pub fn branch(&mut self, arms: &'a [Arm], scope: &Scope) {
        let arms = self.without_shadowed(ladder(self.source, arms));
        let (before, outer_excused) = (self.point.guard, std::mem::replace(&mut self.excused, Guard::NEVER));
        let mut table = (arms.len() >= MIN_TABLE_ROWS).then(|| self.start_table());
        let (mut ends, mut decided, mut rest) = (Vec::new(), Vec::new(), self.take_point());
        let (mut none_matched, mut outcomes_left) = (Guard::ALWAYS, outcomes_allowed(&Cond::ALWAYS));
        let (mut lines, mut is_technical, mut turns) = (None, true, Vec::new());

        let follows_read = self.has_just_read;
        let is_about_a_miss =
            arms.first().is_some_and(|(_, arm)| self.analysis.echoes.asks_about_a_miss(&arm.condition));
        for (source, arm) in arms {
            (self.source, self.point) = (source, rest);
            lines = arm.decisions.iter().map(|(_, lines)| *lines).reduce(Lines::joined).or(lines);
            let (test, condition) = self.test(&arm.condition, lines.unwrap_or_default());
            let guards = &mut self.analysis.conditions.guards;
            rest = self.point.clone().with_guard(guards.and_not(self.point.guard, test));
            self.point.guard = guards.and(self.point.guard, test);

            let mut inner = Scope { opening: None, ..scope.clone() };
            inner.selectors.push(if arm.condition.is_always() { none_matched } else { test });
            none_matched = guards.and_not(none_matched, test);
            is_technical &= self.analysis.echoes.is_technical(&condition);
            let allowed = outcomes_left & outcomes_allowed(&condition);
            let is_answer =
                is_about_a_miss || gives_default(allowed, &arm.body) || follows_read && refuses(allowed, &arm.body);
            inner.handles_fault = handles_fault(allowed, scope.handles_fault) && (scope.handles_fault || !is_answer)
                || is_technical && self.ends_in_abort(&arm.body);
            outcomes_left &= outcomes_allowed(&condition.negated());
            let row = table.as_mut().map(|table| table.add_row(condition.clone()));
            inner.opening = lines.map(|lines| Opening { lines: self.with_adjacent_origins(lines, test), row });

            let first = self.found.drafts.len();
            let body = self.nested(&arm.body, &mut inner);
            // Among the steps a flag is seen to be set, and is shorter than its causes.
            let is_flag = condition.test_count() > arm.condition.test_count() || condition.is_about_the_past();
            turns.push(Turn {
                test: if is_flag { arm.condition.clone() } else { condition },
                handles_fault: inner.handles_fault,
                answers: (if scope.handles_fault { !is_technical } else { answers_for_all(allowed, &arm.body) })
                    && !self.ends_in_abort(&arm.body),
                goes_on: self.point.is_reachable(),
                body,
            });
            decided.push((arm, first..self.found.drafts.len()));
            ends.push(self.take_point());
        }
        ends.push(rest);
        self.found.sketch.traces.push(Trace::Choice(turns));

        let conditions = &mut self.analysis.conditions;
        self.point = Point::join(ends, &mut conditions.guards);
        if self.point.is_reachable() {
            let guard = conditions.guards.or(self.point.guard, std::mem::replace(&mut self.excused, Guard::NEVER));
            self.point.guard =
                if guard == before { guard } else { conditions.bounded_in(self.analysis.program, self.index, guard) };
        }
        self.excused = conditions.guards.or(self.excused, outer_excused);
        self.note_decisions(&decided, self.point.guard != before);
    }

    /// An arm whose every case an earlier one takes is unreachable, and yields no rule.
    fn without_shadowed(&mut self, arms: Vec<(Source, &'a Arm)>) -> Vec<(Source, &'a Arm)> {
        let mut live: Vec<(Source, &Arm)> = Vec::with_capacity(arms.len());
        for (source, arm) in arms {
            if is_shadowed(&arm.condition, live.iter().take(MAX_EARLIER_ROWS).map(|(_, earlier)| &earlier.condition)) {
                self.found.decisions.extend(arm.decisions.iter().map(|&(keyword, lines)| DecisionDraft {
                    keyword,
                    lines,
                    is_understood: true,
                    own: None,
                    guarded: 0..0,
                }));
                self.found.decisions.extend(unreached_decisions(&arm.body));
                self.found.dead.extend(dead_lines(&arm.body));
            } else {
                live.push((source, arm));
            }
        }
        live
    }

    fn note_decisions(&mut self, decided: &[(&Arm, std::ops::Range<usize>)], guards_what_follows: bool) {
        let guarded_end = if guards_what_follows { usize::MAX } else { self.found.drafts.len() };
        for (index, (arm, own)) in decided.iter().enumerate() {
            let own_else = decided.get(index + 1).filter(|(next, _)| next.decisions.is_empty());
            let own = own.start..own_else.map_or(own.end, |(_, drafts)| drafts.end);
            self.found.decisions.extend(arm.decisions.iter().map(|&(keyword, lines)| DecisionDraft {
                keyword,
                lines,
                is_understood: true,
                guarded: own.end..guarded_end,
                own: Some(own.clone()),
            }));
        }
    }

    fn start_table(&mut self) -> Table {
        self.tables += 1;
        let is_current = |test| self.point.current.contains(&test);
        let given = self.analysis.conditions.listed(self.analysis.program, self.index, self.point.guard, &is_current);
        Table { id: self.tables, given, failed: Vec::new(), taken: TakenValues::default() }
    }

    /// The paths on which `condition` holds here, and how it reads once values are followed.
    fn test(&mut self, condition: &Cond, lines: Lines) -> (Guard, Cond) {
        if condition.is_always() || self.just_tested.as_ref() == Some(condition) {
            return (Guard::ALWAYS, Cond::ALWAYS);
        }
        condition.visit_values(&mut |value| self.note_read(value));
        self.through_flags(condition, lines).unwrap_or_else(|| self.new_test(condition, lines))
    }

    fn new_test(&mut self, condition: &Cond, lines: Lines) -> (Guard, Cond) {
        let mut substitution = Substitution::of_temporaries(&self.point);
        let condition = substitution.condition(condition);
        let Substitution { replaced, mut origins, .. } = substitution;
        self.analysis.replaced.extend(replaced);
        condition.visit_values(&mut |value| self.note_named(value));
        origins.push((self.index, lines));
        let (id, guard) = self.analysis.conditions.add(condition.clone(), origins);
        self.analysis.conditions.tests[id as usize].source = Some(self.source);
        self.point.note_test(id);
        (guard, condition)
    }

    fn through_flags(&mut self, condition: &Cond, lines: Lines) -> Option<(Guard, Cond)> {
        let mut tests_flag = false;
        condition.visit_tests(&mut |test| {
            tests_flag |= paths_where(test, &self.point, &mut self.analysis.conditions.guards).is_some();
        });
        let paths = tests_flag.then(|| self.paths_through_flags(condition, lines))?;
        let (conditions, point) = (&mut self.analysis.conditions, &self.point);
        // A test whose answer is known stays as it is written: both of its arms are still described.
        let taken = conditions.guards.and(point.guard, paths);
        if taken == Guard::NEVER || taken == point.guard {
            return None;
        }
        let paths = conditions.guards.within(paths, point.guard);
        let is_current = |test| point.current.contains(&test);
        let cause = conditions.exactly(paths, MAX_TESTS_FOR_FLAG, &is_current)?;
        condition.visit_values(&mut |value| self.analysis.followed.extend(value.field().map(|field| field.id)));
        if matches!(cause, Cond::Outcome { .. }) {
            condition.visit_values(&mut |value| self.analysis.replaced.extend(value.field().map(|field| field.id)));
        }
        Some((paths, cause))
    }

    fn paths_through_flags(&mut self, condition: &Cond, lines: Lines) -> Guard {
        match condition {
            Cond::All(parts) => parts.iter().fold(Guard::ALWAYS, |all, part| {
                let part = self.paths_through_flags(part, lines);
                self.analysis.conditions.guards.and(all, part)
            }),
            Cond::Any(parts) => parts.iter().fold(Guard::NEVER, |any, part| {
                let part = self.paths_through_flags(part, lines);
                self.analysis.conditions.guards.or(any, part)
            }),
            test => paths_where(test, &self.point, &mut self.analysis.conditions.guards)
                .unwrap_or_else(|| self.new_test(test, lines).0),
        }
    }

    /// A temporary that is set just before its test belongs to the rule's own lines.
    fn with_adjacent_origins(&self, lines: Lines, test: Guard) -> Lines {
        let conditions = &self.analysis.conditions;
        let Some([test]) = conditions.guards.support(test, 1).and_then(|tests| <[_; 1]>::try_from(tests).ok()) else {
            return lines;
        };
        let origins = conditions.tests[test as usize].origins.iter().rev().skip(1);
        origins.fold(lines, |lines, (routine, origin)| {
            if *routine == self.index && origin.last + 1 == lines.first { lines.joined(*origin) } else { lines }
        })
    }

    fn ends_in_abort(&mut self, body: &[Statement]) -> bool {
        body.iter().any(|statement| match &statement.kind {
            Kind::Halt(action) => matches!(action, Action::Abort(_)),
            Kind::Perform(range) => self.analysis.summary(*range).aborts,
            _ => false,
        })
    }
}

impl Table {
    fn add_row(&mut self, test: Cond) -> (Row, Vec<Cond>, Cond) {
        let (mut earlier, mut when) = (Vec::new(), test.clone());
        if test.is_always() && is_brief(&self.failed) {
            when = Cond::all(self.failed.iter().cloned());
        } else if self.taken.add(&test) {
            // Its own test rules out each earlier row.
        } else if self.failed.len() > MAX_COMPARED_ROWS {
            earlier = vec![Cond::test(Common::NoEarlierCase, [])];
        } else {
            let is_needed =
                |failed: &&Cond| !without_implied(vec![(*failed).clone()], std::slice::from_ref(&test)).is_empty();
            earlier = self.failed.iter().filter(is_needed).take(MAX_EARLIER_ROWS + 1).cloned().collect();
            if earlier.len() > MAX_EARLIER_ROWS {
                earlier = vec![Cond::test(Common::NoEarlierCase, [])];
            }
        }
        self.failed.push(test.negated());
        let row = Row { table: self.id, position: self.failed.len() as u32, test, implied: earlier.len() as u32 };
        (row, self.given.iter().cloned().chain(earlier).collect(), when)
    }
}

fn is_brief(failed: &[Cond]) -> bool {
    let mut subjects = Vec::new();
    failed.iter().for_each(|condition| condition.visit_tests(&mut |test| subjects.push(subject_of(test))));
    let has_one_subject = subjects.iter().all(|subject| subject.is_some() && *subject == subjects[0]);
    subjects.len() <= MAX_TESTS_FOR_OTHERWISE || has_one_subject && subjects.len() <= MAX_EARLIER_ROWS
}

/// The arms of a branch, with each `else if` as one more arm.
fn ladder(mut source: Source, mut arms: &[Arm]) -> Vec<(Source, &Arm)> {
    let mut flat = Vec::new();
    while let [earlier @ .., last] = arms
        && last.decisions.is_empty()
        && last.condition.is_always()
        && let [Statement { kind: Kind::Branch(inner), source: next, .. }] = last.body.as_slice()
    {
        flat.extend(earlier.iter().map(|arm| (source, arm)));
        (source, arms) = (*next, inner);
    }
    flat.extend(arms.iter().map(|arm| (source, arm)));
    flat
}
