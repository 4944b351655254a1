//! The stores, and the edges of the field flow that lead from each.

use rayon::prelude::*;
use serde::Serialize;
use shallflow_artifacts::{Reuse, runs};
use shallflow_lineage::{Atlas, PackedStore};
use shallflow_model::Result;
use shallflow_model::flow::Medium;
use shallflow_model::store::Store;

use super::files::Folder;

/// About so many stores share a data file.
const RUN: usize = 8;

#[derive(Hash, Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    packed: &'a PackedStore,
    store: Option<&'a Store>,
}

/// Returns the name of their list, in the order in which `walk.js` unpacks it. `stores` are in the order of their names.
pub fn write(folder: &Folder, reuse: &Reuse, atlas: &Atlas, stores: &[Store]) -> Result<String> {
    let packed = atlas.packed_stores();
    let entry = |packed| {
        let &PackedStore { ref name, kind, ref scope, .. } = packed;
        let index = stores.binary_search_by(|it| (&it.name, it.kind, &it.scope).cmp(&(name, kind, scope)));
        Entry { packed, store: index.ok().map(|index| &stores[index]) }
    };
    let entries: Vec<Entry> =
        packed.iter().map(entry).filter(|it| it.store.is_some() || it.packed.kind == Medium::Spool).collect();
    let runs = runs(&entries, RUN);
    let put = |(run, key): &(&[Entry], u128)| {
        folder.remembered(reuse, "stores", reuse.key(|| *key), || folder.put("stores", run))
    };
    let names: Vec<String> = runs.par_iter().map(put).collect::<Result<_>>()?;
    let list = runs.iter().zip(&names).flat_map(|((run, _), name)| run.iter().map(move |entry| (entry, name)));
    let list = list.map(|(Entry { packed, store }, name)| {
        let aliases = store.map_or(&[][..], |store| &store.aliases);
        (&packed.key, &packed.name, packed.kind, &packed.scope, aliases, name)
    });
    folder.put("stores", &list.collect::<Vec<_>>())
}
