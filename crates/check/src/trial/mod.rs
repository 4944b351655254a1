//! One run of one paragraph, with every rule of it watched.
//!
//! Values are changed from outside only where rules must hold whatever they are: at the start of the paragraph, and in
//! what a statement has just written, unless rules rest on the value that it gives.

mod actions;
mod conditions;
mod deeds;
mod loops;
mod outcomes;

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use shallflow_analysis::StorageSet;
use shallflow_exact::{Action, Procedure, SortEnd, StatementId};
use shallflow_interpret::{Moment, Probe};
use shallflow_model::Repeat;

use crate::inputs::Input;
use crate::paragraph::{Paragraph, Time};
use crate::program::Program;
use crate::steer::{Steer, Wish};
use crate::tally::Tally;
use crate::tree::State;
use crate::world::Script;

/// A run gets so many moments, and so many more for each statement of its paragraph.
const MOMENTS: (u32, u32) = (1500, 20);

pub struct Goal<'g> {
    pub rule: usize,
    pub wishes: Vec<Wish>,
    /// The statements that are run.
    pub window: Range<StatementId>,
    /// Those that they name.
    pub inputs: Rc<[&'g Input<'g>]>,
    pub seed: u64,
    /// Every step that is performed is run, and not only those that rules look into.
    pub follows_steps: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    /// Control left the paragraph, or a pass of a loop, in a way that rules must account for.
    Whole,
    /// Rules say nothing of what would have followed.
    Cut,
}

/// Why values may have changed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    Input,
    /// One that is passed over.
    Step,
    Assignment,
}

pub struct Trial<'t, 'p, 'w> {
    program: &'t Program<'t>,
    paragraph: &'t Paragraph<'t>,
    script: &'t Script,
    probe: &'t mut Probe<'p, 'w>,
    tally: &'t mut Tally,
    /// `None` for a run on the program's own values.
    goal: Option<&'t Goal<'t>>,
    window: Range<StatementId>,
    random: fastrand::Rng,
    is_explaining: bool,
    time: u32,
    /// The paragraph's own statement that runs, and the one that does so inside it, in a step that it performs.
    own: StatementId,
    current: StatementId,
    depth: u32,
    seen: Vec<Option<conditions::Seen>>,
    /// While it explains: by a test, the values on which it was last made.
    seen_values: FxHashMap<usize, Vec<String>>,
    watches: Vec<conditions::Watch>,
    pending: Vec<actions::Pending<'t>>,
    outcomes: outcomes::Outcomes<'t>,
    loops: loops::Loops,
}

impl<'t, 'p, 'w> Trial<'t, 'p, 'w> {
    pub fn new(
        program: &'t Program<'t>,
        script: &'t Script,
        probe: &'t mut Probe<'p, 'w>,
        paragraph: &'t Paragraph<'t>,
        tally: &'t mut Tally,
        goal: Option<&'t Goal<'t>>,
    ) -> Self {
        let window = goal.map_or(&paragraph.statements, |goal| &goal.window);
        Self {
            program,
            paragraph,
            script,
            probe,
            tally,
            goal,
            window: window.clone(),
            random: fastrand::Rng::with_seed(goal.map_or(0, |goal| goal.seed)),
            is_explaining: false,
            time: 0,
            own: window.start,
            current: window.start,
            depth: 0,
            seen: vec![None; paragraph.tests.len()],
            seen_values: FxHashMap::default(),
            watches: vec![conditions::Watch::new(None); paragraph.rules.len()],
            pending: Vec::new(),
            outcomes: outcomes::Outcomes::new(program),
            loops: loops::Loops::default(),
        }
    }

    /// A contradiction then names the values that show it.
    #[must_use]
    pub fn explaining(self) -> Self {
        Self { is_explaining: true, ..self }
    }

    #[inline]
    fn state(&mut self) -> State<'_, 't> {
        State { layout: &self.program.layout, memory: self.probe.memory(), entry: None }
    }

    /// A run that starts inside a paragraph says nothing of a rule that rests on what comes before.
    fn is_watched(&self, rule: usize) -> bool {
        let is_whole = self.window.start == self.paragraph.statements.start;
        is_whole
            || self.window.contains(&self.paragraph.rules[rule].window.start) && !self.tally.rules[rule].needs_whole_run
    }

    pub fn run(mut self) {
        for (rule, stated) in self.paragraph.rules.iter().enumerate() {
            if self.window.contains(&stated.start) && stated.loops.is_empty() && self.is_watched(rule) {
                self.watches[rule].since = Some(0);
            }
        }
        self.probe.restart(self.own);
        self.steer(None, Cause::Input);
        let limit = MOMENTS.0.saturating_add(MOMENTS.1.saturating_mul(self.paragraph.statements.len() as u32));
        let ending = loop {
            self.time += 1;
            let moment = self.probe.advance();
            if self.depth == 0 && !self.pending.is_empty() {
                self.resolve(Some(&moment));
            }
            if let Some(ending) = self.see(moment).or((self.time > limit).then_some(Ending::Cut)) {
                break ending;
            }
        };
        (0..self.watches.len()).for_each(|rule| self.close(rule, ending));
    }

    fn see(&mut self, moment: Moment) -> Option<Ending> {
        let is_own = self.depth == 0;
        match moment {
            Moment::Starts(statement) => return self.start(statement),
            Moment::Acted => return self.acted(),
            Moment::Performs(procedure) => return self.perform(procedure),
            Moment::Back => self.come_back(),
            Moment::LoopTest { statement, level, ends } if is_own => self.test_loop(statement, level, ends),
            Moment::Turn(statement) => return self.turn(statement),
            Moment::TurnEnds(statement) if is_own => self.end_turn(statement),
            Moment::Jumped(_) | Moment::ParagraphEnded if is_own => return Some(Ending::Whole),
            Moment::Ended => return Some(self.halted()),
            Moment::Stopped(stop) => {
                self.goal.into_iter().for_each(|goal| self.tally.rules[goal.rule].stop = Some(stop.clone()));
                return Some(Ending::Cut);
            }
            _ => {}
        }
        None
    }

    /// What follows a technical fault that ends the program is not said to depend on its absence.
    fn halted(&self) -> Ending {
        let is_excused = self.depth > 0 || self.program.derivation.provenance.excused.contains(&self.own);
        if is_excused { Ending::Cut } else { Ending::Whole }
    }

    fn start(&mut self, statement: StatementId) -> Option<Ending> {
        let is_own = self.paragraph.statements.contains(&statement);
        match (self.depth, is_own) {
            (0, false) => return Some(Ending::Whole),
            (0, true) if statement >= self.window.end => {
                self.own = statement;
                return Some(Ending::Cut);
            }
            (0, true) => self.own = statement,
            (_, true) => return Some(Ending::Cut),
            _ => {}
        }
        self.current = statement;
        self.outcomes.is_acting = true;
        self.observe(statement, Time::Start);
        let action = self.program.action(statement)?;
        if let Action::Perform(_) = action {
            self.outcomes.is_acting = false;
            self.loops.start(statement);
            return None;
        }
        if is_own {
            self.arrive();
        }
        match action {
            Action::Sort(sort)
                if [&sort.input, &sort.output].iter().any(|end| matches!(end, SortEnd::Procedure(_))) =>
            {
                self.resolve(None);
                return Some(Ending::Cut);
            }
            Action::Unsupported { blocks, transfer: Some(transfer), gist: None, .. }
                if blocks.is_empty() && transfer.procedures.is_empty() =>
            {
                self.pass_over()
            }
            Action::Sort(_) => self.pass_over(),
            // Every area has storage of its own here, which a new address would take away.
            Action::SetAddress { .. } | Action::Allocate { .. } | Action::Free(_) => self.pass_over(),
            Action::If { .. } | Action::Evaluate(_) | Action::Search(_) => self.outcomes.is_acting = false,
            _ => self.prepare(action),
        }
        None
    }

    fn pass_over(&mut self) {
        self.probe.pass_over();
        self.outcomes.is_acting = false;
        if self.depth == 0 {
            self.resolve(None);
        }
        self.program.writes(self.current).into_iter().for_each(|writes| self.steer(Some(writes), Cause::Input));
    }

    fn acted(&mut self) -> Option<Ending> {
        // A loop's counter is set by no statement of its own.
        let action = self.program.action(self.current).filter(|_| std::mem::take(&mut self.outcomes.is_acting))?;
        if deeds::ends_program(action, self.script) {
            return Some(self.halted());
        }
        if outcomes::is_outside(action) {
            self.answer(action);
            self.observe(self.current, Time::Acted);
            self.program.writes(self.current).into_iter().for_each(|writes| self.steer(Some(writes), Cause::Input));
        } else if self.depth == 0 {
            self.program
                .assigns(self.current)
                .into_iter()
                .for_each(|assigned| self.steer(Some(assigned), Cause::Assignment));
        }
        None
    }

    fn perform(&mut self, procedure: Procedure) -> Option<Ending> {
        let statement = self.loops.performing(self.current);
        let Some(callee) = self.program.callee(statement) else { return Some(Ending::Cut) };
        if self.depth == 0 {
            self.own = statement;
            self.arrive();
            if !callee.is_told_in_place {
                self.resolve(Some(&Moment::Performs(procedure)));
            }
        }
        self.depth += 1;
        self.loops.enter(statement);
        if callee.is_seen_into || self.goal.is_none_or(|goal| goal.follows_steps) {
            return None;
        } else if !callee.returns {
            return Some(Ending::Cut);
        }
        self.probe.pass_over();
        self.steer(Some(&callee.writes), Cause::Step);
        None
    }

    fn come_back(&mut self) {
        self.depth = self.depth.saturating_sub(1);
        self.current = self.loops.leave().unwrap_or(self.own);
        self.outcomes.is_acting = false;
        if self.depth == 0 {
            self.resolve(Some(&Moment::Back));
        }
    }

    /// Gives new values to what may have changed, or at the start to everything.
    fn steer(&mut self, changed: Option<&'t StorageSet>, cause: Cause) {
        let Some(goal) = self.goal else { return };
        let (paragraph, own) = (self.paragraph, self.own);
        if cause == Cause::Input {
            self.steering(changed).seed(&goal.inputs);
        }
        if changed.is_none() || cause == Cause::Step {
            self.answer_unseen(changed);
        }
        let is_touched = |wish: &Wish| {
            changed.is_none_or(|changed| paragraph.tests[wish.test].reads.iter().any(|read| changed.overlaps(*read)))
        };
        let Some(first) = goal.wishes.iter().position(is_touched) else { return };
        let mut wishes = goal.wishes[first..].to_vec();
        wishes.retain(is_touched);
        let mut steer = self.steering(changed);
        for level in paragraph.rules[goal.rule].loops.iter().filter(|_| changed.is_none()) {
            if let Repeat::Counting { counter, from, .. } = paragraph.loops[*level].repeat {
                steer.start_count(counter, from);
            }
        }
        // The test that comes next has the last word.
        let distance = |wish: &Wish| {
            Some(paragraph.tests[wish.test].site)
                .filter(|site| paragraph.statements.contains(site))
                .map_or(0, |site| site.wrapping_sub(own))
        };
        wishes.sort_by_key(|wish| (wish.edge.is_some(), std::cmp::Reverse(distance(wish))));
        for wish in wishes.iter().chain(wishes.iter().filter(|_| wishes.len() > 1)) {
            steer.ahead = own..paragraph.tests[wish.test].site;
            steer.wish(*wish);
        }
        if cause != Cause::Assignment {
            self.note_other_codes();
        }
    }

    fn steering(&mut self, allowed: Option<&'t StorageSet>) -> Steer<'_, 't> {
        let state = State { layout: &self.program.layout, memory: self.probe.memory(), entry: None };
        Steer {
            state,
            program: self.program,
            paragraph: self.paragraph,
            random: &mut self.random,
            allowed,
            ahead: 0..0,
        }
    }

    fn contradict(&mut self, rule: usize, values: &[String], fault: &str) {
        let with = if values.is_empty() { String::new() } else { format!("with {}, ", values.join(", ")) };
        self.tally.contradicted.extend(self.tally.rules[rule].contradiction.is_none().then_some(rule));
        self.tally.rules[rule].contradiction.get_or_insert_with(|| with + fault);
    }
}
