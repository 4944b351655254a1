//! What a change costs, and what it leaves alone.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use shallflow_artifacts::Requests;
use shallflow_model::Text;

use super::model::Model;
use super::{Bench, fees, fixed_format, limit_check, program, steps};
use crate::Plugs;

const LIMITS: &str = "01 DAILY-LIMIT PIC 9(5) VALUE 500.\n01 TIER PIC X.";

fn computed(requests: Requests) -> [u64; 4] {
    [requests.extract, requests.embed, requests.reduce, requests.judge].map(|count| count.computed)
}

fn limited(name: &str, first_fee: &str) -> String {
    let mut bodies = fees(12);
    bodies[0] = first_fee.to_owned();
    bodies.push("IF AMOUNT > DAILY-LIMIT MOVE 51 TO REASON-CODE".into());
    steps(name, "    COPY LIMITS.", &bodies)
}

fn two_programs() -> Bench {
    let mut bench = Bench::new(&["max_uoa_tokens=200"], Model::default().plugs_with_embedder());
    let (one, other) = (limited("ONE", "ADD 1 TO FEE"), limited("OTHER", "ADD 2 TO FEE"));
    let first = bench.write(&[("ONE.cbl", &one), ("OTHER.cbl", &other), ("LIMITS.cpy", &fixed_format(LIMITS))]);
    assert!(first.extract.computed > 4 && first.extract.reused == 0, "{first:?}");
    bench
}

fn ids(bench: &mut Bench) -> Vec<Text> {
    bench.business().into_iter().map(|leaf| leaf.id).collect()
}

#[test]
fn moved_lines_sequence_numbers_and_an_unused_field_cost_nothing_and_change_no_id() {
    let mut bench = two_programs();
    let (before, line) = (ids(&mut bench), bench.business()[0].evidence[0].start_line);
    let one = limited("ONE", "ADD 1 TO FEE");
    let numbered: String = one.lines().zip(1..).map(|(line, number)| format!("{number:06}{}\n", &line[6..])).collect();
    let wider = fixed_format(&format!("01 SPARE PIC X(9).\n{LIMITS}"));
    for edit in
        [("ONE.cbl", &one), ("ONE.cbl", &numbered), ("LIMITS.cpy", &wider), ("ONE.cbl", &format!("\n\n\n{one}"))]
    {
        let requests = bench.write(&[(edit.0, edit.1)]);
        assert_eq!(computed(requests), [0; 4], "{}", edit.1);
        assert!(requests.extract.reused > 4);
        assert_eq!(ids(&mut bench), before);
    }
    assert_eq!(bench.business()[0].evidence[0].start_line, line + 3);
}

#[test]
fn a_rule_keeps_its_id_through_reformatting_and_edits_to_its_neighbours() {
    let mut bench = Bench::rules();
    bench.write(&[("A.cbl", &limit_check("A", 500))]);
    let before = ids(&mut bench);
    let code = "check-amount.\n    if age < 18 goback end-if\n    if amount is greater than 0500 move 51\n      to reason-code.";
    bench.write(&[("A.cbl", &program("A", "", code))]);
    assert!(ids(&mut bench).contains(&before[0]));
    bench.write(&[("A.cbl", &limit_check("A", 750))]);
    assert!(!ids(&mut bench).contains(&before[0]));
}

#[test]
fn an_edit_in_one_paragraph_redoes_its_unit_and_only_what_stands_above_it() {
    let [extract, embed, reduce, judge] =
        computed(two_programs().write(&[("ONE.cbl", &limited("ONE", "ADD 3 TO FEE"))]));
    assert_eq!((extract, embed, judge), (1, 1, 1));
    assert!((1..=4).contains(&reduce), "{reduce}");
}

#[test]
fn a_changed_guard_buys_nothing_below_it_again() {
    let guarded = |limit| {
        let code = format!(
            "MAIN-LINE.\n    IF AMOUNT > {limit} PERFORM CHARGE END-IF\n    GOBACK.\nCHARGE.\n    ADD 5 TO FEE."
        );
        program("A", "", &code)
    };
    let mut bench = Bench::new(&["edge_type_weights.performs=0", "edge_type_weights.falls_through=0"], Plugs::rules());
    bench.write(&[("A.cbl", &guarded(500))]);
    let requests = bench.write(&[("A.cbl", &guarded(750))]);
    assert_eq!((requests.extract.computed, requests.extract.reused), (1, 1));
    let charge = bench.business().into_iter().find(|leaf| &*leaf.symbol == "CHARGE").unwrap();
    assert!(charge.preconditions[0].contains("750"), "{charge:?}");
}

#[test]
fn deleting_a_file_mends_what_was_merged_with_it_and_reduced_from_it() {
    let mut bench = Bench::rules();
    bench.write(&[
        ("A.cbl", &limit_check("A", 500)),
        ("B.cbl", &limit_check("B", 500)),
        ("C.cbl", &limit_check("C", 500)),
    ]);
    assert_eq!(bench.validation().dedup.exact[0].members.len(), 3);
    let requests = bench.apply(vec![("A.cbl".into(), None)]);
    assert_eq!(requests.extract.computed, 0);
    assert_eq!(bench.validation().dedup.exact[0].members.clone(), ids(&mut bench));
    assert!(bench.artifacts().iter().all(|text| !text.contains("A.cbl") && !text.contains("\"A-")));
}

#[test]
fn adding_a_missing_copybook_or_program_closes_its_gap() {
    let mut bench = Bench::rules();
    bench.write(&[("A.cbl", &program("A", "    COPY LIMITS.", "MAIN-LINE.\n    CALL 'B' USING ACCOUNT."))]);
    assert_eq!(bench.validation().gaps.len(), 2);
    bench.write(&[("LIMITS.cpy", &fixed_format(LIMITS))]);
    assert_eq!(bench.validation().gaps.len(), 1);
    bench.write(&[("B.cbl", &limit_check("B", 1))]);
    assert_eq!(bench.validation().gaps, []);
}

#[test]
fn a_request_that_is_retracted_before_its_answer_is_cancelled() {
    let model = Arc::new(Model { stalls_on: Some("999"), ..Model::default() });
    let mut bench = Bench::new(&[], Plugs { extractor: model.clone(), ..Plugs::rules() });
    bench.feed(vec![("A.cbl".into(), Some(limit_check("A", 999).into()))]);
    let mut until_asked =
        |_| if model.bundles.lock().unwrap().is_empty() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    assert!(bench.session.settle(&mut until_asked).unwrap().is_break());
    assert!(bench.session.validation().is_err());
    bench.write(&[("A.cbl", &limit_check("A", 500))]);
    assert_eq!(model.cancelled.load(Ordering::SeqCst), 1);
    assert!(bench.business()[0].statement.contains("500"));
}

#[test]
fn a_warm_engine_does_not_keep_its_history() {
    const EDITS: u32 = 200;
    let mut bench = Bench::rules();
    let mut history = Vec::new();
    for limit in 0..EDITS {
        bench.write(&[("A.cbl", &limit_check("A", limit))]);
        let nodes = &bench.session.snapshot().files["A.cbl"].reading.nodes;
        let extracted = nodes.iter().find_map(|node| bench.session.answers.of_node(node.key.0)).unwrap();
        history.push(Arc::downgrade(&extracted.record.claims[0]));
    }
    let held = history.iter().filter(|claim| claim.strong_count() > 0).count();
    assert!((1..=20).contains(&held), "the traces hold {held} versions of one claim");
    assert!(bench.session.answers.all().count() <= 5);
}

#[test]
fn a_seed_from_the_snapshot_gives_the_same_result_warm_and_fresh() {
    let bench = || Bench::new(&["seed_scope=snapshot", "max_uoa_tokens=200"], Plugs::rules());
    let (mut warm, mut fresh) = (bench(), bench());
    let (other, edited) = (steps("B", "", &fees(20)), steps("A", "", &fees(9)));
    warm.write(&[("A.cbl", &steps("A", "", &fees(8))), ("B.cbl", &other), ("C.cbl", &limit_check("C", 1))]);
    warm.validation();
    warm.apply(vec![("A.cbl".into(), Some(edited.clone().into())), ("C.cbl".into(), None)]);
    fresh.write(&[("A.cbl", &edited), ("B.cbl", &other)]);
    assert_eq!(warm.artifacts(), fresh.artifacts());
}
