//! The working fields that only hand a value to the very next statement, and so need no mention.

use shallflow_model::{Action, Cond, Expr, Role, Rule, StorageSet};

#[derive(Default)]
pub struct Relays {
    /// All that is read in any other way.
    kept: StorageSet,
    passed: StorageSet,
}

/// The field through which a copy reaches the next action.
fn passed_on<'a>(copy: &'a Action, next: &Action) -> Option<&'a Expr> {
    let (Action::Set { target: relay @ Expr::Field(field), value }, Action::Set { value: taken, .. }) = (copy, next)
    else {
        return None;
    };
    let is_working = matches!(field.role, Role::Working | Role::Scratch);
    (is_working && value.unstored().field().is_some() && taken == relay).then_some(relay)
}

impl Relays {
    pub fn new<'a>(rules: impl Iterator<Item = &'a Rule>, tests: impl Iterator<Item = &'a Cond>) -> Self {
        let (mut kept, mut passed) = (StorageSet::default(), StorageSet::default());
        let mut keep = |value: &Expr| value.field().into_iter().for_each(|field| kept.insert(field.storage));
        tests.for_each(|test| test.visit_values(&mut keep));
        for rule in rules {
            rule.given.iter().chain([&rule.when]).for_each(|test| test.visit_values(&mut keep));
            rule.repeats.iter().for_each(|repeat| repeat.visit_values(&mut keep));
            for (at, action) in rule.actions.iter().enumerate() {
                let relay = at.checked_sub(1).and_then(|before| passed_on(&rule.actions[before], action)?.field());
                relay.into_iter().for_each(|relay| passed.insert(relay.storage));
                let subscripted = action.target().filter(|target| !matches!(target, Expr::Field(_)));
                let read = action.operands().into_iter().filter(|_| relay.is_none()).chain(subscripted);
                read.for_each(|value| value.visit(&mut keep));
            }
        }
        Self { kept, passed }
    }

    /// Whether an action copies to a working field that no rule reads.
    pub fn is_unread(&self, action: &Action) -> bool {
        let Action::Set { target: Expr::Field(field), value: Expr::Field(_) } = action else { return false };
        field.role == Role::Working && !self.kept.overlaps(field.storage) && !self.passed.overlaps(field.storage)
    }

    /// Each value goes straight to the field that takes it from a relay.
    pub fn bypass(&self, actions: &[Action]) -> Vec<Action> {
        let mut direct: Vec<Action> = Vec::with_capacity(actions.len());
        for next in actions {
            let is_relay = |copy: &mut Action| {
                passed_on(copy, next).and_then(Expr::field).is_some_and(|relay| !self.kept.overlaps(relay.storage))
            };
            match (direct.pop_if(is_relay), next) {
                (Some(Action::Set { value, .. }), Action::Set { target, .. }) => {
                    direct.push(Action::Set { target: target.clone(), value });
                }
                _ => direct.push(next.clone()),
            }
        }
        direct
    }
}
