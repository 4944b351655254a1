//! A block's lines as a nested list, in which each condition stands once, over what it selects.

use std::sync::Arc;

use shallflow_artifacts::functions::{Block, Lead, Line, LineKind, Story, Synopsis};
use shallflow_artifacts::validation::Requirement;
use shallflow_model::Language;
use shallflow_wording::phrases::{capitalised, list};

use super::decision_table::{self, Cells};
use super::escape::{Inert, inert};
use super::page::Page;
use super::refusals::Refusals;
use super::series::{self, COUNTER, Series};
use super::versions::Likeness;
use crate::outline::{File, Outline, is_rule};

/// Fewer cases read better as sentences.
const LEAST_ROWS: usize = 3;
/// More rules of one line than this are cited from the first to the last.
const MOST_CITED: usize = 3;
const MOST_LINES_APART: u32 = 3;

/// A story, with the requirements that its lines count.
pub struct Told {
    pub story: Arc<Story>,
    requirements: Arc<Vec<Requirement>>,
    pub is_cobol: bool,
}

pub struct Steps<'s> {
    pub refusals: &'s Refusals<'s>,
    pub likeness: &'s Likeness,
    /// The blocks that are functions of their own, with their names.
    pub choices: Vec<(&'s Block, &'s str)>,
}

/// One item of a list.
struct Item {
    text: String,
    inner: Vec<Item>,
    /// The heading and the rows of a table under it.
    rows: Vec<Vec<String>>,
}

impl Told {
    pub fn new(outline: &Outline, story: &Synopsis) -> Self {
        let file = outline.file_index(&story.file_path).map(|index| &outline.files[index]);
        let is_cobol = file.is_some_and(|file| file.summary.language == Language::Cobol);
        Self { story: story.story.load(), requirements: file.map(File::load).unwrap_or_default(), is_cobol }
    }

    /// The ids of some requirements with their lines. Those that stand together in the source are cited as one.
    pub fn sources(&self, page: &mut Page, rules: &[u32]) -> String {
        let remarks: String = rules.iter().map(|rule| self.remark(*rule as usize)).collect();
        let rules = Vec::from_iter(rules.iter().map(|rule| &self.requirements[*rule as usize]));
        let most_apart = if rules.len() > MOST_CITED { u32::MAX } else { MOST_LINES_APART };
        let are_together = |one: &&Requirement, next: &&Requirement| {
            one.evidence.first().zip(next.evidence.first()).is_some_and(|(one, next)| {
                one.file_path == next.file_path
                    && next.start_line <= one.end_line.saturating_add(most_apart)
                    && one.start_line <= next.end_line.saturating_add(most_apart)
            })
        };
        let source = |run: &[&Requirement]| {
            let ids = run.iter().map(|rule| inert(&rule.id));
            let places = run.iter().filter_map(|rule| rule.evidence.first());
            let lines = places.clone().map(|place| place.start_line).min().zip(places.map(|it| it.end_line).max());
            let place =
                run[0].evidence.first().zip(lines).map(|(own, (start, end))| page.cite(&own.file_path, start, end));
            Vec::from_iter(ids.chain(place)).join(" ")
        };
        Vec::from_iter(rules.chunk_by(are_together).map(source)).join(" ")
            + &page.layout.showcase.formula(&rules)
            + &remarks
    }

    /// A decision bears the rule that leads to it. These follow a space, if there are any.
    fn sources_of_decisions(&self, page: &mut Page, lines: &[Line]) -> String {
        let decisions = lines.iter().filter(|line| line.kind == LineKind::Choice);
        let rules = Vec::from_iter(decisions.flat_map(|line| line.rules.iter().copied()));
        if rules.is_empty() { String::new() } else { format!(" {}", self.sources(page, &rules)) }
    }

    /// A model's remark stands at the first rule of its group, after a space.
    fn remark(&self, rule: usize) -> String {
        let own = &self.requirements[rule];
        let earlier = self.requirements[..rule].iter().rev().take_while(|other| other.symbol == own.symbol);
        let is_new = |_: &_| !earlier.filter(|other| is_rule(other)).any(|other| other.remark == own.remark);
        own.remark
            .as_ref()
            .filter(is_new)
            .map(|remark| format!(" *The model's remark:* {}", Inert(remark)))
            .unwrap_or_default()
    }

    fn block_of(&self, line: &Line) -> Option<&Block> {
        line.reach.block().filter(|_| line.kind == LineKind::Function).map(|block| &self.story.blocks[block as usize])
    }

    /// The requirements of some lines, however deep.
    pub fn rules(lines: &[Line]) -> Vec<u32> {
        let mut rules = Vec::new();
        lines.iter().for_each(|line| line.visit(&mut |inner| rules.extend(&inner.rules)));
        rules
    }
}

impl Item {
    fn new(text: String, inner: Vec<Item>) -> Self {
        Self { text, inner, rows: Vec::new() }
    }

    fn write(&self, page: &mut Page, indent: usize, mark: &str) {
        page.line(format_args!("{:indent$}{mark} {}", "", self.text.trim_end()));
        let indent = indent + mark.len() + 1;
        if !self.rows.is_empty() {
            page.blank();
            let rows = [&self.rows[0], &vec!["---".to_owned(); self.rows[0].len()]].map(|cells| cells.join(" | "));
            let rows = rows.into_iter().chain(self.rows[1..].iter().map(|cells| cells.join(" | ")));
            rows.for_each(|row| page.line(format_args!("{:indent$}| {row} |", "")));
            page.blank();
        }
        self.inner.iter().for_each(|item| item.write(page, indent, "-"));
    }
}

/// The one thing that a case tests, and what it asks of it.
fn subject(case: &Line) -> Option<(&str, &str)> {
    case.reach.0.iter().find_map(|lead| match lead {
        Lead::Subject { subject, predicate, .. } => Some((&**subject, &**predicate)),
        _ => None,
    })
}

impl Steps<'_> {
    pub fn write(&self, page: &mut Page, told: &Told, lines: &[Line]) {
        for (number, item) in (1..).zip(self.items(page, told, lines)) {
            item.write(page, 0, &format!("{number}."));
        }
        page.end_list();
    }

    fn items(&self, page: &mut Page, told: &Told, lines: &[Line]) -> Vec<Item> {
        let mut items = Vec::new();
        for (mut run, is_same) in self.likeness.runs(lines) {
            if is_same {
                items.push(Item::new(inert(self.likeness.point(&told.story, run)), Vec::new()));
                continue;
            }
            while let Some(first) = run.first() {
                if let Some(Series { lines, rounds, range }) = series::find(run, series::LONGEST_PERIOD) {
                    let opening = match range {
                        Some((first, last)) => format!("For each {COUNTER} from {first} to {last}"),
                        None => format!("Do {rounds} times"),
                    };
                    items.push(self.under(page, told, &opening, &lines));
                    run = &run[rounds * lines.len()..];
                    continue;
                }
                let numbers: Vec<usize> = run.iter().map_while(|line| self.lone_refusal(line)).collect();
                let (at, mut count) = (items.len(), numbers.len().max(1));
                match first.kind {
                    _ if !numbers.is_empty() => {
                        items.push(Item::new(format!("Check {}.", refusals(&numbers)), Vec::new()))
                    }
                    _ if let Some(cases) = decision_table::decisions(run) => {
                        items.push(self.table(page, told, &cases, "Apply in turn each row that matches"));
                        count = cases.len();
                    }
                    LineKind::Choice => items.extend(self.choice(page, told, &first.inner)),
                    _ => items.push(self.item(page, told, first, "")),
                }
                items[at].text += &told.sources_of_decisions(page, &run[..count]);
                run = &run[count..];
            }
        }
        items
    }

    /// The number of a decision that does nothing but refuse in one case.
    fn lone_refusal(&self, line: &Line) -> Option<usize> {
        match &line.inner[..] {
            [only] if line.kind == LineKind::Choice => self.refusals.number(only),
            _ => None,
        }
    }

    /// `opening` is a condition that stands before it on the same line.
    fn item(&self, page: &mut Page, told: &Told, line: &Line, opening: &str) -> Item {
        let words = match line.kind {
            LineKind::Function => self.function(told, line),
            _ => line.text.to_string(),
        };
        let text = if opening.is_empty() { inert(capitalised(&words)) } else { format!("{opening} {}", Inert(&words)) };
        let end = match line.kind {
            LineKind::Statement => "",
            _ if line.inner.is_empty() && words.ends_with(".\"") => "",
            _ if line.inner.is_empty() => ".",
            _ => ":",
        };
        let source =
            if line.rules.is_empty() { String::new() } else { format!(" {}", told.sources(page, &line.rules)) };
        Item::new(format!("{text}{end}{source}"), self.items(page, told, &line.inner))
    }

    /// The name of the function that a block is, if it is one.
    pub fn function_of(&self, block: &Block) -> Option<&str> {
        self.choices.iter().find(|(other, _)| std::ptr::eq(*other, block)).map(|(_, name)| *name)
    }

    fn function(&self, told: &Told, line: &Line) -> String {
        format!("do \"{}\"", told.block_of(line).and_then(|block| self.function_of(block)).unwrap_or_default())
    }

    /// A case's lines. The dispatch of a program that is merely called on the way stays in its place.
    fn body<'l>(&self, told: &'l Told, case: &'l Line) -> &'l [Line] {
        match &case.inner[..] {
            [only] if let Some(block) = told.block_of(only).filter(|block| self.function_of(block).is_none()) => {
                &block.lines
            }
            inner => inner,
        }
    }

    fn table(&self, page: &mut Page, told: &Told, cases: &[&Line], opening: &str) -> Item {
        let Cells { common, rows } = decision_table::cells(cases);
        let sources = cases.iter().map(|case| told.sources(page, &Told::rules(&case.inner)));
        let rows = rows.into_iter().zip(["Rule".to_owned()].into_iter().chain(sources));
        let rows = rows.map(|(cells, source)| cells.into_iter().map(inert).chain([source]).collect()).collect();
        let common = common.map(|common| format!(", each of which also sets {}", Inert(common))).unwrap_or_default();
        Item { rows, ..Item::new(format!("{opening}{common}:"), Vec::new()) }
    }

    fn choice(&self, page: &mut Page, told: &Told, mut cases: &[Line]) -> Vec<Item> {
        let is_row = |case: &Line| decision_table::is_row(case);
        let (mut items, rows) = (Vec::new(), cases.iter().rev().take_while(|case| is_row(case)).count());
        // Up to the last series, the cases are told one by one.
        let after_series = (0..cases.len()).rev().take_while(|at| series::find(&cases[*at..], 1).is_none()).count();
        let rows = rows.min(after_series);
        let last_subject = cases.iter().rev().take(2).find_map(|case| Some(subject(case)?.0));
        let is_on_it = |case: &&Line| subject(case).map_or(case.text.is_empty(), |(own, _)| Some(own) == last_subject);
        let on_one_subject = cases
            .iter()
            .rev()
            .enumerate()
            .take_while(|(at, case)| is_on_it(case) || *at == 0 && self.refusals.number(case).is_some())
            .count();
        while let Some(case) = cases.first() {
            if let Some(Series { lines, rounds, range: Some((first, last)) }) = series::find(cases, 1) {
                let verb = if items.is_empty() { "For" } else { "Otherwise, for" };
                let opening =
                    format!("{verb} the first {COUNTER} from {first} to {last} for which {}", Inert(&lines[0].text));
                items.push(self.under(page, told, &opening, &lines[0].inner));
                cases = &cases[rounds..];
                continue;
            }
            if (LEAST_ROWS..=rows).contains(&cases.len()) {
                let opening =
                    format!("{} the first row that matches", if items.is_empty() { "Take" } else { "Otherwise, take" });
                items.push(self.table(page, told, &Vec::from_iter(cases), &opening));
                break;
            }
            let is_dispatch = (LEAST_ROWS..=on_one_subject.min(after_series)).contains(&cases.len())
                && cases.iter().filter(|case| self.refusals.number(case).is_none()).nth(1).is_some();
            if let Some(subject) = last_subject.filter(|_| is_dispatch) {
                let opening = if items.is_empty() { "Depending on" } else { "Otherwise, depending on" };
                let inner = cases.iter().map(|case| self.value_case(page, told, case, subject)).collect();
                let mut leads = cases.iter().flat_map(|case| &case.reach.0);
                let may_overlap = leads.any(|lead| matches!(lead, Lead::Subject { is_exact: false, .. }));
                let first = if may_overlap { ", at the first that holds" } else { "" };
                items.push(Item::new(format!("{opening} {}{first}:", Inert(subject)), inner));
                break;
            }
            let numbers: Vec<usize> = cases.iter().map_while(|case| self.refusals.number(case)).collect();
            items.push(match numbers.len() {
                0 => self.case(page, told, case, items.is_empty()),
                count => {
                    let (verb, until) = (
                        if items.is_empty() { "Check" } else { "Otherwise, check" },
                        if count > 1 { ", up to the first that holds" } else { "" },
                    );
                    Item::new(format!("{verb} {}{until}.", refusals(&numbers)), Vec::new())
                }
            });
            cases = &cases[numbers.len().max(1)..];
        }
        items
    }

    fn case(&self, page: &mut Page, told: &Told, case: &Line, is_first: bool) -> Item {
        let opening = match (is_first, case.text.is_empty()) {
            (true, _) => format!("If {}", Inert(&case.text)),
            (false, false) => format!("Otherwise, if {}", Inert(&case.text)),
            (false, true) => "Otherwise".to_owned(),
        };
        self.under(page, told, &opening, self.body(told, case))
    }

    /// One case of a decision on one thing, which stands above it.
    fn value_case(&self, page: &mut Page, told: &Told, case: &Line, asked: &str) -> Item {
        let opening = match subject(case).filter(|(own, _)| *own == asked) {
            Some((_, predicate)) => format!("If {}", Inert(predicate)),
            None => "Otherwise".to_owned(),
        };
        match self.refusals.number(case) {
            Some(number) => Item::new(format!("{opening}, check refusal {number}."), Vec::new()),
            None => self.under(page, told, &opening, self.body(told, case)),
        }
    }

    /// Some lines under the words that select or repeat them.
    fn under(&self, page: &mut Page, told: &Told, opening: &str, body: &[Line]) -> Item {
        let is_told_here = || self.likeness.runs(body).iter().all(|(_, is_same)| !is_same);
        match body {
            [] => Item::new(format!("{opening}, do nothing."), Vec::new()),
            [only] if matches!(only.kind, LineKind::Deed | LineKind::Step | LineKind::Function) && is_told_here() => {
                self.item(page, told, only, &format!("{opening},"))
            }
            _ if let Some(numbers) = body.iter().map(|line| self.lone_refusal(line)).collect::<Option<Vec<_>>>() => {
                let sources = told.sources_of_decisions(page, body);
                Item::new(format!("{opening}, check {}.{sources}", refusals(&numbers)), Vec::new())
            }
            _ => {
                let mut inner = self.items(page, told, body);
                match &mut inner[..] {
                    [table] if !table.rows.is_empty() => Item {
                        rows: std::mem::take(&mut table.rows),
                        ..Item::new(
                            format!("{opening}, {}{}", table.text[..1].to_lowercase(), &table.text[1..]),
                            Vec::new(),
                        )
                    },
                    _ => Item::new(format!("{opening}:"), inner),
                }
            }
        }
    }
}

/// "refusal 2", "refusals 2 to 5" or "refusals 2 to 5 and 7".
pub fn refusals(numbers: &[usize]) -> String {
    let runs = numbers.chunk_by(|one, next| one + 1 == *next).flat_map(|run| match run {
        [first, _, .., last] => vec![format!("{first} to {last}")],
        few => few.iter().map(usize::to_string).collect(),
    });
    format!("refusal{} {}", if numbers.len() == 1 { "" } else { "s" }, list(runs))
}
