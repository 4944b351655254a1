//! Runs one program's statements from any of them, and pauses wherever an observer may want to look or to step in.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use shallflow_exact::{AreaId, ParagraphId, Procedure, ProgramId, Section, StatementId, Unit};

use super::{Run, unsupported};
use crate::code::{Label, Mark, Op};
use crate::memory::Region;
use crate::stop::{Halt, Step};
use crate::{Limits, Machine, Module, Stop, StopKind, World};

/// So much of each area gets its first values back on a restart, which keeps a huge table from making each one slow.
const RESTORED_BYTES: usize = 1 << 16;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Moment {
    /// A statement is about to start.
    Starts(StatementId),
    /// A statement has done its own work. Its phrases are still to come.
    Acted,
    /// A procedure is about to be performed.
    Performs(Procedure),
    /// It has returned.
    Back,
    /// A loop, or one level of it, is about to make its test, which has this answer.
    LoopTest {
        statement: StatementId,
        level: usize,
        ends: bool,
    },
    Turn(StatementId),
    TurnEnds(StatementId),
    Jumped(ParagraphId),
    ParagraphEnded,
    /// `GOBACK` or `STOP RUN`.
    Ended,
    Stopped(Stop),
}

/// A program whose every area has storage, its linkage section too. Whatever it calls is left to the [`World`].
pub struct Probe<'a, 'w> {
    run: Run<'a, 'w>,
    at: usize,
    starts: FxHashMap<StatementId, usize>,
    first_bytes: Vec<u8>,
    /// The parts of them that a restart puts back.
    restored: Vec<Range<usize>>,
    first_bases: Vec<Option<Region>>,
    loop_end: Option<Label>,
}

impl Probe<'_, '_> {
    /// The limit on steps counts from each restart.
    pub fn with<T>(
        unit: Arc<Unit>,
        program: ProgramId,
        world: &mut dyn World,
        limits: Limits,
        observe: impl FnOnce(&mut Probe) -> T,
    ) -> Result<T, Stop> {
        let (module, mut no_programs) = (Module::marked(unit, program), |_: &str| Ok(None));
        let mut machine = Machine::new(world, &mut no_programs, Limits { steps: u64::MAX, ..limits });
        let instance = machine.instantiate(module.clone());
        let mut run = Run::new(&mut machine, &module, instance, program).map_err(stop_of)?;
        run.give_storage().map_err(stop_of)?;
        run.machine.limits = limits;
        let marks = run.code.ops.iter().enumerate().filter_map(|(at, (_, op))| match op {
            Op::Mark(Mark::Starts(statement)) => Some((*statement, at)),
            _ => None,
        });
        let (starts, first_bytes) = (marks.collect(), run.machine.memory.bytes.clone());
        let first_bases = run.machine.instances[instance].bases.clone();
        let restored = restored_parts(first_bases.iter().flatten().copied().collect());
        Ok(observe(&mut Probe { run, at: usize::MAX, starts, first_bytes, restored, first_bases, loop_end: None }))
    }

    /// Puts storage back as it was at first, and makes this statement the next.
    pub fn restart(&mut self, statement: StatementId) {
        let machine = &mut *self.run.machine;
        for part in &self.restored {
            machine.memory.bytes[part.clone()].copy_from_slice(&self.first_bytes[part.clone()]);
        }
        machine.instances[self.run.instance].bases.clone_from(&self.first_bases);
        (machine.steps, machine.switches) = (0, [false; 37]);
        self.run.state().altered.clear();
        self.run.performs.clear();
        self.at = self.starts.get(&statement).copied().unwrap_or(usize::MAX);
    }

    /// Where each area starts in [`Self::memory`], until the program gives it another address.
    pub fn addresses(&self) -> Vec<Option<usize>> {
        self.first_bases.iter().map(|base| base.map(|region| region.start)).collect()
    }

    #[inline]
    pub fn memory(&mut self) -> &mut [u8] {
        &mut self.run.machine.memory.bytes
    }

    /// After [`Moment::Performs`], or [`Moment::Starts`] of a statement with none inside it: goes on without it.
    pub fn pass_over(&mut self) {
        self.at += 1;
    }

    /// After [`Moment::Turn`]: goes on after the loop.
    pub fn leave_loop(&mut self) {
        self.at = self.loop_end.map_or(self.at, |end| self.run.code.target(end));
    }

    pub fn advance(&mut self) -> Moment {
        match self.next_moment() {
            Ok(moment) => moment,
            Err(Halt::Stop(stop)) => Moment::Stopped(*stop),
            Err(Halt::Return(_) | Halt::StopRun) => Moment::Ended,
        }
    }

    fn next_moment(&mut self) -> Step<Moment> {
        let code = self.run.code;
        while let Some((_, op)) = code.ops.get(self.at) {
            let next = self.at + 1;
            // Most ops here are marks, which only count as a step.
            self.at = if let Op::Mark(_) = op {
                self.run.machine.spend(1).map(|()| next)
            } else {
                self.run.step(op, self.at)
            }?;
            return Ok(match op {
                Op::Mark(Mark::Starts(statement)) => Moment::Starts(*statement),
                Op::Mark(Mark::Performs(procedure)) => Moment::Performs(*procedure),
                Op::Mark(Mark::Back) => Moment::Back,
                Op::Mark(Mark::Turn { statement, end }) => {
                    self.loop_end = Some(*end);
                    Moment::Turn(*statement)
                }
                Op::Mark(Mark::TurnEnds(statement)) => Moment::TurnEnds(*statement),
                &Op::Mark(Mark::LoopTest { statement, level })
                    if let (_, Op::Branch { condition, .. }) = &code.ops[next] =>
                {
                    Moment::LoopTest { statement, level, ends: self.run.holds(condition)? }
                }
                Op::Do(_) | Op::Try { .. } => Moment::Acted,
                Op::GoTo { .. } | Op::GoToDepending { .. } if self.at != next => {
                    Moment::Jumped(ParagraphId(code.starts.partition_point(|&start| start < self.at) as u32))
                }
                Op::ParagraphEnd(_) => Moment::ParagraphEnded,
                _ => continue,
            });
        }
        Ok(Moment::Ended)
    }
}

impl Run<'_, '_> {
    fn give_storage(&mut self) -> Step {
        if let Some(fault) = self.program.faults.first() {
            return Err(unsupported(&fault.reason));
        }
        let unit = self.unit;
        let owners = std::iter::successors(Some(self.id), |&id| unit[id].parent);
        let programs = &self.machine.instances[self.instance].programs;
        let areas: Vec<AreaId> = owners.flat_map(|owner| programs[owner.index()].areas.clone()).collect();
        self.set_up(&areas)?;
        for area in areas.into_iter().filter(|area| matches!(unit[*area].section, Section::Local | Section::Linkage)) {
            let region = self.machine.memory.allocate(unit[area].size as usize)?;
            *self.base(area) = Some(region);
            self.give_first_values(area, region)?;
        }
        Ok(())
    }
}

/// The start of each area. Those of neighbours are joined, since one long copy is quicker than many short ones.
fn restored_parts(mut areas: Vec<Region>) -> Vec<Range<usize>> {
    areas.sort_unstable_by_key(|area| area.start);
    let head_end = |area: &Region| area.end.min(area.start + RESTORED_BYTES);
    let rows = areas.chunk_by(|one, next| head_end(one) == one.end && one.is_followed_by(*next));
    rows.map(|row| row[0].start..head_end(&row[row.len() - 1])).collect()
}

fn stop_of(halt: Halt) -> Stop {
    match halt {
        Halt::Stop(stop) => *stop,
        _ => Stop { kind: StopKind::Unsupported, message: "it ends before it starts".into(), position: None },
    }
}
