use std::cmp::Reverse;
use std::collections::BTreeSet;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::*;
use crate::communities::within;
use crate::{Community, CommunitySettings, communities};

const SETTINGS: CommunitySettings =
    CommunitySettings { budget: 100, resolution: 0.1, window: 3, seed: 5, merge_below: 60, merge_rounds: 3 };

fn run(workers: usize, states: &[Graph], settings: CommunitySettings) -> Vec<Vec<(Community, isize)>> {
    changes(workers, states, move |parts| communities(parts.clone(), crate::levels(parts), settings))
}

fn has(community: &Community, key: Key) -> bool {
    community.members.iter().any(|member| member.1 == key)
}

fn inner_edges<'a>(graph: &'a Graph, community: &'a Community) -> impl Iterator<Item = &'a Edge> {
    edges(graph).filter(|edge| has(community, edge.source) && has(community, edge.target))
}

fn weigh(graph: &Graph, community: &Community) -> u64 {
    let members = || nodes(graph).filter(|node| has(community, node.key));
    let shared: BTreeSet<_> = members().flat_map(|node| &node.shared).collect();
    let weights = members().map(|node| node.weight).chain(shared.iter().map(|item| item.1));
    weights.chain(inner_edges(graph, community).map(|edge| edge.weight)).map(u64::from).sum()
}

fn is_connected(graph: &Graph, community: &Community) -> bool {
    let mut reached = BTreeSet::from([community.members[0].1]);
    for _ in &community.members {
        for edge in inner_edges(graph, community).filter(|edge| edge.strength > 0) {
            if reached.contains(&edge.source) || reached.contains(&edge.target) {
                reached.extend([edge.source, edge.target]);
            }
        }
    }
    reached.len() == community.members.len()
}

/// One round of merging, by comparing all pairs.
fn merge_round(graph: &Graph, all: &[Community]) -> Vec<Community> {
    let small = || all.iter().filter(|community| community.weight < SETTINGS.merge_below);
    let pull = |from, to| -> u32 {
        edges(graph).filter(|edge| has(from, edge.source) && has(to, edge.target)).map(|edge| edge.strength).sum()
    };
    let lot = |community: &Community| xxh3_64_with_seed(&community.members[0].1.to_le_bytes(), SETTINGS.seed);
    let choice = |one| {
        let ties = small().filter(|&other| other != one).map(|other| (pull(one, other) + pull(other, one), other));
        ties.filter(|tie| tie.0 > 0).min_by_key(|&(sum, other)| (Reverse(sum), lot(one) ^ lot(other))).map(|tie| tie.1)
    };
    let choices: BTreeMap<&Community, &Community> = small().filter_map(|one| Some((one, choice(one)?))).collect();
    let merged = |one: &Community| {
        let other = choices.get(one).filter(|other| choices.get(*other) == Some(&one))?;
        let mut both = Community { members: [&one.members[..], &other.members].concat(), weight: 0 };
        both.members.sort();
        both.weight = weigh(graph, &both);
        (both.weight <= SETTINGS.budget).then_some(both)
    };
    let after: BTreeSet<_> = all.iter().map(|one| merged(one).unwrap_or_else(|| one.clone())).collect();
    after.into_iter().collect()
}

/// From scratch, on petgraph's levels and with every list reversed. Leiden itself is the operator's own.
fn oracle(graph: &Graph) -> Vec<Community> {
    let mut all = Vec::new();
    for ((partition, part), (_, placed)) in graph.iter().zip(levels::oracle(graph)) {
        let mut part = Part::clone(part);
        part.nodes.reverse();
        part.edges.reverse();
        let groups = within::groups(*partition, &part, &within::windows(&placed, SETTINGS.window), &SETTINGS);
        all.extend(groups.into_iter().map(|group| group.community));
    }
    (0..SETTINGS.merge_rounds).fold(all, |all, _| merge_round(graph, &all))
}

fn assert_sound(graph: &Graph, found: &[Community]) {
    let mut members: Vec<Key> = found.iter().flat_map(|community| &community.members).map(|member| member.1).collect();
    members.sort();
    assert_eq!(members, Vec::from_iter(nodes(graph).map(|node| node.key).collect::<BTreeSet<_>>()));
    for community in found {
        assert_eq!(community.weight, weigh(graph, community));
        assert!(community.weight <= SETTINGS.budget && is_connected(graph, community), "{community:?}");
    }
}

fn keys(found: &[Community]) -> Vec<Vec<Key>> {
    found.iter().map(|community| community.members.iter().map(|member| member.1).collect()).collect()
}

/// Cliques of five, each with one edge to the next.
fn cliques(count: u64) -> Graph {
    let inside = (0..5 * count).flat_map(|key| (key + 1..key / 5 * 5 + 5).map(move |other| (key, other)));
    graph_of(5 * count, |_| 0, inside.chain((1..count).map(|clique| (5 * clique - 1, 5 * clique))))
}

#[test]
fn communities_match_the_oracle_fit_and_are_connected_at_every_step() {
    for (seed, partitions, keys) in [(1, 2, 60), (2, 6, 48), (3, 16, 32)] {
        let states = random_graphs(seed, partitions, keys, 60);
        let expected: Vec<_> = states.iter().map(oracle).collect();
        states.iter().zip(&expected).for_each(|(state, found)| assert_sound(state, found));
        let crosses = |community: &Community| community.members.windows(2).any(|pair| pair[0].0 != pair[1].0);
        assert!(expected.iter().flatten().any(crosses), "seed {seed} merges nothing across partitions");
        for workers in 1..=3 {
            assert_eq!(contents(run(workers, &states, SETTINGS)), expected, "seed {seed} at {workers} workers");
        }
    }
}

#[test]
fn leiden_finds_planted_cliques_and_refinement_finds_them_from_too_low_a_resolution() {
    let planted: Vec<Vec<Key>> = (0..8).map(|clique| (5 * clique..5 * clique + 5).collect()).collect();
    for (budget, resolution) in [(u64::MAX, 0.2), (60, 0.0)] {
        let settings = CommunitySettings { budget, resolution, window: 0, merge_below: 0, ..SETTINGS };
        assert_eq!(keys(&contents(run(1, &[cliques(8)], settings))[0]), planted);
    }
}

#[test]
fn windows_part_a_chain_and_do_not_move_when_its_levels_shift() {
    let chain =
        |above: &[(Key, Key)]| graph_of(8, |key| key / 6, (0..5).map(|key| (key, key + 1)).chain(above.to_vec()));
    let settings = CommunitySettings { resolution: 0.01, merge_below: 0, ..SETTINGS };
    let steps = run(1, &[chain(&[(6, 7)]), chain(&[(6, 7), (7, 0)])], settings);
    assert_eq!(steps[1], []);
    assert_eq!(keys(&contents(steps)[0]), [vec![0, 1, 2], vec![3, 4, 5], vec![6, 7]]);
}

#[test]
fn a_node_over_the_budget_stands_alone() {
    let found = contents(run(1, &[cliques(1)], CommunitySettings { budget: 5, ..SETTINGS })).remove(0);
    assert_eq!(keys(&found), [[0], [1], [2], [3], [4]]);
    assert!(found.iter().all(|community| community.weight == 10));
}

#[test]
fn a_small_change_of_weight_rarely_moves_a_border() {
    let mut rng = Rng::with_seed(9);
    let tree: Vec<_> = (1..300).map(|key| (rng.u64(..key), key)).collect();
    let mut states = vec![graph_of(300, |key| key / 100, tree)];
    for (_, part) in &mut states[0] {
        Arc::make_mut(part).nodes.iter_mut().for_each(|node| node.weight = rng.u32(50..1000));
    }
    for step in 0..100 {
        let mut state = states[step].clone();
        Arc::make_mut(&mut state[step % 3].1).nodes[step].weight += 10;
        states.push(state);
    }
    let found = contents(run(1, &states, CommunitySettings { budget: 8000, merge_below: 4000, ..SETTINGS }));
    let moved = found.windows(2).filter(|pair| keys(&pair[0]) != keys(&pair[1])).count();
    assert!(moved <= 3, "{moved} of 100 changes moved a border");
}
