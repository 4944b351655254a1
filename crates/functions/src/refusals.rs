//! Which cases turn a request down. One that only informs or prompts is no refusal, and a doubtful one is none either.

use rustc_hash::FxHashMap;
use shallflow_model::{Action, Cobol, Cond, Expr, Field, Literal, Outcome, Passage, Relation, Role, Rule, Verb};

use super::Stated;
use super::lines::{Place, Teller, step_of, visit};

/// A longer case does more than refuse.
const MAX_PASSAGES: usize = 8;
/// These say of a code that it is a result, where its use leaves that open.
const RESULT_WORDS: [&str; 8] = ["return", "reason", "error", "result", "rc", "rtc", "reject", "fail"];
/// These say so whatever else the case does.
const FAULT_WORDS: [&str; 3] = ["reject", "rejection", "refusal"];

/// What the passages of a case do.
#[derive(Default)]
struct Signs<'a> {
    has_message: bool,
    /// The message is shown, or put in a field for messages. Any other may be the description in a record.
    reports: bool,
    /// The fields that are given a fixed value other than zero or blank.
    codes: Vec<&'a Field>,
    sets_flag: bool,
    leaves: bool,
    fails: bool,
    does_work: bool,
    /// It gives a field some value that is not fixed.
    passes_value: bool,
}

pub fn ends_program(action: &Action) -> bool {
    match action {
        Action::Phrase(phrase) => phrase.is(Cobol::AwaitInput) || phrase.is(Cobol::HandOver),
        other => matches!(other, Action::End | Action::Abort(_) | Action::Call { returns: false, .. }),
    }
}

/// The field to which an action gives a fixed value, and that value.
pub fn fixed_value(action: &Action) -> Option<(&Expr, &Literal)> {
    match action {
        Action::Mark { target, state } => Some((target, &state.values.first()?.0)),
        Action::Set { target, value } => Some((target, value.literal()?)),
        _ => None,
    }
}

/// The working flag, with its value, that the most rules set as they give a message.
pub fn usual_flag<'a>(teller: &Teller, rules: impl Iterator<Item = &'a Rule>) -> Option<(u32, &'a Literal)> {
    const FEWEST: usize = 3;
    let speaks =
        |rule: &&Rule| rule.plumbing.is_none() && rule.actions.iter().flat_map(Action::operands).any(is_speech);
    let mut counts = FxHashMap::<(u32, &Literal), usize>::default();
    let set = rules.filter(speaks).flat_map(|rule| &rule.actions).filter_map(fixed_value);
    let flags = set
        .filter(|(flag, _)| !teller.words.flags.is_idle(flag))
        .filter_map(|(flag, value)| Some((flag.field()?, value)));
    let flags =
        Vec::from_iter(flags.filter(|(flag, _)| flag.role == Role::Working).map(|(flag, value)| (flag.id, value)));
    flags.iter().for_each(|flag| *counts.entry(*flag).or_default() += 1);
    flags.into_iter().rev().max_by_key(|flag| counts[flag]).filter(|flag| counts[flag] >= FEWEST)
}

pub fn sets_usual_flag(teller: &Teller, routine: usize, body: &[Passage]) -> bool {
    let actions = body.iter().flat_map(|passage| match passage {
        Passage::Do { rule, actions } => teller.actions_of(routine, *rule, actions),
        _ => &[],
    });
    let mut set = actions.filter_map(fixed_value).filter_map(|(flag, value)| Some((flag.field()?.id, value)));
    set.any(|flag| Some(flag) == teller.refusal_flag)
}

/// Whether each case puts a conversation in another state, so that its message prompts for the next step.
pub fn pick_next_state(teller: &Teller, routine: usize, cases: &[(Cond, Vec<Passage>)]) -> bool {
    let state = |(_, body): &(Cond, Vec<Passage>)| {
        let Passage::Do { rule, actions } = body.first()? else { return None };
        teller.actions_of(routine, *rule, actions).iter().find_map(|action| match action {
            Action::Mark { target: Expr::Field(field), state } if field.role == Role::Data => {
                (!is_named_as_result(field)).then_some((field.id, state.id))
            }
            _ => None,
        })
    };
    let states = cases.iter().map(state).collect::<Option<Vec<_>>>().unwrap_or_default();
    states.len() > 1 && states.windows(2).all(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1)
}

/// `has_flagged` when some case of its decision sets the flag that goes with the program's refusals.
pub fn is_refusal(teller: &Teller, place: Place, body: &[Passage], has_flagged: bool) -> bool {
    let (mut signs, mut count, mut has_rule) = (Signs::default(), 0, false);
    let rules = &teller.routines[place.routine].rules;
    visit(body, &mut |passage| {
        count += 1;
        match passage {
            Passage::Do { rule, actions } => {
                let (rule, stated) = rules[*rule as usize];
                has_rule |= matches!(stated, Stated::Plainly(_));
                signs.does_work |= !matches!(stated, Stated::Plainly(_) | Stated::Plumbing);
                rule.actions[actions.clone()].iter().for_each(|action| signs.note(action));
            }
            Passage::Jump { rule, .. } => {
                signs.leaves = true;
                has_rule |= rule.is_some_and(|rule| matches!(rules[rule as usize].1, Stated::Plainly(_)));
            }
            // A step that comes before any sign of refusing is the work itself.
            Passage::Run { .. } => signs.does_work |= !signs.has_message && !signs.sets_flag,
            // A message may depend on a test of its own, but a choice between several is none of them.
            // Nor is a case in which a further test decides whether to leave.
            Passage::Choice(cases) => {
                signs.does_work |= cases.len() > 1;
                visit(std::slice::from_ref(passage), &mut |inner| {
                    signs.does_work |= match inner {
                        Passage::Do { rule, actions } => {
                            rules[*rule as usize].0.actions[actions.clone()].iter().any(ends_program)
                        }
                        other => matches!(other, Passage::Jump { .. }),
                    }
                });
            }
            Passage::Loop(..) => signs.does_work = true,
        }
        // A step that it leads to may give the message, or show it.
        if let Some(next) = step_of(passage).and_then(|step| teller.routine_at(step)) {
            let is_jump = matches!(passage, Passage::Jump { .. });
            for first in teller.passages_of(next).iter().take(if is_jump { 1 } else { MAX_PASSAGES }) {
                if let Passage::Do { rule, actions } = first {
                    let mut theirs = Signs::default();
                    teller.actions_of(next, *rule, actions).iter().for_each(|action| theirs.note(action));
                    signs.has_message |= is_jump && theirs.has_message;
                    signs.leaves |= theirs.leaves;
                    signs.does_work |= theirs.does_work && !is_jump;
                }
            }
        }
    });
    // The refusal is the case inside, when this one only holds that.
    let is_wrapper = body.iter().all(|passage| matches!(passage, Passage::Choice(_)));
    // A message that may or may not be given, before the screen is shown, turns nothing down.
    let only_informs = !signs.sets_flag && !signs.fails && matches!(body.first(), Some(Passage::Choice(_)));
    let found_none = matches!(
        place.tests.last(),
        Some(Cond::Outcome { outcome: Outcome::NotFound | Outcome::Duplicate, holds: true, .. })
    );
    let went_well = place
        .tests
        .last()
        .is_some_and(|test| matches!(test, Cond::Outcome { outcome: Outcome::Success, holds: true, .. }));
    let gives_result = |field: &&Field| {
        place.tests.iter().any(|test| requires_zero(test, field))
            || (signs.leaves || signs.has_message || found_none) && is_named_as_result(field)
            || is_named_with(field, &FAULT_WORDS) && signs.codes.len() == 1
    };
    let refuses = signs.fails
        || signs.has_message && (signs.reports && signs.sets_flag || signs.leaves || found_none)
        || !signs.passes_value && signs.codes.iter().any(gives_result);
    // Where a record must be new, to find it is the refusal, and not to find it is none.
    let is_flagged = sets_usual_flag(teller, place.routine, body);
    let goes_on = !is_flagged && (went_well || found_none && has_flagged && !signs.leaves);
    refuses && has_rule && !signs.does_work && !goes_on && !is_wrapper && !only_informs && count <= MAX_PASSAGES
}

/// The message that a routine gives before anything else.
pub fn opening_message<'a>(teller: &Teller<'a>, routine: usize) -> Option<&'a Expr> {
    let Passage::Do { rule, actions } = teller.passages_of(routine).first()? else { return None };
    let actions = teller.actions_of(routine, *rule, actions);
    actions.iter().flat_map(Action::operands).find(|value| is_speech(value))
}

impl<'a> Signs<'a> {
    fn note(&mut self, action: &'a Action) {
        let value = match action {
            Action::Mark { state, .. } => state.values.first().map(|(value, _)| value),
            _ => action.operands().first().and_then(|value| value.literal()),
        };
        self.reports |= matches!(action, Action::Report(_))
            || action.target().and_then(Expr::field).is_some_and(|field| field.role == Role::Message);
        match (action, action.target().and_then(Expr::field)) {
            (Action::Report(text), _) => self.has_message |= is_speech(text),
            (Action::Set { value, .. }, Some(_)) if is_speech(value) => self.has_message = true,
            (Action::Mark { .. }, Some(field)) if field.role == Role::Message => self.has_message = true,
            (Action::Set { .. } | Action::Mark { .. }, Some(field)) if value.is_some() => {
                self.sets_flag = true;
                self.codes.extend(value.filter(|value| !is_nothing(value)).map(|_| &**field));
            }
            (_, Some(_)) => self.passes_value |= !matches!(action, Action::Clear(_)),
            (Action::Raise { .. } | Action::Abort(_), _) => self.fails = true,
            (Action::Transfer(transfer), _) => self.does_work |= transfer.verb != Verb::Show,
            (Action::Call { .. }, _) => self.does_work = true,
            (Action::Return(_), _) => self.leaves = true,
            _ => self.leaves |= ends_program(action),
        }
    }
}

/// Text of several words.
pub fn is_speech(value: &Expr) -> bool {
    let mut is_speech = false;
    value.visit(&mut |part| {
        is_speech |= matches!(part.literal(), Some(Literal::Text(text)) if text.split_whitespace().nth(1).is_some() && text.trim().len() > 8);
    });
    is_speech
}

fn is_nothing(value: &Literal) -> bool {
    match value {
        Literal::Number(text) | Literal::Text(text) => text.bytes().all(|letter| matches!(letter, b'0' | b'.' | b' ')),
        _ => true,
    }
}

/// A code that is set only while it is still 0 keeps the first reason to refuse.
fn requires_zero(test: &Cond, field: &Field) -> bool {
    match test {
        Cond::All(parts) => parts.iter().any(|part| requires_zero(part, field)),
        Cond::Compare { left, relation: Relation::Equal, right } => {
            let is_code = left.digits().is_some_and(|digits| digits.decimal == 0) && field.role == Role::Data;
            is_code
                && is_named_as_result(field)
                && left.field().is_some_and(|tested| tested.id == field.id)
                && right.literal().is_some_and(is_nothing)
        }
        _ => false,
    }
}

pub fn is_named_as_result(field: &Field) -> bool {
    is_named_with(field, &RESULT_WORDS)
}

fn is_named_with(field: &Field, words: &[&str]) -> bool {
    field.words.split(' ').any(|word| words.iter().any(|known| word.eq_ignore_ascii_case(known)))
}
