//! The bulk of the report's data, in runs of files: their rules, their text and the words to search by.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;
use shallflow_artifacts::sums::{Borrowed, mark};
use shallflow_artifacts::validation::{Checked, Class, CrudEntry, Disposition, EntryPoint, Requirement, Verdict};
use shallflow_artifacts::{Meaning, Reuse};
use shallflow_cache::digest;
use shallflow_lineage::Atlas;
use shallflow_model::{EntryKind, IoContract, Result, Snapshot, SourceText, Text, given_file};
use shallflow_settings::ReportSettings;
use xxhash_rust::xxh3::xxh3_64;

use super::files::{self, Folder};
use super::layout::Graph;
use super::marks::{self, Mark};
use super::pictures::{self, Flow};
use super::words;
use crate::homes::Homes;
use crate::outline::{File, Outline};
use crate::search::Subjects;

/// A shard ends between these sizes, in lines, at a file that its name picks. So a new file moves few borders.
const SHARD_LINES: Range<usize> = 6_000..24_000;
/// How many other rules a shared rule links to.
const LINKS: usize = 12;

/// The names of the data files for one run of [`Outline::files`].
#[derive(Serialize)]
pub struct Shard {
    pub end: usize,
    rules: String,
    flows: String,
    words: String,
    entries: String,
    /// Of the field flow.
    edges: String,
    source: Option<String>,
}

/// What the rules of other files make of some lines: how many do, and the id of the first.
#[derive(Hash, Serialize)]
struct Citations<'a>(usize, &'a str);

/// The first and last line, and `business`, `plumbing` or `definition`.
type Cited = (u32, u32, &'static str);

struct Context<'a, 's> {
    outline: &'a Outline<'a>,
    snapshot: &'a Snapshot,
    cited: Vec<BTreeMap<Cited, Citations<'a>>>,
    /// By the mark of a rule: the size of its group, the first ids there, and a hash of the two.
    twins: FxHashMap<u64, (usize, &'a [Text], u128)>,
    has_picture: Vec<bool>,
    marks: FxHashMap<&'a str, Vec<Mark<'a>>>,
    homes: &'s Homes<'a>,
}

pub fn write<'a>(
    folder: &Folder,
    reuse: &Reuse,
    outline: &'a Outline<'a>,
    subjects: &Subjects<'a>,
    snapshot: &'a Snapshot,
    atlas: &Atlas,
    settings: &ReportSettings,
) -> Result<Vec<Shard>> {
    let groups = outline.validation.dedup.exact.iter().chain(&outline.validation.dedup.similar);
    let twins = groups.flat_map(|group| {
        let (size, first) = (group.members.len(), &group.members[..group.members.len().min(LINKS)]);
        let twins = (size, first, digest(&(size, first)));
        group.members.iter().map(move |id| (mark(id), twins))
    });
    let twins = twins.collect();
    let has_picture = pictures::choose(outline, settings.max_pictures);
    let marks = marks::by_file(outline, snapshot);
    let context =
        Context { outline, snapshot, cited: citations(outline), twins, has_picture, marks, homes: &subjects.homes };
    let surroundings = if reuse.is_on() { atlas.surroundings(&reuse.digests) } else { FxHashMap::default() };
    let shards = ranges(&outline.files).into_par_iter().map(|range| {
        let files = &outline.files[range.clone()];
        // `rest` hashes what a file's part depends on, apart from the file itself.
        let keys = |rest: &dyn Fn(usize) -> u128| {
            let key = |index: usize| digest(&(reuse.file(outline.files[index].path()), rest(index)));
            Vec::from_iter(range.clone().map(|index| reuse.key(|| key(index))))
        };
        let words = reuse.key(|| digest(&keys(&|index| context.homes(index))));
        let rules = |at: usize| context.file_data(range.start + at);
        let edges = |at: usize| files::json(&atlas.packed(files[at].path()));
        let flow = |at: usize| context.flow(folder, range.start + at);
        let surrounding = |index: usize| digest(&surroundings.get(outline.files[index].path()));
        Ok(Shard {
            end: range.end,
            words: folder.remembered(reuse, "words", words, || words::write_rules(folder, subjects, files))?,
            rules: folder.put_items(reuse, "rules", &keys(&|index| context.ties(index)), rules)?,
            entries: context.write_entries(folder, range.clone())?,
            edges: folder.put_items(reuse, "edges", &keys(&surrounding), edges)?,
            flows: folder.put_items(reuse, "flows", &keys(&|index| context.has_picture[index].into()), flow)?,
            source: settings.include_source.then(|| context.write_source(folder, files)).transpose()?,
        })
    });
    shards.collect()
}

fn ranges(files: &[File]) -> Vec<Range<usize>> {
    let (mut ranges, mut start, mut lines) = (Vec::new(), 0, 0);
    for (index, file) in files.iter().enumerate() {
        lines += file.totals.lines;
        let is_border = lines >= SHARD_LINES.start && xxh3_64(file.path().as_bytes()).is_multiple_of(4);
        if is_border || lines >= SHARD_LINES.end || index + 1 == files.len() {
            ranges.push(start..index + 1);
            (start, lines) = (index + 1, 0);
        }
    }
    ranges
}

/// For each file, the lines that the rules of other files cite.
fn citations<'a>(outline: &Outline<'a>) -> Vec<BTreeMap<Cited, Citations<'a>>> {
    let mut cited: Vec<BTreeMap<Cited, Citations>> = outline.files.iter().map(|_| BTreeMap::new()).collect();
    for borrowed in outline.validation.requirements.pages().flat_map(|page| &page.sums.borrowed) {
        let Borrowed { file_path, lines: (start, end), class, count, first } = borrowed;
        let Some(file) = outline.file_index(file_path) else { continue };
        let role = class.map_or("definition", Class::words);
        cited[file].entry((*start, *end, role)).or_insert(Citations(0, first)).0 += count;
    }
    cited
}

/// Texts that many rules of a file repeat, stored once.
#[derive(Default)]
struct Texts<'a> {
    all: Vec<&'a str>,
    indexes: FxHashMap<&'a str, usize>,
}

impl<'a> Texts<'a> {
    fn index(&mut self, text: &'a str) -> usize {
        *self.indexes.entry(text).or_insert_with(|| {
            self.all.push(text);
            self.all.len() - 1
        })
    }
}

/// In the order in which `data.js` unpacks it. A number stands for one of the file's texts.
#[derive(Serialize)]
struct PackedRule<'a>(
    &'a str,
    &'a str,
    Vec<usize>,
    Class,
    Verdict,
    [usize; 9],
    Vec<(usize, u32, u32)>,
    f64,
    Option<(u32, u32, Option<&'a str>, u32)>,
    Option<(usize, &'a [Text])>,
    u8,
    Option<(&'a str, &'a str)>,
);

/// Whether it is a decision, its symbol, lines, disposition and reason.
type PackedEntry = (bool, usize, u32, u32, Disposition, usize);

#[derive(Serialize)]
struct FileData<'a> {
    texts: Vec<&'a str>,
    rules: Vec<PackedRule<'a>>,
    ledger: Vec<PackedEntry>,
    #[serde(flatten)]
    ties: Ties<'a>,
}

/// What other files bring to a file's data.
#[derive(Hash, Serialize)]
struct Ties<'a> {
    marks: &'a [Mark<'a>],
    cited: Vec<(&'a Cited, &'a Citations<'a>)>,
    summaries: Vec<&'a str>,
    started_by: Vec<(EntryKind, &'a str, &'a str)>,
    data: &'a [&'a CrudEntry],
    calls: &'a [Text],
    called_by: Vec<&'a str>,
}

/// An entry point, its steps and their picture.
type Entry<'a> = (Contract<'a>, Vec<Contract<'a>>, Option<Graph>);

#[derive(Hash, Serialize)]
struct Contract<'a> {
    symbol: &'a str,
    kind: EntryKind,
    runs: &'a [Text],
    io_contract: &'a IoContract,
}

impl<'a> Contract<'a> {
    fn of(entry: &'a EntryPoint) -> Self {
        Self { symbol: &entry.symbol, kind: entry.kind, runs: &entry.runs, io_contract: &entry.io_contract }
    }
}

impl<'a> Context<'a, '_> {
    /// Its JSON.
    fn file_data(&self, index: usize) -> Vec<u8> {
        let file = &self.outline.files[index];
        let (rules, ledger) = (file.load(), file.ledger.map(|page| page.entries.load()).unwrap_or_default());
        let mut texts = Texts::default();
        let rules = rules.iter().map(|rule| self.pack(rule, &mut texts)).collect();
        let ledger = ledger.iter().filter(|entry| *entry.file_path == *given_file(file.path()));
        let ledger = ledger.map(|entry| {
            let (symbol, reason) = (texts.index(&entry.symbol), texts.index(entry.reason.as_deref().unwrap_or("")));
            (!entry.kind.is_procedure(), symbol, entry.start_line, entry.end_line, entry.disposition, reason)
        });
        files::json(&FileData { rules, ledger: ledger.collect(), texts: texts.all, ties: self.ties_of(index) })
    }

    /// A hash of the functions in which a file's rules stand.
    fn homes(&self, index: usize) -> u128 {
        self.homes.digest(self.outline.files[index].path()).unwrap_or_default()
    }

    /// A hash of all that [`Self::file_data`] takes from other files.
    fn ties(&self, index: usize) -> u128 {
        let twins = self.outline.files[index].marks().iter().filter_map(|mark| Some((mark, self.twins.get(mark)?.2)));
        digest(&(self.homes(index), Vec::from_iter(twins), self.ties_of(index)))
    }

    fn twins_of(&self, rule: &Requirement) -> Option<(usize, &'a [Text])> {
        let twins = self.twins.get(&mark(&rule.id)).filter(|_| rule.class == Class::Business);
        twins.map(|&(size, first, _)| (size, first))
    }

    fn ties_of(&self, index: usize) -> Ties<'_> {
        let file = &self.outline.files[index];
        Ties {
            marks: self.marks.get(file.path()).map_or(&[], Vec::as_slice),
            cited: self.cited[index].iter().collect(),
            summaries: file
                .reductions
                .iter()
                .filter(|summary| summary.synthesised)
                .map(|summary| &*summary.statement)
                .collect(),
            started_by: file.started_by.iter().map(|entry| (entry.kind, &*entry.symbol, &*entry.file_path)).collect(),
            data: &file.data,
            calls: &file.summary.calls,
            called_by: file.called_by.iter().map(|&caller| self.outline.files[caller].path()).collect(),
        }
    }

    fn pack<'r>(&'r self, rule: &'r Requirement, texts: &mut Texts<'r>) -> PackedRule<'r> {
        let reason = rule.reason.as_deref().unwrap_or("");
        let unrun =
            if rule.checked == Checked::Run { "" } else { rule.read_because.as_deref().unwrap_or("it was not run") };
        let (function, name) = self.homes.of(rule).map_or(("", ""), |home| (&*home.id, &*home.name));
        let remark = rule.remark.as_deref().unwrap_or("");
        let about: [&str; 9] =
            [&rule.program, &rule.symbol, &rule.title, &rule.rationale, reason, unrun, function, name, remark];
        PackedRule(
            &rule.id,
            &rule.statement,
            rule.preconditions.iter().map(|text| texts.index(text)).collect(),
            rule.class,
            rule.verdict,
            about.map(|text| texts.index(text)),
            rule.evidence
                .iter()
                .map(|lines| (texts.index(&lines.file_path), lines.start_line, lines.end_line))
                .collect(),
            rule.confidence,
            rule.row.as_ref().map(|row| (row.table, row.position, row.test.as_deref(), row.implied)),
            self.twins_of(rule),
            rule.filled.into(),
            rule.meaning.as_ref().map(|Meaning { logic, values }| (&**logic, &**values)),
        )
    }

    /// The JSON of a file's flow and its picture.
    fn flow(&self, folder: &Folder, index: usize) -> Vec<u8> {
        let file = &self.outline.files[index];
        let source = self.snapshot.files.get(file.path()).filter(|_| file.is_program());
        let reading = source.map(|source| source.reading.whole.load());
        let flow = Flow::new(file, reading.as_deref());
        files::json(&(&flow, self.has_picture[index].then(|| folder.draw(|| flow.picture()))))
    }

    fn write_entries(&self, folder: &Folder, range: Range<usize>) -> Result<String> {
        let of_file = |index: usize| {
            let graph =
                |steps: &[EntryPoint]| (self.has_picture[index] && !steps.is_empty()).then(|| pictures::job(steps));
            let entries = self.outline.files[index].entry_points.iter();
            entries
                .map(|(entry, steps)| (Contract::of(entry), steps.iter().map(Contract::of).collect(), graph(steps)))
                .collect()
        };
        let files: Vec<Vec<Entry>> = range.map(of_file).collect();
        folder.put_keyed("entries", hash(&files), || {
            let draw = |graph: &Graph| folder.draw(|| graph.picture());
            let drawn = files.iter().map(|entries| {
                entries.iter().map(|(entry, steps, graph)| (entry, steps, graph.as_ref().map(draw))).collect()
            });
            files::json(&drawn.collect::<Vec<Vec<_>>>())
        })
    }

    fn write_source(&self, folder: &Folder, files: &[File]) -> Result<String> {
        // A member is shown in the file that holds it.
        let own = |file: &File| self.snapshot.files.get(file.path()).filter(|_| given_file(file.path()) == file.path());
        let texts = Vec::from_iter(files.iter().map(|file| own(file).map(|file| &file.text)));
        let digests = Vec::from_iter(texts.iter().map(|text| text.map(SourceText::digest)));
        let load = |text: &Option<&SourceText>| text.map(SourceText::load).unwrap_or_default();
        folder.put_keyed("source", hash(&digests), || files::json(&Vec::from_iter(texts.iter().map(load))))
    }
}

pub fn hash(value: &impl Hash) -> u64 {
    digest(value) as u64
}
