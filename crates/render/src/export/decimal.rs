//! Exact decimal numbers, enough to step to either side of a limit.

use std::fmt::{self, Display};

/// With [`MOST_DIGITS`] on each side of the point, a value and its neighbours fit 128 bits.
const MOST_DIGITS: usize = 18;
const ONE: i128 = 10_i128.pow(MOST_DIGITS as u32);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Decimal(i128);

impl Decimal {
    /// The number, and how many decimal places it was written with.
    pub fn parse(text: &str) -> Option<(Self, u8)> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let fits = whole.trim_start_matches(['-', '+', '0']).len() <= MOST_DIGITS && fraction.len() <= MOST_DIGITS;
        let has_digit = text.contains(|letter: char| letter.is_ascii_digit());
        let units = format!("{whole}{fraction:0<MOST_DIGITS$}").parse().ok().filter(|_| fits && has_digit)?;
        Some((Self(units), fraction.len() as u8))
    }

    /// The nearest values with this many places: one below, one above, and itself if it is such a value.
    pub fn neighbours(self, places: u8) -> impl Iterator<Item = Self> {
        let step = step(places);
        let floor = self.0.div_euclid(step) * step;
        [floor - step, floor, floor + step].into_iter().skip(usize::from(floor != self.0)).map(Self)
    }

    pub fn is_negative(self) -> bool {
        self.0 < 0
    }

    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    pub fn fits(self, whole_digits: u8) -> bool {
        self.0.abs() / ONE < 10_i128.pow(u32::from(whole_digits).min(2 * MOST_DIGITS as u32))
    }

    pub fn with_places(self, places: u8) -> impl Display {
        fmt::from_fn(move |out| {
            write!(out, "{}{}", if self.is_negative() { "-" } else { "" }, self.0.abs() / ONE)?;
            match usize::from(places).min(MOST_DIGITS) {
                0 => Ok(()),
                width => write!(out, ".{:0width$}", self.0.abs() % ONE / step(places)),
            }
        })
    }
}

fn step(places: u8) -> i128 {
    ONE / 10_i128.pow(u32::from(places).min(MOST_DIGITS as u32))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn around(text: &str, places: u8) -> Vec<String> {
        let (limit, _) = Decimal::parse(text).unwrap();
        limit.neighbours(places).map(|value| value.with_places(places).to_string()).collect()
    }

    #[test]
    fn neighbours_are_one_step_away() {
        assert_eq!(around("500", 2), ["499.99", "500.00", "500.01"]);
        assert_eq!(around("0", 2), ["-0.01", "0.00", "0.01"]);
        assert_eq!(around("-.5", 1), ["-0.6", "-0.5", "-0.4"]);
    }

    #[test]
    fn a_limit_between_two_values_has_two_neighbours() {
        assert_eq!(around("17.5", 0), ["17", "18"]);
        assert_eq!(around("-17.5", 0), ["-18", "-17"]);
    }

    #[test]
    fn what_is_no_plain_number_is_refused() {
        for text in ["", ".", "1e5", "0x10", "1234567890123456789"] {
            assert_eq!(Decimal::parse(text), None, "{text}");
        }
    }
}
