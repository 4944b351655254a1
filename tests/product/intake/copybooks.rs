use super::{CLEAN, COPY, COPYBOOK, PROGRAM, assert_clean, assert_clean_program, edited, extract, gaps, requirements};
use crate::support::Project;

#[track_caller]
fn assert_clean_with(statement: &str, copybook: &str) {
    assert_clean(&[("FEES.cbl", edited(COPY, statement).as_str()), ("LOANREC.cpy", copybook)], &[]);
}

fn stale() -> String {
    COPYBOOK.replace("'S'", "'X'")
}

#[test]
fn members_are_told_apart_by_content_whatever_their_extension() {
    for (program, copybook) in
        [("FEES", "LOANREC"), ("FEES.CBL", "LOANREC.CPY"), ("FEES.txt", "LOANREC.txt"), ("SRC(FEES)", "LIB(LOANREC)")]
    {
        assert_clean(&[(program, PROGRAM), (copybook, COPYBOOK)], &[]);
    }
    let job = "//RUNFEES JOB\n//S EXEC PGM=FEES";
    let map = "SET DFHMSD TYPE=MAP\nMAP DFHMDI SIZE=(24,80)";
    let (csd, ddl) = (" DEFINE TRANSACTION(FEES) PROGRAM(FEES)", "CREATE TABLE FEE (ID INT);");
    let validation =
        extract(&[("a", job), ("b.txt", map), ("c", csd), ("d.TXT", ddl), ("e", PROGRAM), ("f", COPYBOOK)], &[]);
    let languages: Vec<_> = validation["files"].as_array().unwrap().iter().map(|file| &file["language"]).collect();
    assert_eq!(languages, ["jcl", "bms", "csd", "sql", "cobol", "copybook"]);
}

#[test]
fn a_copybook_is_found_in_any_case_and_folder() {
    assert_clean(&[("cbl/FEES.cbl", PROGRAM), ("shared/books/loanrec.copy", COPYBOOK)], &[]);
    assert_clean_with("       copy \"../books/LoanRec.cpy\".", COPYBOOK);
}

#[test]
fn of_chooses_the_library() {
    let program = edited(COPY, "       COPY LOANREC OF PROD.");
    assert_clean(&[("FEES.cbl", program.as_str()), ("LOANREC.cpy", &stale()), ("prod/LOANREC.cpy", COPYBOOK)], &[]);
}

#[test]
fn a_program_does_not_stand_in_for_the_copybook_of_its_name() {
    let namesake = ">>SOURCE FREE\nIDENTIFICATION DIVISION.\nPROGRAM-ID. LOANREC.\nPROCEDURE DIVISION.\nGOBACK.\n";
    let validation = Project::new(&[("FEES.cbl", PROGRAM), ("LOANREC.cbl", namesake)]).extract(&[]);
    assert_eq!(gaps(&validation), ["FEES.cbl:11 copybook LOANREC was not found; name its folder with -I"]);
}

#[test]
fn a_missing_copybook_names_the_flag_that_finds_it() {
    let (project, library) = (Project::new(&[("FEES.cbl", PROGRAM)]), Project::new(&[("LOANREC.cpy", COPYBOOK)]));
    assert_eq!(gaps(&project.extract(&[])), ["FEES.cbl:11 copybook LOANREC was not found; name its folder with -I"]);
    let validation = project.extract(&["-I", library.source().to_str().unwrap()]);
    assert_eq!((requirements(&validation), gaps(&validation)), (CLEAN.clone(), Vec::new()));
}

#[test]
fn panvalet_librarian_and_sql_includes() {
    for statement in ["       ++INCLUDE LOANREC", "-INC LOANREC", "           EXEC SQL INCLUDE LOANREC END-EXEC."] {
        assert_clean_with(statement, COPYBOOK);
    }
}

#[test]
fn of_two_namesakes_the_nearest_wins_and_is_reported() {
    let validation =
        extract(&[("b/cbl/FEES.cbl", PROGRAM), ("a/LOANREC.cpy", &stale()), ("b/cpy/LOANREC.cpy", COPYBOOK)], &[]);
    assert_eq!(requirements(&validation), *CLEAN);
    assert_eq!(
        gaps(&validation),
        [
            "b/cbl/FEES.cbl:11 several members are named LOANREC: the nearest, b/cpy/LOANREC.cpy, was taken, and not a/LOANREC.cpy"
        ]
    );
}

#[test]
fn a_copy_whose_period_is_on_a_later_line() {
    assert_clean_with("       COPY\n           LOANREC\n      * a comment\n           .", COPYBOOK);
}

#[test]
fn replacing_over_several_lines_and_in_parts_of_words() {
    let over_lines =
        "       COPY LOANREC REPLACING ==PIC\n           X(2).== BY\n           ==PIC X.== 'Z'\n           BY 'S'.";
    assert_clean_with(over_lines, &COPYBOOK.replace("PIC X.", "PIC X(2).").replace("'S'", "'Z'"));
    assert_clean_with("       COPY LOANREC REPLACING ==:P:== BY ==LOAN==.", &COPYBOOK.replace("LOAN", ":P:"));
    assert_clean_with("       COPY LOANREC REPLACING ==(P)== BY ==LOAN==.", &COPYBOOK.replace("LOAN", "(P)"));
    assert_clean_with("       COPY LOANREC REPLACING LEADING ==XX== BY ==LOAN==.", &COPYBOOK.replace("LOAN", "XX"));
    assert_clean_with(
        "       COPY LOANREC REPLACING TRAILING ==-X== BY ====.",
        &COPYBOOK.replace("LATE ", "LATE-X ").replace("STAFF", "STAFF-X"),
    );
}

#[test]
fn an_outer_copy_leaves_what_an_inner_one_has_replaced() {
    let program = edited(COPY, "       COPY OUTER REPLACING LEADING ==LOAN== BY ==OLD==.");
    let (outer, inner) = ("       COPY LOANREC REPLACING LEADING ==XX== BY ==LOAN==.", COPYBOOK.replace("LOAN", "XX"));
    assert_clean(&[("FEES.cbl", program.as_str()), ("OUTER.cpy", outer), ("LOANREC.cpy", &inner)], &[]);
}

#[test]
fn the_replace_statement() {
    let program = edited("       CHARGE-FEE.", "           REPLACE ==GRACE== BY ==30==.\n       CHARGE-FEE.");
    assert_clean_program(&program.replace("> 30", "> GRACE"));
}

#[test]
fn unclosed_pseudo_text_is_reported_and_the_rest_is_read() {
    let program = edited(COPY, "       COPY LOANREC REPLACING ==A== BY ==B.");
    let files = [("FEES.cbl", program.as_str()), ("LOANREC.cpy", COPYBOOK)];
    let validation = extract(&files, &["--set", "coverage_threshold=0.5"]);
    assert_eq!(requirements(&validation), *CLEAN);
    assert_eq!(gaps(&validation), ["FEES.cbl:11 a replacement has no closing == or no BY, and was not made"]);
}

#[test]
fn a_copybook_that_includes_itself_is_put_in_once() {
    let validation = extract(&[("FEES.cbl", PROGRAM), ("LOANREC.cpy", &format!("{COPYBOOK}{COPY}"))], &[]);
    assert_eq!(requirements(&validation), *CLEAN);
    assert_eq!(gaps(&validation), ["LOANREC.cpy:7 copybook LOANREC includes itself; it was put in once"]);
}

#[test]
fn a_map_stands_in_for_the_copybook_that_is_generated_from_it() {
    let statements = |without: &str| {
        let project = Project::new(&[]);
        for path in ["bms/INQSET.bms", "cbl/ACCTINQ.cbl", "cpy/ACCTREC.cpy", "cpy/BANKLIM.cpy", "cpy/INQSET.cpy"] {
            if path != without {
                project.write(path, std::fs::read(crate::support::example_estate().join(path)).unwrap());
            }
        }
        let validation = project.extract(&[]);
        (requirements(&validation), gaps(&validation))
    };
    let generated = statements("cpy/INQSET.cpy");
    assert_eq!(generated, statements(""));
    assert!(generated.0.concat().contains("account holder"), "{generated:?}");
}
