//! `search` and `show`. That the page ranks as the shell does, and `mcp`, are tested in `tests/browser`.

use std::fs;

use serde_json::{Value, json};

use super::{assert_holds, bank, edit, extracted, id_of, leaves, refuse, succeed};
use crate::support::Project;

fn answer(project: &Project, arguments: &[&str]) -> Value {
    serde_json::from_str(&succeed(project, &[arguments, &["--json"]].concat())).unwrap()
}

/// The kind and the name of each hit.
fn hits(project: &Project, words: &str) -> Vec<String> {
    let answer = answer(project, &["search", "out", words, "--limit", "0"]);
    let told = |hit: &Value| format!("{} {}", hit["kind"].as_str().unwrap(), hit["name"].as_str().unwrap());
    answer["results"].as_array().unwrap().iter().map(told).collect()
}

#[test]
fn search_finds_each_kind_of_thing_by_its_name_first() {
    let project = bank();
    let limit = format!("rule {}", id_of(&project, "code to 51"));
    let by_source_name = hits(&project, "acct-bal");
    assert_eq!(by_source_name[0], "field ACCT-BAL");
    assert!(by_source_name.contains(&limit), "{by_source_name:?}");
    assert_eq!(hits(&project, "WDRAW")[0], "program WDRAW");
    assert_eq!(hits(&project, "BANK.ACCOUNTS")[0], "store BANK.ACCOUNTS");
    assert!(hits(&project, "how are loans decided?")[0].starts_with("function LOAN-F"));
    assert_eq!(
        hits(&project, "\"Amount must be positive!\"")[0],
        format!("rule {}", id_of(&project, "must be positive"))
    );
    assert!(hits(&project, "overdrafts limited").contains(&limit));
    assert!(hits(&project, "overdr").contains(&limit));
}

#[test]
fn search_finds_any_rule_by_its_id_and_none_by_a_number_in_it() {
    let project = bank();
    for leaf in leaves(&project).iter().step_by(4) {
        let id = leaf["id"].as_str().unwrap();
        for words in [id, &id[..id.len() - 6].to_lowercase(), &id[id.len() - 16..]] {
            assert_eq!(hits(&project, words), [format!("rule {id}")], "{}", leaf["class"]);
        }
    }
    let ids = String::from_iter(leaves(&project).iter().map(|leaf| leaf["id"].to_string()));
    let digits = ids.split(|letter: char| !letter.is_ascii_digit()).max_by_key(|digits| digits.len()).unwrap();
    assert!(digits.len() > 4 && hits(&project, &digits[..5]).is_empty());
    assert_eq!(hits(&project, "51"), [format!("rule {}", id_of(&project, "code to 51"))]);
}

#[test]
fn search_finds_a_reviewer_s_words_and_says_when_nothing_holds_all() {
    let project = bank();
    let id = id_of(&project, "code to 21");
    succeed(&project, &["review", "out", "reword", &id, "No loan shall go to a minor."]);
    assert_holds(&succeed(&project, &["search", "out", "minors"]), &[&id, "reworded", "to a minor", "1 hit."]);
    assert_holds(&succeed(&project, &["search", "out", "minor", "zebra"]), &[&id, "Nothing holds all the words"]);
    assert_eq!(succeed(&project, &["search", "out", "zebra"]), "Nothing found.\n");
}

#[test]
fn a_rule_is_shown_with_its_lines_without_the_source_folder() {
    let project = bank();
    let old = id_of(&project, "code to 51");
    succeed(&project, &["review", "out", "accept", &old, "--by", "Ann"]);
    edit(&project, "LIMITS.cpy", "500.00", "750.00");
    fs::remove_dir_all(project.source()).unwrap();
    let id = id_of(&project, "code to 51");
    for name in [&id[..id.len() - 10], &old] {
        let told = [&*id, "Provided that", "needs another look", "accepted by Ann", "MOVE 51 TO", "VALUE 750.00"];
        assert_holds(&succeed(&project, &["show", "out", name]), &told);
    }
    let shown = answer(&project, &["show", "out", &id]);
    assert_eq!([&shown["kind"], &shown["id"], &shown["lines"][0]["file_path"]], ["rule", &id, "WDRAW.cbl"]);
    let place = format!("WDRAW.cbl:{}", shown["lines"][0]["end_line"]);
    assert_eq!(answer(&project, &["show", "out", &place])["rules"][0]["id"], id);
}

#[test]
fn a_function_is_shown_as_its_chapter_or_without_a_report_as_its_rules() {
    let project = extracted("library");
    let lend = answer(&project, &["show", "out", "lend a book"]);
    let rules = lend["rules"].as_array().unwrap();
    assert!(rules.len() > 3 && lend["chapter"].as_str().unwrap().contains("shall"));
    project.extract(&["--set", "report.html=false"]);
    let text = succeed(&project, &["show", "out", lend["id"].as_str().unwrap()]);
    rules
        .iter()
        .for_each(|rule| assert_holds(&text, &[rule["id"].as_str().unwrap(), rule["statement"].as_str().unwrap()]));
    assert_holds(&succeed(&project, &["show", "out", rules[0]["id"].as_str().unwrap()]), &["holds no source text"]);
}

#[test]
fn a_program_a_field_and_a_data_set_are_shown_and_a_doubtful_name_is_refused() {
    let project = bank();
    let id = id_of(&project, "code to 51");
    assert_holds(&succeed(&project, &["show", "out", "wdraw"]), &["WDRAW.cbl", "NIGHT", &id]);
    assert_holds(&succeed(&project, &["show", "out", "ACCT-BAL"]), &["account balance", "PIC", &id]);
    assert_eq!(answer(&project, &["show", "out", "store:BANK.ACCOUNTS"])["jobs"], json!(["NIGHT"]));
    assert_holds(&refuse(&project, &["show", "out", "NOTHING"]), &["NOTHING", "search"]);
    assert_holds(&refuse(&project, &["show", "out", "WDRAW-"]), &["ambiguous"]);
    assert_holds(&refuse(&project, &["show", "src", "WDRAW"]), &["holds no validation.json"]);

    project.write("COPY.cbl", fs::read_to_string(project.source().join("WDRAW.cbl")).unwrap().replace("WDRAW", "TWIN"));
    project.extract(&[]);
    assert_holds(&refuse(&project, &["show", "out", "ACCT-BAL"]), &["TWIN.ACCT-BAL", "WDRAW.ACCT-BAL"]);
    assert_eq!(answer(&project, &["show", "out", "TWIN.ACCT-BAL"])["lines"][0]["file_path"], "COPY.cbl");
}
