//! What the spreadsheets hold.

use std::collections::{BTreeMap, BTreeSet};

use shallflow_artifacts::examples::Values;
use shallflow_artifacts::validation::{CrudEntry, Validation, verdict_words};
use shallflow_model::Text;
use shallflow_review::{Entry, Standing, Status, columns, sheet};
use shallflow_wording::phrases::{self, capitalised, printable};

use super::{Home, Record};
use crate::outline::Outline;

/// Past this many files and tables a matrix is mostly empty, and too wide to read.
const MATRIX_COLUMNS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Text,
    Number,
    /// For the reviewer to fill in.
    Answer,
}

pub struct Column {
    pub heading: String,
    /// In characters.
    pub width: u8,
    pub content: Content,
}

pub struct Table {
    pub name: &'static str,
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    fn new<const N: usize>(
        name: &'static str,
        columns: [(&str, u8, Content); N],
        rows: impl Iterator<Item = [String; N]>,
    ) -> Self {
        let column = |(heading, width, content): (&str, _, _)| Column { heading: heading.to_owned(), width, content };
        let tidy = |cell: String| lines(cell.split('\n').map(printable));
        Self { name, columns: columns.map(column).into(), rows: rows.map(|row| row.map(tidy).into()).collect() }
    }
}

fn lines<S: AsRef<str>>(texts: impl IntoIterator<Item = S>) -> String {
    texts.into_iter().map(|text| text.as_ref().to_owned()).collect::<Vec<_>>().join("\n")
}

pub fn requirements(records: &[Record]) -> Table {
    use Content::{Answer, Number, Text};
    let columns = [
        (columns::ID, 28, Text),
        (columns::STATEMENT, 70, Text),
        (columns::PRECONDITIONS, 50, Text),
        (columns::DECISION, 18, Answer),
        (columns::WORDING, 36, Answer),
        (columns::COMMENT, 30, Answer),
        (columns::REVIEWER, 14, Answer),
        ("Subsystem", 22, Text),
        ("Program", 14, Text),
        (columns::PROCEDURE, 28, Text),
        ("Class", 12, Text),
        ("Verdict", 14, Text),
        ("Confidence", 13, Number),
        ("File", 28, Text),
        ("First line", 12, Number),
        ("Last line", 12, Number),
        ("Rationale", 60, Text),
        (columns::DECIDED_AT, 26, Text),
        (columns::DECIDED_ON, 60, Text),
        ("Function", 36, Text),
        (columns::FINGERPRINT, 14, Text),
    ];
    Table::new("Requirements", columns, records.iter().map(requirement))
}

fn requirement(record: &Record) -> [String; 21] {
    let (rule, status) = (record.rule, record.status());
    let basis = record.standing.map(Standing::basis);
    let decided_on = match (status, record.standing) {
        (Status::NeedsAnotherLook, Some(standing)) => {
            lines([&standing.basis().statement].into_iter().chain(&standing.basis().preconditions))
        }
        (Status::Disputed, Some(standing)) => lines(standing.counting().map(Entry::opinion)),
        _ => String::new(),
    };
    let own = rule.evidence.first();
    [
        rule.id.to_string(),
        rule.statement.to_string(),
        lines(&rule.preconditions),
        if status == Status::Unreviewed { "" } else { status.words() }.to_owned(),
        record.standing.map_or("", Standing::wording).to_owned(),
        record.standing.map_or("", Standing::last_comment).to_owned(),
        basis.map(|entry| entry.decision.by.clone()).unwrap_or_default(),
        capitalised(record.subsystem),
        rule.program.to_string(),
        record.heading(),
        rule.class.words().to_owned(),
        verdict_words(rule.verdict).to_owned(),
        rule.confidence.to_string(),
        own.map(|lines| lines.file_path.to_string()).unwrap_or_default(),
        own.map(|lines| lines.start_line.to_string()).unwrap_or_default(),
        own.map(|lines| lines.end_line.to_string()).unwrap_or_default(),
        rule.rationale.to_string(),
        basis.map(|entry| entry.at.clone()).unwrap_or_default(),
        decided_on,
        record.function().to_owned(),
        rule.meaning.as_ref().map(sheet::fingerprint).unwrap_or_default(),
    ]
}

/// Those that carry out one of the records, with these in the order in which they run.
pub fn functions(outline: &Outline, records: &[Record]) -> Table {
    let columns = [
        ("Function", 36, Content::Text),
        ("Subsystem", 22, Content::Text),
        ("Trigger", 40, Content::Text),
        ("Takes", 36, Content::Text),
        ("Reads", 30, Content::Text),
        ("Changes", 30, Content::Text),
        ("Leads to", 36, Content::Text),
        ("Programs", 20, Content::Text),
        ("Rules", 9, Content::Number),
        ("Refusals", 40, Content::Text),
        ("Requirements", 60, Content::Text),
        ("Function ID", 26, Content::Text),
    ];
    let ids: BTreeSet<&Text> = records.iter().map(|record| &record.rule.id).collect();
    let names: BTreeMap<&Text, &str> = outline.validation.functions.iter().map(|one| (&one.id, &*one.name)).collect();
    let exported = |all: &'_ [Text]| Vec::from_iter(all.iter().filter(|id| ids.contains(id)).cloned());
    let rows = super::functions(outline).into_iter().filter_map(|Home { function, subsystem, .. }| {
        let rules = Some(exported(&function.requirements)).filter(|rules| !rules.is_empty())?;
        Some([
            function.name.to_string(),
            capitalised(subsystem),
            function.trigger.to_string(),
            function.takes.join(", "),
            function.reads.join(", "),
            function.changes.join(", "),
            lines(function.uses.iter().filter_map(|id| names.get(id))),
            function.programs.join(", "),
            rules.len().to_string(),
            exported(&function.refusals).join(", "),
            rules.join(", "),
            function.id.to_string(),
        ])
    });
    Table::new("Functions", columns, rows)
}

/// One row for each stretch of lines that a requirement cites.
pub fn traceability(records: &[Record]) -> Table {
    use Content::{Number, Text};
    let columns = [
        ("Requirement", 28, Text),
        ("Program", 14, Text),
        ("Procedure", 30, Text),
        ("Evidence", 14, Text),
        ("File", 36, Text),
        ("First line", 12, Number),
        ("Last line", 12, Number),
    ];
    let rows = records.iter().flat_map(|&Record { rule, .. }| {
        rule.evidence.iter().enumerate().map(move |(rank, lines)| {
            let role = if rank == 0 { "its own lines" } else { "relied on" };
            let (first, last) = (lines.start_line.to_string(), lines.end_line.to_string());
            [&*rule.id, &rule.program, &rule.symbol, role, &lines.file_path, &first, &last].map(str::to_owned)
        })
    });
    Table::new("Traceability", columns, rows)
}

pub fn dictionary(validation: &Validation) -> Table {
    use Content::{Number, Text};
    let columns = [
        ("Name", 30, Text),
        ("In words", 30, Text),
        ("Record", 26, Text),
        ("Type", 32, Text),
        ("Bytes", 9, Number),
        ("Valid values", 32, Text),
        ("Set in", 50, Text),
        ("Used in", 50, Text),
        ("File", 28, Text),
        ("Line", 9, Number),
    ];
    let rows = validation.dictionary.iter().map(|entry| {
        [
            entry.name.to_string(),
            entry.words.to_string(),
            entry.record.to_string(),
            entry.data_type.to_string(),
            entry.size.to_string(),
            lines(&entry.valid_values),
            entry.set_in.join(", "),
            entry.used_in.join(", "),
            entry.definition.file_path.to_string(),
            entry.definition.start_line.to_string(),
        ]
    });
    Table::new("Dictionary", columns, rows)
}

/// Programs against data, or for a large estate, one row for each program and each thing that it uses.
pub fn crud(validation: &Validation) -> Table {
    let mut namesakes = BTreeMap::<_, BTreeSet<_>>::new();
    validation.crud.iter().for_each(|entry| _ = namesakes.entry(&entry.resource).or_default().insert(&entry.scope));
    let data = |entry: &CrudEntry| {
        let scope = entry.scope.as_ref().filter(|_| namesakes[&entry.resource].len() > 1);
        let scope = scope.map(|scope| format!(" of {scope}")).unwrap_or_default();
        printable(&format!("{} ({}{scope})", entry.resource, phrases::resource_kind(entry.kind)))
    };
    let names: Vec<String> = validation.crud.iter().map(data).collect::<BTreeSet<_>>().into_iter().collect();
    if names.len() > MATRIX_COLUMNS {
        let columns = [("Program", 16), ("Data", 44), ("Use", 8)].map(|(name, width)| (name, width, Content::Text));
        let row =
            |entry: &CrudEntry| [entry.program.to_string(), data(entry), phrases::operation_letters(&entry.operations)];
        return Table::new("CRUD", columns, validation.crud.iter().map(row));
    }
    let mut rows = BTreeMap::<(&str, &str), Vec<String>>::new();
    for entry in &validation.crud {
        let cells = rows.entry((&entry.program, &entry.file_path)).or_insert_with(|| vec![String::new(); names.len()]);
        cells[names.partition_point(|name| *name < data(entry))] = phrases::operation_letters(&entry.operations);
    }
    let headings = ["Program".to_owned()].into_iter().chain(names);
    let row = |((program, _), cells): ((&str, _), _)| [printable(program)].into_iter().chain(cells).collect();
    Table {
        name: "CRUD",
        columns: headings.map(|heading| Column { heading, width: 16, content: Content::Text }).collect(),
        rows: rows.into_iter().map(row).collect(),
    }
}

/// Those that show one of the records.
pub fn examples(validation: &Validation, records: &[Record]) -> Table {
    use Content::Text;
    let columns = [
        ("Example", 24, Text),
        ("Program", 14, Text),
        ("Given", 50, Text),
        ("Answers", 40, Text),
        ("Then", 50, Text),
        ("Prints", 40, Text),
        ("Ending", 10, Text),
        ("Remarks", 40, Text),
        ("Requirements", 30, Text),
    ];
    let ids: BTreeSet<&str> = records.iter().map(|record| &*record.rule.id).collect();
    let values = |values: &Values| lines(values.0.iter().map(|(name, value)| format!("{name} = {value}")));
    let all =
        validation.examples.iter().flat_map(|program| program.examples.iter().map(move |example| (program, example)));
    let rows = all.filter_map(|(program, example)| {
        let shown = lines(example.requirements.iter().filter(|id| ids.contains(&***id)));
        let row = [
            example.id.to_string(),
            program.program.to_string(),
            values(&example.given),
            lines(example.answers.iter().map(|answer| format!("{}: {}", answer.question(), answer.status))),
            values(&example.then),
            lines(&example.prints),
            example.ending.words().to_owned(),
            lines(example.remarks.iter().map(|remark| &remark.text)),
            shown,
        ];
        Some(row).filter(|[.., shown]| !shown.is_empty())
    });
    Table::new("Examples", columns, rows)
}
