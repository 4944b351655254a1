//! Where input goes, and what follows from how it turned out.

use super::storage::says;
use super::{extract, working};

const TWO_FILES: &str = "ENVIRONMENT DIVISION.\nINPUT-OUTPUT SECTION.\nFILE-CONTROL.
    SELECT ORDER-FILE ASSIGN TO ORDERS.\n SELECT CLAIM-FILE ASSIGN TO CLAIMS.
    DATA DIVISION.\nFILE SECTION.\nFD ORDER-FILE.\n01 ORDER-REC PIC 99.\nFD CLAIM-FILE.\n01 CLAIM-REC PIC 99.
    WORKING-STORAGE SECTION.\n01 FEE PIC 99.\n01 COST PIC 99.";

fn with_parameters() -> String {
    working("01 REC PIC X(9).\n01 RESP PIC S9(8) COMP.\nLINKAGE SECTION.\n01 WEIGHT PIC 99.\n01 FEE PIC 99.")
}

#[test]
fn a_read_says_which_area_it_fills() {
    says(
        TWO_FILES,
        "READ ORDER-FILE INTO FEE READ ORDER-FILE INTO COST.",
        &["the order file into the fee", "the order file into the cost"],
    );
}

#[test]
fn a_declarative_has_each_of_its_files_as_a_cause() {
    let validation = extract(
        TWO_FILES,
        "DECLARATIVES.\nFAULT SECTION. USE AFTER ERROR PROCEDURE ON ORDER-FILE CLAIM-FILE.\nCHARGE. ADD 5 TO FEE.
         END DECLARATIVES.\nMAIN SECTION. OPEN INPUT ORDER-FILE CLAIM-FILE.",
    );
    let mut leaves = validation["requirements"].as_array().unwrap().iter();
    let charge = leaves.find(|leaf| leaf["statement"].as_str().unwrap().contains("add 5")).unwrap();
    let causes = charge["preconditions"].to_string();
    assert!(causes.contains("order file fails") && causes.contains("claim file fails"), "{causes}");
}

#[test]
fn alter_is_stated_under_its_condition() {
    says(
        &with_parameters(),
        "MAIN. IF WEIGHT > 9 ALTER ROUTE TO PROCEED TO HEAVY.\nROUTE. GO TO LIGHT.\nLIGHT. GOBACK.\nHEAVY. MOVE 8 TO FEE.",
        &["When the weight is greater than 9, the system shall from now on continue from \"route\" with \"heavy\"."],
    );
}

#[test]
fn whenever_holds_for_the_statements_that_follow_it() {
    let all = says(
        &with_parameters(),
        "MAIN. EXEC SQL WHENEVER NOT FOUND GO TO NO-RATE END-EXEC
           EXEC SQL SELECT A INTO :REC FROM RATE END-EXEC
           EXEC SQL WHENEVER NOT FOUND CONTINUE END-EXEC
           EXEC SQL SELECT A INTO :REC FROM BONUS END-EXEC GOBACK.
         NO-RATE. MOVE 77 TO FEE.",
        &["[No matching record is found in the rate table.] The system shall set the fee to 77."],
    );
    assert!(!all.contains("found in the bonus table"), "{all}");
}

#[test]
fn the_other_arm_of_a_test_of_sqlcode_takes_in_what_the_test_leaves() {
    let query = "EXEC SQL SELECT A INTO :REC FROM RATE END-EXEC";
    says(
        &with_parameters(),
        &format!("{query} IF SQLCODE = 0 MOVE 1 TO FEE ELSE MOVE 2 TO FEE."),
        &["When access to the rate table does not succeed, the system shall set the fee to 2."],
    );
    says(
        &with_parameters(),
        &format!("{query} IF SQLCODE = 100 MOVE 1 TO FEE ELSE MOVE 2 TO FEE."),
        &["found in the rate table or access to it fails, the system shall set the fee to 2."],
    );
}

#[test]
fn cics_options_and_conditions_keep_their_meaning() {
    says(
        &with_parameters(),
        "EXEC CICS BIF DEEDIT FIELD(WEIGHT) END-EXEC
         EXEC CICS READ FILE('RATES') INTO(REC) RIDFLD(WEIGHT) GTEQ RESP(RESP) END-EXEC
         IF RESP = DFHRESP(DUPKEY) MOVE 1 TO FEE END-IF
         EXEC CICS WRITE FILE('RATES') FROM(REC) RIDFLD(WEIGHT) RESP(RESP) END-EXEC
         IF RESP = DFHRESP(DUPREC) MOVE 2 TO FEE END-IF.",
        &[
            "remove all but the digits from the weight",
            "for the first key at or after the weight",
            "When more records with the same key follow in the rates file, the system shall set the fee to 1.",
            "When the record already exists in the rates file, the system shall set the fee to 2.",
        ],
    );
}

#[test]
fn a_cics_handler_covers_the_commands_that_run_until_the_next() {
    says(
        &with_parameters(),
        "MAIN. EXEC CICS HANDLE CONDITION NOTFND(NO-RATE) END-EXEC PERFORM GET-RATE
           EXEC CICS HANDLE CONDITION NOTFND(NO-CLAIM) END-EXEC PERFORM GET-CLAIM GOBACK.
         GET-RATE. EXEC CICS READ FILE('RATES') INTO(REC) RIDFLD(WEIGHT) END-EXEC.
         GET-CLAIM. EXEC CICS READ FILE('CLAIMS') INTO(REC) RIDFLD(WEIGHT) END-EXEC.
         NO-RATE. MOVE 41 TO FEE GOBACK.
         NO-CLAIM. MOVE 52 TO FEE GOBACK.",
        &[
            "[No matching record is found in the rates file.] The system shall set the fee to 41",
            "[No matching record is found in the claims file.] The system shall set the fee to 52",
        ],
    );
}

#[test]
fn a_status_is_that_of_the_last_command_that_sets_it() {
    let all = super::storage::says(
        &super::working(
            "EXEC SQL INCLUDE SQLCA END-EXEC.\n01 FEE PIC 99.\n01 SHOWN PIC 9(9).\n01 NOW PIC S9(15) COMP-3.",
        ),
        "EXEC SQL SELECT FEE INTO :FEE FROM TARIFF END-EXEC
         EXEC CICS ASKTIME ABSTIME(NOW) END-EXEC
         IF SQLCODE NOT = 100 AND SQLCODE NOT = 0 MOVE SQLCODE TO SHOWN COMPUTE FEE = SHOWN + 1 END-IF
         IF SQLCODE = 100 MOVE 25 TO FEE END-IF
         DISPLAY FEE.",
        &["When no matching record is found in the tariff table, the system shall set the fee to 25"],
    );
    assert!(!all.contains("CICS") && !all.contains("a matching record is found"), "{all}");
}

#[test]
fn an_immediate_return_waits_for_nothing() {
    let statements = "ACCEPT FEE IF FEE > 7 EXEC CICS RETURN TRANSID('MENU') IMMEDIATE END-EXEC END-IF.";
    let told = super::extract(&super::working("01 FEE PIC 99."), statements)["requirements"].to_string();
    assert!(told.contains("hand over at once to transaction 'MENU'"), "{told}");
}

#[test]
fn a_response_field_is_about_the_command_that_named_it() {
    says(
        &with_parameters(),
        "A. EXEC CICS READ FILE('PARCELS') INTO(REC) RIDFLD(WEIGHT) RESP(RESP) END-EXEC
            IF WEIGHT > 9 PERFORM B END-IF
            IF RESP = DFHRESP(NOTFND) MOVE 7 TO FEE END-IF GOBACK.
         B. EXEC CICS WRITEQ TS QUEUE('HEAVY') FROM(REC) END-EXEC.",
        &["no matching record is found in the parcels file, the system shall set the fee to 7"],
    );
}

#[test]
fn what_goes_out_over_the_web_is_stated() {
    says(
        &with_parameters(),
        "IF WEIGHT > 9 EXEC CICS WEB SEND FROM(REC) STATUSCODE(FEE) END-EXEC END-IF GOBACK.",
        &["the system shall carry out the CICS command WEB SEND with the record and the fee"],
    );
}
