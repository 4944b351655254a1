//! The symbol map, applied to statements: it knows names, and they hold words.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use shallflow_wording::Glossary;

/// From an alias to its canonical name, both in words and in lower case.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Synonyms {
    canonical: FxHashMap<String, String>,
    longest: usize,
}

impl Synonyms {
    pub fn new(symbol_map: &BTreeMap<String, String>, glossary: &Glossary) -> Self {
        let words = |name: &str| glossary.words(name).to_lowercase();
        let pairs = symbol_map
            .iter()
            .flat_map(|(alias, name)| [(words(alias), words(name)), (alias.to_lowercase(), words(name))]);
        let canonical: FxHashMap<_, _> = pairs.filter(|(alias, name)| alias != name && !alias.is_empty()).collect();
        Self { longest: canonical.keys().map(String::len).max().unwrap_or_default(), canonical }
    }

    pub fn is_empty(&self) -> bool {
        self.canonical.is_empty()
    }

    /// Replaces whole words, the longest alias first, and leaves quoted literals alone.
    pub fn apply(&self, statement: &str) -> String {
        let (mut text, mut rest) = (String::new(), statement);
        while let Some(first) = rest.chars().next() {
            let after_first = &rest[first.len_utf8()..];
            let length = match first {
                '"' | '\'' if !text.ends_with(is_in_word) => after_first.find(first).map_or(1, |end| end + 2),
                _ if is_in_word(first) => match self.alias_at(rest) {
                    Some((length, name)) => {
                        text.push_str(name);
                        rest = &rest[length..];
                        continue;
                    }
                    None => rest.find(|character| !is_in_word(character)).unwrap_or(rest.len()),
                },
                _ => first.len_utf8(),
            };
            text.push_str(&rest[..length]);
            rest = &rest[length..];
        }
        text
    }

    fn alias_at(&self, text: &str) -> Option<(usize, &String)> {
        let is_word_end = |end: &usize| text.get(*end..).is_some_and(|after| !after.starts_with(is_in_word));
        let mut ends = (1..=self.longest.min(text.len())).rev().filter(is_word_end);
        ends.find_map(|end| Some((end, self.canonical.get(&text[..end].to_lowercase())?)))
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '-' | '_')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_names_outside_literals_are_replaced() {
        let map = BTreeMap::from([("BASKET-VALUE".to_owned(), "ORDER-TOTAL".to_owned())]);
        let synonyms = Synonyms::new(&map, &Glossary::load("").unwrap());
        assert_eq!(
            synonyms.apply("Add the buyer's basket value to BASKET-VALUE, not to 'basket value' or basket values."),
            "Add the buyer's order total to order total, not to 'basket value' or basket values."
        );
    }
}
