//! Where a step is told: in the place of the line that leads to it, if that is the only one or the step is tiny.

use shallflow_artifacts::functions::{Lead, Line, LineKind};
use shallflow_model::Passage;
use shallflow_wording::steps;

use super::lines::{Place, Teller, step_of, visit, worded};
use super::recent::Recent;
use super::{Stated, refusals};

/// Deeper nesting is harder to follow than a reference to a step that is told apart.
const MAX_DEPTH: usize = 4;
/// Up to this many lines need no title over them.
const MAX_UNTITLED: usize = 3;
/// Bounds the stack on a long chain of steps that each go on with the next.
const MAX_CHAIN: usize = 100;
/// So few words are read again sooner than they are looked up.
const MAX_WORDS_REPEATED: usize = 10;

const WORDS_OF_A_SHOW: usize = 4;

fn size(lines: &[Line]) -> usize {
    let own = |line: &Line| if line.inner.is_empty() || line.kind == LineKind::Refusal { 1 } else { size(&line.inner) };
    lines.iter().map(own).sum()
}

/// Hands an opening line's rules to the first of the lines that stand for it. `Err` when there is none.
fn adopt(opening: Line, mut inner: Vec<Line>) -> Result<Vec<Line>, (Line, Vec<Line>)> {
    let is_bare = opening.rules.is_empty();
    match inner.first_mut() {
        Some(first) => {
            first.rules.splice(..0, opening.rules);
            first.reach.0.splice(..0, opening.reach.0);
            Ok(inner)
        }
        None if is_bare => Ok(inner),
        _ => Err((opening, inner)),
    }
}

impl Teller<'_> {
    /// How many of some words are left after a routine that only does a few things in a row.
    fn words_left(&self, routine: usize, words: usize) -> Option<usize> {
        let mut left = words.checked_sub(1)?;
        for passage in self.passages_of(routine) {
            left = match passage {
                Passage::Do { rule, actions } => {
                    let (rule, stated) = self.routines[routine].rules[*rule as usize];
                    (matches!(stated, Stated::Plainly(_) | Stated::Plumbing) && actions.len() <= left).then_some(())?;
                    left.checked_sub(
                        self.words.deeds(rule, actions.clone()).iter().map(|clause| clause.split(' ').count()).sum(),
                    )?
                }
                Passage::Run { step, .. } | Passage::Jump { step: Some(step), is_certain: true, .. } => {
                    self.words_left(self.routine_at(*step)?, left)?
                }
                Passage::Choice(cases) if self.only_shows(routine, cases) => left.checked_sub(WORDS_OF_A_SHOW)?,
                _ => return None,
            };
        }
        Some(left)
    }

    /// The lines of a routine, if they can stand here.
    fn in_place(&mut self, routine: usize, place: Place) -> Option<Vec<Line>> {
        // A refusal stands in a table, which has no room for more than a few actions.
        let fits = match self.passages_of(routine) {
            [Passage::Do { .. }] | [Passage::Do { .. }, Passage::Jump { .. }] => true,
            _ if place.is_in_refusal => false,
            few => {
                place.depth < MAX_DEPTH
                    || place.depth < 2 * MAX_DEPTH && few.len() <= MAX_UNTITLED && !self.leads_on(routine)
            }
        };
        let is_only_way = self.uses[routine] == 1 && !self.is_told[routine] && fits;
        let is_entry = self.routines[routine].outline.is_some_and(|outline| outline.is_entry);
        // A step that only leads to others has its meaning in its title.
        let does_its_own = self.passages_of(routine).iter().any(|passage| !matches!(passage, Passage::Run { .. }));
        let is_tiny = || !is_entry && does_its_own && self.words_left(routine, MAX_WORDS_REPEATED + 1).is_some();
        (self.chain < MAX_CHAIN && (is_only_way || is_tiny())).then_some(())?;
        self.is_told[routine] = true;
        self.chain += 1;
        self.recent = Recent::default();
        let lines = self.routine(Place { routine, tests: &[], holder: None, ..place });
        self.chain -= 1;
        Some(lines)
    }

    fn leads_on(&self, routine: usize) -> bool {
        let mut leads_on = false;
        visit(self.passages_of(routine), &mut |passage| {
            let next = step_of(passage).and_then(|step| self.routine_at(step));
            leads_on |= next.is_some_and(|next| self.uses[next] == 1);
        });
        leads_on
    }

    /// Whether a routine's lines name it, as "stop checking the amount" does.
    fn is_left_early(&self, routine: usize) -> bool {
        let mut is_left = false;
        visit(self.passages_of(routine), &mut |passage| is_left |= matches!(passage, Passage::Jump { .. }));
        is_left
    }

    /// `is_whole` when the step is all that a function does, which then has a title already.
    pub fn run(&mut self, rule: u32, step: u32, place: Place, is_whole: bool, lines: &mut Vec<Line>) {
        let Some(callee) = self.routine_at(step) else { return };
        let (mut opening, title) = (self.opening(place.routine, rule), &self.titles[callee].clone());
        let Some(inner) = self.in_place(callee, Place { depth: place.depth + usize::from(!is_whole), ..place }) else {
            opening.reach.0.push(Lead::Block(self.block_of(callee)));
            return lines.push(worded(opening, steps::carry_out(title)));
        };
        let needs_title = size(&inner) > MAX_UNTITLED && !is_whole || self.is_left_early(callee);
        match if needs_title { Err((opening, inner)) } else { adopt(opening, inner) } {
            Ok(mut inner) => lines.append(&mut inner),
            Err((opening, inner)) => {
                lines.push(Line { kind: LineKind::Step, inner, ..worded(opening, steps::title(title)) })
            }
        }
    }

    pub fn jump(
        &mut self,
        rule: Option<u32>,
        step: Option<u32>,
        is_certain: bool,
        place: Place,
        lines: &mut Vec<Line>,
    ) {
        let mut opening = match rule {
            Some(rule) => self.opening(place.routine, rule),
            None => Line::new(LineKind::Deed, "", Vec::new()),
        };
        let Some(next) = step.and_then(|step| self.routine_at(step)) else {
            return lines.push(worded(opening, steps::stop(&self.titles[place.routine])));
        };
        // What follows a jump must not seem to follow its target too.
        let ends = rule.is_none() && !self.is_left_early(place.routine) || self.never_ends(next);
        match (is_certain && ends)
            .then(|| self.in_place(next, place))
            .flatten()
            .map(|inner| adopt(opening.clone(), inner))
        {
            Some(Ok(mut inner)) => lines.append(&mut inner),
            Some(Err((opening, inner))) => {
                lines.push(Line {
                    kind: LineKind::Step,
                    inner,
                    ..worded(opening, steps::go_on_with(&self.titles[next], true))
                });
            }
            None => {
                opening.reach.0.push(Lead::Onwards(self.block_of(next)));
                let message =
                    refusals::opening_message(self, next).filter(|_| place.is_in_refusal).map(steps::with_message);
                lines.push(worded(
                    opening,
                    steps::go_on_with(&self.titles[next], is_certain) + &message.unwrap_or_default(),
                ));
            }
        }
    }

    /// Whether a routine goes on elsewhere or ends the program, and is not left in any other way.
    fn never_ends(&self, routine: usize) -> bool {
        let (passages, mut stops) = (self.passages_of(routine), false);
        visit(passages, &mut |passage| stops |= matches!(passage, Passage::Jump { step: None, .. }));
        let ends = match passages.last() {
            Some(Passage::Jump { is_certain, .. }) => *is_certain,
            Some(Passage::Do { rule, actions }) => self.routines[routine].rules[*rule as usize].0.actions
                [..actions.end]
                .last()
                .is_some_and(refusals::ends_program),
            _ => false,
        };
        ends && !stops
    }
}
