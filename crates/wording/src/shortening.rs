//! Whether some letters are how one would shorten some words.

use std::borrow::Cow;

use super::lists::{expansion, is_inflected, is_word, senses};

/// A shorter abbreviation fits too many words to be found by its letters alone.
pub const MIN_LETTERS: usize = 3;
const MAX_WORDS: usize = 4;
/// Initials leave these out, or have them in the middle.
const JOINTS: [&str; 22] = [
    "a", "an", "and", "are", "as", "at", "be", "by", "for", "from", "if", "in", "is", "it", "not", "of", "on", "or",
    "the", "this", "to", "with",
];

pub fn is_known(word: &str) -> bool {
    is_word(word) || is_inflected(word)
}

pub fn is_joint(word: &str) -> bool {
    word.len() <= 4 && JOINTS.contains(&word)
}

/// Whether `short` is how one would shorten `word`: one of its listed senses, its start, or its bare bones.
pub fn stands_for(short: &str, word: &str) -> bool {
    if let listed @ [_, ..] = senses(short) {
        return listed.iter().any(|sense| word.strip_prefix(sense.words).is_some_and(|end| matches!(end, "" | "s")));
    }
    // `NUMB` beside `NUMA` is a second number.
    if short.len() > MIN_LETTERS && short.get(..short.len() - 1).and_then(expansion) == Some(word) {
        return false;
    }
    let is_whole = || word.len() >= 2 * short.len() || is_known(word);
    let is_shortened = word.strip_prefix(short).map_or_else(|| is_skeleton(short, word), |rest| rest.len() > 1);
    short.len() >= MIN_LETTERS && is_shortened && is_whole() && word.bytes().all(|letter| letter.is_ascii_alphabetic())
}

fn is_skeleton(short: &str, word: &str) -> bool {
    let has_vowel = || short.bytes().skip(1).any(|letter| b"aeiou".contains(&letter));
    is_within(short, word) && (!has_vowel() || short.len() > MIN_LETTERS && short.chars().last() == word.chars().last())
}

/// Whether `text` starts as `short` does, and has all its letters in order.
pub fn is_within(short: &str, text: &str) -> bool {
    let mut letters = text.chars();
    short.chars().next() == text.chars().next() && short.chars().all(|wanted| letters.any(|letter| letter == wanted))
}

/// How many of the first `words` are run together in `short`, with at least `least` letters of each.
/// All is in lower case.
pub fn run_together(short: &str, words: &[impl AsRef<str>], least: usize) -> Option<usize> {
    if short.is_empty() {
        return Some(0);
    }
    let (word, others) = words[..words.len().min(MAX_WORDS)].split_first()?;
    let word =
        Some(word.as_ref()).filter(|word| short.is_ascii() && word.as_bytes().first() == short.as_bytes().first())?;
    let is_piece = |piece: &str| {
        word.starts_with(piece)
            || is_skeleton(piece, word)
            || piece == "no" && word == "number"
            || expansion(piece) == Some(word)
    };
    let ends = (least..=short.len().min(word.len())).rev().filter(|end| is_piece(&short[..*end]));
    let mut counts = ends.filter_map(|end| Some(1 + run_together(&short[end..], others, least)?));
    // `INTRT` is the interest rate rather than the interest, but one letter is too little to add a word by.
    if least > 1 { counts.max() } else { counts.next() }
}

/// The two words, or "length of stay", at the start of `words` of which `short` is the initials.
pub fn initials<'w>(short: &str, words: &'w [Cow<'w, str>]) -> Option<&'w [Cow<'w, str>]> {
    let run = words.get(..short.len()).filter(|run| run.len() == 2 || run.len() == 3 && run[1] == "of")?;
    let fits = run.iter().zip(short.chars()).all(|(word, letter)| word.starts_with(letter));
    (fits && [&run[0], &run[run.len() - 1]].iter().all(|word| is_known(word) && !is_joint(word))).then_some(run)
}
