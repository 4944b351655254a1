//! How values move through the programs of one file: the exact program to a [`Flow`].
//!
//! Invariant: whatever a run can move from one place to another has a path of arrows. It follows bytes, the order of
//! statements and the `PERFORM` by which a paragraph was entered. Past its budget it gives up the last two, and says so.

mod cases;
mod content;
mod control;
mod dominance;
mod draft;
mod effects;
mod fields;
mod guards;
mod kinds;
mod lower;
mod names;
mod parts;
mod reaching;
mod sharing;
mod spreading;
mod starts;
mod storage;
#[cfg(test)]
mod tests;
mod turns;

use shallflow_exact::{ItemId, ParagraphId, ProgramId, Span, Unit};
use shallflow_model::flow::Flow;

pub use content::{Content, content};
use draft::Draft;
pub use effects::{Effects, Output, Outputs, Reach};
pub use starts::{EarlyRead, IdleStore};

/// The analysis of a program may take this many steps for each of its operations, and [`LEAST_STEPS`] in any case.
pub const STEPS_FOR_EACH_OPERATION: usize = 300;
pub const LEAST_STEPS: usize = 200_000;

pub struct Analysis {
    /// Its fields have the indexes of the unit's items, and its owners those of the unit's programs.
    pub flow: Flow,
    /// For each site, the head of its statement.
    pub spans: Vec<Span>,
    /// Those of code that cannot run too.
    pub mentions: Vec<Mention>,
    split: kinds::Split,
}

impl Analysis {
    /// As other files see it, with the kinds of record told apart.
    pub fn into_flow(mut self) -> Flow {
        self.split.apply(&mut self.flow);
        self.flow
    }
}

/// A paragraph names an item.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention {
    pub program: ProgramId,
    pub item: ItemId,
    /// The first line of the statement, as a [`Span`] counts.
    pub line: u32,
    pub paragraph: ParagraphId,
    pub is_set: bool,
}

pub fn analyse(unit: &Unit) -> Analysis {
    analyse_within(unit, |operations| LEAST_STEPS + operations * STEPS_FOR_EACH_OPERATION)
}

/// `budget` gives the steps allowed for a program of so many operations.
pub fn analyse_within(unit: &Unit, budget: impl Fn(usize) -> usize) -> Analysis {
    let mut draft = Draft::new(unit);
    for id in (0..unit.programs.len() as u32).map(ProgramId) {
        let code = lower::lower(&mut draft, id);
        let before = (draft.flow.values.len(), draft.flow.arrows.len(), draft.flow.ports.len());
        let mut budget = Budget(budget(code.operations.len()));
        let bodies = control::bodies(&code, unit.dialect, &mut budget);
        let connected = bodies.and_then(|bodies| {
            guards::connect(&mut draft, &code, &bodies, &mut budget)?;
            reaching::connect(&mut draft, &code, &bodies, &mut budget)?;
            cases::mark(&mut draft, &code, &bodies, &mut budget);
            kinds::find(&mut draft, &code, &bodies, &mut budget);
            Some(bodies.live)
        });
        let live = connected.unwrap_or_else(|| {
            draft.flow.values.truncate(before.0);
            draft.flow.arrows.truncate(before.1);
            draft.flow.ports.truncate(before.2);
            draft.flow.owners[id.index()].is_coarse = true;
            let everything = vec![true; code.operations.len()];
            guards::connect_coarsely(&mut draft, &code);
            sharing::connect(&mut draft, &code, &everything, |_, _| true);
            everything
        });
        if !draft.flow.owners[id.index()].is_coarse {
            sharing::connect(&mut draft, &code, &live, |draft, area| draft.is_shared[area.index()]);
        }
        draft.drop_unreached(&code, &live);
    }
    draft.finish()
}

/// The steps that are left.
struct Budget(usize);

impl Budget {
    fn has(&self, steps: usize) -> bool {
        steps <= self.0
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        shallflow_model::Halt::checkpoint();
        self.0 = self.0.checked_sub(steps)?;
        Some(())
    }
}
