//! Rules in the making, and the choice between business rule and plumbing.

use shallflow_model::{
    Action, Cobol, Cond, Expr, Field, FieldType, Lines, Literal, Outcome, Plumbing, ResourceKind, Role, Rule,
    StorageSet, Verb,
};

use super::conditions::Origin;
use super::guard::Guard;
use super::provenance::Log;
use super::sketch::{Aside, Detail};
use super::status::{Echoes, is_end_of_data};

const MAX_STEPS_BEFORE_CALCULATION: usize = 2;

/// How much an action matters to someone who asks what the system does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    Business,
    /// Business when a condition selects it, and otherwise as [`Weight::Minor`].
    IfSelected(Plumbing),
    /// Told as part of a business rule, but makes none.
    Minor(Plumbing),
    /// Left out of a business rule.
    Hidden(Plumbing),
}

#[derive(Debug, Clone)]
pub struct Draft {
    /// Its actions are in `steps` until it is finished.
    pub rule: Rule,
    pub steps: Vec<(Action, Weight)>,
    /// The steps before which a decision or a loop of plumbing stands.
    pub breaks: Vec<usize>,
    pub origins: Vec<Origin>,
    /// Set when it stands in code that is plumbing as a whole.
    pub context: Option<Plumbing>,
    /// It is the first of its arm or loop.
    pub opens_arm: bool,
    /// The paths on which it applies.
    pub guard: Guard,
    pub log: Log,
}

/// A decision, and the drafts that can speak for it.
#[derive(Debug, Clone)]
pub struct DecisionDraft {
    pub keyword: &'static str,
    pub lines: Lines,
    pub is_understood: bool,
    /// Those that it selects; `None` when control never gets to it.
    pub own: Option<std::ops::Range<usize>>,
    /// Those that it is a precondition of.
    pub guarded: std::ops::Range<usize>,
}

impl Draft {
    fn is_selected(&self) -> bool {
        !self.rule.when.is_always() || self.rule.row.is_some() || !self.rule.repeats.is_empty()
    }

    /// Only the failure of earlier tests of data leads to it.
    fn is_default(&self) -> bool {
        let mut tests_data = false;
        for given in &self.rule.given {
            given.visit_tests(&mut |test| tests_data |= matches!(test, Cond::Compare { .. } | Cond::InState { .. }));
        }
        tests_data && !self.is_selected()
    }

    pub fn is_business(&self) -> bool {
        let at_end = is_end_of_data(&self.rule.when);
        let makes_rule = |(action, weight): &(Action, Weight)| match (weight, action) {
            // Noting the end of a file in a flag is how a loop ends, not a rule.
            (Weight::Business, _) => !(at_end && sets_working_flag(action)),
            // What a copy hands to a step says what the step works on.
            (Weight::IfSelected(Plumbing::WorkCopy), _) if self.steps.iter().any(runs_business) => true,
            (Weight::IfSelected(_), Action::Set { target, .. }) if at_end => {
                target.field().is_some_and(|field| field.role == Role::Data)
            }
            // The order of the business steps decides the outcome.
            (Weight::IfSelected(reason), Action::Run(_)) => *reason == Plumbing::Sequencing || self.is_selected(),
            (Weight::IfSelected(_), Action::Abort(_) | Action::Report(_)) => {
                self.is_selected() && !at_end && !self.only_loops()
            }
            // What is left after the cases that jump away is a case too.
            (Weight::IfSelected(_), Action::ContinueWith(_)) if self.steps.len() == 1 && self.is_default() => true,
            // After the rules of its arm, leaving says no more than the preconditions of what follows.
            (Weight::IfSelected(_), _) => {
                self.is_selected() && !at_end && !self.only_loops() && self.opens_arm && !self.only_routes(action)
            }
            // Of several messages, such a test decides which is seen.
            (Weight::Minor(Plumbing::ScreenHandling), _) => {
                self.rule.when.subject().is_some_and(|tested| action.target() == Some(tested))
            }
            (Weight::Minor(_) | Weight::Hidden(_), _) => false,
        };
        self.context.is_none() && self.steps.iter().any(makes_rule) && !self.only_aborts()
    }

    /// No test of its own leads to it, and it does no more than say why it ends abnormally.
    fn only_aborts(&self) -> bool {
        let prepares = |(action, _): &(Action, Weight)| {
            matches!(action, Action::Report(_) | Action::Run(_)) || action.target().is_some() && !is_calculation(action)
        };
        let is_plain = |step: &(Action, Weight)| prepares(step) && !runs_business(step);
        !self.is_selected()
            && matches!(&self.steps[..], [before @ .., (Action::Abort(_), _)] if before.iter().all(is_plain))
    }

    pub fn retain_steps(&mut self, is_kept: impl Fn(&(Action, Weight)) -> bool) {
        let (mut from, mut kept) = (0, 0);
        for at in &mut self.breaks {
            kept += self.steps[from..*at].iter().filter(|step| is_kept(step)).count();
            from = std::mem::replace(at, kept);
        }
        self.steps.retain(is_kept);
    }

    pub fn only_reads(&self) -> bool {
        let mut business = self
            .steps
            .iter()
            .filter(|(_, weight)| matches!(weight, Weight::Business | Weight::IfSelected(Plumbing::Sequencing)));
        business.all(|(action, _)| matches!(action, Action::Transfer(transfer) if transfer.verb == Verb::ReadNext))
    }

    /// Giving a field a new value after a step has used it starts the next use of that step.
    pub fn is_repeated_by(&self, next: &Action) -> bool {
        let Action::Set { target, value: Expr::Literal(Literal::Text(_)) } = next else { return false };
        let mut since = self.steps.iter().skip_while(|(action, _)| action.target() != Some(target));
        since.any(|(action, weight)| matches!((action, weight), (Action::Run(_), Weight::IfSelected(_))))
    }

    /// Whether a further calculation is better stated apart. A row of a table stays whole.
    pub fn is_full(&self) -> bool {
        let told = || self.steps.iter().filter(|(_, weight)| *weight == Weight::Business);
        self.rule.row.is_none()
            && (told().any(|(action, _)| is_calculation(action)) || told().count() > MAX_STEPS_BEFORE_CALCULATION)
    }

    /// Whether a step that clears or leaves only goes with a first pass, a closed file or a conversation's start.
    fn only_routes(&self, action: &Action) -> bool {
        let has = |wanted: Weight| self.steps.iter().any(|(_, weight)| *weight == wanted);
        let is_resumed = matches!(&self.rule.when, Cond::Phrase { test, .. } if test.is(Cobol::NoDataPassed));
        let jumps = matches!(action, Action::ContinueWith(_) | Action::Stop(_));
        has(Weight::Minor(Plumbing::FirstPass)) || jumps && (is_resumed || has(Weight::Hidden(Plumbing::OpenClose)))
    }

    /// Whether all that selects it is a loop, or that its file has not ended.
    fn only_loops(&self) -> bool {
        self.rule.row.is_none() && (self.rule.when.is_always() || is_end_of_data(&self.rule.when.negated()))
    }

    /// Whether it only notes in a flag how some input or output turned out.
    pub fn only_notes_outcome(&self, is_replaced: impl Fn(&Field) -> bool) -> bool {
        let mut business = self.steps.iter().filter(|(_, weight)| !matches!(weight, Weight::Hidden(_))).peekable();
        // That all went well goes without saying, whoever reads the flag.
        let is_success = matches!(self.rule.when, Cond::Outcome { outcome: Outcome::Success, holds: true, .. });
        let is_replaced =
            |field: &Field| is_success && field.data_type == FieldType::Characters(1) || is_replaced(field);
        matches!(self.rule.when, Cond::Outcome { .. })
            && business.peek().is_some()
            && business.all(|(action, _)| {
                sets_working_flag(action)
                    && action.target().and_then(Expr::field).is_some_and(|field| is_replaced(field))
            })
    }

    /// Where nothing at all selects them, codes that are put in working fields only start the program off.
    pub fn demote_settings(&mut self) {
        let is_setting = |action: &Action| {
            let is_code = action.operands().iter().all(|value| !matches!(value.literal(), Some(Literal::Number(_))));
            sets_working_flag(action) && (is_code || is_clearing(action))
        };
        if !self.is_selected() && self.rule.given.is_empty() {
            for (_, weight) in
                self.steps.iter_mut().filter(|(action, weight)| *weight == Weight::Business && is_setting(action))
            {
                *weight = Weight::Minor(Plumbing::Initialisation);
            }
        }
    }

    /// A flag that its own routine goes on to test may still be set from an earlier step, so to clear it matters.
    pub fn keep_resets(&mut self, tested: &StorageSet) {
        let is_tested =
            |action: &Action| action.target().and_then(Expr::field).is_some_and(|field| tested.overlaps(field.storage));
        if !self.is_selected() {
            let clearing = self.steps.iter_mut().filter(|(action, weight)| {
                *weight == Weight::IfSelected(Plumbing::Initialisation) && is_tested(action)
            });
            clearing.for_each(|(_, weight)| *weight = Weight::Minor(Plumbing::Initialisation));
        }
    }

    /// `is_first` when the program starts with it.
    pub fn finish(mut self, is_first: bool) -> (Rule, Detail) {
        let is_business = self.is_business();
        let reason_of = |(_, weight): &(Action, Weight)| match weight {
            Weight::IfSelected(reason) | Weight::Minor(reason) | Weight::Hidden(reason) => Some(*reason),
            Weight::Business => None,
        };
        let context = self.context.or(self.only_aborts().then_some(Plumbing::Abend));
        let reason = context.or(self.steps.iter().filter_map(reason_of).min()).unwrap_or(Plumbing::StatusCheck);
        let reasons = self.steps.iter().filter(|_| !is_business);
        let reasons = reasons.map(|step| context.or(reason_of(step)).unwrap_or(Plumbing::StatusCheck)).collect();
        // What each pass of a loop clears is part of that pass.
        let is_unselected = self.only_loops() && self.rule.repeats.is_empty();
        let is_noise = |(action, weight): &(Action, Weight)| match weight {
            Weight::Hidden(_) => true,
            Weight::IfSelected(Plumbing::Initialisation) => {
                let is_area =
                    action.target().and_then(Expr::field).is_some_and(|it| it.data_type == FieldType::Formatted);
                is_unselected && (is_first || is_area) && sets_working_flag(action) && !is_counter(action)
            }
            _ => false,
        };
        let (mut asides, mut kept) = (Vec::new(), 0);
        for (at, step) in self.steps.iter().enumerate().filter(|_| is_business) {
            match &step.0 {
                _ if !is_noise(step) => kept += 1,
                run @ Action::Run(_) => {
                    let part = self.breaks.partition_point(|start| *start <= at);
                    asides.push(Aside { part, before: kept, run: run.clone() });
                }
                _ => {}
            }
        }
        self.retain_steps(|step| !(is_business && is_noise(step)));
        let mut rule = Rule {
            actions: self.steps.into_iter().map(|(action, _)| action).collect(),
            plumbing: (!is_business).then_some(reason),
            ..self.rule
        };
        without_loop_tests(&mut rule);
        (rule, Detail { breaks: self.breaks, reasons, asides })
    }
}

fn runs_business(step: &(Action, Weight)) -> bool {
    matches!(step, (Action::Run(_), Weight::IfSelected(Plumbing::Sequencing)))
}

/// Inside a loop over a file, it goes without saying that the file has not ended.
fn without_loop_tests(rule: &mut Rule) {
    let ends = rule.repeats.iter().filter_map(|repeat| repeat.end()).filter(|end| is_end_of_data(end));
    for going_on in ends.map(Cond::negated) {
        rule.when = Cond::all(rule.when.clone().conjuncts().into_iter().filter(|part| *part != going_on));
        if rule.row.is_none() {
            rule.given.retain(|part| *part != going_on);
        }
    }
}

/// A formula for a field whose name means something.
pub fn is_calculation(action: &Action) -> bool {
    let Action::Set { target, value } = action else { return false };
    matches!(value.unstored(), Expr::Binary(..)) && target.field().is_some_and(|field| field.role != Role::Scratch)
}

/// Where a total starts again is part of what it means.
fn is_counter(action: &Action) -> bool {
    let field = action.target().and_then(Expr::field);
    field.is_some_and(|field| field.words.split(' ').any(|word| matches!(word, "total" | "count" | "sum" | "subtotal")))
}

fn sets_working_flag(action: &Action) -> bool {
    let is_working =
        action.target().and_then(Expr::field).is_some_and(|field| matches!(field.role, Role::Working | Role::Scratch));
    is_working && action.operands().iter().all(|value| value.literal().is_some())
}

/// Whether an action gives a field blanks, zeros or a plain "no".
pub fn is_clearing(action: &Action) -> bool {
    let literal = literal_given(action);
    is_blank(literal)
        || match literal {
            Some(Literal::Number(digits)) => digits.bytes().all(|digit| matches!(digit, b'0' | b'.')),
            Some(Literal::Text(text)) => &**text == "N" || text.bytes().all(|digit| matches!(digit, b'0' | b' ')),
            Some(Literal::Boolean(truth)) => !truth,
            _ => false,
        }
}

fn literal_given(action: &Action) -> Option<&Literal> {
    match action {
        Action::Set { value, .. } => value.literal(),
        Action::Mark { state, .. } => state.values.first().map(|value| &value.0),
        Action::Clear(_) => Some(&Literal::Spaces),
        _ => None,
    }
}

fn is_blank(literal: Option<&Literal>) -> bool {
    matches!(literal, Some(Literal::Spaces | Literal::LowValues | Literal::Null))
}

pub fn weigh(action: &Action, echoes: &Echoes) -> Weight {
    match action {
        Action::Set { target, value } | Action::Adjust { target, amount: value, .. } => {
            weigh_assignment(action, target, Some(value), echoes)
        }
        Action::Mark { target, .. } | Action::Clear(target) => weigh_assignment(action, target, None, echoes),
        Action::Report(message) => {
            let (mut shows_data, mut shows_status) = (false, false);
            message.visit(&mut |part| {
                shows_data |= matches!(part, Expr::Field(field) if field.constant.is_none());
                shows_status |= echoes.is_status(part);
            });
            match (shows_status, shows_data) {
                (true, _) => Weight::Hidden(Plumbing::Logging),
                _ if is_blank(message.literal()) => Weight::Hidden(Plumbing::ScreenHandling),
                (false, true) => Weight::Business,
                (false, false) => Weight::IfSelected(Plumbing::Logging),
            }
        }
        Action::Transfer(transfer) => match transfer.verb {
            // A queue is named only as it is opened.
            Verb::Open if transfer.resource.kind == ResourceKind::Queue => Weight::Minor(Plumbing::OpenClose),
            Verb::Open | Verb::Close => Weight::Hidden(Plumbing::OpenClose),
            Verb::Position if transfer.selection.is_none() => Weight::Minor(Plumbing::OpenClose),
            _ => Weight::Business,
        },
        Action::Run(_) | Action::ContinueWith(_) | Action::Stop(_) | Action::End => {
            Weight::IfSelected(Plumbing::Sequencing)
        }
        Action::Abort(_) => Weight::IfSelected(Plumbing::Abend),
        Action::Phrase(fixed) if fixed.is(Cobol::ShowScreen) => Weight::Minor(Plumbing::ScreenHandling),
        Action::Call { .. } | Action::Return(_) | Action::Raise { .. } | Action::Phrase(_) => Weight::Business,
    }
}

/// A field of the run-time system, or a sum of its options.
fn is_technical(value: &Expr) -> bool {
    match value.unstored() {
        Expr::Binary(_, pair) => is_technical(&pair.0) && is_technical(&pair.1),
        _ => value.field().is_some_and(|field| field.role == Role::Technical),
    }
}

fn weigh_assignment(action: &Action, target: &Expr, value: Option<&Expr>, echoes: &Echoes) -> Weight {
    let role_of = |value: &Expr| value.field().map_or(Role::Data, |field| field.role);
    let (role, source) = (role_of(target), value.map(role_of));
    let literal = literal_given(action);
    match role {
        // Code that gives a status a value of its own steers by it.
        Role::Status if literal.is_some() && !is_clearing(action) => Weight::IfSelected(Plumbing::StatusCheck),
        _ if echoes.is_status(target) || value.is_some_and(|value| echoes.is_status(value)) => {
            Weight::Hidden(Plumbing::StatusCheck)
        }
        _ if role == Role::ScreenAttribute || source == Some(Role::ScreenAttribute) => {
            Weight::Hidden(Plumbing::ScreenHandling)
        }
        _ if role == Role::Technical || value.is_some_and(is_technical) => Weight::Hidden(Plumbing::RunTime),
        Role::Message if is_blank(literal) => Weight::Hidden(Plumbing::Initialisation),
        Role::Message if source == Some(Role::Message) && literal.is_none() => Weight::Minor(Plumbing::ScreenHandling),
        _ if is_clearing(action) => Weight::IfSelected(Plumbing::Initialisation),
        _ => Weight::Business,
    }
}
