//! The few operators that linking is made of.
//!
//! All work on one type of record and take plain functions, so that each is compiled once for each kind of time.

use differential_dataflow::VecCollection;
use differential_dataflow::lattice::Lattice;
use differential_dataflow::operators::Iterate;
use shallflow_operators::Collection;
use timely::order::Product;
use timely::progress::Timestamp;

use super::Fact;
use crate::hash64;

/// Its last word is 0, and is left to [`distinct`].
pub type Row = [u64; 5];
pub type Record = (u64, Row);
pub type Rows<'s, T> = VecCollection<'s, T, Record>;
pub type Round = Product<u64, u64>;
/// What a join makes of a key and a row of each side.
pub type Pairing = fn(u64, Row, Row) -> Option<Record>;

pub fn record(key: u64, words: &[u64]) -> Option<Record> {
    let mut row = [0; 5];
    row[..words.len()].copy_from_slice(words);
    Some((key, row))
}

pub fn pair(one: u64, other: u64) -> u64 {
    hash64(&(one, other))
}

pub fn select<'s>(facts: &Collection<'s, Fact>, pick: fn(Fact) -> Option<Record>) -> Rows<'s, u64> {
    facts.clone().flat_map(pick)
}

pub fn change<'s, T: Timestamp>(rows: Rows<'s, T>, pick: fn(Record) -> Option<Record>) -> Rows<'s, T> {
    rows.flat_map(pick)
}

pub fn join<'s, T: Timestamp + Lattice>(left: Rows<'s, T>, right: Rows<'s, T>, pairing: Pairing) -> Rows<'s, T> {
    left.arrange_by_key().join_core(right.arrange_by_key(), move |key, left, right| pairing(*key, *left, *right))
}

pub fn distinct<T: Timestamp + Lattice>(rows: Rows<'_, T>) -> Rows<'_, T> {
    let spread = change(rows, |(key, [a, b, c, d, _])| Some((hash64(&[key, a, b, c, d]), [a, b, c, d, key])));
    let once =
        spread.reduce_named("Distinct", |_, rows, output| output.extend(rows.iter().map(|(row, _)| (**row, 1isize))));
    change(once, |(_, [a, b, c, d, key])| Some((key, [a, b, c, d, 0])))
}

/// The rows whose key `others` does not have.
pub fn without<'s>(rows: Rows<'s, u64>, others: Rows<'s, u64>) -> Rows<'s, u64> {
    let keys = distinct(change(others, |(key, _)| record(key, &[])));
    rows.clone().concat(join(rows, keys, |key, row, _| Some((key, row))).negate())
}

/// The seeds, and all that `step` makes of them and of some rows that stay as they are, again and again.
pub fn iterate<'s, const N: usize>(
    seeds: Rows<'s, u64>,
    fixed: [Rows<'s, u64>; N],
    step: for<'i> fn(Rows<'i, Round>, [Rows<'i, Round>; N]) -> Rows<'i, Round>,
) -> Rows<'s, u64> {
    seeds
        .clone()
        .iterate(|scope, known| distinct(step(known, fixed.map(|rows| rows.enter(scope))).concat(seeds.enter(scope))))
}

/// Carries each row from its key to every key that edges lead to. An edge's first word is its end.
pub fn spread<'s>(seeds: Rows<'s, u64>, edges: Rows<'s, u64>) -> Rows<'s, u64> {
    iterate(seeds, [edges], |known, [edges]| join(known, edges, |_, row, [to, ..]| Some((to, row))))
}
