//! Names as words. A wrong word is worse than an abbreviation, so what nothing explains keeps its spelling.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use shallflow_model::{NameKind, Result, Text};

use super::lists::{expansion, is_inflected, is_word, lower_case, parts, senses};
use super::recent::Recent;
use super::terms::read_terms;
use super::vocabulary::Vocabulary;
use super::whole_names::WholeNames;

/// Prefixes that say where a field is stored, not what it holds.
const STORAGE_PREFIXES: [&str; 17] =
    ["ws", "w", "wk", "wrk", "wa", "ww", "wss", "ls", "lk", "lnk", "l", "fd", "sd", "hv", "m", "lit", "const"];
/// Endings that say only that a name belongs to a paragraph.
const PARAGRAPH_SUFFIXES: [&str; 6] = ["para", "paragraph", "rtn", "routine", "section", "sect"];
/// As the words of a glossary's term, this leaves the term out of every name.
const DROPPED: &str = "-";
/// Any word of this length is recognised where it is run together with others.
const MIN_PIECE: usize = 4;
/// The shorter words that are, since they are seldom a chance syllable.
const SHORT_PIECES: [&str; 20] = [
    "add", "day", "end", "fee", "job", "key", "log", "map", "net", "new", "non", "old", "out", "pay", "row", "set",
    "sum", "tax", "get", "put",
];
/// These are recognised too, but never at the start.
const LATER_PIECES: [&str; 5] = ["id", "cd", "dt", "of", "no"];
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

/// Turns names into words.
#[derive(Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Glossary {
    /// By the name's parts in lower case, joined with hyphens. The words of a dropped term are empty.
    terms: FxHashMap<String, String>,
    whole_names: WholeNames,
    /// A model's names, when it has been asked for them.
    proposals: Option<WholeNames>,
    #[serde(skip)]
    recent: Recent<Arc<Reading>>,
}

/// By all that bears on its words, for the key of what is kept from run to run.
impl std::hash::Hash for Glossary {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        let Self { terms, whole_names, proposals, recent: _ } = self;
        (std::collections::BTreeMap::from_iter(terms), whole_names, proposals).hash(state);
    }
}

/// A name in words.
#[derive(Debug, Clone, Default)]
pub struct Reading {
    pub words: Vec<String>,
    /// The parts that nothing explains, in capitals.
    pub unknown: Vec<String>,
    /// The parts that only the program's own text explains, in capitals, with their words.
    pub guessed: Vec<(String, String)>,
    /// The storage prefix that was left out.
    pub prefix: Option<String>,
}

impl Glossary {
    /// The built-in abbreviations, and the user's glossary unless `path` is empty.
    pub fn load(path: &str) -> Result<Self> {
        Ok(Self::of(if path.is_empty() { Vec::new() } else { read_terms(path.as_ref())? }))
    }

    /// The same, over the rows of a model's glossary.
    pub fn load_over(path: &str, mut proposed: Vec<(String, String)>) -> Result<Self> {
        let proposals = Some(WholeNames::take_from(&mut proposed));
        if !path.is_empty() {
            proposed.extend(read_terms(path.as_ref())?);
        }
        Ok(Self { proposals, ..Self::of(proposed) })
    }

    pub fn takes_proposals(&self) -> bool {
        self.proposals.is_some()
    }

    /// The words for one thing that the file at `path` defines. A model's give way to any term of the user's.
    pub fn whole_name(&self, kind: NameKind, path: &str, name: &str) -> Option<&str> {
        let proposed = || {
            let words = self.proposals.as_ref()?.get(kind, path, name)?;
            let heeds = |(_, own): &(String, &str)| words.to_lowercase().contains(&own.to_lowercase());
            (!self.defines(name) && self.terms_in(name).iter().all(heeds)).then_some(words)
        };
        self.whole_names.get(kind, path, name).or_else(proposed).filter(|words| *words != DROPPED)
    }

    /// Whether a row has settled what it is called, if only by leaving it as it is.
    pub fn settles(&self, kind: NameKind, path: &str, name: &str) -> bool {
        let mut layers = self.proposals.iter().chain([&self.whole_names]);
        self.defines(name) || layers.any(|rows| rows.get(kind, path, name).is_some())
    }

    /// The user's terms that are parts of a name, with their words.
    pub fn terms_in(&self, name: &str) -> Vec<(String, &str)> {
        let all = if self.terms.is_empty() { Vec::new() } else { parts(name) };
        let runs = (1..=all.len()).flat_map(|length| all.windows(length)).map(|run| run.join("-"));
        let known = runs.filter_map(|run| Some((run.to_uppercase(), self.terms.get(&run)?.as_str())));
        known.filter(|(_, words)| !words.is_empty()).collect()
    }

    fn of(mut terms: Vec<(String, String)>) -> Self {
        let whole_names = WholeNames::take_from(&mut terms);
        let term = |(name, words): (String, String)| {
            (parts(&name).join("-"), if words == DROPPED { String::new() } else { words })
        };
        Self { terms: terms.into_iter().map(term).collect(), whole_names, ..Self::default() }
    }

    /// `WS-ACCT-BAL` or `acctBal` as "account balance".
    pub fn words(&self, name: &str) -> Text {
        self.read(name).words.join(" ").into()
    }

    /// `2000-CHECK-WDR` as "check withdrawal".
    pub fn title(&self, name: &str) -> Text {
        self.title_in(name, &Vocabulary::default())
    }

    /// The same, with what one program bears out.
    pub fn title_in(&self, name: &str, vocabulary: &Vocabulary) -> Text {
        let mut all = parts(name);
        // The letter of `A-GAIN` numbers nothing.
        if all.len() == 2 && all[0].len() == 1 && is_word(&all.concat()) {
            all = vec![all.concat()];
        }
        let is_numbering = |part: &&String| part.chars().all(|c| c.is_ascii_digit() || part.starts_with(c));
        // `AB100-` and `1500-A-` number a paragraph as `100-` does.
        let lettered = matches!(all.as_slice(), [letters, digits, _, ..] if letters.len() <= 2 && digits.len() > 1 && is_numbering(&digits));
        let skipped = usize::from(lettered) + all.iter().skip(usize::from(lettered)).take_while(is_numbering).count();
        let named = match &all[skipped..] {
            [named @ .., last] if !named.is_empty() && PARAGRAPH_SUFFIXES.contains(&last.as_str()) => named,
            named => named,
        };
        let title = self.term(&all).cloned();
        let title = title.unwrap_or_else(|| self.expand(named, vocabulary).words.join(" "));
        match title.strip_prefix("lookup ") {
            _ if title.is_empty() => name.into(),
            Some(what) => format!("look up {what}").into(),
            None => title.into(),
        }
    }

    fn term(&self, parts: &[String]) -> Option<&String> {
        if self.terms.is_empty() { None } else { self.terms.get(&parts.join("-")) }
    }

    /// Whether the user's glossary has this very name.
    pub fn defines(&self, name: &str) -> bool {
        self.own_words(name).is_some()
    }

    fn own_words(&self, name: &str) -> Option<&String> {
        if self.terms.is_empty() { None } else { self.term(&parts(name)).filter(|words| !words.is_empty()) }
    }

    /// Whether a part of a name is in no list at all, so that to leave it out loses no word.
    pub fn is_meaningless(&self, part: &str) -> bool {
        let part = &*lower_case(part);
        let is_letter = part.len() == 1 && part.as_bytes()[0].is_ascii_alphabetic() && !self.terms.contains_key(part);
        is_letter || senses(part).is_empty() && !self.read(part).unknown.is_empty()
    }

    pub fn read(&self, name: &str) -> Arc<Reading> {
        self.recent.get_or(name, || self.read_anew(name, &Vocabulary::default()).into())
    }

    /// The same, with what one program bears out.
    pub fn read_in(&self, name: &str, vocabulary: &Vocabulary) -> Arc<Reading> {
        let plain = self.read(name);
        let is_helped =
            !vocabulary.is_empty() && plain.unknown.iter().any(|part| vocabulary.meaning(&lower_case(part)).is_some());
        if is_helped { self.read_anew(name, vocabulary).into() } else { plain }
    }

    fn read_anew(&self, name: &str, vocabulary: &Vocabulary) -> Reading {
        if let Some(words) = self.own_words(name) {
            return Reading { words: vec![words.clone()], ..Reading::default() };
        }
        let all = match name.bytes().any(|letter| letter.is_ascii_digit()) {
            true => name.split(['-', '_']).flat_map(|piece| self.parts_or_code(piece)).collect(),
            false => parts(name),
        };
        let is_prefix = |part: &&String| STORAGE_PREFIXES.contains(&part.as_str()) && !self.terms.contains_key(*part);
        let mut skipped = all.iter().take_while(is_prefix).count();
        skipped += all[skipped..]
            .iter()
            .take_while(|part| skipped > 0 && part.bytes().all(|digit| digit.is_ascii_digit()))
            .count();
        let (prefix, named) = all.split_at(if skipped < all.len() { skipped } else { 0 });
        let mut reading = self.expand(named, vocabulary);
        // In the name of a field, `A` is far more often a letter than an article.
        for at in (0..reading.words.len()).filter(|_| !name.contains(' ')) {
            let is_article = at > 0 && matches!(&*reading.words[at - 1], "not" | "is" | "as" | "has");
            if reading.words[at] == "a" && !is_article {
                reading.words[at] = "A".to_owned();
            }
        }
        reading.prefix = (!prefix.is_empty()).then(|| prefix.concat().to_uppercase());
        if reading.words.is_empty() {
            reading.words.push(name.to_owned());
        }
        reading
    }

    /// A piece such as `MBX3A` is a code that the reader must know by sight, so it is not cut at its digits.
    fn parts_or_code(&self, piece: &str) -> Vec<String> {
        let all = parts(piece);
        let is_explained = |part: &String| {
            part.as_bytes()[0].is_ascii_digit()
                || part != "a" && self.meaning(part).is_some()
                || self.run_together(part).is_some()
        };
        let is_words = all.len() < 2
            || piece.contains(char::is_lowercase)
            || all.len() == 2 && STORAGE_PREFIXES.contains(&all[0].as_str())
            || all.iter().all(is_explained)
            || self.longest_term(&all).is_some();
        if is_words { all } else { vec![all.concat()] }
    }

    fn expand(&self, all: &[String], vocabulary: &Vocabulary) -> Reading {
        let (mut reading, mut at) = (Reading::default(), 0);
        while let Some(part) = all.get(at) {
            let (taken, words) =
                self.longest_term(&all[at..]).map(|(taken, words)| (taken, words.into())).unwrap_or_else(|| {
                    let listed = self.by_neighbours(all, at, &reading.words).or_else(|| self.meaning(part));
                    let known = listed.or_else(|| is_inflected(part).then_some(part)).map(Cow::Borrowed);
                    let known = known.or_else(|| self.run_together(part).map(Cow::Owned)).or_else(|| {
                        let words = vocabulary.meaning(part)?;
                        reading.guessed.extend((words != part).then(|| (part.to_uppercase(), words.to_owned())));
                        Some(words.into())
                    });
                    (1, known.unwrap_or_else(|| unexplained(part, &mut reading.unknown).into()))
                });
            for word in words.split_whitespace() {
                // `ACCT-ACCT-ID` is the account ID.
                if reading.words.last().is_none_or(|last| last != word || word.as_bytes()[0].is_ascii_digit()) {
                    reading.words.push(word.to_owned());
                }
            }
            at += taken;
        }
        reading
    }

    /// An abbreviation that is clear only from the words beside it.
    fn by_neighbours(&self, all: &[String], at: usize, before: &[String]) -> Option<&'static str> {
        let (part, last) = (all[at].as_str(), before.last().map(String::as_str));
        if self.terms.contains_key(part) {
            return None;
        }
        if part == "no" {
            let is_count = all.get(at + 1).is_some_and(|next| next == "of");
            return (is_count || at + 1 == all.len() && NUMBERED.contains(&last?)).then_some("number");
        }
        if matches!(part, "num" | "nbr") && before.is_empty() {
            let counted = self.meaning(all.get(at + 1)?).unwrap_or(&all[at + 1]);
            let is_plural = counted.ends_with('s') && !counted.ends_with("ss") && is_inflected(counted);
            return is_plural.then_some("number of");
        }
        if part == "comm" {
            return (all.get(at + 1)? == "area").then_some("communication");
        }
        if part != "exp" && senses(part).is_empty() {
            return None;
        }
        let previous: Vec<&str> = all[..at].last().map(String::as_str).into_iter().chain(last).collect();
        let next = all.get(at + 1).map(String::as_str);
        let next: Vec<&str> = next.into_iter().chain(next.and_then(|next| self.meaning(next))).collect();
        if part == "exp" {
            return next
                .iter()
                .any(|word| matches!(*word, "date" | "year" | "month" | "mon" | "day"))
                .then_some("expiry");
        }
        senses(part).iter().find(|sense| sense.is_settled_by(&previous, &next)).map(|sense| sense.words)
    }

    /// The longest run of several parts that is a term, as `DB` and `2` are.
    fn longest_term(&self, parts: &[String]) -> Option<(usize, &str)> {
        let lengths = (2..=parts.len()).rev().filter(|_| !self.terms.is_empty());
        let mut own = lengths.filter_map(|length| Some((length, self.term(&parts[..length])?.as_str())));
        own.next().or_else(|| match parts {
            [letters, digits, ..] if digits.as_bytes()[0].is_ascii_digit() => {
                expansion(&[&**letters, digits].concat()).map(|words| (2, words))
            }
            _ => None,
        })
    }

    pub(super) fn meaning<'a>(&'a self, part: &'a str) -> Option<&'a str> {
        self.terms.get(part).map(String::as_str).or_else(|| expansion(part)).or_else(|| is_word(part).then_some(part))
    }

    /// `custname` as "customer name", when it splits into known pieces.
    fn run_together(&self, part: &str) -> Option<String> {
        // Among many short pieces, some split can be found for any word.
        let most = if (5..=MAX_RUN_TOGETHER).contains(&part.len()) { (part.len() / 3).clamp(2, 4) } else { 0 };
        self.pieces(part, most, true).map(|pieces| pieces.join(" "))
    }

    fn pieces<'a>(&'a self, part: &'a str, most: usize, is_first: bool) -> Option<Vec<&'a str>> {
        let piece = |text: &'a str| {
            let is_telling = text.len() >= MIN_PIECE
                || text.len() + 1 == MIN_PIECE && (!is_word(text) || SHORT_PIECES.contains(&text))
                || !is_first && LATER_PIECES.contains(&text);
            is_telling.then(|| self.meaning(text)).flatten()
        };
        let ends = (2..=part.len()).rev().filter(|end| most > 0 && part.is_char_boundary(*end));
        ends.into_iter().find_map(|end| {
            let (first, rest) = (piece(&part[..end])?, &part[end..]);
            // Two short words are more often one word that no list has.
            let is_chance = matches!(rest, "no" | "of") && is_word(&part[..end]) && !NUMBERED.contains(&first)
                || part.len() < 2 * MIN_PIECE - 1 && is_word(&part[..end]) && is_word(rest) && rest.len() > 2;
            let rest = match rest {
                "" => Vec::new(),
                "no" if NUMBERED.contains(&first) => vec!["number"],
                _ => self.pieces(rest, most - 1, false)?,
            };
            (!is_chance).then(|| [first].into_iter().chain(rest).collect())
        })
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
    let is_spoken = letters > 4 && letters == part.chars().count() && vowels * 4 > letters && !starts_oddly;
    if is_spoken { part.to_owned() } else { capitals }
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
            ("PAPER-A4", "paper A4"),
            ("PART-A-AMT", "part A amount"),
            ("NOT-A-NUMBER", "not a number"),
            ("NO-OF-LOANS", "number of loans"),
            ("WS-NUM-RECS-READ", "number of records read"),
            ("NUM-STATUS", "number status"),
            ("COMM-AREA", "communication area"),
            ("TS-QUEUE", "TS queue"),
            ("POSTED-TS", "posted timestamp"),
            ("T-GT-XYZ", "T GT XYZ"),
        ] {
            assert_eq!(&*glossary.words(name), words);
        }
        assert_eq!(glossary.read("W01-MONTANT-TTC").unknown, ["MONTANT", "TTC"]);
    }

    #[test]
    fn an_ambiguous_abbreviation_needs_a_neighbour_that_settles_it() {
        let glossary = Glossary::default();
        for (name, words) in [
            ("WS-SS-PAYMENT", "SS payment"),
            ("OXYGEN-LTR", "oxygen LTR"),
            ("WARD-REV", "ward REV"),
            ("TIME-MM-SS", "time minute second"),
            ("ACCT-CURR-BAL", "account current balance"),
            ("CURR-CD", "currency code"),
            ("PAY-CURR", "pay CURR"),
            ("MIN-BAL", "minimum balance"),
            ("CALL-MIN", "call MIN"),
            ("AGE-LT-18", "age less than 18"),
        ] {
            assert_eq!(&*glossary.words(name), words);
        }
    }

    #[test]
    fn a_word_is_not_cut_into_pieces_by_chance() {
        let glossary = Glossary::default();
        for word in ["retour", "partage", "courtage", "mandate", "constat", "domino", "candidate", "betrag"] {
            assert_eq!(glossary.words(word).to_lowercase(), word);
        }
    }

    #[test]
    fn a_glossary_can_drop_a_prefix() {
        let glossary = Glossary::of(vec![("CUST-".into(), "-".into()), ("XY-AB".into(), "-".into())]);
        assert_eq!(&*glossary.words("CUST-FIRST-NAME"), "first name");
        assert_eq!(&*glossary.words("XY-AB-AMT"), "amount");
        assert_eq!(&*glossary.words("CUST"), "CUST");
    }

    #[test]
    fn titles_lose_their_numbering() {
        let glossary = Glossary::default();
        for name in ["2000-CHECK-WDR", "B100-CHECK-WDR", "1500-A-CHECK-WDR-PARA", "checkWithdrawal"] {
            assert_eq!(&*glossary.title(name), "check withdrawal");
        }
        assert_eq!(&*glossary.title("0100"), "0100");
        assert_eq!(&*glossary.title("A-GAIN"), "again");
    }
}
