//! Exact arithmetic, so that the oracle itself never rounds.

use std::cmp::Ordering;

/// The denominator is positive.
#[derive(Debug, Clone, Copy)]
pub struct Rational {
    numerator: i128,
    denominator: i128,
}

impl Rational {
    fn new(numerator: i128, denominator: i128) -> Self {
        let (mut divisor, mut rest) = (denominator.abs(), numerator.abs());
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        divisor *= denominator.signum();
        Self { numerator: numerator / divisor, denominator: denominator / divisor }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        Some(Self::new(format!("{whole}{fraction}").parse().ok()?, 10_i128.pow(fraction.len() as u32)))
    }

    pub fn apply(self, operator: &str, other: Self) -> Option<Self> {
        let (left, right) = (self.numerator * other.denominator, other.numerator * self.denominator);
        let common = self.denominator * other.denominator;
        match operator {
            "+" => Some(Self::new(left + right, common)),
            "-" => Some(Self::new(left - right, common)),
            "*" => Some(Self::new(self.numerator * other.numerator, common)),
            "/" if right != 0 => Some(Self::new(left, right)),
            _ => None,
        }
    }

    /// What a field with this picture keeps of it.
    pub fn stored(self, integer: u32, decimals: u32, signed: bool, rounded: bool) -> Self {
        let scale = 10_i128.pow(decimals);
        let half = if rounded { self.denominator } else { 0 };
        let digits = (2 * self.numerator.abs() * scale + half) / (2 * self.denominator);
        let sign = if signed { self.numerator.signum() } else { 1 };
        Self::new(sign * (digits % 10_i128.pow(integer + decimals)), scale)
    }

    pub fn compare(self, other: Self) -> Ordering {
        (self.numerator * other.denominator).cmp(&(other.numerator * self.denominator))
    }
}
