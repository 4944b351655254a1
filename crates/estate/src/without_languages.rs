//! Takes the place of the crate `languages` in a build without it, and lists its files as skipped.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use shallflow_model::{EntryPoint, Error, FileIndex, Result, Skipped, Snapshot, SourceFile, Text};
use shallflow_settings::Settings;
use shallflow_source::parsed_language;
use shallflow_wording::Glossary;

const FEATURE: &str = "languages";

pub fn wants(path: &str) -> bool {
    parsed_language(path).is_some()
}

pub fn measure_cost(_: &Snapshot, _: &Settings) -> Result<(Duration, Duration)> {
    Err(Error::without_feature("--cost", FEATURE))
}

pub struct Workspace {
    skipped: BTreeMap<Text, Skipped>,
}

impl Workspace {
    pub fn new(settings: &Settings, _: Arc<Glossary>) -> Result<Self> {
        if settings.languages.call_graph.is_empty() {
            Ok(Self { skipped: BTreeMap::new() })
        } else {
            Err(Error::without_feature("a Python call graph", FEATURE))
        }
    }

    pub fn update(&mut self, changed: Vec<(Text, Text)>, removed: &[Text]) {
        removed.iter().for_each(|path| drop(self.skipped.remove(path)));
        for (file_path, text) in changed {
            let skipped = Skipped {
                file_path: file_path.clone(),
                reason: format!("this build lacks the Cargo feature `{FEATURE}`"),
                language: parsed_language(&file_path).map(|language| language.name().to_owned()),
                lines: text.lines().count() as u32,
            };
            self.skipped.insert(file_path, skipped);
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        std::iter::empty()
    }

    pub fn entry_points(&self) -> impl Iterator<Item = &Arc<EntryPoint>> {
        std::iter::empty()
    }

    pub fn skipped(&self) -> impl Iterator<Item = &Skipped> {
        self.skipped.values()
    }

    pub fn index(&self, _: &str) -> Option<FileIndex> {
        None
    }
}
