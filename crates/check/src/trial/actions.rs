//! Before a statement acts, a rule's tree says what it will do. Afterwards that is held against what it did.

use shallflow_exact as exact;
use shallflow_interpret::Moment;
use shallflow_model::{Action, Expr};

use super::Trial;
use super::deeds::Deed;
use crate::tree::{Change, Expected, Known, State, Unknown};

enum Claim<'t> {
    Changes(Known<Vec<Change<'t>>>),
    Deed(Deed),
}

pub struct Pending<'t> {
    rule: usize,
    action: usize,
    claim: Claim<'t>,
    values: Vec<String>,
}

/// `Ok(Some(_))` says how the code differs.
pub type Judgement = Known<Option<String>>;

impl<'t> Trial<'t, '_, '_> {
    pub(super) fn predict(&mut self, rule: usize) {
        let (stated, own) = (&self.paragraph.rules[rule], self.own);
        let Some(step) = stated.steps.iter().position(|(statement, _)| *statement == own) else { return };
        if step != std::mem::replace(&mut self.watches[rule].steps, step + 1) {
            self.contradict(
                rule,
                &self.tested_values(&stated.condition),
                "the code does these things in another order",
            );
        }
        let (statement, is_explaining, shown) =
            (self.program.action(own), self.is_explaining, self.script.displayed.borrow().len());
        let state = State { layout: &self.program.layout, memory: self.probe.memory(), entry: None };
        let mut earlier = Vec::new();
        // One statement's actions see what those before them assign, so each is tried out and then taken back.
        let actions = stated.steps[step].1.clone();
        // The quotient, which is then in another rule, can be a subscript of the remainder.
        let mut is_sure = actions.len() > 1 || !statement.is_some_and(has_remainder_in_table);
        for action in actions.clone() {
            let told = &stated.rule.actions[action];
            let values = if is_explaining { operands_shown(told, &state) } else { Vec::new() };
            let claim = match state.changes(told) {
                Some(_) if !is_sure => Claim::Changes(Err(Unknown::Open)),
                Some(changes) => Claim::Changes(changes),
                None => Claim::Deed(Deed::new(told, statement, &state, shown)),
            };
            match &claim {
                _ if action + 1 == actions.end => {}
                Claim::Changes(Ok(changes)) => {
                    for (change, bytes) in changes
                        .iter()
                        .filter_map(|change| Some((change, state.bytes_after(change)?)))
                        .collect::<Vec<_>>()
                    {
                        earlier.push((change.place, state.bytes(change.place).to_vec()));
                        state.memory[change.place.range()].copy_from_slice(&bytes);
                    }
                }
                Claim::Changes(Err(_)) => {
                    is_sure &= !is_used_later(told, &stated.rule.actions[action + 1..actions.end])
                }
                Claim::Deed(_) => is_sure &= matches!(told, Action::Report(_)),
            }
            self.pending.push(Pending { rule, action, claim, values });
        }
        earlier.into_iter().rev().for_each(|(place, bytes)| state.memory[place.range()].copy_from_slice(&bytes));
    }

    /// `moment` is what followed the statement, or `None` if it was not run.
    pub(super) fn resolve(&mut self, moment: Option<&Moment>) {
        let mut pending = std::mem::take(&mut self.pending);
        for (at, Pending { rule, action, claim, values }) in pending.iter().enumerate() {
            let (stated, later) = (&self.paragraph.rules[*rule], &pending[at + 1..]);
            let judgement = match (claim, moment) {
                (_, Some(Moment::Stopped(_))) => Err(Unknown::BadData),
                (Claim::Changes(Ok(changes)), Some(Moment::Acted | Moment::Back)) => {
                    self.compare(changes, later, &stated.rule.actions[*action])
                }
                (Claim::Changes(changes), _) => Err(changes.as_ref().err().copied().unwrap_or(Unknown::Form)),
                (Claim::Deed(deed), _) => self.judge(&stated.rule.actions[*action], deed, moment),
            };
            let (tally, watch) = (&mut self.tally.rules[*rule], &mut self.watches[*rule]);
            if tally.actions[*action] != Some(Ok(())) {
                tally.actions[*action] = Some(judgement.as_ref().map(drop).map_err(|unknown| *unknown));
            }
            match judgement {
                Ok(None) if watch.is_met => tally.runs += u32::from(!std::mem::replace(&mut watch.is_counted, true)),
                Ok(Some(fault)) => self.contradict(*rule, values, &fault),
                _ => {}
            }
        }
        pending.clear();
        self.pending = pending;
    }

    fn compare(&mut self, changes: &[Change], later: &[Pending], action: &Action) -> Judgement {
        let state = self.state();
        for change in changes {
            if state.shows(change)? {
                continue;
            }
            let may_replace = |later: &Pending| match &later.claim {
                Claim::Changes(Ok(changes)) => changes.iter().any(|other| other.place.overlaps(change.place)),
                _ => true,
            };
            // Characters that are laid over a number are its bytes, and not its value.
            let is_laid_over = matches!(action, Action::Set { value: part @ Expr::Slice(_), .. }
                if state.raw(part).is_ok_and(|bytes| bytes == state.bytes(change.place)));
            if is_laid_over {
                continue;
            } else if later.iter().any(may_replace) {
                return Err(Unknown::Open);
            }
            let told = match &change.expected {
                Expected::Number(number) => number.to_string(),
                Expected::Bytes(bytes) | Expected::Joined(bytes) => state.quoted(bytes),
            };
            return Ok(Some(format!(
                "the rule sets {} to {told}, and the code to {}",
                change.name,
                state.show(change.place)
            )));
        }
        Ok(None)
    }
}

fn operands_shown(action: &Action, state: &State) -> Vec<String> {
    let mut operands = Vec::new();
    action.operands().into_iter().for_each(|value| value.visit(&mut |part| operands.push(part)));
    let mut values = state.shown(operands);
    values.dedup();
    values
}

fn has_remainder_in_table(statement: &exact::Action) -> bool {
    matches!(statement, exact::Action::Arithmetic(arithmetic)
        if arithmetic.remainder.as_ref().is_some_and(|remainder| !remainder.subscripts.is_empty()))
}

fn is_used_later(action: &Action, later: &[Action]) -> bool {
    let Some(target) = action.target().and_then(Expr::field) else { return true };
    let mut is_used = false;
    later.iter().for_each(|next| {
        next.visit_values(&mut |value| {
            is_used |= value.field().is_some_and(|field| field.storage.overlaps(target.storage))
        })
    });
    is_used
}
