//! A model's summaries: marked as its own, cited, and never dropped in silence.

use serde_json::json;

use super::server::{Reply, Server, Task};
use super::{leaves, programs, run};

#[test]
fn only_the_system_tier_may_assume_and_the_others_report_what_they_drop() {
    let server = Server::faulty(|request| {
        let sources = request.sources();
        let mut summaries = vec![
            json!({ "statement": "The system shall answer within 2 seconds.", "sources": sources, "assumption": false }),
            json!({ "statement": "The system shall serve a bank.", "sources": sources, "assumption": true }),
        ];
        let sound = ["price loans", "grade loans"].map(|deed| format!("The system shall {deed}."));
        summaries.extend(sound.map(|statement| json!({ "statement": statement, "sources": sources })));
        (request.task() == Task::Reduce).then(|| Reply::saying(json!({ "summaries": summaries })))
    });
    let project = programs(2);
    let validation = run(&project, &server, &[]);
    let trace = validation["reduction"].as_array().unwrap();
    for tier in ["unit", "file", "subsystem", "system"] {
        assert!(trace.iter().any(|entry| entry["tier"] == tier && entry["synthesised"] == true), "{tier}");
    }
    let (assumed, sound): (Vec<_>, Vec<_>) = trace.iter().partition(|entry| entry["assumption"] == true);
    assert_eq!(assumed.len(), 2);
    assert!(assumed.iter().all(|entry| entry["tier"] == "system" && entry["confidence"].as_f64() < Some(0.9)));
    assert!(sound.iter().all(|entry| entry["statement"].as_str().unwrap().ends_with("loans.")));
    let dropped = project.json("run-metadata.json")["dropped"].clone();
    assert_eq!(dropped.as_array().unwrap().len(), 2 * (server.asked(Task::Reduce).len() - 1), "{dropped:#}");
    assert!(dropped.to_string().contains("its sources do not have 2"));
}

#[test]
fn the_system_each_subsystem_and_each_function_have_a_summary_that_cites_its_rules() {
    let project = programs(2);
    let validation = run(&project, &Server::honest(), &[]);
    let shown = validation["reduction"].as_array().unwrap().iter().filter(|entry| entry["tier"] != "unit");
    for name in ["summary.md", "requirements.md"] {
        let text = project.artifact(name);
        for summary in shown.clone() {
            let opening = format!("*The model's summary:* {} (", summary["statement"].as_str().unwrap());
            let (_, cited) = text.split_once(&opening).unwrap_or_else(|| panic!("{summary} is not in\n{text}"));
            let own =
                leaves(&validation).filter(|leaf| summary["tier"] != "file" || leaf["file_path"] == summary["group"]);
            let cited = cited.lines().next().unwrap();
            assert_eq!(own.filter(|leaf| cited.contains(leaf["id"].as_str().unwrap())).count(), 3, "{cited}");
        }
    }
}

#[test]
fn a_statement_that_no_summary_takes_in_is_not_shown_as_one() {
    let none = || Reply::saying(json!({ "summaries": [] }));
    let project = programs(1);
    let validation = run(&project, &Server::faulty(move |request| (request.task() == Task::Reduce).then(none)), &[]);
    let trace = validation["reduction"].as_array().unwrap();
    assert!(trace.len() == 4 * 3 && trace.iter().all(|entry| entry["synthesised"] == false));
    assert!(!project.artifact("requirements.md").contains("model's summary"));
}
