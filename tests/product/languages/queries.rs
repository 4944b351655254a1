//! `graph`'s forms and `query`'s questions.

use super::{Graph, run, try_run};
use crate::support::{Project, stderr};

fn shop() -> Project {
    Project::new(&[
        (
            "base.py",
            "class Animal:\n  def speak(self): pass\nclass Dog(Animal): pass\nclass Puppy(Dog): pass\ndef unused(): pass\n",
        ),
        ("app.py", "from base import Dog\ndef main():\n  Dog().speak()\n"),
        ("other.py", "import base\n"),
    ])
}

fn estate() -> Project {
    let program = |name: &str, body: &str| {
        format!(
            "       IDENTIFICATION DIVISION.\n       PROGRAM-ID. {name}.\n       DATA DIVISION.\n       WORKING-STORAGE SECTION.\n       COPY REC.\n       PROCEDURE DIVISION.\n{body}"
        )
    };
    Project::new(&[
        ("REC.cpy", "       01 AMOUNT PIC 9.\n"),
        (
            "PAY.cbl",
            &program(
                "PAY",
                "       BEGIN.\n           CALL 'FEE'\n           GOBACK.\n       SPARE.\n           MOVE 1 TO AMOUNT.\n",
            ),
        ),
        ("FEE.cbl", &program("FEE", "       START-UP.\n           GOBACK.\n")),
    ])
}

#[test]
fn the_questions_are_answered() {
    let (project, ask) = (shop(), |project, question: &[&str]| run(project, "query", question));
    assert_eq!(ask(&project, &["callers", "speak"]), "app.py:3  main calls Animal.speak\n");
    assert_eq!(ask(&project, &["dead-code"]), "base.py:5  function unused\n");
    assert_eq!(ask(&project, &["dependents", "base.py"]), "app.py  CALLS, IMPORTS\nother.py  IMPORTS\n");
    assert_eq!(
        ask(&project, &["subclasses", "Animal"]),
        "base.py:3  Dog inherits from Animal\nbase.py:4  Puppy inherits from Dog\n"
    );
}

#[test]
fn the_questions_are_answered_for_cobol() {
    let (project, ask) = (estate(), |project, question: &[&str]| run(project, "query", question));
    assert_eq!(ask(&project, &["callers", "fee"]), "PAY.cbl:8  BEGIN calls FEE\n");
    assert_eq!(ask(&project, &["dead-code"]), "PAY.cbl:10  paragraph SPARE\n");
    assert_eq!(ask(&project, &["dependents", "REC.cpy"]), "FEE.cbl  INCLUDES\nPAY.cbl  INCLUDES\n");
}

#[test]
fn an_unknown_name_is_an_error_with_the_nearest_one() {
    let output = try_run(&shop(), "query", &["callers", "speek"]);
    assert_eq!(output.status.code(), Some(2));
    assert!(stderr(&output).contains("did you mean speak?"));
}

#[test]
fn the_file_view_adds_up_the_edges() {
    let graph = Graph::with(&shop(), &["--files"]);
    assert_eq!(graph.list("nodes").len(), 3);
    assert_eq!(graph.list("edges")[0]["weight"], 3);
    assert_eq!(graph.list("edges")[0]["types"], serde_json::json!({ "IMPORTS": 1, "CALLS": 2 }));
}

#[test]
fn names_stay_text_in_dot_and_mermaid() {
    let project = Project::new(&[("a.js", "app.get('/a\"]-->x;', () => {});\n")]);
    assert!(run(&project, "graph", &["--format", "dot"]).contains(r#"GET /a\"]-->x;"#));
    let mermaid = run(&project, "graph", &["--format", "mermaid"]);
    assert!(mermaid.starts_with("flowchart") && !mermaid.contains("a\"]-->"), "{mermaid}");
}
