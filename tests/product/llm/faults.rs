//! Servers that fail, for a while or for good.

use std::time::Duration;

use serde_json::json;

use super::server::{Reply, Request, Server, Task, honest};
use super::{KEY, RULES_PER_PROGRAM, accepted, command, programs, run, stopped, try_run};
use crate::support::{stderr, stdout};

fn rate_limit(header: &'static str, value: &str) -> Reply {
    Reply::Http(429, vec![(header, value.into())], json!({ "error": { "message": "Rate limit reached" } }).to_string())
}

#[test]
fn passing_faults_are_retried() {
    let server = Server::faulty(|request| match request.number {
        0 => Some(Reply::error(500, "server_error", "The server had an error")),
        1 => Some(Reply::Http(502, Vec::new(), "<html>Bad Gateway</html>".into())),
        2 => Some(Reply::Break),
        3 => Some(Reply::Stall),
        4 => Some(Reply::json(200, &json!({ "error": { "code": 503, "message": "Upstream is down" } }))),
        _ => None,
    });
    let validation = run(&programs(1), &server, &["llm.timeout_seconds=3"]);
    assert_eq!(accepted(&validation), RULES_PER_PROGRAM);
    let requests = server.requests();
    assert!(requests[..6].iter().all(|request| request.body == requests[0].body));
}

#[test]
fn retry_after_is_waited_out() {
    let server = Server::faulty(|request| match request.number {
        0 => Some(rate_limit("retry-after", "1")),
        1 => Some(rate_limit("retry-after-ms", "300")),
        _ => None,
    });
    assert_eq!(accepted(&run(&programs(1), &server, &[])), RULES_PER_PROGRAM);
    let requests = server.requests();
    assert!(requests[1].arrived - requests[0].arrived >= Duration::from_secs(1));
    assert!(requests[2].arrived - requests[1].arrived >= Duration::from_millis(300));
}

#[test]
fn a_429_about_tokens_is_a_rate_limit_unless_one_request_is_too_large() {
    for (message, sizes) in [
        ("Too many tokens, please wait before trying again.", &[3, 3][..]),
        ("Request too large for this model on tokens per min: Limit 300, Requested 900.", &[3, 2, 1]),
    ] {
        let server = Server::faulty(move |request| (request.number == 0).then(|| Reply::error(429, "", message)));
        assert_eq!(accepted(&run(&programs(1), &server, &[])), RULES_PER_PROGRAM);
        let mut asked: Vec<usize> = server.asked(Task::Extract).iter().map(|request| request.rules().len()).collect();
        asked.sort_unstable_by(|one, other| other.cmp(one));
        assert_eq!(asked, sizes, "{message}");
    }
}

#[test]
fn concurrency_is_bounded_and_falls_to_what_the_server_allows() {
    const ALLOWED: usize = 2;
    let server = Server::start(|request| {
        if request.in_flight > ALLOWED {
            return rate_limit("retry-after-ms", "20");
        }
        std::thread::sleep(Duration::from_millis(30));
        honest(request)
    });
    let validation = run(&programs(16), &server, &["llm.concurrency=12", "llm.retries=12"]);
    assert_eq!(accepted(&validation), 16 * RULES_PER_PROGRAM);
    let requests = server.requests();
    let refused = requests.iter().filter(|request| request.in_flight > ALLOWED).count();
    assert!(0 < refused && 2 * refused < requests.len(), "{refused} of {}", requests.len());
}

#[test]
fn an_outage_stops_the_run_after_the_limit_of_retries() {
    type Outage = fn(&Request) -> Reply;
    let outages: [(Outage, &str); 4] = [
        (|_| Reply::error(503, "overloaded", "Try later"), "HTTP 503: Try later"),
        (|_| rate_limit("retry-after", "0"), "HTTP 429"),
        (|_| Reply::Break, "body"),
        (|_| Reply::Stall, "llm.timeout_seconds"),
    ];
    for (outage, cause) in outages {
        let server = Server::start(outage);
        let timeout = if cause.contains("timeout") { "llm.timeout_seconds=0.5" } else { "llm.timeout_seconds=60" };
        let said = stopped(&programs(1), &server, &["llm.retries=2", timeout]);
        assert!(said.contains(cause) && said.contains("resume"), "{said}");
        server.wait_for(3);
        assert_eq!(server.requests().len(), 3, "{cause}");
    }
}

#[test]
fn an_outage_at_any_stage_leaves_the_earlier_artifacts() {
    for stage in [Task::Name, Task::Extract, Task::Entail, Task::Embed, Task::Reduce] {
        let project = programs(1);
        project.extract(&[]);
        let earlier = project.artifact("validation.json");
        let server = Server::faulty(move |request| (request.task() == stage).then(|| Reply::error(500, "", "Down")));
        let output = try_run(&project, &server, &["llm.names=true", "llm.retries=1", "llm.embedding_model=embedder"]);
        assert_eq!(output.status.code(), Some(2), "{stage:?}: {}", stderr(&output));
        assert_eq!(project.artifact("validation.json"), earlier);
    }
}

#[test]
fn a_fault_that_no_retry_cures_stops_the_run_at_once() {
    for (status, code, message, hint) in [
        (401, "invalid_api_key", "Incorrect API key provided", "OAI_KEY"),
        (404, "model_not_found", "The model `writer` does not exist", "model's name"),
        (404, "DeploymentNotFound", "The API deployment for this resource does not exist", "deployment"),
        (429, "insufficient_quota", "You exceeded your current quota", "quota"),
        (400, "unknown_parameter", "Unknown parameter", "[llm] settings"),
    ] {
        let server = Server::start(move |_| Reply::error(status, code, message));
        let said = stopped(&programs(1), &server, &[]);
        assert!(said.contains(message) && said.split("hint: ").last().unwrap().contains(hint), "{said}");
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn a_redirect_takes_neither_code_nor_key_elsewhere() {
    let elsewhere = Server::honest();
    let location = format!("{}/chat/completions", elsewhere.url());
    let server = Server::start(move |_| Reply::Http(307, vec![("location", location.clone())], String::new()));
    assert!(stopped(&programs(1), &server, &[]).contains("redirects are not followed"));
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn the_key_appears_nowhere_even_when_the_server_repeats_it() {
    let repeats: [fn(&Request) -> Reply; 3] = [
        |request| Reply::error(401, "", &format!("Bad key {}", request.headers["authorization"])),
        |request| Reply::choice(&json!({ "refusal": request.headers["authorization"] }), "stop"),
        |request| match request.task() {
            Task::Extract => Reply::claims(request.rules().iter().map(|rule| rule.claim(KEY, &[KEY]))),
            _ => honest(request),
        },
    ];
    for (repeat, user) in repeats.into_iter().map(|repeat| (repeat, "")).chain([(repeats[0], "user:url-password@")]) {
        let (project, server) = (programs(1), Server::start(repeat));
        let address = server.url().replace("//", &format!("//{user}")) + "?token=url-token";
        let output = command(&project, &server, &[]).env("OAI_BASE_URL", address).output().unwrap();
        assert!(server.requests()[0].headers["authorization"].contains(if user.is_empty() { KEY } else { "Basic" }));
        let files = ignore::WalkBuilder::new(project.out()).standard_filters(false).build().flatten();
        let written = files.filter_map(|file| std::fs::read(file.path()).ok());
        let texts = written.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        for text in texts.chain([stdout(&output), stderr(&output)]) {
            assert!([&KEY[8..], "url-password", "url-token"].iter().all(|secret| !text.contains(secret)), "{text}");
        }
    }
}

#[test]
fn nothing_is_sent_unless_a_model_is_asked_for() {
    let (project, server) = (programs(1), Server::honest());
    let mut plain = crate::support::shallflow();
    plain.arg("extract").arg(project.source()).arg("--out").arg(project.out());
    plain.envs([
        ("OAI_BASE_URL", server.url().as_str()),
        ("OAI_MODEL", "writer"),
        ("OAI_EMBED_MODEL_NAME", "embedder"),
    ]);
    assert!(plain.output().unwrap().status.success());
    assert!(server.requests().is_empty());
    let output = project.try_extract(&["--extractor", "llm"]);
    assert_eq!(output.status.code(), Some(2));
    assert!(stderr(&output).contains("OAI_BASE_URL"));
}
