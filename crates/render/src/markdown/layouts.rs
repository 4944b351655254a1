//! The layouts of the records in the estate's stores.

use std::collections::BTreeMap;

use shallflow_model::flow::Coding;
use shallflow_model::store::{Layout, LayoutField, Store};
use shallflow_model::{Text, tidy};
use shallflow_wording::phrases::{count, list_of_at_most};

use super::Part;
use super::escape::{Inert, inert};
use super::page::Page;
use crate::outline::Outline;

/// Past this many fields in all, the rest are only in `validation.json` and the report.
const MOST_FIELDS: usize = 20_000;
const MOST_STORES: usize = 4;

pub const LAYOUTS: Part =
    Part { heading: "Record layouts", is_present: |outline| all(outline).next().is_some(), write };

/// A record without parts is only a buffer.
fn all<'a>(outline: &Outline<'a>) -> impl Iterator<Item = (&'a Store, &'a Layout)> + use<'a> {
    let stores = outline.validation.stores.iter();
    stores.flat_map(|store| {
        store.layouts.iter().filter(|layout| layout.fields.len() > 1).map(move |layout| (store, layout))
    })
}

/// One that is known only by the field that names it has a phrase for a name.
fn store_name(store: &Store) -> String {
    match store.name.contains(' ') {
        true => format!("what is {}", store.name),
        false => store.name.to_string(),
    }
}

/// A record that several programs write out alike stands once.
fn write(page: &mut Page) {
    let mut layouts = BTreeMap::<_, (&Layout, Vec<String>, Vec<(&Text, u32)>)>::new();
    for (store, layout) in all(page.layout.outline) {
        let fields =
            layout.fields.iter().map(|field| (field.offset, field.length, field.depth, &field.name, holds(field)));
        let key = (&layout.name, layout.length, Vec::from_iter(fields));
        let (_, stores, places) = layouts.entry(key).or_insert((layout, Vec::new(), Vec::new()));
        stores.push(store_name(store));
        places.push((&layout.file_path, layout.line));
    }
    let (mut fields, mut left) = (0, layouts.len());
    for (layout, mut stores, mut places) in layouts.into_values() {
        fields += layout.fields.len();
        if fields > MOST_FIELDS {
            return page.paragraph(format_args!("`validation.json` has {} more.", count(left, "layout")));
        }
        left -= 1;
        tidy(&mut stores);
        tidy(&mut places);
        let sources = places.iter().take(MOST_STORES).map(|(path, line)| page.cite(path, *line, *line));
        let (source, stores) = (Vec::from_iter(sources).join(" "), list_of_at_most(MOST_STORES, stores));
        page.paragraph(format_args!(
            "**{}**, {} in {}. {source}",
            Inert(&layout.name),
            count(layout.length as usize, "byte"),
            Inert(stores)
        ));
        page.table_head(&["Offset:", "Bytes:", "Field", "Holds"]);
        for field in layout.fields.iter() {
            let name = format!("{}{}", "· ".repeat(field.depth.saturating_sub(1) as usize), Inert(&field.name));
            page.row([field.offset.to_string(), field.length.to_string(), name, inert(holds(field))]);
        }
        page.blank();
    }
}

fn holds(field: &LayoutField) -> String {
    let usage = field.usage.and_then(|usage| match usage {
        Coding::Display => None,
        Coding::Binary => Some("binary"),
        Coding::Packed => Some("packed"),
        Coding::Float => Some("floating point"),
        Coding::Index => Some("an index"),
        Coding::Pointer => Some("a pointer"),
    });
    let (times, overlay) =
        (field.occurs.map(|times| format!("{times} times")), field.redefines.then_some("over the same bytes"));
    Vec::from_iter([field.picture.as_deref(), usage, times.as_deref(), overlay].into_iter().flatten()).join(", ")
}
