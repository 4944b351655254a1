//! Marks the statements that every program of its kind has, and that say nothing of the business.

use rustc_hash::FxHashSet;
use shallflow_analysis::ir::{Act, Arm, Kind, Routine, Statement, Weight, change_all};
use shallflow_analysis::{StorageSet, answer_for, is_calculation};
use shallflow_model::{
    Action, Cobol, Cond, Exposure, Expr, Literal, Outcome, Plumbing, Relation, ResourceKind, Role, Verb,
};

use super::data::{Area, Data};
use super::naming::MAX_TIME_STAMP;
use super::registers::is_clock;
use super::symbols::Symbols;
use super::usage::Uses;

/// A date is followed through this many copies.
const CLOCK_COPIES: usize = 3;
/// One header is a record of a file. Several are the top of a printed page.
const MIN_HEADINGS: usize = 2;
const MIN_KEYS: usize = 8;

pub fn mark(routines: &mut [Routine], symbols: &Symbols) {
    let Some(uses) = &symbols.uses else { return };
    for routine in routines {
        let mut chores =
            Chores { symbols, uses, clock: symbols.clock.clone(), does_more: does_more_than_display(routine) };
        mark_logged_misses(&mut routine.body);
        routine.plumbing = routine.plumbing.or(chores.prints_headings(routine).then_some(Plumbing::PageHeadings));
        routine.plumbing = routine.plumbing.or(dumps_and_ends(routine).then_some(Plumbing::Abend));
        change_all(&mut routine.body, false, &mut |kind, in_arm| match kind {
            // SEND TEXT has its weight already.
            Kind::Act(act @ Act { action: Action::Report(_), weight: None, .. }) if uses.has_map => {
                act.plumbing = Some(Plumbing::Logging);
            }
            Kind::Act(act) if !in_arm && chores.only_traces(&act.action) => act.plumbing = Some(Plumbing::Logging),
            Kind::Act(act) if blanks_screen_field(&act.action) => act.weight = Some(Weight::Minor(Plumbing::Blanking)),
            Kind::Act(act) => {
                act.plumbing = act.plumbing.or_else(|| chores.of(&act.action, in_arm));
                let target =
                    act.action.target().and_then(Expr::field).filter(|_| act.plumbing == Some(Plumbing::Clock));
                target.into_iter().for_each(|field| chores.clock.insert(field.storage));
            }
            Kind::Branch(arms) if is_key_table(arms) => arms.iter_mut().for_each(set_apart),
            Kind::Branch(arms) => {
                mark_debugging(arms);
                chores.mark_traces(arms);
                chores.mark_screen_copy(arms);
                chores.mark_later_rows(arms);
            }
            _ => {}
        });
    }
}

struct Chores<'s, 'a> {
    symbols: &'s Symbols<'a>,
    uses: &'s Uses,
    clock: StorageSet,
    /// The routine is not there only to display something.
    does_more: bool,
}

impl Chores<'_, '_> {
    fn of(&self, action: &Action, in_arm: bool) -> Option<Plumbing> {
        let target = action.target()?.field()?;
        let value = action.operands().pop();
        let source = value.map(Expr::unstored).and_then(Expr::field);
        let is_on_screen = self.symbols.on_screen.contains(&target.id);
        let is_heading = || {
            value.is_some_and(|value| {
                source.is_some_and(|field| field.constant.is_some()) || shows_clock(value, &self.clock)
            })
        };
        match target.role {
            _ if [Some(target), source].into_iter().flatten().any(|field| &*field.name == "DFHCOMMAREA") => {
                Some(Plumbing::Conversation)
            }
            _ if self.uses.saved.contains(&target.id)
                && source.is_some_and(|it| self.symbols.data.items[it.id as usize].is_group) =>
            {
                Some(Plumbing::Conversation)
            }
            Role::Data if is_on_screen && target.record.is_empty() && source.is_none() => {
                Some(Plumbing::ScreenHandling)
            }
            Role::Data if is_on_screen && value.is_none_or(is_blank) => Some(Plumbing::ScreenHandling),
            Role::Data if is_on_screen && value.is_some_and(is_mark) => Some(Plumbing::ScreenHandling),
            _ if in_arm => None,
            Role::Working | Role::Scratch if self.is_in_time_stamp(target.id, value) => Some(Plumbing::Clock),
            Role::Data if is_on_screen && is_heading() => Some(Plumbing::ScreenHandling),
            _ => None,
        }
    }

    /// In a program that has outputs of its own, to display what was not calculated is to trace.
    fn only_traces(&self, action: &Action) -> bool {
        let (Action::Report(shown), false) = (action, self.uses.takes_input) else { return false };
        let (mut shows_data, mut shows_result) = (false, false);
        let mut shows_time = false;
        shown.visit(&mut |part| match part {
            _ if shows_clock(part, &self.clock) => shows_time = true,
            Expr::Field(field) if field.constant.is_none() => {
                let mut sources = self.uses.sources.get(&field.id).into_iter().flatten();
                shows_data = true;
                shows_result |= field.role != Role::Data || sources.any(|it| matches!(it.unstored(), Expr::Binary(..)));
            }
            _ => {}
        });
        self.uses.has_writes && if shows_data { self.does_more && !shows_result } else { shows_time }
    }

    /// That a read has succeeded is no reason for a display.
    fn mark_traces(&self, arms: &mut [Arm]) {
        let goes_well = |arm: &&mut Arm| {
            matches!(
                arm.condition,
                Cond::Outcome { outcome: Outcome::Success, holds: true, .. }
                    | Cond::Outcome { outcome: Outcome::EndOfData, holds: false, .. }
            )
        };
        for statement in arms.iter_mut().filter(goes_well).flat_map(|arm| &mut arm.body) {
            match &mut statement.kind {
                Kind::Act(act) if self.only_traces(&act.action) => act.plumbing = Some(Plumbing::Logging),
                _ => {}
            }
        }
    }

    /// A paragraph that mostly writes lines which never change, and has no decision or formula. It may count pages.
    fn prints_headings(&self, routine: &Routine) -> bool {
        let (mut fixed, mut filled) = (FxHashSet::default(), FxHashSet::default());
        for statement in &routine.body {
            let act = match &statement.kind {
                Kind::Act(act) if !is_calculation(&act.action) => act,
                Kind::Perform(_) => continue,
                _ => return false,
            };
            let is_printing = match &act.action {
                Action::Transfer(transfer) => {
                    transfer.verb == Verb::Add && transfer.resource.kind == ResourceKind::File
                }
                other => other.target().is_some(),
            };
            if !is_printing {
                return false;
            }
            let target = act.action.target().and_then(Expr::field).map(|it| &self.symbols.data.items[it.id as usize]);
            let goes_to_file = target.is_none_or(|record| record.area == Area::File && record.parent.is_none());
            for source in act.action.operands().into_iter().filter_map(Expr::field) {
                let item = &self.symbols.data.items[source.id as usize];
                let is_line = item.parent.is_none() && item.area == Area::Working && goes_to_file;
                match source.role {
                    _ if is_line && !self.uses.written.overlaps(item.storage) => fixed.insert(source.id),
                    Role::Working if self.clock.overlaps(item.storage) => false,
                    _ => filled.insert(source.id),
                };
            }
        }
        fixed.len() >= MIN_HEADINGS.max(filled.len())
    }

    /// A decision on a counter that fills one row of a screen in each arm says the same in all of them.
    fn mark_later_rows(&self, arms: &mut [Arm]) {
        let row = |arm: &Arm| match &arm.condition {
            Cond::Compare { left: Expr::Field(counter), relation: Relation::Equal, right }
                if right.digits().is_some() =>
            {
                let is_counter =
                    self.uses.accumulators.contains(&counter.id) || self.uses.counters.contains(&counter.id);
                let shown = arm.body.iter().filter_map(|statement| self.shown_by(&statement.kind));
                Some((counter.id, shown.collect::<Vec<_>>())).filter(|(_, shown)| is_counter && !shown.is_empty())
            }
            _ => None,
        };
        let Some(first) = arms.first().and_then(row) else { return };
        // A row that does more is told whole, or it would seem to do nothing else.
        let only_shows = |arm: &Arm| arm.body.iter().all(|statement| self.shown_by(&statement.kind).is_some());
        for arm in arms.iter_mut().skip(1).filter(|arm| row(arm).as_ref() == Some(&first) && only_shows(arm)) {
            for statement in &mut arm.body {
                if let Kind::Act(act) = &mut statement.kind {
                    act.plumbing = Some(Plumbing::ScreenHandling);
                }
            }
        }
    }

    /// The field that a statement copies to the screen.
    fn shown_by(&self, kind: &Kind) -> Option<u32> {
        let Kind::Act(Act { action: Action::Set { target, value }, .. }) = kind else { return None };
        self.symbols.on_screen.contains(&target.field()?.id).then_some(value.unstored().field()?.id)
    }

    /// A part of the current date or time, or the punctuation between such parts.
    fn is_in_time_stamp(&self, id: u32, value: Option<&Expr>) -> bool {
        let items = &self.symbols.data.items;
        let is_punctuation = value.and_then(Expr::literal).is_some_and(|literal| match literal {
            Literal::Text(text) | Literal::Number(text) => {
                !text.contains(|letter: char| letter.is_alphanumeric() && letter != '0')
            }
            _ => false,
        });
        let group = items[id as usize].parent.filter(|_| is_punctuation).map(|parent| &items[parent as usize]);
        let is_time_stamp =
            group.is_some_and(|group| group.shape.size <= MAX_TIME_STAMP && self.clock.overlaps(group.storage));
        is_time_stamp
            || value.map_or(self.clock.overlaps(items[id as usize].storage), |value| shows_clock(value, &self.clock))
    }

    /// "If the screen field is empty, clear the copy, else copy it" is one copy, not two rules.
    fn mark_screen_copy(&self, arms: &mut [Arm]) {
        let [first, second] = arms else { return };
        let mut tested = Vec::new();
        first.condition.visit_tests(&mut |test| {
            tested.push(match test {
                Cond::Compare { left, right, .. } if right.literal().is_some() => left.field().map(|field| field.id),
                _ => None,
            })
        });
        tested.dedup();
        let ([Some(id)], true) = (tested.as_slice(), second.decisions.is_empty()) else { return };
        let only = |arm: &Arm, is_wanted: &dyn Fn(&Expr) -> bool| {
            let acts = arm.body.iter().filter(|statement| !matches!(statement.kind, Kind::Branch(_)));
            acts.map(|statement| matches!(&statement.kind, Kind::Act(Act { action: Action::Set { value, .. }, .. }) if is_wanted(value))).reduce(|all, next| all && next) == Some(true)
        };
        // Its length says whether anything was typed.
        let is_attribute = self.symbols.fields.get(id).is_some_and(|field| field.role == Role::ScreenAttribute);
        let is_field = |value: &Expr| {
            value.field().is_some_and(|it| it.id == *id || is_attribute && self.symbols.on_screen.contains(&it.id))
        };
        if self.symbols.on_screen.contains(id)
            && (only(first, &is_blank) && only(second, &is_field) || only(first, &is_field) && only(second, &is_blank))
        {
            set_apart(first);
            set_apart(second);
        }
    }
}

/// An arm that a constant switches off, and that would only display something, is there for debugging.
fn mark_debugging(arms: &mut [Arm]) {
    let is_off = |test: &Cond| {
        let constant = test.subject().and_then(Expr::field).and_then(|switch| switch.constant.as_ref());
        constant.and_then(|value| answer_for(test, value)) == Some(false)
    };
    for arm in arms.iter_mut().filter(|arm| arm.condition.clone().conjuncts().iter().any(is_off)) {
        let (mut displays, mut does_more) = (false, false);
        for statement in &arm.body {
            statement.visit(&mut |inner| match &inner.kind {
                Kind::Act(Act { action: Action::Report(_), .. }) => displays = true,
                Kind::Act(act) => does_more |= matches!(act.action, Action::Transfer(_) | Action::Call { .. }),
                other => does_more |= !matches!(other, Kind::Branch(_)),
            });
        }
        change_all(&mut arm.body, true, &mut |kind, _| match kind {
            Kind::Act(act) if displays && !does_more => act.plumbing = Some(Plumbing::Logging),
            _ => {}
        });
    }
}

/// Marks the assignments of an arm as the handling of a screen, but not its messages.
fn set_apart(arm: &mut Arm) {
    change_all(&mut arm.body, true, &mut |kind, _| {
        if let Kind::Act(act) = kind
            && act.action.target().and_then(Expr::field).is_some_and(|field| field.role != Role::Message)
        {
            act.plumbing = Some(Plumbing::ScreenHandling);
        }
    });
}

/// A long decision that only copies the key pressed into one field.
fn is_key_table(arms: &[Arm]) -> bool {
    fn target(arm: &Arm) -> Option<&Expr> {
        let Cond::Compare { left: Expr::Field(key), .. } = &arm.condition else { return None };
        let [Statement { kind: Kind::Act(act), .. }] = arm.body.as_slice() else { return None };
        act.action.target().filter(|_| &*key.name == "EIBAID")
    }
    arms.len() >= MIN_KEYS && arms.iter().all(|arm| target(arm).is_some() && target(arm) == target(&arms[0]))
}

/// To take a dump and end, whatever the data, is an abend in all but name.
fn dumps_and_ends(routine: &Routine) -> bool {
    let is_dump = |statement: &Statement| matches!(&statement.kind, Kind::Act(Act { action: Action::Phrase(command), .. }) if command.is(Cobol::CicsCommand) && command.name(0) == Some("DUMP"));
    let mut rest = routine.body.iter().skip_while(|statement| !is_dump(statement));
    rest.any(|statement| matches!(statement.kind, Kind::Halt(Action::End)))
}

fn does_more_than_display(routine: &Routine) -> bool {
    routine.body.iter().any(|statement| match &statement.kind {
        Kind::Act(act) => matches!(act.action, Action::Transfer(_) | Action::Call { .. }),
        other => matches!(other, Kind::Perform(_) | Kind::Loop { .. }),
    })
}

/// Low-values would leave the field as the user sees it.
fn blanks_screen_field(action: &Action) -> bool {
    let (Action::Set { target, value: Expr::Literal(Literal::Spaces) } | Action::Clear(target)) = action else {
        return false;
    };
    target
        .field()
        .is_some_and(|field| (field.exposure, field.role) == (Exposure::Screen, Role::Data) && !field.record.is_empty())
}

/// A star or the like, which draws the eye to a field.
fn is_mark(value: &Expr) -> bool {
    matches!(value, Expr::Literal(Literal::Text(text)) if matches!(&**text, "*" | "?" | "_"))
}

fn is_blank(value: &Expr) -> bool {
    matches!(value, Expr::Literal(Literal::Spaces | Literal::LowValues))
}

/// What INVALID KEY displays is for the log when a check of the file's status follows and does the deciding.
fn mark_logged_misses(body: &mut [Statement]) {
    for at in 1..body.len() {
        let [Statement { kind: Kind::Branch(arms), .. }, Statement { kind: Kind::Branch(next), .. }] =
            &mut body[at - 1..=at]
        else {
            continue;
        };
        let mut checks_status = false;
        next.iter().for_each(|arm| {
            arm.condition.visit_tests(&mut |test| {
                checks_status |= matches!(test, Cond::Outcome { outcome: Outcome::Success, .. })
            })
        });
        for arm in arms.iter_mut().filter(|arm| checks_status && matches!(arm.decisions[..], [("INVALID KEY", _)])) {
            change_all(&mut arm.body, true, &mut |kind, _| {
                if let Kind::Act(act @ Act { action: Action::Report(_), .. }) = kind {
                    act.plumbing = Some(Plumbing::Logging);
                }
            });
        }
    }
}

/// Whether a value is the date or time, as it is or in pieces, with no arithmetic.
fn shows_clock(value: &Expr, clock: &StorageSet) -> bool {
    match value.unstored() {
        Expr::Slice(slice) => shows_clock(&slice.0, clock),
        Expr::Concat(parts) => {
            parts.iter().any(|part| shows_clock(part, clock))
                && parts.iter().all(|part| part.literal().is_some() || shows_clock(part, clock))
        }
        other => is_clock(other) || other.field().is_some_and(|field| clock.overlaps(field.storage)),
    }
}

/// The fields that are given nothing but the current date and time.
pub fn clock_fields(data: &Data, uses: &Uses) -> StorageSet {
    let mut clock = uses.clock.clone();
    for _ in 0..CLOCK_COPIES {
        let is_clock_only = |sources: &[Expr]| {
            sources.iter().any(|source| shows_clock(source, &clock))
                && sources.iter().all(|source| shows_clock(source, &clock))
        };
        let found = uses.sources.iter().filter(|(_, sources)| is_clock_only(sources));
        let storages = found.map(|(id, _)| data.items[*id as usize].storage);
        let working: StorageSet = storages.filter(|storage| !uses.exchanged.overlaps(*storage)).collect();
        clock.add_all(&working);
    }
    clock
}
