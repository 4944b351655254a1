//! Co-change, against real git repositories.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::{Graph, run, try_run};
use crate::support::{Project, shallflow, stderr};

fn git(folder: &Path, arguments: &[&str]) {
    let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
    let output = Command::new("git").current_dir(folder).args(identity).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
}

fn commit(project: &Project, paths: &[&str]) {
    for path in paths {
        let text = std::fs::read_to_string(project.source().join(path)).unwrap_or_default();
        project.write(path, text + "# changed\n");
    }
    git(&project.source(), &["add", "-A"]);
    git(&project.source(), &["commit", "-qm", "Change"]);
}

/// `price` and `old` (later `label`) change together with no edge, `cart` with the `tax` that it imports, and `util` alone.
fn repository() -> Project {
    let project = Project::new(&[]);
    git(&project.source(), &["init", "-q"]);
    project.write("cart.py", "import tax, util\n");
    commit(&project, &["cart.py", "tax.py"]);
    project.write("old.py", "label = 'a text that is long enough for git to see the rename'\n");
    for round in 0..4 {
        if round == 2 {
            git(&project.source(), &["mv", "old.py", "label.py"]);
        }
        commit(&project, &["price.py", if round < 2 { "old.py" } else { "label.py" }]);
        commit(&project, &["cart.py", "tax.py"]);
        commit(&project, &["util.py"]);
    }
    let bulk: Vec<String> = (0..40).map(|number| format!("bulk/{number}.py")).collect();
    commit(&project, &bulk.iter().map(String::as_str).chain(["cart.py", "util.py"]).collect::<Vec<_>>());
    project
}

#[test]
fn coupling_follows_renames_and_leaves_out_bulk_commits() {
    let project = repository();
    let answer: Value = serde_json::from_str(&run(&project, "query", &["coupling", "--json"])).unwrap();
    let results = &answer["results"];
    assert_eq!((&results["history"]["commits"], &results["history"]["bulk_commits"]), (&12.into(), &1.into()));
    let [hidden] = results["hidden_coupling"].as_array().unwrap().as_slice() else { panic!("{results}") };
    assert_eq!(
        (&hidden["first"], &hidden["second"], &hidden["commits"]),
        (&"label.py".into(), &"price.py".into(), &4.into())
    );
    assert_eq!((hidden["lift"].as_f64(), hidden["confidence"].as_f64()), (Some(3.0), Some(1.0)));
    assert_eq!(results["dead_dependencies"].as_array().unwrap().len(), 1);
    assert_eq!(results["dead_dependencies"][0]["target"], "util.py");

    let graph = Graph::with(&project, &["--files"]);
    let mut couplings: Vec<f64> =
        graph.list("edges").iter().map(|edge| edge["temporal_coupling"].as_f64().unwrap()).collect();
    couplings.sort_by(f64::total_cmp);
    assert_eq!(couplings, [0.0, 3.0]);
}

#[test]
fn a_shallow_clone_is_warned_of_and_its_edge_is_no_commit() {
    let project = repository();
    git(project.root.path(), &["clone", "-q", "--depth=3", &format!("file://{}", project.source().display()), "clone"]);
    let output =
        shallflow().arg("query").arg(project.root.path().join("clone")).args(["coupling", "--json"]).output().unwrap();
    assert!(stderr(&output).contains("the clone is shallow"));
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["results"]["history"]["commits"], 1);
}

#[test]
fn coupling_needs_a_repository() {
    let output = try_run(&Project::new(&[("a.py", "")]), "query", &["coupling"]);
    assert_eq!(output.status.code(), Some(2));
    assert!(stderr(&output).contains("git"), "{}", stderr(&output));
}
