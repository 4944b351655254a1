//! The report's folder.

use std::collections::BTreeMap;
use std::fs;

use super::{bank, edit};
use crate::support::Project;

fn data(project: &Project) -> BTreeMap<String, String> {
    let files = fs::read_dir(project.out().join("report/data")).unwrap().map(Result::unwrap);
    files.map(|file| (file.file_name().into_string().unwrap(), fs::read_to_string(file.path()).unwrap())).collect()
}

#[test]
fn a_re_run_leaves_the_files_of_a_fresh_run() {
    let project = bank();
    edit(&project, "LOAN.cbl", "< 18", "< 25");
    let (page, files) = (project.artifact("report/index.html"), data(&project));
    fs::remove_dir_all(project.out()).unwrap();
    project.extract(&[]);
    assert!((page, files) == (project.artifact("report/index.html"), data(&project)));
}

#[test]
fn a_setting_takes_the_source_text_out_even_of_an_earlier_report() {
    let project = bank();
    let holds_source = || data(&project).values().any(|text| text.contains("MOVE 51 TO REJECT-CD"));
    assert!(holds_source());
    project.extract(&["--set", "report.include_source=false"]);
    assert!(!holds_source());
}

#[test]
fn a_setting_turns_the_report_off_and_spares_the_user_s_files() {
    let project = bank();
    fs::write(project.out().join("report/notes.txt"), "mine").unwrap();
    project.extract(&["--set", "report.html=false"]);
    let left: Vec<_> =
        fs::read_dir(project.out().join("report")).unwrap().map(|file| file.unwrap().file_name()).collect();
    assert_eq!(left, ["notes.txt"]);
    assert!(!project.artifact("requirements.md").contains("report/index.html"));
}
