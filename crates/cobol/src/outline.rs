//! The programs of a file, and the sections and paragraphs of each.

use rustc_hash::FxHashMap;
use shallflow_analysis::ir::Range;
use shallflow_cobol_syntax::text::{Token, TokenKind};

use super::cursor::{Cursor, keyword};
use super::reserved::{is_reserved, is_terminator};

#[derive(Default)]
pub struct Divisions<'a> {
    pub name: Option<&'a str>,
    /// The index of the program that contains this one.
    pub parent: Option<usize>,
    pub all: &'a [Token],
    pub environment: &'a [Token],
    pub data: &'a [Token],
    /// From the words PROCEDURE DIVISION.
    pub procedure: &'a [Token],
    /// The line of its END PROGRAM, or of its last token.
    pub last_line: u32,
}

pub fn programs(tokens: &[Token]) -> Vec<Divisions<'_>> {
    let (mut programs, mut open): (Vec<Divisions>, Vec<usize>) = Default::default();
    let mut cursor = Cursor::new(tokens);
    let is_end = |cursor: &Cursor| cursor.word() == "END" && matches!(cursor.look(1), "PROGRAM" | "FUNCTION");
    while !cursor.is_done() {
        if is_end(&cursor) {
            cursor.until(".");
            open.pop().into_iter().for_each(|ended| programs[ended].last_line = cursor.previous_line());
            continue;
        }
        let (start, mut name) = (cursor.at, None);
        let mut starts = [None; 3];
        while !cursor.is_done() && !is_end(&cursor) {
            let has_begun = name.is_some() || starts[2].is_some();
            match (cursor.word(), cursor.look(1)) {
                ("IDENTIFICATION" | "ID", "DIVISION") | ("PROGRAM-ID" | "FUNCTION-ID", _) if has_begun => break,
                ("PROGRAM-ID" | "FUNCTION-ID", _) => {
                    name = cursor.rest()[1..]
                        .iter()
                        .find(|name| name.kind != TokenKind::Period)
                        .map(|name| name.text.trim());
                }
                ("ENVIRONMENT", "DIVISION") | ("CONFIGURATION" | "INPUT-OUTPUT", "SECTION") if starts == [None; 3] => {
                    starts[0] = Some(cursor.at);
                }
                ("DATA", "DIVISION") | ("FILE" | "WORKING-STORAGE" | "LOCAL-STORAGE" | "LINKAGE", "SECTION")
                    if starts[2].is_none() =>
                {
                    starts[1].get_or_insert(cursor.at);
                }
                ("PROCEDURE", "DIVISION") => _ = starts[2].get_or_insert(cursor.at),
                _ => {}
            }
            cursor.advance();
        }
        if name.is_none() && starts == [None; 3] {
            continue;
        }
        let procedure = starts[2].unwrap_or(cursor.at);
        let data = starts[1].unwrap_or(procedure);
        programs.push(Divisions {
            name,
            parent: open.last().copied(),
            all: &tokens[start..cursor.at],
            environment: &tokens[starts[0].unwrap_or(data)..data],
            data: &tokens[data..procedure],
            procedure: &tokens[procedure..cursor.at],
            last_line: cursor.previous_line(),
        });
        open.push(programs.len() - 1);
    }
    // Programs that merely follow one another have no END PROGRAM, and contain nothing.
    for program in &mut programs {
        program.parent = program.parent.filter(|parent| !open.contains(parent));
    }
    programs
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Section,
    Paragraph,
    /// What follows an ENTRY statement.
    Entry,
    /// Where EXIT SECTION leads. It has no text.
    SectionEnd,
}

pub struct Heading<'a> {
    pub name: &'a str,
    pub part: Part,
    pub line: u32,
    pub body: &'a [Token],
    pub section: Option<u32>,
    /// The last routine that a PERFORM of this one covers.
    pub last: u32,
}

impl Heading<'_> {
    pub fn last_line(&self) -> u32 {
        self.body.last().map_or(self.line, |token| token.line)
    }
}

/// The name of statements that stand before any paragraph.
pub const UNNAMED: &str = "PROCEDURE-DIVISION";

#[derive(Default)]
pub struct Outline<'a> {
    /// What follows the words PROCEDURE DIVISION in their sentence.
    pub parameters: &'a [Token],
    pub headings: Vec<Heading<'a>>,
    /// The first routine after the declaratives.
    pub start: u32,
    by_name: FxHashMap<&'a str, Vec<u32>>,
}

impl<'a> Outline<'a> {
    pub fn of(tokens: &'a [Token]) -> Self {
        let mut cursor = Cursor::new(tokens);
        let mut outline = Self::default();
        cursor.eat_all(&["PROCEDURE", "DIVISION"]);
        let header = cursor.at;
        while !cursor.is_done() && !cursor.eat(".") && !super::reserved::is_verb(cursor.word()) {
            cursor.advance();
        }
        outline.parameters = cursor.since(header);
        while !cursor.is_done() {
            if cursor.eat_all(&["END", "DECLARATIVES"]) {
                outline.end_section();
                outline.start = outline.headings.len() as u32;
            } else if !cursor.eat("DECLARATIVES") && !cursor.eat(".") {
                let line = cursor.line();
                let (name, part) = heading(&mut cursor).unwrap_or((UNNAMED, Part::Paragraph));
                outline.add(name, part, line, body(&mut cursor, part));
            }
        }
        outline.end_section();
        outline
    }

    fn add(&mut self, name: &'a str, part: Part, line: u32, body: &'a [Token]) {
        if part == Part::Section {
            self.end_section();
        }
        let index = self.headings.len() as u32;
        let current = self.headings.last().filter(|_| index != self.start).and_then(|last| last.section);
        let section = if part == Part::Section { Some(index) } else { current };
        section
            .filter(|section| *section < index)
            .into_iter()
            .for_each(|section| self.headings[section as usize].last = index);
        if let (Part::Entry, Some(paragraph)) =
            (part, self.headings.iter_mut().rfind(|earlier| earlier.part != Part::Entry))
        {
            paragraph.last = index;
        }
        if matches!(part, Part::Section | Part::Paragraph) {
            self.by_name.entry(name).or_default().push(index);
        }
        self.headings.push(Heading { name, part, line, body, section, last: index });
    }

    fn end_section(&mut self) {
        let Some(&Heading { section: Some(section), part, line, .. }) = self.headings.last() else { return };
        let exits = |heading: &Heading| {
            heading.body.windows(2).any(|pair| keyword(&pair[0]) == "EXIT" && keyword(&pair[1]) == "SECTION")
        };
        if part != Part::SectionEnd && self.headings[section as usize..].iter().any(exits) {
            self.add(self.headings[section as usize].name, Part::SectionEnd, line, &[]);
        }
    }

    /// A name is looked for in the section that `from` belongs to before any other.
    pub fn find(&self, name: &str, qualifier: Option<&str>, from: u32) -> Option<Range> {
        let named = self.by_name.get(name)?;
        let section_of = |routine: u32| self.headings[routine as usize].section;
        let is_meant = |routine: &&u32| match qualifier {
            Some(qualifier) => {
                section_of(**routine).is_some_and(|section| self.headings[section as usize].name == qualifier)
            }
            None => section_of(**routine) == section_of(from),
        };
        let first = *named.iter().find(is_meant).or(named.first())?;
        Some(Range { first, last: self.headings[first as usize].last })
    }

    /// Control that enters at `first` and never returns.
    pub fn onwards(&self, first: u32) -> Range {
        Range { first, last: self.headings.len() as u32 - 1 }
    }
}

fn heading<'a>(cursor: &mut Cursor<'a>) -> Option<(&'a str, Part)> {
    let token = cursor.peek()?;
    if let ("ENTRY", Some(Token { kind: TokenKind::Text, text, .. })) = (cursor.word(), cursor.rest().get(1)) {
        return Some((text.trim(), Part::Entry));
    }
    let part = match (token.kind, cursor.look(1)) {
        (TokenKind::Word | TokenKind::Number, ".") => Part::Paragraph,
        (TokenKind::Word | TokenKind::Number, "SECTION") => Part::Section,
        _ => return None,
    };
    (!is_reserved(&token.text)).then_some(())?;
    cursor.at += 2;
    if part == Part::Section {
        cursor.take(TokenKind::Number);
        cursor.eat(".");
    }
    Some((&token.text, part))
}

fn body<'a>(cursor: &mut Cursor<'a>, part: Part) -> &'a [Token] {
    let (start, mut previous) = (cursor.at, if part == Part::Entry { "" } else { "." });
    while let Some(token) = cursor.peek() {
        // A period is often forgotten after a terminator.
        let may_start = previous == "." || token.in_area_a && is_terminator(previous);
        if may_start && (heading(&mut cursor.clone()).is_some() || cursor.clone().eat_all(&["END", "DECLARATIVES"])) {
            break;
        }
        previous = keyword(token);
        cursor.advance();
        if previous == "EXEC" && cursor.rest().iter().any(|token| keyword(token) == "END-EXEC") {
            cursor.until("END-EXEC");
            previous = "END-EXEC";
        }
    }
    cursor.since(start)
}
