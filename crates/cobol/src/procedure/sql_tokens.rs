//! A position in the tokens of an SQL statement.

use shallflow_cobol_syntax::text::{Token, TokenKind};

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    tokens: &'a [Token],
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a [Token]) -> Self {
        Self { tokens, at: 0 }
    }

    pub fn peek(&self) -> Option<&'a Token> {
        self.tokens.get(self.at)
    }

    pub fn rest(&self) -> &'a [Token] {
        &self.tokens[self.at.min(self.tokens.len())..]
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.tokens.len()
    }

    pub fn advance(&mut self) -> Option<&'a Token> {
        self.peek().inspect(|_| self.at += 1)
    }

    /// The word, symbol or period that stands `ahead` tokens from here; empty for a literal.
    pub fn look(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.at + ahead).map_or("", keyword)
    }

    pub fn word(&self) -> &'a str {
        self.look(0)
    }

    pub fn eat(&mut self, word: &str) -> bool {
        let is_here = self.word() == word;
        self.at += usize::from(is_here);
        is_here
    }

    /// Takes all of `words` in this order, or none.
    pub fn eat_all(&mut self, words: &[&str]) -> bool {
        let are_here = words.iter().enumerate().all(|(ahead, word)| self.look(ahead) == *word);
        self.at += if are_here { words.len() } else { 0 };
        are_here
    }

    pub fn take(&mut self, kind: TokenKind) -> Option<&'a str> {
        self.peek().filter(|token| token.kind == kind)?;
        self.advance().map(|token| token.text.as_str())
    }

    /// The tokens before `end`, which is passed over too.
    pub fn until(&mut self, end: &str) -> &'a [Token] {
        let rest = self.rest();
        let length = rest.iter().position(|token| keyword(token) == end).unwrap_or(rest.len());
        self.at += (length + 1).min(rest.len());
        &rest[..length]
    }

    /// What stands inside the brackets that open here.
    pub fn bracketed(&mut self) -> Option<&'a [Token]> {
        let (rest, mut depth) = (self.rest(), 0);
        (self.word() == "(").then_some(())?;
        for (index, token) in rest.iter().enumerate() {
            match keyword(token) {
                "(" => depth += 1,
                ")" if depth == 1 => {
                    self.at += index + 1;
                    return Some(&rest[1..index]);
                }
                ")" => depth -= 1,
                _ if token.kind == TokenKind::Period => break,
                _ => {}
            }
        }
        None
    }
}

pub fn keyword(token: &Token) -> &str {
    match token.kind {
        TokenKind::Word | TokenKind::Symbol => &token.text,
        TokenKind::Period => ".",
        _ => "",
    }
}

/// Splits at each token outside brackets for which `is_border` holds. A border starts its piece.
pub fn split_outside_brackets(tokens: &[Token], is_border: impl Fn(&str) -> bool) -> Vec<&[Token]> {
    let (mut pieces, mut start, mut depth) = (Vec::new(), 0, 0);
    for (index, token) in tokens.iter().enumerate() {
        match keyword(token) {
            "(" => depth += 1,
            ")" => depth -= 1,
            word if depth == 0 && index > 0 && is_border(word) => {
                pieces.push(&tokens[start..index]);
                start = index;
            }
            _ => {}
        }
    }
    pieces.push(&tokens[start..]);
    pieces
}
