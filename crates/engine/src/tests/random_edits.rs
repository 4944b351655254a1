//! After every edit, a warm engine's artifacts are those of a fresh run.

use std::ops::ControlFlow;
use std::sync::Mutex;

use shallflow_boundary::{Question, Rules, Verdict};
use shallflow_dataflows::hash64;
use shallflow_settings::Settings;

use super::Bench;
use super::editor::Editor;
use super::model::Model;
use crate::Plugs;

/// `rules` behind a boundary that shuffles its answers, or a model that declines, errs and embeds.
fn plugs(is_model: bool, seed: u64) -> Plugs {
    let random = Mutex::new(fastrand::Rng::with_seed(seed));
    if !is_model {
        return Model { name: Rules::NAME, random, ..Model::default() }.plugs();
    }
    let verdict = |question: &Question| match question {
        Question::Entailment { statement, .. } if hash64(statement).is_multiple_of(7) => Verdict::NotSupported,
        Question::Contradiction(one, other) if (hash64(one) ^ hash64(other)).is_multiple_of(2) => Verdict::Contradicted,
        _ => Verdict::Entailed,
    };
    let model = Model {
        reword: |bundle, claims| (!hash64(&bundle.nodes[0].code).is_multiple_of(11)).then_some(claims),
        verdict,
        random,
        ..Model::default()
    };
    model.plugs_with_embedder()
}

fn run(seed: u64, edits: usize, workers: usize, is_model: bool) {
    let settings = |workers| Settings::with(&[&format!("workers={workers}"), "max_uoa_tokens=200"]).unwrap();
    let (mut editor, mut random, alone) = (Editor::new(seed), fastrand::Rng::with_seed(seed), settings(1));
    let mut warm = Bench::with(settings(workers), plugs(is_model, seed));
    for edit in 1..=edits {
        // Some edits arrive while the requests of another are still open.
        if random.u8(..4) == 0 {
            warm.feed(editor.edit());
            let mut patience = 0..random.u8(..12);
            let _ = warm
                .session
                .settle(&mut |_| patience.next().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(())))
                .unwrap();
        }
        warm.apply(editor.edit());
        let mut fresh = Bench::with(alone.clone(), plugs(is_model, random.u64(..)));
        fresh.apply(editor.files());
        for (warm, fresh) in warm.artifacts().iter().zip(fresh.artifacts()) {
            let difference = warm.lines().zip(fresh.lines()).find(|(warm, fresh)| warm != fresh);
            assert!(*warm == fresh, "seed {seed}, edit {edit}: {difference:#?}");
        }
    }
}

#[test]
fn stages_that_overlap_ask_for_no_more_than_stages_in_turn() {
    for seed in 0..10 {
        let mut editor = Editor::new(seed);
        (0..10).for_each(|_| drop(editor.edit()));
        let [in_turn, some, all] = [0, 4, usize::MAX].map(|slots| {
            let mut bench = Bench::new(&["max_uoa_tokens=200"], Plugs { slots, ..plugs(true, seed) });
            (bench.apply(editor.files()), bench.artifacts())
        });
        assert_eq!((some.0, all.0), (in_turn.0, in_turn.0), "seed {seed}");
        assert!(some == in_turn && all == in_turn, "seed {seed}");
    }
}

#[test]
fn a_warm_engine_equals_a_fresh_run_with_rules() {
    run(1, 25, 1, false);
    run(2, 25, 3, false);
}

#[test]
fn a_warm_engine_equals_a_fresh_run_with_a_model() {
    run(3, 25, 1, true);
    run(4, 25, 3, true);
}
