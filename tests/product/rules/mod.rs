//! What the requirements say of small COBOL programs.

mod actions;
mod class;
mod conditions;
mod databases;
mod defects;
mod dialects;
mod flow;
mod missing;
mod names;
mod one_reading;
mod outcomes;
mod storage;
mod tables;

use serde_json::Value;

use crate::support::{Project, business_statements};

/// One free-format program with these declarations and statements.
fn project(declarations: &str, statements: &str) -> Project {
    let program = format!(
        ">>SOURCE FREE\nIDENTIFICATION DIVISION.\nPROGRAM-ID. P.\n{declarations}\nPROCEDURE DIVISION.\n{statements}\n"
    );
    Project::new(&[("P.cbl", &program)])
}

fn extract(declarations: &str, statements: &str) -> Value {
    project(declarations, statements).extract(&["--workers", "1"])
}

fn working(items: &str) -> String {
    format!("DATA DIVISION.\nWORKING-STORAGE SECTION.\n{items}")
}

/// Each business statement, after its preconditions in brackets.
fn rules(validation: &Value) -> Vec<String> {
    let leaves = validation["requirements"].as_array().unwrap().iter().filter(|leaf| leaf["class"] == "business");
    let given = |leaf: &Value| -> String {
        leaf["preconditions"].as_array().unwrap().iter().map(|text| format!("[{}] ", text.as_str().unwrap())).collect()
    };
    leaves.map(|leaf| given(leaf) + leaf["statement"].as_str().unwrap()).collect()
}

fn gaps(validation: &Value) -> Vec<&str> {
    validation["gaps"].as_array().unwrap().iter().map(|gap| gap["message"].as_str().unwrap()).collect()
}

/// Of the first entry point.
fn contract(validation: &Value) -> String {
    let contract = &validation["entry_points"][0]["io_contract"];
    format!("inputs {} outputs {}", contract["inputs"], contract["outputs"])
}

/// The disposition of each decision or paragraph, in the order of the source.
fn dispositions(validation: &Value, kind: &str) -> Vec<String> {
    let mut entries: Vec<&Value> =
        validation["ledger"].as_array().unwrap().iter().filter(|entry| entry["kind"] == kind).collect();
    entries.sort_by_key(|entry| entry["start_line"].as_u64());
    entries.iter().map(|entry| entry["disposition"].as_str().unwrap().to_owned()).collect()
}

const ACCOUNT_FILE: &str = "ENVIRONMENT DIVISION.
INPUT-OUTPUT SECTION.
FILE-CONTROL.
    SELECT ACCT-FILE ASSIGN TO ACCTS ORGANIZATION INDEXED RECORD KEY ACCT-ID FILE STATUS ACCT-STATUS.
DATA DIVISION.
FILE SECTION.
FD ACCT-FILE.
01 ACCT-REC.
   05 ACCT-ID PIC X(8).
   05 ACCT-BAL PIC S9(7)V99.
WORKING-STORAGE SECTION.
01 ACCT-STATUS PIC XX.
";

#[test]
fn a_withdrawal_reads_as_an_analyst_would_put_it() {
    let declarations = format!(
        "{ACCOUNT_FILE}
         01 WS-MAX-OVERDRAFT PIC 9(5)V99 VALUE 500.00.
         01 CUST-TIER PIC X.
            88 CUST-GOLD VALUE 'G' 'P'.
         01 WDR-AMT PIC S9(7)V99.
         01 WS-TEMP PIC S9(8)V99.
         01 WS-REJECT-CD PIC 99.
         01 WS-ERR-MSG PIC X(40)."
    );
    let validation = extract(
        &declarations,
        "MAIN. PERFORM 2000-CHECK-WITHDRAWAL THRU 2000-EXIT. GOBACK.
         2000-CHECK-WITHDRAWAL.
             IF WDR-AMT NOT > 0
                MOVE 'Amount must be positive' TO WS-ERR-MSG
                GO TO 2000-EXIT.
             COMPUTE WS-TEMP = WDR-AMT - ACCT-BAL
             IF WS-TEMP > WS-MAX-OVERDRAFT AND NOT CUST-GOLD
                MOVE 51 TO WS-REJECT-CD
             ELSE
                SUBTRACT WDR-AMT FROM ACCT-BAL
                REWRITE ACCT-REC
                IF ACCT-STATUS NOT = '00' PERFORM 9999-ABEND.
         2000-EXIT. EXIT.
         9999-ABEND. CALL 'CEE3ABD'.",
    );
    assert_eq!(
        rules(&validation),
        [
            "The system shall check the withdrawal and end the program.",
            "When the withdrawal amount is at most 0, the system shall report \"Amount must be positive\" and stop \
             checking the withdrawal.",
            "[The withdrawal amount is greater than 0.] When the withdrawal amount minus the account balance is \
             greater than the maximum overdraft (500.00) and the customer tier is not gold ('G' or 'P'), the system \
             shall set the reject code to 51.",
            "[The withdrawal amount is greater than 0.] When the withdrawal amount minus the account balance is at \
             most the maximum overdraft (500.00), or the customer tier is gold ('G' or 'P'), the system shall \
             subtract the withdrawal amount from the account balance and update the account file.",
        ]
    );
    assert_eq!(dispositions(&validation, "decision"), ["captured", "captured", "plumbing"]);
}

#[test]
fn what_is_not_understood_is_a_gap_and_the_rest_is_read() {
    let project = project(
        &working("01 AGE PIC 99.\n01 FEE PIC 99."),
        "IF AGE > ) MOVE 1 TO FEE END-IF\nIF AGE > 65 MOVE 2 TO FEE END-IF.\nFROBNICATE FEE.",
    );
    assert_eq!(project.try_extract(&[]).status.code(), Some(1), "half of the decisions are unaccounted for");
    let validation = project.json("validation.json");
    let gaps = validation["gaps"].as_array().unwrap().iter();
    let gaps: Vec<String> = gaps.map(|gap| format!("{} {}", gap["line"], gap["message"].as_str().unwrap())).collect();
    assert_eq!(gaps, ["9 `AGE > )` is not understood", "11 `FROBNICATE FEE` is not understood"]);
    assert_eq!(dispositions(&validation, "decision"), ["unaccounted", "captured"]);
    assert!(
        business_statements(&validation)
            .contains(&"When the age is greater than 65, the system shall set the fee to 2.".into())
    );
}

#[test]
fn a_glossary_explains_the_abbreviations_that_a_run_lists() {
    let program = ">>SOURCE FREE\nPROGRAM-ID. P.\nDATA DIVISION.\nWORKING-STORAGE SECTION.\n01 KTO-BLP PIC 99.\n\
                   *> Interest owed\n01 RNT PIC 99.\nPROCEDURE DIVISION.\nIF KTO-BLP > 5 MOVE 1 TO RNT.\n";
    let project = Project::new(&[("P.cbl", program)]);
    let statements = business_statements(&project.extract(&[]));
    assert_eq!(statements, ["When the KTO BLP is greater than 5, the system shall set the interest owed to 1."]);
    assert!(project.artifact("requirements.md").split_once("## Unknown abbreviations").unwrap().1.contains("KTO"));

    let glossary = project.root.path().join("terms.csv");
    std::fs::write(&glossary, "KTO,account\nBLP,amount\n").unwrap();
    let setting = format!("wording.glossary={}", glossary.display());
    assert!(business_statements(&project.extract(&["--set", &setting]))[0].starts_with("When the account amount is"));
}

#[test]
fn a_paragraph_cut_into_chunks_gives_the_same_rules() {
    let tests: String =
        (1..=150).map(|n| format!("       IF AGE = {n}\n          MOVE {} TO FEE\n       END-IF\n", 2 * n)).collect();
    let program = format!(
        ">>SOURCE FREE\nPROGRAM-ID. P.\n{}\nPROCEDURE DIVISION.\nLONG.\n{tests}.\n",
        working("01 AGE PIC 999.\n01 FEE PIC 999.")
    );
    let project = Project::new(&[("P.cbl", &program)]);
    let (whole, cut) = (project.extract(&[]), project.extract(&["--set", "max_uoa_tokens=500"]));
    assert_eq!(rules(&whole).len(), 150);
    assert_eq!(rules(&cut), rules(&whole));
    let evidence = |validation: &Value| -> Vec<Value> {
        validation["requirements"]
            .as_array()
            .unwrap()
            .iter()
            .map(|leaf| leaf["evidence"][0]["start_line"].clone())
            .collect()
    };
    assert_eq!(evidence(&cut), evidence(&whole));
    assert!(cut["units"].as_array().unwrap().len() > 3);
}
