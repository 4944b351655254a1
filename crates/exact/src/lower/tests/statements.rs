use super::*;
use crate::{Body, Operation, ParagraphId, Procedure, ReadOrder};

const DATA: &str = "01 A PIC 9. 88 A-ON VALUE 1. 01 B PIC 9. 01 C PIC 9.
    01 G. 05 T OCCURS 3 ASCENDING K L INDEXED I J. 10 K PIC 9. 88 K-ON VALUE 1. 10 L PIC 9.";

fn unit_of(procedure: &str) -> Unit {
    lowered(&program(DATA, procedure), Dialect::Ibm)
}

#[test]
fn abbreviated_conditions_are_written_out() {
    for (text, expected) in [
        ("A = 1 OR 2 AND B", "(A Equal 1 or (A Equal 2 and A Equal B))"),
        ("A > B AND NOT < C OR 3", "((A Greater B and A AtLeast C) or A AtLeast 3)"),
        ("A NOT = B OR NOT C", "(A NotEqual B or not A NotEqual C)"),
        ("NOT A = B OR C", "(not A Equal B or A Equal C)"),
        ("B = 1 OR A-ON", "(B Equal 1 or A-ON of A)"),
        ("A = (1 OR 2) AND (B + 1) > C", "((A Equal 1 or A Equal 2) and (B Add 1) Greater C)"),
        ("A (< 3 OR > 8)", "(A Less 3 or A Greater 8)"),
        ("A = 1 OR ZERO", "(A Equal 1 or A Equal Figurative(Zero))"),
        ("A IS NOT POSITIVE", "not A Greater 0"),
        ("K-ON (I +1)", "K-ON of G.T.K[(I Add 1)]"),
        ("A = 1 OR WHAT", "?WHAT is not defined, so it may be a value or a condition"),
        ("K = 1", "?K takes 1 subscripts, and has 0"),
    ] {
        let unit = unit_of(&format!("IF {text} GOBACK."));
        let Action::If { condition, then, .. } = actions(&unit)[0] else { panic!("{text}") };
        assert_eq!((show_test(&unit, condition).as_str(), then.len()), (expected, 1));
    }
}

#[test]
fn each_when_is_held_against_its_subject() {
    let unit = unit_of(
        "EVALUATE A ALSO FALSE ALSO A-ON WHEN NOT 1 THRU 3 ALSO B = 1 ALSO FALSE WHEN > 5 ALSO ANY ALSO TRUE EXIT
         WHEN 1 EXIT WHEN OTHER GOBACK.",
    );
    let Action::Evaluate(evaluate) = actions(&unit)[0] else { panic!() };
    let tests = |arm: usize, when: usize| -> Vec<_> {
        evaluate.arms[arm].whens[when].tests.iter().map(|test| show_test(&unit, test)).collect()
    };
    assert_eq!(tests(0, 0), ["not 1 <= A <= 3", "not B Equal 1", "not A-ON of A"]);
    assert_eq!(tests(0, 1), ["A Greater 5", "Constant(true)", "A-ON of A"]);
    assert_eq!(tests(1, 0)[0], "?a WHEN must have one object for each subject");
    assert!(evaluate.other.is_some());
}

#[test]
fn arithmetic_keeps_the_order_of_its_operands() {
    for (text, expected) in [
        ("SUBTRACT A 1 FROM B", "Some(Subtract) (A Add 1)"),
        ("SUBTRACT A 1 FROM B GIVING C", "None (B Subtract (A Add 1))"),
        ("ADD A TO B GIVING C", "None (A Add B)"),
        ("DIVIDE A INTO B", "Some(Divide) A"),
        ("DIVIDE A INTO B GIVING C", "None (B Divide A)"),
        ("DIVIDE A BY B GIVING C", "None (A Divide B)"),
        ("SET I DOWN BY 2", "Some(Subtract) 2"),
    ] {
        let unit = unit_of(text);
        let Action::Arithmetic(arithmetic) = actions(&unit)[0] else { panic!("{text}") };
        let assignment = &arithmetic.assignments[0];
        assert_eq!(format!("{:?} {}", assignment.update, show(&unit, &assignment.value)), expected);
    }
}

#[test]
fn corresponding_pairs_only_what_the_standard_pairs() {
    let parts = "10 N PIC 9. 10 M REDEFINES N PIC 9. 10 FILLER PIC X. 10 O PIC 9 OCCURS 2. 10 S. 15 X PIC X.";
    let data = format!("01 P. 05 F OCCURS 2. {parts} 10 Y PIC 9. 01 Q. {parts} 10 Z. 15 Y PIC 9.");
    let unit = lowered(&program(&data, "MOVE CORR F (2) TO Q. ADD CORR F (1) TO Q."), Dialect::Ibm);
    let [Action::MoveCorresponding { pairs, .. }, Action::Arithmetic(sum)] = actions(&unit)[..] else { panic!() };
    let pairs: Vec<_> =
        pairs.iter().map(|(from, to)| [from, to].map(|end| show_reference(&unit, end)).join(">")).collect();
    assert_eq!((pairs, sum.assignments.len()), (vec!["P.F.N[2]>Q.N".into(), "P.F.S.X[2]>Q.S.X".into()], 1));
}

#[test]
fn a_name_is_found_by_its_qualifiers_or_refused() {
    let copies: String = (0..40).map(|copy| format!("01 R{copy}. 05 H. 10 X PIC X.\n")).collect();
    let unit = lowered(&program(&copies, "MOVE X OF R17 TO X IN H OF R39. MOVE X TO R1."), Dialect::Ibm);
    let [Action::Move { from, to }, Action::Unsupported { reason, items, .. }] = actions(&unit)[..] else { panic!() };
    assert_eq!([show(&unit, from), show_reference(&unit, &to[0])], ["R17.H.X", "R39.H.X"]);
    assert_eq!((&**reason, items.len()), ("X names more than one thing", 41));
}

#[test]
fn a_label_is_looked_for_in_its_own_section_first() {
    let unit = unit_of("S SECTION. P. EXIT. Q. EXIT. R SECTION. PERFORM P. PERFORM P OF S THRU S. P. PERFORM GONE.");
    let range = |action: &Action| match action {
        Action::Perform(perform) => Some(perform.body.clone()),
        _ => None,
    };
    let body = |first, last| Body::Procedure(Procedure { first: ParagraphId(first), last: ParagraphId(last) });
    assert_eq!(actions(&unit).into_iter().filter_map(range).collect::<Vec<_>>(), [body(4, 4), body(1, 2)]);
    assert_eq!(gaps(&unit), ["the paragraph GONE is not defined"]);
}

#[test]
fn a_search_has_its_index_and_its_keys_in_order() {
    let unit = unit_of("SEARCH T VARYING J WHEN A = 1 EXIT. SEARCH ALL T WHEN 2 = L (I) AND K-ON (I) EXIT.");
    let [Action::Search(serial), Action::Search(binary)] = actions(&unit)[..] else { panic!() };
    assert_eq!((unit[serial.index].name.as_deref(), &serial.varying), (Some("J"), &None));
    let tests: Vec<_> = binary.arms[0].whens[0].tests.iter().map(|test| show_test(&unit, test)).collect();
    assert_eq!(tests, ["K-ON of G.T.K[I]", "G.T.L[I] Equal 2"]);
}

#[test]
fn an_unsupported_statement_keeps_its_items_and_the_statements_inside() {
    for text in [
        "CALL A USING 1 2 ( ON EXCEPTION GOBACK",
        "SEARCH A WHEN B = 1 GOBACK",
        "ADD A TO 1 ON SIZE ERROR GOBACK",
        "PERFORM A A GOBACK",
    ] {
        let unit = unit_of(&text.replace("PERFORM A A", "PERFORM VARYING A"));
        let Action::Unsupported { items, .. } = actions(&unit)[0] else { panic!("{text}") };
        let inside: usize = actions(&unit)[0].blocks().into_iter().map(Vec::len).sum();
        assert_eq!((unit[items[0]].name.as_deref(), inside, unit.gaps.len()), (Some("A"), 1, 1), "{text}");
    }
}

#[test]
fn a_read_is_by_key_or_in_order_as_its_file_and_its_words_say() {
    let unit = lowered(
        "PROGRAM-ID. T.\nFILE-CONTROL. SELECT F ASSIGN F INDEXED ACCESS DYNAMIC RECORD K ALTERNATE L.\nFILE SECTION.
         FD F. 01 R. 05 K PIC X. 05 L. 10 M PIC X. 10 N PIC X.\nPROCEDURE DIVISION.
         READ F. READ F KEY L. READ F NEXT. START F KEY > M. READ F NEXT INVALID KEY EXIT.",
        Dialect::Ibm,
    );
    let orders = actions(&unit).into_iter().map(|action| match action {
        Action::Record(access) => match access.operation {
            Operation::Read { order, .. } => Some(order),
            Operation::Start { key, .. } => Some(ReadOrder::Keyed(key)),
            _ => None,
        },
        _ => None,
    });
    let (prime, alternate) = (Some(ReadOrder::Keyed(0)), Some(ReadOrder::Keyed(1)));
    assert_eq!(orders.collect::<Vec<_>>(), [prime, alternate, Some(ReadOrder::Next), alternate, None]);
}

/// The command, then each operand with `<` if it is read and `>` if it is set.
fn show_exec(action: &Action) -> String {
    let Action::Exec(exec) = action else { panic!("{action:?}") };
    let named =
        exec.operands.iter().filter(|operand| !operand.name.starts_with("EIBRESP") && !operand.name.starts_with("SQL"));
    named.fold(exec.command.to_string(), |shown, operand| {
        format!(
            "{shown} {}{}{}",
            operand.name,
            ["", "<"][usize::from(operand.is_read)],
            ["", ">"][usize::from(operand.is_written)]
        )
    })
}

#[test]
fn a_command_reads_some_operands_and_sets_others() {
    for (text, expected) in [
        (
            "CICS READ FILE('F') INTO(G) RIDFLD(A) LENGTH(B) GTEQ RESP(C)",
            "READ FILE< INTO> RIDFLD< LENGTH<> GTEQ RESP>",
        ),
        ("CICS WRITEQ QUEUE('Q') FROM(G) LENGTH(LENGTH OF G) ITEM(A)", "WRITEQ TS QUEUE< FROM< LENGTH< ITEM>"),
        ("CICS SEND MAP('M') ERASE", "SEND MAP MAP< ERASE FROM<"),
        ("CICS BIF DEEDIT FIELD(G)", "BIF DEEDIT FIELD<>"),
        ("CICS INQUIRE FILE(G) OPENSTATUS(A)", "INQUIRE FILE FILE< OPENSTATUS<>"),
        ("SQL SELECT X INTO :A :B FROM Y WHERE Z = :C", "SELECT A> B> C<"),
        ("SQL AT :G INSERT INTO Y VALUES (:A)", "INSERT G< A<"),
        ("SQL SET :A = :B + 1", "SET A> B<"),
        (
            "DLI GET UNIQUE USING PCB(1) SEGMENT(S) INTO(G) WHERE(X = A OR Y > B)",
            "GU PCB< SEGMENT< INTO> WHERE< OR< DIBSTAT>",
        ),
    ] {
        assert_eq!(show_exec(actions(&unit_of(&format!("EXEC {text} END-EXEC.")))[0]), expected);
    }
}

#[test]
fn whenever_and_cursors_follow_the_order_of_the_text() {
    let data = format!(
        "{DATA} EXEC SQL WHENEVER NOT FOUND GO TO :Q END-EXEC.
         EXEC SQL DECLARE CUR CURSOR FOR SELECT X FROM Y WHERE Z = :B AND W = 'it''s' END-EXEC."
    );
    let procedure = "P. EXEC SQL OPEN CUR END-EXEC EXEC SQL WHENEVER NOT FOUND CONTINUE END-EXEC.
        Q. EXEC SQL FETCH NEXT FROM CUR INTO :A END-EXEC EXEC CICS HANDLE CONDITION NOTFND(Q) ERROR END-EXEC.";
    let unit = lowered(&program(&data, procedure), Dialect::Ibm);
    let [open, Action::If { condition, then, .. }, Action::Continue, Action::Exec(fetch), Action::Exec(handle)] =
        actions(&unit)[..]
    else {
        panic!("{:?}", actions(&unit))
    };
    assert_eq!((show_exec(open), show_test(&unit, condition)), ("OPEN B<".into(), "SQLCA.SQLCODE Equal 100".into()));
    assert_eq!(then[0].action, Action::GoTo(Some(ParagraphId(1))));
    assert!(unit.programs[0].declarations[fetch.cursor.unwrap()].1.text.ends_with("Z = :B AND W = 'it''s'"));
    assert_eq!(handle.handlers, [("NOTFND".into(), Some(ParagraphId(1))), ("ERROR".into(), None)]);
}

#[test]
fn the_deepest_code_that_parses_is_lowered_on_a_small_stack() {
    let depth = shallflow_cobol_syntax::MAX_NESTING - 1;
    let formula = format!("COMPUTE A = {}{}1{}", "(- ".repeat(8), "1 + ".repeat(250), ")".repeat(8));
    for opener in
        ["IF A = 1\n", "EVALUATE A WHEN 1\n", "PERFORM 2 TIMES\n", "ADD 1 TO A SIZE ERROR\n", "SEARCH T WHEN A-ON\n"]
    {
        assert_eq!(gaps(&unit_of(&(opener.repeat(depth) + &formula))), [""; 0], "{opener}");
    }
}

#[test]
fn a_statement_that_only_cannot_be_run_says_what_it_moves() {
    let data = format!("{DATA} SCREEN SECTION. 01 FORM. 05 LINE 1 PIC 9 FROM A. 05 LINE 2 PIC 9 TO B.");
    for (text, expected) in [
        ("DISPLAY FORM", "Screen A >"),
        ("ACCEPT FORM ON ESCAPE GOBACK", "Screen > B"),
        ("DISPLAY A LINE B COL 2 HIGH C", "Screen A C >"),
        ("ACCEPT A FROM ARGUMENT-NUMBER", "Device(\"ARGUMENT-NUMBER\") > A"),
        ("JSON GENERATE A FROM G COUNT B", "Json G > A B"),
        ("JSON PARSE A INTO G", "Json A > G"),
    ] {
        let unit = lowered(&program(&data, text), Dialect::Ibm);
        let Action::Unsupported { transfer: Some(transfer), .. } = actions(&unit)[0] else { panic!("{text}") };
        let mut words = vec![format!("{:?}", transfer.medium)];
        words.extend(transfer.from.iter().map(|value| show(&unit, value)).chain([">".to_owned()]));
        words.extend(transfer.to.iter().chain(&transfer.reported).map(|item| show_reference(&unit, item)));
        assert_eq!((words.join(" ").as_str(), unit.gaps.len()), (expected, 0));
    }
}

#[test]
fn text_that_is_not_as_a_compiler_would_read_it_keeps_the_program_from_running() {
    for text in ["DISPLAY 'A\n.", ">>EVALUATE X\nGOBACK.", "REPLACE ==A== ==B==. GOBACK."] {
        assert_eq!(unit_of(text).programs[0].faults.len(), 1, "{text}");
    }
}
