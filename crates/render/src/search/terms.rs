//! Text to the terms by which it is found.
//!
//! The page must stem a question as the run stemmed the text. So the stemmer is a table, which the page is given.

use serde_json::{Value, json};

/// Words that tell nothing apart, and those that only make a question of the others.
const SKIPPED: &[&str] = &[
    "a", "an", "and", "are", "as", "at", "be", "by", "can", "do", "does", "for", "from", "happen", "happens", "how",
    "i", "if", "in", "is", "it", "its", "of", "on", "or", "shall", "that", "the", "this", "to", "was", "what", "when",
    "where", "which", "who", "why", "with",
];
const IRREGULAR: &[(&str, &str)] = &[
    ("bought", "buy"),
    ("built", "build"),
    ("chosen", "choose"),
    ("found", "find"),
    ("given", "give"),
    ("held", "hold"),
    ("kept", "keep"),
    ("lent", "lend"),
    ("made", "make"),
    ("paid", "pay"),
    ("sent", "send"),
    ("shown", "show"),
    ("sold", "sell"),
    ("taken", "take"),
    ("used", "use"),
    ("using", "use"),
    ("withdrawn", "withdraw"),
    ("written", "write"),
];
/// In each round, the first ending that fits is replaced.
const ENDINGS: &[&[(&str, &str)]] = &[
    &[("ies", "y"), ("ss", "ss"), ("us", "us"), ("s", "")],
    &[("ied", "y"), ("eed", "eed"), ("ing", ""), ("ed", "")],
    &[("ment", ""), ("ion", ""), ("al", ""), ("ator", "at")],
    &[("e", ""), ("y", "")],
    &[("at", "")],
    &[("iz", "is"), ("gg", "g"), ("ll", "l"), ("mm", "m"), ("nn", "n"), ("pp", "p"), ("rr", "r"), ("tt", "t")],
];
pub const SHORTEST_STEM: usize = 3;
/// From here on, scripts put no space between words, so each character is a term.
const FIRST_WIDE: char = '\u{2E80}';

/// The tables above, for the page.
pub fn language() -> Value {
    json!({ "skipped": SKIPPED, "irregular": IRREGULAR, "endings": ENDINGS })
}

/// Words, numbers and names such as `acct-curr-bal`, in lower case.
pub fn tokens(text: &str) -> Vec<String> {
    let letters: Vec<char> = text.to_lowercase().chars().collect();
    let is_letter = |at: usize| letters.get(at).is_some_and(|letter| letter.is_alphanumeric() && *letter < FIRST_WIDE);
    let is_digit = |at: usize| letters.get(at).is_some_and(char::is_ascii_digit);
    let (mut tokens, mut token) = (Vec::new(), String::new());
    for (at, &letter) in letters.iter().enumerate() {
        let parts_thousands =
            || letter == ',' && at > 0 && is_digit(at - 1) && (at + 1..at + 4).all(is_digit) && !is_digit(at + 4);
        if is_letter(at) || matches!(letter, '-' | '_' | '.') && !token.is_empty() && is_letter(at + 1) {
            token.push(letter);
        } else if !parts_thousands() {
            tokens.extend((!token.is_empty()).then(|| std::mem::take(&mut token)));
            tokens.extend(letter.is_alphanumeric().then(|| letter.to_string()));
        }
    }
    tokens.extend((!token.is_empty()).then_some(token));
    tokens
}

pub fn is_number(token: &str) -> bool {
    token.splitn(2, '.').all(|digits| !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit()))
}

/// A name's parts, one level down: at its full stops, or else at its hyphens. A word or a number has none.
pub fn parts(token: &str) -> Vec<&str> {
    let joints: &[char] = if token.contains('.') { &['.'] } else { &['-', '_'] };
    if is_number(token) || !token.contains(joints) { Vec::new() } else { token.split(joints).collect() }
}

/// None for a word that is skipped.
pub fn term(token: &str) -> Option<String> {
    if is_number(token) {
        let (whole, fraction) = token.split_once('.').unwrap_or((token, ""));
        let (whole, fraction) = (whole.trim_start_matches('0'), fraction.trim_end_matches('0'));
        return Some(format!("{whole:0>1}{}{fraction}", if fraction.is_empty() { "" } else { "." }));
    }
    if !token.bytes().all(|letter| letter.is_ascii_lowercase()) {
        return Some(token.to_owned());
    }
    let mut stem = IRREGULAR.iter().find(|(form, _)| *form == token).map_or(token, |(_, word)| word).to_owned();
    for round in ENDINGS {
        let replaced = |(old, new): &(&str, &str)| Some([stem.strip_suffix(old)?, new].concat());
        stem = round.iter().filter_map(replaced).find(|stem| stem.len() >= SHORTEST_STEM).unwrap_or(stem);
    }
    (!SKIPPED.contains(&token)).then_some(stem)
}

/// Those of each token and of its parts. The 2000 of `2000-POST` is no number.
pub fn terms(text: &str) -> Vec<String> {
    fn add(token: &str, terms: &mut Vec<String>) {
        terms.extend(term(token));
        let is_name = token.contains(|letter: char| letter.is_ascii_lowercase());
        parts(token).into_iter().filter(|part| !is_name || !is_number(part)).for_each(|part| add(part, terms));
    }
    let mut terms = Vec::new();
    tokens(text).iter().for_each(|token| add(token, &mut terms));
    terms
}

/// The one term of a whole name or message. No token starts as it does.
pub fn whole(text: &str) -> String {
    format!("={}", tokens(text).join("+"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_forms_of_a_word_or_a_number_have_one_term() {
        let families = [
            "pay pays paid paying payments",
            "validate validated validation valid",
            "authorise authorization authorized",
            "calculated calculation calculator",
            "policy policies",
            "address addresses",
            "exceed exceeded exceeds",
            "transfer transferred",
            "expire expiry expiration",
            "1,500.00 1500 01500.0",
        ];
        let firsts = families.map(|family| {
            let all = terms(family);
            assert!(all.len() == family.split(' ').count() && all.iter().all(|term| *term == all[0]), "{all:?}");
            all[0].clone()
        });
        assert!(firsts.iter().enumerate().all(|(at, term)| !firsts[..at].contains(term)));
    }

    #[test]
    fn a_name_is_found_whole_and_by_its_parts() {
        assert_eq!(terms("The 2000-POST.X, 0.50!"), ["2000-post.x", "2000-post", "post", "x", "0.5"]);
        assert_eq!(terms("患者ID 1,2"), ["患", "者", "id", "1", "2"]);
        assert_eq!(whole("Can NOT be empty..."), "=can+not+be+empty");
    }
}
