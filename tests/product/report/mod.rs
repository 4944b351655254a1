//! What people read: `requirements.md`, changes, reviews and exports. The page and the readers of other makers are
//! tested in `tests/browser`.

mod brevity;
mod completeness;
mod diff;
mod edits;
mod export;
mod files;
mod functions;
mod markdown;
mod meaning;
mod ownership;
mod pictures;
mod questions;
mod review;
mod sign_off;
mod steps;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use serde_json::Value;

use crate::support::{Project, shallflow, stderr, stdout};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/product/report").join(name)
}

/// A copy of the small estate beside this file, extracted once.
fn bank() -> Project {
    extracted("estate")
}

fn extracted(estate: &str) -> Project {
    let project = Project::new(&[]);
    for file in fs::read_dir(fixture(estate)).unwrap().map(Result::unwrap) {
        project.write(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap());
    }
    project.extract(&[]);
    project
}

/// Replaces some text in a source file, and extracts again.
fn edit(project: &Project, file: &str, old: &str, new: &str) -> Output {
    let text = fs::read_to_string(project.source().join(file)).unwrap();
    assert!(text.contains(old), "{file} has no {old}");
    project.write(file, text.replace(old, new));
    let output = project.try_extract(&[]);
    assert!(output.status.success(), "{}", stderr(&output));
    output
}

fn leaves(project: &Project) -> Vec<Value> {
    project.json("validation.json")["requirements"].as_array().unwrap().clone()
}

/// The id of the one requirement whose statement holds these words.
fn id_of(project: &Project, words: &str) -> String {
    let mut found = leaves(project);
    found.retain(|leaf| leaf["statement"].as_str().unwrap().contains(words));
    assert_eq!(found.len(), 1, "{words}");
    found[0]["id"].as_str().unwrap().to_owned()
}

/// Runs the binary in the project's folder, where the artifacts are `out`.
fn run(project: &Project, arguments: &[&str]) -> Output {
    shallflow().current_dir(project.root.path()).args(arguments).output().unwrap()
}

fn succeed(project: &Project, arguments: &[&str]) -> String {
    let output = run(project, arguments);
    assert!(output.status.success(), "{}", stderr(&output));
    stdout(&output)
}

/// The error message of a command that must be refused.
fn refuse(project: &Project, arguments: &[&str]) -> String {
    let output = run(project, arguments);
    assert_eq!(output.status.code(), Some(2), "{}", stderr(&output));
    stderr(&output)
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}
