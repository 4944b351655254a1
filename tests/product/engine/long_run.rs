//! Ten thousand random edits to one warm engine, each compared with a fresh run. Run it with `--release`.

#[path = "../../../crates/engine/src/tests/editor.rs"]
mod editor;

use shallflow::{Engine, Options};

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
