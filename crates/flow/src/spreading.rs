//! Spreads marks over the bytes of values until nothing changes.
//!
//! A value holds each byte's marks once, and passes on all that it has gained in one turn. So a record that many
//! statements read in part is not followed once for each part.

use shallflow_model::flow::{Arrow, Bytes, Effect, Flow};

use crate::dominance::Lists;
use crate::parts::{Marks, Parts};
use crate::turns::Turns;

/// Past so many steps for each arrow, a mark goes to all the bytes of an arrow's far end.
/// A part that moves along its own field would otherwise give a new range at each turn.
const STEPS_FOR_EACH_ARROW: usize = 64;
const LEAST_STEPS: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Forwards,
    Backwards,
}

pub struct Spreading<'a> {
    way: Way,
    arrows: &'a [Arrow],
    /// For each value, the indexes of the arrows by which marks leave it.
    leaving: &'a Lists,
    pub parts: Vec<Parts>,
    turns: Turns,
    steps_left: usize,
}

/// For each value, the indexes of the arrows that have it at one end.
pub fn arrows_by(flow: &Flow, end: impl Fn(&Arrow) -> u32 + Copy) -> Lists {
    Lists::new(flow.values.len(), flow.arrows.iter().map(end).zip(0..))
}

impl<'a> Spreading<'a> {
    /// Each seed marks all the bytes of a value. Outside loops, a value's turn comes after those that lead to it.
    pub fn backwards(flow: &'a Flow, by_target: &'a Lists, seeds: &[(u32, Marks)]) -> Self {
        let (mut order, mut is_seen) = (Vec::with_capacity(flow.values.len()), vec![false; flow.values.len()]);
        let sources = Vec::from_iter(flow.arrows.iter().map(|arrow| arrow.from));
        let mut pending = Vec::from_iter(seeds.iter().map(|(seed, _)| (*seed, false)));
        while let Some((value, is_left)) = pending.pop() {
            if is_left {
                order.push(value);
            } else if !std::mem::replace(&mut is_seen[value as usize], true) {
                pending.push((value, true));
                let next = by_target.of(value).iter().map(|arrow| sources[*arrow as usize]);
                pending.extend(next.filter(|next| !is_seen[*next as usize]).map(|next| (next, false)));
            }
        }
        order.extend((0..flow.values.len() as u32).rev().filter(|value| !is_seen[*value as usize]));
        order.reverse();
        Self::new(flow, Way::Backwards, by_target, order, seeds)
    }

    /// For marks that a value gains all at once, so that any order serves. A merge is mostly made before its sources.
    pub fn forwards(flow: &'a Flow, by_source: &'a Lists, seeds: &[(u32, Marks)]) -> Self {
        Self::new(flow, Way::Forwards, by_source, (0..flow.values.len() as u32).rev().collect(), seeds)
    }

    fn new(flow: &'a Flow, way: Way, leaving: &'a Lists, order: Vec<u32>, seeds: &[(u32, Marks)]) -> Self {
        let mut spreading = Self {
            way,
            arrows: &flow.arrows,
            leaving,
            parts: vec![Parts::default(); flow.values.len()],
            turns: Turns::new(order),
            steps_left: LEAST_STEPS + STEPS_FOR_EACH_ARROW * flow.arrows.len(),
        };
        seeds.iter().for_each(|&(value, marks)| spreading.mark(value, flow.values[value as usize].bytes, marks));
        spreading
    }

    pub fn mark(&mut self, value: u32, bytes: Bytes, marks: Marks) {
        if marks != 0 && !self.parts[value as usize].has(bytes, marks) {
            self.parts[value as usize].add(bytes, marks);
            self.turns.add(value);
        }
    }

    /// A value that has gained marks since it was last given.
    pub fn next_due(&mut self) -> Option<u32> {
        self.turns.take()
    }

    /// Along each of a value's arrows go the marks that `carried` makes of those at its near end.
    pub fn pass_on(&mut self, value: u32, carried: impl Fn(&Arrow, Marks) -> Marks) {
        shallflow_model::Halt::checkpoint();
        let (parts, arrows) = (self.parts[value as usize].clone(), self.arrows);
        for arrow in self.leaving.of(value).iter().map(|index| &arrows[*index as usize]) {
            let (next, whole, near) = match self.way {
                Way::Forwards => (arrow.to, arrow.target, arrow.source),
                Way::Backwards => (arrow.from, arrow.source, arrow.target),
            };
            let (is_exact, mut on_whole) = (arrow.effect == Effect::Copies && self.steps_left > 0, 0);
            self.steps_left = self.steps_left.saturating_sub(1);
            for (part, marks) in parts.within(near) {
                match carried(arrow, marks) {
                    marks @ 1.. if is_exact => self.mark(next, part.moved(near.start, whole.start), marks),
                    marks => on_whole |= marks,
                }
            }
            self.mark(next, whole, on_whole);
        }
    }
}
