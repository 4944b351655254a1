//! The ledger of leaves: claims, with what they inherit and what the judge said.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use shallflow_operators::{Collection, Key, Partition};
use smallvec::SmallVec;

use crate::{Claim, Claims, Id, Member, Output, Request, RequestKey, Verdict, hash64};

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
    /// These are the claim's, which most branches then need not fetch from memory.
    pub member: Member,
    pub digest: u64,
    pub canonical: u64,
    pub subject: u64,
    pub is_business: bool,
    pub is_asked: bool,
    pub claim: Arc<Claim>,
}

impl Leaf {
    /// A business rule that stands.
    pub fn is_rule(&self) -> bool {
        self.verdict == Verdict::Entailed && self.is_business
    }
}

/// Some leaves of one procedure. They travel together, since each branch of the dataflow gets a copy of a record.
pub(crate) type Leaves<'s> = Collection<'s, Arc<Vec<Leaf>>>;

/// What `pick` makes of each leaf.
pub(crate) fn each<'s, T: Clone + 'static, I: IntoIterator<Item = T>>(
    leaves: Leaves<'s>,
    pick: impl Fn(&Leaf) -> I + 'static,
) -> Collection<'s, T> {
    leaves.flat_map(move |leaves| Vec::from_iter(leaves.iter().flat_map(&pick)))
}

/// Inherited conditions are joined on here, so that a changed guard buys nothing below it again.
pub(crate) fn leaves<'s>(
    claims: Collection<'s, (Key, Arc<Claims>)>,
    inherited: Collection<'s, (Key, Vec<u64>)>,
) -> Leaves<'s> {
    claims.join_map(inherited, |&node, claims, inherited| {
        let Claims { file, unit, rank, .. } = **claims;
        let leaf = |(position, claim): (u32, &Arc<Claim>)| {
            let mut conditions = SmallVec::<[u64; 16]>::from_slice(inherited);
            conditions.extend_from_slice(&claim.given);
            conditions.sort_unstable();
            conditions.dedup();
            Leaf {
                file,
                node,
                unit,
                rank,
                position,
                context: hash64(&&conditions[..]),
                verdict: claim.verdict,
                member: Member { id: claim.id, text: claim.text, confidence: claim.confidence },
                digest: claim.digest,
                canonical: claim.wording.canonical,
                subject: claim.wording.subject,
                is_business: claim.is_business,
                is_asked: claim.question.is_some(),
                claim: claim.clone(),
            }
        };
        Arc::new((0..).zip(&claims.claims).map(leaf).collect())
    })
}

/// Gate 2. Returns the leaves with their final verdicts, and the requests for the judge.
pub(crate) fn judged<'s>(
    leaves: Leaves<'s>,
    judgements: Collection<'s, (RequestKey, Verdict)>,
) -> (Leaves<'s>, Collection<'s, Output>) {
    let asked = each(leaves.clone(), |leaf| Some((leaf.is_asked.then(|| leaf.claim.entailment())??, leaf.clone())));
    let requests = asked.clone().map(|(key, leaf)| Output::Request(key, Request::Entail(leaf.member.id)));
    let answered = asked.join_map(judgements, |_, leaf, &verdict| Arc::new(vec![Leaf { verdict, ..leaf.clone() }]));
    let unasked = leaves.map(|mut leaves| {
        if leaves.iter().any(|leaf| leaf.is_asked) {
            Arc::make_mut(&mut leaves).retain(|leaf| !leaf.is_asked);
        }
        leaves
    });
    (unasked.concat(answered), requests)
}
