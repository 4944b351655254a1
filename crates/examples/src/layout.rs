//! A stretch of bytes as the elementary items in it.

use rustc_hash::FxHashSet;
use shallflow_exact::{Category, ItemId, Text, Unit};
use shallflow_interpret::trace::FieldId;

use crate::library::Cast;

/// A text of so many bytes may be a buffer for other records.
const SHORTEST_BUFFER: usize = 30;
/// The rest of a larger table is one leaf.
const MOST_LEAVES: usize = 3000;

#[derive(Debug, Clone)]
pub struct Leaf {
    pub offset: usize,
    pub size: usize,
    pub field: FieldId,
    pub subscripts: Vec<u32>,
    /// Where it starts in its item, if it is not all of it.
    pub part: Option<usize>,
    pub is_buffer: bool,
}

impl Leaf {
    pub fn end(&self) -> usize {
        self.offset + self.size
    }
}

/// The names that a run used. They choose among `REDEFINES`, of which the first stands otherwise.
pub type Used = FxHashSet<Text>;

pub fn leaves(cast: &Cast, field: FieldId, used: Option<&Used>) -> Vec<Leaf> {
    let (module, mut leaves) = (cast.module(field.0), Vec::new());
    Walk { unit: module.unit(), key: field.0, used, leaves: &mut leaves }.visit(field.1, 0, &mut Vec::new());
    leaves
}

struct Walk<'a> {
    unit: &'a Unit,
    key: u32,
    used: Option<&'a Used>,
    leaves: &'a mut Vec<Leaf>,
}

impl Walk<'_> {
    fn visit(&mut self, id: ItemId, offset: usize, subscripts: &mut Vec<u32>) {
        let (unit, item) = (self.unit, &self.unit[id]);
        if item.children.is_empty() {
            let is_text = item.field.as_ref().is_none_or(|field| field.category() == Some(Category::Alphanumeric));
            let (size, field, subscripts) = (item.size as usize, FieldId(self.key, id), subscripts.clone());
            let is_buffer = is_text && size >= SHORTEST_BUFFER;
            return self.leaves.push(Leaf { offset, size, field, subscripts, part: None, is_buffer });
        }
        for choices in item.children.chunk_by(|_, next| unit[*next].redefines.is_some()) {
            let id = *choices.iter().rev().max_by_key(|choice| self.uses(**choice)).unwrap_or(&choices[0]);
            let (child, size) = (&unit[id], unit[id].size as usize);
            let start = offset + child.offset.saturating_sub(item.offset) as usize;
            let Some(occurs) = &child.occurs else {
                self.visit(id, start, subscripts);
                self.add_rest(choices[0], start, size);
                continue;
            };
            let is_string = size == 1 && occurs.most as usize >= SHORTEST_BUFFER;
            let mut done = 0;
            while done < occurs.most && !is_string && self.leaves.len() < MOST_LEAVES {
                subscripts.push(done + 1);
                self.visit(id, start + done as usize * size, subscripts);
                subscripts.pop();
                done += 1;
            }
            self.add_rest(id, start, done as usize * size);
        }
    }

    /// What is left of an item at `start` after its first `done` bytes.
    fn add_rest(&mut self, id: ItemId, start: usize, done: usize) {
        if let Some(size) = (self.unit[id].extent() as usize).checked_sub(done).filter(|size| *size > 0) {
            let (offset, field) = (start + done, FieldId(self.key, id));
            self.leaves.push(Leaf { offset, size, field, subscripts: Vec::new(), part: Some(done), is_buffer: true });
        }
    }

    fn uses(&self, id: ItemId) -> usize {
        let (Some(used), item) = (self.used, &self.unit[id]) else { return 0 };
        let own = item.name.as_ref().is_some_and(|name| used.contains(name));
        usize::from(own) + item.children.iter().map(|child| self.uses(*child)).sum::<usize>()
    }
}

/// The leaves of `size` bytes that an item describes, with the `groups` that were laid over its buffers.
pub fn layout(cast: &Cast, field: FieldId, size: usize, groups: &[(usize, FieldId)], used: Option<&Used>) -> Vec<Leaf> {
    let mut all = leaves(cast, field, used);
    let end = all.last().map_or(0, Leaf::end);
    if end < size {
        all.push(Leaf {
            offset: end,
            size: size - end,
            field,
            subscripts: Vec::new(),
            part: Some(end),
            is_buffer: true,
        });
    }
    for &(offset, group) in groups {
        let inner = leaves(cast, group, used);
        if !refines(&all, offset, &inner) {
            continue;
        }
        let end = offset + inner.last().map_or(0, Leaf::end);
        let before = all.iter().filter(|leaf| leaf.offset < offset).map(|leaf| cut(leaf, 0, offset));
        let after = all.iter().filter(|leaf| leaf.end() > end).map(|leaf| cut(leaf, end, usize::MAX));
        let inner = inner.into_iter().map(|leaf| Leaf { offset: offset + leaf.offset, ..leaf });
        all = before.chain(inner).chain(after).collect();
    }
    all.iter().filter(|leaf| leaf.offset < size).map(|leaf| cut(leaf, 0, size)).collect()
}

/// Whether `inner`, laid at `offset`, says more about a buffer among `outer`.
pub fn refines(outer: &[Leaf], offset: usize, inner: &[Leaf]) -> bool {
    let end = offset + inner.last().map_or(0, Leaf::end);
    let covered = || outer.iter().filter(|leaf| leaf.offset < end && leaf.end() > offset);
    covered().any(|leaf| leaf.is_buffer) && inner.len() > covered().count()
}

fn cut(leaf: &Leaf, from: usize, to: usize) -> Leaf {
    let (offset, end) = (leaf.offset.max(from), leaf.end().min(to));
    let part = if end - offset == leaf.size { leaf.part } else { Some(leaf.part.unwrap_or(0) + offset - leaf.offset) };
    Leaf { offset, size: end - offset, part, ..leaf.clone() }
}
