//! Numbers as fractions. Where compilers keep only so many digits, a number is known to within a bound.

use std::cmp::Ordering;
use std::fmt::{self, Display};

use shallflow_model::Operator;

use super::{Known, Unknown};

/// The relative error of one operation in floating point, with room for a compiler's own.
const SLACK: f64 = 1e-14;

#[derive(Debug, Clone, Copy)]
pub enum Number {
    /// The denominator is positive.
    Exact(i128, i128),
    About {
        value: f64,
        error: f64,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Cut,
    HalfAway,
    HalfEven,
    HalfDown,
    Away,
    Up,
    Down,
}

#[inline]
pub fn ten(power: u32) -> Option<i128> {
    const POWERS: [i128; 39] = {
        let (mut powers, mut at) = ([1; 39], 1);
        while at < powers.len() {
            (powers[at], at) = (10 * powers[at - 1], at + 1);
        }
        powers
    };
    POWERS.get(power as usize).copied()
}

fn common_divisor(one: i128, other: i128) -> i128 {
    let (mut one, mut other) = (one.unsigned_abs(), other.unsigned_abs());
    while other > 1 {
        let words = u64::try_from(one).ok().zip(u64::try_from(other).ok());
        (one, other) = (other, words.map_or_else(|| one % other, |(one, other)| (one % other).into()));
    }
    if other == 1 { 1 } else { i128::try_from(one).unwrap_or(1).max(1) }
}

/// As `top / bottom`, but in a word where they fit one, which is far quicker. `bottom` is positive.
fn quotient(top: i128, bottom: i128) -> i128 {
    match (i64::try_from(top), i64::try_from(bottom)) {
        (_, Ok(1)) => top,
        (Ok(top), Ok(bottom)) => (top / bottom).into(),
        _ => top / bottom,
    }
}

/// The product of two numbers that each fit a word.
fn small_product(one: i128, other: i128) -> Option<i128> {
    Some(i128::from(i64::try_from(one).ok()?) * i128::from(i64::try_from(other).ok()?))
}

impl Number {
    pub const ZERO: Self = Self::whole(0);

    pub const fn whole(value: i128) -> Self {
        Self::Exact(value, 1)
    }

    /// `units` ÷ 10^`scale`.
    #[inline]
    pub fn scaled(units: i128, scale: i32) -> Self {
        let exact = match ten(scale.unsigned_abs()) {
            Some(power) if scale >= 0 => Some(Self::Exact(units, power)),
            power => power.and_then(|power| units.checked_mul(power)).map(Self::whole),
        };
        exact.unwrap_or_else(|| Self::about(units as f64 / 10f64.powi(scale), 0.0))
    }

    pub fn about(value: f64, error: f64) -> Self {
        Self::About { value, error: error + value.abs() * SLACK }
    }

    pub fn parse(text: &str) -> Known<Self> {
        let (whole, fraction) = text.as_bytes().split_at(text.bytes().position(|it| it == b'.').unwrap_or(text.len()));
        let fraction = fraction.get(1..).unwrap_or_default();
        let push = |units: i64, digit: &u8| digit.is_ascii_digit().then(|| units * 10 + i64::from(digit - b'0'));
        let is_short = (1..=18).contains(&(whole.len() + fraction.len()));
        let units = match is_short.then(|| whole.iter().chain(fraction).try_fold(0, push)).flatten() {
            Some(units) => units.into(),
            None => text.replacen('.', "", 1).parse().map_err(|_| Unknown::Open)?,
        };
        Ok(Self::scaled(units, fraction.len() as i32))
    }

    /// Its value and its error.
    pub fn roughly(self) -> (f64, f64) {
        match self {
            Self::Exact(top, bottom) => (top as f64 / bottom as f64, (top as f64 / bottom as f64).abs() * SLACK),
            Self::About { value, error } => (value, error),
        }
    }

    /// As an operand. A quotient whose decimals never end is cut somewhere by every compiler.
    #[must_use]
    pub fn carried(self) -> Self {
        let Self::Exact(top, bottom @ 2..) = self else { return self };
        let mut rest = quotient(bottom, common_divisor(top, bottom));
        rest >>= rest.trailing_zeros();
        while 5 * quotient(rest, 5) == rest {
            rest = quotient(rest, 5);
        }
        if rest == 1 { self } else { Self::about(self.roughly().0, 0.0) }
    }

    /// When all past so many decimal places may have been dropped.
    #[must_use]
    pub fn good_to(self, places: i32) -> Self {
        if self.fits_scale(places) {
            return self;
        }
        let (value, error) = self.roughly();
        Self::about(value, error + 10f64.powi(-places))
    }

    pub fn fits_scale(self, scale: i32) -> bool {
        self.units(scale, Mode::Cut).is_ok_and(|units| Self::scaled(units, scale).order(self) == Ok(Ordering::Equal))
    }

    #[must_use]
    pub fn negated(self) -> Self {
        match self {
            Self::Exact(top, bottom) => Self::Exact(top.saturating_neg(), bottom),
            Self::About { value, error } => Self::About { value: -value, error },
        }
    }

    #[must_use]
    pub fn magnitude(self) -> Self {
        if self.roughly().0 < 0.0 { self.negated() } else { self }
    }

    pub fn with(self, operator: Operator, other: Self) -> Known<Self> {
        match (operator, other) {
            (Operator::Subtract, _) => return self.with(Operator::Add, other.negated()),
            (Operator::Divide | Operator::Remainder, Self::Exact(0, _)) => return Err(Unknown::Undefined),
            (Operator::Remainder, _) => return self.remainder(other, Mode::Cut),
            _ => {}
        }
        if let Some(exact) = self.exactly(operator, other) {
            return Ok(exact);
        }
        let ((left, left_error), (right, right_error)) = (self.roughly(), other.roughly());
        let (value, error) = match operator {
            Operator::Multiply => (left * right, left_error * right.abs() + right_error * (left.abs() + left_error)),
            Operator::Divide if right.abs() <= 2.0 * right_error => return Err(Unknown::TooClose),
            Operator::Divide => (left / right, 2.0 * (left_error + right_error * (left / right).abs()) / right.abs()),
            Operator::Power if left == 0.0 && right > 0.0 && left_error == 0.0 => return Ok(Self::ZERO),
            Operator::Power if left <= left_error => return Err(Unknown::Open),
            Operator::Power => {
                let relative = right.abs() * left_error / left + left.ln().abs() * right_error;
                (left.powf(right), 2.0 * left.powf(right) * relative)
            }
            _ => (left + right, left_error + right_error),
        };
        if value.is_finite() { Ok(Self::about(value, error)) } else { Err(Unknown::TooClose) }
    }

    /// What is left once the quotient is made whole in this way.
    pub fn remainder(self, divisor: Self, mode: Mode) -> Known<Self> {
        let quotient = Self::whole(self.with(Operator::Divide, divisor)?.units(0, mode)?);
        self.with(Operator::Subtract, quotient.with(Operator::Multiply, divisor)?)
    }

    fn exactly(self, operator: Operator, other: Self) -> Option<Self> {
        let (Self::Exact(a, b), Self::Exact(c, d)) = (self, other) else { return None };
        let (top, bottom) = match operator {
            Operator::Add if b == d => return Some(Self::Exact(a.checked_add(c)?, b)),
            Operator::Add => {
                let shared = common_divisor(b, d);
                let (left, right) = (quotient(d, shared), quotient(b, shared));
                (a.checked_mul(left)?.checked_add(c.checked_mul(right)?)?, b.checked_mul(left)?)
            }
            Operator::Multiply => (a.checked_mul(c)?, b.checked_mul(d)?),
            Operator::Divide => (a.checked_mul(d)?.checked_mul(c.signum())?, b.checked_mul(c.checked_abs()?)?),
            Operator::Power if c % d == 0 && a != 0 => {
                let (count, shared) = (u32::try_from((c / d).unsigned_abs()).ok()?, common_divisor(a, b));
                let power = Self::Exact((a / shared).checked_pow(count)?, (b / shared).checked_pow(count)?);
                return if c < 0 { Self::whole(1).exactly(Operator::Divide, power) } else { Some(power) };
            }
            _ => return None,
        };
        let shared = common_divisor(top, bottom);
        Some(Self::Exact(quotient(top, shared), quotient(bottom, shared)))
    }

    #[inline]
    pub fn order(self, other: Self) -> Known<Ordering> {
        if let (Self::Exact(a, b), Self::Exact(c, d)) = (self, other)
            && let Some((left, right)) =
                if b == d { Some((a, c)) } else { small_product(a, d).zip(small_product(c, b)) }
        {
            return Ok(left.cmp(&right));
        }
        self.order_by_difference(other)
    }

    fn order_by_difference(self, other: Self) -> Known<Ordering> {
        match self.with(Operator::Subtract, other)? {
            Self::Exact(top, _) => Ok(top.cmp(&0)),
            Self::About { value, error } if value.abs() > error => Ok(value.total_cmp(&0.0)),
            Self::About { .. } => Err(Unknown::TooClose),
        }
    }

    /// How many times it holds 10^−`scale`.
    pub fn units(self, scale: i32, mode: Mode) -> Known<i128> {
        const FINE: f64 = (1u64 << 40) as f64;
        if let Self::Exact(top, bottom) = self
            && let Some(power) = u32::try_from(scale).ok().and_then(ten)
        {
            if power == bottom {
                return Ok(top);
            } else if let Some(top) = small_product(top, power) {
                return Ok(to_whole(top, bottom, mode));
            }
        }
        match self.with(Operator::Multiply, Self::scaled(1, -scale))? {
            Self::Exact(top, bottom) => Ok(to_whole(top, bottom, mode)),
            Self::About { value, error } => {
                let ends = [((value - error) * FINE).floor(), ((value + error) * FINE).ceil()];
                let [low, high] = ends.map(|end| to_whole(end as i128, FINE as i128, mode));
                if low == high && value.abs() < 1e20 { Ok(low) } else { Err(Unknown::TooClose) }
            }
        }
    }

    pub fn to_scale(self, scale: i32, mode: Mode) -> Known<Self> {
        self.units(scale, mode).map(|units| Self::scaled(units, scale))
    }

    /// With only its last `count` whole digits.
    pub fn last_digits(self, count: u32) -> Known<Self> {
        match ten(count) {
            Some(limit) if self.roughly().0.abs() >= limit as f64 / 2.0 => {
                self.remainder(Self::whole(limit), Mode::Cut)
            }
            _ => Ok(self),
        }
    }

    pub fn integer(self) -> Known<i128> {
        self.units(0, Mode::Cut)
    }
}

fn to_whole(top: i128, bottom: i128, mode: Mode) -> i128 {
    let near = quotient(top, bottom);
    let rest = (top - near * bottom).abs();
    let half = rest.cmp(&(bottom - rest));
    let goes_away = match mode {
        Mode::Cut => false,
        Mode::HalfAway => half.is_ge(),
        Mode::HalfEven => half.is_gt() || half.is_eq() && near % 2 != 0,
        Mode::HalfDown => half.is_gt(),
        Mode::Away => true,
        Mode::Up => top > 0,
        Mode::Down => top < 0,
    };
    if goes_away && rest != 0 { near + top.signum() } else { near }
}

impl Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let exact = (0..=18).find(|scale| self.fits_scale(*scale));
        let Some((scale, Ok(units))) = exact.map(|scale| (scale as usize, self.units(scale, Mode::Cut))) else {
            return write!(formatter, "about {}", self.roughly().0);
        };
        let digits = format!("{:01$}", units.unsigned_abs(), scale + 1);
        let (whole, fraction) = digits.split_at(digits.len() - scale);
        write!(formatter, "{}{whole}{}{fraction}", if units < 0 { "-" } else { "" }, if scale > 0 { "." } else { "" })
    }
}
