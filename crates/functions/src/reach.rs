//! What a line's actions and tests lead to: programs, stored data, screen fields and lists of values.

use shallflow_artifacts::functions::{Call, Lead};
use shallflow_model::{Action, Cond, Expr, Literal, Relation, Role, Text};
use shallflow_wording::brief;

use super::lines::Teller;

impl<'a> Teller<'a> {
    pub fn leads(&mut self, actions: &'a [Action]) -> Vec<Lead> {
        let mut leads = Vec::new();
        for action in actions {
            action.operands().into_iter().for_each(|value| value.visit(&mut |part| leads.extend(self.taken(part))));
            match action {
                Action::Call { program, arguments, returns } => program.visit(&mut |part| {
                    let name = match (part, part.literal()) {
                        (Expr::Name(named), _) => &named.name,
                        (_, Some(Literal::Text(name))) => name,
                        _ => return,
                    };
                    let program = name.trim().to_uppercase().into();
                    leads.push(Lead::Call(Call { program, returns: *returns, bound: self.recent.bound(arguments) }));
                }),
                Action::Transfer(transfer) => {
                    leads.extend(transfer.verb.operation().map(|done| Lead::Use(transfer.resource.clone(), done)))
                }
                _ => {}
            }
            self.recent.note(action);
        }
        leads
    }

    pub fn taken(&self, value: &Expr) -> Option<Lead> {
        let Expr::Field(field) = value else { return None };
        let is_parameter = || {
            self.is_routine
                && field.constant.is_none()
                && field.table.is_none()
                && !self.assigned.overlaps(field.storage)
        };
        (field.role == Role::Data && (self.screens.contains(&field.record) || is_parameter()))
            .then(|| Lead::Takes(field.words.clone()))
    }

    pub fn leads_of_test(&self, test: &Cond) -> Vec<Lead> {
        let mut leads = Vec::new();
        test.visit_values(&mut |value| leads.extend(self.taken(value)));
        test.visit_tests(&mut |single| match single {
            Cond::InState { state, .. } if brief::is_listed_apart(state) => leads.push(Lead::List(state.clone())),
            _ => {}
        });
        leads
    }

    /// What a caller must have passed for a test to hold.
    pub fn required_by(&self, test: &Cond) -> Option<Lead> {
        let (Expr::Field(field), values) = selection(test)? else { return None };
        let is_given = field.role == Role::Data && !self.assigned.overlaps(field.storage);
        let text =
            |value: &Literal| if let Literal::Text(text) = value { Some(Text::from(text.trim_end())) } else { None };
        let values = values.into_iter().map(text).collect::<Option<_>>().filter(|_| is_given)?;
        Some(Lead::Requires { field: field.name.clone(), values })
    }
}

/// The one thing that a test compares with single fixed values, and those values.
pub fn selection(test: &Cond) -> Option<(&Expr, Vec<&Literal>)> {
    match test {
        Cond::Compare { left, relation: Relation::Equal, right } => Some((left, vec![right.literal()?])),
        Cond::InState { subject, state, holds: true } => Some((
            subject,
            state.values.iter().map(|(first, last)| last.is_none().then_some(first)).collect::<Option<_>>()?,
        )),
        Cond::Any(parts) => {
            let (subject, mut values) = selection(parts.first()?)?;
            for part in &parts[1..] {
                values.extend(selection(part).filter(|(other, _)| *other == subject)?.1);
            }
            Some((subject, values))
        }
        _ => None,
    }
}
