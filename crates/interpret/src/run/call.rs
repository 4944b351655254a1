//! Calls between programs.

use shallflow_exact::{AreaId, Argument, Call, Expr, File, Parameter, ProgramId, Section, Sign, Usage};

use super::{Outcome, Run, unsupported};
use crate::data::{Numeric, Shape, Value, fill_from};
use crate::machine::Callee;
use crate::memory::Region;
use crate::stop::{Halt, Step};
use crate::{Machine, Refusal, StopKind};

/// An argument as the callee gets it.
struct Passed {
    region: Option<Region>,
    size: usize,
    is_copy: bool,
}

impl Machine<'_> {
    /// Runs one call to its end, and gives the bytes of its `RETURNING` item.
    pub(crate) fn enter(
        &mut self,
        callee: Callee,
        arguments: &[Option<Region>],
        is_main: bool,
    ) -> Step<Option<Vec<u8>>> {
        let module = self.instances[callee.instance].module.clone();
        let program = &module.unit[callee.program];
        // The world answers for the files of a traced run, so it does not matter where their keys lie.
        let has_stray_key = |file: &File| file.keys.iter().any(|key| module.unit[key.item].area != file.area);
        let is_of_keys = |span| module.unit.files.iter().any(|file| file.span == span && has_stray_key(file));
        if let Some(fault) = program.faults.iter().find(|fault| self.trace.is_none() || !is_of_keys(fault.span)) {
            return Err(unsupported(&fault.reason).at(&module.unit, fault.span));
        }
        if self.instances[callee.instance].programs[callee.program.index()].active_calls > 0 && !program.is_recursive {
            return Err(
                StopKind::Abend.because(format!("{} is called while it runs, and is not RECURSIVE", program.name))
            );
        }
        self.descend()?;
        let outcome = Run::new(self, &module, callee.instance, callee.program).and_then(|mut run| {
            run.is_main = is_main;
            run.activate(callee.entry, arguments)
        });
        self.depth -= 1;
        outcome.map_err(|halt| halt.at(&module.unit, program.span))
    }

    /// Its next call finds it, and the programs in it, as new.
    pub(crate) fn reset(&mut self, instance: usize, program: ProgramId) -> Step {
        let module = self.instances[instance].module.clone();
        let unit = &module.unit;
        self.spend(unit.programs.len() + unit.files.len())?;
        let is_inside = |id: ProgramId| std::iter::successors(Some(id), |&id| unit[id].parent).any(|id| id == program);
        for (index, state) in self.instances[instance].programs.iter_mut().enumerate() {
            state.is_set_up &= !is_inside(ProgramId(index as u32));
        }
        for (index, _) in unit.files.iter().enumerate().filter(|(_, file)| is_inside(file.owner) && !file.is_external) {
            let connector = self.instances[instance].files[index];
            self.disconnect(connector)?;
            self.connectors[connector] = Default::default();
        }
        Ok(())
    }
}

impl<'a> Run<'a, '_> {
    fn activate(&mut self, entry: usize, arguments: &[Option<Region>]) -> Step<Option<Vec<u8>>> {
        let (unit, entry) = (self.unit, &self.code.entries[entry]);
        let areas = self.state().areas.clone();
        self.machine.spend((areas.len() + self.code.starts.len() + self.code.slots) / 32)?;
        if !self.state().is_set_up {
            self.set_up(&areas)?;
        }
        // A recursive call has its own of these, and gives the earlier ones back.
        let is_own = |&area: &AreaId| matches!(unit[area].section, Section::Local | Section::Linkage);
        let earlier: Vec<_> = areas.into_iter().filter(is_own).map(|area| (area, *self.base(area))).collect();
        let mut blocks = Vec::new();
        self.state().active_calls += 1;
        let outcome = self
            .bind(&earlier, &entry.parameters, arguments, &mut blocks)
            .and_then(|()| self.run_from(entry.at))
            .or_else(|halt| if matches!(halt, Halt::Return(depth) if depth == self.depth) { Ok(()) } else { Err(halt) })
            .and_then(|()| self.result());
        self.state().active_calls -= 1;
        blocks.into_iter().for_each(|start| self.machine.memory.free(start));
        if self.state().active_calls > 0 {
            earlier.into_iter().for_each(|(area, base)| *self.base(area) = base);
        } else if self.program.is_initial && outcome.is_ok() {
            self.machine.reset(self.instance, self.id)?;
        }
        outcome
    }

    /// Gives a call its local storage and its arguments. `blocks` gets what must be freed after it.
    fn bind(
        &mut self,
        own: &[(AreaId, Option<Region>)],
        parameters: &[Parameter],
        arguments: &[Option<Region>],
        blocks: &mut Vec<usize>,
    ) -> Step {
        let unit = self.unit;
        let returning =
            self.program.returning.map(|item| unit[item].area).filter(|&area| unit[area].section == Section::Linkage);
        for &(area, _) in
            own.iter().filter(|(area, _)| unit[*area].section == Section::Local || Some(*area) == returning)
        {
            let region = self.machine.memory.allocate(unit[area].size as usize)?;
            blocks.push(region.start);
            *self.base(area) = Some(region);
            self.give_first_values(area, region)?;
        }
        for parameter in self.code.entries.iter().flat_map(|entry| &entry.parameters) {
            *self.base(unit[parameter.item].area) = None;
        }
        for (parameter, &argument) in parameters.iter().zip(arguments) {
            let item = &unit[parameter.item];
            *self.base(item.area) = argument;
            if let Some(given) = argument.filter(|_| parameter.by_value) {
                let region = self.machine.memory.allocate(item.size as usize)?;
                blocks.push(region.start);
                *self.base(item.area) = Some(region);
                let bytes = self.machine.memory.bytes.get(given.start..given.end).unwrap_or_default().to_vec();
                let place = self.locate_item(parameter.item)?;
                let is_word = place.shape.is_numeric() && matches!(bytes.len(), 4 | 8) && is_binary(place.shape);
                self.store(&Value::Field(bytes, if is_word { Shape::Number(WORD) } else { Shape::Group }), place)?;
            }
        }
        self.bind_task(own.iter().map(|(area, _)| *area));
        Ok(())
    }

    fn result(&mut self) -> Step<Option<Vec<u8>>> {
        self.publish_return_code()?;
        let place = self.program.returning.map(|item| self.locate_item(item)).transpose()?;
        Ok(place.map(|place| self.bytes(place).to_vec()))
    }

    pub(super) fn publish_return_code(&mut self) -> Step {
        self.machine.return_code = match self.program.return_code {
            Some(register) => self.item_integer(register)?,
            None => self.state().return_code,
        };
        Ok(())
    }

    pub fn call(&mut self, call: &'a Call) -> Step<Outcome> {
        let name = self.name(&call.program)?;
        let passed = call.arguments.iter().map(|argument| self.pass(argument)).collect::<Step<Vec<_>>>()?;
        let outcome = self.call_with(call, &name, &passed);
        for region in passed.iter().filter(|passed| passed.is_copy).filter_map(|passed| passed.region) {
            self.machine.memory.free(region.start);
        }
        outcome
    }

    fn call_with(&mut self, call: &'a Call, name: &str, passed: &[Passed]) -> Step<Outcome> {
        let callee = match self.contained(name) {
            None => self.machine.find(name)?,
            contained => contained,
        };
        let result = match callee {
            Some(callee) => {
                let regions: Vec<_> = passed.iter().map(|passed| passed.region).collect();
                self.machine.enter(callee, &regions, false)?
            }
            None => match self.call_world(name, passed) {
                Ok(()) => None,
                Err(Refusal::Unanswered) if call.exception.on.is_some() => return Ok(Outcome::Raised),
                Err(refusal) => return Err(refusal.of(format!("CALL '{name}', which is not among the programs"))),
            },
        };
        self.take_result(call, result).map(|()| Outcome::Success)
    }

    pub fn take_result(&mut self, call: &'a Call, result: Option<Vec<u8>>) -> Step {
        let code = self.machine.return_code;
        let number = Value::Computed(code.into());
        match (&call.returning, result) {
            (Some(target), Some(bytes)) => self.assign(&Value::Field(bytes, Shape::Group), target),
            (Some(target), None) => self.assign(&number, target),
            (None, _) => {
                self.state().return_code = code;
                self.program.return_code.map_or(Ok(()), |register| self.set_item(register, code))
            }
        }
    }

    fn call_world(&mut self, name: &str, passed: &[Passed]) -> Result<(), Refusal> {
        let range = |passed: &Passed| passed.region.map_or(0..0, |region| region.start..region.start + passed.size);
        let Machine { memory, world, return_code, .. } = &mut *self.machine;
        let mut arguments: Vec<_> = passed.iter().map(|passed| memory.bytes[range(passed)].to_vec()).collect();
        *return_code = world.call(name, &mut arguments)?;
        for (passed, bytes) in passed.iter().zip(arguments) {
            fill_from(&mut memory.bytes[range(passed)], &bytes, self.page.space());
        }
        Ok(())
    }

    fn pass(&mut self, argument: &'a Argument) -> Step<Passed> {
        let bytes = match argument {
            Argument::Omitted => return Ok(Passed { region: None, size: 0, is_copy: false }),
            // An argument that this program was not given is passed on as it is.
            Argument::Reference(reference) if self.lacks_address(reference.item) => {
                return Ok(Passed { region: None, size: 0, is_copy: false });
            }
            Argument::Reference(reference) => {
                let (start, size, region) = self.extent_of(reference, false)?;
                let size = size.min(region.end.saturating_sub(start));
                return Ok(Passed {
                    region: Some(Region { start, end: region.end }).filter(|_| start <= region.end),
                    size,
                    is_copy: false,
                });
            }
            Argument::Content(value @ Expr::LengthOf(_)) => self.word(value)?,
            Argument::Content(value @ Expr::Number(number)) if number.scale == 0 && !self.page.is_ibm() => {
                self.word(value)?
            }
            Argument::Content(value) => self.value(value)?.into_bytes(self.page),
            Argument::Value(value) => match self.value(value)? {
                Value::Field(bytes, shape) if !is_binary(shape) && matches!(value, Expr::Item(_)) => bytes,
                found if found.is_numeric() => self.word(value)?,
                found => found.into_bytes(self.page),
            },
        };
        let region = self.machine.memory.allocate_with(&bytes)?;
        if self.machine.trace.is_some() {
            self.note_copy(region);
        }
        Ok(Passed { region: Some(region), size: bytes.len(), is_copy: true })
    }

    /// A whole number in four bytes, or in eight if it needs them.
    fn word(&mut self, value: &'a Expr) -> Step<Vec<u8>> {
        let number = self.integer(value)?;
        let mut bytes = vec![0; if i32::try_from(number).is_ok() { 4 } else { 8 }];
        WORD.write_bits(number.into(), &mut bytes, self.page);
        Ok(bytes)
    }

    pub fn name(&mut self, name: &'a Expr) -> Step<String> {
        let bytes = self.value(name)?.into_bytes(self.page);
        Ok(self.page.string(&bytes))
    }

    pub fn contained(&self, name: &str) -> Option<Callee> {
        self.module.contained(name, self.id).map(|program| Callee { instance: self.instance, program, entry: 0 })
    }

    pub(super) fn cancel(&mut self, name: &'a Expr) -> Step {
        let name = self.name(name)?;
        let Some(callee) = self.contained(&name).or_else(|| self.machine.known(&name)) else { return Ok(()) };
        if self.machine.instances[callee.instance].programs[callee.program.index()].active_calls > 0 {
            return Err(StopKind::Abend.because(format!("{name} is cancelled while it runs")));
        }
        self.machine.reset(callee.instance, callee.program)
    }
}

/// How a whole number travels `BY VALUE`.
const WORD: Numeric = Numeric {
    usage: Usage::Native,
    digits: 18,
    scale: 0,
    is_signed: true,
    sign: Sign { is_leading: false, is_separate: false },
};

fn is_binary(shape: Shape) -> bool {
    matches!(shape, Shape::Number(numeric) if !matches!(numeric.usage, Usage::Display | Usage::Packed))
}
