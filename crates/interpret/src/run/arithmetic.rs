//! The arithmetic statements: rounding, size errors and remainders.

use bigdecimal::{BigDecimal, RoundingMode, Signed, ToPrimitive, Zero};
use shallflow_exact::{Arithmetic, Assignment, Expr, Operator, Reference, Rounding, Usage, Verb};

use super::formula::{Precision, divide, no_value, ten_to};
use super::{Outcome, Place, Run, unsupported};
use crate::data::{Digits, Fixed, Shape, Value, float};
use crate::stop::Step;

impl<'a> Run<'a, '_> {
    pub(super) fn arithmetic(&mut self, statement: &'a Arithmetic) -> Step<Outcome> {
        let phrases = &statement.size_error;
        let is_guarded = phrases.on.is_some() || phrases.not_on.is_some();
        let mut all_fit = true;
        for assignment in &statement.assignments {
            all_fit &= match &statement.remainder {
                Some(remainder) => self.divide_with_remainder(assignment, remainder, is_guarded)?,
                None if !is_guarded && self.add_simply(assignment, statement.verb)? => true,
                None => self.compute(assignment, is_guarded)?,
            };
        }
        Ok(Outcome::raised_if(!all_fit))
    }

    /// Does the commonest statement, one number added to one item, without a formula. Says whether it was that.
    fn add_simply(&mut self, assignment: &'a Assignment, verb: Verb) -> Step<bool> {
        let (Some(operator @ (Operator::Add | Operator::Subtract)), [target]) =
            (assignment.update, &assignment.targets[..])
        else {
            return Ok(false);
        };
        let place = self.locate_target(&target.reference)?;
        if place.shape == Shape::Pointer && verb == Verb::Set {
            let by = self.integer(&assignment.value)? as isize;
            let address = self.address_in(&self.value_at(place))?;
            let moved = self.pointer(address.wrapping_add_signed(if operator == Operator::Add {
                by
            } else {
                by.wrapping_neg()
            }));
            return self.store(&moved, place).map(|()| true);
        }
        let Shape::Number(numeric) = place.shape else { return Ok(false) };
        let Some(change) = self.fixed(&assignment.value)?.filter(|change| change.scale <= numeric.scale) else {
            return Ok(false);
        };
        let sum = self.fixed_at(place, target.reference.item)?.zip(change.units_at(numeric.scale)).and_then(
            |(old, change)| {
                if operator == Operator::Add { old.units.checked_add(change) } else { old.units.checked_sub(change) }
            },
        );
        let (Some(units), page) = (sum, self.page) else { return Ok(false) };
        // GnuCOBOL adds whole numbers to a native item as C does, so an unsigned one wraps.
        let wraps = numeric.is_cut_to_bytes()
            && numeric.scale == 0
            && !page.is_ibm()
            && target.rounding == Rounding::Truncation;
        if wraps || numeric.usage == Usage::Index {
            numeric.write_bits(units, self.bytes_mut(place), page);
        } else if numeric.holds(units, place.size) {
            numeric.write_digits(&Digits::of(Fixed { units, scale: numeric.scale }, 0), self.bytes_mut(place), page);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Says whether every result fits.
    fn compute(&mut self, assignment: &'a Assignment, is_guarded: bool) -> Step<bool> {
        let precision = self.precision(&[&assignment.value], &assignment.targets);
        // The last operation before a single target gives no intermediate result, so IBM cuts nothing from it.
        let last = match precision {
            Precision::Fixed { places, .. } if assignment.targets.len() == 1 => {
                Precision::Fixed { places, digits: i64::MAX }
            }
            _ => precision,
        };
        let term = self.formula_ending(
            &assignment.value,
            precision,
            if assignment.update.is_some() { precision } else { last },
        )?;
        let mut all_fit = true;
        for target in &assignment.targets {
            let place = self.locate_target(&target.reference)?;
            let result = match (&term, assignment.update) {
                (Some(term), Some(operator)) => {
                    let old = self.term_at(place, &target.reference)?;
                    self.operate(&old, operator, term, last)?
                }
                _ => term.clone(),
            };
            all_fit &= match result {
                // "The result of a floating-point operation is always rounded."
                Some(result) if precision == Precision::Floating => {
                    let rounding = Some(target.rounding).filter(|rounding| *rounding != Rounding::Truncation);
                    let value = result.value.with_prec(18);
                    self.store_result(&value, place, rounding.unwrap_or(Rounding::NearestAwayFromZero), is_guarded)?
                }
                Some(result) => self.store_result(&result.value, place, target.rounding, is_guarded)?,
                None => self.lacks_value(is_guarded)?,
            };
        }
        Ok(all_fit)
    }

    /// IBM's program ends abnormally. GnuCOBOL's leaves the target as it is.
    fn lacks_value(&self, is_guarded: bool) -> Step<bool> {
        if self.page.is_ibm() && !is_guarded { Err(no_value()) } else { Ok(false) }
    }

    fn divide_with_remainder(
        &mut self,
        assignment: &'a Assignment,
        remainder: &'a Reference,
        is_guarded: bool,
    ) -> Step<bool> {
        let (Expr::Binary(dividend, Operator::Divide, divisor), [target]) =
            (&assignment.value, &assignment.targets[..])
        else {
            return Err(unsupported("REMAINDER needs one division and one quotient"));
        };
        let dividend = self.defined_formula(dividend, Precision::Unbounded)?;
        let divisor = self.defined_formula(divisor, Precision::Unbounded)?;
        if divisor.is_zero() {
            return self.lacks_value(is_guarded);
        }
        let place = self.locate_target(&target.reference)?;
        let scale = scale_of(place.shape).unwrap_or(0).into();
        let quotient = divide(&dividend, &divisor, scale + 38);
        let fits = self.store_result(&quotient, place, target.rounding, is_guarded)?;
        if !fits && is_guarded && self.page.is_ibm() {
            return Ok(false);
        }
        let place = self.locate_target(remainder)?;
        let rest = dividend - quotient.with_scale(scale) * divisor;
        Ok(self.store_result(&rest, place, Rounding::Truncation, is_guarded)? && fits)
    }

    /// Says whether it fits. If not, a guarded target stays as it is, and any other loses its highest digits.
    fn store_result(&mut self, value: &BigDecimal, place: Place, rounding: Rounding, is_guarded: bool) -> Step<bool> {
        let page = self.page;
        let Some(scale) = scale_of(place.shape) else {
            return match place.shape {
                Shape::Float => Ok(float::write(value, self.bytes_mut(place), page)),
                _ => Err(unsupported("the result of arithmetic goes to an item that is not a number")),
            };
        };
        let Some(rounded) = rounded(value, scale.into(), rounding) else {
            // GnuCOBOL raises the size error, and stores the result all the same.
            if !page.is_ibm() {
                self.store_result(value, place, Rounding::Truncation, is_guarded)?;
            }
            return Ok(false);
        };
        let (units, _) = rounded.into_bigint_and_scale();
        let exact = units.to_i128();
        let fits = exact.is_some_and(|units| match place.shape {
            Shape::Number(numeric) => numeric.holds(units, place.size),
            Shape::EditedNumber { picture, .. } => units.unsigned_abs() < 10u128.pow(picture.digits),
            _ => false,
        });
        if !fits && is_guarded {
            return Ok(false);
        }
        let kept = exact.or_else(|| (&units % ten_to(38)).to_i128()).unwrap_or(0);
        let mut digits = Digits { is_negative: units.is_negative(), ..Digits::of(Fixed { units: kept, scale }, 0) };
        match place.shape {
            Shape::Number(numeric) => {
                digits.is_negative &= fits
                    || !page.is_ibm()
                    || numeric.is_cut_to_bytes()
                    || digits.fixed(numeric.digits, scale).units != 0;
                numeric.write_digits(&digits, self.bytes_mut(place), page);
            }
            Shape::EditedNumber { picture, .. } => {
                digits.digits = digits.window(picture.digits, scale).collect();
                self.store(&Value::zoned(&digits, true, page), place)?;
            }
            _ => {}
        }
        Ok(fits)
    }
}

fn scale_of(shape: Shape) -> Option<i32> {
    match shape {
        Shape::Number(numeric) => Some(numeric.scale),
        Shape::EditedNumber { picture, .. } => Some(picture.scale),
        _ => None,
    }
}

/// `None` when rounding is needed and prohibited.
fn rounded(value: &BigDecimal, scale: i64, rounding: Rounding) -> Option<BigDecimal> {
    let mode = match rounding {
        Rounding::Truncation => return Some(value.with_scale(scale)),
        Rounding::Prohibited => return Some(value.with_scale(scale)).filter(|cut| cut == value),
        Rounding::NearestAwayFromZero => RoundingMode::HalfUp,
        Rounding::NearestEven => RoundingMode::HalfEven,
        Rounding::NearestTowardZero => RoundingMode::HalfDown,
        Rounding::AwayFromZero => RoundingMode::Up,
        Rounding::TowardGreater => RoundingMode::Ceiling,
        Rounding::TowardLesser => RoundingMode::Floor,
    };
    Some(value.with_scale_round(scale, mode))
}
