//! The data dictionary: a page for each file that defines data, made again only when a use of that data changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use shallflow_artifacts::paged::{Filed, Page, Paged};
use shallflow_artifacts::validation::DictionaryEntry;
use shallflow_cache::{Key, digest};
use shallflow_model::{DataItem, NodeKey, Text, tidy};

use super::section::Section;
use super::stored::{Packed, StoredPage};
use crate::file::Opened;
use crate::pieces::Pieces;

/// So many uses are merged at a time. Each round reads all the users of a common copybook, so there are few rounds.
const USES_AT_ONCE: usize = 50_000;
const MOST_ROUNDS: usize = 12;

/// One file's uses of the items that some file defines.
#[derive(Clone, Serialize, Deserialize)]
pub struct Share {
    definer: Text,
    count: usize,
    digest: u128,
}

/// The entries that a file alone would give, in their order. `rules` are those that name each of its data items.
pub fn uses(file: &Opened, rules: Vec<Vec<Text>>) -> (Vec<DictionaryEntry>, Vec<Share>) {
    let name =
        |routine| (file.owner(routine).key, [&routine.program, ".", &file.owner(routine).symbol].concat().into());
    let names: FxHashMap<NodeKey, Text> = file.routines.iter().map(name).collect();
    let named = |nodes: &[NodeKey]| nodes.iter().filter_map(|node| names.get(node)).cloned().collect();
    let entry = |(item, requirements): (&DataItem, Vec<Text>)| DictionaryEntry {
        name: item.name.clone(),
        words: item.words.clone(),
        guess: item.guess.clone(),
        record: item.record.clone(),
        data_type: item.data_type.clone(),
        size: item.size,
        valid_values: item.valid_values.clone(),
        definition: item.definition.clone(),
        set_in: named(&item.set_in),
        used_in: named(&item.used_in),
        requirements,
    };
    let entries = merged(file.reading.data_items.iter().zip(rules).map(entry).collect());
    let share =
        |own: &[DictionaryEntry]| Share { definer: own[0].file().clone(), count: own.len(), digest: digest(own) };
    let shares = entries.chunk_by(|one, next| one.file() == next.file()).map(share).collect();
    (entries, shares)
}

/// An item that several programs copy in stands once, with the uses of all.
fn merged(mut entries: Vec<DictionaryEntry>) -> Vec<DictionaryEntry> {
    entries.sort_by(|one, other| (&one.definition, &one.name).cmp(&(&other.definition, &other.name)));
    entries.dedup_by(|next, one| {
        let is_same = (&one.definition, &one.name) == (&next.definition, &next.name);
        if is_same {
            one.set_in.append(&mut next.set_in);
            one.used_in.append(&mut next.used_in);
            one.requirements.append(&mut next.requirements);
        }
        is_same
    });
    entries.iter_mut().flat_map(|entry| [&mut entry.set_in, &mut entry.used_in]).for_each(tidy);
    entries
}

/// By the path of the file that defines the items. A page's digest is that of its shares.
#[derive(Default)]
pub struct Dictionary(BTreeMap<Text, Kept>);

type Kept = (Arc<Page<DictionaryEntry>>, Option<StoredPage<DictionaryEntry>>);

#[derive(Default, Serialize, Deserialize)]
pub struct StoredDictionary(Vec<(Text, u128, StoredPage<DictionaryEntry>)>);

/// A page that must be made.
struct Due<'a> {
    path: &'a Text,
    digest: u128,
    /// Each with the index of its section.
    shares: Vec<(usize, &'a Share)>,
}

impl Dictionary {
    /// `sections` are in the order of their paths.
    pub fn update(&mut self, sections: &[&Section], pieces: &Pieces) -> Paged<DictionaryEntry> {
        let mut all = FxHashMap::<&Text, Vec<(usize, &Share)>>::default();
        for (index, section) in sections.iter().enumerate() {
            section.notes.shares.iter().for_each(|share| all.entry(&share.definer).or_default().push((index, share)));
        }
        self.0.retain(|path, _| all.contains_key(path));
        let due = all.into_iter().filter_map(|(path, shares)| {
            let digest = digest(&Vec::from_iter(shares.iter().map(|(_, share)| share.digest)));
            self.0.get(path).is_none_or(|(page, _)| page.entries.digest != digest).then_some(Due {
                path,
                digest,
                shares,
            })
        });
        let mut due = Vec::from_iter(due);
        due.sort_unstable_by_key(|page| page.path);
        let size = |page: &Due| page.shares.iter().map(|(_, share)| share.count).sum::<usize>();
        let (most, mut rest) = (USES_AT_ONCE.max(due.iter().map(size).sum::<usize>() / MOST_ROUNDS), &due[..]);
        while !rest.is_empty() {
            let before = rest.iter().scan(0, |sum, page| Some(std::mem::replace(sum, *sum + size(page))));
            let round;
            (round, rest) = rest.split_at(before.take_while(|sum| *sum < most).count());
            self.0.extend(make(round, sections, pieces));
        }
        Paged::of_pages(self.0.values().map(|(page, _)| page.clone()))
    }

    /// Those of the pieces that it uses.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.0.values().filter_map(|(_, stored)| stored.as_ref()?.parcel.key())
    }

    pub fn stored(&self) -> StoredDictionary {
        let pages = self.0.values();
        StoredDictionary(
            pages.filter_map(|(it, stored)| Some((it.path.clone(), it.entries.digest, stored.clone()?))).collect(),
        )
    }

    pub fn restore(StoredDictionary(pages): StoredDictionary, pieces: &Pieces) -> Self {
        let pages = pages.into_iter().filter(|(.., stored)| pieces.has(&stored.parcel));
        Self(pages.map(|(path, digest, stored)| (path.clone(), opened(path, digest, stored, None, pieces))).collect())
    }
}

fn make(round: &[Due], sections: &[&Section], pieces: &Pieces) -> Vec<(Text, Kept)> {
    let places: FxHashMap<&Text, usize> = round.iter().map(|page| page.path).zip(0..).collect();
    let mut users =
        Vec::from_iter(FxHashSet::from_iter(round.iter().flat_map(|page| &page.shares).map(|(user, _)| *user)));
    users.sort_unstable();
    let wanted = |user: &usize| {
        let uses = sections[*user].uses.load();
        let shares = uses.chunk_by(|one, next| one.file() == next.file());
        Vec::from_iter(shares.filter_map(|own| Some((*places.get(own[0].file())?, own.to_vec()))))
    };
    let mut gathered = vec![Vec::new(); round.len()];
    for (place, entries) in users.par_iter().flat_map_iter(wanted).collect::<Vec<_>>() {
        gathered[place].extend(entries);
    }
    let page = |(&Due { path, digest, .. }, uses): (&Due, Vec<DictionaryEntry>)| {
        let entries = merged(uses);
        let kept = match pieces.are_kept() {
            true => opened(path.clone(), digest, StoredPage::new(&entries, pieces), Some(entries), pieces),
            false => (Arc::new(Page::new(path.clone(), digest, entries)), None),
        };
        (path.clone(), kept)
    };
    round.par_iter().zip(gathered).map(page).collect()
}

fn opened(
    path: Text,
    digest: u128,
    stored: StoredPage<DictionaryEntry>,
    present: Option<Vec<DictionaryEntry>>,
    pieces: &Pieces,
) -> Kept {
    (stored.open(path, digest, present, pieces, |packed: Packed<_>| packed.unpack(&())), Some(stored))
}
