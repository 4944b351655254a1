//! Words have one reading, and leave nothing out.

use serde_json::Value;

use super::{extract, rules, working};

const NUMBERS: &str = "01 AGE PIC S999. 01 CLAIMS PIC S999. 01 FEE PIC S9(9). 01 TIER PIC X.";

fn told(items: &str, statements: &str) -> Vec<String> {
    rules(&extract(&working(items), statements))
}

/// Each entry of the ledger about statements: its lines, counted from the first statement, and its disposition.
fn statement_entries(validation: &Value, first_line: u64) -> Vec<String> {
    let entries = validation["ledger"].as_array().unwrap().iter().filter(|entry| entry["kind"] == "statement");
    let line = |entry: &Value, key: &str| entry[key].as_u64().unwrap() + 1 - first_line;
    let told = |entry: &Value| {
        format!("{}-{} {}", line(entry, "start_line"), line(entry, "end_line"), entry["disposition"].as_str().unwrap())
    };
    entries.map(told).collect()
}

#[test]
fn and_with_or_is_grouped_as_the_code_groups_it() {
    for (test, words) in [
        (
            "(AGE < 21 OR > 75) AND CLAIMS > 2",
            "(the age is less than 21 or is greater than 75) and the claims is greater than 2",
        ),
        ("CLAIMS > 2 AND (TIER = 'A' OR 'B')", "the claims is greater than 2 and (the tier is 'A' or 'B')"),
        ("AGE > 20 AND < 76 OR CLAIMS = 0", "(the age is greater than 20 and is less than 76), or the claims is 0"),
        ("AGE < 21 OR > 75", "the age is less than 21 or is greater than 75"),
        ("AGE > 20 AND < 76 AND CLAIMS = 0", "the age is greater than 20 and is less than 76 and the claims is 0"),
    ] {
        let expected = format!("When {words}, the system shall set the fee to 250.");
        assert_eq!(told(NUMBERS, &format!("IF {test} MOVE 250 TO FEE.")), [expected]);
    }
}

#[test]
fn a_function_shows_where_its_argument_ends() {
    for (formula, words) in [
        ("FUNCTION ABS(AGE - CLAIMS)", "the absolute value of (the age minus the claims)"),
        ("FUNCTION ABS(AGE) - CLAIMS", "(the absolute value of the age) minus the claims"),
        ("AGE - FUNCTION ABS(CLAIMS)", "the age minus the absolute value of the claims"),
        ("AGE - FUNCTION ABS(CLAIMS) + 1", "the age minus (the absolute value of the claims) plus 1"),
        ("FUNCTION MAX(AGE, CLAIMS + 1)", "the age and (the claims plus 1)"),
        ("FUNCTION MAX(AGE, CLAIMS) + 1", "the age and the claims) plus 1"),
    ] {
        let found = told(NUMBERS, &format!("COMPUTE FEE = {formula}."));
        assert!(found[0].ends_with(&format!(" {words}.")), "{found:?}");
    }
}

#[test]
fn no_list_is_cut_short() {
    let listing = |count: u32| {
        let values: String = (0..count).map(|at| format!("{}\n", 5000 + 2 * at)).collect();
        extract(
            &working(&format!("01 ZONE PIC 9(4).\n88 REMOTE VALUE {values}.\n01 FEE PIC 99.")),
            "IF REMOTE MOVE 19 TO FEE.",
        )
    };
    assert!(rules(&listing(200))[0].contains("5394, 5396 or 5398)"));
    let longest = listing(1200);
    assert!(rules(&longest)[0].contains("one of the 1,200 values that REMOTE lists"));
    assert_eq!(longest["requirements"][0]["logic"]["when"]["state"]["values"].as_array().unwrap().len(), 1200);

    let record =
        |name: &str| format!("01 {name}.\n") + &(1..=20).map(|n| format!("05 PART-{n} PIC X.\n")).collect::<String>();
    let copied = told(
        &format!("LINKAGE SECTION.\n{}{}", record("ORDER-RECORD"), record("INVOICE-RECORD")),
        "MOVE CORRESPONDING ORDER-RECORD TO INVOICE-RECORD.",
    );
    assert!(copied[0].contains("19 and 20 of the invoice record from"), "{copied:?}");
}

#[test]
fn lost_leading_digits_are_stated_but_the_carry_of_a_total_is_not() {
    let items = "LINKAGE SECTION. 01 INVOICE PIC 9(7)V99. 01 CHEQUE PIC 9(4)V99. 01 UNITS PIC 999. 01 STOCK PIC 999.
                 01 TOTAL PIC 9(7)V99. 01 RATE PIC 99V9999.";
    for (statement, words) in [
        ("MOVE INVOICE TO CHEQUE", "set the cheque to the invoice (keeping only its last 4 whole digits)"),
        ("ADD INVOICE TO CHEQUE", "add the invoice to the cheque (the result keeping only its last 4 whole digits)"),
        ("COMPUTE STOCK = UNITS * 12", "calculate the stock as the units times 12, keeping only its last 3 digits"),
        ("ADD UNITS TO STOCK", "add the units to the stock (the result keeping only its last 3 digits)"),
        (
            "COMPUTE CHEQUE = INVOICE / 1000",
            "calculate the cheque as the invoice divided by 1000, truncated to 2 decimal places",
        ),
        ("MULTIPLY RATE BY TOTAL", "multiply the total by the rate (the result truncated to 2 decimal places)"),
        ("ADD 1 TO UNITS", "add 1 to the units"),
        ("ADD INVOICE TO TOTAL", "add the invoice to the total"),
    ] {
        assert_eq!(told(items, &format!("{statement}.")), [format!("The system shall {words}.")]);
    }
    let checked = told(items, "COMPUTE STOCK = UNITS * 12 ON SIZE ERROR MOVE 999 TO STOCK END-COMPUTE.").join("\n");
    assert!(checked.contains("units times 12") && !checked.contains("keeping"), "{checked}");
}

#[test]
fn a_statement_that_no_rule_holds_is_in_the_ledger() {
    let validation = extract(
        &working(&format!("{NUMBERS} 01 WS-TEMP PIC S9(4).")),
        "CHARGE. COMPUTE WS-TEMP = AGE + CLAIMS
             IF TIER = 'A' MOVE 1 TO FEE END-IF
             IF WS-TEMP > 9 MOVE 2 TO FEE END-IF
             PERFORM UNTIL FEE > 50
                IF TIER = 'B' ADD 5 TO FEE END-IF
             END-PERFORM
             GO TO DONE.
             ADD 375 TO FEE
             ADD 376 TO FEE.
         DONE. GOBACK.",
    );
    assert_eq!(statement_entries(&validation, 8), ["1-1 plumbing", "4-4 captured", "8-9 unreachable"]);
    assert!(!rules(&validation).concat().contains("375"));
}

#[test]
fn a_condition_with_many_alternatives_is_kept_whole() {
    let items: String = (1..=16).map(|n| format!("01 SCORE-{n} PIC 999.\n")).collect();
    let exits: String = (2..=16).map(|n| format!("IF SCORE-{n} > {} GOBACK END-IF\n", 100 + n)).collect();
    let found = told(&format!("{items}01 FEE PIC 99."), &format!("IF SCORE-1 = 7\n{exits}END-IF\nMOVE 42 TO FEE."));
    let last = found.last().unwrap();
    assert!(last.contains("not 7") && (102..=116).all(|limit| last.contains(&format!("at most {limit}"))), "{last}");
}

#[test]
fn a_chain_too_long_to_list_points_to_its_decisions() {
    let items: String = (1..=70).map(|n| format!("01 SCORE-{n} PIC 999. ")).collect();
    let exits: String = (1..=70).map(|n| format!("IF SCORE-{n} > {}\nGOBACK END-IF\n", 100 + n)).collect();
    let validation = extract(&working(&format!("{items}\n01 FEE PIC 99.")), &format!("VET.\n{exits}MOVE 42 TO FEE."));
    let mut leaves = validation["requirements"].as_array().unwrap().iter();
    let last = leaves.find(|leaf| leaf["statement"] == "The system shall set the fee to 42.").unwrap();
    assert_eq!(
        last["preconditions"][0],
        "The decisions of VET from the test whether the score 1 is greater than 101 to the test whether the score 6 is \
         greater than 106 let control through."
    );
    assert_eq!(last["preconditions"][1], "The score 7 was at most 107.");
    assert_eq!([&last["evidence"][1]["start_line"], &last["evidence"][1]["end_line"]], [10, 20]);
}

#[test]
fn rules_that_take_turns_on_the_same_data_say_so() {
    let found = told(
        NUMBERS,
        "PERFORM 3 TIMES
            COMPUTE FEE = FEE + AGE
            IF FEE > 1000 SUBTRACT 25 FROM FEE ELSE ADD 7 TO FEE END-IF
            IF TIER = 'A' ADD 1 TO CLAIMS END-IF
         END-PERFORM.",
    );
    let is_later: Vec<bool> = found.iter().map(|rule| rule.contains(", later in the same pass, ")).collect();
    assert_eq!(is_later, [false, true, true, false], "{found:#?}");
}

#[test]
fn a_message_that_a_later_one_can_replace_says_so() {
    let first = "IF AGE > 6 MOVE 'Too old' TO ERROR-MESSAGE END-IF";
    let second = "IF CLAIMS > 2 MOVE 'Too many' TO ERROR-MESSAGE END-IF";
    for (statements, is_replaced) in [
        (format!("{first} {second}."), true),
        (format!("MAIN. PERFORM ONE PERFORM TWO GOBACK.\nONE. {first}.\nTWO. {second}."), true),
        (format!("{first} IF AGE < 2 MOVE 'Too many' TO ERROR-MESSAGE END-IF."), false),
        (format!("IF AGE > 6 MOVE 'N' TO TIER {first} END-IF IF TIER = 'Y' {second} END-IF."), false),
        (format!("{first} DISPLAY ERROR-MESSAGE {second}."), false),
        (format!("{first} IF ERROR-MESSAGE = SPACES {second} END-IF."), false),
        (format!("IF AGE > 6 MOVE 'Too old' TO ERROR-MESSAGE ELSE {second} END-IF."), false),
        (format!("IF AGE > 6 MOVE 'Too old' TO ERROR-MESSAGE GOBACK END-IF {second}."), false),
    ] {
        let found = told(&format!("{NUMBERS} 01 ERROR-MESSAGE PIC X(30)."), &statements);
        let has_reserve = |text: &str| found.iter().find(|rule| rule.contains(text)).unwrap().contains("can replace");
        assert_eq!([has_reserve("Too old"), has_reserve("Too many")], [is_replaced, false], "{found:#?}");
    }
}
