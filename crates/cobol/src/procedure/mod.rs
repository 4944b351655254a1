//! The exact program's statements as those that the analysis reads.

mod areas;
mod arithmetic;
mod assignment;
mod calls;
mod cics;
mod condition;
mod decision;
mod files;
mod flow;
mod handles;
mod idms;
mod ims;
mod ims_calls;
mod markup;
mod outcome;
mod precision;
mod sql;
mod sql_queries;
mod sql_values;
mod strings;
mod unsupported;
mod value;

use rustc_hash::FxHashMap;
use shallflow_analysis::ir::{Act, Kind, Range, Statement};
use shallflow_exact::{self as exact, Action as Exact, Detail, FileId, Span, StatementId, System, Unit, Written};
use shallflow_model::{
    Action, Cond, EdgeType, Expr, GapKind, Lines, Name, Named, Operation, Plumbing, Resource, Storage, Text,
};

use super::headings::Outline;
use super::symbols::Symbols;
use super::usage::Uses;

pub use outcome::Subject;

/// The routine, and the line of the expanded text, at which something was found.
#[derive(Debug, Clone, Copy)]
pub struct Site {
    pub routine: u32,
    pub line: u32,
}

/// What a pass finds beside the statements.
#[derive(Default)]
pub struct Findings {
    pub uses: Uses,
    pub handlers: Vec<(Range, Cond)>,
    /// The statements that gave no action, each with its routine.
    pub idle: Vec<(u32, Lines)>,
    pub accesses: Vec<(Site, Resource, Operation)>,
    /// Each with its confidence.
    pub references: Vec<(Site, EdgeType, Name, u8)>,
    pub gaps: Vec<(u32, GapKind, String)>,
    /// What each command works on.
    pub subjects: Vec<(StatementId, Named)>,
}

pub struct Reader<'p, 'a> {
    unit: &'a Unit,
    program: &'a exact::Program,
    symbols: &'p mut Symbols<'a>,
    outline: &'p Outline<'a>,
    /// Those that the program can name.
    files: &'p [FileId],
    resources: FxHashMap<FileId, Resource>,
    found: Findings,
    /// By item, the files whose FILE STATUS it is.
    file_statuses: FxHashMap<u32, Vec<FileId>>,
    routine: u32,
    here: Here<'a>,
    labels: flow::Labels,
    /// What the last command before this point worked on.
    subject: Option<Subject>,
    /// That of the last SQL statement. Other commands leave `SQLCODE` as it is.
    sql_subject: Option<Subject>,
    /// By the id of a `RESP` field, that of the last command which named it.
    responses: FxHashMap<u32, Subject>,
    /// What the arm that was read last ended with.
    arm_subject: Option<Subject>,
    /// The IMS segment that this routine last read in the order of the whole database. Only such a read gives `GB`.
    walked: Option<Named>,
    /// A decision has looked at how that command turned out.
    is_outcome_tested: bool,
    /// By its first token, what each CICS command on a file, queue or container works on.
    commands: FxHashMap<usize, Named>,
    /// The `XCTL` commands that come back when they fail, each with its program.
    fallible: FxHashMap<StatementId, Named>,
    /// Texts that were moved to fields since the last place where paths meet.
    moved: Vec<(Storage, Text)>,
    /// The same for the values that indexes were set to.
    positions: Vec<(Storage, Expr)>,
}

/// The statement that is being read.
#[derive(Clone, Copy)]
struct Here<'a> {
    id: StatementId,
    head: Span,
    span: Span,
    written: &'a Written,
}

type Body = Vec<Statement>;

impl<'p, 'a> Reader<'p, 'a> {
    /// The statements of each heading of `outline`.
    pub fn read(
        symbols: &'p mut Symbols<'a>,
        program: &'a exact::Program,
        outline: &'p Outline<'a>,
        files: &'p [FileId],
    ) -> (Vec<Body>, Findings) {
        static UNWRITTEN: std::sync::LazyLock<Written> = std::sync::LazyLock::new(Written::default);
        let mut reader = Self {
            unit: symbols.data.unit,
            program,
            symbols,
            outline,
            files,
            resources: FxHashMap::default(),
            found: Findings::default(),
            file_statuses: FxHashMap::default(),
            routine: 0,
            here: Here { id: 0, head: Span::default(), span: Span::default(), written: &UNWRITTEN },
            labels: flow::Labels::default(),
            subject: None,
            sql_subject: None,
            responses: FxHashMap::default(),
            arm_subject: None,
            walked: None,
            is_outcome_tested: false,
            commands: FxHashMap::default(),
            fallible: FxHashMap::default(),
            moved: Vec::new(),
            positions: Vec::new(),
        };
        reader.find_file_statuses();
        reader.declaratives();
        let bodies = (0..outline.headings.len() as u32).map(|routine| reader.routine(routine)).collect();
        reader.handles();
        (bodies, reader.found)
    }

    fn routine(&mut self, routine: u32) -> Body {
        (self.routine, self.subject, self.sql_subject, self.is_outcome_tested) = (routine, None, None, false);
        self.walked = None;
        self.forget_moves();
        let sentences = &self.outline.headings[routine as usize].sentences;
        let mut body = Vec::with_capacity(sentences.iter().map(|sentence| sentence.len()).sum());
        for sentence in sentences {
            self.sentence(sentence, &mut body);
        }
        self.place_failures(&mut body);
        self.fallible.clear();
        self.found.uses.responses.insert(routine, std::mem::take(&mut self.responses));
        self.found.uses.sql_subjects.extend(self.sql_subject.take().map(|subject| (routine, subject)));
        self.found.uses.subjects.extend(self.subject.take().map(|subject| (routine, subject)));
        body
    }

    fn sentence(&mut self, sentence: &'a [exact::Statement], body: &mut Body) {
        let (start, label) = (body.len(), self.labels.start_sentence());
        sentence.iter().for_each(|statement| self.statement(statement, body));
        if self.labels.is_left(label) {
            let inner = body.split_off(start);
            let lines = inner.iter().map(|statement| statement.lines).reduce(Lines::joined).unwrap_or_default();
            body.push(Statement { source: self.here.id, lines, kind: Kind::Block { label, body: inner } });
            self.forget_moves();
        }
    }

    fn forget_moves(&mut self) {
        self.moved.clear();
        self.positions.clear();
    }

    /// The statements of an arm or a loop.
    fn block(&mut self, statements: &'a [exact::Statement]) -> Body {
        let (here, mut body) = (self.here, Vec::with_capacity(statements.len()));
        self.forget_moves();
        statements.iter().for_each(|statement| self.statement(statement, &mut body));
        self.forget_moves();
        self.here = here;
        body
    }

    /// After an arm that is not the last, or that ends the program, a test is of the same status as before it.
    fn arm(&mut self, statements: &'a [exact::Statement], is_last: bool) -> Body {
        let subjects = (self.subject.clone(), self.sql_subject.clone(), self.responses.clone());
        let body = self.block(statements);
        let halts = body.last().is_some_and(|last| matches!(last.kind, Kind::Halt(_)));
        let is_new = |own: &Subject| {
            subjects.0.as_ref().is_none_or(|before| (&before.named, before.verb) != (&own.named, own.verb))
        };
        self.arm_subject = self.subject.clone().filter(|own| !halts && is_new(own));
        if !is_last || halts {
            (self.subject, self.sql_subject, self.responses) = subjects;
        }
        body
    }

    fn statement(&mut self, statement: &'a exact::Statement, body: &mut Body) {
        self.here = Here { id: statement.id, head: statement.head, span: statement.span, written: &statement.written };
        let before = body.len();
        self.action(&statement.action, body);
        if matches!(&statement.action, Exact::Exec(exec) if exec.system == System::Sql) && body.len() > before {
            self.sql_subject.clone_from(&self.subject);
        }
        if body.len() == before {
            self.found.idle.push((self.routine, self.lines(statement.head)));
        }
    }

    fn action(&mut self, action: &'a Exact, body: &mut Body) {
        match action {
            Exact::Move { from, to } => self.move_statement(from, to, body),
            Exact::MoveCorresponding { from, to, pairs } => self.move_corresponding(from, to, pairs, body),
            Exact::Arithmetic(arithmetic) => self.arithmetic(arithmetic, body),
            Exact::Initialize(initialize) => self.initialize(initialize, body),
            Exact::SetCondition { names, to } => self.set_conditions(names, *to, body),
            Exact::SetSwitches(switches) => self.set_switches(switches, body),
            Exact::SetAddress { items, to } => self.set_address(items, to, body),
            Exact::Allocate { item, returning, .. } => {
                let named: Vec<_> = item.iter().chain(returning).map(|item| self.reference(item)).collect();
                self.serve(storages(&named), body);
            }
            Exact::Free(values) | Exact::Cancel(values) => {
                let named = self.values(values);
                self.serve(storages(named.iter().filter(|_| matches!(action, Exact::Free(_)))), body);
            }
            Exact::Inspect(inspect) => self.inspect(inspect, body),
            Exact::String(string) => self.string(string, body),
            Exact::Unstring(unstring) => self.unstring(unstring, body),
            Exact::If { condition, then, otherwise } => self.if_statement(condition, then, otherwise, body),
            Exact::Evaluate(evaluate) => self.evaluate(evaluate, body),
            Exact::Search(search) => self.search(search, body),
            Exact::Perform(perform) => self.perform(perform, body),
            Exact::GoTo(target) => self.go_to(target.map(Some), body),
            Exact::GoToDepending { targets, on } => self.go_to_one_of(targets.iter().copied().map(Some), on, body),
            Exact::Alter(changes) => self.alter(changes, body),
            Exact::Continue => self.idle(body),
            Exact::NextSentence => self.next_sentence(body),
            Exact::Exit(exit) => self.exit(*exit, body),
            Exact::StopRun => self.push(Kind::Halt(Action::End), body),
            Exact::Call(call) => self.call(call, body),
            Exact::Entry { .. } => {}
            Exact::Display { values, .. } => self.display(values, body),
            Exact::Accept { into, from } => self.accept(into, from, body),
            Exact::Open(files) => files.iter().for_each(|(file, _)| self.open_or_close(*file, true, body)),
            Exact::Close(files) => files.iter().for_each(|(file, _)| self.open_or_close(*file, false, body)),
            Exact::Record(access) => self.record(access, body),
            Exact::Sort(sort) => self.sort(sort, body),
            Exact::SortTable { table, keys } => self.sort_table(table, keys, body),
            Exact::Exec(exec) => match (&exec.detail, exec.system) {
                (Detail::Sql(_), _) => self.sql(exec, body),
                (Detail::Idms(dml), _) => self.idms(exec, dml, body),
                (Detail::None, System::Dli) => self.dli(exec, body),
                (Detail::None, _) => self.cics(exec, body),
            },
            Exact::Unsupported { items, blocks, transfer, gist, .. } => {
                self.unsupported(items, blocks, transfer.as_deref(), gist.as_deref(), body);
            }
        }
    }

    fn verb(&self) -> &'a str {
        &self.here.written.verb
    }

    /// An action that may read and change all of `named`.
    fn opaque(&mut self, action: Action, named: Vec<Storage>, plumbing: Option<Plumbing>, body: &mut Body) {
        self.act(Act { action, reads: named.clone(), writes: named, plumbing, weight: None }, body);
    }

    fn site(&self) -> Site {
        Site { routine: self.routine, line: self.here.head.first }
    }

    fn gap_of(&mut self, kind: GapKind, message: String) {
        self.found.gaps.push((self.here.head.first, kind, message));
    }

    fn lines(&self, span: Span) -> Lines {
        let base = self.outline.headings[self.routine as usize].line;
        Lines::new(span.first.saturating_sub(base), span.last.max(span.first).saturating_sub(base))
    }

    /// Adds a statement on the current one's own lines.
    fn push(&mut self, kind: Kind, body: &mut Body) {
        body.push(Statement { source: self.here.id, lines: self.lines(self.here.head), kind });
    }

    /// Adds a statement that takes in those inside the current one.
    fn push_whole(&mut self, kind: Kind, body: &mut Body) {
        body.push(Statement { source: self.here.id, lines: self.lines(self.here.span), kind });
    }

    fn act(&mut self, act: Act, body: &mut Body) {
        let target = act.action.target().and_then(Expr::field).map(|field| field.storage);
        let is_kept = |storage: Storage| !act.writes.iter().chain(&target).any(|write| write.overlaps(storage));
        self.moved.retain(|(storage, _)| is_kept(*storage));
        self.positions.retain(|(storage, value)| is_kept(*storage) && storages([value]).into_iter().all(is_kept));
        self.push(Kind::Act(act), body);
    }
}

fn storages<'e>(values: impl IntoIterator<Item = &'e Expr>) -> Vec<Storage> {
    values.into_iter().filter_map(Expr::field).map(|field| field.storage).collect()
}
