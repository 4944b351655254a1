//! The rules of `MOVE`, and a value as a number or as text.

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode};
use shallflow_exact::Usage;

use super::{Digits, Fixed, Numeric, Page, Shape, Value, edit, fill_from, float, repeated};
use crate::StopKind;
use crate::stop::Step;

impl Value<'_> {
    /// A numeric literal, or a function's result of a fixed width.
    pub fn zoned(digits: &Digits, has_sign: bool, page: Page) -> Self {
        let numeric = Numeric::zoned(digits.digits.len() as u32, digits.scale, has_sign);
        let mut bytes = vec![0; digits.digits.len() + usize::from(has_sign)];
        numeric.write_digits(digits, &mut bytes, page);
        Self::Field(bytes, Shape::Number(numeric))
    }

    pub fn whole(number: i128, width: u32, page: Page) -> Self {
        Self::zoned(&Digits::of(Fixed::whole(number), width), number < 0, page)
    }

    /// The digits that a computed number has as text. GnuCOBOL gives a small one 9 or 18.
    pub fn computed_digits(value: &BigDecimal, page: Page) -> Digits {
        let value = value.normalized();
        let value = value.with_scale(value.fractional_digit_count().max(0));
        let mut digits = Digits::of_decimal(&value);
        let bits = value.as_bigint_and_scale().0.bits() + u64::from(digits.is_negative);
        let width = match (bits, digits.scale) {
            _ if page.is_ibm() => digits.scale as usize,
            (..=32, ..=9) => 9,
            (..=64, ..=18) => 18,
            _ => digits.scale as usize,
        };
        digits.digits.splice(..0, vec![0; width.saturating_sub(digits.digits.len())]);
        digits
    }

    /// Its bytes as they are. What repeats is given once.
    pub fn into_bytes(self, page: Page) -> Vec<u8> {
        match self {
            Self::Field(bytes, _) | Self::Repeated(bytes) => bytes,
            Self::Computed(value) => Self::computed_digits(&value, page).characters(page),
            Self::Zero => vec![page.byte(b'0')],
        }
    }

    /// As it is moved to text: a number gives its digits, without sign or point.
    pub fn characters(&self, page: Page) -> Step<Vec<u8>> {
        let Self::Field(bytes, Shape::Number(numeric)) = self else { return Ok(self.clone().into_bytes(page)) };
        let mut text = match numeric.usage {
            Usage::Display => numeric.unsigned_text(bytes, page).0,
            _ => {
                let digits = numeric.read_digits(bytes, page)?;
                digits.window(numeric.digits, numeric.scale).map(|digit| digit + page.byte(b'0')).collect()
            }
        };
        text.resize(text.len() + numeric.scale.min(0).unsigned_abs() as usize, page.byte(b'0'));
        Ok(text)
    }

    pub fn decimal(&self, page: Page, decimal_comma: bool) -> Step<BigDecimal> {
        match self {
            Self::Computed(value) => Ok(value.clone()),
            Self::Field(bytes, Shape::Float) => float::read(bytes, page),
            Self::Field(bytes, Shape::Number(numeric)) => Ok(numeric.read(bytes, page)?.decimal()),
            _ => {
                let digits = self.digits((38, 38), page, decimal_comma)?;
                let scale = digits.scale.min(38);
                let units = BigInt::from_radix_be(
                    bigdecimal::num_bigint::Sign::Plus,
                    &digits.window(76, scale).collect::<Vec<_>>(),
                    10,
                );
                let units =
                    units.ok_or_else(|| StopKind::BadData.because("text that is not a number is used as one"))?;
                Ok(BigDecimal::new(if digits.is_negative { -units } else { units }, scale.into()))
            }
        }
    }

    /// As it is moved to a number that has `room` for so many digits before its point and after it.
    fn digits(&self, room: (i32, i32), page: Page, decimal_comma: bool) -> Step<Digits> {
        Ok(match self {
            Self::Zero => Digits::default(),
            Self::Computed(value) => Digits::of_decimal(value),
            Self::Field(bytes, Shape::Number(numeric)) => numeric.read_digits(bytes, page)?,
            Self::Field(bytes, Shape::Float) => Digits::of_decimal(&float::read(bytes, page)?),
            Self::Field(bytes, Shape::EditedNumber { picture, .. }) => edit::value_of(bytes, picture, page),
            Self::Field(bytes, _) | Self::Repeated(bytes) if page.is_ibm() => {
                Numeric::zoned(bytes.len() as u32, 0, false).read_digits(bytes, page)?
            }
            Self::Field(bytes, _) | Self::Repeated(bytes) => scanned(bytes, room, decimal_comma).unwrap_or_default(),
        })
    }

    pub fn move_to(&self, target: &mut [u8], shape: Shape, page: Page, decimal_comma: bool) -> Step {
        let (size, space) = (target.len(), page.space());
        let (count, scale) = match shape {
            Shape::Number(numeric) => (numeric.digits, numeric.scale),
            Shape::EditedNumber { picture, .. } => (picture.digits, picture.scale),
            _ => (0, 0),
        };
        let digits = || match self {
            Self::Field(bytes, Shape::Float) if page.is_ibm() => {
                Ok(Digits::of_decimal(&float::read(bytes, page)?.with_scale_round(scale.into(), RoundingMode::HalfUp)))
            }
            Self::Repeated(pattern) => {
                let digits = repeated(pattern, size.max(count as usize)).iter().map(|byte| byte & 15).collect();
                Ok(Digits { digits, scale: 0, is_negative: false })
            }
            _ => self.digits((count as i32 - scale, scale), page, decimal_comma),
        };
        let is_digits = |pattern: &[u8]| pattern.iter().all(|&byte| page.latin(byte).is_ascii_digit());
        match (self, shape) {
            (Self::Zero, Shape::Pointer) => target.fill(0),
            (Self::Zero, Shape::Group | Shape::Text { .. }) => target.fill(page.byte(b'0')),
            (Self::Repeated(pattern), Shape::EditedText(_))
                if pattern.len() > 1 && !page.is_ibm() && pattern.iter().any(|byte| *byte != space) =>
            {
                target.copy_from_slice(&repeated(pattern, size))
            }
            (Self::Zero | Self::Repeated(_), Shape::EditedText(picture)) => {
                fill_from(target, &edit::text(&repeated(&self.characters(page)?, size), picture, page), space);
            }
            (Self::Repeated(pattern), _) if count == 0 || !is_digits(pattern) => match pattern[..] {
                [only] => target.fill(only),
                _ => target.copy_from_slice(&repeated(pattern, size)),
            },
            (Self::Field(bytes, Shape::Number(from)), Shape::Number(to)) if *from == to && !to.is_signed => {
                fill_from(target, bytes, space);
            }
            (Self::Field(bytes, from), _) if *from == shape && shape.is_numeric() && bytes.len() == size => {
                target.copy_from_slice(bytes);
            }
            (Self::Field(bytes, Shape::Group), Shape::Text { is_justified: true }) => justify(target, bytes, space),
            (Self::Field(bytes, Shape::Group), _) | (Self::Field(bytes, _), Shape::Group | Shape::Pointer) => {
                fill_from(target, bytes, space);
            }
            (Self::Field(bytes, Shape::Text { .. }), Shape::Text { is_justified: false }) => {
                fill_from(target, bytes, space)
            }
            (_, Shape::Text { is_justified: true }) => justify(target, &self.characters(page)?, space),
            (_, Shape::Group | Shape::Text { .. } | Shape::Pointer) => {
                fill_from(target, &self.characters(page)?, space)
            }
            (_, Shape::EditedText(picture)) => {
                fill_from(target, &edit::text(&self.characters(page)?, picture, page), space)
            }
            // Between packed and binary items GnuCOBOL moves a value, and that is not negative if it is cut to zero.
            (Self::Field(bytes, Shape::Number(from)), Shape::Number(to))
                if !page.is_ibm() && from.usage != Usage::Display && to.usage == Usage::Packed =>
            {
                let is_negative =
                    from.read(bytes, page)?.units_at(scale.min(from.scale)).is_some_and(|units| units < 0);
                to.write_digits(&Digits { is_negative, ..digits()? }, target, page);
            }
            (_, Shape::Number(numeric)) => numeric.write_digits(&digits()?, target, page),
            (_, Shape::EditedNumber { picture, blank_when_zero }) => {
                fill_from(target, &edit::number(&digits()?, picture, blank_when_zero, page), space);
            }
            (_, Shape::Float) => {
                if !float::write(&self.decimal(page, decimal_comma)?, target, page) {
                    return Err(StopKind::BadData.because("the number is too large for a floating-point item"));
                }
            }
        }
        Ok(())
    }
}

fn justify(target: &mut [u8], source: &[u8], padding: u8) {
    let shared = target.len().min(source.len());
    let (left, right) = target.split_at_mut(target.len() - shared);
    left.fill(padding);
    right.copy_from_slice(&source[source.len() - shared..]);
}

/// GnuCOBOL reads text as a number with a sign and a point. It does not look at what stands around the digits that
/// it keeps, and any other stray character makes the result zero.
fn scanned(text: &[u8], (whole, places): (i32, i32), decimal_comma: bool) -> Option<Digits> {
    let (point, comma) = if decimal_comma { (b',', b'.') } else { (b'.', b',') };
    let text = text.trim_ascii_start();
    let mut value = Digits { is_negative: text.first() == Some(&b'-'), ..Digits::default() };
    let text = if matches!(text.first(), Some(b'+' | b'-')) { &text[1..] } else { text };
    let before_point = text.iter().take_while(|&&byte| byte != point).filter(|byte| byte.is_ascii_digit()).count();
    let mut after_point = false;
    for &byte in text {
        match byte {
            b'0'..=b'9' => {
                value.digits.push(byte - b'0');
                value.scale += i32::from(after_point);
            }
            _ if byte == point && !after_point => after_point = true,
            _ if byte == comma || byte.is_ascii_whitespace() => {}
            _ if ((before_point - value.digits.len().min(before_point)) as i64) > i64::from(whole) => {}
            _ if value.digits.len() >= before_point && value.scale >= places && !value.digits.is_empty() => break,
            _ => return None,
        }
    }
    Some(value)
}
