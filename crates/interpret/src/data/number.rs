//! Fixed-point numbers in storage: zoned, packed and binary.

use std::cmp::Ordering;

use bigdecimal::BigDecimal;
use shallflow_exact::{Number, Sign, Usage};

use super::Page;
use crate::StopKind;
use crate::stop::{Halt, Step};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Numeric {
    pub usage: Usage,
    pub digits: u32,
    pub scale: i32,
    pub is_signed: bool,
    pub sign: Sign,
}

/// `units` ÷ 10^`scale`. Every item and literal fits, so most statements need no larger number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fixed {
    pub units: i128,
    pub scale: i32,
}

impl From<Number> for Fixed {
    fn from(number: Number) -> Self {
        Self { units: number.units, scale: number.scale.into() }
    }
}

impl Fixed {
    pub fn whole(units: i128) -> Self {
        Self { units, scale: 0 }
    }

    pub fn decimal(self) -> BigDecimal {
        BigDecimal::new(self.units.into(), self.scale.into())
    }

    /// Its units at another scale, cut toward zero, if they fit.
    pub fn units_at(self, scale: i32) -> Option<i128> {
        if scale == self.scale {
            return Some(self.units);
        }
        let power = 10i128.checked_pow(scale.abs_diff(self.scale));
        if scale > self.scale {
            self.units.checked_mul(power?)
        } else {
            Some(power.map_or(0, |power| self.units / power))
        }
    }

    pub fn compare(self, other: Self) -> Ordering {
        let scale = self.scale.max(other.scale);
        match (self.units_at(scale), other.units_at(scale)) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => self.decimal().cmp(&other.decimal()),
        }
    }
}

/// A number as a `MOVE` sees it: digit by digit, so that what is not a digit passes through, as does the sign of zero.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Digits {
    /// The highest first.
    pub digits: Vec<u8>,
    pub scale: i32,
    pub is_negative: bool,
}

impl Digits {
    /// With leading zeros up to `width`.
    pub fn of(number: Fixed, width: u32) -> Self {
        let magnitude = number.units.unsigned_abs();
        let Ok(mut rest) = u64::try_from(magnitude) else {
            return Self::from_text(format!("{magnitude:00$}", width as usize), number.scale, number.units < 0);
        };
        let mut digits = vec![0; width.max(rest.checked_ilog10().unwrap_or(0) + 1) as usize];
        for digit in digits.iter_mut().rev() {
            (*digit, rest) = ((rest % 10) as u8, rest / 10);
        }
        Self { digits, scale: number.scale, is_negative: number.units < 0 }
    }

    pub fn of_decimal(value: &BigDecimal) -> Self {
        let (units, scale) = value.as_bigint_and_scale();
        Self::from_text(
            units.magnitude().to_string(),
            scale as i32,
            units.sign() == bigdecimal::num_bigint::Sign::Minus,
        )
    }

    fn from_text(text: String, scale: i32, is_negative: bool) -> Self {
        let mut digits = text.into_bytes();
        digits.iter_mut().for_each(|digit| *digit -= b'0');
        Self { digits, scale, is_negative }
    }

    /// The digit that counts 10^`power`.
    pub fn at(&self, power: i32) -> u8 {
        let at = self.digits.len() as i64 - 1 - i64::from(power) - i64::from(self.scale);
        if at < 0 || at >= self.digits.len() as i64 { 0 } else { self.digits[at as usize] }
    }

    /// `count` digits, the last of which counts 10^−`scale`.
    pub fn window(&self, count: u32, scale: i32) -> impl Iterator<Item = u8> {
        (0..count as i32).rev().map(move |place| self.at(place - scale))
    }

    /// The last 38 digits or fewer, down to `scale`.
    pub fn fixed(&self, count: u32, scale: i32) -> Fixed {
        let units = self
            .window(count.min(38), scale)
            .fold(0i128, |units, digit| units.wrapping_mul(10).wrapping_add(digit.into()));
        Fixed { units: if self.is_negative { units.wrapping_neg() } else { units }, scale }
    }

    pub fn characters(&self, page: Page) -> Vec<u8> {
        self.digits.iter().map(|digit| digit.wrapping_add(page.byte(b'0'))).collect()
    }
}

impl Numeric {
    pub const INDEX: Self = Self { usage: Usage::Index, ..Self::zoned(9, 0, true) };

    /// With its sign, if it has one, apart and in front.
    pub const fn zoned(digits: u32, scale: i32, is_signed: bool) -> Self {
        Self { usage: Usage::Display, digits, scale, is_signed, sign: Sign { is_leading: true, is_separate: true } }
    }

    /// It holds whatever fits its bytes, whatever its picture says.
    pub fn is_cut_to_bytes(self) -> bool {
        matches!(self.usage, Usage::Native | Usage::Compact | Usage::Index)
    }

    fn is_little_endian(self, page: Page) -> bool {
        !page.is_ibm() && matches!(self.usage, Usage::Native | Usage::Index)
    }

    pub fn holds(self, units: i128, size: usize) -> bool {
        if !self.is_cut_to_bytes() {
            return 10u128.checked_pow(self.digits).is_none_or(|limit| units.unsigned_abs() < limit);
        }
        let limit = 1i128 << (size.clamp(1, 8) * 8 - usize::from(self.is_signed));
        (-limit..limit).contains(&units) && (self.is_signed || units != -limit)
    }

    /// Where a zoned number's digits are, and the byte with its sign.
    fn zones(self, size: usize) -> (std::ops::Range<usize>, Option<usize>) {
        let last = size.saturating_sub(1);
        match (self.is_signed && size > 0, self.sign.is_separate, self.sign.is_leading) {
            (false, ..) => (0..size, None),
            (_, true, true) => (1..size, Some(0)),
            (_, true, false) => (0..last, Some(last)),
            (_, false, is_leading) => (0..size, Some(if is_leading { 0 } else { last })),
        }
    }

    /// A zoned number's digits as characters, without its sign, and whether it is negative.
    pub fn unsigned_text(self, bytes: &[u8], page: Page) -> (Vec<u8>, bool) {
        let (digits, sign) = self.zones(bytes.len());
        let mut text = bytes[digits].to_vec();
        let Some(at) = sign else { return (text, false) };
        if self.sign.is_separate {
            return (text, bytes[at] == page.byte(b'-'));
        }
        let (plain, is_negative) = unpunch(bytes[at], page);
        text[at] = plain;
        (text, is_negative)
    }

    /// The reverse of [`Self::unsigned_text`].
    pub fn write_text(self, text: impl Iterator<Item = u8>, is_negative: bool, bytes: &mut [u8], page: Page) {
        let (digits, sign) = self.zones(bytes.len());
        bytes[digits].iter_mut().zip(text).for_each(|(byte, character)| *byte = character);
        let Some(at) = sign else { return };
        bytes[at] = match (self.sign.is_separate, page.is_ibm(), is_negative) {
            (true, ..) => page.byte(if is_negative { b'-' } else { b'+' }),
            (_, true, _) => bytes[at] & 15 | if is_negative { 0xD0 } else { 0xC0 },
            (_, false, true) => bytes[at].wrapping_add(0x40),
            (_, false, false) => bytes[at],
        };
    }

    pub fn read(self, bytes: &[u8], page: Page) -> Step<Fixed> {
        let units = match self.usage {
            Usage::Display => self.read_zoned(bytes, page)?,
            Usage::Packed => {
                let nibbles =
                    bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]).take((bytes.len() * 2).saturating_sub(1));
                let sign = bytes.last().map_or(0, |last| last & 15);
                if sign < 10 || nibbles.clone().any(|digit| digit > 9) {
                    return Err(not_a_number("packed", bytes));
                }
                let units = nibbles.fold(0i128, |units, digit| units.wrapping_mul(10).wrapping_add(digit.into()));
                if matches!(sign, 0xB | 0xD) && self.is_signed { units.wrapping_neg() } else { units }
            }
            _ => {
                let push = |units: u128, byte: &u8| units << 8 | u128::from(*byte);
                let units = if self.is_little_endian(page) {
                    bytes.iter().rev().fold(0, push)
                } else {
                    bytes.iter().fold(0, push)
                };
                let unused = 128 - 8 * bytes.len().clamp(1, 16);
                if self.is_signed { ((units << unused) as i128) >> unused } else { units as i128 }
            }
        };
        Ok(Fixed { units, scale: self.scale })
    }

    /// IBM's machine ignores the zones and refuses a bad digit or sign. GnuCOBOL refuses nothing.
    fn read_zoned(self, bytes: &[u8], page: Page) -> Step<i128> {
        let (digits, sign) = self.zones(bytes.len());
        let mut is_negative = sign.is_some_and(|at| self.sign.is_separate && bytes[at] == page.byte(b'-'));
        let (mut units, count) = (0i128, digits.len());
        for at in digits.clone() {
            let mut byte = bytes[at];
            if sign == Some(at) {
                (byte, is_negative) = unpunch(byte, page);
            }
            let digit = match (page.is_ibm(), byte) {
                (true, _) if byte & 15 > 9 || sign == Some(at) && byte < 0xF0 => {
                    return Err(not_a_number("zoned", bytes));
                }
                (true, _) | (false, b'0'..=b'9') => i128::from(byte & 15),
                // To GnuCOBOL, LOW-VALUES is below every number and HIGH-VALUES above.
                (false, 0 | 255) if at == digits.start => {
                    return Ok(10i128.pow(count.min(38) as u32) * if byte == 0 { -1 } else { 1 });
                }
                (false, _) if units == 0 && byte & 15 == 0 && at + 1 < digits.end => 0,
                (false, _) => i128::from(byte) - 48,
            };
            units = units.wrapping_mul(10).wrapping_add(digit);
        }
        if units < 0 {
            units = (units as u64).into();
        }
        Ok(if is_negative { units.wrapping_neg() } else { units })
    }

    pub fn read_digits(self, bytes: &[u8], page: Page) -> Step<Digits> {
        if self.usage != Usage::Display {
            let mut digits = Digits::of(self.read(bytes, page)?, self.digits);
            digits.is_negative |= self.usage == Usage::Packed && bytes.last().is_some_and(|last| last & 15 == 0xD);
            return Ok(digits);
        }
        let (mut digits, is_negative) = self.unsigned_text(bytes, page);
        for digit in &mut digits {
            *digit = if page.is_ibm() { *digit & 15 } else { digit.wrapping_sub(b'0') };
        }
        Ok(Digits { digits, scale: self.scale, is_negative })
    }

    pub fn write_digits(self, digits: &Digits, bytes: &mut [u8], page: Page) {
        let is_blank = |digit: u8| matches!(digit.wrapping_add(b'0'), 0 | b' ');
        let window = digits.window(self.digits, self.scale).map(|digit| if is_blank(digit) { 0 } else { digit });
        match self.usage {
            Usage::Display => {
                let zero = page.byte(b'0');
                self.write_text(window.map(|digit| digit.wrapping_add(zero)), digits.is_negative, bytes, page);
            }
            Usage::Packed => {
                let sign = if self.is_signed { 0xC + u8::from(digits.is_negative) } else { 0xF };
                let mut nibbles = self.digits.is_multiple_of(2).then_some(0).into_iter().chain(window).chain([sign]);
                bytes.fill_with(|| nibbles.next().unwrap_or(0) << 4 | nibbles.next().unwrap_or(0) & 15);
            }
            _ => {
                let units = digits.fixed(if self.is_cut_to_bytes() { 38 } else { self.digits }, self.scale).units;
                self.write_bits(if self.is_signed { units } else { units.wrapping_abs() }, bytes, page);
            }
        }
    }

    /// The low bits of a binary number.
    pub fn write_bits(self, units: i128, bytes: &mut [u8], page: Page) {
        super::fill_from(bytes, &units.to_le_bytes(), 0);
        if !self.is_little_endian(page) {
            bytes.reverse();
        }
    }

    /// The class test `NUMERIC`.
    pub fn is_valid(self, bytes: &[u8], page: Page) -> bool {
        match self.usage {
            Usage::Display => {
                let has_sign = self.zones(bytes.len()).1.is_none_or(|at| match self.sign.is_separate {
                    true => matches!(page.latin(bytes[at]), b'+' | b'-'),
                    false => !page.is_ibm() || matches!(bytes[at] >> 4, 0xC | 0xD | 0xF),
                });
                has_sign && self.unsigned_text(bytes, page).0.iter().all(|&byte| page.latin(byte).is_ascii_digit())
            }
            Usage::Packed => {
                let has_sign = match bytes.last().map_or(0, |last| last & 15) {
                    0xC | 0xD => self.is_signed,
                    0xF => !self.is_signed || page.is_ibm(),
                    _ => false,
                };
                has_sign && self.read(bytes, page).is_ok()
            }
            _ => true,
        }
    }
}

/// A digit that carries a sign as a plain digit, and whether the sign is minus.
fn unpunch(byte: u8, page: Page) -> (u8, bool) {
    match (page.is_ibm(), byte >> 4) {
        (true, zone @ 0xA..) => (byte | 0xF0, matches!(zone, 0xB | 0xD)),
        (false, 7) if byte <= b'y' => (byte - 0x40, true),
        _ => (byte, false),
    }
}

fn not_a_number(kind: &str, bytes: &[u8]) -> Halt {
    let hex: String = bytes.iter().map(|byte| format!("{byte:02X}")).collect();
    StopKind::BadData.because(format!("X'{hex}' is not a valid {kind} decimal number"))
}
