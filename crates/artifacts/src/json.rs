//! Writes `validation.json` with one entry on each line, so that two runs can be compared by line.
//!
//! It is made of fragments: one for each page of a paged list, and runs of entries for the other lists.

use std::hash::Hash;
use std::io::{self, Write};
use std::ops::Deref;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde::de::DeserializeOwned;
use shallflow_cache::digest;
use shallflow_model::Text;

use super::Reuse;
use super::digests::{ListDigests, each, runs};
use super::paged::{Filed, Page, Paged};
use super::splice::{self, Fragment, Holds, Span};
use super::validation::{Dedup, Requirement, Validation, ValueTable};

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
    all.paged("requirements", requirements, REQUIREMENT, |page| Holds::Requirements(page.path.clone(), page.sums.said));
    lists!(units);
    all.in_runs("functions", functions, &known.functions, LARGE);
    all.paged("ledger", ledger, SMALL, |_| Holds::Other);
    all.hashed("entry_points", entry_points, REQUIREMENT);
    lists!(schedule);
    all.hashed("gaps", gaps, SMALL);
    all.text(format!(",\n\"statements\":{}", json(statements)?));
    all.text(format!(",\n\"dedup\":{{\"similarity\":{},\"threshold\":{}", json(similarity)?, json(threshold)?));
    lists!(exact, similar);
    all.text(format!("}},\n\"gates\":{}", json(gates)?));
    lists!(reduction, subsystems, files, skipped);
    all.paged("dictionary", dictionary, SMALL, |_| Holds::Other);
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

/// Some entries of a list, at least one, that make a [`Fragment`].
struct Run<F> {
    load: F,
    size: usize,
    key: Option<u128>,
    holds: Holds,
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

    fn paged<T: Filed<Sums: Send + Sync> + Serialize + Send + Sync>(
        &mut self,
        name: &str,
        entries: &'a Paged<T>,
        size: usize,
        holds: impl Fn(&Page<T>) -> Holds,
    ) {
        let reuse = self.reuse;
        let runs = entries.pages().map(|page| Run {
            load: move || page.entries.load(),
            size: size * page.entries.len(),
            key: reuse.key(|| page.entries.digest),
            holds: holds(page),
        });
        self.runs(name, runs);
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

    fn list<T: Serialize + Sync + 'a>(
        &mut self,
        name: &str,
        size: usize,
        runs: impl Iterator<Item = (&'a [T], Option<u128>, Holds)>,
    ) {
        self.runs(name, runs.map(|(run, key, holds)| Run { load: move || run, size: size * run.len(), key, holds }));
    }

    fn runs<T: Serialize, Held: Deref<Target: AsRef<[T]>>>(
        &mut self,
        name: &str,
        runs: impl Iterator<Item = Run<impl Fn() -> Held + Send + Sync + 'a>>,
    ) {
        self.text(format!(",\n\"{name}\":["));
        let start = self.list.len();
        for Run { load, size, key, holds } in runs {
            let is_first = self.list.len() == start;
            let write = Box::new(move |bytes: &mut Vec<u8>| {
                for (at, entry) in load().as_ref().iter().enumerate() {
                    bytes.extend_from_slice(if is_first && at == 0 { b"\n" } else { b",\n" });
                    serde_json::to_writer(&mut *bytes, entry)?;
                }
                Ok(())
            });
            let key = key.map(|key| digest(&(name, is_first, key)));
            self.list.push(Fragment { key, holds, size, write });
        }
        self.text(if self.list.len() == start { "]" } else { "\n]" }.to_owned());
    }
}

/// The requirements of the files that say something else than in the last `validation.json`: then, and now.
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
        let now: FxHashMap<&Text, u128> = validation.requirements.pages().map(|it| (&it.path, it.sums.said)).collect();
        for span in &earlier.spans {
            match &span.holds {
                Holds::Requirements(path, said) if now.get(path) == Some(said) => _ = same.insert(path),
                Holds::Requirements(..) => old.extend(parse(earlier, span)?),
                Holds::Tables(key) if *key == digest(&validation.tables) => old_tables = None,
                Holds::Tables(_) => old_tables = Some(parse(earlier, span)?),
                Holds::Other => {}
            }
        }
        let new = validation.requirements.select(|page| !same.contains(&page.path), |_| true);
        Some(Self { old, new, old_tables })
    }
}
