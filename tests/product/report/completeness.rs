//! What a chapter must not leave out, although it looks like plumbing or lies in another program.

use super::steps::{LOAN, assert_in_order, steps, steps_with};
use super::{assert_holds, leaves};
use crate::support::Project;

fn program(name: &str, data: &str, statements: &str) -> String {
    format!(
        ">>SOURCE FREE\nIDENTIFICATION DIVISION.\nPROGRAM-ID. {name}.\nDATA DIVISION.\n{data}\nPROCEDURE DIVISION.\n{statements}\n"
    )
}

#[test]
fn an_outcome_after_either_of_two_reads_is_of_the_one_that_was_made() {
    let read = |file: &str| format!("EXEC CICS READ FILE('{file}') INTO(RATE) RIDFLD(AGE) NOHANDLE END-EXEC");
    let after = |one: &str, other: &str| {
        let test = "IF EIBRESP = DFHRESP(NORMAL) ADD RATE TO FEE END-IF GOBACK.";
        steps(LOAN, &format!("IF LEVEL = 1 {} ELSE {} ADD 1 TO TERM END-IF {test}", read(one), read(other)))
    };
    assert_holds(&after("FEES", "RATES"), &["If access to the file just used succeeds"]);
    assert_holds(&after("FEES", "FEES"), &["If access to the fees file succeeds"]);
}

#[test]
fn an_index_that_a_rule_moves_is_told_where_another_rule_uses_it() {
    let told = steps(
        &format!("{LOAN} 05 PAID PIC 99 OCCURS 9 INDEXED BY SLOT."),
        "SET SLOT TO 1 PERFORM 3 TIMES IF AGE > 64 MOVE FEE TO PAID (SLOT) SET SLOT UP BY 1 END-IF END-PERFORM GOBACK.",
    );
    assert_in_order(&told, &["to the fee", "add 1 to the slot"]);
}

#[test]
fn what_cics_is_asked_is_told_only_if_a_rule_reads_the_answer() {
    let asking = |then: &str| {
        let statements = format!("EXEC CICS ASSIGN USERID(WS-CLERK) END-EXEC IF {then} MOVE 7 TO FEE END-IF GOBACK.");
        steps_with("01 WS-CLERK PIC X(8).", LOAN, &statements)
    };
    assert_in_order(&asking("WS-CLERK = 'BOSS'"), &["Ask CICS for USERID (ASSIGN), into the clerk", "is 'BOSS'"]);
    assert!(!asking("AGE > 64").contains("CICS"));
}

#[test]
fn a_child_task_is_started() {
    let told =
        steps_with("01 WS-TOKEN PIC X(16).", LOAN, "EXEC CICS RUN TRANSID('RATE') CHILD(WS-TOKEN) END-EXEC GOBACK.");
    assert_holds(&told, &["Start transaction 'RATE'"]);
}

#[test]
fn a_jump_to_a_paragraph_that_only_reports_has_that_message() {
    let told = steps(
        LOAN,
        "MAIN. IF AGE < 18 ADD TERM TO RATE PERFORM 2 TIMES ADD 1 TO LEVEL END-PERFORM GO TO TOO-YOUNG. MOVE 7 TO FEE. GOBACK.\nTOO-YOUNG. DISPLAY 'NO LOANS TO MINORS'. GOBACK.",
    );
    assert_holds(&told, &["NO LOANS TO MINORS"]);
}

#[test]
fn a_case_for_any_failure_keeps_a_message_that_has_a_test_of_its_own() {
    let told = steps_with(
        "01 WS-BAD PIC X.\n01 WS-MESSAGE PIC X(40). 88 IS-LOCKED VALUE 'The fee could not be locked'.",
        LOAN,
        "EXEC CICS READ FILE('FEES') INTO(RATE) RIDFLD(AGE) UPDATE NOHANDLE END-EXEC
         IF EIBRESP NOT = DFHRESP(NORMAL) MOVE 'Y' TO WS-BAD IF LEVEL = 0 SET IS-LOCKED TO TRUE END-IF END-IF
         IF WS-BAD NOT = 'Y' ADD RATE TO FEE END-IF IF IS-LOCKED MOVE 1 TO TERM END-IF GOBACK.",
    );
    assert_in_order(&told, &["does not succeed", "the level is 0", "report \"The fee could not be locked\""]);
}

#[test]
fn a_refusal_has_the_test_of_the_case_that_holds_nothing_else() {
    let source = program(
        "P",
        &format!("WORKING-STORAGE SECTION.\n01 WS-MESSAGE PIC X(40).\nLINKAGE SECTION.\n01 DFHCOMMAREA. {LOAN}"),
        "EVALUATE LEVEL WHEN 1 MOVE 7 TO FEE WHEN 2 MOVE 8 TO RATE WHEN 3 MOVE 9 TO TERM
         WHEN 4 IF AGE > 64 OR TERM > 9 OR RATE > 5 MOVE 'Too old for this level' TO WS-MESSAGE DISPLAY WS-MESSAGE GOBACK
                ELSE MOVE 2 TO FEE END-IF END-EVALUATE ADD 1 TO RATE GOBACK.",
    );
    let project = Project::new(&[("P.cbl", &source)]);
    project.extract(&[]);
    assert_holds(&project.artifact("requirements.md"), &["| 1 | the level is 4 and (the age is greater than 64"]);
}

#[test]
fn a_called_program_s_code_is_joined_to_the_message_that_its_caller_gives() {
    let area = "05 AGE PIC 99. 05 RETURN-CD PIC 99.";
    let caller = program(
        "DESK",
        &format!("WORKING-STORAGE SECTION.\n01 WS-MESSAGE PIC X(40).\n01 LOAN. {area}"),
        "ACCEPT AGE EXEC CICS LINK PROGRAM('VET') COMMAREA(LOAN) END-EXEC
         EVALUATE RETURN-CD WHEN 41 MOVE 'No loans to minors' TO WS-MESSAGE DISPLAY WS-MESSAGE GOBACK
         WHEN 42 MOVE 'No loans after eighty' TO WS-MESSAGE DISPLAY WS-MESSAGE GOBACK END-EVALUATE
         EXEC CICS WRITE FILE('LOANS') FROM(LOAN) RIDFLD(AGE) END-EXEC GOBACK.",
    );
    let callee = program(
        "VET",
        &format!("LINKAGE SECTION.\n01 DFHCOMMAREA. {area}"),
        "IF AGE > 80 MOVE 42 TO RETURN-CD GOBACK END-IF IF AGE < 18 MOVE 41 TO RETURN-CD GOBACK END-IF GOBACK.",
    );
    let project = Project::new(&[("DESK.cbl", &caller), ("VET.cbl", &callee)]);
    project.extract(&[]);
    let document = project.artifact("requirements.md");
    let row = |test: &str| document.lines().find(|line| line.contains(test) && line.starts_with('|')).unwrap();
    assert_holds(row("greater than 80"), &["the caller reports \"No loans after eighty\""]);
    assert_holds(row("less than 18"), &["the caller reports \"No loans to minors\""]);
}

#[test]
fn what_follows_a_transfer_that_can_fail_is_reached() {
    let source = program(
        "P",
        "WORKING-STORAGE SECTION.\n01 WS-RESP PIC S9(8) COMP.",
        "EXEC CICS XCTL PROGRAM('MENU') RESP(WS-RESP) END-EXEC
         IF WS-RESP = DFHRESP(NORMAL) DISPLAY 'ON THE WAY' ELSE DISPLAY 'NO MENU' END-IF GOBACK.",
    );
    let project = Project::new(&[("P.cbl", &source)]);
    project.extract(&[]);
    let document = project.artifact("requirements.md");
    assert!(!document.contains("Unreachable code") && !document.contains("ON THE WAY"), "{document}");
    assert!(leaves(&project).iter().any(|leaf| leaf["statement"].as_str().unwrap().contains("NO MENU")));
}

#[test]
fn a_broken_constraint_is_a_refusal_and_no_technical_fault() {
    let told = steps(
        &format!("{LOAN} 05 ANSWER PIC XX."),
        "EXEC SQL INSERT INTO LOANS (FEE) VALUES (:FEE) END-EXEC
         EVALUATE SQLCODE WHEN 0 MOVE '00' TO ANSWER WHEN -530 MOVE '70' TO ANSWER
         WHEN OTHER DISPLAY SQLCODE END-EVALUATE GOBACK.",
    );
    assert_holds(&told, &["-530 (a row that it refers to does not exist)", "'70'"]);
}

#[test]
fn a_function_reads_the_tables_that_it_joins_and_those_of_its_subqueries() {
    let source = program(
        "P",
        &format!("LINKAGE SECTION.\n01 DFHCOMMAREA. {LOAN}"),
        "EXEC SQL SELECT FEE INTO :FEE FROM FEES JOIN BANDS ON FEES.BAND = BANDS.BAND
         WHERE AGE IN (SELECT AGE FROM MEMBERS) END-EXEC GOBACK.",
    );
    let validation = Project::new(&[("P.cbl", &source)]).extract(&[]);
    assert_eq!(validation["functions"][0]["reads"], serde_json::json!(["FEES", "BANDS", "MEMBERS"]));
}

#[test]
fn a_record_whose_numbers_start_at_zero_says_so() {
    let told = steps(LOAN, "IF AGE > 64 INITIALIZE LOAN REPLACING NUMERIC DATA BY ZERO MOVE 7 TO FEE END-IF GOBACK.");
    assert_in_order(&told, &["numeric", "the loan", "fee to 7"]);
}

#[test]
fn a_called_program_says_that_it_clears_the_flags_of_the_call_before() {
    let told = steps_with(
        "01 WS-TRACKS. 05 SENIOR-TRACK PIC X. 05 SPARE-TRACK PIC X.",
        LOAN,
        "MAIN. INITIALIZE WS-TRACKS PERFORM NOTE-AGE PERFORM CHARGE PERFORM CHARGE GOBACK.
         NOTE-AGE. IF AGE > 64 MOVE 'Y' TO SENIOR-TRACK END-IF.\nCHARGE. IF SENIOR-TRACK = 'Y' ADD 1 TO FEE END-IF.",
    );
    assert_holds(&told, &["Clear the tracks (with its senior track)"]);
}

#[test]
fn a_status_that_the_code_sets_to_end_a_loop_is_told() {
    let told = steps(
        LOAN,
        "EXEC SQL DECLARE C CURSOR FOR SELECT FEE FROM FEES END-EXEC
         PERFORM WITH TEST AFTER UNTIL SQLCODE > 0 EXEC SQL FETCH C INTO :FEE END-EXEC ADD 1 TO TERM
         IF TERM > 20 MOVE 17 TO SQLCODE END-IF END-PERFORM GOBACK.",
    );
    assert_holds(&told, &["If the term is greater than 20, set the SQL code to 17."]);
}

#[test]
fn a_date_that_a_formula_uses_comes_from_the_clock() {
    let told = steps_with(
        "01 WS-ABS PIC S9(15) COMP-3.\n01 WS-YYDDD PIC 9(5).",
        &format!("{LOAN} 05 SORT-KEY PIC 9(5)."),
        "EXEC CICS ASKTIME ABSTIME(WS-ABS) END-EXEC EXEC CICS FORMATTIME ABSTIME(WS-ABS) YYDDD(WS-YYDDD) END-EXEC
         COMPUTE SORT-KEY = 99999 - WS-YYDDD GOBACK.",
    );
    assert_in_order(&told, &["to the present date or time, as YYDDD", "99999 −"]);
}

#[test]
fn a_message_on_a_screen_that_is_never_sent_is_not_reported() {
    let map = |name: &str, field: &str| format!("{name}  DFHMDI SIZE=(24,80)\n{field}   DFHMDF POS=(23,1),LENGTH=60\n");
    let maps = format!(
        "LOANS    DFHMSD TYPE=MAP\n{}{}         DFHMSD TYPE=FINAL\n",
        map("LENDMAP", "ERRMSG"),
        map("BACKMAP", "ERRMS2")
    );
    let source = program(
        "P",
        &format!("WORKING-STORAGE SECTION.\nCOPY LOANS.\nLINKAGE SECTION.\n01 DFHCOMMAREA. {LOAN}"),
        "IF AGE < 18 MOVE 'No loans to minors' TO ERRMSGO END-IF IF AGE > 80 MOVE 'No loans after eighty' TO ERRMS2O END-IF
         IF AGE > 90 MOVE 'No loans after ninety' TO ERRMS2O END-IF
         EXEC CICS SEND MAP('LENDMAP') MAPSET('LOANS') END-EXEC GOBACK.",
    );
    let project = Project::new(&[("LOANS.bms", &maps), ("P.cbl", &source)]);
    project.extract(&[]);
    let document = project.artifact("requirements.md");
    assert_holds(&document, &["report \"No loans to minors\"", "of the BACKMAP screen to \"No loans after eighty\""]);
}

#[test]
fn a_copy_of_new_values_names_the_one_that_is_old() {
    let fields =
        |start: &str| ["AGE", "TERM", "FEE", "RATE", "LEVEL"].map(|name| format!("05 {start}{name} PIC 99. ")).concat();
    let told = steps_with(
        &format!("01 KEPT. {}{}", fields("NEW-"), fields("OLD-")),
        LOAN,
        "ACCEPT KEPT MOVE NEW-AGE TO AGE MOVE NEW-TERM TO TERM MOVE OLD-FEE TO FEE MOVE NEW-RATE TO RATE
         MOVE NEW-LEVEL TO LEVEL GOBACK.",
    );
    assert_holds(&told, &["fee (from the old fee)", "from the \"new\" fields of"]);
}

#[test]
fn a_length_below_zero_contradicts_no_rule() {
    let source = program(
        "P",
        &format!("LINKAGE SECTION.\n01 DFHCOMMAREA. {LOAN} 05 SIZE-SENT PIC S9(4) COMP."),
        "IF EIBCALEN > 0 IF EIBCALEN NOT = SIZE-SENT MOVE 1 TO FEE END-IF ELSE MOVE 2 TO RATE END-IF GOBACK.",
    );
    let project = Project::new(&[("P.cbl", &source)]);
    project.extract(&[]);
    assert_holds(&project.artifact("requirements.md"), &["no unsupported claims", "their code: 2 of 2 business rules"]);
}

#[test]
fn a_group_is_shown_as_a_sentence_only_if_its_numbers_can_be_read() {
    let shown = |picture: &str| {
        let line = format!("01 WS-LINE. 05 FILLER PIC X(11) VALUE 'The fee is '. 05 SHOWN-FEE PIC {picture}.");
        steps_with(&line, LOAN, "IF AGE > 64 MOVE FEE TO SHOWN-FEE DISPLAY WS-LINE END-IF GOBACK.")
    };
    assert_holds(&shown("Z9"), &["\"The fee is {shown fee}\""]);
    assert!(!shown("99V9 COMP-3").contains("The fee is"));
}
