//! Giving storage an address and first values: `VALUE`, `INITIALIZE`, `ALLOCATE` and level 88.

use shallflow_exact::{AreaId, ConditionId, Expr, Initialize, ItemId, Reference, Section, Usage};

use super::{Place, Run, unsupported};
use crate::StopKind;
use crate::data::{Shape, Value};
use crate::memory::Region;
use crate::stop::Step;

/// The first values of a larger area are worked out for each run.
const MOST_KEPT_BYTES: usize = 1 << 20;

impl<'a> Run<'a, '_> {
    /// Gives the storage that lasts from call to call its first values.
    pub(super) fn set_up(&mut self, areas: &[AreaId]) -> Step {
        for &id in areas {
            let area = &self.unit[id];
            let size = area.size as usize;
            if !matches!(area.section, Section::File | Section::Working | Section::Implicit) {
                *self.base(id) = None;
                continue;
            }
            let span = area.records.first().map_or(self.program.span, |&record| self.unit[record].span);
            let shared = area.external.as_ref().and_then(|name| self.machine.external_areas.get(name)).copied();
            let region = match shared.or(*self.base(id)) {
                Some(region) => region,
                None => self.machine.memory.allocate(size).map_err(|halt| halt.at(self.unit, span))?,
            };
            if region.end - region.start < size {
                let message = "an EXTERNAL record is longer here than in the program that declared it first";
                return Err(StopKind::Abend.because(message).at(self.unit, span));
            }
            *self.base(id) = Some(region);
            match &area.external {
                Some(name) => drop(self.machine.external_areas.insert(name.clone(), region)),
                None if area.section == Section::File && !self.page.is_ibm() => {
                    self.machine.memory.bytes[region.start..region.end].fill(0);
                    self.note_unset(region);
                }
                None => self.give_first_values(id, region)?,
            }
        }
        let state = self.state();
        (state.is_set_up, state.return_code) = (true, 0);
        state.altered.clear();
        Ok(())
    }

    pub(super) fn give_first_values(&mut self, area: AreaId, region: Region) -> Step {
        self.machine.spend_on(region.end - region.start)?;
        if self.machine.trace.is_some() {
            self.note_first_values(area, region);
        }
        let (known, range) = (&self.module.first_values[area.index()], region.start..region.end);
        if let Some((bytes, steps)) = known.get().filter(|(bytes, _)| bytes.len() == range.len()) {
            self.machine.memory.bytes[range].copy_from_slice(bytes);
            return self.machine.spend(*steps as usize);
        }
        let before = self.machine.steps;
        self.machine.memory.bytes[range.clone()].fill(self.page.space());
        self.unit[area].records.first().map_or(Ok(()), |&record| self.first_value(record, region))?;
        if range.len() <= MOST_KEPT_BYTES {
            known.get_or_init(|| (self.machine.memory.bytes[range].to_vec(), self.machine.steps - before));
        }
        Ok(())
    }

    /// Sets the first occurrence, and copies it to the others.
    fn first_value(&mut self, id: ItemId, region: Region) -> Step {
        let item = &self.unit[id];
        let start = region.start + item.offset as usize;
        let all = self.checked(id, (start, item.extent() as usize, region))?;
        let place = Place { size: all.size.min(item.size as usize), ..all };
        self.machine.spend(1)?;
        match (&item.value, &item.field) {
            (Some(value), _) => self.store_value_clause(value, place).map_err(|halt| halt.at(self.unit, item.span))?,
            (None, Some(field)) if field.usage == Usage::Index && item.level == 0 && !self.is_register(id) => {
                self.store(&Value::whole(1, 1, self.page), place)?;
            }
            (None, Some(_)) => self.store_default(place)?,
            (None, None) => {
                for &child in item.children.iter().filter(|&&child| self.unit[child].redefines.is_none()) {
                    self.first_value(child, region)?;
                }
            }
        }
        for copy in (start..start + all.size).step_by(place.size.max(1)).skip(1) {
            self.machine.memory.bytes.copy_within(start..start + place.size, copy);
        }
        Ok(())
    }

    fn is_register(&self, item: ItemId) -> bool {
        self.program.return_code == Some(item)
    }

    /// Text in a `VALUE` clause is neither edited nor justified.
    fn store_value_clause(&mut self, value: &'a Expr, place: Place) -> Step {
        let value = self.value(value)?;
        let is_plain = match place.shape {
            Shape::EditedNumber { .. } => !value.is_numeric() || matches!(value, Value::Zero),
            shape => !shape.is_numeric() && shape != Shape::Pointer,
        };
        self.store(&value, if is_plain { Place { shape: Shape::TEXT, ..place } } else { place })
    }

    fn store_default(&mut self, place: Place) -> Step {
        match place.shape {
            Shape::Group | Shape::Text { .. } | Shape::EditedText(_) => {
                self.store(&Value::Repeated(vec![self.page.space()]), place)
            }
            _ => self.store(&Value::Zero, place),
        }
    }

    pub(super) fn initialize(&mut self, statement: &'a Initialize) -> Step {
        let replacing = statement.replacing.iter().map(|(_, value)| self.value(value)).collect::<Step<Vec<_>>>()?;
        for target in &statement.targets {
            let place = self.locate_target(target)?;
            if target.slice.is_none() {
                self.initialize_item(statement, &replacing, target.item, place)?;
            } else if let Some(at) = statement
                .replacing
                .iter()
                .position(|(category, _)| *category == shallflow_exact::Category::Alphanumeric)
            {
                self.store(&replacing[at], place)?;
            } else if statement.to_default {
                self.store_default(place)?;
            }
        }
        Ok(())
    }

    /// What would lie past the end of `place`, in a table of variable length, is left alone.
    fn initialize_item(
        &mut self,
        statement: &'a Initialize,
        replacing: &[Value],
        id: ItemId,
        place: Place<'a>,
    ) -> Step {
        let (unit, item) = (self.unit, &self.unit[id]);
        self.machine.spend(1)?;
        if let Some(value) = item.value.as_ref().filter(|_| statement.to_value) {
            return self.store_value_clause(value, place);
        }
        if let Some(field) = &item.field {
            return match statement.replacing.iter().position(|(category, _)| Some(*category) == field.category()) {
                Some(at) => self.store(&replacing[at], place),
                None if statement.to_default => self.store_default(place),
                None => Ok(()),
            };
        }
        if item.children.is_empty() && statement.to_default {
            return self.store_default(place);
        }
        for &child in &item.children {
            let entry = &unit[child];
            let is_skipped = entry.field.as_ref().is_some_and(|field| {
                entry.name.is_none() && !statement.with_filler || field.usage == Usage::Index && self.page.is_ibm()
            });
            if is_skipped || entry.redefines.is_some() {
                continue;
            }
            let (first, size) = (place.start + entry.offset.saturating_sub(item.offset) as usize, entry.size as usize);
            let end = (first + entry.extent() as usize).min(place.start + place.size);
            for start in (first..end).step_by(size.max(1)).filter(|start| entry.field.is_none() || start + size <= end)
            {
                let part = Place { start, size: size.min(end - start), shape: Shape::of(entry) };
                self.initialize_item(statement, replacing, child, part)?;
            }
        }
        Ok(())
    }

    pub(super) fn set_condition(&mut self, name: ConditionId, of: &'a Reference, to: bool) -> Step {
        let name = &self.unit[name];
        let value = if to { name.values.first().map(|range| &range.from) } else { name.false_value.as_ref() };
        let value = self.value(value.ok_or_else(|| unsupported(&format!("{} has no such value", name.name)))?)?;
        self.assign(&value, of)
    }

    pub fn based_area(&self, item: ItemId) -> Step<AreaId> {
        let area = self.unit[item].area;
        match self.unit[area].section {
            Section::Linkage => Ok(area),
            _ => Err(unsupported(&format!("the address of {} cannot be set", self.item_name(item)))),
        }
    }

    pub(super) fn set_address(&mut self, item: ItemId, to: &'a Expr) -> Step {
        let (area, pointer) = (self.based_area(item)?, self.value(to)?);
        let address = self.address_in(&pointer)?;
        *self.base(area) = (address != 0).then(|| self.machine.memory.region(address));
        Ok(())
    }

    pub(super) fn allocate(
        &mut self,
        item: Option<&'a Reference>,
        characters: Option<&'a Expr>,
        is_initialized: bool,
        returning: Option<&'a Reference>,
    ) -> Step {
        let area = item.map(|item| self.based_area(item.item)).transpose()?;
        let size = match characters {
            Some(characters) => usize::try_from(self.integer(characters)?).unwrap_or(0),
            None => area.map_or(0, |area| self.unit[area].size as usize),
        };
        let region = (size > 0).then(|| self.machine.memory.allocate(size)).transpose()?;
        self.machine.spend_on(size)?;
        region.into_iter().for_each(|region| self.note_unset(region));
        self.machine.allocated.extend(region.map(|region| region.start));
        if let Some((area, region)) = area.zip(region) {
            *self.base(area) = Some(region);
            if is_initialized {
                self.give_first_values(area, region)?;
            }
        }
        let pointer = self.pointer(region.map_or(0, |region| region.start));
        returning.map_or(Ok(()), |target| self.assign(&pointer, target))
    }

    pub(super) fn free(&mut self, pointer: &'a Expr) -> Step {
        let value = self.value(pointer)?;
        let address = self.address_in(&value)?;
        if address != 0 && !self.machine.allocated.remove(&address) {
            return Err(StopKind::OutOfRange.because("FREE is given an address that ALLOCATE did not give"));
        }
        self.machine.memory.free(address);
        for base in self.machine.instances.iter_mut().flat_map(|instance| &mut instance.bases) {
            base.take_if(|region| region.start == address);
        }
        match pointer {
            Expr::Item(target) => self.assign(&Value::Zero, target),
            _ => Ok(()),
        }
    }
}
