//! The built-in lists of words and abbreviations, and how a name falls into parts.

use std::borrow::Cow;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

/// A stem keeps at least this many letters.
const MIN_STEM: usize = 4;
/// Each ending of a word, and what stands in its place in the list.
const ENDINGS: [(&str, &str); 9] =
    [("s", ""), ("es", ""), ("ed", ""), ("ed", "e"), ("ing", ""), ("ing", "e"), ("ies", "y"), ("ied", "y"), ("ly", "")];

/// One of the things that an ambiguous abbreviation stands for, and the neighbours that settle it.
pub struct Sense {
    pub words: &'static str,
    after: &'static str,
    /// `*` is any part, `#` a number and `$` the end of the name.
    before: &'static str,
}

impl Sense {
    /// Each neighbour is in lower case, as it is spelled and as it is understood.
    pub fn is_settled_by(&self, previous: &[&str], next: &[&str]) -> bool {
        let is_next = |wanted: &str| match wanted {
            "*" => !next.is_empty(),
            "$" => next.is_empty() && !previous.is_empty(),
            "#" => next.iter().any(|part| part.as_bytes()[0].is_ascii_digit()),
            _ => next.iter().any(|word| word.eq_ignore_ascii_case(wanted)),
        };
        self.after.split_whitespace().any(|wanted| previous.iter().any(|word| word.eq_ignore_ascii_case(wanted)))
            || self.before.split_whitespace().any(is_next)
    }
}

static ABBREVIATIONS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    include_str!("../../../config/abbreviations.csv").lines().skip(1).filter_map(|row| row.split_once(',')).collect()
});
static AMBIGUOUS: LazyLock<FxHashMap<&str, Vec<Sense>>> = LazyLock::new(|| {
    let mut senses: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for row in include_str!("../../../config/ambiguous.csv").lines().skip(1) {
        if let [abbreviation, words, after, before] = row.split(',').collect::<Vec<_>>()[..] {
            senses.entry(abbreviation).or_default().push(Sense { words, after, before });
        }
    }
    senses
});
static VERBS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| word_list(include_str!("../../../config/verbs.txt")));
/// With the verbs.
static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    word_list(include_str!("../../../config/words.txt")).into_iter().chain(VERBS.iter().copied()).collect()
});

fn word_list(text: &'static str) -> FxHashSet<&'static str> {
    text.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect()
}

pub fn is_verb(word: &str) -> bool {
    VERBS.contains(word)
}

pub fn is_word(word: &str) -> bool {
    WORDS.contains(word)
}

/// A listed word with an ending, as `predicted` is.
pub fn is_inflected(word: &str) -> bool {
    let last = word.bytes().last();
    ENDINGS.iter().filter(|(ending, _)| ending.bytes().last() == last).any(|(ending, own)| {
        let stem = word.strip_suffix(ending).filter(|stem| stem.len() + own.len() >= MIN_STEM);
        stem.is_some_and(|stem| if own.is_empty() { is_word(stem) } else { is_word(&[stem, own].concat()) })
    })
}

/// As [`str::to_lowercase`], with no copy of plain text that is so already.
pub fn lower_case(text: &str) -> Cow<'_, str> {
    let is_so = text.bytes().all(|letter| letter.is_ascii() && !letter.is_ascii_uppercase());
    if is_so { text.into() } else { text.to_lowercase().into() }
}

/// The words for an abbreviation that has one meaning.
pub fn expansion(part: &str) -> Option<&'static str> {
    ABBREVIATIONS.get(part).copied()
}

/// Empty unless the abbreviation has several meanings.
pub fn senses(part: &str) -> &'static [Sense] {
    AMBIGUOUS.get(part).map_or(&[], Vec::as_slice)
}

/// A name's parts in lower case, split at punctuation, at digits and at a change of case.
pub fn parts(name: &str) -> Vec<String> {
    let (mut parts, mut start, mut previous) = (Vec::new(), None, ' ');
    let mut add = |part: &str| {
        parts.push(if part.is_ascii() {
            part.to_ascii_lowercase()
        } else {
            part.chars().flat_map(char::to_lowercase).collect()
        });
    };
    for (at, letter) in name.char_indices() {
        let starts_word = || {
            let rest = &name[at + letter.len_utf8()..];
            letter.is_uppercase() && (previous.is_lowercase() || rest.starts_with(char::is_lowercase))
        };
        if !letter.is_alphanumeric() {
            start.take().into_iter().for_each(|start| add(&name[start..at]));
        } else if start.is_none() || starts_word() || letter.is_numeric() != previous.is_numeric() {
            start.replace(at).into_iter().for_each(|start| add(&name[start..at]));
        }
        previous = letter;
    }
    start.into_iter().for_each(|start| add(&name[start..]));
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ambiguous_abbreviation_is_in_no_other_list() {
        let twice: Vec<_> = AMBIGUOUS.keys().filter(|part| expansion(part).is_some() || is_word(part)).collect();
        assert!(twice.is_empty(), "{twice:?}");
    }
}
