//! What the order of rules means: turns within a loop, and messages that replace one another.

use shallflow_model::{Action, Expr, Literal, Role, Storage, StorageSet, variable_storage};

use super::draft::{Draft, Weight};
use super::guard::{Guard, Guards};

/// Older messages than these are no longer followed, which keeps the work linear.
const MAX_UNREAD: usize = 32;

/// Marks the rules of one loop's body that work on the data of an earlier one.
pub fn note_turns(drafts: &mut [Draft], guards: &mut Guards) {
    let (mut read, mut written) = (StorageSet::default(), StorageSet::default());
    let mut previous: Option<(Guard, bool)> = None;
    for draft in drafts.iter_mut().filter(|draft| draft.is_business()) {
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        draft.rule.when.visit_values(&mut |value| reads.extend(variable_storage(value)));
        for (action, _) in draft.steps.iter().filter(|(_, weight)| !matches!(weight, Weight::Hidden(_))) {
            writes.extend(action.target().and_then(Expr::field).map(|field| field.storage));
            for operand in action.operands() {
                operand.visit(&mut |value| reads.extend(variable_storage(value)));
            }
        }
        let shares_data = reads.iter().chain(&writes).any(|storage| written.overlaps(*storage))
            || writes.iter().any(|storage| read.overlaps(*storage));
        let is_later = match previous {
            // The arms of one decision take the same turn.
            Some((guard, is_later)) if guards.and(guard, draft.guard) == Guard::NEVER => is_later,
            _ => shares_data,
        };
        draft.rule.sequence.is_later_in_pass |= is_later;
        previous = Some((draft.guard, is_later));
        reads.into_iter().for_each(|storage| read.insert(storage));
        writes.into_iter().for_each(|storage| written.insert(storage));
    }
}

/// A routine, and one of its drafts.
pub type DraftId = (u32, usize);

#[derive(Clone)]
struct Unread {
    field: Storage,
    draft: DraftId,
    guard: Guard,
    /// All that its rule tests and sets. A later test of any of it may be what keeps the message.
    marks: StorageSet,
}

/// The message fields of one routine.
#[derive(Clone, Default)]
pub struct Messages {
    unread: Vec<Unread>,
    /// All that the routine may have looked at so far.
    seen: StorageSet,
    /// The fields that it gives a fixed value on some paths. A test of one may be a test of whether a message was set.
    flags: StorageSet,
    /// Each field that it puts a message in, with what it had looked at before it first did.
    set: Vec<(Storage, StorageSet)>,
}

/// The field in which an action puts a fixed or composed text for a person.
pub fn message_field(action: &Action) -> Option<Storage> {
    let is_text = |text: &Literal| matches!(text, Literal::Text(text) if text.trim().len() > 3);
    let (field, is_message) = match action {
        Action::Set { target: Expr::Field(field), value: Expr::Concat(parts) } => {
            (field, parts.iter().filter_map(Expr::literal).any(is_text))
        }
        Action::Set { target: Expr::Field(field), value } => (field, value.literal().is_some_and(is_text)),
        Action::Mark { target: Expr::Field(field), state } => {
            (field, state.values.first().is_some_and(|(value, _)| is_text(value)))
        }
        _ => return None,
    };
    (is_message && field.role == Role::Message).then_some(field.storage)
}

impl Messages {
    pub fn note_read(&mut self, storage: Storage) {
        self.seen.insert(storage);
        let is_flag = self.flags.overlaps(storage);
        self.unread.retain(|unread| !is_flag && !unread.marks.overlaps(storage));
    }

    pub fn note_flag(&mut self, storage: Storage) {
        self.flags.insert(storage);
    }

    /// `draft` sets another field.
    pub fn note_mark(&mut self, draft: DraftId, storage: Storage) {
        self.unread.iter_mut().filter(|unread| unread.draft == draft).for_each(|unread| unread.marks.insert(storage));
    }

    /// Returns the drafts whose message this one can replace.
    pub fn note_message(
        &mut self,
        field: Storage,
        (id, draft): (DraftId, &Draft),
        guard: Guard,
        guards: &mut Guards,
    ) -> Vec<DraftId> {
        self.unread.retain(|unread| unread.draft != id || unread.field != field);
        let replaced = self.replace(field, &StorageSet::default(), guard, guards);
        let targets = draft.steps.iter().filter_map(|(action, _)| action.target().and_then(Expr::field));
        let mut marks: StorageSet = targets.map(|field| field.storage).collect();
        draft
            .rule
            .when
            .visit_values(&mut |value| variable_storage(value).into_iter().for_each(|read| marks.insert(read)));
        self.add(Unread { field, draft: id, guard, marks });
        replaced
    }

    /// Takes in a routine that is performed on the paths of `guard`, and returns the drafts whose message it can replace.
    pub fn note_call(&mut self, callee: &Self, guard: Guard, guards: &mut Guards) -> Vec<DraftId> {
        let replaced = callee.set.iter().flat_map(|(field, seen)| self.replace(*field, seen, guard, guards)).collect();
        let tests_flag = callee.seen.meets(&self.flags);
        self.unread.retain(|unread| !tests_flag && !callee.seen.meets(&unread.marks));
        self.flags.add_all(&callee.flags);
        self.seen.add_all(&callee.seen);
        callee.unread.iter().for_each(|unread| self.add(Unread { guard, ..unread.clone() }));
        replaced
    }

    /// Forgets the messages of paths that do not come back to a caller.
    pub fn keep_within(&mut self, returning: Guard, guards: &mut Guards) {
        self.unread.retain(|unread| guards.and(unread.guard, returning) != Guard::NEVER);
    }

    fn replace(&mut self, field: Storage, seen: &StorageSet, guard: Guard, guards: &mut Guards) -> Vec<DraftId> {
        if self.set.len() < MAX_UNREAD && self.set.iter().all(|(other, _)| *other != field) {
            let mut before = self.seen.clone();
            before.add_all(seen);
            self.set.push((field, before));
        }
        if self.flags.meets(seen) {
            return Vec::new();
        }
        let is_replaced = |unread: &mut Unread| {
            unread.field == field && !seen.meets(&unread.marks) && guards.and(unread.guard, guard) != Guard::NEVER
        };
        self.unread.extract_if(.., is_replaced).map(|unread| unread.draft).collect()
    }

    fn add(&mut self, unread: Unread) {
        if self.unread.len() == MAX_UNREAD {
            self.unread.remove(0);
        }
        self.unread.push(unread);
    }
}
