//! `shallflow review`.

use std::fs;
use std::process::Command;

use serde_json::Value;

use super::{assert_holds, bank, edit, fixture, id_of, refuse, succeed};
use crate::support::Project;

fn review(project: &Project, arguments: &[&str]) -> String {
    succeed(project, &[&["review", "out"], arguments].concat())
}

fn standings(project: &Project) -> Value {
    serde_json::from_str::<Value>(&review(project, &["list", "--json"])).unwrap()["reviews"].take()
}

fn import(project: &Project, bytes: impl AsRef<[u8]>) -> String {
    fs::write(project.root.path().join("sheet.csv"), bytes).unwrap();
    review(project, &["import", "sheet.csv"])
}

#[test]
fn decisions_survive_re_runs_that_never_write_their_file() {
    let project = bank();
    let [age, income, grade] = ["code to 21", "code to 22", "loan grade"].map(|words| id_of(&project, words));
    review(&project, &["accept", &age, "--by", "Ada"]);
    review(&project, &["reject", &income[..income.len() - 3], "--comment", "Dropped in 2019"]);
    review(&project, &["reword", &grade, "Small loans shall be graded S."]);
    review(&project, &["comment", &age, "Checked with legal"]);
    let log = project.artifact("review.jsonl");
    edit(&project, "LOAN.cbl", "      * Decides", "\n\n      * Decides");
    assert_eq!(project.artifact("review.jsonl"), log);
    let found = standings(&project);
    assert_eq!([&age, &income, &grade].map(|id| &found[id]["status"]), ["accepted", "rejected", "reworded"]);
    assert_holds(&review(&project, &[]), &["accepted by Ada", "Dropped in 2019", "graded S.", "Checked with legal"]);
}

#[test]
fn a_changed_rule_needs_another_look_until_it_is_decided_again() {
    let project = bank();
    review(&project, &["accept", &id_of(&project, "code to 51"), "-m", "First"]);
    edit(&project, "LIMITS.cpy", "500.00", "750.00");
    let id = id_of(&project, "code to 51");
    assert_eq!(standings(&project)[&id]["status"], "needs_another_look");
    assert_holds(
        &review(&project, &["list", "--status", "needs-another-look"]),
        &["was: ", "500.00", "now: ", "750.00"],
    );
    review(&project, &["accept", &id]);
    let found = standings(&project);
    assert_eq!(found.as_object().unwrap().len(), 1);
    assert_eq!(found[&id]["status"], "accepted");
    assert_eq!(found[&id]["history"][0]["comment"], "First");
}

#[test]
fn a_changed_precondition_needs_another_look_too() {
    let project = bank();
    review(&project, &["accept", &id_of(&project, "code to 51")]);
    edit(&project, "WDRAW.cbl", "NOT > 0", "NOT > 5");
    assert_eq!(standings(&project)[id_of(&project, "code to 51")]["status"], "needs_another_look");
}

#[test]
fn the_decision_on_a_rule_that_goes_is_kept_and_not_passed_to_its_neighbour() {
    let project = bank();
    let id = id_of(&project, "to 0.75");
    review(&project, &["accept", &id]);
    let row = "WHEN 100 THRU 999.99   MOVE 0.75 TO WDR-QZX-FEE";
    edit(&project, "WDRAW.cbl", row, "*> no row");
    let found = standings(&project);
    assert_eq!((found.as_object().unwrap().len(), &found[&id]["status"]), (1, &"gone".into()));
    edit(&project, "WDRAW.cbl", "*> no row", row);
    assert_eq!(standings(&project)[&id]["status"], "accepted");
}

#[test]
fn a_sheet_as_people_save_it_imports_like_a_clean_one() {
    let project = bank();
    let [age, income] = ["code to 21", "code to 22"].map(|words| id_of(&project, words));
    let clean = format!("ID,Decision,Comment\n{age},accepted,\"Très bien; oui\"\n{income},rejected,\n");
    let untidy = format!(
        "Review of March;;\r\n;;\r\ncomment;DECISION;Id\r\n\"Très bien; oui\";Accepted ; {age}\r\n\r\n;;\r\n;reject;{income}\r\n"
    );
    let tabs = untidy.replace("; oui", "\0").replace(';', "\t").replace('\0', "; oui");
    let saved: [Vec<u8>; 4] = [
        clean.into_bytes(),
        format!("\u{FEFF}sep=;\r\n{untidy}").into_bytes(),
        encoding_rs::WINDOWS_1252.encode(&untidy).0.into_owned(),
        format!("\u{FEFF}{tabs}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for bytes in saved {
        assert_holds(&import(&project, &bytes), &["2 new decisions"]);
        let found = standings(&project);
        assert_eq!([&found[&age]["status"], &found[&income]["status"]], ["accepted", "rejected"]);
        assert_eq!(found[&age]["history"][0]["comment"], "Très bien; oui");
        assert_holds(&import(&project, &bytes), &["0 new decisions"]);
        fs::remove_file(project.out().join("review.jsonl")).unwrap();
    }
}

#[test]
fn faults_are_reported_with_their_rows_and_nothing_is_half_imported() {
    let project = bank();
    let [age, income] = ["code to 21", "code to 22"].map(|words| id_of(&project, words));
    let sheet =
        format!("Title\n\nID,Decision\n{age},accepted\n\nLOAN-0000,accepted\n{income},perhaps\n{age},rejected\n");
    fs::write(project.root.path().join("sheet.csv"), sheet).unwrap();
    let faults = ["row 6: no requirement has the id LOAN-0000", "row 7: \"perhaps\"", "row 8: row 4 says otherwise"];
    assert_holds(&refuse(&project, &["review", "out", "import", "sheet.csv"]), &faults);
    assert_holds(&refuse(&project, &["review", "out", "accept", &age, "LOAN-0000"]), &["LOAN-0000"]);
    assert_holds(&refuse(&project, &["review", "out", "accept", "LOAN"]), &["several ids"]);
    assert_holds(&refuse(&project, &["review", "out", "import", "src/LOAN.cbl"]), &["no row has the headings"]);
    assert!(!project.out().join("review.jsonl").exists());
}

#[test]
fn an_untouched_row_of_an_old_sheet_does_not_undo_a_later_decision() {
    let project = bank();
    let id = id_of(&project, "code to 21");
    review(&project, &["accept", &id, "-m", "=1+1"]);
    let sheet = succeed(&project, &["export", "out", "--format", "csv"]);
    review(&project, &["reject", &id]);
    assert_holds(&import(&project, sheet), &["0 new decisions"]);
    assert_eq!(standings(&project)[&id]["status"], "rejected");
}

#[test]
fn the_decisions_of_two_branches_merge_in_git() {
    let project = bank();
    let git = |arguments: &[&str]| {
        let mut command = Command::new("git");
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).current_dir(project.out());
        let output =
            command.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(arguments).output();
        assert!(output.as_ref().unwrap().status.success(), "{output:?}");
    };
    let [age, income] = ["code to 21", "code to 22"].map(|words| id_of(&project, words));
    review(&project, &["comment", &age, "To do"]);
    git(&["init", "-b", "first"]);
    git(&["add", "review.jsonl", ".gitattributes"]);
    git(&["commit", "-m", "Start"]);
    git(&["branch", "second"]);
    review(&project, &["accept", &age, &income]);
    git(&["commit", "-am", "Accept"]);
    git(&["checkout", "second"]);
    review(&project, &["reject", &age]);
    git(&["commit", "-am", "Reject"]);
    git(&["merge", "first", "--no-edit"]);
    let found = standings(&project);
    assert_eq!([&found[&age]["status"], &found[&income]["status"]], ["rejected", "accepted"]);
    assert_eq!(found[&age]["history"].as_array().unwrap().len(), 3);
}

#[test]
fn reviewers_at_the_same_moment_lose_nothing() {
    let project = bank();
    let id = id_of(&project, "code to 21");
    std::thread::scope(|scope| {
        for remark in ["a", "b", "c", "d", "e", "f"] {
            scope.spawn(|| review(&project, &["comment", &id, remark]));
        }
    });
    assert_eq!(standings(&project)[&id]["history"].as_array().unwrap().len(), 6);
}

#[test]
fn a_damaged_or_newer_log_is_left_as_it_is_and_stops_no_run() {
    let project = bank();
    let id = id_of(&project, "code to 21");
    let newer = "{\"format\":\"shallflow-review\",\"format_version\":9}\n";
    for (log, cause) in [("{\"id\": \"LOAN\n", "line 1"), (newer, "format version 9")] {
        fs::write(project.out().join("review.jsonl"), log).unwrap();
        assert_holds(&refuse(&project, &["review", "out", "accept", &id]), &["review.jsonl", cause]);
        project.extract(&[]);
        assert_eq!(project.artifact("review.jsonl"), log);
        assert_holds(&project.artifact("report/reviews.js"), &[cause]);
    }
}

#[test]
fn a_log_of_format_1_still_opens() {
    let project = bank();
    fs::copy(fixture("review-1.jsonl"), project.out().join("review.jsonl")).unwrap();
    assert_holds(&review(&project, &[]), &["1 needs another look, 1 gone."]);
}
