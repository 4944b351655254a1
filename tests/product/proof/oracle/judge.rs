//! Compares what the requirements predict with what the compiled program did.

use std::cell::Cell;

use serde_json::{Value, json};

use super::clauses::{Context, Outcome, Truth};
use super::compiler::Run;
use super::program::{Program, Role};

/// A prediction is one marker in one run.
#[derive(Debug, Default)]
pub struct Tally {
    pub programs: u64,
    pub markers: u64,
    pub predictions: u64,
    pub printed: u64,
    /// The answer hung on a test that never ran, or ran with both results.
    pub undecided: u64,
    /// The condition held a summary, which was read from the trace.
    pub summarised: u64,
}

#[derive(Clone)]
pub struct Case {
    pub program: Program,
    pub runs: Vec<Run>,
    pub leaves: Vec<Value>,
}

/// A leaf that prints a marker.
struct Claim<'a> {
    leaf: &'a Value,
    condition: Value,
}

impl<'a> Claim<'a> {
    fn new(leaf: &'a Value) -> Self {
        let logic = &leaf["logic"];
        let parts: Vec<_> = logic["given"].as_array().into_iter().flatten().chain(logic.get("when")).collect();
        Self { leaf, condition: json!({ "all": parts }) }
    }
}

impl Case {
    pub fn new(program: Program, runs: Vec<Run>, leaves: &[Value]) -> Self {
        let file = format!("{}.cbl", program.name);
        let leaves = leaves.iter().filter(|leaf| leaf["file_path"] == file && leaf["class"] == "business");
        Self { program, runs, leaves: leaves.cloned().collect() }
    }

    /// Describes the first disagreement, if there is one.
    pub fn judge(&self, tally: &mut Tally) -> Outcome<()> {
        tally.programs += 1;
        for line in &self.program.lines {
            let Role::Marker(marker) = &line.role else { continue };
            tally.markers += 1;
            let prints_it = |leaf: &&Value| {
                let mut effects = leaf["logic"]["then"].as_array().into_iter().flatten();
                effects.any(|effect| effect["value"]["text"] == marker.as_str())
            };
            let claims: Vec<_> = self.leaves.iter().filter(prints_it).map(Claim::new).collect();
            for run in &self.runs {
                self.predict(marker, &claims, run, tally)
                    .map_err(|fault| self.describe(marker, &claims, run, &fault))?;
            }
        }
        Ok(())
    }

    fn predict(&self, marker: &str, claims: &[Claim], run: &Run, tally: &mut Tally) -> Outcome<()> {
        let prints: Vec<usize> = run.printed.iter().filter(|print| print.0 == marker).map(|print| print.1).collect();
        let mut context =
            Context { program: &self.program, run, horizon: run.steps.len(), summarised: Cell::new(false) };
        let mut truth = Truth::False;
        if prints.is_empty() {
            truth = any_claim(claims, |claim| context.truth(&claim.condition, None))?;
            if truth == Truth::True {
                return Err("is predicted, but was not printed".into());
            }
        }
        for &print in &prints {
            context.horizon = print;
            truth = any_claim(claims, |claim| context.truth(&claim.condition, None))?;
            if truth == Truth::False {
                return Err("was printed, but is not predicted".into());
            }
            let still = |claim: &Claim| context.truth(&claim.condition, Some(self.decision_step(claim, run, print)));
            if any_claim(claims, still)? == Truth::False {
                return Err("was printed when a clause that is not `earlier` no longer held".into());
            }
        }
        tally.predictions += 1;
        tally.printed += u64::from(!prints.is_empty());
        tally.undecided += u64::from(truth == Truth::Open);
        tally.summarised += u64::from(context.summarised.get());
        Ok(())
    }

    /// The step at which the rule's own lines were entered, on the way to `print`.
    fn decision_step(&self, claim: &Claim, run: &Run, print: usize) -> usize {
        let first = claim.leaf["evidence"][0]["start_line"].as_u64().unwrap() as usize;
        let heading = (1..=first).rfind(|&line| matches!(self.program.role(line), Role::Heading(_))).unwrap_or(1);
        (0..=print).rfind(|&step| (heading..=first).contains(&run.steps[step].line)).unwrap_or(print)
    }

    fn describe(&self, marker: &str, claims: &[Claim], run: &Run, fault: &str) -> String {
        let path: Vec<_> = run.steps.iter().map(|step| step.line).collect();
        let mut text = format!("{} {marker} {fault}\ninput {} took lines {path:?}", self.program.name, run.input);
        for Claim { leaf, .. } in claims {
            text += &format!("\ngiven {}\n{}", leaf["preconditions"], leaf["statement"]);
        }
        text
    }
}

fn any_claim(claims: &[Claim], truth: impl Fn(&Claim) -> Outcome<Truth>) -> Outcome<Truth> {
    claims.iter().try_fold(Truth::False, |best, claim| Ok(best.max(truth(claim)?)))
}
