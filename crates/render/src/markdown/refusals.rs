//! A chapter's refusals, numbered in the order in which they are checked. Each stands in one table, however often it is checked.

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_artifacts::functions::{Function, Line, LineKind};

use super::escape::{Inert, inert};
use super::page::Page;
use super::refusal_table;
use super::steps::{Told, refusals};
use super::versions::{Likeness, digest};

pub struct Refusals<'a> {
    /// In the order of their numbers: the lines of one story that refuse in the same words, and that story.
    all: Vec<(usize, Vec<&'a Line>)>,
    numbers: FxHashMap<*const Line, usize>,
    /// For each function of the chapter, the numbers in its own table, and those of earlier tables that it has too.
    tables: Vec<(Vec<usize>, Vec<usize>)>,
}

impl<'a> Refusals<'a> {
    /// The first of `functions` is the whole, and the others are its choices.
    pub fn new(told: &[Told<'a>], functions: &[Function], likeness: &Likeness) -> Self {
        let mut by_id = FxHashMap::default();
        for (at, story) in told.iter().enumerate() {
            let mut pending: Vec<&[Line]> = story.story.blocks.iter().map(|block| &block.lines[..]).collect();
            while let Some(lines) = pending.pop() {
                for line in likeness.runs(lines).into_iter().filter(|(_, is_same)| !is_same).flat_map(|(run, _)| run) {
                    let cases = line.inner.iter().filter(|_| line.kind == LineKind::Choice);
                    pending.extend((line.kind != LineKind::Choice).then_some(&line.inner[..]));
                    for case in cases {
                        match Told::rules(&case.inner).first().filter(|_| case.kind == LineKind::Refusal) {
                            Some(rule) => _ = by_id.insert(&story.requirements[*rule as usize].id, (at, case)),
                            None => pending.push(&case.inner),
                        }
                    }
                }
            }
        }
        let of_choices: FxHashSet<_> = functions[1..].iter().flat_map(|choice| &choice.refusals).collect();
        let mut found = Self { all: Vec::new(), numbers: FxHashMap::default(), tables: Vec::new() };
        let mut by_words = FxHashMap::default();
        for (index, function) in functions.iter().enumerate() {
            let (mut own, mut earlier) = (Vec::new(), Vec::new());
            let ids = function.refusals.iter().filter(|id| index > 0 || !of_choices.contains(id));
            for &(story, line) in ids.filter_map(|id| by_id.get(id)) {
                let number = *by_words.entry((story, digest(line))).or_insert_with(|| {
                    found.all.push((story, Vec::new()));
                    own.push(found.all.len());
                    found.all.len()
                });
                if found.numbers.insert(line, number).is_none() {
                    found.all[number - 1].1.push(line);
                }
                earlier.extend(own.binary_search(&number).is_err().then_some(number));
            }
            shallflow_model::tidy(&mut earlier);
            found.tables.push((own, earlier));
        }
        found
    }

    /// `None` for a line that is in no table.
    pub fn number(&self, line: &Line) -> Option<usize> {
        self.numbers.get(&std::ptr::from_ref(line)).copied()
    }

    pub fn write<'p>(&self, page: &mut Page<'p>, function: usize, told: &[Told<'p>]) {
        let (own, earlier) = &self.tables[function];
        if !own.is_empty() {
            let rows = own.iter().map(|number| (*number, self.all[number - 1].1[0]));
            let (notes, cells) = refusal_table::brief(&Vec::from_iter(rows));
            page.paragraph(format!("**Refusals.** {}", Inert(notes)).trim_end());
            page.table_head(&["No.", "When", "The system shall", "Rule"]);
            for (number, [when, deeds]) in own.iter().zip(cells) {
                let (story, lines) = &self.all[number - 1];
                let sources = lines.iter().map(|line| told[*story].sources(page, &Told::rules(&line.inner)));
                let sources = Vec::from_iter(sources).join(" ");
                page.row([number.to_string(), inert(when), inert(deeds), sources]);
            }
            page.blank();
        }
        if !earlier.is_empty() {
            page.paragraph(format_args!("It also checks {}.", refusals(earlier)));
        }
    }
}
