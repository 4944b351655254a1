//! The PROCEDURE DIVISION, from tokens to the statements that the analysis reads.

mod arithmetic;
mod assignment;
mod calls;
mod cics;
mod condition;
mod decision;
mod files;
mod flow;
mod ims;
mod outcome;
mod sql;
mod sql_words;
mod strings;
mod value;

use rustc_hash::FxHashMap;
use shallflow_analysis::ir::{Act, Kind, MAX_NESTING, Range, Statement};
use shallflow_cobol_syntax::text::{Token, TokenKind};
use shallflow_model::{Action, Cond, EdgeType, Expr, Lines, Name, Operation, Plumbing, Resource, Storage, Text};

use super::cursor::Cursor;
use super::environment::Environment;
use super::outline::Outline;
use super::reserved::{is_terminator, is_verb};
use super::symbols::Symbols;
use super::usage::Uses;

pub use outcome::Subject;
pub use sql::{Cursors, cursors};

/// The routine, and the line of the expanded text, at which something was found.
#[derive(Debug, Clone, Copy)]
pub struct Site {
    pub routine: u32,
    pub line: u32,
}

/// What a parse finds beside the statements.
#[derive(Default)]
pub struct Findings {
    pub uses: Uses,
    pub handlers: Vec<(Range, Cond)>,
    pub accesses: Vec<(Site, Resource, Operation)>,
    /// Each with its confidence.
    pub references: Vec<(Site, EdgeType, Name, u8)>,
    pub gaps: Vec<(u32, String)>,
    /// Names with no definition, each at its first use.
    pub undefined: Vec<(u32, u32)>,
}

pub struct Parser<'p, 'a> {
    cursor: Cursor<'a>,
    symbols: &'p mut Symbols<'a>,
    outline: &'p Outline<'a>,
    environment: &'p Environment<'a>,
    cursors: &'p Cursors<'a>,
    found: Findings,
    /// By item, the files whose FILE STATUS it is.
    file_statuses: FxHashMap<u32, Vec<&'a str>>,
    site: Site,
    depth: usize,
    labels: flow::Labels,
    /// What the last command before this point worked on.
    subject: Option<Subject>,
    /// Texts that were moved to fields since the last place where paths meet.
    moved: Vec<(Storage, Text)>,
}

type Body = Vec<Statement>;

impl<'p, 'a> Parser<'p, 'a> {
    /// The statements of each heading of `outline`.
    pub fn parse(
        symbols: &'p mut Symbols<'a>,
        outline: &'p Outline<'a>,
        environment: &'p Environment<'a>,
        cursors: &'p Cursors<'a>,
    ) -> (Vec<Body>, Findings) {
        let mut parser = Self {
            cursor: Cursor::new(&[]),
            symbols,
            outline,
            environment,
            cursors,
            found: Findings::default(),
            file_statuses: FxHashMap::default(),
            site: Site { routine: 0, line: 0 },
            depth: 0,
            labels: flow::Labels::default(),
            subject: None,
            moved: Vec::new(),
        };
        parser.find_file_statuses();
        let bodies = (0..outline.headings.len() as u32).map(|routine| parser.routine(routine)).collect();
        (bodies, parser.found)
    }

    fn routine(&mut self, routine: u32) -> Body {
        self.cursor = Cursor::new(self.outline.headings[routine as usize].body);
        (self.site.routine, self.subject) = (routine, None);
        self.moved.clear();
        let mut body = Vec::new();
        while !self.cursor.is_done() {
            self.sentence(&mut body);
        }
        self.found.uses.subjects.extend(self.subject.take().map(|subject| (routine, subject)));
        body
    }

    fn sentence(&mut self, body: &mut Body) {
        let (start, label) = (body.len(), self.labels.start_sentence());
        while !self.cursor.is_done() && !self.cursor.eat(".") {
            if self.is_end_of_block() {
                self.gap(format!("`{}` belongs to no open statement", self.cursor.word()));
                self.cursor.advance();
            } else {
                self.statement(body);
            }
        }
        if self.labels.is_left(label) {
            let inner = body.split_off(start);
            let lines = inner.iter().map(|statement| statement.lines).reduce(Lines::joined).unwrap_or_default();
            body.push(Statement { lines, kind: Kind::Block { label, body: inner } });
            self.moved.clear();
        }
    }

    fn is_end_of_block(&self) -> bool {
        let word = self.cursor.word();
        self.cursor.is_done()
            || matches!(word, "." | "ELSE" | "OTHERWISE" | "WHEN")
            || is_terminator(word)
            || self.handler_ahead().is_some()
    }

    /// The statements of an arm or a loop.
    fn block(&mut self) -> Body {
        let mut body = Vec::new();
        self.moved.clear();
        let subject = self.subject.clone();
        if self.depth >= MAX_NESTING {
            self.gap(format!(
                "statements are nested more than {MAX_NESTING} deep; the rest of the sentence is not read"
            ));
            let start = self.cursor.at;
            while !self.cursor.is_done() && self.cursor.word() != "." {
                self.cursor.advance();
            }
            let skipped =
                self.cursor.since(start).iter().filter_map(|token| {
                    ["IF", "WHEN"].into_iter().find(|word| *word == token.text).zip(Some(token.line))
                });
            body.extend(
                skipped.map(|(keyword, line)| Statement { lines: self.lines(line, line), kind: Kind::Unread(keyword) }),
            );
        }
        self.depth += 1;
        while !self.is_end_of_block() {
            self.statement(&mut body);
        }
        self.depth -= 1;
        self.moved.clear();
        // The next arm tests the same status as this one did.
        if matches!(self.cursor.word(), "ELSE" | "WHEN") {
            self.subject = subject;
        }
        body
    }

    fn statement(&mut self, body: &mut Body) {
        let (start, count) = (self.cursor.at, body.len());
        self.site.line = self.cursor.line();
        let verb = self.cursor.word();
        self.cursor.advance();
        let outcome = match verb {
            "MOVE" => self.move_statement(body),
            "SET" => self.set(body),
            "INITIALIZE" | "INITIALISE" => self.initialize(body),
            "ACCEPT" => self.accept(body),
            "DISPLAY" | "EXHIBIT" => self.display(body),
            "IF" => self.if_statement(body),
            "EVALUATE" => self.evaluate(body),
            "SEARCH" => self.search(body),
            "PERFORM" => self.perform(body),
            "GO" => self.go_to(body),
            "ALTER" => self.alter(),
            "NEXT" | "EXIT" | "GOBACK" | "STOP" => self.leave(verb, body),
            "USE" => self.use_statement(),
            "ADD" | "SUBTRACT" | "MULTIPLY" | "DIVIDE" | "COMPUTE" => self.arithmetic(verb, body),
            "STRING" => self.string(body),
            "UNSTRING" => self.unstring(body),
            "INSPECT" => self.inspect(body),
            "CALL" => self.call(body),
            "OPEN" | "CLOSE" => self.open_or_close(verb, body),
            "READ" | "RETURN" | "START" | "DELETE" => self.file_input(verb, body),
            "WRITE" | "REWRITE" | "RELEASE" => self.file_output(verb, body),
            "SORT" | "MERGE" => self.sort(verb, body),
            "EXEC" | "EXECUTE" => self.exec(body),
            "CONTINUE" | "THEN" => Some(()),
            _ if is_verb(verb) => self.other_statement(verb, body),
            _ => None,
        };
        if outcome.is_none() {
            body.truncate(count);
            self.cursor.at = start + 1;
            self.not_understood(start, body);
        }
    }

    fn exec(&mut self, body: &mut Body) -> Option<()> {
        let system = self.cursor.take(TokenKind::Word)?;
        self.cursor.rest().iter().find(|token| token.text == "END-EXEC")?;
        let tokens = self.cursor.until("END-EXEC");
        match system {
            "CICS" => self.cics(tokens, body),
            "SQL" => self.sql(tokens, body),
            "DLI" => self.ims(tokens, body),
            _ => {
                self.gap(format!("EXEC {system} is not understood"));
                self.opaque(Action::phrase(format!("carry out a command of {system}"), []), tokens, None, body);
                Some(())
            }
        }
    }

    /// Passes over the rest of a statement that has no statements inside it.
    fn skip_operands(&mut self) -> &'a [Token] {
        let start = self.cursor.at;
        while !self.is_end_of_block() && !self.is_statement_ahead() {
            self.cursor.advance();
        }
        self.cursor.since(start)
    }

    fn is_statement_ahead(&self) -> bool {
        let word = self.cursor.word();
        is_verb(word) && self.symbols.data.named(word).next().is_none()
            || word == "NEXT" && self.cursor.look(1) == "SENTENCE"
    }

    fn not_understood(&mut self, start: usize, body: &mut Body) {
        self.skip_operands();
        let tokens = self.cursor.since(start);
        let words: Vec<&str> =
            tokens.iter().take(6).map(|token| &token.text[..token.text.floor_char_boundary(40)]).collect();
        self.site.line = tokens[0].line;
        self.gap(format!(
            "`{}{}` is not understood",
            words.join(" "),
            if tokens.len() > words.len() { " …" } else { "" }
        ));
        let action = Action::phrase("carry out a statement that was not understood", []);
        self.opaque(action, tokens, Some(Plumbing::RunTime), body);
    }

    /// An action that may read and change every field that `tokens` name.
    fn opaque(&mut self, action: Action, tokens: &[Token], plumbing: Option<Plumbing>, body: &mut Body) {
        let data = &self.symbols.data;
        let named =
            tokens.iter().filter(|token| token.kind == TokenKind::Word).flat_map(|token| data.named(&token.text));
        let writes: Vec<Storage> = named.map(|id| data.items[id as usize].storage).collect();
        self.act(Act { action, reads: writes.clone(), writes, plumbing }, body);
    }

    fn gap(&mut self, message: String) {
        self.found.gaps.push((self.site.line.max(self.outline.headings[self.site.routine as usize].line), message));
    }

    fn lines(&self, first: u32, last: u32) -> Lines {
        let base = self.outline.headings[self.site.routine as usize].line;
        Lines::new(first.saturating_sub(base), last.max(first).saturating_sub(base))
    }

    fn lines_from(&self, first: u32) -> Lines {
        self.lines(first, self.cursor.previous_line())
    }

    /// Adds a statement that began at the current site and ends here.
    fn push(&mut self, kind: Kind, body: &mut Body) {
        body.push(Statement { lines: self.lines_from(self.site.line), kind });
    }

    fn act(&mut self, act: Act, body: &mut Body) {
        let target = act.action.target().and_then(Expr::field).map(|field| field.storage);
        self.moved.retain(|(storage, _)| !act.writes.iter().chain(&target).any(|write| write.overlaps(*storage)));
        self.push(Kind::Act(act), body);
    }

    /// Runs `read` on other tokens than those at the cursor.
    fn within<T>(&mut self, tokens: &'a [Token], read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.cursor, Cursor::new(tokens));
        let result = read(self);
        self.cursor = outer;
        result
    }

    /// Runs `read` one level deeper, unless that is too deep.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        (self.depth < MAX_NESTING + 32).then_some(())?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}

fn storages<'e>(values: impl IntoIterator<Item = &'e Expr>) -> Vec<Storage> {
    values.into_iter().filter_map(Expr::field).map(|field| field.storage).collect()
}

/// "{}", "{} and {}", "{}, {} and {}".
fn slots(count: usize, last_joint: &str) -> String {
    shallflow_wording::phrases::joined((0..count).map(|_| "{}".to_owned()), last_joint)
}
