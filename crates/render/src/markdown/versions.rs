//! What a near copy of a program has in common with the next one, and so need not tell again.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashSet;
use shallflow_artifacts::functions::{Chapter, Line, LineKind};
use xxhash_rust::xxh3::Xxh3Default;

use super::steps::Told;

/// Fewer words take less to read again than to look up.
const LEAST_WORDS: usize = 16;
const WORDS_QUOTED: usize = 8;

pub struct Likeness<'a> {
    program: &'a str,
    /// Each line of the other chapter, alone and with the line after it.
    lines: FxHashSet<u64>,
    pairs: FxHashSet<(u64, u64)>,
    /// The last version, which tells in full what the next one may only name.
    latest: Option<Box<Likeness<'a>>>,
}

pub fn digest(line: &Line) -> u64 {
    let mut hasher = Xxh3Default::new();
    line.visit(&mut |inner| (inner.kind, &inner.text, inner.inner.len()).hash(&mut hasher));
    hasher.finish()
}

impl<'a> Likeness<'a> {
    pub fn new(newer: Option<&'a Chapter>, latest: Option<&'a Chapter>) -> Self {
        Self { latest: latest.map(|latest| Self::of(Some(latest)).into()), ..Self::of(newer) }
    }

    fn of(newer: Option<&'a Chapter>) -> Self {
        let blocks = newer.into_iter().flat_map(|chapter| &chapter.stories[0].blocks);
        let program = blocks.clone().next().map_or("", |block| &block.program);
        let mut found = Self { program, lines: FxHashSet::default(), pairs: FxHashSet::default(), latest: None };
        let mut pending: Vec<&[Line]> = blocks.map(|block| &block.lines[..]).collect();
        while let Some(lines) = pending.pop() {
            let digests: Vec<u64> = lines.iter().map(digest).collect();
            found.lines.extend(&digests);
            found.pairs.extend(digests.windows(2).map(|pair| (pair[0], pair[1])));
            pending.extend(lines.iter().map(|line| &line.inner[..]));
        }
        found
    }

    fn has(&self, run: &[Line]) -> bool {
        self.lines.contains(&digest(&run[0]))
            && run.windows(2).all(|pair| self.pairs.contains(&(digest(&pair[0]), digest(&pair[1]))))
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

    /// Says where a run is told.
    pub fn pointer(&self, run: &[Line]) -> String {
        let program = self.latest.as_ref().filter(|latest| latest.has(run)).map_or(self.program, |it| it.program);
        match run {
            [first, .., last] => format!("As in {program}, from {} to the end of {}:", opening(first), opening(last)),
            _ => format!("As in {program}, at {}:", opening(&run[0])),
        }
    }
}

fn opening(line: &Line) -> String {
    let mut first = "";
    line.visit(&mut |line| first = if first.is_empty() && line.kind != LineKind::Choice { &line.text } else { first });
    format!("\"{}…\"", first.split(' ').take(WORDS_QUOTED).collect::<Vec<_>>().join(" "))
}
