use shallflow_model::{Fate, Place, Snapshot};

use super::{entry, gaps, nodes, read, rules};

fn job(steps: &str) -> Snapshot {
    read(&[("PAY.jcl", &format!("//PAY JOB\n{steps}"))])
}

fn symbols(snapshot: &Snapshot) -> Vec<String> {
    snapshot.entry_points.iter().map(|entry| format!("{:?} {}", entry.kind, entry.symbol)).collect()
}

#[test]
fn cond_is_turned_into_the_condition_under_which_a_step_runs() {
    for (cond, when) in [
        ("(4,LT)", "the return code of every earlier step is at most 4"),
        ("(4,LE,A)", "the return code of step A is less than 4"),
        ("(8,GT,A)", "the return code of step A is at least 8"),
        ("(8,GE,A)", "the return code of step A is greater than 8"),
        ("(0,NE)", "the return code of every earlier step is 0"),
        ("(12,EQ)", "no earlier step has returned 12"),
        ("((4,EQ,A),(8,LT,A))", "the return code of step A is not 4 and is at most 8"),
        ("ONLY", "an earlier step has ended abnormally"),
    ] {
        let snapshot = job(&format!("//A EXEC PGM=ONE\n//B EXEC PGM=TWO,COND={cond}"));
        assert_eq!(rules(&snapshot)[1], format!("When {when}, the system shall run the program TWO."));
    }
}

#[test]
fn cond_on_the_first_step_has_no_effect() {
    assert_eq!(rules(&job("//A EXEC PGM=ONE,COND=(0,NE)")), ["The system shall run the program ONE."]);
}

#[test]
fn even_says_that_an_abend_does_not_stop_the_step() {
    assert_eq!(
        rules(&job("//A EXEC PGM=ONE\n//B EXEC PGM=TWO,COND=EVEN"))[1..],
        [
            "The system shall run the program TWO.",
            "The system shall run step B even after an earlier step has ended abnormally."
        ]
    );
}

#[test]
fn the_cond_of_a_job_guards_every_step_after_the_first() {
    let snapshot = read(&[("J.jcl", "//J JOB 1,COND=(4,LT)\n//A EXEC PGM=ONE\n//B EXEC PGM=TWO\n//C EXEC PGM=THREE")]);
    assert_eq!(
        rules(&snapshot),
        [
            "The system shall run the program ONE.",
            "When the return code of every earlier step is at most 4, the system shall run the program TWO.",
            "[the return code of every earlier step is at most 4] The system shall run the program THREE.",
        ]
    );
}

#[test]
fn if_and_else_guard_their_steps() {
    let snapshot = job("//A EXEC PGM=ONE
//  IF (A.RC <= 4 &
//      ¬A.ABEND) THEN   a remark
//B EXEC PGM=TWO
//C EXEC PGM=THREE
//  ELSE
//  IF RC=8 THEN
//D EXEC PGM=FOUR
//  ENDIF
//  ENDIF
//E EXEC PGM=FIVE");
    assert_eq!(
        rules(&snapshot)[1..],
        [
            "When the return code of step A is at most 4 and step A has not ended abnormally, the system shall run the program TWO.",
            "[the return code of step A is at most 4] [step A has not ended abnormally] The system shall run the program THREE.",
            "When (the return code of step A is greater than 4 or step A has ended abnormally) and the highest return code up to step C is 8, the system shall run the program FOUR.",
            "The system shall run the program FIVE.",
        ]
    );
    assert!(gaps(&snapshot).is_empty());
}

#[test]
fn and_binds_no_closer_than_or() {
    let snapshot = job("//A EXEC PGM=X\n// IF A.RC=1 | A.ABEND & A.RUN THEN\n//B EXEC PGM=Y\n// ENDIF");
    assert!(
        rules(&snapshot)[1]
            .starts_with("When (the return code of step A is 1 or step A has ended abnormally) and step A has run,")
    );
}

#[test]
fn a_condition_that_is_not_understood_is_reported_and_unaccounted() {
    let snapshot = job("//A EXEC PGM=X\n// IF WEATHER FINE THEN\n//B EXEC PGM=Y\n// ENDIF\n// ENDIF\n//C EXCE PGM=Z");
    assert_eq!(
        gaps(&snapshot),
        [
            "PAY.jcl:3 this IF was not understood: WEATHER FINE",
            "PAY.jcl:6 this ENDIF has no IF",
            "PAY.jcl:7 not a JCL statement: //C EXCE PGM=Z",
        ]
    );
    let step = nodes(&snapshot).find(|node| &*node.symbol == "B").unwrap().procedure.as_ref().unwrap();
    assert!(matches!(step.code.decisions[0].fate, Fate::Unaccounted(_)));
}

const PROCEDURE: &str = "//POST PROC ENV=TEST,HLQ=BANK.&ENV,DAY=MON
//EDIT EXEC PGM=EDIT&DAY,PARM='&ENV'
//IN   DD DSN=&HLQ..IN,DISP=SHR
//     DD DSN=&HLQ..LATE,DISP=SHR
//OUT  DD DSN=&&EDITED,DISP=(NEW,PASS)
//LOAD EXEC PGM=LOADER,COND=(0,NE,EDIT)
//IN   DD DSN=*.EDIT.OUT,DISP=(OLD,DELETE)
//OUT  DD DUMMY,DISP=(NEW,CATLG)
// PEND
";

#[test]
fn a_procedure_takes_the_symbols_and_overrides_of_its_caller() {
    let caller = "//POST JOB\n// SET STAGE=PROD\n//RUN EXEC POST,ENV=&STAGE,PARM.LOAD='FULL'
//EDIT.IN DD\n//  DD DSN=BANK.OTHER\n//LOAD.OUT DD DSN=BANK.MASTER(+1)\n//LOAD.LOG DD SYSOUT=A";
    let snapshot = read(&[("jcl/POST.jcl", caller), ("proc/POST.prc", PROCEDURE)]);
    assert_eq!(
        rules(&snapshot),
        [
            "The system shall run the program EDITMON with the parameter 'PROD'.",
            "When the return code of step RUN.EDIT is 0, the system shall run the program LOADER with the parameter 'FULL'.",
        ]
    );
    assert_eq!(symbols(&snapshot), ["Job POST", "JobStep POST.RUN.EDIT", "JobStep POST.RUN.LOAD"]);
    assert_eq!(entry(&snapshot, "POST.RUN.LOAD").io_contract.inputs, ["data set &&EDITED (DD IN)", "PARM 'FULL'"]);
    let whole = &entry(&snapshot, "POST").io_contract;
    assert_eq!(whole.inputs[..2], ["data set BANK.OTHER", "data set BANK.PROD.IN"]);
    assert_eq!(whole.outputs, ["data set BANK.MASTER", "printed output (DD LOG)"]);

    let step = nodes(&snapshot).find(|node| &*node.symbol == "RUN.LOAD").unwrap().procedure.as_ref().unwrap();
    assert_eq!(step.line_map.places(step.code.rules[0].lines), [Place::new(&"proc/POST.prc".into(), 6, 6)]);
    assert_eq!(step.support[0], [Place::new(&"jcl/POST.jcl".into(), 3, 3)]);
}

#[test]
fn a_procedure_that_no_job_calls_is_read_with_its_defaults() {
    let snapshot = read(&[("POST.prc", PROCEDURE)]);
    assert_eq!(symbols(&snapshot), ["Procedure POST", "JobStep POST.EDIT", "JobStep POST.LOAD"]);
    assert_eq!(rules(&snapshot)[0], "The system shall run the program EDITMON with the parameter 'TEST'.");
}

#[test]
fn in_stream_procedures_and_included_members_are_put_in_place() {
    let caller = format!("//J JOB\n// INCLUDE MEMBER=SETTINGS\n{PROCEDURE}//A EXEC POST,DAY=&TODAY,COND.EDIT=ONLY");
    let snapshot = read(&[("J.jcl", &caller), ("SETTINGS", "// SET TODAY=FRI\n//FIRST EXEC PGM=OPENER")]);
    assert_eq!(symbols(&snapshot), ["Job J", "JobStep J.FIRST", "JobStep J.A.EDIT", "JobStep J.A.LOAD"]);
    assert!(
        rules(&snapshot)[1]
            .starts_with("When an earlier step has ended abnormally, the system shall run the program EDITFRI")
    );
}

#[test]
fn missing_and_recursive_procedures_are_reported() {
    let snapshot = read(&[
        ("J.jcl", "//J JOB\n//A EXEC GONE\n//B EXEC IGYWCL\n//C EXEC LOOP"),
        ("LOOP.prc", "//LOOP PROC\n//X EXEC AGAIN"),
        ("AGAIN.prc", "//AGAIN PROC\n//Y EXEC LOOP"),
    ]);
    assert_eq!(
        gaps(&snapshot),
        [
            "AGAIN.prc:2 procedure LOOP was not put in: it includes itself",
            "J.jcl:2 procedure GONE was not found; name its folder with -I",
        ]
    );
}

#[test]
fn procedures_that_multiply_are_refused_at_the_limit() {
    let level = |n: u32| format!("//P{n} PROC\n//A EXEC P{next}\n//B EXEC P{next}\n// PEND\n", next = n + 1);
    let snapshot = job(&format!("{}//GO EXEC P0", (0..25).map(level).collect::<String>()));
    assert!(gaps(&snapshot)[0].starts_with("PAY.jcl:1 not read: with its procedures it passes the limit"));
}

#[test]
fn launchers_give_way_to_the_programs_that_they_run() {
    let snapshot = job("//DB2 EXEC PGM=IKJEFT01
//SYSTSIN DD *
 DSN SYSTEM(DB2P)
 RUN PROGRAM(BILLING) PLAN(BILL) -
     PARMS('MONTHLY')
 END
//IMS EXEC PGM=DFSRRC00,PARM=(BMP,PURGE,PURGEPSB)
//TSO EXEC PGM=IKJEFT1B,PARM='CALL ''BANK.LOAD(AUDIT)'''
//DLI EXEC DLIBATCH,MBR=UNLOAD");
    let runs: Vec<&str> = entry(&snapshot, "PAY").runs.iter().map(|name| &**name).collect();
    assert_eq!(runs, ["BILLING", "PURGE", "AUDIT", "UNLOAD"]);
    assert_eq!(rules(&snapshot)[0], "The system shall run the program BILLING with the parameter 'MONTHLY'.");
}

#[test]
fn a_job_off_the_mainframe_reads_as_its_clean_form() {
    let clean = "//A EXEC PGM=ONE,PARM='AB'\n//IN DD DSN=A.B,\n//  DISP=SHR\n//B EXEC PGM=TWO,COND=(4,LT)";
    let numbered: String = clean.lines().map(|line| format!("{line:72}00001000\r\n")).collect();
    let marked = clean.replace("//IN DD DSN=A.B,", &format!("{:71}X\n//* a comment", "//IN DD DSN=A.B,"));
    let lower = clean.to_lowercase().replace("'ab'", "'AB'");
    let split =
        clean.replace("//A EXEC PGM=ONE,PARM='AB'", &format!("//A{:>68}\n//{:13}B'", "EXEC PGM=ONE,PARM='A", ""));
    for variant in [numbered, marked, lower, split, clean.replace(' ', "\t")] {
        let (expected, found) = (job(clean), job(&variant));
        assert_eq!((rules(&found), &found.entry_points), (rules(&expected), &expected.entry_points), "{variant}");
        assert!(gaps(&found).is_empty(), "{variant}");
    }
}

#[test]
fn in_stream_data_is_not_taken_for_statements() {
    let snapshot = job(
        "//A EXEC PGM=IEBGENER\n//SYSUT2 DD SYSOUT=(A,INTRDR)\n//SYSUT1 DD DATA,DLM=$$\n//OTHER JOB\n//X EXEC PGM=Y\n/*\n$$\n//B EXEC PGM=Z",
    );
    assert_eq!(
        rules(&snapshot),
        ["The system shall submit in-stream data as a job.", "The system shall run the program Z."]
    );
}

#[test]
fn passwords_reach_no_rule_and_no_prompt() {
    let text = "//J JOB 1,PASSWORD=SESAME1,COND=(4,LT)\n//A EXEC PGM=FTP,PARM='host SESAME2'\n//INPUT DD *\nuser SESAME3\n//B EXEC PGM=X,PARM='PWD=SESAME4'";
    let snapshot = read(&[("J.jcl", &text.replace(",PARM='host SESAME2'", ""))]);
    assert!(!format!("{:?}{:?}", snapshot.files["J.jcl"].reading, snapshot.entry_points).contains("SESAME"));
    assert!(!rules(&read(&[("J.jcl", text)])).concat().contains("SESAME"));
}

#[test]
fn the_utilities_of_a_job_that_compiles_are_plumbing() {
    let snapshot = job("//C EXEC IGYWCL\n//K EXEC PGM=IEBGENER\n//R EXEC PGM=HELLO");
    assert_eq!(rules(&snapshot).iter().map(|rule| rule.starts_with('~')).collect::<Vec<_>>(), [true, true, false]);
}
