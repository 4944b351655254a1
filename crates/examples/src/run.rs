//! One run of one case, with all that was noted of it.

use std::ops::Range;
use std::sync::Arc;

use shallflow_interpret::trace::{Decision, Site, Tag, Trace, input_of, node_of};
use shallflow_interpret::{Limits, Machine, Module, Stop, StopKind};

use crate::case::Case;
use crate::library::Cast;
use crate::world::{Director, Given, Log, Usual};

const MOST_MEMORY: usize = 64 << 20;

pub struct Run {
    pub case: Case,
    pub trace: Trace,
    pub log: Log,
    pub stop: Option<Stop>,
    pub return_code: i64,
    pub steps: u64,
}

/// Finds a decision again in another run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    pub site: Site,
    pub context: u32,
    pub turn: u32,
}

impl Key {
    pub fn of(decision: &Decision) -> Self {
        Self { site: decision.site, context: decision.context, turn: decision.turn }
    }
}

impl Run {
    pub fn new(cast: &Cast, usual: &Usual, case: Case, most_steps: u64, keeps_path: bool) -> Self {
        Self::of(cast, &cast.main, usual, case, most_steps, keeps_path)
    }

    /// Runs a `changed` program on the inputs that the case means for the original.
    pub fn with_inputs_of(cast: &Cast, changed: &Arc<Module>, usual: &Usual, case: Case, most_steps: u64) -> Self {
        Self::of(cast, changed, usual, case, most_steps, false)
    }

    fn of(cast: &Cast, main: &Arc<Module>, usual: &Usual, case: Case, most_steps: u64, keeps_path: bool) -> Self {
        let limits = Limits { steps: most_steps, memory: MOST_MEMORY, depth: 50, output: MOST_MEMORY as u64 };
        let mut director = Director::new(cast, usual, &case);
        let mut load = |name: &str| if main.defines(name) { Ok(Some(main.clone())) } else { cast.load(name) };
        let mut machine = Machine::new(&mut director, &mut load, limits);
        machine.start_trace(keeps_path);
        let stop = machine.call_traced(cast.name()).err();
        let (trace, steps, return_code) = machine.take_trace();
        let log = director.log;
        Self { case, trace, log, stop, return_code, steps: steps.min(most_steps) }
    }

    /// Whether it ended as a program does, well or not.
    pub fn is_clean(&self) -> bool {
        self.stop.is_none()
    }

    /// Whether it says something about the program. What ran into a limit or has no exact form does not.
    pub fn is_usable(&self) -> bool {
        let is_own = |stop: &Stop| {
            matches!(stop.kind, StopKind::BadData | StopKind::OutOfRange | StopKind::Abend | StopKind::File)
        };
        self.stop.as_ref().is_none_or(is_own)
    }

    /// At the same turn, or else at the last one.
    pub fn find(&self, key: Key) -> Option<usize> {
        let mut found = None;
        for (index, decision) in self.trace.decisions.iter().enumerate() {
            if decision.site.0 == key.site.0 && decision.context == key.context {
                found = Some(index);
                if decision.turn == key.turn {
                    break;
                }
            }
        }
        found
    }

    /// What gave a byte of input, and where in that it lies.
    pub fn given_at(&self, input: usize) -> Option<(&Given, usize)> {
        let givens = &self.log.givens;
        let given = givens.get(givens.partition_point(|given| given.first <= input).checked_sub(1)?)?;
        Some((given, input - given.first)).filter(|(given, offset)| *offset < given.bytes.len())
    }

    /// For each node, whether what it wrote flows into an output.
    pub fn shown_nodes(&self) -> Vec<bool> {
        let trace = &self.trace;
        let mut is_shown = vec![false; trace.nodes.len()];
        trace.displays.iter().for_each(|node| is_shown[*node] = true);
        for sent in self.log.asks.iter().flat_map(|ask| &ask.sent) {
            mark_nodes(&sent.tags, &mut is_shown);
        }
        self.spread(&mut is_shown);
        is_shown
    }

    /// Marks the nodes that the marked ones were made from.
    pub fn spread(&self, is_marked: &mut [bool]) {
        for (index, node) in self.trace.nodes.iter().enumerate().rev() {
            if is_marked[index] {
                for read in &self.trace.reads[node.reads.clone()] {
                    mark_nodes(self.trace.tags_of(read), is_marked);
                }
            }
        }
    }
}

pub fn mark_nodes(tags: &[Tag], is_marked: &mut [bool]) {
    for_each_stretch(tags, |_, tag| {
        if let Some(node) = node_of(tag) {
            is_marked[node] = true;
        }
    });
}

/// Calls `visit` with each stretch of one tag, or of consecutive input, and with its first tag.
pub fn for_each_stretch(tags: &[Tag], mut visit: impl FnMut(Range<usize>, Tag)) {
    const STRIDE: usize = 64;
    let mut start = 0;
    while start < tags.len() {
        let (tag, mut end) = (tags[start], start + 1);
        let step = Tag::from(input_of(tag).is_some());
        while end < tags.len() && tags[end] == tags[end - 1] + step {
            end += 1;
            // Areas of thousands of bytes are common, and seldom change within them.
            while step == 0 && end + STRIDE < tags.len() && tags[end - 1..end + STRIDE - 1] == tags[end..end + STRIDE] {
                end += STRIDE;
            }
        }
        visit(start..end, tag);
        start = end;
    }
}
