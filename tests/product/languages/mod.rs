//! The nine other languages, the code graph and the questions about it.

mod calls;
mod entry_points;
mod history;
mod imports;
mod incremental;
mod input;
mod queries;
mod requirements;

use std::collections::BTreeSet;
use std::process::Output;

use serde_json::Value;

use crate::support::{Project, shallflow, stderr, stdout};

fn try_run(project: &Project, command: &str, arguments: &[&str]) -> Output {
    shallflow().arg(command).arg(project.source()).args(arguments).output().unwrap()
}

fn run(project: &Project, command: &str, arguments: &[&str]) -> String {
    let output = try_run(project, command, arguments);
    assert!(output.status.success(), "{}", stderr(&output));
    stdout(&output)
}

struct Graph(Value);

impl Graph {
    fn of(files: &[(&str, &str)]) -> Self {
        Self::with(&Project::new(files), &[])
    }

    fn with(project: &Project, flags: &[&str]) -> Self {
        Self(serde_json::from_str(&run(project, "graph", flags)).unwrap())
    }

    fn list(&self, key: &str) -> &[Value] {
        self.0[key].as_array().unwrap()
    }

    /// Each edge of a type as "source -> target", with its confidence unless it is certain. A module goes by its path.
    fn edges(&self, kind: &str) -> Vec<String> {
        let name = |id: &Value| {
            let node = self.list("nodes").iter().find(|node| node["id"] == *id).unwrap();
            node[if node["kind"] == "module" { "file_path" } else { "symbol" }].as_str().unwrap()
        };
        let written = |edge: &Value| {
            let doubt = if edge["confidence"] == 1.0 { String::new() } else { format!(" {}", edge["confidence"]) };
            format!("{} -> {}{doubt}", name(&edge["source"]), name(&edge["target"]))
        };
        Vec::from_iter(
            self.list("edges").iter().filter(|edge| edge["type"] == kind).map(written).collect::<BTreeSet<_>>(),
        )
    }

    fn unresolved(&self, kind: &str) -> Vec<&str> {
        let entries = self.list("unresolved").iter().filter(|entry| entry["type"] == kind);
        entries.map(|entry| entry["name"].as_str().unwrap()).collect()
    }
}
