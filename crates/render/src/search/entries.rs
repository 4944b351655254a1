//! What can be found, and how much each of its texts counts.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::Serialize;
use shallflow_artifacts::functions::Function;
use shallflow_artifacts::validation::Requirement;
use shallflow_cache::digest;
use shallflow_model::{Place, Text, given_file};

use crate::homes::Homes;
use crate::outline::Outline;

/// In the order in which equal hits stand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Function,
    /// Or a job.
    Program,
    Store,
    Table,
    Field,
    Rule,
}

impl Kind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Program => "program",
            Self::Store => "store",
            Self::Table => "table",
            Self::Field => "field",
            Self::Rule => "rule",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Reading {
    Words,
    /// The more words it has, the less each counts.
    Prose,
    /// Only all of it matches.
    Whole,
    /// A name that is not taken apart.
    Name,
    /// The first line of some evidence in this file. Only the page asks for it.
    Cited(u32),
}

#[derive(Debug, Hash)]
pub struct Entry<'a> {
    pub kind: Kind,
    /// Its place in that list of the validation which holds its kind. For a rule, in its file's requirements.
    pub at: usize,
    /// A rule's or a function's.
    pub id: Option<&'a str>,
    /// Each with its weight, from 1 to 26.
    pub(super) texts: Vec<(&'a str, Reading, u8)>,
}

impl<'a> Entry<'a> {
    fn new(kind: Kind, at: usize, id: Option<&'a str>) -> Self {
        Self { kind, at, id, texts: Vec::new() }
    }

    fn with(mut self, reading: Reading, weight: u8, texts: impl IntoIterator<Item = &'a Text>) -> Self {
        self.texts.extend(texts.into_iter().map(|text| (&**text, reading, weight)));
        self
    }

    fn named(mut self, weight: u8, name: &'a str) -> Self {
        self.texts.extend([(name, Reading::Prose, weight), (name, Reading::Whole, weight)]);
        self
    }
}

/// Of the data items with one name, the one that most rules name.
pub struct Field {
    /// Its place in the dictionary.
    at: usize,
    pub name: Text,
    pub words: Text,
    pub definition: Place,
    use_counts: (usize, usize),
    pub namesakes: usize,
}

pub struct Subjects<'a> {
    outline: &'a Outline<'a>,
    pub homes: Homes<'a>,
    fields: OnceLock<Vec<Field>>,
}

impl<'a> Subjects<'a> {
    pub fn new(outline: &'a Outline<'a>) -> Self {
        Self { outline, homes: Homes::new(outline.validation), fields: OnceLock::new() }
    }

    /// In the order of their names, as [`Self::things`] has them.
    pub fn fields(&self) -> &[Field] {
        self.fields.get_or_init(|| {
            let (mut by_name, mut places) = (FxHashMap::<Text, Field>::default(), 0..);
            for page in self.outline.validation.dictionary.pages() {
                for (item, at) in page.entries.load().iter().zip(&mut places) {
                    let field = |namesakes| Field {
                        at,
                        name: item.name.clone(),
                        words: item.words.clone(),
                        definition: item.definition.clone(),
                        use_counts: item.use_counts(),
                        namesakes,
                    };
                    let best = by_name.entry(item.name.clone()).or_insert_with(|| field(0));
                    best.namesakes += 1;
                    if item.use_counts() > best.use_counts {
                        *best = field(best.namesakes);
                    }
                }
            }
            let mut fields = Vec::from_iter(by_name.into_values());
            fields.sort_unstable_by(|one, other| one.name.cmp(&other.name));
            fields
        })
    }

    /// A hash of all that [`Self::things`] reads, and the report shows of them. `stores` has one for each store.
    pub fn digest_of_things(&self, stores: &[u128]) -> u128 {
        let validation = self.outline.validation;
        let functions = validation.functions.iter().map(|function| {
            let Function { id, name, trigger, part_of, file_path, programs, takes, reads, changes, .. } = function;
            digest(&(id, name, trigger, part_of, file_path, programs, takes, reads, changes))
        });
        let files = self.outline.files.iter();
        let files = files.map(|it| (it.path(), it.role().is_some(), &it.summary.programs, &it.summary.description));
        let tables = validation.tables.iter().map(|table| (&table.name, &table.words, &table.place));
        let fields = validation.dictionary.pages().map(|page| page.sums.headings);
        digest(&(
            Vec::from_iter(functions),
            Vec::from_iter(files),
            stores,
            Vec::from_iter(tables),
            Vec::from_iter(fields),
        ))
    }

    /// All but the rules.
    pub fn things(&self) -> impl Iterator<Item = Entry<'_>> {
        use Reading::{Name, Whole, Words};
        let validation = self.outline.validation;
        let functions = validation.functions.iter().enumerate().map(|(at, function)| {
            let Function { id, name, trigger, programs, takes, reads, changes, .. } = function;
            let header = self.outline.file_index(&function.file_path).filter(|_| function.part_of.is_none());
            // A choice repeats the name of its whole, which should come first.
            Entry::new(Kind::Function, at, Some(id))
                .named(if function.part_of.is_some() { 14 } else { 22 }, name)
                .with(Words, 9, [trigger])
                .with(Words, 6, header.and_then(|file| self.outline.files[file].summary.description.as_ref()))
                .with(Words, 3, [programs, takes, reads, changes].into_iter().flatten())
        });
        let programs = self.outline.files.iter().enumerate().filter(|(_, file)| file.role().is_some());
        let programs = programs.map(|(at, file)| {
            Entry::new(Kind::Program, at, None)
                .named(24, file.name())
                .with(Whole, 24, file.summary.programs.iter().chain([&file.summary.file_path]))
                .with(Words, 5, &file.summary.description)
                .with(Words, 2, file.summary.programs.iter().chain([&file.summary.file_path]))
        });
        let stores = validation.stores.iter().enumerate().map(|(at, store)| {
            let fields = store.layouts.iter().flat_map(|layout| layout.fields.iter()).map(|field| &field.name);
            Entry::new(Kind::Store, at, None)
                .named(10, &store.name)
                .with(Whole, 9, &store.aliases)
                .with(Words, 5, store.aliases.iter().chain(store.layouts.iter().map(|layout| &layout.name)))
                .with(Name, 7, fields.chain(&store.columns))
        });
        let tables = validation
            .tables
            .iter()
            .enumerate()
            .map(|(at, table)| Entry::new(Kind::Table, at, None).named(12, &table.name).named(12, &table.words));
        let fields = self.fields().iter().map(|field| {
            let weight = if field.use_counts.0 == 0 { 2 } else { 5 };
            Entry::new(Kind::Field, field.at, None).with(Whole, 8, [&field.name]).with(
                Words,
                weight,
                [&field.name, &field.words],
            )
        });
        functions.chain(programs).chain(stores).chain(tables).chain(fields)
    }

    /// For the requirements of one file.
    pub fn rules<'r>(&'r self, rules: &'r [Requirement]) -> impl Iterator<Item = Entry<'r>> {
        rules.iter().enumerate().map(|(at, rule)| self.rule(at, rule))
    }

    fn rule<'r>(&'r self, at: usize, rule: &'r Requirement) -> Entry<'r> {
        let mut entry = Entry::new(Kind::Rule, at, Some(&rule.id))
            .with(Reading::Prose, 10, [&rule.statement])
            .with(Reading::Words, 4, &rule.remark)
            .with(Reading::Name, 5, &rule.named)
            .with(Reading::Words, 2, [&rule.title, &rule.symbol, &rule.program])
            .with(Reading::Words, 2, self.homes.of(rule).map(|function| &function.name))
            .with(Reading::Words, 1, rule.preconditions.iter().chain([&rule.file_path]));
        let messages = rule.statement.split('"').skip(1).step_by(2).filter(|message| message.contains(' '));
        entry.texts.extend(messages.map(|message| (message, Reading::Whole, 4)));
        let borrowed = rule.evidence.iter().enumerate();
        let borrowed = borrowed.filter(|(rank, lines)| *rank > 0 || *lines.file_path != *given_file(&rule.file_path));
        entry.texts.extend(borrowed.map(|(_, lines)| (&*lines.file_path, Reading::Cited(lines.start_line), 1)));
        entry
    }
}
