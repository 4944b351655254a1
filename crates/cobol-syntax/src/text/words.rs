//! Cuts a file into text words, the units that COPY and REPLACE work on.
//!
//! Until `finish` has seen it, a `Symbol` may be any run of characters between separators, such as `+1.5` or `A=B`.

use std::borrow::Cow;

use compact_str::CompactString;
use shallflow_source::Format;

use super::copy::{self, Request};
use super::format::open_quote;
use super::layout::{Card, Role, lay_out, without_tabs};
use super::{Constant, Line, Prefix, Token, TokenKind};

#[derive(Debug, Clone, Copy, Default)]
pub struct Options<'a> {
    pub format: Format,
    /// `NAME` or `NAME=VALUE`, for conditional compilation.
    pub defines: &'a [String],
    /// Columns were counted in bytes, two for a kanji.
    pub double_width: bool,
    /// Debugging lines are code.
    pub debugging: bool,
}

/// One file, before any copybook is put in.
#[derive(Debug, Default)]
pub struct Lexed {
    pub(super) text: String,
    pub(super) lines: Vec<Line>,
    pub(super) tokens: Vec<Token>,
    pub(super) requests: Vec<Request>,
    /// Doubts, each with the number of its line.
    pub(super) notes: Vec<(u32, String)>,
    /// What leaves the tokens other than a compiler's would be.
    pub(super) faults: Vec<(u32, String)>,
    pub(super) options: Vec<String>,
    pub(super) constants: Vec<(String, Constant)>,
    pub(super) debugging: bool,
}

impl Lexed {
    /// Gives each line another number, for text that was generated from a file or cut out of it.
    pub fn renumber(&mut self, number_of: impl Fn(u32) -> u32) {
        self.lines.iter_mut().for_each(|line| line.number = number_of(line.number));
        self.notes.iter_mut().chain(&mut self.faults).for_each(|(line, _)| *line = number_of(*line));
    }
}

pub fn lex(text: &str, options: Options) -> Lexed {
    let text = without_tabs(text);
    let layout = lay_out(&text, matches!(text, Cow::Owned(_)), options);
    let cards = &layout.cards;
    let mut lexed = Lexed {
        text: String::with_capacity(cards.iter().map(|card| card.text.len()).sum()),
        lines: Vec::with_capacity(cards.len()),
        tokens: Vec::with_capacity(cards.len() * 4),
        notes: layout.notes,
        faults: layout.faults,
        options: layout.options,
        constants: layout.constants,
        debugging: layout.debugging,
        ..Lexed::default()
    };
    for card in cards {
        let start = lexed.text.len() as u32;
        lexed.text.push_str(card.text);
        let bytes = start..lexed.text.len() as u32;
        lexed.lines.push(Line { file: 0, number: card.number, is_comment: card.role == Role::Comment, bytes });
    }
    let mut scanner =
        Scanner { cards, lexed: &mut lexed, in_sql: false, in_sql_comment: false, literal_goes_on: false };
    let mut index = 0;
    while index < cards.len() {
        index = scanner.scan_from(index);
    }
    lexed.tokens.shrink_to_fit();
    copy::find_requests(&mut lexed);
    lexed
}

#[inline]
pub fn is_word_byte(byte: u8) -> bool {
    static ANSWERS: [bool; 256] = {
        let (mut answers, mut at) = ([true; 256], 0u8);
        while at.is_ascii() {
            answers[at as usize] = at.is_ascii_alphanumeric() || matches!(at, b'-' | b'_' | b'#' | b'$' | b'@');
            at += 1;
        }
        answers
    };
    ANSWERS[usize::from(byte)]
}

/// What a text word that is no literal and no period is, as far as can be told without its context.
pub fn kind_of(word: &str) -> TokenKind {
    let bytes = word.as_bytes();
    if bytes.iter().all(u8::is_ascii_digit) {
        TokenKind::Number
    } else if bytes.iter().all(|&byte| is_word_byte(byte)) && !word.starts_with('-') && !word.ends_with('-') {
        TokenKind::Word
    } else {
        TokenKind::Symbol
    }
}

fn prefix_of(literal: &[u8]) -> Prefix {
    match literal[0].to_ascii_uppercase() {
        b'Z' | b'L' => Prefix::NullEnded,
        b'N' => Prefix::National,
        b'G' => Prefix::DoubleByte,
        b'U' => Prefix::Utf8,
        b'B' | b'H' => Prefix::Number,
        _ => Prefix::None,
    }
}

fn upper(word: &str) -> CompactString {
    let mut text = CompactString::new(word);
    if word.is_ascii() {
        text.make_ascii_uppercase();
        text
    } else {
        text.to_uppercase()
    }
}

struct Scanner<'a> {
    cards: &'a [Card<'a>],
    lexed: &'a mut Lexed,
    in_sql: bool,
    in_sql_comment: bool,
    /// The last literal ended with the floating continuation mark.
    literal_goes_on: bool,
}

impl Scanner<'_> {
    /// Scans a line with its continuations, and returns the index of the line after them.
    fn scan_from(&mut self, index: usize) -> usize {
        let cards = self.cards;
        let card = &cards[index];
        match card.role {
            Role::Comment => {}
            Role::Include => {
                let member = card.text.split_whitespace().nth(1).unwrap_or_default().split([',', '.']).next();
                self.scan(&format!("COPY {}.", member.unwrap_or_default()), &[(0, index)]);
            }
            _ if self.continuation_of(index).is_none() => self.scan(card.text, &[(0, index)]),
            _ => {
                let (text, starts) = self.join(index);
                self.scan(&text, &starts);
                return starts[starts.len() - 1].1 + 1;
            }
        }
        index + 1
    }

    fn continuation_of(&self, index: usize) -> Option<usize> {
        let next = (index + 1..self.cards.len()).find(|&next| self.cards[next].role != Role::Comment)?;
        (self.cards[next].role == Role::Continuation).then_some(next)
    }

    /// The text of a continued line, and the offset at which each of its lines starts.
    fn join(&self, mut index: usize) -> (String, Vec<(usize, usize)>) {
        let mut text = self.cards[index].text.to_owned();
        let mut starts = vec![(0, index)];
        let mut open = open_quote(&text, None);
        while let Some(next) = self.continuation_of(index) {
            let padding = self.cards[index].padding;
            let mut piece = self.cards[next].text;
            let quote = piece.chars().next().filter(|first| matches!(first, '"' | '\''));
            if open.is_some() {
                text.extend(std::iter::repeat_n(' ', padding.into()));
                piece = &piece[usize::from(quote.is_some())..];
            } else if let Some(quote) = quote.filter(|&quote| text.ends_with(quote)) {
                // A doubled quote can be split by the margin.
                if padding == 0 && piece[1..].starts_with(quote) { piece = &piece[1..] } else { text.push(' ') }
            }
            starts.push((text.len(), next));
            text.push_str(piece);
            open = open_quote(piece, open);
            index = next;
        }
        (text, starts)
    }

    fn scan(&mut self, text: &str, starts: &[(usize, usize)]) {
        let bytes = text.as_bytes();
        let (mut at, mut piece, mut last_end) = (0, 0, usize::MAX);
        while at < bytes.len() {
            if bytes[at] <= b' ' {
                at += 1;
                continue;
            }
            if let Some(end) = self.comment_end(text, at) {
                at = end;
                continue;
            }
            while starts.get(piece + 1).is_some_and(|next| next.0 <= at) {
                piece += 1;
            }
            let line = starts[piece].1;
            let (kind, word, end) = self.word_at(text, at, line);
            let in_area_a = at == 0 && self.cards[line].in_area_a;
            self.push(Token {
                kind,
                text: word,
                line: line as u32,
                in_area_a,
                indent: self.cards[line].indent,
                is_joined: at == last_end,
                follows_comma: false,
                prefix: match kind {
                    TokenKind::Text if self.in_sql && bytes[at] == b'"' => Prefix::Delimited,
                    TokenKind::Text | TokenKind::Hex => prefix_of(&bytes[at..]),
                    _ => Prefix::None,
                },
                is_altered: false,
            });
            self.literal_goes_on = kind == TokenKind::Text && &bytes[end..] == b"-";
            at = end + usize::from(self.literal_goes_on);
            last_end = end;
        }
    }

    fn push(&mut self, token: Token) {
        let last = self.lexed.tokens.last_mut();
        match last {
            Some(last) if self.literal_goes_on && token.kind == TokenKind::Text => {
                return last.text.push_str(&token.text);
            }
            Some(last) if token.is_word("SQL") && last.is_word("EXEC") => self.in_sql = true,
            _ if self.in_sql && token.text.ends_with("END-EXEC") => self.in_sql = false,
            _ => {}
        }
        self.lexed.tokens.push(token);
    }

    /// Where the comment that starts or goes on at `at` ends.
    fn comment_end(&mut self, text: &str, at: usize) -> Option<usize> {
        let rest = &text.as_bytes()[at..];
        if rest.starts_with(b"*>") {
            return Some(text.len());
        }
        if !self.in_sql {
            // ACUCOBOL's comment. A tag for `REPLACING` has a second bar.
            let word = rest.strip_prefix(b"|")?.split(u8::is_ascii_whitespace).next().unwrap_or_default();
            return (!word.contains(&b'|')).then_some(text.len());
        }
        if self.in_sql_comment || rest.starts_with(b"/*") {
            let close = memchr::memmem::find(rest, b"*/").map(|offset| offset + 2);
            let end = close.or_else(|| memchr::memmem::find(rest, b"END-EXEC"));
            self.in_sql_comment = end.is_none();
            return Some(end.map_or(text.len(), |offset| at + offset));
        }
        rest.starts_with(b"--").then_some(text.len())
    }

    fn word_at(&mut self, text: &str, at: usize, line: usize) -> (TokenKind, CompactString, usize) {
        let bytes = text.as_bytes();
        let end = end_of_run(bytes, at);
        if matches!(bytes.get(end), Some(b'"' | b'\'')) {
            let kind = match upper(&text[at..end]).as_str() {
                "" | "N" | "G" | "Z" | "U" | "B" | "L" | "NC" => Some(TokenKind::Text),
                "X" | "NX" | "H" | "BX" | "GX" | "UX" => Some(TokenKind::Hex),
                _ => None,
            };
            if let Some(kind) = kind {
                let (content, end) = self.literal_at(text, end, line);
                return (kind, if kind == TokenKind::Hex { upper(&content) } else { content }, end);
            }
        }
        match bytes[at] {
            _ if end > at => (kind_of(&text[at..end]), upper(&text[at..end]), end),
            b'.' => (TokenKind::Period, ".".into(), at + 1),
            b'=' => (TokenKind::Symbol, "==".into(), at + 2),
            _ => (TokenKind::Symbol, text[at..=at].into(), at + 1),
        }
    }

    fn literal_at(&mut self, text: &str, open: usize, line: usize) -> (CompactString, usize) {
        let bytes = text.as_bytes();
        let mut content = CompactString::default();
        let mut from = open + 1;
        while let Some(offset) = memchr::memchr(bytes[open], &bytes[from..]) {
            let close = from + offset;
            let is_doubled = bytes.get(close + 1) == Some(&bytes[open]);
            content.push_str(&text[from..close + usize::from(is_doubled)]);
            if !is_doubled {
                return (content, close + 1);
            }
            from = close + 2;
        }
        content.push_str(&text[from..]);
        self.lexed.faults.push((self.cards[line].number, "a literal has no closing quote".to_owned()));
        (content, text.len())
    }
}

/// Where the characters from `start` meet a separator.
fn end_of_run(bytes: &[u8], start: usize) -> usize {
    let is_separator = |at: usize| {
        let rest = &bytes[at + 1..];
        match bytes[at] {
            ..=b' ' | b'(' | b')' | b':' | b'"' | b'\'' => true,
            b'.' | b',' | b';' => {
                rest.first().is_none_or(|&next| next <= b' ') || rest.starts_with(b"==") || rest.starts_with(b"*>")
            }
            b'=' => rest.starts_with(b"="),
            b'*' => at > start && rest.starts_with(b"> "),
            _ => false,
        }
    };
    (start..bytes.len()).find(|&at| !is_word_byte(bytes[at]) && is_separator(at)).unwrap_or(bytes.len())
}
