//! The words for an item, and what it is for.

use shallflow_cobol_syntax::text::Expanded;
use shallflow_model::{FieldType, Role, Text};

use super::Context;
use super::comments::FieldComments;
use super::data::{Area, Data};
use super::registers::register;
use super::shape::Usage;
use super::usage::Uses;

/// A message field is at least this long.
const MIN_MESSAGE: u64 = 12;
const MAX_PREFIX: usize = 5;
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

pub struct Namer<'n, 'a> {
    pub data: &'n Data<'a>,
    pub source: &'a Expanded,
    pub context: &'a Context<'a>,
    pub uses: &'n Uses,
    pub comments: &'n FieldComments,
}

#[derive(Default)]
pub struct Naming {
    pub words: Text,
    pub record: Text,
    pub role: Role,
    pub unknown: Vec<String>,
    pub is_on_screen: bool,
}

impl Namer<'_, '_> {
    pub fn name(&self, id: u32) -> Naming {
        let item = &self.data.items[id as usize];
        if let Some((words, role)) = register(item.name) {
            return Naming { words: words.unwrap_or(item.name).into(), role, ..Naming::default() };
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
        Naming { words: words.into(), record, role, unknown, is_on_screen: false }
    }

    /// A FILLER is known by the group around it.
    pub fn words(&self, id: u32) -> (String, Vec<String>) {
        let (items, glossary) = (&self.data.items, self.context.glossary);
        let Some(named) = self.data.lineage(id).find(|above| !items[*above as usize].name.is_empty()) else {
            return ("indicator".into(), Vec::new());
        };
        let item = &items[named as usize];
        if let Some((Some(words), _)) = register(item.name) {
            return (words.into(), Vec::new());
        }
        // `-INT` on a binary copy of a field says how it is stored, and is no interest.
        let plain = ["-INT", "-SINT"].iter().find_map(|suffix| item.name.strip_suffix(suffix));
        let name = plain
            .filter(|_| item.usage == Usage::Binary && item.shape.digits.is_some_and(|digits| digits.decimal == 0));
        let name = name.filter(|_| !glossary.defines(item.name)).unwrap_or(item.name);
        let name = self.spelling(named, name);
        let mut reading = glossary.read(name);
        if let Some(prefix) =
            self.record_prefix(named).filter(|prefix| prefix.len() < name.len() && !glossary.defines(name))
        {
            let shorter = glossary.read(&name[prefix.len()..]);
            if shorter.words.len() > 1 || shorter.words[0].len() > MAX_PREFIX {
                reading = shorter;
            }
        }
        let comment = || self.comments.of(self.source, self.data, named);
        match (!reading.unknown.is_empty() && !item.is_group).then(comment).flatten() {
            Some(comment) => (comment, Vec::new()),
            None => (reading.words.join(" "), reading.unknown),
        }
    }

    /// `name`, which is the item's name or its start, with the capitals that part its words in the source.
    fn spelling<'s>(&'s self, id: u32, name: &'s str) -> &'s str {
        let lines = &self.data.items[id as usize].lines;
        if lines.is_empty() || self.context.glossary.defines(name) {
            name
        } else {
            self.source.spelling(lines.start, name)
        }
    }

    /// A first part that means nothing and that the neighbours have too, so that it says nothing of the field.
    fn record_prefix(&self, id: u32) -> Option<&str> {
        let (items, item) = (&self.data.items, &self.data.items[id as usize]);
        let prefix = item.name.split_once('-').map(|(prefix, _)| prefix).filter(|prefix| prefix.len() <= MAX_PREFIX)?;
        let has_prefix = |other: u32| other != id && items[other as usize].name.split('-').next() == Some(prefix);
        let is_shared = self.data.lineage(id).chain(self.data.children(item.parent?)).any(has_prefix);
        (is_shared && !self.context.glossary.read(prefix).unknown.is_empty()).then_some(prefix)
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
        let is_empty_word = |word: &str| {
            SCRATCH_WORDS.contains(&word) || word.trim_end_matches(|last: char| last.is_ascii_digit()).len() <= 1
        };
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

    /// An 88-level's words, without those that its field has already said.
    pub fn state_words(&self, id: u32, field_words: &str) -> Text {
        const FLAGS: [&str; 4] = ["flag", "switch", "indicator", "is"];
        const ANSWERS: [&str; 14] = [
            "yes", "no", "on", "off", "true", "false", "valid", "invalid", "OK", "not", "blank", "found", "error",
            "set",
        ];
        let name = self.spelling(id, self.data.items[id as usize].name);
        let name = &name[self.record_prefix(id).map_or(0, str::len)..];
        // Here `NO` is an answer, never a number.
        let question = name.strip_suffix("-NO").filter(|question| !question.is_empty());
        let mut all = self.context.glossary.read(question.unwrap_or(name)).words;
        all.extend(question.map(|_| "no".to_owned()));
        all.pop_if(|word| FLAGS.contains(&word.as_str()));
        let is_said = |word: &&String| field_words.split(' ').chain(FLAGS).any(|said| said == *word);
        let (said, rest) = all.split_at(all.iter().take_while(is_said).count());
        // A flag is named after its state, so what is left of the state's name must be an answer to it.
        let is_flag = FLAGS.iter().any(|word| field_words.ends_with(word)) || said.iter().any(|word| word == "of");
        let is_answer = rest.is_empty() || rest.iter().any(|word| ANSWERS.contains(&word.as_str()));
        let own = if is_flag && !is_answer { &all } else { rest };
        own.join(" ").into()
    }
}

pub fn is_message(words: &str) -> bool {
    let mut last_first = words
        .rsplit(' ')
        .skip_while(|word| matches!(*word, "text" | "line" | "out" | "output" | "area") || word.parse::<u32>().is_ok());
    last_first.next() == Some("message") || words.starts_with("message err") || words.ends_with("error text")
}
