//! Follows a called program's result code to the refusal with which its caller answers it.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;
use shallflow_analysis::answer_for;
use shallflow_artifacts::functions::{Call, Cause, Lead, Line, LineKind, Slot};
use shallflow_model::{Cond, Literal, Text};

use super::shelf::Shelf;
use super::tour::Tour;

/// A code is looked for through this many lines after its call.
const MOST_LINES: usize = 200;

/// A refusal that leaves a code, with its file.
type Signal<'a> = (usize, &'a Line);

/// A program, with the texts that it is passed.
type Callee<'a> = (&'a Text, &'a [(Text, Text)]);

struct Search<'a> {
    shelf: &'a Shelf<'a>,
    file: usize,
    by_call: FxHashMap<Callee<'a>, Vec<Signal<'a>>>,
    found: Vec<Cause>,
}

/// Those of the calls that one file makes.
pub fn of<'a>(shelf: &'a Shelf<'a>, file: usize) -> Vec<Cause> {
    let (blocks, mut heeds) = (&shelf.story(file).blocks, false);
    for line in blocks.iter().flat_map(|block| &block.lines) {
        line.visit(&mut |inner| heeds |= inner.reach.0.iter().any(|lead| matches!(lead, Lead::Heeds(..))));
    }
    let mut search = Search { shelf, file, by_call: FxHashMap::default(), found: Vec::new() };
    blocks.iter().filter(|_| heeds).for_each(|block| search.lines(&block.lines, &mut Vec::new()));
    search.found
}

fn holds(test: &Cond, code: &Literal) -> Option<bool> {
    match test {
        Cond::All(parts) => parts.iter().try_fold(true, |all, part| Some(all & holds(part, code)?)),
        Cond::Any(parts) => parts.iter().try_fold(false, |any, part| Some(any | holds(part, code)?)),
        single => answer_for(single, code),
    }
}

/// `None` when the code does not settle it.
fn takes(case: &Line, field: &Slot, code: &Literal) -> Option<bool> {
    let heeded = case.reach.0.iter().find_map(|lead| match lead {
        Lead::Heeds(tested, test) if tested.is(field) => holds(test, code),
        _ => None,
    });
    heeded.or(case.text.is_empty().then_some(true))
}

impl<'a> Search<'a> {
    /// `after` are the lines that follow those around these, the nearest last.
    fn lines(&mut self, lines: &'a [Line], after: &mut Vec<&'a [Line]>) {
        for (at, line) in lines.iter().enumerate() {
            let are_cases = matches!(line.kind, LineKind::Case | LineKind::Refusal);
            after.push(if are_cases { &[] } else { &lines[at + 1..] });
            let call =
                line.reach.0.iter().rev().find_map(|lead| if let Lead::Call(call) = lead { Some(call) } else { None });
            call.filter(|call| call.returns).into_iter().for_each(|call| self.call(call, after));
            self.lines(&line.inner, after);
            after.pop();
        }
    }

    fn call(&mut self, call: &'a Call, after: &[&'a [Line]]) {
        let (shelf, estate, file) = (self.shelf, self.shelf.estate, self.file);
        let signals = self.by_call.entry((&call.program, &call.bound)).or_insert_with(|| {
            let mut tour = Tour::new(shelf, estate.files[file].home);
            tour.follow(file, &[], call);
            tour.signals
        });
        for (callee, refusal) in signals.clone() {
            let answer = refusal.reach.0.iter().find_map(|lead| {
                let Lead::Signals(field, code) = lead else { return None };
                let mut left = MOST_LINES;
                after.iter().rev().try_for_each(|lines| self.answer(lines, field, code, &mut left)).break_value()?
            });
            self.found.extend(answer.and_then(|answer| {
                let says = |lead: &Lead| if let Lead::Says(text) = lead { Some(text.clone()) } else { None };
                Some(Cause {
                    refusal: shelf.first_rule(callee, refusal)?.clone(),
                    program: estate.files[callee].name(),
                    test: refusal.text.clone(),
                    answer: shelf.first_rule(file, answer)?.clone(),
                    message: answer.reach.0.iter().find_map(says),
                })
            }));
        }
    }

    /// Breaks with the refusal that a code leads to, or with none where its way can no longer be told.
    fn answer(
        &self,
        lines: &'a [Line],
        field: &Slot,
        code: &Literal,
        left: &mut usize,
    ) -> ControlFlow<Option<&'a Line>> {
        let blocks = &self.shelf.story(self.file).blocks;
        for line in lines {
            let Some(rest) = left.checked_sub(1) else { return ControlFlow::Break(None) };
            *left = rest;
            if line.kind == LineKind::Choice {
                let taken = line.inner.iter().find(|case| takes(case, field, code) != Some(false));
                match taken.filter(|case| takes(case, field, code).is_some()) {
                    Some(case) if case.kind == LineKind::Refusal => return ControlFlow::Break(Some(case)),
                    Some(case) => {
                        self.answer(&case.inner, field, code, left)?;
                        return ControlFlow::Break(None);
                    }
                    None => continue,
                }
            }
            for lead in &line.reach.0 {
                match lead {
                    Lead::Call(_) => return ControlFlow::Break(None),
                    Lead::Block(block) => self.answer(&blocks[*block as usize].lines, field, code, left)?,
                    Lead::Onwards(block) => {
                        self.answer(&blocks[*block as usize].lines, field, code, left)?;
                        return ControlFlow::Break(None);
                    }
                    _ => {}
                }
            }
            self.answer(&line.inner, field, code, left)?;
        }
        ControlFlow::Continue(())
    }
}
