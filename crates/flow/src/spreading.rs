//! Spreads marks over the bytes of values until nothing changes.
//!
//! A value holds each byte's marks once, and passes on all that it has gained in one turn. So a record that many
//! statements read in part is not followed once for each part.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use shallflow_model::flow::{Arrow, Bytes, Effect, Flow};

use crate::parts::{Marks, Parts};

/// Past so many steps for each arrow, a mark goes to all the bytes of an arrow's far end.
/// A part that moves along its own field would otherwise give a new range at each turn.
const STEPS_FOR_EACH_ARROW: usize = 64;
const LEAST_STEPS: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Forwards,
    Backwards,
}

pub struct Spreading<'a> {
    way: Way,
    /// By the values that they leave, with where each value's own start.
    arrows: Vec<&'a Arrow>,
    starts: Vec<u32>,
    pub parts: Vec<Parts>,
    /// Outside loops, a value's turn comes after those that lead to it.
    turns: Vec<u32>,
    is_due: Vec<bool>,
    /// The round, the turn and the value.
    due: BinaryHeap<Reverse<(u32, u32, u32)>>,
    now: (u32, u32),
    steps_left: usize,
}

impl<'a> Spreading<'a> {
    /// Each seed marks all the bytes of a value.
    pub fn new(flow: &'a Flow, way: Way, seeds: &[(u32, Marks)]) -> Self {
        let (count, near) = (flow.values.len(), |it: &Arrow| if way == Way::Forwards { it.from } else { it.to });
        let mut starts = vec![0; count + 1];
        flow.arrows.iter().for_each(|arrow| starts[near(arrow) as usize] += 1);
        (0..count).for_each(|value| starts[value + 1] += starts[value]);
        let mut arrows = Vec::from_iter(&flow.arrows);
        for arrow in flow.arrows.iter().rev() {
            starts[near(arrow) as usize] -= 1;
            arrows[starts[near(arrow) as usize] as usize] = arrow;
        }
        let mut spreading = Self {
            way,
            arrows,
            starts,
            parts: vec![Parts::default(); count],
            turns: vec![0; count],
            is_due: vec![false; count],
            due: BinaryHeap::new(),
            now: (0, 0),
            steps_left: LEAST_STEPS + STEPS_FOR_EACH_ARROW * flow.arrows.len(),
        };
        spreading.give_turns(seeds.iter().map(|(value, _)| *value));
        seeds.iter().for_each(|&(value, marks)| spreading.mark(value, flow.values[value as usize].bytes, marks));
        spreading
    }

    /// The reverse of the order in which a search in depth leaves the values.
    fn give_turns(&mut self, seeds: impl Iterator<Item = u32>) {
        let (mut turn, mut is_seen) = (u32::MAX, vec![false; self.turns.len()]);
        let mut pending = Vec::from_iter(seeds.map(|seed| (seed, false)));
        while let Some((value, is_left)) = pending.pop() {
            if is_left {
                (self.turns[value as usize], turn) = (turn, turn - 1);
            } else if !std::mem::replace(&mut is_seen[value as usize], true) {
                pending.push((value, true));
                let next = self.leaving(value).map(|index| self.far(self.arrows[index]).0);
                pending.extend(next.filter(|next| !is_seen[*next as usize]).map(|next| (next, false)));
            }
        }
    }

    fn leaving(&self, value: u32) -> Range<usize> {
        self.starts[value as usize] as usize..self.starts[value as usize + 1] as usize
    }

    pub fn arrows_of(&self, value: u32) -> &[&'a Arrow] {
        &self.arrows[self.leaving(value)]
    }

    fn far(&self, arrow: &Arrow) -> (u32, Bytes) {
        if self.way == Way::Forwards { (arrow.to, arrow.target) } else { (arrow.from, arrow.source) }
    }

    pub fn mark(&mut self, value: u32, bytes: Bytes, marks: Marks) {
        let parts = &mut self.parts[value as usize];
        if marks == 0 || parts.has(bytes, marks) {
            return;
        }
        parts.add(bytes, marks);
        if !std::mem::replace(&mut self.is_due[value as usize], true) {
            let ((round, now), turn) = (self.now, self.turns[value as usize]);
            self.due.push(Reverse((round + u32::from(turn <= now), turn, value)));
        }
    }

    /// A value that has gained marks since it was last given.
    pub fn next_due(&mut self) -> Option<u32> {
        let Reverse((round, turn, value)) = self.due.pop()?;
        (self.now, self.is_due[value as usize]) = ((round, turn), false);
        Some(value)
    }

    /// Along each of a value's arrows go the marks that `carried` makes of those at its near end.
    pub fn pass_on(&mut self, value: u32, carried: impl Fn(&Arrow, Marks) -> Marks) {
        shallflow_model::Halt::checkpoint();
        let (parts, is_forwards) = (self.parts[value as usize].clone(), self.way == Way::Forwards);
        for index in self.leaving(value) {
            let arrow = self.arrows[index];
            let ((next, whole), near) = (self.far(arrow), if is_forwards { arrow.source } else { arrow.target });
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
