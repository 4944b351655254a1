//! The start of a traced run, and the areas that CICS gives a program.

use std::ops::Range;

use shallflow_exact::{AreaId, ItemId, ProgramId, Section, Unit};

use super::{Question, Reply, Scene, Site, Spot, Trace, UNSET};
use crate::machine::{Callee, ended};
use crate::memory::Region;
use crate::run::Run;
use crate::stop::Step;
use crate::{Machine, Module, Stop, StopKind};

const INTERFACE_BLOCK: &str = "DFHEIBLK";
const COMMUNICATION_AREA: &str = "DFHCOMMAREA";
const INTERFACE_BLOCK_BYTES: usize = 128;
/// Where the interface block has `EIBCALEN`.
const LENGTH: Range<usize> = 24..26;
/// Every area has so much storage, so a program that looks past the end of a short one finds bytes that are unset.
const LONGEST_AREA: usize = 32_767;

/// A CICS task, at its present link level.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Task {
    block: Region,
    area: Region,
    /// That of the program at the top of the level.
    pub depth: u32,
}

fn linkage_record(unit: &Unit, program: ProgramId, name: &str) -> Option<ItemId> {
    let areas = unit.areas.iter().filter(|area| area.owner == program && area.section == Section::Linkage);
    areas.flat_map(|area| &area.records).copied().find(|record| unit[*record].name.as_deref() == Some(name))
}

fn is_supplied(unit: &Unit, item: ItemId) -> bool {
    matches!(unit[item].name.as_deref(), Some(INTERFACE_BLOCK | COMMUNICATION_AREA))
}

impl Module {
    /// Whether CICS starts its first program.
    pub fn is_for_cics(&self) -> bool {
        linkage_record(&self.unit, ProgramId(0), INTERFACE_BLOCK).is_some()
    }
}

impl Machine<'_> {
    /// Traces the calls from now on. [`World::direct`](crate::World::direct) then answers for files and commands.
    pub fn start_trace(&mut self, keeps_path: bool) {
        self.trace = Some(Box::new(Trace { path: keeps_path.then(Vec::new), ..Trace::default() }));
    }

    /// With the steps that were taken, and the last return code.
    pub fn take_trace(&mut self) -> (Trace, u64, i64) {
        let trace = self.trace.take().map(|trace| Trace { live: Default::default(), ..*trace });
        (trace.unwrap_or_default(), self.steps, self.return_code)
    }

    /// Calls a program as new, with the arguments that the world gives at [`Question::Start`], and again for as long
    /// as the world answers [`Question::End`] with [`Reply::Again`].
    pub fn call_traced(&mut self, name: &str) -> Result<(), Stop> {
        let outcome = self.find(name).and_then(|callee| {
            let callee = callee.ok_or_else(|| StopKind::NoProgram.because(format!("there is no program {name}")))?;
            while self.enter_traced(callee)? == Reply::Again {}
            Ok(())
        });
        ended(outcome)
    }

    fn enter_traced(&mut self, mut callee: Callee) -> Step<Reply> {
        let module = self.instances[callee.instance].module.clone();
        let (unit, entries) = (&module.unit, &module.code[callee.program.index()].entries);
        // IMS starts a program at its `ENTRY`, which alone has the parameters.
        if entries[callee.entry].parameters.is_empty() {
            callee.entry = entries.iter().position(|entry| &*entry.name == "DLITCBL").unwrap_or(callee.entry);
        }
        for instance in 0..self.instances.len() {
            self.reset(instance, ProgramId(0))?;
        }
        let (mut spots, mut arguments) = (Vec::new(), Vec::new());
        let spot = |item, region: Region, size: usize| Spot {
            item,
            range: region.start..region.start + size,
            is_whole: true,
            ..Spot::default()
        };
        for parameter in &entries[callee.entry].parameters {
            let item = parameter.item;
            let is_given = !(is_supplied(unit, item) && module.is_for_cics());
            let region = is_given.then(|| self.unset_block(unit[unit[item].area].size as usize)).transpose()?;
            spots.extend(region.map(|region| spot(Some(item), region, unit[item].size as usize)));
            arguments.push(region);
        }
        if let Some(record) = linkage_record(unit, callee.program, INTERFACE_BLOCK) {
            let area = linkage_record(unit, callee.program, COMMUNICATION_AREA);
            let size = area.map_or(0, |area| unit[unit[area].area].size as usize).max(LONGEST_AREA);
            let block = self.memory.allocate(INTERFACE_BLOCK_BYTES.max(unit[record].size as usize))?;
            let task = Task { block, area: self.unset_block(size)?, depth: self.depth + 1 };
            spots.extend([spot(Some(record), block, unit[record].size as usize), spot(area, task.area, size)]);
            self.task = Some(task);
        }
        self.ask_about_call(&module, Question::Start, &spots)?;
        let outcome = self.enter(callee, &arguments, false).map(drop);
        let reply = self.ask_about_call(&module, Question::End, &spots)?;
        if let Some(trace) = &mut self.trace {
            trace.live.frames.clear();
            trace.live.guards.clear();
        }
        outcome.map(|()| reply)
    }

    fn unset_block(&mut self, size: usize) -> Step<Region> {
        let region = self.memory.allocate(size)?;
        self.trace.iter_mut().for_each(|trace| trace.fill(region.start..region.end, UNSET));
        Ok(region)
    }

    fn ask_about_call(&mut self, module: &Module, question: Question, spots: &[Spot]) -> Step<Reply> {
        let Self { world, memory, trace: Some(trace), depth, .. } = self else { return Ok(Reply::Done) };
        let site = Site::new(module.key, u32::MAX, 0);
        let mut scene = Scene { module, site, depth: *depth, question, spots, bytes: &mut memory.bytes, trace };
        world.direct(&mut scene).map_err(|refusal| refusal.of("the start of the program"))
    }

    /// `EXEC CICS LINK`: the program starts as new, on a copy of the area.
    pub(super) fn link(&mut self, callee: Callee, area: Range<usize>) -> Step {
        let Some(outer) = self.task else { return Ok(()) };
        let module = self.instances[callee.instance].module.clone();
        let declared = linkage_record(&module.unit, callee.program, COMMUNICATION_AREA);
        let size = declared.map_or(0, |record| module.unit[module.unit[record].area].size as usize);
        let copy = self.unset_block(size.max(area.len()).max(LONGEST_AREA))?;
        let length = outer.block.start + LENGTH.start..outer.block.start + LENGTH.end;
        let bytes = self.memory.bytes[length.clone()].to_vec();
        let Some(trace) = &mut self.trace else { return Ok(()) };
        let tags = trace.tags_mut(length.clone()).to_vec();
        trace.fill(length.clone(), super::FIRST_VALUE);
        trace.copy(area.start, copy.start, area.len());
        self.memory.bytes.copy_within(area.clone(), copy.start);
        self.memory.bytes[length.clone()].copy_from_slice(&(area.len().min(LONGEST_AREA) as u16).to_be_bytes());
        self.task = Some(Task { area: copy, depth: self.depth + 1, ..outer });
        if self.instances[callee.instance].programs[callee.program.index()].active_calls == 0 {
            self.reset(callee.instance, callee.program)?;
        }
        let outcome = self.enter(callee, &[], false);
        self.task = Some(outer);
        self.memory.bytes.copy_within(copy.start..copy.start + area.len(), area.start);
        self.memory.bytes[length.clone()].copy_from_slice(&bytes);
        self.memory.free(copy.start);
        if let Some(trace) = &mut self.trace {
            trace.copy(copy.start, area.start, area.len());
            trace.tags_mut(length).copy_from_slice(&tags);
        }
        outcome.map(drop)
    }
}

impl Run<'_, '_> {
    /// Gives a program under CICS the areas that no caller passed.
    pub(crate) fn bind_task(&mut self, own: impl Iterator<Item = AreaId>) {
        let (Some(task), unit) = (self.machine.task, self.unit) else { return };
        for area in own.filter(|area| unit[*area].section == Section::Linkage) {
            let is_top = self.machine.depth == task.depth;
            match unit[area].records.first().and_then(|record| unit[*record].name.as_deref()) {
                Some(INTERFACE_BLOCK) => *self.base(area) = Some(task.block),
                Some(COMMUNICATION_AREA) if is_top || self.base(area).is_none() => *self.base(area) = Some(task.area),
                _ => {}
            }
        }
    }
}
