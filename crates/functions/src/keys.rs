//! Hashes of all that a chapter's functions depend on, so that only those which a change touches are composed again.
//!
//! Whatever a chapter comes to read of the estate must be added here.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use shallflow_artifacts::validation::{CrudEntry, Validation};
use shallflow_cache::digest;
use shallflow_model::Text;

use super::estate::{Estate, File};

#[derive(Default)]
pub struct Keys {
    /// By [`mark`]: all that is read of a file whose story is followed.
    followed: FxHashMap<u64, u128>,
    /// For each file: what its callers read of it without its story.
    outsides: Vec<u128>,
    /// For each file: the data that it names as a job.
    data: Vec<u128>,
}

pub fn mark(file: &File) -> u64 {
    digest(&file.summary.file_path) as u64
}

impl Keys {
    pub fn new(estate: &Estate, validation: &Validation) -> Self {
        let outside = |file: &File| {
            let (own, home) = (file.summary, estate.files[file.home].summary);
            let names = [own, home].map(|it| (&it.file_path, &it.programs));
            digest(&(names, &own.description, own.language, file.rule_count))
        };
        let outsides: Vec<u128> = estate.files.par_iter().map(outside).collect();
        let crud = validation.crud.chunk_by(|one, next| one.file_path == next.file_path);
        let crud: FxHashMap<&Text, &[CrudEntry]> = crud.map(|own| (&own[0].file_path, own)).collect();
        let followed = |(index, file): (usize, &File)| {
            let callees = Vec::from_iter(file.calls.iter().map(|callee| outsides[*callee]));
            let screens = file.story.traits.maps.iter().map(|map| estate.screens.get(map).copied().flatten());
            let screens = Vec::from_iter(screens.map(|screen| screen.map(|it| (&it.title, &it.options))));
            let stores = crud.get(&file.summary.file_path);
            (mark(file), digest(&(outsides[index], file.story.digest, file.subsystem, callees, screens, stores)))
        };
        let data = |file: &File| {
            let data = file.started_by.iter().flat_map(|entry| entry.data.iter().map(|data| (entry.kind, data)));
            let stores = data.map(|(kind, (name, operation))| (kind, estate.stores.named_by_a_job(name), operation));
            digest(&Vec::from_iter(stores.take(if file.is_job() { usize::MAX } else { 0 })))
        };
        Self {
            followed: estate.files.par_iter().enumerate().map(followed).collect(),
            data: estate.files.par_iter().map(data).collect(),
            outsides,
        }
    }
}

impl Estate<'_> {
    /// For the chapter that starts in `home`, if it follows the stories of the files with these marks.
    pub fn key(&self, home: usize, followed: &[u64]) -> u128 {
        let (first, keys) = (&self.files[home], &self.keys);
        let others = [&first.members[..], &first.callers, first.newer.as_slice()];
        digest(&(
            Vec::from_iter(followed.iter().map(|file| keys.followed.get(file))),
            others.map(|files| Vec::from_iter(files.iter().map(|file| keys.outsides[*file]))),
            Vec::from_iter(first.started_by.iter().map(|entry| (entry.kind, &entry.symbol))),
            Vec::from_iter(first.jobs.iter().chain([&home]).map(|job| keys.data[*job])),
        ))
    }
}
