//! Where the words for a name come from.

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
    assert_eq!(
        found,
        ["When the loan term is greater than 9, the system shall set the loan fee N to the loan amount."]
    );
}

#[test]
fn a_constant_that_is_named_for_its_value_is_that_value() {
    let items = "01 MINUS-ONE PIC S9 VALUE -1.\n01 TOP-FEE PIC 99 VALUE 20.\n01 FEE PIC S99.";
    let found = rules(&extract(&working(items), "ACCEPT FEE IF FEE = MINUS-ONE MOVE TOP-FEE TO FEE DISPLAY FEE."));
    assert!(found[1].starts_with("When the fee is -1, the system shall set the fee to the top fee (20)"), "{found:#?}");
}
