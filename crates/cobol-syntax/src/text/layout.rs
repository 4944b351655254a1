//! Sorts the lines of a file into code, continuations, comments and directives.

use std::borrow::Cow;

use shallflow_source::Format;

use super::Constant;
use super::conditions::Conditions;
use super::format::{self, INDICATOR, MARGIN, offset_of, width_of};
use super::options;
use super::words::Options;

/// Area A is the first four columns of the code.
const AREA_A: usize = 4;
const TAB_STOP: usize = 8;
const BLANKS: &str = "        ";
const COMMENT_ENTRIES: [&str; 7] =
    ["AUTHOR", "INSTALLATION", "DATE-WRITTEN", "DATE-COMPILED", "DATE-MODIFIED", "SECURITY", "REMARKS"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Code,
    Continuation,
    Comment,
    /// Panvalet's `++INCLUDE` or Librarian's `-INC`.
    Include,
}

/// A line that is not blank.
#[derive(Debug, Clone, Copy)]
pub struct Card<'a> {
    pub number: u32,
    pub role: Role,
    /// Trimmed at both ends.
    pub text: &'a str,
    pub in_area_a: bool,
    pub indent: u8,
    /// The blank columns between its text and the margin, which belong to a continued literal.
    pub padding: u8,
}

#[derive(Default)]
pub struct Layout<'a> {
    pub cards: Vec<Card<'a>>,
    pub notes: Vec<(u32, String)>,
    pub faults: Vec<(u32, String)>,
    pub options: Vec<String>,
    pub constants: Vec<(String, Constant)>,
    pub debugging: bool,
}

pub fn without_tabs(text: &str) -> Cow<'_, str> {
    if memchr::memchr(b'\t', text.as_bytes()).is_none() {
        return Cow::Borrowed(text);
    }
    let mut spaced = String::with_capacity(text.len() * 2);
    let mut column = 0;
    for character in text.chars() {
        let width = if character == '\t' { TAB_STOP - column % TAB_STOP } else { 1 };
        spaced.extend(std::iter::repeat_n(if character == '\t' { ' ' } else { character }, width));
        column = if character == '\n' { 0 } else { column + width };
    }
    Cow::Owned(spaced)
}

/// With tabs, text past the margin shows only that the author's tab stops were narrower.
pub fn lay_out<'a>(text: &'a str, had_tabs: bool, options: Options) -> Layout<'a> {
    let mut lines = lines_of(text);
    let double_width = !text.is_ascii() && format::cut_displaced_tags(&mut lines) || options.double_width;
    let mut sorter = Sorter {
        layout: Layout { cards: Vec::with_capacity(lines.len()), debugging: options.debugging, ..Layout::default() },
        format: options.format,
        is_declared: options.format != Format::Auto,
        double_width,
        division: Division::NotBegun,
        conditions: Conditions::new(options.defines),
    };
    if options.format == Format::Auto {
        let declared_at = lines.iter().position(|line| declared_format(line).is_some()).unwrap_or(lines.len());
        let guess = format::guess(&lines[..declared_at], double_width);
        sorter.format = guess.format;
        let doubt = "text past column 72 was read as code; set source.format to \"fixed\" or \"variable\" to settle it";
        sorter.layout.notes.extend(guess.doubt.filter(|_| !had_tabs).map(|line| (line, doubt.to_owned())));
    }
    for (line, number) in lines.iter().zip(1..) {
        sorter.add(line, number);
    }
    let unclosed = sorter.conditions.unclosed().map(|line| (line, "this directive has no end".to_owned()));
    sorter.layout.faults.extend(unclosed);
    Layout { constants: sorter.conditions.defined, ..sorter.layout }
}

/// As [`str::lines`], but quicker.
fn lines_of(text: &str) -> Vec<&str> {
    let (mut lines, mut start) = (Vec::new(), 0);
    for end in memchr::memchr_iter(b'\n', text.as_bytes()) {
        let line = &text[std::mem::replace(&mut start, end + 1)..end];
        lines.push(line.strip_suffix('\r').unwrap_or(line));
    }
    lines.extend(Some(&text[start..]).filter(|last| !last.is_empty()));
    lines
}

enum Division {
    NotBegun,
    Identification,
    /// In a paragraph such as `AUTHOR`, whose header has this indentation.
    CommentEntry(usize),
    Environment,
    Other,
}

struct Sorter<'a> {
    layout: Layout<'a>,
    format: Format,
    is_declared: bool,
    double_width: bool,
    division: Division,
    conditions: Conditions,
}

impl<'a> Sorter<'a> {
    fn add(&mut self, line: &'a str, number: u32) {
        let (indicator, area) = self.split(line);
        let indent = area.len() - trim_start(area).len();
        let text = trim_end(&area[indent..]);
        let in_area_a = self.format == Format::Free || indent < AREA_A;
        let mut card =
            Card { number, role: Role::Code, text, in_area_a, indent: indent.min(u8::MAX.into()) as u8, padding: 0 };
        let is_marked = memchr::memchr2(b'>', b'$', line.as_bytes()).is_some();
        if is_marked && let Some(directive) = directive_in(line, indicator, text) {
            return self.obey(directive, card);
        }
        if let Some(include) = librarian_include(line, indicator, text) {
            (card.role, card.text) = (Role::Include, include);
        } else if text.is_empty() || self.is_listing_control(line, number, indicator, text) {
            return;
        } else if let Some(comment) = text.strip_prefix("*>").or(text.strip_prefix('>').filter(|_| indicator == '*')) {
            (card.role, card.text) = (Role::Comment, comment.trim_ascii_start());
        } else {
            card.role = match indicator {
                // No operator can stand in column 8, so this is an indicator that slipped.
                ' ' if self.format != Format::Free && indent == 0 && text.starts_with('*') => Role::Comment,
                ' ' => Role::Code,
                '-' => Role::Continuation,
                'D' | 'd' if self.layout.debugging => Role::Code,
                _ => Role::Comment,
            };
        }
        if self.conditions.is_skipping() || (card.role != Role::Comment && self.is_comment_entry(text, indent)) {
            card.role = Role::Comment;
        }
        if card.role == Role::Code {
            self.conditions.note_entry(text);
        }
        if self.format != Format::Free && card.role != Role::Comment {
            card.padding = (MARGIN - INDICATOR - 1).saturating_sub(indent + self.columns_in(text)) as u8;
        }
        if !card.text.is_empty() {
            self.layout.cards.push(card);
        }
    }

    fn columns_in(&self, text: &str) -> usize {
        if text.is_ascii() { text.len() } else { text.chars().map(|c| width_of(c, self.double_width)).sum() }
    }

    /// The indicator and the code area.
    fn split(&self, line: &'a str) -> (char, &'a str) {
        if self.format == Format::Free {
            let text = line.trim_ascii_start();
            let indent = line.len() - text.len();
            // ACUCOBOL's terminal format has its indicators in column 1.
            if let Some(code) = line.strip_prefix("\\D").or(line.strip_prefix("\\d")) {
                return ('D', code);
            }
            let is_starred = text.starts_with('*') && (indent == 0 || (indent == INDICATOR && !self.is_declared));
            return if is_starred { ('*', &text[1..]) } else { (' ', line) };
        }
        let end = if self.format == Format::Fixed { offset_of(line, MARGIN, self.double_width) } else { line.len() };
        let (sequence, area) = line[..end].split_at(offset_of(line, INDICATOR, self.double_width));
        let mut rest = area.chars();
        let indicator = rest.next().unwrap_or(' ');
        // A word that starts one column early is code that slipped, not an indicator.
        let has_slipped = indicator.is_alphanumeric() && sequence.trim_ascii().is_empty() && {
            let word = area.split([' ', '.']).next().unwrap_or_default();
            word.len() > 1 && (!matches!(indicator, 'D' | 'd') || format::starts_statement(word))
        };
        if has_slipped { (' ', area) } else { (indicator, rest.as_str()) }
    }

    fn obey(&mut self, directive: &'a str, card: Card<'a>) {
        if let Some(format) = format_named(directive) {
            (self.format, self.is_declared) = (format, true);
        } else if let Some(code) = after_word(directive, "D") {
            let role = if self.layout.debugging { Role::Code } else { Role::Comment };
            self.layout.cards.extend((!code.is_empty()).then_some(Card { role, text: code, in_area_a: false, ..card }));
            return;
        }
        if let Some(list) = after_word(directive, "SET").filter(|_| !self.conditions.is_skipping()) {
            let doubts = options::split(list).into_iter().filter_map(|option| options::doubt(&option));
            self.layout.notes.extend(doubts.map(|doubt| (card.number, doubt)));
        }
        self.layout.notes.extend(self.conditions.obey(directive, card.number).map(|note| (card.number, note)));
    }

    fn take_options(&mut self, list: &str, number: u32) {
        for option in options::split(list) {
            if let ("DEFINE" | "DEF", define) = options::name_and_value(&option) {
                self.conditions.give(&define.replacen(',', "=", 1));
            }
            self.layout.notes.extend(options::doubt(&option).map(|doubt| (number, doubt)));
            self.layout.options.push(option);
        }
    }

    /// `EJECT`, `SKIP1`, `TITLE`, and the compiler options before a program.
    fn is_listing_control(&mut self, line: &str, number: u32, indicator: char, text: &str) -> bool {
        if matches!(self.division, Division::NotBegun) {
            let starts = [text, line.trim_ascii_start()].into_iter();
            let mut lists = starts.filter_map(|start| after_word(start, "CBL").or(after_word(start, "PROCESS")));
            if let Some(list) = lists.find(|list| has_text(list)) {
                self.take_options(list, number);
                return true;
            }
        }
        let is_alone = |word| after_word(text, word).is_some_and(|rest| !has_text(rest));
        indicator == ' '
            && match text.as_bytes()[0].to_ascii_uppercase() {
                b'E' => is_alone("EJECT"),
                b'S' => ["SKIP1", "SKIP2", "SKIP3"].into_iter().any(is_alone),
                b'T' => after_word(text, "TITLE").is_some_and(|rest| rest.starts_with(['\'', '"'])),
                _ => false,
            }
    }

    /// Follows the divisions, since free text and the debugging switch stand only in the first two.
    fn is_comment_entry(&mut self, text: &str, indent: usize) -> bool {
        let starts = |word: &str| after_word(text, word).is_some();
        if let Division::CommentEntry(header) = self.division {
            if !(indent < AREA_A || indent <= header || self.format == Format::Free) || !is_header(text) {
                return true;
            }
            self.division = Division::Identification;
        }
        match self.division {
            _ if starts("PROGRAM-ID") || starts("FUNCTION-ID") || starts("IDENTIFICATION") => {
                self.division = Division::Identification;
            }
            Division::Identification if COMMENT_ENTRIES.into_iter().any(starts) => {
                self.division = Division::CommentEntry(indent);
                return true;
            }
            Division::Identification | Division::Environment => {
                let upper = text.to_ascii_uppercase();
                self.layout.debugging |=
                    upper.contains("DEBUGGING") && (upper.contains("MODE") || upper.contains("WITH"));
                if starts("DATA") || starts("PROCEDURE") {
                    self.division = Division::Other;
                } else if starts("ENVIRONMENT") {
                    self.division = Division::Environment;
                }
            }
            Division::NotBegun => self.division = Division::Other,
            _ => {}
        }
        false
    }
}

/// As [`str::trim_ascii_start`], but quick on the long runs of spaces that fill a card.
fn trim_start(mut text: &str) -> &str {
    while let Some(rest) = text.strip_prefix(BLANKS) {
        text = rest;
    }
    text.trim_ascii_start()
}

fn trim_end(mut text: &str) -> &str {
    while let Some(rest) = text.strip_suffix(BLANKS) {
        text = rest;
    }
    text.trim_ascii_end()
}

fn has_text(rest: &str) -> bool {
    !rest.is_empty() && !rest.starts_with('.')
}

/// What follows `word` at the start of `text`, in any letter case.
#[inline]
fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(word.len())?;
    let is_whole = || !rest.starts_with(|next: char| next.is_alphanumeric() || next == '-' || next == '_');
    (head.eq_ignore_ascii_case(word) && is_whole()).then(|| rest.trim_ascii_start())
}

/// Whether a line ends a comment entry.
fn is_header(text: &str) -> bool {
    let upper = text.to_ascii_uppercase();
    let mut words = upper.split([' ', '.']).filter(|word| !word.is_empty());
    matches!(
        (words.next(), words.next()),
        (Some("PROGRAM-ID" | "COPY" | "REPLACE" | "SOURCE-COMPUTER" | "SPECIAL-NAMES" | "FILE-CONTROL"), _)
            | (Some("ID" | "IDENTIFICATION" | "ENVIRONMENT" | "DATA" | "PROCEDURE"), Some("DIVISION") | None)
            | (Some("CONFIGURATION" | "INPUT-OUTPUT" | "FILE" | "WORKING-STORAGE" | "LINKAGE"), Some("SECTION"))
            | (Some("END"), Some("PROGRAM"))
    )
}

/// What follows `>>` or Micro Focus's `$`.
fn directive_in<'a>(line: &'a str, indicator: char, text: &'a str) -> Option<&'a str> {
    let after_mark = |text: &'a str| {
        let is_known =
            |rest: &&str| ["SET", "IF", "ELIF", "ELSE", "END"].iter().any(|word| after_word(rest, word).is_some());
        text.strip_prefix(">>").or_else(|| text.strip_prefix('$').filter(is_known))
    };
    let directive = match indicator {
        '*' | '/' => None,
        '$' => Some(text),
        '>' => text.strip_prefix('>'),
        _ => after_mark(text),
    };
    let is_word = |rest: &&str| indicator != '*' && rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == ' ');
    directive.or_else(|| after_mark(line.trim_ascii()).filter(is_word)).map(str::trim_ascii_start)
}

fn declared_format(line: &str) -> Option<Format> {
    let at = memchr::memchr2(b'>', b'$', line.as_bytes())?;
    format_named(line[at..].trim_start_matches(['>', '$', ' '])).filter(|_| !line[..at].contains(['*', '"', '\'']))
}

fn format_named(directive: &str) -> Option<Format> {
    after_word(directive, "SOURCE").or(after_word(directive, "SET"))?;
    let upper = directive.to_ascii_uppercase();
    let (_, setting) = upper.split_once("SOURCE")?;
    let names = [("FREE", Format::Free), ("FIXED", Format::Fixed), ("VARIABLE", Format::Variable)];
    names.into_iter().find(|(name, _)| setting.contains(name)).map(|(_, format)| format)
}

fn librarian_include<'a>(line: &'a str, indicator: char, text: &'a str) -> Option<&'a str> {
    let is_include = |text: &&str| after_word(text, "++INCLUDE").or(after_word(text, "-INC")).is_some_and(has_text);
    let whole = trim_start(line);
    let is_early = whole.starts_with("++") || line.starts_with('-');
    let candidate = if is_early { trim_end(whole) } else { text };
    Some(candidate).filter(|text| (is_early || (indicator == ' ' && text.starts_with("++"))) && is_include(text))
}
