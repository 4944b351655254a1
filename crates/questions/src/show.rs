//! One rule, function, program, store, table or field, with its lines.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use shallflow_artifacts::functions::Function;
use shallflow_artifacts::validation::{
    Checked, Class, DictionaryEntry, Evidence, Requirement, ValueTable, verdict_words,
};
use shallflow_model::store::Store;
use shallflow_model::{Error, ErrorKind, Result, Text, given_file};
use shallflow_render::homes::Homes;
use shallflow_render::outline::{Outline, is_rule};
use shallflow_render::search::Kind;
use shallflow_review::{Recorder, Status};
use shallflow_wording::phrases::{count, entry_kind, line_range, operation_letters};

use crate::names::Subject;
use crate::{Reply, Run, chapter};

/// A reply in the making.
struct Sheet<'a> {
    run: &'a Run,
    outline: &'a Outline<'a>,
    reviews: &'a Recorder<'a>,
    text: Vec<String>,
    json: Value,
}

impl Run {
    /// `name` may also be `PATH:FIRST-LAST`, for some lines and the rules on them.
    pub fn show(&self, name: &str) -> Result<Reply> {
        let (validation, reviews, outline) = (&self.validation, self.reviews()?, Outline::new(&self.validation));
        let json = json!({ "question": "show" });
        let mut sheet = Sheet { run: self, outline: &outline, reviews: &reviews, text: Vec::new(), json };
        if let Some((path, start, end)) = self.stretch(name)? {
            sheet.stretch(path, start, end)?;
            return Ok(Reply::new(&sheet.text, sheet.json));
        }
        let (Subject { kind, at }, others) = self.subject(name, &reviews)?;
        sheet.json["kind"] = json!(kind);
        match kind {
            Kind::Rule => sheet.rule(&validation.requirements[at])?,
            Kind::Function => sheet.function(&validation.functions[at])?,
            Kind::Program => sheet.program(at),
            Kind::Store => sheet.store(&validation.stores[at]),
            Kind::Table => sheet.table(&validation.tables[at]),
            Kind::Field => sheet.field(&validation.dictionary[at])?,
        }
        sheet.fact("\nThe name also fits", others.iter().map(|kind| format!("{}:{}", kind.word(), name.trim())));
        Ok(Reply::new(&sheet.text, sheet.json))
    }

    /// A file may be named without its folders, as chapters cite it.
    fn stretch(&self, name: &str) -> Result<Option<(&str, u32, u32)>> {
        let Some((file, lines)) = name.trim().trim_matches(['[', ']']).rsplit_once(':') else { return Ok(None) };
        let (start, end) = lines.split_once('-').unwrap_or((lines, lines));
        let (Ok(start), Ok(end)) = (start.parse::<u32>(), end.parse::<u32>()) else { return Ok(None) };
        let paths = || self.validation.files.iter().map(|it| &*it.file_path).filter(|path| given_file(path) == *path);
        let mut found = Vec::from_iter(paths().filter(|path| *path == file));
        if found.is_empty() {
            found.extend(paths().filter(|path| shallflow_source::file_name(path) == file));
        }
        match found[..] {
            [] => Ok(None),
            [path] => Ok(Some((path, start.max(1), end.max(start)))),
            _ => Err(Error::new(ErrorKind::Usage, format!("several files are named {file}"))
                .with_hint(format!("give one of {}", found.join(", ")))),
        }
    }
}

fn named(function: &Function) -> String {
    format!("{} ({})", function.name, function.id)
}

impl<'a> Sheet<'a> {
    fn line(&mut self, line: impl Into<String>) {
        self.text.push(line.into());
    }

    /// Nothing, if there is no item.
    fn fact<S: AsRef<str>>(&mut self, title: &str, items: impl IntoIterator<Item = S>) {
        let items = Vec::from_iter(items.into_iter().map(|item| item.as_ref().to_owned()));
        self.text.extend((!items.is_empty()).then(|| format!("{title}: {}", items.join(", "))));
    }

    fn list(&mut self, title: &str, items: impl IntoIterator<Item = String>) {
        let mut items = items.into_iter().map(|item| format!("  {item}")).peekable();
        self.text.extend(items.peek().map(|_| format!("\n{title}:")));
        self.text.extend(items);
    }

    /// The keys of the entry in `validation.json`. A store's and a table's own kind is their `type`.
    fn entry(&mut self, entry: Value) {
        for (key, value) in entry.as_object().into_iter().flatten() {
            self.json[if key == "kind" { "type" } else { key }] = value.clone();
        }
    }

    fn status(&self, rule: &Requirement) -> Status {
        self.reviews.standings.get(&rule.id).map_or(Status::Unreviewed, |standing| standing.status)
    }

    /// Each with its id and its own lines. They are `rules` in the JSON.
    fn rules(&mut self, title: Option<&str>, rules: &[&Requirement]) {
        let brief = |rule: &&Requirement| {
            let own = rule.evidence.first();
            json!({
                "id": rule.id, "statement": rule.statement, "preconditions": rule.preconditions, "status": self.status(rule),
                "file_path": own.map(|own| &own.file_path),
                "start_line": own.map(|own| own.start_line), "end_line": own.map(|own| own.end_line),
            })
        };
        self.json["rules"] = rules.iter().map(brief).collect();
        let told = |rule: &&Requirement| {
            let place = rule.evidence.first().map(Evidence::place).unwrap_or_default();
            let given = match rule.preconditions.len() {
                0 => String::new(),
                some => format!(", {}", count(some, "precondition")),
            };
            format!("{}  {place}{given}\n      {}", rule.id, rule.statement)
        };
        title.into_iter().for_each(|title| self.list(title, rules.iter().map(told)));
    }

    fn with_ids(&self, ids: &[Text]) -> Vec<&'a Requirement> {
        let wanted: rustc_hash::FxHashSet<&Text> = ids.iter().collect();
        let found = self.run.validation.requirements.iter().filter(|rule| wanted.contains(&rule.id));
        let found: rustc_hash::FxHashMap<&str, _> = found.map(|rule| (&*rule.id, rule)).collect();
        ids.iter().filter_map(|id| found.get(&**id).copied()).collect()
    }

    /// Each stretch has a title, a path, and its first and last line. They are `lines` in the JSON.
    fn quote(&mut self, stretches: &[(&str, &str, u32, u32)]) -> Result<()> {
        let report = self.run.report.as_ref().filter(|report| report.has_source());
        let texts = report.map(|report| report.texts(|path| stretches.iter().any(|it| it.1 == path))).transpose()?;
        let texts: FxHashMap<String, String> = texts.into_iter().flatten().collect();
        let mut quoted = Vec::new();
        for &(title, path, start, end) in stretches {
            let lines = texts
                .get(path)
                .map(|text| Vec::from_iter((1..=end).zip(text.lines()).skip(start.saturating_sub(1) as usize)));
            self.line(format!("\n{title} {path}:{}", line_range(start, end)));
            self.text.extend(lines.iter().flatten().map(|(number, line)| format!("{number:>6}  {line}")));
            let text = lines.map(|lines| Vec::from_iter(lines.into_iter().map(|(_, line)| line)).join("\n"));
            quoted.push(json!({ "file_path": path, "start_line": start, "end_line": end, "text": text }));
        }
        if report.is_none() {
            self.line("\nThe run holds no source text. It takes the settings report.html and report.include_source.");
        }
        self.json["lines"] = quoted.into();
        Ok(())
    }

    fn stretch(&mut self, path: &str, start: u32, end: u32) -> Result<()> {
        self.json["kind"] = "lines".into();
        self.quote(&[("Lines", path, start, end)])?;
        self.text[0] = self.text[0].trim_start().to_owned();
        let is_there = |own: &Evidence| *own.file_path == *path && own.start_line <= end && start <= own.end_line;
        let rules = self.run.validation.requirements.iter().filter(|rule| rule.evidence.first().is_some_and(is_there));
        self.rules(Some("Business rules on them"), &Vec::from_iter(rules.filter(|rule| is_rule(rule))));
        Ok(())
    }

    fn rule(&mut self, rule: &Requirement) -> Result<()> {
        let (home, standing) = (Homes::new(&self.run.validation).of(rule), self.reviews.standings.get(&rule.id));
        self.entry(json!(rule));
        (self.json["function"], self.json["status"]) = (json!(home.map(|home| &home.id)), json!(self.status(rule)));
        self.line(format!("Rule {}, in {}.{}\n\n{}", rule.id, rule.program, rule.symbol, rule.statement));
        self.list("Provided that", rule.preconditions.iter().map(ToString::to_string));
        self.line("");
        self.fact("Function", home.map(named));
        self.fact("A model's remark, which the check is not about", &rule.remark);
        self.fact("Class", (rule.class == Class::Plumbing).then_some(rule.class.words()));
        let how = if rule.checked == Checked::Run { "by running its code" } else { "by reading only" };
        self.fact("Checked", [verdict_words(rule.verdict), how].into_iter().chain(rule.reason.as_deref()));
        let opinions = standing.iter().flat_map(|standing| standing.counting()).map(|entry| entry.opinion());
        self.line(format!("Review: {}", self.status(rule).words()));
        self.fact("Decisions", opinions);
        let stretches = rule.evidence.iter().enumerate().map(|(rank, it)| {
            (if rank == 0 { "Its lines are" } else { "It relies on" }, &*it.file_path, it.start_line, it.end_line)
        });
        self.quote(&Vec::from_iter(stretches))
    }

    fn function(&mut self, function: &Function) -> Result<()> {
        let functions = &self.run.validation.functions;
        let whole = functions.iter().find(|it| Some(&it.id) == function.part_of.as_ref()).unwrap_or(function);
        self.entry(json!(function));
        self.line(format!("Function {}", named(function)));
        let nodes = self.run.report.as_ref().map(|report| report.chapter(&whole.id)).transpose()?.flatten();
        let label = function.name.strip_prefix(&format!("{}: ", whole.name)).unwrap_or(&function.name);
        let told = nodes.as_deref().and_then(|nodes| match function.part_of {
            Some(_) => chapter::part(nodes, label),
            None => Some(nodes),
        });
        self.fact("A choice of", function.part_of.as_ref().map(|_| named(whole)));
        self.fact("Its choices", functions.iter().filter(|it| it.part_of.as_ref() == Some(&function.id)).map(named));
        let rules = self.with_ids(&function.requirements);
        match told.map(chapter::text) {
            Some(text) => {
                self.line(format!("\n{text}"));
                self.json["chapter"] = text.into();
                self.rules(None, &rules);
            }
            None => {
                self.fact("Started by", [&function.trigger]);
                self.fact("Programs", &function.programs);
                self.fact("Takes", &function.takes);
                self.fact("Reads", &function.reads);
                self.fact("Changes", &function.changes);
                self.rules(Some("Its rules, in the order in which they run"), &rules);
            }
        }
        Ok(())
    }

    fn program(&mut self, at: usize) {
        let (outline, validation) = (self.outline, &self.run.validation);
        let (file, homes) = (&outline.files[at], Homes::new(validation));
        self.entry(json!(file.summary));
        self.json["name"] = file.name().into();
        self.line(format!("{}, in {} ({})", file.name(), file.path(), count(file.totals.lines, "line")));
        self.fact("Its header says", &file.summary.description);
        let own: BTreeSet<&Text> = file.requirements().iter().filter_map(|rule| Some(&homes.of(rule)?.id)).collect();
        let functions = validation.functions.iter().filter(|it| own.contains(&it.id) || *it.file_path == *file.path());
        self.json["functions"] = functions.clone().map(|function| &*function.id).collect();
        self.fact("Functions", functions.map(named));
        self.fact("Started by", file.started_by.iter().map(|it| format!("{} {}", entry_kind(it.kind), it.symbol)));
        self.fact("Called by", file.called_by.iter().map(|caller| outline.files[*caller].path()));
        self.fact("Calls", &file.summary.calls);
        self.fact(
            "Data",
            file.data.iter().map(|it| format!("{} ({})", it.resource, operation_letters(&it.operations))),
        );
        let gaps = validation.gaps.iter().filter(|gap| *gap.file_path == *file.path());
        self.list("Gaps", gaps.map(|gap| format!("line {}: {}", gap.line, gap.message)));
        let rules = Vec::from_iter(file.requirements().iter().filter(|rule| is_rule(rule)));
        self.rules(Some("Business rules"), &rules);
    }

    fn store(&mut self, store: &Store) {
        self.entry(json!(store));
        let kind = self.json["type"].as_str().unwrap_or_default().replace('_', " ");
        self.line(format!("Store {} ({kind})", store.name));
        self.fact("Only within", &store.scope);
        self.fact("Note", &store.note);
        self.fact("Also called", &store.aliases);
        self.fact("Columns", &store.columns);
        self.fact("Programs", &store.programs);
        self.fact("Jobs", &store.jobs);
        let wholes = || self.run.validation.functions.iter().filter(|function| function.part_of.is_none());
        self.fact("Changed by", wholes().filter(|function| function.changes.contains(&store.name)).map(named));
        self.fact("Read by", wholes().filter(|function| function.reads.contains(&store.name)).map(named));
        self.list("Findings", store.findings.iter().cloned());
        for layout in &store.layouts {
            let fields = layout.fields.iter().map(|field| {
                let (indent, picture) = (2 * field.depth as usize, field.picture.as_deref().unwrap_or_default());
                let occurs = field.occurs.map(|times| format!(" × {times}")).unwrap_or_default();
                format!("{:>6}{:>6}{:indent$}{}  {picture}{occurs}", field.offset, field.length, "", field.name)
            });
            let title = format!("Layout {} at {}:{}, by offset and length", layout.name, layout.file_path, layout.line);
            self.list(&title, fields);
        }
    }

    fn table(&mut self, table: &ValueTable) {
        self.entry(json!(table));
        let place = format!("{}:{}", table.place.file_path, line_range(table.place.start_line, table.place.end_line));
        self.line(format!("Table {} ({}), at {place}", table.name, table.words));
        self.fact("Programs", &table.programs);
        let cells =
            |row: &[Option<Text>]| Vec::from_iter(row.iter().map(|cell| cell.as_deref().unwrap_or("none"))).join(" | ");
        let columns = Vec::from_iter(table.columns.iter().map(|column| &*column.words)).join(" | ");
        self.list(&columns, (1..).zip(table.rows.iter()).map(|(number, row)| format!("{number}. {}", cells(row))));
        self.rules(Some("Rules that use it"), &self.with_ids(&table.requirements));
    }

    fn field(&mut self, field: &DictionaryEntry) -> Result<()> {
        self.entry(json!(field));
        let guess = if field.guess.is_some() { ", a guess" } else { "" };
        self.line(format!("Field {} ({}{guess}), in {}", field.name, field.words, field.record));
        self.fact("Type", [field.data_type.to_string(), count(field.size as usize, "byte")]);
        self.fact("Valid values", &field.valid_values);
        self.fact("Set in", &field.set_in);
        self.fact("Used in", &field.used_in);
        let place = &field.definition;
        self.quote(&[("Defined at", &place.file_path, place.start_line, place.end_line)])?;
        self.rules(Some("Rules that name it"), &self.with_ids(&field.requirements));
        Ok(())
    }
}
