use std::fmt::Write;

use shallflow_model::Text;
use shallflow_source::Format;

use super::{MAX_NESTING, parse};
use crate::text::{Expanded, Found, Library, Options, Prefix, Request, expand, lex};
use crate::tree::*;

struct NoMembers;

impl Library for NoMembers {
    fn find(&mut self, _: &Request, _: &Text, _: bool) -> Option<Found> {
        None
    }
}

/// Lines that are indented by four are in area B.
fn read(text: &str) -> (Expanded, Tree) {
    let text: String = text.lines().flat_map(|line| ["       ", line, "\n"]).collect();
    let source =
        expand(&"T.cbl".into(), lex(&text, Options { format: Format::Variable, ..Options::default() }), &mut NoMembers);
    let tree = parse(&source);
    (source, tree)
}

fn gaps(tree: &Tree) -> Vec<&str> {
    tree.gaps.iter().map(|gap| gap.message.as_str()).collect()
}

/// The paragraphs, with each statement as its verb and each block in brackets.
fn shape(text: &str) -> String {
    fn block(source: &Expanded, statements: &[Statement]) -> String {
        let shown = statements.iter().map(|statement| {
            let mut shown = source.tokens.get(statement.head.start).map_or(String::new(), |verb| verb.text.to_string());
            let phrases =
                statement.phrases.iter().map(|phrase| (if phrase.is_negated { "not " } else { "on " }, &phrase.body));
            let blocks: Vec<&Block> = match &statement.kind {
                StatementKind::If { then, otherwise, .. } => {
                    [then].into_iter().chain(otherwise.iter().map(|(_, block)| block)).collect()
                }
                StatementKind::Evaluate { arms, .. } => arms.iter().map(|arm| &arm.body).collect(),
                StatementKind::Search { arms, .. } => arms.iter().map(|arm| &arm.body).collect(),
                StatementKind::Perform { target: None, body, .. } => vec![body],
                StatementKind::Unread => {
                    shown.insert(0, '?');
                    Vec::new()
                }
                _ => Vec::new(),
            };
            for (label, inner) in phrases.chain(blocks.into_iter().map(|inner| ("", inner))) {
                write!(shown, "[{label}{}]", block(source, inner)).unwrap();
            }
            shown
        });
        shown.collect::<Vec<_>>().join(" ")
    }
    let (source, tree) = read(&format!("PROCEDURE DIVISION.\n{text}"));
    let paragraphs = tree.programs[0].procedure.paragraphs.iter().flat_map(|paragraph| {
        let sentences = paragraph.sentences.iter().map(|sentence| block(&source, &sentence.statements) + ".");
        paragraph.name.iter().map(|name| format!("{name}:")).chain(sentences).collect::<Vec<_>>()
    });
    paragraphs.collect::<Vec<_>>().join(" ")
}

fn statement(text: &str) -> StatementKind {
    let (_, tree) = read(&format!("PROCEDURE DIVISION.\n    {text}."));
    assert_eq!(gaps(&tree), [""; 0], "{text}");
    let statements = &tree.programs[0].procedure.paragraphs[0].sentences[0].statements;
    assert_eq!(statements.len(), 1, "{text}");
    statements[0].kind.clone()
}

fn show(value: &Expr) -> String {
    match value {
        Expr::Number(digits) => digits.to_string(),
        Expr::Reference(item) | Expr::Function(item) => {
            let subscripts: String = item.subscripts.iter().map(|subscript| format!("[{}]", show(subscript))).collect();
            let slice = item.slice.as_ref().map(|slice| {
                format!("{{{}:{}}}", show(&slice.start), slice.length.as_ref().map(show).unwrap_or_default())
            });
            [std::slice::from_ref(&item.name), &item.qualifiers].concat().join("<")
                + &subscripts
                + &slice.unwrap_or_default()
        }
        Expr::Binary(left, operator, right) => format!("({} {operator:?} {})", show(left), show(right)),
        Expr::Negated(inner) => format!("-{}", show(inner)),
        other => format!("{other:?}"),
    }
}

fn formula(text: &str) -> Expr {
    let StatementKind::Compute { value, .. } = statement(&format!("COMPUTE X = {text}")) else { panic!("{text}") };
    value
}

#[test]
fn operators_bind_as_the_standard_says() {
    for (text, expected) in [
        ("A + B * C", "(A Add (B Multiply C))"),
        ("A - B - C", "((A Subtract B) Subtract C)"),
        ("- A ** 2 ** 3", "((-A Power 2) Power 3)"),
        ("A -1 * 2", "(A Subtract (1 Multiply 2))"),
        ("(A+B)/C", "((A Add B) Divide C)"),
        ("A OF B IN C (I, J + 1) (2:)", "A<B<C[I][(J Add 1)]{2:}"),
        ("A (I +1:N -1)", "A{(I Add +1):(N Subtract 1)}"),
        ("FUNCTION MAX (A, (B + 1), - C -2)", "MAX[A][(B Add 1)][-C][-2]"),
        ("FUNCTION SUM (T (ALL))", "SUM[T[EveryElement]]"),
        ("FUNCTION CURRENT-DATE (1:8)", "CURRENT-DATE{1:8}"),
    ] {
        assert_eq!(show(&formula(text)), expected);
    }
}

#[test]
fn a_literal_keeps_its_prefix_and_its_pieces() {
    let text = |content: &str, prefix| Expr::Text(content.into(), prefix);
    let hex = |digits: &str| Expr::Hex(digits.into(), Prefix::None);
    assert_eq!(formula("Z'a'"), text("a", Prefix::NullEnded));
    assert_eq!(formula("H'ff'"), Expr::Hex("FF".into(), Prefix::Number));
    let (a, b) = (text("a", Prefix::None), text("b", Prefix::None));
    assert_eq!(formula("'a' & X'0A' & 'b' & X'00'"), Expr::Joined(vec![a.clone(), hex("0A"), b, hex("00")]));
    assert_eq!(formula("X'0A' & 'a'"), Expr::Joined(vec![hex("0A"), a]));
}

#[test]
fn a_word_closes_the_nearest_statement_that_awaits_it() {
    for (text, expected) in [
        ("IF A IF B GOBACK ELSE EXIT ELSE CONTINUE. GOBACK.", "IF[IF[GOBACK][EXIT]][CONTINUE]. GOBACK."),
        ("IF A THEN READ F AT END GOBACK END-IF EXIT.", "IF[READ[on GOBACK]] EXIT."),
        ("READ F END ADD 1 TO A SIZE ERROR EXIT NOT AT END GOBACK END-READ.", "READ[on ADD[on EXIT]][not GOBACK]."),
        ("CALL A ON EXCEPTION DISPLAY B NOT ON EXCEPTION EXIT.", "CALL[on DISPLAY][not EXIT]."),
        ("EVALUATE A WHEN 1 WHEN 2 IF B EXIT WHEN OTHER GOBACK END-EVALUATE.", "EVALUATE[IF[EXIT]][GOBACK]."),
        ("EVALUATE A WHEN 1 EVALUATE B WHEN OTHER EXIT WHEN 2 GOBACK.", "EVALUATE[EVALUATE[EXIT]][GOBACK]."),
        ("SEARCH T AT END GOBACK WHEN A NEXT SENTENCE WHEN B EXIT.", "SEARCH[on GOBACK][NEXT][EXIT]."),
        ("PERFORM N (1) TIMES PERFORM P N TIMES END-PERFORM EXIT.", "PERFORM[PERFORM] EXIT."),
        ("IF A END-READ GOBACK END-IF ELSE EXIT.", "IF[?END-READ GOBACK] ?ELSE EXIT."),
        ("IF A = = 1 GOBACK ELSE EXIT.", "IF[GOBACK][EXIT]."),
        ("ADD TO TO A ON SIZE ERROR GOBACK END-ADD EXIT.", "?ADD[on GOBACK] EXIT."),
        ("MOVE A TO B 'C' GOBACK.", "?MOVE GOBACK."),
        ("EVALUATE A EXIT WHEN 1 GOBACK.", "?EVALUATE EXIT EVALUATE[GOBACK]."),
        ("OBTAIN CALC C ON DB-REC-NOT-FOUND EXIT GOBACK. EXIT.", "OBTAIN ON[EXIT GOBACK]. EXIT."),
        ("EXEC ADABAS READ X END-EXEC GOBACK.", "EXEC GOBACK."),
    ] {
        assert_eq!(shape(&format!("    {text}")), expected);
    }
}

#[test]
fn headers_are_found_where_periods_are_forgotten_and_names_are_reserved_elsewhere() {
    for (text, expected) in [
        ("A.\n    IF X GOBACK END-IF\nB.\n    EXIT.", "A: IF[GOBACK]. B: EXIT."),
        ("A.\n    PERFORM B\n    MOVE 1 TO X\nB.\n    EXIT.", "A: PERFORM MOVE. B: EXIT."),
        ("A.\n    MOVE 1 TO X\nRETURN-CODE.", "A: MOVE."),
        ("A\n    GOBACK.\n100 SECTION 50.\n0200. EXIT.", "A: GOBACK. 100: 0200: EXIT."),
        (
            "A.\n    PERFORM RESET\n    GO TO\n    FINISH.\nRESET. EXIT.\nFINISH. EXIT.",
            "A: PERFORM GO. RESET: EXIT. FINISH: EXIT.",
        ),
        ("A.\n    MOVE STORE TO B\n    RAISE C.", "A: MOVE ?RAISE."),
    ] {
        assert_eq!(shape(text), expected);
    }
    let (_, tree) = read("DATA DIVISION.\n01 FREE PIC X.\nPROCEDURE DIVISION.\n    MOVE 'A' TO B FREE.");
    assert_eq!(tree.programs[0].procedure.paragraphs[0].sentences[0].statements.len(), 1);
}

#[test]
fn each_form_of_statement_is_understood() {
    for (text, expected) in [
        ("MOVE CORR A TO B", "is_corresponding: true"),
        ("ADD A B GIVING C ROUNDED MODE IS NEAREST-EVEN D", "NearestEven"),
        ("DIVIDE A BY B GIVING C REMAINDER D", "DivideBy"),
        ("INITIALIZE A WITH FILLER ALL TO VALUE THEN REPLACING NUMERIC DATA BY 1 THEN TO DEFAULT", "to_default: true"),
        ("SET A B TO ON C TO OFF", "Switch(false)"),
        ("SET ADDRESS OF A TO NULL", "AddressOf"),
        ("STRING A B DELIMITED BY ' ' C DELIMITED SIZE INTO D WITH POINTER E", "pointer: Some"),
        ("UNSTRING A DELIMITED ALL ' ' OR ',' INTO B DELIMITER IN C COUNT D E TALLYING F", "tallying: Some"),
        ("INSPECT A TALLYING B FOR ALL 'X' 'Y' C FOR CHARACTERS AFTER 'Z' REPLACING FIRST 'A' BY 'B'", "First"),
        ("EXAMINE A TALLYING UNTIL FIRST 'Q' REPLACING BY '0'", "before: Some"),
        ("TRANSFORM A CHARACTERS FROM 'AB' TO 'BA'", "converting: Some"),
        ("ACCEPT A FROM DAY YYYYDDD", "Day { has_century: true }"),
        ("ACCEPT A AT 0812 WITH UPDATE ON ESCAPE GOBACK", "Screen"),
        ("DISPLAY 'A' LINE 4 COL 10 LOW B LINE 4 HIGH", "is_on_screen: true"),
        ("DISPLAY A UPON SYSERR WITH NO ADVANCING", "is_advancing: false"),
        (
            "PERFORM A OF S THRU B WITH TEST AFTER VARYING I FROM 1 BY 1 UNTIL I > 2 AFTER J FROM I UNTIL C",
            "tests_after: true",
        ),
        ("GO A B DEPENDING ON I", "depending_on: Some"),
        ("ALTER A TO PROCEED TO B C TO D", "name: \"D\""),
        ("STOP RUN RETURNING 4", "End(StopRun, Some"),
        ("CALL 'P' USING A BY CONTENT B OMITTED BY VALUE LENGTH OF C RETURNING D", "passing: Content, value: None"),
        ("ENTRY 'DLITCBL' USING A", "DLITCBL"),
        ("ALLOCATE 10 CHARACTERS INITIALIZED RETURNING P", "is_size: true"),
        ("OPEN INPUT A WITH NO REWIND B I-O C", "(InputOutput, \"C\")"),
        ("CLOSE A WITH LOCK B REEL FOR REMOVAL", "(\"B\", Reel)"),
        ("READ F PREVIOUS RECORD INTO A WITH NO LOCK", "Previous"),
        ("WRITE R FROM A BEFORE ADVANCING PAGE AT EOP EXIT", "is_before: true, by: None"),
        ("START F KEY IS NOT LESS THAN K INVALID KEY EXIT", "Key(AtLeast"),
        (
            "SORT S ON DESCENDING KEY A B WITH DUPLICATES IN ORDER INPUT PROCEDURE IS P THRU Q GIVING F",
            "Files([\"F\"])",
        ),
        ("USE GLOBAL AFTER STANDARD ERROR PROCEDURE ON F G", "Files([\"F\", \"G\"])"),
        ("XML GENERATE A FROM B SUPPRESS C WHEN ZERO ON EXCEPTION EXIT END-XML", "is_generating: true"),
        ("XML PARSE A PROCESSING PROCEDURE P", "procedure: Some"),
        ("EVALUATE A ALSO TRUE WHEN NOT 1 THRU 5 ALSO ANY EXIT", "is_negated: true"),
        ("IF A (< 35 OR > 8200) EXIT", "Distributed"),
        ("IF A IS GREATER THAN OR EQUAL TO B EXIT", "AtLeast"),
        ("EXEC SQL SELECT A INTO :G.B :C FROM T END-EXEC", "name: \"B\", qualifiers: [\"G\"]"),
        ("EXEC CICS HANDLE CONDITION ERROR(END) END-EXEC", "name: \"END\""),
        ("EXEC DLI GU SEGMENT(S) WHERE(K >= A) END-EXEC", "relation: AtLeast"),
    ] {
        let shown = format!("{:?}", statement(text));
        assert!(shown.contains(expected), "{text}: {shown}");
    }
}

#[test]
fn a_statement_its_phrases_and_its_conditions_have_their_lines() {
    let (_, tree) = read(
        "PROCEDURE DIVISION.\nP.\n    IF A = 1\n      OR B\n      READ F\n        AT END\n          EXIT\n    ELSE\n      EXIT\n    END-IF\n    .",
    );
    let lines = |span: Span| (span.first, span.last);
    let paragraph = &tree.programs[0].procedure.paragraphs[0];
    let statement = &paragraph.sentences[0].statements[0];
    let StatementKind::If { condition, then, otherwise: Some((otherwise, _)) } = &statement.kind else { panic!() };
    let spans = [paragraph.span, statement.span, condition.span, then[0].span, then[0].phrases[0].span, *otherwise];
    assert_eq!(spans.map(lines), [(1, 10), (2, 9), (2, 3), (4, 6), (5, 6), (7, 8)]);
}

#[test]
fn only_a_program_with_an_end_contains_others() {
    let outline = |text: &str| {
        let (_, tree) = read(&text.replace("; ", ".\n"));
        tree.programs.into_iter().map(|program| (program.name.unwrap().to_string(), program.parent)).collect::<Vec<_>>()
    };
    let named = |name: &str, parent| (name.to_owned(), parent);
    assert_eq!(
        outline(
            "PROGRAM-ID. A; PROGRAM-ID. B; END PROGRAM B; ID DIVISION; PROGRAM-ID. 'c' COMMON; END PROGRAM 'c'; END PROGRAM A; PROGRAM-ID. D."
        ),
        [named("A", None), named("B", Some(0)), named("c", Some(0)), named("D", None)]
    );
    assert_eq!(outline("PROGRAM-ID. A; PROGRAM-ID. B; END PROGRAM B."), [named("A", None), named("B", None)]);
}

#[test]
fn entries_survive_a_forgotten_period_and_an_unknown_clause() {
    let (_, tree) = read(
        "DATA DIVISION.\nFILE SECTION.\nFD F RECORD VARYING FROM 1 TO 9 DEPENDING ON N LINAGE 60 LINES AT TOP 2.\n01 R PIC X\n\
         WORKING-STORAGE SECTION.\n01 A\n    05 TYPE PIC 9 VALUE\n    1\n    05 C PIC X SPARKLING JUST.\n    88 D VALUE 'A' THRU 'C'\n    'E' FALSE 'Z'.\n\
         05 T OCCURS 1 TO 5 DEPENDING N ASCENDING KEY K INDEXED I J COMP-3.",
    );
    assert_eq!(gaps(&tree), ["`SPARKLING` is not understood"]);
    let Data { files, entries, .. } = &tree.programs[0].data;
    let names: Vec<_> = entries.iter().map(|entry| (entry.name.as_deref().unwrap(), entry.file)).collect();
    assert_eq!(names, [("R", Some(0)), ("A", None), ("TYPE", None), ("C", None), ("D", None), ("T", None)]);
    assert!(files[0].is_varying && files[0].linage.as_ref().is_some_and(|linage| linage.top.is_some()));
    assert!(entries[3].is_justified && entries[3].is_partly_unread);
    assert_eq!((entries[4].values.len(), entries[4].false_value.is_some()), (2, true));
    assert_eq!((entries[5].occurs.as_ref().unwrap().indexes.len(), entries[5].usage), (2, Some(Usage::Packed)));
}

#[test]
fn the_environment_gives_its_names_and_files() {
    let (_, tree) = read(
        "ENVIRONMENT DIVISION.\nOBJECT-COMPUTER. X PROGRAM COLLATING SEQUENCE IS A.\nSPECIAL-NAMES. UPSI-0 IS S ON STATUS IS UP0\n\
         ALPHABET A IS 'A' ALSO 'a' 'B' THRU 'Z' SYMBOLIC TAB LF ARE 10 11 CURRENCY 'EUR' WITH PICTURE SYMBOL '$'\n\
         DECIMAL-POINT IS COMMA.\nFILE-CONTROL.\nSELECT OPTIONAL F ASSIGN TO UT-S-IN ORGANIZATION INDEXED ACCESS DYNAMIC\n\
         RECORD KEY K ALTERNATE RECORD KEY IS L WITH DUPLICATES FILE STATUS IS FS\nSELECT G ASSIGN 'g' RELATIVE RELATIVE KEY N.\n\
         I-O-CONTROL. SAME RECORD AREA FOR F G.",
    );
    assert_eq!(gaps(&tree), [""; 0]);
    let Environment { collating_sequence, special_names, files, same_records, .. } = &tree.programs[0].environment;
    assert_eq!((collating_sequence.as_deref(), special_names.len(), same_records.concat().len()), (Some("A"), 5, 2));
    assert_eq!(special_names[3].1, SpecialName::Currency { sign: "EUR".into(), symbol: Some("$".into()) });
    assert!(files[0].is_optional && files[0].alternate_keys[0].has_duplicates && files[0].status.len() == 1);
    assert_eq!((files[1].organization, files[1].relative_key.is_some()), (Some(Organization::Relative), true));
}

#[test]
fn past_a_limit_of_depth_there_is_a_gap_and_the_next_sentence_is_read() {
    let many = 20 * MAX_NESTING;
    for deep in [
        "IF A\n    ".repeat(many) + "EXIT",
        format!("COMPUTE A = {}1{}", "(\n    ".repeat(many), ")\n    ".repeat(many)),
        format!("COMPUTE A = {}1", "1 +\n    ".repeat(many)),
        format!("IF {}A EXIT", "NOT\n    ".repeat(many)),
        format!("MOVE {}A TO B", "ALL LENGTH OF\n    ".repeat(many)),
    ] {
        let (_, tree) = read(&format!("PROCEDURE DIVISION.\n    {deep}.\n    GOBACK."));
        let sentences = &tree.programs[0].procedure.paragraphs[0].sentences;
        assert_eq!((tree.gaps.len(), &sentences[1].statements[0].kind), (1, &StatementKind::End(End::Goback, None)));
    }
}

#[test]
fn a_note_is_a_comment_to_the_end_of_its_sentence_or_of_the_paragraph_that_it_opens() {
    let text = "A.\n    NOTE OPEN ALL FILES. MOVE THEM TOO.\nB.\n    ADD 1 TO X. NOTE CLOSE IT. STOP RUN.";
    assert_eq!(shape(text), "A: B: ADD. STOP.");
}
