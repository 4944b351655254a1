//! Several kinds of record in one store, told apart by a *tag*: a field that is tested against literals.
//!
//! A statement that runs only under such a test gets its own copy of the way from the record's port, and that copy of
//! the port takes only records which pass the test.

mod copies;
mod guards;

use shallflow_exact::AreaId;
use shallflow_model::flow::{Arrow, Bytes, Flow, Port, Test, Value};

pub use copies::split;
pub use guards::{TagTest, find};

use crate::draft::Draft;
use crate::lower::Code;

#[derive(Default)]
pub struct Notes {
    /// Each site and a test that holds when it runs. A test's position is its area.
    guards: Vec<(u32, Test)>,
    /// Where statements store, and whether they start at the start of those bytes.
    writes: Vec<(AreaId, Bytes, bool)>,
}

impl Notes {
    fn add_writes(&mut self, code: &Code) {
        let writes = code.operations.iter().filter_map(|operation| operation.write);
        self.writes.extend(writes.map(|write| (write.area, write.bytes, write.is_aligned)));
        shallflow_model::tidy(&mut self.writes);
    }
}

impl Draft<'_> {
    /// The bytes that are stored whenever a tag is. Whoever stored both them and the tag last was one statement.
    fn stored_with(&self, area: AreaId, tag: Bytes) -> Option<Bytes> {
        (!self.is_shared[area.index()] && self.is_unfolded(area, tag)).then_some(())?;
        let writes = &self.kinds.writes;
        let own = writes[writes.partition_point(|write| write.0 < area)..].iter().take_while(|write| write.0 == area);
        let mut touching = own.filter(|(_, bytes, _)| bytes.overlap(tag).is_some());
        let common = touching
            .try_fold(Bytes::ALL, |common, (_, bytes, is_aligned)| common.overlap(*bytes).filter(|_| *is_aligned));
        common.filter(|common| common.contains(tag) && *common != tag && *common != Bytes::ALL)
    }

    fn is_unfolded(&self, area: AreaId, bytes: Bytes) -> bool {
        self.storage.pieces(area, bytes).is_none_or(|pieces| pieces.iter().all(|piece| piece.is_alone))
    }
}

/// What telling the kinds apart adds to a flow. The analyses of one file do without it.
#[derive(Default)]
pub struct Split {
    values: Vec<Value>,
    arrows: Vec<Arrow>,
    ports: Vec<Port>,
    kinds: Vec<(u32, Test)>,
    /// The index of an arrow, and the copy that it now starts from.
    moved: Vec<(usize, u32)>,
}

impl Split {
    pub fn apply(self, flow: &mut Flow) {
        if self.moved.is_empty() {
            return;
        }
        self.moved.iter().for_each(|&(arrow, from)| flow.arrows[arrow].from = from);
        flow.values.extend(self.values);
        flow.arrows.extend(self.arrows);
        flow.arrows.sort();
        flow.ports.extend(self.ports);
        flow.kinds = self.kinds;
        flow.values.shrink_to_fit();
        flow.arrows.shrink_to_fit();
    }
}
