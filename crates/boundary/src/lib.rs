//! The async boundary: the dataflow asks, an [`Extractor`] answers, and the answers go back as inputs.
//!
//! Invariant: a request holds all that its answer depends on, and no position.

mod rules;
mod themes;

use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use shallflow_model::{Code, EdgeType, Language, Result, Text};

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
    /// In hundredths.
    pub confidence: u8,
    pub is_plumbing: bool,
    /// No claim of the model's stands for this rule, so it is in the words of `rules`.
    pub is_filled: bool,
    /// It leaves out nothing of its rules.
    pub is_whole: bool,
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
}

#[derive(Debug, Clone)]
pub enum Question {
    /// Gate 2: do the cited lines of this code bear the statement out?
    Entailment { statement: Text, code: Arc<Code>, lines: (u32, u32) },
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
}

/// Why there is no answer for one request, though the run can go on. It is reported and never stored.
#[derive(Debug, Clone)]
pub struct Declined(pub String);

/// An `Err` stops the run. Dropping the future cancels the request.
pub type Reply<'a, T> = BoxFuture<'a, Result<std::result::Result<Answer<T>, Declined>>>;

/// Answers requests. It bounds its own concurrency, and stores what is worth keeping before it replies.
pub trait Extractor: Send + Sync {
    /// The `requirement_source` of its leaves.
    fn name(&self) -> &'static str;
    fn extract(&self, bundle: Bundle) -> Reply<'_, Vec<Claim>>;
    fn reduce(&self, group: Group) -> Reply<'_, Vec<Summary>>;
    fn judge(&self, question: Question) -> Reply<'_, Judgement>;
}

/// Turns statements into vectors of unit length. It batches requests itself.
pub trait Embedder: Send + Sync {
    fn embed(&self, statement: Text) -> Reply<'_, Vec<f32>>;
}
