//! GnuCOBOL as the oracle: the extracted conditions must predict which markers a random program prints.

mod clauses;
mod compiler;
mod conditions;
mod generator;
mod judge;
mod program;
mod rational;

use std::ops::Range;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Project, example_estate, shallflow, stderr};
use judge::{Case, Tally};

const PROGRAMS_PER_COMPILATION: u64 = 100;
const FAILURES_SHOWN: usize = 6;

/// Generates, extracts, compiles and runs the programs of these seeds.
fn cases(seeds: Range<u64>) -> Vec<Case> {
    let programs: Vec<_> = seeds.map(generator::generate).collect();
    let project = Project::new(&[("HELPERS.cbl", compiler::HELPERS)]);
    for program in &programs {
        project.write(&format!("{}.cbl", program.name), program.source());
    }
    // A long run is quicker with a release build.
    let mut extract = std::env::var_os("ORACLE_SHALLFLOW").map_or_else(shallflow, Command::new);
    extract.arg("extract").arg(project.source()).arg("--out").arg(project.out()).args(["--workers", "1"]);
    let output = extract.output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    let validation = project.json("validation.json");
    let leaves = validation["requirements"].as_array().unwrap();
    let runs = compiler::run(&programs);
    programs.into_iter().zip(runs).map(|(program, runs)| Case::new(program, runs, leaves)).collect()
}

fn assert_agreement(seeds: Range<u64>) -> Tally {
    let mut tally = Tally::default();
    let mut failures = Vec::new();
    for first in seeds.clone().step_by(PROGRAMS_PER_COMPILATION as usize) {
        for case in cases(first..seeds.end.min(first + PROGRAMS_PER_COMPILATION)) {
            if let Err(fault) = case.judge(&mut tally) {
                eprintln!("{}", fault.lines().next().unwrap());
                failures.push((case.program.lines.len(), format!("{fault}\n{}", case.program.listing())));
            }
        }
    }
    println!("{tally:#?}");
    failures.sort();
    let shortest: Vec<_> = failures.iter().take(FAILURES_SHOWN).map(|(_, text)| text.as_str()).collect();
    assert!(failures.is_empty(), "{} programs disagree. The shortest:\n\n{}", failures.len(), shortest.join("\n"));
    tally
}

#[test]
fn conditions_predict_what_the_compiled_programs_print() {
    let tally = assert_agreement(0..100);
    // An oracle that decides little, or sees only one answer, would agree with anything.
    assert!(tally.undecided * 10 < tally.predictions, "{tally:?}");
    assert!(tally.printed * 5 > tally.predictions && tally.printed * 5 < tally.predictions * 4, "{tally:?}");
}

#[test]
#[ignore = "takes many minutes; ORACLE_SEEDS=FIRST..END chooses the programs"]
fn conditions_predict_what_many_programs_print() {
    let seeds = std::env::var("ORACLE_SEEDS").unwrap_or_else(|_| "0..10000".into());
    let (first, end) = seeds.split_once("..").expect("ORACLE_SEEDS is FIRST..END");
    assert_agreement(first.parse().unwrap()..end.parse().unwrap());
}

/// Replaces every value under `key`, however deep.
fn rewrite(value: &mut Value, key: &str, change: fn(&mut Value)) {
    if value.get(key).is_some() {
        return change(value);
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| rewrite(item, key, change)),
        Value::Object(members) => members.values_mut().for_each(|member| rewrite(member, key, change)),
        _ => {}
    }
}

fn move_boundary(clause: &mut Value) {
    let relation = &mut clause["compare"][1];
    match relation.as_str().unwrap() {
        "<" => *relation = json!("<="),
        ">" => *relation = json!(">="),
        _ => {}
    }
}

#[test]
fn the_oracle_notices_each_kind_of_wrong_clause() {
    type Mutation = (&'static str, &'static str, fn(&mut Value));
    let mutations: [Mutation; 7] = [
        ("a boundary off by one", "compare", move_boundary),
        ("a negated 88-level", "state", |clause| clause["state"]["holds"] = json!(clause["state"]["holds"] != true)),
        ("AND for OR", "any", |clause| *clause = json!({ "all": clause["any"] })),
        ("lost preconditions", "given", |logic| logic["given"] = json!([])),
        ("a stale test stated as current", "earlier", |clause| *clause = clause["earlier"].take()),
        ("lost truncation", "stored", |term| *term = term["stored"]["value"].take()),
        ("a lost rule", "then", |logic| logic["then"] = json!([])),
    ];
    let mut cases = cases(100..200);
    cases.retain(|case| case.judge(&mut Tally::default()).is_ok());
    for (fault, key, change) in mutations {
        let is_caught = |case: &Case| {
            let mut mutant = case.clone();
            mutant.leaves.iter_mut().for_each(|leaf| rewrite(&mut leaf["logic"], key, change));
            mutant.judge(&mut Tally::default()).is_err()
        };
        assert!(cases.iter().any(is_caught), "the oracle did not notice {fault}");
    }
}

#[test]
fn the_example_batch_programs_compile() {
    let output = Command::new("cobc")
        .current_dir(example_estate())
        .args(["-fsyntax-only", "-Werror", "-I", "cpy", "cbl/POSTTRAN.cbl", "cbl/INTCALC.cbl"])
        .output()
        .expect(compiler::NEEDS_COBC);
    assert!(output.status.success(), "{}", stderr(&output));
}
