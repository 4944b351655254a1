//! The stores, and the edges of the field flow that lead from each.

use rayon::prelude::*;
use serde::Serialize;
use shallflow_artifacts::Reuse;
use shallflow_artifacts::digests::runs;
use shallflow_cache::digest;
use shallflow_lineage::{Atlas, PackedStore};
use shallflow_model::Result;
use shallflow_model::flow::Medium;
use shallflow_model::store::{Layout, LayoutField, Store};

use super::files::Folder;

/// About so many stores share a data file.
const RUN: usize = 8;

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    packed: &'a PackedStore,
    #[serde(serialize_with = "pack")]
    store: Option<&'a Store>,
    #[serde(skip)]
    digest: Option<u128>,
}

/// A store's fields are most of its bytes, so they are rows, in the order in which `lineage.js` unpacks them.
fn pack<S: serde::Serializer>(store: &Option<&Store>, out: S) -> std::result::Result<S::Ok, S::Error> {
    fn row(field: &LayoutField) -> impl Serialize {
        let LayoutField { name, depth, offset, length, usage, picture, occurs, redefines } = field;
        (name, depth, offset, length, usage, picture, occurs.unwrap_or(0), u8::from(*redefines))
    }
    fn layout(Layout { name, file_path, line, length, programs, fields }: &Layout) -> impl Serialize {
        (name, file_path, line, length, programs, Vec::from_iter(fields.iter().map(row)))
    }
    let packed = store.map(|store| {
        (Store { layouts: Vec::new(), ..store.clone() }, Vec::from_iter(store.layouts.iter().map(layout)))
    });
    packed.serialize(out)
}

/// Returns the name of their list, in the order in which `walk.js` unpacks it. `stores` are in the order of their names.
pub fn write(folder: &Folder, reuse: &Reuse, atlas: &Atlas, stores: &[Store], digests: &[u128]) -> Result<String> {
    let packed = atlas.packed_stores();
    let entry = |packed| {
        let &PackedStore { ref name, kind, ref scope, .. } = packed;
        let index = stores.binary_search_by(|it| (&it.name, it.kind, &it.scope).cmp(&(name, kind, scope)));
        Entry { packed, store: index.ok().map(|index| &stores[index]), digest: index.ok().map(|index| digests[index]) }
    };
    let entries: Vec<Entry> =
        packed.iter().map(entry).filter(|it| it.store.is_some() || it.packed.kind == Medium::Spool).collect();
    let runs = runs(&Vec::from_iter(entries.iter().map(|entry| digest(&(entry.packed, entry.digest)))), RUN);
    let runs = Vec::from_iter(runs.into_iter().map(|(run, key)| (&entries[run], key)));
    let put = |(run, key): &(&[Entry], u128)| {
        folder.remembered(reuse, "stores", reuse.key(|| *key), || folder.put("stores", run))
    };
    let names: Vec<String> = runs.par_iter().map(put).collect::<Result<_>>()?;
    let list = runs.iter().zip(&names).flat_map(|((run, _), name)| run.iter().map(move |entry| (entry, name)));
    let list = list.map(|(Entry { packed, store, .. }, name)| {
        let aliases = store.map_or(&[][..], |store| &store.aliases);
        (&packed.key, &packed.name, packed.kind, &packed.scope, aliases, name)
    });
    folder.put("stores", &list.collect::<Vec<_>>())
}
