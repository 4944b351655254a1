//! Gate 2: holds each COBOL rule against the interpreter's run of its own paragraph, on boundary and seeded values.
//!
//! Invariant: a rule counts as run only if its condition was met and something that it does was compared. The result
//! is a pure function of the program and its rules.

mod formula;
mod inputs;
mod made;
mod paragraph;
mod plan;
mod program;
mod status;
mod steer;
mod tally;
mod tree;
mod trial;
mod world;

use shallflow_cobol::Derivation;
use shallflow_interpret::{Limits, Probe};
use shallflow_model::{Check, Rule, Unrun};

use paragraph::Paragraph;
use plan::Bench;
use program::Program;
pub use tally::Finding;
pub use tree::Unknown;
use world::Script;

const LIMITS: Limits = Limits { steps: 50_000, memory: 256 << 20, depth: 16, output: u64::MAX };

/// For each routine, how each of its rules fares.
pub fn check(derivation: &Derivation) -> Vec<Vec<Check>> {
    let checks = |findings: Vec<Finding>| findings.into_iter().map(|finding| finding.check).collect();
    examine(derivation).into_iter().map(checks).collect()
}

/// As [`check`], with what was compared.
pub fn examine(derivation: &Derivation) -> Vec<Vec<Finding>> {
    let routines = 0..derivation.procedures.len();
    if derivation.procedures.iter().all(|procedure| procedure.code.rules.is_empty()) {
        return routines.map(|_| Vec::new()).collect();
    }
    let examine = |bench: &mut Bench| {
        routines.map(|routine| bench.examine(&Paragraph::new(bench.program, routine, None), None)).collect()
    };
    on_bench(derivation, examine).unwrap_or_else(|unrun| {
        let unrun = Finding::without_trial(unrun);
        derivation.procedures.iter().map(|procedure| vec![unrun.clone(); procedure.code.rules.len()]).collect()
    })
}

/// A rule that claims something else than the one at this place, with as many tests and actions.
pub struct Variant {
    pub routine: usize,
    pub index: usize,
    pub rule: Rule,
}

/// How each would fare if it had been derived in the place of the true rule.
pub fn check_variants(derivation: &Derivation, variants: &[Variant]) -> Vec<Check> {
    let check = |bench: &mut Bench| {
        let check = |variant: &Variant| {
            let paragraph = Paragraph::new(bench.program, variant.routine, Some(variant));
            bench.examine(&paragraph, Some(variant.index)).swap_remove(variant.index).check
        };
        variants.iter().map(check).collect()
    };
    on_bench(derivation, check).unwrap_or_else(|unrun| vec![Check::Read(unrun); variants.len()])
}

/// Runs a program's first routine once, on the values that it gives itself. Gives what it displays, and how its rules fare.
pub fn replay(derivation: &Derivation) -> Result<(Vec<u8>, Vec<Finding>), Unrun> {
    on_bench(derivation, |bench| bench.replay(&Paragraph::new(bench.program, 0, None)))
}

fn on_bench<T>(derivation: &Derivation, work: impl FnOnce(&mut Bench) -> T) -> Result<T, Unrun> {
    let script = Script::default();
    let worked = Probe::with(derivation.unit.clone(), derivation.program, &mut &script, LIMITS, |probe| {
        let program = Program::new(derivation, probe.addresses());
        work(&mut Bench { program: &program, script: &script, probe })
    });
    worked.map_err(|stop| Unrun::Stopped(stop.message.into()))
}
