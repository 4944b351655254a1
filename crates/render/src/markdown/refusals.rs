//! A chapter's refusals, numbered in the order in which they are checked. Each stands in one table, however often it is checked.

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_artifacts::functions::{Cause, Function, Line, LineKind};
use shallflow_model::Text;
use shallflow_wording::phrases::{joined, list_of_at_most};

use super::escape::{Inert, inert};
use super::page::Page;
use super::refusal_table;
use super::steps::{Told, refusals};
use super::versions::{Likeness, digest};

/// More causes than these are left to their own chapters.
const MOST_CAUSES: usize = 2;

pub struct Refusals<'a> {
    /// In the order of their numbers: the lines of one story that refuse in the same words, and that story.
    all: Vec<(usize, Vec<&'a Line>)>,
    numbers: FxHashMap<*const Line, usize>,
    /// For each function of the chapter, the numbers in its own table, and those of earlier tables that it has too.
    tables: Vec<(Vec<usize>, Vec<usize>)>,
    /// By the id of a refusal, where it is either end of one.
    causes: FxHashMap<&'a Text, Vec<&'a Cause>>,
    ids: FxHashSet<&'a Text>,
}

impl<'a> Refusals<'a> {
    /// The first of `functions` is the whole, and the others are its choices.
    pub fn new(told: &'a [Told], functions: &[Function], likeness: &Likeness, causes: &'a [Cause]) -> Self {
        let mut by_id = FxHashMap::default();
        for (at, story) in told.iter().enumerate() {
            let mut pending: Vec<&[Line]> = story.story.blocks.iter().map(|block| &block.lines[..]).collect();
            while let Some(lines) = pending.pop() {
                for line in likeness.runs(lines).into_iter().filter(|(_, is_same)| !is_same).flat_map(|(run, _)| run) {
                    let cases = line.inner.iter().filter(|_| line.kind == LineKind::Choice);
                    pending.extend((line.kind != LineKind::Choice).then_some(&line.inner[..]));
                    for case in cases {
                        match Told::rules(&case.inner).first().filter(|_| case.kind == LineKind::Refusal) {
                            Some(rule) => _ = by_id.insert(&story.story.ids[*rule as usize], (at, case)),
                            None => pending.push(&case.inner),
                        }
                    }
                }
            }
        }
        let lists = Vec::from_iter(functions.iter().map(|function| function.refusals.load()));
        let of_choices: FxHashSet<_> = lists[1..].iter().flat_map(|ids| ids.iter()).collect();
        let mut found = Self {
            all: Vec::new(),
            numbers: FxHashMap::default(),
            tables: Vec::new(),
            causes: FxHashMap::default(),
            ids: by_id.keys().copied().collect(),
        };
        for cause in causes {
            [&cause.refusal, &cause.answer].into_iter().for_each(|id| found.causes.entry(id).or_default().push(cause));
        }
        let mut by_words = FxHashMap::default();
        for (index, ids) in lists.iter().enumerate() {
            let (mut own, mut earlier) = (Vec::new(), Vec::new());
            let ids = ids.iter().filter(|id| index > 0 || !of_choices.contains(id));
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

    /// What follows a row's test, if other chapters' programs cause it, and its deeds, if a caller has a message for it.
    fn across_programs(&self, ids: &[&Text]) -> (String, String) {
        let causes = ids.iter().filter_map(|id| self.causes.get(id)).flatten();
        let foreign = causes.clone().filter(|cause| !self.ids.contains(&cause.refusal));
        let (mut programs, mut tests, mut messages) = (Vec::new(), Vec::new(), Vec::new());
        for cause in foreign {
            programs.extend((!programs.contains(&&cause.program)).then_some(&cause.program));
            tests.extend((tests.len() <= MOST_CAUSES && !tests.contains(&&cause.test)).then_some(&cause.test));
        }
        for message in causes.filter(|cause| ids.contains(&&cause.refusal)).filter_map(|cause| cause.message.as_ref()) {
            messages.extend((!messages.contains(&message)).then_some(message));
        }
        let because = match tests.len() {
            0 => String::new(),
            1..=MOST_CAUSES => format!(", as when {}", joined(tests.iter().map(ToString::to_string), ", or when ")),
            _ => format!(", as after the refusals of {}", list_of_at_most(MOST_CAUSES, programs)),
        };
        let shown = if messages.is_empty() {
            String::new()
        } else {
            format!("; the caller reports {}", joined(messages.iter().map(ToString::to_string), " or "))
        };
        (because, shown)
    }

    pub fn write(&self, page: &mut Page, function: usize, told: &[Told]) {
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
                let first_rules = lines.iter().filter_map(|line| Told::rules(&line.inner).first().copied());
                let ids = Vec::from_iter(first_rules.map(|rule| &told[*story].story.ids[rule as usize]));
                let (because, shown) = self.across_programs(&ids);
                page.row([number.to_string(), inert(when + &because), inert(deeds + &shown), sources]);
            }
            page.blank();
        }
        if !earlier.is_empty() {
            page.paragraph(format_args!("It also checks {}.", refusals(earlier)));
        }
    }
}
