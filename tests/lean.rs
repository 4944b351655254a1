//! A build without the optional features, as the README's first command makes it.
//!
//! `cargo test -p shallflow --no-default-features --test lean`

#![cfg(not(any(feature = "languages", feature = "mcp", feature = "platform")))]

#[allow(dead_code, reason = "it is shared with the product's tests")]
#[path = "product/support.rs"]
mod support;

use serde_json::json;
use support::{Project, business_statements, example_estate, shallflow, stderr};

const PYTHON: &str = "def fee(amount):\n    if amount > 500:\n        return 5\n    return 0\n";

#[track_caller]
fn assert_needs(feature: &str, output: &std::process::Output) {
    assert_eq!(output.status.code(), Some(2));
    let said = stderr(output);
    assert!(said.contains(&format!("needs the Cargo feature `{feature}`")), "{said}");
    assert!(said.contains(&format!("--features {feature}")), "{said}");
}

#[test]
fn cobol_is_read_and_other_languages_are_listed_as_skipped() {
    let project = Project::new(&[("fee.py", PYTHON)]);
    for file in ["cbl/INTCALC.cbl", "cpy/INTPARM.cpy", "cpy/BANKLIM.cpy"] {
        project.write(file, std::fs::read(example_estate().join(file)).unwrap());
    }
    let validation = project.extract(&[]);
    assert!(business_statements(&validation).iter().any(|statement| statement.contains("interest")));
    let reason = "this build lacks the Cargo feature `languages`";
    let skipped = json!({"file_path": "fee.py", "reason": reason, "language": "python", "lines": 4});
    assert!(validation["skipped"].as_array().unwrap().contains(&skipped), "{}", validation["skipped"]);
    assert!(project.artifact("requirements.md").contains("Cargo feature"));
}

#[test]
fn what_only_the_other_languages_offer_names_their_feature() {
    assert_needs("languages", &Project::new(&[("fee.py", PYTHON)]).try_extract(&[]));
    for flags in [&["--cost"][..], &["--call-graph", "calls.json"]] {
        assert_needs("languages", &shallflow().arg("graph").arg(example_estate()).args(flags).output().unwrap());
    }
}

#[test]
fn each_command_of_the_platform_names_its_feature() {
    for command in [&["worker"][..], &["index", "."], &["ingest", ".", "--project-id", "any"]] {
        assert_needs("platform", &shallflow().args(command).output().unwrap());
    }
}

#[test]
fn mcp_names_its_feature() {
    assert_needs("mcp", &shallflow().args(["mcp", "."]).output().unwrap());
}
