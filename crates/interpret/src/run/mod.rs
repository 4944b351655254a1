//! One call of one program, statement by statement.

mod arithmetic;
mod call;
mod condition;
mod control;
pub mod formula;
mod initial;
mod inspect;
pub mod probe;
mod storage;
mod strings;
mod terminal;

use std::sync::Arc;

use shallflow_exact::{Action, Exit, Expr, Program, ProgramId, Unit};
pub use storage::Place;

use crate::code::Code;
use crate::data::{Collation, Page, Shape, Value};
use crate::machine::ProgramState;
use crate::stop::{Halt, Step};
use crate::{Machine, Module, StopKind};

pub struct Run<'a, 'w> {
    pub machine: &'a mut Machine<'w>,
    pub module: &'a Module,
    pub unit: &'a Unit,
    pub program: &'a Program,
    pub id: ProgramId,
    pub instance: usize,
    pub page: Page,
    pub collation: Arc<Collation>,
    pub code: &'a Code,
    /// The depth of the call that `GOBACK` ends.
    depth: u32,
    is_main: bool,
    performs: control::Performs,
}

/// Which of a statement's phrases applies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Success,
    Raised,
    /// A file error other than the one that the phrase is for.
    Neither,
}

impl Outcome {
    pub fn raised_if(is_raised: bool) -> Self {
        if is_raised { Self::Raised } else { Self::Success }
    }
}

impl<'a, 'w> Run<'a, 'w> {
    fn new(machine: &'a mut Machine<'w>, module: &'a Module, instance: usize, id: ProgramId) -> Step<Self> {
        let (unit, code) = (&*module.unit, &module.code[id.index()]);
        let (program, page) = (&unit[id], Page(unit.dialect));
        let collation = match &mut machine.instances[instance].programs[id.index()].collation {
            Some(collation) => collation.clone(),
            empty => empty.insert(Arc::new(Collation::new(&program.collation, page)?)).clone(),
        };
        let (depth, performs) = (machine.depth, control::Performs::new(code));
        Ok(Self {
            machine,
            module,
            unit,
            program,
            id,
            instance,
            page,
            collation,
            code,
            depth,
            is_main: false,
            performs,
        })
    }

    fn state(&mut self) -> &mut ProgramState {
        &mut self.machine.instances[self.instance].programs[self.id.index()]
    }

    /// The actions that can run other code are kept apart, so that the stack holds little while they do.
    pub fn act(&mut self, action: &'a Action) -> Step<Outcome> {
        match action {
            Action::Arithmetic(arithmetic) => self.arithmetic(arithmetic),
            Action::String(string) => self.string(string),
            Action::Unstring(unstring) => self.unstring(unstring),
            Action::Call(call) => self.call(call),
            Action::Record(access) => self.record_access(access),
            _ => self.act_plainly(action).map(|()| Outcome::Success),
        }
    }

    fn act_plainly(&mut self, action: &'a Action) -> Step {
        match action {
            Action::Move { from, to } => {
                let value = self.value(from)?;
                to.iter().try_for_each(|target| match self.locate_target(target)? {
                    // A literal has no stored form for a group to copy.
                    place @ Place { shape: Shape::Group, .. } if matches!(from, Expr::Number(_)) => {
                        self.store(&value, Place { shape: Shape::TEXT, ..place })
                    }
                    place if self.is_cut_to_plain_zero(from, place.shape) => self.store(&Value::Zero, place),
                    place => self.store(&value, place),
                })
            }
            Action::MoveCorresponding { pairs, .. } => pairs.iter().try_for_each(|(from, to)| {
                let value = self.fetch(from)?;
                self.assign(&value, to)
            }),
            Action::Initialize(initialize) => self.initialize(initialize),
            Action::SetCondition { names, to } => {
                names.iter().try_for_each(|(name, of)| self.set_condition(*name, of, *to))
            }
            Action::SetSwitches(switches) => switches.iter().try_for_each(|&(switch, is_on)| {
                *self.switch(switch)? = is_on;
                Ok(())
            }),
            Action::SetAddress { items, to } => items.iter().try_for_each(|item| self.set_address(item.item, to)),
            Action::Allocate { item, characters, is_initialized, returning } => {
                self.allocate(item.as_ref(), characters.as_ref(), *is_initialized, returning.as_ref())
            }
            Action::Free(pointers) => pointers.iter().try_for_each(|pointer| self.free(pointer)),
            Action::Inspect(inspect) => self.inspect(inspect),
            Action::Alter(changes) => {
                self.state().altered.extend(changes.iter().copied());
                Ok(())
            }
            Action::Continue => Ok(()),
            Action::Exit(Exit::Program) if self.is_main => Ok(()),
            Action::Exit(Exit::Program | Exit::Goback) => Err(Halt::Return(self.depth)),
            Action::StopRun => self.publish_return_code().and(Err(Halt::StopRun)),
            Action::Cancel(names) => names.iter().try_for_each(|name| self.cancel(name)),
            Action::Display { values, device, advances } => self.display(values, *device, *advances),
            Action::Accept { into, from } => self.accept(into, from),
            Action::Open(files) => files.iter().try_for_each(|&(file, mode)| self.open_statement(file, mode)),
            Action::Close(files) => files.iter().try_for_each(|&(file, mode)| self.close_statement(file, mode)),
            Action::Sort(sort) => self.sort(sort),
            Action::SortTable { table, keys } => self.sort_table(table, keys),
            Action::Exec(exec) => self.exec(exec),
            Action::Unsupported { reason, .. } => Err(unsupported(reason)),
            _ => Err(unsupported("this statement cannot stand here")),
        }
    }

    fn switch(&mut self, switch: u8) -> Step<&mut bool> {
        self.machine.switches.get_mut(usize::from(switch)).ok_or_else(|| unsupported(&format!("switch {switch}")))
    }
}

pub fn unsupported(reason: &str) -> Halt {
    StopKind::Unsupported.because(format!("cannot be run: {reason}"))
}
