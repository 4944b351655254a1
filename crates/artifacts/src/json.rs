//! Writes `validation.json` with one entry on each line, so that two runs can be compared by line.
//!
//! It is made of fragments: one for each file's requirements and for its ledger, and runs of entries for the other lists.

use std::hash::Hash;
use std::io::{self, Write};

use rustc_hash::FxHashSet;
use serde::Serialize;
use serde::de::DeserializeOwned;
use shallflow_cache::digest;
use shallflow_model::Text;

use super::Reuse;
use super::digests::{ListDigests, each, runs};
use super::splice::{self, Fragment, Holds, Span};
use super::validation::{Dedup, LedgerEntry, Requirement, Validation, ValueTable};

/// About so many bytes make a fragment.
const FRAGMENT_BYTES: usize = 128 << 10;
/// What an entry usually takes, in bytes.
const SMALL: usize = 256;
const REQUIREMENT: usize = 2_000;
const LARGE: usize = 32 << 10;

pub fn write_validation(validation: &Validation, file: &mut (impl Write + Send)) -> io::Result<()> {
    write(validation, &Reuse::default(), file)
}

pub(crate) fn write(validation: &Validation, reuse: &Reuse, file: &mut (impl Write + Send)) -> io::Result<()> {
    let Validation {
        format_version,
        requirements,
        units,
        functions,
        chapters: _,
        ledger,
        entry_points,
        schedule,
        gaps,
        statements,
        dedup: Dedup { similarity, threshold, exact, similar },
        reduction,
        gates,
        subsystems,
        files,
        skipped,
        dictionary,
        crud,
        stores,
        unknown_abbreviations,
        tables,
        defects,
        outdated_examples,
        examples: _,
        id_version,
    } = validation;
    let mut all = Fragments { reuse, list: Vec::new() };
    let known = if reuse.is_on() { reuse.lists(validation) } else { std::borrow::Cow::Owned(ListDigests::default()) };
    macro_rules! lists {
        ($($list:ident),*) => { $(all.plain(stringify!($list), $list);)* };
    }
    all.text(format!("{{\"format_version\":{format_version}"));
    all.requirements(requirements);
    lists!(units);
    all.in_runs("functions", functions, &known.functions, LARGE);
    all.ledger(ledger);
    all.hashed("entry_points", entry_points, REQUIREMENT);
    lists!(schedule);
    all.hashed("gaps", gaps, SMALL);
    all.text(format!(",\n\"statements\":{}", json(statements)?));
    all.text(format!(",\n\"dedup\":{{\"similarity\":{},\"threshold\":{}", json(similarity)?, json(threshold)?));
    lists!(exact, similar);
    all.text(format!("}},\n\"gates\":{}", json(gates)?));
    lists!(reduction, subsystems, files, skipped);
    all.in_runs("dictionary", dictionary, &known.dictionary, SMALL);
    all.hashed("crud", crud, SMALL);
    all.in_runs("stores", stores, &known.stores, LARGE);
    lists!(unknown_abbreviations);
    let key = reuse.key(|| digest(tables));
    let whole = (!tables.is_empty()).then(|| (&tables[..], key, key.map_or(Holds::Other, Holds::Tables)));
    all.list("tables", REQUIREMENT, whole.into_iter());
    all.hashed("defects", defects, SMALL);
    if !outdated_examples.is_empty() {
        lists!(outdated_examples);
    }
    // It comes last, where it can be read without the rest.
    all.text(format!(",\n\"id_version\":{id_version}\n}}\n"));
    splice::write(&all.list, reuse.earlier.as_ref(), file).map(|spans| reuse.note_spans(&spans))
}

fn json(value: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string(value)?)
}

struct Fragments<'a> {
    reuse: &'a Reuse,
    list: Vec<Fragment<'a>>,
}

impl<'a> Fragments<'a> {
    fn text(&mut self, text: String) {
        let (size, write) = (text.len(), Box::new(move |bytes: &mut Vec<u8>| bytes.write_all(text.as_bytes())));
        self.list.push(Fragment { key: None, holds: Holds::Other, size, write });
    }

    fn requirements(&mut self, requirements: &'a [Requirement]) {
        let reuse = self.reuse;
        let files = by_file(requirements).map(|own| {
            let Some(file) = reuse.key(|| reuse.file(&own[0].file_path)) else { return (own, None, Holds::Other) };
            let contracts = own.iter().enumerate().filter_map(|(at, rule)| Some((at, rule.io_contract.as_ref()?)));
            (own, Some(digest(&(file, Vec::from_iter(contracts)))), Holds::Requirements(own[0].file_path.clone(), file))
        });
        self.list("requirements", REQUIREMENT, files);
    }

    fn ledger(&mut self, ledger: &'a [LedgerEntry]) {
        let (reuse, owner) =
            (self.reuse, |entry: &'a LedgerEntry| entry.included_by.as_ref().unwrap_or(&entry.file_path));
        let (mut rest, mut files) = (ledger, Vec::new());
        while let Some(path) = rest.first().map(owner) {
            let own;
            (own, rest) = rest.split_at(rest.iter().take_while(|entry| owner(entry) == path).count());
            files.push((own, reuse.key(|| reuse.file(path)), Holds::Other));
        }
        self.list("ledger", SMALL, files.into_iter());
    }

    /// For a list that is about as quickly written as hashed.
    fn plain<T: Serialize + Sync>(&mut self, name: &str, entries: &'a [T]) {
        self.list(name, SMALL, entries.chunks(FRAGMENT_BYTES / SMALL).map(|run| (run, None, Holds::Other)));
    }

    fn hashed<T: Serialize + Hash + Sync>(&mut self, name: &str, entries: &'a [T], size: usize) {
        let digests = if self.reuse.is_on() { each(entries) } else { Vec::new() };
        self.in_runs(name, entries, &digests, size);
    }

    /// With a digest for each entry, unless nothing is reused.
    fn in_runs<T: Serialize + Sync>(&mut self, name: &str, entries: &'a [T], digests: &[u128], size: usize) {
        let usual = FRAGMENT_BYTES / size;
        if self.reuse.is_on() {
            let runs = runs(digests, usual).into_iter();
            self.list(name, size, runs.map(|(run, key)| (&entries[run], Some(key), Holds::Other)));
        } else {
            self.list(name, size, entries.chunks(usual).map(|run| (run, None, Holds::Other)));
        }
    }

    /// No run is empty.
    fn list<T: Serialize + Sync + 'a>(
        &mut self,
        name: &str,
        size: usize,
        runs: impl Iterator<Item = (&'a [T], Option<u128>, Holds)>,
    ) {
        self.text(format!(",\n\"{name}\":["));
        let start = self.list.len();
        for (entries, key, holds) in runs {
            let is_first = self.list.len() == start;
            let write = Box::new(move |bytes: &mut Vec<u8>| {
                for (at, entry) in entries.iter().enumerate() {
                    bytes.extend_from_slice(if is_first && at == 0 { b"\n" } else { b",\n" });
                    serde_json::to_writer(&mut *bytes, entry)?;
                }
                Ok(())
            });
            let key = key.map(|key| digest(&(name, is_first, key)));
            self.list.push(Fragment { key, holds, size: size * entries.len(), write });
        }
        self.text(if self.list.len() == start { "]" } else { "\n]" }.to_owned());
    }
}

fn by_file(requirements: &[Requirement]) -> impl Iterator<Item = &[Requirement]> {
    requirements.chunk_by(|one, next| one.file_path == next.file_path)
}

/// The requirements of the files that are not as they were in the last `validation.json`: then, and now.
pub struct Differing {
    pub old: Vec<Requirement>,
    pub new: Vec<Requirement>,
    /// `None` if they are the same.
    pub old_tables: Option<Vec<ValueTable>>,
}

impl Differing {
    /// It reads only the fragments of those files.
    pub fn new(validation: &Validation, reuse: &Reuse) -> Option<Self> {
        let earlier = reuse.earlier.as_ref()?;
        fn parse<T: DeserializeOwned>(earlier: &splice::Spliced, span: &Span) -> Option<Vec<T>> {
            let bytes = earlier.read(span).ok()?;
            serde_json::from_slice(&[b"[", bytes.strip_prefix(b",").unwrap_or(&bytes), b"]"].concat()).ok()
        }
        let (mut old, mut old_tables, mut same) = (Vec::new(), Some(Vec::new()), FxHashSet::<&Text>::default());
        for span in &earlier.spans {
            match &span.holds {
                Holds::Requirements(path, file) if reuse.digests.get(path) == Some(file) => _ = same.insert(path),
                Holds::Requirements(..) => old.extend(parse(earlier, span)?),
                Holds::Tables(key) if *key == digest(&validation.tables) => old_tables = None,
                Holds::Tables(_) => old_tables = Some(parse(earlier, span)?),
                Holds::Other => {}
            }
        }
        let new = by_file(&validation.requirements).filter(|own| !same.contains(&own[0].file_path));
        Some(Self { old, new: new.flatten().cloned().collect(), old_tables })
    }
}
