//! Finds what the screen calls each field. A wrong label is worse than none, so a doubtful one is left out.

use std::collections::BTreeMap;

use super::{Macro, Map};
use crate::Labels;

/// Longer text is a prompt or an instruction.
const MAX_WORDS: usize = 4;
/// How far above a list its heading may stand, in rows.
const MAX_HEADING_ROWS: u32 = 3;
/// A text that stands further to the left is a title.
const MAX_GAP: u32 = 24;
const DATE_PARTS: [(&str, &[&str]); 3] =
    [("day", &["DD", "DAY"]), ("month", &["MM", "MON", "MTH", "MONTH"]), ("year", &["YY", "YR", "YEAR"])];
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
        // "D.O.B." is one word.
        let is_dotted = |word: &str| word.len() > 3 && word.split('.').all(|letter| letter.len() <= 1);
        let undotted = |word: &str| if is_dotted(word) { word.replace('.', "") } else { word.to_owned() };
        let text = Vec::from_iter(text.split(' ').map(undotted)).join(" ");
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
    let is_text = |other: &Spot| !other.is_variable() && !other.is_punctuation();
    let start = spots[..index].iter().rposition(is_text).filter(|start| is_beside(&&spots[*start]))?;
    let after = Vec::from_iter(spots[start + 1..].iter().take_while(|other| is_beside(other) && !is_text(other)));
    let mut fields = Vec::from_iter(after.iter().copied().filter(|other| other.is_variable()));
    let label = spots[start].label().filter(|_| fields[0].column <= spots[start].end + MAX_GAP)?;
    // The label of an amount is not that of the sign before it.
    if fields.len() > 1 {
        fields.retain(|field| !field.name.contains("SIGN"));
    }
    let position = fields.iter().position(|field| field.name == spots[index].name)?;
    if fields.len() == 1 {
        return Some(label);
    }
    let date_part =
        |field: &&Spot| DATE_PARTS.iter().find(|(_, ends)| ends.iter().any(|end| field.name.ends_with(end)));
    if let Some(parts) = fields.iter().map(date_part).collect::<Option<Vec<_>>>() {
        return Some(format!("{label} {}", parts[position].0));
    }
    let choices = Vec::from_iter(label.split('/').map(str::trim));
    if choices.len() == fields.len() {
        // "Fire cover/premium" is the fire cover and the fire premium.
        let shared = choices[0].rsplit_once(' ').filter(|_| position > 0 && !choices[position].contains(' '));
        return Some(
            shared.map_or(choices[position].to_owned(), |(start, _)| format!("{start} {}", choices[position])),
        );
    }
    // The label of `___-__-____` is that of the whole number.
    let stem = |field: &'_ Spot| field.name.strip_suffix(|_| true).map(str::to_owned);
    let is_cut_up = after.windows(3).any(|run| run[0].is_variable() && run[1].is_punctuation() && run[2].is_variable())
        || fields.iter().all(|field| stem(field) == stem(fields[0]));
    if is_cut_up { Some(format!("{label} part {}", position + 1)) } else { (position == 0).then_some(label) }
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
