//! Sets of bytes, to tell whether a write may touch a field.

use super::{Expr, Storage};

/// Sorted ranges that do not touch.
#[derive(Debug, Clone, Default)]
pub struct StorageSet(Vec<Storage>);

impl StorageSet {
    pub fn everything() -> Self {
        Self(vec![Storage::EVERYTHING])
    }

    pub fn insert(&mut self, added: Storage) {
        if added.start >= added.end {
            return;
        }
        let from = self.0.partition_point(|held| held.end < added.start);
        let to = from + self.0[from..].iter().take_while(|held| held.start <= added.end).count();
        if from == to {
            return self.0.insert(from, added);
        }
        self.0[from] = Storage { start: added.start.min(self.0[from].start), end: added.end.max(self.0[to - 1].end) };
        if to > from + 1 {
            self.0.drain(from + 1..to);
        }
    }

    pub fn add_all(&mut self, other: &Self) {
        if self.0.is_empty() {
            return self.0.clone_from(&other.0);
        }
        other.0.iter().for_each(|storage| self.insert(*storage));
    }

    pub fn meets(&self, other: &Self) -> bool {
        other.0.iter().any(|storage| self.overlaps(*storage))
    }

    pub fn contains(&self, storage: Storage) -> bool {
        let next = self.0.partition_point(|held| held.end <= storage.start);
        self.0.get(next).is_some_and(|held| held.start <= storage.start && storage.end <= held.end)
    }

    pub fn overlaps(&self, storage: Storage) -> bool {
        let next = self.0.partition_point(|held| held.end <= storage.start);
        self.0.get(next).is_some_and(|held| held.overlaps(storage))
    }
}

impl FromIterator<Storage> for StorageSet {
    fn from_iter<I: IntoIterator<Item = Storage>>(storages: I) -> Self {
        let mut set = Self::default();
        storages.into_iter().for_each(|storage| set.insert(storage));
        set
    }
}

/// The storage of a field that can change. For use inside a `visit`.
pub fn variable_storage(value: &Expr) -> Option<Storage> {
    match value {
        Expr::Field(field) if field.constant.is_none() => Some(field.storage),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_set_of_bytes() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut range = || {
            let start = random.u64(0..200);
            Storage { start, end: start + random.u64(1..9) }
        };
        let (mut set, mut bytes) = (StorageSet::default(), std::collections::BTreeSet::new());
        for _ in 0..40 {
            let added = range();
            set.insert(added);
            bytes.extend(added.start..added.end);
            for probe in std::iter::repeat_with(&mut range).take(20) {
                assert_eq!(set.overlaps(probe), bytes.range(probe.start..probe.end).next().is_some());
            }
        }
    }
}
