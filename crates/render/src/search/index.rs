//! Which entries hold which term, and with what weight.

use std::borrow::Borrow;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use shallflow_wording::phrases::printable;

use super::entries::{Entry, Reading};
use super::terms::{terms, tokens, whole};

const BASE: u32 = 26;
/// Prose of so many terms counts half.
const LONG_PROSE: usize = 16;

/// Entries by their places, in order, each with the term's weight there.
pub(super) type Holders = Vec<(u32, u8)>;

pub struct Index {
    pub(super) holders: BTreeMap<String, Holders>,
    pub(super) size: usize,
}

#[derive(Default)]
struct Builder<'a> {
    numbers: FxHashMap<String, usize>,
    holders: Vec<Holders>,
    /// The numbers of the terms of each run of characters between spaces. Most runs come again and again.
    known: FxHashMap<&'a str, Vec<usize>>,
}

impl<'a> Builder<'a> {
    fn number(&mut self, term: String) -> usize {
        *self.numbers.entry(term).or_insert_with(|| {
            self.holders.push(Vec::new());
            self.holders.len() - 1
        })
    }

    fn words(&mut self, text: &'a str) -> Vec<usize> {
        let mut all = Vec::new();
        for run in text.split_ascii_whitespace() {
            match self.known.get(run) {
                Some(numbers) => all.extend_from_slice(numbers),
                None => {
                    let numbers: Vec<usize> = terms(run).into_iter().map(|term| self.number(term)).collect();
                    all.extend_from_slice(&numbers);
                    self.known.insert(run, numbers);
                }
            }
        }
        all
    }

    fn add(&mut self, place: u32, (text, reading, mut weight): (&'a str, Reading, u8)) {
        let numbers = match reading {
            Reading::Words | Reading::Prose => self.words(text),
            Reading::Whole if tokens(text).is_empty() => Vec::new(),
            Reading::Whole => vec![self.number(whole(text))],
            Reading::Name => vec![self.number(printable(&text.to_lowercase()))],
            Reading::Cited(line) => vec![self.number(format!("@{}:{line}", printable(text)))],
        };
        if reading == Reading::Prose {
            weight = (usize::from(weight) * LONG_PROSE / (LONG_PROSE + numbers.len())).max(3) as u8;
        }
        for number in numbers {
            match self.holders[number].last_mut() {
                Some((last, most)) if *last == place => *most = weight.max(*most),
                _ => self.holders[number].push((place, weight)),
            }
        }
    }
}

impl Index {
    pub fn new<'a>(entries: impl IntoIterator<Item = impl Borrow<Entry<'a>>>) -> Self {
        let (mut builder, mut size) = (Builder::default(), 0);
        for entry in entries {
            entry.borrow().texts.iter().for_each(|text| builder.add(size as u32, *text));
            size += 1;
        }
        let Builder { numbers, mut holders, .. } = builder;
        let holders = numbers.into_iter().map(|(term, number)| (term, std::mem::take(&mut holders[number])));
        Self { holders: holders.collect(), size }
    }

    /// For the page: a line for each term, with a tab and its holders. A holder is its distance from the one before,
    /// in base 26 from the lowest digit with a capital for the last, and then its weight as a capital.
    pub fn packed(&self) -> String {
        let mut text = String::new();
        for (term, holders) in &self.holders {
            text.extend(["\n", term, "\t"]);
            let mut last = 0;
            for &(place, weight) in holders {
                let mut gap = place - std::mem::replace(&mut last, place);
                while gap >= BASE {
                    text.push(char::from(b'a' + (gap % BASE) as u8));
                    gap /= BASE;
                }
                text.extend([b'A' + gap as u8, b'A' + weight - 1].map(char::from));
            }
        }
        text + "\n"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_gap_takes_more_letters() {
        let holders = [("fee".to_owned(), vec![(0, 1), (2, 26), (28, 3), (28 + 26 * 26 + 2, 1)])].into();
        assert_eq!(Index { holders, size: 800 }.packed(), "\nfee\tAACZaBCcaBA\n");
    }
}
