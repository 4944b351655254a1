//! `shallflow run`: finding the programs of an estate, their files, and how a run ends.

use std::process::Output;

use crate::support::{Project, shallflow, stderr, stdout};

/// Its statements start on line 6.
fn program(name: &str, data: &str, statements: &[&str]) -> String {
    let head = ["IDENTIFICATION DIVISION.", &format!("PROGRAM-ID. {name}."), "DATA DIVISION. WORKING-STORAGE SECTION."];
    let lines = head.into_iter().chain([data, "PROCEDURE DIVISION."]).chain(statements.iter().copied());
    lines.map(|line| format!("       {line}\n")).collect()
}

fn saying(name: &str, words: &str) -> String {
    program(name, "", &[&format!("DISPLAY '{words}'. GOBACK.")])
}

fn run(project: &Project, arguments: &[&str]) -> Output {
    shallflow().current_dir(&project.root).args(["run", "src"]).args(arguments).output().unwrap()
}

#[track_caller]
fn printed(project: &Project, arguments: &[&str]) -> String {
    let output = run(project, arguments);
    assert_eq!(output.status.code(), Some(0), "{}", stderr(&output));
    stdout(&output)
}

#[track_caller]
fn refusal(project: &Project, arguments: &[&str]) -> String {
    let output = run(project, arguments);
    assert_eq!(output.status.code(), Some(2));
    stderr(&output)
}

#[test]
fn programs_are_found_by_member_name_or_program_id_with_their_copybooks() {
    let project = Project::new(&[
        ("cbl/MAIN.cbl", &program("MAIN", "COPY LIMITS.", &["DISPLAY MOST.", "CALL 'MEMBER'.", "CALL 'INNER'."])),
        ("cbl/MEMBER.cbl", &saying("OTHER-ID", "by member")),
        ("cbl/some-file.cob", &saying("INNER", "by id")),
        ("cpy/LIMITS.cpy", "       01  MOST PIC 999 VALUE 500.\n"),
    ]);
    for name in ["MAIN", "main", "cbl/MAIN.cbl"] {
        assert_eq!(printed(&project, &[name]), "500\nby member\nby id\n");
    }
    assert!(refusal(&project, &["MIAN"]).contains("no program named MIAN\nhint: it holds MAIN, MEMBER and SOME-FILE"));
}

#[test]
fn of_two_namesakes_a_call_takes_the_nearer_and_a_tie_is_refused() {
    let project = Project::new(&[
        ("new/MAIN.cbl", &program("MAIN", "", &["CALL 'RATE'."])),
        ("new/RATE.cbl", &saying("RATE", "new")),
        ("archive/RATE.cbl", &saying("RATE", "old")),
    ]);
    assert_eq!(printed(&project, &["MAIN"]), "new\n");
    assert!(refusal(&project, &["RATE"]).contains("both archive/RATE.cbl and new/RATE.cbl"));
    assert_eq!(printed(&project, &["archive/RATE.cbl"]), "old\n");
}

#[test]
fn the_dialect_decides_the_order_of_letters_and_digits() {
    let project = Project::new(&[(
        "ORDER.cbl",
        &program(
            "SORTED",
            "01 LETTER PIC X VALUE 'A'.",
            &["IF LETTER < '1' DISPLAY 'letter'", "ELSE DISPLAY 'digit'."],
        ),
    )]);
    assert_eq!(printed(&project, &["SORTED"]), "letter\n");
    assert_eq!(printed(&project, &["SORTED", "--set", "cobol.dialect=gnucobol"]), "digit\n");
    assert!(refusal(&project, &["SORTED", "--set", "cobol.dialect=other"]).contains("gnucobol"));
}

#[test]
fn a_return_code_is_told_and_is_not_the_exit_status() {
    let project = Project::new(&[("MAIN.cbl", &program("MAIN", "", &["MOVE 8 TO RETURN-CODE. STOP RUN."]))]);
    let output = run(&project, &["MAIN"]);
    assert_eq!((output.status.code(), &*stderr(&output)), (Some(0), "MAIN ended with the return code 8.\n"));
}

#[test]
fn what_has_no_answer_or_passes_a_limit_stops_at_its_line() {
    for (statement, cause) in [
        ("EXEC SQL COMMIT END-EXEC.", "nothing answers"),
        ("CALL 'ABSENT'.", "ABSENT"),
        ("AGAIN. GO TO AGAIN.", "the limit of 5000 steps"),
    ] {
        let project = Project::new(&[("MAIN.cbl", &program("MAIN", "", &["DISPLAY 'before'.", statement]))]);
        let output = run(&project, &["MAIN", "--set", "cobol.max_steps=5000"]);
        assert_eq!((output.status.code(), &*stdout(&output)), (Some(2), "before\n"));
        let said = stderr(&output);
        assert!(said.starts_with("error: MAIN.cbl:7: ") && said.contains(cause), "{said}");
    }
}

#[test]
fn a_file_is_written_only_into_the_folder_that_is_named() {
    let writer = |assigned: &str| {
        let files = format!(
            "ENVIRONMENT DIVISION. INPUT-OUTPUT SECTION. FILE-CONTROL.
           SELECT LISTING ASSIGN TO '{assigned}' LINE SEQUENTIAL.
       DATA DIVISION. FILE SECTION. FD LISTING. 01 ENTRY-LINE PIC X(5).
      "
        );
        let statements = ["OPEN OUTPUT LISTING. MOVE 'hello' TO ENTRY-LINE.", "WRITE ENTRY-LINE. CLOSE LISTING."];
        program("MAIN", "", &statements).replace("DATA DIVISION.", &files)
    };
    let project = Project::new(&[("MAIN.cbl", &writer("LISTOUT"))]);
    let beside = |name: &str| project.root.path().join(name);
    printed(&project, &["MAIN"]);
    assert!(refusal(&project, &["MAIN", "--files", "out"]).starts_with("error: out: "));
    std::fs::create_dir(project.out()).unwrap();
    printed(&project, &["MAIN", "--files", "out"]);
    assert_eq!(project.artifact("LISTOUT"), "hello\n");

    project.write("MAIN.cbl", writer("../ESCAPED"));
    refusal(&project, &["MAIN", "--files", "out", "--set", "cobol.dialect=gnucobol"]);
    assert!(!beside("LISTOUT").exists() && !beside("ESCAPED").exists());
}
