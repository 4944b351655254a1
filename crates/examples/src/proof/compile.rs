//! Chooses a program's variables, and states its tests in their classes.

use std::cmp::Ordering;
use std::ops::Range;

use rustc_hash::FxHashSet;
use shallflow_exact::*;
use shallflow_interpret::code::{Code, Op};
use shallflow_interpret::trace::SCALE;
use shallflow_interpret::{Image, Module, Page};

use super::effects::{Write, Written, overlaps, shared_areas};
use super::variables::{Classes, Point, Variable, Variables, each};

const MOST_VARIABLES: usize = 600;
const LONGEST_VARIABLE: u32 = 128;

pub enum Test {
    Unknown,
    Constant(bool),
    /// The classes in which it can fail, and those in which it can hold.
    Is(usize, [Classes; 2]),
    /// For each class of the first variable, the same for the second.
    Between(usize, usize, Vec<[Classes; 2]>),
    Not(Box<Test>),
    All(Vec<Test>),
}

pub enum Effect {
    Set(usize, Classes),
    /// To the first variable, by the class of the second.
    Map(usize, usize, Vec<Classes>),
}

pub struct Plan<'a> {
    pub unit: &'a Unit,
    pub program: &'a Program,
    pub code: &'a Code,
    pub page: Page,
    pub variables: Variables<'a>,
    /// For each op.
    pub tests: Vec<Test>,
    pub effects: Vec<Vec<Effect>>,
    /// The classes at the start of a first call, and all that a variable can ever be in.
    pub first: Vec<Classes>,
    pub ever: Vec<Classes>,
    pub is_always_new: bool,
    /// The areas that other code or another name may change.
    shared: FxHashSet<AreaId>,
    images: std::cell::RefCell<rustc_hash::FxHashMap<AreaId, Option<Image<'a>>>>,
}

impl<'a> Plan<'a> {
    pub fn new(module: &'a Module, id: ProgramId) -> Option<Self> {
        let (unit, code) = (module.unit(), &module.code()[id.index()]);
        let program = &unit[id];
        let is_opaque = |op: &Op| matches!(op, Op::Do(Action::Unsupported { .. }));
        if !program.faults.is_empty()
            || !program.hooks.is_empty()
            || program.collation != Alphabet::Native
            || code.ops.iter().any(|(_, op)| is_opaque(op))
        {
            return None;
        }
        let is_task = module.is_for_cics()
            && id.0 == 0
            && program
                .parameters
                .iter()
                .all(|one| unit[one.item].name.as_deref().is_some_and(|name| name.starts_with("DFH")));
        let returns = code.ops.iter().any(|(_, op)| matches!(op, Op::Do(Action::Exit(Exit::Goback | Exit::Program))));
        let stops = code.ops.iter().any(|(_, op)| matches!(op, Op::Do(Action::StopRun)));
        let mut plan = Self {
            unit,
            program,
            code,
            page: Page(unit.dialect),
            variables: Variables::default(),
            tests: Vec::new(),
            effects: Vec::new(),
            first: Vec::new(),
            ever: Vec::new(),
            is_always_new: !program.is_recursive
                && (is_task || program.is_initial || stops && !returns && program.parameters.is_empty()),
            shared: shared_areas(unit, id, code),
            images: Default::default(),
        };
        let writes: Vec<Vec<Write>> = code.ops.iter().map(|(_, op)| plan.writes(op)).collect();
        plan.choose_variables(&writes);
        plan.tests = code
            .ops
            .iter()
            .map(|(_, op)| if let Op::Branch { condition, .. } = op { plan.test(condition) } else { Test::Unknown })
            .collect();
        plan.effects =
            writes.iter().map(|writes| writes.iter().flat_map(|write| plan.effects_of(write)).collect()).collect();
        let first = |variable: &Variable| {
            plan.first_value(variable).map_or(variable.any(), |value| 1 << variable.class_of(&value))
        };
        plan.first = plan.variables.all.iter().map(first).collect();
        plan.ever = plan.all_classes();
        Some(plan)
    }

    fn all_classes(&self) -> Vec<Classes> {
        let mut ever = self.first.clone();
        loop {
            let before = ever.clone();
            for effect in self.effects.iter().flatten() {
                match effect {
                    Effect::Set(to, classes) => ever[*to] |= classes,
                    Effect::Map(to, from, table) => {
                        ever[*to] |= each(ever[*from]).fold(0, |all, class| all | table[class])
                    }
                }
            }
            if ever == before {
                return ever;
            }
        }
    }

    /// The bytes that a reference may mean, and whether it means just those.
    pub fn place(&self, reference: &Reference) -> (AreaId, Range<u32>, bool) {
        let (unit, item) = (self.unit, &self.unit[reference.item]);
        let tables = unit.dimensions(reference.item);
        let shift = |(table, subscript): (&ItemId, &Expr)| match subscript {
            Expr::Number(number) if number.scale == 0 => {
                u32::try_from(number.units - 1).ok()?.checked_mul(unit[*table].size)
            }
            _ => None,
        };
        let shift =
            tables.iter().zip(&reference.subscripts).map(shift).try_fold(0u32, |sum, shift| sum.checked_add(shift?));
        match shift
            .filter(|_| tables.len() == reference.subscripts.len())
            .and_then(|shift| item.offset.checked_add(shift))
        {
            Some(start) => (item.area, start..start.saturating_add(item.size), reference.slice.is_none()),
            None => {
                let whole = tables.first().map_or(item, |table| &unit[*table]);
                (item.area, whole.offset..whole.offset + whole.extent(), false)
            }
        }
    }

    pub fn find(&self, reference: &Reference) -> Option<usize> {
        let (area, bytes, is_exact) = self.place(reference);
        let is_it =
            |variable: &Variable| variable.id == reference.item && variable.area == area && variable.bytes == bytes;
        is_exact.then(|| self.variables.all.iter().position(is_it))?
    }

    fn find_or_add(&mut self, reference: &Reference) -> Option<usize> {
        if let Some(known) = self.find(reference) {
            return Some(known);
        }
        let ((area, bytes, is_exact), item) = (self.place(reference), &self.unit[reference.item]);
        let step = match item.field.as_ref().map(|field| (field.usage, field.category(), field.picture.as_ref())) {
            Some((Usage::Float | Usage::Double | Usage::Pointer | Usage::Index, ..)) => return None,
            Some((_, Some(Category::Numeric), Some(picture)))
                if (0..=SCALE).contains(&picture.scale) && picture.digits <= 18 =>
            {
                Some(10i128.pow((SCALE - picture.scale) as u32))
            }
            Some((_, Some(Category::Numeric), _)) => return None,
            _ => None,
        };
        let is_followed = is_exact
            && item.size <= LONGEST_VARIABLE
            && !self.shared.contains(&area)
            && self.variables.all.len() < MOST_VARIABLES;
        is_followed.then(|| {
            self.variables.all.push(Variable {
                id: reference.item,
                item,
                area,
                bytes,
                step,
                points: Vec::new(),
                page: self.page,
            });
            self.variables.all.len() - 1
        })
    }

    /// What is tested, and what is moved to that.
    fn choose_variables(&mut self, writes: &[Vec<Write<'a>>]) {
        let mut pairs = Vec::new();
        for (_, op) in &self.code.ops {
            let Op::Branch { condition, .. } = op else { continue };
            for (left, right) in comparisons(self.unit, condition) {
                let mut variable =
                    |side: &Expr| if let Expr::Item(reference) = side { self.find_or_add(reference) } else { None };
                match (variable(&left), variable(&right)) {
                    (Some(left), Some(right)) => pairs.extend([(left, right), (right, left)]),
                    (Some(at), None) => {
                        self.compared_point(at, &right).into_iter().for_each(|point| self.variables.all[at].add(point))
                    }
                    (None, Some(at)) => {
                        self.compared_point(at, &left).into_iter().for_each(|point| self.variables.all[at].add(point))
                    }
                    (None, None) => {}
                }
            }
        }
        for write in writes.iter().flatten().chain(writes.iter().flatten()) {
            if let Written::Moved(Expr::Item(source), _) = write.value
                && let Some(to) = self
                    .variables
                    .all
                    .iter()
                    .position(|variable| variable.area == write.area && variable.bytes == write.bytes)
                && let Some(from) = self.find_or_add(source)
            {
                pairs.extend([(to, from), (from, to)]);
            }
        }
        for at in 0..self.variables.all.len() {
            let variable = &self.variables.all[at];
            let written = writes
                .iter()
                .flatten()
                .filter(|write| overlaps(write, variable))
                .filter_map(|write| self.constant_written(write, variable));
            let points: Vec<Point> = self.first_value(variable).into_iter().chain(written).collect();
            points.into_iter().for_each(|point| self.variables.all[at].add(point));
        }
        for &(to, from) in pairs.iter().chain(&pairs) {
            let points: Vec<Point> = self.variables.all[from]
                .points
                .iter()
                .filter_map(|point| converted(point, &self.variables.all[to]))
                .collect();
            points.into_iter().for_each(|point| self.variables.all[to].add(point));
        }
        self.variables.all.iter_mut().for_each(Variable::close);
    }

    fn first_value(&self, variable: &Variable) -> Option<Point> {
        if !matches!(self.unit[variable.area].section, Section::Working | Section::Local) {
            return None;
        }
        let mut images = self.images.borrow_mut();
        let image =
            images.entry(variable.area).or_insert_with(|| Image::at_start(self.unit, variable.area)).as_ref()?;
        variable.value_of(image.given(variable.bytes.start as usize..variable.bytes.end as usize)?)
    }

    /// A constant as a comparison with the variable sees it.
    fn compared_point(&self, at: usize, constant: &Expr) -> Option<Point> {
        let (variable, size) = (&self.variables.all[at], self.variables.all[at].bytes.len());
        match (variable.step, constant) {
            (Some(_), _) => number_of(constant).map(Point::Number),
            (None, Expr::Number(number)) if number.scale > 0 || number.has_sign => None,
            (None, Expr::Number(_) | Expr::Literal(_)) => {
                let bytes = self.page.as_text(constant, size + LONGEST_VARIABLE as usize)?;
                bytes[size..].iter().all(|byte| *byte == self.page.space()).then(|| Point::Text(bytes[..size].to_vec()))
            }
            (None, _) => self.page.as_text(constant, size).map(Point::Text),
        }
    }

    fn test(&self, condition: &Condition) -> Test {
        let not = |test: Test| Test::Not(Box::new(test));
        let any = |tests: Vec<Test>| not(Test::All(tests.into_iter().map(not).collect()));
        let within = |value: &Expr, low: &Expr, high: &Expr| {
            Test::All(vec![
                self.comparison(value, Relation::AtLeast, low),
                self.comparison(value, Relation::AtMost, high),
            ])
        };
        match condition {
            Condition::Constant(holds) => Test::Constant(*holds),
            Condition::Compare(left, relation, right) => self.comparison(left, *relation, right),
            Condition::Within { value, low, high } => within(value, low, high),
            Condition::Named(name, of) if self.find(of).is_some() => {
                let value = Expr::Item(of.clone());
                let test = |range: &ValueRange| match &range.thru {
                    Some(high) => within(&value, &range.from, high),
                    None => self.comparison(&value, Relation::Equal, &range.from),
                };
                any(self.unit[*name].values.iter().map(test).collect())
            }
            Condition::Not(inner) => not(self.test(inner)),
            Condition::And(parts) => Test::All(parts.iter().map(|part| self.test(part)).collect()),
            Condition::Or(parts) => any(parts.iter().map(|part| self.test(part)).collect()),
            _ => Test::Unknown,
        }
    }

    fn comparison(&self, left: &Expr, relation: Relation, right: &Expr) -> Test {
        let variable = |side: &Expr| if let Expr::Item(reference) = side { self.find(reference) } else { None };
        let answers = |of: &Variable, is_left: bool, orders: &dyn Fn(usize) -> Vec<Ordering>| {
            let can_be = |holds: bool, class: usize| {
                orders(class)
                    .iter()
                    .any(|order| relation.holds(if is_left { *order } else { order.reverse() }) == holds)
            };
            [false, true].map(|holds| {
                each(of.any()).filter(|class| can_be(holds, *class)).fold(0, |all, class| all | 1 << class)
            })
        };
        let all = &self.variables.all;
        let (at, constant, is_left) = match (variable(left), variable(right)) {
            (Some(first), Some(second))
                if all[first].step.is_some() == all[second].step.is_some() && first != second =>
            {
                let with = |class: usize| {
                    answers(&all[second], true, &|other| orders_between((&all[first], class), (&all[second], other)))
                };
                return Test::Between(first, second, (0..=2 * all[first].points.len()).map(with).collect());
            }
            (Some(at), None) => (at, right, true),
            (None, Some(at)) => (at, left, false),
            _ => {
                return number_of(left)
                    .zip(number_of(right))
                    .map_or(Test::Unknown, |(left, right)| Test::Constant(relation.holds(left.cmp(&right))));
            }
        };
        let Some(point) = self.compared_point(at, constant) else { return Test::Unknown };
        Test::Is(at, answers(&all[at], is_left, &|class| all[at].orders(class, &point).to_vec()))
    }

    /// Those that the op tests.
    pub fn variables_of(&self, at: usize) -> Vec<usize> {
        let (mut open, mut found) = (vec![&self.tests[at]], Vec::new());
        while let Some(test) = open.pop() {
            match test {
                Test::Is(at, _) => found.push(*at),
                Test::Between(first, second, _) => found.extend([first, second]),
                Test::Not(inner) => open.push(inner),
                Test::All(parts) => open.extend(parts.iter().rev()),
                Test::Unknown | Test::Constant(_) => {}
            }
        }
        distinct(found)
    }

    /// With those of the decisions in its paragraph under which it lies, the nearest first.
    pub fn variables_around(&self, at: usize) -> Vec<usize> {
        let start = self.code.starts[self.code.starts.partition_point(|start| *start <= at).saturating_sub(1)];
        let around = (start..=at).rev().filter(|other| {
            matches!(self.code.ops[*other].1, Op::Branch { .. }) && self.code.end_of_choice(*other) > at
        });
        distinct(around.flat_map(|other| self.variables_of(other)).collect())
    }
}

fn distinct(mut all: Vec<usize>) -> Vec<usize> {
    let mut seen = FxHashSet::default();
    all.retain(|one| seen.insert(*one));
    all
}

pub fn number_of(constant: &Expr) -> Option<i128> {
    match constant {
        Expr::Number(number) => number
            .units
            .checked_mul(10i128.pow((SCALE as u32).checked_sub(number.scale.into())?))
            .filter(|number| number.abs() < 10i128.pow(30)),
        Expr::Figurative(Figurative::Zero) => Some(0),
        _ => None,
    }
}

/// A point of another variable, in the form of this one's.
pub fn converted(point: &Point, to: &Variable) -> Option<Point> {
    match (point, to.step) {
        (Point::Number(_), Some(_)) => Some(point.clone()),
        (Point::Text(bytes), None) => Some(Point::Text(
            bytes.iter().copied().chain(std::iter::repeat(to.page.space())).take(to.bytes.len()).collect(),
        )),
        _ => None,
    }
}

fn orders_between((left, class): (&Variable, usize), (right, other): (&Variable, usize)) -> Vec<Ordering> {
    if left.step.is_some() {
        let ((least, most), (other_least, other_most)) = (left.span(class), right.span(other));
        let can_be = [least < other_most, least <= other_most && other_least <= most, most > other_least];
        return [Ordering::Less, Ordering::Equal, Ordering::Greater]
            .into_iter()
            .zip(can_be)
            .filter(|(_, can_be)| *can_be)
            .map(|(order, _)| order)
            .collect();
    }
    match (left.point(class), right.point(other)) {
        (_, Some(point))
            if right.bytes.len() <= left.bytes.len()
                && let Some(point) = converted(point, left) =>
        {
            left.orders(class, &point).to_vec()
        }
        (Some(point), _)
            if left.bytes.len() <= right.bytes.len()
                && let Some(point) = converted(point, right) =>
        {
            right.orders(other, &point).iter().map(|order| order.reverse()).collect()
        }
        _ => vec![Ordering::Less, Ordering::Equal, Ordering::Greater],
    }
}

/// The two sides of each comparison in a condition.
fn comparisons(unit: &Unit, condition: &Condition) -> Vec<(Expr, Expr)> {
    match condition {
        Condition::Compare(left, _, right) => vec![(left.clone(), right.clone())],
        Condition::Within { value, low, high } => vec![(value.clone(), low.clone()), (value.clone(), high.clone())],
        Condition::Named(name, of) => {
            let limits = unit[*name].values.iter().flat_map(|range| [&range.from].into_iter().chain(&range.thru));
            limits.map(|limit| (Expr::Item(of.clone()), limit.clone())).collect()
        }
        Condition::Not(inner) => comparisons(unit, inner),
        Condition::And(parts) | Condition::Or(parts) => parts.iter().flat_map(|part| comparisons(unit, part)).collect(),
        _ => Vec::new(),
    }
}
