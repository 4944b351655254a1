//! Which old rule has become which new one. A rule's id changes with the rule, so the words decide.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use shallflow_wording::phrases::split_statement;

use super::Stated;
use super::words::{is_value, tokens};

/// The least likeness of one rule before and after an edit. The same condition, or the same outcome, reaches it.
const LIKENESS_IN_A_PROCEDURE: f64 = 0.5;
/// Across procedures a chance likeness is more likely, so more is asked.
const LIKENESS_IN_A_PROGRAM: f64 = 0.8;
/// Past this many pairs in one group, rules are paired only when they differ in nothing but values.
const MOST_PAIRS: usize = 250_000;
const FILLERS: [&str; 9] = ["the", "a", "an", "is", "to", "of", "and", "When", "than"];

type IsAllowed<'a> = &'a dyn Fn(usize, &Stated) -> bool;

/// For each new rule, the index of the old rule that it was. `is_allowed` can veto a pair.
pub fn pair(old: &[Stated], new: &[Stated], is_allowed: IsAllowed) -> Vec<Option<usize>> {
    let mut pairing =
        Pairing { old, new, is_allowed, partners: vec![None; new.len()], is_taken: vec![false; old.len()] };
    pairing.in_order(|rule| &rule.id);
    // A glossary moves the id of a rule that names a step or a file. With no meaning, the id keeps rules apart.
    pairing.in_order(|rule| (&rule.file_path, &rule.symbol, rule.meaning.as_ref().ok_or(&rule.id)));
    pairing.in_order(|rule| (&rule.program, &rule.statement, &rule.preconditions));
    pairing.in_order(|rule| (&rule.file_path, &rule.statement, &rule.preconditions));
    pairing.by_likeness(|rule| (&rule.file_path, &rule.symbol), LIKENESS_IN_A_PROCEDURE);
    pairing.in_order(|rule| (&rule.file_path, &rule.symbol, shape(&rule.statement)));
    // A new picture can add a long remark to both the test and the outcome.
    pairing.by_likeness(|rule| (&rule.file_path, &rule.symbol, without_remarks(&rule.statement)), 0.0);
    pairing.by_likeness(|rule| &rule.program, LIKENESS_IN_A_PROGRAM);
    pairing.partners
}

/// Whether one statement could be taken for an edit of the other.
pub fn are_alike(left: &str, right: &str) -> bool {
    Words::new(left).likeness(&Words::new(right)) >= LIKENESS_IN_A_PROCEDURE
}

struct Pairing<'a> {
    old: &'a [Stated],
    new: &'a [Stated],
    is_allowed: IsAllowed<'a>,
    partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl<'a> Pairing<'a> {
    /// The old and the new rules that are still single, grouped by a key.
    fn groups<K: Hash + Eq>(&self, key: impl Fn(&'a Stated) -> K) -> Vec<(Vec<usize>, Vec<usize>)> {
        let mut groups = FxHashMap::<K, (Vec<usize>, Vec<usize>)>::default();
        for index in (0..self.old.len()).filter(|&index| !self.is_taken[index]) {
            groups.entry(key(&self.old[index])).or_default().0.push(index);
        }
        if groups.is_empty() {
            return Vec::new();
        }
        for index in (0..self.new.len()).filter(|&index| self.partners[index].is_none()) {
            if let Some(group) = groups.get_mut(&key(&self.new[index])) {
                group.1.push(index);
            }
        }
        groups.into_values().filter(|(_, new)| !new.is_empty()).collect()
    }

    fn join(&mut self, old: usize, new: usize) {
        if !self.is_taken[old] && self.partners[new].is_none() && (self.is_allowed)(old, &self.new[new]) {
            self.is_taken[old] = true;
            self.partners[new] = Some(old);
        }
    }

    fn in_order<K: Hash + Eq>(&mut self, key: impl Fn(&'a Stated) -> K) {
        for (old, new) in self.groups(key) {
            old.into_iter().zip(new).for_each(|(old, new)| self.join(old, new));
        }
    }

    fn by_likeness<K: Hash + Eq>(&mut self, key: impl Fn(&'a Stated) -> K, least: f64) {
        for (old, new) in self.groups(key).into_iter().filter(|(old, new)| old.len() * new.len() <= MOST_PAIRS) {
            let new_words: Vec<Words> = new.iter().map(|&index| Words::new(&self.new[index].statement)).collect();
            let mut candidates = Vec::new();
            for (old_rank, &old) in old.iter().enumerate() {
                let old_words = Words::new(&self.old[old].statement);
                for (new_rank, (&new, words)) in new.iter().zip(&new_words).enumerate() {
                    let likeness = old_words.likeness(words);
                    if likeness >= least {
                        let has_moved = self.old[old].preconditions != self.new[new].preconditions;
                        candidates.push((likeness, (has_moved, old_rank.abs_diff(new_rank), old, new)));
                    }
                }
            }
            candidates.sort_by(|left, right| right.0.total_cmp(&left.0).then(left.1.cmp(&right.1)));
            candidates.into_iter().for_each(|(_, (_, _, old, new))| self.join(old, new));
        }
    }
}

/// A statement without its values.
fn shape(statement: &str) -> Vec<&str> {
    tokens(statement).into_iter().filter(|token| !is_value(token)).collect()
}

/// The words of a statement that stand in no brackets.
fn without_remarks(statement: &str) -> Vec<&str> {
    let mut depth = 0usize;
    let outside = statement.split_inclusive(['(', ')']).filter(|part| {
        let is_outside = depth == 0;
        depth = (depth + usize::from(part.ends_with('('))).saturating_sub(usize::from(part.ends_with(')')));
        is_outside
    });
    outside.flat_map(tokens).filter(|token| token.contains(char::is_alphanumeric)).collect()
}

/// The telling words of a statement, sorted.
struct Words<'a> {
    condition: Vec<&'a str>,
    outcome: Vec<&'a str>,
}

impl<'a> Words<'a> {
    fn new(statement: &'a str) -> Self {
        let sorted = |text: &'a str| {
            let mut words = tokens(text);
            words.retain(|word| word.contains(char::is_alphanumeric) && !FILLERS.contains(word));
            words.sort_unstable();
            words
        };
        let (condition, outcome) = split_statement(statement).unwrap_or(("", statement));
        Self { condition: sorted(condition), outcome: sorted(outcome) }
    }

    /// From 0 to 1.
    fn likeness(&self, other: &Self) -> f64 {
        let outcome = overlap(&self.outcome, &other.outcome);
        if self.condition.is_empty() && other.condition.is_empty() {
            return outcome;
        }
        f64::midpoint(overlap(&self.condition, &other.condition), outcome)
    }
}

/// Dice's coefficient of two sorted lists.
fn overlap(left: &[&str], right: &[&str]) -> f64 {
    let mut others = right.iter().peekable();
    let is_shared = |word: &&&str| {
        while others.next_if(|other| other < word).is_some() {}
        others.next_if_eq(word).is_some()
    };
    2.0 * left.iter().filter(is_shared).count() as f64 / (left.len() + right.len()).max(1) as f64
}
