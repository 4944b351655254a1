//! The ordinary encodings: Unicode, Windows-1252 and Shift-JIS.

use std::sync::LazyLock;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use regex::Regex;

/// How much of a file is looked at to tell its form.
pub(crate) const SAMPLE: usize = 8192;

/// The text of a file that is no source code, such as a glossary or a sheet.
pub fn text_of(bytes: &[u8]) -> String {
    let encoding = utf16_of(bytes).unwrap_or_else(|| if str::from_utf8(bytes).is_ok() { UTF_8 } else { guess(bytes) });
    encoding.decode(bytes).0.into_owned()
}

pub(crate) fn sample(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(SAMPLE)]
}

/// No detector knows UTF-16 without its mark.
pub(crate) fn utf16_of(bytes: &[u8]) -> Option<&'static Encoding> {
    if let Some((marked, _)) = Encoding::for_bom(bytes) {
        return (marked != UTF_8).then_some(marked);
    }
    memchr::memchr(0, sample(bytes))?;
    let pairs = sample(bytes).as_chunks::<2>().0;
    let is_text = |byte: u8| byte >= b' ' || byte.is_ascii_whitespace();
    let mostly = |high: usize| {
        pairs.iter().filter(|pair| pair[high] == 0 && is_text(pair[1 - high])).count() * 3 > pairs.len() * 2
    };
    [(1, UTF_16LE), (0, UTF_16BE)].into_iter().find(|&(high, _)| mostly(high)).map(|(_, encoding)| encoding)
}

/// The encoding of bytes that are not valid UTF-8.
///
/// Source code has too few letters outside ASCII to tell one 8-bit page from another, so the detector decides only
/// whether the text is Western. It misses Japanese that is one short word, or in half-width katakana.
pub(crate) fn guess(bytes: &[u8]) -> &'static Encoding {
    static WHOLE_WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(^|[[:ascii:]--A-Za-z])[[:^ascii:]]{2,}([[:ascii:]--A-Za-z]|$)").expect("a valid pattern")
    });
    let is_western = || {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        detector.guess(Some(b"fr"), Utf8Detection::Deny) == WINDOWS_1252
    };
    if is_damaged_utf8(bytes) {
        return UTF_8;
    }
    match SHIFT_JIS.decode_without_bom_handling_and_without_replacement(bytes) {
        Some(text) if WHOLE_WORD.is_match(&text) || !is_western() => SHIFT_JIS,
        _ => WINDOWS_1252,
    }
}

/// An editor has cut a few characters in two, as at column 72.
fn is_damaged_utf8(bytes: &[u8]) -> bool {
    let good: usize = bytes.utf8_chunks().map(|chunk| chunk.valid().chars().filter(|c| !c.is_ascii()).count()).sum();
    good > 2 * bytes.utf8_chunks().count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_reads(encoding: &'static Encoding, messages: &[&str]) {
        for message in messages {
            let text = format!("      * {message}\n           MOVE '{message}' TO WS-MESSAGE.\n");
            assert_eq!(text_of(&encoding.encode(&text).0), text);
        }
    }

    #[test]
    fn western_text_that_is_also_valid_shift_jis_stays_western() {
        let messages = ["SITUAÇÃO NÃO VÁLIDA", "OPERAÇÕES", "élément précédent", "£ STERLING", "IF A ¬= B", "DEPÓSITO"];
        assert_reads(WINDOWS_1252, &messages);
    }

    #[test]
    fn japanese_is_known_by_one_word_and_in_half_width() {
        assert_reads(SHIFT_JIS, &["顧客マスタ", "入力", "コム", "ｺｷｬｸ ﾏｽﾀ", "ﾃﾞｰﾀ件数", "SQLの結果が見つかりません"]);
    }
}
