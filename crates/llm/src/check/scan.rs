//! Turns English into tokens.

use std::sync::LazyLock;

use regex::Regex;

use super::lexicon::{COMPARISONS, NEGATORS, NUMBERS, SCALES, TENS, has};
use super::order::Order;
use super::token::{Kind, Token};

/// Phrases that are read as simpler ones.
const REWRITES: [(&str, &str); 23] = [
    ("greater than or equal to", "at least"),
    ("more than or equal to", "at least"),
    ("equal to or greater than", "at least"),
    ("equal to or more than", "at least"),
    ("equal to or above", "at least"),
    ("equals or exceeds", "at least"),
    ("equal or exceed", "at least"),
    ("less than or equal to", "at most"),
    ("equal to or less than", "at most"),
    ("equal to or below", "at most"),
    ("at least once", "repeatedly"),
    ("no longer", "not"),
    ("as long as", "while"),
    ("as soon as", "when"),
    ("provided that", "when"),
    ("in the event that", "when"),
    ("except when", "unless"),
    ("except if", "unless"),
    ("one of", "any of"),
    ("yes / no", "answer"),
    ("nonzero", "not zero"),
    ("positive", "above zero"),
    ("negative", "below zero"),
];

/// The tokens of a name or a message, in which nothing is a comparison.
pub fn words(text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let follows_word = text[..text.len() - rest.len()].ends_with(char::is_alphanumeric);
        let length = quotation(rest, &mut tokens).unwrap_or_else(|| piece(rest, follows_word, &mut tokens));
        rest = rest[length..].trim_start();
    }
    tokens
}

/// The tokens of a sentence about fields with these names.
pub fn sentence(text: &str, names: &[Vec<Token>]) -> Vec<Token> {
    let mut tokens = words(text);
    mark_names(&mut tokens, names);
    for (phrase, simpler) in REWRITES {
        while let Some((at, length)) = (0..tokens.len()).find_map(|at| Some((at, starts_with(&tokens[at..], phrase)?)))
        {
            tokens.splice(at..at + length, words(simpler));
        }
    }
    let mut read: Vec<Token> = Vec::new();
    let mut rest = tokens.as_slice();
    while let Some(first) = rest.first() {
        let (token, length) = number(rest)
            .filter(|_| !is_pronoun(first, &read))
            .or_else(|| comparison(rest, read.last()))
            .unwrap_or_else(|| (first.clone(), 1));
        read.push(token);
        rest = &rest[length..];
    }
    read
}

/// The "one" of "the one on file" and "a new one" counts nothing.
fn is_pronoun(token: &Token, before: &[Token]) -> bool {
    token.is("one")
        && match before {
            [.., last] if last.is("a an the that this which no each") => true,
            [.., article, last] => article.is("a an the") && last.is_content(),
            _ => false,
        }
}

fn quotation(text: &str, tokens: &mut Vec<Token>) -> Option<usize> {
    let open = text.chars().next()?;
    let close = match open {
        '"' | '\'' | '`' => open,
        '“' => '”',
        '‘' => '’',
        _ => return None,
    };
    let inside = &text[open.len_utf8()..];
    let is_end = |at: &usize| !inside[at + close.len_utf8()..].starts_with(char::is_alphanumeric);
    let end = inside.match_indices(close).map(|(at, _)| at).find(is_end)?;
    tokens.push(match inside[..end].trim() {
        "" => Token::new(Kind::Word, "blank"),
        quoted => Token::new(Kind::Quoted, quoted),
    });
    Some(open.len_utf8() + end + close.len_utf8())
}

/// Reads what starts the text, and returns its length.
fn piece(text: &str, follows_word: bool, tokens: &mut Vec<Token>) -> usize {
    static PIECE: LazyLock<Regex> = LazyLock::new(|| {
        let name = r"(?<name>(?:[0-9]+[-_])*[A-Z][A-Z0-9]*(?:[-_][A-Z0-9]+)+|[0-9]+-[A-Z]{2,})\b";
        let digits = r"(?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?|\.[0-9]+";
        let number = format!(r"(?<sign>[-−])?\p{{Sc}}?(?<digits>{digits})(?:st|nd|rd|th)?\b");
        let word = r"(?<word>[\p{L}\p{N}]+)(?<ending>['’][ts]\b|['’]\B)?";
        Regex::new(&format!("^(?:{name}|{number}|{word})")).expect("the pattern is valid")
    });
    let Some(found) = PIECE.captures(text).filter(|_| !follows_word) else {
        let mark = text.chars().next().unwrap_or_default();
        if !matches!(mark, '-' | '_') || !follows_word {
            tokens.push(Token::new(Kind::Mark, mark));
        }
        return mark.len_utf8();
    };
    if let Some(name) = found.name("name") {
        let parts = name.as_str().split(['-', '_']).filter(|part| !part.bytes().all(|byte| byte.is_ascii_digit()));
        tokens.extend(parts.map(|part| word(&part.to_lowercase())));
    } else if let Some(digits) = found.name("digits") {
        tokens.push(Token::number(&format!("{}{}", found.name("sign").map_or("", |_| "-"), digits.as_str())));
    } else if found.name("ending").is_some_and(|ending| ending.as_str().ends_with('t')) {
        tokens.extend([word("is"), word("not")]);
    } else {
        tokens.push(word(&found["word"]));
    }
    found[0].len()
}

fn word(text: &str) -> Token {
    let lower = text.to_lowercase();
    let is_letter_code = text.len() == 1 && text != lower && text != "A";
    if is_letter_code || text.contains(|letter: char| letter.is_ascii_digit()) {
        Token::new(Kind::Code, text)
    } else {
        Token::new(if has(NEGATORS, &lower) { Kind::Not } else { Kind::Word }, lower)
    }
}

/// In "the over limit fee" nothing is compared, and in "address line 2" nothing is counted.
fn mark_names(tokens: &mut [Token], names: &[Vec<Token>]) {
    for at in 1..tokens.len() {
        let is_here = |pair: &[Token]| pair[0].stem == tokens[at - 1].stem && pair[1].stem == tokens[at].stem;
        if names.iter().any(|name| name.windows(2).any(is_here)) {
            let is_abbreviation = tokens[at].text == "no";
            for token in tokens[at - 1..=at].iter_mut().filter(|token| token.kind != Kind::Not || is_abbreviation) {
                token.kind = Kind::Name;
            }
        }
    }
}

/// The length of the phrase, if the tokens start with it.
fn starts_with(tokens: &[Token], phrase: &str) -> Option<usize> {
    if !phrase.starts_with(&tokens.first()?.text) {
        return None;
    }
    let mut tokens = tokens.iter();
    phrase.split(' ').try_fold(0, |length, word| tokens.next()?.is(word).then_some(length + 1))
}

fn comparison(tokens: &[Token], previous: Option<&Token>) -> Option<(Token, usize)> {
    // "5 or more" is one comparison, and "below 1 or more than 5" is two.
    let is_postfix = |length: usize| {
        previous.is_some_and(Token::is_value)
            && !tokens.get(length).is_some_and(|next| next.is("than the zero") || next.is_value())
    };
    let lists = COMPARISONS.iter().filter(|(_, phrases)| phrases.contains(&tokens[0].text));
    let phrases = lists.flat_map(|(order, phrases)| phrases.split(',').map(move |phrase| (*order, phrase)));
    let fitting = phrases.filter_map(|(order, phrase)| Some((starts_with(tokens, phrase)?, order, phrase)));
    let (length, order, phrase): (_, Order, _) = fitting
        .filter(|(length, ..)| !tokens[0].is("or and") || is_postfix(*length))
        .max_by_key(|(length, ..)| *length)?;
    Some((Token::new(Kind::Comparison(order), phrase), length))
}

/// A number in words or digits, with its scale and any "percent".
fn number(tokens: &[Token]) -> Option<(Token, usize)> {
    let place = |list: &str, token: &Token| list.split(' ').position(|word| token.is(word)).map(|at| at as f64);
    let first = tokens.first()?;
    let mut amount = match first.kind {
        Kind::Number => first.amount()?,
        _ if first.is("zeros zeroes") => 0.0,
        _ if first.is("hundred thousand") => SCALES.iter().find(|(name, _)| first.is(name))?.1,
        _ => place(NUMBERS, first).or_else(|| Some(place(TENS, first)? * 10.0 + 20.0))?,
    };
    let mut length = 1;
    while let Some(next) = tokens.get(length) {
        let addend = place(NUMBERS, next).or_else(|| Some(place(TENS, next)? * 10.0 + 20.0));
        match (SCALES.iter().find(|(name, _)| next.is(name)), addend) {
            (Some((_, scale)), _) => amount *= scale,
            (_, Some(addend)) if first.kind == Kind::Word && addend < amount && amount % 10.0 == 0.0 => {
                amount += addend
            }
            _ => break,
        }
        length += 1;
    }
    let mut token =
        if length == 1 && first.kind == Kind::Number { first.clone() } else { Token::number(&amount.to_string()) };
    if let Some(more) = ["%", "percent", "per cent"].iter().find_map(|unit| starts_with(&tokens[length..], unit)) {
        token.kind = Kind::Percentage;
        length += more;
    }
    Some((token, length))
}
