//! One feature: a scenario for each business rule, and an outline for each quantity that it sets limits on.
//! Where a program has worked examples, those are its scenarios.

use std::fmt::{Display, Write};

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_artifacts::examples::{Ending, Example, ProgramExamples};
use shallflow_model::{Clause, Logic};
use shallflow_review::Status;
use shallflow_wording::phrases::{as_clause, printable, split_statement};

use super::boundaries::{self, Quantity};
use super::{Record, View, clauses};
use crate::outline::is_rule;

const VALUE: &str = "<value>";
const OUTCOME: &str = "<outcome>";

#[derive(Default)]
struct Feature(String);

/// The file, and how many requirements it holds.
pub fn render(title: &str, view: View, records: &[Record], programs: &[ProgramExamples]) -> (Vec<u8>, usize) {
    let is_wanted = |record: &&Record| is_rule(record.rule) && record.status() != Status::Rejected;
    let records: Vec<&Record> = records.iter().filter(is_wanted).collect();
    let (mut files, mut examples) =
        (FxHashMap::<&str, Vec<&Record>>::default(), FxHashMap::<&str, Vec<&Example>>::default());
    records.iter().for_each(|record| files.entry(&record.rule.file_path).or_default().push(record));
    for program in programs {
        let sound = program.examples.iter().filter(|one| one.ending != Ending::Fault);
        examples.entry(&program.file_path).or_default().extend(sound);
    }
    let examples = |record: &Record| examples.get(&*record.rule.file_path).into_iter().flatten().copied();
    // A limit that only ever stands in a precondition is tested with the first rule under it.
    let (mut told, mut tested) = (FxHashSet::default(), FxHashSet::default());
    for Record { rule, .. } in &records {
        let limits = rule.logic.iter().flat_map(|logic| &logic.when).flat_map(boundaries::limits);
        tested.extend(limits.map(|limit| (&rule.file_path, limit)));
    }
    let function = |record: &Record| record.home.filter(|_| view == View::Function).map(|home| home.rank);
    let is_together = |left: &&Record, right: &&Record| match (function(left), function(right)) {
        (None, None) => (&left.rule.file_path, &left.rule.symbol) == (&right.rule.file_path, &right.rule.symbol),
        (left, right) => left == right,
    };
    let mut feature = Feature::default();
    feature.line(0, format_args!("Feature: {title}"));
    for group in records.chunk_by(is_together) {
        feature.heading(group[0], view);
        for record in group {
            let showing = examples(record).filter(|example| example.requirements.contains(&record.rule.id));
            if let Some(example) = showing.min_by_key(|example| told.contains(&example.id)) {
                told.insert(&example.id);
                feature.example(&[record], record.wording(), example);
                continue;
            }
            feature.scenario(record);
            let Some(logic) = &record.rule.logic else { continue };
            let inherited = logic.given.iter().flat_map(boundaries::limits);
            let inherited = inherited.filter(|&limit| tested.insert((&record.rule.file_path, limit)));
            let limits = logic.when.iter().flat_map(boundaries::limits).chain(inherited);
            let mut seen = FxHashSet::default();
            for (quantity, _) in limits.filter(|(quantity, _)| seen.insert(*quantity)) {
                feature.outline(record, logic, quantity);
            }
        }
        for record in group {
            let file = &files[&*record.rule.file_path];
            if file.last().is_some_and(|last| last.rule.id == record.rule.id) {
                feature.further(file, examples(record).filter(|example| !told.contains(&example.id)));
            }
        }
    }
    (feature.0.into_bytes(), records.len())
}

fn tag(text: &str) -> String {
    format!("@{}", text.replace(|letter: char| letter.is_whitespace() || "@#()\\".contains(letter), "_"))
}

/// Text in an outline that no example is put into.
fn fixed(text: &str) -> String {
    text.replace(VALUE, "< value>").replace(OUTCOME, "< outcome>")
}

impl Feature {
    fn line(&mut self, depth: usize, text: impl Display) {
        let line = printable(&format!("{}{text}", "  ".repeat(depth)));
        writeln!(self.0, "{}", line.trim_end()).expect("a string takes any text");
    }

    fn heading(&mut self, first: &Record, view: View) {
        self.line(0, "");
        match first.home.filter(|_| view == View::Function) {
            Some(home) => {
                self.line(1, format_args!("Rule: {}", home.function.name));
                self.line(2, format_args!("# {}", home.function.trigger));
            }
            None => self.line(1, format_args!("Rule: {}: {}", first.rule.program, first.heading())),
        }
    }

    /// The examples that are no scenario of one of a file's rules.
    fn further<'e>(&mut self, file: &[&Record], examples: impl Iterator<Item = &'e Example>) {
        let mut is_first = true;
        for example in examples {
            let shown: Vec<&Record> =
                file.iter().copied().filter(|record| example.requirements.contains(&record.rule.id)).collect();
            let Some(first) = shown.first() else { continue };
            if std::mem::take(&mut is_first) {
                self.line(0, "");
                self.line(1, format_args!("Rule: {}: Further branches and limits", first.rule.program));
            }
            self.example(&shown, &example.id, example);
        }
    }

    fn steps(&mut self, keyword: &str, steps: impl IntoIterator<Item = String>) {
        for (index, step) in steps.into_iter().enumerate() {
            self.line(3, format_args!("{} {step}", if index == 0 { keyword } else { "And" }));
        }
    }

    fn tags(&mut self, record: &Record, more: &str) {
        let status = Some(record.status()).filter(|&status| status != Status::Unreviewed);
        let status = status.map(|status| format!(" {}", tag(&status.words().replace(' ', "-")))).unwrap_or_default();
        self.line(0, "");
        self.line(2, format_args!("{}{status}{more}", tag(&record.rule.id)));
    }

    fn scenario(&mut self, record: &Record) {
        let rule = record.rule;
        self.tags(record, "");
        self.line(2, format_args!("Scenario: {}", record.wording()));
        rule.evidence.iter().take(1).for_each(|lines| self.line(3, format_args!("# {}", lines.place())));
        self.steps("Given", rule.preconditions.iter().map(|text| as_clause(text)));
        let (opening, outcome) = split_statement(&rule.statement).unzip();
        let when = match opening.map(|text| text.strip_prefix("When ").ok_or(text)) {
            Some(Ok(condition)) => condition.to_owned(),
            Some(Err(repetition)) if !repetition.is_empty() => {
                format!("{} runs, {}", rule.symbol, as_clause(repetition))
            }
            _ => format!("{} runs", rule.symbol),
        };
        self.steps("When", [when]);
        let effects = rule.logic.iter().flat_map(|logic| &logic.then).map(|effect| effect.text.as_str());
        let effects: Vec<&str> = effects.collect();
        // The sentence may fold effects together, or be a model's. Then it says more than they do.
        let is_listed = |outcome: &str| !effects.is_empty() && effects.iter().all(|effect| outcome.contains(effect));
        match outcome {
            Some(outcome) if is_listed(outcome) => {
                self.steps("Then", effects.iter().map(|effect| format!("the system shall {effect}")));
            }
            Some(outcome) => self.steps("Then", [format!("the system shall {outcome}")]),
            None => self.steps("Then", [as_clause(&rule.statement)]),
        }
    }

    fn example(&mut self, records: &[&Record], title: &str, example: &Example) {
        let others: String = records[1..].iter().map(|record| format!(" {}", tag(&record.rule.id))).collect();
        self.tags(records[0], &format!("{others} {}", tag(&example.id)));
        self.line(2, format_args!("Scenario: {title}"));
        let lines = records[0].rule.evidence.iter().take(usize::from(records.len() == 1)).map(|lines| lines.place());
        lines
            .chain(example.remarks.iter().map(|remark| remark.text.clone()))
            .for_each(|text| self.line(3, format_args!("# {text}")));
        let quoted = |text: &str| format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""));
        let value = |(name, value): &(String, String)| format!("{name} is {}", quoted(value));
        let answers = example.answers.iter().filter(|answer| !answer.status.is_empty());
        let answers = answers.map(|answer| format!("{} answers {}", answer.question(), quoted(&answer.status)));
        self.steps("Given", example.given.0.iter().map(value).chain(answers));
        self.steps("When", [format!("{} runs", records[0].rule.program)]);
        let prints = example.prints.iter().map(|line| format!("it prints {}", quoted(line.trim_end())));
        let ending = format!("it ends {}", if example.ending == Ending::Normal { "normally" } else { "abnormally" });
        self.steps("Then", example.then.0.iter().map(value).chain(prints).chain([ending]));
    }

    fn outline<'a>(&mut self, record: &Record, logic: &'a Logic, quantity: Quantity<'a>) {
        let all = || logic.given.iter().chain(&logic.when);
        let deciding: Vec<&Clause> = all().filter(|clause| quantity.is_tested_by(clause)).collect();
        let examples = quantity.examples(&deciding);
        let Some(assumptions) = quantity.assumptions(&deciding).filter(|_| !examples.is_empty()) else { return };
        let worded = Some(&record.rule.preconditions).filter(|texts| texts.len() == logic.given.len());
        let others = all().enumerate().filter(|(_, clause)| !quantity.is_tested_by(clause)).map(|(index, clause)| {
            let sentence = worded.and_then(|texts| texts.get(index));
            sentence.map_or_else(|| clauses::words(clause, true, "is"), |text| as_clause(text))
        });
        let (id, name) = (fixed(&record.rule.id), fixed(&quantity.name()));
        self.tags(record, " @boundary");
        self.line(2, format_args!("Scenario Outline: {id} at the limits of {}", name.trim_end_matches(',')));
        self.steps("Given", others.chain(assumptions).map(|step| fixed(&step)));
        self.steps("When", [format!("{name} {} {VALUE}", quantity.verb())]);
        self.steps("Then", [format!("requirement {id} {OUTCOME}")]);
        self.line(0, "");
        self.line(3, "Examples:");
        let cell = |text: &str| fixed(text).replace('\\', r"\\").replace('|', r"\|");
        let rows =
            examples.iter().map(|(value, holds)| (cell(value), if *holds { "applies" } else { "does not apply" }));
        let rows: Vec<(String, &str)> = [("value".to_owned(), "outcome")].into_iter().chain(rows).collect();
        let width = rows.iter().map(|(value, _)| value.chars().count()).max().unwrap_or(0).min(200);
        rows.iter().for_each(|(value, outcome)| self.line(4, format_args!("| {value:width$} | {outcome:14} |")));
    }
}
