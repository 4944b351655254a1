//! Which trials a paragraph gets: some that meet each rule, and some on each side of each of its tests.

use std::ops::Range;
use std::rc::Rc;

use shallflow_exact::StatementId;
use shallflow_interpret::Probe;
use shallflow_model::{Cond, Expr, Relation, Rule};

use crate::inputs::Input;
use crate::paragraph::Paragraph;
use crate::program::Program;
use crate::steer::{Edge, Wish};
use crate::tally::{Finding, RuleTally, Tally};
use crate::trial::{Goal, Trial};
use crate::world::Script;

/// It keeps the work on a huge paragraph in step with its size.
const MOST_TRIALS: u32 = 2000;
/// How often a rule is tried for before it is given up.
const ATTEMPTS: u32 = 14;
const ATTEMPTS_FOR_PLUMBING: u32 = 3;
const RUNS_OF_CALCULATION: u32 = 6;
/// Of an 88-level, so many values are tried.
const MOST_VALUES: usize = 6;

pub struct Bench<'b, 'p, 'w> {
    pub program: &'b Program<'b>,
    pub script: &'b Script,
    pub probe: &'b mut Probe<'p, 'w>,
}

struct Series<'s, 'b, 'p, 'w> {
    bench: &'s mut Bench<'b, 'p, 'w>,
    paragraph: &'s Paragraph<'s>,
    tally: Tally,
    random: fastrand::Rng,
    trials: u32,
    /// The rules to try anew from the start of the paragraph.
    again: Vec<usize>,
    /// The statements of the last trial, and their inputs. The next trial mostly has the same.
    last_window: (Range<StatementId>, Rc<[&'s Input<'s>]>),
}

impl Bench<'_, '_, '_> {
    /// With `only`, no trial aims at another rule than that.
    pub fn examine(&mut self, paragraph: &Paragraph, only: Option<usize>) -> Vec<Finding> {
        let random = fastrand::Rng::with_seed(xxhash_rust::xxh3::xxh3_64(paragraph.routine.symbol.as_bytes()));
        let (tally, (again, last_window)) = (Tally::new(paragraph), Default::default());
        let mut series = Series { bench: self, paragraph, tally, random, trials: 0, again, last_window };
        // A run that gets to a late rule meets earlier ones on its way.
        let rules = || (0..paragraph.rules.len()).rev().filter(|rule| only.is_none_or(|only| only == *rule));
        let is_business = |rule: &usize| paragraph.rules[*rule].rule.plumbing.is_none();
        rules().filter(is_business).for_each(|rule| series.meet(rule));
        let mut is_tried = vec![false; paragraph.tests.len()];
        rules().filter(is_business).for_each(|rule| series.try_tests(rule, &mut is_tried));
        rules().filter(|rule| !is_business(rule)).for_each(|rule| series.meet(rule));
        is_tried.fill(false);
        while let Some(rule) = series.again.pop() {
            series.tally.answers.fill([false; 2]);
            series.meet(rule);
            series.try_tests(rule, &mut is_tried);
        }
        series.tally.findings()
    }

    pub fn replay(&mut self, paragraph: &Paragraph) -> (Vec<u8>, Vec<Finding>) {
        let mut tally = Tally::new(paragraph);
        Trial::new(self.program, self.script, self.probe, paragraph, &mut tally, None).explaining().run();
        (self.script.displayed.take(), tally.findings())
    }
}

impl<'s> Series<'s, '_, '_, '_> {
    fn meet(&mut self, rule: usize) {
        shallflow_model::Halt::checkpoint();
        let stated = self.paragraph.rules[rule].rule;
        let (runs, attempts) = match stated.plumbing {
            Some(_) => (1, ATTEMPTS_FOR_PLUMBING),
            None => (if calculates(stated) { RUNS_OF_CALCULATION } else { 2 }, ATTEMPTS),
        };
        for _ in 0..attempts {
            let tally = &self.tally.rules[rule];
            // Seeded values can spoil a comparison, but not every time.
            let is_futile = tally.runs == 0 && tally.reached >= attempts / 2;
            if tally.runs >= runs || tally.contradiction.is_some() || is_futile {
                return;
            }
            self.try_for(rule, None);
        }
    }

    fn try_tests(&mut self, rule: usize, is_tried: &mut [bool]) {
        shallflow_model::Halt::checkpoint();
        let mut tests = Vec::new();
        self.paragraph.rules[rule].condition.visit(&mut |atom| tests.extend(&atom.tests));
        for test in tests.into_iter().filter(|test: &usize| !std::mem::replace(&mut is_tried[*test], true)) {
            self.try_sides(rule, test);
        }
        let mut answers = Vec::new();
        self.paragraph.rules[rule].condition.answers(true, None, &mut self.random, &mut answers);
        for (test, holds) in answers.into_iter().rev().take(2) {
            if !self.tally.rules[rule].was_passed_by {
                self.try_for(rule, Some(Wish { test, holds: !holds, edge: None }));
            }
        }
    }

    fn try_sides(&mut self, rule: usize, test: usize) {
        let around = |value| [-1, 0, 1].map(|offset| Edge { value, offset });
        let edges: Vec<Edge> = match self.paragraph.tests[test].condition {
            Cond::Compare { relation: Relation::Equal | Relation::NotEqual, left, .. } if left.digits().is_none() => {
                Vec::new()
            }
            Cond::Compare { .. } => around(0).into(),
            Cond::InState { state, .. } => {
                let edges = state.values.iter().take(MOST_VALUES).enumerate().flat_map(|(at, (_, last))| match last {
                    Some(_) => [around(2 * at), around(2 * at + 1)].concat(),
                    None => Vec::from_iter((state.values.len() > 1).then_some(Edge { value: 2 * at, offset: 0 })),
                });
                edges.collect()
            }
            _ => Vec::new(),
        };
        edges.into_iter().for_each(|edge| self.try_for(rule, Some(Wish { test, holds: true, edge: Some(edge) })));
        for holds in [true, false, true, false] {
            if !self.tally.answers[test][usize::from(holds)] {
                self.try_for(rule, Some(Wish { test, holds, edge: None }));
            }
        }
    }

    /// Aims at a rule, but for the one test of it that `deviation` sets.
    fn try_for(&mut self, rule: usize, deviation: Option<Wish>) {
        if self.trials == MOST_TRIALS {
            return;
        }
        self.trials += 1;
        let (paragraph, through, mut answers) = (self.paragraph, deviation.map(|wish| wish.test), Vec::new());
        for end in paragraph.rules[rule].loops.iter().filter_map(|level| paragraph.loops[*level].end.as_ref()) {
            end.answers(false, None, &mut self.random, &mut answers);
        }
        paragraph.rules[rule].condition.answers(true, through, &mut self.random, &mut answers);
        let wishes = answers.into_iter().filter(|(test, _)| Some(*test) != through).map(|(test, holds)| Wish {
            test,
            holds,
            edge: None,
        });
        let window = match paragraph.rules[rule].window.clone() {
            window if self.tally.rules[rule].needs_whole_run => paragraph.statements.start..window.end,
            window => window,
        };
        let (inputs, tally) = (self.inputs_within(&window), &self.tally.rules[rule]);
        let goal = Goal {
            rule,
            wishes: wishes.chain(deviation).collect(),
            window,
            inputs,
            seed: self.random.u64(..),
            // An outcome can be that of input or output in a step that is performed.
            follows_steps: tally.reached > 1 && tally.met == 0 || self.random.u8(..8) == 0 && tally.reached == 0,
        };
        self.run(goal);
    }

    fn inputs_within(&mut self, window: &Range<StatementId>) -> Rc<[&'s Input<'s>]> {
        if self.last_window.0 != *window {
            self.last_window = (window.clone(), self.paragraph.inputs.within(window));
        }
        self.last_window.1.clone()
    }

    fn run(&mut self, goal: Goal<'s>) {
        let (Bench { program, script, probe }, paragraph) = (&mut *self.bench, self.paragraph);
        script.displayed.borrow_mut().clear();
        Trial::new(program, script, probe, paragraph, &mut self.tally, Some(&goal)).run();
        let contradicted = std::mem::take(&mut self.tally.contradicted);
        if contradicted.is_empty() {
            return;
        } else if goal.window.start != paragraph.statements.start {
            // The run has left out the paragraph's start, and these rules may rest on what is assigned there.
            for &rule in &contradicted {
                let actions = vec![None; self.tally.rules[rule].actions.len()];
                self.tally.rules[rule] = RuleTally { actions, needs_whole_run: true, ..RuleTally::default() };
            }
            self.again.extend(contradicted);
            let window = paragraph.statements.start..goal.window.end;
            let inputs = self.inputs_within(&window);
            return self.run(Goal { window, inputs, ..goal });
        }
        // Noting values is costly, so it is done only in a second run of a trial that shows a fault.
        let mut explained = Tally::new(paragraph);
        Trial::new(program, script, probe, paragraph, &mut explained, Some(&goal)).explaining().run();
        for rule in contradicted {
            let known = &mut self.tally.rules[rule].contradiction;
            *known = explained.rules[rule].contradiction.take().or(known.take());
        }
    }
}

fn calculates(rule: &Rule) -> bool {
    let mut calculates = false;
    rule.visit_values(&mut |value| calculates |= matches!(value, Expr::Binary(..) | Expr::Stored { .. }));
    calculates
}
