//! Random changes to the cases that were kept, for what no goal leads to.

use std::rc::Rc;

use super::Search;
use super::cells::{Cell, patched};
use super::features::{Kind, MOST_MORE_TURNS};
use super::steer::Pursuit;
use super::values::palette;
use crate::run::{Key, Run};

const LENGTHS: [u32; 8] = [0, 1, 2, 3, 5, 8, 12, 22];

impl Search<'_> {
    pub(super) fn mutate(&mut self, times: usize) {
        for _ in 0..times {
            let Some(mut run) = self.parent().filter(|_| self.steps_left > 0) else { return };
            self.pursuit = Pursuit::with_runs(6);
            for _ in 0..self.random.usize(1..=3) {
                run = self.changed(&run).filter(|changed| changed.is_clean()).unwrap_or(run);
            }
        }
    }

    /// Half of them have come to a decision of which a branch is still missing.
    fn parent(&mut self) -> Option<Rc<Run>> {
        let open = self
            .goals
            .iter()
            .filter(|goal| goal.feature.kind == Kind::Branch && self.unreached.contains(&goal.feature.key));
        let near: Vec<&Rc<Run>> = open.flat_map(|goal| &goal.starts).map(|(run, _)| run).collect();
        let chosen = if self.random.bool() { self.random.choice(near) } else { None };
        chosen.or_else(|| self.random.choice(&self.entries).map(|entry| &entry.run)).cloned()
    }

    fn changed(&mut self, run: &Rc<Run>) -> Option<Rc<Run>> {
        let case = match self.random.u8(..10) {
            0..=4 => {
                let decision = self.random.choice(&run.trace.decisions)?;
                return self.steer(run, Key::of(decision), &|found| found != decision.outcome);
            }
            5 | 6 => {
                let view = self.random.choice(&run.trace.views)?;
                let field =
                    Some(self.cast.field(view.field)).filter(|field| field.item().size as usize == view.size)?;
                let cell =
                    Cell { input: view.input, size: view.size, field: field.item().field.is_some().then_some(field) };
                let known = Some(self.dictionary.of(view.field).to_vec())
                    .filter(|known| !known.is_empty() && self.random.bool());
                let values = || {
                    known
                        .unwrap_or_else(|| palette(self.cast.page, &cell, cell.bytes(run)))
                        .into_iter()
                        .map(|value| cell.patch(value))
                        .collect()
                };
                let patches = cell.statuses(run).or_else(|| cell.field.is_some().then(values))?;
                patched(run, &[self.random.choice(patches)?])?
            }
            7 if !run.log.feeds.is_empty() => {
                run.case.with_length(self.random.choice(&run.log.feeds)?.0, self.random.choice(LENGTHS)?)
            }
            8 if run.log.can_go_on && run.case.more_turns < MOST_MORE_TURNS => run.case.continued(),
            _ => {
                let (other, mut case) = (&self.random.choice(&self.entries)?.run.case, run.case.clone());
                for (slot, edits) in &other.edits {
                    edits.iter().filter(|_| self.random.u8(..3) > 0).for_each(|edit| case.edit(*slot, edit.clone()));
                }
                case.lengths.extend(other.lengths.iter().filter(|_| self.random.bool()));
                case
            }
        };
        self.attempt(case)
    }
}
