//! The marks on the bytes of one value.

use std::ops::Range;

use shallflow_model::flow::Bytes;

/// A set of bits, whose meaning is the caller's.
pub type Marks = u16;

/// Most values have just one, which then needs no allocation.
#[derive(Clone)]
enum Ranges {
    One([(Bytes, Marks); 1]),
    Other(Vec<(Bytes, Marks)>),
}

impl Default for Ranges {
    fn default() -> Self {
        Self::Other(Vec::new())
    }
}

/// Ranges in order that do not overlap. Neighbours differ in their marks.
#[derive(Clone, Default)]
pub struct Parts {
    ranges: Ranges,
    /// Those of a value with no bytes too.
    pub all: Marks,
}

impl Parts {
    fn ranges(&self) -> &[(Bytes, Marks)] {
        match &self.ranges {
            Ranges::One(only) => only,
            Ranges::Other(ranges) => ranges,
        }
    }

    fn meeting(&self, bytes: Bytes) -> Range<usize> {
        let ranges = self.ranges();
        let first = ranges.partition_point(|(part, _)| part.end <= bytes.start);
        first..first + ranges[first..].partition_point(|(part, _)| part.start < bytes.end)
    }

    pub fn within(&self, bytes: Bytes) -> impl Iterator<Item = (Bytes, Marks)> {
        let near = if let Ranges::One(only) = &self.ranges { only } else { &self.ranges()[self.meeting(bytes)] };
        near.iter().filter_map(move |(part, marks)| Some((part.overlap(bytes)?, *marks)))
    }

    #[inline]
    pub fn has(&self, bytes: Bytes, marks: Marks) -> bool {
        if let Ranges::One([(only, own)]) = self.ranges
            && only == bytes
        {
            return own & marks == marks;
        }
        let marked = || self.within(bytes).filter(|(_, own)| own & marks == marks);
        self.all & marks == marks && marked().map(|(part, _)| part.length()).sum::<u32>() == bytes.length()
    }

    pub fn add(&mut self, bytes: Bytes, marks: Marks) {
        self.all |= marks;
        match &mut self.ranges {
            _ if bytes.length() == 0 => {}
            Ranges::Other(ranges) if ranges.is_empty() => self.ranges = Ranges::One([(bytes, marks)]),
            Ranges::One([(only, own)]) if *only == bytes => *own |= marks,
            _ => self.overlay(bytes, marks),
        }
    }

    fn overlay(&mut self, bytes: Bytes, marks: Marks) {
        let near = self.meeting(Bytes { start: bytes.start.saturating_sub(1), end: bytes.end.saturating_add(1) });
        let (mut new, mut done) = (Vec::<(Bytes, Marks)>::with_capacity(near.len() + 2), bytes.start);
        let mut push = |start, end, marks| match new.last_mut() {
            _ if start >= end => {}
            Some((last, same)) if last.end == start && *same == marks => last.end = end,
            _ => new.push((Bytes { start, end }, marks)),
        };
        for &(Bytes { start, end }, own) in &self.ranges()[near.clone()] {
            push(start, end.min(bytes.start), own);
            push(done, start.min(bytes.end), marks);
            push(start.max(bytes.start), end.min(bytes.end), own | marks);
            push(start.max(bytes.end), end, own);
            done = end.max(bytes.start);
        }
        push(done, bytes.end, marks);
        let mut ranges = match std::mem::take(&mut self.ranges) {
            Ranges::One(only) => only.into(),
            Ranges::Other(ranges) => ranges,
        };
        ranges.splice(near, new);
        self.ranges = ranges.try_into().map_or_else(Ranges::Other, Ranges::One);
    }
}

#[test]
fn parts_agree_with_marks_kept_byte_by_byte() {
    let mut random = fastrand::Rng::with_seed(23);
    for _ in 0..200 {
        let (mut parts, mut bytes) = (Parts::default(), [0; 40]);
        for _ in 0..12 {
            let (added, marks) = (Bytes::at(random.u32(..30), random.u32(1..10)), random.u16(1..4));
            let range = added.start as usize..added.end as usize;
            assert_eq!(parts.has(added, marks), bytes[range.clone()].iter().all(|own| own & marks == marks));
            parts.add(added, marks);
            bytes[range].iter_mut().for_each(|own| *own |= marks);
            let runs = bytes.chunk_by(|one, next| one == next).scan(0, |end, run| {
                *end += run.len() as u32;
                Some((Bytes { start: *end - run.len() as u32, end: *end }, run[0]))
            });
            assert_eq!(parts.ranges(), Vec::from_iter(runs.filter(|(_, marks)| *marks != 0)));
        }
    }
}
