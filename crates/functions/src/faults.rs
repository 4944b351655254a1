//! What a file's code does when input or output fails for a technical reason.

use rustc_hash::FxHashSet;
use shallflow_artifacts::functions::Faults;
use shallflow_model::{Action, Common, Expr, Literal, Plumbing, Role, Rule, Text};
use shallflow_wording::steps;

use super::Routine;

/// A longer text is a message or a name.
const MAX_CODE: usize = 4;
const MOST_FIELDS: usize = 3;
const MOST_CODES: usize = 8;

pub fn of(routines: &[Routine]) -> Faults {
    let rules = routines.iter().flat_map(|routine| &routine.rules).map(|(rule, _)| *rule);
    let handlers = rules.clone().filter(|rule| matches!(rule.plumbing, Some(Plumbing::StatusCheck | Plumbing::Abend)));
    let mut faults = Faults { codes: fault_codes(rules), ..Faults::default() };
    for action in handlers.flat_map(|rule| &rule.actions) {
        let sets_message =
            action.target().and_then(|target| target.field()).is_some_and(|field| field.role == Role::Message);
        faults.reports |= sets_message || matches!(action, Action::Report(_));
        faults.undoes |= matches!(action, Action::Phrase(phrase) if phrase.is(Common::Rollback));
        faults.aborts |= matches!(action, Action::Abort(_));
    }
    faults
}

/// The field to which an action gives a code that others can see, and that code.
fn code(action: &Action) -> Option<(&Expr, &Expr)> {
    let Action::Set { target: target @ Expr::Field(field), value } = action else { return None };
    let is_code = matches!(value.literal()?, Literal::Number(text) | Literal::Text(text) if text.len() <= MAX_CODE);
    (is_code && field.role == Role::Data).then_some((target, value))
}

/// Only for the fields in which business rules give codes too. Any other is filled for a log.
fn fault_codes<'a>(rules: impl Iterator<Item = &'a Rule> + Clone) -> Vec<Text> {
    let of_class = |class: Option<Plumbing>| {
        rules.clone().filter(move |rule| rule.plumbing == class).flat_map(|rule| &rule.actions).filter_map(code)
    };
    let results: FxHashSet<&Expr> = of_class(None).map(|(field, _)| field).collect();
    let mut found: Vec<(&Expr, Vec<&Expr>)> = Vec::new();
    for (field, code) in of_class(Some(Plumbing::StatusCheck)).filter(|(field, _)| results.contains(field)) {
        match found.iter().position(|(other, _)| *other == field) {
            Some(at) if found[at].1.len() < MOST_CODES && !found[at].1.contains(&code) => found[at].1.push(code),
            None if found.len() < MOST_FIELDS => found.push((field, vec![code])),
            _ => {}
        }
    }
    found.iter().map(|(field, codes)| steps::fault_code(field, codes).into()).collect()
}
