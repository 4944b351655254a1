//! A routine's rules, tied to the statements that make their tests and carry out their actions.

use std::cell::LazyCell;
use std::ops::Range;

use rustc_hash::FxHashMap;
use shallflow_analysis::Trace;
use shallflow_analysis::ir::{self, Kind};
use shallflow_exact::{self as exact, StatementId};
use shallflow_model::{Cobol, Common, Cond, Expr, Form, Literal, Named, Outcome, Relation, Repeat, Rule, Storage};

use crate::Variant;
use crate::formula::{Atom, Formula};
use crate::inputs::Inputs;
use crate::made::fingerprint;
use crate::program::Program;
use crate::status::Mentions;
use crate::tree::{Class, Number, State};

/// A single test of a rule, at one statement that makes it.
pub struct Test<'a> {
    pub condition: &'a Cond,
    pub site: StatementId,
    pub reads: Vec<Storage>,
    /// Nothing in the routine can change its answer.
    pub is_steady: bool,
    /// For a test of an outcome: the flags through which the code makes it, and what the code names.
    pub flags: Vec<&'a Cond>,
    pub mentions: Mentions,
}

/// A test, as a statement makes it. One statement may hold a field against thousands of numbers.
pub struct Making<'a> {
    pub test: usize,
    pub bound: Option<Bound<'a>>,
}

/// A numeric field against a number.
pub struct Bound<'a> {
    pub subject: &'a Expr,
    /// The id of that field.
    pub field: u32,
    pub relation: Relation,
    pub limit: Number,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Time {
    Start,
    /// For the phrases of input and output.
    Acted,
    LoopTest,
}

pub struct Stated<'a> {
    pub rule: &'a Rule,
    pub start: StatementId,
    /// From its first test to its last action.
    pub window: Range<StatementId>,
    pub condition: Formula,
    /// Its actions, by the statement that carries them out.
    pub steps: Vec<(StatementId, Range<usize>)>,
    /// Indexes in [`Paragraph::loops`], outermost first.
    pub loops: Vec<usize>,
    /// Its first statement also decides whether it applies, as one with `ON SIZE ERROR` does.
    pub decides_itself: bool,
}

/// One level of a loop, as some rules tell it.
pub struct Loop<'a> {
    pub statement: StatementId,
    pub level: usize,
    pub repeat: &'a Repeat,
    pub end: Option<Formula>,
}

pub struct Paragraph<'a> {
    pub routine: &'a ir::Routine,
    pub statements: Range<StatementId>,
    pub rules: Vec<Stated<'a>>,
    pub tests: Vec<Test<'a>>,
    pub loops: Vec<Loop<'a>>,
    pub inputs: Inputs<'a>,
    pub tests_at: FxHashMap<(StatementId, Time), Vec<Making<'a>>>,
    /// The same tests, by their fingerprints too.
    alike: FxHashMap<(StatementId, Time, u64), Vec<usize>>,
    /// The rules that start at a statement, or have actions there.
    pub rules_at: FxHashMap<StatementId, Vec<usize>>,
    /// The loops around each statement that is in one, outermost first.
    around: FxHashMap<StatementId, Vec<StatementId>>,
    program: &'a Program<'a>,
    index: usize,
}

/// The subject of a test of an outcome, the outcome, and whether it is said to hold.
pub fn outcome_of(test: &Cond) -> Option<(&Named, Outcome, bool)> {
    match test {
        Cond::Outcome { subject, outcome, holds } => Some((subject, *outcome, *holds)),
        Cond::Phrase { test, holds }
            if let (true, [Expr::Name(subject)]) = (test.is(Cobol::NotFoundRatherThanOther), &*test.operands) =>
        {
            Some((subject, Outcome::NotFound, *holds))
        }
        _ => None,
    }
}

impl<'a> Paragraph<'a> {
    pub fn new(program: &'a Program<'a>, index: usize, variant: Option<&'a Variant>) -> Self {
        let derivation = program.derivation;
        let (rules, tests, loops, inputs, tests_at, alike, rules_at, around) = Default::default();
        let (routine, statements) = (&derivation.flow.routines[index], derivation.statements[index].clone());
        let mut paragraph = Self {
            routine,
            statements,
            rules,
            tests,
            loops,
            inputs,
            tests_at,
            alike,
            rules_at,
            around,
            program,
            index,
        };
        note_loops(&routine.body, &mut Vec::new(), &mut paragraph.around);
        for (at, (derived, trace)) in
            derivation.procedures[index].code.rules.iter().zip(&derivation.provenance.traces[index]).enumerate()
        {
            let rule = variant.filter(|variant| variant.index == at).map_or(derived, |variant| &variant.rule);
            let sites = program.made.sites(derived, trace);
            paragraph.add_rule(rule, trace, sites);
        }
        if !paragraph.rules.is_empty() {
            paragraph.inputs = Inputs::new(program, routine, &paragraph.rules);
        }
        paragraph
    }

    fn add_rule(&mut self, rule: &'a Rule, trace: &Trace, sites: Vec<Vec<StatementId>>) {
        let around = self.around.get(&trace.start).cloned().unwrap_or_default();
        let decides_itself = sites.iter().any(|sites| sites.contains(&trace.start));
        let mut sites = sites.into_iter();
        let mut atom = |test, is_current| self.atom(test, &sites.next().unwrap_or_default(), is_current, false);
        let parts = rule.given.iter().chain([&rule.when]).map(|part| Formula::new(part, true, &mut atom));
        let condition = Formula::All(parts.collect());
        let mut steps: Vec<(StatementId, Range<usize>)> = Vec::new();
        for (at, source) in trace.actions.iter().enumerate() {
            match steps.last_mut() {
                Some((last, actions)) if last == source => actions.end = at + 1,
                _ => steps.push((*source, at..at + 1)),
            }
        }
        for statement in std::iter::once(trace.start).chain(steps.iter().map(|(statement, _)| *statement)) {
            let rules = self.rules_at.entry(statement).or_default();
            rules.extend(Some(self.rules.len()).filter(|rule| rules.last() != Some(rule)));
        }
        let levels = around
            .iter()
            .enumerate()
            .map(|(depth, statement)| (*statement, around[..depth].iter().filter(|outer| *outer == statement).count()));
        let loops = levels
            .zip(&rule.repeats)
            .map(|((statement, level), repeat)| self.add_loop(statement, level, repeat))
            .collect();
        let mut first = trace.start;
        condition
            .visit(&mut |atom| atom.tests.iter().for_each(|test| first = first.min(self.origin(&self.tests[*test]))));
        // A run enters a loop only at its start.
        let first = self.around.get(&first).map_or(first, |loops| loops[0]);
        let last = steps.last().map_or(trace.start, |(statement, _)| *statement);
        let end = around.first().and_then(|outermost| self.program.last_within(*outermost)).unwrap_or(last) + 1;
        self.rules.push(Stated {
            rule,
            start: trace.start,
            window: first..end,
            condition,
            steps,
            loops,
            decides_itself,
        });
    }

    fn add_loop(&mut self, statement: StatementId, level: usize, repeat: &'a Repeat) -> usize {
        let is_same = |known: &Loop| (known.statement, known.level, known.repeat) == (statement, level, repeat);
        self.loops.iter().rposition(is_same).unwrap_or_else(|| {
            let end = repeat
                .end()
                .map(|end| Formula::new(end, true, &mut |test, _| self.atom(test, &[statement], true, true)));
            self.loops.push(Loop { statement, level, repeat, end });
            self.loops.len() - 1
        })
    }

    fn atom(&mut self, test: &'a Cond, sites: &[StatementId], is_current: bool, ends_loop: bool) -> Formula {
        if let Cond::Phrase { test, holds: true } = test {
            match test.form {
                // A run in which a step does not come back ends there.
                Form::Common(Common::StepReturns) => return Formula::All(Vec::new()),
                Form::Common(Common::StepIsReached | Common::DecisionsLetThrough | Common::NoEarlierCase) => {
                    return Formula::Pointer;
                }
                _ => {}
            }
        }
        let (print, opposite) = (fingerprint(test), LazyCell::new(|| test.negated()));
        let (mut tests, mut opposites) = (Vec::new(), Vec::new());
        for &site in sites {
            let time = match self.program.action(site) {
                _ if ends_loop => Time::LoopTest,
                Some(exact::Action::Record(_) | exact::Action::Call(_)) => Time::Acted,
                _ => Time::Start,
            };
            let alike = || self.alike.get(&(site, time, print)).into_iter().flatten().copied();
            if let Some(same) = alike().find(|known| self.tests[*known].condition == test) {
                tests.push(same);
            } else if let Some(other) = alike().find(|known| *self.tests[*known].condition == *opposite) {
                opposites.push((other, time));
            } else {
                tests.push(self.add_test(test, (site, time, print)));
            }
        }
        // One atom has one sense, so a test that is known in the other is noted again in this.
        if tests.is_empty() {
            let tests = opposites.into_iter().map(|(other, _)| other).collect();
            return Formula::Atom(Atom { tests, is_negated: true, is_current });
        }
        for (other, time) in opposites {
            tests.push(self.add_test(test, (self.tests[other].site, time, print)));
        }
        Formula::Atom(Atom { tests, is_negated: false, is_current })
    }

    fn add_test(&mut self, condition: &'a Cond, key @ (site, time, _): (StatementId, Time, u64)) -> usize {
        let (test, bound) = (self.tests.len(), self.bound(condition));
        self.tests.push(self.test(condition, site));
        self.tests_at.entry((site, time)).or_default().push(Making { test, bound });
        self.alike.entry(key).or_default().push(test);
        test
    }

    fn bound(&self, condition: &'a Cond) -> Option<Bound<'a>> {
        let Cond::Compare { left: subject @ Expr::Field(field), relation, right } = condition else { return None };
        let Expr::Literal(Literal::Number(digits)) = right else { return None };
        let state = State { layout: &self.program.layout, memory: &mut [], entry: None };
        let limit = Number::parse(digits).ok().filter(|_| state.class(subject) == Class::Number)?;
        Some(Bound { subject, field: field.id, relation: *relation, limit })
    }

    fn test(&self, condition: &'a Cond, site: StatementId) -> Test<'a> {
        let (program, subject) = (self.program, outcome_of(condition).map(|(subject, ..)| subject));
        let file = subject.filter(|_| matches!(condition, Cond::Outcome { outcome: Outcome::EndOfData, .. }));
        let (flags, mut reads) = (file.map(|file| program.end_flags(site, file)).unwrap_or_default(), Vec::new());
        for test in flags.iter().copied().chain([condition]) {
            test.visit_values(&mut |value| reads.extend(value.field().map(|field| field.storage)));
        }
        let writes = &program.derivation.provenance.writes[self.index];
        let is_steady = subject.is_none() && !reads.iter().any(|storage| writes.overlaps(*storage));
        let mentions =
            program.action(site).filter(|_| subject.is_some()).map(|action| Mentions::of(action, program.layout.unit));
        Test { condition, site, reads, is_steady, flags, mentions: mentions.unwrap_or_default() }
    }

    /// The first statement that bears on a test: for an outcome, the one that it is the outcome of.
    fn origin(&self, test: &Test) -> StatementId {
        let before = || (self.statements.start..=test.site).rev();
        match outcome_of(test.condition) {
            _ if !self.statements.contains(&test.site) => self.statements.start,
            Some((subject, ..)) => before()
                .find(|statement| self.program.subject(*statement) == Some(subject))
                .unwrap_or(self.statements.start),
            None => test.site,
        }
    }
}

fn note_loops(
    body: &[ir::Statement],
    open: &mut Vec<StatementId>,
    around: &mut FxHashMap<StatementId, Vec<StatementId>>,
) {
    for statement in body {
        if !open.is_empty() {
            around.insert(statement.source, open.clone());
        }
        match &statement.kind {
            Kind::Branch(arms) => arms.iter().for_each(|arm| note_loops(&arm.body, open, around)),
            Kind::Block { body, .. } => note_loops(body, open, around),
            Kind::Loop { body, .. } => {
                open.push(statement.source);
                note_loops(body, open, around);
                open.pop();
            }
            _ => {}
        }
    }
}
