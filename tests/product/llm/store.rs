//! Nothing is paid for twice.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use super::server::{Reply, Request, Server, Task};
use super::{RULES_PER_PROGRAM, accepted, command, program, programs, run, stopped};
use crate::support::Project;

const EMBEDDING: &str = "llm.embedding_model=embedder";

fn store(project: &Project) -> PathBuf {
    project.out().join(".shallflow/answers.redb")
}

fn bodies(requests: &[Request]) -> HashSet<String> {
    requests.iter().map(|request| request.body.to_string()).collect()
}

#[test]
fn a_second_run_makes_no_request() {
    let project = programs(3);
    run(&project, &Server::honest(), &[EMBEDDING]);
    let first = [project.artifact("validation.json"), project.artifact("requirements.md")];
    let computed = project.json("run-metadata.json")["requests"].clone();

    let elsewhere = Server::honest();
    run(&project, &elsewhere, &[EMBEDDING]);
    assert!(elsewhere.requests().is_empty());
    assert_eq!([project.artifact("validation.json"), project.artifact("requirements.md")], first);
    let reused = &project.json("run-metadata.json")["requests"];
    for stage in ["extract", "embed", "reduce", "judge"] {
        assert!(
            computed[stage]["computed"].as_u64() > Some(0) && reused[stage]["reused"].as_u64() > Some(0),
            "{stage}"
        );
        assert_eq!(reused[stage]["computed"], 0);
    }
}

#[test]
fn moved_lines_cost_nothing_and_an_edit_costs_only_its_unit() {
    let project = programs(3);
    run(&project, &Server::honest(), &[]);
    let server = Server::honest();
    project.write("FEES0.cbl", format!("\n\n\n{}", program(0)));
    let validation = run(&project, &server, &[]);
    assert!(server.requests().is_empty());
    assert_eq!(super::leaves(&validation).next().unwrap()["evidence"][0]["start_line"], 17);

    project.write("FEES1.cbl", program(1).replace("MOVE 25", "MOVE 30"));
    run(&project, &server, &[]);
    assert!(matches!(&server.asked(Task::Extract)[..], [only] if only.prompt().contains("FEES1.cbl")));
}

#[test]
fn another_model_or_temperature_is_asked_anew() {
    let project = programs(1);
    run(&project, &Server::honest(), &[]);
    for setting in ["llm.model=another", "llm.temperature=0.5"] {
        let server = Server::honest();
        run(&project, &server, &[setting]);
        assert_eq!(server.asked(Task::Extract).len(), 1, "{setting}");
    }
}

#[test]
fn a_killed_run_repeats_only_the_requests_that_were_in_flight() {
    const CONCURRENCY: usize = 4;
    let (settings, whole) = (["llm.concurrency=4"], Server::honest());
    let expected = run(&programs(8), &whole, &settings);
    let answered = whole.requests().len() / 2;

    let project = programs(8);
    let before = Server::faulty(move |request| (request.number >= answered).then_some(Reply::Stall));
    let mut child = command(&project, &before, &settings).stderr(Stdio::null()).spawn().unwrap();
    before.wait_for(answered + CONCURRENCY);
    child.kill().unwrap();
    child.wait().unwrap();

    let after = Server::honest();
    assert_eq!(run(&project, &after, &settings), expected);
    let repeated: HashSet<String> =
        bodies(&before.requests()).intersection(&bodies(&after.requests())).cloned().collect();
    assert_eq!(repeated, bodies(&before.requests()[answered..]));
    assert_eq!((repeated.len(), after.requests().len()), (CONCURRENCY, whole.requests().len() - answered));
}

#[test]
fn two_runs_into_one_folder_lose_no_answer() {
    let (project, server) = (programs(6), Server::honest());
    let runs = ["llm.model=one", "llm.model=other"];
    let children = runs.map(|model| command(&project, &server, &[model]).stderr(Stdio::null()).spawn().unwrap());
    assert!(children.map(|mut child| child.wait().unwrap().success()) == [true; 2]);
    let idle = Server::honest();
    for model in runs {
        assert_eq!(accepted(&run(&project, &idle, &[model])), 6 * RULES_PER_PROGRAM);
    }
    assert!(idle.requests().is_empty());
}

#[test]
fn a_damaged_store_is_named_and_left_as_it_is() {
    let project = programs(1);
    fs::create_dir_all(store(&project).parent().unwrap()).unwrap();
    fs::write(store(&project), "not a database").unwrap();
    assert!(stopped(&project, &Server::honest(), &[]).contains("answers.redb"));
    assert_eq!(fs::read(store(&project)).unwrap(), b"not a database");
}
