//! ADD, SUBTRACT, MULTIPLY, DIVIDE and COMPUTE, and what a field keeps of a number.

use std::sync::Arc;

use shallflow_analysis::ir::{Act, Arm, Kind};
use shallflow_exact::{self as exact, Rounding};
use shallflow_model::{Action, Cobol, Cond, Digits, Expr, Operator};

use super::precision::Precision;
use super::{Body, Reader};
use crate::shape::Shape;

type Receiver = (Expr, Rounding);

impl<'a> Reader<'_, 'a> {
    pub(super) fn arithmetic(&mut self, arithmetic: &'a exact::Arithmetic, body: &mut Body) {
        let mut actions = Vec::new();
        for assignment in &arithmetic.assignments {
            let value = self.value(&assignment.value);
            let mut receivers: Vec<Receiver> =
                assignment.targets.iter().map(|target| (self.reference(&target.reference), target.rounding)).collect();
            let precision = self.precision(&[&value], &receivers);
            let value = self.as_computed(value, precision);
            // IBM always rounds a floating-point result.
            for (_, rounding) in receivers.iter_mut().filter(|(_, rounding)| *rounding == Rounding::Truncation) {
                if precision == Precision::Floating && arithmetic.remainder.is_none() {
                    *rounding = Rounding::NearestAwayFromZero;
                }
            }
            match assignment.update.map(Operator::from) {
                Some(operator) => actions.extend(receivers.into_iter().map(|(target, rounding)| {
                    let result = self.stored(&target, Expr::binary(operator, target.clone(), value.clone()), rounding);
                    adjust(target, operator, value.clone(), result)
                })),
                None => actions.extend(self.given(receivers, &value)),
            }
            if let (Some(remainder), Expr::Binary(_, pair)) = (&arithmetic.remainder, &value) {
                let target = self.reference(remainder);
                self.add_remainder(target, pair, &mut actions);
            }
        }
        if arithmetic.verb == exact::Verb::Set {
            return actions.into_iter().for_each(|action| self.set(action, body));
        }
        let overflows: Vec<Cond> = actions.iter().map(too_large).collect();
        // A remainder is stored only if its quotient is.
        let remainder = arithmetic.remainder.as_ref().map(|remainder| self.reference(remainder));
        let fits = |(action, overflow): (&Action, &Cond)| match action.target() == remainder.as_ref() {
            true => Cond::all(overflows.iter().map(Cond::negated)),
            false => overflow.negated(),
        };
        let (fits, mut acts): (Vec<Cond>, _) = (actions.iter().zip(&overflows).map(fits).collect(), Vec::new());
        actions.into_iter().for_each(|action| self.act(Act::new(action), &mut acts));
        let mut arms = self.handlers(&arithmetic.size_error, |_| match overflows.as_slice() {
            [only] => only.clone(),
            _ => Cond::test(Cobol::AnyTooLarge, []),
        });
        // A result that does not fit is not stored, so the calculation belongs to the other arm.
        match arms.as_mut_slice() {
            [] => return body.append(&mut acts),
            [_, fits] if acts.len() == 1 => _ = fits.body.splice(..0, acts),
            _ => {
                for (act, condition) in acts.into_iter().zip(fits) {
                    let fits = Arm { decisions: Vec::new(), condition, body: vec![act] };
                    self.push(Kind::Branch(vec![fits]), body);
                }
            }
        }
        self.push_whole(Kind::Branch(arms), body);
    }

    fn add_remainder(&self, target: Expr, (left, right): &(Expr, Expr), actions: &mut Vec<Action>) {
        let Some(quotient) = actions.first().and_then(Action::target) else { return };
        let (left, right) = (left.clone(), right.clone());
        let (division, shape) = (Expr::binary(Operator::Divide, left.clone(), right.clone()), self.shape(quotient));
        // The quotient that a remainder is worked out from keeps its sign and its leading digits.
        let cut = match shape.digits.map_or(0, |digits| digits.decimal) {
            _ if shape.zeros > 0 => Some(rounded(division, Rounding::Truncation, 0, shape.zeros)),
            0 => None,
            decimal => Some(division.stored_in(Digits { integer: u8::MAX, decimal, signed: true }, false)),
        };
        let rest = match cut {
            Some(cut) => Expr::binary(Operator::Subtract, left, Expr::binary(Operator::Multiply, cut, right)),
            None => Expr::binary(Operator::Remainder, left, right),
        };
        actions.extend(self.given(vec![(target, Rounding::Truncation)], &rest));
        actions.sort_by_key(|action| action.target().is_some_and(|target| is_read_by(target, &rest)));
    }

    /// The value is worked out once, so a receiver that it reads is set last.
    fn given(&self, mut receivers: Vec<Receiver>, value: &Expr) -> Vec<Action> {
        receivers.sort_by_key(|(target, _)| is_read_by(target, value));
        let set = |(target, rounding): Receiver| {
            let result = self.stored(&target, value.clone(), rounding);
            match value {
                Expr::Binary(operator @ (Operator::Add | Operator::Subtract), pair)
                    if pair.0 == target && !matches!(pair.1, Expr::Binary(..)) =>
                {
                    adjust(target, *operator, pair.1.clone(), result)
                }
                _ => Action::Set { target, value: result },
            }
        };
        receivers.into_iter().map(set).collect()
    }

    /// That of a whole field. A part of one has none.
    pub(super) fn shape(&self, value: &Expr) -> Shape {
        let field = value.field().filter(|_| !matches!(value, Expr::Slice(_)));
        let item = field.map(|field| &self.symbols.data.items[field.id as usize]).filter(|item| !item.is_group);
        item.map(|item| item.shape).unwrap_or_default()
    }

    /// `value` as it is once `target` holds it.
    pub(super) fn stored(&self, target: &Expr, value: Expr, rounding: Rounding) -> Expr {
        let shape = self.shape(target);
        let Some((digits, capacity)) = shape.digits.zip(shape.capacity()) else { return value };
        let (source, is_rounded) = (self.shape(&value), rounding != Rounding::Truncation);
        let needed = source.capacity().filter(|_| source.fills_bytes && value.literal().is_none()).or(value.digits());
        let is_exact = needed.is_some_and(|needed| needed.decimal <= digits.decimal) && source.zeros >= shape.zeros;
        let is_plain = shape.zeros == 0 && matches!(rounding, Rounding::Truncation | Rounding::NearestAwayFromZero);
        // Digits and the sign are lost after the rounding, which can hang on both.
        let (value, is_rounded) = match is_exact || is_plain {
            true => (value, is_rounded),
            false => (rounded(value, rounding, digits.decimal, shape.zeros), false),
        };
        let integer = needed.map_or(0, |needed| needed.integer);
        // The digits of a formula are worked out from pictures, which a field of native binary can outgrow.
        let mut is_unbounded = false;
        value.visit(&mut |part| is_unbounded |= part.literal().is_none() && self.shape(part).fills_bytes);
        if shape.fills_bytes {
            // It is never cut to a number of digits.
            let room = value
                .digits()
                .filter(|_| !is_unbounded)
                .map_or(u8::MAX, |own| own.integer.saturating_add(is_rounded.into()));
            let held = value.clone().stored_in(Digits { integer: digits.integer.max(room), ..digits }, is_rounded);
            let wraps = integer > capacity.integer && !is_calculated(&value);
            return if wraps { Expr::phrase(Cobol::Wrapped, [held, Expr::spelled(shape.size)]) } else { held };
        }
        if shape.leading_zeros > source.leading_zeros {
            let limit = format!("0.{:0>1$}", 1, usize::from(shape.leading_zeros));
            let held = value.stored_in(Digits { integer: u8::MAX, ..digits }, is_rounded);
            return Expr::phrase(Cobol::PartBelow, [held, Expr::spelled(limit)]);
        }
        if source.fills_bytes && integer > digits.integer || is_unbounded && is_calculated(&value) {
            return Expr::Stored { value: Arc::new(value), digits, rounded: is_rounded };
        }
        value.stored_in(digits, is_rounded)
    }
}

/// A value that is cut or rounded to so many decimals, or to a number with so many zeros at its end.
fn rounded(value: Expr, rounding: Rounding, decimals: u8, zeros: u8) -> Expr {
    let step = match decimals {
        0 if zeros > 0 => Expr::phrase(Cobol::ToMultiple, [Expr::spelled(format!("1{}", "0".repeat(zeros.into())))]),
        0 => Expr::phrase(Cobol::ToWhole, []),
        places => Expr::phrase(Cobol::ToDecimals, [Expr::spelled(places)]),
    };
    let form = match rounding {
        Rounding::Truncation => Cobol::Truncated,
        Rounding::NearestAwayFromZero => Cobol::Rounded,
        Rounding::NearestEven => Cobol::RoundedHalfEven,
        Rounding::NearestTowardZero => Cobol::RoundedHalfDown,
        Rounding::AwayFromZero => Cobol::RoundedAway,
        Rounding::TowardGreater => Cobol::RoundedUp,
        Rounding::TowardLesser => Cobol::RoundedDown,
        Rounding::Prohibited => Cobol::Exact,
    };
    Expr::phrase(form, [value, step])
}

fn is_calculated(value: &Expr) -> bool {
    matches!(value.unrounded().map_or(value, |(before, _)| before), Expr::Binary(..))
}

/// An adjustment is told by its amount, so one whose result needs words of its own is an assignment.
fn adjust(target: Expr, operator: Operator, amount: Expr, result: Expr) -> Action {
    match result.unstored() {
        Expr::Phrase(_) => Action::Set { target, value: result },
        _ => Action::Adjust { target, operator, amount, result },
    }
}

fn is_read_by(target: &Expr, value: &Expr) -> bool {
    let mut is_read = false;
    value.visit(&mut |part| {
        is_read |= part.field().zip(target.field()).is_some_and(|(read, set)| read.storage.overlaps(set.storage))
    });
    is_read
}

fn too_large(action: &Action) -> Cond {
    let (Action::Set { target, value: result } | Action::Adjust { target, result, .. }) = action else {
        return Cond::ALWAYS.negated();
    };
    let value = result.as_form(Cobol::PartBelow).map_or(result, |part| &part.operands[0]).unstored().clone();
    let mut divides = false;
    value.visit(&mut |part| {
        divides |= matches!(part, Expr::Binary(Operator::Divide, pair) if pair.1.literal().is_none())
    });
    Cond::test(if divides { Cobol::UndefinedOrTooLarge } else { Cobol::TooLarge }, [value, target.clone()])
}
