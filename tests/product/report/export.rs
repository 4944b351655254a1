//! `shallflow export`. `tests/browser` reads the same files with other makers' tools.

use std::collections::BTreeMap;
use std::fs;

use calamine::Reader;

use super::{assert_holds, bank, id_of, leaves, refuse, succeed};
use crate::support::Project;

fn csv(project: &Project, flags: &[&str]) -> Vec<BTreeMap<String, String>> {
    let text = succeed(project, &[&["export", "out", "--format", "csv"], flags].concat());
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// The steps and the examples of a rule's first outline, with single spaces.
fn outline(project: &Project, words: &str) -> Vec<String> {
    let feature = succeed(project, &["export", "out", "--format", "gherkin"]);
    let (_, rest) = feature.split_once(&format!("Scenario Outline: {}", id_of(project, words))).unwrap();
    let lines = rest.lines().skip(1).take_while(|line| line.is_empty() || line.starts_with("      "));
    lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|line| !line.is_empty()).collect()
}

fn examples(project: &Project, words: &str) -> Vec<String> {
    outline(project, words).into_iter().filter(|line| line.starts_with('|')).skip(1).collect()
}

#[test]
fn csv_holds_every_leaf_with_the_business_rules_first() {
    let project = bank();
    let (rows, leaves) = (csv(&project, &[]), leaves(&project));
    assert_eq!(rows.len(), leaves.len());
    for leaf in &leaves {
        let row = rows.iter().find(|row| leaf["id"] == row["ID"]).unwrap();
        assert_eq!(leaf["statement"], row["Statement"]);
        assert_eq!(leaf["evidence"][0]["start_line"].to_string(), row["First line"]);
    }
    assert!(rows.is_sorted_by_key(|row| &row["Class"]));
    let business = csv(&project, &["--business-only"]);
    assert!(business.len() < rows.len() && business.iter().all(|row| row["Class"] == "business"));
}

#[test]
fn csv_guards_what_a_spreadsheet_would_run() {
    let project = bank();
    let id = id_of(&project, "code to 21");
    succeed(&project, &["review", "out", "accept", &id, "--comment", "=1+1", "--by", "@me"]);
    let rows = csv(&project, &["--status", "accepted,reworded"]);
    assert_eq!(rows.len(), 1);
    assert_eq!(
        ["ID", "Decision", "Comment", "Reviewer"].map(|column| &*rows[0][column]),
        [&id, "accepted", "'=1+1", "'@me"]
    );
}

#[test]
fn gherkin_has_examples_on_and_beside_a_limit_under_the_conditions_that_let_it_decide() {
    let project = bank();
    let id = id_of(&project, "code to 51");
    let expected = [
        "Given the withdrawal amount is greater than 0",
        "And the customer tier is none of 'G', 'P'",
        "When the withdrawal amount minus the account balance is <value>",
        &format!("Then requirement {id} <outcome>"),
        "Examples:",
        "| value | outcome |",
        "| 499.99 | does not apply |",
        "| 500.00 | does not apply |",
        "| 500.01 | applies |",
    ];
    assert_eq!(outline(&project, "code to 51"), expected);
    let otherwise = outline(&project, "subtract the withdrawal amount");
    assert_eq!(otherwise[1], expected[1]);
    assert_eq!(otherwise[6..], ["| 499.99 | applies |", "| 500.00 | applies |", "| 500.01 | does not apply |"]);
}

#[test]
fn gherkin_tests_both_ends_of_a_range_with_values_that_the_field_can_hold() {
    let expected = [
        "| 17 | applies |",
        "| 18 | does not apply |",
        "| 19 | does not apply |",
        "| 98 | does not apply |",
        "| 99 | applies |",
    ];
    assert_eq!(examples(&bank(), "code to 21"), expected);
}

#[test]
fn gherkin_tests_one_field_against_another() {
    let expected = [
        "| 0.01 less than the customer income | does not apply |",
        "| equal to the customer income | does not apply |",
        "| 0.01 more than the customer income | applies |",
    ];
    assert_eq!(examples(&bank(), "code to 22"), expected);
}

#[test]
fn gherkin_leaves_out_a_rejected_rule_and_takes_a_reviewer_s_words() {
    let project = bank();
    let [age, income] = ["code to 21", "code to 22"].map(|words| id_of(&project, words));
    succeed(&project, &["review", "out", "reject", &age]);
    succeed(&project, &["review", "out", "reword", &income, "A loan shall not exceed the income."]);
    succeed(&project, &["export", "out", "--to", "new/rules.feature"]);
    let feature = fs::read_to_string(project.root.path().join("new/rules.feature")).unwrap();
    assert!(!feature.contains(&age));
    assert_holds(&feature, &[&format!("@{income} @reworded\n    Scenario: A loan shall not exceed the income.")]);
}

#[test]
fn an_export_does_not_write_over_decisions_that_were_never_imported() {
    let project = bank();
    let export = ["export", "out", "--to", "rules.csv"];
    succeed(&project, &export);
    succeed(&project, &export);
    let sheet = format!("ID,Decision\n{},accepted\n", id_of(&project, "code to 21"));
    fs::write(project.root.path().join("rules.csv"), &sheet).unwrap();
    assert_holds(&refuse(&project, &export), &["rules.csv", "row 2", "never imported"]);
    assert_eq!(fs::read_to_string(project.root.path().join("rules.csv")).unwrap(), sheet);
    succeed(&project, &["review", "out", "import", "rules.csv"]);
    succeed(&project, &export);
}

#[test]
fn an_unknown_format_or_an_unwritable_file_is_refused() {
    let project = bank();
    assert_holds(&refuse(&project, &["export", "out", "--to", "rules.txt"]), &["--format"]);
    assert_holds(&refuse(&project, &["export", "out", "--format", "csv", "--to", "src"]), &["src"]);
}

/// A menu whose two choices each call a program, the first choice the one that is last by name.
fn menu() -> Project {
    let program = |name: &str, items: &str, code: &str| {
        format!(
            ">>SOURCE FREE\nIDENTIFICATION DIVISION.\nPROGRAM-ID. {name}.\nDATA DIVISION.\n{items}\nPROCEDURE DIVISION{code}\n"
        )
    };
    let fee = "LINKAGE SECTION.\n01 FEE PIC 99.";
    let desk = program(
        "DESK",
        "LINKAGE SECTION.\n01 CHOICE PIC X.\n88 LEND VALUE 'L'.\n88 RENEW VALUE 'R'.\n01 FEE PIC 99.",
        " USING CHOICE FEE.\nEVALUATE TRUE WHEN LEND CALL 'ZLEND' USING FEE WHEN RENEW CALL 'RENEW' USING FEE END-EVALUATE
         IF FEE > 90 MOVE 90 TO FEE END-IF GOBACK.",
    );
    let lend = program("ZLEND", fee, " USING FEE.\nIF FEE < 5 MOVE 5 TO FEE END-IF GOBACK.");
    let renew = program("RENEW", fee, " USING FEE.\nCOMPUTE FEE = FEE / 2 GOBACK.");
    let project = Project::new(&[("DESK.cbl", &desk), ("ZLEND.cbl", &lend), ("RENEW.cbl", &renew)]);
    project.extract(&[]);
    project
}

#[test]
fn rows_and_scenarios_go_by_function_unless_programs_are_asked_for() {
    let project = menu();
    let runs = |flags: &[&str], column: &str| {
        let mut cells = Vec::from_iter(
            csv(&project, &[flags, &["--business-only"]].concat()).iter().map(|row| row[column].clone()),
        );
        cells.dedup();
        cells
    };
    assert_eq!(runs(&[], "Function"), ["DESK", "DESK: Lend", "DESK: Renew"]);
    assert_eq!(runs(&[], "Program"), ["DESK", "ZLEND", "DESK", "RENEW"]);
    assert_eq!(runs(&["--by", "program"], "Program").len(), 3);
    let feature = |flags: &[&str]| succeed(&project, &[&["export", "out", "--format", "gherkin"], flags].concat());
    let (by_function, by_program) = (feature(&[]), feature(&["--by", "program"]));
    assert_holds(&by_function, &["  Rule: DESK: Lend\n    # ", "  Rule: DESK: Renew\n"]);
    assert_holds(&by_program, &["  Rule: ZLEND: "]);
    assert_eq!(by_function.matches("Scenario").count(), by_program.matches("Scenario").count());
}

#[test]
fn the_workbook_lists_the_functions_and_is_replaced_by_the_next() {
    let project = menu();
    for name in ["rules.xlsx", "rules.xlsx", "rules.feature", "rules.feature"] {
        succeed(&project, &["export", "out", "--to", name]);
    }
    let mut book = calamine::open_workbook_auto(project.root.path().join("rules.xlsx")).unwrap();
    let sheet = book.worksheet_range("Functions").unwrap();
    let lend = sheet.rows().find(|row| row[0] == "DESK: Lend").unwrap();
    assert_eq!(lend[7], "DESK, ZLEND");
    assert!(lend[10].to_string().ends_with(&id_of(&project, "fee to 5")), "{lend:?}");
}

#[test]
fn reqif_has_a_document_by_function_beside_the_one_by_program() {
    let project = menu();
    let reqif = |by| succeed(&project, &["export", "out", "--format", "reqif", "--by", by]);
    let (both, one) = (reqif("function"), reqif("program"));
    let identifiers = |text: &str| {
        let body = text.split_once("<CORE-CONTENT>").unwrap().1;
        Vec::from_iter(body.split(" IDENTIFIER=\"").skip(1).map(|rest| rest.split('"').next().unwrap().to_owned()))
    };
    let all = std::collections::BTreeSet::from_iter(identifiers(&both));
    assert_eq!(all.len(), identifiers(&both).len());
    assert!(identifiers(&one).iter().all(|identifier| all.contains(identifier)));
    assert_eq!([&both, &one].map(|text| text.matches("<SPECIFICATION ").count()), [2, 1]);
    let places = both.split("<SPEC-OBJECT-REF>").skip(1).map(|rest| rest.split('<').next().unwrap());
    assert!(places.into_iter().all(|object| all.contains(object)));
    assert_holds(&both, &["<xhtml:div>DESK: Lend</xhtml:div>"]);
}
