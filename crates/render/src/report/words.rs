//! Which of a shard's rules hold which word, so that a search loads only the shards that it shows.

use rustc_hash::FxHashMap;

use crate::outline::File;

const BASE: usize = 26;

/// The gaps between the numbers of the rules that hold a word, counted from 1. Each is written in base 26, lowest
/// digit first, in small letters but for its last digit.
#[derive(Default)]
struct Holders {
    last: usize,
    gaps: String,
}

impl Holders {
    fn add(&mut self, rule: usize) {
        let mut gap = rule - std::mem::replace(&mut self.last, rule);
        while gap > 0 {
            let zero = if gap < BASE { b'A' } else { b'a' };
            self.gaps.push(char::from(zero + (gap % BASE) as u8));
            gap /= BASE;
        }
    }
}

/// The words in lower case, and the holders of each, as two lists with spaces between their items.
pub fn index(files: &[File]) -> [String; 2] {
    let mut words = FxHashMap::<&str, Holders>::default();
    for (number, rule) in (1..).zip(files.iter().flat_map(|file| &file.requirements)) {
        let own = [&rule.id, &rule.statement, &rule.title, &rule.symbol, &rule.program, &rule.file_path];
        for word in own.into_iter().chain(&rule.preconditions).flat_map(|text| text.split_ascii_whitespace()) {
            words.entry(word).or_default().add(number);
        }
    }
    let mut words: Vec<(&str, &str)> = words.iter().map(|(word, holders)| (*word, &*holders.gaps)).collect();
    words.sort_unstable();
    let (words, holders): (Vec<&str>, Vec<&str>) = words.into_iter().unzip();
    [words.join(" ").to_lowercase(), holders.join(" ")]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_is_listed_once_and_a_wide_gap_takes_more_letters() {
        let mut holders = Holders::default();
        [1, 1, 3, 29, 29 + 26 * 26 + 2].into_iter().for_each(|rule| holders.add(rule));
        assert_eq!(holders.gaps, "BCaBcaB");
    }
}
