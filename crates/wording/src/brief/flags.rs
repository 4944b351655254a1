//! The working fields that are only ever set and tested by their 88-levels, and whose codes nobody needs to know.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_model::{Action, Cond, Expr, Field, Literal, Repeat, Role, Rule, State, StorageSet, Text};

#[derive(Default)]
pub struct Flags {
    /// By id, with their states.
    private: FxHashMap<u32, Vec<Arc<State>>>,
    /// Those of them that no step tests.
    idle: FxHashSet<u32>,
}

#[derive(Default)]
struct Uses<'a> {
    by_state: FxHashMap<u32, (&'a Field, Vec<Arc<State>>)>,
    /// All that is used by its value.
    plainly: StorageSet,
}

impl<'a> Uses<'a> {
    fn value(&mut self, value: &Expr) {
        value.visit(&mut |part| {
            if let Expr::Field(field) = part {
                self.plainly.insert(field.storage);
            }
        });
    }

    fn state(&mut self, subject: &'a Expr, state: &Arc<State>) {
        let Expr::Field(field) = subject else { return self.value(subject) };
        let states = &mut self.by_state.entry(field.id).or_insert((field, Vec::new())).1;
        // Past this many it is a code, whose values matter.
        if states.len() <= MOST_STATES && !states.contains(state) {
            states.push(state.clone());
        }
    }

    fn test(&mut self, test: &'a Cond) {
        test.visit_tests(&mut |single| match single {
            Cond::InState { subject, state, .. } => self.state(subject, state),
            other => other.visit_values(&mut |value| self.value(value)),
        });
    }

    fn action(&mut self, action: &'a Action) {
        match action {
            Action::Mark { target, state } => self.state(target, state),
            Action::Clear(_) => {}
            Action::Set { value: Expr::Literal(new), .. } if is_nothing(new) => {}
            other => other.target().into_iter().chain(other.operands()).for_each(|value| self.value(value)),
        }
    }
}

const MOST_STATES: usize = 6;

/// What a field may hold because it was cleared, or never set.
fn is_nothing(value: &Literal) -> bool {
    match value {
        Literal::Number(digits) => digits.bytes().all(|digit| matches!(digit, b'0' | b'.')),
        Literal::Text(text) => text.trim().is_empty(),
        other => matches!(other, Literal::Spaces | Literal::LowValues),
    }
}

/// A state that is named as its flag is says that the flag is true.
fn own_words(state: &State) -> &str {
    if state.words.is_empty() { "true" } else { &state.words }
}

/// Whether a code spells the words for it, as 'PFK03' does "PF key 03".
fn is_mnemonic(code: &str, words: &str) -> bool {
    const SHORTEST: usize = 3;
    let (code, words) = (code.to_lowercase(), words.to_lowercase());
    let mut rest = code.as_str();
    let mut takes = |word: &str| {
        let shared =
            rest.chars().zip(word.chars()).take_while(|(one, other)| one == other).map(|(one, _)| one.len_utf8());
        let taken: usize = shared.sum();
        rest = &rest[taken..];
        taken > 0
    };
    let is_spelled = words.split(' ').all(&mut takes) && rest.is_empty();
    is_spelled && code.len() >= SHORTEST && 3 * code.len() >= 2 * words.replace(' ', "").len()
}

/// Whether each has one value and a name of its own.
fn are_distinct(states: &[Arc<State>]) -> bool {
    let is_own = |(at, state): (usize, &Arc<State>)| {
        matches!(state.values[..], [(_, None)])
            && states[..at].iter().all(|other| own_words(other) != own_words(state) && other.values != state.values)
    };
    states.len() <= MOST_STATES && states.iter().enumerate().all(is_own)
}

impl Flags {
    pub fn new<'a>(rules: impl Iterator<Item = &'a Rule>, tests: impl Iterator<Item = &'a Cond>) -> Self {
        let mut uses = Uses::default();
        tests.for_each(|test| uses.test(test));
        for rule in rules {
            rule.repeats.iter().filter_map(Repeat::end).chain([&rule.when]).for_each(|test| uses.test(test));
            rule.actions.iter().for_each(|action| uses.action(action));
        }
        let mut candidates = Vec::from_iter(uses.by_state.into_values());
        candidates.sort_unstable_by_key(|(field, _)| (field.storage, field.id));
        let mut seen = StorageSet::default();
        for (field, _) in &candidates {
            if seen.overlaps(field.storage) {
                uses.plainly.insert(field.storage);
            }
            seen.insert(field.storage);
        }
        let is_private = |(field, states): &(&Field, Vec<Arc<State>>)| {
            matches!(field.role, Role::Working | Role::Scratch)
                && !uses.plainly.overlaps(field.storage)
                && are_distinct(states)
        };
        let private = candidates.into_iter().filter(is_private).map(|(field, states)| (field.id, states));
        Self { private: private.collect(), idle: FxHashSet::default() }
    }

    /// `told` are all the tests that the steps show.
    pub fn find_idle<'a>(&mut self, told: impl Iterator<Item = &'a Cond>) {
        self.idle = self.private.keys().copied().collect();
        told.for_each(|test| test.visit_values(&mut |value| _ = value.field().map(|flag| self.idle.remove(&flag.id))));
    }

    pub fn is_idle(&self, value: &Expr) -> bool {
        matches!(value, Expr::Field(flag) if self.idle.contains(&flag.id))
    }

    /// Whether some tests ask for every state that one flag is ever given.
    pub fn are_all_asked<'a>(&self, tests: impl Iterator<Item = &'a Cond>) -> bool {
        let (mut asked, mut is_plain) = (Vec::new(), true);
        for test in tests {
            match test {
                Cond::InState { subject: Expr::Field(flag), state, holds: true } => asked.push((flag.id, state)),
                _ => is_plain = false,
            }
        }
        let Some((flag, _)) = asked.first().filter(|_| is_plain) else { return false };
        self.private.get(flag).is_some_and(|states| states.iter().all(|state| asked.contains(&(*flag, state))))
    }

    /// The name of the state in which a value leaves a flag.
    pub fn name_of(&self, flag: &Expr, value: &Literal) -> Option<&str> {
        let states = self.private.get(&flag.field()?.id)?;
        states.iter().find(|state| state.values[0].0 == *value).map(|state| own_words(state))
    }

    /// A state with only its name or only its code, where the other says nothing.
    pub fn state(&self, subject: &Expr, state: &Arc<State>) -> Arc<State> {
        let is_private = matches!(subject, Expr::Field(field) if self.private.contains_key(&field.id));
        match &state.values[..] {
            [(Literal::Text(code), None)] if !is_private && is_mnemonic(code.trim(), &state.words) => {
                State { words: Text::default(), ..(**state).clone() }.into()
            }
            [(only, None)] if is_private && !is_nothing(only) => {
                State { values: Vec::new(), words: own_words(state).into(), ..(**state).clone() }.into()
            }
            _ => state.clone(),
        }
    }
}
