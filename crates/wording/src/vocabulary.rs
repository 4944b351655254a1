//! What one program's own comments, literals and longer names say of its abbreviations.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::glossary::{Glossary, Reading};
use super::lists::{expansion, lower_case, senses};
use super::shortening::{MIN_LETTERS, initials, is_joint, is_known, is_within, run_together, stands_for};

/// A longer definition would be said again in every rule, where the abbreviation serves better.
const MAX_WORDS_DEFINED: usize = 2;
/// From this length an abbreviation fits few words by chance, and so needs no neighbour.
const MIN_ALONE: usize = 5;
/// Two initials fit by chance beside a common word, but seldom this often.
const MIN_SIGHTINGS: usize = 3;
/// The end of `MNLYSTMT` is an abbreviation from this length.
const MIN_KNOWN_END: usize = 4;
const DEFINING: [&str; 6] = [" = ", " is ", " means ", " stands for ", " - ", ": "];
const ARTICLES: [&str; 3] = ["a", "an", "the"];

/// By a part of a name in lower case: its words, or the part itself if the program uses it as a word.
#[derive(Debug, Default)]
pub struct Vocabulary(FxHashMap<String, String>);

/// A part beside which a word stands in a name.
#[derive(PartialEq)]
struct Wanted {
    part: String,
    /// How many of its letters are the abbreviation.
    letters: usize,
    /// The word comes after it.
    is_followed: bool,
}

type Word<'w> = Cow<'w, str>;

#[derive(Default)]
struct Search {
    /// By part, the words that were found in its place.
    found: FxHashMap<String, BTreeSet<String>>,
    /// By the word beside them, and then by their first letter.
    wanted: FxHashMap<String, FxHashMap<char, Vec<Wanted>>>,
    defined: BTreeMap<String, BTreeSet<String>>,
    /// By part, what stands in its place in the name of a field with the same value.
    copied: BTreeMap<String, BTreeSet<String>>,
    /// By part, the words of which it is the initials, with how often they stood beside its neighbour.
    spelled: BTreeMap<String, BTreeMap<String, usize>>,
    /// The parts that need no neighbour, by their first letter.
    long: FxHashMap<char, Vec<String>>,
    /// By such a part, the words that it fits anywhere.
    alone: BTreeMap<String, BTreeSet<String>>,
    /// The parts that a comment uses as they are, each with whether it does so in lower case.
    in_prose: FxHashMap<String, bool>,
}

impl Vocabulary {
    /// `used` are the names to explain, `names` all of the program's, and `prose` its comments and literals.
    /// Each of `copies` is a name, and the words for a field that it is copied to or from.
    pub fn new<'a>(
        glossary: &Glossary,
        used: impl Iterator<Item = &'a str>,
        names: impl Iterator<Item = &'a str>,
        prose: impl Iterator<Item = &'a str>,
        copies: impl Iterator<Item = (&'a str, String)>,
    ) -> Self {
        let mut search = Search::default();
        used.for_each(|name| search.want(glossary, name));
        if search.found.is_empty() {
            return Self::default();
        }
        for name in names {
            search.note(&words_of(&glossary.read(name)), true);
        }
        for (name, words) in copies {
            search.note_copy(&words_of(&glossary.read(name)), &Vec::from_iter(words.split(' ').map(lower_case)));
        }
        prose.for_each(|line| search.read_prose(line));
        Self(search.found.keys().filter_map(|part| Some((part.clone(), search.meaning(part)?))).collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn meaning(&self, part: &str) -> Option<&str> {
        self.0.get(part).map(String::as_str)
    }
}

impl Search {
    fn want(&mut self, glossary: &Glossary, name: &str) {
        let reading = glossary.read(name);
        for (at, word) in reading.words.iter().enumerate().filter(|_| !reading.unknown.is_empty()) {
            let is_plain = word.bytes().all(|it| it.is_ascii_alphabetic());
            if !is_plain || !reading.unknown.iter().any(|unknown| unknown.eq_ignore_ascii_case(word)) {
                continue;
            }
            let part = word.to_ascii_lowercase();
            let initial = char::from(part.as_bytes()[0]);
            let mut want = |word: &str, is_followed, letters| {
                // Any word may have a number beside it.
                if word.starts_with(char::is_alphabetic) {
                    let wanted = Wanted { part: part.clone(), letters, is_followed };
                    let known = self.wanted.entry(word.to_lowercase()).or_default().entry(initial).or_default();
                    known.extend(Some(wanted).filter(|wanted| !known.contains(wanted)));
                }
            };
            reading.words[..at].last().into_iter().for_each(|word| want(word, false, part.len()));
            reading.words.get(at + 1).into_iter().for_each(|word| want(word, true, part.len()));
            for start in MIN_LETTERS..=part.len().saturating_sub(MIN_KNOWN_END) {
                expansion(&part[start..]).into_iter().for_each(|end| want(end, true, start));
            }
            if self.found.insert(part.clone(), BTreeSet::new()).is_none() && part.len() >= MIN_ALONE {
                self.long.entry(initial).or_default().push(part);
            }
        }
    }

    fn note(&mut self, words: &[Word], is_name: bool) {
        for at in 0..words.len() {
            self.note_neighbour(words, at, is_name);
            self.note_alone(&words[at..], is_name);
        }
    }

    /// A word is borne out where it stands beside the same word as the abbreviation does. So are initials: "short stay
    /// payment" bears out `SS-PAYMENT`.
    fn note_neighbour(&mut self, words: &[Word], place: usize, is_name: bool) {
        let neighbour = &*words[place];
        let Some(by_initial) = self.wanted.get(neighbour) else { return };
        let wanted = |at: usize, is_followed: bool| {
            let all = words.get(at).and_then(|word| by_initial.get(&word.chars().next()?));
            all.map_or(&[][..], Vec::as_slice).iter().filter(move |wanted| wanted.is_followed == is_followed)
        };
        for (at, follows) in [(place.wrapping_sub(1), true), (place + 1, false)] {
            for Wanted { part, letters, .. } in wanted(at, follows) {
                let word = &*words[at];
                // What no list has is a word in a comment, but in a name it may be one more abbreviation.
                if stands_for(&part[..*letters], word) && (!is_name || is_known(word)) {
                    let words = if *letters < part.len() { format!("{word} {neighbour}") } else { word.to_owned() };
                    self.found.entry(part.clone()).or_default().insert(words);
                }
            }
        }
        for (at, follows) in [(place + 1, false), (place.wrapping_sub(2), true), (place.wrapping_sub(3), true)] {
            for Wanted { part, .. } in wanted(at, follows) {
                let run = initials(part, &words[at..]).filter(|run| !follows || at + run.len() == place);
                if let Some(run) = run.filter(|_| !is_joint(neighbour)) {
                    *self.spelled.entry(part.clone()).or_default().entry(run.join(" ")).or_default() += 1;
                }
            }
        }
    }

    /// "Relative weight" bears out `RELWT`, and "threshold" `THRESH`, wherever they stand.
    fn note_alone(&mut self, words: &[Word], is_name: bool) {
        let Some(parts) = words[0].chars().next().and_then(|initial| self.long.get(&initial)) else { return };
        // A run of several words gives a part at least two letters of each, and the first letter of its second.
        let second = words.get(1).and_then(|word| word.bytes().next());
        let may_lead = LazyCell::new(|| words[..2].iter().all(|word| !is_joint(word) && is_known(word)));
        let may_fit = |part: &&String| {
            words[0].starts_with(*part)
                || second.is_some_and(|initial| part.as_bytes()[2..part.len() - 1].contains(&initial)) && *may_lead
        };
        for part in parts.iter().filter(may_fit) {
            let is_borne_out = |run: &&[Word]| match run {
                [word] => word.starts_with(part) && stands_for(part, word) && (!is_name || is_known(word)),
                _ => run.iter().all(|word| is_known(word) && !is_joint(word)),
            };
            if let Some(run) = run_together(part, words, 2).map(|count| &words[..count]).filter(is_borne_out) {
                self.alone.entry(part.clone()).or_default().insert(run.join(" "));
            }
        }
    }

    /// `SCODE` is the sort code when it is given that. A short part must also have the same neighbour in both names.
    fn note_copy(&mut self, own: &[Word], other: &[Word]) {
        for (at, part) in own.iter().enumerate().filter(|(_, part)| self.found.contains_key(&***part)) {
            let run = (0..other.len()).find_map(|start| {
                let end = start + [2, 1].into_iter().find_map(|least| run_together(part, &other[start..], least))?;
                let is_same =
                    |mine: usize, theirs: usize| own.get(mine).is_some_and(|it| other.get(theirs) == Some(it));
                let is_placed = is_same(at.wrapping_sub(1), start.wrapping_sub(1)) || is_same(at + 1, end);
                let run = &other[start..end];
                let is_new = run.iter().all(|word| is_known(word) && !own.contains(word));
                let is_sense = senses(part).is_empty() || stands_for(part, &run.join(" "));
                ((is_placed || part.len() >= MIN_ALONE) && is_new && is_sense).then_some(run)
            });
            run.into_iter().for_each(|run| _ = self.copied.entry(part.to_string()).or_default().insert(run.join(" ")));
        }
    }

    fn read_prose(&mut self, line: &str) {
        let (lower, mut words) = (line.to_ascii_lowercase(), Vec::new());
        // A word with a hyphen in it is a name of the program's.
        for token in line.split_whitespace().map(|token| token.trim_matches(|mark: char| !mark.is_alphanumeric())) {
            let start = token.as_ptr().addr() - line.as_ptr().addr();
            let word = lower_case(if token.is_ascii() { &lower[start..start + token.len()] } else { token });
            if self.found.contains_key(&*word) {
                *self.in_prose.entry(word.to_string()).or_default() |= token == word;
                if token != word
                    && let Some(words) = definition(line, token)
                {
                    self.defined.entry(word.to_string()).or_default().insert(words);
                }
            }
            // Two words with a hyphen between them are still prose.
            match word.split_once('-').filter(|(first, second)| is_known(first) && is_known(second)) {
                Some((first, second)) => words.extend([first, second].map(|word| word.to_owned().into())),
                None => words.push(word),
            }
        }
        self.note(&words, false);
    }

    fn meaning(&self, part: &str) -> Option<String> {
        if let Some(sure) = self.defined.get(part).or(self.copied.get(part)) {
            return only(sure.iter());
        }
        let found = &self.found[part];
        let spelled = self.spelled.get(part).into_iter().flatten();
        let spelled = spelled.filter(|(_, seen)| part.len() >= MIN_LETTERS || **seen >= MIN_SIGHTINGS);
        let spelled = only(spelled.map(|(words, _)| words));
        let alone = self.alone.get(part).into_iter().flatten();
        match self.in_prose.get(part) {
            _ if !senses(part).is_empty() => only(found.iter().chain(&spelled)),
            Some(true) if part.len() >= MIN_ALONE => Some(part.to_owned()),
            // What the comments use as it is, such as BMI, is a term of the trade.
            Some(_) => spelled,
            None if found.is_empty() => spelled.or_else(|| only(alone)),
            None => only(found.iter()),
        }
    }
}

/// In lower case. A term of the user's may have several.
fn words_of(reading: &Reading) -> Vec<Word<'_>> {
    let mut words = Vec::with_capacity(reading.words.len());
    for word in &reading.words {
        match word.bytes().all(|letter| letter.is_ascii_lowercase()) {
            true => words.push(word.into()),
            false => words.extend(word.split(' ').map(lower_case)),
        }
    }
    words
}

/// The one word, if the others are no more than its plural.
fn only<'a>(mut words: impl Iterator<Item = &'a String>) -> Option<String> {
    let first = words.next()?;
    words.all(|other| other.strip_prefix(first.as_str()) == Some("s")).then(|| first.to_owned())
}

/// "SS is a short stay", "SS = short stay" or "short stay (SS)". The words must hold the abbreviation's letters.
fn definition(line: &str, abbreviation: &str) -> Option<String> {
    let short = abbreviation.to_lowercase();
    let plain = |text: &str| -> Vec<String> {
        let words = text.split_whitespace().map(str::to_lowercase);
        words.skip_while(|word| ARTICLES.contains(&word.as_str())).collect()
    };
    let fits = |words: &[String]| {
        let is_plain = words.iter().all(|word| word.chars().all(char::is_alphabetic));
        let initials: String = words.iter().filter_map(|word| word.chars().next()).collect();
        let is_fit = match words {
            [word] => short.len() >= MIN_LETTERS && word.len() > short.len() && is_within(&short, word),
            _ => initials == short,
        };
        (is_plain && is_fit).then(|| words.join(" "))
    };
    let (before, after) = line.match_indices(abbreviation).find_map(|(at, _)| {
        let (before, after) = (&line[..at], &line[at + abbreviation.len()..]);
        let is_joined = |letter: char| letter.is_alphanumeric() || letter == '-';
        (!before.ends_with(is_joined) && !after.starts_with(is_joined)).then_some((before, after))
    })?;
    if let Some(before) = before.strip_suffix('(').filter(|_| after.starts_with(')')) {
        let words = plain(before);
        return (1..=MAX_WORDS_DEFINED.min(words.len())).find_map(|count| fits(&words[words.len() - count..]));
    }
    let after = after.to_lowercase();
    let rest = DEFINING.iter().find_map(|joint| after.strip_prefix(joint))?;
    let words = plain(rest.split([',', '.', ';', '(', ')', '*']).next()?);
    // "PD is paid when..." defines nothing, so the words must end the clause or go on with "of".
    let words = words.split(|word| word == "of" || word == "and").next()?;
    fits(words).filter(|_| words.len() <= MAX_WORDS_DEFINED)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(name: &str, others: &[&str], prose: &[&str]) -> String {
        borne_out(name, others, prose, &[])
    }

    fn borne_out(name: &str, others: &[&str], prose: &[&str], copies: &[&str]) -> String {
        let (glossary, copies) = (Glossary::default(), copies.iter().map(|words| (name, (*words).to_owned())));
        let (others, prose) = (others.iter().copied(), prose.iter().copied());
        let vocabulary = Vocabulary::new(&glossary, [name].into_iter(), others, prose, copies);
        glossary.read_in(name, &vocabulary).words.join(" ")
    }

    #[test]
    fn initials_need_their_neighbour_and_two_of_them_need_it_often() {
        let line = "Works out the short-stay payment.";
        assert_eq!(words("SX-PAYMENT", &[], &[line; 3]), "SX payment");
        assert_eq!(words("SP-AMT", &[], &["a single premium amount"]), "SP amount");
        assert_eq!(words("SP-AMT", &[], &["a single-premium amount"; 3]), "single premium amount");
        assert_eq!(words("SP-AMT", &[], &["a single premium is due"; 3]), "SP amount");
        assert_eq!(words("SS-PAYMENT", &[], &[line; 3]), "short stay payment");
        assert_eq!(words("AVG-LOS", &[], &["the average length of service"]), "average length of service");
    }

    #[test]
    fn a_long_abbreviation_is_borne_out_wherever_its_words_stand() {
        assert_eq!(words("OLD-RELWT", &["RELATIVE-WEIGHT"], &[]), "old relative weight");
        assert_eq!(words("OVERDR", &[], &["Checks the overdraft."]), "overdraft");
        assert_eq!(words("RELWT", &["RELATIVE-WEIGHT", "RELEASED-WEIGHT"], &[]), "RELWT");
        assert_eq!(words("PROP-TYPE", &[], &["In the proper order"]), "PROP type");
    }

    #[test]
    fn a_field_with_the_same_value_bears_out_what_it_resembles() {
        let copied = |name, others| borne_out(name, &[], &[], others);
        assert_eq!(copied("FACCNO", &["from account number"]), "from account number");
        assert_eq!(copied("AV-BAL", &["account available balance"]), "available balance");
        assert_eq!(copied("AV-BAL", &["balance average"]), "AV balance");
        assert_eq!(copied("INTRT", &["interest rate"]), "interest rate");
        assert_eq!(copied("SCODE", &["branch number"]), "scode");
        assert_eq!(copied("SCODE", &["sort code", "status code"]), "scode");
    }

    #[test]
    fn a_program_bears_out_its_own_abbreviations() {
        assert_eq!(words("SS-PAYMENT", &[], &["SS is a short stay, and so on."]), "short stay payment");
        assert_eq!(words("SS-PAYMENT", &[], &["Pays a short stay (SS)."]), "short stay payment");
        assert_eq!(words("OXYGEN-LTR", &[], &["LTR is litres of oxygen."]), "oxygen litres");
        assert_eq!(words("WARD-REV", &[], &["Adds up the ward revenue."]), "ward revenue");
        assert_eq!(words("WARD-REV", &["OLD-WARD-REVENUE"], &[]), "ward revenue");
        assert_eq!(words("PROV-TYPE", &["OLD-PROVIDER-TYPE"], &[]), "provider type");
        assert_eq!(words("MNLYSTMT-AMT", &[], &["Reads the monthly statement file"]), "monthly statement amount");
    }

    #[test]
    fn a_chance_word_or_two_rival_ones_bear_out_nothing() {
        assert_eq!(words("SS-PAYMENT", &["SECOND-NAME"], &["The second step."]), "SS payment");
        assert_eq!(words("WARD-REV", &[], &["Revision 3 of the ward program"]), "ward REV");
        assert_eq!(words("WARD-REV", &["TOTAL-REVENUE"], &[]), "ward REV");
        assert_eq!(words("HOURS-WK1", &["TEMP-WORK-1"], &[]), "hours WK 1");
        assert_eq!(words("PHONE-NUMB", &["PHONE-NUMBER"], &[]), "phone NUMB");
        assert_eq!(words("FAC-CODE", &[], &["the facility code", "the factor code"]), "FAC code");
        assert_eq!(words("PAYMENT-PPS", &[], &["For payment purposes, under PPS"]), "payment PPS");
        assert_eq!(words("PND-FLAG", &[], &["PND is pending when the clerk is away"]), "PND flag");
    }
}
