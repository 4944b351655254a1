//! `COMP-1` and `COMP-2`: hexadecimal floating point under `ibm`, and IEEE 754 under `gnucobol`.

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, Pow, RoundingMode, Signed, ToPrimitive, Zero};

use super::{Digits, Page, fill_from};
use crate::StopKind;
use crate::stop::Step;

/// `units` × 2^`exponent`, exactly.
fn times_power_of_two(units: &BigDecimal, exponent: i32) -> BigDecimal {
    let (base, scale) = if exponent < 0 { (5, -exponent) } else { (2, 0) };
    units * BigDecimal::new(Pow::pow(BigInt::from(base), exponent.unsigned_abs()), scale.into())
}

pub fn read(bytes: &[u8], page: Page) -> Step<BigDecimal> {
    let mut wide = [0; 8];
    fill_from(&mut wide, bytes, 0);
    if page.is_ibm() {
        let fraction = BigDecimal::from(u64::from_be_bytes(wide) << 8 >> 8);
        let value = times_power_of_two(&fraction, 4 * (i32::from(wide[0] & 0x7F) - 64) - 56).normalized();
        return Ok(if wide[0] < 0x80 { value } else { -value });
    }
    let bits = u64::from_le_bytes(wide);
    let value = if bytes.len() == 4 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) };
    BigDecimal::try_from(value).map_err(|_| StopKind::BadData.because("a floating-point item holds no number"))
}

/// Whether it fits. If not, the bytes stay as they are.
pub fn write(value: &BigDecimal, bytes: &mut [u8], page: Page) -> bool {
    let Some(mut nearest) = value.to_scientific_notation().parse::<f64>().ok().filter(|value| value.is_finite()) else {
        return false;
    };
    if nearest == 0.0 {
        bytes.fill(0);
    } else if page.is_ibm() {
        return write_hexadecimal(value, nearest, bytes);
    } else {
        // GnuCOBOL cuts toward zero on the way to a double, and rounds from there to a single.
        if BigDecimal::try_from(nearest).is_ok_and(|exact| exact.abs() > value.abs()) {
            nearest = f64::from_bits(nearest.to_bits() - 1);
        }
        match bytes.len() {
            4 if (nearest as f32).is_infinite() => return false,
            4 => fill_from(bytes, &(nearest as f32).to_le_bytes(), 0),
            _ => fill_from(bytes, &nearest.to_le_bytes(), 0),
        }
    }
    true
}

fn write_hexadecimal(value: &BigDecimal, nearest: f64, bytes: &mut [u8]) -> bool {
    let bits = if bytes.len() == 4 { 24 } else { 56 };
    let lowest = (((nearest.to_bits() >> 52) & 0x7FF) as i32 - 1023).div_euclid(4);
    for exponent in lowest.max(-64)..64 {
        let fraction = times_power_of_two(&value.abs(), bits - 4 * exponent).with_scale_round(0, RoundingMode::HalfUp);
        if let Some(fraction) = fraction.to_u64().filter(|fraction| fraction >> bits == 0) {
            let head = (exponent + 64) as u64 | u64::from(value.is_negative()) << 7;
            fill_from(bytes, &(head << 56 | fraction << (56 - bits)).to_be_bytes(), 0);
            return true;
        }
    }
    false
}

/// As `DISPLAY` shows an item of `size` bytes.
pub fn shown(value: &BigDecimal, size: usize, page: Page) -> String {
    let precision = if size == 4 { 8 } else { 16 + usize::from(page.is_ibm()) };
    let rounded = value.with_prec(precision as u64).normalized();
    let digits = Digits::of_decimal(&rounded);
    let text: String = digits.digits.iter().map(|digit| char::from(digit + b'0')).collect();
    let exponent = if value.is_zero() { 0 } else { text.len() as i32 - digits.scale };
    if page.is_ibm() {
        let sign = |is_negative| if is_negative { '-' } else { ' ' };
        return format!("{}.{text:0<precision$}E{}{:02}", sign(digits.is_negative), sign(exponent < 0), exponent.abs());
    }
    if (-3..=precision as i32).contains(&exponent) {
        return rounded.to_plain_string();
    }
    let (sign, point) = (if digits.is_negative { "-" } else { "" }, if text.len() > 1 { "." } else { "" });
    format!("{sign}{}{point}{}E{:+}", &text[..1], &text[1..], exponent - 1)
}
