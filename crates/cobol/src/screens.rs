//! The words for the fields of a symbolic map.

use shallflow_model::{Expr, Role, Text};

use super::map_fields::{self, MapField};
use super::naming::{Namer, Naming, Words, is_message};

/// What a label says to the user rather than of the field.
const PROMPTS: [&str; 10] = ["please", "enter", "select", "type", "your", "the", "an", "is", "Y", "N"];

impl Namer<'_, '_> {
    /// A field of a map, one of its attributes, or the record that holds them.
    pub fn screen_field(&self, id: u32) -> Option<Naming> {
        let record = self.data.record(id);
        if record == id {
            let words = format!("{} screen", map_fields::map_in(self.data, self.uses, record)?).into();
            return Some(Naming { words, is_on_screen: true, ..Naming::default() });
        }
        let (map, field) = self.map_field(id)?;
        let own = self.field_words(&map, &field);
        let holds_message = self.messages.contains(&id) || is_message(own.words.trim_end_matches(" field"));
        let Words { words, unknown, guess, .. } = self.renamed(id, &field.stem, own);
        let words = words.strip_suffix(" field").unwrap_or(&words);
        let (words, role) = match field.attribute {
            Some(attribute) => (format!("{attribute} of the {words} field"), Role::ScreenAttribute),
            None if holds_message => (format!("{words} field"), Role::Message),
            None => (format!("{words} field"), Role::Data),
        };
        let record = format!("{map} screen").into();
        Some(Naming { words: words.into(), record, role, unknown, guess, prefix: None, is_on_screen: true })
    }

    /// With the name of its map.
    pub fn map_field(&self, id: u32) -> Option<(Text, MapField)> {
        let map = map_fields::map_in(self.data, self.uses, self.data.record(id))?;
        Some((map, map_fields::field(self.data, id)?))
    }

    pub fn is_on_screen(&self, id: u32) -> bool {
        self.map_field(id).is_some()
    }

    /// Its label, else its name, and if that says nothing, the name of the field that it is copied to or from.
    fn field_words(&self, map: &str, MapField { stem, texts, .. }: &MapField) -> Words {
        let own = Words::from(&*self.read(stem));
        // One label stands over a whole column, so numbered fields keep their own names.
        let is_numbered = stem.ends_with(|last: char| last.is_ascii_digit()) && own.unknown.is_empty();
        if self.context.glossary.defines(stem) || is_message(&own.words) || is_numbered {
            return own;
        }
        // A label that has nothing in common with a clear name is that of something else, and so is one for two things.
        let is_clear = own.unknown.is_empty() && own.guess.is_none() && own.words.contains(' ');
        let is_shared =
            |word: &str| own.words.split(' ').any(|it| it.trim_end_matches('s') == word.trim_end_matches('s'));
        let is_own = |label: &String| !is_clear || !label.contains(" and ") && label.split(' ').any(is_shared);
        let guessed = |words, guess: &str| Words { words, guess: Some(guess.into()), ..Words::default() };
        if let Some(label) = self.label(map, stem, texts).filter(is_own) {
            return guessed(label, "its label on the screen");
        }
        if own.unknown.is_empty() {
            return own;
        }
        if texts.iter().any(|id| self.messages.contains(id)) {
            return guessed("message".into(), "the sentences that it is given");
        }
        let sources =
            |id: &u32| self.uses.sources.get(id).into_iter().flatten().filter_map(Expr::field).map(|it| it.id);
        let partners = texts.iter().flat_map(|id| self.uses.copied_to.get(id).copied().into_iter().chain(sources(id)));
        let partners = partners.filter(|id| !self.is_on_screen(*id)).map(|id| (id, self.own_words(id)));
        partners.min_by_key(|(_, words)| words.unknown.len()).map_or(own, |(partner, words)| {
            let guess = format!("{}, with which it exchanges its value", self.data.items[partner as usize].name);
            Words { guess: Some(guess.into()), ..words }
        })
    }

    fn label(&self, map: &str, stem: &str, texts: &[u32]) -> Option<String> {
        let labels = (self.context.screen_labels)(map)?;
        // The rows of a list have a number each on the map, and are one table in a record written by hand.
        let is_in_table = || self.data.lineage(texts[0]).any(|above| self.data.items[above as usize].occurs.is_some());
        let of_rows = || {
            let first = ["1", "01"].iter().find_map(|number| labels.get(&*format!("{stem}{number}")))?;
            first.strip_suffix(" 1").filter(|_| !texts.is_empty() && is_in_table())
        };
        let label = self.context.glossary.read(labels.get(stem).map(|label| &**label).or_else(of_rows)?).words.clone();
        let is_prompt = |word: &&String| PROMPTS.contains(&word.as_str());
        // "Type" is an instruction only in "type your name".
        let is_noun = label.first().is_some_and(|word| word == "type") && !label.get(1).as_ref().is_some_and(is_prompt);
        let mut named: Vec<&String> = label.iter().skip_while(|word| !is_noun && is_prompt(word)).collect();
        while named.pop_if(|word| is_prompt(word) && *word != "type").is_some() {}
        (!named.is_empty()).then(|| named.into_iter().map(String::as_str).collect::<Vec<_>>().join(" "))
    }
}
