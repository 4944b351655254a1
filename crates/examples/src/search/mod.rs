//! The search for cases.
//!
//! Every run that shows something new is kept, and each test in it that has not yet been seen to go the other way
//! becomes a goal. [`steer`] works towards a goal from what the trace says that the test compared. Random changes
//! follow, for as long as they find anything.

mod cells;
mod comparisons;
mod features;
mod flags;
mod layouts;
mod mutate;
mod numbers;
mod select;
mod steer;
mod values;

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_interpret::StopKind;
use shallflow_interpret::trace::{FieldId, Site};

use crate::case::Case;
use crate::library::Cast;
use crate::run::Run;
use crate::world::Usual;
use features::{Aim, Feature, Kind};

/// A first run may take so many steps, and a later one [`STEPS_ABOVE_USUAL`] times the longest that ended.
const FIRST_STEPS: u64 = 2_000_000;
const FEWEST_STEPS: u64 = 12_000;
const STEPS_ABOVE_USUAL: u64 = 4;
/// What setting a run up costs, as steps.
const OVERHEAD: u64 = 150;
/// The steps of a run beyond these count for less, so that a long program still gets some runs for each branch.
const LONG_RUN: u64 = 1500;
/// So many of the last runs are remembered, and not made again.
const RECENT_RUNS: usize = 64;
/// A goal is tried from so many runs at most.
const MOST_STARTS: usize = 12;
const MOST_MODELS: usize = 2;

/// A run that was kept, with what it shows.
struct Entry {
    run: Rc<Run>,
    features: Vec<Feature>,
}

/// Something that no run has shown yet, and where to start from.
struct Goal {
    feature: Feature,
    tries: usize,
    offers: usize,
    /// The most tests that its decision has been seen to make.
    furthest: usize,
    starts: VecDeque<(Rc<Run>, Aim)>,
}

pub struct Search<'a> {
    cast: &'a Cast<'a>,
    usual: &'a Usual,
    /// The outcomes that are proved impossible, and those of the program's own branches that are not.
    impossible: &'a FxHashSet<(Site, u32)>,
    unreached: FxHashSet<u64>,
    steps_left: u64,
    longest: Option<u64>,
    pub runs: usize,
    /// Why runs could not be used, if that was ever so.
    pub obstacle: Option<String>,
    entries: Vec<Entry>,
    /// By runs that ended, and by those that stopped.
    seen: FxHashSet<u64>,
    seen_stopping: FxHashSet<u64>,
    goals: Vec<Goal>,
    goal_of: FxHashMap<u64, usize>,
    recent: VecDeque<(u64, Rc<Run>)>,
    setters: flags::Setters,
    dictionary: values::Dictionary,
    /// By item, the plainest runs in which what was written to it reached an output.
    showing: FxHashMap<FieldId, Vec<Rc<Run>>>,
    pursuit: steer::Pursuit,
    fitting: layouts::Fitting,
    random: fastrand::Rng,
}

impl<'a> Search<'a> {
    pub fn new(
        cast: &'a Cast<'a>,
        usual: &'a Usual,
        possible: impl Iterator<Item = (Site, u32)>,
        impossible: &'a FxHashSet<(Site, u32)>,
        steps: u64,
    ) -> Self {
        Self {
            cast,
            usual,
            impossible,
            unreached: possible.map(|(site, outcome)| features::branch_key(site, outcome)).collect(),
            steps_left: steps,
            longest: None,
            runs: 0,
            obstacle: None,
            entries: Vec::new(),
            seen: FxHashSet::default(),
            seen_stopping: FxHashSet::default(),
            goals: Vec::new(),
            goal_of: FxHashMap::default(),
            recent: VecDeque::new(),
            setters: Default::default(),
            dictionary: Default::default(),
            showing: FxHashMap::default(),
            pursuit: Default::default(),
            fitting: Default::default(),
            random: fastrand::Rng::with_seed(1),
        }
    }

    /// A small set of cases that shows all that was found.
    pub fn find(&mut self) -> Vec<Case> {
        self.execute(Case::default());
        let mut idle = 0;
        for round in 0.. {
            let unreached = self.unreached.len();
            self.pursue_goals(round);
            if round > 0 {
                self.mutate(30 + 2 * self.unreached.len().min(40));
            }
            idle = if self.unreached.len() < unreached { 0 } else { idle + 1 };
            if self.steps_left == 0 || round > 0 && self.unreached.is_empty() || idle > 4 {
                break;
            }
        }
        self.pursue_goals(1);
        self.selection()
    }

    /// Tries each goal once more, if it has been tried `round` times at most. The more pressing kinds come first.
    fn pursue_goals(&mut self, round: usize) {
        let mut next = [0; Kind::ALL.len()];
        while self.steps_left > 0 {
            let is_open = |goal: &Goal, kind: Kind| {
                goal.feature.kind == kind
                    && goal.tries <= round
                    && goal.tries < kind.most_tries()
                    && !goal.starts.is_empty()
                    && !self.seen.contains(&goal.feature.key)
                    && !goal.feature.stronger.is_some_and(|key| self.seen.contains(&key))
            };
            let found = Kind::ALL.iter().zip(&mut next).find_map(|(kind, next)| {
                *next += self.goals[*next..].iter().take_while(|goal| !is_open(goal, *kind)).count();
                (*next < self.goals.len()).then_some(*next)
            });
            let Some(goal) = found.map(|index| &mut self.goals[index]) else { break };
            let (Some((run, aim)), feature, tries) = (goal.starts.pop_front(), goal.feature, goal.tries) else { break };
            goal.tries = round + 1;
            self.pursuit = steer::Pursuit::with_runs(feature.kind.runs(tries));
            if let Some(run) = self.pursue(&run, aim).filter(|_| feature.kind != Kind::Branch) {
                self.keep(&run, Some(feature));
            }
        }
    }

    fn execute(&mut self, mut case: Case) -> Rc<Run> {
        let key = case.key();
        if let Some((_, run)) = self.recent.iter().find(|(known, _)| *known == key) {
            return run.clone();
        }
        let limit =
            self.longest.map_or(FIRST_STEPS, |steps| (STEPS_ABOVE_USUAL * steps).clamp(FEWEST_STEPS, FIRST_STEPS));
        let mut fits = 0;
        let run = loop {
            let run = Run::new(self.cast, self.usual, case, limit, false);
            self.runs += 1;
            // A run without end says nothing of what the others need.
            let is_endless = run.stop.as_ref().is_some_and(|stop| stop.kind == StopKind::Limit);
            self.longest = self.longest.max(Some(if is_endless { 0 } else { run.steps }));
            let charged =
                if is_endless { run.steps } else { run.steps.min(LONG_RUN) + run.steps.saturating_sub(LONG_RUN) / 6 };
            self.steps_left = self.steps_left.saturating_sub(charged.min(self.steps_left / 8 + 1000) + OVERHEAD);
            match self.fitting.better(self.cast, &run).filter(|_| fits < layouts::MOST_FITS) {
                Some(better) => (case, fits) = (better, fits + 1),
                None => break Rc::new(run),
            }
        };
        if self.recent.len() == RECENT_RUNS {
            self.recent.pop_back();
        }
        self.recent.push_front((key, run.clone()));
        if let Some(stop) = run.stop.as_ref().filter(|_| !run.is_usable()) {
            self.obstacle.get_or_insert_with(|| stop.to_string());
        }
        self.keep(&run, None);
        run
    }

    /// Keeps a run if it shows something new. It is taken to show `credited` too.
    fn keep(&mut self, run: &Rc<Run>, credited: Option<Feature>) {
        if let Some(feature) = credited.filter(|feature| run.is_clean() && self.seen.insert(feature.key)) {
            if let Some(entry) = self.entries.iter_mut().rev().find(|entry| Rc::ptr_eq(&entry.run, run)) {
                return entry.features.push(feature);
            }
            self.seen.remove(&feature.key);
        } else if credited.is_some() {
            return;
        }
        let shown = features::Shown::of(run);
        let mut features = features::features(self.cast, run, &shown);
        features.extend(credited);
        let mut is_new = self.entries.is_empty();
        for feature in &features {
            if run.is_clean() {
                is_new |= self.seen.insert(feature.key);
            } else if feature.kind <= Kind::Context && !self.seen.contains(&feature.key) {
                is_new |= self.seen_stopping.insert(feature.key);
            }
        }
        if !is_new {
            return;
        }
        if run.is_clean() {
            features
                .iter()
                .filter(|feature| feature.kind == Kind::Branch)
                .for_each(|one| _ = self.unreached.remove(&one.key));
        }
        self.setters.learn(self.cast, run);
        self.dictionary.learn(self.cast, run);
        let nodes = run.trace.nodes.iter().zip(&shown.nodes).filter(|(_, is_shown)| **is_shown && run.is_clean());
        for field in nodes.filter_map(|(node, _)| node.field) {
            let models = self.showing.entry(field).or_default();
            if models.len() < MOST_MODELS && !models.last().is_some_and(|last| Rc::ptr_eq(last, run)) {
                models.push(run.clone());
            }
        }
        for (feature, aim) in features::goals(self.cast, run, &shown, &self.seen, self.impossible) {
            self.offer(feature, run, aim);
        }
        self.entries.push(Entry { run: run.clone(), features });
    }

    /// A goal starts from the run that got furthest in its condition, and then from a sample of the others.
    fn offer(&mut self, feature: Feature, run: &Rc<Run>, aim: Aim) {
        let index = *self.goal_of.entry(feature.key).or_insert(self.goals.len());
        if index == self.goals.len() {
            self.goals.push(Goal { feature, tries: 0, offers: 0, furthest: 0, starts: VecDeque::new() });
        }
        let goal = &mut self.goals[index];
        goal.offers += 1;
        let place = self.random.usize(..goal.offers);
        let tests = if let Aim::Outcome { decision, .. } = aim { run.trace.decisions[decision].tests.len() } else { 0 };
        if tests > goal.furthest && run.is_clean() {
            goal.furthest = tests;
            goal.starts.push_front((run.clone(), aim));
            goal.starts.truncate(MOST_STARTS);
        } else if goal.starts.len() < MOST_STARTS {
            let place = if run.is_clean() { place.max(1).min(goal.starts.len()) } else { goal.starts.len() };
            goal.starts.insert(place, (run.clone(), aim));
        } else if let Some(start) = goal.starts.get_mut(place).filter(|_| place > 0 && run.is_clean()) {
            *start = (run.clone(), aim);
        }
    }
}
