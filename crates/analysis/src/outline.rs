//! From the way in which the walk met a routine's rules to its outline.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use shallflow_model::{Action, Cobol, Cond, Expr, Outline, Passage, Plumbing, Procedure, Repeat, Role};

use super::ir::{Kind, Program, Range, Statement};
use super::needs::Needs;
use super::simplify::without_implied;
use super::sketch::{Here, Sketch, Trace, Turn, ordinary_falls, visit};
use super::status::is_end_of_data;

/// The last routine of the ranges in which a routine runs.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Unknown,
    Only(u32),
    Several,
}

impl End {
    pub fn note(&mut self, last: u32) {
        *self = if [Self::Unknown, Self::Only(last)].contains(self) { Self::Only(last) } else { Self::Several };
    }
}

struct Outliner<'a> {
    program: &'a Program,
    falls: &'a [bool],
    /// The routines after which some range returns.
    range_ends: &'a FxHashSet<u32>,
    ends: &'a [End],
    /// Whether a routine has something to tell, or leads to one that has.
    is_told: Vec<bool>,
    /// The routines with which the program starts.
    starts: FxHashSet<u32>,
    needs: Needs,
}

pub fn add(
    program: &Program,
    procedures: &mut [Procedure],
    sketches: &mut [Sketch],
    falls: &[bool],
    range_ends: &FxHashSet<u32>,
    ends: &[End],
) {
    sketches.iter_mut().zip(&*procedures).for_each(|(sketch, procedure)| sketch.admit_business(&procedure.code.rules));
    let routines: Vec<Here> = (0..)
        .zip(sketches.iter().zip(&*procedures))
        .map(|(index, (sketch, procedure))| Here { index, sketch, rules: &procedure.code.rules })
        .collect();
    let mut outliner = Outliner {
        needs: Needs::of(&routines),
        program,
        falls: &ordinary_falls(program, &routines, falls, range_ends),
        range_ends,
        ends,
        starts: program.entries.iter().map(|entry| entry.first).collect(),
        is_told: vec![false; routines.len()],
    };
    outliner.find_told(&routines);
    let entries: FxHashSet<u32> = program.entries.iter().filter_map(|entry| outliner.landing(*entry)).collect();
    let outlines = Vec::from_iter(routines.iter().map(|here| outliner.outline(*here, entries.contains(&here.index))));
    procedures.iter_mut().zip(outlines).for_each(|(procedure, outline)| procedure.outline = outline.map(Arc::new));
}

/// Whether control can skip statements in a way that has no words, as `NEXT SENTENCE` does.
/// `at_end_of` are the labels at whose end they stand, and `after_loops` those at whose end their loops do.
fn skips_unsaid(body: &[Statement], at_end_of: &[u32], after_loops: &[u32]) -> bool {
    body.iter().enumerate().any(|(at, statement)| {
        let ends = if at + 1 == body.len() { at_end_of } else { &[] };
        match &statement.kind {
            Kind::Leave { label, action: None } => !ends.contains(label),
            Kind::Leave { label, action: Some(Action::Phrase(words)) } if words.is(Cobol::LeaveLoops) => {
                !after_loops.contains(label)
            }
            Kind::Block { label, body } => skips_unsaid(body, &[ends, &[*label]].concat(), after_loops),
            Kind::Branch(arms) => arms.iter().any(|arm| skips_unsaid(&arm.body, ends, after_loops)),
            Kind::Loop { body, .. } => skips_unsaid(body, &[], &[ends, after_loops].concat()),
            _ => false,
        }
    })
}

/// The runs of plumbing among some traces that only copy data from field to field.
fn copies(here: Here, traces: &[Trace]) -> Vec<Passage> {
    let is_copy = |action: &Action| match action {
        Action::Set { target, value } => {
            target.field().is_some_and(|field| field.role == Role::Data)
                && value.unstored().field().is_some_and(|field| field.constant.is_none())
        }
        _ => false,
    };
    let rules =
        traces.iter().filter_map(|trace| if let Trace::Draft(draft) = trace { here.rule(*draft) } else { None });
    let copying = rules.filter(|(_, rule)| rule.actions.iter().all(is_copy));
    copying.map(|(index, rule)| Passage::Do { rule: index, actions: 0..rule.actions.len() }).collect()
}

/// Rules that follow one another in the same loop take turns in it.
fn join_loops(passages: impl IntoIterator<Item = Passage>) -> Vec<Passage> {
    let mut joined: Vec<Passage> = Vec::new();
    for passage in passages {
        match (joined.last_mut(), passage) {
            (Some(Passage::Loop(earlier, body)), Passage::Loop(repeat, more)) if *earlier == repeat => {
                body.extend(more)
            }
            (_, other) => joined.push(other),
        }
    }
    for passage in &mut joined {
        if let Passage::Loop(_, body) = passage {
            *body = join_loops(std::mem::take(body));
        }
    }
    joined
}

/// In a loop over the records of a file, it goes without saying that there is a record.
fn without_end_test(repeat: &Repeat, mut body: Vec<Passage>) -> Vec<Passage> {
    if let (Repeat::Until { end, .. }, Some(Passage::Choice(cases))) = (repeat, body.last_mut())
        && let [(test, inner)] = cases.as_mut_slice()
        && is_end_of_data(end)
        && *test == end.negated()
    {
        let inner = std::mem::take(inner);
        body.pop();
        body.extend(inner);
    }
    body
}

impl Outliner<'_> {
    fn needs(&self, here: Here, rule: u32, action: usize) -> bool {
        self.needs.has(here, rule, action, self.starts.contains(&here.index))
    }

    fn find_told(&mut self, routines: &[Here]) {
        // For each routine, those that get to it by a statement of their own.
        let (mut sources, mut pending) = (vec![Vec::new(); routines.len()], Vec::new());
        for here in routines {
            let mut leads_to = |range: Range| self.passed(range).for_each(|at| sources[at as usize].push(here.index));
            let mut has_own = here.rules.iter().any(|rule| rule.plumbing.is_none());
            visit(&here.sketch.traces, &mut |trace| match *trace {
                Trace::Draft(draft) => {
                    has_own |= here
                        .rule(draft)
                        .is_some_and(|(index, rule)| (0..rule.actions.len()).any(|at| self.needs(*here, index, at)));
                    let actions = here.rule(draft).into_iter().flat_map(|(_, rule)| &rule.actions);
                    actions.filter_map(|action| here.called(action, self.program)).for_each(&mut leads_to);
                }
                Trace::Jump(_, Some(first)) => leads_to(Range { first, last: u32::MAX }),
                Trace::Halt(_) => has_own = true,
                _ => {}
            });
            pending.extend(has_own.then_some(here.index));
        }
        while let Some(routine) = pending.pop() {
            if !std::mem::replace(&mut self.is_told[routine as usize], true) {
                pending.append(&mut sources[routine as usize]);
            }
        }
        // A range of several steps is known by its own name, and not by that of the first step which tells something.
        let ranges = routines.iter().flat_map(|here| &here.sketch.calls);
        let is_long = |range: &&Range| self.passed(**range).filter(|at| self.is_told[*at as usize]).nth(1).is_some();
        let heads = Vec::from_iter(ranges.filter(is_long).map(|range| range.first as usize));
        let is_named = |head: &usize| self.program.routines[*head].title != self.program.routines[head + 1].title;
        heads.into_iter().filter(is_named).for_each(|head| self.is_told[head] = true);
    }

    /// The first routine of a range, and those that control then falls into.
    fn passed(&self, range: Range) -> impl Iterator<Item = u32> {
        /// A longer run of routines with nothing to tell is not looked through.
        const MOST: usize = 64;
        let next = move |at: &u32| (*at != range.last && self.falls[*at as usize]).then_some(at + 1);
        std::iter::successors(Some(range.first), move |at| next(at).filter(|next| (*next as usize) < self.falls.len()))
            .take(MOST)
    }

    fn landing(&self, range: Range) -> Option<u32> {
        self.passed(range).find(|at| self.is_told[*at as usize])
    }

    /// To a routine, or over the end of this one.
    fn jump(&self, here: Here, rule: Option<u32>, to: Option<u32>) -> Passage {
        let first = to.unwrap_or(here.index);
        // Another step's jump may run over the end of this one's range, but its own do not.
        let last = if let End::Only(last) = self.ends[here.index as usize] { last } else { u32::MAX };
        let mut ahead = self.passed(Range { first, last }).skip(usize::from(to.is_none()));
        let step = ahead.find(|at| self.is_told[*at as usize]);
        let is_certain = step.is_none_or(|step| !(first..step).any(|at| self.range_ends.contains(&at)));
        Passage::Jump { rule, step, is_certain }
    }

    fn outline(&self, here: Here, is_entry: bool) -> Option<Outline> {
        self.is_told[here.index as usize].then_some(())?;
        let onwards =
            Some(self.jump(here, None, None)).filter(|jump| matches!(jump, Passage::Jump { step: Some(_), .. }));
        let mut passages = match skips_unsaid(&self.program.routines[here.index as usize].body, &[], &[]) {
            true => self.one_by_one(here),
            false => self.passages(here, &here.sketch.traces, onwards.is_none()),
        };
        let has_left = matches!(here.sketch.traces.last(), Some(Trace::Jump(..) | Trace::Halt(_)));
        passages.extend(onwards.filter(|_| !has_left));
        Some(Outline { step: here.index, is_entry, passages })
    }

    /// Each rule under all of its own conditions.
    fn one_by_one(&self, here: Here) -> Vec<Passage> {
        let mut by_draft: Vec<Vec<&Trace>> = vec![Vec::new(); here.sketch.rules.len()];
        visit(&here.sketch.traces, &mut |trace| {
            if let Trace::Draft(draft) | Trace::Jump(draft, _) | Trace::Halt(draft) = trace {
                by_draft[*draft].push(trace);
            }
        });
        let alone = |(draft, traces): (usize, &Vec<&Trace>)| {
            let rule = here.rule(draft)?.1;
            let mut body: Vec<Passage> =
                traces.iter().flat_map(|trace| self.simple(here, trace, None, false)).collect();
            (!body.is_empty()).then_some(())?;
            let test = Cond::all(rule.given.iter().chain([&rule.when]).cloned());
            if !test.is_always() {
                body = vec![Passage::Choice(vec![(test, body)])];
            }
            Some(rule.repeats.iter().rev().fold(body, |body, repeat| vec![Passage::Loop(repeat.clone().into(), body)]))
        };
        join_loops(by_draft.iter().enumerate().filter_map(alone).flatten())
    }

    /// `is_last` when nothing is told after them, so that leaving goes without saying.
    fn passages(&self, here: Here, traces: &[Trace], is_last: bool) -> Vec<Passage> {
        let mut reversed = Vec::new();
        for trace in traces.iter().rev() {
            let is_last = is_last && reversed.is_empty();
            let told = match trace {
                Trace::Choice(turns) => self.choice(here, turns, is_last),
                Trace::Loop(repeat, body) => match self.passages(here, body, false) {
                    body if body.is_empty() => body,
                    body => vec![Passage::Loop(repeat.clone(), without_end_test(repeat, body))],
                },
                Trace::Resumed(_, part) => self.simple(here, trace, Some(*part), is_last),
                simple => self.simple(here, simple, Some(0), is_last),
            };
            reversed.extend(told.into_iter().rev());
        }
        reversed.reverse();
        // The parts of a rule are one again where nothing between them is told.
        reversed.dedup_by(|next, last| match (last, next) {
            (Passage::Do { rule, actions }, Passage::Do { rule: same, actions: more }) => {
                (rule == same && actions.end == more.start).then(|| actions.end = more.end).is_some()
            }
            _ => false,
        });
        reversed
    }

    /// `part` is that of a draft which is to be told, or `None` for all of it.
    fn simple(&self, here: Here, trace: &Trace, part: Option<usize>, is_last: bool) -> Vec<Passage> {
        let (Trace::Draft(draft) | Trace::Resumed(draft, _) | Trace::Jump(draft, _) | Trace::Halt(draft)) = *trace
        else {
            return Vec::new();
        };
        let Some((index, rule)) = here.rule(draft) else { return Vec::new() };
        let (count, is_business) = (rule.actions.len(), rule.plumbing.is_none());
        let jumps = matches!(rule.actions.last(), Some(Action::Stop(_) | Action::ContinueWith(_)))
            && here.sketch.jumping.contains(&draft);
        match *trace {
            Trace::Jump(_, to) => {
                let jump = self.jump(here, Some(index), to);
                let is_needless =
                    is_last && matches!(jump, Passage::Jump { step: None, .. }) && !(is_business && count == 1);
                Vec::from_iter((!is_needless).then_some(jump))
            }
            Trace::Halt(_) => Vec::from_iter(
                (!is_business && count > 0).then(|| Passage::Do { rule: index, actions: count - 1..count }),
            ),
            _ => {
                let own = here.actions(draft, part);
                let (mut told, mut first, end) = (Vec::new(), own.start, own.end.min(count - usize::from(jumps)));
                let asides = here.asides(draft).iter().filter(|aside| part.is_none_or(|part| part == aside.part));
                let mut asides = asides.peekable();
                for at in own.start..=end {
                    while let Some(aside) = asides.next_if(|aside| aside.before <= at) {
                        if let Some(step) = here.called(&aside.run, self.program).and_then(|range| self.landing(range))
                        {
                            told.extend((first < at).then_some(Passage::Do { rule: index, actions: first..at }));
                            told.push(Passage::Run { rule: index, step });
                            first = at;
                        }
                    }
                    let step =
                        rule.actions[..end].get(at).and_then(|action| self.landing(here.called(action, self.program)?));
                    let is_left_out = || !is_business && !self.needs(here, index, at);
                    if step.is_some() || at == end || is_left_out() {
                        told.extend((first < at).then_some(Passage::Do { rule: index, actions: first..at }));
                        told.extend(step.map(|step| Passage::Run { rule: index, step }));
                        first = at + 1;
                    }
                }
                told
            }
        }
    }

    /// Of "if a screen's field is empty, clear its copy, or else copy it", the copy alone.
    fn taken_in(&self, here: Here, turns: &[Turn]) -> Vec<Passage> {
        let is_needed = |action: &Action| match action {
            Action::Set { target: Expr::Field(field), value } => {
                value.unstored().field().is_some_and(|it| it.constant.is_none()) && self.needs.reads(field)
            }
            _ => false,
        };
        let traces = turns.iter().filter(|_| turns.len() == 2).flat_map(|turn| &turn.body);
        let rules = traces.filter_map(|trace| if let Trace::Draft(draft) = trace { here.rule(*draft) } else { None });
        let copies =
            rules.filter(|(_, rule)| rule.plumbing == Some(Plumbing::ScreenHandling)).filter_map(|(index, rule)| {
                rule.actions.iter().position(is_needed).map(|at| Passage::Do { rule: index, actions: at..at + 1 })
            });
        copies.take(1).collect()
    }

    /// What a case for a fault sets, if the way in which it leaves can be told too.
    fn answer(&self, here: Here, turn: &Turn, is_last: bool) -> Vec<Passage> {
        let told = self.passages(here, &turn.body, is_last);
        let is_exit = |to: &u32| self.program.routines[*to as usize].body.is_empty() || self.is_told[*to as usize];
        let is_whole = match turn.body.last() {
            Some(Trace::Jump(_, to)) => to.as_ref().is_none_or(is_exit),
            Some(Trace::Halt(_)) => true,
            _ => turn.goes_on || matches!(told.last(), Some(Passage::Run { .. })),
        };
        let sets = |passage: &Passage| match passage {
            Passage::Do { rule, actions } => here.rules[*rule as usize].actions[actions.start].target().is_some(),
            _ => false,
        };
        if is_whole && told.iter().any(sets) { told } else { Vec::new() }
    }

    fn choice(&self, here: Here, turns: &[Turn], is_last: bool) -> Vec<Passage> {
        /// An empty case is checked against this many later ones before it is simply kept.
        const MOST_COMPARED: usize = 64;
        let mut reversed: Vec<(Cond, Vec<Passage>)> = Vec::new();
        let told = |turn: &Turn| match (turn.handles_fault, turn.answers) {
            (false, _) => self.passages(here, &turn.body, is_last),
            (true, true) => self.answer(here, turn, is_last),
            (true, false) => Vec::new(),
        };
        let bodies: Vec<Vec<Passage>> = turns.iter().map(told).collect();
        if bodies.iter().all(Vec::is_empty) {
            return self.taken_in(here, turns);
        }
        // Beside cases that are told, one that is left out would seem to do nothing.
        let has_rows = turns.len() > 2 && bodies.iter().any(|body| !body.is_empty());
        for (turn, body) in turns.iter().zip(bodies).rev() {
            let body = if body.is_empty() && has_rows && !turn.handles_fault { copies(here, &turn.body) } else { body };
            let is_excluded_by = |(later, _): &(Cond, _)| {
                without_implied(vec![turn.test.negated()], &later.clone().conjuncts()).is_empty()
            };
            match reversed.as_mut_slice() {
                _ if !body.is_empty() => reversed.push((turn.test.clone(), body)),
                _ if turn.handles_fault && !turn.goes_on => {}
                later if later.len() <= MOST_COMPARED && later.iter().all(is_excluded_by) => {}
                [(only, _)] if only.is_always() => *only = turn.test.negated(),
                _ => reversed.push((turn.test.clone(), body)),
            }
        }
        reversed.reverse();
        match reversed.as_mut_slice() {
            [] => Vec::new(),
            [(test, body)] if test.is_always() => std::mem::take(body),
            // One test inside another, with nothing beside it, is one condition.
            [(outer, body)]
                if let [Passage::Choice(cases)] = &body[..]
                    && let [(inner, body)] = &cases[..] =>
            {
                let parts = [outer.clone().conjuncts(), inner.clone().conjuncts()].concat();
                vec![Passage::Choice(vec![(Cond::all(without_implied(parts, &[])), body.clone())])]
            }
            _ => vec![Passage::Choice(reversed)],
        }
    }
}
