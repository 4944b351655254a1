//! A question's hits, best first.

use std::cmp::Reverse;
use std::ops::Bound;

use rustc_hash::FxHashMap;

use super::index::Index;
use super::terms::{SHORTEST_STEM, is_number, parts, term, terms, tokens, whole};

/// The weight of the words that a reviewer gave a rule.
const REWORDED: u8 = 6;
/// What has the question for its name stands before all else.
const NAMESAKE: u64 = 1 << 32;
/// So many digits of an id's hash name it, after its program and alone.
const LEAST_DIGITS: [usize; 2] = [4, 8];

#[derive(Debug, Default, PartialEq)]
pub struct Ranked {
    /// Places in the index.
    pub hits: Vec<u32>,
    /// No hit holds all the words.
    pub is_partial: bool,
}

type Weights = FxHashMap<u32, u8>;

struct Lookup<'a> {
    index: &'a Index,
    reworded: Vec<(u32, Vec<String>)>,
}

impl Lookup<'_> {
    fn holders(&self, start: &str, is_start: bool) -> Weights {
        let fits = |term: &str| if is_start { term.starts_with(start) } else { term == start };
        let stored = self.index.holders.range::<str, _>((Bound::Included(start), Bound::Unbounded));
        let stored = stored.take_while(|(term, _)| fits(term)).flat_map(|(_, holders)| holders).copied();
        let reworded = self.reworded.iter().filter(|(_, terms)| terms.iter().any(|term| fits(term)));
        let mut weights = Weights::default();
        for (place, weight) in stored.chain(reworded.map(|(place, _)| (*place, REWORDED))) {
            weights.entry(place).and_modify(|most| *most = weight.max(*most)).or_insert(weight);
        }
        weights
    }

    /// A token that nothing holds is taken for the start of a term, and then for its parts.
    fn add(&self, token: &str, wanted: &mut Vec<(String, Weights)>) {
        let Some(term) = term(token).filter(|term| wanted.iter().all(|(known, _)| known != term)) else { return };
        let mut weights = self.holders(&term, false);
        if weights.is_empty() && term.chars().count() >= SHORTEST_STEM && !is_number(&term) {
            weights = self.holders(&term, true);
        }
        match parts(token) {
            parts if weights.is_empty() && !parts.is_empty() => parts.iter().for_each(|part| self.add(part, wanted)),
            _ => wanted.push((term, weights)),
        }
    }
}

/// `question` is in lower case. A number is no id, unless it is as long as a whole hash.
fn is_named_by(id: &str, question: &str) -> bool {
    let id = id.to_lowercase();
    let hash = &id[id.rfind('-').map_or(0, |at| at + 1)..];
    let is_telling = question.len() >= LEAST_DIGITS[1] && (!is_number(question) || question == hash);
    id.starts_with(question) && question.len() >= id.len() - hash.len() + LEAST_DIGITS[0]
        || is_telling && hash.starts_with(question)
}

/// `ids` and `reworded` go by the places in the index. An id is found whatever `is_wanted` says.
pub fn rank<'a>(
    index: &Index,
    question: &str,
    ids: impl Iterator<Item = (u32, &'a str)>,
    reworded: &[(u32, &str)],
    is_wanted: impl Fn(u32) -> bool,
) -> Ranked {
    let lower = question.trim().to_lowercase();
    let named: Vec<u32> = ids.filter(|(_, id)| is_named_by(id, &lower)).map(|(place, _)| place).collect();
    if !named.is_empty() {
        return Ranked { hits: named, is_partial: false };
    }
    let lookup = Lookup { index, reworded: reworded.iter().map(|(place, words)| (*place, terms(words))).collect() };
    let mut wanted = Vec::new();
    tokens(question).iter().for_each(|token| lookup.add(token, &mut wanted));

    // For each entry: how many of the terms it holds, and their weights, a rare one's counting more.
    let mut found = FxHashMap::<u32, (usize, u64)>::default();
    for (_, weights) in &wanted {
        let rarity = u64::from((index.size / weights.len().max(1)).max(1).ilog2() + 1);
        for (place, weight) in weights {
            let (held, score) = found.entry(*place).or_default();
            (*held, *score) = (*held + 1, *score + rarity * u64::from(*weight));
        }
    }
    found.values_mut().for_each(|(held, score)| *score *= (*held as u64).pow(2));
    for (place, weight) in lookup.holders(&whole(question), false) {
        found.insert(place, (wanted.len(), NAMESAKE * u64::from(weight)));
    }
    found.retain(|place, _| is_wanted(*place));

    // A hit may lack one word in three, since a question has words of its own.
    let most = found.values().map(|(held, _)| *held).max().unwrap_or(wanted.len());
    let least = most.min(wanted.len() - wanted.len() / 3);
    let mut hits: Vec<u32> = found.iter().filter(|(_, (held, _))| *held >= least).map(|(place, _)| *place).collect();
    hits.sort_unstable_by_key(|place| (Reverse(found[place].1), *place));
    Ranked { hits, is_partial: most < wanted.len() }
}
