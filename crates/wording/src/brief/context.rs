//! What goes without saying within one program: the name of its only screen, its files' codes and those of its flags.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_model::{
    Action, Cobol, Common, Cond, Expr, Field, Literal, Named, Phrase, Repeat, Resource, ResourceKind, Role, Rule, Text,
    Transfer,
};

use super::emptiness::{self, Nulls};
use super::flags::Flags;
use super::members::Members;
use super::pronouns::with_pronouns;
use super::relays::Relays;
use super::{alike, deeds, lists};
use crate::action::{sides, to_tell};
use crate::condition::{in_brief, named_values};
use crate::value::{definite, literal, value};

const THE_SCREEN: &str = "screen";

#[derive(Default)]
pub struct Context {
    pub flags: Flags,
    relays: Relays,
    members: Members,
    nulls: Nulls,
    only_screen: Option<Text>,
    /// By the name of a file, its words without that name, unless another file has those too.
    files: FxHashMap<Text, Text>,
}

fn short_words(resources: &FxHashSet<&Resource>) -> FxHashMap<Text, Text> {
    let short = |resource: &Resource| {
        let code = format!(" ({})", resource.name.trim_end_matches("-FILE"));
        Text::from(resource.words.strip_suffix(&code).unwrap_or(&resource.words))
    };
    let (mut by_words, mut by_name) = (FxHashMap::<Text, usize>::default(), FxHashMap::<&Text, usize>::default());
    for resource in resources {
        *by_words.entry(short(resource)).or_default() += 1;
        *by_name.entry(&resource.name).or_default() += 1;
    }
    let is_own = |resource: &&&Resource| by_words[&short(resource)] == 1 && by_name[&resource.name] == 1;
    resources.iter().filter(is_own).map(|resource| (resource.name.clone(), short(resource))).collect()
}

impl Context {
    /// From all the rules of a program, plumbing too, and the tests of its outlines.
    pub fn new<'a>(rules: impl Iterator<Item = &'a Rule> + Clone, tests: &[&'a Cond]) -> Self {
        let used = rules.clone().flat_map(|rule| &rule.actions).filter_map(|action| match action {
            Action::Transfer(transfer) => Some(&transfer.resource),
            _ => None,
        });
        let screens: FxHashSet<_> =
            used.clone().filter(|it| it.kind == ResourceKind::Map).map(|it| &it.words).collect();
        let files =
            used.filter(|it| matches!(it.kind, ResourceKind::File | ResourceKind::CicsFile) && !it.name.is_empty());
        Self {
            relays: Relays::new(rules.clone(), tests.iter().copied()),
            nulls: Nulls::new(rules.clone()),
            members: Members::new(rules.clone()),
            flags: Flags::new(rules, tests.iter().copied()),
            only_screen: screens.iter().next().filter(|_| screens.len() == 1).copied().cloned(),
            files: short_words(&files.collect()),
        }
    }

    /// A condition in lower case, with formulas in symbols and long lists of values by their names.
    pub fn clause(&self, condition: &Cond) -> String {
        in_brief(&self.test(condition))
    }

    /// The same, right after a step that used a resource.
    pub fn clause_after(&self, condition: &Cond, used: &Resource) -> String {
        match condition {
            Cond::Outcome { subject, outcome, holds } if subject.name == used.name && !used.name.is_empty() => {
                crate::condition::outcome_of_that(*outcome, *holds).into()
            }
            other => self.clause(other),
        }
    }

    /// The one thing that a condition tests, and what it asks of it.
    pub fn subject_and_predicate(&self, condition: &Cond) -> Option<(String, String)> {
        let subject = super::value(condition.subject()?);
        let predicate = self.clause(condition).strip_prefix(&format!("{subject} is "))?.to_owned();
        (!predicate.contains(&subject) && !predicate.contains(" is ")).then_some((subject, predicate))
    }

    /// That of each part of an "and", if no two are about the same thing.
    pub fn questions(&self, condition: &Cond) -> Option<Vec<(String, String)>> {
        let parts = condition.clone().conjuncts();
        let runs = parts.chunk_by(|one, next| one.subject() == next.subject());
        let asked: Vec<_> =
            runs.map(|run| self.subject_and_predicate(&Cond::all(run.to_vec()))).collect::<Option<_>>()?;
        (asked.iter().map(|(subject, _)| subject).collect::<FxHashSet<_>>().len() == asked.len()).then_some(asked)
    }

    /// The targets and values of actions that only assign, and whose order does not matter.
    pub fn assignments(&self, rule: &Rule, actions: Range<usize>) -> Option<Vec<(String, String)>> {
        let (actions, mut written) = (self.actions(rule, actions), shallflow_model::StorageSet::default());
        let mut are_apart = true;
        for action in &actions {
            action.visit_values(&mut |value| are_apart &= value.field().is_none_or(|it| !written.overlaps(it.storage)));
            written.insert(action.target()?.field()?.storage);
        }
        actions.iter().map(sides).collect::<Option<_>>().filter(|_| are_apart)
    }

    pub fn repetition(&self, repeat: &Repeat) -> String {
        match repeat {
            Repeat::Until { end: end @ Cond::Outcome { .. }, at_least_once } => {
                crate::repetition(&Repeat::Until { end: self.test(end), at_least_once: *at_least_once })
            }
            other => crate::repetition_with(other, |end| self.clause(end)),
        }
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

    /// The first values that definitions give, as one clause. `lasts` when the fields keep theirs from call to call.
    pub fn starts(&self, starts: &[&(Expr, Literal)], lasts: bool) -> Option<String> {
        let start = |(field, first): &&(Expr, Literal)| {
            (
                value(field),
                self.flags.name_of(field, first).map_or_else(|| literal(first), |name| named_values(name, "")),
            )
        };
        let starts = starts.iter().filter(|(field, _)| !self.flags.is_idle(field));
        let told = Vec::from_iter(starts.map(start).map(|(field, first)| lists::equation(&field, &first)));
        let when = if lasts { ", on the first call," } else { "" };
        (!told.is_empty()).then(|| format!("start{when} with {}", told.join(", ")))
    }

    fn actions(&self, rule: &Rule, actions: Range<usize>) -> Vec<Action> {
        let all = to_tell(rule);
        let is_idle = |action: &Action| {
            passes_message(action) && action.target() != rule.when.subject()
                || self.relays.is_unread(action)
                || action.target().is_some_and(|it| self.flags.is_idle(it))
        };
        // A business rule needs some words to stand beside.
        let keeps_all = rule.plumbing.is_none() && all.iter().all(is_idle);
        let direct = self.relays.bypass(&all[actions]);
        direct.iter().filter(|action| keeps_all || !is_idle(action)).map(|action| self.action(action)).collect()
    }

    fn test(&self, test: &Cond) -> Cond {
        match test {
            Cond::All(parts) => Cond::All(self.tests(parts, "each")),
            Cond::Any(parts) => Cond::Any(self.tests(parts, "any")),
            Cond::Earlier(inner) => Cond::Earlier(self.test(inner).into()),
            Cond::InState { subject, state, holds } => {
                Cond::InState { subject: subject.clone(), state: self.flags.state(subject, state), holds: *holds }
            }
            _ if let Some(plain) = self.nulls.test(test).or_else(|| emptiness::of_trimmed(test)) => plain,
            Cond::Compare { left, relation, right } => Cond::compare(left.clone(), *relation, unnamed(right, left)),
            Cond::Outcome { subject, outcome, holds } if let Some(words) = self.files.get(&subject.name) => {
                Cond::Outcome {
                    subject: Named::new(subject.name.clone(), words.clone()),
                    outcome: *outcome,
                    holds: *holds,
                }
            }
            other => other.clone(),
        }
    }

    fn tests(&self, parts: &[Cond], quantity: &str) -> Vec<Cond> {
        let tests = emptiness::with_lengths_joined(parts.iter().map(|part| self.test(part)).collect());
        alike::folded(with_pronouns(tests), quantity)
    }

    fn action(&self, action: &Action) -> Action {
        match action {
            Action::Mark { target, state } => {
                Action::Mark { target: target.clone(), state: self.flags.state(target, state) }
            }
            Action::Clear(group) if let Some(listed) = self.members.named_with(group) => Action::Clear(listed),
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
            Action::Transfer(transfer) if let Some(words) = self.files.get(&transfer.resource.name) => {
                let resource = Resource { words: words.clone(), ..transfer.resource.clone() };
                Action::Transfer(Transfer { resource, ..Transfer::clone(transfer) }.into())
            }
            Action::Transfer(transfer)
                if let Some(content) = &transfer.content
                    && content.is(Common::AllOf) =>
            {
                let content = Some(match self.nulls.columns(content) {
                    many if many.operands.len() > lists::FEWEST => lists::columns(&many, &transfer.resource.words),
                    few => few,
                });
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

/// What was reported is shown in the end, through whichever fields it goes.
fn passes_message(action: &Action) -> bool {
    let is_message =
        |value: &Expr| matches!(value, Expr::Field(it) if it.role == Role::Message && it.constant.is_none());
    matches!(action, Action::Set { target, value } if is_message(target) && is_message(value))
}

/// Says beside a rule's message that it may never be seen.
fn with_reserve(rule: &Rule, mut clauses: Vec<String>) -> Vec<String> {
    let last = clauses.iter_mut().rfind(|clause| clause.starts_with("report "));
    last.into_iter().for_each(|clause| clause.push_str(crate::reserve(rule)));
    clauses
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
