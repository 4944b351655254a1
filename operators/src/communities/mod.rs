//! Connected communities under a weight budget.
//!
//! Leiden is chaotic: over a whole graph, one new edge moves communities far away. So it runs on each partition and
//! level window alone, and only small communities are merged across partitions, for a bounded number of rounds.
//! Weights decide only whether a community fits or is small, never which one is preferred, so a border moves only
//! when a weight crosses a limit.

mod across;
mod leiden;
pub(crate) mod within;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Collection, Key, Part, Partition, Placed};

/// How [`communities`] draws its borders.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CommunitySettings {
    /// The most that a community may weigh.
    pub budget: u64,
    /// The resolution of the constant Potts model, against strengths taken as thousandths.
    pub resolution: f64,
    /// The number of levels in a window, counted from the partition's shallowest. 0 makes one window.
    pub window: u32,
    /// Decides the order in which Leiden visits nodes.
    pub seed: u64,
    /// A community lighter than this is small, and is merged with a neighbour when both fit.
    pub merge_below: u64,
    /// The number of rounds in which small communities of different partitions are paired.
    pub merge_rounds: u32,
}

/// Nodes that are connected by edges of some strength.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Community {
    /// The nodes, sorted.
    pub members: Vec<(Partition, Key)>,
    /// The weight of the nodes, of their shared items and of the edges among them. Only a lone node exceeds the budget.
    pub weight: u64,
}

/// What the step inside a partition reads. The part sorts first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Known {
    Part(Arc<Part>),
    Windows(Vec<(Key, u32)>),
}

/// Puts every node of `parts` in exactly one community.
///
/// `levels` comes from [`levels`](crate::levels), on these parts or on a larger graph.
pub fn communities<'scope>(
    parts: Collection<'scope, (Partition, Arc<Part>)>,
    levels: Collection<'scope, (Partition, Arc<Vec<Placed>>)>,
    settings: CommunitySettings,
) -> Collection<'scope, Community> {
    let outer = parts.scope();
    outer.region_named("Communities", |region| {
        // When all of a partition's levels shift together, the old and new windows cancel and Leiden does not run.
        let windows = levels
            .enter_region(region)
            .map(move |(partition, placed)| (partition, Known::Windows(within::windows(&placed, settings.window))));
        let parts = parts.enter_region(region).map(|(partition, part)| (partition, Known::Part(part)));
        let groups = parts.concat(windows).reduce_named("Leiden", move |&partition, known, out| {
            let Known::Part(part) = known[0].0 else { return };
            let windows = match known.last() {
                Some((Known::Windows(windows), _)) => &windows[..],
                _ => &[],
            };
            out.extend(
                within::groups(partition, part, windows, &settings).into_iter().map(|group| (Arc::new(group), 1)),
            );
        });
        let merged = across::merge(groups.map(|(_, group)| group), settings);
        merged.map(|group| group.community.clone()).leave_region(outer)
    })
}

/// A node's place in a seeded order that does not depend on which other nodes exist.
fn rank(key: Key, seed: u64) -> u64 {
    xxh3_64_with_seed(&key.to_le_bytes(), seed)
}
