//! The flow of control inside a program.

use shallflow_exact::{ParagraphId, Procedure, ProgramId};

use super::{Outcome, Run};
use crate::StopKind;
use crate::code::{Code, Op};
use crate::stop::{Halt, Step};

/// The return point of a procedure that a declarative or a sort runs.
const OUT: usize = usize::MAX;
const MOST_OPEN_PERFORMS: usize = 1_000_000;

/// The `PERFORM`s that have not returned.
///
/// IBM keeps a return point at the end of each paragraph, so any open `PERFORM` returns when control passes its end.
/// GnuCOBOL keeps a stack, and only the latest can return.
pub struct Performs {
    /// IBM's: for each paragraph, the op to return to, or 0.
    points: Numbers,
    /// What each `TIMES` has left, and for IBM the return point that each `PERFORM` displaced.
    slots: Numbers,
    stack: Vec<(ParagraphId, usize)>,
}

impl Performs {
    pub fn new(code: &Code) -> Self {
        Self { points: Numbers::new(code.starts.len()), slots: Numbers::new(code.slots), stack: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.points.clear();
        self.slots.clear();
        self.stack.clear();
    }
}

/// They start at 0, and going back to that costs no more than setting them did.
struct Numbers {
    all: Vec<usize>,
    /// Once it is as long as they are many, any of them may have been set.
    were_set: Vec<usize>,
}

impl Numbers {
    fn new(count: usize) -> Self {
        Self { all: vec![0; count], were_set: Vec::new() }
    }

    fn replace(&mut self, at: usize, number: usize) -> usize {
        if self.were_set.len() < self.all.len() {
            self.were_set.push(at);
        }
        std::mem::replace(&mut self.all[at], number)
    }

    fn clear(&mut self) {
        if self.were_set.len() == self.all.len() {
            self.all.fill(0);
        }
        self.were_set.drain(..).for_each(|at| self.all[at] = 0);
    }
}

impl<'a> Run<'a, '_> {
    /// Runs from an op until the return point [`OUT`].
    pub(super) fn run_from(&mut self, mut at: usize) -> Step {
        while at != OUT {
            let Some((span, op)) = self.code.ops.get(at) else { return Err(Halt::Return(self.depth)) };
            let next = if self.machine.trace.is_some() { self.traced_step(op, at) } else { self.step(op, at) };
            at = next.map_err(|halt| halt.at(self.unit, *span))?;
        }
        Ok(())
    }

    /// Gives the next op.
    pub fn step(&mut self, op: &'a Op, at: usize) -> Step<usize> {
        self.machine.spend(1)?;
        let (code, next) = (self.code, at + 1);
        let jump_if = |jumps: bool, label| if jumps { code.target(label) } else { next };
        match op {
            Op::Mark(_) => Ok(next),
            Op::Do(action) => self.act(action).map(|_| next),
            Op::Try { action, on, end } => self.act(action).map(|outcome| match outcome {
                Outcome::Success => next,
                Outcome::Raised => code.target(*on),
                Outcome::Neither => code.target(*end),
            }),
            Op::Jump(label) => Ok(code.target(*label)),
            Op::Branch { condition, when, to, .. } => self.holds(condition).map(|holds| jump_if(holds == *when, *to)),
            Op::GoTo { target, from } => match self.state().altered.get(from).copied().or(*target) {
                Some(target) => Ok(self.transfer(at, target)),
                None => Err(StopKind::Abend.because("no ALTER has given this GO TO a paragraph")),
            },
            Op::GoToDepending { targets, on } => self.integer(on).map(|choice| {
                let target = usize::try_from(choice.saturating_sub(1)).ok().and_then(|choice| targets.get(choice));
                target.map_or(next, |&target| self.transfer(at, target))
            }),
            Op::Perform { procedure, slot } => {
                let displaced = self.open_perform(procedure.last, next)?;
                self.performs.slots.replace(*slot, displaced);
                Ok(self.transfer(at, procedure.first))
            }
            Op::ParagraphEnd(paragraph) => Ok(self.close_perform(*paragraph).unwrap_or_else(|| {
                let following = ParagraphId(paragraph.0 + 1);
                if following.index() < code.starts.len() { self.transfer(at, following) } else { next }
            })),
            Op::SetCount { count, slot } => {
                let count = usize::try_from(self.integer(count)?).unwrap_or(0);
                self.performs.slots.replace(*slot, count);
                Ok(next)
            }
            Op::CountDown { slot, done } => {
                let left = self.count_in(*slot);
                self.performs.slots.replace(*slot, left.saturating_sub(1));
                Ok(jump_if(left == 0, *done))
            }
            Op::PastTable { table, index, to } => {
                let index = self.item_integer(*index)?;
                Ok(jump_if(index > self.occurrences(*table)? as i64, *to))
            }
            Op::SearchAll { table, index, tests, missing } => {
                self.search_all(*table, *index, tests).map(|is_found| jump_if(!is_found, *missing))
            }
        }
    }

    /// The turns that a `TIMES` has left.
    pub fn count_in(&self, slot: usize) -> usize {
        self.performs.slots.all[slot]
    }

    /// Where a paragraph starts. An independent segment that is entered from another forgets its `ALTER`s.
    fn transfer(&mut self, from: usize, target: ParagraphId) -> usize {
        let (program, starts) = (self.program, &self.code.starts);
        let segment = program[target].segment;
        if segment >= 50 && self.page.is_ibm() {
            let source = starts.partition_point(|&start| start <= from).saturating_sub(1);
            if program.paragraphs[source].segment != segment {
                self.state().altered.retain(|&paragraph, _| program[paragraph].segment != segment);
            }
        }
        starts[target.index()]
    }

    /// Gives the return point that it displaces.
    fn open_perform(&mut self, last: ParagraphId, back: usize) -> Step<usize> {
        if self.page.is_ibm() {
            return Ok(self.performs.points.replace(last.index(), back));
        }
        if self.performs.stack.len() >= MOST_OPEN_PERFORMS {
            let message = format!("the limit of {MOST_OPEN_PERFORMS} PERFORMs that have not returned is reached");
            return Err(StopKind::Limit.because(message));
        }
        self.performs.stack.push((last, back));
        Ok(0)
    }

    fn close_perform(&mut self, paragraph: ParagraphId) -> Option<usize> {
        let Performs { points, slots, stack } = &mut self.performs;
        if !self.page.is_ibm() {
            return stack.pop_if(|(last, _)| *last == paragraph).map(|(_, back)| back);
        }
        let back = points.all[paragraph.index()];
        if let Some((_, Op::Perform { slot, .. })) = self.code.ops.get(back.checked_sub(1)?) {
            points.replace(paragraph.index(), slots.all[*slot]);
        }
        Some(back)
    }

    /// Runs a procedure in the middle of a statement. It may be a `GLOBAL` declarative of a program around this one.
    pub fn run_procedure(&mut self, owner: ProgramId, procedure: Procedure) -> Step {
        if owner != self.id {
            let mut outer = Run::new(self.machine, self.module, self.instance, owner)?;
            outer.depth = self.depth;
            return outer.run_procedure(owner, procedure);
        }
        let displaced = self.open_perform(procedure.last, OUT)?;
        self.machine.descend()?;
        let outcome = self.run_from(self.code.starts[procedure.first.index()]);
        self.machine.depth -= 1;
        self.performs.points.replace(procedure.last.index(), displaced);
        outcome
    }
}
