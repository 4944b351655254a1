//! The Leiden algorithm (Traag, Waltman and van Eck, 2019) for the constant Potts model.
//!
//! A community of `n` nodes scores the strength of its inner edges less `resolution * n * (n - 1) / 2`. Nodes are
//! visited in the order of their numbers and refinement is greedy, so the caller's numbering is the only seed.

use std::collections::VecDeque;

use crate::adjacency::Adjacency;

/// Each pass starts from the last one's result. Later passes than these rarely gain anything.
const PASSES: usize = 3;
/// A move must gain more than rounding error, or two equal choices could alternate for ever.
const LEAST_GAIN: f64 = 1e-9;

/// An undirected graph. Each edge is listed at both ends, and none is a loop.
pub(super) struct Network {
    /// How many of the original nodes each node stands for.
    sizes: Vec<f64>,
    pub ties: Adjacency<(usize, f64)>,
}

/// Sums strengths by label, and forgets them in time proportional to the labels used.
struct Tally {
    strength: Vec<f64>,
    labels: Vec<usize>,
}

impl Tally {
    fn new(labels: usize) -> Self {
        Self { strength: vec![0.0; labels], labels: Vec::new() }
    }

    fn count(&mut self, ties: impl Iterator<Item = (usize, f64)>) {
        self.labels.drain(..).for_each(|label| self.strength[label] = 0.0);
        ties.for_each(|(label, strength)| {
            if self.strength[label] == 0.0 {
                self.labels.push(label);
            }
            self.strength[label] += strength;
        });
    }
}

impl Network {
    /// `ties` lists each edge in both directions, with a positive strength.
    pub fn new(nodes: usize, ties: &[(usize, (usize, f64))]) -> Self {
        Self { sizes: vec![1.0; nodes], ties: Adjacency::new(nodes, ties.iter().copied()) }
    }

    /// The graph among `members`, which are sorted, numbered in their order.
    pub fn among(&self, members: &[usize]) -> Self {
        let mut ties = Vec::new();
        for (from, &node) in members.iter().enumerate() {
            let inner = |&(next, strength)| Some((from, (members.binary_search(&next).ok()?, strength)));
            ties.extend(self.ties[node].iter().filter_map(inner));
        }
        Self::new(members.len(), &ties)
    }

    /// The members of each community, sorted. Every community is connected.
    pub fn communities(&self, resolution: f64) -> Adjacency<usize> {
        let mut labels: Vec<usize> = (0..self.len()).collect();
        let mut tally = Tally::new(self.len());
        for _ in 0..PASSES {
            let improved = self.pass(labels.clone(), resolution, &mut tally);
            if improved == labels {
                break;
            }
            labels = improved;
        }
        self.connected_pieces(&labels)
    }

    fn len(&self) -> usize {
        self.sizes.len()
    }

    /// Moves nodes, refines the result, and does the same to the graph of the refined communities.
    fn pass(&self, mut labels: Vec<usize>, resolution: f64, tally: &mut Tally) -> Vec<usize> {
        let mut stands_in: Vec<usize> = (0..self.len()).collect();
        let mut coarse = None;
        loop {
            let network = coarse.as_ref().unwrap_or(self);
            network.move_nodes(&mut labels, resolution, tally);
            if renumber(&mut labels) == network.len() {
                break;
            }
            let mut pieces = network.refine(&labels, resolution, tally);
            let count = renumber(&mut pieces);
            if count == network.len() {
                break;
            }
            let members = Adjacency::by_label(count, &pieces);
            labels = members.lists().map(|members| labels[members[0]]).collect();
            stands_in.iter_mut().for_each(|node| *node = pieces[*node]);
            coarse = Some(network.aggregate(&pieces, &members, tally));
        }
        stands_in.into_iter().map(|node| labels[node]).collect()
    }

    fn totals(&self, labels: &[usize]) -> Vec<f64> {
        let mut totals = vec![0.0; self.len()];
        labels.iter().zip(&self.sizes).for_each(|(&label, size)| totals[label] += size);
        totals
    }

    /// Moves each node to its best community, and visits again only the neighbours of nodes that moved.
    fn move_nodes(&self, labels: &mut [usize], resolution: f64, tally: &mut Tally) {
        let mut totals = self.totals(labels);
        let mut unused: Vec<usize> = (0..self.len()).filter(|&label| totals[label] == 0.0).collect();
        let mut queue: VecDeque<usize> = (0..self.len()).collect();
        let mut is_queued = vec![true; self.len()];
        while let Some(node) = queue.pop_front() {
            is_queued[node] = false;
            let (own, size) = (labels[node], self.sizes[node]);
            tally.count(self.ties[node].iter().map(|&(next, strength)| (labels[next], strength)));
            totals[own] -= size;
            let gain = |label: usize| tally.strength[label] - resolution * size * totals[label];
            let best = best_of(own, gain(own), tally.labels.iter().chain(unused.last()).copied(), gain);
            totals[best] += size;
            if best == own {
                continue;
            }
            labels[node] = best;
            unused.pop_if(|label| *label == best);
            if totals[own] == 0.0 {
                unused.push(own);
            }
            for &(next, _) in &self.ties[node] {
                if labels[next] != best && !std::mem::replace(&mut is_queued[next], true) {
                    queue.push_back(next);
                }
            }
        }
    }

    /// Splits each community into well-connected pieces, by letting lone nodes join a piece of their own community.
    fn refine(&self, labels: &[usize], resolution: f64, tally: &mut Tally) -> Vec<usize> {
        let whole = self.totals(labels);
        let inner = |node: usize| self.ties[node].iter().filter(move |&&(next, _)| labels[next] == labels[node]);
        let mut pieces: Vec<usize> = (0..self.len()).collect();
        let mut totals = self.sizes.clone();
        // The strength between each piece and the rest of its community.
        let mut border: Vec<f64> = (0..self.len()).map(|node| inner(node).map(|tie| tie.1).sum()).collect();
        for node in 0..self.len() {
            let size = self.sizes[node];
            let is_well_connected = |&piece: &usize| {
                border[piece] + LEAST_GAIN >= resolution * totals[piece] * (whole[labels[node]] - totals[piece])
            };
            if totals[node] != size || !is_well_connected(&node) {
                continue;
            }
            tally.count(inner(node).map(|&(next, strength)| (pieces[next], strength)));
            let gain = |piece: usize| tally.strength[piece] - resolution * size * totals[piece];
            let best = best_of(node, -2.0 * LEAST_GAIN, tally.labels.iter().copied().filter(is_well_connected), gain);
            if best != node {
                pieces[node] = best;
                totals[best] += size;
                border[best] += border[node] - 2.0 * tally.strength[best];
            }
        }
        pieces
    }

    fn aggregate(&self, pieces: &[usize], members: &Adjacency<usize>, tally: &mut Tally) -> Self {
        let mut ties = Vec::new();
        for (piece, members) in members.lists().enumerate() {
            let all = members.iter().flat_map(|&node| &self.ties[node]);
            tally.count(all.map(|&(next, strength)| (pieces[next], strength)).filter(|&(other, _)| other != piece));
            ties.extend(tally.labels.iter().map(|&other| (piece, (other, tally.strength[other]))));
        }
        let sizes = members.lists().map(|members| members.iter().map(|&node| self.sizes[node]).sum()).collect();
        Self { sizes, ties: Adjacency::new(members.len(), ties.iter().copied()) }
    }

    /// A pass that ends because refinement joins nothing may leave a community in pieces. Parting them only gains.
    fn connected_pieces(&self, labels: &[usize]) -> Adjacency<usize> {
        let mut pieces = vec![usize::MAX; self.len()];
        let (mut count, mut pending) = (0, Vec::new());
        for root in 0..self.len() {
            if pieces[root] != usize::MAX {
                continue;
            }
            pending.push(root);
            while let Some(node) = pending.pop() {
                if pieces[node] == usize::MAX && labels[node] == labels[root] {
                    pieces[node] = count;
                    pending.extend(self.ties[node].iter().map(|tie| tie.0));
                }
            }
            count += 1;
        }
        Adjacency::by_label(count, &pieces)
    }
}

/// The first of the candidates with the highest gain, or `stay` if none gains more than `staying`.
fn best_of(stay: usize, staying: f64, candidates: impl Iterator<Item = usize>, gain: impl Fn(usize) -> f64) -> usize {
    let gains = candidates.map(|label| (label, gain(label)));
    gains.fold((stay, staying), |best, other| if other.1 > best.1 + LEAST_GAIN { other } else { best }).0
}

/// Numbers labels in the order of their first use, and counts them.
fn renumber(labels: &mut [usize]) -> usize {
    let mut numbers = vec![usize::MAX; labels.len()];
    let mut count = 0;
    for label in labels {
        if numbers[*label] == usize::MAX {
            numbers[*label] = count;
            count += 1;
        }
        *label = numbers[*label];
    }
    count
}
