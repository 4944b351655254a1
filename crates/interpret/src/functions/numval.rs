//! The text that `NUMVAL` and `NUMVAL-C` read.

use bigdecimal::BigDecimal;

use crate::data::Fixed;

struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
}

impl Scanner<'_> {
    /// Takes a word if it comes next, with the spaces after it.
    fn take(&mut self, word: &[u8]) -> bool {
        let is_next = self.text[self.at..].get(..word.len()).is_some_and(|next| next.eq_ignore_ascii_case(word));
        if is_next {
            self.at += word.len();
            self.at += self.text[self.at..].iter().take_while(|&&byte| byte == b' ').count();
        }
        is_next
    }

    /// Whether it is minus.
    fn sign(&mut self) -> Option<bool> {
        if self.take(b"-") { Some(true) } else { self.take(b"+").then_some(false) }
    }
}

/// A `currency` is given for `NUMVAL-C`. The error is the position of the first character that is wrong, from 1.
pub fn parse(text: &[u8], currency: Option<&[u8]>, decimal_comma: bool) -> Result<BigDecimal, usize> {
    let (point, comma) = if decimal_comma { (b',', b'.') } else { (b'.', b',') };
    let mut scanner = Scanner { text, at: 0 };
    scanner.take(b"");
    let mut sign = scanner.sign();
    if currency.is_some_and(|currency| scanner.take(currency)) {
        sign = sign.or_else(|| scanner.sign());
    }
    let (mut number, mut digits, mut after_point) = (Fixed::whole(0), 0, false);
    while let Some(&byte) = text.get(scanner.at) {
        match byte {
            b'0'..=b'9' if number.units >= 10i128.pow(37) || number.scale >= 38 => return Err(scanner.at + 1),
            b'0'..=b'9' => {
                number = Fixed {
                    units: number.units * 10 + i128::from(byte - b'0'),
                    scale: number.scale + i32::from(after_point),
                };
                digits += 1;
            }
            _ if byte == point && !after_point => after_point = true,
            _ if byte == comma && currency.is_some() && digits > 0 && !after_point => {}
            _ => break,
        }
        scanner.at += 1;
    }
    if digits == 0 {
        return Err(scanner.at + 1);
    }
    scanner.take(b"");
    let is_negative = sign.or_else(|| scanner.sign()).unwrap_or_else(|| scanner.take(b"CR") || scanner.take(b"DB"));
    if scanner.at < text.len() {
        return Err(scanner.at + 1);
    }
    Ok(if is_negative { -number.decimal() } else { number.decimal() })
}
