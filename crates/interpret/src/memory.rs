//! The one address space of a run. A pointer is an offset in it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::StopKind;
use crate::stop::Step;

/// Keeps `NULL` and small numbers from being addresses.
const FIRST_ADDRESS: usize = 4096;
/// Parts blocks, so that an address just past one is in none. It is also what a block costs to keep track of.
const GAP: usize = 64;

/// An address, and the end of the block that it lies in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Region {
    pub start: usize,
    pub end: usize,
}

impl Region {
    /// Whether no other block can lie between the two.
    pub fn is_followed_by(self, next: Self) -> bool {
        (self.end..=self.end + GAP).contains(&next.start)
    }
}

pub struct Memory {
    /// It never shrinks, so a [`Region`] is always inside it.
    pub bytes: Vec<u8>,
    /// The end of each block in use, by its start.
    blocks: BTreeMap<usize, usize>,
    /// The starts of freed blocks, by their size.
    free: FxHashMap<usize, Vec<usize>>,
    /// What open files and sorts hold.
    held: usize,
    limit: usize,
}

impl Memory {
    pub fn new(limit: usize) -> Self {
        // An address must fit a pointer of 31 bits.
        let limit = limit.min(i32::MAX as usize);
        Self { bytes: vec![0; FIRST_ADDRESS], blocks: BTreeMap::new(), free: FxHashMap::default(), held: 0, limit }
    }

    pub fn room(&self) -> usize {
        self.limit.saturating_sub(self.bytes.len() + self.held)
    }

    pub fn check_room(&self, size: usize) -> Step {
        if size > self.room() {
            return Err(StopKind::Limit.because(format!("the limit of {} bytes of memory is reached", self.limit)));
        }
        Ok(())
    }

    pub fn hold(&mut self, size: usize) -> Step {
        self.check_room(size)?;
        self.held += size;
        Ok(())
    }

    pub fn release(&mut self, size: usize) {
        self.held = self.held.saturating_sub(size);
    }

    /// A block of zeros.
    pub fn allocate(&mut self, size: usize) -> Step<Region> {
        let start = match self.free.get_mut(&size).and_then(Vec::pop) {
            Some(start) => {
                self.bytes[start..start + size].fill(0);
                start
            }
            None => {
                self.check_room(size.saturating_add(GAP))?;
                let start = self.bytes.len();
                self.bytes.extend_from_slice(&vec![0; ((start + size + GAP) & !7) - start]);
                start
            }
        };
        self.blocks.insert(start, start + size);
        Ok(Region { start, end: start + size })
    }

    pub fn allocate_with(&mut self, bytes: &[u8]) -> Step<Region> {
        let region = self.allocate(bytes.len())?;
        self.bytes[region.start..region.end].copy_from_slice(bytes);
        Ok(region)
    }

    pub fn free(&mut self, start: usize) {
        if let Some(end) = self.blocks.remove(&start) {
            self.free.entry(end - start).or_default().push(start);
        }
    }

    /// An address that is in no block gives a region with no bytes.
    pub fn region(&self, address: usize) -> Region {
        let end = self.blocks.range(..=address).next_back().map_or(0, |(_, end)| *end);
        Region { start: address, end: if address < end { end } else { 0 } }
    }
}
