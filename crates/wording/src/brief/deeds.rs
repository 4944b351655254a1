//! A run of actions as clauses, and clauses as one predicate.

use shallflow_model::{Action, Cobol, Common, Exposure, Expr, Literal, Operator, Phrase, Role, Transfer, Verb};

use super::formula::{is_formula, losses_of, with_losses};
use crate::action;
use crate::phrases::joined;
use crate::value::{has_fixed_text, message, value};

/// Each in lower case and starting with a verb. `plain` words the actions that have no shorter form here.
pub fn clauses(actions: &[Action], plain: fn(&[Action]) -> Vec<String>) -> Vec<String> {
    let actions = without_buffers(actions);
    let mut told = Vec::new();
    for run in actions.chunk_by(|one, next| kind(one) == kind(next)) {
        match (kind(&run[0]), &run[0]) {
            (Kind::Calculation, _) => told.extend(run.iter().filter_map(calculation)),
            (Kind::Writing(resource), _) if run.len() > 1 => {
                let lines =
                    run.iter().filter_map(written).map(|(_, line)| message(line).unwrap_or_else(|| value(line)));
                told.push(format!("write to the {resource}, in turn, {}", joined(lines, " and ")));
            }
            (Kind::Input, _) => {
                let fields = run.iter().flat_map(Action::operands).map(value);
                told.push(format!("take {} as input", joined(fields, " and ")));
            }
            (Kind::Blanking, _) if let [first, _, _, .., last] = run => {
                let ends = [first, last].map(|action| action.target().map(value).unwrap_or_default());
                told.push(format!("clear {} of the screen's fields, from {} to {}", run.len(), ends[0], ends[1]));
            }
            (Kind::Own, _) => told.extend(run.iter().filter_map(own_form)),
            _ => told.extend(plain(run)),
        }
    }
    told.dedup_by(|next, last| next == last && last.starts_with("show "));
    told
}

#[derive(PartialEq)]
enum Kind<'a> {
    Calculation,
    /// To the file with these words.
    Writing(&'a str),
    Input,
    Blanking,
    /// It has words of its own in a chapter.
    Own,
    Other,
}

fn kind(action: &Action) -> Kind<'_> {
    match (action, written(action)) {
        (Action::Set { value, .. }, _) if is_formula(value) => Kind::Calculation,
        (Action::Set { target, value: Expr::Literal(Literal::Spaces) } | Action::Clear(target), _)
            if target.field().is_some_and(|field| (field.exposure, field.role) == (Exposure::Screen, Role::Data)) =>
        {
            Kind::Blanking
        }
        (_, Some((transfer, _))) => Kind::Writing(&transfer.resource.words),
        (Action::Phrase(taking), _) if taking.is(Cobol::TakeInput) => Kind::Input,
        _ if own_form(action).is_some() => Kind::Own,
        _ => Kind::Other,
    }
}

fn own_form(action: &Action) -> Option<String> {
    match action {
        Action::Phrase(wait) if wait.is(Cobol::AwaitInput) => {
            Some(format!("wait for input to {}", value(wait.operands.first()?)))
        }
        // Its text was told as reported where it was put there.
        Action::Report(shown) => {
            let mut held = None;
            shown.visit(&mut |part| {
                let is_held = matches!(part, Expr::Field(it) if it.role == Role::Message && it.constant.is_none());
                held = held.or(is_held.then_some(part));
            });
            let frame = message(shown).map(|frame| format!(" as {frame}"));
            Some(format!("display {}{}", value(held?), frame.unwrap_or_default()))
        }
        _ => None,
    }
}

fn calculation(action: &Action) -> Option<String> {
    let Action::Set { target, value: formula } = action else { return None };
    let (name, lost) = (value(target), losses_of(formula));
    Some(match formula.unstored() {
        Expr::Binary(Operator::Multiply, pair) if pair.0 == *target && pair.1.field().is_some() => {
            format!("multiply {name} by {}{lost}", value(&pair.1))
        }
        _ => format!("calculate {name} as {}", with_losses(formula)),
    })
}

/// The one value that a plain write adds to a file.
fn written(action: &Action) -> Option<(&Transfer, &Expr)> {
    let Action::Transfer(transfer) = action else { return None };
    let content =
        transfer.content.as_ref().filter(|content| content.is(Common::Plain) && content.operands.len() == 1)?;
    (transfer.verb == Verb::Add && transfer.selection.is_none()).then(|| (&**transfer, &content.operands[0]))
}

/// The text that an action puts in a whole field.
fn text_set(action: &Action) -> Option<(&Expr, Expr)> {
    let (target, text) = match action {
        Action::Set { target, value } if has_fixed_text(value) => (target, value.clone()),
        Action::Mark { target, state } => (target, Expr::Literal(state.values.first()?.0.clone())),
        _ => return None,
    };
    (matches!(target, Expr::Field(_)) && has_fixed_text(&text)).then_some((target, text))
}

/// A line that is cleared, filled with a text and written is that text written.
fn without_buffers(actions: &[Action]) -> Vec<Action> {
    let mut kept: Vec<Action> = Vec::with_capacity(actions.len());
    for next in actions {
        if let Some((target, text)) = text_set(next) {
            let mut reads_it = false;
            text.visit(&mut |part| {
                reads_it |=
                    part.field().zip(target.field()).is_some_and(|(one, other)| one.storage.overlaps(other.storage))
            });
            kept.pop_if(|last| {
                !reads_it && last.target() == Some(target) && matches!(last, Action::Set { .. } | Action::Clear(_))
            });
        }
        let filled =
            kept.last().and_then(text_set).zip(written(next)).filter(|((target, _), (_, line))| target == line);
        match filled.map(|((_, text), (transfer, _))| Transfer {
            content: Some(Phrase::new(Common::Plain, [text])),
            ..transfer.clone()
        }) {
            Some(transfer) => *kept.last_mut().expect("it filled the line") = Action::Transfer(transfer.into()),
            None => kept.push(next.clone()),
        }
    }
    kept
}

/// Clauses in runs that are short enough for one line.
pub fn packed(clauses: Vec<String>) -> Vec<String> {
    const MAX_WORDS: usize = 25;
    let mut runs: Vec<(usize, Vec<String>)> = Vec::new();
    for clause in clauses {
        let words = clause.split(' ').count();
        match runs.last_mut().filter(|(earlier, _)| earlier + words <= MAX_WORDS) {
            Some((earlier, run)) => {
                *earlier += words;
                run.push(clause);
            }
            None => runs.push((words, vec![clause])),
        }
    }
    runs.into_iter().map(|(_, run)| predicate(&run)).collect()
}

/// "Set the fee to 1 and the rate to 2; and end the program."
pub fn predicate(clauses: &[String]) -> String {
    let is_simple = |clause: &String| clause.starts_with("set ") && !clause.contains(", ") && !clause.contains(" and ");
    let runs = clauses.chunk_by(|one, next| is_simple(one) && is_simple(next));
    let told = runs.map(|run| {
        joined(run[..1].iter().cloned().chain(run[1..].iter().map(|next| next["set ".len()..].to_owned())), " and ")
    });
    action::predicate(told.collect())
}
