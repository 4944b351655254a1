//! Finds what the screen calls each field. A wrong label is worse than none, so a doubtful one is left out.

use std::collections::BTreeMap;

use super::{Macro, Map};
use crate::Labels;

/// Longer text is a prompt or an instruction.
const MAX_WORDS: usize = 4;
/// How far above a list its heading may stand, in rows.
const MAX_HEADING_ROWS: u32 = 3;
/// No screen has room for more.
const MAX_FIELDS: usize = 2_000;

struct Spot<'a> {
    row: u32,
    column: u32,
    end: u32,
    /// Empty for fixed text.
    name: &'a str,
    text: String,
}

impl<'a> Spot<'a> {
    fn new(field: &'a Macro) -> Option<Self> {
        let (row, column) = field.position()?;
        let text = field.literal("INITIAL").unwrap_or_default().trim().to_owned();
        let is_stopper = field.name.is_empty() && text.is_empty();
        (!is_stopper).then(|| Self { row, column, end: column + field.length(), name: &field.name, text })
    }

    fn is_variable(&self) -> bool {
        !self.name.is_empty()
    }

    fn is_punctuation(&self) -> bool {
        !self.is_variable() && !self.text.contains(char::is_alphabetic)
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.column < other.end && other.column < self.end
    }

    fn label(&self) -> Option<String> {
        let text = self.text.split('(').next().filter(|_| !self.is_variable())?;
        let is_filler = |c: char| c.is_whitespace() || ":.=>_*".contains(c);
        let words: Vec<&str> = text.split(is_filler).filter(|word| word.contains(char::is_alphanumeric)).collect();
        let is_several = text.trim_end_matches(is_filler).contains("   ");
        let is_label = text.starts_with(char::is_alphabetic) && !text.contains('?') && !is_several;
        (is_label && words.len() <= MAX_WORDS && text.len() > 1).then(|| words.join(" "))
    }
}

pub(super) fn labels(map: &Map) -> Labels {
    let mut spots: Vec<Spot> = map.fields.iter().take(MAX_FIELDS).filter_map(|field| Spot::new(field)).collect();
    spots.sort_by_key(|spot| (spot.row, spot.column));
    let mut named: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for (index, spot) in spots.iter().enumerate().filter(|(_, spot)| spot.is_variable()) {
        let label = to_the_left(&spots, index).or_else(|| heading(&spots, index));
        label.into_iter().for_each(|label| named.entry(label).or_default().push(spot.name));
    }
    let unique = named.into_iter().filter(|(_, fields)| fields.len() == 1);
    unique.map(|(label, fields)| (fields[0].into(), label.into())).collect()
}

fn to_the_left(spots: &[Spot], index: usize) -> Option<String> {
    let is_beside = |other: &&Spot| other.row == spots[index].row;
    // The label of `__/__/____` is that of the whole date, and of none of its parts.
    if let [_, mark, next, ..] = &spots[index..]
        && is_beside(&next)
        && mark.is_punctuation()
        && next.is_variable()
    {
        return None;
    }
    spots[..index].iter().rev().take_while(is_beside).find(|spot| !spot.is_punctuation())?.label()
}

/// The heading of the list in which a field stands, with the number of its row.
fn heading(spots: &[Spot], index: usize) -> Option<String> {
    let spot = &spots[index];
    let is_alike = |other: &&Spot| other.is_variable() && (other.column, other.end) == (spot.column, spot.end);
    let is_in_column = |other: &&Spot| other.overlaps(spot) && !other.is_punctuation();
    let above = || spots[..index].iter().rev().filter(is_in_column);
    let earlier = above().take_while(is_alike).count();
    let has_next = spots[index + 1..].iter().find(is_in_column).is_some_and(|next| is_alike(&next));
    let (top, heading) = (above().take(earlier).last().unwrap_or(spot), above().nth(earlier)?);
    let is_shared = spots.iter().filter(|other| other.row == top.row && other.overlaps(heading)).count() > 1;
    let is_list = (earlier > 0 || has_next) && top.row - heading.row <= MAX_HEADING_ROWS && !is_shared;
    heading.label().filter(|_| is_list).map(|label| format!("{label} {}", earlier + 1))
}
