//! The number that a field's bytes stand for, and the bytes that stand for a number.

use shallflow_exact::{Category, Dialect, Item, Picture, Sign, Symbol, Usage};
use shallflow_interpret::Page;

use super::number::ten;
use super::{Known, Mode, Number, Unknown};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Numeric {
    pub usage: Usage,
    pub digits: u32,
    pub scale: i32,
    pub is_signed: bool,
    pub sign: Sign,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind<'a> {
    Group,
    Text {
        is_justified: bool,
    },
    EditedText(&'a Picture),
    Number(Numeric),
    EditedNumber(&'a Picture),
    /// A pointer or a floating-point number.
    Other,
}

/// Bytes that lie inside their area.
#[derive(Debug, Clone, Copy)]
pub struct Place<'a> {
    pub start: usize,
    pub size: usize,
    pub kind: Kind<'a>,
}

impl Place<'_> {
    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start..self.start + self.size
    }

    pub fn overlaps(self, other: Place) -> bool {
        self.start < other.start + other.size && other.start < self.start + self.size
    }
}

impl<'a> Kind<'a> {
    pub const TEXT: Self = Self::Text { is_justified: false };

    pub fn of(item: &'a Item) -> Self {
        let Some(field) = &item.field else { return Self::Group };
        let (usage, sign) = (field.usage, field.sign);
        match (field.picture.as_deref(), field.category()) {
            _ if usage == Usage::Index => Self::Number(Numeric { usage, digits: 9, scale: 0, is_signed: true, sign }),
            (Some(picture), Some(Category::Numeric)) if picture.category == Category::Numeric => {
                let &Picture { digits, scale, is_signed, .. } = picture;
                Self::Number(Numeric { usage, digits, scale, is_signed, sign })
            }
            (None, _) | (_, Some(Category::Numeric)) => Self::Other,
            (Some(picture), Some(Category::NumericEdited)) => Self::EditedNumber(picture),
            (Some(picture), Some(Category::AlphanumericEdited)) => Self::EditedText(picture),
            _ => Self::Text { is_justified: field.is_justified },
        }
    }

    /// How many digits a number has, and its scale.
    pub fn digits(self) -> Option<(u32, i32)> {
        match self {
            Self::Number(numeric) => Some((numeric.digits, numeric.scale)),
            Self::EditedNumber(picture) => Some((picture.digits, picture.scale)),
            _ => None,
        }
    }

    pub fn is_signed(self) -> bool {
        let is_sign = |symbol| matches!(symbol, Symbol::Plus | Symbol::Minus | Symbol::Credit | Symbol::Debit);
        match self {
            Self::Number(numeric) => numeric.is_signed,
            Self::EditedNumber(picture) => picture.symbols.iter().any(|(symbol, _)| is_sign(*symbol)),
            _ => false,
        }
    }

    pub fn read(self, bytes: &[u8], page: Page) -> Known<Number> {
        match self {
            Self::Number(numeric) => numeric.units(bytes, page).map(|units| Number::scaled(units, numeric.scale)),
            Self::EditedNumber(picture) => read_edited(picture, bytes, page),
            Self::Other => Err(Unknown::Form),
            _ => unsigned(bytes, page).map(Number::whole).map_err(|_| Unknown::Open),
        }
    }
}

/// The number whose `count` digits have these values, the highest first.
fn whole_of(count: usize, digit: impl Fn(usize) -> u8) -> Known<i128> {
    // The first 19 digits cannot overflow a word, whose arithmetic is far quicker.
    let mut first = 0u64;
    for at in 0..count.min(19) {
        let digit @ ..=9 = digit(at) else { return Err(Unknown::BadData) };
        first = first * 10 + u64::from(digit);
    }
    let push =
        |whole: i128, at| whole.checked_mul(10)?.checked_add(Some(digit(at)).filter(|digit| *digit <= 9)?.into());
    if count <= 19 { Ok(first.into()) } else { (19..count).try_fold(first.into(), push).ok_or(Unknown::BadData) }
}

/// The digits stand in a row in each code page.
fn unsigned(bytes: &[u8], page: Page) -> Known<i128> {
    let zero = page.byte(b'0');
    whole_of(bytes.len(), |at| bytes[at].wrapping_sub(zero))
}

fn take_last_digit(whole: &mut u128) -> u8 {
    let tens = u64::try_from(*whole).map_or_else(|_| *whole / 10, |word| (word / 10).into());
    (std::mem::replace(whole, tens) - 10 * tens) as u8
}

/// An edited number is held to the value that it shows. A tree says nothing of how it is shown.
fn read_edited(picture: &Picture, bytes: &[u8], page: Page) -> Known<Number> {
    let width = |symbol| 1 + usize::from(matches!(symbol, Symbol::Credit | Symbol::Debit));
    let symbols = picture.symbols.iter().filter(|(symbol, _)| !matches!(symbol, Symbol::V | Symbol::P | Symbol::S));
    let symbols: Vec<Symbol> =
        symbols.flat_map(|(symbol, count)| std::iter::repeat_n(*symbol, *count as usize * width(*symbol))).collect();
    if symbols.len() != bytes.len() {
        return Err(Unknown::Form);
    }
    let (mut digits, mut is_negative) = (Vec::new(), false);
    for (symbol, byte) in symbols.into_iter().zip(bytes) {
        match (symbol, page.latin(*byte)) {
            (Symbol::Zero, _) => {}
            (_, digit @ b'0'..=b'9') => digits.push(digit - b'0'),
            (_, b'-') | (Symbol::Credit | Symbol::Debit, b'C' | b'R' | b'D' | b'B') => is_negative = true,
            (_, b' ' | b'*' | b'+' | b',' | b'.' | b'/') => {}
            _ if page.encode(picture.currency.as_bytes()).is_ok_and(|sign| sign == [*byte]) => {}
            _ => return Err(Unknown::BadData),
        }
    }
    let units = whole_of(digits.len(), |at| digits[at])?;
    Ok(Number::scaled(if is_negative { -units } else { units }, picture.scale))
}

impl Numeric {
    /// It holds whatever fits its bytes, whatever its picture says.
    pub fn fills_bytes(self) -> bool {
        matches!(self.usage, Usage::Native | Usage::Compact | Usage::Index)
    }

    pub fn holds(self, units: i128, size: usize) -> bool {
        if !self.fills_bytes() {
            return ten(self.digits).is_none_or(|limit| units.unsigned_abs() < limit.unsigned_abs());
        }
        let count = 1i128 << (8 * size.clamp(1, 8));
        if self.is_signed { (-count / 2..count / 2).contains(&units) } else { units.abs() < count }
    }

    fn is_reversed(self, page: Page) -> bool {
        page.0 == Dialect::GnuCobol && matches!(self.usage, Usage::Native | Usage::Index)
    }

    fn sign_at(self, size: usize) -> usize {
        if self.sign.is_leading { 0 } else { size.saturating_sub(1) }
    }

    pub fn units(self, bytes: &[u8], page: Page) -> Known<i128> {
        let (magnitude, is_negative) = match (self.usage, bytes) {
            (_, []) => return Err(Unknown::BadData),
            (Usage::Display, _) => self.zoned(bytes, page)?,
            (Usage::Packed, [.., last]) => {
                let is_negative = match (last & 15, self.is_signed) {
                    (0xD, true) => true,
                    (0xC, true) | (0xF, false) => false,
                    _ => return Err(Unknown::BadData),
                };
                let half = |at: usize| if at.is_multiple_of(2) { bytes[at / 2] >> 4 } else { bytes[at / 2] & 15 };
                (whole_of(2 * bytes.len() - 1, half)?, is_negative)
            }
            _ => {
                let at = |index: usize| bytes[if self.is_reversed(page) { bytes.len() - 1 - index } else { index }];
                let start = if self.is_signed && at(0) >= 0x80 { -1 } else { 0 };
                let units =
                    (0..bytes.len().min(8)).fold(start, |units: i128, index| units << 8 | i128::from(at(index)));
                (units.abs(), units < 0)
            }
        };
        let units = if is_negative { -magnitude } else { magnitude };
        if self.holds(units, bytes.len()) { Ok(units) } else { Err(Unknown::BadData) }
    }

    fn zoned(self, bytes: &[u8], page: Page) -> Known<(i128, bool)> {
        if !self.is_signed {
            return Ok((unsigned(bytes, page)?, false));
        }
        let (at, zero) = (self.sign_at(bytes.len()), page.byte(b'0'));
        let (digit, is_negative) = match (self.sign.is_separate, page.0, bytes[at]) {
            (true, _, sign) if matches!(page.latin(sign), b'+' | b'-') => {
                let digits = if self.sign.is_leading { &bytes[1..] } else { &bytes[..at] };
                return Ok((unsigned(digits, page)?, page.latin(sign) == b'-'));
            }
            (false, Dialect::Ibm, byte) if matches!(byte >> 4, 0xC | 0xD | 0xF) => (byte & 15, byte >> 4 == 0xD),
            (false, Dialect::GnuCobol, byte @ b'p'..=b'y') => (byte - b'p', true),
            (false, Dialect::GnuCobol, byte) => (byte.wrapping_sub(zero), false),
            _ => return Err(Unknown::BadData),
        };
        let digit = |index: usize| if index == at { digit } else { bytes[index].wrapping_sub(zero) };
        Ok((whole_of(bytes.len(), digit)?, is_negative))
    }

    /// `None` for a number that the field cannot hold as it is.
    pub fn bytes(self, number: Number, size: usize, page: Page) -> Option<Vec<u8>> {
        let mut bytes = vec![0; size];
        self.write(number, &mut bytes, page).map(|()| bytes)
    }

    /// The same in place. On `None` the bytes are as they were.
    pub fn write(self, number: Number, bytes: &mut [u8], page: Page) -> Option<()> {
        let (units, size) = (number.units(self.scale, Mode::Cut).ok()?, bytes.len());
        (self.holds(units, size) && (self.is_signed || units >= 0) && size > 0).then_some(())?;
        let mut rest = units.unsigned_abs();
        let fits = |count: usize| count > 0 && ten(count as u32).is_none_or(|limit| rest < limit.unsigned_abs());
        match self.usage {
            Usage::Display => {
                let (is_apart, at, zero) =
                    (self.is_signed && self.sign.is_separate, self.sign_at(size), page.byte(b'0'));
                fits(size - usize::from(is_apart)).then_some(())?;
                for index in (0..size).rev().filter(|index| !is_apart || *index != at) {
                    bytes[index] = zero + take_last_digit(&mut rest);
                }
                match (self.is_signed, page.0, units < 0) {
                    (.., is_negative) if is_apart => bytes[at] = page.byte(if is_negative { b'-' } else { b'+' }),
                    (true, Dialect::Ibm, is_negative) => bytes[at] &= if is_negative { 0xDF } else { 0xCF },
                    (true, _, true) => bytes[at] += b'p' - b'0',
                    _ => {}
                }
            }
            Usage::Packed => {
                fits(2 * size - 1).then_some(())?;
                let mut low = if self.is_signed { 0xC + u8::from(units < 0) } else { 0xF };
                for byte in bytes.iter_mut().rev() {
                    *byte = take_last_digit(&mut rest) << 4 | low;
                    low = take_last_digit(&mut rest);
                }
            }
            _ => {
                bytes.copy_from_slice(units.to_be_bytes().get(16usize.checked_sub(size)?..)?);
                if self.is_reversed(page) {
                    bytes.reverse();
                }
            }
        }
        Some(())
    }
}
