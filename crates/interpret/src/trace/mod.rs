//! A traced run: where each byte came from, and what each decision compared.
//!
//! Every byte of storage has a [`Tag`]. A move of input keeps its tags, and any other statement gives what it writes
//! the tag of a new [`Node`], which lists what it read. Tracing changes nothing that a program can see.

mod asks;
mod decisions;
mod effects;
mod scene;
mod tasks;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;
use shallflow_exact::{Class, ItemId, Relation};

pub use scene::{Question, Reply, Scene, Spot};
pub(crate) use tasks::Task;

/// [`FIRST_VALUE`], [`UNSET`], a node, or a byte of input.
pub type Tag = u32;

/// As a `VALUE` clause left it.
pub const FIRST_VALUE: Tag = 0;
/// Nothing has given it a value.
pub const UNSET: Tag = 1;
const FIRST_NODE: Tag = 2;
const FIRST_INPUT: Tag = 1 << 31;
/// Input past so many bytes is not followed.
const MOST_INPUT: usize = 1 << 19;

/// The numbers of a [`Side`] count in units of 10^−9.
pub const SCALE: i32 = 9;

/// Which byte of the run's input this is, counted in the order in which it was given.
pub fn input_of(tag: Tag) -> Option<usize> {
    if tag >= FIRST_INPUT { Some((tag - FIRST_INPUT) as usize) } else { None }
}

/// The index in [`Trace::nodes`].
pub fn node_of(tag: Tag) -> Option<usize> {
    if matches!(tag, FIRST_NODE..FIRST_INPUT) { Some((tag - FIRST_NODE) as usize) } else { None }
}

/// An op of one program. It is the same in every run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site(pub u64);

impl Site {
    pub fn new(module: u32, program: u32, at: usize) -> Self {
        Self(u64::from(module) << 32 | u64::from(program & 0x3FF) << 22 | at as u64 & 0x3F_FFFF)
    }

    /// Its module's [key](crate::Module::key).
    pub fn module(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub fn program(self) -> usize {
        (self.0 >> 22) as usize & 0x3FF
    }

    pub fn at(self) -> usize {
        self.0 as usize & 0x3F_FFFF
    }
}

/// An item, with the key of its module.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldId(pub u32, pub ItemId);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Value,
    /// A subscript, a reference modification or a table's length.
    Position,
    /// What a target held, of which the statement may leave a part.
    Earlier,
}

#[derive(Debug, Clone)]
pub struct Read {
    pub field: FieldId,
    pub role: Role,
    /// It is not a reference modification.
    pub is_whole: bool,
    pub is_tested: bool,
    /// What it held, if that is short and [`Trace::path`] is kept.
    pub bytes: Vec<u8>,
    tags: Range<usize>,
}

/// An item through which the program saw a stretch of input, as it was given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct View {
    pub field: FieldId,
    pub input: usize,
    pub size: usize,
}

/// What one statement wrote.
#[derive(Debug, Clone)]
pub struct Node {
    pub site: Site,
    pub context: u32,
    /// The decision without which it would not have run.
    pub guard: Option<usize>,
    /// Its first target, or none for a `DISPLAY`.
    pub field: Option<FieldId>,
    pub reads: Range<usize>,
    /// What it left there, if that is short.
    pub bytes: Vec<u8>,
}

#[derive(Debug, Clone)]
pub struct Decision {
    pub site: Site,
    /// Stands for the last two `PERFORM`s or calls that led here.
    pub context: u32,
    /// How often it was made before in this context.
    pub turn: u32,
    /// 1 if its condition held or arose, and else 0. For `GO TO ... DEPENDING ON`, the target, counted from 1.
    pub outcome: u32,
    pub guard: Option<usize>,
    pub tests: Range<usize>,
}

/// A simple condition within a decision.
#[derive(Debug, Clone)]
pub struct Test {
    /// Stands for its place in the condition.
    pub part: u32,
    pub holds: bool,
    /// With the other answer, the condition would have come out otherwise or gone on to further tests.
    pub is_decisive: bool,
    pub kind: TestKind,
    pub left: Side,
}

#[derive(Debug, Clone)]
pub enum TestKind {
    Compare(Relation, Side),
    Class(Arc<Class>),
    /// A size error, an overflow or the like. The side has all that the statement read.
    Raised,
}

#[derive(Debug, Clone, Default)]
pub struct Side {
    pub bytes: Vec<u8>,
    pub number: Option<i128>,
    /// It is a figurative constant.
    pub repeats: bool,
    /// It is an item, and its last read.
    pub is_item: bool,
    pub reads: Range<usize>,
}

#[derive(Debug, Default)]
pub struct Trace {
    pub reads: Vec<Read>,
    pub views: Vec<View>,
    pub nodes: Vec<Node>,
    /// Of one that is made over and over, only the first turns and the changes of outcome.
    pub decisions: Vec<Decision>,
    pub tests: Vec<Test>,
    /// The nodes of `DISPLAY` statements.
    pub displays: Vec<usize>,
    /// Each op that ran, as often as it did. It is kept only if it is set before the run.
    pub path: Option<Vec<Site>>,
    read_tags: Vec<Tag>,
    inputs: usize,
    live: Live,
}

/// What is needed only while the run lasts.
#[derive(Debug, Default)]
struct Live {
    tags: Vec<Tag>,
    /// What the present statement has located.
    touched: Vec<Touch>,
    /// By their addresses, what those held before it.
    held: Vec<(usize, Vec<u8>)>,
    frames: Vec<Frame>,
    guards: Vec<Guard>,
    /// For each site and context, how often it has decided, and how at the last time.
    turns: FxHashMap<u64, (u32, u32)>,
    /// The tags of the records in a sort.
    released: FxHashMap<Vec<u8>, Vec<Tag>>,
    /// By its address, the group that was last moved to a place.
    groups: BTreeMap<usize, FieldId>,
}

#[derive(Debug, Clone, Copy)]
struct Touch {
    item: ItemId,
    start: usize,
    size: usize,
    is_whole: bool,
    /// `None` for a target.
    role: Option<Role>,
}

/// An open `PERFORM` or call.
#[derive(Debug)]
struct Frame {
    /// Stands for its own statement.
    own: u32,
    context: u32,
    back: usize,
    /// How many guards were open before it.
    guards: usize,
}

/// A decision, and the ops that run only because of how it came out.
#[derive(Debug)]
struct Guard {
    decision: usize,
    ops: Range<usize>,
}

impl Trace {
    pub fn tags_of(&self, read: &Read) -> &[Tag] {
        &self.read_tags[read.tags.clone()]
    }

    fn context(&self) -> u32 {
        self.live.frames.last().map_or(0, |frame| frame.context)
    }

    fn guard(&self) -> Option<usize> {
        self.live.guards.last().map(|guard| guard.decision)
    }

    /// Makes room for the tags of so many bytes of storage.
    pub(crate) fn cover(&mut self, size: usize) {
        if let Some(more) = size.checked_sub(self.live.tags.len()).filter(|more| *more > 0) {
            self.live.tags.extend_from_slice(&vec![FIRST_VALUE; more]);
        }
    }

    pub(crate) fn tags_mut(&mut self, range: Range<usize>) -> &mut [Tag] {
        self.cover(range.end);
        &mut self.live.tags[range]
    }

    pub(crate) fn fill(&mut self, range: Range<usize>, tag: Tag) {
        fill(self.tags_mut(range), tag);
    }

    fn copy(&mut self, from: usize, to: usize, size: usize) {
        self.cover(from.max(to) + size);
        self.live.tags.copy_within(from..from + size, to);
    }

    /// Counts these bytes as the next ones of the input, and gives the number of the first.
    fn take_input(&mut self, range: Range<usize>) -> usize {
        static TAGS: LazyLock<Vec<Tag>> = LazyLock::new(|| (FIRST_INPUT..FIRST_INPUT + MOST_INPUT as Tag).collect());
        let first = self.inputs;
        self.inputs += range.len();
        match TAGS.get(first..self.inputs) {
            Some(tags) => self.tags_mut(range).copy_from_slice(tags),
            None => self.fill(range, FIRST_VALUE),
        }
        first
    }

    fn note_view(&mut self, field: FieldId, start: usize, size: usize) {
        if size > 0
            && let Some(input) = input_of(self.live.tags[start])
            && input_of(self.live.tags[start + size - 1]) == Some(input + size - 1)
        {
            self.views.push(View { field, input, size });
        }
    }

    fn add_node(&mut self, site: Site, field: Option<FieldId>, reads: Range<usize>, bytes: &[u8]) -> Tag {
        const SHORT: usize = 16;
        let bytes = if bytes.len() <= SHORT { bytes.to_vec() } else { Vec::new() };
        self.nodes.push(Node { site, context: self.context(), guard: self.guard(), field, reads, bytes });
        FIRST_NODE + self.nodes.len() as Tag - 1
    }
}

/// By doubling, which is quick even in a build that is not optimised.
pub(crate) fn fill(tags: &mut [Tag], tag: Tag) {
    let Some(first) = tags.first_mut() else { return };
    *first = tag;
    let mut done = 1;
    while done < tags.len() {
        let more = done.min(tags.len() - done);
        tags.copy_within(..more, done);
        done += more;
    }
}

fn mixed(seed: u32, value: u64) -> u32 {
    ((u64::from(seed) ^ value.rotate_left(17) ^ value).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
}
