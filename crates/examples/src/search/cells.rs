//! The stretches of input that a value was made from, and changes to them.

use std::collections::VecDeque;
use std::ops::Range;

use shallflow_interpret::trace::{FieldId, Role, Side, Tag, input_of, node_of};

use crate::case::{Case, Edit};
use crate::library::{Cast, Field};
use crate::run::{Run, for_each_stretch};
use crate::world::GivenKind;

const MOST_CELLS: usize = 10;
const MOST_NODES: usize = 80;

/// Consecutive bytes of input.
#[derive(Clone)]
pub struct Cell {
    pub input: usize,
    pub size: usize,
    /// The item that they were read as, if they were all of it.
    pub field: Option<Field>,
}

/// New bytes for the input from this one on.
#[derive(Debug, Clone, PartialEq)]
pub struct Patch {
    pub input: usize,
    pub bytes: Vec<u8>,
    pub number: Option<FieldId>,
}

impl Cell {
    pub fn bytes<'a>(&self, run: &'a Run) -> &'a [u8] {
        let bytes = run.given_at(self.input).map_or(&[][..], |(given, offset)| &given.bytes[offset..]);
        &bytes[..self.size.min(bytes.len())]
    }

    pub fn number(&self) -> Option<&Field> {
        self.field.as_ref().filter(|field| field.is_number())
    }

    pub fn patch(&self, bytes: Vec<u8>) -> Patch {
        Patch { input: self.input, bytes, number: self.number().map(|field| field.id) }
    }

    /// If it is a status, or a part of one: a patch for each other status that it may have.
    pub fn statuses(&self, run: &Run) -> Option<Vec<Patch>> {
        let (given, _) = run.given_at(self.input)?;
        let GivenKind::Status(statuses) = &given.kind else { return None };
        let others = statuses.iter().filter(|status| **status != given.bytes);
        let number = self.number().map(|field| field.id);
        Some(others.map(|status| Patch { input: given.first, bytes: status.clone(), number }).collect())
    }
}

/// `None` if nothing changes.
pub fn patched(run: &Run, patches: &[Patch]) -> Option<Case> {
    let mut case: Option<Case> = None;
    for patch in patches {
        let mut done = 0;
        while let Some((given, offset)) = run.given_at(patch.input + done).filter(|_| done < patch.bytes.len()) {
            let bytes = &patch.bytes[done..][..(patch.bytes.len() - done).min(given.bytes.len() - offset)];
            if given.bytes[offset..][..bytes.len()] != *bytes {
                let edit = Edit { offset, bytes: bytes.to_vec(), number: patch.number };
                case.get_or_insert_with(|| run.case.clone()).edit(given.slot, edit);
            }
            done += bytes.len();
        }
    }
    case
}

/// The tags of a side that is an item.
pub fn tags_of<'a>(run: &'a Run, side: &Side) -> &'a [Tag] {
    if side.is_item && !side.reads.is_empty() { run.trace.tags_of(&run.trace.reads[side.reads.end - 1]) } else { &[] }
}

/// The item that a side is, if it is all of one.
pub fn field_of(cast: &Cast, run: &Run, side: &Side) -> Option<Field> {
    let read = run.trace.reads[side.reads.clone()].last().filter(|read| side.is_item && read.is_whole)?;
    Some(cast.field(read.field))
}

/// The input that a side holds as it was given, each stretch with its place in the side.
pub fn direct_cells(cast: &Cast, run: &Run, side: &Side) -> Vec<(usize, Cell)> {
    let (tags, mut cells) = (tags_of(run, side), Vec::new());
    for_each_stretch(tags, |range, tag| {
        if let Some(input) = input_of(tag) {
            let field = field_of(cast, run, side).filter(|_| range.len() == tags.len());
            cells.push((range.start, Cell { input, size: range.len(), field }));
        }
    });
    cells
}

/// What some reads go back to, the nearest first.
#[derive(Default)]
pub struct Origins {
    pub cells: Vec<Cell>,
    pub nodes: Vec<usize>,
}

impl Origins {
    pub fn of(cast: &Cast, run: &Run, reads: Range<usize>) -> Self {
        let (trace, mut origins, mut open) = (&run.trace, Self::default(), VecDeque::from([reads]));
        while let Some(reads) = open.pop_front() {
            let values = trace.reads[reads.clone()].iter().filter(|read| read.role == Role::Value);
            for read in values.chain(trace.reads[reads].iter().filter(|read| read.role != Role::Value)) {
                let tags = trace.tags_of(read);
                for_each_stretch(tags, |range, tag| {
                    if let Some(input) = input_of(tag)
                        && origins.cells.len() < MOST_CELLS
                        && !origins.cells.iter().any(|cell| cell.input == input)
                    {
                        let field = (read.is_whole && range.len() == tags.len()).then(|| cast.field(read.field));
                        origins.cells.push(Cell { input, size: range.len(), field });
                    } else if let Some(node) = node_of(tag)
                        && origins.nodes.len() < MOST_NODES
                        && !origins.nodes.contains(&node)
                    {
                        origins.nodes.push(node);
                        open.push_back(trace.nodes[node].reads.clone());
                    }
                });
            }
        }
        origins
    }
}
