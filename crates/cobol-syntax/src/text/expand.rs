//! Puts copybooks in place.

use std::ops::Range;
use std::sync::Arc;

use shallflow_model::{Gap, GapKind, Place, Text, Unresolved, UnresolvedType};
use shallflow_source::{is_system_copybook, limits};

use super::replace::{self, TooLarge};
use super::{Expanded, Included, Lexed, Line, Request, Token, TokenKind, finish};

/// Where members are looked for.
pub trait Library {
    /// The member that a statement in the file `from` asks for.
    fn find(&mut self, request: &Request, from: &Text, debugging: bool) -> Option<Found>;
}

pub struct Found {
    pub path: Text,
    pub lexed: Arc<Lexed>,
    /// Says which member was taken, when there were several that differ.
    pub choice: Option<String>,
}

/// A file past a limit comes back with a gap and no tokens.
pub fn expand(path: &Text, lexed: Lexed, library: &mut dyn Library) -> Expanded {
    let mut expander = Expander { out: Expanded::default(), library, open: Vec::new(), debugging: lexed.debugging };
    let outcome = expander.append(path, &lexed, 0);
    expander.out.options.clone_from(&lexed.options);
    drop(lexed);
    let mut out = expander.out;
    match outcome.and_then(|()| replace::obey_statements(&mut out.tokens, limits::EXPANDED_TOKENS)) {
        Ok(faults) => out.faults.extend(faults.into_iter().map(|(line, fault)| {
            let line = &out.lines[line as usize];
            Gap::new(&out.files[line.file as usize], line.number, fault)
        })),
        Err(TooLarge) => {
            let (words, lines) = (limits::EXPANDED_TOKENS, limits::EXPANDED_LINES);
            let message =
                format!("not read: COPY and REPLACE make it larger than the limit of {words} words or {lines} lines");
            return Expanded {
                files: vec![path.clone()],
                gaps: vec![Gap::new(path, 1, message).of_kind(GapKind::NotRead)],
                ..Expanded::default()
            };
        }
    }
    finish::finish(&mut out);
    out.gaps.extend(out.faults.iter().cloned());
    out.gaps.sort();
    out.gaps.dedup();
    out
}

struct Expander<'a> {
    out: Expanded,
    library: &'a mut dyn Library,
    /// The files that are being included, outermost first.
    open: Vec<Text>,
    debugging: bool,
}

/// How far one inclusion of a file has been written.
struct Cursor<'a> {
    lexed: &'a Lexed,
    file: u32,
    text_offset: u32,
    next_line: u32,
}

impl Expander<'_> {
    /// Writes a file from its token `at` on.
    fn append(&mut self, path: &Text, lexed: &Lexed, mut at: usize) -> Result<(), TooLarge> {
        let out = &mut self.out;
        if out.tokens.len() + lexed.tokens.len() > limits::EXPANDED_TOKENS
            || out.lines.len() + lexed.lines.len() > limits::EXPANDED_LINES
            || out.text.len() + lexed.text.len() > limits::EXPANDED_BYTES
        {
            return Err(TooLarge);
        }
        let file = out.files.iter().position(|known| known == path).unwrap_or(out.files.len());
        if file == out.files.len() {
            out.files.push(path.clone());
            out.constants.extend(lexed.constants.iter().cloned());
            let doubts = lexed.notes.iter().map(|(line, note)| Gap::new(path, *line, note.as_str()));
            out.gaps.extend(doubts.map(|doubt| doubt.of_kind(GapKind::Guessed)));
            out.faults.extend(lexed.faults.iter().map(|(line, fault)| Gap::new(path, *line, fault.as_str())));
        }
        let mut cursor = Cursor { lexed, file: file as u32, text_offset: out.text.len() as u32, next_line: 0 };
        out.text.push_str(&lexed.text);
        out.tokens.reserve(lexed.tokens.len());
        self.open.push(path.clone());
        for request in &lexed.requests {
            self.write_tokens(&mut cursor, at.min(request.tokens.start)..request.tokens.start);
            at = self.obey(path, request, &mut cursor)?;
        }
        self.write_tokens(&mut cursor, at..lexed.tokens.len());
        self.write_lines(&mut cursor, lexed.lines.len() as u32);
        self.open.pop();
        Ok(())
    }

    fn write_lines(&mut self, cursor: &mut Cursor, end: u32) {
        let lines = cursor.lexed.lines.get(cursor.next_line as usize..end as usize).unwrap_or_default();
        self.out.lines.extend(lines.iter().map(|line| Line {
            file: cursor.file,
            bytes: line.bytes.start + cursor.text_offset..line.bytes.end + cursor.text_offset,
            ..*line
        }));
        cursor.next_line = cursor.next_line.max(end);
    }

    fn write_tokens(&mut self, cursor: &mut Cursor, range: Range<usize>) {
        let tokens = &cursor.lexed.tokens[range];
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return };
        // Code that follows a COPY on its line needs that line again, after the copybook's.
        if self.out.lines.last().is_some_and(|line| line.file != cursor.file) {
            cursor.next_line = cursor.next_line.min(first.line);
        }
        let shift = self.out.lines.len() as u32 - cursor.next_line;
        self.write_lines(cursor, last.line + 1);
        self.out.tokens.extend(tokens.iter().map(|token| Token { line: token.line + shift, ..token.clone() }));
    }

    /// Writes the member in place of a statement, and returns the index of the next token to write.
    fn obey(&mut self, path: &Text, request: &Request, cursor: &mut Cursor) -> Result<usize, TooLarge> {
        let Lexed { tokens, lines, .. } = cursor.lexed;
        let end = request.tokens.end;
        let has_period = tokens.get(end).is_some_and(|token| token.kind == TokenKind::Period);
        let (first, last) = (tokens[request.tokens.start].line, tokens[end - usize::from(!has_period)].line);
        self.write_lines(cursor, last + 1);
        let line = (self.out.lines.len() as u32).saturating_sub(last - first + 1);
        let statement = Place::new(path, lines[first as usize].number, lines[last as usize].number);
        let found = self.find(request, path, statement.start_line);
        if let Some(found) = &found {
            self.out.included.push(Included { path: found.path.clone(), statement, line });
            let start = self.out.tokens.len();
            self.append(&found.path, &found.lexed, self.repeated_header(&found.lexed))?;
            if !request.replacing.is_empty() {
                let copied = self.out.tokens.split_off(start);
                replace::apply(&request.replacing, &copied, &mut self.out.tokens, limits::EXPANDED_TOKENS)?;
            }
        }
        if found.is_none() {
            self.out.absent.push(((self.out.lines.len() as u32).saturating_sub(1), request.name.clone()));
        }
        // The period belongs to a COPY. After an INCLUDE, or with no member, it may still have a sentence to end.
        let is_open = self.out.tokens.last().is_some_and(|token| token.kind != TokenKind::Period);
        let keeps_period = has_period && is_open && (request.is_sql || found.is_none());
        if keeps_period {
            let line = self.out.lines.len() as u32 - 1;
            self.out.tokens.push(Token { line, ..tokens[end].clone() });
        }
        Ok(end + usize::from(has_period))
    }

    /// In the old form `01 NAME COPY MEMBER`, the name takes the place of the member's own.
    fn repeated_header(&self, member: &Lexed) -> usize {
        let is_header = |level: &Token| matches!(level.text.as_str(), "01" | "77" | "FD" | "SD" | "SELECT");
        match (self.out.tokens.as_slice(), member.tokens.as_slice()) {
            ([.., end, level, name], [again, _, ..])
                if end.kind == TokenKind::Period
                    && is_header(level)
                    && name.kind == TokenKind::Word
                    && level.text == again.text =>
            {
                2
            }
            _ => 0,
        }
    }

    /// A program often has the name of its copybook, and is no stand-in for that among the declarations.
    fn is_out_of_place(&self, member: &Found) -> bool {
        let is_program = member.lexed.tokens.iter().take(4).any(|token| token.text == "PROGRAM-ID");
        let division = || self.out.tokens.windows(2).rfind(|pair| pair[1].text == "DIVISION");
        is_program && division().is_some_and(|pair| matches!(pair[0].text.as_str(), "DATA" | "ENVIRONMENT"))
    }

    fn find(&mut self, request: &Request, path: &Text, line: u32) -> Option<Found> {
        let name = &request.name;
        let fault = match self.library.find(request, path, self.debugging).filter(|it| !self.is_out_of_place(it)) {
            Some(found) if self.open.contains(&found.path) => {
                let message = format!("copybook {name} includes itself; it was put in once");
                self.out.gaps.push(Gap::new(path, line, message).of_kind(GapKind::Guessed));
                return None;
            }
            Some(_) if self.open.len() > limits::COPY_DEPTH => {
                format!(
                    "copybook {name} was not put in: copybooks are nested deeper than the limit of {}",
                    limits::COPY_DEPTH
                )
            }
            Some(mut found) => {
                let choice = found.choice.take().map(|choice| Gap::new(path, line, choice));
                self.out.gaps.extend(choice.map(|choice| choice.of_kind(GapKind::Guessed)));
                return Some(found);
            }
            None if is_system_copybook(name) => return None,
            None => {
                let kind = UnresolvedType::PhantomImport;
                self.out.missing.push(Unresolved { file_path: path.clone(), line, name: name.as_str().into(), kind });
                let message = format!("copybook {name} was not found; name its folder with -I");
                self.out.gaps.push(Gap::new(path, line, message).of_kind(GapKind::MissingMember));
                return None;
            }
        };
        self.out.gaps.push(Gap::new(path, line, fault));
        None
    }
}
