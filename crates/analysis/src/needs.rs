//! The plumbing without which the business rules, told in their order, would mislead: it sets what they read.

use rustc_hash::FxHashSet;
use shallflow_model::{Action, Expr, Field, FieldType, Plumbing, ResourceKind, Role, Rule, StorageSet, Verb};

use super::draft::is_clearing;
use super::sketch::{Here, Trace, visit};
use super::sources::filled;

pub struct Needs {
    /// The variables that the business rules read.
    read: Read,
    /// The routines that a case jumps to. What they report is its outcome.
    landings: FxHashSet<u32>,
}

#[derive(Default)]
struct Read {
    ids: FxHashSet<u32>,
    /// Of the single fields alone, which another name may redefine. A group that is passed on would take in everything.
    storage: StorageSet,
}

fn note(read: &mut Read, value: &Expr) {
    if let Expr::Field(field) = value
        && read.ids.insert(field.id)
        && matches!(field.data_type, FieldType::Number(_) | FieldType::Characters(_))
    {
        read.storage.insert(field.storage);
    }
}

impl Needs {
    pub fn of(routines: &[Here]) -> Self {
        let mut read = Read::default();
        for here in routines {
            for rule in here.rules.iter().filter(|rule| rule.plumbing.is_none()) {
                let mut note = |value| note(&mut read, value);
                rule.given.iter().chain([&rule.when]).for_each(|test| test.visit_values(&mut note));
                rule.repeats.iter().for_each(|repeat| repeat.visit_values(&mut note));
                rule.actions.iter().flat_map(Action::operands).for_each(|operand| operand.visit(&mut note));
            }
            note_tests(&mut read, *here, &here.sketch.traces);
        }
        // A value may come through two work areas.
        let mut landings = FxHashSet::default();
        for here in routines {
            visit(&here.sketch.traces, &mut |trace| {
                if let Trace::Jump(draft, to) = trace
                    && here.rule(*draft).is_some_and(|(_, rule)| rule.plumbing.is_none() || !rule.when.is_always())
                {
                    landings.extend(*to);
                }
            });
        }
        let mut needs = Self { read, landings };
        for here in routines.iter().rev() {
            for (index, rule) in here.rules.iter().enumerate().rev() {
                for (at, action) in rule.actions.iter().enumerate().rev() {
                    if needs.has(*here, index as u32, at, false) {
                        action
                            .operands()
                            .into_iter()
                            .for_each(|it| it.visit(&mut |value| note(&mut needs.read, value)));
                    }
                }
            }
        }
        needs
    }

    /// Of one action of a rule. `is_start` in a routine with which the program starts.
    pub fn has(&self, here: Here, rule: u32, at: usize, is_start: bool) -> bool {
        use Plumbing::{
            Abend, Clock, Conversation, Logging, NoEffect, PageHeadings, RunTime, ScreenHandling, StatusCheck, Test,
        };
        let reason = here.sketch.details[rule as usize].reasons.get(at);
        let rule = &here.rules[rule as usize];
        let action = &rule.actions[at];
        let field = action.target().and_then(Expr::field);
        let is_fixed = action.operands().iter().all(|value| value.literal().is_some());
        match reason {
            // Such a rule is told only beside a business rule, which it completes.
            Some(StatusCheck)
                if is_fixed
                    && field.is_some_and(|it| matches!(it.role, Role::Data | Role::Message))
                    && !rule.when.is_always() =>
            {
                true
            }
            Some(Logging) if is_fixed && matches!(action, Action::Report(_)) && self.landings.contains(&here.index) => {
                true
            }
            None
            | Some(
                Abend | Clock | Conversation | Logging | NoEffect | PageHeadings | RunTime | ScreenHandling | Test,
            ) => false,
            _ if let Action::Transfer(it) = action => (it.verb, it.resource.kind) == (Verb::Open, ResourceKind::Queue),
            Some(StatusCheck) if !rule.when.is_always() && !is_fixed && !tests_own_target(rule, action) => false,
            Some(Plumbing::WorkCopy) => {
                filled(action).iter().any(|it| self.read.ids.contains(&it.id) || self.reads(it))
            }
            // That a field starts empty goes without saying.
            _ if is_start && is_clearing(action) && rule.when.is_always() && rule.repeats.is_empty() => false,
            Some(Plumbing::Blanking) => true,
            _ => field.is_some_and(|field| self.reads(field)),
        }
    }

    pub fn reads(&self, field: &Field) -> bool {
        matches!(field.role, Role::Data | Role::Working | Role::Scratch)
            && (self.read.ids.contains(&field.id) || self.read.storage.overlaps(field.storage))
    }
}

/// A step shows a flag where its rule has the flag's causes. Returns whether a business rule stands in the traces.
fn note_tests(read: &mut Read, here: Here, traces: &[Trace]) -> bool {
    let mut has_business = false;
    for trace in traces {
        has_business |= match trace {
            Trace::Draft(draft) => here.rule(*draft).is_some_and(|(_, rule)| rule.plumbing.is_none()),
            Trace::Loop(_, body) => note_tests(read, here, body),
            Trace::Choice(turns) => {
                let is_told = turns.iter().filter(|turn| note_tests(read, here, &turn.body)).count() > 0;
                turns
                    .iter()
                    .filter(|_| is_told)
                    .for_each(|turn| turn.test.visit_values(&mut |value| note(read, value)));
                is_told
            }
            _ => false,
        };
    }
    has_business
}

fn tests_own_target(rule: &Rule, action: &Action) -> bool {
    let mut is_tested = false;
    rule.when.visit_values(&mut |value| is_tested |= Some(value) == action.target());
    is_tested
}
