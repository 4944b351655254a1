//! What the page searches: an index for each shard's rules, and one for all else.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use shallflow_model::Result;

use super::files::{self, Folder};
use super::shards::hash;
use crate::outline::{File, Outline};
use crate::search::{Entry, Index, Kind, Subjects};

/// The index, and for each file its rules' ids, classes and verdicts.
pub fn write_rules<'a>(folder: &Folder, subjects: &Subjects<'a>, files: &[File<'a>]) -> Result<String> {
    let entries: Vec<Entry> = files.iter().flat_map(|file| subjects.rules(file)).collect();
    let listed = |file: &File<'a>| {
        Vec::from_iter(file.requirements.iter().map(|rule| (&rule.id, rule.class as u8 + 2 * rule.verdict as u8)))
    };
    let rules = Vec::from_iter(files.iter().map(listed));
    folder.put_keyed("words", hash(&(&entries, &rules)), || files::json(&(Index::new(&entries).packed(), &rules)))
}

/// The index, and for each entry what `search.js` needs to show it and to lead to it.
pub fn write_things(folder: &Folder, outline: &Outline, subjects: &Subjects) -> Result<String> {
    let (validation, entries) = (outline.validation, subjects.things());
    let mut namesakes = BTreeMap::<&str, usize>::new();
    validation.dictionary.iter().for_each(|field| *namesakes.entry(&field.name).or_default() += 1);
    let shown = |&Entry { kind, at, .. }: &Entry| match kind {
        Kind::Function => {
            let function = &validation.functions[at];
            json!([kind, function.id, function.name, function.trigger])
        }
        Kind::Program | Kind::Rule => json!([kind, outline.files[at].path()]),
        Kind::Store => {
            let store = &validation.stores[at];
            json!([kind, store.name, store.kind, store.scope, store.aliases])
        }
        Kind::Table => {
            let table = &validation.tables[at];
            json!([kind, table.name, table.words, table.place])
        }
        Kind::Field => {
            let field = &validation.dictionary[at];
            let place = &field.definition;
            json!([kind, field.name, field.words, place.file_path, place.start_line, namesakes[&*field.name]])
        }
    };
    let shown: Vec<Value> = entries.iter().map(shown).collect();
    let key = hash(&(&entries, files::json(&shown)));
    folder.put_keyed("words", key, || files::json(&(Index::new(&entries).packed(), &shown)))
}
