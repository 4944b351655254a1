//! `shallflow-operators`.

use std::fmt::Debug;
use std::sync::Arc;

use differential_dataflow::{ExchangeData, VecCollection};
use shallflow_operators::{
    Collection, Community, CommunitySettings, Edge, Key, Node, Part, Partition, Placed, communities, content_hash,
    dedup, levels,
};

use super::{Auto, Record};

const _: fn(Key, Partition) -> (u64, u64) = |key, partition| (key, partition);

closed_struct! {
    Part { nodes: Vec<Node>, edges: Vec<Edge> }
    Node { key: u64, weight: u32, shared: Vec<(u64, u32)> }
    Edge { source: u64, target: u64, target_partition: u64, strength: u32, weight: u32 }
    Placed { key: u64, component: u64, size: u32, level: u32 }
    Community { members: Vec<(u64, u64)>, weight: u64 }
    CommunitySettings { budget: u64, resolution: f64, window: u32, seed: u64, merge_below: u64, merge_rounds: u32 }
}

implement!([Record]: Part, Node, Edge, Placed, Community);
implement!([Default]: Part, Node);
implement!([Copy]: Edge, Placed);
implement!([Auto + Debug + Copy + PartialEq]: CommunitySettings);

type Parts<'scope> = Collection<'scope, (u64, Arc<Part>)>;
type Levels<'scope> = Collection<'scope, (u64, Arc<Vec<Placed>>)>;

fn functions<'scope, C: AsRef<str> + Clone + 'static, P: ExchangeData>(any: Collection<'scope, P>) {
    let _: VecCollection<'scope, u64, P, isize> = any;
    let _: fn(&str) -> u128 = content_hash;
    let _: fn(Collection<'scope, (C, P)>) -> Collection<'scope, (u128, Vec<P>)> = dedup::<C, P>;
    let _: fn(Parts<'scope>) -> Levels<'scope> = levels;
    let _: fn(Parts<'scope>, Levels<'scope>, CommunitySettings) -> Collection<'scope, Community> = communities;
}
