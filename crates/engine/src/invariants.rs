//! The six guarantees that no requirement is lost. A violation stops the run, and is never mended.

use std::fmt::Display;

use rustc_hash::FxHashMap;
use shallflow_artifacts::validation::Requirement;
use shallflow_dataflows::Id;
use shallflow_model::{Error, ErrorKind, Result};
use xxhash_rust::xxh3::xxh3_64;

#[derive(Debug, Clone, Copy)]
pub enum Invariant {
    SourceIsolation,
    StableIdentity,
    UnionAggregation,
    LockPreservation,
    CountPreservation,
    OrderIndependence,
}

pub fn violation(invariant: Invariant, detail: impl Display) -> Error {
    let name = match invariant {
        Invariant::SourceIsolation => "per-source isolation",
        Invariant::StableIdentity => "stable identity",
        Invariant::UnionAggregation => "union aggregation",
        Invariant::LockPreservation => "lock preservation",
        Invariant::CountPreservation => "count preservation",
        Invariant::OrderIndependence => "order independence",
    };
    Error::new(ErrorKind::Internal, format!("the invariant of {name} is violated: {detail}; nothing was published"))
        .with_hint("this is a fault in shallflow, not in your code: please report it")
}

/// A summary of a set of leaves that does not depend on the order in which they came and went.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    count: isize,
    sum: u64,
}

impl Tally {
    pub fn add(&mut self, id: Id, change: isize) {
        self.count += change;
        self.sum = self.sum.wrapping_add(id.wrapping_mul(change as u64));
    }
}

/// A leaf as it was when its extractor answered.
#[derive(Clone, Copy)]
pub struct Locked<'a> {
    pub id: Id,
    pub name: &'a str,
    /// A hash of its statement.
    pub text: u64,
}

/// Holds what will be published of one source against what was extracted, and against the dataflow's ledger.
pub fn check(source: &str, extracted: &[Locked], ledger: Tally, published: &[Requirement]) -> Result<()> {
    let fault = |invariant, detail: &dyn Display| Err(violation(invariant, format_args!("{source}: {detail}")));
    if published.len() < extracted.len() {
        let detail = format_args!("{} leaves were extracted, and {} are left", extracted.len(), published.len());
        return fault(Invariant::CountPreservation, &detail);
    }
    let mut locks: FxHashMap<&str, Option<u64>> = extracted.iter().map(|leaf| (leaf.name, Some(leaf.text))).collect();
    for leaf in published {
        if *leaf.file_path != *source || !leaf.identity.strip_prefix(source).is_some_and(|rest| rest.starts_with(':')) {
            return fault(Invariant::SourceIsolation, &format_args!("{} belongs to another source", leaf.identity));
        }
        match locks.get_mut(&*leaf.id).map(Option::take) {
            None => return fault(Invariant::UnionAggregation, &format_args!("{} was never extracted", leaf.id)),
            Some(None) => return fault(Invariant::StableIdentity, &format_args!("two leaves are {}", leaf.id)),
            Some(Some(text)) if text != xxh3_64(leaf.statement.as_bytes()) => {
                return fault(Invariant::LockPreservation, &format_args!("{} was reworded", leaf.id));
            }
            Some(Some(_)) => {}
        }
    }
    check_history(source, extracted.iter().map(|leaf| leaf.id), ledger)
}

/// The part that needs no words, and so also holds for what was checked in an earlier run and stored.
pub fn check_history(source: &str, extracted: impl Iterator<Item = Id>, ledger: Tally) -> Result<()> {
    let mut expected = Tally::default();
    extracted.for_each(|id| expected.add(id, 1));
    if ledger != expected {
        let detail =
            format_args!("its history left {} leaves that are not the {} extracted", ledger.count, expected.count);
        return Err(violation(Invariant::OrderIndependence, format_args!("{source}: {detail}")));
    }
    Ok(())
}
