//! Chooses few of the runs that were kept, and makes each as plain as it can be.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::features::{self, Kind, Shown};
use super::{Entry, FIRST_STEPS, Search};
use crate::case::Case;
use crate::run::Run;

/// So many runs may go into making one case plainer.
const MOST_TRIMS: usize = 5;

impl Search<'_> {
    /// Each case in turn is the one that shows the most that is still missing. One that stops counts for a branch only.
    pub(super) fn selection(&mut self) -> Vec<Case> {
        let wanted = |entry: &Entry| -> Vec<u64> {
            let is_needed = |feature: &&features::Feature| match entry.run.is_clean() {
                true => feature.is_wanted && !feature.stronger.is_some_and(|key| self.seen.contains(&key)),
                false => entry.run.is_usable() && feature.kind == Kind::Branch && self.unreached.contains(&feature.key),
            };
            let mut keys: Vec<u64> = entry.features.iter().filter(is_needed).map(|feature| feature.key).collect();
            keys.sort_unstable();
            keys.dedup();
            keys
        };
        let mut keys: Vec<Vec<u64>> = self.entries.iter().map(wanted).collect();
        let mut open: BinaryHeap<_> =
            keys.iter().enumerate().map(|(index, keys)| (keys.len(), Reverse(index))).collect();
        let (mut shown, mut chosen) = (FxHashSet::default(), Vec::new());
        while let Some((count, Reverse(index))) = open.pop().filter(|(count, _)| *count > 0) {
            keys[index].retain(|key| !shown.contains(key));
            if keys[index].len() < count {
                open.push((keys[index].len(), Reverse(index)));
            } else {
                shown.extend(keys[index].iter().copied());
                chosen.push(index);
            }
        }
        // In the order in which they were found, the plainest come first.
        chosen.sort_by_key(|index| (!self.entries[*index].run.is_clean(), *index));
        chosen.into_iter().map(|index| self.trimmed(&self.entries[index].run, &keys[index])).collect()
    }

    /// With as few records as it needs to show `keys`, and without the edits to input that it never asked for.
    fn trimmed(&self, run: &Rc<Run>, keys: &[u64]) -> Case {
        let shown_by = |run: &Run| -> FxHashSet<u64> {
            features::features(self.cast, run, &Shown::of(run)).iter().map(|feature| feature.key).collect()
        };
        let mut case = run.case.clone();
        case.edits.retain(|slot, _| {
            run.log.givens.iter().any(|given| given.slot == *slot)
                || run.log.forks.iter().any(|fork| fork.slot == *slot)
        });
        case.lengths.retain(|feed, _| run.log.feeds.iter().any(|(read, _)| read == feed));
        let long: Vec<_> = case.lengths.iter().filter(|(_, length)| **length > 1).map(|(feed, _)| *feed).collect();
        if long.is_empty() {
            return case;
        }
        let mut trims = MOST_TRIMS;
        for feed in long {
            let mut too_short = 0;
            while too_short + 1 < case.length(feed) && trims > 0 {
                let length = if too_short == 0 { 1 } else { (too_short + case.length(feed)) / 2 };
                let tried = Run::new(
                    self.cast,
                    self.usual,
                    case.with_length(feed, length),
                    FIRST_STEPS.min(2 * run.steps),
                    false,
                );
                let shown = shown_by(&tried);
                if tried.stop == run.stop && keys.iter().all(|key| shown.contains(key)) {
                    case = tried.case;
                } else {
                    too_short = length;
                }
                trims -= 1;
            }
        }
        case
    }
}
