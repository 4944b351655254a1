//! From statements to rules, for every language: control flow, values and plumbing.
//!
//! Invariant: every decision in a procedure gets a fate. It is stated by a rule, set apart with a reason, or counted
//! as unaccounted for.

mod assemble;
mod branch;
mod chunk;
mod conditions;
mod draft;
mod ends;
mod faults;
mod formula;
mod guard;
mod inherit;
pub mod ir;
mod needs;
mod outline;
mod provenance;
mod ranges;
mod remainder;
mod repeat;
mod sequence;
mod simplify;
mod sketch;
mod sources;
mod status;
mod substitute;
mod values;
mod walk;

use std::rc::Rc;

use shallflow_model::Procedure;
pub use shallflow_model::StorageSet;

pub use chunk::chunks;
pub use draft::{is_calculation, is_clearing};
pub use ends::{EndFlag, name_file_ends};
pub use faults::faultless_actions;
pub use provenance::{Callee, Provenance, Trace};
pub use simplify::{answer_for, subject_of};
pub use sources::keeps_values;

/// The facts of each routine, in the order of `program.routines`, and whether control ever falls from it into the next.
pub fn analyse(program: &ir::Program) -> (Vec<Procedure>, Vec<bool>) {
    analyse_with(program, None, usize::MAX).expect("no analysis takes that many steps")
}

/// As [`analyse`], and notes where each rule comes from. `None` when it takes `max_steps` operations on path conditions.
pub fn analyse_with(
    program: &ir::Program,
    mut provenance: Option<&mut Provenance>,
    max_steps: usize,
) -> Option<(Vec<Procedure>, Vec<bool>)> {
    let mut analysis = ranges::Analysis::new(program);
    analysis.conditions.guards = guard::Guards::with_budget(max_steps);
    let inherited = inherit::inherit(&mut analysis);
    if analysis.conditions.guards.is_exhausted() {
        return None;
    }

    let mut falls = vec![false; program.routines.len()];
    let mut ends = vec![outline::End::Unknown; program.routines.len()];
    for (range, summary) in &analysis.summaries {
        summary.members.iter().for_each(|(routine, _)| ends[*routine as usize].note(range.last));
        for (routine, _) in summary.members.iter().filter(|(routine, _)| *routine != range.last) {
            let exits = analysis.walked[*routine as usize].iter().flat_map(|walked| &walked.exits);
            falls[*routine as usize] |= exits.into_iter().any(|exit| exit.to.is_none());
        }
    }
    if let Some(provenance) = &mut provenance {
        **provenance = Provenance::new(&analysis);
    }
    let ordinary =
        analysis.walked.iter().zip(&inherited).filter(|(_, it)| it.as_ref().is_some_and(|it| !it.handles_fault));
    let read = sources::Read::by_business(ordinary.flat_map(|(walked, _)| walked).flat_map(|walked| &walked.drafts));
    let walked = std::mem::take(&mut analysis.walked).into_iter().map(|walked| walked.and_then(Rc::into_inner));
    let found = walked.zip(inherited).map(|(walked, inheritance)| walked.zip(inheritance));
    let procedure = |(index, found)| {
        let traces = provenance.as_mut().map(|provenance| provenance.traces.push_mut(Vec::new()));
        assemble::procedure(&analysis, index, found, &read, traces)
    };
    let (mut procedures, mut sketches): (Vec<_>, Vec<_>) = found.enumerate().map(procedure).unzip();
    let range_ends = analysis.summaries.keys().map(|range| range.last).collect();
    outline::add(program, &mut procedures, &mut sketches, &falls, &range_ends, &ends);
    Some((procedures, falls))
}
