//! The lists that grow with the estate. Each file's entries are a page, which may be on disk.
//!
//! `load` holds entries for as long as the caller does. A dereference, and so `iter`, holds them for good, so work
//! on a whole estate reads the pages' sums instead.

use std::hash::{Hash, Hasher};
use std::ops::{Deref, Index};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use shallflow_model::{Lazy, Text};

#[derive(Debug, Clone)]
pub struct List<T> {
    len: usize,
    /// A hash of all that its entries depend on.
    pub digest: u128,
    entries: Lazy<Vec<T>>,
}

impl<T> List<T> {
    pub fn new(len: usize, digest: u128, entries: Lazy<Vec<T>>) -> Self {
        Self { len, digest, entries }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn load(&self) -> Arc<Vec<T>> {
        self.entries.load()
    }
}

impl<T: Hash> From<Vec<T>> for List<T> {
    fn from(entries: Vec<T>) -> Self {
        Self::new(entries.len(), shallflow_cache::digest(&entries), entries.into())
    }
}

impl<T: Hash> Default for List<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.entries
    }
}

impl<T: PartialEq> PartialEq for List<T> {
    fn eq(&self, other: &Self) -> bool {
        self.load() == other.load()
    }
}

impl<T> Hash for List<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest.hash(state);
    }
}

impl<T: Serialize> Serialize for List<T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.entries.serialize(out)
    }
}

impl<'de, T: Deserialize<'de> + Hash> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Vec::deserialize(input).map(Self::from)
    }
}

/// An entry that belongs to one file.
pub trait Filed: Sized {
    /// What stays in memory of a page.
    type Sums: std::fmt::Debug;

    fn file(&self) -> &Text;
    fn sum_up(entries: &[Self]) -> Self::Sums;
}

#[derive(Debug)]
pub struct Page<T: Filed> {
    pub path: Text,
    pub sums: Arc<T::Sums>,
    pub entries: List<T>,
}

impl<T: Filed> Page<T> {
    /// One that stays in memory.
    pub fn new(path: Text, digest: u128, entries: Vec<T>) -> Self {
        Self { path, sums: Arc::new(T::sum_up(&entries)), entries: List::new(entries.len(), digest, entries.into()) }
    }
}

/// In JSON it is one list.
#[derive(Debug)]
pub struct Paged<T: Filed> {
    /// None is empty.
    pages: Vec<Arc<Page<T>>>,
    /// How many entries stand before each page's end.
    ends: Vec<usize>,
}

impl<T: Filed> Paged<T> {
    pub fn of_pages(pages: impl IntoIterator<Item = Arc<Page<T>>>) -> Self {
        let pages = Vec::from_iter(pages.into_iter().filter(|page| !page.entries.is_empty()));
        let ends = pages.iter().scan(0, |end, page| {
            *end += page.entries.len();
            Some(*end)
        });
        Self { ends: ends.collect(), pages }
    }

    pub fn pages(&self) -> impl ExactSizeIterator<Item = &Page<T>> + Clone {
        self.pages.iter().map(|page| &**page)
    }

    pub fn len(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    pub fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }

    pub fn iter(&self) -> Entries<'_, T> {
        Entries { pages: self.pages.iter(), page: [].iter(), left: self.len() }
    }
}

impl<T: Filed + Clone> Paged<T> {
    /// Copies of the entries that `is_wanted` picks, from the pages that `may_have` one.
    pub fn select(&self, may_have: impl Fn(&Page<T>) -> bool, is_wanted: impl Fn(&T) -> bool) -> Vec<T> {
        let mut found = Vec::new();
        for page in self.pages().filter(|page| may_have(page)) {
            found.extend(page.entries.load().iter().filter(|entry| is_wanted(entry)).cloned());
        }
        found
    }

    pub fn to_vec(&self) -> Vec<T> {
        self.select(|_| true, |_| true)
    }

    /// The pages stay in memory from then on.
    pub fn change_each(&mut self, mut change: impl FnMut(&mut T)) {
        for page in &mut self.pages {
            let mut entries = Vec::clone(&page.entries.load());
            entries.iter_mut().for_each(&mut change);
            *page = Arc::new(Page::new(page.path.clone(), page.entries.digest, entries));
        }
    }
}

pub struct Entries<'a, T: Filed> {
    pages: std::slice::Iter<'a, Arc<Page<T>>>,
    page: std::slice::Iter<'a, T>,
    left: usize,
}

impl<'a, T: Filed> Iterator for Entries<'a, T> {
    type Item = &'a T;

    fn next(&mut self) -> Option<&'a T> {
        if self.page.len() == 0 {
            self.page = self.pages.next()?.entries.iter();
        }
        self.left -= 1;
        self.page.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl<T: Filed> ExactSizeIterator for Entries<'_, T> {}

impl<'a, T: Filed> IntoIterator for &'a Paged<T> {
    type Item = &'a T;
    type IntoIter = Entries<'a, T>;

    fn into_iter(self) -> Entries<'a, T> {
        self.iter()
    }
}

impl<T: Filed> Index<usize> for Paged<T> {
    type Output = T;

    fn index(&self, at: usize) -> &T {
        let page = self.ends.partition_point(|end| *end <= at);
        let entries = &self.pages[page].entries;
        &entries[at + entries.len() - self.ends[page]]
    }
}

/// A file's entries come together, where its first one stood.
impl<T: Filed> FromIterator<T> for Paged<T> {
    fn from_iter<I: IntoIterator<Item = T>>(entries: I) -> Self {
        let (mut places, mut pages) = (FxHashMap::<Text, usize>::default(), Vec::<Vec<T>>::new());
        for entry in entries {
            let at = *places.entry(entry.file().clone()).or_insert(pages.len());
            pages.resize_with(places.len(), Vec::new);
            pages[at].push(entry);
        }
        Self::of_pages(pages.into_iter().map(|own| Arc::new(Page::new(own[0].file().clone(), 0, own))))
    }
}

impl<T: Filed> Default for Paged<T> {
    fn default() -> Self {
        Self::of_pages([])
    }
}

impl<T: Filed> Clone for Paged<T> {
    fn clone(&self) -> Self {
        Self { pages: self.pages.clone(), ends: self.ends.clone() }
    }
}

impl<T: Filed + PartialEq> PartialEq for Paged<T> {
    fn eq(&self, other: &Self) -> bool {
        self.pages().map(|page| &page.entries).eq(other.pages().map(|page| &page.entries))
    }
}

impl<T: Filed + Serialize> Serialize for Paged<T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut list = out.serialize_seq(Some(self.len()))?;
        for page in &self.pages {
            page.entries.load().iter().try_for_each(|entry| list.serialize_element(entry))?;
        }
        list.end()
    }
}

impl<'de, T: Filed + Deserialize<'de>> Deserialize<'de> for Paged<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Vec::deserialize(input).map(Self::from_iter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
    struct Line(Text, u32);

    impl Filed for Line {
        type Sums = u32;

        fn file(&self) -> &Text {
            &self.0
        }

        fn sum_up(lines: &[Self]) -> u32 {
            lines.iter().map(|line| line.1).sum()
        }
    }

    #[test]
    fn a_list_in_any_order_gives_one_page_for_each_file_and_loses_nothing() {
        let lines: Paged<Line> = serde_json::from_str(r#"[["b",1],["a",2],["b",3],["c",4]]"#).unwrap();
        assert_eq!(serde_json::to_string(&lines).unwrap(), r#"[["b",1],["b",3],["a",2],["c",4]]"#);
        assert_eq!(Vec::from_iter(lines.pages().map(|page| *page.sums)), [4, 2, 4]);
        assert!((0..4).map(|at| &lines[at]).eq(&lines) && lines.iter().skip(1).len() == 3);
        assert_eq!(lines.select(|page| *page.sums == 4, |line| line.1 > 1), [lines[1].clone(), lines[3].clone()]);
    }
}
