//! Business or plumbing, by where a value goes.

use super::{ACCOUNT_FILE, extract, rules, working};

#[test]
fn a_name_does_not_make_plumbing_of_a_rule() {
    let items = "01 HEM-LENGTH PIC 99 VALUE 18.\n01 CUT-LENGTH PIC 999.\n01 REENTER-PASS PIC X.\n01 STYLE PIC X.";
    let found = rules(&extract(
        &working(items),
        "ACCEPT STYLE ACCEPT CUT-LENGTH ACCEPT REENTER-PASS
         IF STYLE = 'H' ADD HEM-LENGTH TO CUT-LENGTH END-IF
         IF REENTER-PASS = 'Y' MOVE 'X' TO REENTER-PASS END-IF
         DISPLAY CUT-LENGTH REENTER-PASS.",
    ));
    assert!(found[1].contains("add the HEM length (18)") && found[2].contains("to 'X'"), "{found:#?}");
}

#[test]
fn a_switch_that_only_tells_the_first_pass_is_plumbing_whatever_it_is_called() {
    let found = rules(&extract(
        &working("01 QQ PIC X VALUE 'Y'.\n01 FEE PIC 99."),
        "A. PERFORM B 3 TIMES GOBACK.\nB. IF QQ = 'Y' MOVE 'X' TO QQ ELSE ADD 5 TO FEE DISPLAY FEE.",
    ));
    assert!(found.iter().all(|rule| !rule.contains("to 'X'")) && found.last().unwrap().contains("add 5"), "{found:#?}");
}

#[test]
fn what_only_an_abend_uses_is_left_out_of_the_rule() {
    let found = rules(&extract(
        &format!("{ACCOUNT_FILE}01 PLACE PIC X(12).\n01 AMT PIC 99."),
        "A. IF AMT > 5 MOVE 'POSTING' TO PLACE ADD AMT TO ACCT-BAL REWRITE ACCT-REC
            IF ACCT-STATUS NOT = '00' PERFORM B END-IF END-IF GOBACK.
         B. DISPLAY 'FAILED IN ' PLACE CALL 'CEE3ABD'.",
    ));
    assert_eq!(
        found,
        ["When the amount is greater than 5, the system shall add the amount to the account balance and update the \
          account file."]
    );
}

#[test]
fn what_only_sql_uses_is_business() {
    let found = rules(&extract(
        &working("EXEC SQL INCLUDE SQLCA END-EXEC.\n01 FEE PIC 99.\n01 DUE PIC 99.\n01 AGE PIC 99."),
        "A. MOVE AGE TO DUE. PERFORM B. GOBACK.
         B. MOVE DUE TO FEE IF AGE > 1 EXEC SQL INSERT INTO BILL VALUES (:FEE) END-EXEC
            IF SQLCODE NOT = 0 DISPLAY SQLCODE CALL 'CEE3ABD'.",
    ));
    assert!(found[0].contains("set the due to the age") && found[1].contains("set the fee to the due"), "{found:#?}");
}

#[test]
fn clearing_is_business_where_the_caller_sees_it() {
    let program = ">>SOURCE FREE\nPROGRAM-ID. P.\nDATA DIVISION.\nWORKING-STORAGE SECTION.\n01 SPARE PIC X(9).\n\
                   LINKAGE SECTION.\n01 ANSWER.\n05 OUTCOME PIC 99.\n05 PRICE PIC 99.\n\
                   PROCEDURE DIVISION USING ANSWER.\nA. INITIALIZE SPARE.\nB. INITIALIZE ANSWER.\nC. GOBACK.\n";
    let validation = crate::support::Project::new(&[("P.cbl", program)]).extract(&[]);
    assert_eq!(rules(&validation), ["The system shall clear the answer."]);
}

#[test]
fn a_refusal_after_a_failed_read_is_business_and_a_failed_update_is_not() {
    let found = |access: &str| {
        let statements = format!(
            "A. {access} IF ACCT-STATUS NOT = '00' MOVE 8 TO RETURN-CODE GO TO C.\nB. DISPLAY ACCT-BAL.\nC. GOBACK."
        );
        rules(&extract(&ACCOUNT_FILE.replace("INDEXED", "INDEXED ACCESS RANDOM"), &statements))
            .iter()
            .any(|rule| rule.contains("return code to 8"))
    };
    assert!(found("READ ACCT-FILE"));
    assert!(!found("REWRITE ACCT-REC"));
}

#[test]
fn a_field_that_shows_several_sentences_is_a_message_whatever_it_is_called() {
    let found = rules(&extract(
        &working("01 ZQ PIC X(30).\n01 AGE PIC 99."),
        "IF AGE < 18 MOVE 'You are too young' TO ZQ ELSE MOVE 'You may come in' TO ZQ END-IF DISPLAY ZQ.",
    ));
    assert_eq!(found[0], "When the age is less than 18, the system shall report \"You are too young\".");
}

#[test]
fn a_program_with_outputs_of_its_own_only_traces_what_it_displays_unchanged() {
    let found = rules(&extract(
        &format!("{ACCOUNT_FILE}01 DONE PIC 99 VALUE 0."),
        "DISPLAY ACCT-REC REWRITE ACCT-REC ADD 1 TO DONE DISPLAY 'DONE ' DONE.",
    ));
    assert_eq!(found, ["The system shall update the account file, add 1 to the done and report \"DONE {done}\"."]);
}

#[test]
fn a_switch_that_waits_in_the_commarea_for_the_next_pass_is_plumbing() {
    let found = rules(&extract(
        &working("01 SAVED.\n05 QQ PIC 9.\n05 KEPT PIC X(9)."),
        "IF QQ NOT = 1 MOVE 1 TO QQ END-IF EXEC CICS RETURN TRANSID('T1') COMMAREA(SAVED) END-EXEC.",
    ));
    assert_eq!(found, [""; 0]);
}

#[test]
fn an_abend_that_control_only_falls_into_is_plumbing_with_all_that_prepares_it() {
    let found = rules(&extract(
        &working("01 KIND PIC X.\n01 CULPRIT PIC X(8)."),
        "A. ACCEPT KIND IF KIND = 'L' GO TO B END-IF
            MOVE 'DESK' TO CULPRIT DISPLAY CULPRIT ' gave up' EXEC CICS ABEND ABCODE('DSK1') END-EXEC.
         B. DISPLAY KIND GOBACK.",
    ));
    assert!(found.len() == 3 && found.iter().all(|rule| !rule.contains("abnormally")), "{found:#?}");
}

#[test]
fn a_step_that_only_carries_out_business_steps_is_business_and_one_that_opens_files_is_not() {
    let found = rules(&extract(
        &format!("{ACCOUNT_FILE}01 AMT PIC 99."),
        "MAIN. PERFORM START-UP PERFORM WORK GOBACK.
         START-UP. PERFORM OPEN-ALL.\nOPEN-ALL. OPEN I-O ACCT-FILE.
         WORK. PERFORM ADD-FEE.\nADD-FEE. ADD 5 TO ACCT-BAL REWRITE ACCT-REC.",
    ));
    assert!(found.contains(&"The system shall add the fee.".to_owned()), "{found:#?}");
    assert!(found.iter().all(|rule| !rule.contains("open")), "{found:#?}");
}

#[test]
fn the_jump_that_is_left_after_the_cases_is_a_rule() {
    let found = rules(&extract(
        &working("01 KIND PIC 9.\n01 FEE PIC 99."),
        "A. ACCEPT KIND. IF KIND = 1 GO TO LOW-FEE. GO TO HIGH-FEE.
         LOW-FEE. MOVE 1 TO FEE. DISPLAY FEE. GOBACK.\nHIGH-FEE. MOVE 9 TO FEE. DISPLAY FEE. GOBACK.",
    ));
    assert!(
        found.contains(&"[The kind is not 1.] The system shall continue with \"high fee\".".to_owned()),
        "{found:#?}"
    );
}

#[test]
fn a_routine_that_takes_a_dump_and_ends_is_an_abend() {
    let with = |command: &str| {
        rules(&extract(
            &working("01 KIND PIC X.\n01 NOTICE PIC X(20)."),
            &format!(
                "A. ACCEPT KIND IF KIND > 'K' PERFORM GIVE-UP END-IF GOBACK.
                 GIVE-UP. IF KIND = 'X' MOVE 'BAD KIND OF LOAN' TO NOTICE END-IF EXEC CICS {command} END-EXEC
                 EXEC CICS SEND TEXT FROM(NOTICE) END-EXEC EXEC CICS RETURN END-EXEC."
            ),
        ))
        .concat()
    };
    assert!(!with("DUMP TRANSACTION DUMPCODE('LOAN')").contains("BAD KIND"));
    assert!(with("ASKTIME").contains("BAD KIND"));
}
