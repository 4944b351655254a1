//! The inputs of one run, as their differences from the usual ones.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use shallflow_interpret::trace::{FieldId, Site};

/// Where input comes from: one operand of one statement, or a parameter.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Source {
    pub site: Site,
    pub operand: u32,
}

/// What a source gives in one turn of a conversation, when its statement has run so many times before in that turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    pub source: Source,
    pub turn: u32,
    pub times: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Edit {
    pub offset: usize,
    pub bytes: Vec<u8>,
    /// The numeric item that the bytes were made for.
    pub number: Option<FieldId>,
}

impl Edit {
    pub fn end(&self) -> usize {
        self.offset + self.bytes.len()
    }
}

/// Stands for a file, a cursor or a queue that gives one record after another.
pub type Feed = u64;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Case {
    /// Later ones lie over earlier ones.
    pub edits: BTreeMap<Slot, Rc<Vec<Edit>>>,
    /// The items through which the program was seen to read a source, each with its offset. They get usual values.
    pub layouts: BTreeMap<Source, Vec<(usize, FieldId)>>,
    /// How many records a feed has, if not one.
    pub lengths: BTreeMap<Feed, u32>,
    /// How often a conversation goes on after its first turn.
    pub more_turns: u32,
    /// An index in [`crate::world::CLOCKS`].
    pub clock: usize,
}

impl Case {
    pub fn edit(&mut self, slot: Slot, edit: Edit) {
        let edits = Rc::make_mut(self.edits.entry(slot).or_default());
        edits.retain(|earlier| earlier.offset < edit.offset || earlier.end() > edit.end());
        edits.push(edit);
    }

    pub fn edits_of(&self, slot: Slot) -> &[Edit] {
        self.edits.get(&slot).map_or(&[], |edits| edits)
    }

    pub fn layouts_of(&self, source: Source) -> &[(usize, FieldId)] {
        self.layouts.get(&source).map_or(&[], |layouts| layouts)
    }

    pub fn length(&self, feed: Feed) -> u32 {
        self.lengths.get(&feed).copied().unwrap_or(1)
    }

    pub fn with_length(&self, feed: Feed, length: u32) -> Self {
        let mut case = self.clone();
        case.lengths.insert(feed, length);
        case
    }

    /// With all that is special in another case laid over it.
    pub fn beneath(&self, other: &Self) -> Self {
        let mut case = self.clone();
        for (slot, edits) in &other.edits {
            edits.iter().for_each(|edit| case.edit(*slot, edit.clone()));
        }
        case.lengths.extend(&other.lengths);
        case
    }

    /// With one more turn, in which the user and the files answer as they did in the last.
    pub fn continued(&self) -> Self {
        let mut case = Self { more_turns: self.more_turns + 1, ..self.clone() };
        let last = self.edits.iter().filter(|(slot, _)| slot.turn == self.more_turns);
        case.edits.extend(last.map(|(slot, edits)| (Slot { turn: case.more_turns, ..*slot }, edits.clone())));
        case
    }

    /// Tells cases apart within one search. It is never stored.
    pub fn key(&self) -> u64 {
        let mut hasher = rustc_hash::FxHasher::default();
        self.hash(&mut hasher);
        hasher.finish()
    }
}
