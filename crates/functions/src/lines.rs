//! A program's outlines as lines.

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_artifacts::functions::{Lead, Line, LineKind, Reach};
use shallflow_artifacts::validation::Requirement;
use shallflow_model::{Action, Cond, Field, Passage, StorageSet, Text, Verb};
use shallflow_wording::{brief, constraints, steps};

use super::recent::Recent;
use super::{Routine, Stated, tidying};

/// What a block is made from.
pub enum Wanted<'a> {
    Routine(usize),
    /// The test and the body of one case of a routine.
    Choice(usize, &'a Cond, &'a [Passage]),
}

pub struct Teller<'a> {
    pub routines: &'a [Routine<'a>],
    requirements: &'a [Requirement],
    by_step: FxHashMap<u32, usize>,
    /// No two are alike, unless their names in the source are.
    pub titles: Vec<Text>,
    /// For each routine, how many passages lead to it.
    pub uses: Vec<u32>,
    /// The blocks that lines have named. The first has the number `first_block`.
    pub wanted: Vec<Wanted<'a>>,
    first_block: u32,
    blocks: FxHashMap<usize, u32>,
    pub is_told: Vec<bool>,
    pub cited: FxHashSet<u32>,
    /// The screens that the program receives, in words.
    pub screens: FxHashSet<&'a Text>,
    /// Whether a dispatch may still be found.
    pub seeks_dispatch: bool,
    /// How many steps are being told one inside another.
    pub chain: usize,
    /// It has no input but its parameters.
    pub is_routine: bool,
    /// All that the program assigns to.
    pub assigned: StorageSet,
    pub words: brief::Context,
    pub recent: Recent<'a>,
    /// The test that selects the block at hand, which its refusals need not repeat.
    pub selected_by: Option<&'a Cond>,
}

/// Where some passages stand.
#[derive(Clone, Copy)]
pub struct Place<'p> {
    pub routine: usize,
    pub depth: usize,
    /// The tests of the cases around them, within their routine.
    pub tests: &'p [&'p Cond],
    pub is_in_loop: bool,
    pub is_in_refusal: bool,
}

impl Place<'_> {
    pub fn start_of(routine: usize) -> Self {
        Self { routine, depth: 0, tests: &[], is_in_loop: false, is_in_refusal: false }
    }
}

/// Calls `each` on every passage, however deep.
pub fn visit<'a>(passages: &'a [Passage], each: &mut impl FnMut(&'a Passage)) {
    for passage in passages {
        each(passage);
        match passage {
            Passage::Choice(cases) => cases.iter().for_each(|(_, body)| visit(body, each)),
            Passage::Loop(_, body) => visit(body, each),
            _ => {}
        }
    }
}

pub fn step_of(passage: &Passage) -> Option<u32> {
    match passage {
        Passage::Run { step, .. } => Some(*step),
        Passage::Jump { step, .. } => *step,
        _ => None,
    }
}

impl<'a> Teller<'a> {
    pub fn new(routines: &'a [Routine<'a>], requirements: &'a [Requirement], first_block: u32) -> Self {
        let outlined = routines.iter().enumerate().filter_map(|(index, routine)| Some((index, routine.outline?)));
        let by_step: FxHashMap<u32, usize> = outlined.clone().map(|(index, outline)| (outline.step, index)).collect();
        let (mut uses, mut tests) = (vec![0; routines.len()], Vec::new());
        for (index, outline) in outlined {
            uses[index] += u32::from(outline.is_entry);
            visit(&outline.passages, &mut |passage| {
                step_of(passage).and_then(|step| by_step.get(&step)).into_iter().for_each(|used| uses[*used] += 1);
                if let Passage::Choice(cases) = passage {
                    tests.extend(cases.iter().map(|(test, _)| test));
                }
            });
        }
        let rules = routines.iter().flat_map(|routine| &routine.rules).map(|(rule, _)| *rule);
        let actions = rules.clone().flat_map(|rule| &rule.actions);
        let assigned = actions.clone().filter_map(|action| Some(action.target()?.field()?.storage)).collect();
        let is_input = |action: &Action| matches!(action, Action::Transfer(_) | Action::Call { .. });
        let is_routine = routines.iter().any(|routine| routine.outline.is_some()) && !actions.clone().any(is_input);
        let screens = actions.filter_map(|action| match action {
            Action::Transfer(transfer) if transfer.verb == Verb::Receive => Some(&transfer.resource.words),
            _ => None,
        });
        let mut namesakes = FxHashMap::<&Text, u32>::default();
        routines
            .iter()
            .filter(|routine| routine.outline.is_some())
            .for_each(|routine| *namesakes.entry(routine.title).or_default() += 1);
        let title = |Routine { title, symbol, .. }: &Routine| match namesakes.get(title) {
            Some(2..) => format!("{title} ({symbol})").into(),
            _ => (*title).clone(),
        };
        Self {
            titles: routines.iter().map(title).collect(),
            routines,
            requirements,
            by_step,
            uses,
            wanted: Vec::new(),
            first_block,
            blocks: FxHashMap::default(),
            is_told: vec![false; routines.len()],
            cited: FxHashSet::default(),
            screens: screens.collect(),
            seeks_dispatch: false,
            chain: 0,
            assigned,
            words: brief::Context::new(rules, tests.into_iter()),
            is_routine,
            recent: Recent::default(),
            selected_by: None,
        }
    }

    pub fn routine_at(&self, step: u32) -> Option<usize> {
        self.by_step.get(&step).copied()
    }

    pub fn passages_of(&self, routine: usize) -> &'a [Passage] {
        self.routines[routine].outline.map_or(&[], |outline| &outline.passages)
    }

    pub fn want(&mut self, wanted: Wanted<'a>) -> u32 {
        self.wanted.push(wanted);
        self.first_block + self.wanted.len() as u32 - 1
    }

    pub fn block_of(&mut self, routine: usize) -> u32 {
        self.is_told[routine] = true;
        match self.blocks.get(&routine) {
            Some(block) => *block,
            None => {
                let block = self.want(Wanted::Routine(routine));
                *self.blocks.entry(routine).or_insert(block)
            }
        }
    }

    /// All the lines of the routine at a place.
    pub fn routine(&mut self, place: Place) -> Vec<Line> {
        let mut lines = self.lines(self.passages_of(place.routine), place);
        // Screen fields are often taken in by plumbing, which has no line.
        if let Some(first) = lines.first_mut() {
            let plumbing = self.routines[place.routine].rules.iter().filter(|(_, stated)| *stated == Stated::Plumbing);
            let values = plumbing.flat_map(|(rule, _)| &rule.actions).flat_map(Action::operands);
            values.for_each(|value| value.visit(&mut |part| first.reach.0.extend(self.taken(part))));
        }
        lines
    }

    /// Says which first values the rules that are told as steps rest on.
    pub fn starts(&self) -> Option<Line> {
        let rules = self.routines.iter().filter(|routine| routine.outline.is_some()).flat_map(|routine| &routine.rules);
        let mut seen = FxHashSet::default();
        let starts = rules.flat_map(|(rule, _)| &rule.sequence.starts).filter(|start| seen.insert(*start));
        Some(Line::new(LineKind::Deed, self.words.starts(&Vec::from_iter(starts))?, Vec::new()))
    }

    pub fn lines(&mut self, passages: &'a [Passage], place: Place) -> Vec<Line> {
        let mut lines = Vec::new();
        let mut rest = passages;
        while let [passage, later @ ..] = rest {
            let copies = Vec::from_iter(rest.iter().map_while(|passage| self.copy_from_screen(place.routine, passage)));
            if let Some(words) = self.words.taking_in(&copies) {
                lines.push(Line::new(LineKind::Deed, words, Vec::new()));
                (self.recent, rest) = (Recent::default(), &rest[copies.len()..]);
                continue;
            }
            rest = later;
            match passage {
                Passage::Do { rule, actions } => self.deed(place, *rule, actions.clone(), &mut lines),
                Passage::Run { rule, step } => self.run(*rule, *step, place, &mut lines),
                Passage::Jump { rule, step, is_certain } => self.jump(*rule, *step, *is_certain, place, &mut lines),
                Passage::Choice(cases) => lines.push(tidying::without_needless_test(self.choice(cases, place))),
                Passage::Loop(repeat, body) => {
                    self.recent = Recent::default();
                    let inner = self.lines(body, Place { depth: place.depth + 1, is_in_loop: true, ..place });
                    let mut line = Line::new(LineKind::Loop, self.words.repetition(repeat), inner);
                    tidying::take_in_reading(&mut line, repeat);
                    lines.push(line);
                }
            }
            if !matches!(passage, Passage::Do { .. }) {
                self.recent = Recent::default();
            }
        }
        if place.is_in_refusal { lines } else { tidying::tidied(lines) }
    }

    /// The target of a passage of plumbing that only copies a field of the screen.
    fn copy_from_screen(&self, routine: usize, passage: &Passage) -> Option<&'a Field> {
        let Passage::Do { rule, actions } = passage else { return None };
        let (rule, stated) = self.routines[routine].rules[*rule as usize];
        let [Action::Set { target, value }] = &rule.actions[actions.clone()] else { return None };
        let is_on_screen = self.screens.contains(&value.unstored().field()?.record);
        target.field().filter(|_| stated == Stated::Plumbing && is_on_screen).map(|field| &**field)
    }

    /// An empty line for a passage of a rule. The first such line bears the rule's number.
    pub fn opening(&mut self, routine: usize, rule: u32) -> Line {
        let (mut line, (_, stated)) =
            (Line::new(LineKind::Deed, "", Vec::new()), self.routines[routine].rules[rule as usize]);
        match stated {
            Stated::Plainly(number) if self.cited.insert(number) => line.rules = vec![number],
            Stated::Plainly(number) => line.reach.0.push(Lead::Again(number)),
            _ => {}
        }
        line
    }

    /// A requirement's own sentence.
    pub fn statement(&mut self, routine: usize, rule: u32) -> Line {
        let (rule, stated) = self.routines[routine].rules[rule as usize];
        let number = if let Stated::Plainly(number) = stated { Some(number) } else { None };
        let text = number.map(|number| self.requirements[number as usize].statement.clone()).unwrap_or_default();
        self.cited.extend(number);
        self.recent = Recent::default();
        let mut reach = Reach(self.leads(&rule.actions));
        reach.0.extend(constraints::cell(rule).map(|(constraint, words)| Lead::Constraint(constraint, words.into())));
        Line { rules: Vec::from_iter(number), reach, ..Line::new(LineKind::Statement, text, Vec::new()) }
    }

    fn deed(&mut self, place: Place, index: u32, actions: std::ops::Range<usize>, lines: &mut Vec<Line>) {
        let (rule, stated) = self.routines[place.routine].rules[index as usize];
        let mut first = self.opening(place.routine, index);
        let clauses = match stated {
            Stated::Doubted => vec![steps::DOUBTED.to_owned()],
            // A table of refusals says once what most of them do, so there each clause stays apart.
            _ if place.is_in_refusal => self.words.deeds(rule, actions.clone()),
            _ => self.words.lines(rule, actions.clone()),
        };
        let mut clauses = clauses.into_iter();
        first.reach.0.extend(self.leads(&rule.actions[actions]));
        lines.push(worded(first, clauses.next().unwrap_or_default()));
        lines.extend(clauses.map(|clause| Line::new(LineKind::Deed, clause, Vec::new())));
    }
}

pub fn worded(opening: Line, words: String) -> Line {
    Line { text: words.into(), ..opening }
}
