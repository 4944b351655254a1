//! Powers, roots, logarithms and trigonometry to 96 digits, as GnuCOBOL gives them.
//!
//! The series work on whole numbers that count 2^−[`BITS`]. `None` means that there is no value, or none of a size
//! that any item could hold.

use std::sync::LazyLock;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, One, Pow, RoundingMode, Signed, ToPrimitive, Zero};

use crate::run::formula::{divide, long_quotient, ten_to};

/// What one of these counts towards the limit on steps.
pub const STEPS: usize = 500;
const BITS: usize = 448;
const PLACES: i64 = 120;
const DIGITS: u64 = 96;
/// An exact power has no more bits than this.
const MOST_BITS: u64 = 40_000;

static LN_2: LazyLock<BigInt> = LazyLock::new(|| odd_series(&(one() / 3), false) * 2);
static LN_10: LazyLock<BigInt> = LazyLock::new(|| log_of_whole(&10.into()));
static PI: LazyLock<BigInt> =
    LazyLock::new(|| odd_series(&(one() / 5), true) * 16 - odd_series(&(one() / 239), true) * 4);

fn one() -> BigInt {
    BigInt::one() << BITS
}

/// Cut toward zero, so that the terms of a series reach it.
fn times(left: &BigInt, right: &BigInt) -> BigInt {
    let (sign, magnitude) = (left * right).into_parts();
    BigInt::from_biguint(sign, magnitude >> BITS)
}

fn over(top: &BigInt, bottom: &BigInt) -> BigInt {
    (top << BITS) / bottom
}

fn from_decimal(value: &BigDecimal) -> BigInt {
    (value.with_scale(PLACES).into_bigint_and_scale().0 << BITS) / ten_to(PLACES as u64)
}

fn to_decimal(value: &BigInt) -> BigDecimal {
    let places = BigDecimal::new((value * ten_to(PLACES as u64)) >> BITS, PLACES);
    shortened(&places.with_scale_round(PLACES - 10, RoundingMode::HalfUp))
}

fn shortened(value: &BigDecimal) -> BigDecimal {
    let rounded = value.abs().with_prec(DIGITS).normalized();
    if value.is_negative() { -rounded } else { rounded }
}

/// x ± x³/3 + x⁵/5 ± …: the arctangent if it alternates, and else the hyperbolic one.
fn odd_series(x: &BigInt, alternates: bool) -> BigInt {
    let square = if alternates { -times(x, x) } else { times(x, x) };
    let powers = std::iter::successors(Some(x.clone()), |power| Some(times(power, &square)));
    powers.take_while(|power| !power.is_zero()).zip((1u32..).step_by(2)).map(|(power, odd)| power / odd).sum()
}

fn log_of_whole(whole: &BigInt) -> BigInt {
    let halvings = whole.bits() - 1;
    let fraction = (whole << BITS) >> halvings;
    odd_series(&over(&(&fraction - one()), &(&fraction + one())), false) * 2 + &*LN_2 * halvings
}

fn natural_log(value: &BigDecimal) -> Option<BigInt> {
    let (units, scale) = value.as_bigint_and_scale();
    value.is_positive().then(|| log_of_whole(&units) - &*LN_10 * scale)
}

fn exponential(x: &BigInt) -> Option<BigDecimal> {
    let Some(doublings) = (x / &*LN_2).to_i32().filter(|count| count.abs() < 4000) else {
        return x.is_negative().then(BigDecimal::zero);
    };
    let rest = x - &*LN_2 * doublings;
    let (mut sum, mut term, mut count) = (BigInt::zero(), one(), 0u32);
    while !term.is_zero() {
        sum += &term;
        count += 1;
        term = times(&term, &rest) / count;
    }
    let (base, scale) = if doublings < 0 { (5, -doublings) } else { (2, 0) };
    let units = ((sum * ten_to(PLACES as u64)) >> BITS) * Pow::pow(BigInt::from(base), doublings.unsigned_abs());
    Some(shortened(&BigDecimal::new(units, PLACES + i64::from(scale))))
}

pub fn exp(value: &BigDecimal) -> Option<BigDecimal> {
    exponential(&from_decimal(value))
}

pub fn log(value: &BigDecimal) -> Option<BigDecimal> {
    natural_log(value).map(|log| to_decimal(&log))
}

pub fn log10(value: &BigDecimal) -> Option<BigDecimal> {
    Some(to_decimal(&over(&natural_log(value)?, &natural_log(&10.into())?)))
}

pub fn sqrt(value: &BigDecimal) -> Option<BigDecimal> {
    let places = PLACES + value.fractional_digit_count().max(0) / 2;
    let root = || value.with_scale(2 * places).into_bigint_and_scale().0.sqrt();
    (!value.is_negative()).then(|| shortened(&BigDecimal::new(root(), places)))
}

pub fn power(base: &BigDecimal, exponent: &BigDecimal) -> Option<BigDecimal> {
    if exponent.is_zero() || base.is_zero() {
        return Some(u8::from(exponent.is_zero()).into());
    }
    let (units, scale) = base.normalized().into_bigint_and_scale();
    let weight = units.bits() + 4 * scale.unsigned_abs();
    let whole = exponent.to_i64().filter(|_| exponent.is_integer());
    if let Some(count) = whole.filter(|count| count.unsigned_abs().saturating_mul(weight) <= MOST_BITS) {
        let product = BigDecimal::new(Pow::pow(units, count.unsigned_abs()), scale * count.abs());
        return Some(if count > 0 { product } else { long_quotient(&BigDecimal::one(), &product).normalized() });
    }
    if base.is_negative() && whole.is_none() {
        return None;
    }
    let size = exponential(&times(&natural_log(&base.abs())?, &from_decimal(exponent)))?;
    Some(if base.is_negative() && whole.is_some_and(|count| count % 2 != 0) { -size } else { size })
}

/// A fractional power costs as much as hundreds of statements, and a pricer asks for the same few again and again.
pub fn remembered_power(base: &BigDecimal, exponent: &BigDecimal) -> Option<BigDecimal> {
    const MOST_KEPT: usize = 4096;
    type Powers = rustc_hash::FxHashMap<[(BigInt, i64); 2], Option<BigDecimal>>;
    thread_local! {
        static KEPT: std::cell::RefCell<Powers> = Default::default();
    }
    if exponent.is_integer() {
        return power(base, exponent);
    }
    KEPT.with_borrow_mut(|kept| {
        if kept.len() >= MOST_KEPT {
            kept.clear();
        }
        let key = [base, exponent].map(BigDecimal::as_bigint_and_exponent);
        kept.entry(key).or_insert_with(|| power(base, exponent)).clone()
    })
}

pub fn pi() -> BigDecimal {
    to_decimal(&PI)
}

fn sine(angle: &BigInt) -> BigInt {
    let x = angle % (&*PI * 2);
    let square = -times(&x, &x);
    let (mut sum, mut term, mut count) = (BigInt::zero(), x, 1u32);
    while !term.is_zero() {
        sum += &term;
        term = times(&term, &square) / ((count + 1) * (count + 2));
        count += 2;
    }
    sum
}

pub fn sin(value: &BigDecimal) -> BigDecimal {
    to_decimal(&sine(&from_decimal(value)))
}

pub fn cos(value: &BigDecimal) -> BigDecimal {
    to_decimal(&sine(&(from_decimal(value) + &*PI / 2)))
}

pub fn tan(value: &BigDecimal) -> Option<BigDecimal> {
    let angle = from_decimal(value);
    let cosine = sine(&(&angle + &*PI / 2));
    (!cosine.is_zero()).then(|| to_decimal(&over(&sine(&angle), &cosine)))
}

/// The angle is halved three times, so that the series is short.
fn arctangent(mut x: BigInt) -> BigInt {
    for _ in 0..3 {
        x = over(&x, &(one() + (&x * &x + (one() << BITS)).sqrt()));
    }
    odd_series(&x, true) * 8
}

fn arcsine(value: &BigDecimal) -> Option<BigInt> {
    let x = Some(from_decimal(value)).filter(|x| x.abs() <= one())?;
    Some(arctangent(over(&x, &(one() + ((one() << BITS) - &x * &x).sqrt()))) * 2)
}

pub fn atan(value: &BigDecimal) -> BigDecimal {
    to_decimal(&arctangent(from_decimal(value)))
}

pub fn asin(value: &BigDecimal) -> Option<BigDecimal> {
    arcsine(value).map(|angle| to_decimal(&angle))
}

pub fn acos(value: &BigDecimal) -> Option<BigDecimal> {
    arcsine(value).map(|angle| to_decimal(&(&*PI / 2 - angle)))
}

/// The greatest whole number that is not above the quotient.
pub fn floor_quotient(dividend: &BigDecimal, divisor: &BigDecimal) -> BigDecimal {
    let quotient = divide(dividend, divisor, 0);
    let is_above = dividend.is_negative() != divisor.is_negative() && &quotient * divisor != *dividend;
    quotient - BigDecimal::from(u8::from(is_above))
}
