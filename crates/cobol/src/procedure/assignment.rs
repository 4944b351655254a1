//! MOVE, SET, INITIALIZE, ACCEPT and DISPLAY.

use std::sync::Arc;

use shallflow_analysis::ir::{Act, Weight};
use shallflow_exact::{self as exact, AcceptSource, Category, ConditionId, Reference, Rounding};
use shallflow_model::{Action, Cobol, Exposure, Expr, FieldType, Literal, Plumbing, Role};

use super::{Body, Reader, storages};
use crate::data::Level;
use crate::literal::{fitted, literal};
use crate::shape::{Shape, Usage};

/// A move between unlike groups also says what up to this many of the fields that are tested then hold.
const MAX_PARTS_TOLD: usize = 6;
/// Of a group with more entries than this, no part is told.
const MAX_ENTRIES_SEARCHED: usize = 200;

impl<'a> Reader<'_, 'a> {
    pub(super) fn move_statement(&mut self, from: &exact::Expr, to: &[Reference], body: &mut Body) {
        let value = self.value(from);
        for target in to {
            let target = self.reference(target);
            if self.verb() == "SET" {
                self.set(Action::Set { target, value: value.clone() }, body);
            } else {
                let parts = self.overlaid_parts(&target, &value);
                let value = self.as_written_for(from, &target).unwrap_or_else(|| value.clone());
                self.assign(target, value, body);
                parts.into_iter().for_each(|(target, value)| self.act(Act::new(Action::Set { target, value }), body));
            }
        }
    }

    pub(super) fn move_corresponding(
        &mut self,
        from: &Reference,
        to: &Reference,
        pairs: &[(Reference, Reference)],
        body: &mut Body,
    ) {
        if pairs.is_empty() {
            let groups = [self.reference(from), self.reference(to)];
            self.act(
                Act { writes: storages(&groups[1..]), ..Act::new(Action::phrase(Cobol::CopyNamesakes, groups)) },
                body,
            );
        }
        for (from, to) in pairs {
            let (target, value) = (self.reference(to), self.reference(from));
            self.assign(target, value, body);
        }
    }

    pub(super) fn assign(&mut self, target: Expr, value: Expr, body: &mut Body) {
        let shape = self.shape(&target);
        let value = match value {
            Expr::Literal(literal) => Expr::Literal(fitted(literal, shape)),
            _ if self.takes_bytes(&target, &value) => Expr::phrase(Cobol::BytesOf, [value]),
            _ if value.digits().is_some() || value.field().is_none() && shape.data_type != FieldType::Formatted => {
                self.stored(&target, value, Rounding::Truncation)
            }
            _ => value,
        };
        let text = match (&target, value.literal()) {
            (Expr::Field(field), Some(Literal::Text(text))) if text.len() <= 64 => Some((field.storage, text.clone())),
            _ => None,
        };
        let action = match self.symbols.state_for(&target, &value) {
            Some(state) => Action::Mark { target, state },
            None => Action::Set { target, value },
        };
        self.act(Act::new(action), body);
        self.moved.drain(..self.moved.len().saturating_sub(8));
        self.moved.extend(text);
    }

    /// A packed or binary number is not converted on its way to a group.
    fn takes_bytes(&self, target: &Expr, value: &Expr) -> bool {
        let item = |value: &Expr| {
            let field = value.field().filter(|_| !matches!(value, Expr::Slice(_)))?;
            Some(&self.symbols.data.items[field.id as usize])
        };
        item(target).is_some_and(|item| item.is_group)
            && item(value).is_some_and(|item| !item.is_group && matches!(item.usage, Usage::Packed | Usage::Binary))
    }

    /// When one group is laid over another of a different layout: the fields of the target that decisions test, each
    /// with the field or the characters of the source that land on it.
    fn overlaid_parts(&mut self, target: &Expr, source: &Expr) -> Vec<(Expr, Expr)> {
        let (Expr::Field(to), Expr::Field(from), Some(uses)) = (target, source, &self.symbols.uses) else {
            return Vec::new();
        };
        let items = &self.symbols.data.items;
        let parts = |group: u32| -> Vec<(u32, u64, Shape)> {
            let whole = &items[group as usize];
            let inside = (group + 1..whole.end).map(|id| (id, &items[id as usize]));
            let is_plain = |item: &crate::data::Item| item.storage.end - item.storage.start == item.shape.size;
            let fields = inside.filter(|(_, item)| item.level == Level::Field && !item.is_group && is_plain(item));
            let is_own = |id: u32| {
                let mut groups = self.symbols.data.lineage(id).take_while(|above| *above != group);
                groups.all(|above| !items[above as usize].is_redefinition)
            };
            let fields = fields.filter(|(id, _)| is_own(*id));
            fields.map(|(id, item)| (id, item.storage.start - whole.storage.start, item.shape)).collect()
        };
        if [to.id, from.id].iter().any(|id| (items[*id as usize].end - id) as usize > MAX_ENTRIES_SEARCHED) {
            return Vec::new();
        }
        let (targets, sources, size) = (parts(to.id), parts(from.id), items[from.id as usize].shape.size);
        let layout = |parts: &[(u32, u64, Shape)]| parts.iter().map(|part| (part.1, part.2.size)).collect::<Vec<_>>();
        if sources.len() < 2 || layout(&targets) == layout(&sources) {
            return Vec::new();
        }
        let is_told = |(id, at, shape): &(u32, u64, Shape)| uses.tested.contains(id) && at + shape.size <= size;
        let told: Vec<_> = targets.into_iter().filter(is_told).collect();
        let mut pairs = Vec::new();
        for (id, at, shape) in told.iter().filter(|_| told.len() <= MAX_PARTS_TOLD) {
            let value = match sources.iter().find(|source| (source.1, source.2) == (*at, *shape)) {
                Some((source, ..)) => Expr::Field(self.symbols.field(*source)),
                None => {
                    let [start, length] = [at + 1, shape.size].map(|number| Expr::number(number.to_string()));
                    Expr::Slice(Arc::new((source.clone(), start, Some(length))))
                }
            };
            pairs.push((Expr::Field(self.symbols.field(*id)), value));
        }
        pairs
    }

    /// What SET does to an index or a pointer.
    pub(super) fn set(&mut self, action: Action, body: &mut Body) {
        let field = action.target().and_then(Expr::field);
        let index = field.filter(|field| self.symbols.data.items[field.id as usize].usage == Usage::Index);
        let position = match &action {
            Action::Set { value, .. } => index.map(|index| (index.storage, value.clone())),
            _ => None,
        };
        self.act(Act { plumbing: index.map(|_| Plumbing::Initialisation), ..Act::new(action) }, body);
        self.positions.drain(..self.positions.len().saturating_sub(8));
        self.positions.extend(position);
    }

    pub(super) fn set_conditions(&mut self, names: &[(ConditionId, Reference)], to: bool, body: &mut Body) {
        for (name, item) in names {
            let target = self.reference(item);
            let action = match self.symbols.data.condition(*name).map(|id| self.symbols.state(id).1) {
                Some(state) if to => Action::Mark { target, state },
                Some(state) => {
                    let off = self.unit[*name].false_value.as_ref().and_then(literal);
                    let other =
                        || Expr::phrase(Cobol::OtherThan, [Expr::name(state.name.clone(), state.words.clone())]);
                    Action::Set { target, value: off.map_or_else(other, Expr::Literal) }
                }
                None => Action::Set { target, value: Expr::Literal(Literal::Boolean(to)) },
            };
            self.act(Act::new(action), body);
        }
    }

    pub(super) fn set_switches(&mut self, switches: &[(u8, bool)], body: &mut Body) {
        for (switch, is_on) in switches {
            let names = self.unit.switch_names.iter().filter(|name| name.switch == *switch);
            let ids: Vec<u32> = names.map(|name| self.symbols.data.switch(&name.name)).collect();
            let writes = ids.into_iter().map(|id| self.symbols.data.items[id as usize].storage).collect();
            let form = if *is_on { Cobol::SwitchOn } else { Cobol::SwitchOff };
            self.act(Act { writes, ..Act::new(Action::phrase(form, [Expr::spelled(switch)])) }, body);
        }
    }

    pub(super) fn set_address(&mut self, items: &[Reference], to: &exact::Expr, body: &mut Body) {
        let source = match to {
            exact::Expr::Item(item) | exact::Expr::AddressOf(item) => Some(item),
            _ => None,
        };
        let named = items.iter().chain(source).map(|item| self.storage(item.item)).collect();
        self.opaque(Action::phrase(Cobol::SetUpAddress, []), named, Some(Plumbing::RunTime), body);
    }

    pub(super) fn initialize(&mut self, initialize: &exact::Initialize, body: &mut Body) {
        for reference in &initialize.targets {
            let target = self.reference(reference);
            if initialize.to_default {
                let action = match target.digits() {
                    Some(_) => Action::Set { target: target.clone(), value: Expr::number("0") },
                    None => Action::Clear(target.clone()),
                };
                self.act(Act::new(action), body);
            }
            for (category, value) in &initialize.replacing {
                let value = self.value(value);
                let is_blank = matches!(value, Expr::Literal(Literal::Spaces | Literal::LowValues));
                let clears = (is_blank || value == Expr::number("0")).then_some(Plumbing::Initialisation);
                // What a record starts with is part of what is stored.
                let is_kept = target.field().is_some_and(|it| it.role == Role::Data && it.exposure != Exposure::Screen);
                let (plumbing, weight) = (clears.filter(|_| !is_kept), clears.map(Weight::IfSelected));
                match &self.unit[reference.item].field {
                    Some(field) if field.category() == Some(*category) => self.assign(target.clone(), value, body),
                    Some(_) => {}
                    None => {
                        let action = Action::phrase(Cobol::FillFields, [fields_of(*category), target.clone(), value]);
                        self.act(Act { writes: storages([&target]), plumbing, weight, ..Act::new(action) }, body);
                    }
                }
            }
            if initialize.to_value {
                let action = Action::Set { target, value: Expr::phrase(Cobol::StartingValues, []) };
                self.act(Act { plumbing: Some(Plumbing::Initialisation), ..Act::new(action) }, body);
            }
        }
    }

    pub(super) fn accept(&mut self, into: &Reference, from: &AcceptSource, body: &mut Body) {
        let source = match from {
            AcceptSource::Input => None,
            AcceptSource::Date | AcceptSource::DateYyyymmdd => Some(Cobol::SystemDate),
            AcceptSource::Day | AcceptSource::DayYyyyddd => Some(Cobol::SystemDay),
            AcceptSource::DayOfWeek => Some(Cobol::SystemWeekday),
            AcceptSource::Time => Some(Cobol::SystemTime),
            AcceptSource::CommandLine => Some(Cobol::CommandLine),
            AcceptSource::Environment(_) => Some(Cobol::Environment),
        };
        self.take_in(into, source, body);
    }

    /// `source` is `None` for what a person or the standard input gives.
    pub(super) fn take_in(&mut self, into: &Reference, source: Option<Cobol>, body: &mut Body) {
        let target = self.reference(into);
        let act = match source {
            None => Act { writes: storages([&target]), ..Act::new(Action::phrase(Cobol::TakeInput, [target])) },
            Some(form) => Act::new(Action::Set { target, value: Expr::phrase(form, []) }),
        };
        self.act(act, body);
    }

    pub(super) fn display(&mut self, values: &[exact::Expr], body: &mut Body) {
        let mut parts = self.values(values);
        let action = match parts.len() {
            0 => Action::phrase(Cobol::ShowScreen, []),
            1 => Action::Report(self.as_sentence(parts.remove(0))),
            _ => Action::Report(Expr::Concat(parts.into())),
        };
        self.act(Act::new(action), body);
    }
}

fn fields_of(category: Category) -> Expr {
    let form = match category {
        Category::Alphabetic => Cobol::AlphabeticFields,
        Category::Alphanumeric => Cobol::TextFields,
        Category::AlphanumericEdited => Cobol::EditedTextFields,
        Category::Numeric => Cobol::NumericFields,
        Category::NumericEdited => Cobol::EditedNumericFields,
    };
    Expr::phrase(form, [])
}

pub fn device_value(device: &str) -> Option<Cobol> {
    match device {
        "COMMAND-LINE" | "ARGUMENT-VALUE" => Some(Cobol::CommandLine),
        "ARGUMENT-NUMBER" => Some(Cobol::ArgumentCount),
        "ENVIRONMENT" | "ENVIRONMENT-VALUE" => Some(Cobol::Environment),
        _ => None,
    }
}
