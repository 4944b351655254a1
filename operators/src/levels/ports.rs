//! Components and levels of the port graph.
//!
//! A differential `iterate` takes one round for each edge of the longest path, and labels that improve round after
//! round make a long chain quadratic. The port graph is a small share of the whole, so one worker keeps it, and
//! after a change condenses again only what the changed vertices reach. That is linear for every shape.

use std::collections::BTreeMap;
use std::sync::Arc;

use differential_dataflow::AsCollection;
use differential_dataflow::consolidation::consolidate;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::{CapabilitySet, Operator};

use super::Placed;
use super::condensation::Condensation;
use crate::part::Address;
use crate::{Collection, Key, Partition};

/// A component of one partition, as the port graph sees it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Vertex {
    pub key: Key,
    pub size: u32,
    /// The least level that predecessors outside the skeleton allow.
    pub floor: u32,
    pub successors: Vec<Address>,
}

type Skeleton = (Partition, Arc<Vec<Vertex>>);
type Change = ((Partition, Placed), isize);

/// Places every vertex of every skeleton.
pub(super) fn place(skeletons: Collection<'_, Skeleton>) -> Collection<'_, (Partition, Placed)> {
    let placed = skeletons.inner.unary_frontier(Exchange::new(|_| 0), "Ports", |capability, _| {
        let mut capabilities = CapabilitySet::from_elem(capability);
        let mut waiting: BTreeMap<u64, Vec<(Skeleton, isize)>> = BTreeMap::new();
        let mut graph = PortGraph::default();
        move |(input, frontier), output| {
            input.for_each(|_, updates| {
                for (skeleton, time, diff) in updates.drain(..) {
                    waiting.entry(time).or_default().push((skeleton, diff));
                }
            });
            while let Some(step) = waiting.first_entry().filter(|step| !frontier.less_equal(step.key())) {
                let (time, updates) = step.remove_entry();
                let changes = graph.apply(updates).into_iter().map(|(placed, diff)| (placed, time, diff));
                output.session(&capabilities.delayed(&time)).give_iterator(changes);
            }
            capabilities.downgrade(frontier.frontier().iter());
        }
    });
    placed.as_collection()
}

/// An address that a vertex has, or that an edge points at.
#[derive(Default)]
struct Slot {
    address: Address,
    /// The vertex's size and floor, while there is one.
    vertex: Option<(u32, u32)>,
    successors: Vec<usize>,
    predecessors: FxHashSet<usize>,
    placed: Option<Placed>,
}

#[derive(Default)]
struct PortGraph {
    slots: Vec<Slot>,
    slot_of: FxHashMap<Address, usize>,
    free: Vec<usize>,
}

impl PortGraph {
    fn apply(&mut self, mut updates: Vec<(Skeleton, isize)>) -> Vec<Change> {
        consolidate(&mut updates);
        let mut touched = Vec::new();
        for updates in updates.chunk_by(|(one, _), (other, _)| one.0 == other.0) {
            let ((partition, _), _) = updates[0];
            let signed = |sign| updates.iter().find(|(_, diff)| *diff == sign).map_or(&[][..], |(new, _)| &new.1[..]);
            let (old, new) = (signed(-1), signed(1));
            only_in(old, new).for_each(|vertex| self.remove((partition, vertex.key), &mut touched));
            only_in(new, old).for_each(|vertex| self.insert(partition, vertex, &mut touched));
        }
        let mut changes = self.place_below(&touched);
        touched.into_iter().for_each(|slot| self.vacate(slot, &mut changes));
        changes
    }

    fn slot(&mut self, address: Address) -> usize {
        *self.slot_of.entry(address).or_insert_with(|| {
            let slot = self.free.pop().unwrap_or_else(|| {
                self.slots.push(Slot::default());
                self.slots.len() - 1
            });
            self.slots[slot].address = address;
            slot
        })
    }

    fn insert(&mut self, partition: Partition, vertex: &Vertex, touched: &mut Vec<usize>) {
        let slot = self.slot((partition, vertex.key));
        let successors: Vec<usize> = vertex.successors.iter().map(|&address| self.slot(address)).collect();
        for &next in &successors {
            self.slots[next].predecessors.insert(slot);
        }
        self.slots[slot].vertex = Some((vertex.size, vertex.floor));
        self.slots[slot].successors = successors;
        touched.push(slot);
    }

    fn remove(&mut self, address: Address, touched: &mut Vec<usize>) {
        let slot = self.slot(address);
        self.slots[slot].vertex = None;
        for next in std::mem::take(&mut self.slots[slot].successors) {
            self.slots[next].predecessors.remove(&slot);
            touched.push(next);
        }
        touched.push(slot);
    }

    /// Retracts the place of a vertex that is gone, and frees its slot once no edge points at it.
    fn vacate(&mut self, index: usize, changes: &mut Vec<Change>) {
        let slot = &mut self.slots[index];
        if slot.vertex.is_none() {
            changes.extend(slot.placed.take().map(|placed| ((slot.address.0, placed), -1)));
            if slot.predecessors.is_empty() && self.slot_of.remove(&slot.address).is_some() {
                self.free.push(index);
            }
        }
    }

    /// The vertices that `touched` reaches, and each one's position among them.
    fn below(&self, touched: &[usize]) -> (Vec<usize>, FxHashMap<usize, usize>) {
        let (mut region, mut position, mut pending) = (Vec::new(), FxHashMap::default(), touched.to_vec());
        while let Some(slot) = pending.pop() {
            if self.slots[slot].vertex.is_some() && *position.entry(slot).or_insert(region.len()) == region.len() {
                region.push(slot);
                pending.extend(&self.slots[slot].successors);
            }
        }
        (region, position)
    }

    /// No edge leaves the region, so it holds whole components, and every place outside it stands.
    fn place_below(&mut self, touched: &[usize]) -> Vec<Change> {
        let (region, position) = self.below(touched);
        let (mut edges, mut floors) = (Vec::new(), vec![0; region.len()]);
        for (to, &slot) in region.iter().enumerate() {
            for before in &self.slots[slot].predecessors {
                match (position.get(before), self.slots[*before].placed) {
                    (Some(&from), _) => edges.push((from, to)),
                    (None, outside) => floors[to] = floors[to].max(outside.map_or(0, |placed| placed.level + 1)),
                }
            }
        }
        let components = Condensation::new(region.len(), edges.iter().copied());
        let mut totals = vec![(Key::MAX, 0); components.len()];
        let mut levels = vec![0; components.len()];
        for ((&slot, &component), inherited) in region.iter().zip(&components.component_of).zip(floors) {
            let (size, floor) = self.slots[slot].vertex.unwrap_or_default();
            totals[component] = (totals[component].0.min(self.slots[slot].address.1), totals[component].1 + size);
            levels[component] = inherited.max(floor).max(levels[component]);
        }
        components.deepen(&mut levels, |_| false);
        let mut changes = Vec::new();
        for (&slot, &component) in region.iter().zip(&components.component_of) {
            let ((partition, key), (least, size)) = (self.slots[slot].address, totals[component]);
            let placed = Placed { key, component: least, size, level: levels[component] };
            let before = self.slots[slot].placed.replace(placed);
            if before != Some(placed) {
                changes.extend(before.map(|before| ((partition, before), -1)));
                changes.push(((partition, placed), 1));
            }
        }
        changes
    }
}

/// The vertices of `one` that `other` does not have in the same form. Both are sorted by key.
fn only_in<'a>(one: &'a [Vertex], other: &'a [Vertex]) -> impl Iterator<Item = &'a Vertex> {
    one.iter().filter(|vertex| other.binary_search(vertex).is_err())
}
