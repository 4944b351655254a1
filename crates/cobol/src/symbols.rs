//! The fields and states of one program, made when the code first names them.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_analysis::ir::Statement;
use shallflow_cobol_syntax::text::Expanded;
use shallflow_exact::Span;
use shallflow_model::{Exposure, Expr, Field, FieldType, Legend, Literal, Role, State, StorageSet, Text};
use shallflow_wording::Vocabulary;

use super::Context;
use super::comments::FieldComments;
use super::data::{Area, Data, Level};
use super::distinct::tell_apart;
use super::headings::Outline;
use super::literal::fitted;
use super::naming::{Namer, Naming};
use super::shape::Shape;
use super::tables::Tables;
use super::usage::Uses;

pub struct Symbols<'a> {
    pub data: Data<'a>,
    pub source: &'a Expanded,
    pub context: &'a Context<'a>,
    /// `None` during the first pass, when fields have no words yet.
    pub uses: Option<Uses>,
    pub fields: FxHashMap<u32, Arc<Field>>,
    pub states: FxHashMap<u32, Arc<State>>,
    pub namings: BTreeMap<u32, Naming>,
    pub tables: Tables,
    legends: FxHashMap<u32, Arc<Legend>>,
    vocabulary: Vocabulary,
    pub on_screen: FxHashSet<u32>,
    messages: FxHashSet<u32>,
    /// What holds the current date or time, as it is or in pieces.
    pub clock: StorageSet,
    comments: FieldComments,
}

impl<'a> Symbols<'a> {
    pub fn new(data: Data<'a>, source: &'a Expanded, context: &'a Context<'a>) -> Self {
        let (fields, states, namings, tables, legends, vocabulary, on_screen, messages) = Default::default();
        let (comments, uses) = (FieldComments::new(source, &data), None);
        Self {
            data,
            source,
            context,
            uses,
            fields,
            states,
            namings,
            tables,
            legends,
            vocabulary,
            on_screen,
            messages,
            clock: StorageSet::default(),
            comments,
        }
    }

    /// Takes in the first pass over the program on the lines of `span`.
    pub fn learn(&mut self, mut uses: Uses, span: Span, outline: &Outline, bodies: &[Vec<Statement>]) {
        uses.named = self.fields.drain().map(|(id, _)| id).collect();
        self.legends = super::legends::find(self.source, span, &self.data, &uses);
        self.clock = super::chores::clock_fields(&self.data, &uses);
        self.uses = Some(uses);
        self.vocabulary = self.namer().map(|namer| self.own_vocabulary(&namer, span, outline)).unwrap_or_default();
        self.states.clear();
        self.messages = self.namer().map(|namer| super::messages::find(&namer)).unwrap_or_default();
        let Some(namer) = self.namer() else { return };
        let mut namings = namer.uses.named.iter().map(|id| (*id, namer.name(*id))).collect();
        tell_apart(&namer, &mut namings);
        (self.tables, self.namings) = (Tables::find(&namer, outline, bodies), namings);
    }

    fn own_vocabulary(&self, namer: &Namer, span: Span, outline: &Outline) -> Vocabulary {
        let (items, source, uses) = (&self.data.items, self.source, namer.uses);
        let headings = || outline.headings.iter().map(|heading| heading.name);
        let used = uses.named.iter().chain(self.states.keys()).map(|id| items[*id as usize].name);
        let before = source.lines[..span.first as usize].iter().rev().take_while(|line| line.is_comment);
        let own = source.lines.iter().take(span.last as usize + 1).skip(span.first as usize);
        let comments = before.chain(own.filter(|line| line.is_comment)).map(|line| source.line_text(line));
        let values = items.iter().flat_map(|item| &item.values).filter_map(|(value, _)| match value {
            Literal::Text(text) => Some(text),
            _ => None,
        });
        let prose = comments.chain(values.chain(&uses.sayings).map(|text| &**text));
        let names = items.iter().map(|item| item.name).filter(|name| !name.is_empty());
        let (used, names) = (used.chain(headings()), names.chain(headings()));
        Vocabulary::new(self.context.glossary, used, names, prose, namer.copies().into_iter())
    }

    /// A paragraph's name in words.
    pub fn title(&self, name: &str) -> Text {
        self.context.glossary.title_in(name, &self.vocabulary)
    }

    pub fn namer(&self) -> Option<Namer<'_, 'a>> {
        Some(Namer {
            data: &self.data,
            source: self.source,
            context: self.context,
            uses: self.uses.as_ref()?,
            comments: &self.comments,
            vocabulary: &self.vocabulary,
            messages: &self.messages,
            clock: &self.clock,
            records: Default::default(),
        })
    }

    pub fn field(&mut self, id: u32) -> Arc<Field> {
        if let Some(field) = self.fields.get(&id) {
            return field.clone();
        }
        let item = &self.data.items[id as usize];
        let mut field = Field {
            data_type: super::registers::data_type(item.name).unwrap_or(self.data.data_type(id)),
            id,
            storage: item.storage,
            layout: self.data.layout(id),
            ..Field::default()
        };
        field.name = if item.name.is_empty() { "FILLER" } else { item.name }.into();
        let late = self.namer().filter(|_| !self.namings.contains_key(&id)).map(|namer| namer.name(id));
        self.namings.extend(late.map(|naming| (id, naming)));
        if let Some(naming) = self.namings.get(&id) {
            (field.constant, field.table) = (self.constant(id), self.tables.lookup(&self.data, id));
            (field.words, field.record, field.role) = (naming.words.clone(), naming.record.clone(), naming.role);
            // A message on a screen that the program never sends is not seen.
            let is_unsent = |uses: &Uses| uses.has_map && !uses.exchanged.overlaps(item.storage);
            if naming.is_on_screen && field.role == Role::Message && self.uses.as_ref().is_some_and(is_unsent) {
                (field.role, field.words) = (Role::Data, format!("message field of the {}", field.record).into());
            }
            field.legend = self.legends.get(&id).cloned();
            self.on_screen.extend(naming.is_on_screen.then_some(id));
            let record = &self.data.items[self.data.record(id) as usize];
            field.exposure = match item.area {
                _ if naming.is_on_screen => Exposure::Screen,
                Area::Linkage => Exposure::Parameter(item.storage.start.saturating_sub(record.storage.start) as u32),
                _ => Exposure::Other,
            };
        }
        self.fields.entry(id).or_insert(Arc::new(field)).clone()
    }

    /// The VALUE of an item that nothing ever changes.
    fn constant(&self, id: u32) -> Option<Literal> {
        let item = &self.data.items[id as usize];
        let (value, _) = item.values.first()?;
        let data_type = self.data.data_type(id);
        let is_fixed = item.area == Area::Working
            && !item.is_shared
            && data_type != FieldType::Formatted
            && item.storage.end - item.storage.start == item.shape.size
            && !self.uses.as_ref()?.written.overlaps(item.storage);
        let shape = if data_type == FieldType::Formatted { Default::default() } else { item.shape };
        (is_fixed || item.level == Level::Constant)
            .then(|| fitted(value.clone(), Shape { is_justified: false, ..shape }))
    }

    /// The characters of a group of constants, or of a field that is only ever given such a group.
    pub fn character_set(&self, value: &Expr) -> Option<String> {
        let (Expr::Field(own), Some(uses)) = (value, &self.uses) else { return None };
        let group = match uses.sources.get(&own.id).map(|sources| &sources[..]) {
            Some([Expr::Field(first), others @ ..]) if others.iter().all(|other| other.field() == Some(first)) => first,
            Some(_) => return None,
            None => own,
        };
        let item = &self.data.items[group.id as usize];
        let is_leaf =
            |id: &u32| !self.data.items[*id as usize].is_group && !self.data.items[*id as usize].is_condition();
        let text = |id| if let Literal::Text(text) = self.constant(id)? { Some(text.to_string()) } else { None };
        let whole: String = (group.id + 1..item.end).filter(is_leaf).map(text).collect::<Option<_>>()?;
        let is_whole = [group, own].iter().all(|field| field.storage.end - field.storage.start == whole.len() as u64);
        (is_whole && !uses.exchanged.overlaps(own.storage)).then_some(whole)
    }

    /// The VALUE of a working field that the code changes, unless it is just blank, zero or off.
    pub fn start(&self, id: u32) -> Option<Literal> {
        let (item, field) = (&self.data.items[id as usize], self.fields.get(&id)?);
        let is_variable = item.area == Area::Working && field.constant.is_none() && !item.is_group;
        let (value, _) = item.values.first().filter(|_| is_variable && field.role != Role::Message)?;
        let is_telling = match value {
            Literal::Number(text) | Literal::Text(text) => {
                text.contains(|letter| !matches!(letter, '0' | '.' | ' ' | 'N'))
            }
            _ => false,
        };
        is_telling.then(|| fitted(value.clone(), item.shape))
    }

    /// An 88-level, and the field that it tests.
    pub fn state(&mut self, id: u32) -> (Arc<Field>, Arc<State>) {
        let field = self.field(self.data.items[id as usize].parent.unwrap_or(id));
        if !self.states.contains_key(&id) {
            let item = &self.data.items[id as usize];
            let words = self.namer().map(|namer| namer.state_words(id, &field.words)).unwrap_or_default();
            self.states.insert(id, Arc::new(State { name: item.name.into(), words, values: item.values.clone(), id }));
        }
        (field, self.states[&id].clone())
    }

    /// The one 88-level of `subject` that stands for the literal `value` and for nothing else.
    pub fn state_for(&mut self, subject: &Expr, value: &Expr) -> Option<Arc<State>> {
        let (Expr::Literal(value), false) = (value, matches!(subject, Expr::Slice(_))) else { return None };
        let field = subject.field().filter(|field| self.uses.is_some() && field.role != Role::Message)?;
        let stands_for = |id: &u32| {
            let item = &self.data.items[*id as usize];
            item.is_condition() && matches!(item.values.as_slice(), [(only, None)] if only == value)
        };
        let states: Vec<u32> = self.data.children(field.id).filter(stands_for).take(2).collect();
        let is_blank = matches!(value, Literal::Spaces | Literal::LowValues) || *value == Literal::Number("0".into());
        let [state] = states[..] else { return None };
        (!is_blank).then(|| self.state(state).1)
    }

    /// A file whose name says nothing is known by its record. `written` is how the code names the file.
    pub fn file_words(&self, name: &str, written: &str) -> Text {
        let is_cryptic = !self.context.glossary.read(name).unknown.is_empty();
        let record =
            self.namer().filter(|_| is_cryptic).and_then(|namer| Some(namer.words(*namer.uses.records.get(written)?)));
        match record.as_ref().and_then(|it| it.words.strip_suffix(" record").filter(|_| it.unknown.is_empty())) {
            Some(words) => {
                format!("{} file ({})", words.trim_end_matches(" file"), name.trim_end_matches("-FILE")).into()
            }
            None => self.resource_words(name, "file"),
        }
    }

    /// A name in words, when the glossary explains all of it; otherwise as it is written.
    pub fn resource_words(&self, name: &str, noun: &str) -> Text {
        let reading = self.context.glossary.read(name);
        let is_one_code = !reading.unknown.is_empty() && !name.contains(['-', '_']);
        let words = if is_one_code || name.contains(['/', '.']) { name.to_owned() } else { reading.words.join(" ") };
        if words.split(' ').any(|word| word == noun) { words.into() } else { format!("{words} {noun}").into() }
    }
}
