//! What a near copy of a program has in common with the next one, and so need not tell again.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashSet;
use shallflow_artifacts::functions::{Chapter, Line, LineKind};
use shallflow_wording::phrases::count;
use xxhash_rust::xxh3::Xxh3Default;

use super::steps::Told;

/// Fewer words take less to read again than to look up.
const LEAST_WORDS: usize = 16;
const WORDS_QUOTED: usize = 6;

pub struct Likeness<'a> {
    program: &'a str,
    /// Each line of the other chapter, alone and with the line after it.
    lines: FxHashSet<u64>,
    pairs: FxHashSet<(u64, u64)>,
}

pub fn digest(line: &Line) -> u64 {
    let mut hasher = Xxh3Default::new();
    line.visit(&mut |inner| (inner.kind, &inner.text, inner.inner.len()).hash(&mut hasher));
    hasher.finish()
}

impl<'a> Likeness<'a> {
    pub fn new(newer: Option<&'a Chapter>) -> Self {
        let blocks = newer.into_iter().flat_map(|chapter| &chapter.stories[0].blocks);
        let program = blocks.clone().next().map_or("", |block| &block.program);
        let mut found = Self { program, lines: FxHashSet::default(), pairs: FxHashSet::default() };
        let mut pending: Vec<&[Line]> = blocks.map(|block| &block.lines[..]).collect();
        while let Some(lines) = pending.pop() {
            let digests: Vec<u64> = lines.iter().map(digest).collect();
            found.lines.extend(&digests);
            found.pairs.extend(digests.windows(2).map(|pair| (pair[0], pair[1])));
            pending.extend(lines.iter().map(|line| &line.inner[..]));
        }
        found
    }

    /// Some lines in runs, each with whether the other chapter has just that run.
    pub fn runs<'l>(&self, lines: &'l [Line]) -> Vec<(&'l [Line], bool)> {
        if self.lines.is_empty() {
            return vec![(lines, false)];
        }
        let is_same = |run: &[Line]| {
            let mut words = 0;
            run.iter().for_each(|line| line.visit(&mut |inner| words += inner.text.split_whitespace().count()));
            words >= LEAST_WORDS && self.lines.contains(&digest(&run[0])) && !Told::rules(run).is_empty()
        };
        let runs = lines.chunk_by(|one, next| self.pairs.contains(&(digest(one), digest(next))));
        runs.map(|run| (run, is_same(run))).collect()
    }

    /// Says where the other chapter has a run.
    pub fn pointer(&self, run: &[Line]) -> String {
        let mut first = "";
        run[0].visit(&mut |line| {
            first = if first.is_empty() && line.kind != LineKind::Choice { &line.text } else { first }
        });
        let start = first.split(' ').take(WORDS_QUOTED).collect::<Vec<_>>().join(" ");
        format!("As in {}, {} from \"{start}…\":", self.program, count(run.len(), "step"))
    }
}
