//! Where the words for a name come from.

use serde_json::Value;

use super::{extract, rules, working};
use crate::support::Project;

const FIELDS: [(&str, &str); 3] =
    [("MCTCOM", "COTISATION COMMUNALE"), ("MCTDEP", "COTISATION DEPARTEMENTALE"), ("MCTREG", "COTISATION REGIONALE")];

#[test]
fn a_comment_names_its_own_field_whether_it_stands_above_or_below() {
    type Layout = fn(&(&str, &str)) -> String;
    let layouts: [Layout; 3] = [
        |(name, comment)| format!("*> {comment}\n05 {name} PIC 9(5).\n"),
        |(name, comment)| format!("05 {name} PIC 9(5).\n*> {comment}\n"),
        |(name, comment)| format!("05 {name} PIC 9(5). *> {comment}\n"),
    ];
    for layout in layouts {
        let record: String = FIELDS.iter().map(layout).collect();
        let validation = extract(&working(&format!("01 TAXE.\n{record}")), "IF MCTDEP > 9 MOVE MCTCOM TO MCTREG.");
        assert_eq!(
            rules(&validation),
            [
                "When the cotisation departementale is greater than 9, the system shall set the cotisation regionale to the cotisation communale."
            ]
        );
    }
}

#[test]
fn capitals_inside_a_name_part_its_words() {
    let validation =
        extract(&working("01 SlotStack PIC 99."), "StartedDigging.\nIF slotstack > 9 MOVE 5 TO SLOTSTACK.");
    assert_eq!(validation["requirements"][0]["title"], "started digging");
    assert_eq!(
        rules(&validation)[0].to_lowercase(),
        "when the slot stack is greater than 9, the system shall set the slot stack to 5."
    );
}

#[test]
fn a_header_is_quoted_without_its_captions_and_labels() {
    let headers = [
        "PROGRAM-ID. FEES.\n      * PROGRAM FEES\n      * LANGUAGE COBOL\n      * Charges the fees.",
        "PROGRAM-ID. FEES.\n       REMARKS. Charges the fees.\n       AUTHOR. The night shift.",
    ];
    for header in headers {
        let text = format!(
            "       IDENTIFICATION DIVISION.\n       {header}\n       PROCEDURE DIVISION.\n           GOBACK.\n"
        );
        assert_eq!(Project::new(&[("FEES.cbl", &text)]).extract(&[])["files"][0]["description"], "Charges the fees.");
    }
}

#[test]
fn a_file_of_several_programs_is_not_called_after_its_first() {
    let program = |name: &str| {
        format!(
            "IDENTIFICATION DIVISION.\nPROGRAM-ID. {name}.\nPROCEDURE DIVISION.\nCALL 'X{name}'.\nEND PROGRAM {name}.\n"
        )
    };
    let project = Project::new(&[("codec.cob", &format!(">>SOURCE FREE\n{}{}", program("PACK"), program("UNPACK")))]);
    project.extract(&[]);
    let document = project.artifact("requirements.md");
    assert!(document.contains("### codec.cob") && document.contains("#### Program UNPACK"), "{document}");
}

#[test]
fn an_abbreviation_is_spelled_out_only_where_the_program_bears_it_out() {
    let said = |comment: &str| extract(&working(&format!("01 WARD-REV PIC 99.\n{comment}")), "DISPLAY WARD-REV.");
    assert_eq!(rules(&said("")), ["The system shall report the ward REV."]);
    let explained = said("*> Adds up the ward revenue, once a day, for the clerks on the night shift.");
    assert_eq!(rules(&explained), ["The system shall report the ward revenue."]);
    assert_eq!(explained["dictionary"][0]["guess"], "the program's own text, for REV as \"revenue\"");
}

#[test]
fn two_fields_of_a_program_never_have_the_same_words() {
    let items = "01 LOAN-AMT PIC 9.\n01 WS-LOAN-AMT PIC 9.\n01 FEE-AMT PIC 9.\n01 FEE-AMOUNT PIC 9.";
    assert_eq!(
        rules(&extract(&working(items), "IF LOAN-AMT > WS-LOAN-AMT DISPLAY FEE-AMT END-IF DISPLAY FEE-AMOUNT.")),
        [
            "When the loan amount is greater than the working loan amount, the system shall report the fee amount \
             (FEE-AMT).",
            "The system shall report the fee amount (FEE-AMOUNT)."
        ]
    );
}

#[test]
fn a_field_that_only_carries_a_value_is_called_after_it() {
    let validation = extract(
        &working("01 LOAN-AMT PIC 9(5).\n01 ZQX PIC 9(5).\n01 ZQY PIC 9(5)."),
        "A. ACCEPT LOAN-AMT MOVE LOAN-AMT TO ZQX MOVE 5 TO ZQY ADD LOAN-AMT TO ZQY.\nB. DISPLAY ZQX ' OF ' ZQY.",
    );
    assert_eq!(rules(&validation).last().unwrap(), "The system shall report \"{working loan amount} OF {ZQY}\".");
}

#[test]
fn the_starter_glossary_is_the_users_once_it_is_filled_in() {
    let project = super::project(&working("01 KTO-BLP PIC 99."), "DISPLAY KTO-BLP.");
    project.extract(&[]);
    let (path, starter) = (project.out().join("starter-glossary.csv"), project.artifact("starter-glossary.csv"));
    assert!(starter.ends_with("BLP,,1,KTO-BLP\nKTO,,1,KTO-BLP\n"), "{starter}");
    let filled = starter.replace("BLP,,", "BLP,amount,").replace("KTO,,", "KTO,-,");
    std::fs::write(&path, &filled).unwrap();
    let validation = project.extract(&["--set", &format!("wording.glossary={}", path.display())]);
    assert_eq!(rules(&validation), ["The system shall report the amount."]);
    assert_eq!(project.artifact("starter-glossary.csv"), filled);
}

#[test]
fn a_code_has_the_meaning_that_a_comment_lists_for_its_field() {
    let told = |items: &str| {
        let statements = "IF AGE > 9 MOVE 4 TO END-CODE ELSE MOVE 8 TO END-CODE.";
        rules(&extract(&working(&format!("01 AGE PIC 999999.\n{items}")), statements)).join(" ")
    };
    let legend = "*> 04 = too old\n*> 08 = too young\n";
    for items in
        [format!("*> Values of END-CODE:\n{legend}01 END-CODE PIC 99."), format!("01 END-CODE PIC 99.\n{legend}")]
    {
        assert!(told(&items).contains("set the end code to 4 (\"too old\")."), "{}", told(&items));
    }
    let doubtful = [
        format!("01 END-CODE PIC 99.\n{legend}01 NEXT-CODE PIC 99."),
        format!("01 END-CODE PIC 99.\n{legend}*> 4 = retired\n*> 9 = unknown"),
        "01 END-CODE PIC 99.\n*> 04 = too old, unless\n*> still at work\n*> 08 = too young\n*> 09 = unknown".to_owned(),
    ];
    for items in doubtful {
        assert!(told(&items).contains("set the end code to 4."), "{}", told(&items));
    }
}

#[test]
fn a_field_loses_the_codes_of_its_group_and_the_ending_of_a_second_view() {
    let items = "01 DESK. 05 LOAN-QZ7-AMT PIC 99. 05 LOAN-QZ7-TERM PIC XX.
                 05 LOAN-QZ7-TERM-N REDEFINES LOAN-QZ7-TERM PIC 99. 05 LOAN-QZ7-FEE-N PIC 99.";
    let found = rules(&extract(&working(items), "IF LOAN-QZ7-TERM-N > 9 MOVE LOAN-QZ7-AMT TO LOAN-QZ7-FEE-N."));
    assert_eq!(found, ["When the loan term is greater than 9, the system shall set the loan fee to the loan amount."]);
}

#[test]
fn a_constant_that_is_named_for_its_value_is_that_value() {
    let items = "01 MINUS-ONE PIC S9 VALUE -1.\n01 TOP-FEE PIC 99 VALUE 20.\n01 FEE PIC S99.";
    let found = rules(&extract(&working(items), "ACCEPT FEE IF FEE = MINUS-ONE MOVE TOP-FEE TO FEE DISPLAY FEE."));
    assert!(found[1].starts_with("When the fee is -1, the system shall set the fee to the top fee (20)"), "{found:#?}");
}

/// The words for some names of a program.
fn words(validation: &Value, names: &[&str]) -> Vec<String> {
    let dictionary = validation["dictionary"].as_array().unwrap();
    let entry = |name: &&str| dictionary.iter().find(|item| item["name"] == **name).expect(name);
    names.iter().map(|name| entry(name)["words"].as_str().unwrap().to_owned()).collect()
}

fn words_of(items: &str, names: &[&str]) -> Vec<String> {
    words(&extract(&working(items), &format!("DISPLAY {}.", names.join(" "))), names)
}

#[test]
fn a_part_of_a_date_is_known_by_its_neighbours_and_its_group() {
    let items = "01 DUE-DATE. 05 QZ-CC PIC 99. 05 QZ-YY PIC 99. 05 QZ-MM PIC 99. 05 QZ-DD PIC 99.
                 01 START-TIME. 05 XQ-HH PIC 99. 05 XQ-MM PIC 99. 05 XQ-SS PIC 99.
                 01 ENGINE. 05 ENGINE-CC PIC 9999. 05 WIDTH-MM PIC 99.";
    assert_eq!(
        words_of(items, &["QZ-CC", "QZ-MM", "QZ-DD", "XQ-MM", "ENGINE-CC", "WIDTH-MM"]),
        ["due date century", "due date month", "due date day", "start time minute", "engine CC", "width MM"]
    );
}

#[test]
fn a_prefix_gives_way_to_the_group_that_it_stands_for() {
    let items = "01 BOOK-MASTER-RECORD. 05 BM-UNIT-PRICE PIC 99. 05 BM-SHELF-MARK PIC XX.
                 01 COMM-AREA. 03 CA-BOAT. 05 CA-B-VALUE PIC 99. 05 CA-B-STORAGE-FEE PIC 99.
                 03 CA-VEHICLE. 05 CA-V-VALUE PIC 99. 05 CA-V-LOAD-LIMIT PIC 99.
                 01 LOAN-REQUEST. 05 QX-DUE-DATE PIC 99. 05 QX-UNIT-PRICE PIC 99.
                 01 LOAN-REPLY. 05 QY-DUE-DATE PIC 99. 05 QY-BADGE-NO PIC 9(6).";
    let names = [
        "BM-UNIT-PRICE",
        "QX-UNIT-PRICE",
        "CA-B-VALUE",
        "CA-V-VALUE",
        "CA-B-STORAGE-FEE",
        "QX-DUE-DATE",
        "QY-DUE-DATE",
        "QY-BADGE-NO",
    ];
    assert_eq!(
        words_of(items, &names),
        [
            "book master unit price",
            "unit price",
            "boat value",
            "vehicle value",
            "storage fee",
            "request due date",
            "reply due date",
            "badge number"
        ]
    );
}

#[test]
fn an_ending_that_the_picture_explains_is_said_only_to_tell_two_fields_apart() {
    let items = "01 G. 05 FEE-X PIC XX. 05 FEE-N PIC 99. 05 TERM-N PIC 99. 05 RATE-8 PIC 99. 05 RATE-9 PIC 99.";
    assert_eq!(words_of(items, &["FEE-X", "FEE-N", "TERM-N", "RATE-9"]), ["fee text", "numeric fee", "term", "rate 9"]);
}

#[test]
fn a_heading_over_several_fields_is_not_the_name_of_the_first() {
    let items = "01 G.\n*> Fields for the desk\n05 QZX-FLAG PIC X.\n05 OTHER-FLAG PIC X.";
    assert_eq!(words_of(items, &["QZX-FLAG"]), ["QZX flag"]);
}

const LOAN_MAP: &str = "LOANSET  DFHMSD TYPE=MAP,LANG=COBOL
LOANMAP  DFHMDI SIZE=(24,80)
         DFHMDF POS=(1,10),LENGTH=11,INITIAL='Lend a book'
QQ0      DFHMDF POS=(1,76),LENGTH=4
         DFHMDF POS=(3,1),LENGTH=13,INITIAL='Late fee/Rate'
QQ1      DFHMDF POS=(3,20),LENGTH=4
QQ2      DFHMDF POS=(3,30),LENGTH=4
         DFHMDF POS=(4,1),LENGTH=13,INITIAL='Reader D.O.B.'
QQDD     DFHMDF POS=(4,20),LENGTH=2
         DFHMDF POS=(4,23),LENGTH=1,INITIAL='/'
QQMM     DFHMDF POS=(4,25),LENGTH=2
         DFHMSD TYPE=FINAL
";

fn screen_program(items: &str, statements: &str) -> Value {
    let program = format!(
        ">>SOURCE FREE\nIDENTIFICATION DIVISION.\nPROGRAM-ID. P.\n{}\nPROCEDURE DIVISION.\n{statements}\n",
        working(items)
    );
    Project::new(&[("P.cbl", &program), ("LOANSET.asm", LOAN_MAP)]).extract(&[])
}

#[test]
fn a_label_for_several_fields_is_shared_out_and_a_title_is_no_label() {
    let names = ["QQ0I", "QQ1I", "QQ2I", "QQDDI", "QQMMI"];
    let statements = format!("EXEC CICS RECEIVE MAP('LOANMAP') END-EXEC DISPLAY {}.", names.join(" "));
    assert_eq!(
        words(&screen_program("COPY LOANSET.", &statements), &names),
        [
            "QQ0 field",
            "late fee field",
            "late rate field",
            "reader birth date day field",
            "reader birth date month field"
        ]
    );
}

#[test]
fn a_symbolic_map_that_was_written_by_hand_is_known_by_its_shape() {
    let field = |name| format!("05 LM-L-{name} PIC S9(4) COMP. 05 LM-A-{name} PIC X. 05 LM-D-{name} PIC X(4).\n");
    let validation = screen_program(
        &format!("01 LEND-MAP. 05 FILLER PIC X(12).\n{}", ["QQ0", "QQ1", "QQ2"].map(field).concat()),
        "EXEC CICS RECEIVE MAP('LOANMAP') INTO(LEND-MAP) END-EXEC MOVE 'Y' TO LM-A-QQ1 MOVE -1 TO LM-L-QQ1
         IF LM-D-QQ1 = '0001' MOVE '0002' TO LM-D-QQ2 END-IF EXEC CICS SEND MAP('LOANMAP') FROM(LEND-MAP) END-EXEC.",
    );
    let told = rules(&validation).join("\n");
    assert!(told.contains("When the late fee field is '0001', the system shall set the late rate field"), "{told}");
    assert!(!told.contains("'Y'") && !told.contains("-1"), "{told}");
}

#[test]
fn a_group_is_told_from_a_part_with_the_same_words() {
    let items = "01 DESK-NOTE. 05 DESK-NOTE-NOTE PIC XX. 05 DESK-NOTE-DATE PIC XX.";
    assert_eq!(words_of(items, &["DESK-NOTE", "DESK-NOTE-NOTE"]), ["whole desk note", "desk note"]);
}
