//! Strongly connected components, and levels over their condensation.
//!
//! 1. Each partition is condensed alone and cut down to its *skeleton*: its ports (the nodes with an edge to or from
//!    another partition) and the paths between them. A skeleton is never larger than its partition.
//! 2. The skeletons form the port graph, in which a change is followed only to what lies below it.
//! 3. Each partition takes its ports' places and works out those of its other nodes.

mod condensation;
mod local;
mod ports;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Collection, Key, Part, Partition};
use local::Local;

/// A node's component and level.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Placed {
    /// The node.
    pub key: Key,
    /// The least key in its strongly connected component.
    pub component: Key,
    /// The number of nodes in the component.
    pub size: u32,
    /// The number of edges on the longest path of components that ends in this one.
    pub level: u32,
}

/// What the steps inside a partition read. The part sorts first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Known {
    Part(Arc<Part>),
    /// An edge from another partition ends at this node.
    Entered(Key),
    Port(Placed),
}

/// Places every node in its strongly connected component and level. Each partition's list is sorted by key.
///
/// `parts` holds at most one record for each partition.
pub fn levels(parts: Collection<'_, (Partition, Arc<Part>)>) -> Collection<'_, (Partition, Arc<Vec<Placed>>)> {
    let outer = parts.scope();
    outer.region_named("Levels", |region| {
        let parts = parts.enter_region(region);
        let entered = parts.clone().flat_map(|(partition, part)| entered_nodes(partition, &part));
        let parts = parts.map(|(partition, part)| (partition, Known::Part(part)));
        let skeletons = parts.clone().concat(entered).reduce_named("Skeleton", |&partition, known, out| {
            let Known::Part(part) = known[0].0 else { return };
            let entered = known.iter().filter_map(|(known, _)| match known {
                Known::Entered(key) => Some(*key),
                _ => None,
            });
            out.push((Arc::new(Local::new(partition, part).skeleton(entered)), 1));
        });
        let ports = ports::place(skeletons).map(|(partition, placed)| (partition, Known::Port(placed)));
        let placed = parts.concat(ports).reduce_named("Place", |&partition, known, out| {
            let Known::Part(part) = known[0].0 else { return };
            let ports = known.iter().filter_map(|(known, _)| match known {
                Known::Port(placed) => Some(*placed),
                _ => None,
            });
            out.push((Arc::new(Local::new(partition, part).place(ports)), 1));
        });
        placed.leave_region(outer)
    })
}

fn entered_nodes(partition: Partition, part: &Part) -> Vec<(Partition, Known)> {
    let leaving = part.edges.iter().filter(|edge| edge.target_partition != partition);
    leaving.map(|edge| (edge.target_partition, Known::Entered(edge.target))).collect()
}
