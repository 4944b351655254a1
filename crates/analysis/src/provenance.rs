//! Which statements each rule was derived from, so that it can be held against a run of them.

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_model::{Action, Cond, Rule, StorageSet};

use super::conditions::MAX_FORKS;
use super::draft::Weight;
use super::guard::Guard;
use super::ir::{Range, Source};
use super::ranges::Analysis;

#[derive(Default)]
pub struct Provenance {
    /// For each routine, one for each of its rules.
    pub traces: Vec<Vec<Trace>>,
    /// Each test with values followed into it, and the statement that makes it.
    pub tests: Vec<(Cond, Option<Source>)>,
    /// For each routine, all that it and those that it performs may change.
    pub writes: Vec<StorageSet>,
    pub callees: FxHashMap<Range, Callee>,
    /// The statements that end the program after a technical fault. No later rule has their absence as a condition.
    pub excused: FxHashSet<Source>,
    /// The ids of the fields whose assigned values some rule rests on.
    pub followed: FxHashSet<u32>,
}

pub struct Trace {
    /// Where the rule's conditions are said to hold.
    pub start: Source,
    /// One for each action.
    pub actions: Vec<Source>,
    /// Those on the way to it, oldest first, as indexes in [`Provenance::tests`].
    pub tests: Vec<u32>,
}

/// What the rules of its callers assume of a range.
pub struct Callee {
    pub writes: StorageSet,
    pub returns: bool,
    /// Its actions stand in their rules.
    pub is_told_in_place: bool,
    /// Their rules rest on what it does, and not only on what it may change.
    pub is_seen_into: bool,
}

/// What a draft is made of, with the steps that it may yet lose.
#[derive(Debug, Clone, Default)]
pub struct Log {
    pub steps: Vec<(Action, Source)>,
    pub guards: Vec<Guard>,
}

impl Log {
    pub fn trace(&self, rule: &Rule, analysis: &Analysis) -> Trace {
        let (start, mut steps) = (self.steps.first().map_or(0, |(_, source)| *source), self.steps.iter());
        let source = |action| steps.find(|(step, _)| step == action).map_or(start, |(_, source)| *source);
        let supports = self.guards.iter().filter_map(|guard| analysis.conditions.guards.support(*guard, 2 * MAX_FORKS));
        let mut tests: Vec<u32> = supports.flatten().collect();
        shallflow_model::tidy(&mut tests);
        Trace { start, actions: rule.actions.iter().map(source).collect(), tests }
    }
}

impl Provenance {
    /// All but the traces.
    pub(crate) fn new(analysis: &Analysis) -> Self {
        let followed = &analysis.followed | &analysis.replaced;
        let callees = analysis.summaries.iter().map(|(range, summary)| {
            let is_told_in_place =
                summary.inline_steps.iter().any(|(_, weight)| matches!(weight, Weight::IfSelected(_)));
            let is_seen_into = is_told_in_place || summary.flags.iter().any(|flag| followed.contains(&flag.field.id));
            (
                *range,
                Callee { writes: summary.writes.clone(), returns: summary.returns, is_told_in_place, is_seen_into },
            )
        });
        let writes = analysis.walked.iter().map(|walked| walked.as_ref().map(|walked| walked.writes.clone()));
        Self {
            traces: Vec::new(),
            tests: analysis.conditions.tests.iter().map(|test| (test.condition.clone(), test.source)).collect(),
            writes: writes.map(Option::unwrap_or_default).collect(),
            callees: callees.collect(),
            excused: analysis.excused.clone(),
            followed,
        }
    }
}
