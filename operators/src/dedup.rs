//! Exact deduplication that keeps every origin.

use differential_dataflow::ExchangeData;
use xxhash_rust::xxh3::xxh3_128;

use crate::Collection;

/// The hash under which [`dedup`] groups a text. At 128 bits, equal hashes stand for equal texts.
pub fn content_hash(content: &str) -> u128 {
    xxh3_128(content.as_bytes())
}

/// Groups items of equal content: one record for each distinct text, with its hash and its sorted origins.
///
/// An origin that occurs twice is listed twice, so the lists' lengths add up to the number of items.
pub fn dedup<C, P>(items: Collection<'_, (C, P)>) -> Collection<'_, (u128, Vec<P>)>
where
    C: AsRef<str> + Clone + 'static,
    P: ExchangeData,
{
    items.map(|(content, origin)| (content_hash(content.as_ref()), origin)).reduce_named("Dedup", |_, origins, out| {
        let repeated = origins.iter().flat_map(|&(origin, count)| (0..count).map(|_| origin.clone()));
        out.push((repeated.collect(), 1));
    })
}
