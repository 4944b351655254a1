//! Chooses how input, output and calls turn out, and remembers it for the rules that speak of it.

use std::borrow::Cow;

use shallflow_analysis::StorageSet;
use shallflow_exact::Action;
use shallflow_model::{Named, Outcome};

use super::Trial;
use crate::paragraph::{Test, outcome_of};
use crate::program::Program;
use crate::status::{Code, OUTCOMES, can_end_in, fields_of};
use crate::tree::{Kind, Known, Unknown};

/// What the world last left in a status field.
#[derive(Clone)]
struct Left<'t> {
    /// `None` for a statement that the run has not seen: one before the paragraph, or in a step that is passed over.
    subject: Option<&'t Named>,
    /// `None` for a code that has no meaning of its own.
    outcome: Option<Outcome>,
    bytes: Cow<'t, [u8]>,
}

pub struct Outcomes<'t> {
    /// A statement has started, and has not yet acted.
    pub is_acting: bool,
    chosen: Choice<'t>,
    /// For each status field.
    left: Vec<Option<Left<'t>>>,
    latest: Vec<(&'t Named, Outcome)>,
}

/// An outcome, and the numbers that the test which it is meant for names.
type Choice<'t> = (Outcome, &'t [i128]);

impl Outcomes<'_> {
    pub fn new(program: &Program) -> Self {
        Self {
            is_acting: false,
            chosen: (Outcome::Success, &[]),
            left: vec![None; program.statuses.len()],
            latest: Vec::new(),
        }
    }
}

pub fn is_outside(action: &Action) -> bool {
    matches!(
        action,
        Action::Record(_)
            | Action::Open(_)
            | Action::Close(_)
            | Action::Exec(_)
            | Action::Call(_)
            | Action::Accept { .. }
    )
}

impl<'t> Trial<'t, '_, '_> {
    /// The outcome that the next tests of it are wished to find.
    fn choose(
        &mut self,
        is_about: impl Fn(&Test, &Named) -> bool,
        is_possible: impl Fn(Outcome) -> bool,
    ) -> Choice<'t> {
        let (paragraph, own) = (self.paragraph, self.own);
        let Some(goal) = self.goal else { return (Outcome::Success, &[]) };
        let mut wished: Vec<(&Test, Outcome, bool)> = Vec::new();
        for wish in &goal.wishes {
            let test = &paragraph.tests[wish.test];
            let is_ahead = test.site >= own || !paragraph.statements.contains(&test.site);
            let about = outcome_of(test.condition).filter(|(subject, ..)| is_ahead && is_about(test, subject));
            wished.extend(about.map(|(_, outcome, holds)| (test, outcome, holds == wish.holds)));
        }
        wished.sort_by_key(|(test, ..)| test.site.wrapping_sub(self.current));
        let (mut left, mut numbers) = (OUTCOMES.map(|one| is_possible(one).then_some(one)), &[][..]);
        for (test, outcome, holds) in wished {
            let wanted = left.map(|one| one.filter(|one| (*one == outcome) == holds));
            if wanted.iter().all(Option::is_none) {
                break;
            }
            left = wanted;
            numbers = if holds { &test.mentions.numbers } else { numbers };
        }
        let fails = left.contains(&Some(Outcome::Failure)) && self.random.u8(..8) == 0;
        let first = left.into_iter().flatten().next().expect("every statement can end in some way");
        (if fails { Outcome::Failure } else { first }, numbers)
    }

    /// Tells the world how a statement that is about to act shall turn out.
    pub(super) fn prepare(&mut self, action: &'t Action) {
        if is_outside(action) {
            let (subject, unit) = (self.program.subject(self.current), self.program.layout.unit);
            let (outcome, numbers) =
                self.choose(|_, about| Some(about) == subject, |one| can_end_in(one, action, unit));
            self.outcomes.chosen = (outcome, numbers);
            self.script.file_status.set(Code::FileStatus.values(outcome)[0].parse().unwrap_or(0));
            let is_refused = matches!(action, Action::Call(call) if call.exception.on.is_some());
            self.script.refuses_call.set(is_refused && outcome == Outcome::Failure);
        }
    }

    pub(super) fn answer(&mut self, action: &'t Action) {
        let (program, chosen) = (self.program, self.outcomes.chosen);
        let subject = program.subject(self.current);
        for status in fields_of(action, program.layout.unit).into_iter().filter_map(|(item, _)| program.status(item)) {
            // A statement on several files is known by the last.
            let is_several = matches!(action, Action::Open(files) if files.len() > 1)
                || matches!(action, Action::Close(files) if files.len() > 1);
            self.leave(status, subject.filter(|_| !is_several), chosen);
        }
        if let Some(subject) = subject {
            self.outcomes.latest.retain(|(known, _)| *known != subject);
            self.outcomes.latest.push((subject, chosen.0));
        }
    }

    /// Leaves an outcome in each status field that code which is not run may have set.
    pub(super) fn answer_unseen(&mut self, changed: Option<&StorageSet>) {
        let statuses = self.program.statuses.iter().enumerate();
        for (index, status) in
            statuses.filter(|(_, status)| changed.is_none_or(|changed| changed.contains(status.storage)))
        {
            let earlier = self.outcomes.left[index].take().and_then(|left| left.subject);
            self.outcomes.latest.retain(|(known, _)| Some(*known) != earlier);
            let chosen = self.choose(|test, _| test.mentions.items.contains(&status.item), |_| true);
            self.leave(index, None, chosen);
        }
    }

    fn leave(&mut self, index: usize, subject: Option<&'t Named>, (outcome, numbers): Choice) {
        let status = &self.program.statuses[index];
        let codes = status.code.values(outcome);
        let is_named =
            |code: &&&str| status.code == Code::Response && code.parse().is_ok_and(|code| numbers.contains(&code));
        let held = &mut self.probe.memory()[status.place.range()];
        let bytes = match status.spelling(codes.iter().find(is_named).unwrap_or(&codes[0])) {
            Some(bytes) => Cow::Borrowed(bytes),
            None => Cow::Owned(held.to_vec()),
        };
        held.copy_from_slice(&bytes);
        self.outcomes.left[index] = Some(Left { subject, outcome: Some(outcome), bytes });
    }

    /// Steering may have put a code in a status field that a rule names by its value.
    pub(super) fn note_other_codes(&mut self) {
        for (status, left) in self.program.statuses.iter().zip(&mut self.outcomes.left) {
            let (layout, held) = (&self.program.layout, &self.probe.memory()[status.place.range()]);
            let Some(left) = left.as_mut().filter(|left| left.bytes != held) else { continue };
            let code = match status.place.kind {
                kind @ Kind::Number(_) if status.code != Code::FileStatus => {
                    kind.read(held, layout.page).map(|code| code.to_string())
                }
                _ => Ok(layout.decoded(held).trim().to_owned()),
            };
            if code.is_ok_and(|code| !status.code.has_meaning(&code)) {
                (left.outcome, left.bytes) = (None, held.to_vec().into());
            }
        }
    }

    pub(super) fn gave_no_record(&self, subject: &Named) -> bool {
        [Outcome::Failure, Outcome::EndOfData].iter().any(|one| self.outcomes.latest.contains(&(subject, *one)))
    }

    pub(super) fn last_outcome(&self, subject: &Named) -> Option<String> {
        let (_, outcome) = self.outcomes.latest.iter().find(|(known, _)| *known == subject)?;
        let words = match outcome {
            Outcome::Success => "success",
            Outcome::NotFound => "nothing found",
            Outcome::Duplicate => "a duplicate",
            Outcome::EndOfData => "no more data",
            Outcome::Failure => "a failure",
            Outcome::SharedKey => "a shared key",
        };
        Some(format!("{words} from the {}", subject.words))
    }

    /// Whether the last use of `subject` turned out so.
    pub(super) fn turned_out(&mut self, test: &Test, subject: &Named, asked: Outcome) -> Known<bool> {
        let latest =
            self.outcomes.latest.iter().find(|(known, _)| *known == subject).map(|(_, outcome)| Some(*outcome));
        let (mut found, mut is_ambiguous) = (Vec::new(), false);
        for index in test.mentions.items.iter().filter_map(|item| self.program.status(*item)) {
            let status = &self.program.statuses[index];
            // Once the program has written to a status field, it no longer tells of the world.
            let left = self.outcomes.left[index]
                .as_ref()
                .filter(|left| *left.bytes == self.probe.memory()[status.place.range()]);
            let left = left.ok_or(Unknown::Open)?;
            is_ambiguous |= status.code == Code::Completion;
            found.extend(
                (left.subject == Some(subject) || left.subject.is_none() && latest.is_none()).then_some(left.outcome),
            );
        }
        found.dedup();
        let outcome = match found[..] {
            [only] => only,
            [] => latest.ok_or(Unknown::Open)?,
            _ => return Err(Unknown::Open),
        };
        let has_not_phrase =
            matches!(self.program.action(test.site), Some(Action::Record(access)) if access.phrases.not_on.is_some());
        match (asked, outcome) {
            // Neither AT END nor NOT AT END is taken, and the words of neither hold.
            (_, Some(Outcome::Failure)) if has_not_phrase => Err(Unknown::Open),
            // A test for failure may or may not take in the faults that have names of their own.
            (Outcome::Failure, None | Some(Outcome::Duplicate)) => Err(Unknown::Open),
            (Outcome::Failure, Some(Outcome::EndOfData | Outcome::NotFound)) if is_ambiguous => Err(Unknown::Open),
            _ => Ok(outcome == Some(asked)),
        }
    }
}
