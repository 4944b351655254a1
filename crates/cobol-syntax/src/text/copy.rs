//! Finds a file's COPY and `EXEC SQL INCLUDE` statements.

use std::ops::Range;

use super::replace::{self, Replacement};
use super::{Lexed, Token, TokenKind};

/// A statement that asks for a member.
#[derive(Debug, Clone)]
pub struct Request {
    /// As written, perhaps with a folder and an extension.
    pub name: String,
    /// What follows `OF` or `IN`.
    pub library: Option<String>,
    pub is_sql: bool,
    pub(super) replacing: Vec<Replacement>,
    /// Without the closing period.
    pub(super) tokens: Range<usize>,
}

pub fn find_requests(lexed: &mut Lexed) {
    let tokens = &lexed.tokens;
    let mut at = 0;
    let is_start = |token: &Token| token.kind == TokenKind::Word && matches!(&*token.text, "COPY" | "EXEC" | "REPLACE");
    while let Some(skipped) = tokens.get(at..).and_then(|rest| rest.iter().position(is_start)) {
        at += skipped;
        let (token, mut faults) = (&tokens[at], Vec::new());
        let request = match token.text.as_str() {
            "COPY" if !token.is_joined => copy_at(tokens, at, &mut faults),
            "EXEC" => include_at(tokens, at),
            "REPLACE" => {
                // A COPY inside pseudo-text is no statement.
                at = replace::parse(tokens, at + 1, &mut Vec::new()).1 - 1;
                None
            }
            _ => None,
        };
        let number = lexed.lines[token.line as usize].number;
        lexed.faults.extend(faults.into_iter().map(|fault| (number, fault)));
        at = request.as_ref().map_or(at + 1, |request| request.tokens.end);
        lexed.requests.extend(request);
    }
}

fn name_at(tokens: &[Token], at: usize) -> Option<String> {
    let is_name = |token: &&Token| token.kind != TokenKind::Period && token.text.contains(char::is_alphanumeric);
    tokens.get(at).filter(is_name).map(|token| token.text.trim().to_owned())
}

fn copy_at(tokens: &[Token], start: usize, faults: &mut Vec<String>) -> Option<Request> {
    let is_word = |at: usize, word: &str| tokens.get(at).is_some_and(|token| token.is_word(word));
    let is_idms =
        is_word(start + 1, "IDMS") && name_at(tokens, start + 2).is_some() && !is_word(start + 2, "REPLACING");
    let has_kind =
        is_idms && ["RECORD", "MODULE", "FILE", "MAP", "MAP-CONTROL"].iter().any(|kind| is_word(start + 2, kind));
    let mut at = start + 2 + usize::from(is_idms) + usize::from(has_kind);
    let name = name_at(tokens, at - 1)?;
    at += if is_idms && is_word(at, "VERSION") { 2 } else { 0 };
    let library = if is_word(at, "OF") || is_word(at, "IN") { name_at(tokens, at + 1) } else { None };
    at += 2 * usize::from(library.is_some());
    while is_word(at, "SUPPRESS") || is_word(at, "PRINTING") || tokens.get(at).is_some_and(Token::is_comma) {
        at += 1;
    }
    let mut replacing = Vec::new();
    if is_word(at, "REPLACING") {
        (replacing, at) = replace::parse(tokens, at + 1, faults);
    }
    // The level before `COPY IDMS` is that of the record, which has its own.
    let level = start.checked_sub(1).map(|before| &tokens[before]).filter(|level| level.line == tokens[start].line);
    let has_level =
        is_idms && level.is_some_and(|level| level.kind == TokenKind::Number && matches!(&*level.text, "01" | "1"));
    Some(Request { name, library, is_sql: false, replacing, tokens: start - usize::from(has_level)..at })
}

fn include_at(tokens: &[Token], start: usize) -> Option<Request> {
    let [_, sql, include, _, end] = tokens.get(start..start + 5)? else { return None };
    let name = (sql.is_word("SQL") && include.is_word("INCLUDE") && end.is_word("END-EXEC"))
        .then(|| name_at(tokens, start + 3))??;
    Some(Request { name, library: None, is_sql: true, replacing: Vec::new(), tokens: start..start + 5 })
}
