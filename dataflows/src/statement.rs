//! What the words of a statement say about its sameness with another.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Wording {
    /// Equal when statements differ only in case, spacing, punctuation or their modal verb.
    pub(crate) canonical: u64,
    /// Equal when they have the same numbers, literals, comparisons and negations, in the same order.
    pub(crate) guard: u64,
    /// Equal when they also name the same things in the same roles.
    pub(crate) subject: u64,
    /// A short hash of each word, sorted.
    words: Vec<u16>,
}

impl Wording {
    /// For a statement that only takes part in exact dedup.
    pub fn exact(statement: &str) -> Self {
        Self { canonical: canonical_hash(statement), ..Self::default() }
    }

    pub fn new(statement: &str) -> Self {
        let text = normalised(statement);
        let tokens: Vec<&str> = text.split_terminator(SEPARATOR).collect();
        let mut words: Vec<u16> = tokens.iter().map(|token| xxh3_64(stem(token).as_bytes()) as u16).collect();
        words.sort_unstable();
        Self {
            canonical: xxh3_64(text.as_bytes()),
            guard: sequence(tokens.iter().filter_map(|token| guard(token))),
            subject: subject(&tokens),
            words,
        }
    }

    /// The Dice coefficient of the two statements' words.
    pub(crate) fn overlap(&self, other: &Self) -> f64 {
        let mut theirs = other.words.iter().peekable();
        let mut is_shared = |word: &&u16| {
            while theirs.next_if(|their| their < word).is_some() {}
            theirs.next_if_eq(word).is_some()
        };
        let shared = self.words.iter().filter(&mut is_shared).count();
        2.0 * shared as f64 / (self.words.len() + other.words.len()).max(1) as f64
    }
}

/// A hash that ignores case, spacing, punctuation and the modal verb, but nothing inside a literal.
pub fn canonical_hash(statement: &str) -> u64 {
    xxh3_64(normalised(statement).as_bytes())
}

const SEPARATOR: char = '\u{1f}';

/// The statement's tokens, each followed by [`SEPARATOR`].
fn normalised(statement: &str) -> String {
    // Where "and" meets "or", a comma shows which binds first.
    let commas_matter = statement.contains(" or ") && statement.contains(" and ");
    let mut text = String::with_capacity(statement.len() + 16);
    let mut rest = statement.trim_start();
    while let Some(first) = rest.chars().next() {
        let (token, after) = rest.split_at(token_length(rest, first));
        rest = after.trim_start();
        let start = text.len();
        match token {
            "." | ";" | ":" | "!" if !after.starts_with('=') => continue,
            "," if !(commas_matter && (rest.starts_with("or ") || rest.starts_with("and "))) => continue,
            _ if !first.is_alphanumeric() => text.push_str(token),
            _ if token.is_ascii() => {
                text.push_str(token);
                text[start..].make_ascii_lowercase();
            }
            _ => text.push_str(&token.to_lowercase()),
        }
        if matches!(&text[start..], "must" | "should" | "will") {
            text.replace_range(start.., "shall");
        }
        text.push(SEPARATOR);
    }
    text
}

/// A quoted literal, a word or number, or one other character.
fn token_length(text: &str, first: char) -> usize {
    let starts_word = |rest: &str| rest.starts_with(char::is_alphanumeric);
    if matches!(first, '"' | '\'') {
        let mut ends = text.match_indices(first).skip(1).map(|(at, _)| at + 1);
        return ends.find(|&end| !starts_word(&text[end..])).unwrap_or(1);
    }
    if !(first.is_alphanumeric() || first == '.' && starts_word(&text[1..])) {
        return first.len_utf8();
    }
    let is_inside = |at: usize, character: char| {
        character.is_alphanumeric() || matches!(character, '.' | '\'' | '_' | '-') && starts_word(&text[at + 1..])
    };
    text.char_indices().find(|&(at, character)| !is_inside(at, character)).map_or(text.len(), |(at, _)| at)
}

/// The meaning of a token that must be the same in two statements for them to be merged.
fn guard(token: &str) -> Option<&str> {
    Some(match token {
        "greater" | "more" | "above" | "over" | "exceed" | "exceeds" | "higher" | "larger" => ">",
        "less" | "fewer" | "below" | "under" | "lower" | "smaller" => "<",
        "not" | "no" | "never" | "cannot" | "neither" | "nor" | "without" | "unless" | "except" | "non" => "not",
        "least" | "most" | "before" | "after" | "earlier" | "later" | "between" | "within" | "outside" | "until"
        | "or" | "plus" | "minus" | "times" | "multiplied" | "divided" | "add" | "subtract" | "increase"
        | "decrease" | "accept" | "reject" | "allow" | "deny" | "true" | "false" | "zero" | "one" | "two" | "three"
        | "four" | "five" | "six" | "seven" | "eight" | "nine" | "ten" | "hundred" | "thousand" | "million"
        | "blank" | "empty" | "null" | "positive" | "negative" | "differs" | "different" | "missing" | "fails"
        | "invalid" | "inactive" | "insufficient" | "ineligible" | "incomplete" | "incorrect" | "disabled" => token,
        _ if token.ends_with("n't") => "not",
        _ if token.starts_with("non") || token.starts_with("un") && !token.starts_with("uni") => token,
        _ if !token.starts_with(char::is_alphabetic) || token.contains(|c: char| c.is_ascii_digit()) => token,
        _ => return None,
    })
}

fn is_filler(token: &str) -> bool {
    matches!(
        token,
        "the"
            | "an"
            | "its"
            | "their"
            | "that"
            | "which"
            | "then"
            | "than"
            | "is"
            | "are"
            | "be"
            | "been"
            | "does"
            | "do"
            | "when"
            | "if"
            | "whenever"
            | "where"
            | "also"
            | "always"
    )
}

fn stem(token: &str) -> &str {
    let is_plural = token.len() > 3 && !token.ends_with("ss") && token.starts_with(char::is_alphabetic);
    token.strip_suffix('s').filter(|_| is_plural).unwrap_or(token)
}

fn sequence<'a>(tokens: impl Iterator<Item = &'a str>) -> u64 {
    tokens.fold(0, |hash, token| xxh3_64_with_seed(token.as_bytes(), hash))
}

/// The words that carry meaning, in order. Only tests joined by a plain "and" may change places.
fn subject(tokens: &[&str]) -> u64 {
    let meaning = |tokens: &[&str]| {
        sequence(tokens.iter().filter(|token| !is_filler(token)).map(|token| guard(token).unwrap_or(stem(token))))
    };
    let (condition, outcome) = tokens.split_at(tokens.iter().position(|token| *token == "shall").unwrap_or(0));
    let condition = condition.strip_suffix(&["the", "system"]).unwrap_or(condition);
    let has_fixed_order = condition.iter().any(|token| matches!(*token, "or" | "between" | "of" | "both"));
    let tests = condition.split(|token| *token == "and" && !has_fixed_order);
    xxh3_64_with_seed(&tests.map(meaning).fold(0, u64::wrapping_add).to_le_bytes(), meaning(outcome))
}

#[cfg(test)]
mod tests {
    use super::*;

    const RULE: &str =
        "When the amount is greater than 500.00 and the tier is 'G', the system shall set the fee to the rate.";

    fn edited(from: &str, to: &str) -> Wording {
        assert!(RULE.contains(from));
        Wording::new(&RULE.replace(from, to))
    }

    #[test]
    fn case_spacing_punctuation_and_the_modal_verb_do_not_count() {
        for (from, to) in [("When the", "WHEN  The"), ("shall", "must"), (", the", " the"), ("rate.", "rate")] {
            assert_eq!(edited(from, to).canonical, Wording::new(RULE).canonical, "{to}");
        }
    }

    #[test]
    fn a_number_a_literal_a_comparison_or_a_negation_keeps_statements_apart() {
        let edits = [
            ("500.00", "750.00"),
            ("500.00", "50.000"),
            ("500.00", "-500.00"),
            ("'G'", "'g'"),
            ("greater than", "less than"),
            ("greater than", "at least"),
            ("is 'G'", "is not 'G'"),
            ("is 'G'", "isn't 'G'"),
            (" and ", " or "),
        ];
        let rule = Wording::new(RULE);
        for (from, to) in edits {
            let other = edited(from, to);
            assert!(other.canonical != rule.canonical && other.guard != rule.guard, "{to}");
            assert_ne!(other.subject, rule.subject, "{to}");
        }
    }

    #[test]
    fn another_thing_or_swapped_roles_change_the_subject() {
        for (from, to) in [("amount", "balance"), ("the fee to the rate", "the rate to the fee")] {
            assert_ne!(edited(from, to).subject, Wording::new(RULE).subject, "{to}");
        }
    }

    #[test]
    fn small_words_and_the_order_of_tests_do_not_change_the_subject() {
        let other = Wording::new(
            "If the tier is 'G' and the amount is greater than 500.00, the system shall set the fees to the rate.",
        );
        let rule = Wording::new(RULE);
        assert_eq!(other.subject, rule.subject);
        assert!((0.88..1.0).contains(&other.overlap(&rule)));
    }
}
