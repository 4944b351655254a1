//! IF, EVALUATE and SEARCH.

use std::sync::Arc;

use shallflow_analysis::ir::{Act, Arm, Kind, Statement};
use shallflow_exact::{self as exact, Block, Condition, Span};
use shallflow_model::{Action, Cobol, Cond, Expr, Lines, Literal, Outcome, Plumbing};

use super::condition::{is_understood, unknown};
use super::{Body, Reader};

type Decisions = Vec<(&'static str, Lines)>;

impl<'a> Reader<'_, 'a> {
    pub(super) fn if_statement(&mut self, test: &Condition, then: &'a Block, otherwise: &'a Block, body: &mut Body) {
        let (keyword, mut decisions) = (if self.verb() == "IF" { "IF" } else { "WHENEVER" }, Vec::new());
        let is_first_check = !self.is_outcome_tested;
        let mut condition = self.test(keyword, self.here.head, std::slice::from_ref(test), &mut decisions, body);
        // What is done unless nothing is found is also done after a fault, if no other test tells them apart.
        if let Cond::Outcome { subject, outcome: Outcome::NotFound, holds } = &condition
            && is_first_check
            && let Some(first) = if *holds { otherwise } else { then }.first()
            && !matches!(first.action, exact::Action::If { .. } | exact::Action::Evaluate(_) | exact::Action::Continue)
        {
            let test = Cond::test(Cobol::NotFoundRatherThanOther, [Expr::Name(subject.clone())]);
            condition = if *holds { test } else { test.negated() };
        }
        let mut arms = vec![Arm { decisions, condition, body: self.arm(then, otherwise.is_empty()) }];
        if !otherwise.is_empty() {
            let rival = self.arm_subject.take();
            arms.push(Arm { decisions: Vec::new(), condition: Cond::ALWAYS, body: self.block(otherwise) });
            self.join_subjects(rival);
        }
        self.push_whole(Kind::Branch(arms), body);
    }

    /// A decision's condition. One that is not understood is counted as such, and its arms are still read.
    fn test(
        &mut self,
        keyword: &'static str,
        span: Span,
        tests: &[Condition],
        decisions: &mut Decisions,
        body: &mut Body,
    ) -> Cond {
        let lines = self.lines(span);
        if !tests.iter().all(is_understood) {
            body.push(Statement { source: self.here.id, lines, kind: Kind::Unread(keyword) });
            return unknown();
        }
        decisions.push((keyword, lines));
        let condition = Cond::all(self.conditions(tests));
        condition.visit_tests(&mut |test| self.is_outcome_tested |= matches!(test, Cond::Outcome { .. }));
        condition
    }

    fn whens(&mut self, arm: &exact::Arm, body: &mut Body) -> (Decisions, Cond) {
        let mut decisions = Vec::new();
        let tests: Vec<Cond> =
            arm.whens.iter().map(|when| self.test("WHEN", when.span, &when.tests, &mut decisions, body)).collect();
        (decisions, if tests.iter().any(Cond::is_always) { Cond::ALWAYS } else { Cond::any(tests) })
    }

    pub(super) fn evaluate(&mut self, evaluate: &'a exact::Evaluate, body: &mut Body) {
        let (mut arms, mut rivals) = (Vec::new(), Vec::new());
        for (index, arm) in evaluate.arms.iter().enumerate() {
            let (decisions, condition) = self.whens(arm, body);
            let is_last = index + 1 == evaluate.arms.len() && evaluate.other.is_none();
            arms.push(Arm { decisions, condition, body: self.arm(&arm.body, is_last) });
            rivals.extend(self.arm_subject.take());
        }
        if let Some((_, other)) = &evaluate.other {
            let decisions = self.here.written.last_whens.iter().map(|span| ("WHEN", self.lines(*span))).collect();
            arms.push(Arm { decisions, condition: Cond::ALWAYS, body: self.block(other) });
        }
        self.join_subjects(rivals);
        self.push_whole(Kind::Branch(arms), body);
    }

    pub(super) fn search(&mut self, search: &'a exact::Search, body: &mut Body) {
        let has_index = search.index != search.table;
        let start = (has_index && !search.is_binary).then(|| self.start_of(search.index)).flatten();
        *self.found.uses.searches.entry(self.symbols.data.id(search.index)).or_default() += 1;
        let varied = search.varying.iter().map(|varied| varied.item).chain(has_index.then_some(search.index));
        let (writes, table) = (varied.map(|item| self.storage(item)).collect(), self.item(search.table));
        let action = Action::phrase(Cobol::Search, [table.clone()]);
        self.act(Act { writes, plumbing: Some(Plumbing::Sequencing), ..Act::new(action) }, body);

        let mut at_end = search.at_end.as_ref().map(|block| Arm {
            decisions: self.phrase_decision(false).into_iter().collect(),
            condition: Cond::ALWAYS,
            body: self.arm(block, false),
        });
        let mut arms = Vec::new();
        for (index, arm) in search.arms.iter().enumerate() {
            let (decisions, condition) = self.whens(arm, body);
            arms.push(Arm { decisions, condition, body: self.arm(&arm.body, index + 1 == search.arms.len()) });
        }
        let start = Expr::options(start.map(|start| Expr::phrase(Cobol::FromPosition, [start])));
        let over_table = |form: Cobol, tests: &[&Cond]| {
            let tests = tests.iter().map(|test| Expr::Truth(Arc::new((*test).clone())));
            Cond::test(form, [table.clone(), start.clone()].into_iter().chain(tests).collect::<Vec<_>>())
        };
        let any = Cond::any(arms.iter().map(|arm| arm.condition.clone()));
        let is_found = over_table(Cobol::HasEntry, &[&any]);
        if let [only] = arms.as_mut_slice() {
            only.condition = is_found;
            arms.extend(at_end);
        } else {
            // The first entry that meets any of the tests decides which arm is taken.
            for arm in &mut arms {
                arm.condition = over_table(Cobol::FirstEntryIs, &[&any, &arm.condition]);
            }
            at_end.iter_mut().for_each(|arm| arm.condition = is_found.negated());
            arms.splice(..0, at_end);
        }
        self.push_whole(Kind::Branch(arms), body);
    }

    /// Where a serial search starts, unless that is the first entry.
    fn start_of(&mut self, index: exact::ItemId) -> Option<Expr> {
        let is_first = |value: &Expr| matches!(value.literal(), Some(Literal::Number(digits)) if &**digits == "1");
        let (storage, id) = (self.storage(index), self.symbols.data.id(index));
        match self.positions.iter().rfind(|(set, _)| *set == storage) {
            Some((_, value)) => Some(value.clone()).filter(|value| !is_first(value)),
            None => {
                let sources = self.symbols.uses.as_ref()?.sources.get(&id);
                sources.into_iter().flatten().any(|value| !is_first(value)).then(|| self.item(index))
            }
        }
    }
}
