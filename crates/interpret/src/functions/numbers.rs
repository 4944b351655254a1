//! The functions of numbers.

use bigdecimal::{BigDecimal, One, RoundingMode, Signed, ToPrimitive, Zero};
use shallflow_exact::Function;

use super::{is_floating, math, miscounted};
use crate::data::{Digits, Fixed, Shape, Value};
use crate::run::Run;
use crate::run::formula::{divide, long_quotient};
use crate::stop::Step;

impl<'a> Run<'a, '_> {
    pub(super) fn apply_to_numbers(&mut self, function: Function, arguments: &[Value<'a>]) -> Step<Value<'a>> {
        use Function::*;
        let page = self.page;
        let numbers = arguments.iter().map(|argument| argument.decimal(page, self.program.decimal_comma));
        let mut numbers = numbers.collect::<Step<Vec<_>>>()?;
        if is_floating(function) {
            self.machine.spend(math::STEPS * if function == PresentValue { numbers.len() } else { 1 })?;
        }
        if matches!(function, Median | Midrange | Range) {
            numbers.sort();
        }
        let sum = || numbers.iter().sum::<BigDecimal>();
        let mean = || long_quotient(&sum(), &(numbers.len() as u64).into());
        let variance = || {
            let mean = mean();
            long_quotient(&numbers.iter().map(|number| (number - &mean).square()).sum(), &(numbers.len() as u64).into())
        };
        let result = match (function, &numbers[..]) {
            (Abs, [number]) => match &arguments[0] {
                Value::Field(bytes, shape @ Shape::Number(_)) => {
                    let mut bytes = bytes.clone();
                    Value::Computed(number.abs()).move_to(&mut bytes, *shape, page, false)?;
                    return Ok(Value::Field(bytes, *shape));
                }
                _ => Some(number.abs()),
            },
            (Random, [] | [_]) => {
                if let Some(seed) = numbers.first() {
                    self.machine.random.seed(seed.to_u64().unwrap_or(0));
                }
                let fraction = Fixed { units: self.machine.random.i128(1..1_000_000_000), scale: 9 };
                return Ok(Value::zoned(&Digits::of(fraction, 9), false, page));
            }
            (E, []) => math::exp(&BigDecimal::one()),
            (Pi, []) => Some(math::pi()),
            (Acos, [number]) => math::acos(number),
            (Asin, [number]) => math::asin(number),
            (Atan, [number]) => Some(math::atan(number)),
            (Cos, [number]) => Some(math::cos(number)),
            (Sin, [number]) => Some(math::sin(number)),
            (Tan, [number]) => math::tan(number),
            (Exp, [number]) => math::exp(number),
            (Exp10, [number]) => math::power(&10.into(), number),
            (Log, [number]) => math::log(number),
            (Log10, [number]) => math::log10(number),
            (Sqrt, [number]) => math::sqrt(number),
            (Sign, [number]) => Some(number.signum()),
            (Integer, [number]) => Some(number.with_scale_round(0, RoundingMode::Floor)),
            (IntegerPart, [number]) => Some(number.with_scale(0)),
            (FractionPart, [number]) => Some(number - number.with_scale(0)),
            (Factorial, [number]) => number
                .to_u32()
                .filter(|count| *count <= 33)
                .map(|count| (1..=u128::from(count)).product::<u128>().into()),
            (Mod | Rem, [_, divisor]) if divisor.is_zero() => None,
            (Mod, [dividend, divisor]) => Some(dividend - divisor * math::floor_quotient(dividend, divisor)),
            (Rem, [dividend, divisor]) => Some(dividend - divisor * divide(dividend, divisor, 0)),
            (Annuity, [rate, periods]) => annuity(rate, &periods.with_scale(0)),
            (PresentValue, [rate, amounts @ ..]) => present_value(rate, amounts),
            (Sum, [_, ..]) => Some(sum()),
            (Mean, [_, ..]) => Some(mean()),
            (Median, [_, ..]) if numbers.len() % 2 == 1 => Some(numbers[numbers.len() / 2].clone()),
            (Median, [_, ..]) => Some((&numbers[numbers.len() / 2 - 1] + &numbers[numbers.len() / 2]).half()),
            (Midrange, [least, ..]) => Some((least + &numbers[numbers.len() - 1]).half()),
            (Range, [least, ..]) => Some(&numbers[numbers.len() - 1] - least),
            (Variance, [_, ..]) => Some(variance()),
            (StandardDeviation, [_, ..]) => math::sqrt(&variance()),
            _ => return Err(miscounted(function)),
        };
        result.map_or_else(|| self.without_value(function), |number| Ok(Value::Computed(number)))
    }
}

fn annuity(rate: &BigDecimal, periods: &BigDecimal) -> Option<BigDecimal> {
    if rate.is_negative() || !periods.is_positive() {
        return None;
    } else if rate.is_zero() {
        return Some(long_quotient(&BigDecimal::one(), periods));
    }
    let paid_off = BigDecimal::one() - math::power(&(rate + BigDecimal::one()), &-periods)?;
    (!paid_off.is_zero()).then(|| long_quotient(rate, &paid_off))
}

fn present_value(rate: &BigDecimal, amounts: &[BigDecimal]) -> Option<BigDecimal> {
    let growth = Some(rate + BigDecimal::one()).filter(Signed::is_positive)?;
    let discounted = amounts.iter().zip(1u64..).map(|(amount, period)| {
        math::power(&growth, &period.into())
            .filter(|factor| !factor.is_zero())
            .map(|factor| long_quotient(amount, &factor))
    });
    discounted.sum()
}
