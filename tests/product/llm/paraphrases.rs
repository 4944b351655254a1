//! Gate 2 on true claims in other words than the drafts', and on the same claims with one thing altered.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::leaves;
use super::server::{Reply, Server, Task};
use crate::support::{Project, example_estate, shallflow, stderr};

struct Case {
    file_path: String,
    line: u64,
    true_claim: String,
    altered: String,
}

/// The cases of each estate.
fn cases(text: &str) -> BTreeMap<&str, Vec<Case>> {
    let mut all: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for section in text.split("@ ").skip(1) {
        let (estate, file_path) = section.lines().next().unwrap().split_once(' ').unwrap();
        for (line, claim) in section.lines().skip(1).map(|line| line.split_once(' ').unwrap()) {
            let [before, right, wrong, after] = claim.split(['[', '|', ']']).collect::<Vec<_>>()[..] else {
                panic!("{claim}")
            };
            let [true_claim, altered] = [right, wrong].map(|words| format!("{before}{words}{after}"));
            all.entry(estate).or_default().push(Case {
                file_path: file_path.into(),
                line: line.parse().unwrap(),
                true_claim,
                altered,
            });
        }
    }
    all
}

/// The files that the cases are about, and all copybooks.
fn excerpt(estate: &Path, cases: &[Case]) -> Project {
    let project = Project::new(&[]);
    for file in ignore::Walk::new(estate).flatten().filter(|entry| entry.path().is_file()) {
        let path = file.path().strip_prefix(estate).unwrap().to_str().unwrap();
        if path.to_lowercase().ends_with(".cpy") || cases.iter().any(|case| case.file_path == path) {
            project.write(path, std::fs::read(file.path()).unwrap());
        }
    }
    project
}

/// A run in which the model makes these claims about the rules with these drafts, and the facts alone judge them.
pub fn extract(estate: &Path, claims: HashMap<String, Vec<String>>) -> Value {
    let server = Server::faulty(move |request| {
        let rules = request.rules();
        let said = rules.iter().flat_map(|rule| {
            let own = claims.get(&rule.draft).into_iter().flatten();
            own.chain([&rule.draft]).map(|statement| rule.claim(statement))
        });
        (request.task() == Task::Extract).then(|| Reply::claims(said))
    });
    let project = Project::new(&[]);
    let mut command = shallflow();
    command.arg("extract").arg(estate).arg("--out").arg(project.out()).args(["--extractor", "llm"]);
    command
        .args(["--set", "llm.judge_claims=false"])
        .envs([("OAI_BASE_URL", server.url().as_str()), ("OAI_MODEL", "writer")]);
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    project.json("validation.json")
}

/// The narrowest business rule around the case's line.
fn rule_of<'a>(case: &Case, validation: &'a Value) -> Option<&'a Value> {
    let span = |leaf: &Value| ["start_line", "end_line"].map(|end| leaf["evidence"][0][end].as_u64().unwrap());
    let here = leaves(validation).filter(|leaf| leaf["evidence"][0]["file_path"] == case.file_path);
    let around = here.filter(|leaf| span(leaf)[0] <= case.line && case.line <= span(leaf)[1]);
    around.min_by_key(|leaf| span(leaf)[1] - span(leaf)[0])
}

#[derive(Debug, Default)]
struct Score {
    claims: usize,
    true_passed: usize,
    altered_failed: usize,
    /// The line is plumbing or unreachable, so no model is asked about it.
    without_rule: usize,
}

fn score(text: &str, root: &Path) -> Score {
    let mut score = Score::default();
    for (estate, cases) in cases(text) {
        let excerpt = excerpt(&root.join(estate), &cases);
        let drafts = extract(&excerpt.source(), HashMap::new());
        let mut claims: HashMap<String, Vec<String>> = HashMap::new();
        let ruled: Vec<_> = cases.iter().filter_map(|case| Some((case, rule_of(case, &drafts)?))).collect();
        for (case, rule) in &ruled {
            let draft = rule["statement"].as_str().unwrap().into();
            claims.entry(draft).or_default().extend([case.true_claim.clone(), case.altered.clone()]);
        }
        let judged = extract(&excerpt.source(), claims);
        for (case, rule) in &ruled {
            let is_right = |claim: &str, is_true: bool| {
                let is_it = |leaf: &&Value| {
                    leaf["statement"].as_str().unwrap().ends_with(&claim[1..])
                        && leaf["evidence"][0] == rule["evidence"][0]
                };
                let leaf = leaves(&judged).find(is_it).unwrap_or_else(|| panic!("no leaf says {claim}"));
                let is_right = (leaf["verdict"] == "entailed") == is_true;
                if !is_right {
                    println!(
                        "{}:{} {is_true}: {claim}\n  rule: {}\n  objection: {}",
                        case.file_path, case.line, rule["statement"], leaf["reason"]
                    );
                }
                usize::from(is_right)
            };
            score.true_passed += is_right(&case.true_claim, true);
            score.altered_failed += is_right(&case.altered, false);
        }
        score.claims += ruled.len();
        score.without_rule += cases.len() - ruled.len();
    }
    println!("{score:?}");
    score
}

#[test]
fn true_claims_about_the_example_pass_and_altered_ones_fail() {
    let score = score(include_str!("paraphrases/example.txt"), &example_estate());
    assert_eq!((score.true_passed, score.altered_failed, score.without_rule), (score.claims, score.claims, 0));
}

pub fn public_estates() -> PathBuf {
    std::env::var_os("ESTATES").expect("ESTATES names the folder that holds the estates").into()
}

fn assert_targets(text: &str) {
    let score = score(text, &public_estates());
    assert!(100 * score.true_passed >= 95 * score.claims && 100 * score.altered_failed >= 98 * score.claims);
}

#[test]
#[ignore = "needs the public estates"]
fn public_claims_for_tuning() {
    assert_targets(include_str!("paraphrases/tuning.txt"));
}

#[test]
#[ignore = "needs the public estates"]
fn public_claims_held_out() {
    assert_targets(include_str!("paraphrases/held_out.txt"));
}
