//! The examples of one program.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use shallflow_artifacts::examples::{Branches, Example, ProgramExamples, Reach, Unreached};

use crate::branches::branches;
use crate::case::Case;
use crate::library::Cast;
use crate::proof::Prover;
use crate::run::Run;
use crate::search::Search;
use crate::tell::{self, Footprint};
use crate::world::Usual;

/// A program has the steps of so many branches more than it has, for those of the programs that it calls.
const SPARE_BRANCHES: u64 = 30;
const MOST_STEPS_OF_A_RUN: u64 = 2_000_000;

/// What does not depend on the requirements.
#[derive(Clone, Serialize, Deserialize)]
pub struct Found {
    pub program: ProgramExamples,
    /// One for each example.
    pub footprints: Vec<Footprint>,
    pub runs: usize,
}

/// With the case of each example. `other` is the same program in the other dialect.
pub fn find(cast: &Cast, other: Option<&Cast>, steps_per_branch: u64) -> (Found, Vec<Case>) {
    let (unit, all, usual, other_usual) = (cast.main.unit(), branches(&cast.main), Usual::default(), Usual::default());
    let mut prover = Prover::new(&cast.main);
    let impossible: FxHashSet<_> = prover.proofs.keys().copied().collect();
    let possible = all.iter().map(|branch| (branch.site, branch.outcome)).filter(|way| !impossible.contains(way));
    let steps = steps_per_branch.saturating_mul(all.len() as u64 + SPARE_BRANCHES);
    let mut search = Search::new(cast, &usual, possible, &impossible, steps);
    let cases = search.find();
    let (runs, obstacle) = (search.runs, search.obstacle.take());
    drop(search);
    let (mut examples, mut footprints, mut taken) = (Vec::<Example>::new(), Vec::new(), FxHashSet::default());
    for case in &cases {
        let run = Run::new(cast, &usual, case.clone(), MOST_STEPS_OF_A_RUN, true);
        let mut example = tell::example(cast, &run);
        let inputs = serde_json::to_vec(&(&example.given, &example.answers, &example.arguments)).unwrap_or_default();
        example.id = format!("{}-ex-{:08x}", cast.name(), xxhash_rust::xxh3::xxh3_64(&inputs) as u32).into();
        if examples.iter().any(|earlier| earlier.id == example.id) {
            continue;
        }
        example.remarks.extend(other.and_then(|other| tell::difference(cast, &run, &example, (other, &other_usual))));
        taken.extend(run.trace.decisions.iter().map(|decision| (decision.site, decision.outcome)));
        footprints.push(Footprint::of(cast, &run));
        examples.push(example);
    }
    let mattering: FxHashSet<String> =
        examples.iter().flat_map(|example| &example.given.0).map(|(name, _)| name.clone()).collect();
    examples.iter_mut().for_each(|example| example.others.0.retain(|(name, _)| mattering.contains(name)));
    let ways = all.iter().map(|branch| (branch.site, branch.outcome));
    prover.look_closer(&ways.filter(|way| !taken.contains(way)).collect::<Vec<_>>());
    let proofs = prover.proofs;
    debug_assert!(
        proofs.keys().all(|way| !taken.contains(way)),
        "{}: a run took a branch that was proved impossible",
        cast.name()
    );
    let mut unreached = Vec::new();
    for branch in all.iter().filter(|branch| !taken.contains(&(branch.site, branch.outcome))) {
        let ((file_path, line), reason) =
            (unit.position(branch.span), proofs.get(&(branch.site, branch.outcome)).cloned());
        let status = if reason.is_some() { Reach::Infeasible } else { Reach::NotFound };
        unreached.push(Unreached { file_path, line, branch: branch.words.clone(), status, reason });
    }
    let infeasible = unreached.iter().filter(|branch| branch.status == Reach::Infeasible).count();
    let program = ProgramExamples {
        program: unit.programs[0].name.clone(),
        file_path: shallflow_model::given_path(&unit.paths[0]),
        sources: Vec::new(),
        branches: Branches { total: all.len(), covered: all.len() - unreached.len(), infeasible },
        obstacle: obstacle.filter(|_| unreached.len() > infeasible || examples.is_empty()),
        unreached,
        examples,
    };
    (Found { program, footprints, runs }, cases)
}
