//! Which files change in the same commits.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;
use shallflow_model::{Snapshot, Text};
use shallflow_settings::HistorySettings;

use super::git::Log;

/// Two files that have changed together. `first` sorts before `second`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CoChange {
    pub first: Text,
    pub second: Text,
    pub commits: u32,
    /// How many times more often than by chance.
    pub lift: f64,
    /// The share of one file's commits that touch the other, for the file where that is higher.
    pub confidence: f64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct History {
    /// The commits counted.
    pub commits: u32,
    pub bulk_commits: u32,
    pub is_shallow: bool,
    /// In the order of their paths.
    #[serde(skip)]
    pub pairs: Vec<CoChange>,
    #[serde(skip)]
    changes: FxHashMap<Text, u32>,
}

impl History {
    pub(super) fn new(log: &Log, snapshot: &Snapshot, settings: &HistorySettings) -> Self {
        let mut history = Self { is_shallow: log.is_shallow, ..Self::default() };
        let mut together: BTreeMap<(&Text, &Text), u32> = BTreeMap::new();
        // What each path of the commit being read is called today.
        let mut today: FxHashMap<&str, &Text> = snapshot.files.keys().map(|path| (&**path, path)).collect();
        for commit in &log.commits {
            let edits = commit.iter().filter(|change| change.is_edit);
            let mut files: Vec<&Text> = edits.clone().filter_map(|change| today.get(&*change.path).copied()).collect();
            let born = commit.iter().filter(|change| change.is_new || change.renamed_from.is_some());
            let moves: Vec<_> = born.map(|change| (&change.renamed_from, today.remove(&*change.path))).collect();
            today.extend(moves.into_iter().filter_map(|(earlier, path)| Some((earlier.as_deref()?, path?))));
            if edits.count() > settings.bulk_files {
                history.bulk_commits += 1;
                continue;
            }
            history.commits += 1;
            files.sort_unstable();
            files.dedup();
            for (position, &first) in files.iter().enumerate() {
                *history.changes.entry(first.clone()).or_default() += 1;
                files[position + 1..].iter().for_each(|&second| *together.entry((first, second)).or_default() += 1);
            }
        }
        history.pairs =
            together.into_iter().map(|((first, second), commits)| history.score(first, second, commits)).collect();
        history
    }

    fn score(&self, first: &Text, second: &Text, commits: u32) -> CoChange {
        let [shared, of_first, of_second] = [commits, self.changes(first), self.changes(second)].map(f64::from);
        CoChange {
            first: first.clone(),
            second: second.clone(),
            commits,
            lift: rounded(shared * f64::from(self.commits) / (of_first * of_second)),
            confidence: rounded(shared / of_first.min(of_second)),
        }
    }

    /// The number of commits that changed a file.
    pub(super) fn changes(&self, path: &str) -> u32 {
        self.changes.get(path).copied().unwrap_or_default()
    }

    pub(super) fn pair(&self, one: &str, other: &str) -> Option<&CoChange> {
        let wanted = (one.min(other), one.max(other));
        let found = self.pairs.binary_search_by(|pair| (&*pair.first, &*pair.second).cmp(&wanted));
        found.ok().map(|position| &self.pairs[position])
    }

    /// Lift times confidence, or 0 for files that never changed together.
    pub(super) fn temporal_coupling(&self, one: &str, other: &str) -> f64 {
        self.pair(one, other).map_or(0.0, |pair| rounded(pair.lift * pair.confidence))
    }
}

fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}
