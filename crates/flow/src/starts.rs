//! The reads that can see what a field holds before any statement has set it, and the values that nothing reads.

use rustc_hash::FxHashMap;
use shallflow_exact::ItemId;
use shallflow_model::flow::{Arrow, Crossing, Flow, NONE, Origin};

use crate::Analysis;
use crate::spreading::{Spreading, arrows_by};

/// A statement names an item whose bytes may still be as they were at the start.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct EarlyRead {
    pub item: ItemId,
    /// The first line of the statement.
    pub line: u32,
    /// On the program's first call, no statement can have stored in them.
    pub is_certain: bool,
}

/// A statement stores a value that no statement reads and no output holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct IdleStore {
    pub item: ItemId,
    pub line: u32,
}

impl Analysis {
    pub fn early_reads(&self) -> Vec<EarlyRead> {
        let flow = &self.flow;
        let merges = Vec::from_iter(flow.values.iter().map(|value| value.origin == Origin::Merged));
        let (is_merged, by_source) = (|value: u32| merges[value as usize], arrows_by(flow, |arrow| arrow.from));
        let starts = flow.values.iter().zip(0..).filter(|(value, _)| value.origin == Origin::Initial);
        let mut spreading = Spreading::forwards(flow, &by_source, &Vec::from_iter(starts.map(|(_, index)| (index, 1))));
        while let Some(value) = spreading.next_due() {
            spreading.pass_on(value, |arrow, marks| if is_merged(arrow.to) { marks } else { 0 });
        }
        let is_early = |arrow: &&Arrow| {
            !is_merged(arrow.to) && spreading.parts[arrow.from as usize].within(arrow.source).next().is_some()
        };
        let found = flow.arrows.iter().filter(is_early).filter_map(|arrow| self.read_by(arrow));
        let mut is_certain: FxHashMap<_, bool> = found.map(|read| (read, true)).collect();
        // What an earlier call of the program left there does not help the first call.
        let mut is_made: Vec<bool> =
            flow.values.iter().map(|value| !matches!(value.origin, Origin::Initial | Origin::Merged)).collect();
        let mut pending: Vec<u32> = (0..is_made.len() as u32).filter(|value| is_made[*value as usize]).collect();
        while let Some(value) = pending.pop() {
            let arrows = by_source.of(value).iter().map(|index| &flow.arrows[*index as usize]);
            let arrows = arrows.filter(|arrow| arrow.crossing != Crossing::Lasts);
            pending
                .extend(arrows.map(|arrow| arrow.to).filter(|to| !std::mem::replace(&mut is_made[*to as usize], true)));
        }
        for arrow in flow.arrows.iter().filter(|arrow| arrow.read_as != NONE && is_made[arrow.from as usize]) {
            self.read_by(arrow).and_then(|read| is_certain.get_mut(&read)).into_iter().for_each(|it| *it = false);
        }
        let mut reads: Vec<_> =
            is_certain.into_iter().map(|((item, line), is_certain)| EarlyRead { item, line, is_certain }).collect();
        reads.sort_unstable();
        reads
    }

    fn read_by(&self, arrow: &Arrow) -> Option<(ItemId, u32)> {
        let span = self.spans.get(self.flow.values[arrow.to as usize].site as usize)?;
        (arrow.read_as != NONE).then_some((ItemId(arrow.read_as), span.first))
    }

    pub fn idle_stores(&self) -> Vec<IdleStore> {
        let Flow { values, arrows, .. } = &self.flow;
        let mut is_read: Vec<bool> = values.iter().map(|value| value.origin != Origin::Merged).collect();
        let mut pending: Vec<u32> = (0..values.len() as u32).filter(|value| is_read[*value as usize]).collect();
        is_read.fill(false);
        let by_target = arrows_by(&self.flow, |arrow| arrow.to);
        while let Some(value) = pending.pop() {
            for arrow in by_target.of(value).iter().map(|index| &arrows[*index as usize]) {
                let is_new = !std::mem::replace(&mut is_read[arrow.from as usize], true);
                pending.extend((is_new && values[arrow.from as usize].origin == Origin::Merged).then_some(arrow.from));
            }
        }
        // A line may hold several statements, and each must be idle.
        let mut is_idle: FxHashMap<(ItemId, u32), bool> = FxHashMap::default();
        for (value, is_read) in values.iter().zip(is_read).filter(|(value, _)| value.origin == Origin::Stored) {
            if let Some(span) = self.spans.get(value.site as usize).filter(|_| value.field != NONE) {
                *is_idle.entry((ItemId(value.field), span.first)).or_insert(true) &= !is_read;
            }
        }
        let mut stores: Vec<_> = is_idle
            .into_iter()
            .filter(|(_, is_idle)| *is_idle)
            .map(|((item, line), _)| IdleStore { item, line })
            .collect();
        stores.sort_unstable();
        stores
    }
}
