//! How values move through one file: a graph of the values that its statements make, by their bytes.
//!
//! A `u32` is an index in the [`Flow`]'s table of that name, or [`NONE`].

use serde::{Deserialize, Serialize};

use super::{Operation, Text};

pub const NONE: u32 = u32::MAX;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Flow {
    /// The file itself, then the members that it takes in.
    pub paths: Vec<Text>,
    /// Its programs, or its job steps.
    pub owners: Vec<Owner>,
    /// A group comes before its parts.
    pub fields: Vec<Declared>,
    pub sites: Vec<Site>,
    pub values: Vec<Value>,
    /// In the order of their targets.
    pub arrows: Vec<Arrow>,
    pub ports: Vec<Port>,
    pub channels: Vec<Channel>,
    /// Runs of channels of which only one is meant: a column that may be in any of several tables. In order.
    pub doubts: Vec<std::ops::Range<u32>>,
    pub uses: Vec<Use>,
    pub doors: Vec<Door>,
    pub calls: Vec<Call>,
    pub bindings: Vec<Binding>,
    /// Each is some tests, in order, that all hold.
    pub cases: Vec<Vec<Test>>,
    /// The ports that take in only the records which pass a test, by their values and in order.
    pub kinds: Vec<(u32, Test)>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Owner {
    pub name: Text,
    /// The job, for a step.
    pub job: Option<Text>,
    /// The analysis ran out of steps, so the order of its statements was not taken into account.
    pub is_coarse: bool,
}

/// From `start`, counted from 0, up to but without `end`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Bytes {
    pub start: u32,
    pub end: u32,
}

impl Bytes {
    /// A record whose length is not known.
    pub const ALL: Self = Self { start: 0, end: 1 << 30 };

    pub fn at(start: u32, length: u32) -> Self {
        Self { start, end: start.saturating_add(length) }
    }

    pub fn length(self) -> u32 {
        self.end.saturating_sub(self.start)
    }

    pub fn overlap(self, other: Self) -> Option<Self> {
        Some(Self { start: self.start.max(other.start), end: self.end.min(other.end) }).filter(|it| it.start < it.end)
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// Where these bytes lie once the byte at `from` has been moved to `to`.
    pub fn moved(self, from: u32, to: u32) -> Self {
        Self::at(self.start.saturating_add(to).saturating_sub(from), self.length())
    }
}

/// A data item.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Declared {
    /// `None` for `FILLER`.
    pub name: Option<Text>,
    pub owner: u32,
    pub parent: u32,
    /// Fields overlap only within an area.
    pub area: u32,
    /// Of its first occurrence, from the start of the area.
    pub bytes: Bytes,
    /// 0 if it is not a table.
    pub occurs: u32,
    pub redefines: bool,
    /// `None` for a group.
    pub coding: Option<Coding>,
    pub picture: Option<Text>,
    /// The digits before the point, if it is a number.
    pub digits: Option<u8>,
    /// It holds characters or unsigned digits just as they are given.
    pub is_verbatim: bool,
    /// Its `VALUE`, as COBOL writes it.
    pub value: Option<Text>,
    pub path: u32,
    pub line: u32,
}

impl Declared {
    /// The bytes of all its occurrences.
    pub fn extent(&self) -> Bytes {
        Bytes::at(self.bytes.start, self.bytes.length().saturating_mul(self.occurs.max(1)))
    }
}

/// How an elementary item holds its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Coding {
    Display,
    Binary,
    Packed,
    Float,
    Index,
    Pointer,
}

/// A statement, or a control card.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub owner: u32,
    /// As the source has it: `MOVE`, `RECEIVE MAP`.
    #[serde(with = "crate::shared")]
    pub verb: Text,
    /// The literal that it stores, if that is all it does.
    pub constant: Option<Text>,
    /// It runs only in this case.
    pub case: u32,
    pub path: u32,
    pub line: u32,
}

/// Some bytes of a record, or of a parameter as the caller gave them, are one of some literals. Letters count as upper case.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Test {
    pub position: u32,
    pub bytes: Bytes,
    /// In order, and each as long as the bytes.
    pub literals: Vec<Vec<u8>>,
}

impl Test {
    pub fn subject(&self) -> (u32, Bytes) {
        (self.position, self.bytes)
    }

    /// The case in which two others hold, if there is one.
    pub fn both(one: &[Self], other: &[Self]) -> Option<Vec<Self>> {
        let mut all = [one, other].concat();
        all.sort();
        all.dedup_by(|next, last| {
            let is_same = next.subject() == last.subject();
            last.literals.retain(|literal| !is_same || next.literals.contains(literal));
            is_same
        });
        all.iter().all(|test| !test.literals.is_empty()).then_some(all)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Value {
    pub origin: Origin,
    pub site: u32,
    /// The item that it is stored in. For a port, the item that gives it a layout.
    pub field: u32,
    /// In the field's area. A port's count from the start of its record.
    pub bytes: Bytes,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// A statement stores it.
    Stored,
    /// What an area holds before any statement.
    Initial,
    /// It is any of the values that lead to it. No statement makes it.
    Merged,
    /// Which way control goes.
    Decision,
    /// It enters or leaves the program.
    Port(u32),
}

/// Some bytes of one value go into some bytes of another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Arrow {
    pub to: u32,
    pub from: u32,
    pub target: Bytes,
    pub source: Bytes,
    pub effect: Effect,
    pub crossing: Crossing,
    /// The item by which the statement names the source.
    pub read_as: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// Byte for byte. With each of the others, any byte of the source bears on all of the target.
    Copies,
    /// The same value in another form.
    Converts,
    Computes,
    /// It decides whether the target is set, or which entry or record is meant.
    Decides,
}

/// What an arrow does to the chain of calls along which a value came.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Crossing {
    None,
    /// Into a paragraph by the `PERFORM` with this number.
    Enters(u32),
    /// Out of a paragraph, to the `PERFORM` with this number.
    Returns(u32),
    /// Through storage that any caller may find it in.
    Forgets,
    /// From the end of one call of the program to the start of the next.
    Lasts,
}

impl Arrow {
    /// The bytes of the target that these bytes of the source bear on.
    pub fn forwards(&self, bytes: Bytes) -> Option<Bytes> {
        carried(bytes, self.source, self.target, self.effect)
    }

    pub fn backwards(&self, bytes: Bytes) -> Option<Bytes> {
        carried(bytes, self.target, self.source, self.effect)
    }
}

fn carried(bytes: Bytes, from: Bytes, to: Bytes, effect: Effect) -> Option<Bytes> {
    bytes.overlap(from).map(|part| if effect == Effect::Copies { part.moved(from.start, to.start) } else { to })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Port {
    pub value: u32,
    pub end: End,
    /// The value leaves the program here.
    pub is_outward: bool,
}

/// What is at the other end of a port.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum End {
    Channel(u32),
    /// The caller, by a door and a position.
    Parameter(u32, u32),
    /// The callee, by a call and a position.
    Argument(u32, u32),
}

impl End {
    /// The positions that are not those of `USING`. A COMMAREA has position 0.
    pub const RETURNING: u32 = 1000;
    pub const RETURN_CODE: u32 = 1001;
    /// What `START` gives and `RETRIEVE` takes.
    pub const START_DATA: u32 = 1002;
}

/// Something outside the programs, by the name that one file has for it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Channel {
    pub owner: u32,
    pub medium: Medium,
    /// Empty when the name is known only at run time.
    pub name: Text,
    pub column: Option<Text>,
    /// The `SELECT` name, or the field that holds the name.
    pub alias: Option<Text>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Medium {
    DataSet,
    /// Named by a DD name, or by the path in an `ASSIGN` clause.
    File,
    CicsFile,
    Table,
    Segment,
    Queue,
    Container,
    /// An `EXTERNAL` record.
    External,
    Map,
    /// `DISPLAY`, `ACCEPT`, and a CICS terminal without a map.
    Terminal,
    /// `SYSOUT`, or data that stands in the job.
    Spool,
    Clock,
    /// A status, a counter or another answer of the run-time system.
    System,
    /// A statement that was not understood, or a name that is not defined. The channel's name says which.
    Unread,
}

impl Medium {
    /// What is written to it can be read again.
    pub fn keeps(self) -> bool {
        self < Self::Map
    }
}

/// One use of a channel by code that can run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Use {
    pub channel: u32,
    pub operation: Operation,
    /// The item that describes its record.
    pub record: u32,
    pub site: u32,
}

/// A name by which a program is entered.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Door {
    pub owner: u32,
    pub name: Text,
    /// Only its own file can call it.
    pub is_inner: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Call {
    pub owner: u32,
    pub site: u32,
    /// Those that it can be seen to name.
    pub names: Vec<Text>,
    /// The field that holds the name, if it may also hold others.
    pub holder: Option<Text>,
    /// The names are those of transactions.
    pub is_transaction: bool,
}

/// What a job or a definition says that a name stands for.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Binding {
    /// A DD name of the step that owns the channel.
    Dd {
        name: Text,
        channel: u32,
    },
    CicsFile {
        name: Text,
        data_set: Text,
    },
    /// An alternate index, a path or an alias, and the data set that it leads to.
    SameData {
        name: Text,
        data_set: Text,
    },
    Transaction {
        name: Text,
        program: Text,
    },
}
