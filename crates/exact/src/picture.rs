//! `PICTURE` strings.

use crate::Text;

/// The most digits that a number may have.
pub const MOST_DIGITS: u32 = 38;
/// The most bytes that one picture may describe, as in IBM's compiler.
const MOST_BYTES: u64 = 999_999_999;
/// The most bytes of an edited picture.
const MOST_EDITED_BYTES: u64 = 32_767;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Picture {
    /// As written.
    pub text: Text,
    pub category: Category,
    /// Each symbol, and how often it stands there in a row.
    pub symbols: Vec<(Symbol, u32)>,
    /// Its bytes under `USAGE DISPLAY`, without a separate sign.
    pub size: u32,
    /// How many digits it stores, so without `P`s.
    pub digits: u32,
    /// The value is the stored digits ÷ 10^`scale`. `99PP` has −2, and `VPP99` has 4.
    pub scale: i32,
    /// It has an `S`.
    pub is_signed: bool,
    /// What [`Symbol::Currency`] prints.
    pub currency: Text,
    /// [`Symbol::Point`] prints a comma, and [`Symbol::Comma`] a point.
    pub decimal_comma: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Category {
    Alphabetic,
    Alphanumeric,
    AlphanumericEdited,
    Numeric,
    NumericEdited,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Symbol {
    A,
    X,
    Nine,
    S,
    V,
    P,
    Z,
    Star,
    B,
    Zero,
    Slash,
    /// The mark between thousands.
    Comma,
    /// The decimal mark.
    Point,
    Plus,
    Minus,
    Credit,
    Debit,
    Currency,
}

/// A `CURRENCY SIGN` clause.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Currency {
    /// What stands for it in a picture.
    pub symbol: char,
    pub sign: Text,
}

impl Picture {
    /// With no `currencies`, the sign is `$`. The error says what is wrong with the picture.
    pub fn parse(text: &str, currencies: &[Currency], decimal_comma: bool) -> Result<Self, &'static str> {
        use Symbol::*;
        let (symbols, currency) = symbols(text, currencies, decimal_comma)?;
        let count = |wanted: &[Symbol]| -> u64 {
            symbols.iter().filter(|(symbol, _)| wanted.contains(symbol)).map(|(_, count)| u64::from(*count)).sum()
        };
        let insertions = count(&[B, Zero, Slash]);
        let numeric_editing = count(&[Z, Star, Comma, Point, Plus, Minus, Credit, Debit, Currency]);
        let category = match count(&[A, X]) {
            0 if insertions + numeric_editing == 0 => Category::Numeric,
            0 => Category::NumericEdited,
            _ if numeric_editing + count(&[S, V, P]) > 0 => return Err("it mixes text with the symbols of a number"),
            _ if insertions > 0 => Category::AlphanumericEdited,
            _ if count(&[X, Nine]) == 0 => Category::Alphabetic,
            _ => Category::Alphanumeric,
        };
        let longer_sign = if count(&[Currency]) > 0 { currency.chars().count().saturating_sub(1) as u64 } else { 0 };
        let size = count(&[A, X, Nine]) + insertions + numeric_editing + count(&[Credit, Debit]) + longer_sign;
        let is_edited = insertions + numeric_editing > 0;
        if size > if is_edited { MOST_EDITED_BYTES } else { MOST_BYTES } {
            return Err("it is too long");
        }
        if count(&[V, Point]) > 1 || count(&[Credit, Debit]) + count(&[Plus]).min(1) + count(&[Minus]).min(1) > 1 {
            return Err("it has two decimal points or two signs");
        }
        if count(&[S]) > 0 && (symbols[0] != (S, 1) || count(&[S]) > 1 || is_edited) {
            return Err("S must stand once, first, in a picture that is not edited");
        }
        let is_signed = count(&[S]) > 0;
        let mut picture = Self {
            text: text.into(),
            category,
            symbols,
            size: size as u32,
            digits: 0,
            scale: 0,
            is_signed,
            currency,
            decimal_comma,
        };
        if matches!(category, Category::Numeric | Category::NumericEdited) {
            picture.count_digits()?;
        }
        Ok(picture)
    }

    /// The sign or currency symbol that stands more than once, and so floats.
    pub fn floating(&self) -> Option<Symbol> {
        let count = |wanted| self.symbols.iter().filter(|run| run.0 == wanted).map(|run| run.1).sum::<u32>();
        [Symbol::Currency, Symbol::Plus, Symbol::Minus].into_iter().find(|&symbol| count(symbol) > 1)
    }

    fn count_digits(&mut self) -> Result<(), &'static str> {
        let floating = self.floating();
        let (mut digits, mut scaling, mut scale) = (0i64, 0i64, 0i64);
        let (mut after_point, mut has_floated) = (false, false);
        for &(symbol, count) in &self.symbols {
            let mut count = i64::from(count);
            match symbol {
                Symbol::V | Symbol::Point => after_point = true,
                Symbol::P => {
                    after_point |= digits == 0;
                    scale += if after_point { count } else { -count };
                    scaling += count;
                }
                _ if matches!(symbol, Symbol::Nine | Symbol::Z | Symbol::Star) || Some(symbol) == floating => {
                    // The first of a floating string is the place of the symbol itself.
                    if Some(symbol) == floating && !std::mem::replace(&mut has_floated, true) {
                        count -= 1;
                    }
                    if scale < 0 {
                        return Err("P must stand at one end of the digits");
                    }
                    digits += count;
                    scale += if after_point { count } else { 0 };
                }
                _ => {}
            }
        }
        if digits + scaling == 0 {
            return Err("it has no place for a digit or a character");
        }
        if digits + scaling > i64::from(MOST_DIGITS) {
            return Err("it has more than 38 digits");
        }
        (self.digits, self.scale) = (digits as u32, scale as i32);
        Ok(())
    }
}

type Symbols = (Vec<(Symbol, u32)>, Text);

fn symbols(text: &str, currencies: &[Currency], decimal_comma: bool) -> Result<Symbols, &'static str> {
    let upper = text.to_ascii_uppercase();
    let mut rest = upper.as_str();
    let mut runs: Vec<(Symbol, u32)> = Vec::new();
    let mut sign: Text = "$".into();
    while let Some(first) = rest.chars().next() {
        let currency = currencies.iter().find(|currency| currency.symbol.eq_ignore_ascii_case(&first));
        let symbol = match first {
            'C' if rest.starts_with("CR") => Symbol::Credit,
            'D' if rest.starts_with("DB") => Symbol::Debit,
            _ if currency.is_some() => Symbol::Currency,
            '$' if currencies.is_empty() => Symbol::Currency,
            'A' => Symbol::A,
            'X' => Symbol::X,
            '9' => Symbol::Nine,
            'S' => Symbol::S,
            'V' => Symbol::V,
            'P' => Symbol::P,
            'Z' => Symbol::Z,
            '*' => Symbol::Star,
            'B' => Symbol::B,
            '0' => Symbol::Zero,
            '/' => Symbol::Slash,
            '+' => Symbol::Plus,
            '-' => Symbol::Minus,
            '.' | ',' if (first == ',') == decimal_comma => Symbol::Point,
            '.' | ',' => Symbol::Comma,
            'N' | 'G' | 'U' => return Err("national and double-byte pictures are not supported"),
            'E' => return Err("external floating point is not supported"),
            _ => return Err("it has an unknown symbol"),
        };
        if let (Symbol::Currency, Some(currency)) = (symbol, currency) {
            sign = currency.sign.clone();
        }
        rest = &rest[if matches!(symbol, Symbol::Credit | Symbol::Debit) { 2 } else { first.len_utf8() }..];
        let mut count = 1;
        if let Some(inside) = rest.strip_prefix('(') {
            let (number, after) = inside.split_once(')').ok_or("a bracket is not closed")?;
            count = number.parse::<u32>().ok().filter(|count| *count > 0).ok_or("a count is not a number above 0")?;
            rest = after;
        }
        match runs.last_mut() {
            Some(last) if last.0 == symbol => last.1 = last.1.saturating_add(count),
            _ => runs.push((symbol, count)),
        }
    }
    Ok((runs, sign))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Dialect, Field, Usage};

    #[test]
    fn a_picture_gives_its_category_size_digits_and_scale() {
        use Category::*;
        for (text, expected) in [
            ("S9(5)V99", (Numeric, 7, 7, 2)),
            ("99PP", (Numeric, 2, 2, -2)),
            ("99PPV", (Numeric, 2, 2, -2)),
            ("SPP99", (Numeric, 2, 2, 4)),
            ("$$,$$9.99CR", (NumericEdited, 11, 6, 2)),
            ("+++.++", (NumericEdited, 6, 4, 2)),
            ("-ZZ9", (NumericEdited, 4, 3, 0)),
            ("99/99/99", (NumericEdited, 8, 6, 0)),
            ("A(3)", (Alphabetic, 3, 0, 0)),
            ("x9a", (Alphanumeric, 3, 0, 0)),
            ("XXBXX0", (AlphanumericEdited, 6, 0, 0)),
        ] {
            let picture = Picture::parse(text, &[], false).unwrap();
            assert_eq!((picture.category, picture.size, picture.digits, picture.scale), expected, "{text}");
        }
    }

    #[test]
    fn the_currency_and_the_decimal_mark_can_be_chosen() {
        let euro = Currency { symbol: 'W', sign: "EUR".into() };
        let picture = Picture::parse("WW.WW9,99", &[euro], true).unwrap();
        assert_eq!((picture.size, picture.digits, picture.scale), (11, 6, 2));
    }

    #[test]
    fn a_bad_picture_is_refused() {
        for text in ["", "9(0)", "9(", "9(39)", "X(9999999999)", "9V9V9", "9S", "XZ", "9P9", "+9CR", "N(4)", "V"] {
            assert!(Picture::parse(text, &[], false).is_err(), "{text}");
        }
    }

    #[test]
    fn a_usage_has_the_size_of_its_dialect() {
        for (text, usage, ibm, gnucobol) in [
            ("S99", Usage::Binary, 2, 1),
            ("9(5)", Usage::Native, 4, 4),
            ("S9(10)", Usage::Binary, 8, 8),
            ("S9(4)V99", Usage::Packed, 4, 4),
            ("9(5)", Usage::Compact, 3, 3),
        ] {
            let picture = Some(Picture::parse(text, &[], false).unwrap().into());
            let field = Field { picture, usage, ..Field::default() };
            assert_eq!(
                (field.size(Dialect::Ibm), field.size(Dialect::GnuCobol)),
                (Some(ibm), Some(gnucobol)),
                "{text}"
            );
        }
    }
}
