//! The facts of one paragraph or function: what it says, kept apart from where it stands.

use std::hash::Hash;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::{Check, Cond, Outline, Place, Plumbing, Rule, Text};

/// Lines of a [`Code`]'s own text, counted from 0, both ends included.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Lines {
    pub first: u32,
    pub last: u32,
}

impl Lines {
    pub fn new(first: u32, last: u32) -> Self {
        Self { first, last }
    }

    #[must_use]
    pub fn joined(self, other: Self) -> Self {
        Self::new(self.first.min(other.first), self.last.max(other.last))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Fate {
    /// Stated by these rules of the same [`Code`], at least one of them a business rule.
    Captured(Vec<u32>),
    Plumbing(Plumbing),
    Unreachable,
    Unaccounted(Text),
}

/// Under this name serde does not try to borrow it from its input.
type Keyword = &'static str;

/// An `IF`, a `WHEN`, an `AT END` or the like.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Decision {
    #[serde(deserialize_with = "crate::shared::keyword")]
    pub keyword: Keyword,
    pub lines: Lines,
    pub fate: Fate,
}

/// All that an extractor may see of a procedure. It holds no position, so moving it changes nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Code {
    pub symbol: Text,
    /// Its name in words, in lower case, such as "check withdrawal".
    pub title: Text,
    /// Its lines and comments, with no blank line, sequence number or indentation.
    pub text: String,
    /// The source text of the elementary items, constants and 88-levels that it uses.
    pub definitions: Vec<Text>,
    /// In the order in which they run. Unreachable code has none.
    pub rules: Vec<Rule>,
    pub decisions: Vec<Decision>,
}

/// From line `first` of a [`Code`]'s text, the lines follow one another in a file from `line`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Run {
    pub first: u32,
    #[serde(with = "crate::shared")]
    pub file_path: Text,
    pub line: u32,
}

/// Where each line of a [`Code`]'s text stands in the source.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LineMap {
    runs: Vec<Run>,
    len: u32,
}

impl LineMap {
    /// Adds the next line of the text, and returns its index.
    pub fn push(&mut self, file_path: &Text, line: u32) -> u32 {
        let first = self.len;
        let continues =
            self.runs.last().is_some_and(|run| run.line + (first - run.first) == line && run.file_path == *file_path);
        if !continues {
            self.runs.push(Run { first, file_path: file_path.clone(), line });
        }
        self.len += 1;
        first
    }

    pub fn len(&self) -> u32 {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The map of some of its lines.
    pub fn part(&self, lines: Lines) -> Self {
        let mut part = Self::default();
        for line in lines.first..=lines.last {
            let run = &self.runs[self.runs.partition_point(|run| run.first <= line) - 1];
            part.push(&run.file_path, run.line + line - run.first);
        }
        part
    }

    /// One place for each file or member that the lines come from, in the order of the text.
    pub fn places(&self, lines: Lines) -> Vec<Place> {
        let mut places: Vec<(&Text, Place)> = Vec::new();
        let from = self.runs.partition_point(|run| run.first <= lines.first).saturating_sub(1);
        for (index, run) in self.runs.iter().enumerate().skip(from).take_while(|(_, run)| run.first <= lines.last) {
            let run_last = self.runs.get(index + 1).map_or(self.len, |next| next.first) - 1;
            let line_of = |wanted: u32| run.line + wanted.clamp(run.first, run_last) - run.first;
            let (start, end) = (line_of(lines.first), line_of(lines.last));
            match places.iter_mut().find(|(path, _)| **path == run.file_path) {
                Some((_, place)) => {
                    place.start_line = place.start_line.min(start);
                    place.end_line = place.end_line.max(end);
                }
                None => places.push((&run.file_path, Place::new(&run.file_path, start, end))),
            }
        }
        places.into_iter().map(|(_, place)| place).collect()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Procedure {
    pub code: Arc<Code>,
    /// A hash of `code`: equal hashes get equal answers.
    pub content: u128,
    pub is_reachable: bool,
    /// The conditions under which it runs. They are joined to its rules after extraction.
    #[serde(with = "crate::shared")]
    pub inherited: Arc<[Cond]>,
    /// Its position among its file's procedures in the order in which they first run.
    pub run_order: u32,
    pub line_map: LineMap,
    /// For each rule, the definitions and the other lines that it relies on.
    pub support: Vec<Vec<Place>>,
    /// The statements that lie in no rule's own lines, and those that can never run, in the order of the text.
    pub remainder: Vec<(Lines, Fate)>,
    /// That of the whole procedure, if its reader makes one.
    #[serde(with = "crate::shared::optional")]
    pub outline: Option<Arc<Outline>>,
    /// For a chunk, the number of each rule in the whole procedure.
    pub rule_numbers: Vec<u32>,
    /// For each rule, how it fared when it was run. Empty in a language that cannot be run.
    pub checks: Vec<Check>,
}

impl Procedure {
    /// A reachable procedure that inherits and relies on nothing.
    pub fn new(code: Code, line_map: LineMap) -> Self {
        let mut hasher = Xxh3Default::new();
        code.hash(&mut hasher);
        Self {
            support: vec![Vec::new(); code.rules.len()],
            // It is kept for the whole run, and a copy has no spare room in its lists.
            code: Arc::new(code.clone()),
            content: hasher.digest128(),
            is_reachable: true,
            inherited: Arc::default(),
            run_order: 0,
            remainder: Vec::new(),
            outline: None,
            rule_numbers: Vec::new(),
            checks: Vec::new(),
            line_map,
        }
    }
}

impl Code {
    /// An estimate that errs high: code takes about three characters to a token.
    pub fn tokens(&self) -> u32 {
        let characters = self.text.len() + self.definitions.iter().map(|text| text.len() + 1).sum::<usize>();
        estimate_tokens(characters + self.symbol.len())
    }
}

pub fn estimate_tokens(characters: usize) -> u32 {
    u32::try_from(characters.div_ceil(3)).unwrap_or(u32::MAX)
}
