//! Several reviewers, old sheets and edited rules: no decision is lost, and none is shown wrongly.

use std::fs;

use serde_json::{Value, json};

use super::{assert_holds, bank, edit, extracted, id_of, leaves, run, succeed};
use crate::support::{Project, stderr};

fn standings(project: &Project) -> Value {
    serde_json::from_str::<Value>(&succeed(project, &["review", "out", "list", "--json"])).unwrap()["reviews"].take()
}

fn export(project: &Project, flags: &[&str]) -> String {
    succeed(project, &[&["export", "out", "--format", "csv"], flags].concat())
}

/// A sheet with some cells changed, each by the id of its row and the heading of its column.
fn filled(sheet: &str, cells: &[(&str, &str, &str)]) -> Vec<u8> {
    let mut reader = csv::Reader::from_reader(sheet.as_bytes());
    let (headings, mut writer) = (reader.headers().unwrap().clone(), csv::Writer::from_writer(Vec::new()));
    writer.write_record(&headings).unwrap();
    for row in reader.records().map(Result::unwrap) {
        let changed =
            |heading| cells.iter().find(|(id, column, _)| *id == &row[0] && *column == heading).map(|cell| cell.2);
        writer.write_record(headings.iter().zip(&row).map(|(heading, cell)| changed(heading).unwrap_or(cell))).unwrap();
    }
    writer.into_inner().unwrap()
}

/// Its warnings.
fn import(project: &Project, sheet: &[u8], by: &str) -> String {
    fs::write(project.root.path().join("sheet.csv"), sheet).unwrap();
    let output = run(project, &["review", "out", "import", "sheet.csv", "--by", by]);
    assert!(output.status.success(), "{}", stderr(&output));
    stderr(&output)
}

#[test]
fn two_reviewers_are_both_recorded_and_their_dispute_lasts_until_it_is_settled() {
    let project = bank();
    let ([age, income], sheet) =
        (["code to 21", "code to 22"].map(|words| id_of(&project, words)), export(&project, &[]));
    let ann = filled(&sheet, &[(&age, "Decision", "accepted"), (&income, "Decision", "rejected")]);
    import(&project, &ann, "Ann");
    import(&project, &filled(&sheet, &[(&age, "Decision", "accepted"), (&income, "Decision", "accepted")]), "Bob");
    import(&project, &ann, "Ann");
    let found = standings(&project);
    assert_eq!([&found[&age]["status"], &found[&income]["status"]], ["accepted", "disputed"]);
    assert_eq!(found[&age]["reviewers"], json!(["Ann", "Bob"]));
    assert_eq!(found[&income]["history"].as_array().unwrap().len(), 2);
    assert!(!export(&project, &["--status", "accepted"]).contains(&income));

    let disputed = export(&project, &["--status", "disputed"]);
    let reqif = succeed(&project, &["export", "out", "--format", "reqif", "--status", "disputed"]);
    for value in reqif.split("<ENUM-VALUE-REF>").skip(1) {
        assert_holds(&reqif, &[&format!("IDENTIFIER=\"{}\"", &value[..value.find('<').unwrap()])]);
    }
    assert_holds(&disputed, &["rejected by Ann\naccepted by Bob"]);
    import(&project, disputed.as_bytes(), "Cy");
    assert_eq!(standings(&project)[&income]["status"], "disputed");
    import(&project, &filled(&disputed, &[(&income, "Decision", "accepted")]), "Cy");
    let settled = &standings(&project)[&income];
    assert_eq!([&settled["status"], &settled["reviewers"][0]], ["accepted", "Cy"]);
}

#[test]
fn a_filled_sheet_imported_again_undoes_no_later_work() {
    let project = bank();
    let id = id_of(&project, "code to 21");
    let sheet = filled(&export(&project, &[]), &[(&id, "Decision", "accepted"), (&id, "Comment", "Fine")]);
    import(&project, &sheet, "Ann");
    for (verb, by) in [("reject", "Bob"), ("reopen", "Ann")] {
        succeed(&project, &["review", "out", verb, &id, "--by", by]);
        let log = project.artifact("review.jsonl");
        import(&project, &sheet, "Ann");
        assert_eq!(project.artifact("review.jsonl"), log);
    }
    import(&project, &filled(&export(&project, &[]), &[(&id, "Decision", "accepted")]), "Ann");
    assert_eq!(standings(&project)[&id]["status"], "accepted");
}

#[test]
fn a_change_beside_a_prefilled_name_is_not_put_down_to_that_name() {
    let project = bank();
    let [age, income] = ["code to 21", "code to 22"].map(|words| id_of(&project, words));
    succeed(&project, &["review", "out", "accept", &age, &income, "--by", "Ann"]);
    let sheet = filled(&export(&project, &[]), &[(&age, "Decision", "rejected"), (&income, "Reviewer", "Bob")]);
    assert_holds(&import(&project, &sheet, "Bob"), &["the export put Ann there"]);
    let found = standings(&project);
    assert_eq!([&found[&age]["status"], &found[&age]["reviewers"]], [&json!("rejected"), &json!(["Bob"])]);
    assert_eq!(found[&income]["history"][1]["by"], "Bob");
}

#[test]
fn a_sheet_from_before_an_edit_is_recorded_and_the_changed_rule_needs_another_look() {
    let project = bank();
    let [age, limit] = ["code to 21", "code to 51"].map(|words| id_of(&project, words));
    let sheet = filled(&export(&project, &[]), &[(&age, "Decision", "accepted"), (&limit, "Decision", "accepted")]);
    edit(&project, "LIMITS.cpy", "500.00", "750.00");
    assert_holds(&import(&project, &sheet, "Ann"), &[&limit, "needs another look"]);
    let (found, log) = (standings(&project), project.artifact("review.jsonl"));
    assert_eq!(
        [&found[&age]["status"], &found[id_of(&project, "code to 51")]["status"]],
        ["accepted", "needs_another_look"]
    );
    import(&project, &sheet, "Ann");
    assert_eq!(project.artifact("review.jsonl"), log);
}

#[test]
fn a_rule_that_needs_another_look_can_be_accepted_again_in_a_sheet() {
    let project = bank();
    let id = id_of(&project, "code to 51");
    succeed(&project, &["review", "out", "accept", &id, "--by", "Ann"]);
    edit(&project, "WDRAW.cbl", "NOT > 0", "NOT > 5");
    let id = id_of(&project, "code to 51");
    import(&project, &filled(&export(&project, &[]), &[(&id, "Decision", "accepted")]), "Ann");
    assert_eq!(standings(&project)[&id]["status"], "accepted");
}

#[test]
fn decisions_on_rules_that_are_gone_can_be_exported() {
    let project = bank();
    let id = id_of(&project, "to 0.75");
    succeed(&project, &["review", "out", "accept", &id, "--by", "Ann"]);
    edit(&project, "WDRAW.cbl", "WHEN 100 THRU 999.99   MOVE 0.75 TO WDR-QZX-FEE", "*> no row");
    assert_holds(&export(&project, &["--status", "gone"]), &[&id, "to 0.75", "\"gone\"", "\"Ann\""]);
    assert!(!export(&project, &[]).contains(&id));
}

#[test]
fn a_function_is_signed_as_a_whole() {
    let project = extracted("library");
    let functions = project.json("validation.json")["functions"].take();
    let lend = functions.as_array().unwrap().iter().find(|one| one["name"] == "Lend a book").unwrap();
    succeed(&project, &["review", "out", "accept", lend["id"].as_str().unwrap()]);
    let (found, rules) = (standings(&project), lend["requirements"].as_array().unwrap());
    assert!(rules.len() > 3 && rules.iter().all(|id| found[id.as_str().unwrap()]["status"] == "accepted"));
    assert_eq!(found.as_object().unwrap().len(), rules.len());
}

/// `SIGN_OFF_EDITS` asks for more edits.
#[test]
fn a_rule_among_similar_ones_keeps_its_decision_through_any_edit_of_its_values() {
    let source = |rows: &[(u32, u32)], is_ladder: bool| {
        let row = |(limit, fee): &(u32, u32)| match is_ladder {
            true => format!("WHEN AMOUNT < {limit} MOVE {fee} TO FEE\n"),
            false => format!("IF AMOUNT > {limit} ADD {fee} TO FEE END-IF\n"),
        };
        let (start, end) = if is_ladder { ("EVALUATE TRUE", "END-EVALUATE") } else { ("", "") };
        format!(
            ">>SOURCE FREE\nPROGRAM-ID. P.\nDATA DIVISION.\nLINKAGE SECTION.\n01 SALE. 05 AMOUNT PIC 999. 05 FEE PIC 999.
             PROCEDURE DIVISION USING SALE. {start}\n{}{end} GOBACK.\n",
            String::from_iter(rows.iter().map(row))
        )
    };
    let mut random = fastrand::Rng::with_seed(21);
    for _ in 0..std::env::var("SIGN_OFF_EDITS").map_or(12, |count| count.parse().unwrap()) {
        let mut rows = Vec::from_iter((1..=5).map(|row| (100 * row, random.u32(1..4))));
        let (at, is_ladder) = (random.usize(..rows.len()), random.bool());
        let project = Project::new(&[("P.cbl", &source(&rows, is_ladder))]);
        let id = || {
            project.extract(&["--set", "report.html=false"]);
            let on_its_line = |leaf: &Value| leaf["class"] == "business" && leaf["evidence"][0]["end_line"] == 7 + at;
            leaves(&project).into_iter().find(on_its_line).unwrap()["id"].as_str().unwrap().to_owned()
        };
        succeed(&project, &["review", "out", "accept", &id()]);
        if random.u8(..4) == 0 {
            rows[at].0 += 7
        } else {
            rows[at].1 = rows[at].1 % 3 + 1
        }
        project.write("P.cbl", source(&rows, is_ladder));
        let id = id();
        assert_eq!(standings(&project)[&id]["status"], "needs_another_look", "row {at} of {rows:?}");
    }
}
