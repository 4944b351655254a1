//! What a publication takes over from the last one, and the bodies that stay on disk.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::long_run::editor::{Editor, fixed_format};
use super::{Running, command, loan, program, wait_until};
use crate::support::{Project, example_estate, stderr};

/// One page for each subsystem.
const SPLIT: [&str; 2] = ["--set", "report.max_markdown_bytes=1000"];
/// With so many more lines, a file has a shard of the report to itself.
const PADDING: usize = 24_000;
/// These tell of the run, or of the one before it.
const OF_THE_RUN: [&str; 5] = [".shallflow", "run-metadata.json", "requirements-diff", "report/changes.js", "glossary"];

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let name = |path: &Path| path.strip_prefix(folder).unwrap().to_str().unwrap().to_owned();
    let files = files_under(folder).into_iter().map(|path| (name(&path), path));
    let lasting = files.filter(|(name, _)| !OF_THE_RUN.iter().any(|start| name.starts_with(start)));
    lasting.map(|(name, path)| (name, fs::read(path).unwrap())).collect()
}

/// Runs into the project's folder and into an empty one. Returns what the first run printed.
fn assert_every_file_is_as_fresh(project: &Project, moment: &str) -> String {
    let (printed, fresh) = (stderr(&project.try_extract(&SPLIT)), Project::new(&[]));
    let mut command = crate::support::shallflow();
    command.arg("extract").arg(project.source()).arg("--out").arg(fresh.out()).args(SPLIT).output().unwrap();
    let (kept, fresh) = (contents(&project.out()), contents(&fresh.out()));
    let differing = Vec::from_iter(kept.keys().chain(fresh.keys()).filter(|name| kept.get(*name) != fresh.get(*name)));
    assert!(differing.is_empty() && fresh.keys().any(|name| name.contains("subsystem-")), "{moment}: {differing:?}");
    printed
}

fn padded(path: &str, mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(std::iter::repeat_n(b'\n', if path.ends_with(".cbl") { PADDING } else { 0 }));
    bytes
}

#[test]
fn after_random_edits_every_page_and_all_of_the_report_equal_a_fresh_run_s() {
    let (mut editor, project) = (Editor::new(5), Project::new(&[]));
    for edit in 0..8 {
        for (path, bytes) in editor.edit() {
            match bytes {
                Some(bytes) => project.write(&path, padded(&path, bytes)),
                None => fs::remove_file(project.source().join(path)).unwrap(),
            }
        }
        assert_every_file_is_as_fresh(&project, &format!("after edit {edit}"));
    }
}

#[test]
fn what_one_file_shows_of_another_follows_an_edit_of_that() {
    let project = Project::new(&[]);
    contents(&example_estate()).into_iter().for_each(|(path, bytes)| project.write(&path, padded(&path, bytes)));
    project.extract(&SPLIT);
    for (path, old, new) in [
        ("jcl/NIGHTLY.jcl", "DSN=", "DSN=NEW."),
        ("csd/SAVINGS.csd", "TRANSACTION(", "TRANSACTION(X"),
        ("cpy/ACCTREC.cpy", "       01 ", "\n       01 "),
        ("cbl/INTCALC.cbl", "INTCALC", "INTCALK"),
    ] {
        let text = fs::read_to_string(project.source().join(path)).unwrap();
        assert!(text.contains(old), "{path}");
        project.write(path, text.replace(old, new));
        assert_every_file_is_as_fresh(&project, path);
    }
}

/// Its programs are long enough for their texts, rules and stories to have files of their own.
fn generated() -> Project {
    let project = Project::new(&[]);
    let mut command = crate::support::shallflow();
    assert!(
        command
            .args(["bench", "--lines", "5000", "--generate"])
            .arg(project.source())
            .output()
            .unwrap()
            .status
            .success()
    );
    project.extract(&SPLIT);
    project
}

/// In the last file that has it.
fn replace(project: &Project, extension: &str, old: &str, new: &str) {
    let texts = contents(&project.source()).into_iter().map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap()));
    let (path, text) = texts.rev().find(|(path, text)| path.ends_with(extension) && text.contains(old)).expect(old);
    project.write(&path, text.replacen(old, new, 1));
}

#[test]
fn stored_functions_and_pages_of_the_dictionary_follow_what_they_rest_on() {
    let project = generated();
    for (extension, old, new) in [
        (".cbl", "> 700", "> 750"),
        (".cbl", "CALL 'P", "CALL 'Q"),
        (".jcl", "DSN=BANK.S", "DSN=BANK.T"),
        (".jcl", "PGM=P", "PGM=Q"),
        (".cpy", "PIC X(1", "PIC X(2"),
    ] {
        let before = project.artifact("validation.json");
        replace(&project, extension, old, new);
        let printed = assert_every_file_is_as_fresh(&project, new);
        assert!(!printed.contains("warning") && before != project.artifact("validation.json"), "{new}: {printed}");
    }
}

#[test]
fn a_text_or_a_part_of_a_piece_that_is_lost_is_made_again() {
    let project = generated();
    let store = || files_under(&project.out().join(".shallflow"));
    // A part that has a file of its own is larger than a block of the disk.
    let parts = || {
        store().into_iter().filter(|it| it.parent().unwrap().ends_with("pieces") && it.metadata().unwrap().len() > 4096)
    };
    let (count, mut limit) = (store().len(), 700);
    let mut check = |moment: &str| {
        replace(&project, ".cbl", &format!("> {limit}"), &format!("> {}", limit + 100));
        limit += 100;
        assert_every_file_is_as_fresh(&project, moment)
    };
    assert!(parts().count() > 20);
    parts().step_by(2).for_each(|path| fs::remove_file(path).unwrap());
    assert!(!check("without every second part").contains("warning"));
    damage(&project, "programs.texts");
    assert!(check("with damaged texts").contains("programs.texts: it is damaged"));
    assert_eq!(store().len(), count);
    parts().for_each(|path| fs::write(path, "cut short").unwrap());
    fs::remove_file(project.out().join("validation.json")).unwrap();
    replace(&project, ".cbl", "> 900", "> 901");
    assert!(assert_every_file_is_as_fresh(&project, "with damaged parts").contains("pieces: it is damaged"));
}

fn two_programs() -> Project {
    let project = Project::new(&[("LOAN.cbl", &loan(500)), ("CARD.cbl", &program("CARD", "", "900"))]);
    project.extract(&SPLIT);
    project
}

fn damage(project: &Project, folder: &str) {
    let files = files_under(&project.out().join(".shallflow").join(folder));
    assert!(!files.is_empty(), "{folder}");
    for path in files {
        let mut bytes = fs::read(&path).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        fs::write(path, bytes).unwrap();
    }
}

#[test]
fn a_new_process_opens_no_body_but_that_of_the_edited_program() {
    let project = two_programs();
    damage(&project, "programs.bodies");
    project.write("LOAN.cbl", loan(750));
    let printed = assert_every_file_is_as_fresh(&project, "with every earlier body damaged");
    assert!(printed.contains("1 changed") && !printed.contains("warning"), "{printed}");
    assert_eq!(project.json("run-metadata.json")["programs"]["computed"], 1);
}

#[test]
fn damage_to_pieces_and_bodies_costs_only_time() {
    let project = two_programs();
    for (limit, folders) in [(600, &["pieces"][..]), (700, &["pieces", "programs.bodies"])] {
        folders.iter().for_each(|folder| damage(&project, folder));
        project.write("LOAN.cbl", loan(limit));
        let printed = assert_every_file_is_as_fresh(&project, folders[folders.len() - 1]);
        assert!(printed.contains("it is damaged") && printed.contains("1 changed"), "{printed}");
    }
}

#[test]
fn the_store_does_not_grow_with_edits() {
    let project = two_programs();
    let count = || files_under(&project.out().join(".shallflow")).len();
    let before = count();
    for limit in [600, 700] {
        project.write("LOAN.cbl", loan(limit));
        project.extract(&SPLIT);
        assert_eq!(count(), before);
    }
}

#[test]
fn a_watch_goes_on_when_its_store_is_deleted() {
    let project = two_programs();
    let _watch = Running::start_quietly(&mut command("watch", &project));
    for limit in [612, 713] {
        project.write("LOAN.cbl", loan(limit));
        let is_published = || {
            let text = fs::read_to_string(project.out().join("requirements.md")).unwrap_or_default();
            text.contains(&limit.to_string()) && text.contains("900")
        };
        wait_until("the edit", is_published);
        for folder in ["pieces", "programs", "programs.bodies", "programs.texts"] {
            let _ = fs::remove_dir_all(project.out().join(".shallflow").join(folder));
        }
    }
}

#[test]
fn no_flow_is_opened_to_tell_again_which_kinds_of_record_a_program_writes() {
    let batch = |name: &str, code: &str| {
        let text = format!(
            "IDENTIFICATION DIVISION.\nPROGRAM-ID. {name}.\nENVIRONMENT DIVISION.\nINPUT-OUTPUT SECTION.\n\
             FILE-CONTROL.\n    SELECT ORDERS ASSIGN TO ORDERS.\nDATA DIVISION.\nFILE SECTION.\nFD ORDERS.\n\
             01 ORDER-RECORD.\n    05 KIND PIC X.\n    05 AMOUNT PIC 9(5).\nPROCEDURE DIVISION.\n{code}\n    GOBACK."
        );
        fixed_format(&text)
    };
    let step = |name| format!("//{name} EXEC PGM={name}\n//ORDERS DD DSN=SHOP.ORDERS,DISP=OLD\n");
    let job = format!("//NIGHT JOB (1)\n{}{}", step("MAKE"), step("TAKE"));
    let project = Project::new(&[("NIGHT.jcl", &job)]);
    project.write("MAKE.cbl", batch("MAKE", "    OPEN OUTPUT ORDERS\n    MOVE 'H' TO KIND\n    WRITE ORDER-RECORD"));
    let take = "    OPEN INPUT ORDERS\n    READ ORDERS\n    IF KIND = 'D' DISPLAY AMOUNT END-IF";
    project.write("TAKE.cbl", batch("TAKE", take));
    project.write("LOAN.cbl", loan(500));
    project.extract(&SPLIT);
    damage(&project, "programs.bodies");
    project.write("LOAN.cbl", loan(750));
    let printed = assert_every_file_is_as_fresh(&project, "with every earlier body damaged");
    assert!(!printed.contains("warning"), "{printed}");
    project.write("MAKE.cbl", batch("MAKE", "    OPEN OUTPUT ORDERS\n    MOVE 'D' TO KIND\n    WRITE ORDER-RECORD"));
    assert_every_file_is_as_fresh(&project, "with another kind of record");
}

#[test]
fn bodies_that_can_be_neither_read_nor_replaced_cost_only_time() {
    let project = two_programs();
    damage(&project, "pieces");
    for body in files_under(&project.out().join(".shallflow/programs.bodies")) {
        fs::remove_file(&body).and_then(|()| fs::create_dir(&body)).unwrap();
    }
    project.write("LOAN.cbl", loan(750));
    let printed = assert_every_file_is_as_fresh(&project, "with folders in their places");
    assert!(printed.contains("1 changed") && printed.contains("the next run will have more to do"), "{printed}");
}

#[test]
fn nothing_is_copied_from_a_data_file_that_was_altered() {
    let project = two_programs();
    for path in files_under(&project.out().join("report/data")) {
        if path.file_name().unwrap().to_str().unwrap().starts_with("rules-") {
            fs::write(&path, fs::read_to_string(&path).unwrap().replace("900", "901")).unwrap();
        }
    }
    project.write("LOAN.cbl", loan(750));
    assert_every_file_is_as_fresh(&project, "after an edit of the report");
}
