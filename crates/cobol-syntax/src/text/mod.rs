//! From a file's characters to tokens: columns, comments, continuation, COPY and REPLACE.
//!
//! A file is cut into text words once ([`lex`]). [`expand`] puts the copybooks' words in place, makes the
//! replacements, and only then decides what is a number, a picture or an operator.

mod conditions;
mod constant;
mod copy;
mod expand;
mod finish;
mod format;
mod layout;
mod options;
mod replace;
mod words;

use std::borrow::Cow;

use compact_str::CompactString;
pub use constant::Constant;
pub use copy::Request;
pub use expand::{Found, Library, expand};
use shallflow_model::{Gap, Place, Text, Unresolved};
pub use words::{Lexed, Options, lex};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    /// In upper case.
    Word,
    /// With a point for its decimal mark, whatever the program uses, and with its sign if it has one.
    Number,
    /// A literal's content, without its quotes or a prefix such as `N`.
    Text,
    /// The digits of `X'..'`.
    Hex,
    /// What follows `PIC` or `PICTURE [IS]`, in upper case.
    Picture,
    /// A separator period.
    Period,
    /// `( ) : + - * / ** = < > <= >= <> &`. Inside `EXEC ... END-EXEC` also `, . ||` and the like;
    /// elsewhere commas and semicolons are dropped.
    Symbol,
}

/// What the letters before a literal's quote say, beyond whether it is in hexadecimal.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Prefix {
    #[default]
    None,
    /// `Z` or `L`: a null follows the text.
    NullEnded,
    /// `N`, `NC` or `NX`.
    National,
    /// `G` or `GX`.
    DoubleByte,
    /// `U` or `UX`.
    Utf8,
    /// `B`, `BX` or `H`: the digits are those of a number.
    Number,
    /// None, and it stands in double quotes in SQL, where it may be a name.
    Delimited,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub text: CompactString,
    /// The index in [`Expanded::lines`] of the line on which it starts. It never decreases.
    pub line: u32,
    /// The first token of its line, and in a fixed-format file before column 12.
    pub in_area_a: bool,
    /// The blank columns before the text of its line.
    pub indent: u8,
    /// No space parts it from the token before.
    pub is_joined: bool,
    /// A comma or semicolon before it was dropped. That alone tells `F(A, (B))` from `F(A (B))`.
    pub follows_comma: bool,
    pub prefix: Prefix,
    /// A COPY statement has replaced part of it, so that those around that one replace no other part.
    is_altered: bool,
}

/// A line that is not blank, in the order of the expanded text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    /// The index in [`Expanded::files`].
    pub file: u32,
    /// Counted from 1 in that file.
    pub number: u32,
    pub is_comment: bool,
    /// Where its text is in [`Expanded::text`]: trimmed, with no sequence area or comment mark.
    pub bytes: std::ops::Range<u32>,
}

/// A COPY or INCLUDE statement whose member was found.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Included {
    pub path: Text,
    pub statement: Place,
    /// The index in [`Expanded::lines`] of the statement's first line.
    pub line: u32,
}

/// A file with its copybooks in place and its replacements made. Comment entries yield no tokens.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Expanded {
    /// The file itself comes first.
    pub files: Vec<Text>,
    pub text: String,
    pub lines: Vec<Line>,
    pub tokens: Vec<Token>,
    /// The literals that `&` joined to a token, each with that token's index, in order. Before them stands the
    /// token as it was written.
    pub joined: Vec<(usize, Token)>,
    pub included: Vec<Included>,
    /// The user's own members that were not found. Each also has a gap.
    pub missing: Vec<Unresolved>,
    /// Every member that was asked for and not put in, a vendor's too, with the index in [`Expanded::lines`] of
    /// the statement's last line.
    pub absent: Vec<(u32, String)>,
    pub gaps: Vec<Gap>,
    /// The gaps that leave the tokens other than a compiler's would be.
    pub faults: Vec<Gap>,
    /// Those of its `CBL` and `PROCESS` lines, in order and in upper case.
    pub options: Vec<String>,
    /// What `>>DEFINE` and `$SET CONSTANT` give a value, in order. The code may name them too.
    pub constants: Vec<(String, Constant)>,
    pub decimal_comma: bool,
}

impl Expanded {
    /// A word as this line writes it, if its capitals part it as in `AssertOk`; otherwise as it is given.
    pub fn spelling<'a>(&'a self, line: u32, word: &'a str) -> &'a str {
        let text = self.line_text(&self.lines[line as usize]);
        let has_hump = |text: &str| {
            text.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
        };
        if word.is_empty() || !has_hump(text) {
            return word;
        }
        let start = text.as_bytes().windows(word.len()).position(|part| part.eq_ignore_ascii_case(word.as_bytes()));
        start.and_then(|start| text.get(start..start + word.len())).filter(|found| has_hump(found)).unwrap_or(word)
    }

    /// The first few of these tokens, for a message.
    pub fn quote(&self, tokens: std::ops::Range<usize>) -> String {
        const WORDS: usize = 6;
        let tokens = self.tokens.get(tokens).unwrap_or_default();
        let words = tokens.iter().take(WORDS).map(|token| &token.text[..token.text.floor_char_boundary(40)]);
        words.chain((tokens.len() > WORDS).then_some("…")).collect::<Vec<_>>().join(" ")
    }

    /// The message of the gap that these tokens leave.
    pub fn not_understood(&self, tokens: std::ops::Range<usize>) -> String {
        if tokens.is_empty() {
            return "something is missing here".to_owned();
        }
        format!("`{}` is not understood", self.quote(tokens))
    }

    /// The line at this index after `REPLACING` and `REPLACE`. One that they left alone is as it was written.
    pub fn replaced_text(&self, index: u32) -> Cow<'_, str> {
        let text = self.line_text(&self.lines[index as usize]);
        let rest = &self.tokens[self.tokens.partition_point(|token| token.line < index)..];
        let tokens = &rest[..rest.iter().take_while(|token| token.line == index).count()];
        let words = || text.split(|it: char| !it.is_alphanumeric() && !matches!(it, '-' | '_' | '#' | '@' | '$'));
        let is_written = |token: &Token| match token.kind {
            TokenKind::Word => !token.text.is_ascii() || words().any(|word| word.eq_ignore_ascii_case(&token.text)),
            TokenKind::Picture | TokenKind::Number if !self.decimal_comma => text
                .as_bytes()
                .windows(token.text.len().max(1))
                .any(|it| it.eq_ignore_ascii_case(token.text.as_bytes())),
            _ => true,
        };
        if tokens.iter().all(is_written) {
            return text.into();
        }
        let spelled = tokens.iter().map(|token| match token.kind {
            TokenKind::Text => format!(" '{}'", token.text.replace('\'', "''")),
            TokenKind::Hex => format!(" X'{}'", token.text),
            TokenKind::Period => ".".to_owned(),
            _ => format!("{}{}", if token.is_joined { "" } else { " " }, token.text),
        });
        spelled.collect::<String>().trim_start().to_owned().into()
    }

    pub fn line_text(&self, line: &Line) -> &str {
        &self.text[line.bytes.start as usize..line.bytes.end as usize]
    }
}

impl Token {
    #[inline]
    fn is_word(&self, word: &str) -> bool {
        self.kind == TokenKind::Word && self.text == word
    }

    #[inline]
    fn is_symbol(&self, symbol: &str) -> bool {
        self.kind == TokenKind::Symbol && self.text == symbol
    }

    fn is_literal(&self) -> bool {
        matches!(self.kind, TokenKind::Text | TokenKind::Hex)
    }

    /// A comma or semicolon that only separates.
    fn is_comma(&self) -> bool {
        self.is_symbol(",") || self.is_symbol(";")
    }
}
