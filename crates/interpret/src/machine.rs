//! A run unit: the programs that are loaded, their storage and their files.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_exact::{AreaId, ParagraphId, ProgramId, Text};

use crate::data::Collation;
use crate::files::Connector;
use crate::memory::{Memory, Region};
use crate::stop::{Halt, Step};
use crate::trace::{Task, Trace};
use crate::{Module, Stop, StopKind, World};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// For each [`Machine::call`]. A statement or a test is a step, and costly work counts as many.
    pub steps: u64,
    /// Bytes of storage, of open files and of files kept in memory.
    pub memory: usize,
    /// Calls, declaratives and sort procedures inside one another. Each takes some of the thread's stack.
    pub depth: u32,
    /// Bytes displayed and written to files, for each [`Machine::call`].
    pub output: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: 100_000_000, memory: 1 << 30, depth: 200, output: 1 << 30 }
    }
}

/// Finds the source file that defines a program, when it is first called. The error says why it cannot be read.
pub type Loader<'a> = dyn FnMut(&str) -> Result<Option<Arc<Module>>, String> + 'a;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ending {
    pub return_code: i64,
    pub steps: u64,
}

pub struct Machine<'w> {
    pub(crate) world: &'w mut dyn World,
    loader: &'w mut Loader<'w>,
    pub(crate) limits: Limits,
    pub(crate) memory: Memory,
    pub(crate) instances: Vec<Instance>,
    /// By name in upper case, with the names that nothing defines.
    callees: FxHashMap<String, Option<Callee>>,
    pub(crate) external_areas: FxHashMap<Text, Region>,
    external_files: FxHashMap<Text, usize>,
    pub(crate) connectors: Vec<Connector>,
    /// The files that this run wrote as records, so that their bytes are never taken for text.
    pub(crate) record_files: FxHashSet<String>,
    /// The blocks that `ALLOCATE` gave.
    pub(crate) allocated: FxHashSet<usize>,
    /// `UPSI-0` is the first. All start off.
    pub switches: [bool; 37],
    pub(crate) random: fastrand::Rng,
    pub(crate) steps: u64,
    pub(crate) depth: u32,
    written: u64,
    /// That of the program that ended last.
    pub(crate) return_code: i64,
    pub(crate) trace: Option<Box<Trace>>,
    pub(crate) task: Option<Task>,
}

/// A module's state in one machine.
pub(crate) struct Instance {
    pub module: Arc<Module>,
    /// For each area.
    pub bases: Vec<Option<Region>>,
    /// For each file, its index in [`Machine::connectors`].
    pub files: Vec<usize>,
    pub programs: Vec<ProgramState>,
}

#[derive(Default)]
pub(crate) struct ProgramState {
    pub areas: Vec<AreaId>,
    pub collation: Option<Arc<Collation>>,
    /// Its storage has been given its first values, and it has not been cancelled since.
    pub is_set_up: bool,
    pub active_calls: u32,
    pub altered: FxHashMap<ParagraphId, ParagraphId>,
    pub return_code: i64,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Callee {
    pub instance: usize,
    pub program: ProgramId,
    pub entry: usize,
}

impl<'w> Machine<'w> {
    pub fn new(world: &'w mut dyn World, loader: &'w mut Loader<'w>, limits: Limits) -> Self {
        Self {
            world,
            loader,
            limits,
            memory: Memory::new(limits.memory),
            instances: Vec::new(),
            callees: FxHashMap::default(),
            external_areas: FxHashMap::default(),
            external_files: FxHashMap::default(),
            connectors: Vec::new(),
            record_files: FxHashSet::default(),
            allocated: FxHashSet::default(),
            switches: [false; 37],
            random: fastrand::Rng::with_seed(0),
            steps: 0,
            depth: 0,
            written: 0,
            return_code: 0,
            trace: None,
            task: None,
        }
    }

    /// Runs a main program, and closes the files that it leaves open, even if it stops.
    pub fn run(mut self, program: &str) -> Result<Ending, Stop> {
        let ending = self.start(program, &mut [], true);
        let closed = self.finish();
        ending.and_then(|ending| closed.map(|()| ending))
    }

    /// Calls a program with arguments by reference, and leaves in them what it left. Storage and open files last from
    /// call to call, until [`Self::finish`].
    pub fn call(&mut self, program: &str, arguments: &mut [Vec<u8>]) -> Result<Ending, Stop> {
        self.start(program, arguments, false)
    }

    /// Closes the files that are still open, so that the world has all that was written.
    pub fn finish(mut self) -> Result<(), Stop> {
        let outcomes: Vec<_> = (0..self.connectors.len()).map(|connector| self.disconnect(connector)).collect();
        ended(outcomes.into_iter().collect())
    }

    fn start(&mut self, name: &str, arguments: &mut [Vec<u8>], is_main: bool) -> Result<Ending, Stop> {
        (self.steps, self.written) = (0, 0);
        let mut regions = Vec::new();
        let outcome = self.find(name).and_then(|callee| {
            let callee =
                callee.ok_or_else(|| StopKind::NoProgram.because(format!("there is no program named {name}")))?;
            for argument in arguments.iter() {
                regions.push(Some(self.memory.allocate_with(argument)?));
            }
            self.enter(callee, &regions, is_main).map(drop)
        });
        for (argument, region) in arguments.iter_mut().zip(regions.into_iter().flatten()) {
            argument.copy_from_slice(&self.memory.bytes[region.start..region.end]);
            self.memory.free(region.start);
        }
        ended(outcome).map(|()| Ending { return_code: self.return_code, steps: self.steps })
    }

    /// A program that has been looked for already.
    pub(crate) fn known(&self, name: &str) -> Option<Callee> {
        self.callees.get(&name.to_ascii_uppercase()).copied().flatten()
    }

    pub(crate) fn find(&mut self, name: &str) -> Step<Option<Callee>> {
        let key = name.to_ascii_uppercase();
        if let Some(callee) = self.callees.get(&key) {
            return Ok(*callee);
        }
        let mut instance = self.instances.iter().position(|instance| instance.module.defines(name));
        if instance.is_none() {
            self.spend(1000)?;
            let module = (self.loader)(name).map_err(|cause| StopKind::NoProgram.because(cause))?;
            instance = module.filter(|module| module.defines(name)).map(|module| self.instantiate(module));
        }
        let callee = instance.and_then(|instance| {
            let (program, entry) = self.instances[instance].module.entry(name)?;
            Some(Callee { instance, program, entry })
        });
        self.memory.hold(key.len())?;
        self.callees.insert(key, callee);
        Ok(callee)
    }

    pub(crate) fn instantiate(&mut self, module: Arc<Module>) -> usize {
        let unit = &module.unit;
        let mut programs: Vec<_> = unit.programs.iter().map(|_| ProgramState::default()).collect();
        for (index, area) in unit.areas.iter().enumerate() {
            programs[area.owner.index()].areas.push(AreaId(index as u32));
        }
        let mut files = Vec::new();
        for file in &unit.files {
            let new = self.connectors.len();
            files.push(if file.is_external {
                *self.external_files.entry(file.name.clone()).or_insert(new)
            } else {
                new
            });
            self.connectors.push(Connector::default());
        }
        self.instances.push(Instance { bases: vec![None; unit.areas.len()], files, programs, module });
        self.instances.len() - 1
    }

    #[inline]
    pub(crate) fn spend(&mut self, steps: usize) -> Step {
        self.steps = self.steps.saturating_add(steps as u64);
        if self.steps > self.limits.steps { Err(self.out_of_steps()) } else { Ok(()) }
    }

    #[cold]
    fn out_of_steps(&self) -> Halt {
        StopKind::Limit.because(format!("the limit of {} steps is reached", self.limits.steps))
    }

    /// Counts the work of going over so many bytes.
    pub(crate) fn spend_on(&mut self, bytes: usize) -> Step {
        self.spend(bytes / 128)
    }

    pub(crate) fn count_output(&mut self, bytes: usize) -> Step {
        self.written = self.written.saturating_add(bytes as u64);
        if self.written > self.limits.output {
            return Err(
                StopKind::Limit.because(format!("the limit of {} bytes of output is reached", self.limits.output))
            );
        }
        Ok(())
    }

    /// Runs something that takes more of the thread's stack.
    pub(crate) fn descend(&mut self) -> Step {
        if self.depth >= self.limits.depth {
            let limit = self.limits.depth;
            return Err(StopKind::Limit.because(format!("the limit of {limit} calls inside one another is reached")));
        }
        self.depth += 1;
        Ok(())
    }
}

pub(crate) fn ended(outcome: Step) -> Result<(), Stop> {
    match outcome {
        Err(Halt::Stop(stop)) => Err(*stop),
        _ => Ok(()),
    }
}
