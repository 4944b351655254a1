//! Gate 2 on claims that stay close to the drafts, as a model's often do, for every rule of an estate.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::leaves;
use super::paraphrases::{extract, public_estates};
use crate::support::example_estate;

const SYNONYMS: [(&str, &str); 12] = [
    (" is greater than ", " exceeds "),
    (" is at most ", " does not exceed "),
    (" is less than ", " is below "),
    (" is not equal to ", " differs from "),
    (" is equal to ", " equals "),
    (" is not ", " isn't "),
    (" is ", " is currently "),
    (" set ", " change "),
    (" report ", " display "),
    (" calculate ", " compute "),
    (" call ", " invoke "),
    (" fill ", " populate "),
];
const BORDERS: [(&str, &str); 4] = [
    (" is greater than ", " is at least "),
    (" is at least ", " is greater than "),
    (" is less than ", " is at most "),
    (" is at most ", " is less than "),
];

/// Where a pattern matches outside quotations.
fn places<'a>(text: &'a str, pattern: &'a Regex) -> impl Iterator<Item = regex::Match<'a>> {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""[^"]*"|'[^']*'"#).unwrap());
    pattern
        .find_iter(text)
        .filter(|found| !QUOTED.find_iter(text).any(|quoted| quoted.range().contains(&found.start())))
}

fn spliced(text: &str, found: regex::Match, new: &str) -> String {
    [&text[..found.start()], new, &text[found.end()..]].concat()
}

fn any_of(pairs: &[(&str, &str)]) -> Regex {
    Regex::new(&pairs.iter().map(|(old, _)| *old).collect::<Vec<_>>().join("|")).unwrap()
}

fn swapped(text: &str, found: regex::Match, pairs: &[(&str, &str)]) -> String {
    spliced(text, found, pairs.iter().find(|(old, _)| *old == found.as_str()).unwrap().1)
}

/// Each variant's kind, whether it is true, and its text.
fn variants(draft: &str) -> Vec<(&'static str, bool, String)> {
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        let [number, verb] = [r" \d+\b", " is (not )?"].map(|pattern| Regex::new(pattern).unwrap());
        [any_of(&SYNONYMS), any_of(&BORDERS), number, verb]
    });
    let [synonyms, borders, number, verb] = &*PATTERNS;
    let copy = draft.replacen("he system shall", "he application must", 1).replacen("When ", "If ", 1);
    let found: Vec<_> = places(&copy, synonyms).collect();
    let reworded = found.iter().rev().fold(copy.clone(), |text, found| swapped(&text, *found, &SYNONYMS));
    let mut all = Vec::from_iter((reworded != copy).then_some(("reworded", true, reworded)));
    for found in places(&copy, number) {
        let other = format!(" {}", found.as_str().trim().parse::<u128>().unwrap() + 2);
        all.push(("number", false, spliced(&copy, found, &other)));
    }
    all.extend(places(&copy, borders).map(|found| ("comparison", false, swapped(&copy, found, &BORDERS))));
    for found in places(&copy, verb) {
        let other = if found.as_str() == " is " { " is not " } else { " is " };
        all.push(("negation", false, spliced(&copy, found, other)));
    }
    all.push(("negation", false, copy.replacen("must", "must not", 1)));
    all.push(("copied", true, copy));
    all
}

/// For each kind of variant, how many get the right verdict, and how many there are.
fn score(estate: &Path) -> BTreeMap<&'static str, (usize, usize)> {
    let drafts = extract(estate, HashMap::new());
    let text = |leaf: &Value| leaf["statement"].as_str().unwrap().to_owned();
    let claims = |draft: &str| variants(draft).into_iter().map(|(.., claim)| claim).collect();
    let judged = extract(estate, leaves(&drafts).map(text).map(|draft| (draft.clone(), claims(&draft))).collect());
    let place = |leaf: &Value| format!("{} {}", leaf["file_path"], leaf["evidence"][0]);
    let mut by_place: HashMap<String, Vec<&Value>> = HashMap::new();
    leaves(&judged).for_each(|leaf| by_place.entry(place(leaf)).or_default().push(leaf));
    let mut score: BTreeMap<_, (usize, usize)> = BTreeMap::new();
    for rule in leaves(&drafts) {
        for (kind, is_true, claim) in variants(&text(rule)) {
            let is_it = |leaf: &&&Value| text(leaf).ends_with(&claim[1..]);
            let leaf = by_place[&place(rule)].iter().find(is_it).unwrap_or_else(|| panic!("no leaf says {claim}"));
            let is_right = (leaf["verdict"] == "entailed") == is_true;
            if !is_right {
                println!("{kind}: {claim}\n  rule: {}\n  objection: {}", text(rule), leaf["reason"]);
            }
            let (right, all) = score.entry(kind).or_default();
            (*right, *all) = (*right + usize::from(is_right), *all + 1);
        }
    }
    println!("{}: {score:?}", estate.display());
    score
}

#[test]
fn every_variant_of_the_examples_drafts_gets_the_right_verdict() {
    let score = score(&example_estate());
    assert!(score.len() == 5 && score.values().all(|(right, all)| right == all), "{score:?}");
}

#[test]
#[ignore = "needs the public estates"]
fn public_claims_near_the_drafts() {
    for score in ["carddemo/app", "genapp/base"].map(|estate| score(&public_estates().join(estate))) {
        for (kind, (right, all)) in score {
            let target = if matches!(kind, "copied" | "reworded") { 95 } else { 98 };
            assert!(100 * right >= target * all, "{kind}: {right} of {all}");
        }
    }
}
