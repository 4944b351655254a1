//! Lineage and impact, from the warm dataflow. A question needs no document.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use shallflow_lineage::{Answer, Atlas, Question};
use shallflow_model::{Result, Snapshot};

use super::Session;
use crate::rule_lines::RuleLines;

impl Session {
    /// For the last snapshot.
    pub fn answer(&self, question: &Question) -> Result<Answer> {
        let known: RefCell<FxHashMap<_, RuleLines>> = RefCell::default();
        self.catalog.atlas.answer(question, &|file, path, line| {
            let Some(file) = self.catalog.file(file) else { return Vec::new() };
            known
                .borrow_mut()
                .entry(file.partition)
                .or_insert_with(|| RuleLines::new(&file.open(), &self.answers))
                .at(path, line)
        })
    }

    /// The last snapshot, and its flows as the dataflow has linked them.
    pub fn estate(&self) -> (&Snapshot, &Atlas) {
        (&self.catalog.snapshot, &self.catalog.atlas)
    }
}
