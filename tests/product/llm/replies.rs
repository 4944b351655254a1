//! Replies that are wrapped, cut off, refused or mangled.

use serde_json::{Value, json};

use super::server::{Reply, Request, Server, Task, answer, honest};
use super::{RULES_PER_PROGRAM, accepted, leaves, programs, run, try_run, uncovered};
use crate::support::stderr;

#[test]
fn json_is_read_inside_a_fence_after_prose_and_after_thinking() {
    for wrapping in
        ["```json\n@\n```", "Here are the {claims}:\n@\nAnything else?", "<think>{\"claims\": []}</think>\n@"]
    {
        let server = Server::start(move |request| Reply::saying(wrapping.replace('@', &answer(request).to_string())));
        assert_eq!(accepted(&run(&programs(1), &server, &[])), RULES_PER_PROGRAM, "{wrapping}");
        assert_eq!(server.asked(Task::Extract).len(), 1);
    }
}

#[test]
fn work_that_does_not_fit_is_split_and_the_split_is_remembered() {
    fn lie(request: &Request) -> Value {
        let claims = [request.rules()[0].claim("", &["use half an answer"])];
        json!({ "content": json!({ "claims": claims }).to_string() })
    }
    let overflows: [fn(&Request) -> Reply; 4] = [
        |request| Reply::choice(&lie(request), "length"),
        |_| Reply::error(400, "context_length_exceeded", "This model's maximum context length is 512 tokens."),
        |_| Reply::error(400, "", "request (6031 tokens) exceeds the available context size (4096 tokens)"),
        |request| {
            Reply::json(
                200,
                &json!({ "choices": [{ "message": lie(request), "finish_reason": "stop" }], "usage": { "prompt_tokens": 256 } }),
            )
        },
    ];
    for overflow in overflows {
        let (project, server) =
            (programs(1), Server::faulty(move |request| (request.rules().len() > 1).then(|| overflow(request))));
        let validation = run(&project, &server, &[]);
        assert_eq!((accepted(&validation), leaves(&validation).count()), (RULES_PER_PROGRAM, RULES_PER_PROGRAM));
        let idle = Server::honest();
        assert_eq!(run(&project, &idle, &[]), validation);
        assert!(idle.requests().is_empty());
    }
}

#[test]
fn verdicts_that_are_cut_off_are_asked_for_in_halves_and_then_with_more_room() {
    let server = Server::faulty(|request| {
        let is_short = request.task() == Task::Entail && request.body["max_tokens"] == 500;
        is_short.then(|| Reply::choice(&json!({ "content": "{\"verdict\": \"contradicted\"}" }), "length"))
    });
    let project = programs(1);
    assert_eq!(accepted(&run(&project, &server, &["llm.max_output_tokens=500"])), RULES_PER_PROGRAM);
    assert_eq!(project.json("run-metadata.json")["declined"], json!([]));
}

#[test]
fn a_unit_without_an_answer_is_reported_and_asked_about_in_the_next_run() {
    type Failure = fn() -> Reply;
    let failures: [(Failure, &str); 7] = [
        (|| Reply::choice(&json!({ "content": null, "refusal": "I cannot help" }), "stop"), "refused: I cannot help"),
        (|| Reply::choice(&json!({ "content": null }), "content_filter"), "content filter"),
        (|| Reply::error(400, "content_filter", "The prompt was filtered"), "content filter"),
        (|| Reply::saying(""), "empty"),
        (|| Reply::json(200, &json!({ "choices": [] })), "empty"),
        (|| Reply::saying("I would rather not."), "not JSON"),
        (|| Reply::choice(&json!({ "content": "{\"claims\": [" }), "length"), "cut off"),
    ];
    for (failure, cause) in failures {
        let project = programs(2);
        let is_second = |request: &Request| request.task() == Task::Extract && request.prompt().contains("FEES1.cbl");
        let output = try_run(&project, &Server::faulty(move |request| is_second(request).then(failure)), &[]);
        assert_eq!(output.status.code(), Some(1), "{cause}: {}", stderr(&output));
        let validation = project.json("validation.json");
        assert!(
            matches!(uncovered(&validation)[..], [reason] if reason.contains(cause)),
            "{:?}",
            uncovered(&validation)
        );
        assert_eq!(accepted(&validation), RULES_PER_PROGRAM);

        let mended = Server::honest();
        assert_eq!(accepted(&run(&project, &mended, &[])), 2 * RULES_PER_PROGRAM);
        assert!(mended.asked(Task::Extract).iter().all(is_second));
    }
}

#[test]
fn a_verdict_or_a_summary_that_is_refused_is_reported() {
    for task in [Task::Entail, Task::Reduce] {
        let refusal = || Reply::choice(&json!({ "refusal": "Not today" }), "stop");
        let (project, server) = (programs(1), Server::faulty(move |request| (request.task() == task).then(refusal)));
        assert!(stderr(&try_run(&project, &server, &[])).contains("Not today"));
        assert_eq!(accepted(&project.json("validation.json")), RULES_PER_PROGRAM);
        assert!(project.json("run-metadata.json")["declined"].to_string().contains("Not today"));
    }
}

/// Replaces about one value in `odds` by something that does not belong there.
fn mangle(value: &mut Value, odds: u32, random: &mut fastrand::Rng) {
    let strange = json!([
        null,
        true,
        -1,
        0,
        1e308,
        u64::MAX,
        2.5,
        "",
        "7",
        "NaN",
        "shall",
        "When , shall ( '",
        "\u{0}é𝄞 </b> |",
        [],
        [[]],
        {}
    ]);
    match value {
        _ if random.u32(..odds) == 0 => *value = random.choice(strange.as_array().unwrap()).unwrap().clone(),
        Value::Array(items) => items.iter_mut().for_each(|item| mangle(item, odds, random)),
        Value::Object(entries) => entries.values_mut().for_each(|entry| mangle(entry, odds, random)),
        _ => {}
    }
}

#[test]
fn mangled_replies_never_lose_a_rule_in_silence() {
    const PROGRAMS: usize = 30;
    let server = Server::start(|request| {
        let mut random = fastrand::Rng::with_seed(xxhash_rust::xxh3::xxh3_64(request.prompt().as_bytes()));
        let mut mangled = match request.task() {
            Task::Name => request.proposals(|name| Some(format!("own {}", name.to_lowercase()))),
            _ => answer(request),
        };
        match request.task() {
            Task::Embed if request.inputs().len() > 1 => mangle(&mut mangled["data"][0], 50, &mut random),
            Task::Embed => return honest(request),
            _ => mangle(&mut mangled, 8, &mut random),
        }
        if request.task() == Task::Embed { Reply::json(200, &mangled) } else { Reply::saying(mangled) }
    });
    let project = programs(PROGRAMS);
    let output = try_run(&project, &server, &["llm.names=true", "llm.embedding_model=embedder"]);
    assert!(matches!(output.status.code(), Some(0 | 1)), "{}", stderr(&output));
    let validation = project.json("validation.json");
    let decisions = validation["ledger"].as_array().unwrap().iter().filter(|entry| entry["kind"] == "decision");
    let explained = decisions.filter(|entry| entry["disposition"] == "captured" || entry["reason"].is_string());
    assert_eq!(explained.count(), PROGRAMS * RULES_PER_PROGRAM);
    assert!((1..PROGRAMS * RULES_PER_PROGRAM).contains(&accepted(&validation)));
}
