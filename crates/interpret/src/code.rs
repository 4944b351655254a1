//! A program's statements laid out in a row, with jumps.
//!
//! A return point is then one number, so a `GO TO` may leave any `PERFORM` at no cost. Every op keeps its span: a
//! run can start at any of them, and each choice that it makes is a [`Op::Branch`] or another op with a [`Label`].

use std::mem::take;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::FxHashSet;
use shallflow_exact::*;

/// The index in [`Code::labels`].
#[derive(Debug, Clone, Copy)]
pub struct Label(usize);

/// Where a [`crate::Probe`] pauses.
#[derive(Debug, Clone, Copy)]
pub enum Mark {
    Starts(StatementId),
    Performs(Procedure),
    Back,
    LoopTest { statement: StatementId, level: usize },
    Turn { statement: StatementId, end: Label },
    TurnEnds(StatementId),
}

/// What a [`Op::Branch`] was written as.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BranchKind {
    If,
    When,
    /// The last `WHEN` of an `EVALUATE`. If it does not hold, `WHEN OTHER` does.
    LastWhen,
    Until,
}

#[derive(Debug)]
pub enum Op {
    /// It does nothing, and only code that is made for a probe has it.
    Mark(Mark),
    /// An action that neither jumps nor has phrases.
    Do(Action),
    /// An action whose phrases are emptied. It goes on if it succeeds, to `on` if their condition arises, and else to `end`.
    Try {
        action: Action,
        on: Label,
        end: Label,
    },
    Jump(Label),
    Branch {
        condition: Condition,
        when: bool,
        to: Label,
        kind: BranchKind,
    },
    /// With the paragraph that it stands in, which `ALTER` names.
    GoTo {
        target: Option<ParagraphId>,
        from: ParagraphId,
    },
    GoToDepending {
        targets: Vec<ParagraphId>,
        on: Expr,
    },
    Perform {
        procedure: Procedure,
        slot: usize,
    },
    ParagraphEnd(ParagraphId),
    SetCount {
        count: Expr,
        slot: usize,
    },
    CountDown {
        slot: usize,
        done: Label,
    },
    /// Jumps if the index is outside the table.
    PastTable {
        table: ItemId,
        index: ItemId,
        to: Label,
    },
    SearchAll {
        table: ItemId,
        index: ItemId,
        tests: Vec<Condition>,
        missing: Label,
    },
}

#[derive(Debug)]
pub struct Entry {
    pub name: Text,
    pub parameters: Vec<Parameter>,
    pub at: usize,
}

#[derive(Debug, Default)]
pub struct Code {
    pub ops: Vec<(Span, Op)>,
    labels: Vec<usize>,
    /// Where each paragraph starts.
    pub starts: Vec<usize>,
    /// The program's own comes first.
    pub entries: Vec<Entry>,
    /// How many numbers a call keeps for its `PERFORM`s.
    pub slots: usize,
    /// The files that it writes with `ADVANCING`.
    pub printed: FxHashSet<FileId>,
    has_marks: bool,
    /// For each op, [`Self::end_of_choice`] once it is known, and else 0.
    choice_ends: Vec<AtomicUsize>,
}

/// Where the statements that leave something go.
#[derive(Clone, Copy)]
struct Exits {
    paragraph: ParagraphId,
    sentence_end: Label,
    paragraph_end: Label,
    section_end: Label,
    /// The end of this turn of the inline `PERFORM`, and of all its turns.
    perform: Option<(Label, Label)>,
}

impl Code {
    pub fn new(program: &Program, has_marks: bool) -> Self {
        let mut code = Self { has_marks, ..Self::default() };
        code.entries.push(Entry { name: program.name.clone(), parameters: program.parameters.clone(), at: 0 });
        let mut statements = program.paragraphs.iter().flat_map(|paragraph| &paragraph.sentences).flatten();
        let count = statements.next_back().map_or(0, |last| last.id as usize + 1);
        code.ops.reserve(count * if has_marks { 3 } else { 1 } + program.paragraphs.len());
        let mut section_end = code.label();
        for (index, paragraph) in program.paragraphs.iter().enumerate() {
            let (id, paragraph_end) = (ParagraphId(index as u32), code.label());
            code.starts.push(code.ops.len());
            for sentence in &paragraph.sentences {
                let sentence_end = code.label();
                code.block(
                    sentence.clone(),
                    Exits { paragraph: id, sentence_end, paragraph_end, section_end, perform: None },
                );
                code.place(sentence_end);
            }
            code.place(paragraph_end);
            if program.paragraphs.get(index + 1).is_none_or(|next| next.section != paragraph.section) {
                code.place(section_end);
                section_end = code.label();
            }
            code.ops.push((paragraph.span, Op::ParagraphEnd(id)));
        }
        code.entries[0].at = code.starts.get(program.start as usize).copied().unwrap_or(code.ops.len());
        code.choice_ends = code.ops.iter().map(|_| AtomicUsize::new(0)).collect();
        code
    }

    /// The first op after the one at `at` where all the ways forward from it have met again.
    pub fn end_of_choice(&self, at: usize) -> usize {
        let (mut end, mut next) = (self.choice_ends[at].load(Ordering::Relaxed), at);
        if end > 0 {
            return end;
        }
        end = at + 1;
        while next < end.min(self.ops.len()) {
            end = end.max(match &self.ops[next].1 {
                Op::Jump(to) | Op::Branch { to, .. } | Op::PastTable { to, .. } => self.target(*to),
                Op::Try { end: to, .. } | Op::CountDown { done: to, .. } | Op::SearchAll { missing: to, .. } => {
                    self.target(*to)
                }
                Op::GoTo { target: Some(target), .. } => self.starts[target.index()],
                Op::GoToDepending { targets, .. } => {
                    targets.iter().map(|to| self.starts[to.index()]).max().unwrap_or(0)
                }
                _ => 0,
            });
            next += 1;
        }
        self.choice_ends[at].store(end, Ordering::Relaxed);
        end
    }

    pub fn target(&self, label: Label) -> usize {
        self.labels[label.0]
    }

    fn label(&mut self) -> Label {
        self.labels.push(0);
        Label(self.labels.len() - 1)
    }

    fn place(&mut self, label: Label) {
        self.labels[label.0] = self.ops.len();
    }

    fn here(&mut self) -> Label {
        let label = self.label();
        self.place(label);
        label
    }

    fn slot(&mut self) -> usize {
        self.slots += 1;
        self.slots - 1
    }

    fn push(&mut self, span: Span, op: Op) {
        self.ops.push((span, op));
    }

    fn mark(&mut self, span: Span, mark: Mark) {
        self.ops.extend(self.has_marks.then_some((span, Op::Mark(mark))));
    }

    fn block(&mut self, block: Block, exits: Exits) {
        for statement in block {
            self.statement(statement, exits);
        }
    }

    fn statement(&mut self, Statement { id, head: span, action, .. }: Statement, exits: Exits) {
        self.mark(span, Mark::Starts(id));
        let op = match action {
            Action::If { condition, then, otherwise } => {
                let (other, end) = (self.label(), self.label());
                self.push(span, Op::Branch { condition, when: false, to: other, kind: BranchKind::If });
                self.block(then, exits);
                if !otherwise.is_empty() {
                    self.push(span, Op::Jump(end));
                }
                self.place(other);
                self.block(otherwise, exits);
                return self.place(end);
            }
            Action::Evaluate(evaluate) => {
                let end = self.label();
                self.arms(evaluate.arms, BranchKind::LastWhen, end, exits);
                self.block(evaluate.other.map(|(_, block)| block).unwrap_or_default(), exits);
                return self.place(end);
            }
            Action::Search(search) => return self.search(span, *search, exits),
            Action::Perform(perform) => return self.perform((id, span), *perform, exits),
            Action::Entry { name, parameters } => {
                return self.entries.push(Entry { name, parameters, at: self.ops.len() });
            }
            Action::GoTo(target) => Op::GoTo { target, from: exits.paragraph },
            Action::GoToDepending { targets, on } => Op::GoToDepending { targets, on },
            Action::NextSentence => Op::Jump(exits.sentence_end),
            Action::Exit(Exit::Paragraph) => Op::Jump(exits.paragraph_end),
            Action::Exit(Exit::Section) => Op::Jump(exits.section_end),
            Action::Exit(Exit::Perform) if let Some((_, end)) = exits.perform => Op::Jump(end),
            Action::Exit(Exit::PerformCycle) if let Some((turn_end, _)) = exits.perform => Op::Jump(turn_end),
            action => return self.simple(span, action, exits),
        };
        self.push(span, op);
    }

    fn simple(&mut self, span: Span, mut action: Action, exits: Exits) {
        let phrases = match &mut action {
            Action::Arithmetic(arithmetic) => &mut arithmetic.size_error,
            Action::String(string) => &mut string.overflow,
            Action::Unstring(unstring) => &mut unstring.overflow,
            Action::Call(call) => &mut call.exception,
            Action::Record(access) => {
                if let Operation::Write { advancing: Some(_), .. } = access.operation {
                    self.printed.insert(access.file);
                }
                &mut access.phrases
            }
            _ => return self.push(span, Op::Do(action)),
        };
        let (on_block, not_on_block) = (phrases.on.as_mut().map(take), phrases.not_on.as_mut().map(take));
        if on_block.is_none() && not_on_block.is_none() {
            return self.push(span, Op::Do(action));
        }
        let (on, end) = (self.label(), self.label());
        self.push(span, Op::Try { action, on, end });
        self.block(not_on_block.unwrap_or_default(), exits);
        self.push(span, Op::Jump(end));
        self.place(on);
        self.block(on_block.unwrap_or_default(), exits);
        self.place(end);
    }

    /// Control falls out below when no arm is chosen.
    fn arms(&mut self, arms: Vec<Arm>, last: BranchKind, end: Label, exits: Exits) {
        let mut left: usize = arms.iter().map(|arm| arm.whens.len()).sum();
        for arm in arms {
            let (body, next) = (self.label(), self.label());
            let mut span = Span::default();
            for when in arm.whens {
                (span, left) = (when.span, left - 1);
                let kind = if left == 0 { last } else { BranchKind::When };
                self.push(span, Op::Branch { condition: Condition::And(when.tests), when: true, to: body, kind });
            }
            self.push(span, Op::Jump(next));
            self.place(body);
            self.block(arm.body, exits);
            self.push(span, Op::Jump(end));
            self.place(next);
        }
    }

    fn search(&mut self, span: Span, search: Search, exits: Exits) {
        let Search { table, index, .. } = search;
        let (missing, end) = (self.label(), self.label());
        if search.is_binary {
            for arm in search.arms.into_iter().take(1) {
                let tests = arm.whens.into_iter().flat_map(|when| when.tests).collect();
                self.push(span, Op::SearchAll { table, index, tests, missing });
                self.block(arm.body, exits);
                self.push(span, Op::Jump(end));
            }
        } else {
            let top = self.here();
            self.push(span, Op::PastTable { table, index, to: missing });
            self.arms(search.arms, BranchKind::When, end, exits);
            for counter in [index.into()].into_iter().chain(search.varying) {
                self.push(span, add(counter, Expr::Number(1.into())));
            }
            self.push(span, Op::Jump(top));
        }
        self.place(missing);
        self.block(search.at_end.unwrap_or_default(), exits);
        self.place(end);
    }

    fn perform(&mut self, (statement, span): (StatementId, Span), Perform { body, repeat }: Perform, exits: Exits) {
        let end = self.label();
        let is_loop = repeat != Repeat::Once;
        let turn = |code: &mut Self| {
            if is_loop {
                code.mark(span, Mark::Turn { statement, end });
            }
            match body {
                Body::Procedure(procedure) => {
                    let slot = code.slot();
                    code.mark(span, Mark::Performs(procedure));
                    code.push(span, Op::Perform { procedure, slot });
                    code.mark(span, Mark::Back);
                }
                Body::Inline(block) => {
                    let turn_end = code.label();
                    code.block(block, Exits { perform: Some((turn_end, end)), ..exits });
                    code.place(turn_end);
                }
            }
            if is_loop {
                code.mark(span, Mark::TurnEnds(statement));
            }
        };
        match repeat {
            Repeat::Once => turn(self),
            Repeat::Times(count) => {
                let slot = self.slot();
                self.push(span, Op::SetCount { count, slot });
                let top = self.here();
                self.push(span, Op::CountDown { slot, done: end });
                turn(self);
                self.push(span, Op::Jump(top));
            }
            Repeat::Until { condition, test_after: true } => {
                let top = self.here();
                turn(self);
                self.mark(span, Mark::LoopTest { statement, level: 0 });
                self.push(span, Op::Branch { condition, when: false, to: top, kind: BranchKind::Until });
            }
            Repeat::Until { condition, test_after: false } => {
                let top = self.here();
                self.mark(span, Mark::LoopTest { statement, level: 0 });
                self.push(span, Op::Branch { condition, when: true, to: end, kind: BranchKind::Until });
                turn(self);
                self.push(span, Op::Jump(top));
            }
            Repeat::Varying { loops, test_after } => self.varying((statement, span), &loops, test_after, turn),
        }
        self.place(end);
    }

    fn varying(
        &mut self,
        (statement, span): (StatementId, Span),
        loops: &[Varying],
        test_after: bool,
        turn: impl FnOnce(&mut Self),
    ) {
        let start =
            |level: &Varying| Op::Do(Action::Move { from: level.from.clone(), to: vec![level.counter.clone()] });
        let test = |level: &Varying, to| Op::Branch {
            condition: level.until.clone(),
            when: true,
            to,
            kind: BranchKind::Until,
        };
        if !test_after {
            loops.iter().for_each(|level| self.push(span, start(level)));
        }
        let mut labels = Vec::new();
        for level in loops {
            if test_after {
                self.push(span, start(level));
            }
            let (top, done) = (self.here(), self.label());
            if !test_after {
                self.mark(span, Mark::LoopTest { statement, level: labels.len() });
                self.push(span, test(level, done));
            }
            labels.push((top, done));
        }
        turn(self);
        for (depth, (level, (top, done))) in loops.iter().zip(labels).enumerate().rev() {
            if test_after {
                self.mark(span, Mark::LoopTest { statement, level: depth });
                self.push(span, test(level, done));
            }
            self.push(span, add(level.counter.clone(), level.by.clone()));
            if let Some(inner) = loops.get(depth + 1).filter(|_| !test_after) {
                self.push(span, start(inner));
            }
            self.push(span, Op::Jump(top));
            self.place(done);
        }
    }
}

fn add(reference: Reference, value: Expr) -> Op {
    let targets = vec![Target { reference, rounding: Rounding::Truncation }];
    let assignments = vec![Assignment { value, update: Some(Operator::Add), targets }];
    let arithmetic = Arithmetic { verb: Verb::Add, assignments, remainder: None, size_error: Phrases::default() };
    Op::Do(Action::Arithmetic(Box::new(arithmetic)))
}
