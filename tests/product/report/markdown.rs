//! `requirements.md`.

use std::fs;

use super::{assert_holds, bank, id_of, leaves};
use crate::support::Project;

#[test]
fn the_first_screen_says_how_much_is_accounted_for_and_what_is_missing() {
    let document = bank().artifact("requirements.md");
    let first_screen = document.lines().take(25).collect::<Vec<_>>().join("\n");
    assert_holds(
        &first_screen,
        &[
            "in 3 programs",
            "Checks a withdrawal and takes it from the account",
            "**Accounted for:** 100%",
            "**Missing:** 1 place",
            "| Subsystem |",
        ],
    );
}

#[test]
fn a_precondition_is_stated_once_above_the_rules_that_it_holds_for() {
    let project = bank();
    let document = project.artifact("requirements.md");
    let (_, section) = document.split_once("#### Check withdrawal\n\n").unwrap();
    let paragraphs: Vec<&str> = section.split("\n\n").collect();
    let [first, second, third] = ["must be positive", "code to 51", "subtract the"].map(|words| id_of(&project, words));
    assert_holds(paragraphs[0], &[&format!("**{first}** When"), "[WDRAW.cbl:43-45]"]);
    assert_eq!(paragraphs[1], "Provided that the withdrawal amount is greater than 0:");
    assert_holds(paragraphs[2], &[&second, "(500.00)"]);
    assert_holds(paragraphs[3], &[&third]);
    assert_holds(&document, &["\n[WDRAW.cbl:43-45]: report/index.html#/source/WDRAW.cbl?lines=43-45\n"]);
}

#[test]
fn a_long_condition_that_many_paragraphs_inherit_is_stated_once() {
    let project = Project::new(&[("LONG.cbl", include_str!("long-condition.cbl"))]);
    project.extract(&[]);
    let document = project.artifact("requirements.md");
    let (rules, conditions) = document.split_once("#### Long conditions of LONG\n\n").unwrap();
    assert_eq!(rules.matches("Provided that condition C1 (below) holds:").count(), 3);
    assert_holds(conditions.lines().next().unwrap(), &["- C1: ", "111", "222", "333"]);
}

#[test]
fn an_evaluate_is_a_decision_table() {
    let document = bank().artifact("requirements.md");
    let (_, section) = document.split_once("#### Choose fee\n\n").unwrap();
    let lines: Vec<&str> = section.lines().collect();
    assert_eq!(lines[0], "The first row that matches applies:");
    assert_holds(lines[4], &["99.99", "1.50"]);
    assert_holds(lines[6], &["| otherwise |", "0.25"]);
}

#[test]
fn the_reference_parts_follow_the_rules_and_plumbing_comes_after_them() {
    let project = bank();
    let document = project.artifact("requirements.md");
    let parts = [
        "#### Check withdrawal",
        "## Entry points",
        "## CRUD matrix",
        "| ACCOUNTS | file |  | WDRAW | WDRAW |  |",
        "## Data dictionary",
        "| CUST-TIER | customer tier |",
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
fn a_rule_that_programs_share_stands_once_with_all_its_places() {
    let project = bank();
    let loan = fs::read_to_string(project.source().join("LOAN.cbl")).unwrap();
    project.write("LEASE.cbl", loan.replace("PROGRAM-ID. LOAN", "PROGRAM-ID. LEASE").replace("MOVE 22", "MOVE 32"));
    project.extract(&[]);
    let document = project.artifact("requirements.md");
    let lines: Vec<&str> =
        document.lines().filter(|line| line.starts_with("**") && line.contains("code to 21")).collect();
    assert_eq!(lines.len(), 1);
    assert_holds(lines[0], &["[LOAN.cbl:20-21]", "[LEASE.cbl:20-21]"]);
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
    assert_holds(&chapters.concat(), &[&id, ": ../report/index.html#/source/WDRAW.cbl", "# Data dictionary"]);
    project.extract(&[]);
    assert!(project.artifact("requirements.md").contains(&id) && !project.out().join("requirements").exists());
}

#[test]
fn a_long_dictionary_is_split_between_the_files_that_define_its_items() {
    let project = bank();
    project.extract(&["--set", "report.max_markdown_bytes=2000"]);
    let index = project.artifact("requirements/data-dictionary.md");
    let volumes = index.split("](data-").skip(1).map(|rest| rest.split('#').next().unwrap());
    let volumes: Vec<String> = volumes.map(|file| project.artifact(&format!("requirements/data-{file}"))).collect();
    assert!(volumes.len() > 1);
    let items = project.json("validation.json")["dictionary"].as_array().unwrap().len();
    assert_eq!(volumes.concat().lines().filter(|line| line.ends_with("] |")).count(), items);
    assert_eq!(volumes.concat().matches("# Defined in WDRAW.cbl").count(), 1);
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
