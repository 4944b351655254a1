//! What a run shows, and what a run that is a little different might show.

use rustc_hash::FxHashSet;
use shallflow_interpret::code::Op;
use shallflow_interpret::trace::{Decision, FieldId, Node, Site, Test};

use super::comparisons::{Gap, is_ordering};
use crate::case::Feed;
use crate::library::Cast;
use crate::run::Run;
use crate::world::CLOCKS;

/// The lengths that each feed is tried with: none, a few, and more than a screen holds.
const LENGTHS: [u32; 4] = [0, 2, 3, 13];
pub const MOST_MORE_TURNS: u32 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// One outcome of a decision of the program itself.
    Branch,
    /// Another length of a feed, answer, clock or turn, or a run that does not stop. It is tried once.
    Variation,
    /// One outcome of a decision, in one context. It may be a called program's.
    Context,
    /// One answer of a simple condition, which decided.
    Test,
    /// The same, with the values as near as they can be.
    Limit,
    /// What a statement wrote reached an output, or a handler took control.
    Effect,
}

impl Kind {
    /// Those that goals have, the most pressing first.
    pub const ALL: [Self; 6] = [Self::Branch, Self::Variation, Self::Context, Self::Test, Self::Limit, Self::Effect];

    pub fn most_tries(self) -> usize {
        match self {
            Self::Branch => usize::MAX,
            Self::Variation => 1,
            _ => 2,
        }
    }

    /// How many runs a goal may take after so many tries.
    pub fn runs(self, tries: usize) -> usize {
        match (self, tries) {
            (Self::Branch, 0) => 25,
            (Self::Branch, 1) => 250,
            (Self::Branch, _) => 60,
            (Self::Limit, _) => 14,
            _ => 8,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Feature {
    pub key: u64,
    pub kind: Kind,
    /// An example is kept for it.
    pub is_wanted: bool,
    /// The same thing where it has a bearing on the outputs, which makes this one needless.
    pub stronger: Option<u64>,
}

#[derive(Debug, Clone, Copy)]
pub enum Aim {
    Outcome {
        decision: usize,
        outcome: u32,
    },
    /// With `is_near`, the values must also be as near as they can be.
    Test {
        decision: usize,
        test: usize,
        holds: bool,
        is_near: bool,
    },
    Length(Feed, u32),
    Fork {
        fork: usize,
        value: usize,
    },
    Clock(usize),
    /// What the run writes to this item is to reach an output.
    Show(FieldId),
    NextTurn,
    Mend,
}

fn key(kind: u64, site: Site, first: u64, second: u64) -> u64 {
    let mix = |hash: u64, value: u64| {
        let product = (hash ^ value).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        product ^ product >> 29
    };
    mix(mix(mix(kind, site.0), first), second)
}

pub fn branch_key(site: Site, outcome: u32) -> u64 {
    key(1 << 60, site, outcome as u64, 0)
}

fn branch(decision: &Decision, outcome: u32) -> Feature {
    Feature { key: branch_key(decision.site, outcome), kind: Kind::Branch, is_wanted: true, stronger: None }
}

fn context(decision: &Decision, outcome: u32) -> Feature {
    let key = key(2 << 60, decision.site, outcome as u64, decision.context as u64);
    Feature { key, kind: Kind::Context, is_wanted: false, stronger: None }
}

fn test(decision: &Decision, test: &Test, holds: bool, kind: Kind, is_shown: bool) -> Feature {
    let with = |is_shown: bool| {
        key((3 + kind as u64) << 56, decision.site, test.part as u64, 2 * holds as u64 + is_shown as u64)
    };
    Feature { key: with(is_shown), kind, is_wanted: true, stronger: if is_shown { None } else { Some(with(true)) } }
}

fn written(node: &Node) -> Feature {
    let key = key(9 << 56, node.site, node.field.map_or(0, |field| field.1.0 as u64), 0);
    Feature { key, kind: Kind::Effect, is_wanted: true, stronger: None }
}

/// The nodes whose values flow into an output, and the decisions that let them run.
pub struct Shown {
    pub nodes: Vec<bool>,
    pub decisions: Vec<bool>,
}

impl Shown {
    pub fn of(run: &Run) -> Self {
        let (nodes, mut decisions) = (run.shown_nodes(), vec![false; run.trace.decisions.len()]);
        for (node, is_shown) in run.trace.nodes.iter().zip(&nodes) {
            let mut guard = if *is_shown { node.guard } else { None };
            while let Some(index) = guard.filter(|index| !decisions[*index]) {
                (decisions[index], guard) = (true, run.trace.decisions[index].guard);
            }
        }
        Self { nodes, decisions }
    }
}

pub fn features(cast: &Cast, run: &Run, shown: &Shown) -> Vec<Feature> {
    let (trace, main, mut found) = (&run.trace, cast.main.key(), Vec::new());
    for (decision, is_shown) in trace.decisions.iter().zip(&shown.decisions) {
        let is_own = decision.site.module() == main;
        found.push(context(decision, decision.outcome));
        if !is_own {
            continue;
        }
        found.push(branch(decision, decision.outcome));
        for one in trace.tests[decision.tests.clone()].iter().filter(|one| one.is_decisive) {
            found.push(test(decision, one, one.holds, Kind::Test, *is_shown));
            if is_ordering(one) && Gap::of(cast, run, one).is_some_and(|gap| gap.is_near(one.holds)) {
                found.push(test(decision, one, one.holds, Kind::Limit, *is_shown));
            }
        }
    }
    let effect = |key| Feature { key, kind: Kind::Effect, is_wanted: true, stronger: None };
    for (node, is_shown) in trace.nodes.iter().zip(&shown.nodes) {
        if *is_shown && node.site.module() == main {
            found.push(written(node));
        }
    }
    for ask in run.log.asks.iter().filter(|ask| ask.site.module() == main) {
        found.push(effect(key(10 << 56, ask.site, ask.jump.map_or(0, |label| label as u64 + 1), 0)));
    }
    found
}

/// Those that have not been `seen`.
pub fn goals(
    cast: &Cast,
    run: &Run,
    shown: &Shown,
    seen: &FxHashSet<u64>,
    impossible: &FxHashSet<(Site, u32)>,
) -> Vec<(Feature, Aim)> {
    let (trace, main, mut offered) = (&run.trace, cast.main.key(), FxHashSet::default());
    let mut goals = Vec::new();
    let mut add = |feature: Feature, aim: Aim| {
        let is_met = seen.contains(&feature.key) || feature.stronger.is_some_and(|key| seen.contains(&key));
        if !is_met && offered.insert(feature.key) {
            goals.push((feature, aim));
        }
    };
    for (index, decision) in trace.decisions.iter().enumerate() {
        let (is_own, site) = (decision.site.module() == main, decision.site);
        let last = match &cast.module(site.module()).code()[site.program()].ops[site.at()].1 {
            Op::GoToDepending { targets, .. } => targets.len() as u32,
            _ => 1,
        };
        let others = (0..=last).filter(|other| *other != decision.outcome && !impossible.contains(&(site, *other)));
        let mut can_differ = false;
        for outcome in others {
            let aim = Aim::Outcome { decision: index, outcome };
            if is_own {
                add(branch(decision, outcome), aim);
            }
            add(context(decision, outcome), aim);
            can_differ = true;
        }
        for at in decision.tests.clone().filter(|at| is_own && can_differ && trace.tests[*at].is_decisive) {
            let (one, is_shown) = (&trace.tests[at], shown.decisions[index]);
            let aim = |holds, is_near| Aim::Test { decision: index, test: at, holds, is_near };
            add(test(decision, one, !one.holds, Kind::Test, is_shown), aim(!one.holds, false));
            if is_ordering(one) && Gap::of(cast, run, one).is_some() {
                [true, false]
                    .into_iter()
                    .for_each(|holds| add(test(decision, one, holds, Kind::Limit, is_shown), aim(holds, true)));
            }
        }
    }
    // What this run does without a bearing on its outputs may have one in another.
    let mut hidden = vec![None; trace.decisions.len()];
    for (node, is_shown) in trace.nodes.iter().zip(&shown.nodes).filter(|_| run.is_clean()) {
        let Some(field) = node.field.filter(|_| !is_shown && node.site.module() == main) else { continue };
        add(written(node), Aim::Show(field));
        let mut guard = node.guard;
        while let Some(index) = guard.filter(|index| hidden[*index].is_none()) {
            (hidden[index], guard) = (Some(field), trace.decisions[index].guard);
        }
    }
    for (index, decision) in trace.decisions.iter().enumerate().filter(|(_, one)| one.site.module() == main) {
        let Some(field) = hidden[index].filter(|_| !shown.decisions[index]) else { continue };
        for one in trace.tests[decision.tests.clone()].iter().filter(|one| one.is_decisive) {
            let is_near = is_ordering(one) && Gap::of(cast, run, one).is_some_and(|gap| gap.is_near(one.holds));
            let wanted = test(decision, one, one.holds, if is_near { Kind::Limit } else { Kind::Test }, true);
            add(
                Feature { key: wanted.key ^ 1, kind: Kind::Effect, is_wanted: false, stronger: Some(wanted.key) },
                Aim::Show(field),
            );
        }
    }
    let mut vary = |site: Site, first: u64, second: u64, aim: Aim| {
        add(
            Feature {
                key: key(11 << 56, site, first, second),
                kind: Kind::Variation,
                is_wanted: false,
                stronger: None,
            },
            aim,
        )
    };
    // The decision before a statement stands for the way by which the run came to it.
    let way_to = |site: Site| {
        let before = run.log.asks.iter().find(|ask| ask.site == site).and_then(|ask| ask.decisions.checked_sub(1));
        before.map_or(0, |before| trace.decisions[before].context as u64)
    };
    for &(feed, site) in &run.log.feeds {
        LENGTHS
            .into_iter()
            .for_each(|length| vary(site, feed ^ way_to(site), length as u64, Aim::Length(feed, length)));
    }
    for (index, fork) in run.log.forks.iter().enumerate() {
        for (value, bytes) in fork.values.iter().enumerate() {
            vary(fork.site, xxhash_rust::xxh3::xxh3_64(bytes), fork.offset as u64, Aim::Fork { fork: index, value });
        }
    }
    if run.log.uses_clock {
        (1..CLOCKS.len()).for_each(|clock| vary(Site(0), 0, clock as u64, Aim::Clock(clock)));
    }
    let starts_cold = !run.log.givens.iter().any(|given| given.ask == 0 && given.slot.source.operand > 0);
    if run.log.can_go_on && starts_cold && run.case.more_turns < MOST_MORE_TURNS {
        vary(Site(0), 1, run.case.more_turns as u64, Aim::NextTurn);
    }
    if let Some(last) = trace.decisions.last().filter(|_| !run.is_clean()) {
        vary(last.site, 2 + last.outcome as u64, run.case.key(), Aim::Mend);
    } else if !run.is_clean() {
        vary(Site(0), 2, run.case.key(), Aim::Mend);
    }
    goals
}
