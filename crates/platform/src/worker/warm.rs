//! The projects that stay in memory between tasks. The one that was used longest ago goes first.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub struct Warm<T> {
    most: usize,
    most_bytes: usize,
    entries: Mutex<VecDeque<Entry<T>>>,
}

struct Entry<T> {
    name: String,
    bytes: usize,
    value: T,
}

impl<T> Warm<T> {
    pub fn new(most: usize, most_bytes: usize) -> Self {
        Self { most, most_bytes, entries: Mutex::default() }
    }

    /// A task owns its project while it runs, so one that stops half way leaves nothing behind.
    pub fn take(&self, name: &str) -> Option<T> {
        let mut entries = self.entries();
        let position = entries.iter().position(|entry| entry.name == name)?;
        entries.remove(position).map(|entry| entry.value)
    }

    /// Returns the projects that go. One that is over the limit by itself does not drive the others out.
    pub fn keep(&self, name: &str, value: T, bytes: usize) -> Vec<T> {
        let mut evicted = Vec::from_iter(self.take(name));
        if bytes > self.most_bytes {
            evicted.push(value);
            return evicted;
        }
        let mut entries = self.entries();
        entries.push_back(Entry { name: name.to_owned(), bytes, value });
        while entries.len() > self.most || entries.iter().map(|entry| entry.bytes).sum::<usize>() > self.most_bytes {
            evicted.extend(entries.pop_front().map(|entry| entry.value));
        }
        evicted
    }

    fn entries(&self) -> MutexGuard<'_, VecDeque<Entry<T>>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_project_goes_when_either_limit_is_passed() {
        let kept = |sizes: &[usize]| {
            let warm = Warm::new(3, 100);
            (0..).zip(sizes).for_each(|(name, bytes)| drop(warm.keep(&name.to_string(), name, *bytes)));
            (0..sizes.len()).filter_map(|name| warm.take(&name.to_string())).collect::<Vec<u8>>()
        };
        assert_eq!(kept(&[1, 1, 1, 1]), [1, 2, 3]);
        assert_eq!(kept(&[40, 40, 40]), [1, 2]);
        assert_eq!(kept(&[40, 101, 60]), [0, 2]);
    }
}
