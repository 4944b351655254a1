//! What PICTURE and USAGE say of an elementary item.

use shallflow_model::{Digits, FieldType};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Usage {
    #[default]
    Display,
    Binary,
    Packed,
    /// A floating-point or native number with no picture, of this many bytes.
    Native(u8),
    Index,
    Pointer,
}

impl Usage {
    pub fn named(word: &str) -> Option<Self> {
        let kind = word.strip_prefix("COMPUTATIONAL").or(word.strip_prefix("COMP"));
        Some(match (kind, word) {
            (Some("" | "-4" | "-5" | "-X" | "-N"), _) | (_, "BINARY") => Self::Binary,
            (Some("-3" | "-6"), _) | (_, "PACKED-DECIMAL") => Self::Packed,
            (Some("-1"), _) | (_, "FLOAT-SHORT" | "BINARY-LONG" | "BINARY-INT") => Self::Native(4),
            (Some("-2"), _) | (_, "FLOAT-LONG" | "BINARY-DOUBLE" | "BINARY-C-LONG") => Self::Native(8),
            (_, "BINARY-CHAR") => Self::Native(1),
            (_, "BINARY-SHORT") => Self::Native(2),
            (_, "DISPLAY" | "DISPLAY-1" | "NATIONAL") => Self::Display,
            (_, "INDEX") => Self::Index,
            (_, "POINTER" | "PROCEDURE-POINTER" | "FUNCTION-POINTER" | "PROGRAM-POINTER") => Self::Pointer,
            _ => return None,
        })
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Shape {
    pub data_type: FieldType,
    /// The digits that it keeps, edited numbers included.
    pub digits: Option<Digits>,
    /// In bytes.
    pub size: u64,
}

impl Shape {
    pub fn of(picture: Option<&str>, usage: Usage, decimal_comma: bool) -> Self {
        let unpictured = |size| Self { size, ..Self::default() };
        let picture = match (picture, usage) {
            (_, Usage::Native(size)) => return unpictured(size.into()),
            (None, Usage::Display) => return unpictured(1),
            (None, _) => return unpictured(4),
            (Some(picture), _) => picture,
        };
        let point = if decimal_comma { ',' } else { '.' };
        let (mut size, mut characters, mut places, mut is_edited) = (0u64, 0u64, [0u64; 2], false);
        let (mut after_point, mut signed, mut floats) =
            (picture.starts_with(['P']) || picture.starts_with("SP"), false, false);
        for (symbol, count) in symbols(picture) {
            size += match symbol {
                'S' | 'V' | 'P' => 0,
                'N' | 'G' => 2 * count,
                _ => count,
            };
            signed |= matches!(symbol, 'S' | '+' | '-' | 'C' | 'D');
            after_point |= symbol == 'V' || symbol == point;
            is_edited |= !matches!(symbol, 'S' | 'V' | 'P' | '9' | 'X' | 'A' | 'N' | 'G');
            match symbol {
                'X' | 'A' | 'N' | 'G' => characters += count,
                '9' | 'Z' | '*' | 'P' => places[usize::from(after_point)] += count,
                // The first symbol of a floating sign or currency holds no digit.
                '+' | '-' | '$' => {
                    places[usize::from(after_point)] += count - u64::from(!std::mem::replace(&mut floats, true))
                }
                _ => {}
            }
        }
        let [integer, decimal] = places.map(|count| u8::try_from(count).unwrap_or(u8::MAX));
        let digits = (characters == 0).then_some(Digits { integer, decimal, signed });
        let data_type = match digits {
            _ if is_edited => FieldType::Formatted,
            Some(digits) => FieldType::Number(digits),
            None => FieldType::Characters(u32::try_from(characters + places[0]).unwrap_or(u32::MAX)),
        };
        let size = match (usage, size) {
            (Usage::Packed, _) => size / 2 + 1,
            (Usage::Binary, _) if digits.is_none() => size,
            (Usage::Binary, ..=4) => 2,
            (Usage::Binary, ..=9) => 4,
            (Usage::Binary, _) => 8,
            _ => size.max(1),
        };
        Self { data_type, digits, size }
    }

    pub fn words(self, usage: Usage) -> String {
        let plural = |count: u32, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        match (self.data_type, self.digits) {
            (FieldType::Characters(size), _) => format!("text, {}", plural(size, "character")),
            (data_type, Some(Digits { integer, decimal, signed })) => {
                let form = match usage {
                    _ if data_type == FieldType::Formatted => "edited ",
                    Usage::Packed => "packed ",
                    Usage::Binary => "binary ",
                    _ => "",
                };
                let decimals =
                    if decimal > 0 { format!(" and {}", plural(decimal.into(), "decimal")) } else { String::new() };
                format!(
                    "{}{form}number, {}{decimals}",
                    if signed { "signed " } else { "" },
                    plural(integer.into(), "digit")
                )
            }
            (FieldType::Formatted, None) => "edited text".into(),
            _ if usage == Usage::Pointer => "address".into(),
            _ => "number".into(),
        }
    }
}

/// Each symbol of a picture with the number of its repeats.
fn symbols(picture: &str) -> impl Iterator<Item = (char, u64)> {
    let mut rest = picture;
    std::iter::from_fn(move || {
        let symbol = rest.chars().next()?;
        rest = &rest[symbol.len_utf8()..];
        let Some((count, after)) = rest.strip_prefix('(').and_then(|inside| inside.split_once(')')) else {
            return Some((symbol, 1));
        };
        rest = after;
        Some((symbol, count.trim().parse::<u32>().map_or(1, |count| count.max(1).into())))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pictures_give_type_and_size() {
        for (picture, usage, size, words) in [
            ("S9(9)V99", Usage::Packed, 6, "signed packed number, 9 digits and 2 decimals"),
            ("S9(4)", Usage::Binary, 2, "signed binary number, 4 digits"),
            ("X(8)", Usage::Display, 8, "text, 8 characters"),
            ("$$,$$9.99CR", Usage::Display, 11, "signed edited number, 4 digits and 2 decimals"),
            ("XX/XX", Usage::Display, 5, "edited text"),
        ] {
            let shape = Shape::of(Some(picture), usage, false);
            assert_eq!((shape.size, shape.words(usage).as_str()), (size, words));
        }
    }
}
