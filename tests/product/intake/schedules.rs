//! CA-7 and Control-M give the order between jobs, and when they run.

use serde_json::{Value, json};

use super::gaps;
use crate::support::Project;

const CA7: &str = include_str!("estate/NIGHT.ca7");
const CONTROL_M: &str = include_str!("estate/loans.xml");
const JOB: (&str, &str) = ("jcl/MONTHEND.jcl", "//CLOSE JOB\n//COPY EXEC PGM=IEBGENER\n");

fn field(validation: &Value, key: &str) -> Value {
    validation["schedule"].as_array().unwrap().iter().map(|job| job[key].clone()).collect()
}

#[track_caller]
fn assert_has(text: &str, expected: &[&str]) {
    expected.iter().for_each(|piece| assert!(text.contains(piece), "{piece}\n{text}"));
}

#[test]
fn a_listing_of_ca7_gives_triggers_requirements_and_days() {
    let project = Project::new(&[JOB, ("BATCHOUT.txt", CA7)]);
    let validation = project.extract(&[]);
    assert_eq!(gaps(&validation), [""; 0]);
    assert_eq!(field(&validation, "name"), json!(["OPENING", "CLOSING", "ARCHIVE"]));
    assert_eq!(field(&validation, "job_file"), json!([JOB.0, JOB.0, null]));
    assert_eq!(field(&validation, "after")[1], json!([[{ "kind": "job", "name": "OPENING", "entry": 0 }]]));
    assert_eq!(
        field(&validation, "when"),
        json!([
            [
                "on Monday and Thursday, not before 01:00, due to end by 02:00, with the schedule id 1",
                "on day 1 and the last day of the month, as its calendar counts days, in January and July, \
                 with other days moved as \"ROLL=F\" says, due to end by 04:00, with the schedule id 2"
            ],
            [],
            ["once an operator releases it, not before day 200 of 2024"],
        ])
    );
    assert_has(
        &project.artifact("requirements.md"),
        &[
            "CLOSING ([CLOSE](#close)) → ARCHIVE. [BATCHOUT.txt:",
            "- ARCHIVE: after (CLOSING (schedule id 2) or the writing of data set LOANS.TAPE.IN), OPENING if that is due \
             and an operator's confirmation of \"TAPES ARE MOUNTED\"; once an operator releases it",
        ],
    );
    assert!(!project.artifact("requirements.md").contains("- CLOSING"));
    assert_has(&project.artifact("summary.md"), &["- **CA-7 chain from OPENING**: OPENING → CLOSING → ARCHIVE."]);
    assert_has(
        &project.artifact("requirements.md"),
        &["- CA-7 chain from OPENING; after OPENING; followed by ARCHIVE."],
    );
}

#[test]
fn the_conditions_of_control_m_join_jobs_across_files() {
    let other = r#"<DEFTABLE><FOLDER FOLDER_NAME="AFTER">
        <JOB JOBNAME="SEND" MEMNAME="SENDOFF" DAYS="ALL" WEEKDAYS="6" DAYS_AND_OR="A" CYCLIC="1" INTERVAL="00002H">
        <INCOND NAME="LOANS-DONE" AND_OR="O"/><INCOND NAME="CHARGE-FAILED" AND_OR="O"/></JOB></FOLDER></DEFTABLE>"#;
    let project = Project::new(&[JOB, ("loans.xml", CONTROL_M), ("more", other), ("pom.xml", "<project/>")]);
    let validation = project.extract(&[]);
    assert_eq!(gaps(&validation), ["more:2 the JCL of the scheduled job SENDOFF was not found"]);
    assert_eq!(field(&validation, "name"), json!(["CHARGE", "REPORT", "SEND"]));
    assert_eq!(field(&validation, "stage"), json!([1, 2, 1]));
    let week = "on Monday, Tuesday, Wednesday, Thursday and Friday";
    assert_eq!(
        field(&validation, "when"),
        json!([
            [format!("{week}, not before 22:00")],
            [format!(
                "on day 1 and the last day of the month, in March and September, if that is also {week}, not before 22:00"
            )],
            ["on Saturday, again every 120 minutes"],
        ])
    );
    assert_has(
        &project.artifact("requirements.md"),
        &[
            "- CHARGE: after an earlier day's CHARGE; on Monday",
            "- REPORT: after CHARGE and the setting of the condition RATES-IN; on day 1",
            "- SEND: after CHARGE (in the Control-M folder LOANS) (with the outcome NOTOK) or all of the folder LOANS.",
        ],
    );
}

#[test]
fn jobs_that_start_each_other_have_an_order_and_a_repeated_listing_is_a_run_of_its_own() {
    let listing = |chain: &[(&str, &str)]| {
        let entry = |(job, next): &(&str, &str)| {
            format!("LJOB,JOB={job}\n JOB ----JCL----\n --- TRIGGERED JOBS ---\n JOB={next} SCHID=000\n")
        };
        Project::new(&[("plan", &String::from_iter(chain.iter().map(entry)))]).extract(&[])
    };
    assert_eq!(field(&listing(&[("A", "B"), ("B", "A")]), "stage"), json!([1, 2]));
    let repeated = listing(&[("A", "WAIT"), ("WAIT", "B"), ("B", "WAIT"), ("WAIT", "ELSEWHERE")]);
    assert_eq!(field(&repeated, "stage"), json!([1, 2, 3, 4, 5]));
    assert_has(&gaps(&repeated).join("\n"), &["plan:13 job WAIT is listed more than once"]);
}

#[test]
fn what_is_not_understood_in_a_schedule_is_a_gap() {
    let (cut, odd) = (&CONTROL_M[..CONTROL_M.find("<OUTCOND").unwrap() + 12], CA7.replace("USR=", "WHAT "));
    let project = Project::new(&[JOB, ("loans.xml", cut), ("night.lst", &odd)]);
    assert_eq!(project.try_extract(&[]).status.code(), Some(1));
    let validation = project.json("validation.json");
    assert_has(
        &gaps(&validation).join("\n"),
        &[
            "loans.xml:12 the rest of this XML was not read",
            "night.lst:17 this line of CA-7 was not understood: WHAT TAPES",
        ],
    );
    assert_eq!(validation["schedule"].as_array().unwrap().len(), 5);
}
