//! What a near copy of a program has in common with the next one, and so need not tell again.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_artifacts::functions::{Chapter, Lead, Line, LineKind, Story};
use shallflow_model::Text;
use xxhash_rust::xxh3::Xxh3Default;

use super::escape::inert;
use super::page::Page;
use super::steps::Told;

/// Fewer words take less to read again than to look up.
const LEAST_WORDS: usize = 30;
const WORDS_QUOTED: usize = 8;
/// A longer run is known by its first and its last line.
const MOST_NAMED: usize = 3;

pub struct Likeness {
    program: Text,
    /// Each line of the other chapter, alone and with the line after it.
    lines: FxHashSet<u64>,
    pairs: FxHashSet<(u64, u64)>,
    /// The last version, which tells in full what the next one may only name.
    latest: Option<Box<Likeness>>,
    /// The rules of the runs that were pointed to, each with its file.
    pointed: RefCell<Vec<(Text, u32)>>,
}

pub fn digest(line: &Line) -> u64 {
    let mut hasher = Xxh3Default::new();
    line.visit(&mut |inner| (inner.kind, &inner.text, inner.inner.len()).hash(&mut hasher));
    hasher.finish()
}

impl Likeness {
    pub fn new(newer: Option<&Chapter>, latest: Option<&Chapter>) -> Self {
        Self { latest: latest.map(|latest| Self::of(Some(latest)).into()), ..Self::of(newer) }
    }

    fn of(newer: Option<&Chapter>) -> Self {
        let story = newer.map(|chapter| chapter.stories[0].story.load());
        let blocks = story.iter().flat_map(|story| &story.blocks);
        let program = blocks.clone().next().map(|block| block.program.clone()).unwrap_or_default();
        let mut found = Self {
            program,
            lines: FxHashSet::default(),
            pairs: FxHashSet::default(),
            latest: None,
            pointed: RefCell::default(),
        };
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
        let (mut found, mut end) = (Vec::<(&[Line], bool)>::new(), 0);
        for run in runs {
            end += run.len();
            match (found.last_mut(), is_same(run)) {
                (Some((told, false)), false) => *told = &lines[end - run.len() - told.len()..end],
                (_, is_same) => found.push((run, is_same)),
            }
        }
        found
    }

    /// Says where a run is told, and notes that its rules are not told here.
    pub fn point(&self, story: &Story, run: &[Line]) -> String {
        self.pointed.borrow_mut().extend(Told::rules(run).into_iter().map(|rule| (story.file_path.clone(), rule)));
        let program = self.latest.as_ref().filter(|latest| latest.has(run)).map_or(&self.program, |it| &it.program);
        match run {
            [first, .., last] if run.len() > MOST_NAMED => {
                format!("As in {program}, from “{}” to the end of “{}”.", label(first), label(last))
            }
            few => format!("As in {program}: “{}”.", Vec::from_iter(few.iter().map(label)).join("; ")),
        }
    }

    /// Each rule that was only pointed to, with the rule of a later version whose line tells it.
    pub fn write_counterparts(&self, page: &mut Page, told: &[Told], later: &[&Chapter]) {
        let pointed: FxHashSet<(Text, u32)> = self.pointed.take().into_iter().collect();
        if pointed.is_empty() {
            return;
        }
        let later = Vec::from_iter(later.iter().map(|chapter| {
            let story = chapter.stories[0].story.load();
            let places = places(&story).into_iter().rev().flat_map(|(keys, rule, _)| keys.map(|key| (key, rule)));
            (story, places.collect::<FxHashMap<_, _>>())
        }));
        let mut pairs = Vec::new();
        for own in told {
            let is_pointed =
                |(_, rule, is_own): &Place| *is_own && pointed.contains(&(own.story.file_path.clone(), *rule));
            for (keys, rule, _) in places(&own.story).into_iter().filter(is_pointed) {
                let theirs = later.iter().map_while(|(story, places)| {
                    Some(&story.ids[*keys.iter().find_map(|key| places.get(key))? as usize])
                });
                let ids = std::iter::once(&own.story.ids[rule as usize]).chain(theirs.last());
                pairs.push(Vec::from_iter(ids.map(inert)).join("="));
            }
        }
        page.paragraph(format_args!(
            "**Rules that a later version tells**, each with its id there: {}.",
            pairs.join(", ")
        ));
    }
}

/// Hashes of a line with the line above it and alone, one of its rules, and whether the line bears that rule's id.
type Place = ([u64; 2], u32, bool);

fn places(story: &Story) -> Vec<Place> {
    fn add(lines: &[Line], above: &str, found: &mut Vec<Place>) {
        for line in lines {
            let again =
                line.reach.0.iter().filter_map(|lead| if let Lead::Again(rule) = lead { Some(*rule) } else { None });
            let rules = line.rules.iter().map(|rule| (*rule, true)).chain(again.map(|rule| (rule, false)));
            let mut hasher = Xxh3Default::new();
            let own = digest(line);
            (above, own).hash(&mut hasher);
            found.extend(rules.map(|(rule, is_own)| ([hasher.finish(), own], rule, is_own)));
            // "Otherwise" is known by the first case of its decision.
            add(
                &line.inner,
                if line.kind == LineKind::Choice || !line.text.is_empty() { first_words(line) } else { above },
                found,
            );
        }
    }
    let mut found = Vec::new();
    story.blocks.iter().for_each(|block| add(&block.lines, "", &mut found));
    found
}

fn first_words(line: &Line) -> &str {
    match line.inner.first() {
        Some(case) if line.kind == LineKind::Choice => &case.text,
        _ => &line.text,
    }
}

/// A line's title, or the start of it.
fn label(line: &Line) -> String {
    let start = |text: &str| match Vec::from_iter(text.splitn(WORDS_QUOTED + 1, ' ')) {
        words if words.len() > WORDS_QUOTED => words[..WORDS_QUOTED].join(" ") + "…",
        _ => text.to_owned(),
    };
    match (line.kind, &line.inner[..]) {
        (LineKind::Choice, [case])
            if let [step] = &case.inner[..]
                && step.kind == LineKind::Step =>
        {
            format!("if {}, {}", start(&case.text), step.text)
        }
        (LineKind::Choice, _) => format!("if {}…", start(first_words(line)).trim_end_matches('…')),
        _ => start(&line.text),
    }
}
