//! A decision rests on what its rule means, not on its sentence.

use std::fs;

use serde_json::Value;

use super::{assert_holds, edit, leaves, succeed};
use crate::support::Project;

/// A program whose business rules are all accepted.
fn accepted(zones: u32) -> Project {
    let values: String = (0..zones).map(|at| format!("{}\n", 5000 + 2 * at)).collect();
    let source = format!(
        ">>SOURCE FREE\nPROGRAM-ID. P.\nDATA DIVISION.\nWORKING-STORAGE SECTION.\n01 KTO-ZONE PIC 9(4).
         88 REMOTE VALUE {values}.\n01 KTO-FEE PIC 99.\n01 PARCELS PIC 9(4).\nPROCEDURE DIVISION.
         MAIN. IF REMOTE PERFORM CHARGE-KTO. GOBACK.
         CHARGE-KTO. IF PARCELS > 3 ADD 19 TO KTO-FEE.\n"
    );
    let project = Project::new(&[("P.cbl", &source)]);
    project.extract(&[]);
    for leaf in leaves(&project).iter().filter(|leaf| leaf["class"] == "business") {
        succeed(&project, &["review", "out", "accept", leaf["id"].as_str().unwrap()]);
    }
    project
}

fn statuses(project: &Project) -> Vec<String> {
    let list: Value = serde_json::from_str(&succeed(project, &["review", "out", "list", "--json"])).unwrap();
    let reviews = list["reviews"].as_object().unwrap().values();
    let mut found: Vec<String> = reviews.map(|review| review["status"].as_str().unwrap().to_owned()).collect();
    found.sort();
    found
}

#[test]
fn a_new_glossary_leaves_decisions_standing() {
    let project = accepted(3);
    let glossary = project.root.path().join("terms.csv");
    fs::write(&glossary, "KTO,delivery\n").unwrap();
    project.extract(&["--set", &format!("wording.glossary={}", glossary.display())]);
    assert_holds(&project.artifact("validation.json"), &["charge the delivery", "the delivery fee"]);
    assert_eq!(statuses(&project), ["accepted", "accepted"]);
}

#[test]
fn one_value_of_a_long_list_needs_another_look_and_shows_in_the_diff() {
    for zones in [50, 1200] {
        let project = accepted(zones);
        edit(&project, "P.cbl", "5090", "5091");
        assert_eq!(statuses(&project), ["needs_another_look", "needs_another_look"]);
        let diff = project.json("requirements-diff.json");
        let changed = diff["changed"].as_array().unwrap().iter();
        let differences: Vec<_> =
            changed.map(|it| [&it["differences"][0]["old"], &it["differences"][0]["new"]]).collect();
        assert_eq!(differences, [["5090", "5091"]; 2]);
    }
}

#[test]
fn one_value_of_a_table_needs_another_look_and_shows_in_the_diff() {
    let source = |sea: &str| {
        format!(
            ">>SOURCE FREE\nPROGRAM-ID. P.\nDATA DIVISION.\nWORKING-STORAGE SECTION.
             01 RATES PIC X(14) VALUE 'SEA{sea}AIR1225'.
             01 POSTAGE REDEFINES RATES. 05 POSTAGE-ROW OCCURS 2. 10 ROUTE PIC XXX. 10 CHARGE PIC 99V99.
             LINKAGE SECTION.\n01 PARCEL. 05 ZONE PIC 9. 05 PRICE PIC 99V99.
             PROCEDURE DIVISION USING PARCEL. MOVE CHARGE (ZONE) TO PRICE GOBACK.\n"
        )
    };
    let project = Project::new(&[("P.cbl", &source("0150"))]);
    project.extract(&[]);
    succeed(&project, &["review", "out", "accept", leaves(&project)[0]["id"].as_str().unwrap()]);
    fs::copy(project.out().join("validation.json"), project.root.path().join("before.json")).unwrap();
    edit(&project, "P.cbl", "0150", "0175");
    assert_eq!(statuses(&project), ["needs_another_look"]);
    assert_holds(&succeed(&project, &["diff", "before.json", "out"]), &["1.50 → 1.75"]);
    assert_holds(&project.artifact("requirements-diff.md"), &["1.50", "1.75"]);
}

#[test]
fn a_total_of_another_size_needs_another_look_though_it_reads_the_same() {
    let project = accepted(3);
    edit(&project, "P.cbl", "KTO-FEE PIC 99", "KTO-FEE PIC 999");
    assert_eq!(statuses(&project), ["accepted", "needs_another_look"]);
}

#[test]
fn a_decision_that_holds_no_meaning_stands_on_its_id() {
    let project = accepted(3);
    let as_released = |line: &str| {
        let mut entry: Value = serde_json::from_str(line).unwrap();
        if entry.as_object_mut().unwrap().remove("meaning").is_some() {
            entry["statement"] = "The system shall do it in other words.".into();
        }
        entry.to_string() + "\n"
    };
    let log: String = project.artifact("review.jsonl").lines().map(as_released).collect();
    assert_holds(&log, &["in other words"]);
    fs::write(project.out().join("review.jsonl"), log).unwrap();
    assert_eq!(statuses(&project), ["accepted", "accepted"]);
}
