//! Business functions: in `validation.json`, as chapters, and in `summary.md`.

use serde_json::{Value, json};

use super::steps::{LOAN, steps};
use super::{assert_holds, extracted, id_of, leaves, run};
use crate::support::{Project, stderr, stdout};

fn function(project: &Project, name: &str) -> Value {
    let functions = project.json("validation.json")["functions"].clone();
    functions
        .as_array()
        .unwrap()
        .iter()
        .find(|one| one["name"] == name)
        .unwrap_or_else(|| panic!("{functions:#}"))
        .clone()
}

#[test]
fn a_menu_gives_a_function_for_each_choice_across_programs() {
    let project = extracted("library");
    let (desk, lend, take_back) =
        (function(&project, "Lending desk"), function(&project, "Lend a book"), function(&project, "Take a book back"));
    assert_eq!(desk["trigger"], "Transaction DSK1");
    assert_eq!(lend["trigger"], "Transaction DSK1, when the desk option is 'L'");
    assert_eq!((&lend["part_of"], &lend["programs"]), (&desk["id"], &json!(["DESK", "LEND"])));
    assert_eq!((&lend["changes"], &take_back["changes"]), (&json!(["LOANS"]), &json!(["FINES", "LOANS"])));
    let [empty, too_many, late] = ["Enter a book number", "to 41", "to 42"].map(|words| id_of(&project, words));
    assert_eq!(lend["refusals"], json!([too_many, late]));
    assert_eq!(desk["refusals"], json!([empty, too_many, late]));
    assert_eq!(take_back["refusals"], json!([]));
    let business = leaves(&project).into_iter().filter(|leaf| leaf["class"] == "business").count();
    assert_eq!(desk["requirements"].as_array().unwrap().len(), business);
}

#[test]
fn a_chapter_has_its_refusals_in_order_and_says_where_each_is_checked() {
    let document = extracted("library").artifact("requirements.md");
    let mut rest = &*document;
    for part in [
        "### Lending desk",
        "| 1 | the book number is 0 |",
        "Check refusal 1.",
        "If the desk option is 'L', do \"Lend a book\".",
        "#### Lend a book",
        "**Changes** the loans file.",
        "| 2 | the books on loan is greater than 11 | set the result code to 41 and end the program |",
        "| 3 | the days late is greater than 30 |",
        "#### Program LEND",
        "1. Check refusals 2 and 3.",
        "#### Take a book back",
    ] {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part} in:\n{rest}")).1;
    }
}

#[test]
fn a_case_that_pays_or_only_informs_is_no_refusal() {
    let items = "05 AGE PIC 99. 05 FEE PIC 99. 05 RESULT-CODE PIC 99. 05 NOTE-MESSAGE PIC X(30).";
    let told = steps(
        items,
        "IF AGE > 64 MOVE AGE TO FEE MOVE 2 TO RESULT-CODE GOBACK END-IF
         IF AGE > 17 MOVE 'Adults pay at the desk' TO NOTE-MESSAGE END-IF
         IF AGE < 3 MOVE 5 TO FEE GOBACK END-IF
         MOVE 9 TO FEE.",
    );
    assert!(!told.contains("refusal"), "{told}");
}

#[test]
fn a_step_with_one_caller_stands_in_its_place_and_a_shared_one_once() {
    let told = steps(
        LOAN,
        "MAIN. IF AGE > 64 PERFORM SET-FEE PERFORM SET-RATE ELSE MOVE 3 TO LEVEL PERFORM SET-RATE END-IF GOBACK.
         SET-FEE. MOVE 7 TO FEE.
         SET-RATE. IF TERM > 12 MOVE 4 TO RATE END-IF.",
    );
    let expected = "1. If the age is greater than 64, set the fee to 7; do \"set rate\".
2. Otherwise, set the level to 3; do \"set rate\".

**Set rate**

1. If the term is greater than 12, set the rate to 4.";
    assert_eq!(told, expected);
}

#[test]
fn a_case_with_nothing_to_tell_still_counts_against_those_after_it() {
    let told = steps(LOAN, "IF AGE > 64 CONTINUE ELSE IF TERM > 12 MOVE 4 TO RATE ELSE MOVE 5 TO RATE. GOBACK.");
    assert_holds(
        &told,
        &["1. If the age is greater than 64, do nothing.\n2. Otherwise, if the term is greater than 12,"],
    );
    let told = steps(LOAN, "IF AGE > 64 NEXT SENTENCE ELSE MOVE 4 TO RATE. GOBACK.");
    assert_holds(&told, &["1. If the age is at most 64, set the rate to 4."]);
}

#[test]
fn what_next_sentence_skips_keeps_its_condition() {
    let told = steps(LOAN, "IF AGE > 64 MOVE 1 TO LEVEL NEXT SENTENCE END-IF MOVE 4 TO RATE. MOVE 7 TO FEE. GOBACK.");
    assert_holds(&told, &["If the age is at most 64, set the rate to 4.", ". Set the fee to 7"]);
}

#[test]
fn a_jump_over_steps_and_a_fall_into_them_are_both_told() {
    let told = steps(
        LOAN,
        "MAIN. IF AGE > 64 MOVE 1 TO LEVEL GO TO SKIP-POINT END-IF.
         SET-RATE. MOVE 4 TO RATE.
         SKIP-POINT. EXIT.
         SET-FEE. IF TERM > 2 COMPUTE FEE = RATE + 7. GOBACK.",
    );
    assert_eq!(told.matches("o on with \"set fee\".").count(), 2, "{told}");
    assert!(told.find("the rate to 4").unwrap() < told.rfind("o on with").unwrap(), "{told}");
}

fn pricer(name: &str, rate: &str) -> String {
    let items: String = (1..=24).map(|n| format!("05 AMOUNT-{n} PIC 999.\n")).collect();
    let rules: String = (1..=24)
        .map(|n| format!("IF AMOUNT-{n} > {n}0 ADD {} TO PRICE END-IF\n", if n == 12 { rate } else { "3" }))
        .collect();
    format!(
        ">>SOURCE FREE\nIDENTIFICATION DIVISION.\nPROGRAM-ID. {name}.\nDATA DIVISION.\nLINKAGE SECTION.\n01 CLAIM.\n{items}05 PRICE PIC 9(5).
         PROCEDURE DIVISION USING CLAIM.\nMAIN.\n{rules}GOBACK.\n"
    )
}

#[test]
fn an_earlier_version_is_told_as_what_differs_and_is_no_contradiction() {
    let project = Project::new(&[("PRICE24.cbl", &pricer("PRICE24", "41")), ("PRICE25.cbl", &pricer("PRICE25", "43"))]);
    let validation = project.extract(&[]);
    assert_eq!(function(&project, "PRICE24")["version_of"], function(&project, "PRICE25")["id"]);
    assert_eq!(validation["gates"]["contradictions"]["findings"], json!([]));
    let document = project.artifact("requirements.md");
    assert_eq!(document.matches("is greater than 10,").count(), 1, "{document}");
    assert_holds(
        &document,
        &[
            "As in PRICE25, from “if the amount 1 is greater than 10…” to the end of “if the amount 11 is",
            "**Rules that a later version tells**, each with its id there: PRICE24-",
            "add 41 to the price",
            "add 43 to the price",
        ],
    );
    assert!(
        leaves(&project)
            .iter()
            .all(|leaf| leaf["class"] != "business" || document.contains(leaf["id"].as_str().unwrap()))
    );

    let compared: Value =
        serde_json::from_str(&stdout(&run(&project, &["compare", "out", "price24", "PRICE25.cbl", "--json"]))).unwrap();
    assert_eq!((&compared["added"], &compared["removed"]), (&json!([]), &json!([])));
    assert_eq!(compared["changed"].as_array().unwrap().len(), 1);
    assert_eq!(compared["changed"][0]["differences"], json!([{ "in": "statement", "old": "41", "new": "43" }]));
    assert_eq!(compared["changed"][0]["old"]["program"], "PRICE24");
    assert_holds(
        &stderr(&run(&project, &["compare", "out", "PRICE2", "PRICE25"])),
        &["named PRICE2", "PRICE24 and PRICE25"],
    );
}

#[test]
fn the_summary_opens_as_the_document_does_and_stays_short_on_a_large_estate() {
    let project = extracted("library");
    let (summary, document) = (project.artifact("summary.md"), project.artifact("requirements.md"));
    let first_screen = summary.split("\n## ").next().unwrap().replace("(requirements.md#", "(#");
    assert!(document.starts_with(&first_screen), "{first_screen}");
    assert_holds(&summary, &["Its choices: Lend a book and Take a book back.", "**LOANS**: changed by"]);

    let lend = std::fs::read_to_string(project.source().join("LEND.cbl")).unwrap();
    for n in 0..300 {
        let copy = lend.replace("ID. LEND", &format!("ID. LEND{n}")).replace("'LOANS'", &format!("'LOAN{n}'"));
        project.write(
            &format!("branch{}/LEND{n}.cbl", n % 30),
            copy.replace("Lend a book", "Lend one book of a branch to one reader there"),
        );
    }
    project.extract(&["--set", "report.html=false"]);
    let summary = project.artifact("summary.md");
    assert!((500..=2_500).contains(&summary.split_whitespace().count()), "{summary}");
    assert_holds(&summary, &["more are in [the requirements](requirements.md)."]);
}

#[test]
fn a_formula_is_in_symbols_and_a_test_names_the_field_that_was_just_given_it() {
    let source = ">>SOURCE FREE\nIDENTIFICATION DIVISION.\nPROGRAM-ID. P.\nDATA DIVISION.\nWORKING-STORAGE SECTION.
        01 WS-SHARE PIC 99V99.\nLINKAGE SECTION.\n01 LOAN. 05 FEE PIC 99. 05 TERM PIC 99. 05 RATE PIC 99V99.
        PROCEDURE DIVISION USING LOAN.
        COMPUTE WS-SHARE ROUNDED = (FEE - 1) / (TERM * 3)
        IF WS-SHARE > 4 COMPUTE RATE = WS-SHARE + 1 END-IF GOBACK.\n";
    let project = Project::new(&[("P.cbl", source)]);
    project.extract(&[]);
    let told = ["the share as (fee − 1) ÷ (term × 3), rounded to 2 decimal places", "If the share is greater than 4,"];
    assert_holds(&project.artifact("requirements.md"), &told);
}

#[test]
fn a_table_has_in_its_heading_what_all_rows_open_with() {
    let told = steps(
        LOAN,
        "EVALUATE TRUE WHEN AGE < 18 MOVE 7 TO FEE WHEN AGE > 64 MOVE 3 TO FEE WHEN OTHER MOVE 9 TO FEE END-EVALUATE GOBACK.",
    );
    assert_holds(
        &told,
        &["| When the age is | The system shall set the fee to | Rule |", "| less than 18 | 7 |", "| otherwise | 9 |"],
    );
}

#[test]
fn what_refusals_share_stands_once_above_them() {
    let checks = [("AGE < 18", 51), ("TERM > 36", 52), ("FEE = 0", 53)];
    let checks = checks.map(|(test, code)| {
        format!("IF RESULT-CODE = 0 AND {test} MOVE 1 TO LEVEL MOVE {code} TO RESULT-CODE END-IF\n")
    });
    let head = ">>SOURCE FREE\nIDENTIFICATION DIVISION.\nPROGRAM-ID. P.\nDATA DIVISION.\nLINKAGE SECTION.\n01 LOAN.";
    let project = Project::new(&[(
        "P.cbl",
        &format!("{head} {LOAN} 05 RESULT-CODE PIC 99.\nPROCEDURE DIVISION USING LOAN.\n{}GOBACK.\n", checks.concat()),
    )]);
    project.extract(&[]);
    let above = "Each is checked only while the result code is 0. Each shall first set the level to 1.";
    assert_holds(
        &project.artifact("requirements.md"),
        &[above, "| 2 | the term is greater than 36 | set the result code to 52 |"],
    );
}

#[test]
fn many_comparisons_with_a_counterpart_are_one_list_and_a_long_list_of_values_stands_apart() {
    let names = ["NAME", "STREET", "TOWN", "PHONE"];
    let items: String = names.iter().map(|name| format!("05 NEW-{name} PIC X(9). 05 OLD-{name} PIC X(9). ")).collect();
    let differs = names.map(|name| format!("NEW-{name} NOT = OLD-{name}")).join(" OR ");
    let zones = (10..30).map(|n| format!("{}", 3 * n)).collect::<Vec<_>>().join(" ");
    let told = steps(
        &format!("{LOAN} {items} 05 ZONE PIC 99. 88 FAR-ZONE VALUE {zones}."),
        &format!("IF {differs} OR AGE > 9 MOVE 1 TO FEE END-IF IF NOT FAR-ZONE MOVE 2 TO RATE END-IF GOBACK."),
    );
    let list =
        "If \"new\" and \"old\" differ in any of these (name, street, town, phone), or the age is greater than 9,";
    assert_holds(
        &told,
        &[list, "If the zone is not in the list FAR-ZONE,", "**The list FAR-ZONE**: 30, 33,", "84 or 87."],
    );
}

#[test]
fn a_code_that_the_caller_passes_picks_what_the_function_changes() {
    let head = |name: &str, section: &str| {
        format!(
            ">>SOURCE FREE\nIDENTIFICATION DIVISION.\nPROGRAM-ID. {name}.\nDATA DIVISION.\n{section} SECTION.\n01 REQUEST. 05 REQUEST-KIND PIC X(4). 05 READER PIC 99.\n"
        )
    };
    let caller = |name: &str, setting: &str| {
        format!("{}PROCEDURE DIVISION.\n{setting} CALL 'KEEPER' USING REQUEST GOBACK.\n", head(name, "WORKING-STORAGE"))
    };
    let keeper = head("KEEPER", "LINKAGE")
        + "PROCEDURE DIVISION USING REQUEST.
           EVALUATE REQUEST-KIND
           WHEN 'LOAN' EXEC SQL DELETE FROM LOANS WHERE READER = :READER END-EXEC
           WHEN 'FINE' EXEC SQL DELETE FROM FINES WHERE READER = :READER END-EXEC
           END-EVALUATE GOBACK.\n";
    let (fixed, open) =
        (caller("WAIVE", "MOVE 'FINE' TO REQUEST-KIND"), caller("ASK", "MOVE 'FINE' TO REQUEST-KIND ACCEPT REQUEST"));
    let validation = Project::new(&[("KEEPER.cbl", &keeper), ("WAIVE.cbl", &fixed), ("ASK.cbl", &open)]).extract(&[]);
    let changes = |path: &str| {
        validation["functions"].as_array().unwrap().iter().find(|one| one["file_path"] == path).unwrap()["changes"]
            .clone()
    };
    assert_eq!([changes("WAIVE.cbl"), changes("ASK.cbl")], [json!(["FINES"]), json!(["LOANS", "FINES"])]);
}

#[test]
fn a_function_has_only_the_data_sets_that_its_own_jobs_give_to_a_shared_program() {
    let head = |name: &str| format!(">>SOURCE FREE\nIDENTIFICATION DIVISION.\nPROGRAM-ID. {name}.\n");
    let audit = head("AUDIT")
        + "ENVIRONMENT DIVISION. INPUT-OUTPUT SECTION. FILE-CONTROL. SELECT TRAIL-FILE ASSIGN TO TRAIL.
           DATA DIVISION. FILE SECTION. FD TRAIL-FILE. 01 TRAIL-LINE PIC X(4). LINKAGE SECTION. 01 FEE PIC 9(4).
           PROCEDURE DIVISION USING FEE. OPEN EXTEND TRAIL-FILE WRITE TRAIL-LINE FROM FEE CLOSE TRAIL-FILE GOBACK.\n";
    let project = Project::new(&[("AUDIT.cbl", &audit)]);
    // Two jobs run the first program and one the second. More than eight run the third.
    for (program, jobs) in [("LOANS", 0..2), ("CARDS", 2..3), ("FINES", 3..12)] {
        let steps = "DATA DIVISION. LINKAGE SECTION. 01 FEE PIC 9(4).
                     PROCEDURE DIVISION USING FEE. ADD 5 TO FEE CALL 'AUDIT' USING FEE GOBACK.\n";
        project.write(&format!("{program}.cbl"), head(program) + steps);
        for job in jobs {
            let text = format!("//JOB{job} JOB\n//S EXEC PGM={program}\n//TRAIL DD DSN=TRAIL.N{job},DISP=MOD\n");
            project.write(&format!("JOB{job}.jcl"), text);
        }
    }
    let validation = project.extract(&[]);
    let changes = |path: &str| {
        let mut functions = validation["functions"].as_array().unwrap().iter();
        functions.find(|function| function["file_path"] == path).unwrap()["changes"].clone()
    };
    assert_eq!(changes("LOANS.cbl"), json!(["TRAIL.N0", "TRAIL.N1"]));
    assert_eq!(changes("JOB2.jcl"), json!(["TRAIL.N2"]));
    assert_eq!(changes("FINES.cbl"), json!(["TRAIL"]));
    assert_eq!(changes("AUDIT.cbl").as_array().unwrap().len(), 12);
}

#[test]
fn a_screen_names_its_function_and_each_choice() {
    let project = extracted("library");
    let field = |row: u8, text: &str| format!("  DFHMDF POS=({row},9),LENGTH=30,INITIAL='{text}'\n");
    let fields =
        [field(1, "READER SERVICES"), field(5, "1. Forgive a fine"), field(23, "F3=Exit  F9=End all loans")].concat();
    project.write(
        "READERS.bms",
        format!("READERS  DFHMSD TYPE=MAP\nRDRMAP   DFHMDI SIZE=(24,80)\n{fields}         DFHMSD TYPE=FINAL\n"),
    );
    project.write(
        "READER.cbl",
        ">>SOURCE FREE\nIDENTIFICATION DIVISION.\nPROGRAM-ID. READER.\nDATA DIVISION.\nWORKING-STORAGE SECTION.\n01 TYPED PIC X(80).\nPROCEDURE DIVISION.
         EXEC CICS RECEIVE MAP('RDRMAP') MAPSET('READERS') INTO(TYPED) END-EXEC
         EVALUATE EIBAID
         WHEN DFHPF9 EXEC SQL DELETE FROM LOANS END-EXEC
         WHEN DFHPF2 EXEC SQL DELETE FROM ACCOUNT END-EXEC
         END-EVALUATE GOBACK.\n",
    );
    project.extract(&[]);
    assert_eq!(function(&project, "Reader services: End all loans")["changes"], json!(["LOANS"]));
    assert_eq!(
        function(&project, "Reader services: Delete from the account table")["part_of"],
        function(&project, "Reader services")["id"]
    );
}

#[test]
fn programs_on_the_same_data_are_a_subsystem_with_those_that_serve_them() {
    let project = extracted("library");
    let subsystems = |project: &Project| project.json("validation.json")["subsystems"].clone();
    let loans = |project: &Project| {
        subsystems(project).as_array().unwrap().iter().find(|one| one["name"] == "Loan data").cloned()
    };
    let lend = std::fs::read_to_string(project.source().join("LEND.cbl")).unwrap();
    project.write("elsewhere/RENEW.cbl", lend.replace("ID. LEND", "ID. RENEW"));
    project.extract(&[]);
    let before = loans(&project).unwrap_or_else(|| panic!("{}", subsystems(&project)));
    assert_holds(&before["files"].to_string(), &["LEND.cbl", "elsewhere/RENEW.cbl", "DESK.cbl"]);
    for name in ["SHELVE", "STACK"] {
        project.write(&format!("{name}.cbl"), lend.replace("ID. LEND", &format!("ID. {name}")).replace("LOAN", "BOOK"));
    }
    project.extract(&[]);
    assert_eq!(loans(&project), Some(before));
}

fn postage(name: &str, rows: &[&str]) -> String {
    let values: String = rows.iter().map(|row| format!("05 FILLER PIC X(7) VALUE '{row}'.\n")).collect();
    format!(
        ">>SOURCE FREE\nIDENTIFICATION DIVISION.\nPROGRAM-ID. {name}.\nDATA DIVISION.\nWORKING-STORAGE SECTION.\n01 POSTAGE-VALUES.\n{values}
         01 POSTAGE-TABLE REDEFINES POSTAGE-VALUES. 05 POSTAGE-ENTRY OCCURS {}. 10 ROUTE PIC XXX. 10 CHARGE PIC 99V99.
         LINKAGE SECTION.\n01 PARCEL. 05 ZONE PIC 99. 05 PRICE PIC 99V99.
         PROCEDURE DIVISION USING PARCEL.\nMOVE CHARGE (ZONE) TO PRICE GOBACK.\n",
        rows.len()
    )
}

#[test]
fn a_short_table_stands_in_its_chapter_a_long_one_after_it_and_compare_lists_their_rows() {
    let long = Vec::from_iter((10..30).map(|n| format!("R{n}0{n}0")));
    let project = Project::new(&[
        ("OLDPOST.cbl", &postage("OLDPOST", &["SEA0150", "AIR1225", "VAN0300"])),
        ("NEWPOST.cbl", &postage("NEWPOST", &["B|K0100", "SEA0150", "AIR1250"])),
        ("FARPOST.cbl", &postage("FARPOST", &Vec::from_iter(long.iter().map(String::as_str)))),
    ]);
    project.extract(&[]);
    let document = project.artifact("requirements.md");
    let (chapters, after) = document.split_once("## Long tables").unwrap();
    assert_holds(
        chapters,
        &[
            "| Row | Route | Charge |",
            "| 2 | AIR | 12.25 |",
            "| 1 | B&#124;K | 1.00 |",
            "[postage table](#postage-table-farpostcbl-line-7)",
        ],
    );
    assert_holds(after, &["### Postage table (FARPOST.cbl, line 7)", "| 20 | R29 | 2.90 |"]);

    let compared = stdout(&run(&project, &["compare", "out", "OLDPOST", "NEWPOST"]));
    let rows = "row 1: no row → B|K, 1.00\n    row 3: AIR, 12.25 → AIR, 12.50\n    row 3: VAN, 3.00 → no row\n";
    assert_holds(&compared, &[rows, "differences in 1 table."]);
}

#[test]
fn a_case_for_a_missing_row_stands_in_its_place_and_a_retry_adds_no_fall() {
    let told = steps(
        &format!("{LOAN} 05 RESULT-CODE PIC X. 05 DONE-FLAG PIC X."),
        "MAIN SECTION. PERFORM LOOK-UP-FEE PERFORM RAISE-RATE GOBACK.
         LOOK-UP-FEE SECTION.
             EXEC SQL SELECT FEE INTO :FEE FROM FEES WHERE AGE = :AGE END-EXEC
             IF SQLCODE NOT = 0
                 MOVE 'N' TO DONE-FLAG
                 IF SQLCODE = 100 MOVE '1' TO RESULT-CODE END-IF
             END-IF
             IF FEE > 5 MOVE 5 TO FEE END-IF.
         RAISE-RATE SECTION.
             EXEC SQL UPDATE RATES SET RATE = :RATE END-EXEC
             IF SQLCODE < 0 GO TO LOOK-UP-FEE END-IF.",
    );
    let at = |words: &str| told.to_lowercase().find(words).unwrap_or_else(|| panic!("no {words} in:\n{told}"));
    assert!(
        at("from the fees table") < at("done flag to 'n'") && at("done flag to 'n'") < at("fee is greater than 5"),
        "{told}"
    );
    assert!(!told.contains("o on with"), "{told}");
}

#[test]
fn a_routine_takes_the_parameters_that_it_reads_first_and_gives_those_that_it_sets() {
    let project = Project::new(&[("PRICE24.cbl", &pricer("PRICE24", "41"))]);
    project.extract(&[]);
    assert_holds(&project.artifact("requirements.md"), &["**Takes** amount 1 to 24 and price.\n**Gives** price."]);
}

#[test]
fn next_sentence_leaves_one_loop_and_what_it_skips_after_the_loop_keeps_its_condition() {
    let body = "PERFORM UNTIL TERM > 12 IF AGE > TERM NEXT SENTENCE END-IF ADD 1 TO TERM IF FEE > 3 ADD 2 TO RATE END-IF END-PERFORM";
    for after in ["", "MOVE 9 TO LEVEL"] {
        let told = steps(LOAN, &format!("{body} {after}. GOBACK."));
        assert_eq!(told.matches("Repeatedly").count(), 1, "{told}");
        assert_holds(
            &told,
            &["the age is greater than the term, leave every loop at hand for good", "add 2 to the rate"],
        );
    }
}

#[test]
fn a_chapter_names_its_data_sets_and_their_layouts_follow() {
    let project = Project::new(&[]);
    let estate = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/estate");
    for file in ignore::Walk::new(&estate).map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()) {
        project.write(file.strip_prefix(&estate).unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
    }
    project.extract(&[]);
    assert_eq!(function(&project, "Account inquiry")["reads"], json!(["BANK.SAVINGS.ACCOUNTS", "CUSTOMER"]));
    let document = project.artifact("requirements.md");
    assert_holds(
        &document,
        &["the account file (BANK.SAVINGS.ACCOUNTS)", "## Record layouts", "| 0 | 8 | ACCT-NO | 9(8) |"],
    );
}

#[test]
fn a_step_says_that_it_clears_a_flag_which_an_earlier_step_may_have_set() {
    let source = format!(
        ">>SOURCE FREE\nIDENTIFICATION DIVISION.\nPROGRAM-ID. P.\nDATA DIVISION.\nWORKING-STORAGE SECTION.\n01 WS-FOUND PIC X.
         LINKAGE SECTION.\n01 LOAN. {LOAN}\nPROCEDURE DIVISION USING LOAN.
         MAIN. IF AGE > 64 MOVE 'Y' TO WS-FOUND END-IF IF LEVEL > 1 PERFORM FIND-RATE END-IF GOBACK.
         FIND-RATE. MOVE 'N' TO WS-FOUND MOVE 3 TO RATE
             PERFORM UNTIL WS-FOUND = 'Y' ADD 1 TO RATE IF RATE > TERM MOVE 'Y' TO WS-FOUND END-IF END-PERFORM.\n"
    );
    let project = Project::new(&[("P.cbl", &source)]);
    project.extract(&[]);
    assert_holds(&project.artifact("requirements.md"), &["Set found = 'N'"]);
}

#[test]
fn an_early_version_points_to_the_one_that_tells_its_steps_in_full() {
    let versions = [("PRICE23", "39"), ("PRICE24", "41"), ("PRICE25", "43")];
    let project = Project::new(&[]);
    versions.iter().for_each(|(name, rate)| project.write(&format!("{name}.cbl"), pricer(name, rate)));
    project.extract(&[]);
    let document = project.artifact("requirements.md");
    assert_eq!(["As in PRICE25", "As in PRICE24"].map(|words| document.matches(words).count()), [4, 0], "{document}");
}
