//! Gives each item its bytes, so that a write through a group or a REDEFINES is seen to touch it.

use rustc_hash::FxHashMap;
use shallflow_model::{Literal, Storage, Text};

use super::data::{Area, Data};

/// A table of program names is searched up to this many entries.
const MAX_ENTRIES: usize = 2000;

/// Places the items from `first` on at `start`, and returns the first free offset.
pub fn lay_out(data: &mut Data, first: usize, mut start: u64, max_size: u64) -> u64 {
    let count = data.items.len();
    let span = |data: &Data, id: usize| {
        data.items[id].shape.size.saturating_mul(data.items[id].occurs.unwrap_or(1)).min(max_size)
    };
    // Children come after their parents, so sizes are known backwards and offsets forwards.
    for id in (first..count).rev() {
        if !data.items[id].is_group {
            continue;
        }
        let children: Vec<u32> = data.children(id as u32).collect();
        let (mut size, mut last_start) = (0, 0);
        for child in children.into_iter().map(|child| child as usize) {
            if data.items[child].takes_space() {
                last_start = if data.items[child].redefines.is_some() { last_start } else { size };
                data.items[child].offset = last_start;
                size = size.max(last_start + span(data, child)).min(max_size);
            }
        }
        data.items[id].shape.size = size;
    }

    let (mut files, mut last_start) = (FxHashMap::default(), start);
    for id in first..count {
        let (own_span, parent) = (span(data, id), data.items[id].parent.map(|parent| &data.items[parent as usize]));
        let item = &data.items[id];
        let (offset, storage) = match parent {
            Some(parent) if !item.takes_space() => (parent.offset, renamed(data, id).unwrap_or(parent.storage)),
            Some(parent) => {
                let offset = parent.offset + item.offset;
                let repeats = (parent.storage.end - parent.offset).saturating_sub(parent.shape.size);
                (offset, Storage { start: offset, end: offset + repeats + own_span })
            }
            None => {
                last_start = match item.file.filter(|_| item.area == Area::File) {
                    Some(file) => *files.entry(file).or_insert(start),
                    None if item.redefines.is_some() => last_start,
                    None => start,
                };
                start = start.max(last_start + own_span);
                (last_start, Storage { start: last_start, end: last_start + own_span })
            }
        };
        (data.items[id].offset, data.items[id].storage) = (offset, storage);
    }
    start
}

/// The bytes of a 66-level.
fn renamed(data: &Data, id: usize) -> Option<Storage> {
    let record = data.record(id as u32);
    let ends = data.items[id].renames.split(|word| matches!(*word, "THRU" | "THROUGH"));
    let found = ends.filter_map(|name| data.named(name.first()?).find(|named| data.record(*named) == record));
    let storages = found.map(|named| data.items[named as usize].storage);
    storages.reduce(|one, other| Storage { start: one.start.min(other.start), end: one.end.max(other.end) })
}

/// The text with which each occurrence of an item starts out, by its own VALUE or one that it redefines.
pub fn initial_texts(data: &Data, id: u32) -> Vec<Text> {
    let item = &data.items[id as usize];
    let mut offsets = vec![item.offset];
    for table in data.lineage(id).map(|above| &data.items[above as usize]) {
        let steps = (0..table.occurs.unwrap_or(1)).map(|position| position * table.shape.size);
        offsets = steps.flat_map(|step| offsets.iter().map(move |offset| offset + step)).take(MAX_ENTRIES).collect();
    }
    let valued: Vec<_> =
        data.items.iter().filter(|other| other.takes_space() && other.storage.overlaps(item.storage)).collect();
    let text_at = |offset: &u64| {
        valued.iter().find_map(|other| {
            let (Literal::Text(text), _) = other.values.first()? else { return None };
            let skipped = offset.checked_sub(other.offset).filter(|skipped| *skipped < other.shape.size)?;
            Some(text.chars().skip(skipped as usize).take(item.shape.size as usize).collect::<String>())
        })
    };
    offsets.iter().filter_map(text_at).map(|text| text.trim().into()).collect()
}
