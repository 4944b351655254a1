//! Decisions, loops and jumps.

use shallflow_cobol_syntax::tree::{self, ConditionKind, Event, Selector};

use super::condition::{Implied, negated_if};
use super::literal::number_of;
use super::statement::Inner;
use super::{Lowered, Lowerer};
use crate::{
    Action, Arm, Body, Condition, Evaluate, Expr, ItemId, Perform, Relation, Repeat, Search, Span, Varying, When,
};

/// A subject of `EVALUATE`.
enum Subject {
    Value(Expr),
    Truth(Condition),
}

impl Lowerer<'_> {
    pub(super) fn if_statement(
        &mut self,
        condition: &tree::Condition,
        then: &[tree::Statement],
        otherwise: Option<&(tree::Span, tree::Block)>,
    ) -> Vec<Action> {
        let (condition, then) = (self.condition(condition), self.block(then));
        vec![Action::If {
            condition,
            then,
            otherwise: otherwise.map(|(_, block)| self.block(block)).unwrap_or_default(),
        }]
    }

    pub(super) fn evaluate(&mut self, subjects: &[Selector], written: &[tree::Arm]) -> Vec<Action> {
        let subjects: Vec<_> = (0..subjects.len()).map(|index| self.evaluated(subjects, index, written)).collect();
        let (mut arms, mut other) = (Vec::new(), None);
        for arm in written {
            // A WHEN that shares the statements of WHEN OTHER decides nothing.
            if let Some((last, _)) = arm.whens.last().filter(|(_, selectors)| selectors.is_empty()) {
                let spans = arm.whens.iter().map(|(span, _)| Span::from(*span));
                self.notes.iter_mut().for_each(|notes| notes.last_whens.extend(spans.clone()));
                other = Some((Span { first: arm.span.first, last: last.last }, self.block(&arm.body)));
            } else {
                let whens = arm.whens.iter().map(|(span, objects)| self.when(&subjects, *span, objects)).collect();
                arms.push(Arm { whens, body: self.block(&arm.body) });
            }
        }
        let value = |subject| if let Ok(Subject::Value(value)) = subject { Some(value) } else { None };
        vec![Action::Evaluate(Box::new(Evaluate { subjects: subjects.into_iter().map(value).collect(), arms, other }))]
    }

    fn evaluated(&mut self, subjects: &[Selector], index: usize, arms: &[tree::Arm]) -> Lowered<Subject> {
        let mut objects = arms.iter().flat_map(|arm| &arm.whens).filter_map(|(_, objects)| objects.get(index));
        Ok(match &subjects[index] {
            Selector::Truth(truth) => Subject::Truth(Condition::Constant(*truth)),
            Selector::Test(test) => match &test.kind {
                ConditionKind::Bare(value) if !objects.any(|object| matches!(object, Selector::Truth(_))) => {
                    match self.named_test(value)? {
                        Some(test) => Subject::Truth(test),
                        None => Subject::Value(self.expression(value)?),
                    }
                }
                _ => Subject::Truth(self.condition(test)),
            },
            Selector::Any | Selector::Range { .. } => return Err("this cannot be a subject of EVALUATE".to_owned()),
        })
    }

    fn when(&mut self, subjects: &[Lowered<Subject>], span: tree::Span, objects: &[Selector]) -> When {
        let here = std::mem::replace(&mut self.here, span.into());
        let tests = subjects.iter().enumerate().map(|(index, subject)| {
            let test = match subject {
                _ if subjects.len() != objects.len() => Err("a WHEN must have one object for each subject".to_owned()),
                Ok(subject) => self.selected(subject, &objects[index]),
                Err(reason) => Err(reason.clone()),
            };
            test.unwrap_or_else(|reason| self.unsupported_test(span, reason, None))
        });
        let tests = tests.collect();
        self.here = here;
        When { span: span.into(), tests }
    }

    fn selected(&mut self, subject: &Subject, object: &Selector) -> Lowered<Condition> {
        Ok(match (subject, object) {
            (_, Selector::Any) => Condition::Constant(true),
            (Subject::Truth(subject), Selector::Truth(truth)) => negated_if(!truth, subject.clone()),
            (Subject::Truth(Condition::Constant(truth)), Selector::Test(test)) => {
                negated_if(!truth, self.condition(test))
            }
            (Subject::Truth(subject), Selector::Test(test)) => {
                let both = vec![subject.clone(), self.condition(test)];
                let neither = negated_if(true, Condition::Or(both.clone()));
                Condition::Or(vec![Condition::And(both), neither])
            }
            (Subject::Value(value), Selector::Test(test)) => {
                self.condition_with(test, Implied::equal_to(value.clone()))
            }
            (Subject::Value(value), Selector::Range { range, is_negated, .. }) => {
                let (low, high) =
                    (self.expression(&range.first)?, self.expression(range.last.as_ref().unwrap_or(&range.first))?);
                negated_if(*is_negated, Condition::Within { value: value.clone(), low, high })
            }
            _ => return Err("a WHEN does not go with its subject".to_owned()),
        })
    }

    pub(super) fn search(
        &mut self,
        table: &tree::Reference,
        is_binary: bool,
        varying: Option<&tree::Reference>,
        written: &[tree::SearchArm],
        inner: &mut Inner,
    ) -> Lowered<Vec<Action>> {
        let mut whens = Vec::new();
        for arm in written {
            let span = Span { first: arm.span.first, last: arm.condition.span.last };
            whens.push(When { span, tests: vec![self.condition(&arm.condition)] });
            inner.blocks.push(self.block(&arm.body));
        }
        self.searched(table, is_binary, varying, whens, inner)
    }

    fn searched(
        &mut self,
        table: &tree::Reference,
        is_binary: bool,
        varying: Option<&tree::Reference>,
        mut whens: Vec<When>,
        inner: &mut Inner,
    ) -> Lowered<Vec<Action>> {
        if table.name.is_empty() {
            return Err("the table of a SEARCH is not understood".to_owned());
        }
        let (table, mut varying) = (self.item(table)?, self.maybe(varying, Self::reference)?);
        let indexes = self.unit[table].occurs.as_ref().map_or(&[][..], |occurs| &occurs.indexes);
        let own = varying.take_if(|varying| indexes.contains(&varying.item)).map(|varying| varying.item);
        let index = own.or(indexes.first().copied());
        if index.is_none() {
            self.doubt(format!("{} is not known as a table with an index", self.name_of(table)))?;
        }
        let index = index.unwrap_or(table);
        for when in whens.iter_mut().filter(|_| is_binary) {
            match self.key_tests(table, when.tests.clone()) {
                Ok(tests) => when.tests = tests,
                Err(reason) => self.doubt(reason)?,
            }
        }
        let at_end = inner.take(&[Event::AtEnd])?.on;
        let arms = whens.into_iter().zip(inner.blocks.drain(..)).map(|(when, body)| Arm { whens: vec![when], body });
        Ok(vec![Action::Search(Box::new(Search { table, is_binary, index, varying, at_end, arms: arms.collect() }))])
    }

    /// The tests of a `SEARCH ALL`, in the order of the table's keys, each with its key on the left.
    fn key_tests(&self, table: ItemId, mut open: Vec<Condition>) -> Lowered<Vec<Condition>> {
        let keys = self.unit[table].occurs.as_ref().map_or(&[][..], |occurs| &occurs.keys);
        let rank = |item: ItemId| keys.iter().position(|key| key.item == item);
        let rank_of = |value: &Expr| if let Expr::Item(reference) = value { rank(reference.item) } else { None };
        let mut tests = Vec::new();
        while let Some(test) = open.pop() {
            let ranked = match test {
                Condition::And(all) => {
                    open.extend(all);
                    continue;
                }
                Condition::Compare(left, Relation::Equal, right) if rank_of(&left).is_none() => {
                    rank_of(&right).map(|rank| (rank, Condition::Compare(right, Relation::Equal, left)))
                }
                Condition::Compare(ref key, Relation::Equal, _) => rank_of(key).map(|rank| (rank, test.clone())),
                Condition::Named(_, ref key) => rank(key.item).map(|rank| (rank, test.clone())),
                _ => None,
            };
            tests.push(ranked.ok_or("SEARCH ALL can only test that the table's keys equal something")?);
        }
        tests.sort_by_key(|(rank, _)| *rank);
        Ok(tests.into_iter().map(|(_, test)| test).collect())
    }

    pub(super) fn perform(
        &mut self,
        target: Option<&tree::Labels>,
        repeat: &tree::Repeat,
        body: &[tree::Statement],
        inner: &mut Inner,
    ) -> Lowered<Vec<Action>> {
        let repeat = self.repeat(repeat).map(Box::new);
        inner.blocks.extend(target.is_none().then(|| self.block(body)));
        let repeat = *repeat?;
        let body = match target {
            Some(labels) => Body::Procedure(self.range(labels)?),
            None => Body::Inline(inner.blocks.pop().unwrap_or_default()),
        };
        Ok(vec![Action::Perform(Box::new(Perform { body, repeat }))])
    }

    pub(super) fn repeat(&mut self, repeat: &tree::Repeat) -> Lowered<Repeat> {
        Ok(match repeat {
            tree::Repeat::Once => Repeat::Once,
            tree::Repeat::Forever => Repeat::Until { condition: Condition::Constant(false), test_after: false },
            tree::Repeat::Times(count) => Repeat::Times(self.expression(count)?),
            tree::Repeat::Until { condition, tests_after } => {
                Repeat::Until { condition: self.condition(condition), test_after: *tests_after }
            }
            tree::Repeat::Varying { counters, .. } if counters.len() > 16 => {
                return Err("it has too many AFTER phrases".into());
            }
            tree::Repeat::Varying { counters, tests_after } => {
                Repeat::Varying { loops: self.each(counters, Self::varying)?, test_after: *tests_after }
            }
            tree::Repeat::Unread(tokens) => return Err(self.source.not_understood(tokens.clone())),
        })
    }

    fn varying(&mut self, counter: &tree::Counter) -> Lowered<Varying> {
        Ok(Varying {
            counter: self.reference(&counter.item)?,
            from: self.expression(&counter.from)?,
            by: self.maybe(counter.by.as_ref(), Self::expression)?.unwrap_or(number_of(1)),
            until: self.condition(&counter.until),
        })
    }

    pub(super) fn go_to(&mut self, targets: &[tree::Label], depending_on: Option<&tree::Reference>) -> Lowered<Action> {
        let targets = self.each(targets, Self::label)?;
        Ok(match self.maybe(depending_on, Self::reference)? {
            Some(on) => Action::GoToDepending { targets, on: Expr::Item(on) },
            None => Action::GoTo(targets.first().copied()),
        })
    }
}
