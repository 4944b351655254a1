//! Code that can never run yields no requirement.

use crate::support::{Project, business_statements};

/// The statements, and the lines of the unreachable decisions.
fn extract(picture: &str, first: &str, second: &str) -> (String, Vec<u64>) {
    let source = format!(
        "       PROGRAM-ID. RATES.
       DATA DIVISION.
       LINKAGE SECTION.
       01  HOURS PIC {picture}.
       01  RATE PIC 99.
       PROCEDURE DIVISION USING HOURS RATE.
           IF HOURS {first} MOVE 25 TO RATE
           ELSE IF HOURS {second} MOVE 77 TO RATE
           ELSE MOVE 10 TO RATE.
           GOBACK.
"
    );
    let validation = Project::new(&[("RATES.cbl", &source)]).extract(&[]);
    let dead = validation["ledger"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|entry| entry["kind"] == "decision" && entry["disposition"] == "unreachable");
    (business_statements(&validation).join("\n"), dead.map(|entry| entry["start_line"].as_u64().unwrap()).collect())
}

#[test]
fn an_arm_whose_cases_an_earlier_one_takes_is_unreachable() {
    for (picture, first, second) in [("99", ">= 40", ">= 50"), ("99", "< 40", "= 39"), ("XX", "= 'A' OR 'B'", "= 'B'")]
    {
        let (statements, dead) = extract(picture, first, second);
        assert!(!statements.contains("77") && statements.contains("rate to 10"), "{statements}");
        assert_eq!(dead, [8]);
    }
}

#[test]
fn an_arm_with_one_case_of_its_own_stays() {
    for (picture, first, second) in [("99", "> 40", ">= 40"), ("99", ">= 50", ">= 40"), ("XX", "= 1", "= 01")] {
        let (statements, dead) = extract(picture, first, second);
        assert!(statements.contains("77") && dead.is_empty(), "{statements}");
    }
}

#[test]
fn what_follows_a_loop_that_is_always_left_runs_only_if_the_loop_may_not() {
    for (repeat, runs) in [("2 TIMES", false), ("TEST AFTER UNTIL RATE > 5", false), ("RATE TIMES", true)] {
        let source = format!(
            "       PROGRAM-ID. RATES.
       DATA DIVISION.
       LINKAGE SECTION.
       01  RATE PIC 99.
       PROCEDURE DIVISION USING RATE.
           PERFORM {repeat}
               MOVE 25 TO RATE
               GOBACK
           END-PERFORM
           MOVE 77 TO RATE.
"
        );
        let statements = business_statements(&Project::new(&[("RATES.cbl", &source)]).extract(&[])).join("\n");
        assert!(statements.contains("25") && statements.contains("77") == runs, "{repeat}: {statements}");
    }
}
