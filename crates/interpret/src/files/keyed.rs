//! Indexed and relative files, and the form in which they are stored. A relative record's key is its number.

use std::collections::BTreeMap;
use std::ops::{Bound, Range};

use shallflow_exact::{Dialect, File, OpenMode, Organization, Relation, Unit};

use super::Status;
use super::stream::Stream;
use crate::data::Page;

const MAGIC: &str = "shallflow records ";
const VERSION: u32 = 1;
/// What a record or an entry of an index takes beside its bytes.
const OVERHEAD: usize = 96;

/// A key's value, and a stamp that keeps equal values in the order in which they were written.
type Entry = (Vec<u8>, u64);

struct Key {
    range: Range<usize>,
    has_duplicates: bool,
    /// The prime key of each entry.
    index: BTreeMap<Entry, Vec<u8>>,
}

struct Record {
    bytes: Vec<u8>,
    /// For each key.
    stamps: Vec<u64>,
}

pub struct Keyed {
    /// The first line of its stored form.
    header: String,
    is_relative: bool,
    keys: Vec<Key>,
    records: BTreeMap<Vec<u8>, Record>,
    last_stamp: u64,
    /// The key that reads in sequence follow, and where they go on from.
    position: (usize, Bound<Entry>),
    /// The prime key of the record that was read last.
    pub last_read: Vec<u8>,
    pub is_changed: bool,
    pub held: usize,
}

impl Keyed {
    fn new(unit: &Unit, file: &File) -> Self {
        let key = |range, has_duplicates| Key { range, has_duplicates, index: BTreeMap::new() };
        let range = |item: &shallflow_exact::Item| item.offset as usize..(item.offset + item.size) as usize;
        let mut keys: Vec<_> = file.keys.iter().map(|one| key(range(&unit[one.item]), one.has_duplicates)).collect();
        let is_relative = file.organization == Organization::Relative || keys.is_empty();
        if is_relative {
            keys = vec![key(0..0, false)];
        }
        let dialect = if unit.dialect == Dialect::Ibm { "ibm" } else { "gnucobol" };
        let prime = &keys[0].range;
        let kind = if is_relative { "relative".to_owned() } else { format!("indexed {} {}", prime.start, prime.len()) };
        Self {
            header: format!("{MAGIC}{VERSION} {dialect} {kind}\n"),
            is_relative,
            keys,
            records: BTreeMap::new(),
            last_stamp: 0,
            position: (0, Bound::Unbounded),
            last_read: Vec::new(),
            is_changed: false,
            held: 0,
        }
    }

    /// Reads the stored form, or else plain records, as an unloaded file has them. It stops early once it holds more
    /// than `room`. `None` if the file has another organization or prime key.
    pub fn decode(
        unit: &Unit,
        file: &File,
        bytes: Vec<u8>,
        is_text: bool,
        room: usize,
    ) -> Result<Option<Self>, String> {
        let mut keyed = Self::new(unit, file);
        if let Some(mut rest) = bytes.strip_prefix(keyed.header.as_bytes()) {
            while !rest.is_empty() && keyed.held <= room {
                keyed.decode_record(&mut rest).ok_or("it is damaged")?;
            }
        } else if let Some(rest) = bytes.strip_prefix(MAGIC.as_bytes()) {
            let mut ours = keyed.header[MAGIC.len()..].split(' ').map(str::as_bytes);
            let mut theirs = rest.split(|byte| *byte == b' ');
            if ours.next() != theirs.next() {
                return Err("another version of shallflow wrote it".to_owned());
            }
            return if ours.next() == theirs.next() {
                Ok(None)
            } else {
                Err("it was written under the other dialect".to_owned())
            };
        } else {
            keyed.load(file, Page(unit.dialect), bytes, is_text, room)?;
        }
        keyed.is_changed = false;
        Ok(Some(keyed))
    }

    fn load(&mut self, file: &File, page: Page, bytes: Vec<u8>, is_text: bool, room: usize) -> Result<(), String> {
        let has_lines = super::stream::is_text(&bytes) && bytes.contains(&b'\n');
        let mut stream = Stream::new(file, page, bytes, is_text || has_lines, false, OpenMode::Input);
        while self.held <= room
            && let Some((mut record, status)) = stream.read()?
        {
            let number = self.records.len() as u64 + 1;
            record.resize(record.len().max(file.shortest as usize), page.space());
            let fault = Some(status).filter(|status| *status != Status::Success);
            if let Some(fault) = fault.or(Some(self.insert(number, record)).filter(|status| !status.is_success())) {
                return Err(format!(
                    "it is taken as plain records, and number {number} is refused: {}",
                    fault.meaning()
                ));
            }
        }
        Ok(())
    }

    /// Each record is its number (0 in an indexed file), its length, how many stamps it has, those, and its bytes.
    /// Each of the numbers takes eight bytes, the high one first.
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = self.header.clone().into_bytes();
        for (prime, record) in &self.records {
            let head = [self.number_of(prime), record.bytes.len() as u64, record.stamps.len() as u64];
            bytes.extend(head.iter().chain(&record.stamps).flat_map(|number| number.to_be_bytes()));
            bytes.extend(&record.bytes);
        }
        bytes
    }

    fn decode_record(&mut self, rest: &mut &[u8]) -> Option<()> {
        let mut next = || Some(u64::from_be_bytes(rest.split_off(..8)?.try_into().ok()?));
        let (number, length, count) = (next()?, next()?, next()?);
        let mut stamps = (0..count).map(|_| next()).collect::<Option<Vec<_>>>()?;
        let bytes = rest.split_off(..usize::try_from(length).ok()?)?.to_vec();
        // A program may declare other alternate keys than the one that wrote the file.
        if stamps.len() != self.keys.len() {
            stamps = vec![self.records.len() as u64; self.keys.len()];
        }
        self.last_stamp = stamps.iter().fold(self.last_stamp, |last, stamp| last.max(*stamp)).min(u64::MAX / 2);
        let prime = self.prime_of(number, &bytes);
        (!self.records.contains_key(&prime)).then(|| self.put(prime, Record { bytes, stamps }))
    }

    pub fn number_of(&self, prime: &[u8]) -> u64 {
        prime.try_into().ok().filter(|_| self.is_relative).map_or(0, u64::from_be_bytes)
    }

    pub fn prime_of(&self, number: u64, record: &[u8]) -> Vec<u8> {
        if self.is_relative { number.to_be_bytes().to_vec() } else { self.value_of(0, record) }
    }

    fn value_of(&self, key: usize, record: &[u8]) -> Vec<u8> {
        self.keys[key].range.clone().map(|at| record.get(at).copied().unwrap_or(0)).collect()
    }

    pub fn highest(&self) -> Option<&[u8]> {
        self.records.keys().next_back().map(Vec::as_slice)
    }

    fn entry(&self, key: usize, prime: &[u8], record: &Record) -> Entry {
        if key == 0 { (prime.to_vec(), 0) } else { (self.value_of(key, &record.bytes), record.stamps[key]) }
    }

    fn weight(&self, record: &Record) -> usize {
        record.bytes.len()
            + OVERHEAD
            + self.keys.iter().map(|key| key.range.len() + self.keys[0].range.len() + OVERHEAD).sum::<usize>()
    }

    fn put(&mut self, prime: Vec<u8>, record: Record) {
        for key in 0..self.keys.len() {
            let entry = self.entry(key, &prime, &record);
            self.keys[key].index.insert(entry, prime.clone());
        }
        (self.held, self.is_changed) = (self.held + self.weight(&record), true);
        self.records.insert(prime, record);
    }

    pub fn delete(&mut self, prime: &[u8]) -> Status {
        let Some(record) = self.records.remove(prime) else { return Status::NoSuchRecord };
        for key in 0..self.keys.len() {
            let entry = self.entry(key, prime, &record);
            self.keys[key].index.remove(&entry);
        }
        (self.held, self.is_changed) = (self.held - self.weight(&record), true);
        Status::Success
    }

    /// What the alternate keys of a new record, or of a record that replaces `old`, meet in the others.
    fn clash(&self, bytes: &[u8], old: Option<&Record>) -> Status {
        let clashes = (1..self.keys.len()).filter(|&key| {
            let value = self.value_of(key, bytes);
            old.is_none_or(|old| self.value_of(key, &old.bytes) != value)
                && self.keys[key].index.range((value.clone(), 0)..=(value, u64::MAX)).next().is_some()
        });
        let status = |key: usize| {
            if self.keys[key].has_duplicates { Status::DuplicateAlternateKey } else { Status::DuplicateKey }
        };
        clashes.map(status).max().unwrap_or(Status::Success)
    }

    pub fn insert(&mut self, number: u64, bytes: Vec<u8>) -> Status {
        let prime = self.prime_of(number, &bytes);
        let status = if self.records.contains_key(&prime) { Status::DuplicateKey } else { self.clash(&bytes, None) };
        if status.is_success() {
            self.last_stamp += 1;
            self.put(prime, Record { bytes, stamps: vec![self.last_stamp; self.keys.len()] });
        }
        status
    }

    pub fn replace(&mut self, prime: Vec<u8>, bytes: Vec<u8>) -> Status {
        let Some(old) = self.records.get(&prime) else { return Status::NoSuchRecord };
        let status = self.clash(&bytes, Some(old));
        if status.is_success() {
            self.last_stamp += 1;
            let is_same = |key| self.value_of(key, &old.bytes) == self.value_of(key, &bytes);
            let stamps =
                (0..self.keys.len()).map(|key| if is_same(key) { old.stamps[key] } else { self.last_stamp }).collect();
            self.delete(&prime);
            self.put(prime, Record { bytes, stamps });
        }
        status
    }

    /// Positions the file by a key, or by the start of one. Says whether a record meets the condition.
    pub fn start(&mut self, key: usize, relation: Relation, value: &[u8]) -> bool {
        let Some(Key { index, range, .. }) = self.keys.get(key) else { return false };
        let value = if self.is_relative { value } else { &value[..value.len().min(range.len())] };
        let lowest = (value.to_vec(), 0);
        let highest = (value.iter().copied().chain(std::iter::repeat_n(255, range.len())).collect(), u64::MAX);
        let found = match relation {
            Relation::Equal => index.range(lowest..=highest).next(),
            Relation::AtLeast => index.range(lowest..).next(),
            Relation::Greater => index.range(highest..).next(),
            Relation::AtMost => index.range(..=highest).next_back(),
            Relation::Less => index.range(..lowest).next_back(),
            Relation::NotEqual => None,
        };
        found.map(|(entry, _)| self.position = (key, Bound::Included(entry.clone()))).is_some()
    }

    /// Lets the next read give the last one's record again.
    pub fn include_last_read(&mut self) {
        if let Bound::Excluded(entry) = &self.position.1 {
            self.position.1 = Bound::Included(entry.clone());
        }
    }

    /// The next record or the one before, and whether the one after it has the same alternate key.
    pub fn read(&mut self, is_forward: bool) -> Option<(Vec<u8>, bool)> {
        let (key, from) = self.position.clone();
        let index = &self.keys[key].index;
        let (entry, prime) = match from {
            _ if is_forward => index.range((from, Bound::Unbounded)).next(),
            Bound::Unbounded => None,
            _ => index.range((Bound::Unbounded, from)).next_back(),
        }?;
        let following = index.range((Bound::Excluded(entry), Bound::Unbounded)).next();
        (self.position.1, self.last_read) = (Bound::Excluded(entry.clone()), prime.clone());
        Some((self.records.get(prime)?.bytes.clone(), following.is_some_and(|(next, _)| next.0 == entry.0)))
    }
}
