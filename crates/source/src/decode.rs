//! From bytes to text with line feeds.

use std::sync::LazyLock;

use encoding_rs::UTF_8;
use regex::bytes::Regex;
use shallflow_model::{Error, ErrorKind, Result};

use super::charset::{SAMPLE, guess, sample, utf16_of};
use super::ebcdic::Page;

const CARD: usize = 80;
const ESCAPE: u8 = 0x1b;

/// The encoding of the files that are not Unicode.
#[derive(Debug, Clone, PartialEq)]
pub enum Encoding {
    Auto,
    Ebcdic(Box<Page>),
    Other(&'static encoding_rs::Encoding),
}

impl Encoding {
    pub fn named(name: &str) -> Result<Self> {
        let lower = name.to_ascii_lowercase();
        let number = ["ibm", "cp", "ebcdic", ""]
            .iter()
            .find_map(|prefix| lower.strip_prefix(prefix)?.trim_start_matches(['-', '_']).parse().ok());
        if lower == "auto" {
            Ok(Self::Auto)
        } else if let Some(page) = number.and_then(Page::numbered) {
            Ok(Self::Ebcdic(Box::new(page)))
        } else {
            let label = lower.replace("latin-", "latin").replace("cp932", "shift_jis");
            encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).map(Self::Other).ok_or_else(|| {
                Error::new(ErrorKind::Settings, format!("source.encoding: unknown encoding \"{name}\""))
                    .with_hint("use \"auto\", an EBCDIC page such as \"ibm-277\", or a name such as \"windows-1252\" or \"shift_jis\"")
            })
        }
    }
}

#[derive(Debug, Default)]
pub struct Decoded {
    pub text: String,
    /// Its columns were counted in bytes, two for a kanji.
    pub double_width: bool,
    /// A line whose characters had to be guessed, and what settles it.
    pub doubt: Option<(u32, String)>,
}

/// Returns `None` for a binary file.
pub fn decode(mut bytes: Vec<u8>, encoding: &Encoding) -> Option<Decoded> {
    let mut decoded = if let Some(wide) = utf16_of(&bytes) {
        plain(wide.decode(&bytes).0.into_owned())
    } else if is_ebcdic(&bytes) {
        from_ebcdic(&bytes, encoding)
    } else {
        bytes.truncate(bytes.iter().rposition(|byte| !matches!(byte, 0 | 0x1a)).map_or(0, |last| last + 1));
        if memchr::memchr(ESCAPE, &bytes).is_some() {
            bytes = without_colours(&bytes);
        }
        if is_binary(&bytes) {
            return None;
        }
        String::from_utf8(bytes).map_or_else(|error| from_legacy(error.as_bytes(), encoding), plain)
    };
    decoded.text = with_line_feeds(decoded.text);
    Some(decoded)
}

/// Text that was copied from a terminal keeps the codes that coloured it.
fn without_colours(bytes: &[u8]) -> Vec<u8> {
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*[mK]").expect("a valid pattern"));
    COLOUR.replace_all(bytes, b"").into_owned()
}

fn plain(text: String) -> Decoded {
    Decoded { text, ..Decoded::default() }
}

fn from_legacy(bytes: &[u8], encoding: &Encoding) -> Decoded {
    let chosen = if let Encoding::Other(chosen) = encoding { *chosen } else { guess(bytes) };
    let double_width = !chosen.is_single_byte() && chosen != UTF_8;
    Decoded { text: chosen.decode(bytes).0.into_owned(), double_width, doubt: None }
}

/// A few control bytes may stand in the literals of a source file.
fn is_binary(bytes: &[u8]) -> bool {
    let controls = count(bytes, |byte| (*byte < b' ') & !matches!(byte, b'\t' | b'\n' | 0x0c | b'\r'));
    controls * 50 > sample(bytes).len().max(100)
}

fn is_ebcdic(bytes: &[u8]) -> bool {
    let spaces = count(bytes, |byte| *byte == 0x40);
    spaces > count(bytes, |byte| *byte == b' ') * 4
        && count(bytes, |byte| *byte > 0x80) * 100 > sample(bytes).len()
        && spaces * 25 > sample(bytes).len()
        && count(bytes, |byte| *byte < 0x40 && !matches!(byte, 0x05 | 0x0a | 0x0d | 0x15 | 0x25)) * 50
            < sample(bytes).len().max(100)
}

/// In the sample. Sums of one byte are added many at a time.
fn count(bytes: &[u8], test: impl Fn(&u8) -> bool) -> usize {
    let runs = sample(bytes).chunks(u8::MAX.into());
    runs.map(|run| usize::from(run.iter().map(|byte| u8::from(test(byte))).sum::<u8>())).sum()
}

fn from_ebcdic(bytes: &[u8], encoding: &Encoding) -> Decoded {
    let bytes = &bytes[..bytes.iter().rposition(|byte| !matches!(byte, 0 | 0x1a | 0x3f)).map_or(0, |last| last + 1)];
    let (page, doubtful) = match encoding {
        Encoding::Ebcdic(page) => ((**page).clone(), None),
        _ => guess_page(bytes),
    };
    // In bare records, a byte that looks like a line end is part of a literal.
    let line_ends = bytes.iter().filter(|byte| matches!(byte, 0x0a | 0x0d | 0x15 | 0x25)).count();
    let length = record_length(bytes.iter().map(|&byte| page.character(byte)));
    let is_bare = line_ends == 0 || (bytes.len().is_multiple_of(length) && line_ends * CARD * 4 < bytes.len());
    let convert = |bytes: &[u8]| -> String {
        if !is_bare {
            return bytes.iter().map(|&byte| if byte == 0x0a { '\n' } else { page.character(byte) }).collect();
        }
        let record = |record: &[u8]| record.iter().map(|&byte| page.character(byte.max(0x40))).collect::<String>();
        bytes.chunks(length).map(record).collect::<Vec<_>>().join("\n")
    };
    let doubt = doubtful.map(|at| {
        let message = format!(
            "EBCDIC code pages differ on this line, and {} was taken; set source.encoding (such as \"ibm-277\") to settle it",
            page.number
        );
        (with_line_feeds(convert(&bytes[..=at])).lines().count().max(1) as u32, message)
    });
    Decoded { text: convert(bytes), double_width: false, doubt }
}

/// What IEBPTPCH punches has a control character before each card.
fn record_length(text: impl Iterator<Item = char>) -> usize {
    CARD + usize::from(text.skip(1).take(11).eq("MEMBER NAME".chars()))
}

/// The page under which the bytes that vary between pages read most like text, and the first such byte.
fn guess_page(bytes: &[u8]) -> (Page, Option<usize>) {
    static PAGES: LazyLock<Vec<Page>> = LazyLock::new(|| Page::all().collect());
    let usual = &PAGES[0];
    let varies: [bool; 256] =
        std::array::from_fn(|byte| PAGES.iter().any(|page| page.character(byte as u8) != usual.character(byte as u8)));
    let places: Vec<usize> = (0..bytes.len()).filter(|&at| varies[usize::from(bytes[at])]).take(SAMPLE).collect();
    let score = |page: &Page| -> i64 {
        let near = |at: Option<usize>| at.and_then(|at| bytes.get(at)).map_or(' ', |&byte| page.character(byte));
        places.iter().map(|&at| likelihood(near(at.checked_sub(1)), near(Some(at)), near(Some(at + 1)))).sum()
    };
    let best = PAGES.iter().rev().max_by_key(|page| score(page)).unwrap_or(usual);
    // The double quote moves only in pages that are rare, and the signs of names and pictures read well as they are.
    let is_plain =
        |at: usize| best.number == usual.number && matches!(usual.character(bytes[at]), '"' | '$' | '#' | '@');
    let in_word = |at: usize| {
        [at.saturating_sub(1), at + 1]
            .iter()
            .all(|&near| bytes.get(near).is_some_and(|&byte| usual.character(byte).is_alphabetic()))
    };
    (best.clone(), places.into_iter().find(|&at| !is_plain(at) || (in_word(at) && usual.character(bytes[at]) != '"')))
}

/// How well a character fits between its neighbours.
fn likelihood(before: char, character: char, after: char) -> i64 {
    let letters = [before, after].iter().filter(|near| near.is_ascii_alphabetic()).count() as i64;
    let breaks_case = (character.is_lowercase() && before.is_uppercase() && after.is_uppercase())
        || (character.is_uppercase() && before.is_lowercase());
    match character {
        '"' => 3,
        // These seldom end a word, as the å and the é of other pages often do.
        'ä' | 'ö' | 'ü' if letters == 1 && before.is_alphabetic() => 0,
        _ if character.is_alphabetic() && breaks_case => -1,
        'é' | 'è' | 'ä' | 'ö' | 'ü' | 'å' | 'ø' | 'æ' | 'Ä' | 'Ö' | 'Ü' | 'Å' | 'Ø' | 'Æ' => {
            2 * letters - 1
        }
        _ if character.is_alphabetic() => letters - 1,
        '$' | '#' | '@' | '!' | '|' | '[' | ']' | '€' => i64::from(letters < 2),
        _ => i64::from(character.is_ascii()) - letters,
    }
}

fn with_line_feeds(mut text: String) -> String {
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    if memchr::memchr2(b'\r', 0x1a, text.as_bytes()).is_some() {
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n").replace('\u{1a}', "");
    }
    if text.is_ascii() && text.contains('\n') {
        return text;
    }
    if !text.contains('\n') {
        text = text.replace('\u{85}', "\n");
    }
    let characters: Vec<char> = if text.contains('\n') { Vec::new() } else { text.chars().collect() };
    let length = record_length(text.chars());
    let is_padded = || {
        characters.chunks(length).filter(|record| record.windows(3).any(|run| run == [' '; 3])).count() * CARD * 2
            > characters.len()
    };
    if characters.len() > CARD && characters.len().is_multiple_of(length) && is_padded() {
        return characters.chunks(length).flat_map(|record| record.iter().chain(&['\n'])).collect();
    }
    text
}
