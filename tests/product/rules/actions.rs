//! Arithmetic, SQL and CICS, and what is set apart as plumbing.

use super::{ACCOUNT_FILE, dispositions, extract, rules, working};

#[test]
fn arithmetic_states_rounding_truncation_and_size_errors() {
    let items = "01 BAL PIC 9(5)V99.\n01 RATE PIC 9V999.\n01 FEE PIC 9(3)V99.\n01 RC PIC 99.";
    assert_eq!(
        rules(&extract(
            &working(items),
            "COMPUTE FEE = BAL * RATE / 1200.
             COMPUTE FEE ROUNDED = BAL * RATE ON SIZE ERROR MOVE 8 TO RC END-COMPUTE."
        )),
        [
            "The system shall calculate the fee as (the balance times the rate) divided by 1200, truncated to 2 \
             decimal places.",
            "When the balance times the rate is too large for the fee, the system shall set the return code to 8.",
            "When the balance times the rate fits the fee, the system shall calculate the fee as the balance times \
             the rate, rounded to 2 decimal places.",
        ]
    );
}

#[test]
fn a_fetch_states_its_cursors_table_columns_and_predicate() {
    let items = "01 MIN-BAL PIC 9(5).\n01 CUST-NAME PIC X(9).\n01 RC PIC 99.
                 EXEC SQL DECLARE C1 CURSOR FOR SELECT NAME FROM BANK.CUSTOMER WHERE BALANCE >= :MIN-BAL END-EXEC.";
    let validation = extract(
        &working(items),
        "EXEC SQL FETCH C1 INTO :CUST-NAME END-EXEC
         IF SQLCODE < 0 MOVE 90 TO RC END-IF
         EXEC SQL DELETE FROM POLICY WHERE HOLDER = :CUST-NAME END-EXEC
         IF SQLCODE = 100 MOVE 1 TO RC END-IF.",
    );
    assert_eq!(
        rules(&validation),
        [
            "The system shall read the name from the next row of the customer table where the balance is at least \
             the minimum balance and delete from the policy table where the holder is the customer name.",
            "When no matching record is found in the policy table, the system shall set the return code to 1.",
        ]
    );
    assert_eq!(dispositions(&validation, "decision"), ["plumbing", "captured"]);
}

#[test]
fn a_screen_program_reads_as_its_validations() {
    let items = "01 PAYI.\n 02 AMTL PIC S9(4) COMP.\n 02 AMTA PIC X.\n 02 AMTI PIC X(5).
                 02 TODAYL PIC S9(4) COMP.\n 02 TODAYA PIC X.\n 02 TODAYI PIC X(8).
                 01 NEW-AMT PIC X(5).\n01 WS-MSG PIC X(40).\n01 WS-NOW PIC X(21).\n01 WS-RESP PIC S9(8) COMP.
                 01 ACCT-KEY PIC X(8).\n01 ACCT-REC PIC X(80).";
    let validation = extract(
        &working(items),
        "MOVE FUNCTION CURRENT-DATE TO WS-NOW
         MOVE WS-NOW (1:8) TO TODAYI
         IF AMTI = SPACES MOVE LOW-VALUES TO NEW-AMT ELSE MOVE AMTI TO NEW-AMT END-IF
         IF NEW-AMT NOT NUMERIC MOVE -1 TO AMTL MOVE DFHBMBRY TO AMTA MOVE 'Enter an amount' TO WS-MSG END-IF
         EXEC CICS READ FILE('ACCOUNT') INTO(ACCT-REC) RIDFLD(ACCT-KEY) RESP(WS-RESP) END-EXEC
         IF WS-RESP = 13 MOVE 'No such account' TO WS-MSG END-IF
         EXEC CICS RETURN TRANSID('PAY1') END-EXEC.",
    );
    assert_eq!(
        rules(&validation),
        [
            "When the new amount is not numeric, the system shall report \"Enter an amount\".",
            "The system shall read the account file by the account key.",
            "When no matching record is found in the account file, the system shall report \"No such account\".",
        ]
    );
}

#[test]
fn in_a_long_run_each_calculation_is_a_rule_of_its_own() {
    let fields = "DATA DIVISION.\nLINKAGE SECTION.\n01 NET PIC 9.\n01 TAX PIC 9(4).\n01 FEE PIC 9(4).\n01 COST PIC 9(4).\n01 TIP PIC 9(4).";
    let run = |targets: &[&str]| {
        let steps: String =
            (2..).zip(targets).map(|(factor, target)| format!("COMPUTE {target} = NET * {factor}\n")).collect();
        rules(&extract(fields, &format!("IF NET > 1\n{steps}END-IF.")))
    };
    assert_eq!(run(&["TAX", "FEE", "COST"]).len(), 1);
    let apart = run(&["TAX", "FEE", "COST", "TIP"]);
    assert_eq!(apart.len(), 4);
    assert_eq!(apart[1], "When the net is greater than 1, the system shall calculate the fee as the net times 3.");
}

#[test]
fn the_headings_of_a_page_are_plumbing_and_the_header_of_a_file_is_not() {
    let items = format!("{ACCOUNT_FILE}01 HEADER-1 PIC X(9).\n01 HEADER-2 PIC X(9).");
    let told =
        |steps: &str| rules(&extract(&items, &format!("WRITE-HEADERS.\nWRITE ACCT-REC FROM HEADER-1\n{steps}.")));
    assert_eq!(told("WRITE ACCT-REC FROM HEADER-2"), [""; 0]);
    assert_eq!(told("CONTINUE").len(), 1);
}
