//! The names under which an example gives its values.

use rustc_hash::FxHashMap;
use shallflow_exact::Text;

use crate::layout::Leaf;
use crate::library::Cast;

/// Values by name. A name that comes again, as in a second record, is numbered: `AMOUNT#2`.
#[derive(Default)]
pub struct Names {
    pub values: Vec<(String, String)>,
    counts: FxHashMap<String, usize>,
}

impl Names {
    pub fn numbered(&mut self, name: String) -> String {
        let count = self.counts.entry(name.clone()).or_default();
        *count += 1;
        if *count == 1 { name } else { format!("{name}#{count}") }
    }

    pub fn add(&mut self, name: String, value: String) -> String {
        let name = self.numbered(name);
        self.values.push((name.clone(), value));
        name
    }
}

/// The names that several items among the leaves have.
pub fn twins(cast: &Cast, leaves: &[Leaf]) -> Vec<Text> {
    let (mut first, mut twins) = (FxHashMap::default(), Vec::new());
    for leaf in leaves {
        let name = cast.field(leaf.field).item().name.clone();
        twins.extend(name.filter(|name| *first.entry(name.clone()).or_insert(leaf.field) != leaf.field));
    }
    twins
}

/// As COBOL would refer to it.
pub fn name(cast: &Cast, leaf: &Leaf, twins: &[Text]) -> String {
    let field = cast.field(leaf.field);
    let unit = field.unit();
    let mut named = unit.ancestry(field.id.1).filter_map(|item| unit[item].name.as_deref());
    let mut name = named.next().unwrap_or("FILLER").to_owned();
    if field.name().is_empty() {
        name = format!("FILLER OF {name}");
    } else if let Some(group) = named.next().filter(|_| twins.iter().any(|twin| **twin == *name)) {
        name = format!("{name} OF {group}");
    }
    if !leaf.subscripts.is_empty() {
        name += &format!("({})", leaf.subscripts.iter().map(u32::to_string).collect::<Vec<_>>().join(", "));
    }
    if let Some(start) = leaf.part {
        name += &format!("({}:{})", start + 1, leaf.size);
    }
    name
}
