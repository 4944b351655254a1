//! `--extractor llm`, against a server on loopback that misbehaves on request.

mod claims;
mod dialects;
mod embeddings;
mod faults;
mod names;
mod replies;
pub mod server;
mod spending;
mod store;
mod summaries;

use std::process::{Command, Output};

use serde_json::Value;

use crate::support::{Project, shallflow, stderr};
use server::Server;

const KEY: &str = "sk-test/0123456789abcdef";

/// Three rules in one paragraph, with limits that differ from one `number` to the next.
fn program(number: usize) -> String {
    format!(
        "       IDENTIFICATION DIVISION.
       PROGRAM-ID. FEES{number}.
       DATA DIVISION.
       LINKAGE SECTION.
       01  LOAN.
           05  LOAN-AMOUNT   PIC 9(7)V99.
           05  LOAN-TERM     PIC 9(3).
           05  LOAN-GRADE    PIC X.
           05  LOAN-FEE      PIC 9(5)V99.
           05  REASON-CODE   PIC 99.
           05  LOAN-RATE     PIC 99V99.
       PROCEDURE DIVISION USING LOAN.
       PRICE-LOAN.
           IF LOAN-AMOUNT > {}
               MOVE 25 TO LOAN-FEE
           END-IF
           IF LOAN-TERM < {}
               MOVE 51 TO REASON-CODE
           END-IF
           IF LOAN-GRADE NOT = 'G'
               MOVE {}.5 TO LOAN-RATE
           END-IF
           GOBACK.
",
        5000 + number,
        12 + number,
        7 + number,
    )
}

const RULES_PER_PROGRAM: usize = 3;

fn programs(count: usize) -> Project {
    let project = Project::new(&[]);
    (0..count).for_each(|number| project.write(&format!("FEES{number}.cbl"), program(number)));
    project
}

/// `extract` with the `llm` extractor, against this server, with no names and no waiting between retries.
fn command(project: &Project, server: &Server, settings: &[&str]) -> Command {
    let mut command = shallflow();
    command.arg("extract").arg(project.source()).arg("--out").arg(project.out());
    command.envs([("OAI_BASE_URL", server.url().as_str()), ("OAI_MODEL", "writer"), ("OAI_KEY", KEY)]);
    for setting in ["extractor=llm", "workers=1", "llm.names=false", "llm.backoff_seconds=0.001"].iter().chain(settings)
    {
        command.args(["--set", setting]);
    }
    command
}

fn try_run(project: &Project, server: &Server, settings: &[&str]) -> Output {
    command(project, server, settings).output().unwrap()
}

/// A run that must succeed, and its `validation.json`.
fn run(project: &Project, server: &Server, settings: &[&str]) -> Value {
    let output = try_run(project, server, settings);
    assert!(output.status.success(), "{}", stderr(&output));
    project.json("validation.json")
}

/// A run that must stop with a hint and no artifact, and what it said.
fn stopped(project: &Project, server: &Server, settings: &[&str]) -> String {
    let output = try_run(project, server, settings);
    let said = stderr(&output);
    assert_eq!(output.status.code(), Some(2), "{said}");
    assert!(said.contains("hint: "), "{said}");
    assert!(!project.out().join("validation.json").exists());
    said
}

fn leaves(validation: &Value) -> impl Iterator<Item = &Value> {
    validation["requirements"].as_array().unwrap().iter().filter(|leaf| leaf["class"] == "business")
}

/// How many requirements passed Gate 2 in the model's words.
fn accepted(validation: &Value) -> usize {
    leaves(validation).filter(|leaf| leaf["verdict"] == "entailed" && leaf["filled"] != true).count()
}

/// The reasons of the units that are not covered.
fn uncovered(validation: &Value) -> Vec<&str> {
    let units = validation["units"].as_array().unwrap().iter().filter(|unit| unit["covered"] == false);
    units.map(|unit| unit["reason"].as_str().unwrap()).collect()
}
