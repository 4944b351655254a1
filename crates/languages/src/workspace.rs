//! The sources of one folder, kept linked as they change.
//!
//! A change parses only its own file, links its family of languages afresh, and analyses only the files whose text
//! or whose constants changed. So the result is always that of a fresh scan.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rayon::prelude::*;
use shallflow_model::{EntryPoint, FileIndex, Gap, Language, Result, Skipped, SourceFile, Text};
use shallflow_settings::{LanguageSettings, Settings};
use shallflow_wording::Glossary;

use super::dialects::{self, Family};
use super::facts::{self, Context, Knowledge};
use super::findings::{self, Findings};
use super::layout::Layout;
use super::link::Linker;
use super::outline::Outline;
use super::supplied::Supplied;
use super::syntax::File;
use super::{builder, reading, screening};

struct Parsed {
    file: Arc<File>,
    outline: Outline,
    linked: Option<Linked>,
}

struct Linked {
    source: Arc<SourceFile>,
    knowledge: Knowledge,
    index: FileIndex,
    entry_points: Vec<Arc<EntryPoint>>,
    /// Why its facts are missing.
    fault: Option<Gap>,
}

pub struct Workspace {
    settings: LanguageSettings,
    max_tokens: u32,
    glossary: Arc<Glossary>,
    supplied: Supplied,
    files: BTreeMap<Text, Parsed>,
    manifests: BTreeMap<Text, Text>,
    skipped: BTreeMap<Text, Skipped>,
}

/// Runs `work`, and turns its panic into the words of a gap.
fn guarded<T>(work: impl FnOnce() -> T) -> std::result::Result<T, String> {
    shallflow_model::Halt::checkpoint();
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("the reader failed on this file ({})", cause.unwrap_or("no cause given"))
    })
}

impl Workspace {
    pub fn new(settings: &Settings, glossary: Arc<Glossary>) -> Result<Self> {
        Ok(Self {
            supplied: Supplied::read(&settings.languages.call_graph)?,
            settings: settings.languages.clone(),
            max_tokens: settings.max_node_tokens(),
            glossary,
            files: BTreeMap::new(),
            manifests: BTreeMap::new(),
            skipped: BTreeMap::new(),
        })
    }

    /// Takes the path and decoded text of each new or changed file.
    pub fn update(&mut self, mut changed: Vec<(Text, Text)>, removed: &[Text]) {
        let mut families: BTreeMap<Language, &'static Family> = BTreeMap::new();
        for path in changed.iter().map(|(path, _)| path).chain(removed) {
            let family =
                dialects::by_extension(path).map(|dialect| dialect.family).or_else(|| dialects::manifest_of(path));
            families.extend(family.map(|family| (family.name, family)));
            self.files.remove(path);
            self.manifests.remove(path);
            self.skipped.remove(path);
        }
        let manifests = changed.extract_if(.., |(path, _)| dialects::by_extension(path).is_none());
        self.manifests.extend(
            manifests.filter(|(path, _)| screening::vendored_folder(path, &self.settings.vendored_folders).is_none()),
        );
        let parsed: Vec<_> =
            changed.into_par_iter().with_max_len(1).filter_map(|(path, text)| self.parse(path, text)).collect();
        for outcome in parsed {
            match outcome {
                Ok(parsed) => drop(self.files.insert(parsed.file.path.clone(), parsed)),
                Err(skipped) => drop(self.skipped.insert(skipped.file_path.clone(), skipped)),
            }
        }
        let linked: Vec<Vec<Linked>> =
            Vec::from_iter(families.into_values()).into_par_iter().map(|family| self.link(family)).collect();
        for linked in linked.into_iter().flatten() {
            self.files.entry(linked.source.path.clone()).and_modify(|parsed| parsed.linked = Some(linked));
        }
    }

    fn parse(&self, path: Text, text: Text) -> Option<std::result::Result<Parsed, Skipped>> {
        let dialect = dialects::dialect_of(&path, &text)?;
        let read = || guarded(|| builder::read(path.clone(), text.clone(), dialect));
        let file = screening::reason_to_skip(&path, &text, &self.settings.vendored_folders).map_or_else(read, Err);
        let skipped =
            |reason| Skipped { file_path: path.clone(), reason, language: None, lines: text.lines().count() as u32 };
        Some(
            file.map(|file| Parsed { outline: Outline::of(&file), file: Arc::new(file), linked: None })
                .map_err(skipped),
        )
    }

    fn link(&self, family: &'static Family) -> Vec<Linked> {
        let members: Vec<&Parsed> =
            self.files.values().filter(|parsed| parsed.file.dialect.family.name == family.name).collect();
        let files: Vec<Arc<File>> = members.iter().map(|parsed| parsed.file.clone()).collect();
        let outlines: Vec<&Outline> = members.iter().map(|parsed| &parsed.outline).collect();
        let is_member =
            |path: &&Text| dialects::by_extension(path).is_some_and(|dialect| dialect.family.name == family.name);
        let passed_over = self.skipped.keys().filter(is_member).map(|path| &**path).collect();
        let layout = Layout::new(&files, &self.manifests, passed_over, &self.settings.include_paths);
        let found = guarded(|| findings::collect(&Linker::link(&layout, family), &outlines, !self.settings.graph_only));
        let fault = found.as_ref().err().map(|cause| format!("not linked to the other files: {cause}"));
        let mut found = found.unwrap_or_else(|_| files.iter().map(|file| Findings::none(file)).collect());
        if family.name == Language::Python {
            self.supplied.merge(&files, &outlines, &mut found);
        }
        members
            .into_par_iter()
            .zip(found)
            .map(|(parsed, findings)| self.finish(parsed, findings, fault.as_deref()))
            .collect()
    }

    fn finish(&self, parsed: &Parsed, findings: Findings, link_fault: Option<&str>) -> Linked {
        let Findings { edges, unresolved, index, entries, knowledge } = findings;
        let (file, outline, glossary, old) = (&*parsed.file, &parsed.outline, &*self.glossary, parsed.linked.as_ref());
        let (nodes, fault) = match old.filter(|old| old.knowledge == knowledge) {
            Some(old) => (old.source.reading.nodes.clone(), old.fault.clone()),
            None => {
                let context = Context { file, outline, knowledge: &knowledge, glossary, max_tokens: self.max_tokens };
                let procedures =
                    if self.settings.graph_only { Ok(Vec::new()) } else { guarded(|| facts::procedures(&context)) };
                let fault = procedures.as_ref().err().map(|cause| {
                    Gap::new(&file.path, 1, format!("its rules were not read: {cause}"))
                        .of_kind(shallflow_model::GapKind::NotRead)
                });
                (reading::nodes(file, outline, procedures.unwrap_or_default()), fault)
            }
        };
        let mut entry_points = reading::entry_points(file, outline, &nodes, &entries, glossary);
        let faults: BTreeSet<Gap> =
            link_fault.map(|fault| Gap::new(&file.path, 1, fault)).into_iter().chain(fault.clone()).collect();
        let mut source = Arc::new(reading::source_file(file, nodes, edges, unresolved, &Vec::from_iter(faults)));
        if let Some(old) = old {
            source = if old.source == source { old.source.clone() } else { source };
            entry_points = if old.entry_points == entry_points { old.entry_points.clone() } else { entry_points };
        }
        Linked { source, knowledge, index, entry_points, fault }
    }

    fn linked(&self) -> impl Iterator<Item = &Linked> {
        self.files.values().filter_map(|parsed| parsed.linked.as_ref())
    }

    pub fn files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.linked().map(|linked| &linked.source)
    }

    pub fn entry_points(&self) -> impl Iterator<Item = &Arc<EntryPoint>> {
        self.linked().flat_map(|linked| &linked.entry_points)
    }

    pub fn skipped(&self) -> impl Iterator<Item = &Skipped> {
        self.skipped.values()
    }

    /// The definitions, call sites and import sites of one file.
    pub fn index(&self, path: &str) -> Option<FileIndex> {
        Some(self.files.get(path)?.linked.as_ref()?.index.clone())
    }
}
