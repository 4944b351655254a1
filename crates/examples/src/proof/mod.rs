//! Proofs that a branch can never be taken.
//!
//! The values of each tested item are parted into classes by the constants that it meets. [`flow`] follows every way
//! through the program, and keeps for each item the classes that it can be in. What is not understood may be anything,
//! so a branch that no way reaches is impossible. It assumes that parameters do not overlap, and that subscripts stay
//! within their tables.

mod compile;
mod effects;
mod flow;
mod variables;

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_exact::ProgramId;
use shallflow_interpret::Module;
use shallflow_interpret::trace::Site;

use crate::branches::ways;
use compile::Plan;
use flow::Findings;

/// The work that all the closer looks at one program may take, in states that are passed on.
const CLOSER_WORK: usize = 60_000;
const MOST_SPLITS: usize = 4;

pub type Proofs = FxHashMap<(Site, u32), String>;

pub struct Prover<'a> {
    module: &'a Module,
    /// For each program, unless it has what no proof can rest on.
    plans: Vec<Option<Plan<'a>>>,
    pub proofs: Proofs,
}

impl<'a> Prover<'a> {
    pub fn new(module: &'a Module) -> Self {
        let plans = (0..module.code().len() as u32).map(|program| Plan::new(module, ProgramId(program))).collect();
        let mut prover = Self { module, plans, proofs: Proofs::default() };
        (0..prover.plans.len()).for_each(|program| _ = prover.look(program, &[], flow::MOST_WORK));
        prover
    }

    /// Looks again at branches that no run took. This time the ways are kept apart by the values of the items that
    /// each branch and the decisions around it test, which shows what excludes each other.
    pub fn look_closer(&mut self, open: &[(Site, u32)]) {
        let (mut done, mut work) = (FxHashSet::default(), CLOSER_WORK);
        for way @ (site, _) in open {
            let Some(plan) = self.plans[site.program()].as_ref().filter(|_| !self.proofs.contains_key(way)) else {
                continue;
            };
            let mut split = plan.variables_around(site.at());
            split.truncate(MOST_SPLITS);
            split.sort_unstable();
            if !split.is_empty() && work > 0 && done.insert((site.program(), split.clone())) {
                work = work.saturating_sub(self.look(site.program(), &split, work.min(CLOSER_WORK / 4)));
            }
        }
    }

    /// Gives the work that it took.
    fn look(&mut self, program: usize, split: &[usize], most_work: usize) -> usize {
        let Some(plan) = &self.plans[program] else { return 0 };
        let Some(findings) = flow::follow(plan, split, most_work) else { return most_work };
        for (at, (_, op)) in plan.code.ops.iter().enumerate() {
            for (outcome, _) in ways(op).into_iter().filter(|(outcome, _)| !findings.is_possible(at, *outcome)) {
                let site = Site::new(self.module.key(), program as u32, at);
                self.proofs.entry((site, outcome)).or_insert_with(|| reason(plan, &findings, at));
            }
        }
        findings.work
    }
}

fn reason(plan: &Plan, findings: &Findings, at: usize) -> String {
    let Some(state) = findings.state_at(at) else {
        let paragraph = plan.code.starts.partition_point(|start| *start <= at).saturating_sub(1);
        return match &plan.program.paragraphs[paragraph].name {
            Some(name) if !findings.is_entered(plan.code.starts[paragraph]) => {
                format!("Control never comes to {name}.")
            }
            _ => "It lies behind a branch that is never taken, or a statement that does not come back.".to_owned(),
        };
    };
    let known: Vec<String> =
        plan.variables_of(at).into_iter().filter_map(|at| plan.variables.all[at].describe(state[at])).take(3).collect();
    match known.is_empty() {
        true if plan.variables_of(at).is_empty() => "It compares values that never change.".to_owned(),
        true => "The decisions before it rule it out.".to_owned(),
        false => format!("Here {}.", known.join("; ")),
    }
}
