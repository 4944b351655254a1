//! Units and their bundles.

use std::collections::BTreeSet;
use std::sync::Arc;

use shallflow_model::EdgeType;

use super::model::Model;
use super::{Bench, fees, limit_check, program, steps};
use crate::Plugs;

#[test]
fn every_procedure_is_whole_in_one_bundle_under_the_budget() {
    let model = Arc::new(Model::default());
    let mut bench = Bench::new(&["max_uoa_tokens=400"], Plugs { extractor: model.clone(), ..Plugs::rules() });
    bench.write(&[("A.cbl", &steps("A", "", &fees(30)))]);
    let bundles = model.bundles.lock().unwrap();
    let nodes = || bundles.iter().flat_map(|bundle| &bundle.nodes);
    assert_eq!((nodes().count(), nodes().map(|node| &node.code.symbol).collect::<BTreeSet<_>>().len()), (31, 31));
    assert!(fees(30).iter().all(|body| nodes().any(|node| node.code.text.contains(body))));
    assert!(
        bundles
            .iter()
            .all(|bundle| bundle.nodes.is_sorted_by_key(|node| &node.code.symbol) && bundle.edges.is_sorted())
    );
    let main = bundles.iter().find(|bundle| &*bundle.nodes[0].code.symbol == "MAIN-LINE").unwrap();
    assert!(main.edges.contains(&(0, EdgeType::Performs, 1, 100)), "{:?}", main.edges);
    let units = &bench.validation().units;
    assert!(units.len() > 1 && units.iter().all(|unit| unit.tokens <= 400));
}

#[test]
fn the_leaves_of_rules_do_not_depend_on_the_borders_of_units() {
    let leaves = |setting| {
        let mut bench = Bench::new(&[setting], Plugs::rules());
        bench.write(&[("A.cbl", &steps("A", "", &fees(30)))]);
        (bench.validation().units.len(), bench.validation().requirements.clone())
    };
    let (usual, small, fine) =
        (leaves("max_uoa_tokens=8000"), leaves("max_uoa_tokens=400"), leaves("leiden_resolution=5"));
    assert!(usual.0 < small.0);
    assert_eq!((&usual.1, &usual.1), (&small.1, &fine.1));
}

#[test]
fn units_go_from_the_entry_points_down_and_a_cycle_shares_one_level() {
    let caller = |name, callee| program(name, "", &format!("MAIN-LINE.\n    CALL '{callee}' USING ACCOUNT."));
    let files = [("Z.cbl", caller("Z", "M")), ("M.cbl", caller("M", "N")), ("N.cbl", caller("N", "M"))];
    let changes: Vec<_> = files.into_iter().map(|(path, text)| (path.to_owned(), Some(text.into_bytes()))).collect();
    let mut bench = Bench::rules();
    let bundles = bench.session.bundles(bench.estate.apply(changes).unwrap()).unwrap();
    assert_eq!(
        bundles.iter().map(|bundle| &*bundle.nodes[0].file_path).collect::<Vec<_>>(),
        ["Z.cbl", "M.cbl", "N.cbl"]
    );
    bench.write(&[]);
    assert_eq!(bench.validation().units.iter().map(|unit| unit.level).collect::<Vec<_>>(), [1, 2, 2]);
    assert_eq!(bench.session.metadata().unwrap().scc_count, 3);
}

#[test]
fn a_node_over_the_budget_is_not_cut_and_not_sent_to_a_model() {
    let snapshot = Bench::rules().estate.apply(vec![(
        "A.cbl".into(),
        Some(program("A", "", &format!("BIG.\n    {}.", fees(30).join(".\n    "))).into()),
    )]);
    let mut bench = Bench::new(&["max_uoa_tokens=100"], Model::default().plugs());
    bench.session.apply(snapshot.unwrap()).unwrap();
    let unit = &bench.validation().units[0];
    assert!(!unit.covered && unit.reason.as_ref().unwrap().contains("raise max_uoa_tokens"), "{unit:?}");
}

#[test]
fn only_an_entry_point_has_a_contract() {
    let mut bench = Bench::rules();
    let main = program("A", "", "MAIN-LINE.\n    IF AGE > 1 CALL 'B' USING ACCOUNT.");
    bench.write(&[("A.cbl", &main), ("B.cbl", &limit_check("B", 1)), ("J.jcl", "//J JOB (1)\n//S EXEC PGM=A\n")]);
    let holders: Vec<_> =
        bench.business().into_iter().filter(|leaf| leaf.io_contract.is_some()).map(|leaf| leaf.program).collect();
    assert!(holders.contains(&"A".into()) && !holders.contains(&"B".into()), "{holders:?}");
}

#[test]
fn programs_are_grouped_by_folder_and_by_how_they_run() {
    let mut bench = Bench::rules();
    let [a, b, c] = ["A", "B", "C"].map(|name| limit_check(name, 1));
    bench.write(&[
        ("cbl/A.cbl", &a),
        ("cbl/B.cbl", &b),
        ("loans/src/C.cbl", &c),
        ("jcl/J.jcl", "//J JOB (1)\n//S EXEC PGM=A\n"),
    ]);
    let subsystems = &bench.validation().subsystems;
    let home = |path: &str| &*subsystems.iter().find(|subsystem| subsystem.files.contains(&path.into())).unwrap().name;
    assert_eq!(["cbl/A.cbl", "cbl/B.cbl", "loans/src/C.cbl"].map(home), ["Batch programs", "Called programs", "loans"]);
}
