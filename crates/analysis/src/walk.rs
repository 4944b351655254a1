//! The walk through one routine, which follows its paths and drafts its rules.

use shallflow_model::{
    Action, Cond, Expr, Lines, Plumbing, Repeat, Row, Rule, Storage, StorageSet, Verb, variable_storage,
};

use super::conditions::Origin;
use super::draft::{DecisionDraft, Draft, Weight, is_calculation, weigh};
use super::guard::Guard;
use super::ir::{Act, Kind, Range, Routine, Source, Statement};
use super::provenance::Log;
use super::ranges::{Analysis, Transition, Walked};
use super::remainder::dead_lines;
use super::sequence::message_field;
use super::simplify::without_implied;
use super::sketch::Trace;
use super::substitute::Substitution;
use super::values::Point;

/// Enclosing conditions join a rule's own in its statement when together they have at most this many tests.
const MAX_TESTS_IN_STATEMENT: usize = 3;

/// In a longer run of statements each calculation is a rule of its own.
const MAX_CALCULATIONS_IN_RULE: usize = 3;

/// What surrounds a list of statements.
#[derive(Clone, Default)]
pub struct Scope {
    /// The condition of each enclosing arm, outermost first.
    pub selectors: Vec<Guard>,
    pub repeats: Vec<Repeat>,
    pub handles_fault: bool,
    /// What the first rule of an arm or a loop begins with.
    pub opening: Option<Opening>,
}

#[derive(Clone)]
pub struct Opening {
    pub lines: Lines,
    /// The row, with its preconditions and its condition.
    pub row: Option<(Row, Vec<Cond>, Cond)>,
}

pub struct Walker<'w, 'a> {
    pub analysis: &'w mut Analysis<'a>,
    pub index: u32,
    pub routine: &'a Routine,
    /// The statement that is being walked.
    pub source: Source,
    pub found: Walked,
    pub point: Point,
    /// The paths that a fault ended. What follows is not said to depend on their absence.
    pub excused: Guard,
    pub tables: u32,
    /// What the test of a loop has just shown, until something is written.
    pub just_tested: Option<Cond>,
    /// The last thing asked of a file, a program or the system was one record by its key.
    pub has_just_read: bool,
    pub leaving: Vec<(u32, Point)>,
    ends: Vec<Point>,
}

/// The draft that the next action of a block joins.
type Open = Option<usize>;

impl<'w, 'a> Walker<'w, 'a> {
    pub fn walk(analysis: &'w mut Analysis<'a>, index: u32) -> Walked {
        let routine = &analysis.program.routines[index as usize];
        let mut walker = Self {
            analysis,
            index,
            routine,
            source: 0,
            found: Walked::default(),
            point: Point::new(Guard::ALWAYS),
            excused: Guard::NEVER,
            tables: 0,
            just_tested: None,
            has_just_read: false,
            leaving: Vec::new(),
            ends: Vec::new(),
        };
        walker.block(&routine.body, &mut Scope::default(), &mut None);
        walker.leave_routine(None, &Scope::default());
        let guards = &mut walker.analysis.conditions.guards;
        let end = Point::join(walker.ends, guards);
        walker.found.messages.keep_within(end.guard, guards);
        walker.found.end = Some(end);
        walker.found
    }

    pub fn block(&mut self, body: &'a [Statement], scope: &mut Scope, open: &mut Open) {
        let is_plain = |statement: &Statement| matches!(statement.kind, Kind::Act(_) | Kind::Perform(_));
        let calculates =
            |statement: &Statement| matches!(&statement.kind, Kind::Act(act) if is_calculation(&act.action));
        let mut rest = body;
        for run in body.chunk_by(|one, next| is_plain(one) && is_plain(next)) {
            let is_long = run.iter().filter(|statement| calculates(statement)).count() > MAX_CALCULATIONS_IN_RULE;
            for statement in run {
                if !self.point.is_reachable() {
                    self.found.decisions.extend(unreached_decisions(rest));
                    self.found.dead.extend(dead_lines(rest));
                    return;
                }
                rest = &rest[1..];
                if is_long && calculates(statement) {
                    open.take_if(|draft| self.found.drafts[*draft].is_full());
                }
                self.statement(statement, scope, open);
            }
        }
    }

    fn statement(&mut self, statement: &'a Statement, scope: &mut Scope, open: &mut Open) {
        shallflow_model::Halt::checkpoint();
        let (lines, guard, drafted) = (statement.lines, self.point.guard, self.found.drafts.len());
        let mut is_nested = false;
        self.source = statement.source;
        match &statement.kind {
            Kind::Act(act) => self.act(act, lines, scope, open),
            Kind::Perform(range) => self.perform(*range, lines, scope, open),
            Kind::Branch(arms) => {
                self.branch(arms, scope);
                is_nested = true;
            }
            Kind::Loop { repeat, body } => {
                self.repeat(repeat, body, lines, scope);
                is_nested = true;
            }
            Kind::Block { label, body } => {
                self.block(body, scope, open);
                let mut paths: Vec<Point> =
                    self.leaving.extract_if(.., |(to, _)| to == label).map(|left| left.1).collect();
                if !paths.is_empty() {
                    paths.push(self.take_point());
                    self.point = Point::join(paths, &mut self.analysis.conditions.guards);
                    *open = None;
                }
            }
            Kind::Leave { label, action } => {
                self.tell_all(action, lines, scope, open);
                self.found.sketch.traces.extend(open.filter(|_| action.is_some()).map(Trace::Halt));
                let point = self.take_point();
                self.leaving.push((*label, point));
            }
            Kind::Exit(action) => {
                let told = action.clone().unwrap_or_else(|| Action::Stop(self.routine.named()));
                self.tell_all(&Some(told), lines, scope, open);
                match action {
                    Some(_) => self.found.sketch.traces.extend(open.map(Trace::Halt)),
                    None => self.note_jump(*open, None),
                }
                self.leave_routine(None, scope);
            }
            Kind::GoTo(target) => {
                self.tell_all(&Some(self.jump(*target)), lines, scope, open);
                self.note_jump(*open, Some(*target));
                self.leave_routine(Some(*target), scope);
            }
            Kind::Halt(action) => {
                let waits = matches!(action, Action::Phrase(_)).then_some(Weight::IfSelected(Plumbing::Conversation));
                self.tell(action, waits, lines, scope, open);
                self.found.sketch.traces.extend(open.map(Trace::Halt));
                self.halt(matches!(action, Action::Abort(_)), scope);
            }
            Kind::Unread(keyword) => {
                self.found.messages.note_read(Storage::EVERYTHING);
                self.write(&StorageSet::everything());
                let unread = DecisionDraft { keyword, lines, is_understood: false, own: Some(0..0), guarded: 0..0 };
                self.found.decisions.push(unread);
            }
        }
        let interrupts = is_nested && self.found.drafts[drafted..].iter().any(Draft::is_business);
        if interrupts || self.point.guard != guard {
            *open = None;
            scope.opening = None;
        }
    }

    fn note_jump(&mut self, open: Open, to: Option<u32>) {
        self.found.sketch.traces.extend(open.map(|draft| Trace::Jump(draft, to)));
        self.found.sketch.jumping.extend(open);
    }

    /// Walks the statements of an arm or a loop, and returns what it met there.
    pub fn nested(&mut self, body: &'a [Statement], scope: &mut Scope) -> Vec<Trace> {
        let outer = std::mem::take(&mut self.found.sketch.traces);
        self.block(body, scope, &mut None);
        std::mem::replace(&mut self.found.sketch.traces, outer)
    }

    pub fn take_point(&mut self) -> Point {
        std::mem::replace(&mut self.point, Point::new(Guard::NEVER))
    }

    fn jump(&self, target: u32) -> Action {
        let target = &self.analysis.program.routines[target as usize];
        if target.body.is_empty() { Action::Stop(self.routine.named()) } else { Action::ContinueWith(target.named()) }
    }

    fn transition<T>(&self, to: T, guard: Guard, scope: &Scope) -> Transition<T> {
        Transition { to, guard, current: self.point.current.clone(), handles_fault: scope.handles_fault }
    }

    fn leave_routine(&mut self, to: Option<u32>, scope: &Scope) {
        if self.point.is_reachable() {
            self.found.exits.push(self.transition(to, self.point.guard, scope));
            let point = self.take_point();
            self.ends.push(point);
        }
    }

    fn halt(&mut self, is_abort: bool, scope: &Scope) {
        let guard = self.take_point().guard;
        self.found.aborts |= is_abort;
        if scope.handles_fault {
            self.analysis.excused.insert(self.source);
            self.excused = self.analysis.conditions.guards.or(self.excused, guard);
        } else if !is_abort || guard != Guard::ALWAYS && !scope.selectors.is_empty() {
            self.found.halts.push(guard);
        }
    }

    pub fn write(&mut self, writes: &StorageSet) {
        self.just_tested = None;
        self.point.note_writes(writes, &self.analysis.conditions);
        self.found.writes.add_all(writes);
    }

    fn act(&mut self, act: &Act, lines: Lines, scope: &mut Scope, open: &mut Open) {
        let assigned = match &act.action {
            Action::Set { target: Expr::Field(field), value }
            | Action::Adjust { target: Expr::Field(field), result: value, .. } => {
                let mut substitution = Substitution::of_everything(&self.point);
                let value = substitution.value(value);
                self.analysis.followed.extend(substitution.replaced);
                Some((field, value, substitution.origins))
            }
            Action::Mark { target: Expr::Field(field), state } => {
                state.values.first().map(|(value, _)| (field, Expr::Literal(value.clone()), Vec::new()))
            }
            _ => None,
        };
        self.tell(&act.action, act.plumbing.map(Weight::Hidden).or(act.weight), lines, scope, open);
        act.reads.iter().for_each(|storage| self.analysis.named.insert(*storage));
        self.follow_messages(act, *open);
        if act.action.target().is_none() {
            self.has_just_read = matches!(&act.action, Action::Transfer(transfer) if transfer.verb == Verb::Read);
        }
        self.write(&writes_of(act).collect());
        if let Some((field, value, mut origins)) = assigned {
            origins.truncate(4);
            origins.push((self.index, lines));
            self.point.note_value(field, value, origins);
        }
    }

    fn follow_messages(&mut self, act: &Act, open: Open) {
        act.action.operands().into_iter().for_each(|operand| operand.visit(&mut |value| self.note_read(value)));
        let Walked { messages, drafts, .. } = &mut self.found;
        act.reads.iter().for_each(|storage| messages.note_read(*storage));
        match (act.action.target().and_then(Expr::field), open) {
            (Some(target), Some(draft)) => {
                let id = (self.index, draft);
                messages.note_mark(id, target.storage);
                let is_fixed = act.action.operands().iter().all(|value| value.literal().is_some());
                if is_fixed && self.point.guard != Guard::ALWAYS {
                    messages.note_flag(target.storage);
                }
                if let Some(field) = message_field(&act.action) {
                    let guards = &mut self.analysis.conditions.guards;
                    let replaced = messages.note_message(field, (id, &drafts[draft]), self.point.guard, guards);
                    self.analysis.overwritten.extend(replaced);
                }
            }
            _ if matches!(act.action, Action::Report(_)) => {}
            _ => messages.note_read(Storage::EVERYTHING),
        }
    }

    pub fn note_read(&mut self, value: &Expr) {
        if let Some(storage) = variable_storage(value) {
            self.found.messages.note_read(storage);
        }
    }

    fn perform(&mut self, range: Range, lines: Lines, scope: &mut Scope, open: &mut Open) {
        let callee = self.analysis.summary(range);
        self.has_just_read = false;
        let step = &self.analysis.program.routines[range.first as usize];
        let weight = match () {
            () if callee.aborts => Weight::IfSelected(Plumbing::Abend),
            () if callee.only_reads && callee.returns && !scope.repeats.is_empty() => {
                Weight::Hidden(Plumbing::Sequencing)
            }
            () if callee.has_business => Weight::IfSelected(Plumbing::Sequencing),
            () if !callee.returns => Weight::IfSelected(Plumbing::Ending),
            () => Weight::Hidden(Plumbing::Sequencing),
        };
        if callee.inline_steps.iter().any(|(_, weight)| matches!(weight, Weight::IfSelected(_))) {
            for (action, weight) in &callee.inline_steps {
                self.add_step(action.clone(), *weight, lines, scope, open);
            }
        } else {
            self.add_step(Action::Run(step.named()), weight, lines, scope, open);
        }

        let guards = &mut self.analysis.conditions.guards;
        match &callee.messages {
            Some(theirs) => {
                self.analysis.overwritten.extend(self.found.messages.note_call(theirs, self.point.guard, guards));
            }
            None => self.found.messages.note_read(Storage::EVERYTHING),
        }
        let flags: Vec<_> = callee.flags.iter().filter_map(|flag| self.point.after_call(guards, flag)).collect();
        self.write(&callee.writes);
        self.found.calls.push(self.transition(range, self.point.guard, scope));
        flags.into_iter().for_each(|flag| self.point.remember(flag));
        callee.current.iter().for_each(|test| self.point.note_test(*test));

        if !callee.returns {
            self.halt(callee.aborts, scope);
        } else if callee.may_halt && !scope.handles_fault {
            let conditions = &mut self.analysis.conditions;
            let (_, returns) = conditions.add(super::conditions::returns(step), Vec::new());
            self.found.halts.push(conditions.guards.and_not(self.point.guard, returns));
            self.point.guard = conditions.guards.and(self.point.guard, returns);
        }
    }

    pub fn note_named(&mut self, value: &Expr) {
        if let Some(storage) = variable_storage(value) {
            self.analysis.named.insert(storage);
        }
    }

    fn tell_all(&mut self, action: &Option<Action>, lines: Lines, scope: &mut Scope, open: &mut Open) {
        if let Some(action) = action {
            self.tell(action, None, lines, scope, open);
        }
    }

    fn tell(&mut self, action: &Action, weight: Option<Weight>, lines: Lines, scope: &mut Scope, open: &mut Open) {
        let mut substitution = Substitution::of_scratch_fields(&self.point);
        let action = substitution.action(action);
        let Substitution { replaced, origins, .. } = substitution;
        self.analysis.replaced.extend(replaced);
        let subscripted = action.target().filter(|target| !matches!(target, Expr::Field(_)));
        for value in action.operands().into_iter().chain(subscripted) {
            value.visit(&mut |part| self.note_named(part));
        }
        let weight = match (weight, weigh(&action, &self.analysis.echoes)) {
            (Some(hidden @ Weight::Hidden(_)), _) | (_, hidden @ Weight::Hidden(_)) => hidden,
            (known, own) => known.unwrap_or(own),
        };
        self.add_step(action, weight, lines, scope, open).origins.extend(origins);
    }

    fn add_step(
        &mut self,
        action: Action,
        weight: Weight,
        lines: Lines,
        scope: &mut Scope,
        open: &mut Open,
    ) -> &mut Draft {
        if open.is_some_and(|draft| self.found.drafts[draft].is_repeated_by(&action)) {
            *open = None;
        }
        let index = *open.get_or_insert_with(|| {
            let draft = self.start_draft(lines, scope);
            self.found.sketch.traces.push(Trace::Draft(self.found.drafts.len()));
            self.found.drafts.push(draft);
            self.found.drafts.len() - 1
        });
        let (draft, traces) = (&mut self.found.drafts[index], &mut self.found.sketch.traces);
        if matches!(traces.last(), Some(Trace::Choice(_) | Trace::Loop(..))) {
            draft.breaks.push(draft.steps.len());
            traces.push(Trace::Resumed(index, draft.breaks.len()));
        }
        draft.rule.lines = draft.rule.lines.joined(lines);
        draft.log.steps.push((action.clone(), self.source));
        draft.steps.push((action, weight));
        draft
    }

    fn start_draft(&mut self, lines: Lines, scope: &mut Scope) -> Draft {
        let opening = scope.opening.take();
        let opens_arm = opening.is_some();
        let mut rule = Rule::new(opening.as_ref().map_or(lines, |opening| opening.lines), Vec::new());
        rule.repeats.clone_from(&scope.repeats);
        match opening.and_then(|opening| opening.row) {
            Some((row, given, when)) => (rule.row, rule.given, rule.when) = (Some(row), given, when),
            None => (rule.given, rule.when) = self.conditions_here(&scope.selectors),
        }
        let conditions = &self.analysis.conditions;
        let own_tests = scope.selectors.last().and_then(|selector| conditions.guards.support(*selector, 8));
        let origins: Vec<Origin> =
            own_tests.iter().flatten().flat_map(|test| &conditions.tests[*test as usize].origins).copied().collect();
        let context = self.routine.plumbing.or(scope.handles_fault.then_some(Plumbing::StatusCheck));
        let log = Log { steps: Vec::new(), guards: [&scope.selectors[..], &[self.point.guard]].concat() };
        Draft { rule, steps: Vec::new(), breaks: Vec::new(), origins, context, opens_arm, guard: self.point.guard, log }
    }

    /// The path to this point, as preconditions and the condition that a statement carries itself.
    fn conditions_here(&mut self, selectors: &[Guard]) -> (Vec<Cond>, Cond) {
        let (conditions, point) = (&mut self.analysis.conditions, &self.point);
        let is_current = |test| point.current.contains(&test);
        let own = selectors.last().copied().unwrap_or(Guard::ALWAYS);
        let all = selectors.iter().fold(Guard::ALWAYS, |all, selector| conditions.guards.and(all, *selector));
        let is_present =
            |condition: &Cond| !condition.clone().conjuncts().iter().any(|part| matches!(part, Cond::Earlier(_)));
        let (selected, when) = match conditions.exactly(all, MAX_TESTS_IN_STATEMENT, &is_current).filter(is_present) {
            Some(condition) => (all, condition),
            None => conditions
                .exactly(own, usize::MAX, &is_current)
                .map_or((Guard::ALWAYS, Cond::ALWAYS), |when| (own, when)),
        };
        let rest = conditions.guards.within(point.guard, selected);
        let given = conditions.listed(self.analysis.program, self.index, rest, &is_current);
        (without_implied(given, std::slice::from_ref(&when)), when)
    }
}

pub fn writes_of(act: &Act) -> impl Iterator<Item = Storage> {
    let target = act.action.target().and_then(Expr::field).map(|field| field.storage);
    act.writes.iter().copied().chain(target)
}

pub fn unreached_decisions(body: &[Statement]) -> Vec<DecisionDraft> {
    let mut found = Vec::new();
    let mut note =
        |keyword, lines| found.push(DecisionDraft { keyword, lines, is_understood: true, own: None, guarded: 0..0 });
    for statement in body {
        statement.visit(&mut |inner| match &inner.kind {
            Kind::Branch(arms) => {
                arms.iter().flat_map(|arm| &arm.decisions).for_each(|(keyword, lines)| note(*keyword, *lines))
            }
            Kind::Unread(keyword) => note(*keyword, inner.lines),
            _ => {}
        });
    }
    found
}
