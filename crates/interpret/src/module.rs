//! A unit made ready to run. It never changes, so any number of runs can share it.

use std::sync::{Arc, OnceLock};

use shallflow_exact::{ItemId, ProgramId, Unit};

use crate::code::Code;

pub struct Module {
    pub(crate) unit: Arc<Unit>,
    /// For each program.
    pub(crate) code: Vec<Code>,
    /// For each item.
    pub(crate) layouts: Vec<Layout>,
    pub(crate) key: u32,
    /// For each area, its bytes at the start and the steps that they took, once a run has worked them out.
    pub(crate) first_values: Vec<OnceLock<(Vec<u8>, u64)>>,
    pub(crate) first_tags: Vec<OnceLock<Vec<crate::trace::Tag>>>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Layout {
    pub dimensions: Vec<ItemId>,
    /// A table of variable length lies inside it.
    pub varies: bool,
    /// A table of variable length lies before it in its record.
    pub slides: bool,
}

impl Module {
    pub fn new(unit: impl Into<Arc<Unit>>) -> Arc<Self> {
        let unit = unit.into();
        let code = unit.programs.iter().map(|program| Code::new(program, false)).collect();
        Self::of(unit, code)
    }

    /// For a probe of one program. Nothing in it can be called.
    pub(crate) fn marked(unit: Arc<Unit>, program: ProgramId) -> Arc<Self> {
        let mut code: Vec<Code> = unit.programs.iter().map(|_| Code::default()).collect();
        // A probe runs no program that has a fault.
        if unit[program].faults.is_empty() {
            code[program.index()] = Code::new(&unit[program], true);
        }
        code[program.index()].entries.clear();
        Self::of(unit, code)
    }

    fn of(unit: Arc<Unit>, code: Vec<Code>) -> Arc<Self> {
        let ids = || (0..unit.items.len() as u32).map(ItemId);
        let mut layouts: Vec<_> =
            ids().map(|id| Layout { dimensions: unit.dimensions(id), ..Layout::default() }).collect();
        let is_variable = |id: ItemId| unit[id].occurs.as_ref().is_some_and(|occurs| occurs.depending.is_some());
        for group in ids().filter(|&id| is_variable(id)).flat_map(|table| unit.ancestry(table).skip(1)) {
            layouts[group.index()].varies = true;
        }
        for group in ids() {
            let mut slides = layouts[group.index()].slides;
            for &child in &unit[group].children {
                layouts[child.index()].slides = slides;
                slides |= is_variable(child) || layouts[child.index()].varies;
            }
        }
        let names = unit.paths.iter().take(1).chain(unit.programs.iter().take(1).map(|program| &program.name));
        let fnv = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        let key = names.flat_map(|name| name.bytes()).fold(0x811C_9DC5, fnv);
        let (first_values, first_tags) = unit.areas.iter().map(|_| (OnceLock::new(), OnceLock::new())).unzip();
        Arc::new(Self { unit, code, layouts, key, first_values, first_tags })
    }

    /// Stands for its file and its name, in either dialect.
    pub fn key(&self) -> u32 {
        self.key
    }

    /// For each program.
    pub fn code(&self) -> &[Code] {
        &self.code
    }

    pub fn unit(&self) -> &Unit {
        &self.unit
    }

    /// Whether other files can call this name in it: a program that no other contains, or an `ENTRY` of one.
    pub fn defines(&self, name: &str) -> bool {
        self.entry(name).is_some()
    }

    /// The program, and the index of its entry.
    pub(crate) fn entry(&self, name: &str) -> Option<(ProgramId, usize)> {
        let mut outermost = (0..self.code.len() as u32).map(ProgramId).filter(|&id| self.unit[id].parent.is_none());
        outermost.find_map(|id| {
            Some((id, self.code[id.index()].entries.iter().position(|entry| entry.name.eq_ignore_ascii_case(name))?))
        })
    }

    /// A contained program that `caller` can see: its own, or a `COMMON` one of a program around it.
    pub(crate) fn contained(&self, name: &str, caller: ProgramId) -> Option<ProgramId> {
        let unit = &self.unit;
        std::iter::successors(Some(caller), |&id| unit[id].parent).find_map(|scope| {
            (0..self.code.len() as u32).map(ProgramId).find(|&id| {
                let program = &unit[id];
                let is_visible = scope == caller || program.is_common || id == caller;
                let has_entry = !self.code[id.index()].entries.is_empty();
                program.parent == Some(scope) && is_visible && has_entry && program.name.eq_ignore_ascii_case(name)
            })
        })
    }
}
