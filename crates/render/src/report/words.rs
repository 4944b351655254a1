//! What the page searches: an index for each shard's rules, and one for all else.

use serde::Serialize;
use shallflow_artifacts::Reuse;
use shallflow_artifacts::digests::ListDigests;
use shallflow_cache::digest;
use shallflow_model::flow::Medium;
use shallflow_model::{Place, Result, Text};

use super::files::{self, Folder};
use super::shards::hash;
use crate::outline::{File, Outline};
use crate::search::{Entry, Index, Kind, Subjects};

/// The key of the note that holds the index of all but the rules, and a hash of its entries.
const INDEX: u128 = 1;

/// The index, and for each file its rules' ids, classes and verdicts.
pub fn write_rules(folder: &Folder, subjects: &Subjects, files: &[File]) -> Result<String> {
    let loaded = Vec::from_iter(files.iter().map(File::load));
    let entries: Vec<Entry> = loaded.iter().flat_map(|rules| subjects.rules(rules)).collect();
    let listed = loaded.iter().map(|rules| rules.iter().map(|it| (&it.id, it.class as u8 + 2 * it.verdict as u8)));
    let rules = Vec::from_iter(listed.map(Vec::from_iter));
    folder.put_keyed("words", hash(&(&entries, &rules)), || files::json(&(Index::new(&entries).packed(), &rules)))
}

#[derive(Hash, Serialize)]
#[serde(untagged)]
enum Shown<'a> {
    Function(Kind, &'a str, &'a str, &'a str),
    Program((Kind, &'a str)),
    Store(Kind, &'a str, Medium, &'a Option<Text>, &'a [Text]),
    Table(Kind, &'a str, &'a str, &'a Place),
    Field(Kind, &'a str, &'a str, &'a str, u32, usize),
}

/// The index, and for each entry what `search.js` needs to show it and to lead to it.
pub fn write_things(
    folder: &Folder,
    (reuse, lists): (&Reuse, &ListDigests),
    outline: &Outline,
    subjects: &Subjects,
) -> Result<String> {
    let key = reuse.key(|| subjects.digest_of_things(&lists.stores));
    // The note on the index must last while the file is taken over.
    let name = folder.remembered(reuse, "things", key, || put_things(folder, reuse, outline, subjects))?;
    reuse.carry_over(INDEX);
    Ok(name)
}

fn put_things(folder: &Folder, reuse: &Reuse, outline: &Outline, subjects: &Subjects) -> Result<String> {
    let (validation, mut fields) = (outline.validation, subjects.fields().iter());
    let mut show = |Entry { kind, at, .. }: Entry| match kind {
        Kind::Function => {
            let function = &validation.functions[at];
            Shown::Function(kind, &function.id, &function.name, &function.trigger)
        }
        Kind::Program | Kind::Rule => Shown::Program((kind, outline.files[at].path())),
        Kind::Store => {
            let store = &validation.stores[at];
            Shown::Store(kind, &store.name, store.kind, &store.scope, &store.aliases)
        }
        Kind::Table => {
            let table = &validation.tables[at];
            Shown::Table(kind, &table.name, &table.words, &table.place)
        }
        Kind::Field => {
            let field = fields.next().expect("each has its entry");
            let place = &field.definition;
            Shown::Field(kind, &field.name, &field.words, &place.file_path, place.start_line, field.namesakes)
        }
    };
    let (words, shown): (Vec<u128>, Vec<Shown>) = subjects.things().map(|entry| (digest(&entry), show(entry))).unzip();
    // Most edits move some field's line, and few change a word.
    let words = digest(&words);
    let key = reuse.key(|| INDEX);
    let known = reuse.recall::<(u128, String)>(key).filter(|(earlier, _)| *earlier == words);
    let index = known.map_or_else(|| Index::new(subjects.things()).packed(), |(_, index)| index);
    reuse.note(key, &(words, &index));
    folder.put_keyed("words", hash(&(words, &shown)), || files::json(&(index, &shown)))
}
