//! A model names things once, and the names are then the user's.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::server::{Reply, Server, Task};
use super::{leaves, run, try_run};
use crate::running::{Running, wait_until};
use crate::support::{Project, business_statements, shallflow, stderr, stdout};

const NAMES: &str = "llm.names=true";

const DOSSIER: &str = "       01  DOSSIER.
      * Montant du pret
           05  MT        PIC 9(7)V99.
           05  MT-FRAIS  PIC 9(5)V99.
           05  ETAT      PIC X.
               88  ECHU  VALUE 'E'.
";

fn program(name: &str) -> String {
    format!(
        "       IDENTIFICATION DIVISION.
       PROGRAM-ID. {name}.
       DATA DIVISION.
       LINKAGE SECTION.
       COPY DOSSIER.
       01  ZT            PIC X(20).
       PROCEDURE DIVISION USING DOSSIER ZT.
       DEBUT.
           IF ECHU PERFORM TRT-FRAIS END-IF
           GOBACK.
       TRT-FRAIS.
           IF MT > 5000
               MOVE 25 TO MT-FRAIS
               MOVE 'GROS DOSSIER' TO ZT
           END-IF.
"
    )
}

fn estate() -> Project {
    Project::new(&[("DOSSIER.cpy", DOSSIER), ("PRET.cbl", &program("PRET"))])
}

fn english(name: &str) -> Option<&'static str> {
    Some(match name {
        "MT" => "The Loan Amount.",
        "MT-FRAIS" => "fee",
        "ETAT" => "loan state",
        "ECHU" => "overdue",
        "ZT" => "error message",
        "TRT-FRAIS" => "charge fee",
        "PRET" => "charge overdue loans",
        _ => return None,
    })
}

fn naming(words: impl Fn(&str) -> Option<&'static str> + Send + Sync + 'static) -> Server {
    Server::faulty(move |request| {
        let proposals = || Reply::saying(request.proposals(|name| words(name).map(str::to_owned)));
        (request.task() == Task::Name).then(proposals)
    })
}

fn file(project: &Project) -> PathBuf {
    project.out().join("model-glossary.csv")
}

fn edit(project: &Project, old: &str, new: &str) {
    let text = project.artifact("model-glossary.csv");
    assert!(text.contains(old), "{text}");
    fs::write(file(project), text.replace(old, new)).unwrap();
}

fn said(validation: &Value) -> String {
    let conditions = leaves(validation).map(|leaf| leaf["preconditions"].to_string());
    conditions.chain(business_statements(validation)).collect::<Vec<_>>().join("\n")
}

#[test]
fn names_reach_the_document_and_change_no_rule() {
    let (project, server) = (estate(), naming(english));
    let ids = |validation: &Value| leaves(validation).map(|leaf| leaf["id"].clone()).collect::<Vec<_>>();
    let plain = project.extract(&[]);
    let validation = run(&project, &server, &[NAMES]);
    assert_eq!(ids(&validation), ids(&plain));
    let said = said(&validation);
    // A field that a model calls a message is not reported for that.
    for words in [
        "the loan amount is greater than 5000",
        "the fee as 25",
        "loan state is overdue ('E')",
        "set the error message to",
    ] {
        assert!(said.contains(words), "{said}");
    }
    assert_eq!(leaves(&validation).last().unwrap()["title"], "charge fee");
    assert_eq!(validation["functions"][0]["name"], "Charge overdue loans");
    let entry = validation["dictionary"].as_array().unwrap().iter().find(|entry| entry["name"] == "MT").unwrap();
    assert!(validation["dictionary"].to_string().contains("overdue ('E')"));
    assert!(entry["guess"].as_str().unwrap().contains("model"));
    let [request] = &server.asked(Task::Name)[..] else { panic!("not asked once") };
    assert!(
        request.prompt().contains("| 05 MT PIC 9(7)V99. | in DOSSIER | *> Montant du pret | IF MT > 5000"),
        "{}",
        request.prompt()
    );
}

#[test]
fn the_glossary_is_written_alone_and_serves_with_no_model() {
    let (project, server) = (estate(), naming(english));
    let glossary = |flags: &[&str]| {
        let mut command = shallflow();
        command.arg("glossary").arg(project.source()).arg("--out").arg(project.out()).args(flags);
        command.envs([("OAI_BASE_URL", server.url().as_str()), ("OAI_MODEL", "writer")]).output().unwrap()
    };
    let estimate = stdout(&glossary(&["--estimate"]));
    assert!(estimate.lines().any(|line| line.split_whitespace().take(2).eq(["total", "1"])), "{estimate}");
    assert!(glossary(&[]).status.success());
    assert!(server.requests().len() == 1 && !project.out().join("validation.json").exists());
    assert!(
        project.artifact("model-glossary.csv").contains("\nfield:DOSSIER.cpy:MT,loan amount,was: montant du pret\n")
    );

    let validation = project.extract(&["--set", &format!("wording.glossary={}", file(&project).display())]);
    assert!(said(&validation).contains("the loan amount is greater than 5000, the system shall set the fee to 25"));
    assert_eq!(validation["functions"][0]["name"], "Charge overdue loans");
}

#[test]
fn one_edit_renames_nothing_else() {
    let project = estate();
    let before = said(&run(&project, &naming(english), &[NAMES]));
    edit(&project, ",loan amount,", ",principal,");
    let fickle = naming(|name| Some(if name == "PRET2" { "charge again" } else { "other words" }));
    let edited = before.replace("loan amount", "principal");
    assert_eq!(said(&run(&project, &fickle, &[NAMES])), edited);
    assert!(fickle.asked(Task::Name).is_empty());

    let rows = project.artifact("model-glossary.csv");
    project.write("PRET2.cbl", program("PRET2"));
    run(&project, &fickle, &[NAMES]);
    assert_eq!(fickle.asked(Task::Name)[0].names(), ["PRET2", "DEBUT", "TRT-FRAIS", "ZT"]);
    assert!(project.artifact("model-glossary.csv").starts_with(&rows));
}

#[test]
fn the_users_glossary_wins_whenever_it_comes() {
    let with_own = |project: &Project, server: &Server| {
        let own = project.source().with_file_name("own.csv");
        fs::write(&own, "ETAT,standing\nFRAIS,charges\ncode:ECHU,late\n").unwrap();
        let said = said(&run(project, server, &[NAMES, &format!("wording.glossary={}", own.display())]));
        assert!(
            ["standing is late", "the charges as", "loan amount"].iter().all(|words| said.contains(words)),
            "{said}"
        );
    };
    let (project, server) = (estate(), naming(english));
    with_own(&project, &server);
    let request = &server.asked(Task::Name)[0];
    assert!(request.prompt().contains("FRAIS means charges") && !request.names().contains(&"ETAT".to_owned()));

    let project = estate();
    run(&project, &server, &[NAMES]);
    with_own(&project, &server);
}

#[test]
fn a_name_that_is_refused_is_asked_for_once_more_with_the_reason() {
    for (words, reason) in [
        ("fee of 30", "does not give it 30"),
        ("loan amount", "MT has these words"),
        ("fee rounded up", "part of a rule"),
        ("sum that we take for all the work", "more than 6 words"),
        ("=cmd|' /C calc'!A0", "other marks"),
    ] {
        let (project, server) =
            (estate(), naming(move |name| if name == "MT-FRAIS" { Some(words) } else { english(name) }));
        let said = said(&run(&project, &server, &[NAMES]));
        assert!(said.contains("the MT frais") && said.contains("loan amount is"), "{said}");
        let [_, again] = &server.asked(Task::Name)[..] else { panic!("{words}: not asked twice") };
        assert!(again.names() == ["MT-FRAIS"] && again.prompt().contains(reason), "{}", again.prompt());
        assert!(project.json("run-metadata.json")["dropped"].to_string().contains(reason));
    }
}

#[test]
fn words_go_to_the_name_that_the_model_repeats_and_not_to_its_number() {
    let miscounted = json!({ "names": [{ "number": 1, "name": "MT", "words": "principal" }, { "number": 2, "name": "?", "words": "wrong" }] });
    let server = Server::faulty(move |request| (request.task() == Task::Name).then(|| Reply::saying(&miscounted)));
    let project = estate();
    assert!(said(&run(&project, &server, &[NAMES])).contains("the principal is greater"));
    assert!(!project.artifact("model-glossary.csv").contains("wrong"));
    let dropped = project.json("run-metadata.json")["dropped"].to_string();
    assert!(dropped.contains("another name beside it"), "{dropped}");
}

#[test]
fn the_fields_of_a_missing_copybook_are_named_from_their_uses() {
    let project = Project::new(&[("PRET.cbl", &program("PRET"))]);
    try_run(&project, &naming(english), &[NAMES]);
    let said = said(&project.json("validation.json"));
    assert!(said.contains("the loan amount is greater than 5000"), "{said}");
}

#[test]
fn a_watch_asks_only_for_the_names_that_an_edit_brings() {
    let (project, server) = (estate(), naming(english));
    let mut watch = shallflow();
    watch.arg("watch").arg(project.source()).arg("--out").arg(project.out()).args(["--extractor", "llm"]);
    let _watch = Running::start(watch.envs([("OAI_BASE_URL", server.url().as_str()), ("OAI_MODEL", "writer")]));
    let says =
        |words: &str| fs::read_to_string(project.out().join("requirements.md")).is_ok_and(|it| it.contains(words));
    wait_until("the first run", || says("loan amount"));
    edit(&project, ",loan amount,", ",principal,");
    project.write("PRET.cbl", program("PRET").replace("TRT-FRAIS", "TRT-PRIX"));
    wait_until("the second run", || says("principal"));
    assert_eq!(server.asked(Task::Name).last().unwrap().names(), ["TRT-PRIX"]);
}

#[test]
fn names_that_get_no_answer_are_reported_and_asked_for_in_the_next_run() {
    let (project, mute) =
        (estate(), Server::faulty(|request| (request.task() == Task::Name).then(|| Reply::saying(""))));
    let output = try_run(&project, &mute, &[NAMES]);
    assert!(output.status.success() && stderr(&output).contains("no answer to name "), "{}", stderr(&output));
    assert!(said(&run(&project, &naming(english), &[NAMES])).contains("loan amount"));
}

#[test]
fn a_glossary_that_a_spreadsheet_saved_otherwise_is_used_and_left_alone() {
    let project = estate();
    let saved = "name;words;note\r\nfield:DOSSIER.cpy:MT;principal;\r\n";
    fs::create_dir_all(project.out()).unwrap();
    fs::write(file(&project), saved).unwrap();
    assert!(stderr(&try_run(&project, &naming(english), &[NAMES])).contains("the new names are not added"));
    let said = said(&project.json("validation.json"));
    assert!(said.contains("principal") && said.contains("overdue"), "{said}");
    assert_eq!(project.artifact("model-glossary.csv"), saved);
}
