//! From the syntax tree to the exact program: names are resolved, storage is laid out and abbreviations are written
//! out. What cannot be lowered says why, in its place and in [`Unit::gaps`].

mod assignment;
mod cics;
mod columns;
mod condition;
mod control;
mod data;
mod doubt;
mod environment;
mod expression;
mod field;
mod files;
mod idms;
mod io;
mod layout;
mod literal;
mod numbering;
mod procedure;
mod records;
mod scope;
mod sql;
mod statement;
mod strings;
mod supplied;
#[cfg(test)]
mod tests;
mod transfer;

use shallflow_cobol_syntax::text::{Expanded, Line};
use shallflow_cobol_syntax::tree;
use shallflow_model::{Gap, GapKind, given_file};

use crate::{Dialect, Fault, Program, ProgramId, SourceLine, Span, Unit};
pub use columns::is_dummy;
use scope::Scope;
pub use supplied::{cics_response, cics_response_name, cics_response_names};

/// The error says why there is no exact form.
type Lowered<T> = Result<T, String>;

pub fn lower(source: &Expanded, dialect: Dialect) -> Unit {
    let tree = shallflow_cobol_syntax::parse(source);
    let lines = source.lines.iter().map(|line| SourceLine { path: line.file, number: line.number }).collect();
    let unit = Unit { dialect, paths: source.files.clone(), lines, gaps: source.gaps.clone(), ..Unit::default() };
    let mut lowerer = Lowerer {
        source,
        unit,
        scopes: Vec::new(),
        program: ProgramId(0),
        here: Span::default(),
        record_files: Default::default(),
        labels: Default::default(),
        sql: Default::default(),
        notes: None,
        constant_indexes: Default::default(),
    };
    for program in &tree.programs {
        lowerer.lower_program(program, &tree.gaps);
    }
    if let Some(gap) = source.faults.first() {
        let is_there =
            |line: &Line| given_file(&source.files[line.file as usize]) == &*gap.file_path && line.number >= gap.line;
        let line = source.lines.iter().position(is_there).unwrap_or_default() as u32;
        let fault = Fault { span: Span { first: line, last: line }, reason: gap.message.as_str().into() };
        lowerer.unit.programs.iter_mut().for_each(|program| program.faults.push(fault.clone()));
    }
    tree.gaps.into_iter().for_each(|gap| lowerer.gap(gap.span.into(), gap.message));
    if tree.programs.is_empty() && (source.gaps.is_empty() || !source.tokens.is_empty()) {
        lowerer.gap_of(GapKind::NotRead, Span::default(), "no COBOL program was found in this file");
    }
    let mut unit = lowerer.unit;
    unit.programs.iter_mut().for_each(numbering::number);
    unit.gaps.sort();
    unit.gaps.dedup();
    unit
}

struct Lowerer<'a> {
    source: &'a Expanded,
    unit: Unit,
    /// One for each program so far.
    scopes: Vec<Scope>,
    program: ProgramId,
    /// The entry or statement that is being lowered.
    here: Span,
    /// The file of each record.
    record_files: rustc_hash::FxHashMap<crate::ItemId, crate::FileId>,
    labels: procedure::Labels,
    sql: sql::State,
    /// `None` outside a statement.
    notes: Option<doubt::Notes>,
    /// By its name, the last constant in [`Unit::constants`].
    constant_indexes: rustc_hash::FxHashMap<tree::Name, usize>,
}

impl From<tree::Span> for Span {
    fn from(span: tree::Span) -> Self {
        Self { first: span.first, last: span.last }
    }
}

impl<'a> Lowerer<'a> {
    fn lower_program(&mut self, program: &tree::Program, gaps: &[tree::Gap]) {
        let parent = program.parent.map(|index| ProgramId(index as u32));
        let outer = parent.map(|parent| &self.unit[parent]);
        let name = program.external_name.as_deref().or(program.name.as_deref());
        let lowered = Program {
            name: name.map_or_else(|| shallflow_source::member_name(&self.source.files[0]).into(), Into::into),
            span: program.span.into(),
            data_line: self.data_line(program),
            parent,
            is_initial: program.is_initial || outer.is_some_and(|outer| outer.is_initial),
            is_common: program.is_common,
            is_recursive: program.is_recursive || program.is_function,
            decimal_comma: outer.is_some_and(|outer| outer.decimal_comma),
            collation: outer.map(|outer| outer.collation.clone()).unwrap_or_default(),
            ..Program::default()
        };
        self.program = ProgramId(self.unit.programs.len() as u32);
        self.unit.programs.push(lowered);
        self.scopes.push(parent.map(|parent| self.scopes[parent.index()].inner()).unwrap_or_default());
        (self.here, self.sql) = (program.span.into(), sql::State::default());

        // What was not understood before the statements may be anything, so the program does not run.
        let body = program.procedure.paragraphs.first().map_or(program.span.last + 1, |first| first.span.first);
        let first = gaps.partition_point(|gap| gap.span.first < program.span.first);
        for gap in gaps[first..].iter().take_while(|gap| gap.span.first < body) {
            self.fault(gap.span.into(), gap.message.clone());
        }
        if self.has_option(&["INTDATE(LILIAN)", "INTDATE(ANSI)"]) {
            self.fault(self.here, "the option INTDATE(LILIAN) is not supported".to_owned());
        }
        self.special_names(&program.environment);
        self.data(program, body);
        self.procedure(program, body);
    }

    /// Whether the last of IBM's `options` that the file names is the first of them.
    fn has_option(&self, options: &[&str]) -> bool {
        let last = self.source.options.iter().rfind(|named| options.contains(&named.as_str()));
        self.unit.dialect == Dialect::Ibm && last.is_some_and(|last| last == options[0])
    }

    fn data_line(&self, program: &tree::Program) -> u32 {
        let first = program.data.sections.first().map_or(program.procedure.span.first, |(header, _)| header.first);
        let tokens = &self.source.tokens;
        match &tokens[..tokens.partition_point(|token| token.line < first)] {
            [.., data, division, _] if data.text == "DATA" && division.text == "DIVISION" => data.line,
            _ => first.max(program.span.first),
        }
    }

    fn current(&mut self) -> &mut Program {
        &mut self.unit[self.program]
    }

    fn gap(&mut self, span: Span, message: impl Into<String>) {
        self.gap_of(GapKind::NotUnderstood, span, message);
    }

    fn gap_of(&mut self, kind: GapKind, span: Span, message: impl Into<String>) {
        let (path, line) = self.unit.position(span);
        self.unit.gaps.push(Gap::new(&path, line, message).of_kind(kind));
    }

    /// A gap that keeps the program from running.
    fn fault(&mut self, span: Span, reason: String) {
        self.current().faults.push(Fault { span, reason: reason.as_str().into() });
        self.gap(span, reason);
    }

    /// It keeps the program from running, and readers lose nothing by it.
    fn unrunnable(&mut self, reason: String) {
        let span = self.here;
        self.current().faults.push(Fault { span, reason: reason.into() });
    }

    /// The value, or else a fault at the current entry.
    fn or_fault<T>(&mut self, lowered: Lowered<T>) -> Option<T> {
        lowered.map_err(|reason| self.fault(self.here, reason)).ok()
    }

    /// The members that were not put in between these lines.
    fn absent(&self, lines: std::ops::Range<u32>) -> &'a [(u32, String)] {
        let absent = &self.source.absent;
        let index = |line: u32| absent.partition_point(|(at, _)| *at < line);
        &absent[index(lines.start)..index(lines.end.max(lines.start))]
    }

    /// Lowers each of `all`.
    fn each<A, B>(&mut self, all: &[A], lower: impl Fn(&mut Self, &A) -> Lowered<B>) -> Lowered<Vec<B>> {
        let mut lowered = Vec::with_capacity(all.len());
        all.iter().try_for_each(|one| lower(self, one).map(|one| lowered.push(one)))?;
        Ok(lowered)
    }

    fn maybe<A, B>(&mut self, one: Option<&A>, lower: impl Fn(&mut Self, &A) -> Lowered<B>) -> Lowered<Option<B>> {
        one.map(|one| lower(self, one)).transpose()
    }
}
