//! The data of the functions' views.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use shallflow_artifacts::functions::Function;
use shallflow_model::{Result, Text};
use shallflow_settings::ReportSettings;

use super::chapters;
use super::files::Folder;
use crate::markdown::Chapters;
use crate::outline::Outline;

/// Functions are stored in runs of this many, so that one of them loads at once.
const RUN: usize = 200;
const CHAPTERS_IN_A_RUN: usize = 16;

/// The list of all functions, and the names of the runs that hold the rest of each.
pub fn write(folder: &Folder, outline: &Outline, settings: &ReportSettings) -> Result<Value> {
    let (functions, told) = (&outline.validation.functions, &outline.validation.chapters);
    let linking_here = ReportSettings { source_link: String::new(), ..settings.clone() };
    let texts = Chapters::new(outline, &linking_here);
    let store_words: FxHashMap<&Text, _> =
        told.iter().map(|it| (&functions[it.function].id, &it.store_words)).collect();
    let brief = |function: &Function| {
        let Function { id, name, trigger, part_of, reads, changes, refusals, requirements, file_path, .. } = function;
        let whole = part_of.as_ref().unwrap_or(id);
        let words = |store: &Text| store_words.get(whole).and_then(|words| words.get(store));
        let changes = Vec::from_iter(changes.iter().map(|store| (store, words(store))));
        let sizes = [refusals.len(), requirements.len()];
        json!([id, name, trigger, part_of, reads, changes, sizes, file_path, texts.subsystem_of(whole)])
    };
    let runs = functions.par_chunks(RUN).map(|run| folder.put("functions", &run)).collect::<Result<Vec<String>>>()?;
    let list = folder.put("function-list", &functions.iter().map(brief).collect::<Vec<_>>())?;

    let indexes = Vec::from_iter(0..told.len());
    let stored = indexes.par_chunks(CHAPTERS_IN_A_RUN).map(|run| chapters::write(folder, &texts, run.iter().copied()));
    let stored = stored.collect::<Result<Vec<String>>>()?;
    let homes = told.iter().enumerate().map(|(index, chapter)| {
        let files: Vec<&Text> = chapter.stories.iter().map(|story| &story.file_path).collect();
        let place = json!([stored[index / CHAPTERS_IN_A_RUN], index % CHAPTERS_IN_A_RUN, files]);
        (functions[chapter.function].id.to_string(), place)
    });
    let chapters = folder.put("chapter-list", &serde_json::Map::from_iter(homes))?;
    Ok(json!({ "list": list, "runs": runs, "run": RUN, "total": functions.len(), "chapters": chapters }))
}
