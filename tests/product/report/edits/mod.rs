//! Every rule of a seeded program is accepted, and the program edited. The interpreter says which statements now do
//! something else.

mod program;

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Value;
use shallflow_estate::Programs;
use shallflow_interpret::{Limits, Machine, Module, Terminal};
use shallflow_settings::Settings;

use self::program::{MOST_WATCHED, Program, SHOWN, Watched};
use super::succeed;
use crate::support::Project;

const PROGRAMS_PER_RUN: u64 = 250;
const FLAGS: [&str; 4] = ["--set", "report.html=false", "--set", "cobol.run_rules=false"];
/// After these, every decision must stand.
const HARMLESS: [&str; 2] = ["a comment added", "paragraphs renumbered"];

#[derive(Debug, Default)]
struct Tally {
    edits: BTreeMap<&'static str, usize>,
    decisions: usize,
    /// Those on a rule with a statement that does something else now.
    on_changed_behaviour: usize,
    /// Those that need another look, though no input showed a difference.
    cautious: usize,
    faults: Vec<String>,
}

/// For digits and the letters A to I.
fn in_ebcdic(text: &[u8]) -> Vec<u8> {
    text.iter().map(|letter| letter + if letter.is_ascii_digit() { 0xC0 } else { 0x80 }).collect()
}

/// For each program and each input, what its twin shows.
fn behaviour<'a>(programs: impl Iterator<Item = &'a Program> + Clone) -> Vec<Vec<Vec<u8>>> {
    let (twins, settings) = (Project::new(&[]), Settings::default());
    programs.clone().for_each(|program| twins.write(&format!("{}.cbl", program.name), program.twin()));
    let read = Programs::open(&twins.source(), &settings).unwrap();
    let of_program = |program: &Program| {
        let module = Module::new(read.at(&format!("{}.cbl", program.name)).unwrap());
        let (mut world, mut load) = (Terminal::new(None), |_: &str| Ok(Some(module.clone())));
        let mut machine = Machine::new(&mut world, &mut load, Limits::default());
        let shown = |sale: Vec<u8>| {
            let mut arguments = [&sale[..], &[b'0'; 100][..], &[b'0'; MOST_WATCHED * SHOWN]].map(in_ebcdic);
            machine.call(&program.name, &mut arguments).unwrap_or_else(|stop| panic!("{stop}\n{}", program.twin()));
            std::mem::take(&mut arguments[2])
        };
        program::sales().map(shown).collect()
    };
    programs.map(of_program).collect()
}

/// The business rules of a run, by program.
fn extract<'a>(project: &Project, programs: impl Iterator<Item = &'a Program>) -> BTreeMap<String, Vec<Value>> {
    programs.for_each(|program| project.write(&format!("{}.cbl", program.name), program.source()));
    let (mut validation, mut rules) = (project.extract(&FLAGS), BTreeMap::<String, Vec<Value>>::new());
    assert_eq!(validation["gaps"], serde_json::json!([]));
    for rule in validation["requirements"].as_array_mut().unwrap().drain(..).filter(|rule| rule["class"] == "business")
    {
        rules.entry(rule["program"].as_str().unwrap().to_owned()).or_default().push(rule);
    }
    rules
}

/// By a statement's tag, the id of the narrowest rule around it that names its field.
fn owners<'a>(program: &Program, rules: &'a [Value]) -> BTreeMap<usize, &'a str> {
    let owner = |(line, watched): (u64, &Watched)| {
        let lines = |rule: &Value| ["start_line", "end_line"].map(|key| rule["evidence"][0][key].as_u64().unwrap());
        let around = rules.iter().filter(|rule| (lines(rule)[0]..=lines(rule)[1]).contains(&line));
        let naming =
            around.filter(|rule| rule["logic"]["then"].to_string().contains(&format!("\"{}\"", watched.field)));
        Some((watched.tag, naming.min_by_key(|rule| lines(rule)[1] - lines(rule)[0])?["id"].as_str()?))
    };
    program.watched().filter_map(owner).collect()
}

fn judge(seeds: Range<u64>, tally: &mut Tally) {
    let cases = Vec::from_iter(seeds.map(|seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let old = Program::new(format!("P{seed}"), &mut random);
        let (new, kind) = old.edited(&mut random);
        (old, new, kind)
    }));
    let (olds, news, project) = (cases.iter().map(|case| &case.0), cases.iter().map(|case| &case.1), Project::new(&[]));
    let were = extract(&project, olds.clone());
    let ids = Vec::from_iter(were.values().flatten().map(|rule| rule["id"].as_str().unwrap()));
    succeed(&project, &[&["review", "out", "accept"], &ids[..]].concat());
    let are = extract(&project, news.clone());
    let listed: Value = serde_json::from_str(&succeed(&project, &["review", "out", "list", "--json"])).unwrap();
    // By the id that was accepted: the id that it has now, and its status.
    let standings: BTreeMap<&str, (&str, &str)> = (listed["reviews"].as_object().unwrap().iter())
        .map(|(id, it)| (it["history"][0]["id"].as_str().unwrap(), (id.as_str(), it["status"].as_str().unwrap())))
        .collect();
    tally.decisions += ids.len();

    for (((old, new, kind), before), after) in cases.iter().zip(behaviour(olds)).zip(behaviour(news)) {
        *tally.edits.entry(kind).or_default() += 1;
        let [old_rules, new_rules] = [&were, &are].map(|run| run.get(&old.name).map_or(&[][..], Vec::as_slice));
        let (was, is) = (owners(old, old_rules), owners(new, new_rules));
        let differs = |tag: usize| {
            before.iter().zip(&after).any(|(old, new)| old[tag * SHOWN..][..SHOWN] != new[tag * SHOWN..][..SHOWN])
        };
        let is_accepted = |tag: usize| is.get(&tag).is_some_and(|id| listed["reviews"][id]["status"] == "accepted");
        let mut faults = Vec::new();
        for rule in old_rules {
            let id = rule["id"].as_str().unwrap();
            let own = Vec::from_iter(old.watched().map(|(_, it)| it).filter(|it| was.get(&it.tag) == Some(&id)));
            let heirs = Vec::from_iter(own.iter().filter_map(|it| is.get(&it.tag).copied()));
            let has_changed = own.iter().any(|it| differs(it.tag));
            tally.on_changed_behaviour += usize::from(has_changed);
            match standings.get(id) {
                None => faults.push(format!("the decision on {id} is in no list")),
                Some((_, status)) if HARMLESS.contains(kind) && *status != "accepted" => {
                    faults.push(format!("{id} is {status}"))
                }
                Some((_, "gone")) if heirs.iter().any(|heir| listed["reviews"][heir].is_null()) => {
                    faults.push(format!("the decision on {id} is lost"))
                }
                Some((now, status)) if *status != "gone" && !heirs.is_empty() && !heirs.contains(now) => {
                    faults.push(format!("the decision on {id} went to another rule, {now}"))
                }
                Some((_, status)) => {
                    tally.cautious += usize::from(*status == "needs_another_look" && !has_changed && !own.is_empty())
                }
            }
        }
        for (line, watched) in new.watched().filter(|(_, it)| differs(it.tag) && is_accepted(it.tag)) {
            // A rule does the same with another input, if the rule that gives it that input is shown to have changed.
            let is_shown = |feeder: usize| was.contains_key(&feeder) && !is_accepted(feeder);
            if !watched.feeder.is_some_and(is_shown) {
                faults.push(format!("line {line} does something else, and its rule is still accepted"));
            }
        }
        if !faults.is_empty() {
            let (old_text, new_text) = (old.source(), new.source());
            let changed = |one: &str, other: &str| {
                Vec::from_iter(one.lines().filter(|it| !other.lines().any(|line| line == *it))).join(" / ")
            };
            let told = |rules: &[Value]| {
                String::from_iter(rules.iter().map(|it| format!("  {} {}\n", it["id"], it["statement"])))
            };
            let edit = format!("`{}` to `{}`", changed(&old_text, &new_text), changed(&new_text, &old_text));
            tally.faults.push(format!(
                "{}, {kind}, {edit}: {}\n{}now\n{}",
                old.name,
                faults.join("; "),
                told(old_rules),
                told(new_rules)
            ));
        }
    }
}

/// `SIGN_OFF_SEEDS=FIRST..END` chooses other edits.
#[test]
fn no_edit_loses_a_decision_or_leaves_a_changed_rule_accepted() {
    let seeds = std::env::var("SIGN_OFF_SEEDS").unwrap_or_else(|_| "0..250".into());
    let [first, end] = <[&str; 2]>::from(seeds.split_once("..").unwrap()).map(|seed| seed.parse::<u64>().unwrap());
    let mut tally = Tally::default();
    for start in (first..end).step_by(PROGRAMS_PER_RUN as usize) {
        judge(start..end.min(start + PROGRAMS_PER_RUN), &mut tally);
    }
    let faults = std::mem::take(&mut tally.faults);
    println!("{tally:#?}");
    assert!(faults.is_empty(), "{} edits fail:\n\n{}", faults.len(), faults.join("\n"));
    // Edits that change nothing would pass whatever became of the decisions.
    assert!(tally.on_changed_behaviour as u64 > (end - first) / 2, "{tally:?}");
}
