//! Tokens to the syntax tree, by recursive descent.
//!
//! A reader that returns `None` may leave the position anywhere; whoever recovers sets it. Nothing that holds
//! statements ever returns `None`, so no token is read more than a few times.

mod arithmetic;
mod calls;
mod condition;
mod control;
mod data;
mod entry;
mod environment;
mod exec;
mod expression;
mod files;
mod idms;
mod markup;
mod procedure;
mod program;
mod sql;
mod statement;
mod strings;
mod terminal;
#[cfg(test)]
mod tests;
mod words;

pub use words::is_reserved;

use rustc_hash::FxHashSet;

use crate::text::{Expanded, Token, TokenKind};
use crate::tree::{Gap, Name, Span, Tokens, Tree};
use words::Role;

/// Of statements in statements, and of programs in programs.
pub const MAX_NESTING: usize = 200;

pub fn parse(source: &Expanded) -> Tree {
    let mut parser = Parser::new(source);
    let programs = parser.programs();
    parser.gaps.sort();
    parser.gaps.dedup();
    Tree { programs, gaps: parser.gaps }
}

/// What is known of a token without parsing.
#[derive(Clone, Copy)]
struct Mark {
    role: Role,
    /// For `(` and `EXEC`, the index of the token that closes it. Otherwise, or when none does, 0.
    close: u32,
    /// For `(`: a word of a condition stands inside, at any depth.
    holds_logic: bool,
}

struct Parser<'a> {
    source: &'a Expanded,
    /// Ends where the part that is being read ends.
    tokens: &'a [Token],
    marks: Vec<Mark>,
    at: usize,
    gaps: Vec<Gap>,
    /// The names of data, files and devices. Dialects reserve different words, so a declared one is a name.
    declared: FxHashSet<&'a str>,
    classes: FxHashSet<&'a str>,
    /// The words that follow `PERFORM`, `GO TO` or `THRU` anywhere.
    labels: FxHashSet<&'a str>,
    /// The reserved words that head a paragraph.
    borrowed_labels: FxHashSet<&'a str>,
    /// The statements around the position, outermost first.
    open: Vec<statement::Open<'a>>,
    /// How deep the expression or condition that is being read is, so far.
    depth: usize,
    is_idms: bool,
    /// The indent of the line on which the current statement starts, while its operands are read.
    margin: Option<u8>,
}

impl<'a> Parser<'a> {
    fn new(source: &'a Expanded) -> Self {
        let tokens = source.tokens.as_slice();
        let mut marks: Vec<Mark> = Vec::with_capacity(tokens.len());
        let (mut brackets, mut exec, mut labels) = (Vec::new(), None, FxHashSet::default());
        let (mut borrowed_labels, is_idms) = (FxHashSet::default(), idms::is_idms(tokens));
        for (index, token) in tokens.iter().enumerate() {
            let mut role = if token.kind == TokenKind::Word { words::role_of(&token.text) } else { Role::Other };
            let previous = index.checked_sub(1).map(|previous| &tokens[previous]);
            let is_inside = previous.is_some_and(|last| last.line == token.line && last.kind != TokenKind::Period);
            // The verbs of a dialect are names elsewhere, and so count only where a statement is likely to start.
            let is_foreign = role == Role::Verb && words::is_foreign(&token.text);
            if is_foreign && is_inside && !(is_idms || follows_decision(tokens, index)) {
                role = Role::Name;
            } else if is_idms
                && role == Role::Name
                && shallflow_source::is_listed(idms::VERBS, &token.text)
                && (!is_inside || (token.text != "KEEP" && follows_decision(tokens, index)))
            {
                role = Role::Verb;
            }
            if matches!(role, Role::Verb | Role::Keyword)
                && token.in_area_a
                && previous.is_some_and(|last| last.kind == TokenKind::Period)
                && tokens.get(index + 1).is_some_and(|next| matches!(keyword(next), "." | "SECTION"))
                && words::may_be_label(&token.text)
            {
                borrowed_labels.insert(token.text.as_str());
            }
            marks.push(Mark { role, close: 0, holds_logic: false });
            let ahead = |count: usize| tokens.get(index + count).map_or("", |token| token.text.as_str());
            match keyword(token) {
                "(" => brackets.push(index),
                ")" => {
                    let Some(open) = brackets.pop() else { continue };
                    marks[open].close = index as u32;
                    brackets.last().into_iter().for_each(|&outer| marks[outer].holds_logic |= marks[open].holds_logic);
                }
                "." if token.kind == TokenKind::Period => brackets.clear(),
                "EXEC" => exec = Some(index),
                "EXECUTE" if exec.is_none() => exec = Some(index),
                "END-EXEC" => exec.take().into_iter().for_each(|open| marks[open].close = index as u32),
                "GO" if ahead(1) == "TO" => _ = labels.insert(ahead(2)),
                "PERFORM" | "THRU" | "THROUGH" | "GO" => _ = labels.insert(ahead(1)),
                word if words::is_logical(word) => {
                    brackets.last().into_iter().for_each(|&open| marks[open].holds_logic = true)
                }
                _ => {}
            }
        }
        let (declared, classes) = Default::default();
        Self {
            source,
            tokens,
            marks,
            at: 0,
            gaps: Vec::new(),
            declared,
            classes,
            labels,
            borrowed_labels,
            open: Vec::new(),
            depth: 0,
            is_idms,
            margin: None,
        }
    }

    fn peek(&self) -> Option<&'a Token> {
        self.tokens.get(self.at)
    }

    fn is_done(&self) -> bool {
        self.at >= self.tokens.len()
    }

    fn kind_at(&self, ahead: usize) -> Option<TokenKind> {
        self.tokens.get(self.at + ahead).map(|token| token.kind)
    }

    /// The word, symbol or period that stands `ahead` tokens from here; empty for a literal.
    fn look(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.at + ahead).map_or("", keyword)
    }

    fn word(&self) -> &'a str {
        self.look(0)
    }

    fn role_at(&self, ahead: usize) -> Role {
        let Some(token) = self.tokens.get(self.at + ahead) else { return Role::Other };
        match self.marks[self.at + ahead].role {
            Role::Verb | Role::Keyword if self.declared.contains(token.text.as_str()) => Role::Name,
            role => role,
        }
    }

    /// The index of the token that closes the one here.
    fn close(&self) -> Option<usize> {
        let close = self.marks.get(self.at)?.close as usize;
        (close > self.at && close < self.tokens.len()).then_some(close)
    }

    fn advance(&mut self) -> Option<&'a Token> {
        self.peek().inspect(|_| self.at += 1)
    }

    fn eat(&mut self, word: &str) -> bool {
        let is_here = self.word() == word;
        self.at += usize::from(is_here);
        is_here
    }

    fn eat_any(&mut self, words: &[&str]) -> Option<&'a str> {
        let word = self.word();
        words.contains(&word).then(|| {
            self.at += 1;
            word
        })
    }

    /// Takes all of `words` in this order, or none.
    fn eat_all(&mut self, words: &[&str]) -> bool {
        let are_here = words.iter().enumerate().all(|(ahead, word)| self.look(ahead) == *word);
        self.at += if are_here { words.len() } else { 0 };
        are_here
    }

    /// Takes `word`, and the `optional` one before it.
    fn eat_after(&mut self, optional: &str, word: &str) -> bool {
        self.eat(word) || self.eat_all(&[optional, word])
    }

    fn expect(&mut self, word: &str) -> Option<()> {
        self.eat(word).then_some(())
    }

    /// Passes over any of these optional words.
    fn skip(&mut self, words: &[&str]) {
        while self.eat_any(words).is_some() {}
    }

    fn take(&mut self, kind: TokenKind) -> Option<&'a str> {
        self.peek().filter(|token| token.kind == kind)?;
        self.advance().map(|token| token.text.as_str())
    }

    /// A word that is not reserved.
    fn name(&mut self) -> Option<Name> {
        (self.role_at(0) == Role::Name).then(|| self.take(TokenKind::Word))?.map(Name::from)
    }

    /// A word that is a name from here on.
    fn declare(&mut self) -> Option<Name> {
        let word = self.peek().filter(|token| token.kind == TokenKind::Word)?.text.as_str();
        if self.marks[self.at].role != Role::Name && words::is_core(word) {
            return None;
        }
        self.at += 1;
        self.declared.insert(word);
        Some(word.into())
    }

    /// Reads what `read` does if `word` is here.
    fn after<T>(&mut self, word: &str, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<Option<T>> {
        if self.eat(word) { read(self).map(Some) } else { Some(None) }
    }

    /// One or more of what `read` reads, for as long as `is_ahead` holds.
    fn several<T>(&mut self, is_ahead: fn(&Self) -> bool, read: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut all = vec![read(self)?];
        while is_ahead(self) {
            all.push(read(self)?);
        }
        Some(all)
    }

    /// Runs `read` as if the text ended before the token `end`, and goes on from there.
    fn up_to<T>(&mut self, end: usize, read: impl FnOnce(&mut Self) -> T) -> T {
        let all = self.tokens;
        self.tokens = &all[..end.min(all.len())];
        let result = read(self);
        (self.at, self.tokens) = (self.tokens.len(), all);
        result
    }

    fn starts_line(&self, ahead: usize) -> bool {
        let index = self.at + ahead;
        self.tokens.get(index).is_some_and(|token| index == 0 || self.tokens[index - 1].line != token.line)
    }

    /// The lines of the tokens from `start` up to here.
    fn span_from(&self, start: usize) -> Span {
        let tokens = &self.source.tokens;
        let line = |index: usize| tokens.get(index).or(tokens.last()).map_or(0, |token| token.line);
        Span { first: line(start), last: line(self.at.saturating_sub(1).max(start)) }
    }

    fn gap(&mut self, token: usize, message: String) {
        self.gaps.push(Gap { span: self.span_from(token), message });
    }

    /// Reports the tokens from `start` up to here.
    fn not_understood(&mut self, start: usize) -> Tokens {
        let tokens = start..self.at.max(start);
        self.gap(start, self.source.not_understood(tokens.clone()));
        tokens
    }
}

#[inline]
fn keyword(token: &Token) -> &str {
    match token.kind {
        TokenKind::Word | TokenKind::Symbol => &token.text,
        TokenKind::Period => ".",
        _ => "",
    }
}

/// Whether a token's line starts with a word that statements follow.
fn follows_decision(tokens: &[Token], index: usize) -> bool {
    let before = tokens[..index].iter().rev().take(32).take_while(|token| token.line == tokens[index].line);
    before.last().is_some_and(|first| matches!(keyword(first), "IF" | "ELSE" | "WHEN" | "THEN" | "ON"))
}
