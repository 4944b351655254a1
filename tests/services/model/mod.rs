//! A real llama.cpp server, with a tiny chat model and a real embedding model.

use std::process::{Command, Output};

use serde_json::Value;

use crate::support::{Project, example_estate, shallflow, stderr, stdout};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/model");

/// The running servers, as `scripts/model start` describes them.
struct Servers(Value);

impl Servers {
    fn start() -> Self {
        let started = Command::new(SCRIPT).arg("start").output().unwrap();
        assert!(started.status.success(), "{}", stderr(&started));
        Self(serde_json::from_str(&stdout(&started)).unwrap())
    }

    fn extract(&self, project: &Project, settings: &[&str]) -> Output {
        self.command(project, settings).output().unwrap()
    }

    fn command(&self, project: &Project, settings: &[&str]) -> Command {
        let mut command = shallflow();
        command.arg("extract").arg(example_estate()).arg("--out").arg(project.out());
        command.envs(self.0.as_object().unwrap().iter().map(|(name, value)| (name, value.as_str().unwrap())));
        // The server answers one request at a time, on a slow machine, where a long prompt takes minutes.
        for setting in
            ["llm.concurrency=1", "llm.timeout_seconds=1800", "llm.context_tokens=4096", "max_uoa_tokens=450"]
                .iter()
                .chain(settings)
        {
            command.args(["--set", setting]);
        }
        command
    }
}

impl Drop for Servers {
    fn drop(&mut self) {
        let _ = Command::new(SCRIPT).arg("stop").status();
    }
}

#[test]
#[ignore = "installs llama.cpp and two models, and takes minutes"]
fn llama_cpp_serves_a_whole_run() {
    let servers = Servers::start();
    a_wrong_key_stops_the_run(&servers);
    real_embeddings_do_not_merge_the_rates_of_a_table(&servers);
    a_tiny_model_takes_the_example_estate_to_valid_artifacts(&servers);
}

fn business(validation: &Value) -> Vec<&Value> {
    validation["requirements"].as_array().unwrap().iter().filter(|leaf| leaf["class"] == "business").collect()
}

fn captured(validation: &Value) -> Vec<(&Value, &Value)> {
    let decisions = validation["ledger"].as_array().unwrap().iter().filter(|entry| entry["kind"] == "decision");
    decisions
        .filter(|entry| entry["disposition"] == "captured")
        .map(|entry| (&entry["file_path"], &entry["start_line"]))
        .collect()
}

fn a_tiny_model_takes_the_example_estate_to_valid_artifacts(servers: &Servers) {
    let project = Project::new(&[]);
    let output = servers.extract(&project, &[]);
    assert!(output.status.success(), "{}", stderr(&output));
    let by_rules = project.json("validation.json");

    let output = servers.extract(&project, &["extractor=llm"]);
    assert!(output.status.success(), "{}", stderr(&output));
    let validation = project.json("validation.json");
    assert_eq!(captured(&validation), captured(&by_rules));
    assert_eq!(validation["dedup"]["similarity"], "embedding");
    assert!(project.artifact("requirements.md").contains("shall"));

    let (filled, written): (Vec<_>, Vec<_>) =
        business(&validation).into_iter().partition(|leaf| leaf["filled"] == true);
    let caught = written.iter().filter(|leaf| leaf["verdict"] != "entailed").count();
    assert!(!written.is_empty());
    for leaf in &written {
        assert_eq!(leaf["verdict"] == "entailed", leaf["reason"].is_null(), "{leaf}");
        println!("{} {} {}", leaf["verdict"], leaf["statement"], leaf["reason"]);
    }
    let usage = &project.json("run-metadata.json")["usage"];
    let glossary = project.artifact("model-glossary.csv");
    let names = ["was: ", "was refused: "].map(|note| glossary.matches(note).count());
    println!("{glossary}{} names stand and {} are refused", names[0], names[1]);
    println!(
        "{} rules, {} claims, {caught} caught, {} rules filled; {usage}",
        business(&by_rules).len(),
        written.len(),
        filled.len()
    );

    // A changed setting makes it go through the store, rather than just confirm the artifacts.
    assert!(servers.extract(&project, &["extractor=llm", "llm.retries=5"]).status.success());
    assert_eq!(project.json("run-metadata.json")["usage"]["http_requests"], 0);
    assert_eq!(project.json("validation.json"), validation);
}

fn real_embeddings_do_not_merge_the_rates_of_a_table(servers: &Servers) {
    let project = Project::new(&[]);
    let output = servers.extract(&project, &["llm.embeddings=on", "similarity_threshold=0.5"]);
    assert!(output.status.success(), "{}", stderr(&output));
    let validation = project.json("validation.json");
    assert_eq!(validation["dedup"]["similarity"], "embedding");
    assert!(project.json("run-metadata.json")["usage"]["tokens"]["embedding"].as_u64() > Some(0));
    let rates: Vec<_> = business(&validation).into_iter().filter(|leaf| leaf["symbol"] == "1000-CHOOSE-RATE").collect();
    assert_eq!(rates.len(), 5);
    for group in validation["dedup"]["similar"].as_array().unwrap() {
        assert!(rates.iter().filter(|rate| group["members"].as_array().unwrap().contains(&rate["id"])).count() <= 1);
    }
}

fn a_wrong_key_stops_the_run(servers: &Servers) {
    let output =
        servers.command(&Project::new(&[]), &["extractor=llm"]).env("OAI_KEY", "not-the-right-key").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(stderr(&output).contains("HTTP 401") && stderr(&output).contains("OAI_KEY"), "{}", stderr(&output));
}
