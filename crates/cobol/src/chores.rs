//! Marks the statements that every program of its kind has, and that say nothing of the business.

use rustc_hash::FxHashSet;
use shallflow_analysis::ir::{Act, Arm, Kind, Routine, Statement, change_all};
use shallflow_analysis::{StorageSet, is_calculation};
use shallflow_model::{Action, Cond, Expr, Field, Literal, Outcome, Plumbing, Role};

use super::registers::is_clock;
use super::symbols::Symbols;

/// A date is followed through this many copies.
const CLOCK_COPIES: usize = 3;
/// One header is a record of a file. Several are the top of a printed page.
const MIN_HEADINGS: usize = 2;
const MIN_KEYS: usize = 8;

pub fn mark(routines: &mut [Routine], symbols: &Symbols) {
    let clock = clock_fields(symbols);
    for routine in routines {
        let mut chores = Chores { symbols, clock: clock.clone() };
        mark_logged_misses(&mut routine.body);
        routine.plumbing = routine.plumbing.or(prints_headings(routine).then_some(Plumbing::PageHeadings));
        change_all(&mut routine.body, false, &mut |kind, in_arm| match kind {
            Kind::Act(act) => {
                act.plumbing = act.plumbing.or_else(|| chores.of(&act.action, in_arm));
                let target =
                    act.action.target().and_then(Expr::field).filter(|_| act.plumbing == Some(Plumbing::Clock));
                target.into_iter().for_each(|field| chores.clock.insert(field.storage));
            }
            Kind::Branch(arms) if is_key_table(arms) => arms.iter_mut().for_each(set_apart),
            Kind::Branch(arms) => chores.mark_screen_copy(arms),
            _ => {}
        });
    }
}

struct Chores<'s, 'a> {
    symbols: &'s Symbols<'a>,
    clock: StorageSet,
}

impl Chores<'_, '_> {
    fn of(&self, action: &Action, in_arm: bool) -> Option<Plumbing> {
        let target = action.target()?.field()?;
        let value = action.operands().pop();
        let source = value.map(Expr::unstored).and_then(Expr::field);
        let is_on_screen = self.symbols.on_screen.contains(&target.id);
        let is_copy = value.is_none_or(|value| source.is_some() || value.literal().is_some());
        let is_unread = self.symbols.uses.as_ref().is_some_and(|uses| !uses.read.overlaps(target.storage));
        let is_heading = || {
            value.is_some_and(|value| {
                source.is_some_and(|field| field.constant.is_some()) || shows_clock(value, &self.clock)
            })
        };
        match target.role {
            _ if [Some(target), source].into_iter().flatten().any(|field| &*field.name == "DFHCOMMAREA") => {
                Some(Plumbing::Conversation)
            }
            Role::Data if is_on_screen && target.record.is_empty() && source.is_none() => {
                Some(Plumbing::ScreenHandling)
            }
            Role::Data if is_on_screen && value.is_none_or(is_blank) => Some(Plumbing::ScreenHandling),
            Role::Working | Role::Scratch if is_index(&target.words) && is_step(action) => {
                Some(Plumbing::Initialisation)
            }
            Role::Working | Role::Scratch
                if is_length(target)
                    && matches!(action, Action::Adjust { amount: Expr::Field(part), .. } if is_length(part) && part.constant.is_some()) =>
            {
                Some(Plumbing::RunTime)
            }
            _ if in_arm => None,
            Role::Working | Role::Scratch if self.is_in_time_stamp(target.id, value) => Some(Plumbing::Clock),
            Role::Data if is_on_screen && is_heading() => Some(Plumbing::ScreenHandling),
            _ if is_copy && self.symbols.message_parts.contains(&target.id) => Some(Plumbing::Logging),
            Role::Working | Role::Scratch if is_length(target) && adds_lengths(action) => Some(Plumbing::RunTime),
            Role::Working | Role::Scratch if is_unread && source.is_some() => Some(Plumbing::NoEffect),
            _ => None,
        }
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
        let is_time_stamp = group.is_some_and(|group| group.shape.size <= 26 && self.clock.overlaps(group.storage));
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
        let is_field = |value: &Expr| value.field().is_some_and(|field| field.id == *id);
        if self.symbols.on_screen.contains(id)
            && (only(first, &is_blank) && only(second, &is_field) || only(first, &is_field) && only(second, &is_blank))
        {
            set_apart(first);
            set_apart(second);
        }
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

/// A paragraph that is named for its headings, and has no decision or formula. It may count pages.
fn prints_headings(routine: &Routine) -> bool {
    let is_heading =
        |words: &str| words.split(' ').any(|word| matches!(word.trim_end_matches('s'), "header" | "heading"));
    if !is_heading(&routine.title) {
        return false;
    }
    let mut headings = FxHashSet::default();
    for statement in &routine.body {
        match &statement.kind {
            Kind::Act(act) if is_calculation(&act.action) => return false,
            Kind::Act(act) => {
                let sources = act.action.operands().into_iter().filter_map(Expr::field);
                let lines = sources.filter(|field| field.record.is_empty() && is_heading(&field.words));
                headings.extend(lines.map(|field| field.id));
            }
            Kind::Branch(_) | Kind::Loop { .. } | Kind::Block { .. } => return false,
            _ => {}
        }
    }
    headings.len() >= MIN_HEADINGS
}

fn is_length(field: &Field) -> bool {
    field.words.ends_with("length")
}

/// The size of an area is summed from constants.
fn adds_lengths(action: &Action) -> bool {
    matches!(action, Action::Set { value, .. } | Action::Adjust { amount: value, .. } if value.unstored().field().is_some_and(|field| field.constant.is_some()))
}

fn is_blank(value: &Expr) -> bool {
    matches!(value, Expr::Literal(Literal::Spaces | Literal::LowValues))
}

fn is_index(words: &str) -> bool {
    matches!(words.trim_end_matches(|last: char| last == ' ' || last.is_ascii_digit()), "index" | "subscript")
}

fn is_step(action: &Action) -> bool {
    matches!(action, Action::Set { value: Expr::Literal(_), .. } | Action::Adjust { amount: Expr::Literal(_), .. })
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
fn clock_fields(symbols: &Symbols) -> StorageSet {
    let Some(uses) = &symbols.uses else { return StorageSet::default() };
    let mut clock = uses.clock.clone();
    for _ in 0..CLOCK_COPIES {
        let is_clock_only = |sources: &[Expr]| {
            sources.iter().any(|source| shows_clock(source, &clock))
                && sources.iter().all(|source| shows_clock(source, &clock))
        };
        let found = uses.sources.iter().filter(|(_, sources)| is_clock_only(sources));
        let storages = found.map(|(id, _)| symbols.data.items[*id as usize].storage);
        let working: StorageSet = storages.filter(|storage| !uses.exchanged.overlaps(*storage)).collect();
        clock.add_all(&working);
    }
    clock
}
