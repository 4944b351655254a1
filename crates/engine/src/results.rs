//! The present contents of the dataflow's output.

use std::collections::BTreeSet;
use std::sync::Arc;

use differential_dataflow::consolidation::consolidate;
use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_dataflows::{Cluster, Conflict, Id, Output, Request, RequestKey, Summary, Unit, Verdict};
use shallflow_operators::{Key, Partition, Placed};

use super::invariants::Tally;
use super::workers::Changes;

#[derive(Default)]
pub struct Results {
    pub levels: FxHashMap<Partition, Arc<Vec<Placed>>>,
    pub units: FxHashMap<RequestKey, Arc<Unit>>,
    /// The leaves of each file that came through the dataflow.
    tallies: FxHashMap<Partition, Tally>,
    /// The leaves that are not entailed.
    pub doubted: FxHashMap<Id, Verdict>,
    pub exact: FxHashMap<u128, Arc<Cluster>>,
    pub similar: FxHashMap<u128, Arc<Cluster>>,
    /// With the number of ways in which each was found.
    pub conflicts: FxHashMap<Arc<Conflict>, isize>,
    pub comparisons: BTreeSet<(Id, Id, RequestKey)>,
    pub summaries: FxHashMap<Id, Arc<Summary>>,
}

impl Results {
    /// Takes in one step. Notes the files whose leaves changed, and returns the changes to the requests.
    pub fn absorb(
        &mut self,
        steps: Vec<Changes>,
        touched: &mut FxHashSet<Partition>,
    ) -> Vec<(RequestKey, Request, isize)> {
        let mut changes = Vec::new();
        for (output, change) in steps.into_iter().flatten() {
            if let Output::Leaf(file, id, verdict) = output {
                touched.insert(file);
                let tally = self.tallies.entry(file).or_default();
                tally.add(id, change);
                if *tally == Tally::default() {
                    self.tallies.remove(&file);
                }
                if verdict == Verdict::Entailed {
                    continue;
                }
            }
            changes.push((output, change));
        }
        consolidate(&mut changes);
        // A record that is replaced keeps its key, so the old one must go first.
        changes.sort_by_key(|(_, change)| *change > 0);
        let mut requests = Vec::new();
        for (output, change) in changes {
            match output {
                Output::Levels(file, placed) => set(&mut self.levels, file, placed, change),
                Output::Leaf(_, id, verdict) => set(&mut self.doubted, id, verdict, change),
                Output::Exact(cluster) => set(&mut self.exact, cluster.hash, cluster, change),
                Output::Similar(cluster) => set(&mut self.similar, cluster.hash, cluster, change),
                Output::Summary(summary) => set(&mut self.summaries, summary.item.id, summary, change),
                Output::Conflict(conflict) => {
                    let count = self.conflicts.get(&conflict).unwrap_or(&0) + change;
                    set(&mut self.conflicts, conflict, count, count);
                }
                Output::Request(key, request) => {
                    match request {
                        Request::Extract(ref unit) => set(&mut self.units, key, unit.clone(), change),
                        Request::Compare(one, other) if change > 0 => _ = self.comparisons.insert((one, other, key)),
                        Request::Compare(one, other) => _ = self.comparisons.remove(&(one, other, key)),
                        _ => {}
                    }
                    requests.push((key, request, change));
                }
            }
        }
        requests
    }

    pub fn tally(&self, file: Partition) -> Tally {
        self.tallies.get(&file).copied().unwrap_or_default()
    }

    pub fn placed(&self, file: Partition, node: Key) -> Option<&Placed> {
        let placed = self.levels.get(&file)?;
        placed.binary_search_by_key(&node, |placed| placed.key).ok().map(|index| &placed[index])
    }

    /// That of its shallowest node.
    pub fn level(&self, unit: &Unit) -> u32 {
        unit.members
            .iter()
            .filter_map(|&(file, node)| self.placed(file, node))
            .map(|placed| placed.level)
            .min()
            .unwrap_or(0)
    }
}

fn set<K: std::hash::Hash + Eq, V>(map: &mut FxHashMap<K, V>, key: K, value: V, change: isize) {
    if change > 0 {
        map.insert(key, value);
    } else {
        map.remove(&key);
    }
}
