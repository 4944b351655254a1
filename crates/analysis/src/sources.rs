//! Brings back the hidden steps that set what a business rule reads. Without them a field would seem never to be set.

use rustc_hash::FxHashSet;
use shallflow_model::{Action, Cobol, Expr, Field, Plumbing, Role};

use super::draft::{Draft, Weight};

/// The fields that an assignment or a question to the system fills.
pub fn filled(action: &Action) -> Vec<&Field> {
    let mut fields = Vec::from_iter(action.target().and_then(Expr::field).map(|field| &**field));
    if matches!(action, Action::Phrase(question) if question.is(Cobol::AskCics)) {
        action.visit_values(&mut |value| fields.extend(value.field().map(|field| &**field)));
    }
    fields
}

/// By id, the variables that the told steps of business rules and their conditions read.
pub fn read_by_business<'a>(drafts: impl Iterator<Item = &'a Draft>) -> FxHashSet<u32> {
    let mut read = FxHashSet::default();
    let mut note = |value: &Expr| read.extend(value.field().map(|field| field.id));
    for draft in drafts.filter(|draft| draft.is_business()) {
        draft.rule.when.visit_values(&mut note);
        draft.rule.repeats.iter().for_each(|repeat| repeat.visit_values(&mut note));
        for (action, _) in draft.steps.iter().filter(|(_, weight)| *weight == Weight::Business) {
            let subscripts = action.target().into_iter().flat_map(|target| match target {
                Expr::Entry(_, subscripts) => &subscripts[..],
                _ => &[],
            });
            action.operands().into_iter().chain(subscripts).for_each(|value| value.visit(&mut note));
        }
    }
    read
}

fn may_be_told(action: &Action, reason: Plumbing) -> bool {
    let source = action.operands().pop().and_then(|value| value.unstored().field().filter(|it| it.constant.is_none()));
    match (action.target().and_then(Expr::field).map(|field| field.role), reason) {
        (Some(Role::Status | Role::Message), _) => false,
        (Some(Role::Technical | Role::ScreenAttribute), Plumbing::RunTime | Plumbing::ScreenHandling) => {
            source.is_some_and(|source| source.role == Role::ScreenAttribute)
        }
        _ => matches!(
            reason,
            Plumbing::SideValue
                | Plumbing::Initialisation
                | Plumbing::NoEffect
                | Plumbing::RunTime
                | Plumbing::Sequencing
        ),
    }
}

impl Draft {
    pub fn reveal_sources(&mut self, read: &FxHashSet<u32>) {
        for at in 0..self.steps.len() {
            // A search says itself where it starts.
            let starts_search =
                matches!(self.steps.get(at + 1), Some((Action::Phrase(next), _)) if next.is(Cobol::Search));
            let (action, weight) = &mut self.steps[at];
            if matches!(*weight, Weight::Hidden(reason) if !starts_search && may_be_told(action, reason))
                && filled(action).iter().any(|field| read.contains(&field.id))
            {
                *weight = Weight::Minor(Plumbing::WorkCopy);
            }
        }
    }
}
