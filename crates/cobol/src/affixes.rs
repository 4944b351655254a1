//! The starts and ends of a name that say where or how a field is kept, or that only its place explains.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::sync::Arc;

use shallflow_model::FieldType;
use shallflow_wording::{Reading, run_together};

use super::data::Item;
use super::naming::{MAX_PREFIX, Namer, is_empty_word};
use super::shape::Usage;

/// So many items that start alike do so by design. No more than the second number are compared.
const MIN_GROUP: usize = 3;
const MAX_NEIGHBOURS: usize = 40;
/// A field that stands more items away is no neighbour.
const MAX_DISTANCE: u32 = 300;
pub const HOST_PREFIXES: [&str; 3] = ["DB2", "DCL", "HV"];
const AREA_PREFIXES: [&str; 2] = ["CA", "COMM"];
const AREA_NAMES: [&str; 3] = ["COMMAREA", "COMM-AREA", "COMMUNICATION-AREA"];
const TWIN_ENDINGS: [&str; 6] = ["-N", "-X", "-9", "-R", "-NUM", "-ALPHA"];
/// In the order in which they stand in a timestamp.
const DATE_PARTS: [(&str, &[&str]); 7] = [
    ("century", &["CC"]),
    ("year", &["YY", "YYYY", "CCYY", "YR", "YEAR"]),
    ("month", &["MM", "MON", "MO", "MONTH"]),
    ("day", &["DD", "DA", "DAY"]),
    ("hour", &["HH", "HR", "HOUR"]),
    ("minute", &["MM", "MI", "MIN", "MN", "MINUTE"]),
    ("second", &["SS", "SEC", "SECOND"]),
];
/// A field that is longer holds no answer, so its `NO` is a number.
const MAX_ANSWER: u64 = 3;

/// How a value is held, where a name ends by saying so.
#[derive(Clone, Copy)]
pub enum Form {
    Numeric,
    Text,
    Edited,
}

impl Namer<'_, '_> {
    fn item(&self, id: u32) -> &Item<'_> {
        &self.data.items[id as usize]
    }

    /// The named fields of its group, itself included.
    fn siblings(&self, id: u32) -> impl Iterator<Item = &Item<'_>> {
        let all = self.item(id).parent.into_iter().flat_map(|parent| self.data.children(parent));
        all.map(|other| self.item(other)).filter(|it| !it.name.is_empty() && !it.is_condition()).take(MAX_NEIGHBOURS)
    }

    /// An item's name without an ending that its picture explains: `-N` on a number, or `-INT` on a binary one.
    pub fn form(&self, id: u32) -> Option<(&str, Form)> {
        let item = self.item(id);
        let (stem, ending) = item.name.rsplit_once('-').filter(|_| !item.is_group)?;
        let form = match (item.shape.data_type, ending) {
            (FieldType::Number(digits), "INT" | "SINT") if item.usage == Usage::Binary && digits.decimal == 0 => {
                return Some((stem, Form::Numeric));
            }
            (FieldType::Number(_), "N" | "9") => Form::Numeric,
            (FieldType::Characters(_), "X" | "AN") => Form::Text,
            (FieldType::Formatted, "E" | "ED" | "DIS" | "DISP") => Form::Edited,
            _ => return None,
        };
        // `RATE-9` beside `RATE-8` is the ninth, and `AXIS-X` beside `AXIS-Y` is no text.
        let is_series = self
            .siblings(id)
            .filter_map(|other| other.name.strip_prefix(stem))
            .any(|other| other.len() == 2 && other.starts_with('-') && !TWIN_ENDINGS.contains(&other) && other != "-E");
        (!is_series && !self.read(stem).words.iter().all(|word| is_empty_word(word))).then_some((stem, form))
    }

    /// `AGE-N` and `AGE-X` are the age, where one is the other's bytes as a number or as text.
    pub fn plain_twin(&self, id: u32) -> Option<&str> {
        let item = self.item(id);
        let stem = TWIN_ENDINGS.iter().find_map(|ending| item.name.strip_suffix(ending))?;
        let names = TWIN_ENDINGS.iter().chain(&[""]).map(|ending| format!("{stem}{ending}"));
        let is_twin = |other: u32| other != id && self.item(other).storage == item.storage;
        names.into_iter().any(|name| self.data.named(&name).any(is_twin)).then_some(stem)
    }

    /// `name`, with a last part spelled out that the field's neighbours, size or use explain.
    pub fn with_plain_ending<'s>(&self, id: u32, name: &'s str) -> Cow<'s, str> {
        let (start, last) = name.split_at(name.rfind('-').map_or(0, |hyphen| hyphen + 1));
        let word = match last {
            _ if self.context.glossary.defines(last) => None,
            "NO" if self.item(id).shape.size > MAX_ANSWER && !start.ends_with("YES-") => Some("number"),
            "SUB" if self.uses.positions.contains(&id) => Some("index"),
            _ => self.date_part(id, last),
        };
        word.map_or(name.into(), |word| format!("{start}{}", word.to_uppercase()).into())
    }

    /// What `MM` and the like stand for, by the part of a date or time that stands next to it.
    fn date_part(&self, id: u32, ending: &str) -> Option<&'static str> {
        let places =
            |ending: &str| Vec::from_iter((0..DATE_PARTS.len()).filter(|at| DATE_PARTS[*at].1.contains(&ending)));
        let own = Some(places(ending)).filter(|own| !own.is_empty())?;
        let parts = self.siblings(id).filter(|other| other.storage != self.item(id).storage).map(|other| {
            let name = TWIN_ENDINGS.iter().find_map(|ending| other.name.strip_suffix(ending)).unwrap_or(other.name);
            (other.storage.start.abs_diff(self.item(id).storage.start), places(name.rsplit('-').next().unwrap_or(name)))
        });
        let beside = |(distance, theirs): (u64, Vec<usize>)| {
            own.iter().find(|own| theirs.iter().any(|other| other.abs_diff(**own) == 1)).map(|own| (distance, *own))
        };
        parts.filter_map(beside).min().map(|(_, place)| DATE_PARTS[place].0)
    }

    /// The words for `name`, without the codes at its start that say only which record it is in.
    pub fn without_prefix(&self, id: u32, name: &str) -> Arc<Reading> {
        let (whole, parts) = (self.read(name), Vec::from_iter(name.split('-')));
        if self.context.glossary.defines(name) {
            return whole;
        }
        let (first, shared) = (self.prefix_length(id, &parts), LazyCell::new(|| self.shared_start(id, &parts)));
        let is_unsettled = |part: &str| part.len() == 1 || whole.unknown.iter().any(|it| it.eq_ignore_ascii_case(part));
        let is_dropped =
            |at: &usize| *at < first || is_unsettled(parts[*at]) && *at < *shared && self.is_code(parts[*at]);
        let is_date_part = |word: &str| DATE_PARTS.iter().any(|(part, _)| *part == word);
        if !(0..parts.len()).any(|at| is_dropped(&at)) && !matches!(&whole.words[..], [word] if is_date_part(word)) {
            return whole;
        }
        let (codes, rest): (Vec<usize>, Vec<usize>) = (0..parts.len()).partition(is_dropped);
        let joined = |places: &[usize], mark| Vec::from_iter(places.iter().map(|at| parts[*at])).join(mark);
        let prefix = joined(&codes, " ").to_uppercase();
        let mut shorter = Arc::unwrap_or_clone(self.read(&joined(&rest, "-")));
        shorter.prefix = (!codes.is_empty()).then(|| prefix.clone()).or(shorter.prefix);
        let says_nothing = shorter.words.iter().all(|word| is_empty_word(word));
        // One short word needs that of its group: "discharge day", "motor value".
        let group = match &shorter.words[..] {
            [word] if is_date_part(word) => self.date_around(id),
            words if words == whole.words => return shorter.into(),
            [word] if word.len() <= MAX_PREFIX || says_nothing => self.group_behind(id, &prefix),
            _ if says_nothing => self.group_behind(id, &prefix),
            _ => return shorter.into(),
        };
        let is_place = prefix.split(' ').any(|code| HOST_PREFIXES.contains(&code) || AREA_PREFIXES.contains(&code));
        match group {
            Some(group) => {
                shorter.words.splice(..0, Vec::from_iter(group.into_iter().filter(|it| !shorter.words.contains(it))));
                shorter.into()
            }
            None if shorter.words == whole.words || !says_nothing && (is_place || *shared > 0) => shorter.into(),
            None => whole,
        }
    }

    /// A first part that means nothing and that the neighbours have too, so that it says nothing of the field.
    pub fn record_prefix(&self, id: u32) -> Option<&str> {
        let (prefix, _) = self.item(id).name.split_once('-')?;
        let is_short = prefix.len() <= MAX_PREFIX || self.is_in_passed_area(id);
        // Among fields that mostly start otherwise, it says which of them belong together.
        let has_it = |item: &Item| in_common(item.name, &[prefix]) == 1;
        let is_usual = || {
            self.data.lineage(id).skip(1).any(|group| has_it(self.item(group)))
                || 2 * self.siblings(id).filter(|other| has_it(other)).count() >= self.siblings(id).count()
        };
        (is_short && self.context.glossary.is_meaningless(prefix) && self.is_shared(id, &[prefix]) && is_usual())
            .then_some(prefix)
    }

    fn is_in_passed_area(&self, id: u32) -> bool {
        self.data.lineage(id).skip(1).any(|group| AREA_NAMES.iter().any(|name| self.item(group).name.contains(name)))
    }

    /// Whether a group around it, or a field beside it, starts with these parts too.
    fn is_shared(&self, id: u32, start: &[&str]) -> bool {
        let has_start = |other: u32| other != id && in_common(self.item(other).name, start) == start.len();
        let Some(parent) = self.item(id).parent else { return false };
        let near = id.saturating_sub(MAX_DISTANCE)..self.item(parent).end.min(self.item(id).end + MAX_DISTANCE);
        self.data.lineage(id).chain(near.filter(|other| self.item(*other).parent == Some(parent))).any(has_start)
    }

    /// How many first parts say where it is kept: `WS-CA-`, `DB2-`, or a record's code and a letter for its layout.
    fn prefix_length(&self, id: u32, parts: &[&str]) -> usize {
        let (item, mut length) = (self.item(id), usize::from(self.record_prefix(id).is_some()));
        let record = self.item(self.data.record(id)).storage;
        while length + 1 < parts.len() && !self.context.glossary.defines(parts[length]) {
            let (part, is_shared) = (parts[length], || self.is_shared(id, &parts[..=length]));
            let is_prefix = match part.len() {
                1 => length > 0 && !parts[length - 1].starts_with('W') && self.is_code(part) && is_shared(),
                _ if HOST_PREFIXES.contains(&part) => !item.is_group && self.uses.exchanged.overlaps(record),
                _ => AREA_PREFIXES.contains(&part) && parts[length + 1] != "AREA" && is_shared(),
            };
            if !is_prefix {
                break;
            }
            length += 1;
        }
        length.min(parts.len() - 1)
    }

    /// With how many of these parts the names of all the items of its group start.
    fn shared_start(&self, id: u32, parts: &[&str]) -> usize {
        let (mut shared, mut count) = (parts.len() - 1, 0);
        for other in self.siblings(id) {
            (shared, count) = (in_common(other.name, &parts[..shared]), count + 1);
            if shared == 0 {
                break;
            }
        }
        if count >= MIN_GROUP { shared } else { 0 }
    }

    fn is_code(&self, part: &str) -> bool {
        let reading = self.read(part);
        reading.words.len() == 1 && !reading.unknown.is_empty() && reading.words[0] == part.to_uppercase()
            || part.len() == 1 && self.context.glossary.is_meaningless(part)
    }

    /// A group's words, from the first that is one.
    fn group_words(&self, group: u32) -> Vec<String> {
        let name = self.item(group).name;
        let name = TWIN_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
        let reading = self.read(name.trim_start_matches("DB2-"));
        let is_code = |word: &&String| word.len() <= 1 || reading.unknown.contains(&word.to_uppercase());
        reading.words.iter().skip_while(is_code).cloned().collect()
    }

    /// The words for the date or time of which it is a part.
    fn date_around(&self, id: u32) -> Option<Vec<String>> {
        let parent = self.item(id).parent?;
        // A group that only cuts up a date is known by that date.
        let is_same = |other: &u32| self.item(*other).storage == self.item(parent).storage;
        let cut_up = self.item(parent).parent.and_then(|above| self.data.children(above).find(is_same));
        let is_date = |words: &Vec<String>| words.iter().any(|word| ["date", "time", "timestamp"].contains(&&**word));
        cut_up.into_iter().chain([parent]).map(|group| self.group_words(group)).find(is_date)
    }

    /// The words of a group around it for which one of these codes stands: `CM` in `CUSTOMER-MASTER-RECORD`.
    pub fn group_behind(&self, id: u32, codes: &str) -> Option<Vec<String>> {
        let is_telling = |code: &&str| !code.is_empty() && !code.starts_with('W') && !AREA_PREFIXES.contains(code);
        codes.rsplit(' ').filter(is_telling).find_map(|code| {
            self.data.lineage(id).skip(1).map(|group| self.group_words(group)).find_map(|mut words| {
                words.truncate(run_together(&code.to_lowercase(), &words, 1)?);
                Some(words)
            })
        })
    }
}

fn in_common(name: &str, parts: &[&str]) -> usize {
    let mut rest = Some(name.as_bytes());
    let mut takes = |part: &str| {
        let (head, tail) = rest?.split_at_checked(part.len())?;
        rest = tail.get(1..);
        Some(matches!(tail, [] | [b'-', ..]) && head.eq_ignore_ascii_case(part.as_bytes()))
    };
    parts.iter().take_while(|part| takes(part) == Some(true)).count()
}
