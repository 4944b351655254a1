//! The operators beside their baselines, measured in one run. Prints one JSON object.
//!
//! `cargo bench --bench operators` measures; with `-- communities` it instead divides the graph on stdin, for the
//! comparison with leidenalg in `benches/leiden.py`.

mod baseline;
mod graphs;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use differential_dataflow::input::Input;
use serde::Deserialize;
use serde_json::{Value, json};
use shallflow_operators::{Collection, CommunitySettings, Key, Part, Partition, communities, dedup, levels};

use graphs::Graph;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EDITS: usize = 200;
const SETTINGS: CommunitySettings =
    CommunitySettings { budget: 8000, resolution: 0.05, window: 4, seed: 1, merge_below: 4000, merge_rounds: 3 };

type Record = (Partition, Arc<Part>);

fn main() {
    let result = if std::env::args().any(|argument| argument == "communities") { divide_stdin() } else { measure() };
    println!("{result:#}");
}

fn measure() -> Value {
    let shapes = [
        ("100,000 nodes, 50 to a file", graphs::estate(2_000)),
        ("1,000,000 nodes, 50 to a file", graphs::estate(20_000)),
        ("a chain of 100,000 files", graphs::chain(100_000, false)),
        ("a cycle of 100,000 files", graphs::chain(100_000, true)),
        ("a file with 10,000 ports", graphs::switchboard(10_000)),
    ];
    let rows: Vec<Value> = shapes.iter().map(|(name, graph)| measure_graph(name, graph)).collect();
    json!({ "graphs": rows, "dedup": measure_dedup(1_000_000) })
}

fn measure_graph(name: &str, graph: &Graph) -> Value {
    let edits = |crossing| graphs::edits(graph, crossing, if graph.len() == 100_000 { 10 } else { EDITS });
    let place = |edits| run(graph, edits, |parts| levels(parts).map(drop));
    let (inner, crossing) = (place(edits(false)), place(edits(true)));
    let units = run(graph, edits(false), |parts| communities(parts.clone(), levels(parts), SETTINGS).map(drop));
    json!({
        "graph": name,
        "petgraph_seconds": seconds(|| baseline::levels(graph)).min(seconds(|| baseline::levels(graph))),
        "levels_seconds": inner.cold.min(crossing.cold),
        "levels_inner_edit_seconds": inner.median_edit,
        "levels_crossing_edit_seconds": crossing.median_edit,
        "levels_and_communities_seconds": units.cold,
        "levels_and_communities_edit_seconds": units.median_edit,
    })
}

fn measure_dedup(count: u32) -> Value {
    let item = |origin: u32| (Arc::from(format!("Over {}, the system shall refuse.", origin % (count / 2))), origin);
    let items: Vec<(Arc<str>, u32)> = (0..count).map(item).collect();
    let edits = (0..EDITS).map(|at| (items[at].clone(), item(count + at as u32 + 1))).collect();
    let timing = run(&items, edits, |items| dedup(items).map(drop));
    json!({
        "items": count,
        "hash_map_seconds": seconds(|| baseline::dedup(&items)),
        "seconds": timing.cold,
        "edit_seconds": timing.median_edit,
    })
}

fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let _kept_past_the_clock = std::hint::black_box(work());
    start.elapsed().as_secs_f64()
}

struct Timing {
    cold: f64,
    median_edit: f64,
}

/// On one worker: the first result, then the replacement of one record by another, again and again.
fn run<D: Clone + Ord + std::fmt::Debug + Send + Sync + 'static>(
    records: &[D],
    edits: Vec<(D, D)>,
    operator: impl for<'s> FnOnce(Collection<'s, D>) -> Collection<'s, ()> + Send + Sync + 'static,
) -> Timing {
    let first: Vec<(D, isize)> = records.iter().map(|record| (record.clone(), 1)).collect();
    timely::execute_directly(move |worker| {
        let (mut input, probe) = worker.dataflow(|scope| {
            let (input, records) = scope.new_collection();
            (input, operator(records).probe().0)
        });
        let mut step = |updates: Vec<(D, isize)>| {
            seconds(|| {
                updates.into_iter().for_each(|(record, diff)| input.update(record, diff));
                input.advance_to(input.time() + 1);
                input.flush();
                worker.step_while(|| probe.less_than(input.time()));
            })
        };
        let cold = step(first);
        let mut edits: Vec<f64> = edits.into_iter().map(|(old, new)| step(vec![(old, -1), (new, 1)])).collect();
        edits.sort_by(f64::total_cmp);
        Timing { cold, median_edit: edits.get(edits.len() / 2).copied().unwrap_or_default() }
    })
}

#[derive(Deserialize)]
struct Request {
    /// The partition of each node.
    partitions: Vec<Partition>,
    /// Source, target and strength in thousandths.
    edges: Vec<(Key, Key, u32)>,
    resolution: f64,
}

/// The community of each node, with no budget and no windows, since leidenalg has neither.
fn divide_stdin() -> Value {
    let request: Request = serde_json::from_reader(std::io::stdin().lock()).expect("a graph as JSON on stdin");
    let graph =
        graphs::from_edges(request.partitions.len() as u64, |key| request.partitions[key as usize], request.edges);
    let settings =
        CommunitySettings { budget: u64::MAX, resolution: request.resolution, window: 0, merge_below: 0, ..SETTINGS };
    let labels = Arc::new(Mutex::new(BTreeMap::new()));
    let sink = labels.clone();
    let timing = run(&graph, Vec::new(), move |parts: Collection<'_, Record>| {
        communities(parts.clone(), levels(parts), settings).consolidate().map(move |community| {
            let labelled = community.members.iter().map(|member| (member.1, community.members[0].1));
            sink.lock().expect("no worker has panicked").extend(labelled);
        })
    });
    let labels: Vec<Key> = labels.lock().expect("no worker has panicked").values().copied().collect();
    json!({ "seconds": timing.cold, "labels": labels })
}
