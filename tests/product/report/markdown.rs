//! `requirements.md`.

use std::fs;

use super::{assert_holds, bank, id_of, leaves};

#[test]
fn the_first_screen_says_how_much_is_accounted_for_and_what_is_missing() {
    let document = bank().artifact("requirements.md");
    let first_screen = document.lines().take(25).collect::<Vec<_>>().join("\n");
    assert_holds(
        &first_screen,
        &[
            "in 3 programs",
            "[Decides on a small loan](#",
            "**Accounted for:** 100%",
            "**Missing:** 1 place",
            "| Subsystem |",
        ],
    );
}

#[test]
fn a_rule_stands_in_its_place_with_a_link_to_its_lines() {
    let project = bank();
    let document = project.artifact("requirements.md");
    let line = |words| document.lines().find(|line| line.contains(&id_of(&project, words))).unwrap();
    assert_holds(line("must be positive"), &["| 1 | the withdrawal amount is at most 0 |", "[WDRAW.cbl:43-45]"]);
    assert_holds(line("code to 51"), &["| 2 | withdrawal amount − account balance is greater", "(500.00)"]);
    assert_holds(line("subtract the"), &["- Otherwise, subtract the withdrawal amount"]);
    assert_holds(&document, &["\n[WDRAW.cbl:43-45]: report/index.html#/source/WDRAW.cbl?lines=43-45\n"]);
}

#[test]
fn an_evaluate_is_a_decision_table() {
    let document = bank().artifact("requirements.md");
    let (_, section) = document.rsplit_once("Take the first row that matches:\n\n").unwrap();
    let lines: Vec<&str> = section.lines().collect();
    assert_holds(lines[2], &["99.99", "1.50"]);
    assert_holds(lines[4], &["| otherwise |", "0.25"]);
}

#[test]
fn the_reference_parts_follow_the_rules_and_plumbing_comes_after_them() {
    let project = bank();
    let document = project.artifact("requirements.md");
    let parts = [
        "Check the withdrawal:",
        "## Entry points",
        "## CRUD matrix",
        "- BANK.ACCOUNTS: **RU** WDRAW",
        "## Unknown abbreviations",
        "QZX (",
        "## Gaps and unread files",
        "## Unreachable code",
        "9000-OLD-BONUS",
        "## Plumbing",
    ];
    let mut rest = &*document;
    for part in parts {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part} in:\n{rest}")).1;
    }
    for leaf in leaves(&project) {
        assert_eq!(document.contains(leaf["id"].as_str().unwrap()), leaf["class"] == "business", "{leaf}");
    }
}

#[test]
fn one_rule_with_two_limits_is_shown_as_a_possible_contradiction() {
    let project = bank();
    let loan = fs::read_to_string(project.source().join("LOAN.cbl")).unwrap();
    project.write("LEASE.cbl", loan.replace("PROGRAM-ID. LOAN", "PROGRAM-ID. LEASE").replace("< 18", "< 25"));
    project.extract(&[]);
    let document = project.artifact("requirements.md");
    let (body, findings) = document.split_once("## Contradictions").unwrap();
    assert_holds(body, &["[1 possible contradiction](#contradictions)"]);
    assert_holds(findings, &["- **LOAN-", "less than 18", "- **LEASE-", "less than 25"]);
}

#[test]
fn past_the_stated_size_it_is_an_overview_linked_to_a_file_for_each_subsystem() {
    let project = bank();
    let id = id_of(&project, "code to 51");
    project.extract(&["--set", "report.max_markdown_bytes=2000"]);
    let overview = project.artifact("requirements.md");
    assert!(!overview.contains(&id));
    let links = overview.split("](requirements/").skip(1).map(|rest| rest.split(['#', ')']).next().unwrap());
    let chapters: Vec<String> = links.map(|path| project.artifact(&format!("requirements/{path}"))).collect();
    assert_holds(&chapters.concat(), &[&id, ": ../report/index.html#/source/WDRAW.cbl", "# Entry points"]);
    project.extract(&[]);
    assert!(project.artifact("requirements.md").contains(&id) && !project.out().join("requirements").exists());
}

#[test]
fn links_can_lead_to_a_repository() {
    let project = bank();
    project.extract(&["--set", "report.source_link=https://git.example.com/{path}#L{start}-L{end}"]);
    assert_holds(
        &project.artifact("requirements.md"),
        &["[WDRAW.cbl:43-45]: https://git.example.com/WDRAW.cbl#L43-L45"],
    );
}

#[test]
fn jobs_that_only_run_utilities_share_a_list_and_stay_functions() {
    let project = bank();
    for member in ["BUILDA", "BUILDB"] {
        let steps = "//C1 EXEC PGM=IGYCRCTL\n//L1 EXEC PGM=IEWL\n//C2 EXEC PGM=IGYCRCTL\n";
        project.write(&format!("{member}.jcl"), format!("//BUILD JOB\n{steps}"));
    }
    let validation = project.extract(&[]);
    let document = project.artifact("requirements.md");
    let line = "- BUILD [BUILDA.jcl] and [BUILDB.jcl]. Runs IGYCRCTL and IEWL.\n";
    assert_holds(&document, &["## Utility jobs", line, "[2 utility jobs](#utility-jobs)"]);
    assert!(!document.contains("### BUILD"), "{document}");
    let functions = validation["functions"].as_array().unwrap();
    assert_eq!(functions.iter().filter(|function| function["trigger"] == "Job BUILD").count(), 2);
}

#[test]
fn the_constraints_of_a_table_are_one_row_with_all_their_ids() {
    let project = bank();
    project.write(
        "LOANS.ddl",
        "CREATE TABLE READER (READER_ID INT, PRIMARY KEY (READER_ID));
         CREATE TABLE LOAN (LOAN_ID INT NOT NULL, READER_ID INT NOT NULL, FEE INT CHECK (FEE > 0),
           PRIMARY KEY (LOAN_ID), FOREIGN KEY (READER_ID) REFERENCES READER ON DELETE CASCADE);",
    );
    project.extract(&[]);
    let document = project.artifact("requirements.md");
    let (_, part) = document.split_once("## Table constraints").unwrap();
    assert_holds(
        part,
        &[
            "| Table | Required | Unique | Parent | Deleting the parent | Refused if | Rules |",
            "| Reader |  | reader ID |  |  |  | LOANS-",
            "| Loan | loan ID and reader ID | loan ID | reader, by reader ID | deletes the row | the fee is at most 0 |",
        ],
    );
    let own = Vec::from_iter(leaves(&project).into_iter().filter(|leaf| leaf["file_path"] == "LOANS.ddl"));
    assert_eq!(own.len(), 6);
    own.iter().for_each(|leaf| assert_holds(part, &[leaf["id"].as_str().unwrap()]));
}
