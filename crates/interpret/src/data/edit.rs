//! Editing and de-editing.

use shallflow_exact::{Picture, Symbol};

use super::{Digits, Page};

fn symbols(picture: &Picture) -> impl Iterator<Item = Symbol> {
    picture.symbols.iter().flat_map(|&(symbol, count)| std::iter::repeat_n(symbol, count as usize))
}

pub fn text(source: &[u8], picture: &Picture, page: Page) -> Vec<u8> {
    let mut source = source.iter().copied();
    let edited = symbols(picture).map(|symbol| match symbol {
        Symbol::B => page.space(),
        Symbol::Zero => page.byte(b'0'),
        Symbol::Slash => page.byte(b'/'),
        _ => source.next().unwrap_or(page.space()),
    });
    edited.collect()
}

pub fn number(value: &Digits, picture: &Picture, blank_when_zero: bool, page: Page) -> Vec<u8> {
    use Symbol::*;
    let has = |wanted| picture.symbols.iter().any(|run| run.0 == wanted);
    let (point, comma) = if picture.decimal_comma { (b',', b'.') } else { (b'.', b',') };
    let floating = picture.floating();
    let (lost_above, lost_below) = if page.is_ibm() { (false, false) } else { digits_under_symbols(value, picture) };
    let is_zero = value.window(picture.digits, picture.scale).all(|digit| digit == 0) && !lost_above && !lost_below;
    let is_negative = value.is_negative && !is_zero;
    let padding = page.byte(if has(Star) { b'*' } else { b' ' });
    let sign_of = |symbol| match symbol {
        Currency => picture.currency.chars().map(|one| page.single(one).unwrap_or(page.byte(b'$'))).collect(),
        _ if is_negative => page.bytes(b"-"),
        Plus => page.bytes(b"+"),
        _ => page.bytes(b" "),
    };

    let mut out = Vec::with_capacity(picture.size as usize);
    let mut digits = value.window(picture.digits, picture.scale);
    // Zeros are suppressed from the first suppressing symbol up to the first digit that shows.
    let (mut is_suppressing, mut shows_digits) = (false, lost_above);
    let (mut has_floated, mut floats_before, mut point_at) = (false, None, None);
    for symbol in symbols(picture) {
        match symbol {
            _ if Some(symbol) == floating && !has_floated => {
                (has_floated, is_suppressing) = (true, true);
                out.extend(sign_of(symbol).iter().map(|_| padding));
                floats_before = shows_digits.then_some(out.len());
            }
            _ if matches!(symbol, Nine | Z | Star) || Some(symbol) == floating => {
                let digit = digits.next().unwrap_or(0);
                shows_digits |= digit != 0 || symbol == Nine;
                is_suppressing = true;
                if shows_digits {
                    floats_before.get_or_insert(out.len());
                }
                out.push(if shows_digits { digit.wrapping_add(page.byte(b'0')) } else { padding });
            }
            V | Point => {
                shows_digits = true;
                floats_before.get_or_insert(out.len());
                if symbol == Point {
                    point_at = Some(out.len());
                    out.push(page.byte(point));
                }
            }
            Comma | B if !shows_digits && (is_suppressing || !page.is_ibm()) => out.push(padding),
            Zero | Slash if !shows_digits && is_suppressing && page.is_ibm() => out.push(padding),
            Comma => out.push(page.byte(comma)),
            B => out.push(page.space()),
            Zero => out.push(page.byte(b'0')),
            Slash => out.push(page.byte(b'/')),
            Plus | Minus | Currency => out.extend(sign_of(symbol)),
            Credit | Debit if !is_negative => out.extend(page.bytes(b"  ")),
            Credit => out.extend(page.bytes(b"CR")),
            Debit => out.extend(page.bytes(b"DB")),
            _ => {}
        }
    }
    if let (Some(symbol), Some(end)) = (floating, floats_before) {
        let sign = sign_of(symbol);
        // GnuCOBOL shows a `0` or a `/` among suppressed zeros, and the sign stands before it.
        let end = out[..end].iter().rposition(|&byte| byte == padding).map_or(end, |blank| blank + 1);
        if let Some(start) = end.checked_sub(sign.len()) {
            out[start..end].copy_from_slice(&sign);
        }
    }
    if is_zero && (blank_when_zero || !has(Nine)) {
        let keeps_point = has(Star) && !blank_when_zero;
        out.fill(if keeps_point { padding } else { page.space() });
        if let Some(at) = point_at.filter(|_| keeps_point) {
            out[at] = page.byte(point);
        }
    }
    out
}

/// GnuCOBOL takes a sign or a currency symbol for one more digit, and heeds it although it does not show it.
/// Says whether such a digit is not zero, before the picture's digits and after them.
fn digits_under_symbols(value: &Digits, picture: &Picture) -> (bool, bool) {
    let is_symbol = |symbol: &Symbol| matches!(symbol, Symbol::Plus | Symbol::Minus | Symbol::Currency);
    let is_digit =
        |symbol| matches!(symbol, Symbol::Nine | Symbol::Z | Symbol::Star) || Some(symbol) == picture.floating();
    let before = symbols(picture).take_while(|&symbol| !is_digit(symbol)).filter(is_symbol).count() as u32;
    let after =
        picture.symbols.iter().rev().map(|run| run.0).take_while(|&symbol| !is_digit(symbol)).filter(is_symbol).count();
    let before = before + u32::from(picture.floating().is_some());
    (
        value.window(before, picture.scale - picture.digits as i32).any(|digit| digit != 0),
        value.window(after as u32, picture.scale + after as i32).any(|digit| digit != 0),
    )
}

/// The number that an edited item shows.
pub fn value_of(bytes: &[u8], picture: &Picture, page: Page) -> Digits {
    let floating = picture.floating();
    let mut value = Digits { scale: picture.scale, ..Digits::default() };
    let mut characters = bytes.iter().map(|&byte| page.latin(byte));
    let mut longer_sign = picture.currency.chars().count().saturating_sub(1);
    for symbol in symbols(picture).filter(|symbol| !matches!(symbol, Symbol::V | Symbol::P | Symbol::S)) {
        let skipped = if symbol == Symbol::Currency { std::mem::take(&mut longer_sign) } else { 0 };
        let character = characters.nth(skipped).unwrap_or(b' ');
        value.is_negative |= character == b'-';
        if matches!(symbol, Symbol::Credit | Symbol::Debit) {
            value.is_negative |= character != b' ' && character != b'*';
        } else if matches!(symbol, Symbol::Nine | Symbol::Z | Symbol::Star) || Some(symbol) == floating {
            value.digits.push(if character.is_ascii_digit() { character - b'0' } else { 0 });
        }
    }
    value
}
