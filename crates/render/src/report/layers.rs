//! A layered layout after Sugiyama: ranks, then an order within each rank, then places.
//!
//! Each phase makes a fixed number of passes, so the cost is polynomial in the boxes and arrows, whatever their shape.

use std::cmp::Ordering;

const ORDERING_PASSES: usize = 8;
const PLACING_PASSES: usize = 24;
/// The space beside an arrow that passes through a rank.
const LANE: f64 = 9.0;

/// An arrow that is turned so that all run the same way.
pub struct Link {
    pub from: usize,
    pub to: usize,
    /// How hard it pulls its ends into line.
    pub weight: f64,
}

/// A box, or the point at which an arrow passes through a rank. The boxes come first.
#[derive(Default)]
pub struct Slot {
    pub rank: usize,
    /// Its centre, along its rank.
    pub place: f64,
    /// How much of its rank it takes, with its margins.
    room: f64,
    /// Its neighbours in the rank before and in the rank after, each with its pull.
    neighbours: [Vec<(usize, f64)>; 2],
}

pub struct Layers {
    pub slots: Vec<Slot>,
    /// For each link, the slots from its start to its end.
    pub routes: Vec<Vec<usize>>,
    ranks: Vec<Vec<usize>>,
}

impl Layers {
    /// `rooms` has one entry for each box. The links form no cycle.
    pub fn new(rooms: &[f64], links: &[Link]) -> Self {
        let slot = |(&room, rank)| Slot { rank, room, ..Slot::default() };
        let slots = rooms.iter().zip(ranks(rooms.len(), links)).map(slot).collect();
        let mut layers = Self { slots, routes: Vec::new(), ranks: Vec::new() };
        links.iter().for_each(|link| layers.route(link));
        layers.order();
        layers.place();
        layers
    }

    fn route(&mut self, link: &Link) {
        let mut route = vec![link.from];
        for rank in self.slots[link.from].rank + 1..self.slots[link.to].rank {
            route.push(self.slots.len());
            self.slots.push(Slot { rank, room: LANE, ..Slot::default() });
        }
        route.push(link.to);
        for pair in route.windows(2) {
            // A long arrow reads best when its middle is straight.
            let is_middle = pair[0] != link.from && pair[1] != link.to;
            let pull = link.weight * if is_middle { 4.0 } else { 1.0 };
            self.slots[pair[0]].neighbours[1].push((pair[1], pull));
            self.slots[pair[1]].neighbours[0].push((pair[0], pull));
        }
        self.routes.push(route);
    }

    /// Sorts each rank by its neighbours' mean place, down and up in turn, and keeps the order that crosses least.
    fn order(&mut self) {
        self.order_depth_first();
        let mut best = (self.crossings(), self.ranks.clone());
        for pass in 0..ORDERING_PASSES {
            if best.0 == 0 {
                break;
            }
            for rank in self.sweep(pass) {
                let mean = |&slot: &usize| {
                    let Slot { place, neighbours, .. } = &self.slots[slot];
                    let others = &neighbours[pass % 2];
                    let sum: f64 = others.iter().map(|&(other, _)| self.slots[other].place).sum();
                    (if others.is_empty() { *place } else { sum / others.len() as f64 }, slot)
                };
                let mut means: Vec<_> = self.ranks[rank].iter().map(mean).collect();
                means.sort_by(|left, right| left.0.total_cmp(&right.0));
                self.ranks[rank] = means.into_iter().map(|(_, slot)| slot).collect();
                self.number(rank);
            }
            self.sweep(pass).chain(self.sweep(pass + 1)).for_each(|rank| self.swap_neighbours(rank));
            let crossings = self.crossings();
            if crossings < best.0 {
                best = (crossings, self.ranks.clone());
            }
        }
        self.ranks = best.1;
    }

    /// A tree has no crossing in this order, and unconnected parts stay apart.
    fn order_depth_first(&mut self) {
        self.ranks = vec![Vec::new(); self.slots.iter().map(|slot| slot.rank + 1).max().unwrap_or(0)];
        let mut seen = vec![false; self.slots.len()];
        let mut stack: Vec<usize> = (0..self.slots.len()).rev().collect();
        while let Some(slot) = stack.pop() {
            if !std::mem::replace(&mut seen[slot], true) {
                let Slot { rank, neighbours: [before, after], .. } = &self.slots[slot];
                self.ranks[*rank].push(slot);
                stack.extend(after.iter().chain(before).rev().map(|&(other, _)| other));
            }
        }
        (0..self.ranks.len()).for_each(|rank| self.number(rank));
    }

    fn sweep(&self, pass: usize) -> impl Iterator<Item = usize> + use<> {
        let total = self.ranks.len();
        (0..total).map(move |step| if pass.is_multiple_of(2) { step } else { total - 1 - step })
    }

    fn number(&mut self, rank: usize) {
        for (index, &slot) in self.ranks[rank].iter().enumerate() {
            self.slots[slot].place = index as f64;
        }
    }

    fn swap_neighbours(&mut self, rank: usize) {
        for index in 1..self.ranks[rank].len() {
            let (first, second) = (self.ranks[rank][index - 1], self.ranks[rank][index]);
            let crossed = |left, right| self.crossed(left, right, 0) + self.crossed(left, right, 1);
            if crossed(second, first) < crossed(first, second) {
                self.ranks[rank].swap(index - 1, index);
                self.slots[first].place += 1.0;
                self.slots[second].place -= 1.0;
            }
        }
    }

    /// How often the arrows on one side of two slots cross, when `left` comes first.
    fn crossed(&self, left: usize, right: usize, side: usize) -> usize {
        let ends = |slot: usize| self.slots[slot].neighbours[side].iter().map(|&(other, _)| self.slots[other].place);
        ends(left).map(|end| ends(right).filter(|&other| other < end).count()).sum()
    }

    fn crossings(&self) -> usize {
        let mut crossings = 0;
        for rank in &self.ranks {
            let mut ends: Vec<f64> = Vec::new();
            for &slot in rank {
                let own = || self.slots[slot].neighbours[1].iter().map(|&(other, _)| self.slots[other].place);
                crossings += own().map(|end| ends.len() - ends.partition_point(|&other| other <= end)).sum::<usize>();
                own().for_each(|end| ends.insert(ends.partition_point(|&other| other <= end), end));
            }
        }
        crossings
    }

    /// Moves each slot toward its neighbours: first those on the side that the pass comes from, at last all.
    fn place(&mut self) {
        for rank in 0..self.ranks.len() {
            self.settle(rank, &vec![(0.0, 1.0); self.ranks[rank].len()]);
        }
        for pass in 0..PLACING_PASSES {
            for rank in self.sweep(pass) {
                let wish = |&slot: &usize| {
                    let Slot { place, neighbours, .. } = &self.slots[slot];
                    let is_one_sided = pass < PLACING_PASSES / 2 && !neighbours[pass % 2].is_empty();
                    let sides = if is_one_sided { &neighbours[pass % 2..=pass % 2] } else { &neighbours[..] };
                    let pulls = sides.iter().flatten().map(|&(other, pull)| (self.slots[other].place, pull));
                    median(pulls.collect()).unwrap_or((*place, 0.01))
                };
                let wishes: Vec<_> = self.ranks[rank].iter().map(wish).collect();
                self.settle(rank, &wishes);
            }
        }
    }

    /// Puts the slots of a rank as near to their wished places as their order and rooms allow: neighbours that
    /// would overlap are pooled, and move as one.
    fn settle(&mut self, rank: usize, wishes: &[(f64, f64)]) {
        let (mut offsets, mut taken) = (Vec::new(), 0.0);
        for &slot in &self.ranks[rank] {
            offsets.push(taken + self.slots[slot].room / 2.0);
            taken += self.slots[slot].room;
        }
        // Each with its first slot, and its shift from the tightest packing.
        let mut pools: Vec<(usize, f64)> = Vec::new();
        for last in 0..wishes.len() {
            let mut pool = (last, wishes[last].0 - offsets[last]);
            while let Some((first, _)) = pools.pop_if(|before| before.1 > pool.1) {
                let shifts = (first..=last).map(|index| (wishes[index].0 - offsets[index], wishes[index].1));
                pool = (first, median(shifts.collect()).map_or(pool.1, |(shift, _)| shift));
            }
            pools.push(pool);
        }
        let mut end = wishes.len();
        for (first, shift) in pools.into_iter().rev() {
            (first..end).for_each(|index| self.slots[self.ranks[rank][index]].place = offsets[index] + shift);
            end = first;
        }
    }
}

/// The weighted median of some places, and their whole weight. Unlike a mean, it lines a slot up with a neighbour.
fn median(mut places: Vec<(f64, f64)>) -> Option<(f64, f64)> {
    places.sort_by(|left, right| left.0.total_cmp(&right.0));
    let (total, mut passed) = (places.iter().map(|place| place.1).sum::<f64>(), 0.0_f64);
    places.iter().enumerate().find_map(|(index, &(place, weight))| {
        passed += weight;
        match (2.0 * passed).total_cmp(&total) {
            Ordering::Less => None,
            Ordering::Equal => Some((place.midpoint(places.get(index + 1)?.0), total)),
            Ordering::Greater => Some((place, total)),
        }
    })
}

/// Each box comes after all that lead to it, and then moves on for as long as that shortens its arrows.
fn ranks(total: usize, links: &[Link]) -> Vec<usize> {
    let (mut ranks, mut waiting, mut next) = (vec![0_usize; total], vec![0_usize; total], vec![Vec::new(); total]);
    for link in links {
        waiting[link.to] += 1;
        next[link.from].push(link.to);
    }
    let incoming = waiting.clone();
    let (mut order, mut done): (Vec<usize>, _) = ((0..total).filter(|&node| waiting[node] == 0).collect(), 0);
    while let Some(&node) = order.get(done) {
        for &other in &next[node] {
            ranks[other] = ranks[other].max(ranks[node] + 1);
            waiting[other] -= 1;
            order.extend((waiting[other] == 0).then_some(other));
        }
        done += 1;
    }
    for &node in order.iter().rev().filter(|&&node| next[node].len() > incoming[node]) {
        ranks[node] = next[node].iter().map(|&other| ranks[other] - 1).min().unwrap_or(ranks[node]);
    }
    ranks
}
