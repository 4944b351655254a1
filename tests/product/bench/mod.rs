//! The generator of estates, and `shallflow bench`. No test here depends on a time.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Project, example_estate, shallflow, stderr, stdout};

const HARD_SHAPES: [&str; 8] = ["chain", "cycle", "monolith", "ports", "similar", "cases", "exits", "dispatch"];

fn bench(flags: &[&str]) -> Output {
    shallflow().arg("bench").args(flags).output().unwrap()
}

fn succeeding(flags: &[&str]) -> String {
    let output = bench(flags);
    assert!(output.status.success(), "{flags:?}: {}", stderr(&output));
    stdout(&output)
}

fn measure(flags: &[&str]) -> Value {
    serde_json::from_str(&succeeding(&[flags, &["--json"]].concat())).unwrap()
}

fn generate(flags: &[&str]) -> TempDir {
    let folder = TempDir::new().unwrap();
    succeeding(&[flags, &["--generate", folder.path().to_str().unwrap()]].concat());
    folder
}

fn files(root: &Path) -> BTreeMap<PathBuf, String> {
    let (mut found, mut pending) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(path) = pending.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => _ = found.insert(path.strip_prefix(root).unwrap().to_owned(), fs::read_to_string(&path).unwrap()),
        }
    }
    found
}

fn edit<'a>(measured: &'a Value, kind: &str) -> &'a Value {
    measured["edits"].as_array().unwrap().iter().find(|edit| edit["kind"] == kind).expect(kind)
}

#[test]
fn an_estate_has_the_lines_asked_for_and_depends_only_on_its_seed() {
    let estate = |flags: &[&str]| files(generate(&[&["--lines", "50000"], flags].concat()).path());
    let first = estate(&["--workers", "1"]);
    let lines: usize = first.values().map(|text| text.lines().count()).sum();
    assert!((49_000..=51_000).contains(&lines), "{lines} lines");
    assert!(first == estate(&["--workers", "3"]));
    assert!(first != estate(&["--seed", "2"]));
}

#[test]
fn generated_programs_compile_with_gnucobol() {
    for (shape, lines) in HARD_SHAPES.map(|shape| (shape, "600")).into_iter().chain([("typical", "25000")]) {
        let folder = generate(&["--lines", lines, "--shape", shape]);
        let programs = files(folder.path()).into_keys().filter(|path| path.extension().unwrap() == "cbl");
        let mut cobc = Command::new("cobc");
        cobc.current_dir(&folder).args(["-fsyntax-only", "-I", "common/cpy", "-I", "s0000/cpy", "-I", "s0001/cpy"]);
        let output = cobc.args(programs).output().expect("cobc is installed");
        assert!(output.status.success(), "{shape}: {}", stderr(&output));
    }
}

#[test]
fn generating_never_overwrites() {
    let project = Project::new(&[("notes.txt", "mine")]);
    let output = bench(&["--lines", "1000", "--generate", project.source().to_str().unwrap()]);
    assert_eq!(output.status.code(), Some(2));
    assert!(stderr(&output).contains("not empty"), "{}", stderr(&output));
    assert_eq!(files(&project.source()).len(), 1);
}

#[test]
fn a_generated_estate_yields_its_planted_rules_and_only_real_edits_make_requests() {
    let measured = measure(&["--lines", "5000", "--edits", "3"]);
    assert!(measured["planted_rules"]["planted"].as_u64().unwrap() > 3);
    assert_eq!(measured["planted_rules"]["missing"], json!([]));
    for kind in ["paragraph", "perform", "call"] {
        assert!(edit(&measured, kind)["extract_requests"].as_f64().unwrap() >= 1.0, "{measured}");
    }
    for kind in ["moved_lines", "copybook", "shared_copybook"] {
        assert_eq!(edit(&measured, kind)["extract_requests"], 0.0, "{kind}");
    }
    let stages = measured["fresh"]["stages"].as_array().unwrap();
    assert_eq!(stages[0]["name"], "read");
    let peaks: Vec<u64> = stages.iter().map(|stage| stage["peak_memory_bytes"].as_u64().unwrap()).collect();
    assert!(peaks[0] > 1_000_000 && peaks.last() == peaks.iter().max(), "{peaks:?}");
}

#[test]
fn every_hard_shape_yields_its_planted_rules() {
    for shape in HARD_SHAPES {
        let rules = &measure(&["--lines", "1500", "--shape", shape, "--edits", "0"])["planted_rules"];
        assert!(rules["planted"] != 0 && rules["missing"] == json!([]), "{shape}: {rules}");
    }
}

/// Steps are counted, not timed. The square of 2,000 cases is far past this limit.
#[test]
fn the_analysis_of_many_cases_exits_or_targets_takes_a_few_steps_for_each() {
    for (shape, lines) in [("cases", 2000), ("exits", 4000), ("dispatch", 6000)] {
        let folder = generate(&["--lines", &lines.to_string(), "--shape", shape]);
        let project = Project::new(&[]);
        files(folder.path()).iter().for_each(|(path, text)| project.write(path.to_str().unwrap(), text));
        let flags = [
            "--set",
            "cobol.max_analysis_steps=300000",
            "--set",
            "cobol.run_rules=false",
            "--set",
            "report.html=false",
        ];
        assert_eq!(project.extract(&flags)["gaps"], json!([]), "{shape}");
    }
}

/// Each exit cites the lines of all before it, and their hashes are carried from one to the next.
#[test]
fn the_hash_of_a_long_place_is_that_of_its_lines() {
    let (folder, project) = (generate(&["--lines", "400", "--shape", "exits"]), Project::new(&[]));
    let files = files(folder.path());
    let (path, text) = files.iter().next().unwrap();
    project.write(path.to_str().unwrap(), text);
    let (validation, mut long) = (project.extract(&["--set", "cobol.run_rules=false"]), 0);
    let lines: Vec<String> = text.lines().map(|line| format!("{}\n", line.trim_end())).collect();
    for place in
        validation["requirements"].as_array().unwrap().iter().flat_map(|leaf| leaf["evidence"].as_array().unwrap())
    {
        let [first, last] = ["start_line", "end_line"].map(|key| place[key].as_u64().unwrap() as usize);
        let hash = xxhash_rust::xxh3::xxh3_64(lines[first - 1..last].concat().as_bytes());
        assert_eq!(place["snippet_hash"], format!("{hash:016x}"), "{place}");
        long += usize::from(last - first > 100);
    }
    assert!(long > 50);
}

#[test]
fn a_folder_is_measured_without_a_change_to_it_and_without_a_model() {
    let project = Project::new(&[]);
    let before = files(&example_estate());
    before.iter().for_each(|(path, text)| project.write(path.to_str().unwrap(), text));
    let table = succeeding(&[project.source().to_str().unwrap(), "--edits", "2", "--extractor", "llm"]);
    for row in ["Peak memory", "dataflow", "a number in a paragraph", "until all is written again"] {
        assert!(table.contains(row), "{table}");
    }
    assert!(files(&project.source()) == before);
}

#[test]
fn a_missing_folder_is_named() {
    let output = bench(&["no-such-estate"]);
    assert_eq!(output.status.code(), Some(2));
    assert!(stderr(&output).contains("error: no-such-estate: "), "{}", stderr(&output));
}
