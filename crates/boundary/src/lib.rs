//! The async boundary: the dataflow asks, an [`Extractor`] answers, and the answers go back as inputs.
//!
//! Invariant: a request holds all that its answer depends on, and no position.

mod rules;
mod themes;

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use shallflow_model::{Code, EdgeType, Language, Nameable, Result, Text};

pub use rules::Rules;
pub use shallflow_dataflows::{Tier, Verdict};
pub use themes::Themes;

/// Whole nodes and the edges between them. It holds no position and no level.
#[derive(Debug, Clone)]
pub struct Bundle {
    pub nodes: Vec<BundleNode>,
    /// Source index, type, target index and confidence in hundredths.
    pub edges: Vec<(u32, EdgeType, u32, u8)>,
}

#[derive(Debug, Clone)]
pub struct BundleNode {
    pub file_path: Text,
    pub language: Language,
    pub code: Arc<Code>,
}

/// One "shall" statement about one node of a bundle.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Claim {
    /// The index in [`Bundle::nodes`].
    pub node: u32,
    /// The first and last line cited, as indexes into the node's text.
    pub lines: (u32, u32),
    /// The rules of the node's code that it states. They give it its preconditions, logic and support.
    pub rules: Vec<u32>,
    pub statement: String,
    pub rationale: String,
    /// What a model says that the rule is for. Nothing proves it.
    pub remark: Option<String>,
    /// In hundredths.
    pub confidence: u8,
    pub is_plumbing: bool,
    /// No claim of the model's stands for this rule, so it is in the words of `rules`.
    pub is_filled: bool,
    /// What the facts say of it. Only an entailed claim goes on to be judged.
    pub verdict: Verdict,
    /// Why it is not entailed.
    pub objection: Option<String>,
}

/// The statements of one group, in a fixed order, to be summed up one tier higher.
#[derive(Debug, Clone)]
pub struct Group {
    pub tier: Tier,
    pub name: Text,
    pub statements: Vec<Text>,
    /// What the code under them deals with.
    pub themes: Themes,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Summary {
    pub statement: String,
    /// Indexes into [`Group::statements`].
    pub sources: Vec<u32>,
    /// It goes beyond what its sources say. Allowed only at the system tier.
    pub is_assumption: bool,
    /// It is its one source, passed on unchanged.
    pub is_copy: bool,
}

#[derive(Debug, Clone)]
pub enum Question {
    /// Gate 2: do the lines of this rule bear the statement out, and is the remark no lie?
    Entailment { statement: Text, remark: Option<Text>, file_path: Text, code: Arc<Code>, rule: u32 },
    /// Gate 3: `Contradicted` when the two statements cannot both hold.
    Contradiction(Text, Text),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Judgement {
    pub verdict: Verdict,
    pub reason: String,
}

/// An answer, and whether it came from the answer store.
#[derive(Debug, Clone)]
pub struct Answer<T> {
    pub value: T,
    pub is_reused: bool,
    /// What the model wrote and is not in `value`, each with the reason.
    pub dropped: Vec<String>,
}

impl<T> Answer<T> {
    pub fn new(value: T, is_reused: bool) -> Self {
        Self { value, is_reused, dropped: Vec::new() }
    }
}

/// Why there is no answer for one request, though the run can go on. It is reported and never stored.
#[derive(Debug, Clone)]
pub struct Declined(pub String);

/// An `Err` stops the run. Dropping the future cancels the request.
pub type Reply<'a, T> = BoxFuture<'a, Result<std::result::Result<Answer<T>, Declined>>>;

/// One for each question, in order.
pub type Judgements<'a> = BoxFuture<'a, Result<Vec<std::result::Result<Answer<Judgement>, Declined>>>>;

/// Answers requests. It bounds its own concurrency, and stores what is worth keeping before it replies.
pub trait Extractor: Send + Sync {
    /// The `requirement_source` of its leaves.
    fn name(&self) -> &'static str;
    fn extract(&self, bundle: Bundle) -> Reply<'_, Vec<Claim>>;
    fn reduce(&self, group: Group) -> Reply<'_, Vec<Summary>>;
    /// The questions are those of one unit, or all of Gate 3's. An answer is kept for each, whatever came with it.
    fn judge(&self, questions: Vec<Question>) -> Judgements<'_>;
}

/// What became of a term.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Proposal {
    Words(String),
    /// The model left it as it is.
    Kept,
    /// The model's words, and why they do not stand.
    Refused(String, String),
}

#[derive(Debug, Clone, Default)]
pub struct Proposals {
    /// Each with the index of its term.
    pub settled: Vec<(usize, Proposal)>,
    /// The requests that got no answer. Their terms stay open.
    pub declined: Vec<String>,
}

/// Finds words for the open terms among those of an estate.
pub trait Namer: Send + Sync {
    /// It counts in `heard` the terms that have had a reply, twice if they are asked for again.
    fn propose<'a>(&'a self, terms: &'a [Nameable], heard: &'a AtomicUsize) -> BoxFuture<'a, Result<Proposals>>;
}

/// Turns statements into vectors of unit length. It batches requests itself.
pub trait Embedder: Send + Sync {
    fn embed(&self, statement: Text) -> Reply<'_, Vec<f32>>;
}
