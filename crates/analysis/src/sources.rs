//! Brings back the hidden steps that set what a business rule reads. Without them a field would seem never to be set.

use rustc_hash::FxHashSet;
use shallflow_model::{Action, Cobol, Exposure, Expr, Field, FieldType, Plumbing, Role, StorageSet};

use super::draft::{Draft, Weight};

/// The fields that an assignment or a question to the system fills.
pub fn filled(action: &Action) -> Vec<&Field> {
    let mut fields = Vec::from_iter(action.target().and_then(Expr::field).map(|field| &**field));
    if matches!(action, Action::Phrase(question) if question.is(Cobol::AskCics) || question.is(Cobol::TakeTime)) {
        action.visit_values(&mut |value| fields.extend(value.field().map(|field| &**field)));
    }
    fields
}

/// The variables that the told steps of business rules and their conditions read.
#[derive(Default)]
pub struct Read {
    ids: FxHashSet<u32>,
    /// Of the single fields alone.
    storage: StorageSet,
    /// The program [`keeps_values`].
    lasts: bool,
}

impl Read {
    pub fn by_business<'a>(drafts: impl Iterator<Item = &'a Draft> + Clone) -> Self {
        let mut read = Self::default();
        let mut note = |value: &Expr| {
            if let Expr::Field(field) = value
                && read.ids.insert(field.id)
                && field.data_type != FieldType::Formatted
            {
                read.storage.insert(field.storage);
            }
        };
        for draft in drafts.clone().filter(|draft| draft.is_business()) {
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
        Self { lasts: keeps_values(drafts.flat_map(|draft| &draft.steps).map(|(action, _)| action)), ..read }
    }
}

/// Whether the program with these actions is called, and outside a transaction, so that its fields outlast a call.
pub fn keeps_values<'a>(actions: impl Iterator<Item = &'a Action>) -> bool {
    let (mut has_parameters, mut is_online) = (false, false);
    for action in actions {
        is_online |= matches!(action, Action::Phrase(it) if it.is(Cobol::AwaitInput));
        action.visit_values(&mut |value| {
            if let Expr::Field(field) = value {
                has_parameters |= matches!(field.exposure, Exposure::Parameter(_));
                is_online |= field.name.starts_with("EIB") || &*field.name == "DFHCOMMAREA";
            }
        });
    }
    has_parameters && !is_online
}

fn may_be_told(action: &Action, reason: Plumbing) -> bool {
    let source = action.operands().pop().and_then(|value| value.unstored().field().filter(|it| it.constant.is_none()));
    match (action.target().and_then(Expr::field).map(|field| field.role), reason) {
        (Some(Role::Status | Role::Message), _) => false,
        (None, Plumbing::Clock) => true,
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
    /// `is_first` when the program starts with it, so that its fields are empty unless they last.
    pub fn reveal_sources(&mut self, read: &Read, is_first: bool) {
        let is_unselected = self.rule.when.is_always() && self.rule.row.is_none();
        for at in 0..self.steps.len() {
            // A search says itself where it starts.
            let starts_search =
                matches!(self.steps.get(at + 1), Some((Action::Phrase(next), _)) if next.is(Cobol::Search));
            let (action, weight) = &mut self.steps[at];
            let is_source = matches!(*weight, Weight::Hidden(reason) if !starts_search && may_be_told(action, reason))
                && filled(action).iter().any(|field| read.ids.contains(&field.id));
            let is_reset = |field: &&Field| {
                let is_group = field.data_type == FieldType::Formatted;
                field.role == Role::Working
                    && read.storage.overlaps(field.storage)
                    && (read.lasts || is_group && !is_first)
            };
            let resets = is_unselected
                && *weight == Weight::IfSelected(Plumbing::Initialisation)
                && filled(action).iter().any(is_reset);
            if is_source || resets {
                let calculates =
                    *weight == Weight::Hidden(Plumbing::SideValue) && matches!(action, Action::Adjust { .. });
                *weight = if calculates { Weight::Business } else { Weight::Minor(Plumbing::WorkCopy) };
            }
        }
    }
}
