//! Exit codes, messages and the form of the artifacts.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use super::{artifacts, loan, program};
use crate::support::{Project, example_estate, shallflow, stderr, stdout};

fn example(flags: &[&str]) -> Project {
    let project = Project::new(&[]);
    let output = shallflow().arg("extract").arg(example_estate()).arg("--out").arg(project.out()).args(flags).output();
    let output = output.unwrap();
    assert!(output.status.success() && stdout(&output).is_empty(), "{}", stderr(&output));
    project
}

fn has_keys(value: &Value, keys: &str) {
    keys.split(' ').for_each(|key| assert!(!value[key].is_null(), "no {key} in {value}"));
}

#[test]
fn the_artifacts_have_the_fields_that_scripts_rely_on() {
    let project = example(&[]);
    let (validation, metadata) = (project.json("validation.json"), project.json("run-metadata.json"));
    has_keys(&validation, "format_version gaps dedup reduction gates");
    let lists = [
        ("requirements", "id identity statement preconditions rationale confidence class verdict evidence"),
        ("units", "id level tokens nodes covered"),
        ("ledger", "kind symbol file_path start_line end_line disposition"),
        ("entry_points", "symbol file_path kind io_contract"),
    ];
    for (list, keys) in lists {
        has_keys(&validation[list][0], keys);
    }
    has_keys(&validation["requirements"][0]["evidence"][0], "file_path start_line end_line node_id snippet_hash");
    has_keys(
        &metadata,
        "project_id repo_fingerprint started_at finished_at uoa_count_total uoa_count_covered coverage",
    );
    has_keys(&metadata, "levels_processed scc_count dedup_stats configuration stages");
    has_keys(&metadata["validation_summary"], "entailed not_supported contradicted");
    has_keys(&metadata["requests"], "extract embed reduce judge");
    assert!(artifacts(&project).iter().all(|text| !text.contains(example_estate().to_str().unwrap())));

    let ids: BTreeSet<&str> =
        validation["requirements"].as_array().unwrap().iter().map(|leaf| leaf["id"].as_str().unwrap()).collect();
    for entry in validation["ledger"].as_array().unwrap() {
        match entry["requirements"].as_array() {
            Some(stating) => assert!(stating.iter().all(|id| ids.contains(id.as_str().unwrap()))),
            None => has_keys(entry, "reason"),
        }
    }
}

#[test]
fn the_artifacts_are_the_same_bytes_at_any_number_of_workers() {
    let [one, two, four] = ["1", "2", "4"].map(|workers| artifacts(&example(&["--workers", workers])));
    assert!(one == two && one == four);
}

#[test]
fn bad_input_exits_with_2_says_why_and_leaves_earlier_artifacts() {
    let project = Project::new(&[("LOAN.cbl", &loan(500))]);
    project.extract(&[]);
    let before = artifacts(&project);
    let refusal = || {
        let output = project.try_extract(&[]);
        assert_eq!((output.status.code(), &artifacts(&project)), (Some(2), &before));
        stderr(&output)
    };
    fs::remove_file(project.source().join("LOAN.cbl")).unwrap();
    assert!(refusal().contains("the folder is empty"));
    project.write("photo.png", b"\x89PNG\r\n\x1a\n\0\0\0");
    assert!(refusal().contains("no source code"));
    fs::remove_dir_all(project.source()).unwrap();
    assert!(refusal().contains(project.source().to_str().unwrap()));
}

#[test]
fn an_output_folder_that_cannot_serve_is_refused() {
    let project = Project::new(&[("LOAN.cbl", &loan(500))]);
    for (out, cause) in
        [(project.source(), "source folder itself"), (project.source().join("LOAN.cbl"), "not a folder")]
    {
        let output = shallflow().arg("extract").arg(project.source()).arg("--out").arg(out).output().unwrap();
        assert!(output.status.code() == Some(2) && stderr(&output).contains(cause), "{}", stderr(&output));
    }
    assert_eq!(fs::read_dir(project.source()).unwrap().count(), 1);
}

#[test]
fn a_folder_of_the_user_s_is_never_replaced() {
    let project = Project::new(&[("LOAN.cbl", &loan(500))]);
    let (folder, split) = (project.out().join("requirements"), ["--set", "report.max_markdown_bytes=10"]);
    project.extract(&split);
    assert!(folder.is_dir());
    project.extract(&[]);
    assert!(!folder.exists());
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("mine.txt"), "mine").unwrap();
    project.extract(&["--workers", "1"]);
    assert!(stderr(&project.try_extract(&split)).contains("shallflow did not write it"));
    assert_eq!(project.artifact("requirements/mine.txt"), "mine");
}

#[test]
fn a_broken_file_is_a_gap_and_the_run_goes_on() {
    let broken = loan(1).replace("IF AMOUNT >", "FROBNICATE ) (");
    let validation = Project::new(&[("LOAN.cbl", &loan(500)), ("BROKEN.cbl", &broken)])
        .extract(&["--set", "coverage_threshold=0.5"]);
    assert_eq!(validation["gaps"][0]["file_path"], "BROKEN.cbl");
    assert!(validation["requirements"].to_string().contains("500"));
}

#[test]
fn a_failed_gate_1_exits_with_1_after_writing_the_artifacts() {
    let project = Project::new(&[("LOAN.cbl", &program("LOAN", "", "> ) ("))]);
    for _fresh_then_unchanged in 0..2 {
        let output = project.try_extract(&[]);
        assert!(output.status.code() == Some(1) && stderr(&output).contains("Gate 1 failed"), "{}", stderr(&output));
        assert_eq!(project.json("validation.json")["gates"]["coverage"]["passed"], false);
    }
}

#[test]
fn a_contradiction_fails_only_a_strict_run() {
    let project = Project::new(&[("LOAN.cbl", &loan(500)), ("CARD.cbl", &program("CARD", "", "750"))]);
    assert_eq!(project.extract(&[])["gates"]["contradictions"]["passed"], false);
    let output = project.try_extract(&["--strict"]);
    assert!(output.status.code() == Some(1) && stderr(&output).contains("Gate 3 failed"), "{}", stderr(&output));
}
