//! Gate 3: rules that are the same but for one point.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use shallflow_operators::Collection;

use crate::leaves::Leaves;
use crate::{Conflict, Id, Issue, Output, hash64};

/// A finding names this many dissenting places at most, or nobody would read it.
const MAX_DISSENTERS: usize = 8;

/// The owner (a file or a procedure), the variant that it holds, and the leaf that says so.
type Position = (u64, u64, Id);

/// Two limits are compared across files whatever their preconditions. Everything else is compared
/// only under the same preconditions, since a different one is usually the reason for the difference.
pub(crate) fn conflicts(leaves: Leaves<'_>) -> Collection<'_, Output> {
    leaves
        .flat_map(|leaves| {
            let mut positions = Vec::new();
            let rules = leaves.iter().filter(|leaf| leaf.is_rule());
            for (leaf, stance) in rules.flat_map(|leaf| leaf.claim.stances.iter().map(move |stance| (leaf, stance))) {
                let held_by = |owner| (owner, stance.variant, leaf.member.id);
                let within = (stance.issue == Issue::Limit).then_some(leaf.file);
                positions.push(((stance.issue, hash64(&(stance.shape, leaf.context, within))), held_by(leaf.node)));
                if stance.issue == Issue::Limit {
                    positions.push(((stance.issue, stance.shape), held_by(leaf.file)));
                }
            }
            positions
        })
        .reduce_named("Conflicts", |_, positions, output| {
            if positions.len() > 1 {
                let positions: Vec<Position> = positions.iter().map(|(position, _)| **position).collect();
                output.extend(dissent(&positions).map(|leaves| (leaves, 1)));
            }
        })
        .map(|((issue, _), leaves)| Output::Conflict(Arc::new(Conflict { issue, leaves })))
}

/// Compares each owner's whole set of variants with the commonest set. So the rows of one ladder never
/// conflict with each other, nor with a copy of that ladder that has more or fewer rows.
fn dissent(positions: &[Position]) -> Option<Vec<Id>> {
    let mut sets: BTreeMap<Vec<u64>, (usize, &[Position])> = BTreeMap::new();
    for owned in positions.chunk_by(|a, b| a.0 == b.0) {
        let mut variants: Vec<u64> = owned.iter().map(|position| position.1).collect();
        variants.dedup();
        sets.entry(variants).or_insert((0, owned)).0 += 1;
    }
    let (usual, (_, usual_positions)) =
        sets.iter().max_by_key(|(set, (owners, _))| (*owners, set.len(), Reverse(*set)))?;
    let mut leaves = Vec::new();
    let differences = sets
        .iter()
        .filter_map(|(set, (_, owned))| Some([first_outside(usual_positions, set)?, first_outside(owned, usual)?]));
    for leaf in differences.take(MAX_DISSENTERS).flatten() {
        if !leaves.contains(&leaf) {
            leaves.push(leaf);
        }
    }
    (!leaves.is_empty()).then_some(leaves)
}

fn first_outside(positions: &[Position], variants: &[u64]) -> Option<Id> {
    positions.iter().find(|position| variants.binary_search(&position.1).is_err()).map(|position| position.2)
}

#[cfg(test)]
mod tests {
    use super::dissent;

    #[test]
    fn two_owners_with_two_limits_conflict() {
        assert_eq!(dissent(&[(1, 500, 10), (2, 750, 20)]), Some(vec![10, 20]));
    }

    #[test]
    fn a_ladder_does_not_conflict_with_itself_or_with_a_shorter_copy() {
        assert_eq!(dissent(&[(1, 100, 10), (1, 200, 11), (1, 300, 12)]), None);
        assert_eq!(dissent(&[(1, 100, 10), (1, 200, 11), (2, 100, 20)]), None);
    }

    #[test]
    fn only_the_rows_that_differ_are_named() {
        assert_eq!(dissent(&[(1, 100, 10), (1, 200, 11), (2, 100, 20), (2, 250, 21)]), Some(vec![11, 21]));
    }
}
