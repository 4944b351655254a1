//! Names as words.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_model::{Result, Text};

use super::recent::Recent;
use super::terms::read_terms;

/// Prefixes that say where a field is stored, not what it holds.
const STORAGE_PREFIXES: [&str; 17] =
    ["ws", "w", "wk", "wrk", "wa", "ww", "wss", "ls", "lk", "lnk", "l", "fd", "sd", "hv", "m", "lit", "const"];
/// Endings that say only that a name belongs to a paragraph.
const PARAGRAPH_SUFFIXES: [&str; 6] = ["para", "paragraph", "rtn", "routine", "section", "sect"];
/// A word that is run together with others is recognised from this length.
const MIN_PIECE: usize = 3;
const SHORT_PIECES: [&str; 6] = ["id", "cd", "dt", "of", "no", "is"];
/// These mean what the built-in list says only beside a word that is known.
const NEED_COMPANY: [&str; 14] = ["cr", "dr", "gt", "lt", "eq", "hi", "ht", "op", "ph", "pg", "fb", "gl", "tx", "dir"];
const MAX_RUN_TOGETHER: usize = 24;
/// After these, `NO` is a number rather than an answer.
const NUMBERED: [&str; 22] = [
    "account",
    "batch",
    "branch",
    "card",
    "cheque",
    "claim",
    "client",
    "contract",
    "customer",
    "department",
    "employee",
    "house",
    "invoice",
    "item",
    "line",
    "member",
    "order",
    "page",
    "part",
    "phone",
    "policy",
    "sequence",
];

static ABBREVIATIONS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    include_str!("../../../config/abbreviations.csv").lines().skip(1).filter_map(|row| row.split_once(',')).collect()
});
static VERBS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| word_list(include_str!("../../../config/verbs.txt")));
static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| word_list(include_str!("../../../config/words.txt")));

fn word_list(text: &'static str) -> FxHashSet<&'static str> {
    text.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect()
}

pub fn is_verb(word: &str) -> bool {
    VERBS.contains(word)
}

/// Turns names into words.
#[derive(Debug, Default)]
pub struct Glossary {
    /// By the name's parts in lower case, joined with hyphens.
    terms: FxHashMap<String, String>,
    recent: Recent<Reading>,
}

/// A name in words, and the parts of it that nothing explains.
#[derive(Debug, Clone)]
pub struct Reading {
    pub words: Vec<String>,
    pub unknown: Vec<String>,
}

impl Glossary {
    /// The built-in abbreviations, and the user's glossary unless `path` is empty.
    pub fn load(path: &str) -> Result<Self> {
        let terms = if path.is_empty() { Vec::new() } else { read_terms(path.as_ref())? };
        Ok(Self {
            terms: terms.into_iter().map(|(name, words)| (parts(&name).join("-"), words)).collect(),
            ..Self::default()
        })
    }

    /// `WS-ACCT-BAL` or `acctBal` as "account balance".
    pub fn words(&self, name: &str) -> Text {
        self.read(name).words.join(" ").into()
    }

    /// `2000-CHECK-WDR` as "check withdrawal".
    pub fn title(&self, name: &str) -> Text {
        let all = parts(name);
        let is_numbering = |part: &&String| part.chars().all(|c| c.is_ascii_digit() || part.starts_with(c));
        // `AB100-` and `1500-A-` number a paragraph as `100-` does.
        let lettered = matches!(all.as_slice(), [letters, digits, _, ..] if letters.len() <= 2 && digits.len() > 1 && is_numbering(&digits));
        let skipped = usize::from(lettered) + all.iter().skip(usize::from(lettered)).take_while(is_numbering).count();
        let named = match &all[skipped..] {
            [] => return name.into(),
            [named @ .., last] if !named.is_empty() && PARAGRAPH_SUFFIXES.contains(&last.as_str()) => named,
            named => named,
        };
        let title = self.terms.get(&all.join("-")).cloned().unwrap_or_else(|| self.expand(named).words.join(" "));
        title.strip_prefix("lookup ").map_or_else(|| title.as_str().into(), |what| format!("look up {what}").into())
    }

    /// Whether the user's glossary has this very name.
    pub fn defines(&self, name: &str) -> bool {
        !self.terms.is_empty() && self.terms.contains_key(&parts(name).join("-"))
    }

    pub fn read(&self, name: &str) -> Reading {
        self.recent.get_or(name, || self.read_anew(name))
    }

    fn read_anew(&self, name: &str) -> Reading {
        let all = parts(name);
        if let Some(words) = self.terms.get(&all.join("-")) {
            return Reading { words: vec![words.clone()], unknown: Vec::new() };
        }
        let has_digits = name.contains(|letter: char| letter.is_ascii_digit());
        let all =
            if has_digits { name.split(['-', '_']).flat_map(|piece| self.parts_or_code(piece)).collect() } else { all };
        let is_prefix = |part: &&String| STORAGE_PREFIXES.contains(&part.as_str()) && !self.terms.contains_key(*part);
        let mut skipped = all.iter().take_while(is_prefix).count();
        skipped += all[skipped..]
            .iter()
            .take_while(|part| skipped > 0 && part.bytes().all(|digit| digit.is_ascii_digit()))
            .count();
        let mut reading = self.expand(if skipped < all.len() { &all[skipped..] } else { &all });
        if reading.words.is_empty() {
            reading.words.push(name.to_owned());
        }
        reading
    }

    /// A piece such as `MBX3A` is a code that the reader must know by sight, so it is not cut at its digits.
    fn parts_or_code(&self, piece: &str) -> Vec<String> {
        let all = parts(piece);
        let is_explained = |part: &String| {
            part.as_bytes()[0].is_ascii_digit() || self.meaning(part).is_some() || self.run_together(part).is_some()
        };
        let is_words = all.len() < 2
            || piece.contains(char::is_lowercase)
            || all.len() == 2 && STORAGE_PREFIXES.contains(&all[0].as_str())
            || all.iter().all(is_explained)
            || self.longest_term(&all).is_some();
        if is_words { all } else { vec![all.concat()] }
    }

    fn expand(&self, mut parts: &[String]) -> Reading {
        let mut reading = Reading { words: Vec::new(), unknown: Vec::new() };
        while let Some(part) = parts.first() {
            let (taken, words) =
                self.longest_term(parts).or_else(|| self.by_neighbours(parts, &reading.words)).unwrap_or_else(|| {
                    let neighbours = reading.words.last().into_iter().chain(parts.get(1));
                    let words = self.meaning(part).filter(|_| self.is_clear(part, neighbours));
                    let words =
                        words.map(str::to_owned).or_else(|| self.run_together(part).filter(|_| part.len() > MIN_PIECE));
                    let words = words.or_else(|| self.with_known_end(part, &mut reading.unknown));
                    (1, words.unwrap_or_else(|| unexplained(part, &mut reading.unknown)))
                });
            for word in words.split_whitespace() {
                // `ACCT-ACCT-ID` is the account ID.
                if reading.words.last().is_none_or(|last| last != word || word.as_bytes()[0].is_ascii_digit()) {
                    reading.words.push(word.to_owned());
                }
            }
            parts = &parts[taken..];
        }
        reading
    }

    fn is_clear<'a>(&self, part: &str, mut neighbours: impl Iterator<Item = &'a String>) -> bool {
        !NEED_COMPANY.contains(&part)
            || self.terms.contains_key(part)
            || neighbours.any(|word| self.meaning(&word.to_lowercase()).is_some())
    }

    /// An abbreviation that is clear only from the words beside it.
    fn by_neighbours(&self, parts: &[String], before: &[String]) -> Option<(usize, String)> {
        let (previous, next) = (before.last().map(String::as_str), parts.get(1).and_then(|next| self.meaning(next)));
        let words = match (parts[0].as_str(), previous, next) {
            (part, ..) if self.terms.contains_key(part) => return None,
            ("no", Some(noun), _) if parts.len() == 1 && NUMBERED.contains(&noun) => "number",
            ("exp", _, Some("date" | "year" | "month" | "day")) => "expiry",
            ("mm" | "min", Some("hour" | "time"), _) => "minute",
            _ => return None,
        };
        Some((1, words.to_owned()))
    }

    /// The longest run of several parts that is a term, as `DB` and `2` are.
    fn longest_term(&self, parts: &[String]) -> Option<(usize, String)> {
        if let [letters, digits, ..] = parts
            && digits.as_bytes()[0].is_ascii_digit()
            && let Some(words) = ABBREVIATIONS.get(format!("{letters}{digits}").as_str())
        {
            return Some((2, (*words).to_owned()));
        }
        let lengths = (2..=parts.len()).rev().filter(|_| !self.terms.is_empty());
        lengths.into_iter().find_map(|length| Some((length, self.terms.get(&parts[..length].join("-"))?.clone())))
    }

    fn meaning<'a>(&'a self, part: &'a str) -> Option<&'a str> {
        let known = || ABBREVIATIONS.get(part).copied().or((WORDS.contains(part) || is_verb(part)).then_some(part));
        self.terms.get(part).map(String::as_str).or_else(known)
    }

    /// `custname` as "customer name", when it splits into known pieces.
    fn run_together(&self, part: &str) -> Option<String> {
        // Among many short pieces, some split can be found for any word.
        let pieces = self.pieces(part, (part.len() / 3).min(4)).filter(|_| part.len() <= MAX_RUN_TOGETHER)?;
        Some(pieces.join(" "))
    }

    fn pieces<'a>(&'a self, part: &'a str, most: usize) -> Option<Vec<&'a str>> {
        let piece =
            |text: &'a str| self.meaning(text).filter(|_| text.len() >= MIN_PIECE || SHORT_PIECES.contains(&text));
        let ends = (2..=part.len().min(MAX_RUN_TOGETHER)).rev().filter(|end| most > 0 && part.is_char_boundary(*end));
        ends.into_iter().find_map(|end| {
            let first = piece(&part[..end])?;
            let rest = if end == part.len() { Vec::new() } else { self.pieces(&part[end..], most - 1)? };
            // Two short pieces are more often one word that no list has.
            let is_chance = part.len() <= 2 * MIN_PIECE
                && first.len() == end
                && rest.first().is_some_and(|next| next.len() <= MIN_PIECE && *next != "ID");
            (!is_chance).then(|| [first].into_iter().chain(rest).collect())
        })
    }

    /// `xyzacct` as "XYZ account": a long abbreviation is seldom the end of a word.
    fn with_known_end(&self, part: &str, unknown: &mut Vec<String>) -> Option<String> {
        let mut starts = (2..part.len().saturating_sub(MIN_PIECE)).filter(|start| part.is_char_boundary(*start));
        let is_telling =
            |end: &str| ABBREVIATIONS.contains_key(end) || matches!(end, "file" | "name" | "date" | "flag" | "code");
        let start = starts.find(|start| is_telling(&part[*start..]) && *start <= 5)?;
        let first = part[..start].to_uppercase();
        unknown.push(first.clone());
        Some(format!("{first} {}", self.meaning(&part[start..])?))
    }
}

/// What looks like an abbreviation stays in capitals, so that nobody takes it for a word.
fn unexplained(part: &str, unknown: &mut Vec<String>) -> String {
    let letters = part.chars().filter(|letter| letter.is_alphabetic()).count();
    let vowels = part.chars().filter(|letter| "aeiouy".contains(*letter) || !letter.is_ascii()).count();
    let starts_oddly =
        part.len() > 2 && !part.bytes().take(2).any(|letter| b"aeiouyhlrsw".contains(&letter) || letter > 127);
    let capitals = part.to_uppercase();
    if letters > 1 {
        unknown.push(capitals.clone());
    }
    let is_word = letters > 4 && letters == part.chars().count() && vowels * 4 > letters && !starts_oddly;
    if is_word { part.to_owned() } else { capitals }
}

/// A name's parts in lower case, split at punctuation, at digits and at a change of case.
fn parts(name: &str) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    let (mut previous, mut letters) = (' ', name.chars().peekable());
    while let Some(letter) = letters.next() {
        if letter.is_alphanumeric() {
            let starts_word = letter.is_uppercase()
                && (previous.is_lowercase() || letters.peek().is_some_and(|next| next.is_lowercase()));
            if !previous.is_alphanumeric() || starts_word || letter.is_numeric() != previous.is_numeric() {
                parts.push(String::new());
            }
            if let Some(part) = parts.last_mut() {
                part.extend(letter.to_lowercase());
            }
        }
        previous = letter;
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_become_words() {
        let glossary = Glossary::default();
        for (name, words) in [
            ("WS-MAX-OVERDRAFT", "maximum overdraft"),
            ("acctBal", "account balance"),
            ("CUSTNAME", "customer name"),
            ("W01-MONTANT-TTC", "montant TTC"),
            ("DB2-POLICYNUM", "Db2 policy number"),
            ("WS", "WS"),
            ("ADDR1", "address 1"),
            ("W-F800FRS", "F800FRS"),
            ("ZONE-MBAGE3", "zone MBAGE3"),
            ("CYC-CR", "cycle credit"),
            ("CR", "CR"),
            ("T-GT-XYZ", "T GT XYZ"),
        ] {
            assert_eq!(&*glossary.words(name), words);
        }
        assert_eq!(glossary.read("W01-MONTANT-TTC").unknown, ["MONTANT", "TTC"]);
    }

    #[test]
    fn titles_lose_their_numbering() {
        let glossary = Glossary::default();
        for name in ["2000-CHECK-WDR", "B100-CHECK-WDR", "1500-A-CHECK-WDR-PARA", "checkWithdrawal"] {
            assert_eq!(&*glossary.title(name), "check withdrawal");
        }
        assert_eq!(&*glossary.title("0100"), "0100");
    }
}
