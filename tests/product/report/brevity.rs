//! What a chapter says in fewer words than the code does.

use super::assert_holds;
use super::steps::{LOAN, assert_in_order, steps, steps_with};

#[test]
fn a_field_that_only_hands_a_value_on_goes_unsaid_unless_something_else_reads_it() {
    let (relay, items) = ("01 WS-EDITED PIC Z9.", format!("{LOAN} 05 SHOWN PIC XX. 05 AGAIN PIC XX."));
    let copies = "IF AGE > 64 MOVE FEE TO WS-EDITED MOVE WS-EDITED TO SHOWN END-IF";
    assert_holds(&steps_with(relay, &items, &format!("{copies} GOBACK.")), &["set the shown to the fee."]);
    let read = steps_with(relay, &items, &format!("{copies} IF TERM > 1 MOVE WS-EDITED TO AGAIN END-IF GOBACK."));
    assert_holds(&read, &["shown = edited = fee"]);
}

#[test]
fn a_text_with_no_length_once_trimmed_is_blank() {
    let told = steps(
        &format!("{LOAN} 05 STREET PIC X(9)."),
        "IF STREET = LOW-VALUES OR FUNCTION LENGTH(FUNCTION TRIM(STREET)) = 0 MOVE 1 TO FEE END-IF
         IF FUNCTION LENGTH(FUNCTION TRIM(STREET)) = 1 MOVE 2 TO RATE END-IF GOBACK.",
    );
    assert_in_order(&told, &["If the street is empty,", "the length of (the street without surrounding spaces) is 1"]);
}

#[test]
fn a_null_indicator_is_told_as_its_column() {
    let told = steps_with(
        "01 IND-A PIC S9(4) COMP.",
        LOAN,
        "EXEC SQL SELECT FEE, RATE INTO :FEE :IND-A, :RATE FROM FEES END-EXEC
         IF IND-A < 0 MOVE 5 TO FEE END-IF GOBACK.",
    );
    assert_in_order(&told, &["Read the fee and the rate from the fees table", "If the fee is null, set the fee to 5."]);
}

#[test]
fn a_conversion_names_its_letters_and_digits() {
    let sets = "01 SETS. 05 FILLER PIC X(26) VALUE 'ABCDEFGHIJKLMNOPQRSTUVWXYZ'.
                05 FILLER PIC X(26) VALUE 'abcdefghijklmnopqrstuvwxyz'.
                01 WS-FROM PIC X(52). 01 WS-TO PIC X(52) VALUE SPACES.";
    let told = steps_with(
        sets,
        &format!("{LOAN} 05 STREET PIC X(9)."),
        "MOVE SETS TO WS-FROM INSPECT STREET CONVERTING WS-FROM TO WS-TO GOBACK.",
    );
    assert_eq!(told, "1. Blank out each letter in the street.");
}

#[test]
fn cases_that_ask_the_same_questions_and_set_the_same_fields_are_one_table() {
    let case = |(age, term, fee)| format!("IF AGE > {age} AND TERM = {term} MOVE {fee} TO FEE MOVE 9 TO RATE END-IF\n");
    let cases = String::from_iter([(20, 1, 5), (35, 4, 8), (50, 2, 3), (64, 9, 1)].map(case));
    let told = steps(LOAN, &format!("{cases} GOBACK."));
    assert_in_order(
        &told,
        &[
            "Apply in turn each row that matches, each of which also sets the rate to 9:",
            "| When the age is | and the term is | Set the fee to | Rule |",
            "| greater than 35 | 4 | 8 |",
        ],
    );
}

#[test]
fn a_heading_takes_no_words_from_cells_that_go_on() {
    let told = steps(
        LOAN,
        "EVALUATE LEVEL WHEN 1 MOVE 7 TO FEE MOVE 2 TO RATE WHEN 2 MOVE 8 TO FEE MOVE 3 TO TERM
         WHEN 3 MOVE 9 TO FEE MOVE 4 TO AGE END-EVALUATE GOBACK.",
    );
    assert_holds(&told, &["| The system shall | Rule |", "| 2 | set fee = 8, term = 3 |"]);
}

#[test]
fn what_a_constant_switches_off_for_debugging_leaves_no_trace() {
    let debugging = |value: &str| {
        steps_with(
            &format!("01 WS-MODE PIC X VALUE '{value}'.\n01 WS-PLACE PIC X(9)."),
            LOAN,
            "MAIN. MOVE 'MAIN' TO WS-PLACE PERFORM TELL IF AGE > 64 MOVE 7 TO FEE END-IF GOBACK.
             TELL. IF WS-MODE = 'Y' DISPLAY WS-PLACE END-IF.",
        )
    };
    assert_eq!(debugging("N"), "1. If the age is greater than 64, set the fee to 7.");
    assert_holds(&debugging("Y"), &["'MAIN'"]);
}

#[test]
fn an_outcome_right_after_its_step_does_not_name_the_file_again() {
    let told = steps(
        LOAN,
        "EXEC CICS READ FILE('FEES') INTO(RATE) RIDFLD(AGE) NOHANDLE END-EXEC
         IF EIBRESP = DFHRESP(NORMAL) ADD RATE TO FEE END-IF GOBACK.",
    );
    assert_holds(&told, &["If that succeeds, add the rate to the fee"]);
}
