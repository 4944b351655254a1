//! Gives the fields of one program words that tell them apart.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use shallflow_model::Role;

use super::affixes::{Form, HOST_PREFIXES};
use super::data::{Area, Item};
use super::naming::{Namer, Naming};

/// These say nothing of what a record is for.
const CONTAINERS: [&str; 14] = [
    "details",
    "record",
    "area",
    "areas",
    "data",
    "table",
    "fields",
    "variables",
    "storage",
    "all",
    "the",
    "of",
    "to",
    "from",
];
const MAX_KEYWORDS: usize = 2;
const MAX_COMPARED: usize = 16;

/// One of several fields with the same words.
struct Namesake<'s, 'n, 'a> {
    namer: &'s Namer<'n, 'a>,
    id: u32,
    item: &'s Item<'a>,
    naming: &'s Naming,
    /// In order.
    all: &'s [u32],
    /// The words for the record of each.
    records: &'s [&'s str],
}

type Way = fn(&Namesake) -> Option<String>;

/// Each way is tried on the fields that those before it left alike. `None` leaves a field's words as they are.
const WAYS: [Way; 10] =
    [as_host, as_working, by_form, as_whole, by_group, as_passed, by_keyword, by_record, by_prefix, by_name];

pub fn tell_apart(namer: &Namer, namings: &mut BTreeMap<u32, Naming>) {
    let (items, mut plain) = (&namer.data.items, FxHashMap::<u32, Naming>::default());
    for way in WAYS {
        let mut alike: FxHashMap<&str, Vec<u32>> = FxHashMap::default();
        for (id, naming) in namings.iter().filter(|(_, naming)| naming.role != Role::ScreenAttribute) {
            alike.entry(&naming.words).or_default().push(*id);
        }
        // Two names for the same bytes are one thing.
        let storage = |id: &u32| items[*id as usize].storage;
        let alike =
            Vec::from_iter(alike.into_values().filter(|ids| ids.iter().any(|id| storage(id) != storage(&ids[0]))));
        if alike.is_empty() {
            return;
        }
        for all in &alike {
            all.iter().for_each(|id| _ = plain.entry(*id).or_insert_with(|| namings[id].clone()));
            let records = &Vec::from_iter(all.iter().take(MAX_COMPARED).map(|id| &*plain[id].record));
            let said = |id: &u32| {
                way(&Namesake { namer, id: *id, item: &items[*id as usize], naming: &plain[id], all, records })
            };
            let words = Vec::from_iter(all.iter().map(said));
            // What would be said of them all tells none apart.
            if words.iter().all(|other| *other == words[0]) {
                continue;
            }
            for (id, words) in all.iter().zip(words) {
                if let Some((words, naming)) = words.zip(namings.get_mut(id)) {
                    naming.words = words.into();
                }
            }
        }
    }
}

fn as_host(Namesake { naming, .. }: &Namesake) -> Option<String> {
    let is_host = naming.prefix.as_ref()?.split(' ').any(|code| HOST_PREFIXES.contains(&code));
    is_host.then(|| format!("database {}", naming.words))
}

/// `WS-LIMIT` beside `LIMIT` is the working limit.
fn as_working(Namesake { item, naming, .. }: &Namesake) -> Option<String> {
    let is_working = naming.prefix.as_ref()?.starts_with('W') && item.area == Area::Working;
    is_working.then(|| format!("working {}", naming.words))
}

fn by_form(Namesake { namer, id, naming: Naming { words, .. }, .. }: &Namesake) -> Option<String> {
    Some(match namer.form(*id)?.1 {
        Form::Numeric => format!("numeric {words}"),
        Form::Text => format!("{words} text"),
        Form::Edited => format!("edited {words}"),
    })
}

fn as_whole(Namesake { id, item, naming, all, .. }: &Namesake) -> Option<String> {
    let next = all.get(all.partition_point(|other| other <= id))?;
    (*next < item.end).then(|| format!("whole {}", naming.words))
}

/// `INV-PRICE` in the invoice record is the invoice price.
fn by_group(Namesake { namer, id, naming, .. }: &Namesake) -> Option<String> {
    let mut group = namer.group_behind(*id, naming.prefix.as_ref()?)?;
    group.retain(|word| naming.words.split(' ').all(|own| own != word));
    (!group.is_empty()).then(|| format!("{} {}", group.join(" "), naming.words))
}

fn as_passed(Namesake { item, naming, .. }: &Namesake) -> Option<String> {
    (item.area == Area::Linkage || naming.record.ends_with("communication area"))
        .then(|| format!("passed {}", naming.words))
}

/// Of a "loan request" and a "loan reply", one has the request date and the other the reply date.
fn by_keyword(Namesake { naming, records, .. }: &Namesake) -> Option<String> {
    let has = |words: &str, word: &str| words.split(' ').any(|other| other == word);
    let is_common = |word: &str| 2 * records.iter().filter(|record| has(record, word)).count() > records.len();
    let is_telling = |word: &&str| !CONTAINERS.contains(word) && !has(&naming.words, word) && !is_common(word);
    let own = Vec::from_iter(naming.record.split_whitespace().filter(is_telling));
    let are_words = own.iter().all(|word| word.len() > 1 && word.starts_with(char::is_alphabetic));
    (are_words && (1..=MAX_KEYWORDS).contains(&own.len())).then(|| format!("{} {}", own.join(" "), naming.words))
}

fn by_record(Namesake { naming: Naming { words, record, .. }, .. }: &Namesake) -> Option<String> {
    (!record.is_empty() && !words.ends_with(&**record)).then(|| format!("{words} of the {record}"))
}

fn by_prefix(Namesake { naming, .. }: &Namesake) -> Option<String> {
    Some(format!("{} {}", naming.prefix.as_ref()?, naming.words))
}

fn by_name(Namesake { item, naming, .. }: &Namesake) -> Option<String> {
    (!item.name.is_empty()).then(|| format!("{} ({})", naming.words, item.name))
}
