use super::*;
use crate::{content_hash, dedup};

#[test]
fn dedup_matches_grouping_by_text_at_every_step() {
    let mut rng = Rng::with_seed(7);
    let mut items: Vec<(String, u8)> = Vec::new();
    let step = |_| {
        items.retain(|_| rng.u8(..10) > 0);
        items.extend((0..6).map(|_| (format!("limit {}", rng.u8(..20)), rng.u8(..4))));
        items.clone()
    };
    let states: Vec<_> = (0..60).map(step).collect();
    let oracle = |items: &Vec<(String, u8)>| {
        let mut by_text: BTreeMap<&str, Vec<u8>> = BTreeMap::new();
        items.iter().for_each(|(text, origin)| by_text.entry(text).or_default().push(*origin));
        by_text.values_mut().for_each(|origins| origins.sort());
        let by_hash: BTreeMap<_, _> =
            by_text.into_iter().map(|(text, origins)| (content_hash(text), origins)).collect();
        by_hash.into_iter().collect::<Vec<_>>()
    };
    for workers in 1..=3 {
        assert_eq!(contents(changes(workers, &states, dedup)), states.iter().map(oracle).collect::<Vec<_>>());
    }
}
