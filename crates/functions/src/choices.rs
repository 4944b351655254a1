//! Finds a program's dispatch: the decision on a key, a menu option or an action code between different kinds of work.

use rustc_hash::FxHashSet;
use shallflow_artifacts::functions::Choice;
use shallflow_model::{Action, Cond, Expr, Literal, Passage, Relation, ResourceKind, Role};
use shallflow_wording::steps;

use super::lines::{Teller, step_of, visit};
use super::reach::selection;
use super::refusals::is_named_as_result;

/// What a case leads to is looked through up to this many steps.
const MAX_STEPS: usize = 200;

/// The cases that are functions of their own. There are none, or several.
pub fn functions(teller: &Teller, routine: usize, cases: &[(Cond, Vec<Passage>)]) -> Vec<usize> {
    let Some(subject) = cases.iter().find_map(|(test, _)| chosen_by(test)).filter(|_| cases.len() > 1) else {
        return Vec::new();
    };
    let is_function =
        |(test, body): &(Cond, Vec<Passage>)| chosen_by(test) == Some(subject) && does_work(teller, routine, body);
    let found: Vec<usize> = (0..cases.len()).filter(|index| is_function(&cases[*index])).collect();
    // Cases that only differ in what they note, before they take the same step, are one function.
    let steps = |index: &usize| Vec::from_iter(carried_out(&cases[*index].1));
    let differ = found.iter().any(|index| steps(index).is_empty() || steps(index) != steps(&found[0]));
    if found.len() > 1 && differ { found } else { Vec::new() }
}

fn carried_out(body: &[Passage]) -> impl Iterator<Item = u32> {
    let works_itself = body.iter().any(|passage| !matches!(passage, Passage::Jump { .. }));
    body.iter().filter(move |passage| !works_itself || matches!(passage, Passage::Run { .. })).filter_map(step_of)
}

pub fn describe(teller: &Teller, test: &Cond, body: &[Passage]) -> Choice {
    let value = |value: &Literal| match value {
        Literal::Text(text) | Literal::Number(text) => Some(text.trim().into()),
        _ => None,
    };
    let only_step = match Vec::from_iter(carried_out(body))[..] {
        [only] => teller.routine_at(only),
        _ => None,
    };
    // The screen's legend is about what the user types or presses, and about no other code with the same values.
    let is_typed = |(subject, _): &(&Expr, _)| {
        subject.field().is_some_and(|field| &*field.name == "EIBAID" || teller.screens.contains(&field.record))
    };
    Choice {
        test: teller.words.clause(test).into(),
        values: selection(test).filter(is_typed).into_iter().flat_map(|(_, values)| values).filter_map(value).collect(),
        state: if let Cond::InState { state, .. } = test {
            Some(state.words.clone()).filter(|words| !words.is_empty())
        } else {
            None
        },
        step: only_step.map(|step| steps::title(&teller.titles[step]).into()),
    }
}

/// The input that a test compares with fixed values.
fn chosen_by(test: &Cond) -> Option<&Expr> {
    let subject = match test {
        Cond::Compare { left, relation: Relation::Equal, right } if right.literal().is_some() => left,
        Cond::InState { subject, holds: true, .. } => subject,
        Cond::Any(parts) => {
            chosen_by(parts.first()?).filter(|first| parts.iter().all(|part| chosen_by(part) == Some(first)))?
        }
        _ => return None,
    };
    subject.field().filter(|field| field.role == Role::Data && !is_named_as_result(field)).map(|_| subject)
}

/// Whether it calls a program or uses stored data, itself or in the steps that it carries out.
fn does_work(teller: &Teller, routine: usize, body: &[Passage]) -> bool {
    let (mut pending, mut seen, mut does_work) = (vec![(routine, body)], FxHashSet::default(), false);
    while let Some((routine, passages)) = pending.pop().filter(|_| !does_work && seen.len() < MAX_STEPS) {
        visit(passages, &mut |passage| match passage {
            Passage::Do { rule, actions } => {
                does_work |=
                    teller.routines[routine].rules[*rule as usize].0.actions[actions.clone()].iter().any(is_work);
            }
            _ => {
                let next = step_of(passage).and_then(|step| teller.routine_at(step)).filter(|next| seen.insert(*next));
                pending.extend(next.map(|next| (next, teller.passages_of(next))));
            }
        });
    }
    does_work
}

fn is_work(action: &Action) -> bool {
    match action {
        Action::Transfer(transfer) => transfer.resource.kind != ResourceKind::Map,
        other => matches!(other, Action::Call { returns: true, .. }),
    }
}
