//! Commands, flags, exit codes and JSON keys.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use super::shape::Shape;
use super::{entries, read_json, releases};
use crate::llm::server::{Reply, Server, Task};
use crate::support::stderr;

#[test]
fn every_command_flag_and_value_is_still_taken() {
    for release in releases() {
        // The line is parsed as far as `--help`, so nothing runs.
        let parse = |line: &str| release.command(line).arg("--help").output().unwrap();
        for line in release.text("flags.txt").lines() {
            let output = parse(line);
            assert!(output.status.success(), "{line}\n{}", stderr(&output));
        }
        for wrong in ["absent", "graph x --absent", "graph x --format absent", "review x absent"] {
            assert_eq!(parse(wrong).status.code(), Some(2), "`--help` hides the fault in `{wrong}`");
        }
    }
}

/// The models that `calls.sh` names.
fn models() -> Server {
    Server::faulty(|request| match (request.body["model"].as_str()?, request.task()) {
        ("mute", _) => Some(Reply::saying("")),
        ("doubter", Task::Entail) => Some(Reply::saying(request.verdicts(|_| ("not_supported", "No.")))),
        _ => None,
    })
}

/// The shape of each kind of document in a folder. A file's kind is its name up to the first dot.
fn shapes(folder: &Path) -> BTreeMap<String, Shape> {
    let mut shapes = BTreeMap::<String, Shape>::new();
    for path in entries(folder) {
        let kind = path.file_prefix().unwrap().to_str().unwrap();
        shapes.entry(kind.to_owned()).or_default().add(kind, &read_json(&path));
    }
    shapes
}

#[test]
fn a_script_for_a_release_still_runs_and_finds_every_json_key() {
    let binaries = Path::new(env!("CARGO_BIN_EXE_shallflow")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    for release in releases() {
        let model = models();
        fs::remove_dir_all(release.path("json")).unwrap();
        let mut shell = Command::new("sh");
        shell.env_clear().envs([("PATH", path.as_str()), ("OAI_BASE_URL", &model.url()), ("OAI_KEY", "sk-test")]);
        let output = shell.current_dir(&release.scratch).args(["-ex", "calls.sh"]).output().unwrap();
        assert!(output.status.success(), "{}", stderr(&output));
        assert_eq!(model.requests()[0].headers["authorization"], "Bearer sk-test");

        let (released, now) = (shapes(&release.recorded.join("json")), shapes(&release.path("json")));
        assert!(released.keys().eq(now.keys()));
        let breaks: Vec<_> = released.iter().flat_map(|(kind, shape)| shape.breaks(&now[kind])).collect();
        assert!(breaks.is_empty(), "{}: {breaks:#?}", release.recorded.display());
    }
}
