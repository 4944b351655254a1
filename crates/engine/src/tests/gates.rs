//! Each gate fires, and dedup and reduction keep their provenance.

use std::sync::Arc;

use shallflow_artifacts::validation::{Disposition, LedgerKind};
use shallflow_boundary::{Claim, Question, Summary, Tier, Verdict};

use super::model::Model;
use super::{Bench, limit_check, program};
use crate::Plugs;

fn one_rule(name: &str, rule: &str) -> String {
    program(name, "", &format!("CHECK-AMOUNT.\n    {rule}."))
}

fn with_model(model: Model) -> Bench {
    let mut bench = Bench::new(&[], model.plugs());
    bench.write(&[("A.cbl", &limit_check("A", 500))]);
    bench
}

fn findings(one: &str, other: &str) -> Vec<String> {
    let mut bench = Bench::rules();
    bench.write(&[("A.cbl", &one_rule("A", one)), ("B.cbl", &one_rule("B", other))]);
    bench.validation().gates.contradictions.findings.iter().map(|finding| finding.reason.clone()).collect()
}

#[test]
fn gate_1_fails_when_a_unit_is_not_extracted() {
    let mut bench = with_model(Model { reword: |_, _| None, ..Model::default() });
    let validation = bench.validation();
    assert_eq!((validation.gates.coverage.passed, validation.gates.coverage.coverage), (false, 0.0));
    assert_eq!(validation.units[0].reason.as_deref(), Some("it was filtered"));
    assert!(validation.ledger.iter().all(|entry| entry.disposition == Disposition::Unaccounted));
    assert!(bench.session.metadata().unwrap().failure(false).unwrap().starts_with("Gate 1"));
    assert_eq!(bench.write(&[]).extract.computed, 1, "the next run asks again");
}

#[test]
fn gate_1_fails_when_a_decision_is_skipped_in_silence() {
    let mut bench = with_model(Model { reword: |_, _| Some(Vec::new()), ..Model::default() });
    let validation = bench.validation();
    let decision = validation.ledger.iter().find(|entry| entry.kind == LedgerKind::Decision).unwrap();
    assert_eq!((decision.disposition, validation.gates.coverage.passed), (Disposition::Unaccounted, false));
}

#[test]
fn gate_1_does_not_count_unreachable_code_against_a_run() {
    let mut bench = Bench::rules();
    bench.write(&[("A.cbl", &program("A", "", "MAIN-LINE.\n    GOBACK.\nDEAD.\n    IF AGE > 1 ADD 1 TO FEE."))]);
    let validation = bench.validation();
    assert_eq!(validation.ledger.iter().filter(|entry| entry.disposition == Disposition::Unreachable).count(), 2);
    assert_eq!(validation.gates.coverage.coverage, 1.0);
}

#[test]
fn gate_2_keeps_a_refuted_claim_apart() {
    let mut bench = with_model(Model { verdict: |_| Verdict::Contradicted, ..Model::default() });
    let leaf = bench.business().remove(0);
    assert_eq!(
        (leaf.verdict, leaf.reason.as_deref()),
        (Verdict::Contradicted, Some("the model, as judge, refuses it: it reads otherwise"))
    );
    let validation = bench.validation();
    assert_eq!(
        (validation.gates.entailment.passed, &validation.gates.entailment.findings[0].requirements),
        (false, &vec![leaf.id.clone()])
    );
    assert!(validation.reduction.iter().all(|entry| !entry.sources.contains(&leaf.id)));
}

#[test]
fn a_rule_whose_claim_the_judge_refuses_is_filled_and_keeps_its_id() {
    let id = with_model(Model::default()).business().remove(0).id;
    let mut bench = with_model(Model { verdict: |_| Verdict::NotSupported, ..Model::default() });
    let [refused, filled] = &bench.business()[..] else { panic!("{:#?}", bench.business()) };
    assert_eq!((refused.verdict, refused.filled), (Verdict::NotSupported, false));
    assert_eq!((filled.verdict, filled.filled, &filled.id), (Verdict::Entailed, true, &id));
    assert_eq!(bench.session.requests().judge.computed, 1);
    let validation = bench.validation();
    assert_eq!((validation.gates.coverage.coverage, &validation.reduction[0].sources), (1.0, &vec![id]));
}

#[test]
fn a_refused_rule_is_filled_only_if_no_other_claim_stands_for_it() {
    fn twins(claims: &[Claim], verdict: Verdict) -> Option<Vec<Claim>> {
        let twin = Claim { statement: "The system shall give reason 51.".into(), verdict, ..claims[0].clone() };
        Some(vec![claims[0].clone(), twin])
    }
    let verdict = |question: &Question| match question {
        Question::Entailment { statement, .. } if statement.contains("500") => Verdict::NotSupported,
        _ => Verdict::Entailed,
    };
    let filled = |reword| {
        let leaves = with_model(Model { reword, verdict, ..Model::default() }).business();
        leaves.iter().filter(|leaf| leaf.filled).count()
    };
    assert_eq!(
        (
            filled(|_, claims| twins(&claims, Verdict::Entailed)),
            filled(|_, claims| twins(&claims, Verdict::NotSupported))
        ),
        (0, 1)
    );
}

#[test]
fn gate_2_refuses_a_claim_on_lines_that_do_not_exist() {
    let reword =
        |_: &_, claims: Vec<Claim>| Some(vec![Claim { lines: (40, 41), ..claims[0].clone() }, claims[0].clone()]);
    let mut bench = with_model(Model { reword, ..Model::default() });
    let verdicts: Vec<Verdict> = bench.business().iter().map(|leaf| leaf.verdict).collect();
    assert_eq!(verdicts, [Verdict::NotSupported, Verdict::Entailed]);
    let metadata = bench.session.metadata().unwrap();
    assert!(metadata.failure(false).is_none() && metadata.failure(true).unwrap().starts_with("Gate 2"));
}

#[test]
fn gate_3_finds_one_rule_with_two_limits() {
    let mut bench = Bench::rules();
    bench.write(&[("A.cbl", &limit_check("A", 500)), ("B.cbl", &limit_check("B", 750))]);
    let ids: Vec<_> = bench.business().into_iter().map(|leaf| leaf.id).collect();
    let validation = bench.validation();
    assert_eq!(
        validation.gates.contradictions.findings.iter().map(|finding| &finding.requirements).collect::<Vec<_>>(),
        [&ids]
    );
    assert!(validation.dedup.exact.is_empty() && validation.dedup.similar.is_empty());
    bench.write(&[("B.cbl", &limit_check("B", 500))]);
    assert!(bench.validation().gates.contradictions.passed);
}

#[test]
fn gate_3_finds_a_border_an_amount_and_a_negation_but_not_another_rule() {
    let rule = "IF AMOUNT > 500 MOVE 51 TO REASON-CODE";
    assert!(findings(rule, "IF AMOUNT >= 500 MOVE 51 TO REASON-CODE")[0].contains("limits"));
    assert!(findings(rule, "IF AMOUNT > 500 MOVE 52 TO REASON-CODE")[0].contains("numbers"));
    assert!(findings(rule, "IF AMOUNT <= 500 MOVE 51 TO REASON-CODE")[0].contains("Opposite"));
    for other in ["IF AMOUNT > 500.00 MOVE 51 TO REASON-CODE", "IF BALANCE > 750 MOVE 51 TO REASON-CODE"] {
        assert_eq!(findings(rule, other), [""; 0]);
    }
}

#[test]
fn gate_3_asks_a_judge_about_the_statements_of_one_cluster() {
    let verdict = |question: &Question| match question {
        Question::Contradiction(..) => Verdict::Contradicted,
        Question::Entailment { .. } => Verdict::Entailed,
    };
    let mut bench = Bench::new(&[], Model { verdict, ..Model::default() }.plugs_with_embedder());
    let (one, other) = (one_rule("A", "IF AMOUNT > 9 ADD 1 TO FEE"), one_rule("B", "IF AMOUNT > 9 ADD 1 TO BALANCE"));
    bench.write(&[("A.cbl", &one), ("B.cbl", &other)]);
    let validation = bench.validation();
    assert_eq!(validation.dedup.similarity, "embedding");
    assert_eq!(validation.gates.contradictions.findings[0].requirements, validation.dedup.similar[0].members);
}

#[test]
fn exact_dedup_points_to_every_leaf_and_drops_none() {
    let reword = |bundle: &shallflow_boundary::Bundle, mut claims: Vec<Claim>| {
        if &*bundle.nodes[0].file_path == "B.cbl" {
            claims[0] =
                Claim { statement: claims[0].statement.replace("shall", "MUST"), confidence: 60, ..claims[0].clone() };
        }
        Some(claims)
    };
    let mut bench = Bench::new(&[], Model { reword, ..Model::default() }.plugs());
    bench.write(&[("A.cbl", &limit_check("A", 500)), ("B.cbl", &limit_check("B", 500))]);
    let ids: Vec<_> = bench.business().into_iter().map(|leaf| leaf.id).collect();
    let group = &bench.validation().dedup.exact[0];
    assert_eq!((&group.members, &group.representative, group.confidence), (&ids, &ids[1], 1.0));
}

#[test]
fn exact_dedup_goes_by_canonical_names() {
    let rename = Arc::new(|statement: &str| statement.replace("balance", "amount"));
    let mut bench = Bench::new(&[], Plugs { rename: Some(rename), ..Plugs::rules() });
    bench.write(&[
        ("A.cbl", &one_rule("A", "IF AMOUNT > 9 ADD 1 TO FEE")),
        ("B.cbl", &one_rule("B", "IF BALANCE > 9 ADD 1 TO FEE")),
    ]);
    assert_eq!(bench.validation().dedup.exact[0].members.len(), 2);
    assert!(bench.business()[1].statement.contains("balance"));
}

#[test]
fn similar_statements_are_clustered_by_their_words() {
    let mut bench = Bench::rules();
    let one = one_rule("A", "IF AGE > 17 AND AMOUNT > 500 ADD 1 TO FEE");
    bench.write(&[("A.cbl", &one), ("B.cbl", &one_rule("B", "IF AMOUNT > 500 AND AGE > 17 ADD 1 TO FEE"))]);
    let dedup = &bench.validation().dedup;
    assert_eq!((&*dedup.similarity, dedup.exact.len(), dedup.similar[0].members.len()), ("lexical", 0, 2));
}

#[test]
fn each_tier_stands_on_the_one_below_and_only_the_last_may_assume() {
    let model = Model {
        reword: |bundle, claims| {
            let confidence = if &*bundle.nodes[0].file_path == "A.cbl" { 90 } else { 70 };
            Some(claims.into_iter().map(|claim| Claim { confidence, ..claim }).collect())
        },
        summarise: |group| {
            let sources: Vec<u32> = (0..group.statements.len() as u32).collect();
            let summary = |is_assumption| Summary {
                statement: "The system shall work.".into(),
                sources: sources.clone(),
                is_copy: false,
                is_assumption,
            };
            vec![summary(false), summary(true)]
        },
        ..Model::default()
    };
    let mut bench = Bench::new(&[], model.plugs());
    bench.write(&[("A.cbl", &limit_check("A", 500)), ("B.cbl", &limit_check("B", 500))]);
    let validation = bench.validation();
    let trace = &validation.reduction;
    let tiers: Vec<Tier> = trace.iter().map(|entry| entry.tier).collect();
    assert_eq!(tiers, [Tier::Unit, Tier::Unit, Tier::File, Tier::File, Tier::Subsystem, Tier::System, Tier::System]);
    let top: Vec<_> = trace[4..].iter().map(|entry| (entry.confidence, entry.assumption)).collect();
    assert_eq!(top, [(0.8, false), (0.8, false), (0.5, true)]);
    for (entry, source) in trace.iter().flat_map(|entry| entry.sources.iter().map(move |source| (entry, source))) {
        let is_lower = trace.iter().any(|lower| lower.id == *source && lower.tier as u8 + 1 == entry.tier as u8);
        assert!(is_lower || entry.tier == Tier::Unit && validation.requirements.iter().any(|leaf| leaf.id == *source));
    }
}
