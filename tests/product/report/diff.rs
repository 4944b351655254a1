//! `shallflow diff`, and the changes that a re-run reports.

use std::fs;

use serde_json::{Value, json};

use super::{assert_holds, bank, edit, id_of, refuse, run, succeed};
use crate::support::{Project, stderr, stdout};

/// The bank, with a copy of its first run in `old`.
fn bank_with_baseline() -> Project {
    let project = bank();
    fs::create_dir(project.root.path().join("old")).unwrap();
    fs::copy(project.out().join("validation.json"), project.root.path().join("old/validation.json")).unwrap();
    project
}

fn diff(project: &Project) -> Value {
    serde_json::from_str(&succeed(project, &["diff", "old", "out", "--json"])).unwrap()
}

fn sizes(diff: &Value) -> [usize; 3] {
    ["added", "removed", "changed"].map(|list| diff[list].as_array().unwrap().len())
}

#[test]
fn a_changed_limit_is_one_changed_requirement_with_both_values() {
    let project = bank_with_baseline();
    let before = id_of(&project, "reject code to 21");
    edit(&project, "LOAN.cbl", "< 18", "< 25");
    let diff = diff(&project);
    assert_eq!(sizes(&diff), [0, 0, 1]);
    let change = &diff["changed"][0];
    assert_eq!(change["differences"], json!([{ "in": "statement", "old": "18", "new": "25" }]));
    assert_eq!([&change["old"]["id"], &change["new"]["id"]], [&before, &id_of(&project, "reject code to 21")]);
    assert_holds(&succeed(&project, &["diff", "old", "out"]), &["18 → 25", "0 added, 0 removed, 1 changed"]);
    assert_holds(&succeed(&project, &["diff", "old", "out", "--format", "markdown"]), &["## Changed", "18 → 25"]);
}

#[test]
fn a_changed_constant_in_a_copybook_lists_each_rule_that_it_alters() {
    let project = bank_with_baseline();
    edit(&project, "LIMITS.cpy", "500.00", "750.00");
    let diff = diff(&project);
    assert_eq!(sizes(&diff), [0, 0, 3]);
    let changed = diff["changed"].as_array().unwrap();
    assert_eq!(changed.iter().map(|change| &change["new"]["program"]).collect::<Vec<_>>(), ["LOAN", "WDRAW", "WDRAW"]);
    for change in changed {
        assert_eq!(change["differences"], json!([{ "in": "statement", "old": "500.00", "new": "750.00" }]));
    }
}

#[test]
fn a_changed_guard_is_told_once_for_the_rules_under_it() {
    let project = bank_with_baseline();
    edit(&project, "WDRAW.cbl", "NOT > 0", "NOT > 5");
    let text = succeed(&project, &["diff", "old", "out"]);
    assert_holds(&text, &["0 → 5", "A precondition of 2 rules", "3 changed (2 only in a precondition)"]);
}

#[test]
fn an_unrelated_rule_in_place_of_another_is_a_removal_and_an_addition() {
    let project = bank_with_baseline();
    let old = "IF LOAN-AMT > CUST-INCOME\n              MOVE 22 TO REJECT-CD";
    edit(&project, "LOAN.cbl", old, "IF CUST-AGE = 65\n              MOVE 'R' TO LOAN-GRADE");
    assert_eq!(sizes(&diff(&project)), [1, 1, 0]);
}

#[test]
fn moved_lines_and_a_renamed_paragraph_pass_the_guard_and_a_changed_rule_does_not() {
    let project = bank_with_baseline();
    let guard = || run(&project, &["diff", "old", "out", "--exit-code"]).status.code();
    edit(&project, "LOAN.cbl", "       1000-GRADE-LOAN.", "\n\n      * Grades.\n       1500-GRADE-LOAN.");
    assert_eq!(guard(), Some(0));
    edit(&project, "LOAN.cbl", "MOVE 22", "MOVE 23");
    assert_eq!(guard(), Some(1));
    assert_eq!(run(&project, &["diff", "old", "out"]).status.code(), Some(0));
}

#[test]
fn plumbing_is_counted_and_listed_only_on_request() {
    let project = bank_with_baseline();
    edit(&project, "WDRAW.cbl", "NOT = '00'", "NOT = '00' AND NOT = '02'");
    assert_holds(&succeed(&project, &["diff", "old", "out", "--exit-code"]), &["in plumbing"]);
    assert_eq!(run(&project, &["diff", "old", "out", "--exit-code", "--plumbing"]).status.code(), Some(1));
}

#[test]
fn each_re_run_reports_its_changes() {
    let project = bank_with_baseline();
    assert!(!project.out().join("requirements-diff.json").exists());
    let output = edit(&project, "LOAN.cbl", "< 18", "< 25");
    assert_holds(&(stdout(&output) + &stderr(&output)), &["1 changed", "18 → 25"]);
    assert_eq!(project.json("requirements-diff.json"), diff(&project));
    assert_eq!(project.artifact("requirements-diff.md"), succeed(&project, &["diff", "old", "out", "--markdown"]));
    project.extract(&[]);
    assert_eq!(sizes(&project.json("requirements-diff.json")), [0, 0, 0]);
}

#[test]
fn a_run_that_is_missing_damaged_or_newer_is_refused_by_name() {
    let project = bank_with_baseline();
    assert_holds(&refuse(&project, &["diff", "nowhere", "out"]), &["nowhere", "no such folder"]);
    assert_holds(&refuse(&project, &["diff", "src", "out"]), &["src", "no validation.json"]);
    let old = project.root.path().join("old/validation.json");
    fs::write(&old, &project.artifact("validation.json")[..200]).unwrap();
    assert_holds(&refuse(&project, &["diff", "old", "out"]), &["old/validation.json", "damaged"]);
    fs::write(&old, r#"{"format_version": 99, "requirements": 1}"#).unwrap();
    assert_holds(&refuse(&project, &["diff", "old", "out"]), &["format version 99"]);
}
