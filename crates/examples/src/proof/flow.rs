//! Follows every way through a program, with each `PERFORM` apart from the others.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use shallflow_exact::{Action, Dialect, Exec, Exit, ParagraphId, SortEnd, System};
use shallflow_interpret::code::Op;

use super::compile::{Effect, Plan, Test};
use super::variables::{Classes, each};

/// In states that are passed on.
pub const MOST_WORK: usize = 150_000;
const DEEPEST: usize = 24;
/// Stands first among the open `PERFORM`s when it is not known which others are.
const UNKNOWN: u32 = u32::MAX;

type State = Vec<Classes>;

/// The ops of the open `PERFORM`s and then the present one, which orders places as they run; and the classes of the
/// variables by which ways are kept apart.
type Place = (Vec<u32>, Vec<Classes>);

pub struct Findings {
    pub work: usize,
    is_reached: Vec<bool>,
    /// For each test that is reached, the classes before it and the answers that it can have.
    tests: FxHashMap<usize, (State, [bool; 2])>,
    /// For each op that tests.
    is_test: Vec<bool>,
}

impl Findings {
    pub fn is_entered(&self, at: usize) -> bool {
        self.is_reached[at]
    }

    pub fn is_possible(&self, at: usize, outcome: u32) -> bool {
        self.is_reached[at]
            && (!self.is_test[at] || self.tests.get(&at).is_some_and(|(_, answers)| answers[outcome as usize]))
    }

    pub fn state_at(&self, at: usize) -> Option<&[Classes]> {
        self.tests.get(&at).map(|(state, _)| &state[..])
    }
}

struct Flow<'a, 'p> {
    plan: &'a Plan<'p>,
    split: &'a [usize],
    states: BTreeMap<Place, State>,
    open: BTreeSet<Place>,
    found: Findings,
    /// Where conditions of CICS lead, and where `ALTER` may send each paragraph's `GO TO`.
    handlers: Vec<ParagraphId>,
    altered: Vec<(ParagraphId, ParagraphId)>,
}

/// `None` if it takes more work than it may.
pub fn follow(plan: &Plan, split: &[usize], most_work: usize) -> Option<Findings> {
    let code = plan.code;
    let is_test = code.ops.iter().map(|(_, op)| matches!(op, Op::Branch { .. })).collect();
    let found = Findings { work: 0, is_reached: vec![false; code.ops.len()], tests: FxHashMap::default(), is_test };
    let (states, open, handlers, altered) = Default::default();
    let mut flow = Flow { plan, split, states, open, found, handlers, altered };
    for (_, op) in &code.ops {
        match op {
            Op::Do(Action::Alter(changes)) => flow.altered.extend(changes),
            Op::Do(Action::Exec(exec)) if &*exec.command != "HANDLE ABEND" => flow.handlers.extend(labels(exec)),
            _ => {}
        }
    }
    for entry in &code.entries {
        flow.pass(&[], entry.at, if plan.is_always_new { &plan.first } else { &plan.ever }.clone());
    }
    plan.program.declaratives.iter().for_each(|declarative| flow.enter_anyhow(declarative.procedure.first));
    while let Some(place) = flow.open.pop_first() {
        let (state, (at, performs)) = (flow.states[&place].clone(), place.0.split_last()?);
        flow.run(performs, *at as usize, state);
        if flow.found.work > most_work {
            return None;
        }
    }
    Some(flow.found)
}

fn labels(exec: &Exec) -> impl Iterator<Item = ParagraphId> {
    exec.handlers.iter().filter_map(|(_, label)| *label)
}

fn join(into: &mut State, other: &State) -> bool {
    if into == other {
        return false;
    }
    let (mut at, mut has_grown) = (0, false);
    let (into, other) = (&mut into[..], &other[..]);
    while at < into.len() {
        has_grown |= other[at] & !into[at] != 0;
        into[at] |= other[at];
        at += 1;
    }
    has_grown
}

impl Flow<'_, '_> {
    fn pass(&mut self, performs: &[u32], at: usize, state: State) {
        self.found.work += 1;
        let place = ([performs, &[at as u32]].concat(), self.split.iter().map(|variable| state[*variable]).collect());
        let has_grown = match self.states.get_mut(&place) {
            Some(known) => join(known, &state),
            None => self.states.insert(place.clone(), state).is_none(),
        };
        if has_grown {
            self.open.insert(place);
        }
    }

    /// For what can be entered from the middle of any statement.
    fn enter_anyhow(&mut self, paragraph: ParagraphId) {
        self.pass(&[UNKNOWN], self.plan.code.starts[paragraph.index()], self.plan.ever.clone());
    }

    /// Goes on to the next op that may lead elsewhere than to the one after it.
    fn run(&mut self, performs: &[u32], mut at: usize, mut state: State) {
        let (plan, code) = (self.plan, self.plan.code);
        while let Some((_, op)) = code.ops.get(at) {
            self.found.is_reached[at] = true;
            for effect in &plan.effects[at] {
                match effect {
                    Effect::Set(to, classes) => state[*to] = *classes,
                    Effect::Map(to, from, table) => {
                        state[*to] = each(state[*from]).fold(0, |all, class| all | table[class])
                    }
                }
            }
            let mut targets = vec![at + 1];
            match op {
                Op::Do(action) | Op::Try { action, .. } => {
                    if !self.act(performs, action, &mut state) {
                        return;
                    }
                    let Op::Try { on, end, .. } = op else {
                        at += 1;
                        continue;
                    };
                    targets.extend([code.target(*on), code.target(*end)]);
                }
                Op::Branch { when, to, .. } => {
                    let after = [false, true].map(|holds| refined(&plan.tests[at], holds, state.clone()));
                    let (known, answers) = self.found.tests.entry(at).or_insert_with(|| (state.clone(), [false; 2]));
                    join(known, &state);
                    *answers = [answers[0] || after[0].is_some(), answers[1] || after[1].is_some()];
                    for (holds, state) in [false, true].into_iter().zip(after) {
                        state.into_iter().for_each(|state| {
                            self.pass(performs, if holds == *when { code.target(*to) } else { at + 1 }, state)
                        });
                    }
                    return;
                }
                Op::Perform { procedure, .. } => {
                    let is_lost = performs.contains(&(at as u32)) || performs.len() >= DEEPEST;
                    let inner = if is_lost { vec![UNKNOWN] } else { [performs, &[at as u32]].concat() };
                    return self.pass(&inner, code.starts[procedure.first.index()], state);
                }
                Op::ParagraphEnd(paragraph) => return self.end_paragraph(performs, at, *paragraph, state),
                Op::Jump(to) => targets = vec![code.target(*to)],
                Op::GoTo { target, from } => {
                    let altered = self.altered.iter().filter(|(paragraph, _)| paragraph == from).map(|(_, to)| to);
                    targets = target.iter().chain(altered).map(|to| code.starts[to.index()]).collect();
                }
                Op::GoToDepending { targets: all, .. } => targets.extend(all.iter().map(|to| code.starts[to.index()])),
                Op::CountDown { done: to, .. } | Op::PastTable { to, .. } | Op::SearchAll { missing: to, .. } => {
                    targets.push(code.target(*to));
                }
                Op::SetCount { .. } | Op::Mark(_) => {}
            }
            return targets.into_iter().for_each(|to| self.pass(performs, to, state.clone()));
        }
    }

    /// Says whether control can go on after it.
    fn act(&mut self, performs: &[u32], action: &Action, state: &mut State) -> bool {
        let plan = self.plan;
        match action {
            Action::StopRun | Action::Exit(Exit::Goback) => return false,
            Action::Exec(exec) if exec.system == System::Cics => {
                let is_checked = exec.operands.iter().any(|operand| matches!(&*operand.name, "RESP" | "NOHANDLE"));
                if &*exec.command == "HANDLE ABEND" {
                    labels(exec).for_each(|label| self.enter_anyhow(label));
                } else if !is_checked {
                    self.handlers
                        .clone()
                        .into_iter()
                        .for_each(|label| self.pass(performs, plan.code.starts[label.index()], state.clone()));
                }
                return &*exec.command != "ABEND"
                    && (is_checked || !matches!(&*exec.command, "RETURN" | "XCTL") || self.ignores_conditions());
            }
            Action::Sort(sort) => {
                for end in [&sort.input, &sort.output] {
                    if let SortEnd::Procedure(procedure) = end {
                        self.enter_anyhow(procedure.first);
                        state.clone_from(&plan.ever);
                    }
                }
            }
            Action::Open(_) | Action::Close(_) | Action::Record(_) if !plan.program.declaratives.is_empty() => {
                state.clone_from(&plan.ever)
            }
            Action::Call(_) if plan.program.is_recursive => state.clone_from(&plan.ever),
            _ => {}
        }
        true
    }

    fn ignores_conditions(&self) -> bool {
        self.plan
            .code
            .ops
            .iter()
            .any(|(_, op)| matches!(op, Op::Do(Action::Exec(exec)) if exec.command.starts_with("IGNORE")))
    }

    fn end_paragraph(&mut self, performs: &[u32], at: usize, paragraph: ParagraphId, state: State) {
        let code = self.plan.code;
        let ends_here = |op: &u32| matches!(code.ops.get(*op as usize), Some((_, Op::Perform { procedure, .. })) if procedure.last == paragraph);
        // IBM's program returns to the latest `PERFORM` that ends here, and GnuCOBOL's only if that is the latest of all.
        let open = performs
            .iter()
            .rposition(ends_here)
            .filter(|depth| self.plan.page.0 == Dialect::Ibm || depth + 1 == performs.len());
        if let Some(depth) = open {
            return self.pass(
                &[&performs[..depth], &performs[depth + 1..]].concat(),
                performs[depth] as usize + 1,
                state,
            );
        }
        if performs.first() == Some(&UNKNOWN) {
            (0..code.ops.len() as u32)
                .filter(ends_here)
                .for_each(|op| self.pass(&[UNKNOWN], op as usize + 1, state.clone()));
        }
        self.pass(performs, at + 1, state);
    }
}

/// The classes with which a test can have this answer.
fn refined(test: &Test, holds: bool, mut state: State) -> Option<State> {
    match test {
        Test::Unknown => Some(state),
        Test::Constant(answer) => Some(state).filter(|_| *answer == holds),
        Test::Is(variable, classes) => {
            state[*variable] &= classes[usize::from(holds)];
            Some(state).filter(|state| state[*variable] != 0)
        }
        Test::Between(first, second, table) => {
            let partners = |class: usize| table[class][usize::from(holds)] & state[*second];
            let (own, other) = each(state[*first])
                .filter(|class| partners(*class) != 0)
                .fold((0, 0), |(own, other), class| (own | 1 << class, other | partners(class)));
            (state[*first], state[*second]) = (own, other);
            Some(state).filter(|_| own != 0)
        }
        Test::Not(inner) => refined(inner, !holds, state),
        Test::All(parts) if holds => parts.iter().try_fold(state, |state, part| refined(part, true, state)),
        Test::All(parts) => {
            let (mut failed, mut rest): (Option<State>, _) = (None, Some(state));
            for part in parts {
                let Some(state) = rest else { break };
                match (&mut failed, refined(part, false, state.clone())) {
                    (Some(failed), Some(more)) => _ = join(failed, &more),
                    (None, more) => failed = more,
                    _ => {}
                }
                rest = refined(part, true, state);
            }
            failed
        }
    }
}
