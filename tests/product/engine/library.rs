//! The library's engine.

use shallflow::{Engine, Options};

use super::{artifacts, loan, program};
use crate::support::Project;

#[test]
fn the_library_publishes_what_the_command_does() {
    let project = Project::new(&[("LOAN.cbl", &loan(1))]);
    let mut engine = Engine::open(project.source(), &Options::default()).unwrap();
    assert_eq!(engine.scan().unwrap().added().len(), 1);
    project.write("LOAN.cbl", loan(500));
    assert_eq!(engine.refresh(&[project.source().join("LOAN.cbl")]).unwrap().changed().len(), 1);
    engine.publish(project.out()).unwrap();
    let (published, mut json) = (artifacts(&project), Vec::new());
    engine.write_validation(&mut json).unwrap();
    project.extract(&[]);
    assert_eq!(published, artifacts(&project));
    assert_eq!(published, [engine.markdown(), String::from_utf8(json).unwrap()]);
}

#[test]
fn a_whole_snapshot_pays_only_for_its_difference() {
    let mut engine = Engine::in_memory(&Options::default().set("strict", "true").unwrap()).unwrap();
    engine.replace([("LOAN.cbl", loan(500)), ("CARD.cbl", program("CARD", "", "750"))]).unwrap();
    assert!(engine.gate_failure().unwrap().unwrap().starts_with("Gate 3"));
    let update = engine.replace([("LOAN.cbl", loan(500))]).unwrap();
    assert_eq!(update.removed().map(|rule| rule.place()).collect::<Vec<_>>(), ["CARD.cbl:11-12"]);
    assert_eq!((update.extractions(), engine.gate_failure().unwrap()), (0, None));
    assert_eq!(engine.requirements().next().unwrap().evidence().next(), Some(("LOAN.cbl", 11..=12)));
}

#[tokio::test]
async fn an_engine_can_be_made_and_dropped_in_async_code() {
    let mut engine = Engine::in_memory(&Options::default()).unwrap();
    let work = move || engine.apply([("LOAN.cbl", Some(loan(500)))]).map(|_| engine);
    assert_eq!(tokio::task::spawn_blocking(work).await.unwrap().unwrap().requirements().len(), 1);
}

#[test]
fn an_error_has_a_kind_that_a_caller_can_match_on() {
    use shallflow::ErrorKind;

    let project = Project::new(&[]);
    let mut engine = Engine::in_memory(&Options::default()).unwrap();
    project.write("requirements.md", "My own notes.");
    assert_eq!(Options::default().set("no_such_key", "1").unwrap_err().kind(), ErrorKind::Settings);
    assert_eq!(Engine::open(project.out(), &Options::default()).err().unwrap().kind(), ErrorKind::Input);
    assert_eq!(engine.apply([("../OUTSIDE.cbl", Some(""))]).unwrap_err().kind(), ErrorKind::Usage);
    engine.apply([("EMPTY.cbl", Some(""))]).unwrap();
    assert_eq!(engine.publish(project.source()).unwrap_err().kind(), ErrorKind::Output);
}
