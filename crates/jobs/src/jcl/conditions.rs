//! COND parameters and IF statements, as the conditions under which a step runs.

use shallflow_model::{Cond, Expr, Job as Form, Relation};

use crate::logic::{self, Grammar};
use crate::operands::list;

const NEVER: Cond = Cond::Any(Vec::new());
const HIGHEST_CODE: u32 = 4095;

/// Whether a step has run by the time that a test is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ran {
    Surely,
    Perhaps,
    Never,
}

/// What is known where a test stands in its job.
pub struct Position<'a> {
    /// The name in full of the step that a statement there calls by this name, and whether it has run.
    pub step_named: &'a dyn Fn(&str) -> (String, Ran),
    /// The last step before it that can run.
    pub previous: Option<&'a str>,
    /// Some step before it may have been bypassed.
    pub has_bypassed: bool,
}

/// That does not depend on where the test stands.
pub fn is_understood(keyword: &str, text: &str) -> bool {
    let step_named = |name: &str| (name.to_owned(), Ran::Surely);
    let read = if keyword == "COND" { cond } else { relational_expression };
    read(text, &Position { step_named: &step_named, previous: Some(""), has_bypassed: false }).is_some()
}

pub fn is_never(condition: &Cond) -> bool {
    *condition == NEVER
}

/// Without the parts whose truth is known beforehand.
fn simplified(condition: Cond) -> Cond {
    match condition {
        Cond::All(parts) => {
            let parts: Vec<Cond> = parts.into_iter().map(simplified).collect();
            if parts.iter().any(is_never) { NEVER } else { Cond::all(parts) }
        }
        Cond::Any(parts) => {
            let parts: Vec<Cond> = parts.into_iter().map(simplified).collect();
            if parts.iter().any(Cond::is_always) { Cond::ALWAYS } else { Cond::any(parts) }
        }
        test => test,
    }
}

fn known(holds: bool) -> Cond {
    if holds { Cond::ALWAYS } else { NEVER }
}

/// A test that every return code passes, or none, is how a step is switched on or off.
fn compare_code(subject: Expr, relation: Relation, code: u32) -> Cond {
    let answers = [0, code.min(HIGHEST_CODE), HIGHEST_CODE].map(|given| relation.holds(given.cmp(&code)));
    match answers {
        [true, true, true] | [false, false, false] => known(answers[0]),
        _ => Cond::compare(subject, relation, Expr::number(code.to_string())),
    }
}

fn has_run(step: &str, ran: Ran) -> Cond {
    if ran == Ran::Perhaps { Cond::test(Form::StepRan, [Expr::spelled(step)]) } else { known(ran == Ran::Surely) }
}

/// COND says when a step is bypassed, and puts the code on the left: `(4,LT)` bypasses it when 4 < RC. A test of a
/// step that gave no return code bypasses nothing.
pub fn cond(value: &str, position: &Position) -> Option<Cond> {
    let parts = list(value);
    let is_single = parts.first().is_some_and(|first| first.parse::<u32>().is_ok());
    let outlives_abend = parts.contains(&"EVEN") || parts.contains(&"ONLY");
    let test = |test: &str| match list(test).as_slice() {
        ["EVEN"] => Some(Cond::ALWAYS),
        ["ONLY"] => Some(Cond::test(Form::EarlierStepAborted, [])),
        [_, _] if position.previous.is_none() => Some(Cond::ALWAYS),
        [code, operator, step @ ..] => {
            let code = code.parse::<u32>().ok()?;
            let runs_when = match logic::relation(operator)? {
                Relation::Less => Relation::AtMost,
                Relation::AtMost => Relation::Less,
                Relation::Greater => Relation::AtLeast,
                Relation::AtLeast => Relation::Greater,
                equality => equality.negated(),
            };
            let Some(step) = step.first() else {
                let form = if position.has_bypassed { Form::EveryGivenReturnCode } else { Form::EveryReturnCode };
                return Some(match runs_when {
                    Relation::NotEqual => {
                        Cond::test(Form::EarlierStepReturned, [Expr::number(code.to_string())]).negated()
                    }
                    // After an abend there may be no return code at all.
                    _ if outlives_abend => {
                        Cond::compare(Expr::phrase(form, []), runs_when, Expr::number(code.to_string()))
                    }
                    _ => compare_code(Expr::phrase(form, []), runs_when, code),
                });
            };
            let (step, ran) = (position.step_named)(step);
            let has_code = match ran {
                Ran::Surely | Ran::Perhaps if outlives_abend => Cond::test(Form::StepEnded, [Expr::spelled(&step)]),
                _ => has_run(&step, ran),
            };
            let passes = compare_code(Expr::phrase(Form::ReturnCode, [Expr::spelled(step)]), runs_when, code);
            Some(Cond::any([passes, has_code.negated()]))
        }
        _ => None,
    };
    let tests: Option<Vec<Cond>> = if is_single { vec![value] } else { parts.clone() }.into_iter().map(test).collect();
    tests.map(Cond::all).map(simplified)
}

pub fn relational_expression(text: &str, position: &Position) -> Option<Cond> {
    let test = |tokens: &[String]| test(tokens, position);
    Grammar { is_left_to_right: true, test: &test }.parse(&logic::tokens(text)).map(simplified)
}

/// Here a test of the code of a step that did not run is false.
fn test(tokens: &[String], position: &Position) -> Option<Cond> {
    let (subject, comparison) = match tokens {
        [subject] => (subject, None),
        [step, not, keyword] if step.ends_with('.') && matches!(not.as_str(), "¬" | "^") => {
            return Some(test(&[format!("{step}{keyword}")], position)?.negated());
        }
        [subject, operator, value] => (subject, Some((logic::relation(operator)?, value.as_str()))),
        _ => return None,
    };
    let (step, keyword) =
        subject.rsplit_once('.').map_or((None, subject.as_str()), |(step, keyword)| (Some(step), keyword));
    let step = step.map(position.step_named);
    let so_far = match position.previous {
        Some(previous) => Expr::phrase(Form::UpToStep, [Expr::spelled(previous)]),
        None => Expr::phrase(Form::SoFar, []),
    };
    let (ran, scope) = match &step {
        Some((step, ran)) => (has_run(step, *ran), Expr::spelled(step)),
        None => (Cond::ALWAYS, so_far),
    };
    let form = |of_step, of_job| if step.is_some() { of_step } else { of_job };
    let fact = match keyword {
        "RC" => {
            let (relation, code) = comparison?;
            let subject = Expr::phrase(form(Form::ReturnCode, Form::HighestReturnCode), [scope]);
            return Some(Cond::all([ran, compare_code(subject, relation, code.parse().ok()?)]));
        }
        "ABENDCC" => {
            let (relation, code) = comparison?;
            let subject = Expr::phrase(form(Form::AbendCode, Form::LastAbendCode), [scope]);
            return Some(Cond::all([ran, Cond::compare(subject, relation, Expr::text(code))]));
        }
        "ABEND" if is_never(&ran) => NEVER,
        "ABEND" => Cond::test(form(Form::StepAborted, Form::SomeStepAborted), [scope]),
        "RUN" if is_never(&ran) => NEVER,
        "RUN" if step.is_some() => Cond::test(Form::StepRan, [scope]),
        "TRUE" | "FALSE" if step.is_none() => known(keyword == "TRUE"),
        // A symbol that switches steps on or off leaves two numbers.
        _ => {
            let (relation, right) = comparison?;
            return Some(known(relation.holds(subject.parse::<u32>().ok()?.cmp(&right.parse().ok()?))));
        }
    };
    match comparison {
        None | Some((Relation::Equal, "TRUE") | (Relation::NotEqual, "FALSE")) => Some(fact),
        Some((Relation::Equal, "FALSE") | (Relation::NotEqual, "TRUE")) => Some(fact.negated()),
        _ => None,
    }
}
