//! A new process, and what an earlier one left in the output folder.

use std::fs;
use std::path::Path;

use super::{artifacts, loan, program};
use crate::support::{Project, shallflow, stderr, stdout};

fn limits(value: u32) -> String {
    format!("       01 DAILY-LIMIT PIC 9(5) VALUE {value}.\n")
}

fn project() -> Project {
    let copying = |name| program(name, "    COPY LIMITS.", "DAILY-LIMIT");
    let (card, bank) = (copying("CARD"), copying("BANK"));
    let project = Project::new(&[
        ("LOAN.cbl", &loan(500)),
        ("CARD.cbl", &card),
        ("BANK.cbl", &bank),
        ("LIMITS.cpy", &limits(500)),
    ]);
    assert_eq!(extractions(&project, &[]), (3, 0));
    project
}

/// Computed and reused.
fn extractions(project: &Project, flags: &[&str]) -> (u64, u64) {
    project.extract(flags);
    let count = &project.json("run-metadata.json")["requests"]["extract"];
    (count["computed"].as_u64().unwrap(), count["reused"].as_u64().unwrap())
}

fn assert_is_as_fresh(project: &Project) {
    let reused = artifacts(project);
    fs::remove_dir_all(project.out()).unwrap();
    project.extract(&[]);
    assert_eq!(reused, artifacts(project));
}

#[test]
fn a_run_pays_only_for_what_changed() {
    let project = project();
    assert_eq!(extractions(&project, &[]), (0, 3));
    project.write("LOAN.cbl", format!("\n\n{}", loan(500)));
    assert_eq!(extractions(&project, &[]), (0, 3));
    project.write("LIMITS.cpy", format!("       01 SPARE PIC X.\n{}", limits(500)));
    assert_eq!(extractions(&project, &[]), (0, 3));
    assert_eq!(project.json("run-metadata.json")["requests"]["reduce"]["computed"], 0);
    project.write("LOAN.cbl", loan(750));
    assert_eq!(extractions(&project, &[]), (1, 2));
    assert_is_as_fresh(&project);
}

#[test]
fn a_rerun_lists_each_rule_that_a_constant_alters() {
    let project = project();
    project.write("LIMITS.cpy", limits(750));
    let summary = stderr(&project.try_extract(&[]));
    assert!(["0 added, 0 removed, 2 changed", "500", "750"].iter().all(|part| summary.contains(part)), "{summary}");
}

#[test]
fn a_setting_or_a_glossary_invalidates_only_what_depends_on_it() {
    let project = project();
    assert_eq!(extractions(&project, &["--set", "report.title=Bank"]), (0, 3));
    assert!(project.artifact("requirements.md").starts_with("# Bank"));
    let glossary = project.root.path().join("terms.csv");
    let ids = || project.json("validation.json")["ledger"].clone();
    let before = ids();
    for words in ["ceiling", "cap for the day"] {
        fs::write(&glossary, format!("DAILY-LIMIT,{words}\n")).unwrap();
        assert_eq!(extractions(&project, &["--set", &format!("wording.glossary={}", glossary.display())]), (2, 1));
        assert!(project.artifact("requirements.md").contains(words));
    }
    assert_eq!(ids(), before);
}

#[test]
fn an_artifact_that_was_removed_or_edited_is_written_again() {
    let project = project();
    let before = artifacts(&project);
    fs::remove_file(project.out().join("requirements.md")).unwrap();
    project.extract(&[]);
    fs::write(project.out().join("validation.json"), "{").unwrap();
    assert!(stderr(&project.try_extract(&[])).contains("validation.json: it is damaged"));
    assert_eq!(artifacts(&project), before);
}

#[test]
fn state_that_is_damaged_or_newer_is_reported_and_not_used() {
    let project = project();
    let before = artifacts(&project);
    let (memo, receipt) = (project.out().join(".shallflow/rules.bin"), project.out().join(".shallflow/receipt.json"));
    let good = fs::read(&memo).unwrap();
    let with = |at: usize, byte: u8| [&good[..at], &[byte], &good[at + 1..]].concat();
    let limit = good.windows(3).position(|bytes| bytes == b"500").unwrap();
    let cases = [
        (with(limit, b'9'), "{\"format_version\":1}", "it is damaged"),
        (good[..good.len() / 2].to_vec(), "", "it is damaged"),
        (with("shallflow rules\n".len(), 99), "{\"format_version\":99}", "a newer version"),
    ];
    for (memo_bytes, receipt_text, cause) in cases {
        fs::write(&memo, memo_bytes).unwrap();
        fs::write(&receipt, receipt_text).unwrap();
        let warnings = stderr(&project.try_extract(&[]));
        assert!(
            ["rules.bin", "receipt.json"].iter().all(|file| warnings.contains(&format!("{file}: {cause}"))),
            "{warnings}"
        );
        assert_eq!(
            (&artifacts(&project), &project.json("run-metadata.json")["requests"]["extract"]["reused"]),
            (&before, &0.into())
        );
    }
}

#[test]
fn a_folder_of_format_1_still_opens_and_another_build_s_answers_are_not_used() {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/product/engine/format-1");
    let project = Project::new(&[("LOAN.cbl", &loan(750))]);
    fs::create_dir_all(project.out().join(".shallflow")).unwrap();
    for (name, folder) in [
        ("validation.json", ""),
        ("run-metadata.json", ""),
        ("rules.bin", ".shallflow"),
        ("receipt.json", ".shallflow"),
    ] {
        fs::copy(sample.join(name), project.out().join(folder).join(name)).unwrap();
    }
    let summary = stderr(&project.try_extract(&[]));
    assert!(summary.contains("1 changed") && !summary.contains("warning"), "{summary}");
    let exported = project.root.path().join("old.csv");
    let output =
        shallflow().arg("export").arg(&sample).args(["--format", "csv", "--to"]).arg(&exported).output().unwrap();
    assert!(fs::read_to_string(exported).unwrap().contains("500"), "{}", stdout(&output));

    project.write("LOAN.cbl", loan(500));
    fs::copy(sample.join("rules.bin"), project.out().join(".shallflow/rules.bin")).unwrap();
    assert_eq!(extractions(&project, &[]), (1, 0));
}

#[test]
fn a_new_process_analyses_only_the_programs_that_an_edit_or_damage_touches() {
    let project = project();
    let programs = || {
        let warnings = stderr(&project.try_extract(&[]));
        let count = &project.json("run-metadata.json")["programs"];
        (count["computed"].as_u64().unwrap(), count["reused"].as_u64().unwrap(), warnings.contains("damaged"))
    };
    let entries = || {
        let entries = fs::read_dir(project.out().join(".shallflow/programs")).unwrap();
        Vec::from_iter(entries.map(|entry| entry.unwrap().path()))
    };
    // As after a checkout, the text is the same and the time is new.
    project.write("LIMITS.cpy", limits(500));
    assert_eq!(programs(), (0, 3, false));
    project.write("LOAN.cbl", loan(750));
    assert_eq!(programs(), (1, 2, false));
    project.write("LIMITS.cpy", limits(900));
    assert_eq!(programs(), (2, 1, false));
    assert_eq!(entries().len(), 3);

    let damaged = entries().remove(0);
    fs::write(&damaged, &fs::read(&damaged).unwrap()[1..]).unwrap();
    project.write("LIMITS.cpy", limits(900));
    assert_eq!(programs(), (1, 2, true));
    assert_is_as_fresh(&project);
}

#[test]
fn a_question_and_the_library_keep_programs_too() {
    let project = project();
    let computed = || project.json("run-metadata.json")["programs"]["computed"].clone();
    for (limit, question) in [(600, &["lineage", "LOAN.REASON-CODE"][..]), (700, &["dead-code"])] {
        project.write("LOAN.cbl", loan(limit));
        let ask = || {
            let mut command = shallflow();
            command.arg("query").arg(project.source()).args(question);
            command
        };
        let (plain, kept) = (ask().output().unwrap(), ask().arg("--out").arg(project.out()).output().unwrap());
        assert!(kept.status.success() && plain == kept, "{}", stderr(&kept));
        project.extract(&[]);
        assert_eq!(computed(), 0);
    }
    project.write("LOAN.cbl", loan(800));
    let options = shallflow::Options::default().output_folder(project.out());
    // This test is another build than the command.
    for expected in [3, 0] {
        let mut engine = shallflow::Engine::open(project.source(), &options).unwrap();
        engine.scan().and_then(|_| engine.publish(project.out())).unwrap();
        assert_eq!(computed(), expected);
    }
    assert_is_as_fresh(&project);
}

#[test]
fn a_document_that_stays_the_same_is_not_written_again() {
    let project = project();
    let (path, long_ago) = (project.out().join("requirements.md"), std::time::UNIX_EPOCH);
    fs::File::options().write(true).open(&path).unwrap().set_modified(long_ago).unwrap();
    for (limit, is_kept) in [(500, true), (750, false)] {
        project.write("LOAN.cbl", loan(limit));
        project.extract(&[]);
        assert_eq!(path.symlink_metadata().unwrap().modified().unwrap() == long_ago, is_kept);
    }
}
