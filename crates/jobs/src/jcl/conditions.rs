//! COND parameters and IF statements, as the conditions under which a step runs.

use shallflow_model::{Cond, Expr, Literal, Relation};

use crate::logic::{self, Grammar};
use crate::operands::list;

/// Where a statement stands in its job.
pub struct Position<'a> {
    /// The name in full of the step that a statement there calls by this name.
    pub step_named: &'a dyn Fn(&str) -> String,
    /// The last step before it.
    pub previous: Option<&'a str>,
}

fn return_code(of: &str) -> Expr {
    Expr::phrase(format!("the return code of {of}"), [])
}

fn number(token: &str) -> Option<Expr> {
    logic::literal(token).filter(|value| matches!(value, Literal::Number(_))).map(Expr::Literal)
}

/// COND says when a step is bypassed, and puts the code on the left: `(4,LT)` bypasses it when 4 < RC.
pub fn cond(value: &str, position: &Position) -> Option<Cond> {
    let parts = list(value);
    let is_single = parts.first().is_some_and(|first| number(first).is_some());
    let test = |test: &str| match list(test).as_slice() {
        ["EVEN"] => Some(Cond::ALWAYS),
        ["ONLY"] => {
            Some(Cond::phrase("an earlier step has ended abnormally", "no earlier step has ended abnormally", []))
        }
        [_, _] if position.previous.is_none() => Some(Cond::ALWAYS),
        [code, operator, step @ ..] => {
            let runs_when = match logic::relation(operator)? {
                Relation::Less => Relation::AtMost,
                Relation::AtMost => Relation::Less,
                Relation::Greater => Relation::AtLeast,
                Relation::AtLeast => Relation::Greater,
                equality => equality.negated(),
            };
            let steps = match (step.first(), runs_when) {
                (Some(step), _) => format!("step {}", (position.step_named)(step)),
                (None, Relation::NotEqual) => {
                    let (yes, no) = ("no earlier step has returned {}", "an earlier step has returned {}");
                    return Some(Cond::phrase(yes, no, [number(code)?]));
                }
                (None, _) => "every earlier step".to_owned(),
            };
            Some(Cond::compare(return_code(&steps), runs_when, number(code)?))
        }
        _ => None,
    };
    let tests: Option<Vec<Cond>> = if is_single { vec![value] } else { parts }.into_iter().map(test).collect();
    tests.map(Cond::all)
}

pub fn relational_expression(text: &str, position: &Position) -> Option<Cond> {
    let test = |tokens: &[String]| test(tokens, position);
    Grammar { is_left_to_right: true, test: &test }.parse(&logic::tokens(text))
}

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
    let step = step.map(|step| format!("step {}", (position.step_named)(step)));
    let so_far = position.previous.map_or("so far".to_owned(), |previous| format!("up to step {previous}"));
    let fact = match (keyword, step) {
        ("RC", step) => {
            let highest = || Expr::phrase(format!("the highest return code {so_far}"), []);
            let (relation, code) = comparison?;
            return Some(Cond::compare(step.map_or_else(highest, |step| return_code(&step)), relation, number(code)?));
        }
        ("ABENDCC", step) => {
            let (relation, code) = comparison?;
            let subject =
                step.map_or(format!("the last abend code {so_far}"), |step| format!("the abend code of {step}"));
            return Some(Cond::compare(Expr::phrase(subject, []), relation, Expr::text(code)));
        }
        ("ABEND", None) => Cond::phrase(
            format!("a step {so_far} has ended abnormally"),
            format!("no step {so_far} has ended abnormally"),
            [],
        ),
        ("ABEND", Some(step)) => {
            Cond::phrase(format!("{step} has ended abnormally"), format!("{step} has not ended abnormally"), [])
        }
        ("RUN", Some(step)) => Cond::phrase(format!("{step} has run"), format!("{step} has not run"), []),
        _ => return None,
    };
    match comparison {
        None | Some((Relation::Equal, "TRUE") | (Relation::NotEqual, "FALSE")) => Some(fact),
        Some((Relation::Equal, "FALSE") | (Relation::NotEqual, "TRUE")) => Some(fact.negated()),
        _ => None,
    }
}
