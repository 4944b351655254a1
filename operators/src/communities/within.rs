//! The communities of one partition: Leiden by window, refinement under the budget, then merging of small ones.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::across::Group;
use super::leiden::Network;
use super::{Community, CommunitySettings, rank};
use crate::adjacency::Adjacency;
use crate::part::Numbered;
use crate::{Edge, Key, Node, Part, Partition, Placed};

/// Where refinement starts when the configured resolution is lower: the weakest strength that an edge can have.
const LEAST_RESOLUTION: f64 = 0.001;

/// The window of each node that is not in the first, sorted by key.
pub(crate) fn windows(placed: &[Placed], levels_in_window: u32) -> Vec<(Key, u32)> {
    let shallowest = placed.iter().map(|node| node.level).min().unwrap_or(0);
    let window = |node: &Placed| Some((node.key, (node.level - shallowest).checked_div(levels_in_window)?));
    placed.iter().filter_map(window).filter(|&(_, window)| window > 0).collect()
}

/// Divides a partition's nodes among connected groups that fit the budget.
pub(crate) fn groups(
    partition: Partition,
    part: &Part,
    windows: &[(Key, u32)],
    settings: &CommunitySettings,
) -> Vec<Group> {
    let mut nodes: Vec<&Node> = part.nodes.iter().collect();
    nodes.sort_by_cached_key(|node| (rank(node.key, settings.seed), node.key));
    let numbered = Numbered::new(partition, nodes.iter().map(|node| node.key), &part.edges);
    let window = |node: &&Node| windows.binary_search_by_key(&node.key, |entry| entry.0).map_or(0, |at| windows[at].1);
    let windows: Vec<u32> = nodes.iter().map(window).collect();
    let ties = symmetric_ties(&numbered);
    let in_window = ties.iter().filter(|&&(one, other, _)| windows[one] == windows[other]);
    let both_ways = in_window.flat_map(|&(one, other, strength)| {
        let strength = f64::from(strength) / 1000.0;
        [(one, (other, strength)), (other, (one, strength))]
    });
    let network = Network::new(nodes.len(), &both_ways.collect::<Vec<_>>());
    let mut packing = Packing::new(&nodes, &numbered, settings);
    packing.divide(&network, &(0..nodes.len()).collect::<Vec<_>>(), settings.resolution);
    packing.merge_small(&ties);
    packing.finish(partition, &numbered)
}

/// Each tied pair once, lower number first, with the strength of its strongest edge in either direction.
fn symmetric_ties(numbered: &Numbered) -> Vec<(usize, usize, u32)> {
    let tying = numbered.inner.iter().filter(|(from, to, edge)| from != to && edge.strength > 0);
    let mut ties: Vec<_> = tying.map(|&(from, to, edge)| (from.min(to), from.max(to), edge.strength)).collect();
    ties.sort_unstable_by_key(|&(one, other, strength)| (one, other, Reverse(strength)));
    ties.dedup_by_key(|&mut (one, other, _)| (one, other));
    ties
}

/// A community in the making.
#[derive(Default)]
struct Bin {
    members: Vec<usize>,
    shared: FxHashSet<(u64, u32)>,
    weight: u64,
    /// What it costs to walk the members' edges and items. Of two bins, only the cheaper is ever walked.
    bulk: usize,
}

struct Packing<'a> {
    nodes: &'a [&'a Node],
    settings: &'a CommunitySettings,
    /// The other end and the weight of each inner edge, at both of its ends. A loop is listed once.
    costs: Adjacency<(usize, u32)>,
    bins: Vec<Bin>,
    bin_of: Vec<usize>,
}

impl<'a> Packing<'a> {
    fn new(nodes: &'a [&'a Node], numbered: &Numbered, settings: &'a CommunitySettings) -> Self {
        let forward = numbered.inner.iter().map(|&(from, to, edge)| (from, (to, edge.weight)));
        let backward =
            forward.clone().filter(|(from, (to, _))| from != to).map(|(from, (to, cost))| (to, (from, cost)));
        let costs = Adjacency::new(nodes.len(), forward.chain(backward));
        Self { nodes, settings, costs, bins: Vec::new(), bin_of: vec![usize::MAX; nodes.len()] }
    }

    /// Runs Leiden, and again at twice the resolution inside each community that is over the budget.
    /// That ends, since above the greatest strength every node stands alone.
    fn divide(&mut self, network: &Network, nodes: &[usize], resolution: f64) {
        for community in network.communities(resolution).lists() {
            let bin = self.weigh(community.iter().map(|&member| nodes[member]).collect());
            if bin.weight <= self.settings.budget || community.len() == 1 {
                bin.members.iter().for_each(|&node| self.bin_of[node] = self.bins.len());
                self.bins.push(bin);
            } else {
                self.divide(&network.among(community), &bin.members, (2.0 * resolution).max(LEAST_RESOLUTION));
            }
        }
    }

    /// `members` are sorted.
    fn weigh(&self, members: Vec<usize>) -> Bin {
        let mut bin = Bin::default();
        for (at, &node) in members.iter().enumerate() {
            let inner = self.costs[node].iter().filter(|(other, _)| members[..=at].binary_search(other).is_ok());
            bin.weight += u64::from(self.nodes[node].weight) + total(inner);
            bin.shared.extend(&self.nodes[node].shared);
            bin.bulk += 1 + self.costs[node].len() + self.nodes[node].shared.len();
        }
        Bin { members, weight: bin.weight + total(bin.shared.iter()), ..bin }
    }

    /// Joins neighbours, strongest tie first, where one is small and both fit.
    fn merge_small(&mut self, ties: &[(usize, usize, u32)]) {
        let mut between: FxHashMap<(usize, usize), u64> = FxHashMap::default();
        for &(one, other, strength) in ties {
            let [one, other] = [one, other].map(|node| self.bins[self.bin_of[node]].members[0]);
            if one != other {
                *between.entry((one.min(other), one.max(other))).or_default() += u64::from(strength);
            }
        }
        let mut between: Vec<_> = between.into_iter().map(|(pair, strength)| (Reverse(strength), pair)).collect();
        between.sort_unstable();
        for (_, (one, other)) in between {
            let mut pair = [self.bin_of[one], self.bin_of[other]];
            if pair[0] != pair[1] && pair.iter().any(|&bin| self.bins[bin].weight < self.settings.merge_below) {
                pair.sort_unstable_by_key(|&bin| self.bins[bin].bulk);
                self.pour(pair[0], pair[1]);
            }
        }
    }

    /// Empties one bin into another, if the result fits.
    fn pour(&mut self, from: usize, into: usize) {
        let (source, target) = (&self.bins[from], &self.bins[into]);
        let edges = source.members.iter().flat_map(|&node| &self.costs[node]);
        let joining = total(edges.filter(|&&(other, _)| self.bin_of[other] == into));
        let weight = source.weight + target.weight + joining - total(source.shared.intersection(&target.shared));
        if weight <= self.settings.budget {
            let source = std::mem::take(&mut self.bins[from]);
            source.members.iter().for_each(|&node| self.bin_of[node] = into);
            let target = &mut self.bins[into];
            target.members.extend(source.members);
            target.shared.extend(source.shared);
            target.bulk += source.bulk;
            target.weight = weight;
        }
    }

    fn finish(self, partition: Partition, numbered: &Numbered) -> Vec<Group> {
        let mut leaving: Vec<Vec<Edge>> = vec![Vec::new(); self.bins.len()];
        let crossing = numbered.inner.iter().filter(|&&(from, to, _)| self.bin_of[from] != self.bin_of[to]);
        for (source, edge) in crossing.map(|&(from, _, edge)| (from, edge)).chain(numbered.outer.iter().copied()) {
            leaving[self.bin_of[source]].push(*edge);
        }
        let group = |(bin, leaving): (Bin, Vec<Edge>)| {
            let members = bin.members.iter().map(|&node| (partition, self.nodes[node].key)).collect();
            Group::new(
                Community { members, weight: bin.weight },
                bin.shared.into_iter().collect(),
                leaving,
                self.settings,
            )
        };
        self.bins.into_iter().zip(leaving).filter(|(bin, _)| !bin.members.is_empty()).map(group).collect()
    }
}

pub(super) fn total<'a, T: 'a>(weighted: impl Iterator<Item = &'a (T, u32)>) -> u64 {
    weighted.map(|&(_, weight)| u64::from(weight)).sum()
}
