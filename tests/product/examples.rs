//! `shallflow examples`: what it finds and proves, what it keeps, and how others are held against it.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::support::{Project, example_estate, shallflow, stderr, stdout};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// `text` is all after the `PROGRAM-ID`, and starts on line 2.
fn program(name: &str, text: &str) -> (String, String) {
    let lines = text.trim().lines().map(|line| format!("       {}\n", line.trim()));
    (
        format!("{name}.cbl"),
        format!("       IDENTIFICATION DIVISION. PROGRAM-ID. {name}.\n{}", lines.collect::<String>()),
    )
}

fn project(programs: &[(String, String)]) -> Project {
    Project::new(&programs.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>())
}

fn run(source: &Path, project: &Project, flags: &[&str]) -> Output {
    let mut command = shallflow();
    command.env("PATH", std::env::var("PATH").unwrap());
    command.arg("examples").arg(source).arg("--out").arg(project.out()).args(flags).output().unwrap()
}

/// The first program by path.
#[track_caller]
fn find(project: &Project, flags: &[&str]) -> Value {
    let output = run(&project.source(), project, flags);
    assert!(output.status.success(), "{}", stderr(&output));
    project.json("examples.json")["programs"][0].take()
}

fn examples(program: &Value) -> &[Value] {
    program["examples"].as_array().unwrap()
}

#[track_caller]
fn with<'a>(program: &'a Value, side: &str, name: &str, value: &str) -> &'a Value {
    let found = examples(program).iter().find(|example| example[side][name] == value);
    found.unwrap_or_else(|| panic!("no example has {name} = {value} in {program}"))
}

#[track_caller]
fn assert_all_covered(program: &Value) {
    assert_eq!(program["unreached"], json!([]));
    assert!(program["branches"]["total"].as_u64() > Some(0));
}

fn has_remark(example: &Value, kind: &str, words: &str) -> bool {
    let remarks = example["remarks"].as_array().into_iter().flatten();
    remarks.into_iter().any(|remark| remark["kind"] == kind && remark["text"].as_str().unwrap().contains(words))
}

const PRICER: &str = "
    DATA DIVISION. WORKING-STORAGE SECTION.
    01 DAYS PIC S9(7). 01 AREA-OF PIC 9(7)V99. 01 IS-OLD PIC X.
    LINKAGE SECTION.
    01 CLAIM. 05 FROM-DATE PIC 9(8). 05 TO-DATE PIC 9(8).
    05 WIDTH PIC 9(3)V9. 05 KIND PIC X(3). 05 UNUSED PIC X(5).
    01 PRICE PIC 9(5)V99.
    PROCEDURE DIVISION USING CLAIM PRICE.
    MOVE 'N' TO IS-OLD MOVE 10 TO PRICE
    COMPUTE DAYS = FUNCTION INTEGER-OF-DATE(TO-DATE)
    - FUNCTION INTEGER-OF-DATE(FROM-DATE)
    IF DAYS > 4000 MOVE 'Y' TO IS-OLD END-IF
    COMPUTE AREA-OF = WIDTH * WIDTH
    IF AREA-OF >= 625 ADD 5 TO PRICE END-IF
    IF KIND = 'QZ7' AND IS-OLD = 'Y' COMPUTE PRICE = PRICE * 1.5
    END-IF GOBACK.";

#[test]
fn limits_on_calculated_values_are_met_from_both_sides_with_real_dates() {
    let project = project(&[program("PRICER", PRICER)]);
    let found = find(&project, &[]);
    assert_all_covered(&found);
    let day = |example: &Value, name: &str| {
        let date = example["given"][name].as_str().unwrap();
        let [year, month, day] = [0..4, 4..6, 6..8].map(|range| date[range].parse::<i64>().unwrap());
        assert!((1..=12).contains(&month) && (1..=31).contains(&day), "{date}");
        let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
        365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day
    };
    let spans: Vec<i64> = examples(&found).iter().map(|one| day(one, "TO-DATE") - day(one, "FROM-DATE")).collect();
    assert!(spans.contains(&4000) && spans.contains(&4001), "{spans:?}");
    with(&found, "given", "WIDTH", "25.0");
    for (example, span) in examples(&found).iter().zip(spans) {
        let width: f64 = example["given"]["WIDTH"].as_str().unwrap().parse().unwrap();
        let factor = if example["given"]["KIND"] == "QZ7" && span > 4000 { 1.5 } else { 1.0 };
        assert_eq!(example["then"]["PRICE"], format!("{:.2}", if width >= 25.0 { 15.0 } else { 10.0 } * factor));
        assert!(example["given"]["UNUSED"].is_null() && example["answers"] == json!([]));
        assert_eq!(example["arguments"][0]["before"], example["arguments"][0]["after"]);
    }
}

#[test]
fn a_screen_that_must_be_valid_in_every_field_is_filled_in_and_a_linked_program_really_runs() {
    let fields: String = (1..=8).map(|number| format!("05 F{number} PIC X(4).\n")).collect();
    let checks: String = (1..=8).map(|at| format!("IF F{at} NOT = 'K{at}{at}Z' MOVE 'Y' TO BAD END-IF\n")).collect();
    let front = format!(
        "DATA DIVISION. WORKING-STORAGE SECTION.
        01 BAD PIC X VALUE 'N'. 01 RESULT PIC 99. 01 FORM.\n{fields}PROCEDURE DIVISION.
        EXEC CICS HANDLE AID PF9(HELP) END-EXEC
        EXEC CICS RECEIVE MAP('M') INTO(FORM) END-EXEC\n{checks}IF BAD = 'N'
        EXEC CICS LINK PROGRAM('STORE') COMMAREA(RESULT) END-EXEC
        IF RESULT = 70 DISPLAY 'TWICE' END-IF END-IF
        EXEC CICS RETURN END-EXEC.
        HELP. IF F1 = 'WHAT' DISPLAY 'HELP' END-IF
        EXEC CICS RETURN END-EXEC."
    );
    let store = "DATA DIVISION. LINKAGE SECTION. 01 DFHCOMMAREA PIC 99.
        PROCEDURE DIVISION. EXEC SQL INSERT INTO T VALUES (1) END-EXEC
        IF SQLCODE = -803 MOVE 70 TO DFHCOMMAREA
        ELSE MOVE 0 TO DFHCOMMAREA END-IF EXEC CICS RETURN END-EXEC.";
    let found = find(&project(&[program("FRONT", &front), program("STORE", store)]), &[]);
    assert_all_covered(&found);
    let printing = |line: &str| examples(&found).iter().find(|example| example["prints"] == json!([line])).unwrap();
    let answers = printing("TWICE")["answers"].as_array().unwrap();
    assert!(answers.iter().any(|answer| answer["system"] == "sql" && answer["status"] == "-803"), "{answers:?}");
    assert_eq!(printing("TWICE")["given"]["F8"], "K88Z");
    assert_eq!(printing("HELP")["given"]["EIBAID"], "PF9");
}

#[test]
fn a_file_has_as_few_records_as_its_example_needs_in_the_layout_that_the_program_gives_them() {
    let batch = "ENVIRONMENT DIVISION. INPUT-OUTPUT SECTION. FILE-CONTROL.
        SELECT IN-FILE ASSIGN TO INFILE.
        DATA DIVISION. FILE SECTION. FD IN-FILE. 01 RAW PIC X(60).
        WORKING-STORAGE SECTION. 01 N PIC 99 VALUE 0. 01 DONE PIC X.
        01 SALE. 05 AMT PIC S9(5)V99 COMP-3. 05 NOTE-TEXT PIC X(56).
        01 AMOUNT PIC X(9). 01 WHO PIC X(9).
        PROCEDURE DIVISION. OPEN INPUT IN-FILE MOVE 'N' TO DONE
        PERFORM UNTIL DONE = 'Y' READ IN-FILE INTO SALE
        AT END MOVE 'Y' TO DONE NOT AT END ADD 1 TO N
        UNSTRING NOTE-TEXT DELIMITED BY ',' INTO WHO AMOUNT
        IF AMT > FUNCTION NUMVAL(AMOUNT) DISPLAY WHO END-IF
        END-READ END-PERFORM
        IF N > 6 DISPLAY 'MANY' END-IF STOP RUN.";
    let found = find(&project(&[program("BATCH", batch)]), &[]);
    assert_all_covered(&found);
    let records = |example: &Value| {
        example["answers"].as_array().unwrap().iter().filter(|answer| answer["bytes"].is_array()).count()
    };
    assert_eq!(examples(&found).iter().map(records).max(), Some(7));
    assert!(examples(&found).iter().all(|example| example["ending"] == "normal"));
}

#[test]
fn a_branch_that_cannot_be_taken_has_its_reason_and_one_that_a_later_call_takes_has_none() {
    let text = "DATA DIVISION. WORKING-STORAGE SECTION.
        01 CHILD PIC X. 01 SENIOR PIC X. 01 CALLED PIC X VALUE 'N'.
        LINKAGE SECTION. 01 AGE PIC 999.
        PROCEDURE DIVISION USING AGE. MOVE 'N' TO CHILD SENIOR
        IF AGE < 18 MOVE 'Y' TO CHILD
        IF AGE > 20 DISPLAY 'NEVER' END-IF END-IF
        IF AGE > 64 MOVE 'Y' TO SENIOR END-IF
        IF CHILD = 'Y'
        IF SENIOR = 'Y' DISPLAY 'BOTH' END-IF END-IF
        IF CALLED = 'Y' DISPLAY 'AGAIN' END-IF
        MOVE 'Y' TO CALLED GOBACK.
        UNUSED. IF AGE = 1 DISPLAY 'DEAD' END-IF.";
    let found = find(&project(&[program("AGES", text)]), &[]);
    let unreached = found["unreached"].as_array().unwrap().iter();
    let unreached: Vec<_> = unreached.map(|one| json!([one["line"], one["status"], one["reason"]])).collect();
    let dead = json!([13, "infeasible", "Control never comes to UNUSED."]);
    let expected = [
        json!([7, "infeasible", "Here AGE is at most 17."]),
        json!([10, "infeasible", "Here SENIOR is always 'N'."]),
        json!([11, "not_found", null]),
        dead.clone(),
        dead,
    ];
    assert_eq!(unreached, expected);
    assert_eq!(found["branches"], json!({ "total": 14, "covered": 9, "infeasible": 4 }));
}

#[test]
fn an_example_says_when_it_rests_on_the_dialect_on_unset_storage_or_on_control_blocks() {
    let text = "DATA DIVISION. WORKING-STORAGE SECTION.
        01 TOTAL PIC 999. 01 START-OF POINTER.
        LINKAGE SECTION. 01 KIND PIC X. 01 SHARE PIC 999.
        01 BLOCK-OF. 05 JOB-NAME PIC X(8).
        PROCEDURE DIVISION USING KIND SHARE. EVALUATE KIND
        WHEN 'D' COMPUTE SHARE = 2 / 3 * 100
        WHEN 'U' ADD 1 TO TOTAL GIVING SHARE
        WHEN 'B' SET ADDRESS OF BLOCK-OF TO START-OF DISPLAY JOB-NAME
        WHEN 'P' MOVE 7 TO SHARE END-EVALUATE GOBACK.";
    let found = find(&project(&[program("ODD", text)]), &[]);
    assert!(has_remark(with(&found, "given", "KIND", "D"), "dialect", "Under gnucobol, SHARE is \"66\""));
    assert!(has_remark(with(&found, "given", "KIND", "U"), "unset_storage", "TOTAL"));
    assert!(has_remark(with(&found, "given", "KIND", "B"), "control_blocks", "made up"));
    assert!(with(&found, "given", "KIND", "P")["remarks"].is_null());
}

#[test]
fn the_bytes_are_the_same_every_time_and_an_edit_costs_only_the_programs_that_it_reaches() {
    let caller = "DATA DIVISION. WORKING-STORAGE SECTION. 01 N PIC 9.
        PROCEDURE DIVISION. CALL 'CALLEE' USING N DISPLAY N GOBACK.";
    let callee = |number: u32| {
        let text = format!(
            "DATA DIVISION. LINKAGE SECTION. 01 N PIC 9.\nPROCEDURE DIVISION USING N. MOVE {number} TO N GOBACK."
        );
        program("CALLEE", &text)
    };
    let programs = [program("ACALLER", caller), callee(4), program("PRICER", PRICER)];
    let (first, second) = (project(&programs), project(&programs));
    assert_eq!(examples(&find(&first, &["--workers", "1"]))[0]["prints"], json!(["4"]));
    find(&second, &["--workers", "3"]);
    assert!(stderr(&run(&second.source(), &second, &[])).contains("3 programs reused"));
    assert_eq!(first.artifact("examples.json"), second.artifact("examples.json"));
    first.write(&callee(5).0, callee(5).1);
    assert!(stderr(&run(&first.source(), &first, &[])).contains("1 program reused"));
    assert_eq!(examples(&find(&first, &["--program", "PRICER"]))[0]["prints"], json!(["5"]));
}

#[test]
fn a_file_of_the_user_s_and_a_name_that_is_no_program_are_refused() {
    let project = project(&[program("PRICER", PRICER)]);
    let refusal = |flags: &[&str]| {
        let output = run(&project.source(), &project, flags);
        assert_eq!(output.status.code(), Some(2));
        stderr(&output)
    };
    assert!(refusal(&["--program", "NOSUCH"]).contains("no COBOL program named NOSUCH"));
    std::fs::create_dir_all(project.out()).unwrap();
    std::fs::write(project.out().join("examples.json"), "[\"mine\"]").unwrap();
    assert!(refusal(&[]).contains("shallflow did not write it"));
    assert!(refusal(&["--overwrite", "--against", "true"]).contains("after 0 of"));
    assert!(refusal(&["--against", "sed 's/.*/hello/'"]).contains("is not a JSON object: \"hello\""));
}

#[test]
fn a_rewrite_passes_and_one_with_a_wrong_limit_fails_in_the_rule_of_that_limit() {
    let (project, rewrite) = (Project::new(&[]), Path::new(ROOT).join("examples/rewrite/interest.py"));
    let check = |path: &Path| {
        run(
            &example_estate(),
            &project,
            &["--program", "INTCALC", "--against", &format!("python3 '{}'", path.display())],
        )
    };
    let right = check(&rewrite);
    assert_eq!(right.status.code(), Some(0), "{}{}", stdout(&right), stderr(&right));
    let path = project.root.path().join("wrong.py");
    std::fs::write(&path, std::fs::read_to_string(&rewrite).unwrap().replace("<= 3000", "< 3000")).unwrap();
    let wrong = check(&path);
    let told = stdout(&wrong);
    assert_eq!(wrong.status.code(), Some(1));
    assert!(
        told.contains("ACCT-BAL = 3000.00") && told.contains("INTEREST-RATE should be 3.50, and is 1.25"),
        "{told}"
    );
    assert!(told.split("fail most:\n").nth(1).unwrap().lines().next().unwrap().contains("3.50"), "{told}");
}

#[test]
fn the_example_estate_s_examples_agree_with_gnucobol_and_notice_nearly_every_change() {
    let project = Project::new(&[]);
    let output = run(&example_estate(), &project, &["--set", "cobol.dialect=gnucobol", "--changes", "60"]);
    let told = stdout(&output);
    // A job's function has an example of its program, in which nothing fails.
    let document = project.artifact("requirements.md");
    assert!(document.contains(" POSTTRAN-ex-") && !document.contains("RETURN-CODE 16"), "{document}");
    assert!(told.ends_with("of 60 changes.\n") && told.lines().count() <= 7, "{told}{}", stderr(&output));
    let replay = || {
        Command::new(Path::new(ROOT).join("scripts/replay")).arg(example_estate()).arg(project.out()).output().unwrap()
    };
    let replayed = replay();
    let agreeing = stdout(&replayed).lines().find_map(|line| line.strip_suffix(" agree")?.parse::<usize>().ok());
    assert!(replayed.status.success() && agreeing > Some(25), "{}{}", stdout(&replayed), stderr(&replayed));
    let spoilt = project.artifact("examples.json").replace("\"after\":\"30", "\"after\":\"31");
    std::fs::write(project.out().join("examples.json"), spoilt).unwrap();
    assert_eq!(replay().status.code(), Some(1));
}

#[test]
fn the_document_and_the_exports_show_examples_until_their_program_changes() {
    let project = Project::new(&[]);
    for path in ["cbl/INTCALC.cbl", "cpy/ACCTREC.cpy", "cpy/INTPARM.cpy", "cpy/BANKLIM.cpy"] {
        project.write(path, std::fs::read(example_estate().join(path)).unwrap());
    }
    let export = |name: &str| {
        let path = project.root.path().join(name);
        let output = shallflow().arg("export").arg(project.out()).arg("--to").arg(&path).output().unwrap();
        assert!(output.status.success(), "{}", stderr(&output));
        path
    };
    let feature = || std::fs::read_to_string(export("rules.feature")).unwrap();
    let sheets = || calamine::Reader::sheet_names(&calamine::open_workbook_auto(export("rules.xlsx")).unwrap());
    project.extract(&[]);
    let plain = project.artifact("requirements.md");
    assert!(!plain.contains("Example") && !sheets().contains(&"Examples".to_owned()));
    let found = find(&project, &[]);
    project.extract(&[]);
    let document = project.artifact("requirements.md");
    assert!(document.contains("**Example.** With ") && document.contains("*Example: account balance "), "{document}");
    let scenarios = feature();
    assert!(
        scenarios.contains("ACCT-BAL is \"3000.01\"") && scenarios.contains("Then INTEREST-RATE is \"3.50\""),
        "{scenarios}"
    );
    assert!(examples(&found).iter().all(|example| scenarios.contains(example["id"].as_str().unwrap())));
    assert!(sheets().contains(&"Examples".to_owned()));
    let limits = std::fs::read_to_string(example_estate().join("cpy/BANKLIM.cpy")).unwrap();
    project.write("cpy/BANKLIM.cpy", limits.replace("2.50", "2.75"));
    project.extract(&[]);
    assert!(!project.artifact("requirements.md").contains("Example") && !feature().contains("-ex-"));
}
