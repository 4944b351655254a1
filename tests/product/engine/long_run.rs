//! Ten thousand random edits to one warm engine, each compared with a fresh run, and the same with processes that are
//! killed. Run the long ones with `--release`.

#[path = "../../../crates/engine/src/tests/editor.rs"]
pub mod editor;

use std::fs;
use std::time::Duration;

use shallflow::{Engine, Options};

use super::{Running, command, wait_until};
use crate::support::Project;

const EDITS: usize = 10_000;

fn artifacts(engine: &Engine) -> (Vec<u8>, String) {
    let mut json = Vec::new();
    engine.write_validation(&mut json).unwrap();
    (json, engine.markdown())
}

fn run(workers: u64) {
    let options = |workers: u64| Options::default().set("workers", &workers.to_string())?.set("max_uoa_tokens", "200");
    let (mut editor, alone) = (editor::Editor::new(workers), options(1).unwrap());
    let mut warm = Engine::in_memory(&options(workers).unwrap()).unwrap();
    for edit in 1..=EDITS {
        warm.apply(editor.edit()).unwrap();
        let mut fresh = Engine::in_memory(&alone).unwrap();
        fresh.apply(editor.files()).unwrap();
        assert!(artifacts(&warm) == artifacts(&fresh), "after edit {edit}");
        if edit == 100 || edit.is_multiple_of(500) {
            let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
            println!("{edit} edits: {}", status.lines().find(|line| line.starts_with("VmRSS")).unwrap_or_default());
        }
    }
}

#[test]
#[ignore = "takes minutes"]
fn ten_thousand_edits_at_one_worker() {
    run(1);
}

#[test]
#[ignore = "takes minutes"]
fn ten_thousand_edits_at_three_workers() {
    run(3);
}

/// `watch` takes the edits. A third of the time it is killed, at any moment, and a new process has what it left behind.
fn run_with_restarts(edits: usize, seed: u64) {
    let (mut editor, mut random) = (editor::Editor::new(seed), fastrand::Rng::with_seed(seed));
    let (warm, fresh) = (Project::new(&[]), Project::new(&[]));
    let write = |files: Vec<(String, Option<Vec<u8>>)>| {
        for (project, (path, bytes)) in
            [&warm, &fresh].into_iter().flat_map(|it| files.iter().map(move |file| (it, file)))
        {
            match bytes {
                Some(bytes) => project.write(path, bytes),
                None => fs::remove_file(project.source().join(path)).unwrap(),
            }
        }
    };
    let read =
        |project: &Project| ["requirements.md", "validation.json"].map(|name| fs::read(project.out().join(name)).ok());
    // Nothing reads what it prints, so that must not fill a pipe.
    let watch = || Running::start_quietly(&mut command("watch", &warm));
    let (mut watching, mut reused) = (None, 0);
    let mut kills = 0;
    (0..10).for_each(|_| drop(editor.edit()));
    write(editor.files());
    for edit in 1..=edits {
        write(editor.edit());
        if random.u8(..3) == 0 {
            std::thread::sleep(Duration::from_millis(random.u64(..150)));
            kills += usize::from(watching.take().is_some());
        }
        let _ = fs::remove_dir_all(fresh.out());
        if fresh.try_extract(&["--workers=1"]).status.code() == Some(2) {
            // No source is left.
            watching = None;
            continue;
        }
        if watching.is_none() && random.bool() {
            warm.try_extract(&[]);
            assert!(read(&warm) == read(&fresh), "after edit {edit} of seed {seed}");
            reused += warm.json("run-metadata.json")["programs"]["reused"].as_u64().unwrap();
        }
        watching.get_or_insert_with(watch);
        let expected = read(&fresh);
        wait_until(&format!("the result of edit {edit} of seed {seed}"), || read(&warm) == expected);
        if edit.is_multiple_of(250) {
            println!("seed {seed}: {edit} edits, {kills} kills, {reused} programs reused");
        }
    }
    assert!(reused > 0, "no new process had anything from an earlier one");
}

#[test]
fn a_process_that_is_killed_between_edits_leaves_nothing_that_changes_a_result() {
    run_with_restarts(12, 23);
}

/// Much of the time goes on waiting, so four estates share the edits. `EDITS` chooses another number.
#[test]
#[ignore = "takes half an hour"]
fn ten_thousand_edits_with_restarts() {
    let edits = std::env::var("EDITS").map_or(EDITS, |count| count.parse().unwrap());
    std::thread::scope(|threads| {
        (23..27).for_each(|seed| _ = threads.spawn(move || run_with_restarts(edits / 4, seed)))
    });
}
