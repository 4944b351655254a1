//! A program's outlines as lines.

use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_analysis::keeps_values;
use shallflow_artifacts::functions::{Lead, Line, LineKind, Reach};
use shallflow_artifacts::validation::Requirement;
use shallflow_model::{Action, Cond, Field, Literal, Passage, Repeat, Storage, StorageSet, Text, Verb};
use shallflow_wording::{brief, constraints, steps};

use super::recent::Recent;
use super::{Routine, Stated, reach, refusals, tidying};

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
    /// The ids of the fields that it reads before it sets them.
    pub given: FxHashSet<u32>,
    /// What it passes to other programs.
    pub arguments: Vec<Storage>,
    /// The working flag, and its value, that most of its messages go with.
    pub refusal_flag: Option<(u32, &'a Literal)>,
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
    /// The test of the case that holds nothing but the decision at hand.
    pub holder: Option<&'p Cond>,
    pub is_in_loop: bool,
    pub is_in_refusal: bool,
}

impl Place<'_> {
    pub fn start_of(routine: usize) -> Self {
        Self { routine, depth: 0, tests: &[], holder: None, is_in_loop: false, is_in_refusal: false }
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

fn is_show(action: &Action) -> bool {
    matches!(action, Action::Transfer(transfer) if transfer.verb == Verb::Show)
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
        let passed = actions.clone().flat_map(|action| match action {
            Action::Call { arguments, returns: true, .. } => &arguments[..],
            _ => &[],
        });
        let mut arguments = Vec::from_iter(passed.filter_map(|argument| Some(argument.field()?.storage)));
        shallflow_model::tidy(&mut arguments);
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
        let mut teller = Self {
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
            given: reach::read_first(rules.clone()),
            arguments,
            refusal_flag: None,
            words: brief::Context::new(rules.clone(), &tests),
            is_routine,
            recent: Recent::default(),
            selected_by: None,
        };
        let told = teller.told_tests();
        teller.words.flags.find_idle(told.into_iter());
        teller.refusal_flag = refusals::usual_flag(&teller, rules);
        teller
    }

    fn told_tests(&self) -> Vec<&'a Cond> {
        let mut tests = Vec::new();
        for (index, routine) in self.routines.iter().enumerate() {
            visit(self.passages_of(index), &mut |passage| match passage {
                Passage::Choice(cases) if !self.only_shows(index, cases) => {
                    tests.extend(cases.iter().map(|(test, _)| test))
                }
                Passage::Loop(repeat, _) => tests.extend(Repeat::end(repeat)),
                _ => {}
            });
            // A refusal stands under its rule's condition, and a rule that no outline holds under all of its own.
            let rules =
                routine.rules.iter().filter(|(rule, _)| rule.plumbing.is_none() && !rule.actions.iter().all(is_show));
            tests.extend(rules.flat_map(|(rule, _)| rule.given.iter().chain([&rule.when])));
        }
        tests
    }

    /// Whether a decision only picks the manner in which one screen is shown.
    pub fn only_shows(&self, routine: usize, cases: &[(Cond, Vec<Passage>)]) -> bool {
        let shown = |(_, body): &(Cond, Vec<Passage>)| {
            let [Passage::Do { rule, actions }] = &body[..] else { return None };
            let [only] = self.actions_of(routine, *rule, actions) else { return None };
            is_show(only).then_some(only)
        };
        let first = cases.first().and_then(shown);
        first.is_some()
            && cases.iter().all(|case| shown(case) == first)
            && (cases.last().is_some_and(|(test, _)| test.is_always())
                || self.words.flags.are_all_asked(cases.iter().map(|(test, _)| test)))
    }

    pub fn routine_at(&self, step: u32) -> Option<usize> {
        self.by_step.get(&step).copied()
    }

    /// Some actions of one of a routine's rules.
    pub fn actions_of(&self, routine: usize, rule: u32, actions: &std::ops::Range<usize>) -> &'a [Action] {
        &self.routines[routine].rules[rule as usize].0.actions[actions.clone()]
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
        let lasts =
            keeps_values(self.routines.iter().flat_map(|routine| &routine.rules).flat_map(|(rule, _)| &rule.actions));
        let mut seen = FxHashSet::default();
        let starts = rules.flat_map(|(rule, _)| &rule.sequence.starts).filter(|start| seen.insert(*start));
        Some(Line::new(LineKind::Deed, self.words.starts(&Vec::from_iter(starts), lasts)?, Vec::new()))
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
                Passage::Do { rule, actions } => {
                    let unsaid = usize::from(rest.is_empty() && self.is_plain_end(place, *rule, actions));
                    self.deed(place, *rule, actions.start..actions.end - unsaid, &mut lines);
                }
                Passage::Run { rule, step } => {
                    let is_whole = passages.len() == 1 && place.depth == 0 && self.selected_by.is_some();
                    self.run(*rule, *step, place, is_whole, &mut lines);
                }
                Passage::Choice(cases) if self.only_shows(place.routine, cases) => {
                    let mut shows = Vec::from_iter(cases.iter().flat_map(|(_, body)| self.lines(body, place)));
                    shows.dedup_by(|same, first| {
                        first.rules.append(&mut same.rules);
                        first.reach.0.append(&mut same.reach.0);
                        true
                    });
                    lines.append(&mut shows);
                }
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
                // A step that is told in its place ends in what its own last line used.
                let is_in_place = matches!(passage, Passage::Run { .. })
                    && lines.last().is_some_and(|last| last.kind == LineKind::Deed && last.reach.block().is_none());
                let used = self.recent.used.filter(|_| is_in_place);
                self.recent = Recent::default();
                self.recent.used = used;
            }
        }
        if place.is_in_refusal { lines } else { tidying::tidied(lines) }
    }

    /// That a program ends after its last step goes without saying, unless a rule says no more than that.
    fn is_plain_end(&self, place: Place, rule: u32, actions: &std::ops::Range<usize>) -> bool {
        let Routine { outline, rules, .. } = &self.routines[place.routine];
        let (rule, stated) = rules[rule as usize];
        let has_line = actions.len() > 1 || !matches!(stated, Stated::Plainly(number) if !self.cited.contains(&number));
        let is_main = outline.is_some_and(|outline| outline.is_entry) && self.uses[place.routine] == 1;
        is_main
            && place.depth == 0
            && self.selected_by.is_none()
            && has_line
            && rule.actions[actions.clone()].last() == Some(&Action::End)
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
        let clauses = match stated {
            Stated::Doubted => vec![steps::DOUBTED.to_owned()],
            // A table of refusals says once what most of them do, so there each clause stays apart.
            _ if place.is_in_refusal => self.words.deeds(rule, actions.clone()),
            _ => self.words.lines(rule, actions.clone()),
        };
        let is_bare = clauses.is_empty();
        // A rule's number waits for a part of it that has words.
        let mut first =
            if is_bare { Line::new(LineKind::Deed, "", Vec::new()) } else { self.opening(place.routine, index) };
        let mut clauses = clauses.into_iter();
        first.reach.0.extend(self.leads(&rule.actions[actions]));
        lines.extend(clauses.next().map(|clause| worded(first, clause)));
        lines.extend(clauses.map(|clause| Line::new(LineKind::Deed, clause, Vec::new())));
    }
}

pub fn worded(opening: Line, words: String) -> Line {
    Line { text: words.into(), ..opening }
}
