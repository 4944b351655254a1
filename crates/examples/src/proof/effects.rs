//! What each statement may change, and what that does to the classes of the variables.

use std::ops::Range;

use rustc_hash::FxHashSet;
use shallflow_exact::*;
use shallflow_interpret::code::{Code, Op};

use super::compile::{Effect, Plan, converted, number_of};
use super::variables::{Classes, Point, Variable};

/// Bytes that a statement may change.
pub struct Write<'a> {
    pub area: AreaId,
    pub bytes: Range<u32>,
    pub value: Written<'a>,
}

pub enum Written<'a> {
    Unknown,
    Moved(&'a Expr, ItemId),
    Added(i128, ItemId),
    Initialized(ItemId),
}

impl<'a> Plan<'a> {
    pub fn writes(&self, op: &'a Op) -> Vec<Write<'a>> {
        let (unit, mut writes) = (self.unit, Vec::new());
        let mut add = |reference: &Reference, value: Written<'a>| {
            let (area, bytes, is_exact) = self.place(reference);
            writes.push(Write { area, bytes, value: if is_exact { value } else { Written::Unknown } });
        };
        let (action, is_guarded) = match op {
            Op::Do(action) => (action, false),
            Op::Try { action, .. } => (action, true),
            _ => return Vec::new(),
        };
        let (mut unknown, mut whole_areas): (Vec<Reference>, Vec<AreaId>) = Default::default();
        let mut files = Vec::new();
        match action {
            Action::Move { from, to } => {
                // A later target gets the value that the source had before an earlier one changed it.
                let is_plain = !matches!(from, Expr::Item(source) if to.len() > 1 && to.iter().any(|target| unit[target.item].area == unit[source.item].area && self.place(target).1.start < self.place(source).1.end && self.place(source).1.start < self.place(target).1.end));
                to.iter().for_each(|target| {
                    add(target, if is_plain { Written::Moved(from, target.item) } else { Written::Unknown })
                });
            }
            Action::MoveCorresponding { to, .. } => unknown.push(to.clone()),
            Action::Arithmetic(sum) => {
                for (assignment, target) in sum
                    .assignments
                    .iter()
                    .flat_map(|one| one.targets.iter().map(move |target| (one, &target.reference)))
                {
                    let value = match (assignment.update, &assignment.value) {
                        _ if is_guarded || sum.remainder.is_some() => None,
                        (Some(Operator::Add), by) => number_of(by),
                        (Some(Operator::Subtract), by) => number_of(by).map(|by| -by),
                        (None, Expr::Binary(own, Operator::Add, by))
                            if matches!(&**own, Expr::Item(own) if own == target) && assignment.targets.len() == 1 =>
                        {
                            number_of(by)
                        }
                        (None, Expr::Binary(own, Operator::Subtract, by))
                            if matches!(&**own, Expr::Item(own) if own == target) && assignment.targets.len() == 1 =>
                        {
                            number_of(by).map(|by| -by)
                        }
                        _ => None,
                    };
                    add(target, value.map_or(Written::Unknown, |by| Written::Added(by, target.item)));
                }
                unknown.extend(sum.remainder.clone());
            }
            Action::Initialize(initialize) => {
                let is_plain = initialize.to_default && !initialize.to_value && initialize.replacing.is_empty();
                initialize.targets.iter().for_each(|target| {
                    add(target, if is_plain { Written::Initialized(target.item) } else { Written::Unknown })
                });
            }
            Action::SetCondition { names, to } => {
                for (name, of) in names {
                    let value = if *to {
                        unit[*name].values.first().map(|range| &range.from)
                    } else {
                        unit[*name].false_value.as_ref()
                    };
                    add(of, value.map_or(Written::Unknown, |value| Written::Moved(value, of.item)));
                }
            }
            Action::Inspect(inspect) => {
                unknown.extend(inspect.tallying.iter().map(|(_, counter)| counter.clone()));
                if let (Expr::Item(subject), true) =
                    (&inspect.subject, !inspect.replacing.is_empty() || inspect.converting.is_some())
                {
                    unknown.push(subject.clone());
                }
            }
            Action::String(string) => unknown.extend([&string.into].into_iter().chain(&string.pointer).cloned()),
            Action::Unstring(parts) => {
                let targets = parts
                    .into
                    .iter()
                    .flat_map(|target| [&target.field].into_iter().chain(&target.delimiter).chain(&target.count));
                unknown.extend(targets.chain(&parts.pointer).chain(&parts.tallying).cloned());
            }
            Action::Accept { into, .. } => unknown.push(into.clone()),
            Action::SortTable { table, .. } => unknown.push(table.clone()),
            Action::Call(call) => {
                // The callee may declare more than it is given.
                let passed = call.arguments.iter().filter_map(|argument| {
                    if let Argument::Reference(passed) = argument { Some(passed) } else { None }
                });
                whole_areas.extend(passed.chain(&call.returning).map(|passed| unit[passed.item].area));
            }
            Action::Open(opened) => files.extend(opened.iter().map(|(file, _)| *file)),
            Action::Close(closed) => files.extend(closed.iter().map(|(file, _)| *file)),
            Action::Sort(_) => files.extend((0..unit.files.len() as u32).map(FileId)),
            Action::Record(access) => {
                files.push(access.file);
                if let Operation::Read { into, .. } | Operation::Return { into } = &access.operation {
                    unknown.extend(into.clone());
                }
            }
            Action::Exec(exec) => {
                let written = exec
                    .operands
                    .iter()
                    .filter(|operand| operand.is_written)
                    .filter_map(|operand| operand.value.as_ref());
                unknown.extend(
                    written
                        .filter_map(|value| if let Expr::Item(target) = value { Some(target.clone()) } else { None }),
                );
            }
            _ => {}
        }
        for file in files.into_iter().map(|file| &unit[file]) {
            whole_areas.push(file.area);
            unknown.extend([file.status, file.length, file.relative_key].into_iter().flatten().map(Reference::from));
        }
        unknown.iter().for_each(|target| add(target, Written::Unknown));
        if matches!(action, Action::Exec(_) | Action::Call(_)) {
            // A system sets more of its own block than a command names, but not the length of the caller's area.
            let is_block = |item: &&Item| {
                item.level == 1 && matches!(item.name.as_deref(), Some("DFHEIBLK" | "DLZDIB" | "SUBSCHEMA-CTRL"))
            };
            let fields =
                unit.items.iter().filter(is_block).flat_map(|block| &block.children).map(|field| &unit[*field]);
            let is_kept = |field: &&Item| {
                matches!(field.name.as_deref(), Some("EIBCALEN" | "EIBTRNID"))
                    || field.name.as_deref() == Some("EIBAID")
                        && matches!(action, Action::Exec(exec) if !matches!(&*exec.command, "LINK" | "CONVERSE"))
            };
            writes.extend(fields.filter(|field| !is_kept(field)).map(|field| Write {
                area: field.area,
                bytes: field.offset..field.offset + field.extent(),
                value: Written::Unknown,
            }));
        }
        writes.extend(whole_areas.into_iter().map(|area| Write { area, bytes: 0..u32::MAX, value: Written::Unknown }));
        writes
    }

    pub fn constant_written(&self, write: &Write, variable: &Variable) -> Option<Point> {
        let start =
            variable.bytes.start.checked_sub(write.bytes.start).filter(|_| variable.bytes.end <= write.bytes.end)?
                as usize;
        match write.value {
            Written::Moved(constant, target) => {
                let bytes = self.page.with_constant(&self.unit[target], constant)?;
                variable.value_of(bytes.get(start..start + variable.bytes.len())?)
            }
            Written::Initialized(target) if variable.item.field.is_some() && variable.item.name.is_some() => {
                let mut way = self.unit.ancestry(variable.id).take_while(|item| *item != target);
                let is_set = way.all(|item| {
                    self.unit[item].redefines.is_none()
                        && self.unit[item].parent.is_some()
                        && self.unit[item].level != 66
                });
                let is_number =
                    matches!(variable.item.field.as_ref()?.category()?, Category::Numeric | Category::NumericEdited);
                let value = Expr::Figurative(if is_number { Figurative::Zero } else { Figurative::Space });
                variable.value_of(&self.page.with_constant(variable.item, &value).filter(|_| is_set)?)
            }
            _ => None,
        }
    }

    pub fn effects_of(&self, write: &Write) -> Vec<Effect> {
        let all = &self.variables.all;
        let effect = |(at, variable): (usize, &Variable)| {
            let is_target = |target: ItemId| target == variable.id && write.bytes == variable.bytes;
            let table = |from: &Variable, image: &dyn Fn(usize) -> Option<Classes>| {
                (0..=2 * from.points.len()).map(|class| image(class).unwrap_or_else(|| variable.any())).collect()
            };
            match write.value {
                _ if let Some(value) = self.constant_written(write, variable) => {
                    Effect::Set(at, 1 << variable.class_of(&value))
                }
                Written::Moved(Expr::Item(source), target)
                    if let Some(from) = self.find(source).filter(|_| is_target(target)) =>
                {
                    Effect::Map(at, from, table(&all[from], &|class| moved(&all[from], class, variable)))
                }
                Written::Added(by, target) if is_target(target) && variable.step.is_some_and(|step| by % step == 0) => {
                    Effect::Map(
                        at,
                        at,
                        table(variable, &|class| {
                            held(variable, variable.span(class).0 + by, variable.span(class).1 + by)
                        }),
                    )
                }
                _ => Effect::Set(at, variable.any()),
            }
        };
        let mut effects: Vec<Effect> =
            all.iter().enumerate().filter(|(_, variable)| overlaps(write, variable)).map(effect).collect();
        // The source may share its bytes with the target, and is read first.
        effects.sort_by_key(|effect| matches!(effect, Effect::Set(..)));
        effects
    }
}

pub fn overlaps(write: &Write, variable: &Variable) -> bool {
    write.area.0 == variable.area.0 && write.bytes.start < variable.bytes.end && variable.bytes.start < write.bytes.end
}

/// The classes of these numbers, if the variable's picture holds them all.
fn held(variable: &Variable, least: i128, most: i128) -> Option<Classes> {
    let picture = variable.item.field.as_ref()?.picture.as_ref()?;
    let limit = 10i128.pow(picture.digits) * variable.step?;
    (most < limit && least > if picture.is_signed { -limit } else { -1 })
        .then(|| if least > most { 0 } else { variable.classes_between(least, most) })
}

fn moved(from: &Variable, class: usize, to: &Variable) -> Option<Classes> {
    let is_plain = |variable: &Variable| {
        variable
            .item
            .field
            .as_ref()
            .is_none_or(|field| field.category() == Some(Category::Alphanumeric) && !field.is_justified)
    };
    match (from.step, to.step) {
        (Some(coarse), Some(fine)) if coarse >= fine => held(to, from.span(class).0, from.span(class).1),
        (None, None) if is_plain(to) => match from.point(class) {
            Some(point) => Some(1 << to.class_of(&converted(point, to)?)),
            // What is none of its points is none of them afterwards.
            None if from.bytes.len() == to.bytes.len() => Some(
                from.points
                    .iter()
                    .filter(|point| to.points.contains(point))
                    .fold(to.any(), |rest, point| rest & !(1 << to.class_of(point))),
            ),
            None => None,
        },
        _ => None,
    }
}

pub fn shared_areas(unit: &Unit, program: ProgramId, code: &Code) -> FxHashSet<AreaId> {
    let is_shared = |area: &Area| {
        area.is_global
            || area.external.is_some()
            || area.owner != program
            || matches!(area.section, Section::Implicit | Section::Undefined)
    };
    let mut shared: FxHashSet<AreaId> =
        (0..).map(AreaId).zip(&unit.areas).filter(|(_, area)| is_shared(area)).map(|(id, _)| id).collect();
    // What follows a table of varying length moves with it.
    let slides = |item: &&Item| item.occurs.as_ref().is_some_and(|occurs| occurs.depending.is_some());
    shared.extend(unit.items.iter().filter(slides).map(|item| item.area));
    let addressed = |value: &Expr| if let Expr::AddressOf(of) = value { Some(unit[of.item].area) } else { None };
    let mut has_pointers = false;
    for action in code
        .ops
        .iter()
        .filter_map(|(_, op)| if let Op::Do(action) | Op::Try { action, .. } = op { Some(action) } else { None })
    {
        match action {
            Action::Move { from, .. } => shared.extend(addressed(from)),
            Action::SetAddress { to, .. } => (has_pointers, _) = (true, shared.extend(addressed(to))),
            Action::Allocate { .. } => has_pointers = true,
            Action::Call(call) => {
                let values = call.arguments.iter().filter_map(|argument| {
                    if let Argument::Content(value) | Argument::Value(value) = argument { Some(value) } else { None }
                });
                shared.extend(values.filter_map(addressed));
            }
            Action::Exec(exec) => {
                shared.extend(exec.operands.iter().filter_map(|operand| addressed(operand.value.as_ref()?)))
            }
            _ => {}
        }
    }
    let linked =
        (0..).map(AreaId).zip(&unit.areas).filter(|(_, area)| has_pointers && area.section == Section::Linkage);
    shared.extend(linked.map(|(id, _)| id));
    shared
}
