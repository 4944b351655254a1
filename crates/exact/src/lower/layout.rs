//! Offsets and sizes, with the slack bytes that `SYNCHRONIZED` asks for.

use super::Lowerer;
use crate::{Dialect, ItemId, Unit};

/// Of one record: IBM's limit for the linkage section.
const MOST_BYTES: u64 = 2_147_483_646;

struct Layout<'a> {
    unit: &'a mut Unit,
    /// In rising order.
    synchronized: &'a [ItemId],
}

impl Lowerer<'_> {
    /// Returns the bytes that the record takes.
    pub(super) fn lay_out(&mut self, record: ItemId, synchronized: &[ItemId]) -> u32 {
        let (end, _) = Layout { unit: &mut self.unit, synchronized }.place(record, 0);
        if end > MOST_BYTES {
            self.fault(self.here, format!("{} is larger than the limit of {MOST_BYTES} bytes", self.name_of(record)));
        }
        end.min(MOST_BYTES) as u32
    }
}

impl Layout<'_> {
    fn alignment(&self, item: ItemId) -> u64 {
        let field = self.unit[item].field.as_ref().filter(|_| self.synchronized.binary_search(&item).is_ok());
        field.map_or(1, |field| field.alignment(self.unit.dialect).max(1).into())
    }

    /// The boundary on which an item starts. IBM puts slack bytes before the groups that start with their item.
    fn boundary(&self, item: ItemId) -> u64 {
        match self.unit[item].children.first() {
            Some(first) if self.unit.dialect == Dialect::Ibm && !self.synchronized.is_empty() => self.boundary(*first),
            _ => self.alignment(item),
        }
    }

    /// Returns where the item's last occurrence ends, and the widest boundary in it.
    fn place(&mut self, item: ItemId, start: u64) -> (u64, u64) {
        let (mut end, mut widest) = (start + u64::from(self.unit[item].size), self.alignment(item));
        for index in 0..self.unit[item].children.len() {
            let child = self.unit[item].children[index];
            let at = match self.unit[child].redefines {
                Some(redefined) => self.unit[redefined].offset.into(),
                None => end.next_multiple_of(self.boundary(child)),
            };
            if at > end && index > 0 && self.unit.dialect == Dialect::Ibm {
                self.stretch(self.unit[item].children[index - 1], end, at - end);
            }
            let (child_end, child_widest) = self.place(child, at);
            // GnuCOBOL forgets the boundaries that came before a group.
            let forgets = self.unit.dialect == Dialect::GnuCobol && !self.unit[child].children.is_empty();
            (end, widest) = (end.max(child_end), if forgets { child_widest } else { widest.max(child_widest) });
        }
        let count = self.unit[item].occurs.as_ref().map_or(1, |occurs| u64::from(occurs.most));
        let size = if count > 1 { (end - start).next_multiple_of(widest) } else { end - start };
        if size > end - start && self.unit.dialect == Dialect::GnuCobol {
            // It puts the slack of an occurrence before its last elementary item, and IBM after.
            let last = std::iter::successors(Some(item), |item| self.unit[*item].children.last().copied()).last();
            last.into_iter().for_each(|last| self.unit[last].offset += (size - (end - start)) as u32);
        }
        let placed = &mut self.unit[item];
        (placed.offset, placed.size) = (start.min(MOST_BYTES) as u32, size.min(MOST_BYTES) as u32);
        (start.saturating_add(size.saturating_mul(count)).min(MOST_BYTES + 1), widest)
    }

    /// Under IBM, slack bytes belong to the groups of the elementary item before them.
    fn stretch(&mut self, item: ItemId, end: u64, slack: u64) {
        let group = &mut self.unit[item];
        let ends_here = u64::from(group.offset) + u64::from(group.size) == end;
        if let Some(&last) = group.children.last().filter(|_| ends_here && group.occurs.is_none()) {
            group.size += slack as u32;
            self.stretch(last, end, slack);
        }
    }
}
