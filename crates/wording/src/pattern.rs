//! A rule with placeholders for its tests, fields, values and actions, so that a model can word it and not change it.

use rustc_hash::FxHashMap;
use shallflow_model::{Action, Cond, Operator, Rule};

use super::action::{action, deeds, predicate, to_tell};
use super::value::told_apart;

/// A part of a condition with more tests than this is one placeholder.
const MOST_TESTS: usize = 8;

/// How the tests of a condition are joined.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    /// An index into [`Pattern::tests`], and whether that test must hold.
    Test(usize, bool),
    /// With no part, it always holds.
    All(Vec<Shape>),
    Any(Vec<Shape>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Set,
    Add,
    Subtract,
}

/// A way to say what becomes of a field `F`, with a value `V`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Frame {
    pub effect: Effect,
    pub words: &'static str,
}

/// The frames of one effect all mean the same.
pub const FRAMES: [Frame; 9] = [
    Frame { effect: Effect::Set, words: "set F to V" },
    Frame { effect: Effect::Set, words: "calculate F as V" },
    Frame { effect: Effect::Set, words: "record F as V" },
    Frame { effect: Effect::Set, words: "reset F to V" },
    Frame { effect: Effect::Add, words: "add V to F" },
    Frame { effect: Effect::Add, words: "increase F by V" },
    Frame { effect: Effect::Subtract, words: "subtract V from F" },
    Frame { effect: Effect::Subtract, words: "deduct V from F" },
    Frame { effect: Effect::Subtract, words: "reduce F by V" },
];

impl Frame {
    pub fn filled(self, field: &str, value: &str) -> String {
        let words = self.words.split(' ').map(|word| match word {
            "F" => field,
            "V" => value,
            word => word,
        });
        words.collect::<Vec<_>>().join(" ")
    }
}

/// Its numbers are indexes into the lists of the [`Pattern`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Change { frame: Frame, field: usize, value: usize },
    Action(usize),
}

pub struct Pattern<'a> {
    rule: &'a Rule,
    pub when: Shape,
    pub steps: Vec<Step>,
    pub tests: Vec<String>,
    pub fields: Vec<String>,
    pub values: Vec<String>,
    pub actions: Vec<String>,
    /// What follows each step in any frame, such as its rounding.
    tails: Vec<String>,
}

impl<'a> Pattern<'a> {
    pub fn of(rule: &'a Rule) -> Self {
        let (mut tests, mut fields, mut values, mut actions) = Default::default();
        let when = shape(&rule.when, &mut tests);
        let told = to_tell(rule);
        let singles: FxHashMap<String, &Action> = told.iter().map(|single| (action(single), single)).collect();
        let step = |deed: String| match singles.get(&deed).and_then(|single| change(single, &deed)) {
            Some((frame, [field, value, tail])) => {
                (Step::Change { frame, field: index(&mut fields, field), value: index(&mut values, value) }, tail)
            }
            None => (Step::Action(index(&mut actions, deed)), String::new()),
        };
        let (steps, tails) = deeds(&told).into_iter().map(step).unzip();
        Self { rule, when, steps, tests, fields, values, actions, tails }
    }

    /// The step at this position, said as `step` says it.
    pub fn deed(&self, position: usize, step: Step) -> String {
        match step {
            Step::Change { frame, field, value } => {
                frame.filled(&self.fields[field], &self.values[value]) + &self.tails[position]
            }
            Step::Action(index) => self.actions[index].clone(),
        }
    }

    /// The rule's statement. `steps` are its own, in any frames of the same effects.
    pub fn statement(&self, steps: &[Step]) -> String {
        let deeds = steps.iter().enumerate().map(|(position, step)| self.deed(position, *step));
        super::statement_with(self.rule, || predicate(deeds.collect()))
    }
}

/// The sentence for a claim that is not its rule's.
pub fn claimed(when: &str, deeds: Vec<String>) -> String {
    let when = if when.is_empty() { String::new() } else { format!("when {when}, ") };
    super::sentence(&format!("{when}the system shall {}", predicate(deeds)))
}

fn index(list: &mut Vec<String>, words: String) -> usize {
    list.iter().position(|known| *known == words).unwrap_or_else(|| {
        list.push(words);
        list.len() - 1
    })
}

fn shape(condition: &Cond, tests: &mut Vec<String>) -> Shape {
    let is_split =
        |parts: &[Cond]| parts.is_empty() || condition.test_count() <= MOST_TESTS && !have_one_subject(parts);
    match condition {
        Cond::All(parts) if is_split(parts) => Shape::All(parts.iter().map(|part| shape(part, tests)).collect()),
        Cond::Any(parts) if !parts.is_empty() && is_split(parts) => {
            Shape::Any(parts.iter().map(|part| shape(part, tests)).collect())
        }
        test => Shape::Test(index(tests, super::clause(test)), true),
    }
}

/// Such tests are told together: "the grade is 'A' or 'B'".
fn have_one_subject(tests: &[Cond]) -> bool {
    let mut subjects = tests.iter().map(|test| match test {
        Cond::Compare { left: subject, .. } | Cond::InState { subject, .. } => Some(subject),
        _ => None,
    });
    subjects.next().flatten().is_some_and(|first| subjects.all(|other| other == Some(first)))
}

/// The frame, field, value and tail of which `deed` is made, if it is said in a frame.
fn change(action: &Action, deed: &str) -> Option<(Frame, [String; 3])> {
    let (effect, (field, value)) = match action {
        Action::Set { target, value } => (Effect::Set, told_apart(target, value)),
        Action::Adjust { target, operator: Operator::Add, amount, .. } => (Effect::Add, told_apart(target, amount)),
        Action::Adjust { target, operator: Operator::Subtract, amount, .. } => {
            (Effect::Subtract, told_apart(target, amount))
        }
        _ => return None,
    };
    FRAMES.into_iter().filter(|frame| frame.effect == effect).find_map(|frame| {
        // The value of an assignment comes last in every frame, so it takes in its rounding.
        let (value, tail) = match effect {
            Effect::Set => (deed.strip_prefix(&frame.filled(&field, ""))?, ""),
            Effect::Add | Effect::Subtract => (&*value, deed.strip_prefix(&frame.filled(&field, &value))?),
        };
        Some((frame, [field.clone(), value.to_owned(), tail.to_owned()]))
    })
}
