//! Dominators and their frontiers, by the method of Cooper, Harvey and Kennedy.

use shallflow_model::flow::NONE;

use crate::Budget;

/// For each of `0..count`, a list of numbers.
#[derive(Default)]
pub struct Lists {
    starts: Vec<u32>,
    members: Vec<u32>,
}

impl Lists {
    pub fn new(count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        // Counts stand two places late, so that filling the lists moves each start into its own place.
        let mut starts = vec![0; count + 2];
        pairs.clone().for_each(|(list, _)| starts[list as usize + 2] += 1);
        (2..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut members = vec![0; starts[count + 1] as usize];
        for (list, member) in pairs {
            members[starts[list as usize + 1] as usize] = member;
            starts[list as usize + 1] += 1;
        }
        Self { starts, members }
    }

    pub fn of(&self, list: u32) -> &[u32] {
        &self.members[self.starts[list as usize] as usize..self.starts[list as usize + 1] as usize]
    }
}

pub struct Dominance {
    pub predecessors: Lists,
    /// For each node, those where its dominance ends.
    pub frontiers: Lists,
    /// For each node, its position in a walk of the tree, and the position past the last node that it dominates.
    pub intervals: Vec<(u32, u32)>,
}

impl Dominance {
    /// Every node can be reached from `root`.
    pub fn new(count: usize, root: u32, edges: &[(u32, u32)], budget: &mut Budget) -> Option<Self> {
        budget.spend(edges.len())?;
        let order = reverse_postorder(&Lists::new(count, edges.iter().copied()), count, root);
        let mut rank = vec![NONE; count];
        order.iter().zip(0..).for_each(|(node, position)| rank[*node as usize] = position);
        // With the latest predecessor first, the climbs for one node add up to one path.
        let mut backwards: Vec<(u32, u32)> = edges.iter().map(|&(from, to)| (to, from)).collect();
        backwards.sort_unstable_by_key(|(_, from)| std::cmp::Reverse(rank[*from as usize]));
        let predecessors = Lists::new(count, backwards.iter().copied());

        let mut parents = vec![NONE; count];
        parents[root as usize] = root;
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            let mut steps = count;
            for &node in &order[1..] {
                let mut known = predecessors.of(node).iter().copied().filter(|from| parents[*from as usize] != NONE);
                let first = known.next()?;
                let common = known.try_fold(first, |mut one, mut other| {
                    while one != other {
                        let lower = if rank[one as usize] > rank[other as usize] { &mut one } else { &mut other };
                        *lower = parents[*lower as usize];
                        steps += 1;
                    }
                    budget.has(steps).then_some(one)
                })?;
                has_changed |= std::mem::replace(&mut parents[node as usize], common) != common;
            }
            budget.spend(steps)?;
        }

        let (mut pairs, mut last) = (Vec::new(), vec![NONE; count]);
        for &node in order.iter().filter(|node| predecessors.of(**node).len() > 1) {
            for mut runner in predecessors.of(node).iter().copied() {
                while runner != parents[node as usize] && last[runner as usize] != node {
                    budget.spend(1)?;
                    pairs.push((runner, node));
                    last[runner as usize] = node;
                    runner = parents[runner as usize];
                }
            }
        }

        let mut sizes = vec![1; count];
        order[1..].iter().rev().for_each(|node| sizes[parents[*node as usize] as usize] += sizes[*node as usize]);
        let (mut intervals, mut next) = (vec![(0, count as u32); count], vec![1; count]);
        for node in order[1..].iter().map(|node| *node as usize) {
            let start = next[parents[node] as usize];
            next[parents[node] as usize] += sizes[node];
            (intervals[node], next[node]) = ((start, start + sizes[node]), start + 1);
        }
        Some(Self { predecessors, frontiers: Lists::new(count, pairs.iter().copied()), intervals })
    }
}

fn reverse_postorder(successors: &Lists, count: usize, root: u32) -> Vec<u32> {
    let (mut order, mut is_seen) = (Vec::with_capacity(count), vec![false; count]);
    let mut open = vec![(root, successors.of(root).iter())];
    is_seen[root as usize] = true;
    while let Some((node, rest)) = open.last_mut() {
        match rest.next() {
            Some(&next) if !std::mem::replace(&mut is_seen[next as usize], true) => {
                open.push((next, successors.of(next).iter()))
            }
            Some(_) => {}
            None => {
                order.push(*node);
                open.pop();
            }
        }
    }
    order.reverse();
    order
}
