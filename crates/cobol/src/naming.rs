//! The words for an item, and what it is for.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_cobol_syntax::text::Expanded;
use shallflow_model::{Expr, FieldType, Literal, NameKind, Role, StorageSet, Text};
use shallflow_wording::{Reading, Vocabulary};

use super::Context;
use super::comments::FieldComments;
use super::data::{Area, Data};
use super::registers::register;
use super::shape::Usage;
use super::usage::Uses;

/// A message field is at least this long.
const MIN_MESSAGE: u64 = 12;
pub const MAX_PREFIX: usize = 5;
/// For a copy of what CICS calls the attention identifier.
const CHOSEN_KEY: &str = "chosen key";
const NOW: [&str; 7] = ["current", "today", "todays", "system", "now", "run", "start"];
pub const MAX_TIME_STAMP: u64 = 26;
/// A name is followed back through this many copies.
const MAX_CARRIERS: usize = 4;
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
    pub vocabulary: &'n Vocabulary,
    /// The fields that their uses show to hold messages.
    pub messages: &'n FxHashSet<u32>,
    pub clock: &'n StorageSet,
    /// The words for each record whose fields it has named.
    pub records: RefCell<FxHashMap<u32, Text>>,
}

/// The words for a name, and what is known of them.
#[derive(Default)]
pub struct Words {
    pub words: String,
    /// The parts that nothing explains.
    pub unknown: Vec<String>,
    /// What they rest on, when that is neither a list nor the user's glossary.
    pub guess: Option<Text>,
    /// The start of the name that they leave out.
    pub prefix: Option<String>,
}

impl From<&Reading> for Words {
    fn from(Reading { words, unknown, guessed, prefix }: &Reading) -> Self {
        let parts: Vec<String> = guessed.iter().map(|(part, words)| format!("{part} as \"{words}\"")).collect();
        let guess = (!parts.is_empty()).then(|| format!("the program's own text, for {}", parts.join(" and ")).into());
        Self { words: words.join(" "), unknown: unknown.clone(), guess, prefix: prefix.clone() }
    }
}

#[derive(Clone, Default)]
pub struct Naming {
    pub words: Text,
    pub record: Text,
    pub role: Role,
    pub unknown: Vec<String>,
    pub guess: Option<Text>,
    pub prefix: Option<String>,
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
        // A model's words must not decide what a field is for.
        let own = self.own_words(id);
        let (role, record) = (self.role(id, &own.words), self.data.record(id));
        let mut own = self.carried(id, &own).unwrap_or(own);
        if let Some(known) = self.by_use(id, &own.words) {
            own.words = known;
        }
        let Words { mut words, unknown, guess, prefix } = self.renamed(id, item.name, own);
        if let Some(group) = self.distinguishing_group(id) {
            words = format!("{words} of the {}", self.words(group).words);
        }
        let record = if record == id { Text::default() } else { self.record_words(record) };
        Naming { words: words.into(), record, role, unknown, guess, prefix, is_on_screen: false }
    }

    fn record_words(&self, record: u32) -> Text {
        self.records.borrow_mut().entry(record).or_insert_with(|| self.words(record).words.into()).clone()
    }

    pub fn read(&self, name: &str) -> Arc<Reading> {
        self.context.glossary.read_in(name, self.vocabulary)
    }

    /// What a reader could not tell without the plumbing that fills a field: that it is the key pressed, or the time.
    fn by_use(&self, id: u32, words: &str) -> Option<String> {
        let (items, last) = (&self.data.items, words.rsplit(' ').next()?);
        let item = &items[id as usize];
        let has_key = || self.data.children(id).any(|state| items[state as usize].name.ends_with("ENTER"));
        let says_when = words.split(' ').any(|word| NOW.contains(&word));
        match last {
            "aid" if has_key() => Some(CHOSEN_KEY.to_owned()),
            "date" | "time" | "timestamp"
                if !says_when && item.area == Area::Working && item.shape.size <= MAX_TIME_STAMP =>
            {
                let is_set_otherwise = self.uses.sources.contains_key(&id) && !self.clock.contains(item.storage);
                (self.clock.overlaps(item.storage) && !is_set_otherwise).then(|| format!("{words} from the clock"))
            }
            _ => None,
        }
    }

    /// A working field whose own name says nothing, and which only ever holds another's value, is called after that.
    fn carried(&self, id: u32, own: &Words) -> Option<Words> {
        let says_nothing = |own: &Words| {
            let is_code = |word: &str| word.len() <= MAX_PREFIX && own.unknown.iter().any(|part| part == word);
            own.words.split(' ').all(|word| is_empty_word(word) || is_code(word))
        };
        let mut origins = std::iter::successors(Some(id), |id| self.origin(*id)).skip(1).take(MAX_CARRIERS);
        let named = |origin: u32| {
            Some((origin, self.own_words(origin))).filter(|(_, it)| it.unknown.is_empty() && !says_nothing(it))
        };
        let (origin, words) = says_nothing(own).then(|| origins.find_map(named)).flatten()?;
        let guess = Some(format!("its value, which comes from {}", self.data.items[origin as usize].name).into());
        Some(Words { guess, prefix: Some("WS".into()), ..words })
    }

    /// The one field whose value an elementary working field is given, apart from being cleared.
    fn origin(&self, id: u32) -> Option<u32> {
        let (items, uses) = (&self.data.items, self.uses);
        let item = Some(&items[id as usize]).filter(|item| item.area == Area::Working && !item.is_group)?;
        let is_set_as_part = self.data.lineage(id).skip(1).any(|group| uses.sources.contains_key(&group));
        let is_clearing = |source: &&Expr| **source == Expr::Literal(Literal::Spaces) || **source == Expr::number("0");
        let mut sources = uses.sources.get(&id)?.iter().filter(|source| !is_clearing(source));
        let first = sources.next()?;
        let is_alone = !is_set_as_part && !item.is_shared && !uses.exchanged.overlaps(item.storage);
        let Expr::Field(origin) = first else { return None };
        (is_alone && !uses.counters.contains(&id) && sources.all(|other| other == first)).then_some(origin.id)
    }

    /// Each name with an unexplained part, with the words for each field that it is copied to or from.
    pub fn copies(&self) -> Vec<(&str, String)> {
        let name = |id: u32| self.data.items[id as usize].name;
        let words = |id: u32| match self.screen_field(id) {
            Some(naming) => naming.words.to_string(),
            None => self.read(name(id)).words.join(" "),
        };
        let moves = self.uses.sources.iter().flat_map(|(target, sources)| {
            sources.iter().filter_map(Expr::field).flat_map(|source| [(*target, source.id), (source.id, *target)])
        });
        let moves = FxHashSet::from_iter(moves).into_iter();
        let cryptic = moves.filter(|(own, _)| !self.read(name(*own)).unknown.is_empty());
        cryptic.map(|(own, other)| (name(own), words(other))).collect()
    }

    pub fn words(&self, id: u32) -> Words {
        self.renamed(id, self.data.items[id as usize].name, self.own_words(id))
    }

    /// What a glossary calls just this item, under this name.
    pub fn whole_name(&self, kind: NameKind, id: u32, name: &str) -> Option<&str> {
        let path = super::file_at(self.source, self.data.items[id as usize].lines.start);
        self.context.glossary.whole_name(kind, path, name)
    }

    pub fn renamed(&self, id: u32, name: &str, own: Words) -> Words {
        let Some(words) = self.whole_name(NameKind::Field, id, name) else { return own };
        let guess = self.context.glossary.takes_proposals().then(|| "the glossary that a model wrote".into());
        Words { words: words.to_owned(), unknown: Vec::new(), guess, prefix: own.prefix }
    }

    /// A FILLER is known by the group around it.
    pub fn own_words(&self, id: u32) -> Words {
        let (items, glossary) = (&self.data.items, self.context.glossary);
        let Some(named) = self.data.lineage(id).find(|above| !items[*above as usize].name.is_empty()) else {
            return Words { words: "indicator".into(), ..Words::default() };
        };
        let item = &items[named as usize];
        if let Some((Some(words), _)) = register(item.name) {
            return Words { words: words.into(), ..Words::default() };
        }
        let plain = || self.form(named).map(|(stem, _)| stem).or_else(|| self.plain_twin(named));
        let name = match glossary.defines(item.name) {
            true => item.name.into(),
            false => self.with_plain_ending(named, self.spelling(named, plain().unwrap_or(item.name))),
        };
        let mut reading = self.without_prefix(named, &name);
        if item.usage == Usage::Index && reading.words.len() == 1 && !reading.unknown.is_empty() {
            Arc::make_mut(&mut reading).words.push("index".into());
        }
        let comment = || self.comments.of(self.source, self.data, named);
        match (!reading.unknown.is_empty() && !item.is_group).then(comment).flatten() {
            Some(words) => Words { words, guess: Some("the comment beside its definition".into()), ..Words::default() },
            None => Words::from(&*reading),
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
        match item.area {
            _ if is_status => Role::Status,
            _ if item.usage == Usage::Pointer => Role::Technical,
            _ if is_text && (self.messages.contains(&id) || is_message(words)) => Role::Message,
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
        if let Some(words) = self.whole_name(NameKind::Code, id, self.data.items[id as usize].name) {
            return words.into();
        }
        let name = self.spelling(id, self.data.items[id as usize].name);
        let name = &name[self.record_prefix(id).map_or(0, str::len)..];
        // Here `NO` is an answer, never a number.
        let question = name.strip_suffix("-NO").filter(|question| !question.is_empty());
        let reading = self.read(question.unwrap_or(name));
        let mut all = Vec::from_iter(reading.words.iter().map(String::as_str).chain(question.map(|_| "no")));
        all.pop_if(|word| FLAGS.contains(word));
        all.drain(..usize::from(all.len() > 1 && all[0] == "flag"));
        let renamed = field_words.ends_with(CHOSEN_KEY).then_some("aid");
        let is_said = |word: &&&str| field_words.split(' ').chain(FLAGS).chain(renamed).any(|said| said == **word);
        let (said, rest) = all.split_at(all.iter().take_while(is_said).count());
        // A flag is named after its state, so what is left of the state's name must be an answer to it.
        let is_flag = FLAGS.iter().any(|word| field_words.ends_with(word)) || said.contains(&"of");
        let is_answer = rest.is_empty() || rest.iter().any(|word| ANSWERS.contains(word));
        let own = if is_flag && !is_answer { &all } else { rest };
        own.join(" ").into()
    }
}

pub fn is_empty_word(word: &str) -> bool {
    SCRATCH_WORDS.contains(&word) || word.trim_end_matches(|last: char| last.is_ascii_digit()).len() <= 1
}

pub fn is_message(words: &str) -> bool {
    let mut last_first = words
        .rsplit(' ')
        .skip_while(|word| matches!(*word, "text" | "line" | "out" | "output" | "area") || word.parse::<u32>().is_ok());
    last_first.next() == Some("message") || words.starts_with("message err") || words.ends_with("error text")
}
