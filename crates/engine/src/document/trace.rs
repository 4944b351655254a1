//! What stands above the leaves and points to them: units, dedup groups and the reduction trace.

use std::cmp::{Ordering, Reverse};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_artifacts::validation::{Dedup, DedupGroup, Reduction, Unit};
use shallflow_boundary::Tier;
use shallflow_dataflows::{self as flow, Cluster, Id, RequestKey, Scope, Summary};
use shallflow_model::{Result, Text};
use shallflow_operators::Key;

use super::{Sources, share};
use crate::answers::Answered;
use crate::hex;

fn unit_name(id: Id) -> Text {
    format!("unit-{id:016x}").into()
}

fn summary_name(id: Id) -> Text {
    format!("summary-{id:016x}").into()
}

/// The records of the dataflow that the entries of the validation's lists were made from, in their order.
#[derive(Default)]
pub struct Origins {
    pub clusters: [Vec<Arc<Cluster>>; 2],
    pub summaries: Vec<Arc<Summary>>,
}

/// An entry for each record, in order. That of a record which is still the same is taken over.
fn renewed<'a, R: Send + Sync + 'a, T: Send>(
    (origins, earlier): (&mut Vec<Arc<R>>, Vec<T>),
    records: impl Iterator<Item = &'a Arc<R>>,
    make: impl Fn(&R) -> Result<T> + Sync,
    order: impl Fn(&(Arc<R>, T), &(Arc<R>, T)) -> Ordering + Sync,
) -> Result<Vec<T>> {
    let mut new: FxHashMap<usize, &Arc<R>> = records.map(|record| (Arc::as_ptr(record).addr(), record)).collect();
    let is_there = |(record, _): &(Arc<R>, T)| new.remove(&Arc::as_ptr(record).addr()).is_some();
    let mut all = Vec::from_iter(std::mem::take(origins).into_iter().zip(earlier).filter(is_there));
    all.extend(new.into_par_iter().map(|(_, record)| Ok((record.clone(), make(record)?))).collect::<Result<Vec<_>>>()?);
    all.par_sort_by(order);
    let entries;
    (*origins, entries) = all.into_iter().unzip();
    Ok(entries)
}

/// Nearest to the entry points first, then the most strongly connected, then by name.
pub fn units(sources: &Sources, uncovered: &FxHashSet<Key>) -> Vec<Unit> {
    let unit = |(key, unit): (&RequestKey, &Arc<flow::Unit>)| {
        let (mut members, mut degree) = (Vec::with_capacity(unit.members.len()), 0);
        for (file, node) in &unit.members {
            let file = &sources.catalog.files[file];
            let routine = file.routine(*node);
            members.push((&file.source.path, &file.node(routine).symbol, *node));
            degree += u64::from(routine.degree);
        }
        members.sort_unstable();
        let lacking: Vec<&str> =
            members.iter().filter(|(.., node)| uncovered.contains(node)).map(|member| &**member.1).collect();
        let reason = match sources.answers.get(*key) {
            _ if lacking.is_empty() => None,
            Some(Answered::Unextracted(reason)) => Some(reason.clone()),
            _ => Some(format!("not all is accounted for in {}", lacking.join(", "))),
        };
        let unit = Unit {
            id: unit_name(unit.id),
            level: sources.results.level(unit),
            tokens: u32::try_from(unit.tokens).unwrap_or(u32::MAX),
            nodes: members.iter().map(|(.., node)| hex(*node)).collect(),
            covered: reason.is_none(),
            reason,
        };
        ((unit.level, Reverse(degree), members[0]), unit)
    };
    let mut units: Vec<_> = sources.results.units.par_iter().map(unit).collect();
    units.par_sort_unstable_by_key(|(order, _)| *order);
    units.into_iter().map(|(_, unit)| unit).collect()
}

pub fn dedup(sources: &Sources, earlier: Dedup, [exact, similar]: &mut [Vec<Arc<Cluster>>; 2]) -> Result<Dedup> {
    let groups = |earlier, clusters: &FxHashMap<u128, Arc<Cluster>>| {
        let make = |cluster: &Cluster| group(sources, cluster);
        renewed(earlier, clusters.values(), make, |(_, one), (_, other)| one.representative.cmp(&other.representative))
    };
    Ok(Dedup {
        similarity: if sources.plugs.embedder.is_some() { "embedding" } else { "lexical" }.to_owned(),
        threshold: sources.settings.similarity_threshold,
        exact: groups((exact, earlier.exact), &sources.results.exact)?,
        similar: groups((similar, earlier.similar), &sources.results.similar)?,
    })
}

/// The least statement stands for the group, with the highest confidence of any member.
fn group(sources: &Sources, cluster: &Cluster) -> Result<DedupGroup> {
    let named = cluster.members.iter().map(|member| Ok((sources.answers.name(member.id)?, member)));
    let mut named = named.collect::<Result<Vec<_>>>()?;
    named.sort_unstable();
    let mut seen = FxHashSet::default();
    let representative = match &Vec::from_iter(named.iter().filter(|(_, member)| seen.insert(member.text)))[..] {
        [(only, _)] => Some(only),
        several => {
            let stated = several.iter().map(|(name, member)| Ok((sources.answers.statement(member.id)?, name)));
            stated.collect::<Result<Vec<_>>>()?.into_iter().min().map(|(_, name)| name)
        }
    };
    Ok(DedupGroup {
        statement_hash: format!("{:032x}", cluster.hash).into(),
        representative: representative.cloned().unwrap_or_default(),
        members: named.into_iter().map(|(name, _)| name).collect(),
        confidence: share(cluster.members.iter().map(|member| member.confidence).max().unwrap_or(0)),
    })
}

/// From the lowest tier to the highest.
pub fn reductions(
    sources: &Sources,
    earlier: Vec<Reduction>,
    origins: &mut Vec<Arc<Summary>>,
) -> Result<Vec<Reduction>> {
    let reduction = |summary: &Summary| {
        let (tier, reduced) = (summary.scope.tier(), sources.answers.reduced(summary.request)?);
        let source = |&id: &Id| match tier {
            Tier::Unit => sources.answers.name(id),
            _ => Ok(summary_name(id)),
        };
        Ok(Reduction {
            id: summary_name(summary.item.id),
            tier,
            group: match &summary.scope {
                Scope::Unit(_, unit) => unit_name(*unit),
                Scope::File(file) => sources.catalog.files[file].source.path.clone(),
                Scope::Subsystem(name) => name.clone(),
                Scope::System => "system".into(),
            },
            statement: reduced.texts[summary.item.position as usize].0.clone(),
            confidence: share(summary.item.confidence),
            sources: summary.sources.iter().map(source).collect::<Result<_>>()?,
            synthesised: reduced.texts[summary.item.position as usize].2,
            assumption: summary.is_assumption,
        })
    };
    renewed((origins, earlier), sources.results.summaries.values(), reduction, |(one, a), (other, b)| {
        (a.tier, &a.group, one.item.position, &a.id).cmp(&(b.tier, &b.group, other.item.position, &b.id))
    })
}
