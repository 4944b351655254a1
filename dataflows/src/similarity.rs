//! Statements that are the same, or say the same in other words. Clusters point to the leaves: none is ever dropped.
//!
//! Only statements of one block are compared. A block shares its preconditions and every number, literal,
//! comparison and negation, so statements that differ in those cannot be merged, however close they are.
//! A block is clustered in the order of its hashes, so the order of arrival has no effect.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use shallflow_operators::{Collection, content_hash};

use crate::leaves::{Leaf, Leaves, each};
use crate::{Cluster, Embedding, Member, Output, Request, RequestKey, Verdict, hash64, hash128};

/// Up to this many clusters in a block, each is tried. Beyond it, only those that share a band are.
const FEW_CLUSTERS: usize = 64;
/// Bounds the work for one statement, however crowded a band is.
const CLUSTERS_PER_BAND: usize = 16;

/// The canonical hash first, so that the leaves of one statement sort together.
type Entry<F> = (u64, Member, F);

/// The exact clusters, and with a `threshold` those of similar words. Equal statements share a block, so one pass finds both.
pub(crate) fn clusters_by_words(leaves: Leaves<'_>, threshold: Option<f64>) -> Collection<'_, Output> {
    let entry = |leaf: &Leaf| {
        let block = hash64(&(if leaf.is_business { leaf.subject } else { leaf.canonical }, leaf.context));
        ((block, leaf.context, leaf.is_business), (leaf.canonical, leaf.member, leaf.claim.clone()))
    };
    each(leaves, move |leaf| (leaf.verdict == Verdict::Entailed).then(|| entry(leaf)))
        .reduce_named("Clusters", move |&(block, context, is_business), entries, output| {
            for same in entries.chunk_by(|one, next| one.0.0 == next.0.0).filter(|same| same.len() > 1) {
                let hash = content_hash(&format!("{:x}", hash128(&(same[0].0.0, context, is_business))));
                let members = same.iter().map(|(entry, _)| entry.1).collect();
                output.push((Output::Exact(Arc::new(Cluster { hash, members })), 1));
            }
            if let Some(threshold) = threshold.filter(|_| is_business) {
                let found = clusters(block, entries, |a, b| a.wording.overlap(&b.wording) >= threshold, |_| &[0]);
                output.extend(found.into_iter().map(|cluster| (Output::Similar(cluster), 1)));
            }
        })
        .map(|(_, cluster)| cluster)
}

/// The clusters, and the requests for embeddings.
pub(crate) fn similar_by_embedding<'s>(
    leaves: Leaves<'s>,
    embeddings: Collection<'s, (RequestKey, Arc<Embedding>)>,
    threshold: f64,
) -> Collection<'s, Output> {
    let entry = |leaf: &Leaf| {
        let block = hash64(&(leaf.claim.wording.guard, leaf.context));
        (hash128(&("embed", leaf.claim.text)), (block, leaf.claim.wording.canonical, leaf.member))
    };
    let asked = each(leaves, move |leaf| leaf.is_rule().then(|| entry(leaf)));
    let requests = asked.clone().map(|(key, (_, _, member))| Output::Request(key, Request::Embed(member.id)));
    let similar = asked
        .join_map(embeddings, |_, &(block, canonical, member), vector| (block, (canonical, member, vector.clone())))
        .reduce_named("SimilarEmbeddings", move |&block, entries, output| {
            let found = clusters(block, entries, |a, b| a.cosine(b) >= threshold, |vector| &vector.bands);
            output.extend(found.into_iter().map(|cluster| (cluster, 1)));
        })
        .map(|(_, cluster)| Output::Similar(cluster));
    similar.concat(requests)
}

/// Gate 3 within a cluster: asks whether each other wording can hold together with the first.
pub(crate) fn comparisons(outputs: Collection<'_, Output>) -> Collection<'_, Output> {
    let clusters = outputs.flat_map(|output| if let Output::Similar(cluster) = output { Some(cluster) } else { None });
    clusters.flat_map(|cluster| {
        let mut members = cluster.members.clone();
        members.sort_unstable_by_key(|member| (member.text, member.id));
        members.dedup_by_key(|member| member.text);
        let first = members.remove(0);
        members.into_iter().map(move |other| {
            Output::Request(hash128(&("compare", first.text, other.text)), Request::Compare(first.id, other.id))
        })
    })
}

/// Each statement joins the first cluster whose founder it resembles, so that no chain of small
/// differences can link two statements that are unlike.
fn clusters<F>(
    block: u64,
    entries: &[(&Entry<F>, isize)],
    are_similar: impl Fn(&F, &F) -> bool,
    bands: impl Fn(&F) -> &[u32],
) -> Vec<Arc<Cluster>> {
    if entries.first().map(|(entry, _)| entry.0) == entries.last().map(|(entry, _)| entry.0) {
        return Vec::new();
    }
    let mut found: Vec<(&Entry<F>, usize, Vec<Member>)> = Vec::new();
    let mut by_band: FxHashMap<u32, Vec<usize>> = FxHashMap::default();
    for same in entries.chunk_by(|a, b| a.0.0 == b.0.0) {
        let entry = same[0].0;
        let near = bands(&entry.2).iter().filter_map(|band| by_band.get(band));
        let near = near.flat_map(|founders| founders.iter().rev().take(CLUSTERS_PER_BAND).copied());
        let mut candidates = (0..found.len().min(FEW_CLUSTERS)).chain(near);
        let index = candidates.find(|&index| are_similar(&found[index].0.2, &entry.2)).unwrap_or(found.len());
        if index == found.len() {
            bands(&entry.2).iter().for_each(|&band| by_band.entry(band).or_default().push(index));
            found.push((entry, 0, Vec::new()));
        }
        found[index].1 += 1;
        found[index].2.extend(same.iter().map(|(entry, _)| entry.1));
    }
    let several = found.into_iter().filter(|(_, wordings, _)| *wordings > 1);
    several.map(|(founder, _, members)| Arc::new(Cluster { hash: hash128(&(block, founder.0)), members })).collect()
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn near_vectors_are_found_in_a_large_block_without_comparing_all_pairs() {
        const PAIRS: u64 = 1000;
        let mut random = fastrand::Rng::with_seed(7);
        let mut entries = Vec::new();
        for pair in 0..PAIRS {
            let base: Vec<f32> = (0..64).map(|_| random.f32() - 0.5).collect();
            let near: Vec<f32> = base.iter().map(|value| value + (random.f32() - 0.5) / 4.0).collect();
            for (id, vector) in [(pair, base), (pair + PAIRS, near)] {
                entries.push((id, Member { id, text: id, confidence: 0 }, Embedding::new(&vector)));
            }
        }
        entries.sort();
        let entries: Vec<_> = entries.iter().map(|entry| (entry, 1)).collect();
        let compared = Cell::new(0);
        let are_similar = |a: &Embedding, b: &Embedding| {
            compared.set(compared.get() + 1);
            a.cosine(b) >= 0.88
        };
        let found = clusters(0, &entries, are_similar, |vector| &vector.bands);
        assert_eq!(found.len() as u64, PAIRS);
        assert!(found.iter().all(|cluster| cluster.members[0].id + PAIRS == cluster.members[1].id));
        assert!(compared.get() < PAIRS * PAIRS / 5, "{} comparisons", compared.get());
    }
}
