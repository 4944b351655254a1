//! The six invariants hold, and each check can fail.

use shallflow_artifacts::validation::Requirement;
use shallflow_boundary::Claim;
use xxhash_rust::xxh3::xxh3_64;

use super::model::Model;
use super::{Bench, fees, limit_check, steps};
use crate::invariants::{Locked, Tally, check};

/// The error, once `damage` has been done to the leaves of a file on their way out.
fn fault(damage: impl FnOnce(&mut Vec<Requirement>, &mut Tally)) -> String {
    let mut bench = Bench::rules();
    bench.write(&[("A.cbl", &steps("A", "", &fees(3)))]);
    let extracted = bench.validation().requirements.to_vec();
    let locked: Vec<Locked> = (1..)
        .zip(&extracted)
        .map(|(id, leaf)| Locked { id, name: &leaf.id, text: xxh3_64(leaf.statement.as_bytes()) })
        .collect();
    let (mut published, mut tally) = (extracted.clone(), Tally::default());
    locked.iter().for_each(|leaf| tally.add(leaf.id, 1));
    assert_eq!(check("A.cbl", &locked, tally, &published), Ok(()));
    damage(&mut published, &mut tally);
    check("A.cbl", &locked, tally, &published).unwrap_err().to_string()
}

#[test]
fn each_violation_is_caught_and_named() {
    let faults = [
        ("per-source isolation", fault(|leaves, _| leaves[0].identity = "B.cbl:rules:1".into())),
        ("stable identity", fault(|leaves, _| leaves[1] = leaves[0].clone())),
        ("union aggregation", fault(|leaves, _| leaves[0].id = "A-0".into())),
        ("lock preservation", fault(|leaves, _| leaves[0].statement = "The system shall rest.".into())),
        ("count preservation", fault(|leaves, _| drop(leaves.pop()))),
        ("order independence", fault(|_, tally| tally.add(1, -1))),
    ];
    for (name, message) in faults {
        assert!(message.contains(name) && message.contains("A.cbl"), "{message}");
    }
}

#[test]
fn a_violation_leaves_no_result_to_publish() {
    let reword = |_: &_, claims: Vec<Claim>| Some(vec![Claim { node: 9, ..claims[0].clone() }]);
    let mut bench = Bench::new(&[], Model { reword, ..Model::default() }.plugs());
    let snapshot = bench.estate.apply(vec![("A.cbl".into(), Some(limit_check("A", 1).into()))]).unwrap();
    assert!(bench.session.apply(snapshot).unwrap_err().to_string().contains("per-source isolation"));
    assert!(bench.session.validation().is_err());
}

#[test]
fn a_source_has_the_same_leaves_alone_and_among_its_clones_in_any_order() {
    let text = steps("SAME", "", &[fees(2), fees(2)].concat());
    let leaves_of_b = |order: &[&str]| {
        let mut bench = Bench::rules();
        order.iter().for_each(|path| _ = bench.write(&[(path, &text)]));
        let all = bench.validation().requirements.to_vec();
        let identities: std::collections::BTreeSet<_> = all.iter().map(|leaf| &leaf.id).collect();
        assert_eq!(identities.len(), all.len());
        all.into_iter()
            .filter(|leaf| &*leaf.file_path == "B.cbl")
            .map(|leaf| (leaf.identity, leaf.statement))
            .collect::<Vec<_>>()
    };
    let alone = leaves_of_b(&["B.cbl"]);
    assert!(alone.len() >= 4 && alone[0].0.starts_with("B.cbl:rules:SAME-"));
    assert_eq!(leaves_of_b(&["A.cbl", "B.cbl", "C.cbl"]), alone);
    assert_eq!(leaves_of_b(&["C.cbl", "B.cbl", "A.cbl"]), alone);
}
