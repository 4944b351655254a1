//! Finds the fields of a symbolic map: by their names if it was generated, and by their shapes if it was not.

use shallflow_model::Text;

use super::data::{Data, Item};
use super::shape::Usage;
use super::usage::Uses;

/// The letter by which a name says which of a field's attributes it is.
const ATTRIBUTES: [(&str, &str); 7] = [
    ("L", "length"),
    ("F", "flag"),
    ("A", "attribute"),
    ("C", "colour"),
    ("P", "symbol set"),
    ("H", "highlight"),
    ("V", "validation"),
];
/// A generated map has a field among this many of its first items.
const OPENING: usize = 12;

/// What an item is of a field on the screen.
pub struct MapField {
    /// The field's name on the map.
    pub stem: String,
    /// `None` for its text.
    pub attribute: Option<&'static str>,
    /// The items that hold its text.
    pub texts: Vec<u32>,
}

/// The name of the map that a record holds.
pub fn map_in(data: &Data, uses: &Uses, record: u32) -> Option<Text> {
    let item = &data.items[record as usize];
    let own = |id: u32| {
        let item = &data.items[id as usize];
        let mut opening = data.items[id as usize..item.end as usize].iter().skip(1).take(OPENING);
        let generated = item.name.strip_suffix(['I', 'O']).filter(|_| opening.any(|it| is_generated(data, it.name)));
        generated.map(Text::from).or_else(|| Some(uses.maps.get(&id)?.clone().unwrap_or_else(|| item.name.into())))
    };
    // A program lays a table of its own over the rows of a list.
    let earlier = std::iter::successors(Some(record), |id| Some(data.record(id.checked_sub(1)?)));
    earlier.take_while(|id| data.items[*id as usize].storage.start == item.storage.start).find_map(own)
}

/// `id` is in a record that holds a map.
pub fn field(data: &Data, id: u32) -> Option<MapField> {
    let name = data.items[id as usize].name;
    if !is_generated(data, name) {
        return by_shape(data, id);
    }
    let (stem, letter) = name.split_at(name.len() - 1);
    let texts = ['I', 'O'].into_iter().filter_map(|letter| data.find(&format!("{stem}{letter}"))).collect();
    Some(MapField { stem: stem.to_owned(), attribute: attribute(letter), texts })
}

fn attribute(letter: &str) -> Option<&'static str> {
    ATTRIBUTES.iter().find(|(own, _)| *own == letter).map(|(_, words)| *words)
}

/// `NAMEI` or `NAMEO`, with `NAMEL` and the other attributes beside it.
fn is_generated(data: &Data, name: &str) -> bool {
    let stem = name.strip_suffix(|last: char| last.is_ascii_alphabetic()).unwrap_or_default();
    let has = |letter: char| data.find(&format!("{stem}{letter}")).is_some();
    !stem.is_empty() && (has('A') && has('O') || (has('A') || has('F')) && has('I') && has('L'))
}

fn is_length(item: &Item) -> bool {
    item.usage == Usage::Binary && item.shape.size == 2 && !item.is_group
}

/// Whatever it is called, a field is a binary length, an attribute byte, any further attributes, and its text.
fn by_shape(data: &Data, id: u32) -> Option<MapField> {
    let item = |id: u32| &data.items[id as usize];
    let opens_field = |id: u32| (id..item(id).end).map(item).find(|inner| !inner.is_group).is_some_and(is_length);
    let own = data.children(item(id).parent?).filter(|id| item(*id).takes_space() && !item(*id).is_redefinition);
    let own = Vec::from_iter(own);
    let runs = own.chunk_by(|_, next| !opens_field(*next)).filter(|run| run.len() > 2 && is_length(item(run[0])));
    let runs = Vec::from_iter(runs);
    let is_it = |other: &u32| item(*other).storage.start == item(id).storage.start;
    let (run, position) = runs.iter().find_map(|run| Some((*run, run.iter().position(is_it)?)))?;
    let last = run.iter().rposition(|id| !item(*id).name.is_empty()).filter(|last| *last > 1)?;
    let (length, text) = (item(run[0]).name, item(run[last]).name);
    if run[1..last].iter().any(|id| item(*id).shape.size > 1 && !item(*id).name.is_empty()) {
        return None;
    }
    // What the names of one field have in common is its name, less what other fields start with too.
    let mut stem = Vec::from_iter(text.split('-').filter(|part| length.split('-').any(|other| other == *part)));
    let starts = |run: &&[u32]| item(run[0]).name.split('-').next() == stem.first().copied();
    let is_prefixed = stem.len() > 1 && runs.iter().all(starts);
    stem.drain(..usize::from(is_prefixed));
    let attribute = match position {
        0 => Some("length"),
        1 => Some("attribute"),
        _ if position == last => None,
        _ => item(id).name.split('-').rev().find_map(attribute).or(Some("extended attribute")),
    };
    Some(MapField {
        stem: if stem.is_empty() { text.to_owned() } else { stem.join("-") },
        attribute,
        texts: vec![run[last]],
    })
}
