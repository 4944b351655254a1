//! Which file each call leads to.

use std::sync::Arc;

use shallflow_operators::Collection;

use super::rows::{Rows, distinct, join, pair, record, select};
use super::{Distance, Fact};

/// The rank of a file that only names a program.
const CALLER: u8 = u8::MAX;

/// A file that defines or names a program: its rank, its path and its key.
type Naming = (u8, Arc<str>, u64);

/// By `pair(file, name)`: the file, the name, the target or 0, and the program.
pub fn callees(facts: Collection<'_, Fact>, distance: Distance) -> Rows<'_, u64> {
    let named = facts.clone().flat_map(|fact| match fact {
        Fact::Defines { name, file, path, rank } => Some((name, (rank, path, file))),
        Fact::Calls { name, file, path } => Some((name, (CALLER, path, file))),
        _ => None,
    });
    let resolved = named.reduce_named("Callees", move |_, files: &[(&Naming, isize)], output| {
        let (definers, callers) = files.split_at(files.partition_point(|((rank, ..), _)| *rank != CALLER));
        for ((_, from, caller), _) in callers {
            let nearest = definers
                .iter()
                .min_by_key(|((rank, path, file), _)| (file != caller, distance(from, path), *rank, path));
            output.push(((*caller, nearest.map_or(0, |((.., file), _)| *file)), 1isize));
        }
    });
    let programs = resolved.flat_map(|(name, (file, target))| record(pair(file, name), &[file, name, target, name]));

    let defined = select(&facts, |fact| match fact {
        Fact::Transaction { name, file, program } => record(pair(file, program), &[name]),
        _ => None,
    });
    let started = select(&facts, |fact| match fact {
        Fact::Starts { file, transaction } => record(transaction, &[file]),
        _ => None,
    });
    let defined = join(defined, programs.clone(), |_, [name, ..], [_, _, target, program, _]| {
        record(name, &[target, program]).filter(|_| target != 0)
    });
    let transactions = join(started, distinct(defined), |name, [file, ..], [target, program, ..]| {
        record(pair(file, name), &[file, name, target, program])
    });
    programs.concat(transactions)
}
