//! Code that no compiler would take, as when a copybook is missing, is still stated.

use super::storage::says;
use super::working;

#[test]
fn statements_on_unknown_files_records_and_tables_are_stated() {
    says(
        &working("COPY GONE.\n01 FEE PIC 99."),
        "READ CLAIM-FILE AT END MOVE 1 TO CLAIM-COUNT END-READ
         WRITE ORDER-REC
         MOVE CORRESPONDING CLAIM TO REPLY
         SEARCH RATE WHEN RATE-CODE (ROW) = 'A' MOVE 2 TO FEE END-SEARCH
         IF FEE = 3 OR CLAIM-CLOSED MOVE 4 TO FEE END-IF.",
        &[
            "read the next record of the claim file",
            "When the end of the claim file is reached, the system shall set the claim count to 1",
            "add a record to the order record file",
            "copy the fields of the claim to those of the same names in the reply",
            "When the rate has an entry where the rate code [row] is 'A', the system shall set the fee to 2.",
            "the claim closed is true, the system shall set the fee to 4.",
        ],
    );
}

#[test]
fn a_missing_paragraph_or_an_ambiguous_name_costs_no_rule() {
    says(
        &working("01 AGE PIC 99.\n01 FEE PIC 99.\n01 FEE PIC 99."),
        "IF AGE > 65 PERFORM GRANT-PENSION END-IF
         IF AGE < 18 GO TO ELSEWHERE END-IF
         MOVE 5 TO FEE.",
        &[
            "When the age is greater than 65, the system shall",
            "pension",
            "[The age is at least 18.] The system shall set the fee to 5.",
        ],
    );
}
