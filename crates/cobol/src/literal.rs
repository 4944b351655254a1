//! Literals, and what is left of one in a field that is too small for it.

use shallflow_exact::{self as exact, Figurative};
use shallflow_model::{Digits, FieldType, Literal};

use super::shape::Shape;

/// `VALUE ALL '*'` is kept to this many characters.
const MAX_REPEATED: usize = 256;

/// A literal or a figurative constant. `ALL '*'` is not one: its length depends on its field.
pub fn literal(value: &exact::Expr) -> Option<Literal> {
    Some(match value {
        exact::Expr::Number(number) => scaled(number.units, number.scale),
        exact::Expr::Literal(text) => characters(text)?,
        exact::Expr::Figurative(Figurative::Zero) => Literal::Number("0".into()),
        exact::Expr::Figurative(Figurative::Space) => Literal::Spaces,
        exact::Expr::Figurative(Figurative::LowValue) => Literal::LowValues,
        exact::Expr::Figurative(Figurative::HighValue) => Literal::HighValues,
        exact::Expr::Figurative(Figurative::Quote) => Literal::Text("\"".into()),
        exact::Expr::Null => Literal::Null,
        _ => return None,
    })
}

/// `None` for text that is joined to bytes, whose letters hang on the code page. The null that ends a text goes without saying.
pub fn characters(text: &exact::Literal) -> Option<Literal> {
    match text {
        exact::Literal::Text(text) => Some(Literal::Text(text.clone())),
        exact::Literal::Bytes(bytes) => {
            Some(Literal::Hex(bytes.iter().map(|byte| format!("{byte:02X}")).collect::<String>().into()))
        }
        exact::Literal::Joined(parts) => {
            let is_null = |part: &&exact::Literal| matches!(part, exact::Literal::Bytes(bytes) if **bytes == [0]);
            let end = parts.len() - usize::from(parts.last().filter(is_null).is_some());
            let texts = parts[..end]
                .iter()
                .map(|part| if let exact::Literal::Text(text) = part { Some(&**text) } else { None });
            texts.collect::<Option<String>>().map(|text| Literal::Text(text.into()))
        }
    }
}

/// Among so many characters, 07 is not 7, and 0 is not ZERO. `None` where a literal's value says as much.
pub fn as_written(value: &exact::Expr, size: u64) -> Option<Literal> {
    let exact::Expr::Number(exact::Number { units, scale: 0, digits, has_sign }) = *value else { return None };
    let written = format!("{:01$}", units.unsigned_abs(), usize::from(digits));
    let differs = if units == 0 { u64::from(digits) < size } else { written.starts_with('0') || has_sign };
    differs.then(|| Literal::Text(written.into()))
}

/// What QUOTE or `ALL 'AB'` makes of a field of so many characters.
pub fn filling(value: &exact::Expr, size: u64) -> Option<Literal> {
    let pattern = match value {
        exact::Expr::Figurative(Figurative::Quote) => "\"",
        exact::Expr::All(exact::Literal::Text(text)) => text,
        _ => return None,
    };
    let count = size.min(MAX_REPEATED as u64) as usize;
    Some(Literal::Text(pattern.chars().cycle().take(count).collect::<String>().into()))
}

/// What a VALUE clause gives.
pub fn constant(value: &exact::Expr) -> Option<Literal> {
    match value {
        exact::Expr::All(exact::Literal::Text(text)) => {
            Some(Literal::Text(text.repeat(MAX_REPEATED / text.len().max(1)).into()))
        }
        exact::Expr::All(bytes) => characters(bytes),
        _ => literal(value),
    }
}

/// `units` ÷ 10^`scale`.
fn scaled(units: i128, scale: u8) -> Literal {
    if let (Ok(whole), 0) = (i64::try_from(units), scale) {
        return Literal::Number(whole.to_string().into());
    }
    let (sign, scale) = (if units < 0 { "-" } else { "" }, usize::from(scale));
    let digits = format!("{:0width$}", units.unsigned_abs(), width = scale + 1);
    let (whole, fraction) = digits.split_at(digits.len() - scale);
    Literal::Number(format!("{sign}{whole}{}{fraction}", if scale > 0 { "." } else { "" }).into())
}

/// What a field of this shape holds once `literal` is moved to it.
pub fn fitted(literal: Literal, shape: Shape) -> Literal {
    match (&literal, shape.digits, shape.data_type) {
        (Literal::Number(text), Some(kept), _) => {
            exact::Number::parse(text).and_then(|number| fitted_number(number, kept, shape)).unwrap_or(literal)
        }
        (Literal::Text(text), _, FieldType::Characters(size)) if shape.is_justified => Literal::Text(
            text.chars().skip(text.chars().count().saturating_sub(size as usize)).collect::<String>().into(),
        ),
        (Literal::Text(text), _, FieldType::Characters(size)) => match text.char_indices().nth(size as usize) {
            Some((end, _)) => Literal::Text(text[..end].into()),
            None => literal,
        },
        _ => literal,
    }
}

fn fitted_number(number: exact::Number, kept: Digits, shape: Shape) -> Option<Literal> {
    let power = |digits: u8| 10i128.checked_pow(digits.into());
    let scale = number.scale.min(kept.decimal);
    let mut units = if kept.signed { number.units } else { number.units.abs() } / power(number.scale - scale)?;
    units -= units % power(shape.zeros)?;
    if !shape.fills_bytes {
        let room = kept.integer.saturating_add(scale).saturating_sub(shape.leading_zeros);
        return Some(scaled(power(room).map_or(units, |limit| units % limit), scale));
    }
    let (stored, range) = (units.checked_mul(power(kept.decimal - scale)?)?, 1i128 << (8 * shape.size.clamp(1, 8)));
    let least = if kept.signed { -range / 2 } else { 0 };
    let wrapped = (stored - least).rem_euclid(range) + least;
    Some(if wrapped == stored || shape.zeros > 0 { scaled(units, scale) } else { scaled(wrapped, kept.decimal) })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn held(written: &str, shape: Shape) -> String {
        let number = literal(&exact::Expr::Number(exact::Number::parse(written).unwrap())).unwrap();
        shallflow_wording::literal(&fitted(number, shape))
    }

    #[test]
    fn a_literal_loses_what_its_field_cannot_hold() {
        let field = Shape { digits: Some(Digits { integer: 2, decimal: 1, signed: false }), ..Shape::default() };
        for (written, kept) in [("-1234.56", "34.5"), ("+007", "7"), (".25", "0.2"), ("100", "0"), ("-0", "0")] {
            assert_eq!(held(written, field), kept);
        }
        let text = Shape { data_type: FieldType::Characters(3), ..Shape::default() };
        assert_eq!(fitted(Literal::Text("blåbær".into()), text), Literal::Text("blå".into()));
    }

    #[test]
    fn native_binary_holds_what_its_bytes_can_and_scaling_drops_the_last_digits() {
        let digits = Some(Digits { integer: 4, decimal: 0, signed: true });
        let native = Shape { digits, fills_bytes: true, size: 2, ..Shape::default() };
        assert_eq!([held("32000", native), held("40000", native)], ["32000", "-25536"]);
        assert_eq!(held("4899", Shape { digits, zeros: 2, ..Shape::default() }), "4800");
    }
}
