//! Telling the handling of technical faults from business decisions.

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_model::{Action, Cond, Expr, Outcome, Relation, Role, StorageSet};

use super::ir::{Act, Kind, Routine, Statement};
use super::simplify::subject_of;

const ANY_OUTCOME: u8 = 0b11_1111;

fn bit(outcome: Outcome) -> u8 {
    1 << outcome as u8
}

/// The outcomes of input or output under which `condition` can hold, one bit for each.
pub fn outcomes_allowed(condition: &Cond) -> u8 {
    match condition {
        Cond::All(parts) => parts.iter().fold(ANY_OUTCOME, |allowed, part| allowed & outcomes_allowed(part)),
        Cond::Any(parts) => parts.iter().fold(0, |allowed, part| allowed | outcomes_allowed(part)),
        Cond::Earlier(inner) => outcomes_allowed(inner),
        Cond::Outcome { outcome, holds: true, .. } => bit(*outcome),
        // Like a duplicate, it is neither a success nor a fault.
        test if test.violation().is_some() => bit(Outcome::Duplicate),
        Cond::Outcome { outcome, holds: false, .. } => ANY_OUTCOME & !bit(*outcome),
        _ => ANY_OUTCOME,
    }
}

/// Whether code that runs under these outcomes handles a fault, given whether the code around it does.
pub fn handles_fault(allowed: u8, is_inside_handler: bool) -> bool {
    allowed & bit(Outcome::Failure) != 0 && (is_inside_handler || allowed & bit(Outcome::Success) == 0)
}

/// Whether an arm that a missing record leads to does nothing but give data a value of its own.
pub fn gives_default(allowed: u8, body: &[Statement]) -> bool {
    let sets_data = |statement: &Statement| match &statement.kind {
        Kind::Act(act) => {
            let mut is_data = act.action.target().and_then(Expr::field).is_some_and(|field| field.role == Role::Data);
            act.action.visit_values(&mut |value| {
                is_data &= value.field().is_none_or(|field| field.role != Role::Status);
            });
            is_data
        }
        _ => false,
    };
    let assignments = match body {
        [before @ .., Statement { kind: Kind::Halt(Action::End), .. }] => before,
        all => all,
    };
    allowed & bit(Outcome::NotFound) != 0 && !assignments.is_empty() && assignments.iter().all(sets_data)
}

/// Whether an arm that a missing record leads to gives a fixed answer and leaves, with no word of the status.
pub fn refuses(allowed: u8, body: &[Statement]) -> bool {
    let is_fixed =
        |act: &Act| act.action.target().is_some() && act.action.operands().iter().all(|it| it.literal().is_some());
    let answers = |statement: &Statement| matches!(&statement.kind, Kind::Act(act) if act.action.target().and_then(Expr::field).is_some_and(|field| matches!(field.role, Role::Data | Role::Message)));
    let is_plain = |(at, statement): (usize, &Statement)| match &statement.kind {
        Kind::Act(act) => is_fixed(act),
        Kind::GoTo(_) | Kind::Exit(_) | Kind::Halt(Action::End) => at + 1 == body.len(),
        _ => false,
    };
    allowed & bit(Outcome::NotFound) != 0 && body.iter().any(answers) && body.iter().enumerate().all(is_plain)
}

/// Whether an arm for a fault also takes a missing record, a duplicate and the end of a file, and notes that in a field.
pub fn answers_for_all(allowed: u8, body: &[Statement]) -> bool {
    let usual = bit(Outcome::NotFound) | bit(Outcome::Duplicate) | bit(Outcome::EndOfData);
    let notes = |statement: &Statement| match &statement.kind {
        Kind::Act(Act { action, .. }) => {
            // A message that has a name can be tested, as a flag is.
            let is_named = matches!(action, Action::Mark { .. });
            let is_noted = |role| matches!(role, Role::Data | Role::Working) || is_named && role == Role::Message;
            action.target().and_then(Expr::field).is_some_and(|field| is_noted(field.role))
                && action.operands().iter().all(|value| value.literal().is_some())
        }
        _ => false,
    };
    allowed & usual == usual && body.iter().any(notes)
}

pub fn is_end_of_data(condition: &Cond) -> bool {
    outcomes_allowed(condition) == bit(Outcome::EndOfData)
}

pub struct Echoes {
    /// The ids of the working fields that only pass the outcome of input or output on.
    statuses: FxHashSet<u32>,
    /// Those of the flags that note a missing record or the like, and never a fault.
    misses: FxHashSet<u32>,
    /// What called programs may leave their answers in.
    replies: StorageSet,
}

#[derive(Default)]
struct Assignments {
    on_success: bool,
    on_fault: bool,
    on_miss: bool,
    for_other_reasons: bool,
}

impl Echoes {
    pub fn find(routines: &[Routine]) -> Self {
        let mut assignments = FxHashMap::default();
        routines.iter().for_each(|routine| note_assignments(&routine.body, None, &mut assignments));
        let is_echo = |seen: &Assignments| seen.on_success && seen.on_fault && !seen.for_other_reasons;
        let mut replies = StorageSet::default();
        for statement in routines.iter().flat_map(|routine| &routine.body) {
            statement.visit(&mut |inner| {
                if let Kind::Act(Act { action: Action::Call { .. }, writes, .. }) = &inner.kind {
                    writes.iter().for_each(|storage| replies.insert(*storage));
                }
            });
        }
        let ids = |is_wanted: &dyn Fn(&Assignments) -> bool| {
            assignments.iter().filter(|(_, seen)| is_wanted(seen)).map(|(id, _)| *id).collect()
        };
        Self { statuses: ids(&is_echo), misses: ids(&|seen| seen.on_miss && !seen.on_fault), replies }
    }

    pub fn asks_about_a_miss(&self, test: &Cond) -> bool {
        test.subject().and_then(Expr::field).is_some_and(|flag| self.misses.contains(&flag.id))
    }

    pub fn is_status(&self, value: &Expr) -> bool {
        value.field().is_some_and(|field| field.role == Role::Status || self.statuses.contains(&field.id))
    }

    /// Whether `condition` looks at nothing but statuses, return codes and the run-time system's own fields.
    pub fn is_technical(&self, condition: &Cond) -> bool {
        let mut is_technical = true;
        condition.visit_tests(&mut |test| {
            // An answer that is measured against a limit is data, and one that is matched with a code is a status.
            let is_match = !matches!(test, Cond::Compare { relation, right, .. }
                if !matches!(relation, Relation::Equal | Relation::NotEqual) && *right != Expr::number("0"));
            let subject = subject_of(test).and_then(Expr::field).filter(|_| is_match);
            let (mut is_own, mut measures_input) = (true, false);
            test.visit_values(&mut |value| {
                if let Expr::Field(field) = value {
                    is_own &= field.role == Role::Technical || field.constant.is_some() || self.is_status(value);
                    measures_input |= &*field.name == "EIBCALEN";
                }
            });
            is_technical &=
                is_own || measures_input || subject.is_some_and(|field| self.replies.overlaps(field.storage));
        });
        is_technical
    }
}

/// `allowed` is `None` outside any branch.
fn note_assignments(body: &[Statement], allowed: Option<u8>, found: &mut FxHashMap<u32, Assignments>) {
    for statement in body {
        match &statement.kind {
            Kind::Act(act) => {
                let Some(Expr::Field(field)) = act.action.target() else { continue };
                let seen = found.entry(field.id).or_default();
                seen.for_other_reasons |= !matches!(field.role, Role::Working | Role::Scratch);
                act.action.visit_values(&mut |value| {
                    seen.for_other_reasons |= matches!(value, Expr::Field(other) if other.id != field.id);
                });
                match allowed {
                    None => {}
                    Some(ANY_OUTCOME) => seen.for_other_reasons = true,
                    Some(allowed) if allowed & bit(Outcome::Success) != 0 => seen.on_success = true,
                    Some(allowed) if handles_fault(allowed, false) => seen.on_fault = true,
                    Some(_) => seen.on_miss = true,
                }
            }
            Kind::Branch(arms) => {
                let mut left = allowed.unwrap_or(ANY_OUTCOME);
                for arm in arms {
                    let own = outcomes_allowed(&arm.condition);
                    let is_unrelated = own == ANY_OUTCOME && !arm.condition.is_always();
                    left = if is_unrelated { ANY_OUTCOME } else { left };
                    note_assignments(&arm.body, Some(left & own), found);
                    left = if is_unrelated { left } else { left & !own };
                }
            }
            Kind::Loop { body, .. } | Kind::Block { body, .. } => note_assignments(body, allowed, found),
            _ => {}
        }
    }
}
