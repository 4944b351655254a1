//! Which store each name means.

use shallflow_operators::Collection;

use super::rows::{Rows, change, distinct, join, pair, record, select, spread, without};
use super::{Fact, unbound_store};

/// By store: the file, its name for the store, and the step or 0.
pub fn meanings<'s>(facts: Collection<'s, Fact>, openers: Rows<'s, u64>) -> Rows<'s, u64> {
    let outright = select(&facts, |fact| match fact {
        Fact::Uses { file, name, is_dd: false } => record(name, &[file, name]),
        _ => None,
    });
    let allocated = select(&facts, |fact| match fact {
        Fact::Allocates { step, dd, store } => record(pair(step, dd), &[store]),
        _ => None,
    });
    let aliases = select(&facts, |fact| match fact {
        Fact::Alias { name, of } if name != of => record(name, &[of]),
        _ => None,
    });
    let bound = join(openers, allocated, |_, row, [store, ..]| Some((store, row)));
    let named = bound.concat(outright);
    // Few names are aliases, so those are followed to their ends first. Each gives its store, and takes back its own row.
    let starts = change(aliases.clone(), |(name, _)| record(name, &[name]));
    let ends = without(spread(starts.clone(), aliases.clone()), aliases);
    let turns = change(ends, |(store, [name, ..])| record(name, &[store])).concat(distinct(starts).negate());
    let meant = named.clone().concat(join(named, turns, |_, row, [store, ..]| Some((store, row))));

    let all = select(&facts, |fact| match fact {
        Fact::Uses { file, name, .. } => record(unbound_store(file, name), &[file, name]),
        _ => None,
    });
    let known = change(meant.clone(), |(_, [file, name, ..])| record(unbound_store(file, name), &[]));
    meant.concat(without(all, known))
}
