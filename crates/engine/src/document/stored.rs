//! A section as it is kept between runs.
//!
//! The types of `validation.json` leave out what is empty, which a format without names cannot do, so each has a twin
//! here. A text is a number: first come those that the file's leaves hold, which are not stored again.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use shallflow_artifacts::functions::Story;
use shallflow_artifacts::validation::{
    Checked, Class, Disposition, Evidence, LedgerEntry, LedgerKind, Requirement, TableRow, ValueTable, Verdict,
};
use shallflow_artifacts::{LazyLogic, Meaning};
use shallflow_model::{Column, Lazy, Place, Reading, Rows, TableKind, Text};
use shallflow_operators::Key;

use super::section::{Notes, Section};

type Number = u32;

#[derive(Serialize, Deserialize)]
pub struct StoredSection {
    pub cited: Vec<(Text, u128)>,
    texts: Vec<Text>,
    requirements: Vec<StoredRequirement>,
    ledger: Vec<StoredEntry>,
    uncovered: Vec<Key>,
    has_unread_rest: bool,
    story: Option<Arc<Story>>,
    tables: Vec<StoredTable>,
    item_rules: Vec<Vec<Number>>,
}

#[derive(Serialize, Deserialize)]
struct StoredRequirement {
    texts: [Number; 8],
    optional: [Option<Number>; 3],
    preconditions: Vec<Number>,
    evidence: Vec<([Number; 3], u32, u32)>,
    confidence: f64,
    labels: (Class, Verdict, Checked, bool),
    row: Option<Box<TableRow>>,
    logic: Option<(u32, u32)>,
    meaning: Option<[Number; 2]>,
}

#[derive(Serialize, Deserialize)]
struct StoredEntry {
    texts: [Number; 2],
    optional: [Option<Number>; 3],
    labels: (LedgerKind, Disposition),
    lines: (u32, u32),
    requirements: Vec<Number>,
}

#[derive(Serialize, Deserialize)]
struct StoredTable([Text; 2], TableKind, Place, [Vec<Number>; 2], Vec<Column>, Rows);

struct Numbering<'a> {
    known: usize,
    new: Vec<Text>,
    numbers: FxHashMap<&'a str, Number>,
}

impl<'a> Numbering<'a> {
    fn one(&mut self, text: &'a Text) -> Number {
        *self.numbers.entry(text).or_insert_with(|| {
            self.new.push(text.clone());
            (self.known + self.new.len() - 1) as Number
        })
    }

    fn optional(&mut self, texts: [&'a Option<Text>; 3]) -> [Option<Number>; 3] {
        texts.map(|text| text.as_ref().map(|text| self.one(text)))
    }

    fn all(&mut self, texts: &'a [Text]) -> Vec<Number> {
        texts.iter().map(|text| self.one(text)).collect()
    }

    fn requirement(&mut self, requirement: &'a Requirement) -> StoredRequirement {
        let Requirement {
            id,
            identity,
            statement,
            preconditions,
            rationale,
            remark,
            confidence,
            class,
            verdict,
            checked,
            read_because,
            evidence,
            file_path,
            program,
            symbol,
            title,
            reason,
            filled,
            row,
            logic,
            meaning,
            // It comes from other files, and is put on later.
            io_contract: _,
        } = requirement;
        let cited = |Evidence { file_path, start_line, end_line, node_id, snippet_hash }: &'a Evidence| {
            ([file_path, node_id, snippet_hash].map(|text| self.one(text)), *start_line, *end_line)
        };
        StoredRequirement {
            evidence: evidence.iter().map(cited).collect(),
            texts: [id, identity, statement, rationale, file_path, program, symbol, title].map(|text| self.one(text)),
            optional: self.optional([remark, read_because, reason]),
            preconditions: self.all(preconditions),
            confidence: *confidence,
            labels: (*class, *verdict, *checked, *filled),
            row: row.clone(),
            logic: logic.as_ref().and_then(|logic| logic.place()),
            meaning: meaning.as_ref().map(|Meaning { logic, values }| [logic, values].map(|text| self.one(text))),
        }
    }

    fn entry(&mut self, entry: &'a LedgerEntry) -> StoredEntry {
        let LedgerEntry {
            kind,
            symbol,
            keyword,
            file_path,
            start_line,
            end_line,
            included_by,
            disposition,
            requirements,
            reason,
        } = entry;
        StoredEntry {
            texts: [symbol, file_path].map(|text| self.one(text)),
            optional: self.optional([keyword, included_by, reason]),
            labels: (*kind, *disposition),
            lines: (*start_line, *end_line),
            requirements: self.all(requirements),
        }
    }

    fn table(&mut self, table: &'a ValueTable) -> StoredTable {
        let ValueTable { name, words, kind, place, programs, requirements, columns, rows } = table;
        let users = [programs, requirements].map(|texts| self.all(texts));
        StoredTable([name.clone(), words.clone()], *kind, place.clone(), users, columns.clone(), rows.clone())
    }
}

struct Texts(Vec<Text>);

impl Texts {
    fn one(&self, number: Number) -> Text {
        self.0[number as usize].clone()
    }

    fn optional(&self, numbers: [Option<Number>; 3]) -> [Option<Text>; 3] {
        numbers.map(|number| number.map(|number| self.one(number)))
    }

    fn all(&self, numbers: Vec<Number>) -> Vec<Text> {
        numbers.into_iter().map(|number| self.one(number)).collect()
    }

    fn requirement(&self, stored: StoredRequirement, reading: &Lazy<Reading>) -> Requirement {
        let [id, identity, statement, rationale, file_path, program, symbol, title] =
            stored.texts.map(|number| self.one(number));
        let ([remark, read_because, reason], (class, verdict, checked, filled)) =
            (self.optional(stored.optional), stored.labels);
        let evidence = stored.evidence.into_iter().map(|(texts, start_line, end_line)| {
            let [file_path, node_id, snippet_hash] = texts.map(|number| self.one(number));
            Evidence { file_path, start_line, end_line, node_id, snippet_hash }
        });
        Requirement {
            id,
            identity,
            statement,
            preconditions: self.all(stored.preconditions),
            rationale,
            remark,
            confidence: stored.confidence,
            class,
            verdict,
            checked,
            read_because,
            evidence: evidence.collect(),
            file_path,
            program,
            symbol,
            title,
            reason,
            filled,
            row: stored.row,
            logic: stored.logic.map(|(node, rule)| Box::new(LazyLogic::new(reading, node, rule))),
            meaning: stored.meaning.map(|[logic, values]| Meaning { logic: self.one(logic), values: self.one(values) }),
            io_contract: None,
        }
    }

    fn entry(&self, stored: StoredEntry) -> LedgerEntry {
        let StoredEntry { texts, optional, labels: (kind, disposition), lines: (start_line, end_line), requirements } =
            stored;
        let ([symbol, file_path], [keyword, included_by, reason]) =
            (texts.map(|number| self.one(number)), self.optional(optional));
        let requirements = self.all(requirements);
        LedgerEntry {
            kind,
            symbol,
            keyword,
            file_path,
            start_line,
            end_line,
            included_by,
            disposition,
            requirements,
            reason,
        }
    }

    fn table(&self, StoredTable([name, words], kind, place, users, columns, rows): StoredTable) -> ValueTable {
        let [programs, requirements] = users.map(|numbers| self.all(numbers));
        ValueTable { name, words, kind, place, programs, requirements, columns, rows }
    }
}

impl StoredSection {
    pub fn new<'a>(Section { requirements, ledger, notes }: &'a Section, known: &'a [Text]) -> Self {
        let Notes { cited, uncovered, has_unread_rest, story, tables, item_rules } = notes;
        let numbers = known.iter().map(|text| &**text).zip(0..).collect();
        let mut numbering = Numbering { known: known.len(), new: Vec::new(), numbers };
        Self {
            cited: cited.clone(),
            requirements: requirements.iter().map(|requirement| numbering.requirement(requirement)).collect(),
            ledger: ledger.iter().map(|entry| numbering.entry(entry)).collect(),
            uncovered: uncovered.clone(),
            has_unread_rest: *has_unread_rest,
            story: story.clone(),
            tables: tables.iter().map(|table| numbering.table(table)).collect(),
            item_rules: item_rules.iter().map(|ids| numbering.all(ids)).collect(),
            texts: numbering.new,
        }
    }

    /// `known` must be what it was stored with.
    pub fn restore(self, mut known: Vec<Text>, reading: &Lazy<Reading>) -> Section {
        let Self { cited, texts, requirements, ledger, uncovered, has_unread_rest, story, tables, item_rules } = self;
        known.extend(texts);
        let texts = Texts(known);
        let tables = tables.into_iter().map(|table| texts.table(table)).collect();
        let item_rules = item_rules.into_iter().map(|ids| texts.all(ids)).collect();
        Section {
            requirements: requirements.into_iter().map(|stored| texts.requirement(stored, reading)).collect(),
            ledger: ledger.into_iter().map(|stored| texts.entry(stored)).collect(),
            notes: Notes { cited, uncovered, has_unread_rest, story, tables, item_rules },
        }
    }
}
