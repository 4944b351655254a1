//! Code that can never run, where it would do something.

use shallflow_analysis::ir::{Arm, Kind, Statement};
use shallflow_analysis::is_calculation;
use shallflow_model::{Action, Cond, DefectKind, Fate, Lines, Role, Verb};
use shallflow_wording as wording;

use super::Search;

impl Search<'_, '_> {
    pub(super) fn dead_statements(&mut self) {
        let routines = &self.program.flow.routines;
        for (index, procedure) in self.procedures.iter().enumerate() {
            let dead = procedure.remainder.iter().filter(|(_, fate)| *fate == Fate::Unreachable);
            let dead: Vec<Lines> = dead.map(|(lines, _)| *lines).collect();
            let mut steps: Vec<Option<Action>> = vec![None; dead.len()];
            let mut is_precaution = vec![false; dead.len()];
            let mut follows_transfer = false;
            for statement in routines[index].body.iter().filter(|_| !dead.is_empty()) {
                statement.visit(&mut |Statement { lines, kind, .. }| {
                    let is_transfer = matches!(kind, Kind::Halt(Action::Call { .. }));
                    let is_after_transfer = std::mem::replace(&mut follows_transfer, is_transfer);
                    let at = dead.partition_point(|run| run.last < lines.first);
                    if dead.get(at).is_some_and(|run| run.first <= lines.first) && steps[at].is_none() {
                        is_precaution[at] |= matches!(kind, Kind::Branch(arms) if arms.iter().any(tests_status));
                        // What stands right after XCTL is for when that fails.
                        is_precaution[at] |= is_after_transfer;
                        steps[at] = match kind {
                            _ if is_precaution[at] => None,
                            Kind::Act(act) if act.plumbing.is_none() => Some(act.action.clone()),
                            Kind::Perform(range) => Some(Action::Run(routines[range.first as usize].named())),
                            _ => None,
                        };
                    }
                });
            }
            for (lines, step) in dead.into_iter().zip(steps).filter_map(|(lines, step)| Some((lines, step?))) {
                let message = format!("This code can never run. It would {}.", wording::action(&step));
                self.add(DefectKind::NeverRuns, index, lines, message);
            }
        }
    }

    /// A copybook brings paragraphs that not every program needs, so only the program's own count.
    pub(super) fn unused_paragraphs(&mut self) {
        let (program, procedures) = (self.program, self.procedures);
        for (index, (routine, heading)) in program.flow.routines.iter().zip(&program.outline.headings).enumerate() {
            let is_own = program.symbols.source.lines[heading.line as usize].file == 0;
            let mut step = None;
            for statement in routine.body.iter().filter(|_| is_own && !procedures[index].is_reachable) {
                statement.visit(&mut |inner| match &inner.kind {
                    Kind::Act(act) if act.plumbing.is_none() && has_consequence(&act.action) => {
                        step = step.or(Some(&act.action));
                    }
                    _ => {}
                });
            }
            if let Some(step) = step {
                let message = format!("{} can never run. It would {}.", heading.name, wording::action(step));
                self.add(DefectKind::NeverRuns, index, Lines::new(0, heading.last_line - heading.line), message);
            }
        }
    }
}

/// A command that leaves the program can fail and come back, so a check after it is no defect.
fn tests_status(arm: &Arm) -> bool {
    let mut found = false;
    arm.condition.visit_tests(&mut |test| found |= matches!(test, Cond::Outcome { .. }));
    arm.condition.visit_values(&mut |value| found |= value.field().is_some_and(|field| field.role == Role::Status));
    found
}

fn has_consequence(action: &Action) -> bool {
    match action {
        Action::Transfer(transfer) => matches!(transfer.verb, Verb::Add | Verb::Update | Verb::Delete),
        Action::Call { .. } | Action::Adjust { .. } => true,
        other => is_calculation(other),
    }
}
