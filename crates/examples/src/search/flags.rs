//! Turns a test of what the program set itself: a flag, a code or a count.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_interpret::trace::{Decision, Site};

use super::Search;
use super::cells::{Origins, field_of};
use super::comparisons::{Gap, ONE, answer_with};
use super::steer::Target;
use crate::library::{Cast, Field};
use crate::run::{Key, Run};

const LONGEST_FEED: u32 = 120;

/// By the name of an item, a run and a node for each statement that was seen to set it.
#[derive(Default)]
pub struct Setters {
    known: FxHashSet<(Site, u32)>,
    by_name: FxHashMap<String, Vec<(Rc<Run>, usize)>>,
}

fn name_of(field: &Field) -> String {
    if field.name().is_empty() { format!("{:?}", field.id) } else { field.name().to_owned() }
}

impl Setters {
    pub fn learn(&mut self, cast: &Cast, run: &Rc<Run>) {
        for (index, node) in run.trace.nodes.iter().enumerate() {
            if let Some(field) = node.field.filter(|_| node.guard.is_some() && !node.bytes.is_empty())
                && self.known.insert((node.site, node.context ^ field.1.0))
            {
                self.by_name.entry(name_of(&cast.field(field))).or_default().push((run.clone(), index));
            }
        }
    }
}

impl Search<'_> {
    /// For a count, gives the feeds as many more records as it lacks.
    pub(super) fn count_further(&mut self, run: &Rc<Run>, target: Target, nodes: &[usize]) -> Option<Rc<Run>> {
        let trace = &run.trace;
        let counts = |node: &usize| {
            trace.reads[trace.nodes[*node].reads.clone()]
                .iter()
                .any(|read| Some(read.field) == trace.nodes[*node].field)
        };
        let gap = Gap::of(self.cast, run, target.test_in(run)?).filter(|_| nodes.iter().any(counts))?;
        let lacking = (gap.nearest(target.holds) - gap.value()).abs() / ONE;
        let more = u32::try_from(lacking).ok().filter(|more| (1..LONGEST_FEED).contains(more))?;
        let mut feeds: Vec<_> = run.log.feeds.iter().map(|(feed, _)| *feed).collect();
        feeds.dedup();
        feeds.into_iter().take(3).find_map(|feed| {
            let tried = self.attempt(run.case.with_length(feed, (run.case.length(feed) + more).min(LONGEST_FEED)))?;
            let is_same_test = |decision: &&Decision| decision.site == target.key.site;
            let has_turned =
                tried.trace.decisions.iter().filter(is_same_test).any(|decision| decision.outcome != target.outcome);
            (target.is_met(self.cast, &tried) || has_turned && !target.is_near).then_some(tried)
        })
    }

    /// Goes by a statement that has set the item to a value with which the test has the other answer.
    pub(super) fn set_otherwise(&mut self, run: &Rc<Run>, target: Target, nodes: &[usize]) -> Option<Rc<Run>> {
        let (cast, test) = (self.cast, target.test_in(run).filter(|_| !target.is_near)?);
        let written =
            nodes.iter().take(3).filter_map(|node| run.trace.nodes[*node].field).map(|field| cast.field(field));
        let mut names: Vec<String> =
            field_of(cast, run, &test.left).into_iter().chain(written).map(|field| name_of(&field)).collect();
        names.dedup();
        let turns_it = |(model, node): &&(Rc<Run>, usize)| {
            let bytes = &model.trace.nodes[*node].bytes;
            bytes.len() == test.left.bytes.len() && answer_with(cast, run, test, bytes, None) == Some(target.holds)
        };
        let setters = names.iter().filter_map(|name| self.setters.by_name.get(name)).flatten();
        let mut setters: Vec<(Rc<Run>, usize)> = setters.filter(turns_it).cloned().collect();
        let context = nodes.first().map(|node| run.trace.nodes[*node].context);
        self.random.shuffle(&mut setters);
        setters.sort_by_key(|(model, node)| Some(model.trace.nodes[*node].context) != context);
        setters.into_iter().take(3).find_map(|(model, node)| {
            let set = self.follow(run.clone(), &model, model.trace.nodes[node].guard?, true)?;
            let back = if set.find(target.key).is_some() { set } else { self.regain(set, run, target)? };
            // If a later statement sets it again, that one is the next to be avoided.
            let writer = |run: &Run| {
                let node =
                    &run.trace.nodes[*Origins::of(cast, run, target.test_in(run)?.left.reads.clone()).nodes.first()?];
                Some((node.site, node.context))
            };
            let is_overwritten = !Rc::ptr_eq(&back, run) && writer(&back).is_some_and(|new| Some(new) != writer(run));
            if is_overwritten {
                let guard = &model.trace.decisions[model.trace.nodes[node].guard?];
                self.pursuit.left.extend(
                    back.find(Key::of(guard))
                        .map(|at| (Key::of(&back.trace.decisions[at]), u32::from(guard.outcome == 0))),
                );
            }
            (is_overwritten || target.is_met(cast, &back)).then_some(back)
        })
    }

    /// Turns a decision under which a node was written, and keeps the target's decision within reach.
    pub(super) fn avoid(&mut self, run: &Rc<Run>, target: Target, node: usize) -> Option<Rc<Run>> {
        let decisions = &run.trace.decisions;
        let guards = |first: Option<usize>| std::iter::successors(first, |at| decisions[*at].guard);
        let needed: Vec<usize> = guards(run.find(target.key)).collect();
        guards(run.trace.nodes[node].guard).take_while(|at| !needed.contains(at)).take(3).find_map(|at| {
            let (key, outcome) = (Key::of(&decisions[at]), decisions[at].outcome);
            if outcome < 2
                && (self.pursuit.left.contains(&(key, 1 - outcome))
                    || self.impossible.contains(&(key.site, 1 - outcome)))
            {
                return None;
            }
            let turned = self.steer(run, key, &|found| found != outcome)?;
            self.pursuit.left.insert((key, outcome));
            if turned.find(target.key).is_some() { Some(turned) } else { self.regain(turned, run, target) }
        })
    }
}
