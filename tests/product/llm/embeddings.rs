//! Semantic dedup, and servers that get embeddings wrong.

use serde_json::{Value, json};

use super::server::{Reply, Server, Task, answer};
use super::{program, programs, run};
use crate::support::Project;

/// Programs 0 and 1 differ in their numbers. The third says what program 0 says, in one other word.
fn estate() -> Project {
    let project = programs(2);
    project.write(
        "TWIN.cbl",
        program(0).replace("FEES0", "TWIN").replace("LOAN-FEE   ", "LOAN-CHARGE").replace("LOAN-FEE", "LOAN-CHARGE"),
    );
    project
}

/// The statements of each group of similar ones.
fn groups(validation: &Value) -> Vec<Vec<&str>> {
    let statement =
        |id: &Value| super::leaves(validation).find(|leaf| leaf["id"] == *id).unwrap()["statement"].as_str().unwrap();
    let groups = validation["dedup"]["similar"].as_array().unwrap().iter();
    groups.map(|group| group["members"].as_array().unwrap().iter().map(statement).collect()).collect()
}

fn with_rules(project: &Project, server: &Server) -> Value {
    run(
        project,
        server,
        &["extractor=rules", "llm.embeddings=on", "llm.embedding_model=embedder", "llm.embedding_batch=4"],
    )
}

fn tampering(tamper: fn(&mut Vec<Value>)) -> Server {
    Server::start(move |request| {
        let mut body = answer(request);
        tamper(body["data"].as_array_mut().unwrap());
        Reply::json(200, &body)
    })
}

#[test]
fn embeddings_serve_the_rules_extractor_and_never_merge_different_numbers() {
    let server = Server::honest();
    let validation = with_rules(&estate(), &server);
    assert_eq!(validation["dedup"]["similarity"], "embedding");
    let groups = groups(&validation);
    assert!(
        matches!(&groups[..], [group] if group.len() == 2 && group.iter().all(|said| said.contains("5000"))),
        "{groups:?}"
    );
    assert!(server.requests().iter().all(|request| request.task() == Task::Embed && request.inputs().len() <= 4));
}

#[test]
fn embeddings_out_of_order_are_placed_by_their_index() {
    assert_eq!(with_rules(&estate(), &tampering(|data| data.reverse())), with_rules(&estate(), &Server::honest()));
}

#[test]
fn a_batch_that_is_too_large_is_halved() {
    let refusal = || Reply::error(500, "", "input is too large to process. increase the physical batch size");
    let server = Server::faulty(move |request| (request.inputs().len() > 1).then(refusal));
    assert_eq!(with_rules(&estate(), &server), with_rules(&estate(), &Server::honest()));
}

#[test]
fn embeddings_of_the_wrong_count_order_or_form_are_reported_and_not_stored() {
    type Tampering = fn(&mut Vec<Value>);
    let tamperings: [(Tampering, &str); 3] = [
        (|data| drop(data.pop()), "0 embeddings for 1 statements"),
        (|data| data[0]["index"] = 7.into(), "order"),
        (|data| data[0]["embedding"] = json!([0, 0]), "no vector"),
    ];
    for (tamper, cause) in tamperings {
        let project = estate();
        assert!(groups(&with_rules(&project, &tampering(tamper))).is_empty());
        assert!(project.artifact("run-metadata.json").contains(cause), "{cause}");
        assert_eq!(groups(&with_rules(&project, &Server::honest())).len(), 1);
    }
}

#[test]
fn an_embedding_of_another_size_is_reported() {
    let project = programs(1);
    run(&project, &Server::honest(), &["llm.embedding_model=embedder"]);
    with_rules(&project, &tampering(|data| data[0]["embedding"] = json!([1, 2, 3])));
    assert!(project.artifact("run-metadata.json").contains("has 3 numbers, and the model's others have 64"));
}

#[test]
fn gate_3_reports_what_the_model_finds_contradictory_in_a_cluster() {
    let server = Server::faulty(|request| {
        (request.task() == Task::Contradict)
            .then(|| Reply::saying(request.verdicts(|_| ("contradicted", "Fee or charge?"))))
    });
    let validation = run(&estate(), &server, &["llm.embedding_model=embedder"]);
    assert_eq!(server.asked(Task::Contradict).len(), 1);
    assert_eq!(validation["gates"]["contradictions"]["passed"], false);
    assert!(validation["gates"]["contradictions"]["findings"].to_string().contains("Fee or charge?"));
}
