//! The way in which the walk met a routine's rules, and where its ordinary paths lead.

use rustc_hash::FxHashSet;
use shallflow_model::{Action, Cond, Plumbing, Repeat, Rule};

use super::ir::{Program, Range};

/// What the walk met, in order. The numbers are those of drafts.
pub enum Trace {
    Draft(usize),
    /// The draft goes on after a decision or a loop, with its part of this number.
    Resumed(usize, usize),
    /// The draft's last action goes to a routine, or with `None` to the end of its own.
    Jump(usize, Option<u32>),
    /// The draft's last action ends the program, the function or a pass of a loop.
    Halt(usize),
    Choice(Vec<Turn>),
    Loop(Box<Repeat>, Vec<Trace>),
}

pub struct Turn {
    pub test: Cond,
    pub handles_fault: bool,
    /// What it does about a fault is also the answer to ordinary outcomes, so the steps must tell it.
    pub answers: bool,
    pub goes_on: bool,
    pub body: Vec<Trace>,
}

/// What is kept of a routine's walk until every routine has its rules.
#[derive(Default)]
pub struct Sketch {
    pub traces: Vec<Trace>,
    /// For each draft, its rule, unless it came to nothing.
    pub rules: Vec<Option<u32>>,
    /// For each rule.
    pub details: Vec<Detail>,
    /// By the symbols of their first routines, and then as the walk met them.
    pub calls: Vec<Range>,
    /// The drafts that end in a jump.
    pub jumping: FxHashSet<usize>,
}

/// What a rule does not keep of its draft.
pub struct Detail {
    /// The action with which each later part starts.
    pub breaks: Vec<usize>,
    /// For each action of plumbing, its own reason.
    pub reasons: Vec<Plumbing>,
    pub asides: Vec<Aside>,
}

/// A step of plumbing that a business rule carries out and does not state. It may still set what other rules read.
pub struct Aside {
    pub part: usize,
    /// The action of the rule that follows it.
    pub before: usize,
    pub run: Action,
}

/// One routine, as the outliner works on it.
#[derive(Clone, Copy)]
pub struct Here<'a> {
    pub index: u32,
    pub sketch: &'a Sketch,
    pub rules: &'a [Rule],
}

impl Here<'_> {
    pub fn rule(&self, draft: usize) -> Option<(u32, &Rule)> {
        self.sketch.rules[draft].map(|index| (index, &self.rules[index as usize]))
    }

    /// The actions of one part of a draft's rule, or all of them.
    pub fn actions(&self, draft: usize, part: Option<usize>) -> std::ops::Range<usize> {
        let Some((index, rule)) = self.rule(draft) else { return 0..0 };
        let breaks = if part.is_some() { &self.sketch.details[index as usize].breaks[..] } else { &[] };
        let (part, count) = (part.unwrap_or_default(), rule.actions.len());
        part.checked_sub(1).map_or(0, |before| breaks[before])..breaks.get(part).copied().unwrap_or(count)
    }

    pub fn asides(&self, draft: usize) -> &[Aside] {
        self.rule(draft).map_or(&[], |(index, _)| &self.sketch.details[index as usize].asides)
    }

    pub fn called(&self, action: &Action, program: &Program) -> Option<Range> {
        self.all_called(action, program).next()
    }

    /// The ranges that start with the step of an action.
    fn all_called(&self, action: &Action, program: &Program) -> impl Iterator<Item = Range> {
        let (calls, symbol) = (&self.sketch.calls, |range: &Range| &program.routines[range.first as usize].symbol);
        let name = if let Action::Run(step) = action { Some(&step.name) } else { None };
        let first = name.map_or(calls.len(), |name| calls.partition_point(|range| symbol(range) < name));
        calls[first..].iter().copied().take_while(move |range| Some(symbol(range)) == name)
    }
}

/// Calls `visit` on each trace that no fault leads to.
pub fn visit<'t>(traces: &'t [Trace], each: &mut impl FnMut(&'t Trace)) {
    for trace in traces {
        each(trace);
        match trace {
            Trace::Choice(turns) => {
                turns.iter().filter(|turn| !turn.handles_fault).for_each(|turn| visit(&turn.body, each))
            }
            Trace::Loop(_, body) => visit(body, each),
            _ => {}
        }
    }
}

impl Sketch {
    /// A case for a fault is told after all if a business rule stands in it, such as one for "not found".
    pub fn admit_business(&mut self, rules: &[Rule]) {
        fn admit(traces: &mut [Trace], is_business: &impl Fn(usize) -> bool) -> bool {
            let mut has_business = false;
            for trace in traces {
                has_business |= match trace {
                    Trace::Draft(draft) | Trace::Jump(draft, _) | Trace::Halt(draft) => is_business(*draft),
                    Trace::Resumed(..) => false,
                    Trace::Loop(_, body) => admit(body, is_business),
                    Trace::Choice(turns) => {
                        let mut in_any = false;
                        for turn in turns {
                            let in_this = admit(&mut turn.body, is_business);
                            turn.handles_fault &= !in_this;
                            in_any |= in_this;
                        }
                        in_any
                    }
                };
            }
            has_business
        }
        admit(&mut self.traces, &|draft| self.rules[draft].is_some_and(|rule| rules[rule as usize].plumbing.is_none()));
    }
}

/// `falls`, without the ends of ranges that only a path for a fault runs over, as when it jumps back to try again.
pub fn ordinary_falls(program: &Program, routines: &[Here], falls: &[bool], range_ends: &FxHashSet<u32>) -> Vec<bool> {
    const MOST_RANGES_OF_A_ROUTINE: usize = 16;
    let leads = |here: &Here| {
        let (mut ranges, mut jumps) = (Vec::new(), Vec::new());
        visit(&here.sketch.traces, &mut |trace| match *trace {
            Trace::Draft(draft) => {
                let actions = here.rule(draft).into_iter().flat_map(|(_, rule)| &rule.actions);
                let actions = actions.chain(here.asides(draft).iter().map(|aside| &aside.run));
                ranges.extend(actions.flat_map(|action| here.all_called(action, program)));
            }
            Trace::Jump(_, to) => jumps.extend(to),
            _ => {}
        });
        (ranges, jumps)
    };
    let leads: Vec<(Vec<Range>, Vec<u32>)> = routines.iter().map(leads).collect();
    let (mut is_reached, mut is_crossed) = (vec![false; falls.len()], vec![false; falls.len()]);
    let (mut pending, mut seen) = (program.entries.clone(), FxHashSet::default());
    while let Some(Range { first: at, last }) = pending.pop() {
        if seen.len() > MOST_RANGES_OF_A_ROUTINE * falls.len() {
            return falls.to_vec();
        }
        if (at as usize) < falls.len() && seen.insert((at, last)) {
            let (ranges, jumps) = &leads[at as usize];
            is_reached[at as usize] = true;
            pending.extend(ranges);
            pending.extend(jumps.iter().map(|first| Range { first: *first, last }));
            if at != last && falls[at as usize] {
                is_crossed[at as usize] = true;
                pending.push(Range { first: at + 1, last });
            }
        }
    }
    let is_kept = |at: usize| is_crossed[at] || !is_reached[at] || !range_ends.contains(&(at as u32));
    (0..falls.len()).map(|at| falls[at] && is_kept(at)).collect()
}
