//! Business functions, and the steps in which the document tells them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use shallflow_model::store::Constraint;
use shallflow_model::{Cond, Lazy, Literal, Operation, Resource, ResourceKind, State, Text, tidy};

use super::paged::List;

/// What one trigger makes the system do.
#[derive(Debug, Clone, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Function {
    pub id: Text,
    pub name: Text,
    pub trigger: Text,
    /// The file in which it starts.
    pub file_path: Text,
    /// For one choice of a menu or an action code, the function that offers the choice.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part_of: Option<Text>,
    /// For a near copy of a program, the function of the next such copy by name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version_of: Option<Text>,
    /// Those whose rules its chapter tells. A choice has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<Text>,
    pub programs: Vec<Text>,
    /// Screen fields and parameters, in words.
    pub takes: Vec<Text>,
    /// The parameters that a routine with no other output sets, in words.
    #[serde(default)]
    pub gives: Vec<Text>,
    pub reads: Vec<Text>,
    pub changes: Vec<Text>,
    /// The ids of the requirements that refuse, and of all of them, in the order in which they run.
    pub refusals: List<Text>,
    pub requirements: List<Text>,
    /// The ids of the other functions that it calls or hands over to.
    pub uses: Vec<Text>,
}

/// The functions of one trigger, with the files that serve them alone. It is not stored.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Chapter {
    /// An index into the functions. Those of its choices follow it.
    pub function: usize,
    /// The file in which it starts, and then the others in the order of their first call.
    pub stories: Vec<Synopsis>,
    /// For each of its choices, the story and the block.
    pub choices: Vec<(usize, u32)>,
    /// What its steps call each store, by the store's name.
    pub store_words: BTreeMap<Text, Text>,
    pub causes: Vec<Cause>,
}

/// A called program's refusal, and that of its caller to which its result code leads.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cause {
    /// The id of its first requirement.
    pub refusal: Text,
    pub program: Text,
    pub test: Text,
    /// The same id for the caller's refusal.
    pub answer: Text,
    pub message: Option<Text>,
}

/// One file's business rules as steps, with each condition said once.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Story {
    pub file_path: Text,
    /// In the order in which they are first reached.
    pub blocks: Vec<Block>,
    pub faults: Faults,
    pub has_screen: bool,
    /// The names of the fields that it assigns to, sorted.
    pub assigned: Vec<Text>,
    /// Those of the file's requirements, which its lines count.
    pub ids: Vec<Text>,
}

/// What stays in memory of a story.
#[derive(Debug, Clone, PartialEq)]
pub struct Synopsis {
    pub file_path: Text,
    /// A hash of the story.
    pub digest: u128,
    pub traits: Arc<Traits>,
    pub story: Lazy<Story>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Traits {
    pub has_screen: bool,
    /// The names of the screens that it uses, in the order of its lines.
    pub maps: Vec<Text>,
    /// It has blocks, and each is one table's constraints.
    pub is_constraints: bool,
    /// A hash for each thing that it tests or does, sorted. By these near copies are found.
    pub signature: Vec<u64>,
}

impl Traits {
    pub fn of(story: &Story) -> Self {
        let (mut maps, mut signature) = (Vec::new(), Vec::new());
        for line in story.blocks.iter().flat_map(|block| &block.lines) {
            line.visit(&mut |inner| {
                signature.extend((inner.kind != LineKind::Choice).then(|| shallflow_dataflows::hash64(&inner.text)));
                maps.extend(inner.reach.0.iter().filter_map(|lead| match lead {
                    Lead::Use(map, _) if map.kind == ResourceKind::Map => Some(map.name.clone()),
                    _ => None,
                }));
            });
        }
        maps.dedup();
        tidy(&mut signature);
        signature.shrink_to_fit();
        let is_constraints = !story.blocks.is_empty() && story.blocks.iter().all(Block::is_constraints);
        Self { has_screen: story.has_screen, maps, is_constraints, signature }
    }
}

/// What some code does when input or output fails for a technical reason.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Faults {
    pub reports: bool,
    /// Each says which result codes it gives a field.
    pub codes: Vec<Text>,
    pub undoes: bool,
    pub aborts: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub program: Text,
    pub title: Text,
    pub start: Start,
    pub lines: Vec<Line>,
}

impl Block {
    /// Whether it is one table's constraints.
    pub fn is_constraints(&self) -> bool {
        let has_conditions = matches!(&self.start, Start::Provided(conditions) if !conditions.is_empty());
        let is_constraint = |line: &Line| line.reach.0.iter().any(|lead| matches!(lead, Lead::Constraint(..)));
        !has_conditions && !self.lines.is_empty() && self.lines.iter().all(is_constraint)
    }
}

/// How control gets to a block.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Start {
    /// From outside its program.
    Entry,
    /// From the lines that name it.
    Step,
    /// By one value of a menu or an action code.
    Choice(Choice),
    /// From no line that is told. It has these preconditions, as sentences.
    Provided(Vec<Text>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    /// In words.
    pub test: Text,
    /// The keys or options of the screen that select it.
    pub values: Vec<Text>,
    /// The words of the 88-level that selects it, and the title of the one step that it carries out.
    pub state: Option<Text>,
    pub step: Option<Text>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub kind: LineKind,
    pub text: Text,
    /// The requirements that it states, or starts to state, counted within its file.
    pub rules: Vec<u32>,
    pub inner: Vec<Line>,
    pub reach: Reach,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LineKind {
    /// Actions, starting with a verb.
    Deed,
    /// A whole sentence, which carries its own condition.
    Statement,
    /// A step's title over its lines.
    Step,
    /// How its lines are repeated.
    Loop,
    /// Its lines are cases, of which the first that holds is taken.
    Choice,
    /// A test, or no text for "otherwise", over what is then done.
    Case,
    /// A case that refuses.
    Refusal,
    /// The choice that a block of its own tells.
    Function,
}

/// What a line itself leads to and works on. Most lines have few of these.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reach(pub Vec<Lead>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Lead {
    /// A block that is carried out, after which control comes back.
    Block(u32),
    /// A block that control goes on with.
    Onwards(u32),
    Call(Call),
    Use(Resource, Operation),
    /// A field of a screen, in words.
    Takes(Text),
    /// A parameter that it sets, in words.
    Gives(Text),
    /// A requirement that the line tells again. Its id stands where it was first told.
    Again(u32),
    /// A long list of values that the line only names.
    List(Arc<State>),
    /// The case holds just when a field that its program never changes has one of these values.
    Requires {
        field: Text,
        values: Vec<Text>,
    },
    /// What a table's definition demands, in the few words of one cell.
    Constraint(Constraint, Text),
    /// A refusal's test is these two together, in words.
    Parts(Text, Text),
    /// A case that only does some things tests these subjects, each with what it asks of it.
    Asks(Vec<(Text, Text)>),
    /// All that a case does is to give these fields these values, in any order.
    Sets(Vec<(Text, Text)>),
    /// A refusal leaves this code for a caller.
    Signals(Slot, Literal),
    /// A case tests a field that a called program may have set.
    Heeds(Slot, Cond),
    /// A refusal's message.
    Says(Text),
    /// A case tests just one thing: that, and what it asks of it, in words.
    Subject {
        subject: Text,
        predicate: Text,
        /// It asks for single values, and not for a range that a later case may share.
        is_exact: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub program: Text,
    pub returns: bool,
    /// The fields of its arguments that have just been given a fixed text, by name.
    pub bound: Vec<(Text, Text)>,
}

/// A field as two programs can know it: by its name, or by its bytes within what is passed.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Slot {
    pub name: Text,
    pub offset: Option<u64>,
    pub size: u64,
}

impl Slot {
    pub fn is(&self, other: &Self) -> bool {
        self.size == other.size && (self.name == other.name || self.offset.is_some() && self.offset == other.offset)
    }
}

impl Reach {
    pub fn block(&self) -> Option<u32> {
        self.0.iter().find_map(|lead| if let Lead::Block(block) = lead { Some(*block) } else { None })
    }
}

impl Line {
    pub fn new(kind: LineKind, text: impl Into<Text>, inner: Vec<Line>) -> Self {
        Self { kind, text: text.into(), rules: Vec::new(), inner, reach: Reach::default() }
    }

    /// Calls `visit` on this line and on each one inside it.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Line)) {
        visit(self);
        self.inner.iter().for_each(|line| line.visit(visit));
    }
}
