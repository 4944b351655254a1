//! The ledger of leaves: claims, with what they inherit and what the judge said.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use shallflow_operators::{Collection, Key, Partition, dedup};

use crate::{Claim, Claims, Cluster, Id, Member, Output, Request, RequestKey, Verdict, hash64, hash128};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Leaf {
    pub file: Partition,
    pub node: Key,
    pub unit: Id,
    pub rank: u64,
    pub position: u32,
    /// A hash of the set of its preconditions, its own and the inherited ones.
    pub context: u64,
    pub verdict: Verdict,
    pub claim: Arc<Claim>,
}

impl Leaf {
    pub fn member(&self) -> Member {
        Member { id: self.claim.id, text: self.claim.text, confidence: self.claim.confidence }
    }
}

/// Inherited conditions are joined on here, so that a changed guard buys nothing below it again.
pub(crate) fn leaves<'s>(
    claims: Collection<'s, (Key, Arc<Claims>)>,
    inherited: Collection<'s, (Key, Vec<u64>)>,
) -> Collection<'s, Leaf> {
    claims
        .join_map(inherited, |&node, claims, inherited| {
            let Claims { file, unit, rank, .. } = **claims;
            let leaf = |(position, claim): (u32, &Arc<Claim>)| {
                let mut conditions = [inherited.as_slice(), &claim.given].concat();
                conditions.sort_unstable();
                conditions.dedup();
                let (context, verdict) = (hash64(&conditions), claim.verdict);
                Leaf { file, node, unit, rank, position, context, verdict, claim: claim.clone() }
            };
            (0..).zip(&claims.claims).map(leaf).collect::<Vec<_>>()
        })
        .flat_map(|leaves| leaves)
}

/// Gate 2. Returns the leaves with their final verdicts, and the requests for the judge.
pub(crate) fn judged<'s>(
    leaves: Collection<'s, Leaf>,
    judgements: Collection<'s, (RequestKey, Verdict)>,
) -> (Collection<'s, Leaf>, Collection<'s, Output>) {
    let asked = leaves.clone().flat_map(|leaf| Some((leaf.claim.entailment()?, leaf)));
    let requests = asked.clone().map(|(key, leaf)| Output::Request(key, Request::Entail(leaf.claim.id)));
    let answered = asked.join_map(judgements, |_, leaf, &verdict| Leaf { verdict, ..leaf.clone() });
    (leaves.filter(|leaf| leaf.claim.question.is_none()).concat(answered), requests)
}

/// Clusters stand above the leaves and point to them: no leaf is ever dropped.
pub(crate) fn exact_clusters(leaves: Collection<'_, Leaf>) -> Collection<'_, Output> {
    let keyed = leaves.map(|leaf| {
        let identity = (leaf.claim.wording.canonical, leaf.context, leaf.claim.is_business);
        (format!("{:x}", hash128(&identity)), leaf.member())
    });
    dedup(keyed)
        .filter(|(_, members)| members.len() > 1)
        .map(|(hash, members)| Output::Exact(Arc::new(Cluster { hash, members })))
}
