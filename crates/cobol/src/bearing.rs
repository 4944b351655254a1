//! Weighs each assignment by where its value goes. No name has a say in it.

use rustc_hash::FxHashMap;
use shallflow_analysis::ir::{Act, Kind, Statement, Weight};
use shallflow_analysis::{faultless_actions, is_clearing};
use shallflow_flow::{Analysis, Effects, Output, Outputs, Reach};
use shallflow_model::{Action, Cobol, Cond, Expr, Field, Literal, Plumbing, Relation, Role, Verb};

use super::data::Area;
use super::program::Program;
use super::symbols::Symbols;
use super::usage::Uses;

/// `programs` are all those of the file that `analysis` is of.
pub fn weigh(programs: &mut [Program], analysis: &Analysis) {
    let mut is_technical = FxHashMap::default();
    programs.iter().for_each(|program| sort_lines(program, &mut is_technical));
    let effects = &Effects::apart_from(analysis, |line| is_technical.get(&line) == Some(&true));
    for Program { flow, outline, symbols, .. } in programs {
        let Some(uses) = &symbols.uses else { continue };
        for (routine, heading) in flow.routines.iter_mut().zip(&outline.headings) {
            Scales { symbols, uses, effects, base: heading.line }.block(&mut routine.body, None);
        }
    }
}

/// Notes for each line whether all the actions that start on it only serve a fault, a log, the run-time system or the look of a screen.
fn sort_lines(Program { flow, outline, .. }: &Program, found: &mut FxHashMap<u32, bool>) {
    for ((routine, heading), mut faultless) in flow.routines.iter().zip(&outline.headings).zip(faultless_actions(flow))
    {
        faultless.sort_unstable();
        for statement in &routine.body {
            statement.visit(&mut |Statement { lines, kind, .. }| {
                let is_side_show = match kind {
                    Kind::Act(act) => {
                        let target = act.action.target().and_then(Expr::field);
                        let closes = matches!(&act.action, Action::Transfer(transfer) if transfer.verb == Verb::Close);
                        let serves_cics = act.plumbing.is_some()
                            && matches!(&act.action, Action::Phrase(it) if it.is(Cobol::CicsCommand) || it.is(Cobol::AskCics));
                        act.plumbing == Some(Plumbing::Logging)
                            || closes
                            || serves_cics
                            || target.is_some_and(|it| it.role == Role::ScreenAttribute)
                    }
                    Kind::Halt(_) => false,
                    _ => return,
                };
                let is_technical = is_side_show || faultless.binary_search(lines).is_err();
                *found.entry(heading.line + lines.first).or_insert(true) &= is_technical;
            });
        }
    }
}

struct Scales<'s, 'a> {
    symbols: &'s Symbols<'a>,
    uses: &'s Uses,
    effects: &'s Effects,
    /// The line of the routine's heading.
    base: u32,
}

impl Scales<'_, '_> {
    /// `test` is the nearest that selects it, by holding or by failing.
    fn block(&self, body: &mut [Statement], test: Option<&Cond>) {
        for Statement { lines, kind, .. } in body {
            match kind {
                Kind::Act(act) if act.plumbing.is_none() && act.weight.is_none() => {
                    act.weight = self.weight(act, self.base + lines.first, test);
                }
                Kind::Branch(arms) => match &mut arms[..] {
                    [then, otherwise] if otherwise.condition.is_always() => {
                        self.block(&mut then.body, Some(&then.condition));
                        self.block(&mut otherwise.body, Some(&then.condition));
                    }
                    arms => arms.iter_mut().for_each(|arm| self.block(&mut arm.body, Some(&arm.condition))),
                },
                Kind::Loop { body, .. } | Kind::Block { body, .. } => self.block(body, test),
                _ => {}
            }
        }
    }

    /// `None` where the flow adds nothing to what the action itself shows.
    fn weight(&self, Act { action, .. }: &Act, line: u32, test: Option<&Cond>) -> Option<Weight> {
        let (target, uses) = (action.target()?.field()?, self.uses);
        let item = &self.symbols.data.items[target.id as usize];
        let is_known = matches!(target.role, Role::Data | Role::Working | Role::Scratch | Role::Message);
        let reach = self.effects.of_store(line, self.symbols.data.exact(target.id).filter(|_| is_known)?)?;
        let Reach { flows_into, decides } = reach;
        let (leaves, matters) = (is_business(flows_into), is_business(flows_into) || is_business(decides));
        let is_working = matches!(target.role, Role::Working | Role::Scratch);
        let value = action.operands().pop().map(Expr::unstored);
        let source = value.and_then(Expr::field).filter(|source| source.constant.is_none());
        let is_code = value.is_none_or(|value| value.literal().is_some_and(|it| !matches!(it, Literal::Number(_))));
        Some(match action {
            _ if !matters && reach != Reach::default() => Weight::Hidden(Plumbing::SideValue),
            _ if !leaves && uses.lengths.contains(&target.id) => Weight::Hidden(Plumbing::RunTime),
            _ if !matters && is_working && test.is_none() && (source.is_some() || is_code && uses.has_output) => {
                Weight::Hidden(Plumbing::NoEffect)
            }
            _ if !matters && item.area == Area::Working && test.is_none() && is_clearing(action) && uses.has_output => {
                Weight::Hidden(Plumbing::Initialisation)
            }
            _ if matters && self.turns_over(action, target, test, flows_into) => Weight::Minor(Plumbing::FirstPass),
            Action::Adjust { .. } if !leaves && self.steps(target) => Weight::IfSelected(Plumbing::Sequencing),
            Action::Set { .. } if !leaves && self.steps(target) => Weight::Minor(Plumbing::Initialisation),
            _ if is_clearing(action) && target.role != Role::Message => {
                let is_result = flows_into.has(Output::Caller) || flows_into.has(Output::ReturnCode);
                let is_kept = !item.is_group && flows_into.has(Output::Stored);
                (is_result || is_kept || leaves && uses.accumulators.contains(&target.id))
                    .then_some(Weight::Business)?
            }
            Action::Set { .. } if is_working && target.role != Role::Scratch => {
                let is_text = |field: &Field| self.symbols.data.items[field.id as usize].shape.digits.is_none();
                source.filter(|source| matches!(source.role, Role::Working | Role::Scratch) && is_text(source))?;
                is_text(target).then_some(Weight::IfSelected(Plumbing::WorkCopy))?
            }
            _ => return None,
        })
    }

    /// A switch of one character that its own test turns over, and that nobody outside sees.
    fn turns_over(&self, action: &Action, target: &Field, test: Option<&Cond>, flows_into: Outputs) -> bool {
        let subject = match test {
            Some(Cond::InState { subject, .. }) => subject,
            Some(Cond::Compare { left, relation: Relation::Equal | Relation::NotEqual, right })
                if right.literal().is_some() =>
            {
                left
            }
            _ => return false,
        };
        let is_seen =
            [Output::Stored, Output::Screen, Output::Display, Output::Caller].iter().any(|it| flows_into.has(*it));
        let is_switch = self.symbols.data.items[target.id as usize].shape.size <= 3
            && self.uses.sources.get(&target.id).is_some_and(|sources| {
                let mut values: Vec<_> = sources.iter().map(Expr::literal).collect();
                values.retain(|value| *value != sources[0].literal());
                sources[0].literal().is_some() && values.iter().all(|value| value.is_some() && *value == values[0])
            });
        Some(subject) == action.target() && is_switch && !is_seen
    }

    /// A working field that only counts from a fixed start, to pick an entry or to end a loop.
    fn steps(&self, field: &Field) -> bool {
        let is_step = |source: &Expr| match source.unstored() {
            Expr::Binary(_, pair) => pair.0.field().is_some_and(|it| it.id == field.id) && pair.1.literal().is_some(),
            start => start.literal().is_some(),
        };
        let uses = self.uses;
        uses.positions.contains(&field.id)
            && (uses.accumulators.contains(&field.id) || uses.counters.contains(&field.id))
            && uses.sources.get(&field.id).is_some_and(|sources| sources.iter().all(is_step))
    }
}

fn is_business(outputs: Outputs) -> bool {
    !outputs.without(Output::Technical).is_empty()
}
