//! One word, value or comparison of a statement.

use super::lexicon::{self, FILLERS, MODALS, Quality, VERBS, has};
use super::order::Order;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// Part of a field's name, and so no grammar, whatever it looks like.
    Name,
    /// Such as `PF3`, or a `Y` without its quotes.
    Code,
    Number,
    Percentage,
    Quoted,
    Comparison(Order),
    Not,
    Mark,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Token {
    pub kind: Kind,
    /// A word in lower case, a number without needless zeros, or a literal as it stands.
    pub text: String,
    pub stem: String,
    /// It stands in brackets, to explain the words before it.
    pub is_gloss: bool,
    is_small_word: bool,
}

impl Token {
    pub fn new(kind: Kind, text: impl Into<String>) -> Self {
        let text = text.into();
        let stem = if kind == Kind::Word { lexicon::stem(&text) } else { text.to_lowercase() };
        Self { kind, is_small_word: has(FILLERS, &text) || has(VERBS, &text), text, stem, is_gloss: false }
    }

    pub fn as_gloss(&self) -> Self {
        Self { is_gloss: true, ..self.clone() }
    }

    pub fn number(digits: &str) -> Self {
        Self::new(Kind::Number, plain_number(digits))
    }

    /// Whether it is one of these words or marks.
    pub fn is(&self, list: &str) -> bool {
        matches!(self.kind, Kind::Word | Kind::Mark | Kind::Not) && has(list, &self.text)
    }

    pub fn is_like(&self, list: &str) -> bool {
        self.is_content() && lexicon::has_stem(list, &self.stem)
    }

    pub fn is_modal(&self) -> bool {
        MODALS.iter().any(|modal| self.is(modal))
    }

    pub fn is_value(&self) -> bool {
        matches!(self.kind, Kind::Code | Kind::Number | Kind::Percentage | Kind::Quoted)
    }

    pub fn is_content(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Name) && !self.is_small_word
    }

    pub fn order(&self) -> Option<Order> {
        if let Kind::Comparison(order) = self.kind { Some(order) } else { None }
    }

    pub fn quality(&self) -> Option<(Quality, bool)> {
        // "Validation" shares its stem with "valid", but says nothing of the result.
        lexicon::quality(&self.stem)
            .filter(|_| self.is_content() && !self.is_gloss && !self.text.starts_with("validat"))
    }

    pub fn amount(&self) -> Option<f64> {
        let is_number =
            self.is_value() && self.text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.".contains(&byte));
        self.text.parse().ok().filter(|_| is_number)
    }

    /// Whether this value of a statement gives that value of the code.
    pub fn gives(&self, fact: &Token) -> bool {
        match (self.kind, fact.kind) {
            _ if !self.is_value() => false,
            (Kind::Quoted, Kind::Quoted) => is_quotation(&self.text, &fact.text),
            (Kind::Percentage, _) => self.amount().zip(fact.amount()).is_some_and(|(percent, rate)| {
                percent == rate || (percent / 100.0 - rate).abs() <= rate.abs() * f64::EPSILON * 4.0
            }),
            _ if self.amount().is_some() && fact.amount().is_some() => {
                plain_number(&self.text) == plain_number(&fact.text)
            }
            // A function key is PF3 or F3.
            _ => {
                self.stem == fact.stem || self.stem.starts_with('f') && fact.stem.strip_prefix('p') == Some(&self.stem)
            }
        }
    }
}

fn plain_number(digits: &str) -> String {
    let unsigned = digits.trim_start_matches(['+', '-']).replace(',', "");
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((&unsigned, ""));
    let sign = if digits.starts_with('-') { "-" } else { "" };
    match (whole.trim_start_matches('0'), fraction.trim_end_matches('0')) {
        ("", "") => "0".into(),
        (whole, "") => format!("{sign}{whole}"),
        ("", fraction) => format!("{sign}0.{fraction}"),
        (whole, fraction) => format!("{sign}{whole}.{fraction}"),
    }
}

/// A code is quoted exactly. A message may lose its case and its punctuation.
fn is_quotation(quoted: &str, literal: &str) -> bool {
    const LONGEST_CODE: usize = 4;
    let words = |text: &str| -> Vec<String> {
        text.split(|letter: char| !letter.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect()
    };
    let unpunctuated = quoted.strip_suffix(['.', ',']).unwrap_or(quoted);
    quoted == literal
        || unpunctuated == literal
        || literal.len() > LONGEST_CODE && !words(literal).is_empty() && words(quoted) == words(literal)
}

/// How many different words of `said` are among `names`.
pub fn shared(said: &[Token], names: &[Token]) -> usize {
    let is_named = |token: &&Token| {
        token.is_content()
            && names.iter().any(|name| name.kind != Kind::Not && lexicon::are_alike(&token.stem, &name.stem))
    };
    let mut stems: Vec<&str> = said.iter().filter(is_named).map(|token| token.stem.as_str()).collect();
    stems.sort_unstable();
    stems.dedup();
    stems.len()
}

/// Whether the negations in these words are odd in number.
pub fn is_negated(tokens: &[Token]) -> bool {
    tokens.iter().filter(|token| token.kind == Kind::Not || token.order() == Some(Order::UNEQUAL)).count() % 2 == 1
}

/// Whether the words come to a denial: "is missing" and "is not found" do, "is not blank" does not.
/// A quality that is denied twice over, as in "fails with an error", counts once.
pub fn is_denial(tokens: &[Token]) -> bool {
    let mut denied: Vec<Quality> = Vec::new();
    for (quality, denies) in tokens.iter().filter_map(Token::quality) {
        if denies && !denied.contains(&quality) {
            denied.push(quality);
        }
    }
    is_negated(tokens) ^ (denied.len() % 2 == 1)
}
