//! Lists of lists in two flat arrays, for the sequential steps.

use std::ops::Index;

/// For each of `0..len`, the values filed under it, in the order given.
pub(crate) struct Adjacency<T> {
    starts: Vec<usize>,
    values: Vec<T>,
}

impl<T: Copy + Default> Adjacency<T> {
    pub fn new(len: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        // Counts stand two places late, so that filling the lists moves each start into its own place.
        let mut starts = vec![0; len + 2];
        pairs.clone().for_each(|(list, _)| starts[list + 2] += 1);
        for index in 2..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut values = vec![T::default(); starts[len + 1]];
        pairs.for_each(|(list, value)| {
            values[starts[list + 1]] = value;
            starts[list + 1] += 1;
        });
        starts.pop();
        Self { starts, values }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn lists(&self) -> impl DoubleEndedIterator<Item = &[T]> {
        (0..self.len()).map(|list| &self[list])
    }
}

impl Adjacency<usize> {
    /// The positions that carry each label. Labels are below `count`.
    pub fn by_label(count: usize, labels: &[usize]) -> Self {
        Self::new(count, labels.iter().copied().zip(0..))
    }
}

impl<T> Index<usize> for Adjacency<T> {
    type Output = [T];

    fn index(&self, list: usize) -> &[T] {
        &self.values[self.starts[list]..self.starts[list + 1]]
    }
}
