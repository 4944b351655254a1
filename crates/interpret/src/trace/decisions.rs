//! What each decision of a traced run compared.

use std::sync::Arc;

use bigdecimal::ToPrimitive;
use shallflow_exact::{Action, Condition, Expr, Reference, Relation};

use super::*;
use crate::code::Op;
use crate::data::{Shape, Value};
use crate::run::{Outcome, Run};
use crate::stop::Step;

/// So many turns of a decision keep their tests.
const DETAILED_TURNS: u32 = 16;
/// So many values of a level 88 name are tests of their own, beside the one that matches.
const DETAILED_VALUES: usize = 24;

impl<'a> Run<'a, '_> {
    pub(super) fn traced_decision(&mut self, op: &'a Op, at: usize) -> Step<usize> {
        let first = self.trace().tests.len();
        let is_detailed = self.turn_of(at).0 < DETAILED_TURNS;
        if let Op::Branch { condition, when, to, .. } = op
            && is_detailed
        {
            self.machine.spend(1)?;
            let holds = self.traced_holds(condition, 0);
            let holds = holds.inspect_err(|_| _ = self.take_reads())?;
            self.note_decision(at, holds.into(), first);
            return Ok(if holds == *when { self.code.target(*to) } else { at + 1 });
        }
        let next = self.step(op, at);
        self.take_reads();
        let (next, code) = (next?, self.code);
        let outcome = match op {
            Op::Branch { when, to, .. } if code.target(*to) != at + 1 => u32::from((next != at + 1) == *when),
            Op::Branch { condition, .. } => self.holds(condition)?.into(),
            Op::SearchAll { tests, .. } => {
                // The index is at the entry that was looked at last.
                for (part, test) in (1..).zip(tests) {
                    _ = self.traced_holds(test, part);
                }
                u32::from(next == at + 1)
            }
            Op::GoToDepending { targets, on } => {
                let chosen = self.integer(on)?;
                let left = self.side(on)?;
                for number in 1..=targets.len() as i64 {
                    let right = Side { number: Some(i128::from(number) * 10i128.pow(SCALE as u32)), ..Side::default() };
                    let (kind, holds) = (TestKind::Compare(Relation::Equal, right), number == chosen);
                    self.trace().tests.push(Test {
                        part: number as u32,
                        holds,
                        is_decisive: true,
                        kind,
                        left: left.clone(),
                    });
                }
                if (1..=targets.len() as i64).contains(&chosen) { chosen as u32 } else { 0 }
            }
            Op::SetCount { count, slot } => {
                let (left, holds) = (self.side(count)?, self.count_in(*slot) > 0);
                let kind = TestKind::Compare(Relation::Greater, Side { number: Some(0), ..Side::default() });
                self.trace().tests.push(Test { part: 0, holds, is_decisive: true, kind, left });
                holds.into()
            }
            _ => u32::from(next != at + 1),
        };
        self.note_decision(at, outcome, first);
        Ok(next)
    }

    fn turn_of(&mut self, at: usize) -> &mut (u32, u32) {
        let site = self.site(at);
        let trace = self.trace();
        let key = site.0 ^ u64::from(trace.context()).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        trace.live.turns.entry(key).or_insert((0, u32::MAX))
    }

    fn note_decision(&mut self, at: usize, outcome: u32, first_test: usize) {
        let (site, end) = (self.site(at), self.code.end_of_choice(at));
        let counted = self.turn_of(at);
        let (turn, last) = std::mem::replace(counted, (counted.0 + 1, outcome));
        let trace = self.trace();
        if turn < DETAILED_TURNS || last != outcome {
            let (context, guard, tests) = (trace.context(), trace.guard(), first_test..trace.tests.len());
            trace.live.guards.push(Guard { decision: trace.decisions.len(), ops: at + 1..end });
            trace.decisions.push(Decision { site, context, turn, outcome, guard, tests });
        }
    }

    /// For a statement with phrases, whose reads start at `first`.
    pub(super) fn note_phrase(&mut self, action: &Action, at: usize, first: usize, outcome: Outcome) {
        let trace = self.trace();
        let (test, holds) = (trace.tests.len(), outcome == Outcome::Raised);
        if !matches!(action, Action::Record(_) | Action::Call(_)) {
            let left = Side { reads: first..trace.reads.len(), ..Side::default() };
            trace.reads[first..].iter_mut().for_each(|read| read.is_tested |= read.role != Role::Earlier);
            trace.tests.push(Test { part: 0, holds, is_decisive: true, kind: TestKind::Raised, left });
        }
        self.note_decision(at, if outcome == Outcome::Neither { 2 } else { holds.into() }, test);
    }

    fn take_reads(&mut self) -> std::ops::Range<usize> {
        let mut touched = std::mem::take(&mut self.trace().live.touched);
        let reads = self.note_reads(&touched, true);
        touched.clear();
        self.trace().live.touched = touched;
        reads
    }

    fn traced_holds(&mut self, condition: &'a Condition, part: u32) -> Step<bool> {
        let inner = |index: usize| mixed(part, index as u64 + 1);
        match condition {
            Condition::Not(condition) => Ok(!self.traced_holds(condition, part)?),
            Condition::And(parts) | Condition::Or(parts) => {
                let (decisive, first) = (matches!(condition, Condition::Or(_)), self.trace().tests.len());
                for (index, condition) in parts.iter().enumerate() {
                    let last = self.trace().tests.len();
                    if self.traced_holds(condition, inner(index))? == decisive {
                        self.trace().tests[first..last].iter_mut().for_each(|test| test.is_decisive = false);
                        return Ok(decisive);
                    }
                }
                Ok(!decisive)
            }
            Condition::Compare(left, relation, right) => self.traced_comparison(left, *relation, right, part),
            Condition::Within { value, low, high } => {
                if !self.traced_comparison(value, Relation::AtLeast, low, inner(0))? {
                    return Ok(false);
                }
                let last = self.trace().tests.len() - 1;
                let holds = self.traced_comparison(value, Relation::AtMost, high, inner(1))?;
                self.trace().tests[last].is_decisive = holds;
                Ok(holds)
            }
            Condition::Class(value, class) => {
                let holds = self.holds(condition)?;
                let (left, kind) = (self.side(value)?, TestKind::Class(Arc::new(class.clone())));
                self.trace().tests.push(Test { part, holds, is_decisive: true, kind, left });
                Ok(holds)
            }
            Condition::Named(name, of) => self.traced_name(*name, of, part),
            _ => self.holds(condition),
        }
    }

    fn traced_comparison(&mut self, left: &'a Expr, relation: Relation, right: &'a Expr, part: u32) -> Step<bool> {
        // The sides are worked out a second time, which must not move `RANDOM` on.
        let before = self.machine.random.clone();
        let holds = relation.holds(self.compare(left, right)?);
        let after = std::mem::replace(&mut self.machine.random, before);
        let sides = (self.side(left), self.side(right));
        self.machine.random = after;
        let (left, kind) = (sides.0.unwrap_or_default(), TestKind::Compare(relation, sides.1.unwrap_or_default()));
        self.trace().tests.push(Test { part, holds, is_decisive: true, kind, left });
        Ok(holds)
    }

    fn traced_name(&mut self, name: shallflow_exact::ConditionId, of: &'a Reference, part: u32) -> Step<bool> {
        self.trace().live.touched.clear();
        let (value, ranges) = (self.fetch(of)?, &self.unit[name].values);
        let left = Side { is_item: true, ..self.side_of(value.clone()) };
        let first = self.trace().tests.len();
        self.machine.spend(ranges.len() / 2)?;
        for (index, range) in ranges.iter().enumerate() {
            let order = self.compare_with(&value, &range.from)?;
            let is_below_end = match &range.thru {
                Some(high) if order.is_ge() => Some((high, self.compare_with(&value, high)?.is_le())),
                _ => None,
            };
            let matches = is_below_end.map_or(order.is_eq(), |(_, holds)| holds);
            if matches {
                self.trace().tests[first..].iter_mut().for_each(|test| test.is_decisive = false);
            } else if index >= DETAILED_VALUES {
                continue;
            }
            let relation = if range.thru.is_some() { Relation::AtLeast } else { Relation::Equal };
            let low = (&range.from, relation, relation.holds(order), matches || is_below_end.is_none());
            let high = is_below_end.map(|(high, holds)| (high, Relation::AtMost, holds, true));
            for (end, (limit, relation, holds, is_decisive)) in [low].into_iter().chain(high).enumerate() {
                let kind = TestKind::Compare(relation, self.side(limit)?);
                let part = mixed(part, (2 * index.min(DETAILED_VALUES) + end + 1) as u64);
                self.trace().tests.push(Test { part, holds, is_decisive, kind, left: left.clone() });
            }
            if matches {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn side(&mut self, expr: &'a Expr) -> Step<Side> {
        self.trace().live.touched.clear();
        let value = self.value(expr)?;
        let characters = matches!(expr, Expr::Number(_)).then(|| value.characters(self.page)).transpose()?;
        let side = Side { is_item: matches!(expr, Expr::Item(_)), ..self.side_of(value) };
        Ok(Side { bytes: characters.unwrap_or(side.bytes), ..side })
    }

    fn side_of(&mut self, value: Value) -> Side {
        let page = self.page;
        let number = match &value {
            Value::Field(bytes, Shape::Number(numeric)) => {
                numeric.read(bytes, page).ok().and_then(|number| number.units_at(SCALE))
            }
            _ if value.is_numeric() => value
                .decimal(page, false)
                .ok()
                .and_then(|number| number.with_scale(SCALE.into()).into_bigint_and_scale().0.to_i128()),
            _ => None,
        };
        let repeats = matches!(value, Value::Repeated(_) | Value::Zero);
        let bytes = if matches!(value, Value::Computed(_)) { Vec::new() } else { value.into_bytes(page) };
        Side { bytes, number, repeats, is_item: false, reads: self.take_reads() }
    }
}
