//! The result codes that a refusal leaves for a caller, and the cases that heed them.

use shallflow_artifacts::functions::{Lead, Slot};
use shallflow_model::{Action, Cond, Exposure, Expr, Field, Literal, Passage, Role};
use shallflow_wording::steps;

use super::lines::{Teller, step_of, visit};
use super::refusals::{fixed_value, is_speech, opening_message};

fn slot(field: &Field, offset: Option<u64>) -> Slot {
    Slot { name: field.name.clone(), offset, size: field.storage.end - field.storage.start }
}

fn signal(action: &Action) -> Option<Lead> {
    let (Expr::Field(field), code) = fixed_value(action).filter(|_| !action.operands().into_iter().any(is_speech))?
    else {
        return None;
    };
    let offset = if let Exposure::Parameter(offset) = field.exposure { Some(offset.into()) } else { None };
    let code = match code {
        Literal::Text(digits) if action.target()?.digits().is_some() => Literal::Number(digits.clone()),
        other => other.clone(),
    };
    (field.role == Role::Data).then(|| Lead::Signals(slot(field, offset), code))
}

impl Teller<'_> {
    /// A refusal's codes and its first message.
    pub fn signals(&self, routine: usize, body: &[Passage]) -> Vec<Lead> {
        let (mut leads, mut message) = (Vec::new(), None);
        visit(body, &mut |passage| match passage {
            Passage::Do { rule, actions } => {
                let actions = self.actions_of(routine, *rule, actions);
                leads.extend(actions.iter().filter_map(signal));
                message = message.or(actions.iter().flat_map(Action::operands).find(|value| is_speech(value)));
            }
            other => message = message.or_else(|| opening_message(self, self.routine_at(step_of(other)?)?)),
        });
        leads.extend(message.and_then(steps::quoted).map(|text| Lead::Says(text.into())));
        leads
    }

    pub fn heeded(&self, test: &Cond) -> Option<Lead> {
        let Expr::Field(field) = test.subject()? else { return None };
        let argument = self.arguments.iter().find(|argument| argument.overlaps(field.storage))?;
        Some(Lead::Heeds(slot(field, field.storage.start.checked_sub(argument.start)), test.clone()))
    }
}
