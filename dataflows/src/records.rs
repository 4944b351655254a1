//! What goes into the dataflow, and what comes out.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use shallflow_operators::{Key, Part, Partition, Placed};
use smallvec::SmallVec;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::{Embedding, Wording};

/// Names a leaf, a unit or a summary across runs.
pub type Id = u64;
/// A hash of all that a request's answer depends on.
pub type RequestKey = u128;

/// Confidence is counted in these parts of one, so that records can be ordered.
pub const CERTAIN: u32 = 10_000;

/// Collects what is hashed, because xxh3 is much faster on one slice than on many small writes.
struct Bytes(SmallVec<[u8; 128]>);

impl Bytes {
    fn of(value: &impl Hash) -> SmallVec<[u8; 128]> {
        let mut bytes = Self(SmallVec::new());
        value.hash(&mut bytes);
        bytes.0
    }
}

impl Hasher for Bytes {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxh3_64(&self.0)
    }
}

/// A hash that is the same in every run.
pub fn hash64(value: &impl Hash) -> u64 {
    xxh3_64(&Bytes::of(value))
}

/// Like [`hash64`], for keys whose collision would give a wrong answer.
pub fn hash128(value: &impl Hash) -> u128 {
    xxh3_128(&Bytes::of(value))
}

macro_rules! records {
    ($($record:item)*) => {
        $(#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)] $record)*
    };
}

/// What is fixed for the life of a dataflow.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Config {
    pub max_unit_tokens: u32,
    pub resolution: f64,
    pub level_window: u32,
    pub seed: u64,
    pub similarity_threshold: f64,
    /// Similarity is by embeddings, not by words.
    pub embeds: bool,
    /// Similar statements are sent to a judge.
    pub judges: bool,
}

records! {
    pub enum Input {
        /// Every node of a file, and the edges that leave them.
        Graph(Partition, Arc<Part>),
        /// The nodes of a file that form units.
        Procedures(Partition, Arc<Part>),
        /// A hash of all that an extractor sees of a procedure.
        Content(Key, u128),
        /// Hashes of the conditions under which a procedure runs.
        Inherited(Key, Vec<u64>),
        Home(Partition, Home),
        Claims(Key, Arc<Claims>),
        Judged(RequestKey, Verdict),
        Embedded(RequestKey, Arc<Embedding>),
        Reduced(RequestKey, Arc<Vec<Draft>>),
    }

    /// What a file is called, and where it belongs.
    pub struct Home {
        pub name: Arc<str>,
        pub subsystem: Arc<str>,
    }

    /// What the extractor said of one procedure.
    pub struct Claims {
        pub file: Partition,
        pub unit: Id,
        /// Orders procedures by name, since positions must reach no key.
        pub rank: u64,
        pub claims: Vec<Arc<Claim>>,
    }

    pub struct Claim {
        pub id: Id,
        /// A hash of the statement as it was written.
        pub text: u64,
        /// A hash of all that a summary may take from it.
        pub digest: u64,
        pub wording: Wording,
        /// Hashes of its own preconditions.
        pub given: Vec<u64>,
        pub is_business: bool,
        pub confidence: u32,
        /// What the facts say of it.
        pub verdict: Verdict,
        /// Set when a judge must confirm it: a hash of the statement and the lines that it cites.
        pub question: Option<u64>,
        pub stances: Vec<Stance>,
    }

    #[derive(Copy)]
    #[serde(rename_all = "snake_case")]
    pub enum Verdict {
        Entailed,
        NotSupported,
        Contradicted,
    }

    /// A point on which two rules can disagree while they are otherwise the same.
    #[derive(Copy)]
    pub enum Issue {
        Limit,
        Amount,
        Negation,
    }

    #[derive(Copy)]
    pub struct Stance {
        pub issue: Issue,
        /// A hash of the rule without the point at issue.
        pub shape: u64,
        /// A hash of the point at issue.
        pub variant: u64,
    }

    #[derive(Copy)]
    #[serde(rename_all = "snake_case")]
    pub enum Tier {
        Unit,
        File,
        Subsystem,
        System,
    }

    /// A summary as its author gave it.
    pub struct Draft {
        pub digest: u64,
        /// Indexes into the group.
        pub sources: Vec<u32>,
        pub is_assumption: bool,
    }

    pub enum Output {
        Request(RequestKey, Request),
        Levels(Partition, Arc<Vec<Placed>>),
        Leaf(Partition, Id, Verdict),
        /// Leaves with one statement and the same preconditions.
        Exact(Arc<Cluster>),
        Similar(Arc<Cluster>),
        Conflict(Arc<Conflict>),
        Summary(Arc<Summary>),
    }

    pub enum Request {
        Extract(Arc<Unit>),
        /// Gate 2: do the leaf's lines bear it out?
        Entail(Id),
        /// The statement of this leaf.
        Embed(Id),
        /// Gate 3: can these two similar leaves both hold?
        Compare(Id, Id),
        Reduce(Arc<Group>),
    }

    pub struct Unit {
        pub id: Id,
        pub members: Vec<(Partition, Key)>,
        pub tokens: u64,
    }

    pub struct Cluster {
        pub hash: u128,
        pub members: Vec<Member>,
    }

    #[derive(Copy)]
    pub struct Member {
        pub id: Id,
        pub text: u64,
        pub confidence: u32,
    }

    /// Leaves of one shape that take different stances.
    pub struct Conflict {
        pub issue: Issue,
        pub leaves: Vec<Id>,
    }

    pub enum Scope {
        /// The part of a unit that lies in one file.
        Unit(Partition, Id),
        File(Partition),
        Subsystem(Arc<str>),
        System,
    }

    /// Leaves or summaries, to be summed up one tier higher.
    pub struct Group {
        pub scope: Scope,
        pub home: Home,
        pub items: Vec<Item>,
    }

    #[derive(Copy)]
    pub struct Item {
        pub rank: u64,
        pub position: u32,
        pub id: Id,
        pub digest: u64,
        pub confidence: u32,
        /// The number of leaves under it.
        pub weight: u32,
    }

    pub struct Summary {
        pub scope: Scope,
        /// Its `position` is its index in the answer to `request`.
        pub item: Item,
        pub request: RequestKey,
        pub home: Home,
        pub sources: Vec<Id>,
        pub is_assumption: bool,
    }
}

impl Claim {
    /// The request by which a judge confirms it. The id is no part of it, since a refused claim gives its id up.
    pub fn entailment(&self) -> Option<RequestKey> {
        self.question.map(|question| hash128(&("entail", self.text, question)))
    }
}

impl Scope {
    pub fn tier(&self) -> Tier {
        match self {
            Self::Unit(..) => Tier::Unit,
            Self::File(_) => Tier::File,
            Self::Subsystem(_) => Tier::Subsystem,
            Self::System => Tier::System,
        }
    }
}

impl Group {
    pub fn name(&self) -> Arc<str> {
        match self.scope {
            Scope::Unit(..) | Scope::File(_) => self.home.name.clone(),
            Scope::Subsystem(_) => self.home.subsystem.clone(),
            Scope::System => "system".into(),
        }
    }
}

/// A number that orders names as their first bytes do.
pub fn rank(name: &str) -> u64 {
    let mut bytes = [0; 8];
    bytes.iter_mut().zip(name.bytes()).for_each(|(slot, byte)| *slot = byte);
    u64::from_be_bytes(bytes)
}
