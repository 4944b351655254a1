//! Literals, and what is left of one in a field that is too small for it.

use shallflow_cobol_syntax::text::TokenKind;
use shallflow_model::{FieldType, Literal};

use super::cursor::Cursor;
use super::reserved::figurative;

/// A literal or a figurative constant. `ALL '*'` is not one: its length depends on its field.
pub fn literal(cursor: &mut Cursor) -> Option<Literal> {
    if cursor.word() == "ALL" && figurative(cursor.look(1)).is_some() {
        cursor.advance();
    }
    let token = cursor.peek()?;
    let mut found = match token.kind {
        TokenKind::Number => number(&token.text),
        TokenKind::Text => Literal::Text(token.text.as_str().into()),
        TokenKind::Hex => Literal::Hex(token.text.as_str().into()),
        TokenKind::Word => figurative(&token.text)?,
        _ => return None,
    };
    cursor.advance();
    while let (Literal::Text(text), "&") = (&found, cursor.word()) {
        let Some(more) = cursor.rest().get(1).filter(|more| more.kind == TokenKind::Text) else { break };
        found = Literal::Text(format!("{text}{}", more.text).into());
        cursor.at += 2;
    }
    Some(found)
}

/// Without a plus or leading zeros, so that equal numbers read alike.
pub fn number(text: &str) -> Literal {
    let digits = text.trim_start_matches(['+', '-']).trim_start_matches('0');
    let is_zero = digits.bytes().all(|digit| matches!(digit, b'0' | b'.'));
    let sign = if text.starts_with('-') && !is_zero { "-" } else { "" };
    let lead = if digits.is_empty() || digits.starts_with('.') { "0" } else { "" };
    Literal::Number(if sign.len() + lead.len() == 0 { digits.into() } else { format!("{sign}{lead}{digits}").into() })
}

/// What a field of this type holds once `literal` is moved to it.
pub fn fitted(literal: Literal, data_type: FieldType) -> Literal {
    match (&literal, data_type) {
        (Literal::Number(text), FieldType::Number(kept)) if !text.contains('E') => {
            let unsigned = text.trim_start_matches('-');
            let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
            let sign = if kept.signed && text.starts_with('-') { "-" } else { "" };
            let whole = &whole[whole.len().saturating_sub(kept.integer.into())..];
            match &fraction[..fraction.len().min(kept.decimal.into())] {
                "" if whole.len() + sign.len() == text.len() => literal,
                "" => number(&format!("{sign}{whole}")),
                fraction => number(&format!("{sign}{whole}.{fraction}")),
            }
        }
        (Literal::Text(text), FieldType::Characters(size)) => match text.char_indices().nth(size as usize) {
            Some((end, _)) => Literal::Text(text[..end].into()),
            None => literal,
        },
        _ => literal,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use shallflow_model::Digits;

    #[test]
    fn a_literal_loses_what_its_field_cannot_hold() {
        let field = FieldType::Number(Digits { integer: 2, decimal: 1, signed: false });
        for (written, held) in [("-1234.56", "34.5"), ("+007", "7"), (".25", "0.2"), ("100", "0"), ("-0", "0")] {
            assert_eq!(fitted(number(written), field), Literal::Number(held.into()));
        }
        assert_eq!(fitted(Literal::Text("blåbær".into()), FieldType::Characters(3)), Literal::Text("blå".into()));
    }
}
