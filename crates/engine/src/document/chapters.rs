//! The functions. Those of a chapter are composed again only when something that they rest on has changed.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use shallflow_artifacts::functions::{Cause, Chapter, Function, Synopsis};
use shallflow_artifacts::paged::List;
use shallflow_artifacts::validation::Validation;
use shallflow_cache::{Key, Parcel};
use shallflow_functions::{Estate, Told};
use shallflow_model::{Halt, Text};

use super::stored::{Number, Numbering, Texts};
use crate::catalog::Catalog;
use crate::pieces::Pieces;

/// By the path of the file in which each starts.
#[derive(Default)]
pub struct Chapters(FxHashMap<Text, Kept>);

struct Kept {
    key: u128,
    told: Told,
    /// Of each function's refusals and requirements, where pieces are kept.
    parcels: Vec<[Parcel; 2]>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct StoredChapters(Vec<Text>, Vec<StoredChapter>);

#[derive(Serialize, Deserialize)]
struct StoredChapter {
    key: u128,
    functions: Vec<StoredFunction>,
    followed: Vec<u64>,
    choices: Vec<(usize, u32)>,
    store_words: Vec<[Number; 2]>,
    causes: Vec<Cause>,
}

#[derive(Serialize, Deserialize)]
struct StoredFunction {
    texts: [Number; 4],
    optional: [Option<Number>; 2],
    lists: [Vec<Number>; 7],
    /// Each with its length and its digest.
    ids: [(usize, u128, Parcel); 2],
}

impl Chapters {
    /// `stories` are in the order of their paths.
    pub fn update(
        &mut self,
        validation: &Validation,
        stories: &[&Synopsis],
        catalog: &Catalog,
    ) -> (Vec<Function>, Vec<Chapter>) {
        let estate = Estate::new(validation, stories, catalog.in_order().flat_map(|file| &file.brief.screens));
        let earlier =
            Vec::from_iter(estate.homes().into_iter().map(|home| (home, self.0.remove(&stories[home].file_path))));
        let current = |(home, earlier): (usize, Option<Kept>)| {
            Halt::checkpoint();
            let holds = |kept: &Kept| kept.key == estate.key(home, &kept.told.followed);
            earlier.filter(holds).unwrap_or_else(|| Kept::new(&estate, home, &catalog.pieces))
        };
        let all: Vec<Kept> = earlier.into_par_iter().map(current).collect();
        let by_path: FxHashMap<&Text, &Synopsis> = stories.iter().map(|story| (&story.file_path, *story)).collect();
        let (mut functions, mut chapters) = (Vec::new(), Vec::new());
        for Kept { told, .. } in &all {
            chapters.push(Chapter {
                function: functions.len(),
                stories: told.functions[0].files.iter().map(|path| by_path[path].clone()).collect(),
                choices: told.choices.clone(),
                store_words: told.store_words.clone(),
                causes: told.causes.clone(),
            });
            functions.extend_from_slice(&told.functions);
        }
        let known: FxHashSet<&Text> = all.iter().map(|kept| &kept.told.functions[0].id).collect();
        functions.iter_mut().for_each(|function| function.uses.retain(|id| known.contains(id)));
        *self = all.into_iter().collect();
        (functions, chapters)
    }

    /// Those of the pieces that it uses.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.0.values().flat_map(|kept| kept.parcels.as_flattened()).filter_map(Parcel::key)
    }

    pub fn stored(&self) -> StoredChapters {
        let mut numbering = Numbering::default();
        let chapters = self.0.values().map(|kept| kept.stored(&mut numbering)).collect();
        StoredChapters(numbering.texts, chapters)
    }

    pub fn restore(StoredChapters(texts, chapters): StoredChapters, pieces: &Pieces) -> Self {
        let texts = Texts(texts);
        chapters.into_iter().filter_map(|chapter| Kept::restore(chapter, &texts, pieces)).collect()
    }
}

impl FromIterator<Kept> for Chapters {
    fn from_iter<I: IntoIterator<Item = Kept>>(all: I) -> Self {
        Self(all.into_iter().map(|kept| (kept.told.functions[0].file_path.clone(), kept)).collect())
    }
}

impl Kept {
    fn new(estate: &Estate, home: usize, pieces: &Pieces) -> Self {
        let mut told = estate.tell(home);
        let stow = |ids: &mut List<Text>| {
            let parcel = pieces.wrap(ids);
            *ids = List::new(ids.len(), ids.digest, pieces.open(&parcel, None, |ids| ids));
            parcel
        };
        let functions = told.functions.iter_mut().filter(|_| pieces.are_kept());
        let parcels =
            functions.map(|function| [&mut function.refusals, &mut function.requirements].map(stow)).collect();
        Self { key: estate.key(home, &told.followed), told, parcels }
    }

    fn stored<'a>(&'a self, numbering: &mut Numbering<'a>) -> StoredChapter {
        let Told { functions, followed, choices, store_words, causes } = &self.told;
        let store_words =
            store_words.iter().map(|(name, words)| [name, words].map(|text| numbering.one(text))).collect();
        let function = |(function, [first, second]): (&'a Function, &[Parcel; 2])| {
            let Function {
                id,
                name,
                trigger,
                file_path,
                part_of,
                version_of,
                files,
                programs,
                takes,
                gives,
                reads,
                changes,
                refusals,
                requirements,
                uses,
            } = function;
            StoredFunction {
                texts: [id, name, trigger, file_path].map(|text| numbering.one(text)),
                optional: numbering.optional([part_of, version_of]),
                lists: [files, programs, takes, gives, reads, changes, uses].map(|texts| numbering.all(texts)),
                ids: [(refusals, first), (requirements, second)]
                    .map(|(ids, parcel)| (ids.len(), ids.digest, parcel.clone())),
            }
        };
        StoredChapter {
            key: self.key,
            functions: functions.iter().zip(&self.parcels).map(function).collect(),
            followed: followed.clone(),
            choices: choices.clone(),
            store_words,
            causes: causes.clone(),
        }
    }

    fn restore(stored: StoredChapter, texts: &Texts, pieces: &Pieces) -> Option<Self> {
        let StoredChapter { key, functions, followed, choices, store_words, causes } = stored;
        let parcels = Vec::from_iter(functions.iter().map(|it| it.ids.each_ref().map(|(.., parcel)| parcel.clone())));
        parcels.as_flattened().iter().all(|parcel| pieces.has(parcel)).then_some(())?;
        let function = |stored: StoredFunction| {
            let [id, name, trigger, file_path] = stored.texts.map(|number| texts.one(number));
            let [part_of, version_of] = texts.optional(stored.optional);
            let [files, programs, takes, gives, reads, changes, uses] = stored.lists.map(|numbers| texts.all(numbers));
            let [refusals, requirements] =
                stored.ids.map(|(len, digest, parcel)| List::new(len, digest, pieces.open(&parcel, None, |ids| ids)));
            Function {
                id,
                name,
                trigger,
                file_path,
                part_of,
                version_of,
                files,
                programs,
                takes,
                gives,
                reads,
                changes,
                refusals,
                requirements,
                uses,
            }
        };
        let store_words: BTreeMap<Text, Text> =
            store_words.into_iter().map(|[name, words]| (texts.one(name), texts.one(words))).collect();
        let told =
            Told { functions: functions.into_iter().map(function).collect(), followed, choices, store_words, causes };
        Some(Self { key, told, parcels })
    }
}
