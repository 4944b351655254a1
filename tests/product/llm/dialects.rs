//! What each vendor's server expects, and what it refuses.

use serde_json::Value;

use super::server::{Reply, Server, Task};
use super::{KEY, RULES_PER_PROGRAM, accepted, command, programs, run};
use crate::support::stderr;

/// Strict structured output takes an object only if it requires every property and allows no other.
fn assert_strict(schema: &Value) {
    if let Some(properties) = schema["properties"].as_object() {
        assert_eq!(schema["additionalProperties"], false);
        assert_eq!(schema["required"], properties.keys().cloned().collect::<Value>());
        properties.values().for_each(assert_strict);
    } else if schema["type"] == "array" {
        assert_strict(&schema["items"]);
    }
}

#[test]
fn an_openai_server_gets_a_bearer_key_and_a_strict_schema() {
    let server = Server::honest();
    run(&programs(1), &server, &["llm.names=true", "llm.fast_model=judge", "llm.embedding_model=embedder"]);
    for (task, path, model) in [
        (Task::Name, "/v1/chat/completions", "writer"),
        (Task::Extract, "/v1/chat/completions", "writer"),
        (Task::Reduce, "/v1/chat/completions", "writer"),
        (Task::Entail, "/v1/chat/completions", "judge"),
        (Task::Embed, "/v1/embeddings", "embedder"),
    ] {
        let request = &server.asked(task)[0];
        assert_eq!((request.path.as_str(), request.body["model"].as_str()), (path, Some(model)));
        assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
        if task != Task::Embed {
            let format = &request.body["response_format"]["json_schema"];
            assert_eq!((&format["strict"], &format["schema"]["type"]), (&true.into(), &"object".into()));
            assert_strict(&format["schema"]);
        }
    }
}

#[test]
fn azure_is_set_by_the_platforms_variables() {
    let server = Server::honest();
    let variables = [
        ("OAI_BASE_URL", &*format!("{}/", server.origin())),
        ("OAI_API_VERSION", "2024-10-21"),
        ("OAI_MODEL_FAST", "judge"),
        ("OAI_EMBED_MODEL_NAME", "text-embedding-3-small"),
        ("OAI_EMBED_DEPLOYMENT_NAME", "vectors"),
    ];
    let output = command(&programs(1), &server, &[]).envs(variables).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    for (task, route) in [
        (Task::Extract, "writer/chat/completions"),
        (Task::Entail, "judge/chat/completions"),
        (Task::Embed, "vectors/embeddings"),
    ] {
        let request = &server.asked(task)[0];
        assert_eq!(request.path, format!("/openai/deployments/{route}?api-version=2024-10-21"));
        assert_eq!(request.headers["api-key"], KEY);
        assert!(!request.headers.contains_key("authorization"));
    }
}

#[test]
fn an_address_is_taken_as_people_paste_it() {
    for ending in ["", "/v1/", "/v1/chat/completions"] {
        let server = Server::honest();
        command(&programs(1), &server, &[]).env("OAI_BASE_URL", server.origin() + ending).output().unwrap();
        assert_eq!(server.requests()[0].path, "/v1/chat/completions");
    }
}

#[test]
fn what_a_reasoning_model_refuses_is_left_out_from_then_on() {
    let server = Server::faulty(|request| {
        let refusals = [
            (
                "max_tokens",
                "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
            ),
            ("temperature", "Unsupported value: 'temperature' does not support 0 with this model."),
        ];
        let (_, message) = refusals.into_iter().find(|(name, _)| request.body.get(name).is_some())?;
        Some(Reply::error(400, "unsupported_parameter", message))
    });
    assert_eq!(accepted(&run(&programs(1), &server, &[])), RULES_PER_PROGRAM);
    assert!(server.requests()[2..].iter().all(|request| request.body["max_completion_tokens"] == 8192));
}

#[test]
fn a_server_without_schemas_or_a_system_role_still_serves() {
    let server = Server::faulty(|request| match request.body.get("response_format") {
        Some(_) => Some(Reply::error(400, "", "'response_format' is not supported with this model")),
        None => (request.body["messages"][0]["role"] == "system")
            .then(|| Reply::error(400, "", "System role not supported")),
    });
    assert_eq!(accepted(&run(&programs(1), &server, &[])), RULES_PER_PROGRAM);
}

#[test]
fn a_reply_limit_that_does_not_fit_the_context_is_dropped() {
    let server = Server::faulty(|request| {
        let message = "'max_tokens' or 'max_completion_tokens' is too large: 8192. This model's maximum context length is 4096 tokens";
        request.body.get("max_tokens").map(|_| Reply::error(400, "", message))
    });
    assert_eq!(accepted(&run(&programs(1), &server, &[])), RULES_PER_PROGRAM);
    assert!(server.asked(Task::Extract).iter().all(|request| request.rules().len() == RULES_PER_PROGRAM));
}
