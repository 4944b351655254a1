//! The words for an item, and what it is for.

use super::Context;
use super::data::{Area, Data};
use super::picture::Usage;
use super::registers::register;
use super::text::Expanded;
use super::usage::Uses;
use crate::model::{FieldType, Role, Text};

/// A message field is at least this long.
const MIN_MESSAGE: u64 = 12;
const SCRATCH_WORDS: [&str; 12] = [
    "temp",
    "temporary",
    "work",
    "working",
    "aux",
    "auxiliary",
    "scratch",
    "intermediate",
    "variable",
    "number",
    "field",
    "value",
];
/// In a symbolic map, the last letter of a field's name says which of its attributes it is.
const ATTRIBUTES: [(char, &str); 7] = [
    ('L', "length"),
    ('F', "flag"),
    ('A', "attribute"),
    ('C', "colour"),
    ('P', "symbol set"),
    ('H', "highlight"),
    ('V', "validation"),
];

pub struct Namer<'n, 'a> {
    pub data: &'n Data<'a>,
    pub source: &'a Expanded,
    pub context: &'a Context<'a>,
    pub uses: &'n Uses,
}

pub struct Naming {
    pub words: Text,
    pub record: Text,
    pub role: Role,
    pub unknown: Vec<String>,
}

impl Namer<'_, '_> {
    pub fn name(&self, id: u32) -> Naming {
        let item = &self.data.items[id as usize];
        if let Some((words, role)) = register(item.name) {
            return Naming {
                words: words.unwrap_or(item.name).into(),
                record: Text::default(),
                role,
                unknown: Vec::new(),
            };
        }
        if let Some(naming) = self.screen_field(id) {
            return naming;
        }
        let (mut words, unknown) = self.words(id);
        let role = self.role(id, &words);
        let record = self.data.record(id);
        if let Some(group) = self.distinguishing_group(id) {
            words = format!("{words} of the {}", self.words(group).0);
        }
        let record = if record == id { Text::default() } else { self.words(record).0.into() };
        Naming { words: words.into(), record, role, unknown }
    }

    /// A FILLER is known by the group around it.
    fn words(&self, id: u32) -> (String, Vec<String>) {
        let (items, glossary) = (&self.data.items, self.context.glossary);
        let Some(named) = self.data.lineage(id).find(|above| !items[*above as usize].name.is_empty()) else {
            return ("indicator".into(), Vec::new());
        };
        let item = &items[named as usize];
        if let Some((Some(words), _)) = register(item.name) {
            return (words.into(), Vec::new());
        }
        let mut reading = glossary.read(item.name);
        if let Some(rest) = self.without_record_prefix(named).filter(|_| !glossary.defines(item.name)) {
            let shorter = glossary.read(rest);
            if shorter.unknown.len() < reading.unknown.len() && shorter.words.len() > 1 {
                reading = shorter;
            }
        }
        let comment = || super::comments::of_field(self.source, item.lines.start).filter(|_| !item.lines.is_empty());
        match (!reading.unknown.is_empty() && !item.is_group).then(comment).flatten() {
            Some(comment) => (comment, Vec::new()),
            None => (reading.words.join(" "), reading.unknown),
        }
    }

    /// The name without a first part that its neighbours have too, and which so says nothing of the field.
    fn without_record_prefix(&self, id: u32) -> Option<&str> {
        let (items, item) = (&self.data.items, &self.data.items[id as usize]);
        let (prefix, rest) = item.name.split_once('-')?;
        let has_prefix = |other: u32| other != id && items[other as usize].name.split('-').next() == Some(prefix);
        self.data.lineage(id).chain(self.data.children(item.parent?)).any(has_prefix).then_some(rest)
    }

    /// For a name that is defined twice, the outermost group that tells this one from the other.
    fn distinguishing_group(&self, id: u32) -> Option<u32> {
        let items = &self.data.items;
        let other = self.data.named(items[id as usize].name).find(|other| *other != id)?;
        let is_own = |group: &u32| {
            let name = items[*group as usize].name;
            !name.is_empty() && self.data.lineage(other).all(|above| items[above as usize].name != name)
        };
        self.data.lineage(id).skip(1).filter(is_own).last()
    }

    fn role(&self, id: u32, words: &str) -> Role {
        let item = &self.data.items[id as usize];
        let is_status =
            self.uses.statuses.overlaps(item.storage) && item.shape.size <= 8 || self.uses.copies_status(id);
        let is_text = !matches!(self.data.data_type(id), FieldType::Number(_)) && item.shape.size >= MIN_MESSAGE;
        let is_empty_word =
            |word: &str| SCRATCH_WORDS.contains(&word) || word.len() == 1 || word.parse::<u32>().is_ok();
        match item.area {
            _ if is_status => Role::Status,
            _ if item.usage == Usage::Pointer => Role::Technical,
            _ if is_text && is_message(words) => Role::Message,
            Area::Working if !item.is_shared && !self.uses.exchanged.overlaps(item.storage) => {
                if words.split(' ').all(is_empty_word) { Role::Scratch } else { Role::Working }
            }
            _ => Role::Data,
        }
    }

    /// A field of a symbolic map: `NAMEI` or `NAMEO`, with `NAMEL` and the other attributes beside it.
    fn screen_field(&self, id: u32) -> Option<Naming> {
        let (item, record) = (&self.data.items[id as usize], self.data.record(id));
        let map = self.data.items[record as usize].name.strip_suffix(['I', 'O'])?;
        let screen = format!("{map} screen");
        let is_map_field = |name: &str| {
            let stem = name.strip_suffix(char::is_alphabetic).unwrap_or_default();
            let has = |letter: char| self.data.named(&format!("{stem}{letter}")).next().is_some();
            has('A') && (has('I') && has('L') || has('O'))
        };
        if record == id {
            let is_map = self.data.items[id as usize..item.end as usize]
                .iter()
                .skip(1)
                .take(12)
                .any(|inner| is_map_field(inner.name));
            return is_map.then(|| Naming {
                words: screen.into(),
                record: Text::default(),
                role: Role::Data,
                unknown: Vec::new(),
            });
        }
        let (end, letter) = item.name.char_indices().last().filter(|_| is_map_field(item.name))?;
        let (stem, glossary) = (&item.name[..end], self.context.glossary);
        let label = (self.context.screen_labels)(map).and_then(|labels| labels.get(stem).cloned());
        let reading = glossary.read(stem);
        let shows_message = is_message(&reading.words.join(" "));
        // One label stands over a whole column, so numbered fields keep their own names.
        let is_numbered = stem.ends_with(|last: char| last.is_ascii_digit()) && reading.unknown.is_empty();
        let (words, unknown) = match label.filter(|_| !glossary.defines(stem) && !shows_message && !is_numbered) {
            Some(label) => (glossary.words(&label).to_string(), Vec::new()),
            None => (reading.words.join(" "), reading.unknown),
        };
        let (words, role) = match ATTRIBUTES.iter().find(|(attribute, _)| *attribute == letter) {
            Some((_, attribute)) => (format!("{attribute} of the {words} field"), Role::ScreenAttribute),
            None => (format!("{words} field"), if shows_message { Role::Message } else { Role::Data }),
        };
        Some(Naming { words: words.into(), record: screen.into(), role, unknown })
    }

    /// An 88-level's words, without those that its field has already said.
    pub fn state_words(&self, id: u32, field_words: &str) -> Text {
        const LINKS: [&str; 5] = ["of", "is", "flag", "switch", "the"];
        let name = self.data.items[id as usize].name;
        let prefix = name.split('-').next().unwrap_or_default();
        let reading = self.context.glossary.read(name);
        let is_said = |word: &str| field_words.split(' ').any(|said| said == word);
        let is_prefix = |word: &str| word == prefix && self.without_record_prefix(id).is_some();
        let own = reading
            .words
            .iter()
            .map(String::as_str)
            .skip_while(|word| is_said(word) || is_prefix(word) || LINKS.contains(word));
        let mut own: Vec<&str> = own.collect();
        while own.pop_if(|word| is_said(word) || LINKS.contains(word)).is_some() {}
        own.join(" ").into()
    }
}

fn is_message(words: &str) -> bool {
    let mut last_first = words
        .rsplit(' ')
        .skip_while(|word| matches!(*word, "text" | "line" | "out" | "output" | "area") || word.parse::<u32>().is_ok());
    last_first.next() == Some("message") || words.starts_with("message err") || words.ends_with("error text")
}
