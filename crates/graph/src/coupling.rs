//! Where the code's structure and its history disagree.

use std::collections::BTreeMap;

use serde::Serialize;
use shallflow_model::{Result, Text};

use super::CodeGraph;
use super::history::{CoChange, History};

#[derive(Debug, Serialize)]
pub struct Coupling {
    pub history: History,
    /// Files that change together, with no edge between them.
    pub hidden_coupling: Vec<CoChange>,
    /// Files that change together, with an edge between them.
    pub co_changes: Vec<CoChange>,
    pub dead_dependencies: Vec<DeadDependency>,
}

/// One file uses another, both change, and never in the same commit.
#[derive(Debug, Serialize)]
pub struct DeadDependency {
    pub source: Text,
    pub target: Text,
    pub edges: u32,
    pub source_commits: u32,
    pub target_commits: u32,
}

impl CodeGraph {
    pub fn coupling(&self) -> Result<Coupling> {
        let (history, limits) = (self.co_changes()?, &self.history_settings);
        let mut uses: BTreeMap<(&Text, &Text), u32> = BTreeMap::new();
        for (source, target, _) in self.crossings() {
            *uses.entry((&source.path, &target.path)).or_default() += 1;
        }

        let is_strong = |pair: &&CoChange| {
            pair.commits >= limits.min_commits
                && pair.confidence >= limits.min_confidence
                && pair.lift >= limits.min_lift
        };
        let mut strong: Vec<CoChange> = history.pairs.iter().filter(is_strong).cloned().collect();
        strong.sort_by(|one, other| (other.lift * other.confidence).total_cmp(&(one.lift * one.confidence)));
        let (co_changes, hidden_coupling) = strong.into_iter().partition(|CoChange { first, second, .. }| {
            uses.contains_key(&(first, second)) || uses.contains_key(&(second, first))
        });

        let mut dead_dependencies = Vec::new();
        for ((source, target), edges) in uses {
            let (source_commits, target_commits) = (history.changes(source), history.changes(target));
            if source_commits.min(target_commits) >= limits.min_commits && history.pair(source, target).is_none() {
                let (source, target) = (source.clone(), target.clone());
                dead_dependencies.push(DeadDependency { source, target, edges, source_commits, target_commits });
            }
        }
        dead_dependencies.sort_by_key(|dependency| std::cmp::Reverse(dependency.edges));
        Ok(Coupling { history, hidden_coupling, co_changes, dead_dependencies })
    }
}
