//! The estimate, the caps, and the time that a run takes.

use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::json;

use super::server::{Reply, Request, Server, Task, answer, honest};
use super::{RULES_PER_PROGRAM, accepted, command, programs, run, stopped};
use crate::support::{Project, stderr, stdout};

const PRICES: [&str; 2] = ["llm.input_price=2", "llm.output_price=8"];

fn tokens(request: &Request) -> (usize, usize) {
    (request.prompt().len() / 4, answer(request).to_string().len() / 4)
}

fn billing() -> Server {
    Server::start(|request| {
        let (input, output) = tokens(request);
        let choice = json!({ "message": { "content": answer(request).to_string() }, "finish_reason": "stop" });
        Reply::json(
            200,
            &json!({ "choices": [choice], "usage": { "prompt_tokens": input, "completion_tokens": output } }),
        )
    })
}

fn bill(server: &Server) -> (usize, usize) {
    server.requests().iter().map(tokens).fold((0, 0), |sum, one| (sum.0 + one.0, sum.1 + one.1))
}

fn estimate(project: &Project, server: &Server, settings: &[&str]) -> String {
    let output = command(project, server, settings).arg("--estimate").output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    stdout(&output)
}

fn row(estimate: &str, name: &str) -> Vec<f64> {
    let line = estimate.lines().find(|line| line.starts_with(name)).unwrap();
    line.split_whitespace().filter_map(|cell| cell.parse().ok()).collect()
}

#[test]
fn the_estimate_calls_nothing_and_is_near_what_the_run_spends() {
    let (project, server) = (programs(5), billing());
    let settings = [PRICES[0], PRICES[1], "llm.names=true", "llm.names_per_request=15"];
    let before = estimate(&project, &server, &settings);
    assert!(server.requests().is_empty() && !project.out().exists());

    run(&project, &server, &settings);
    assert_eq!((row(&before, "name")[0], server.asked(Task::Name).len()), (3.0, 3));
    assert_eq!(row(&before, "extract")[0], server.asked(Task::Extract).len() as f64);
    assert_eq!(row(&before, "judge")[0], server.asked(Task::Entail).len() as f64);
    let (input, output) = bill(&server);
    let cost = (2 * input + 8 * output) as f64 / 1e6;
    assert!((0.8..2.0).contains(&(row(&before, "Cost")[0] / cost)), "{before}\n{cost}");
    let usage = &project.json("run-metadata.json")["usage"];
    assert_eq!((&usage["tokens"]["input"], &usage["cost"]), (&json!(input), &json!(cost)));

    let after = estimate(&project, &server, &settings[2..]);
    assert_eq!(row(&after, "total"), [0.0; 3]);
    assert!(after.contains("llm.input_price"));
}

#[test]
fn a_cap_stops_the_run_cleanly_and_the_next_one_resumes() {
    let whole = billing();
    let expected = run(&programs(6), &whole, &[]);
    for cap in ["llm.max_tokens=4000", "llm.max_cost=0.01"] {
        let (project, server) = (programs(6), billing());
        let said = stopped(&project, &server, &[PRICES[0], PRICES[1], cap]);
        assert!(said.contains(&cap.replace('=', " = ")) && said.contains("resume"), "{said}");
        let (input, output) = bill(&server);
        let share = if cap.contains("tokens") {
            (input + output) as f64 / 4000.0
        } else {
            (2 * input + 8 * output) as f64 / 1e4
        };
        assert!((0.5..=1.0).contains(&share), "{share}");
        assert_eq!(run(&project, &server, &[]), expected);
        assert_eq!(server.requests().len(), whole.requests().len());
    }
}

#[test]
fn a_cap_on_cost_without_prices_is_refused() {
    let server = Server::honest();
    assert!(stopped(&programs(1), &server, &["llm.max_cost=5"]).contains("needs prices"));
    assert!(server.requests().is_empty());
}

#[test]
fn every_slot_is_used_and_no_more() {
    let server = Server::start(|_| Reply::Stall);
    let project = programs(8);
    let mut child = command(&project, &server, &["llm.concurrency=5"]).stderr(Stdio::null()).spawn().unwrap();
    server.wait_for(5);
    std::thread::sleep(Duration::from_millis(200));
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(server.requests().len(), 5);
}

#[test]
fn a_slow_unit_holds_up_only_what_stands_on_it() {
    let server = Server::faulty(|request| request.prompt().contains("in FEES0.cbl").then_some(Reply::Stall));
    let project = programs(3);
    let mut child = command(&project, &server, &[]).stderr(Stdio::null()).spawn().unwrap();
    let expected = [(Task::Extract, 3), (Task::Entail, 2), (Task::Reduce, 2)];
    server.wait_for(expected.iter().map(|(_, count)| count).sum());
    std::thread::sleep(Duration::from_millis(200));
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(expected.map(|(task, _)| (task, server.asked(task).len())), expected);
}

/// No schedule beats the requests spread over all slots, nor the longest chain of stages that wait for each other.
#[test]
#[ignore = "a measurement: run it alone, on an idle machine"]
fn wall_time_is_near_the_bound_with_a_slow_server() {
    const LATENCY: Duration = Duration::from_millis(200);
    for (count, concurrency) in [(40, 8), (40, 32), (200, 32), (200, 64), (4, 64)] {
        let server = Server::start(|request| {
            std::thread::sleep(LATENCY);
            honest(request)
        });
        let (project, started) = (programs(count), Instant::now());
        let validation =
            run(&project, &server, &[&format!("llm.concurrency={concurrency}"), "llm.embedding_model=embedder"]);
        let wall = started.elapsed();
        assert_eq!(accepted(&validation), count * RULES_PER_PROGRAM);
        let requests = server.requests();
        assert!(requests.iter().all(|request| request.in_flight <= concurrency));
        let is_asked =
            |tier: &&&str| requests.iter().any(|request| request.prompt().contains(&format!("tier: {tier} ")));
        let chain =
            ["extract", "judge"].len() + ["unit", "file", "subsystem", "system"].iter().filter(is_asked).count();
        let bound = LATENCY * requests.len().div_ceil(concurrency).max(chain) as u32;
        let ratio = wall.as_secs_f64() / bound.as_secs_f64();
        println!(
            "{} requests, {concurrency} at once, chain of {chain}: {wall:.2?} / {bound:?} = {ratio:.2}",
            requests.len()
        );
    }
}
