//! Formulas, with each dialect's intermediate results.
//!
//! GnuCOBOL loses nothing but in a division, which gets 38 more places. IBM fixes the places of each intermediate
//! result from the pictures of the statement, as "Intermediate results and arithmetic precision" in its Programming
//! Guide lays down.

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, Pow, Zero};
use shallflow_exact::{Expr, Operator, Reference, Rounding, Target};

use super::Run;
use crate::StopKind;
use crate::data::{Shape, Value};
use crate::functions::{is_floating, math};
use crate::stop::{Halt, Step};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    Unbounded,
    /// IBM's fixed point: the most decimal places of the statement (its `dmax`), and the most digits carried.
    Fixed {
        places: i64,
        digits: i64,
    },
    /// IBM's floating point.
    Floating,
}

/// An intermediate result, with the places that IBM's compiler gives it.
#[derive(Debug, Clone)]
pub struct Term {
    pub value: BigDecimal,
    whole: i64,
    places: i64,
}

impl Term {
    pub fn new(value: BigDecimal, shape: Shape) -> Self {
        let (whole, places) = places_of(shape).unwrap_or_else(|| {
            let places = value.fractional_digit_count();
            ((value.digits() as i64 - places).max(1), places.max(0))
        });
        Self { value, whole, places }
    }
}

/// Before the point and after it.
fn places_of(shape: Shape) -> Option<(i64, i64)> {
    let (digits, scale) = match shape {
        // Such an item holds more than its picture says.
        Shape::Number(numeric) if numeric.is_cut_to_bytes() => {
            ([5, 10, 20][usize::from(numeric.digits > 4) + usize::from(numeric.digits > 9)], numeric.scale)
        }
        Shape::Number(numeric) => (numeric.digits, numeric.scale),
        Shape::EditedNumber { picture, .. } => (picture.digits, picture.scale),
        _ => return None,
    };
    Some(((i64::from(digits) - i64::from(scale)).max(0), scale.max(0).into()))
}

/// What the operands of a statement say about its precision.
#[derive(Default)]
struct Survey {
    places: i64,
    is_floating: bool,
    /// An operand has more than 18 digits, which takes `ARITH(EXTEND)`.
    is_extended: bool,
    has_computed_exponent: bool,
}

impl Survey {
    fn note(&mut self, shape: Shape, counts: bool, extra: i64) {
        self.is_floating |= shape == Shape::Float;
        self.is_extended |= matches!(shape, Shape::Number(numeric) if numeric.digits > 18);
        if let Some((_, places)) = places_of(shape).filter(|_| counts) {
            self.places = self.places.max(places + extra);
        }
    }
}

pub fn ten_to(power: u64) -> BigInt {
    Pow::pow(BigInt::from(10), power)
}

/// The quotient, cut to so many places. The divisor is not zero.
pub fn divide(dividend: &BigDecimal, divisor: &BigDecimal, places: i64) -> BigDecimal {
    let ((top, top_scale), (bottom, bottom_scale)) = (dividend.as_bigint_and_scale(), divisor.as_bigint_and_scale());
    let shift = places + bottom_scale - top_scale;
    let power = ten_to(shift.unsigned_abs());
    BigDecimal::new(if shift >= 0 { &*top * power / &*bottom } else { &*top / (&*bottom * power) }, places)
}

/// As GnuCOBOL divides.
pub fn long_quotient(dividend: &BigDecimal, divisor: &BigDecimal) -> BigDecimal {
    divide(dividend, divisor, (dividend.fractional_digit_count() - divisor.fractional_digit_count()).max(0) + 38)
}

impl<'a> Run<'a, '_> {
    pub(super) fn precision(&self, operands: &[&Expr], targets: &[Target]) -> Precision {
        if !self.page.is_ibm() {
            return Precision::Unbounded;
        }
        let mut survey = Survey::default();
        for target in targets {
            let extra = i64::from(target.rounding != Rounding::Truncation);
            survey.note(Shape::of(&self.unit[target.reference.item]), true, extra);
        }
        operands.iter().for_each(|operand| self.survey(operand, true, &mut survey));
        if survey.is_floating || survey.has_computed_exponent && survey.places > 0 {
            return Precision::Floating;
        }
        // The other rounding modes are not IBM's, and must see whether anything at all is cut.
        if targets.iter().any(|target| !matches!(target.rounding, Rounding::Truncation | Rounding::NearestAwayFromZero))
        {
            return Precision::Unbounded;
        }
        Precision::Fixed { places: survey.places, digits: 30 + i64::from(survey.is_extended) }
    }

    /// The places of a divisor or an exponent do not count.
    fn survey(&self, expr: &Expr, counts: bool, survey: &mut Survey) {
        match expr {
            Expr::Number(number) if counts => survey.places = survey.places.max(number.scale.into()),
            Expr::Item(Reference { item, .. }) => survey.note(Shape::of(&self.unit[*item]), counts, 0),
            Expr::Negate(inner) => self.survey(inner, counts, survey),
            Expr::Binary(left, operator, right) => {
                self.survey(left, counts, survey);
                if *operator == Operator::Power {
                    let mut exponent = Survey::default();
                    self.survey(right, true, &mut exponent);
                    survey.is_floating |= exponent.is_floating || exponent.places > 0;
                    survey.has_computed_exponent |= divides_or_raises(right);
                } else {
                    let is_divisor = *operator == Operator::Divide && !matches!(**right, Expr::Binary(..));
                    self.survey(right, counts && !is_divisor, survey);
                }
            }
            Expr::Function(call) if is_floating(call.function) => survey.is_floating = true,
            Expr::Function(call) if crate::functions::is_mixed(call.function) => {
                call.arguments.iter().for_each(|argument| self.survey(argument, counts, survey));
            }
            _ => {}
        }
    }

    /// `None` when it has no value, as after a division by zero.
    fn formula(&mut self, expr: &'a Expr, precision: Precision) -> Step<Option<Term>> {
        self.formula_ending(expr, precision, precision)
    }

    /// With another precision for its `last` operation.
    pub(super) fn formula_ending(
        &mut self,
        expr: &'a Expr,
        precision: Precision,
        last: Precision,
    ) -> Step<Option<Term>> {
        match expr {
            Expr::Negate(inner) => Ok(self.formula(inner, precision)?.map(|term| Term { value: -term.value, ..term })),
            Expr::Binary(left, operator, right) => {
                match (self.formula(left, precision)?, self.formula(right, precision)?) {
                    (Some(left), Some(right)) => self.operate(&left, *operator, &right, last),
                    _ => Ok(None),
                }
            }
            _ => self.operand(expr).map(Some),
        }
    }

    fn operand(&mut self, expr: &'a Expr) -> Step<Term> {
        if let Expr::Number(number) = expr {
            let (value, places) = (crate::data::Fixed::from(*number).decimal(), i64::from(number.scale));
            return Ok(Term { value, whole: i64::from(number.digits) - places, places });
        }
        if let Expr::Item(reference) = expr {
            let place = self.locate(reference)?;
            return self.term_at(place, reference);
        }
        let value = self.value(expr)?;
        let shape = if let Value::Field(_, shape) = value { shape } else { Shape::Group };
        Ok(Term::new(value.decimal(self.page, self.program.decimal_comma)?, shape))
    }

    pub(super) fn term_at(&self, place: super::Place<'a>, reference: &Reference) -> Step<Term> {
        let value = match self.fixed_at(place, reference.item)? {
            Some(number) => number.decimal(),
            None => self.value_at(place).decimal(self.page, self.program.decimal_comma)?,
        };
        Ok(Term::new(value, place.shape))
    }

    pub(super) fn defined_formula(&mut self, expr: &'a Expr, precision: Precision) -> Step<BigDecimal> {
        let value = self.formula(expr, precision)?.ok_or_else(no_value)?.value;
        Ok(if precision == Precision::Floating { value.with_prec(17) } else { value })
    }

    /// A formula that is a subscript or an argument.
    pub(super) fn formula_alone(&mut self, expr: &'a Expr) -> Step<BigDecimal> {
        self.defined_formula(expr, self.precision(&[expr], &[]))
    }

    /// An argument of a floating-point function is computed in floating point.
    pub fn floating_argument(&mut self, expr: &'a Expr) -> Step<BigDecimal> {
        self.defined_formula(expr, if self.page.is_ibm() { Precision::Floating } else { Precision::Unbounded })
    }

    pub(super) fn operate(
        &mut self,
        left: &Term,
        operator: Operator,
        right: &Term,
        precision: Precision,
    ) -> Step<Option<Term>> {
        let words = |term: &Term| {
            (term.value.as_bigint_and_scale().0.bits() + 3 * term.value.fractional_digit_count().unsigned_abs())
                as usize
                / 64
        };
        self.machine.spend(1 + (words(left) + words(right)).pow(2) / 64)?;
        let most_places = if let Precision::Fixed { places, .. } = precision { places } else { 0 };
        let (whole, places) = match operator {
            Operator::Add | Operator::Subtract => (left.whole.max(right.whole) + 1, left.places.max(right.places)),
            Operator::Multiply => (left.whole + right.whole, left.places + right.places),
            Operator::Divide => (left.whole + right.places, (left.places - right.places).max(most_places)),
            Operator::Power => (0, 0),
        };
        let value = match operator {
            Operator::Add => &left.value + &right.value,
            Operator::Subtract => &left.value - &right.value,
            Operator::Multiply => &left.value * &right.value,
            Operator::Divide if right.value.is_zero() => return Ok(None),
            Operator::Divide if matches!(precision, Precision::Fixed { .. }) => {
                divide(&left.value, &right.value, places)
            }
            Operator::Divide => long_quotient(&left.value, &right.value),
            Operator::Power if self.page.is_ibm() && left.value.is_zero() && right.value <= BigDecimal::zero() => {
                return Ok(None);
            }
            Operator::Power => {
                self.machine.spend(if right.value.is_integer() { 20 } else { math::STEPS })?;
                let Some(value) = math::remembered_power(&left.value, &right.value) else { return Ok(None) };
                value
            }
        };
        let term = match operator {
            Operator::Power => Term::new(value, Shape::Group),
            _ => Term { value, whole, places },
        };
        Ok(Some(match precision {
            Precision::Fixed { places, digits } => carried(term, places, digits),
            _ => term,
        }))
    }
}

/// What IBM keeps of a result that could have more digits than it carries.
fn carried(term: Term, most_places: i64, digits: i64) -> Term {
    let (whole, places) = match term {
        Term { whole, places, .. } if whole + places <= digits => return term,
        Term { places, .. } if places <= most_places => (digits - places, places),
        Term { whole, .. } if whole + most_places <= digits => (whole, digits - whole),
        _ => (digits - most_places, most_places),
    };
    let (units, _) = term.value.with_scale(places).into_bigint_and_scale();
    Term { value: BigDecimal::new(units % ten_to(digits as u64), places), whole, places }
}

fn divides_or_raises(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(_, Operator::Divide | Operator::Power, _) => true,
        Expr::Binary(left, _, right) => divides_or_raises(left) || divides_or_raises(right),
        Expr::Negate(inner) => divides_or_raises(inner),
        _ => false,
    }
}

pub fn no_value() -> Halt {
    StopKind::Abend.because("a division by zero, or a power that has no value, and no ON SIZE ERROR")
}
