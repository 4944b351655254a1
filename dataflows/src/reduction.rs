//! The four tiers of summary: unit, file, subsystem and system.

use std::sync::Arc;

use shallflow_operators::{Collection, Partition};

use crate::leaves::{Leaf, Leaves};
use crate::{
    CERTAIN, Draft, Encoding, Group, Home, Id, Item, Output, Request, RequestKey, Scope, Summary, Tier, hash128, rank,
};

/// Nothing in the code proves an assumption.
const ASSUMPTION_CONFIDENCE: u32 = CERTAIN / 2;

/// The requests and the summaries of every tier.
pub(crate) fn reduce_by_tiers<'s>(
    leaves: Leaves<'s>,
    homes: Collection<'s, (Partition, Home)>,
    drafts: Collection<'s, (RequestKey, Arc<Vec<Draft>>)>,
) -> Collection<'s, Output> {
    let item = |&Leaf { rank, position, member, digest, .. }: &Leaf| Item {
        rank,
        position,
        id: member.id,
        digest,
        confidence: member.confidence,
        weight: 1,
    };
    let unit_groups = leaves
        .filter(|leaves| leaves.iter().any(Leaf::is_rule))
        .map(move |leaves| {
            let items = leaves.iter().filter(|leaf| leaf.is_rule()).map(item);
            (leaves[0].file, (leaves[0].unit, Arc::<[Item]>::from_iter(items)))
        })
        .join_map(homes, |&file, (unit, items), home| ((file, *unit), (home.clone(), items.clone())))
        .reduce_named("UnitGroups", |&(file, unit), parts, output| {
            let mut items = Vec::from_iter(parts.iter().map(|((_, items), _)| &items[..])).concat();
            items.sort_unstable();
            output.push((Arc::new(Group { scope: Scope::Unit(file, unit), home: parts[0].0.0.clone(), items }), 1));
        })
        .map(|(_, group)| group);
    let (mut summaries, mut outputs) = summarised(unit_groups, drafts.clone());
    for _ in [Tier::File, Tier::Subsystem, Tier::System] {
        let (higher, more) = summarised(regrouped(summaries), drafts.clone());
        (summaries, outputs) = (higher, outputs.concat(more));
    }
    outputs
}

fn listed(items: &[(&Item, isize)]) -> Vec<Item> {
    items.iter().map(|(item, _)| **item).collect()
}

/// Groups summaries one tier higher.
fn regrouped(summaries: Collection<'_, Arc<Summary>>) -> Collection<'_, Arc<Group>> {
    summaries
        .map(|summary| {
            let Summary { item, home, .. } = &*summary;
            let nameless = |subsystem: &str| Home { name: "".into(), subsystem: subsystem.into() };
            match summary.scope {
                Scope::Unit(file, _) => ((Scope::File(file), home.clone()), *item),
                Scope::File(_) => (
                    (Scope::Subsystem(home.subsystem.clone()), nameless(&home.subsystem)),
                    Item { rank: rank(&home.name), ..*item },
                ),
                Scope::Subsystem(_) | Scope::System => {
                    ((Scope::System, nameless("")), Item { rank: rank(&home.subsystem), ..*item })
                }
            }
        })
        .reduce_named("Groups", |(scope, home), items, output| {
            output.push((Arc::new(Group { scope: scope.clone(), home: home.clone(), items: listed(items) }), 1));
        })
        .map(|(_, group)| group)
}

fn summarised<'s>(
    groups: Collection<'s, Arc<Group>>,
    drafts: Collection<'s, (RequestKey, Arc<Vec<Draft>>)>,
) -> (Collection<'s, Arc<Summary>>, Collection<'s, Output>) {
    let keyed = groups.map(|group| {
        let digests: Vec<u64> = group.items.iter().map(|item| item.digest).collect();
        (hash128(&("reduce", group.scope.tier(), group.name(), digests)), group)
    });
    let requests = keyed.clone().map(|(key, group)| Output::Request(key, Request::Reduce(group)));
    let summaries = keyed
        .join_map(drafts, |&key, group, drafts| {
            (0..).zip(drafts.iter()).filter_map(|(index, draft)| summary(key, group, index, draft)).collect::<Vec<_>>()
        })
        .flat_map(|summaries| summaries);
    (summaries.clone(), requests.concat(summaries.map(Output::Summary)))
}

/// A draft with its sources' mean confidence, weighted by the leaves under each. One that stands on
/// nothing is an assumption, and only the system tier may make those.
fn summary(request: RequestKey, group: &Group, position: u32, draft: &Draft) -> Option<Arc<Summary>> {
    let mut sources: Vec<Item> = draft.sources.iter().filter_map(|&at| group.items.get(at as usize).copied()).collect();
    sources.sort_unstable();
    sources.dedup();
    let is_assumption = draft.is_assumption || sources.is_empty();
    if is_assumption && group.scope != Scope::System {
        return None;
    }
    let weight: u64 = sources.iter().map(|source| u64::from(source.weight)).sum();
    let total: u64 = sources.iter().map(|source| u64::from(source.weight) * u64::from(source.confidence)).sum();
    let ceiling = if is_assumption { ASSUMPTION_CONFIDENCE } else { CERTAIN };
    let item = Item {
        rank: sources.first().map_or(u64::MAX, |source| source.rank),
        position,
        id: summary_id(&group.scope, position),
        digest: draft.digest,
        confidence: (total + weight / 2).checked_div(weight).map_or(ceiling, |mean| ceiling.min(mean as u32)),
        weight: u32::try_from(weight).unwrap_or(u32::MAX),
    };
    let sources = sources.iter().map(|source| source.id).collect();
    let (scope, home) = (group.scope.clone(), group.home.clone());
    Some(Arc::new(Summary { scope, item, request, home, sources, is_assumption }))
}

fn summary_id(scope: &Scope, position: u32) -> Id {
    let start = |tier: u64| Encoding::default().id(tier);
    let scope = match scope {
        Scope::Unit(file, unit) => start(0).id(*file).id(*unit),
        Scope::File(file) => start(1).id(*file),
        Scope::Subsystem(name) => start(2).text(name),
        Scope::System => start(3),
    };
    scope.count(position).finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn group(scope: Scope) -> Group {
        let item = |id, confidence, weight| Item { rank: 0, position: 0, id, digest: id, confidence, weight };
        let home = Home { name: "A".into(), subsystem: "B".into() };
        Group { scope, home, items: vec![item(1, 10_000, 3), item(2, 6_000, 1)] }
    }

    #[test]
    fn confidence_is_the_mean_weighted_by_leaves() {
        let draft = Draft { digest: 0, sources: vec![1, 0, 1, 7], is_assumption: false };
        let summary = summary(0, &group(Scope::File(1)), 0, &draft).unwrap();
        assert_eq!((summary.item.confidence, summary.item.weight, &summary.sources), (9_000, 4, &vec![1, 2]));
    }

    #[test]
    fn only_the_system_tier_may_assume_and_its_confidence_is_bounded() {
        let draft = Draft { digest: 0, sources: vec![0], is_assumption: true };
        assert_eq!(summary(0, &group(Scope::File(1)), 0, &draft), None);
        assert_eq!(summary(0, &group(Scope::System), 0, &draft).unwrap().item.confidence, 5_000);
    }
}
