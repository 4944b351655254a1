//! Source text as Markdown that shows it and does nothing else.

use std::fmt::{self, Display, Write};

/// Writes its text so that it is inert in a paragraph, a heading, a list, a link or a table's cell.
/// It escapes no more than that takes, since the file is also read unrendered.
pub struct Inert<S>(pub S);

impl<S: AsRef<str>> Display for Inert<S> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.0.as_ref().trim();
        let bytes = text.as_bytes();
        let mut written = 0;
        for index in (0..bytes.len()).filter(|&index| !is_always_plain(bytes[index])) {
            if let Some(escape) = escape_at(bytes, index) {
                out.write_str(&text[written..index])?;
                written = match escape {
                    Escape::Backslash => out.write_char('\\').map(|()| index),
                    Escape::Replace(other) => out.write_str(other).map(|()| index + 1),
                }?;
            }
        }
        out.write_str(&text[written..])
    }
}

pub fn inert(text: impl AsRef<str>) -> String {
    Inert(text).to_string()
}

enum Escape {
    Backslash,
    Replace(&'static str),
}

fn is_always_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b' ' || byte >= 0x80
}

fn escape_at(bytes: &[u8], index: usize) -> Option<Escape> {
    let (before, after) = (&bytes[..index], &bytes[index + 1..]);
    let (previous, next) = (before.last().copied(), after.first().copied());
    let is_word = |byte: Option<u8>| byte.is_some_and(|byte| byte.is_ascii_alphanumeric());
    let ends_list_number = || index > 0 && before.iter().all(u8::is_ascii_digit) && matches!(next, None | Some(b' '));
    let needs_backslash = match bytes[index] {
        b'<' if !matches!(next, Some(b' ' | b'=')) => return Some(Escape::Replace("&lt;")),
        b'&' if is_word(next) || next == Some(b'#') => return Some(Escape::Replace("&amp;")),
        // A table would strip a backslash before a bar, and the label of a link would then not match.
        b'|' => return Some(Escape::Replace("&#124;")),
        byte if byte.is_ascii_control() => return Some(Escape::Replace(" ")),
        b'\\' | b'`' | b'[' | b']' | b'~' | b'$' => true,
        b'*' => previous != Some(b' ') || next != Some(b' '),
        b'_' => !is_word(previous) || !is_word(next),
        b'#' => matches!(previous, None | Some(b' ')),
        b'>' | b'=' => index == 0,
        b'-' | b'+' => index == 0 && !is_word(next),
        b'!' => next.is_none(),
        b':' => after.starts_with(b"//"),
        b'.' => before.ends_with(b"www") || ends_list_number(),
        b')' => ends_list_number(),
        _ => false,
    };
    needs_backslash.then_some(Escape::Backslash)
}

/// A path as part of an address.
pub fn percent_encoded(path: &str) -> String {
    let mut encoded = String::with_capacity(path.len());
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"/.-_".contains(&byte) {
            encoded.push(byte as char);
        } else {
            encoded.push_str(&format!("%{byte:02X}"));
        }
    }
    encoded
}

/// The anchor that GitHub and most other viewers give to a heading.
pub fn slug(heading: &str) -> String {
    let kept = heading.trim().chars().filter(|&letter| letter.is_alphanumeric() || " -_".contains(letter));
    kept.map(|letter| if letter == ' ' { '-' } else { letter }).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_is_escaped() {
        assert_eq!(inert("</script> **b** [x](y) a|b\n# h"), r"&lt;/script> \*\*b\*\* \[x\](y) a&#124;b # h");
        assert_eq!(inert("1. see http://x"), r"1\. see http\://x");
        assert_eq!(inert("- `a` &amp;"), r"\- \`a\` &amp;amp;");
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        let text = "When a * b < 5.00 (max_total), report \"R & D: café\".";
        assert_eq!(inert(text), text);
    }
}
