//! What is known at one point of a routine: the path to it, and what its working fields hold.

use std::sync::Arc;

use shallflow_model::{Expr, Field, FieldType, Literal, Role, StorageSet, variable_storage};

use super::conditions::{Conditions, Origin};
use super::guard::{Guard, Guards, TestId};

const MAX_KNOWN_FIELDS: usize = 16;
const MAX_CASES: usize = 8;
const MAX_CURRENT_TESTS: usize = 48;
/// A point is copied for each arm of a decision, so it lists no more outdated tests than this.
const MAX_OUTDATED_TESTS: usize = 256;
/// A larger expression reads worse than the name of the field that holds it.
const MAX_VALUE_SIZE: usize = 16;

#[derive(Debug, Clone, PartialEq)]
pub enum Held {
    Value(Expr),
    /// What it held when the routine was entered.
    Unchanged,
}

/// What a field holds. Wherever control can be, exactly one of the cases applies.
#[derive(Debug, Clone)]
pub struct Known {
    pub field: Arc<Field>,
    pub cases: Vec<(Guard, Held)>,
    pub origins: Vec<Origin>,
}

impl Known {
    pub fn only_value(&self) -> Option<&Expr> {
        match self.cases.as_slice() {
            [(_, Held::Value(value))] => Some(value),
            _ => None,
        }
    }

    /// Whether it holds nothing but literals, as a flag or a code does.
    pub fn is_flag(&self) -> bool {
        self.cases.iter().all(|(_, held)| !matches!(held, Held::Value(value) if value.literal().is_none()))
    }

    fn is_changed_by(&self, writes: &StorageSet) -> bool {
        let mut is_changed = writes.overlaps(self.field.storage);
        for (_, held) in &self.cases {
            if let Held::Value(value) = held {
                value.visit(&mut |part| is_changed |= variable_storage(part).is_some_and(|read| writes.overlaps(read)));
            }
        }
        is_changed
    }

    fn add_case(&mut self, guards: &mut Guards, guard: Guard, held: &Held) {
        match self.cases.iter_mut().find(|(_, other)| other == held) {
            Some((existing, _)) => *existing = guards.or(*existing, guard),
            None if guard != Guard::NEVER => self.cases.push((guard, held.clone())),
            None => {}
        }
    }

    /// Adds what the field holds at `point`, under `guard`. `None` when that is not known.
    fn add_cases_at(&mut self, guards: &mut Guards, guard: Guard, point: &Point) -> Option<()> {
        match point.known(&self.field) {
            Some(known) => {
                for (case, held) in &known.cases {
                    let both = guards.and(guard, *case);
                    self.add_case(guards, both, held);
                }
                let unseen: Vec<_> = known.origins.iter().filter(|origin| !self.origins.contains(origin)).collect();
                self.origins.extend(unseen);
            }
            None if point.written.overlaps(self.field.storage) => return None,
            None => self.add_case(guards, guard, &Held::Unchanged),
        }
        let is_useful = self.cases.len() == 1 || self.is_flag() && self.cases.len() <= MAX_CASES;
        (is_useful && self.origins.len() <= 2 * MAX_CASES).then_some(())
    }
}

#[derive(Debug, Clone)]
pub struct Point {
    pub guard: Guard,
    pub values: Vec<Known>,
    /// The tests whose fields have not been written since; any other is spoken of in the past.
    pub current: Vec<TestId>,
    /// The tests that stopped being current, so that a path which never made them does not revive them.
    outdated: Vec<TestId>,
    /// The tests before this one may be outdated without being listed.
    listed_from: TestId,
    pub written: StorageSet,
}

impl Point {
    pub fn new(guard: Guard) -> Self {
        Self {
            guard,
            values: Vec::new(),
            current: Vec::new(),
            outdated: Vec::new(),
            listed_from: 0,
            written: StorageSet::default(),
        }
    }

    #[must_use]
    pub fn with_guard(self, guard: Guard) -> Self {
        Self { guard, ..self }
    }

    pub fn is_reachable(&self) -> bool {
        self.guard != Guard::NEVER
    }

    pub fn known(&self, field: &Field) -> Option<&Known> {
        self.values.iter().find(|known| known.field.id == field.id)
    }

    pub fn note_test(&mut self, test: TestId) {
        if self.current.len() == MAX_CURRENT_TESTS {
            self.outdated.push(self.current.remove(0));
        }
        self.current.push(test);
        self.forget_oldest();
    }

    fn forget_oldest(&mut self) {
        if self.outdated.len() > MAX_OUTDATED_TESTS {
            self.outdated.sort_unstable();
            let forgotten = self.outdated.drain(..self.outdated.len() - MAX_OUTDATED_TESTS / 2).next_back();
            self.listed_from = self.listed_from.max(forgotten.map_or(0, |test| test + 1));
        }
    }

    pub fn note_writes(&mut self, writes: &StorageSet, conditions: &Conditions) {
        self.values.retain(|known| !known.is_changed_by(writes));
        let changed = self.current.extract_if(.., |test| conditions.tests[*test as usize].is_changed_by(writes));
        self.outdated.extend(changed);
        self.written.add_all(writes);
    }

    /// Records an assignment whose write has been noted.
    pub fn note_value(&mut self, field: &Arc<Field>, value: Expr, origins: Vec<Origin>) {
        let (mut size, mut reads_itself) = (0, false);
        value.visit(&mut |part| {
            size += 1;
            reads_itself |= variable_storage(part).is_some_and(|read| read.overlaps(field.storage));
        });
        let is_working = matches!(field.role, Role::Working | Role::Scratch);
        if is_working && size <= MAX_VALUE_SIZE && !reads_itself && holds_exactly(field, &value) {
            self.remember(Known { field: field.clone(), cases: vec![(Guard::ALWAYS, Held::Value(value))], origins });
        }
    }

    pub fn remember(&mut self, known: Known) {
        if self.values.len() == MAX_KNOWN_FIELDS {
            self.values.remove(0);
        }
        self.values.push(known);
    }

    /// What a flag holds after a call from this point, given what the callee leaves in it.
    pub fn after_call(&self, guards: &mut Guards, left: &Known) -> Option<Known> {
        let mut known = Known { cases: Vec::new(), ..left.clone() };
        for (guard, held) in &left.cases {
            match held {
                Held::Unchanged => known.add_cases_at(guards, *guard, self)?,
                value => known.add_case(guards, *guard, value),
            }
        }
        known.is_flag().then_some(known)
    }

    /// Where these paths meet.
    pub fn join(mut paths: Vec<Point>, guards: &mut Guards) -> Point {
        paths.retain(Point::is_reachable);
        if paths.len() < 2 {
            return paths.pop().unwrap_or_else(|| Point::new(Guard::NEVER));
        }
        let mut joined = Point::new(Guard::NEVER);
        joined.written.clone_from(&paths[0].written);
        paths[1..].iter().for_each(|path| joined.written.add_all(&path.written));
        // Oldest first: each path then only adds its own tests on top.
        for path in &paths {
            joined.listed_from = joined.listed_from.max(path.listed_from);
            joined.guard = guards.or(joined.guard, path.guard);
            joined.current.extend(&path.current);
            joined.outdated.extend(&path.outdated);
        }
        // The paths share a long sorted start, which this sort only merges.
        joined.outdated.sort();
        joined.outdated.dedup();
        joined.current.sort_unstable();
        joined.current.dedup();
        let is_known =
            |test: &TestId| *test >= joined.listed_from || paths.iter().all(|path| path.current.contains(test));
        joined.current.retain(|test| joined.outdated.binary_search(test).is_err() && is_known(test));
        joined.forget_oldest();
        joined.current.drain(..joined.current.len().saturating_sub(MAX_CURRENT_TESTS));

        let mut tried = Vec::new();
        for candidate in paths.iter().flat_map(|path| &path.values) {
            if !tried.contains(&candidate.field.id) && tried.len() < 2 * MAX_KNOWN_FIELDS {
                tried.push(candidate.field.id);
                if let Some(known) = merged(candidate, &paths, guards) {
                    joined.remember(known);
                }
            }
        }
        joined
    }
}

fn merged(candidate: &Known, paths: &[Point], guards: &mut Guards) -> Option<Known> {
    let is_same = |path: &Point| path.known(&candidate.field).is_some_and(|known| known.cases == candidate.cases);
    if paths.iter().all(is_same) {
        return Some(candidate.clone());
    }
    let mut known = Known { field: candidate.field.clone(), cases: Vec::new(), origins: Vec::new() };
    paths.iter().try_for_each(|path| known.add_cases_at(guards, path.guard, path))?;
    Some(known)
}

/// Whether a test of the field, once it is given `value`, is a test of `value`.
fn holds_exactly(field: &Field, value: &Expr) -> bool {
    let source = match value {
        Expr::Field(source) => Some(source.data_type),
        _ => None,
    };
    match (field.data_type, value.literal(), source) {
        (FieldType::Untyped, ..) => true,
        // Readers wrap a number that the field cannot hold whole in `Expr::Stored`.
        (FieldType::Number(_), Some(literal), _) => matches!(literal, Literal::Number(_)),
        (FieldType::Number(_), None, source) => source.is_none_or(|source| matches!(source, FieldType::Number(_))),
        (FieldType::Characters(size), Some(Literal::Text(text)), _) => text.trim_end().chars().count() <= size as usize,
        (FieldType::Characters(_), Some(literal), _) => {
            matches!(literal, Literal::Spaces | Literal::LowValues | Literal::HighValues)
        }
        (FieldType::Characters(size), None, Some(FieldType::Characters(source))) => source == size,
        _ => false,
    }
}
