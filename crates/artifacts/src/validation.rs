//! The form of `validation.json`. It holds no time and no absolute path.

use serde::{Deserialize, Serialize};
use shallflow_model::store::Store;
use shallflow_model::{
    Column, Defect, EntryKind, Gap, IoContract, Language, Operation, Place, ResourceKind, Rows, ScheduledJob, Skipped,
    TableKind, Text,
};
use shallflow_wording::phrases::{is_exit_label, line_range};

use super::examples::{ProgramExamples, SourceDigest};
use super::functions::{Chapter, Function};
use super::paged::Paged;
use super::{LazyLogic, Meaning};

pub use shallflow_dataflows::{Tier, Verdict};

pub const FORMAT_VERSION: u32 = 1;
/// Goes up when ids are made in another way. A file that states none has the first release's.
pub const ID_VERSION: u32 = 2;
/// Its name, `EXIT` and a full stop.
pub const LINES_OF_A_LABEL: u32 = 3;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Validation {
    pub format_version: u32,
    /// Every leaf: by file, then in the order in which the code runs.
    pub requirements: Paged<Requirement>,
    pub units: Vec<Unit>,
    #[serde(default)]
    pub functions: Vec<Function>,
    #[serde(skip)]
    pub chapters: Vec<Chapter>,
    pub ledger: Paged<LedgerEntry>,
    pub entry_points: Vec<EntryPoint>,
    /// By flow, and within a flow in the order in which the jobs run.
    #[serde(default)]
    pub schedule: Vec<ScheduledJob>,
    pub gaps: Vec<Gap>,
    #[serde(default)]
    pub statements: Statements,
    pub dedup: Dedup,
    pub reduction: Vec<Reduction>,
    pub gates: Gates,
    pub subsystems: Vec<Subsystem>,
    pub files: Vec<FileSummary>,
    pub skipped: Vec<Skipped>,
    pub dictionary: Paged<DictionaryEntry>,
    pub crud: Vec<CrudEntry>,
    #[serde(default)]
    pub stores: Vec<Store>,
    /// Most used first.
    pub unknown_abbreviations: Vec<Abbreviation>,
    #[serde(default)]
    pub tables: Vec<ValueTable>,
    #[serde(default)]
    pub defects: Vec<Defect>,
    /// The sources that `examples.json` names, and that have changed since.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outdated_examples: Vec<SourceDigest>,
    /// Those of `examples.json` that are not outdated, once [`Self::take_examples`] has been called.
    #[serde(skip)]
    pub examples: Vec<ProgramExamples>,
    #[serde(default)]
    pub id_version: u32,
}

/// The statements of the mainframe source, with copied ones counted in each program. Each line of a file of which
/// nothing could be read counts as one, and so does a data entry that is a gap.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statements {
    pub total: usize,
    /// Those with a gap of any kind.
    pub gaps: usize,
    /// Of those, the ones whose only fault is that a member is missing.
    pub missing_member: usize,
    /// Of those, the ones that were not read or not understood.
    pub not_understood: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    Business,
    Plumbing,
}

impl Class {
    pub fn words(self) -> &'static str {
        match self {
            Self::Business => "business",
            Self::Plumbing => "plumbing",
        }
    }
}

/// What a verdict rests on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Checked {
    /// Its rule was held against a run of its lines.
    Run,
    #[default]
    Read,
}

pub fn verdict_words(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Entailed => "entailed",
        Verdict::NotSupported => "not supported",
        Verdict::Contradicted => "contradicted",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Requirement {
    pub id: Text,
    pub identity: Text,
    pub statement: Text,
    pub preconditions: Vec<Text>,
    pub rationale: Text,
    /// What a model says that the rule is for. The verdict is not about it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remark: Option<Text>,
    pub confidence: f64,
    pub class: Class,
    pub verdict: Verdict,
    #[serde(default)]
    pub checked: Checked,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub read_because: Option<Text>,
    pub evidence: Vec<Evidence>,
    /// The file whose code it is. Its first evidence may lie in a copybook.
    pub file_path: Text,
    pub program: Text,
    /// Its paragraph or function, and that name in words.
    pub symbol: Text,
    pub title: Text,
    /// Why it is plumbing, or why it is not entailed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Text>,
    /// No claim of the model's stands for its rule, so it is in the words of `rules`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub filled: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub row: Option<Box<TableRow>>,
    /// Business rules only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub logic: Option<Box<LazyLogic>>,
    /// What a reviewer's decision rests on. Only an entailed requirement has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meaning: Option<Meaning>,
    /// On the first requirement of an entry point's program.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub io_contract: Option<Box<IoContract>>,
    /// The data items that its own lines name. JSON has them in the dictionary; see [`Validation::restore_named`].
    #[serde(skip)]
    pub named: Vec<Text>,
}

impl Validation {
    /// For one that was read from JSON.
    pub fn restore_named(&mut self) {
        let mut named = rustc_hash::FxHashMap::<&Text, Vec<Text>>::default();
        for item in &self.dictionary {
            item.requirements.iter().for_each(|id| named.entry(id).or_default().push(item.name.clone()));
        }
        self.requirements.change_each(|rule| rule.named = named.remove(&rule.id).unwrap_or_default());
    }
}

/// A row of a decision table, in which the first match wins.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TableRow {
    /// Counted within the paragraph or function.
    pub table: u32,
    pub position: u32,
    /// The row's own test in words; none for "otherwise".
    pub test: Option<String>,
    /// How many of the last preconditions only say that no earlier row matched.
    pub implied: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub file_path: Text,
    pub start_line: u32,
    pub end_line: u32,
    pub node_id: Text,
    pub snippet_hash: Text,
}

impl Evidence {
    /// "cbl/WDRAW.cbl:41-43".
    pub fn place(&self) -> String {
        format!("{}:{}", self.file_path, line_range(self.start_line, self.end_line))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    pub id: Text,
    pub level: u32,
    pub tokens: u32,
    /// Node ids.
    pub nodes: Vec<Text>,
    pub covered: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LedgerKind {
    Paragraph,
    Function,
    Decision,
    /// Statements that can never run, or one that lies in no requirement's own lines.
    Statement,
}

impl LedgerKind {
    pub fn is_procedure(self) -> bool {
        matches!(self, Self::Paragraph | Self::Function)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Disposition {
    Captured,
    Plumbing,
    Unreachable,
    Unaccounted,
}

#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct LedgerEntry {
    pub kind: LedgerKind,
    /// The paragraph or function; for a decision, the one that holds it.
    pub symbol: Text,
    /// A decision's keyword, such as `IF`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub keyword: Option<Text>,
    pub file_path: Text,
    pub start_line: u32,
    pub end_line: u32,
    /// The file that copies these lines in, when they lie in a copybook.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub included_by: Option<Text>,
    pub disposition: Disposition,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requirements: Vec<Text>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Text>,
}

impl LedgerEntry {
    /// It can never run, and is more than a label.
    pub fn is_dead_code(&self) -> bool {
        let is_label = || {
            self.kind == LedgerKind::Paragraph
                && is_exit_label(&self.symbol)
                && self.end_line < self.start_line + LINES_OF_A_LABEL
        };
        self.disposition == Disposition::Unreachable && !is_label()
    }
}

#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct EntryPoint {
    pub symbol: Text,
    pub file_path: Text,
    pub kind: EntryKind,
    pub runs: Vec<Text>,
    pub io_contract: IoContract,
    pub data: Vec<(Text, Operation)>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Dedup {
    /// `lexical` or `embedding`.
    pub similarity: String,
    pub threshold: f64,
    /// Leaves with the same statement and preconditions. Groups of one are left out.
    pub exact: Vec<DedupGroup>,
    /// Statements that say the same in other words. Groups of one are left out.
    pub similar: Vec<DedupGroup>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DedupGroup {
    pub statement_hash: Text,
    /// The id of the leaf whose statement stands for the group.
    pub representative: Text,
    pub members: Vec<Text>,
    pub confidence: f64,
}

/// One statement of the reduction trace.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reduction {
    pub id: Text,
    pub tier: Tier,
    /// The unit's id, the file's path, the subsystem's name, or `system`.
    pub group: Text,
    pub statement: Text,
    pub confidence: f64,
    /// The ids of the leaves or the lower reductions that it stands on.
    pub sources: Vec<Text>,
    /// A model wrote it.
    pub synthesised: bool,
    pub assumption: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Gates {
    pub coverage: CoverageGate,
    pub entailment: Gate,
    pub contradictions: Gate,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CoverageGate {
    pub passed: bool,
    pub coverage: f64,
    pub threshold: f64,
    /// Unit ids.
    pub uncovered: Vec<Text>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    pub passed: bool,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct Finding {
    pub requirements: Vec<Text>,
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Subsystem {
    pub name: Text,
    /// In the order in which they run.
    pub files: Vec<Text>,
}

#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct FileSummary {
    pub file_path: Text,
    pub language: Language,
    pub lines: u32,
    /// Its programs, jobs or module.
    pub programs: Vec<Text>,
    /// What the comments at its head say that it is for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<Text>,
    /// The files that it calls or runs.
    pub calls: Vec<Text>,
}

#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct DictionaryEntry {
    pub name: Text,
    pub words: Text,
    /// What its words rest on, when they are a guess.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guess: Option<Text>,
    pub record: Text,
    #[serde(rename = "type")]
    pub data_type: Text,
    pub size: u32,
    pub valid_values: Vec<Text>,
    pub definition: Place,
    /// `PROGRAM.PARAGRAPH`.
    pub set_in: Vec<Text>,
    pub used_in: Vec<Text>,
    /// The ids of the business rules whose own lines name it.
    #[serde(default)]
    pub requirements: Vec<Text>,
}

impl DictionaryEntry {
    /// How many rules name it, and how many procedures set or use it.
    pub fn use_counts(&self) -> (usize, usize) {
        (self.requirements.len(), self.set_in.len() + self.used_in.len())
    }
}

#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct CrudEntry {
    pub program: Text,
    pub file_path: Text,
    /// The name of the store or the screen.
    pub resource: Text,
    pub kind: ResourceKind,
    pub operations: Vec<Operation>,
    /// What the program calls it, where that differs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<Text>,
    /// The program or job outside which the name means nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<Text>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Abbreviation {
    pub abbreviation: Text,
    pub uses: u32,
}

/// A table whose values stand in the source. One that several programs copy in stands once.
#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct ValueTable {
    pub name: Text,
    /// As the rules call it.
    pub words: Text,
    pub kind: TableKind,
    #[serde(flatten)]
    pub place: Place,
    pub programs: Vec<Text>,
    /// The ids of the rules that use it.
    pub requirements: Vec<Text>,
    pub columns: Vec<Column>,
    /// Entries 1, 2, 3 and so on. Where they are not, the first columns hold their subscripts.
    pub rows: Rows,
}
