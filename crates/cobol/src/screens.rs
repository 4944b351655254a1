//! The words for the fields of a symbolic map.

use shallflow_model::{Expr, Role};

use super::naming::{Namer, Naming, Words, is_message};

/// The last letter of a name says which of a field's attributes it is; `I` and `O` are its text.
const ATTRIBUTES: [(char, &str); 7] = [
    ('L', "length"),
    ('F', "flag"),
    ('A', "attribute"),
    ('C', "colour"),
    ('P', "symbol set"),
    ('H', "highlight"),
    ('V', "validation"),
];
/// What a label says to the user rather than of the field.
const PROMPTS: [&str; 10] = ["please", "enter", "select", "type", "your", "the", "an", "is", "Y", "N"];

impl Namer<'_, '_> {
    /// `NAMEI` or `NAMEO`, with `NAMEL` and the other attributes beside it, or the record that holds them.
    pub fn screen_field(&self, id: u32) -> Option<Naming> {
        let (item, record) = (&self.data.items[id as usize], self.data.record(id));
        let map = self.data.items[record as usize].name.strip_suffix(['I', 'O'])?;
        let screen = format!("{map} screen").into();
        if record == id {
            let mut inside = self.data.items[id as usize..item.end as usize].iter().skip(1).take(12);
            return inside.any(|inner| self.is_map_field(inner.name)).then(|| Naming {
                words: screen,
                is_on_screen: true,
                ..Naming::default()
            });
        }
        let (end, letter) = item.name.char_indices().last().filter(|_| self.is_map_field(item.name))?;
        let own = self.field_words(map, &item.name[..end]);
        let holds_message = self.messages.contains(&id) || is_message(own.words.trim_end_matches(" field"));
        let Words { words, unknown, guess, .. } = self.renamed(id, &item.name[..end], own);
        let words = words.strip_suffix(" field").unwrap_or(&words);
        let (words, role) = match ATTRIBUTES.iter().find(|(attribute, _)| *attribute == letter) {
            Some((_, attribute)) => (format!("{attribute} of the {words} field"), Role::ScreenAttribute),
            None if holds_message => (format!("{words} field"), Role::Message),
            None => (format!("{words} field"), Role::Data),
        };
        Some(Naming { words: words.into(), record: screen, role, unknown, guess, prefix: None, is_on_screen: true })
    }

    pub fn is_on_screen(&self, id: u32) -> bool {
        self.is_map_field(self.data.items[id as usize].name)
    }

    fn is_map_field(&self, name: &str) -> bool {
        let stem = name.strip_suffix(char::is_alphabetic).unwrap_or_default();
        let has = |letter: char| self.data.named(&format!("{stem}{letter}")).next().is_some();
        has('A') && has('O') || (has('A') || has('F')) && has('I') && has('L')
    }

    /// Its label, else its name, and if that says nothing, the name of the field that it is copied to or from.
    fn field_words(&self, map: &str, stem: &str) -> Words {
        let glossary = self.context.glossary;
        let own = Words::from(self.read(stem));
        // One label stands over a whole column, so numbered fields keep their own names.
        let is_numbered = stem.ends_with(|last: char| last.is_ascii_digit()) && own.unknown.is_empty();
        if glossary.defines(stem) || is_message(&own.words) || is_numbered {
            return own;
        }
        let label = (self.context.screen_labels)(map).and_then(|labels| labels.get(stem).cloned());
        let label = label.map(|label| glossary.read(&label).words).unwrap_or_default();
        let is_prompt = |word: &&String| PROMPTS.contains(&word.as_str());
        // "Type" is an instruction only in "type your name".
        let is_noun = label.first().is_some_and(|word| word == "type") && !label.get(1).as_ref().is_some_and(is_prompt);
        let mut named: Vec<&String> = label.iter().skip_while(|word| !is_noun && is_prompt(word)).collect();
        while named.pop_if(|word| is_prompt(word) && *word != "type").is_some() {}
        if !named.is_empty() {
            let words = named.into_iter().map(String::as_str).collect::<Vec<_>>().join(" ");
            return Words { words, guess: Some("its label on the screen".into()), ..Words::default() };
        }
        let ids = ['I', 'O'].into_iter().filter_map(|letter| self.data.find(&format!("{stem}{letter}")));
        let source =
            |id: u32| self.uses.sources.get(&id)?.iter().find_map(|source| Expr::field(source).map(|field| field.id));
        let mut partners = ids.filter_map(|id| self.uses.copied_to.get(&id).copied().or_else(|| source(id)));
        let partner = partners.find(|partner| !self.is_map_field(self.data.items[*partner as usize].name));
        partner.filter(|_| !own.unknown.is_empty()).map_or(own, |partner| {
            let guess = format!("{}, with which it exchanges its value", self.data.items[partner as usize].name);
            Words { guess: Some(guess.into()), ..self.own_words(partner) }
        })
    }
}
