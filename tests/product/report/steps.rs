//! How a chapter words its steps, and which plumbing stands among them.

use super::{assert_holds, leaves};
use crate::support::Project;

pub const LOAN: &str = "05 AGE PIC 99. 05 TERM PIC 99. 05 FEE PIC 99. 05 RATE PIC 99. 05 LEVEL PIC 99.";

/// The steps of a free-format program, without ids and lines.
pub fn steps(items: &str, statements: &str) -> String {
    steps_with("", items, statements)
}

pub fn steps_with(working: &str, items: &str, statements: &str) -> String {
    let head = ">>SOURCE FREE\nIDENTIFICATION DIVISION.\nPROGRAM-ID. P.\nDATA DIVISION.\nWORKING-STORAGE SECTION.";
    let source = format!(
        "{head}\n{working}\nLINKAGE SECTION.\n01 LOAN.\n{items}\nPROCEDURE DIVISION USING LOAN.\n{statements}\n"
    );
    steps_of(&Project::new(&[("P.cbl", &source)]))
}

pub fn steps_of(project: &Project) -> String {
    project.extract(&[]);
    let document = project.artifact("requirements.md");
    for leaf in leaves(project) {
        let times = document.matches(leaf["id"].as_str().unwrap()).count();
        assert_eq!(times, usize::from(leaf["class"] == "business"), "{leaf}\n{document}");
    }
    let chapter = document.split_once("The system shall:\n\n").unwrap().1.split("\n\n## ").next().unwrap();
    regex::Regex::new(r" P-[0-9a-f]{16}( \[[^\]]*\])?").unwrap().replace_all(chapter, "").into_owned()
}

pub fn assert_in_order(told: &str, parts: &[&str]) {
    let mut rest = told;
    for part in parts {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part} in its place in:\n{told}")).1;
    }
}

#[test]
fn numbered_rows_are_told_once_unless_one_differs_in_more_than_its_number() {
    let items: String = (1..=6).map(|n| format!("05 BOOK-{n} PIC 99. ")).collect();
    let cases: String =
        (1..=6).map(|n| format!("WHEN {n} MOVE {} TO BOOK-{n}\n", if n == 6 { "AGE" } else { "FEE" })).collect();
    let told = steps(&format!("{LOAN} {items}"), &format!("EVALUATE LEVEL {cases} END-EVALUATE GOBACK."));
    let first = "For the first ‹n› from 1 to 5 for which the level is ‹n›, set the book ‹n› to the fee.";
    assert_holds(&told, &[first, "Otherwise, if the level is 6, set the book 6 to the age"]);
}

#[test]
fn a_number_counts_up_inside_a_name_and_over_several_steps_and_a_constant_stays() {
    let items: String = (1..=4).map(|n| format!("05 QZ{n} PIC 99. 05 TAG-{n} PIC XX. ")).collect();
    let round = |n| format!("IF QZ{n} > 1 ADD 1 TO FEE END-IF IF TAG-{n} = '0{n}' ADD 2 TO RATE END-IF\n");
    let told = steps(&format!("{LOAN} {items}"), &format!("{} GOBACK.", String::from_iter((1..=4).map(round))));
    let expected = "1. For each ‹n› from 01 to 04:
   - If the QZ‹n› is greater than 1, add 1 to the fee.
   - If the tag ‹n› is '‹n›', add 2 to the rate.";
    assert_eq!(told.replace("TAG", "tag"), expected);
}

#[test]
fn a_decision_on_one_field_names_it_once_and_joins_the_values_that_do_the_same() {
    let told = steps(
        LOAN,
        "EVALUATE LEVEL WHEN 1 MOVE 7 TO FEE WHEN 5 MOVE 7 TO FEE
         WHEN 2 IF AGE > 64 MOVE 3 TO FEE END-IF WHEN OTHER MOVE 9 TO RATE END-EVALUATE GOBACK.",
    );
    let expected = "1. Depending on the level:
   - If 1 or 5, set the fee to 7.
   - If 2";
    assert_in_order(&told, &[expected, "the age is greater than 64", "\n   - Otherwise, set the rate to 9."]);
}

#[test]
fn three_assignments_are_a_list_in_their_order() {
    let told =
        steps(LOAN, "IF AGE > 64 MOVE 7 TO FEE MOVE FEE TO RATE MOVE 2 TO LEVEL MOVE AGE TO TERM END-IF GOBACK.");
    assert_holds(&told, &["set rate = fee = 7, level = 2, term = age."]);
}

#[test]
fn a_flag_shows_its_codes_only_where_something_can_see_them() {
    let flag = "01 WS-LATE-FLAG PIC X. 88 LATE-YES VALUE 'L'. 88 LATE-NO VALUE 'P'.";
    let body = "MAIN. IF TERM > 12 SET LATE-YES TO TRUE END-IF PERFORM CHARGE PERFORM CHARGE";
    let charge = "GOBACK.\nCHARGE. IF LATE-YES ADD 1 TO FEE END-IF.";
    let private = steps_with(flag, LOAN, &format!("{body} {charge}"));
    assert_holds(&private, &["set the late flag to yes.", "If the late flag is yes,"]);
    let seen =
        steps_with(flag, &format!("{LOAN} 05 MARK PIC X."), &format!("{body} MOVE WS-LATE-FLAG TO MARK {charge}"));
    assert_holds(&seen, &["set the late flag to yes ('L').", "If the late flag is yes ('L'),"]);
}

#[test]
fn only_blank_and_low_values_together_are_empty() {
    let told = steps(
        &format!("{LOAN} 05 STREET PIC X(9)."),
        "IF STREET = SPACES OR LOW-VALUES MOVE 1 TO FEE END-IF IF STREET NOT = SPACES AND LOW-VALUES MOVE 2 TO RATE END-IF
         IF STREET = SPACES MOVE 3 TO TERM END-IF GOBACK.",
    );
    assert_in_order(&told, &["the street is empty,", "the street is not empty,", "the street is blank,"]);
}

#[test]
fn plumbing_in_the_middle_of_a_rule_is_told_in_its_place() {
    let told = steps_with(
        "01 WS-FOUND PIC X.",
        LOAN,
        "MAIN. MOVE 4 TO RATE EXEC SQL SELECT FEE INTO :FEE FROM FEES END-EXEC
         IF SQLCODE = 0 MOVE 'Y' TO WS-FOUND END-IF
         PERFORM CHARGE MOVE 3 TO LEVEL PERFORM CHARGE GOBACK.
         CHARGE. IF WS-FOUND = 'Y' ADD FEE TO TERM END-IF.",
    );
    assert_in_order(&told, &["from the fees table", "found to 'Y'", "o \"charge\"", "the level to 3", "o \"charge\""]);
}

#[test]
fn a_subscript_that_starts_again_within_a_rule_is_told() {
    let told = steps_with(
        "01 WS-SPOT PIC 99.",
        &format!("{LOAN} 05 PAYMENT PIC 99 OCCURS 9."),
        "MAIN. PERFORM FILL-UP PERFORM FILL-UP GOBACK.
         FILL-UP. MOVE 0 TO WS-SPOT COMPUTE FEE = RATE * 2 PERFORM PAY-ONE 3 TIMES.
         PAY-ONE. ADD 2 TO WS-SPOT MOVE FEE TO PAYMENT (WS-SPOT) ADD WS-SPOT TO TERM.",
    );
    assert_in_order(&told.to_lowercase(), &["spot to 0", "calculate the fee"]);
}

#[test]
fn first_values_stand_once_at_the_start() {
    let told = steps_with(
        "01 WS-SPARE PIC 99 VALUE 12.",
        LOAN,
        "MOVE 1 TO LEVEL ADD 1 TO WS-SPARE MOVE WS-SPARE TO FEE GOBACK.",
    );
    assert!(told.to_lowercase().starts_with("1. start, on the first call, with spare = 12.\n"), "{told}");
}

#[test]
fn a_chapter_ends_with_the_codes_for_a_technical_fault() {
    let told = steps(
        &format!("{LOAN} 05 ANSWER PIC XX."),
        "EXEC SQL SELECT FEE INTO :FEE FROM FEES END-EXEC
         EVALUATE SQLCODE WHEN 0 MOVE '00' TO ANSWER WHEN 100 MOVE '01' TO ANSWER
         WHEN OTHER MOVE '90' TO ANSWER DISPLAY 'FAILED ' SQLCODE END-EVALUATE GOBACK.",
    );
    assert_holds(&told, &["**On a technical fault** it reports it or sets the answer to '90'."]);
}

#[test]
fn a_label_may_be_padded_up_to_its_colon_and_a_date_mask_is_no_title() {
    let map = "LOANS    DFHMSD TYPE=MAP
LOANMAP  DFHMDI SIZE=(24,80)
         DFHMDF POS=(1,60),LENGTH=11,INITIAL='dd mmm yyyy'
         DFHMDF POS=(2,30),LENGTH=12,INITIAL='Renew a loan'
         DFHMDF POS=(6,1),LENGTH=18,INITIAL='Type of loan     :'
LNTYP    DFHMDF POS=(6,23),LENGTH=2
         DFHMSD TYPE=FINAL\n";
    let program = ">>SOURCE FREE\nIDENTIFICATION DIVISION.\nPROGRAM-ID. P.\nDATA DIVISION.\nWORKING-STORAGE SECTION.
        COPY LOANS.\n01 WS-KIND PIC XX.\nPROCEDURE DIVISION.
        EXEC CICS RECEIVE MAP('LOANMAP') MAPSET('LOANS') END-EXEC
        IF LNTYPL = 0 MOVE LOW-VALUES TO WS-KIND ELSE MOVE LNTYPI TO WS-KIND END-IF
        EXEC SQL DELETE FROM LOANS WHERE KIND = :WS-KIND END-EXEC GOBACK.\n";
    let project = Project::new(&[("LOANS.bms", map), ("P.cbl", program)]);
    assert_in_order(
        &steps_of(&project),
        &["Receive the screen", "kind to the type of loan field", "from the loans table"],
    );
    assert_eq!(project.json("validation.json")["functions"][0]["name"], "Renew a loan");
    let of_length = leaves(&project).into_iter().find(|leaf| leaf["statement"].as_str().unwrap().contains("length"));
    assert_eq!(of_length.unwrap()["class"], "plumbing");
}

#[test]
fn a_case_for_any_failure_is_told_where_it_also_ends_a_loop() {
    let told = steps_with(
        "01 WS-DONE PIC X.",
        LOAN,
        "MAIN. PERFORM READ-ONE UNTIL WS-DONE = 'Y' OR FEE > 50 GOBACK.
         READ-ONE. EXEC CICS READNEXT FILE('FEES') INTO(RATE) RIDFLD(AGE) NOHANDLE END-EXEC
             IF EIBRESP NOT = DFHRESP(NORMAL) MOVE 'Y' TO WS-DONE END-IF
             IF WS-DONE NOT = 'Y' ADD RATE TO FEE END-IF.",
    );
    assert_in_order(
        &told,
        &["access to the fees file does not succeed, set the", "done to 'Y'", "add the rate to the fee"],
    );
}

#[test]
fn one_question_of_several_fields_is_asked_once() {
    let told = steps(
        LOAN,
        "IF AGE NOT NUMERIC OR TERM NOT NUMERIC OR RATE NOT NUMERIC OR LEVEL > 3 MOVE 0 TO FEE END-IF GOBACK.",
    );
    assert_holds(&told, &["If any of (age, term, rate) is not numeric, or the level is greater than 3,"]);
}

#[test]
fn a_refusal_that_is_checked_twice_has_one_row() {
    let check = "IF AGE < 18 MOVE 51 TO RESULT-CODE GOBACK END-IF";
    let told =
        steps(&format!("{LOAN} 05 RESULT-CODE PIC 99."), &format!("{check} SUBTRACT TERM FROM AGE {check} GOBACK."));
    assert_in_order(&told, &["1. Check refusal 1.", "2. Subtract", "3. Check refusal 1."]);
}

#[test]
fn a_jump_to_its_own_exit_returns_although_another_step_runs_over_that_exit() {
    let told = steps(
        LOAN,
        "MAIN. PERFORM SET-FEE THRU FEE-EXIT PERFORM SET-RATE THRU RATE-EXIT PERFORM SET-RATE THRU RATE-EXIT GOBACK.
         SET-FEE. IF AGE > 64 MOVE 1 TO LEVEL GO TO FEE-EXIT END-IF MOVE 7 TO FEE.
         FEE-EXIT. EXIT.
         SET-RATE. ADD 1 TO TERM IF TERM < 12 GO TO FEE-EXIT END-IF MOVE 4 TO RATE.
         RATE-EXIT. EXIT.",
    );
    assert_holds(&told, &["set the level to 1; stop setting the fee."]);
    assert_eq!(told.matches("if a step before asked").count(), 1, "{told}");
}

#[test]
fn a_program_with_a_map_displays_for_the_log_and_its_menu_names_no_other_code() {
    let map = "LOANS    DFHMSD TYPE=MAP
LOANMAP  DFHMDI SIZE=(24,80)
         DFHMDF POS=(5,9),LENGTH=20,INITIAL='1. Forgive a fine'
         DFHMDF POS=(6,9),LENGTH=20,INITIAL='2. Renew a loan'
PICK     DFHMDF POS=(8,23),LENGTH=1
         DFHMSD TYPE=FINAL\n";
    let program = ">>SOURCE FREE\nIDENTIFICATION DIVISION.\nPROGRAM-ID. P.\nDATA DIVISION.\nWORKING-STORAGE SECTION.
        COPY LOANS.\nLINKAGE SECTION.\n01 TURN PIC X.\nPROCEDURE DIVISION USING TURN.
        EXEC CICS RECEIVE MAP('LOANMAP') MAPSET('LOANS') END-EXEC
        EVALUATE TURN WHEN '1' DISPLAY 'IN THE FIRST TURN' EXEC SQL DELETE FROM LOANS END-EXEC
        WHEN '2' EXEC SQL DELETE FROM FINES END-EXEC END-EVALUATE
        EXEC CICS XCTL PROGRAM('MENU') NOHANDLE END-EXEC MOVE 'X' TO TURN GOBACK.\n";
    let project = Project::new(&[("LOANS.bms", map), ("P.cbl", program)]);
    let told = steps_of(&project);
    assert_holds(&told, &["#### Delete from the loans table", "#### Delete from the fines table"]);
    assert!(!told.contains("FIRST TURN") && !told.contains("Forgive"), "{told}");
    assert_eq!(project.json("validation.json")["defects"], serde_json::json!([]));
}
