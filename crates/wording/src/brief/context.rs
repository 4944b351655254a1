//! What goes without saying within one program: the name of its only screen, and the codes of its own flags.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_model::{
    Action, Cobol, Common, Cond, Expr, Field, Literal, Phrase, Repeat, ResourceKind, Role, Rule, State, StorageSet,
    Text, Transfer,
};

use super::{alike, deeds, lists};
use crate::action::to_tell;
use crate::condition::{in_brief, named_values};
use crate::value::{definite, literal, value};

const THE_SCREEN: &str = "screen";

#[derive(Default)]
pub struct Context {
    /// By id, the working fields that are only ever set and tested by their 88-levels, with those.
    flags: FxHashMap<u32, Vec<Arc<State>>>,
    only_screen: Option<Text>,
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

impl Context {
    /// From all the rules of a program, plumbing too, and the tests that its steps show.
    pub fn new<'a>(rules: impl Iterator<Item = &'a Rule>, tests: impl Iterator<Item = &'a Cond>) -> Self {
        let (mut uses, mut screens) = (Uses::default(), FxHashSet::default());
        tests.for_each(|test| uses.test(test));
        for rule in rules {
            rule.repeats.iter().filter_map(Repeat::end).chain([&rule.when]).for_each(|test| uses.test(test));
            for action in &rule.actions {
                uses.action(action);
                if let Action::Transfer(transfer) = action {
                    screens.extend((transfer.resource.kind == ResourceKind::Map).then_some(&transfer.resource.words));
                }
            }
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
        let only_screen = screens.iter().next().filter(|_| screens.len() == 1).copied().cloned();
        let flags = candidates.into_iter().filter(is_private).map(|(field, states)| (field.id, states));
        Self { flags: flags.collect(), only_screen }
    }

    /// A condition in lower case, with formulas in symbols and long lists of values by their names.
    pub fn clause(&self, condition: &Cond) -> String {
        in_brief(&self.test(condition))
    }

    /// The one thing that a condition tests, and what it asks of it.
    pub fn subject_and_predicate(&self, condition: &Cond) -> Option<(String, String)> {
        let mut subjects = Vec::new();
        condition.visit_tests(&mut |test| {
            subjects.push(match test {
                Cond::Compare { left: subject, .. } | Cond::InState { subject, .. } => Some(subject),
                _ => None,
            })
        });
        subjects.dedup();
        let [Some(subject)] = subjects[..] else { return None };
        let subject = super::value(subject);
        let predicate = self.clause(condition).strip_prefix(&format!("{subject} is "))?.to_owned();
        (!predicate.contains(&subject) && !predicate.contains(" is ")).then_some((subject, predicate))
    }

    pub fn repetition(&self, repeat: &Repeat) -> String {
        crate::repetition_with(repeat, |end| self.clause(end))
    }

    /// Some of a rule's actions, a clause for each.
    pub fn deeds(&self, rule: &Rule, actions: Range<usize>) -> Vec<String> {
        with_reserve(rule, deeds::clauses(&self.actions(rule, actions), crate::action::deeds))
    }

    /// The same, joined into lines.
    pub fn lines(&self, rule: &Rule, actions: Range<usize>) -> Vec<String> {
        deeds::packed(with_reserve(rule, deeds::clauses(&self.actions(rule, actions), lists::with_assignments_listed)))
    }

    /// For the many copies that take what was typed into working fields.
    pub fn taking_in(&self, targets: &[&Field]) -> Option<String> {
        const FEWEST: usize = 4;
        let [first, .., last] = targets else { return None };
        let ends = [first, last].map(|field| definite(&field.words));
        (targets.len() >= FEWEST)
            .then(|| format!("take {} values from the screen's fields, from {} to {}", targets.len(), ends[0], ends[1]))
    }

    /// The first values that definitions give, as one clause.
    pub fn starts(&self, starts: &[&(Expr, Literal)]) -> Option<String> {
        let start = |(field, first): &&(Expr, Literal)| {
            let states = field.field().and_then(|field| self.flags.get(&field.id));
            let state = states.into_iter().flatten().find(|state| state.values[0].0 == *first);
            (value(field), state.map_or_else(|| literal(first), |state| named_values(own_words(state), "")))
        };
        let told = Vec::from_iter(starts.iter().map(start).map(|(field, first)| lists::equation(&field, &first)));
        (!told.is_empty()).then(|| format!("start, on first entry, with {}", told.join(", ")))
    }

    fn actions(&self, rule: &Rule, actions: Range<usize>) -> Vec<Action> {
        to_tell(rule)[actions].iter().map(|action| self.action(action)).collect()
    }

    fn state(&self, subject: &Expr, state: &Arc<State>) -> Arc<State> {
        let is_private = matches!(subject, Expr::Field(field) if self.flags.contains_key(&field.id));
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

    fn test(&self, test: &Cond) -> Cond {
        match test {
            Cond::All(parts) => Cond::All(self.tests(parts, "each")),
            Cond::Any(parts) => Cond::Any(self.tests(parts, "any")),
            Cond::Earlier(inner) => Cond::Earlier(self.test(inner).into()),
            Cond::InState { subject, state, holds } => {
                Cond::InState { subject: subject.clone(), state: self.state(subject, state), holds: *holds }
            }
            Cond::Compare { left, relation, right } => Cond::compare(left.clone(), *relation, unnamed(right, left)),
            other => other.clone(),
        }
    }

    fn tests(&self, parts: &[Cond], quantity: &str) -> Vec<Cond> {
        alike::folded(with_pronouns(parts.iter().map(|part| self.test(part)).collect()), quantity)
    }

    fn action(&self, action: &Action) -> Action {
        match action {
            Action::Mark { target, state } => Action::Mark { target: target.clone(), state: self.state(target, state) },
            Action::Set { target, value } if target.field().is_some_and(|field| field.role == Role::Message) => {
                Action::Set { target: target.clone(), value: untrimmed(value) }
            }
            Action::Set { target, value } => {
                Action::Set { target: self.on_screen(target.clone()), value: self.on_screen(unnamed(value, target)) }
            }
            Action::Transfer(transfer) if self.only_screen.as_ref() == Some(&transfer.resource.words) => {
                let mut transfer = Transfer::clone(transfer);
                transfer.resource.words = THE_SCREEN.into();
                Action::Transfer(transfer.into())
            }
            Action::Transfer(transfer)
                if let Some(content) = &transfer.content
                    && content.is(Common::AllOf)
                    && content.operands.len() >= lists::FEWEST =>
            {
                let content = Some(lists::columns(content, &transfer.resource.words));
                Action::Transfer(Transfer { content, ..Transfer::clone(transfer) }.into())
            }
            other => other.clone(),
        }
    }

    fn on_screen(&self, value: Expr) -> Expr {
        match &value {
            Expr::Field(field) if self.only_screen.as_ref() == Some(&field.record) => {
                Expr::Field(Field { record: THE_SCREEN.into(), ..Field::clone(field) }.into())
            }
            Expr::Stored { value, digits, rounded } => {
                Expr::Stored { value: self.on_screen(Expr::clone(value)).into(), digits: *digits, rounded: *rounded }
            }
            _ => value,
        }
    }
}

/// Says beside a rule's message that it may never be seen.
fn with_reserve(rule: &Rule, mut clauses: Vec<String>) -> Vec<String> {
    let last = clauses.iter_mut().rfind(|clause| clause.starts_with("report "));
    last.into_iter().for_each(|clause| clause.push_str(crate::reserve(rule)));
    clauses
}

/// Tests in a row on pieces of one field name it once.
fn with_pronouns(mut tests: Vec<Cond>) -> Vec<Cond> {
    let mut last: Option<(Expr, Expr)> = None;
    for test in &mut tests {
        let subject = match test {
            Cond::Compare { left, right, .. } if right.literal().is_some() => Some(left),
            Cond::Phrase { test, .. } if test.operands.len() == 1 => Arc::make_mut(&mut test.operands).first_mut(),
            _ => None,
        };
        let Some(subject) = subject.filter(|subject| matches!(subject, Expr::Slice(_))) else {
            last = None;
            continue;
        };
        let own = subject.clone();
        match (&last, &own) {
            // The same piece again is told together with the test before.
            (Some((before, told)), _) if *before == own => *subject = told.clone(),
            (Some((Expr::Slice(before), _)), Expr::Slice(piece)) if before.0 == piece.0 => {
                *subject = Expr::Slice((Expr::name("", "it"), piece.1.clone(), piece.2.clone()).into());
            }
            _ => {}
        }
        last = Some((own, subject.clone()));
    }
    tests
}

/// A constant text needs no name where it is a code, or only repeats that of the field beside it as "this program" does.
fn unnamed(constant: &Expr, beside: &Expr) -> Expr {
    let (Expr::Field(own), Some(other)) = (constant, beside.field()) else { return constant.clone() };
    let is_said = |word: &str| {
        matches!(word, "this" | "working" | "name")
            || !word.contains(char::is_lowercase) && word.len() > 4
            || other.words.split(' ').any(|theirs| theirs == word)
    };
    match &own.constant {
        Some(text @ Literal::Text(_)) if own.words.split(' ').all(is_said) => Expr::Literal(text.clone()),
        _ => constant.clone(),
    }
}

/// Nobody expects a name in a message to be padded.
fn untrimmed(message: &Expr) -> Expr {
    let Expr::Concat(parts) = message else { return message.clone() };
    let bare = |part: &Expr| match part.as_form(Cobol::Function) {
        Some(call @ Phrase { operands, .. }) if call.name(0) == Some("TRIM") && operands.len() == 2 => {
            operands[1].clone()
        }
        _ => part.clone(),
    };
    Expr::Concat(parts.iter().map(bare).collect())
}
