//! The data of the functions' views.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use shallflow_artifacts::Reuse;
use shallflow_artifacts::digests::{each, runs};
use shallflow_artifacts::functions::Function;
use shallflow_cache::digest;
use shallflow_model::{Result, Text};
use shallflow_settings::ReportSettings;

use super::chapters;
use super::files::Folder;
use crate::markdown::Chapters;
use crate::outline::Outline;

/// Functions are stored in runs of this many, so that one of them loads at once.
const RUN: usize = 32;
/// About.
const CHAPTERS_IN_A_RUN: usize = 8;

/// The list of all functions, and the names of the runs that hold the rest of each.
pub fn write(
    folder: &Folder,
    reuse: &Reuse,
    digests: &[u128],
    outline: &Outline,
    settings: &ReportSettings,
) -> Result<Value> {
    let (functions, told) = (&outline.validation.functions, &outline.validation.chapters);
    let linking_here = ReportSettings { source_link: String::new(), ..settings.clone() };
    let texts = Chapters::new(outline, &linking_here, reuse);
    let store_words: FxHashMap<&Text, _> =
        told.iter().map(|it| (&functions[it.function].id, &it.store_words)).collect();
    let brief = functions.iter().map(|function| {
        let Function { id, name, trigger, part_of, reads, changes, refusals, requirements, file_path, .. } = function;
        let whole = part_of.as_ref().unwrap_or(id);
        let words = |store: &Text| store_words.get(whole).and_then(|words| words.get(store));
        let changes = Vec::from_iter(changes.iter().map(|store| (store, words(store))));
        let sizes = [refusals.len(), requirements.len()];
        (id, name, trigger, part_of, reads, changes, sizes, file_path, texts.subsystem_of(whole))
    });
    let details = functions.par_chunks(RUN).zip(digests.par_chunks(RUN)).map(|(run, digests)| {
        folder.remembered(reuse, "functions", reuse.key(|| digest(digests)), || folder.put("functions", &run))
    });
    let details = details.collect::<Result<Vec<String>>>()?;
    let list = folder.put("function-list", &Vec::from_iter(brief))?;

    let ids = Vec::from_iter(told.iter().map(|chapter| &functions[chapter.function].id));
    let ranges = Vec::from_iter(runs(&each(&ids), CHAPTERS_IN_A_RUN).into_iter().map(|(run, _)| run));
    let stored = ranges.par_iter().map(|range| {
        folder
            .remembered(reuse, "chapters", texts.key(range.clone()), || chapters::write(folder, &texts, range.clone()))
    });
    let stored = stored.collect::<Result<Vec<String>>>()?;
    let places = ranges.iter().zip(&stored).flat_map(|(range, name)| (0..range.len()).map(move |at| (name, at)));
    let homes = told.iter().zip(places).map(|(chapter, (name, at))| {
        let files: Vec<&Text> = chapter.stories.iter().map(|story| &story.file_path).collect();
        let place = json!([name, at, files]);
        (functions[chapter.function].id.to_string(), place)
    });
    let chapters = folder.put("chapter-list", &serde_json::Map::from_iter(homes))?;
    Ok(json!({ "list": list, "runs": details, "run": RUN, "total": functions.len(), "chapters": chapters }))
}
