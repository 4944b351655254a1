//! The types of `validation.json` leave out what is empty, which a format without names cannot do, so each has a twin.

use serde::{Deserialize, Serialize};
use shallflow_artifacts::validation::{
    Checked, Class, DictionaryEntry, Disposition, Evidence, LedgerEntry, LedgerKind, Requirement, TableRow, ValueTable,
    Verdict,
};
use shallflow_artifacts::{LazyLogic, Meaning};
use shallflow_model::{Column, Lazy, Place, Reading, Rows, TableKind, Text};

use super::stored::{Number, Numbering, Pack, Texts};

#[derive(Serialize, Deserialize)]
pub struct StoredRequirement {
    texts: [Number; 8],
    optional: [Option<Number>; 3],
    preconditions: Vec<Number>,
    named: Vec<Number>,
    evidence: Vec<([Number; 3], u32, u32)>,
    confidence: f64,
    labels: (Class, Verdict, Checked, bool),
    row: Option<Box<TableRow>>,
    logic: Option<(u32, u32)>,
    meaning: Option<[Number; 2]>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredEntry {
    texts: [Number; 2],
    optional: [Option<Number>; 3],
    labels: (LedgerKind, Disposition),
    lines: (u32, u32),
    requirements: Vec<Number>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredTable([Text; 2], TableKind, Place, [Vec<Number>; 2], Vec<Column>, Rows);

#[derive(Serialize, Deserialize)]
pub struct StoredItem {
    texts: [Number; 5],
    guess: [Option<Number>; 1],
    numbers: [u32; 3],
    lists: [Vec<Number>; 4],
}

impl Pack for Requirement {
    type Stored = StoredRequirement;
    type Context = Lazy<Reading>;

    fn pack<'a>(&'a self, numbering: &mut Numbering<'a>) -> StoredRequirement {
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
            named,
        } = self;
        let cited = |Evidence { file_path, start_line, end_line, node_id, snippet_hash }: &'a Evidence| {
            ([file_path, node_id, snippet_hash].map(|text| numbering.one(text)), *start_line, *end_line)
        };
        StoredRequirement {
            evidence: evidence.iter().map(cited).collect(),
            texts: [id, identity, statement, rationale, file_path, program, symbol, title]
                .map(|text| numbering.one(text)),
            optional: numbering.optional([remark, read_because, reason]),
            preconditions: numbering.all(preconditions),
            named: numbering.all(named),
            confidence: *confidence,
            labels: (*class, *verdict, *checked, *filled),
            row: row.clone(),
            logic: logic.as_ref().and_then(|logic| logic.place()),
            meaning: meaning.as_ref().map(|Meaning { logic, values }| [logic, values].map(|text| numbering.one(text))),
        }
    }

    fn unpack(stored: StoredRequirement, known: &Texts, reading: &Lazy<Reading>) -> Self {
        let [id, identity, statement, rationale, file_path, program, symbol, title] =
            stored.texts.map(|number| known.one(number));
        let ([remark, read_because, reason], (class, verdict, checked, filled)) =
            (known.optional(stored.optional), stored.labels);
        let evidence = stored.evidence.into_iter().map(|(texts, start_line, end_line)| {
            let [file_path, node_id, snippet_hash] = texts.map(|number| known.one(number));
            Evidence { file_path, start_line, end_line, node_id, snippet_hash }
        });
        Requirement {
            id,
            identity,
            statement,
            preconditions: known.all(stored.preconditions),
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
            meaning: stored
                .meaning
                .map(|[logic, values]| Meaning { logic: known.one(logic), values: known.one(values) }),
            io_contract: None,
            named: known.all(stored.named),
        }
    }
}

impl Pack for LedgerEntry {
    type Stored = StoredEntry;
    type Context = ();

    fn pack<'a>(&'a self, numbering: &mut Numbering<'a>) -> StoredEntry {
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
        } = self;
        StoredEntry {
            texts: [symbol, file_path].map(|text| numbering.one(text)),
            optional: numbering.optional([keyword, included_by, reason]),
            labels: (*kind, *disposition),
            lines: (*start_line, *end_line),
            requirements: numbering.all(requirements),
        }
    }

    fn unpack(stored: StoredEntry, known: &Texts, (): &()) -> Self {
        let StoredEntry { texts, optional, labels: (kind, disposition), lines: (start_line, end_line), requirements } =
            stored;
        let ([symbol, file_path], [keyword, included_by, reason]) =
            (texts.map(|number| known.one(number)), known.optional(optional));
        let requirements = known.all(requirements);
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
}

impl Pack for ValueTable {
    type Stored = StoredTable;
    type Context = ();

    fn pack<'a>(&'a self, numbering: &mut Numbering<'a>) -> StoredTable {
        let ValueTable { name, words, kind, place, programs, requirements, columns, rows } = self;
        let users = [programs, requirements].map(|texts| numbering.all(texts));
        StoredTable([name.clone(), words.clone()], *kind, place.clone(), users, columns.clone(), rows.clone())
    }

    fn unpack(
        StoredTable([name, words], kind, place, users, columns, rows): StoredTable,
        known: &Texts,
        (): &(),
    ) -> Self {
        let [programs, requirements] = users.map(|numbers| known.all(numbers));
        ValueTable { name, words, kind, place, programs, requirements, columns, rows }
    }
}

impl Pack for DictionaryEntry {
    type Stored = StoredItem;
    type Context = ();

    fn pack<'a>(&'a self, numbering: &mut Numbering<'a>) -> StoredItem {
        let Self {
            name,
            words,
            guess,
            record,
            data_type,
            size,
            valid_values,
            definition,
            set_in,
            used_in,
            requirements,
        } = self;
        StoredItem {
            texts: [name, words, record, data_type, &definition.file_path].map(|text| numbering.one(text)),
            guess: numbering.optional([guess]),
            numbers: [*size, definition.start_line, definition.end_line],
            lists: [valid_values, set_in, used_in, requirements].map(|texts| numbering.all(texts)),
        }
    }

    fn unpack(stored: StoredItem, known: &Texts, (): &()) -> Self {
        let [name, words, record, data_type, file_path] = stored.texts.map(|number| known.one(number));
        let ([guess], [size, start_line, end_line]) = (known.optional(stored.guess), stored.numbers);
        let [valid_values, set_in, used_in, requirements] = stored.lists.map(|numbers| known.all(numbers));
        let definition = Place { file_path, start_line, end_line };
        Self { name, words, guess, record, data_type, size, valid_values, definition, set_in, used_in, requirements }
    }
}
