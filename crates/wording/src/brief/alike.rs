//! One question that is asked of several fields in a row, as one test of a list.

use shallflow_model::{Cond, Expr, Phrase};

use crate::phrases::joined;
use crate::value::value;

const FEWEST: usize = 3;

/// The field that a test asks about, and the same test of something else.
fn asked(test: &Cond, other: Expr) -> Option<(&Expr, Cond)> {
    let (subject, question) = match test {
        Cond::Compare { left, relation, right } if right.literal().is_some() => {
            (left, Cond::compare(other, *relation, right.clone()))
        }
        Cond::Phrase { test, holds } if let [only] = &*test.operands => {
            (only, Cond::Phrase { test: Phrase::new(test.form.clone(), [other]), holds: *holds })
        }
        _ => return None,
    };
    matches!(subject, Expr::Field(_) | Expr::Entry(..)).then_some((subject, question))
}

/// `quantity` is "any" for the parts of an "or", and "each" for those of an "and".
pub fn folded(tests: Vec<Cond>, quantity: &str) -> Vec<Cond> {
    let question = |test: &Cond| asked(test, Expr::number("0")).map(|(_, question)| question);
    let runs = tests.chunk_by(|one, next| question(one).is_some_and(|one| Some(one) == question(next)));
    let fold = |run: &[Cond]| {
        let subjects = run.iter().filter_map(|test| Some(value(asked(test, Expr::number("0"))?.0)));
        let names = subjects.map(|words| super::lists::bare(&words).to_owned());
        let list = Expr::name("", format!("{quantity} of ({})", joined(names, ", ")));
        asked(&run[0], list).map(|(_, question)| question)
    };
    runs.flat_map(|run| {
        (run.len() >= FEWEST).then(|| fold(run)).flatten().map_or_else(|| run.to_vec(), |one| vec![one])
    })
    .collect()
}
