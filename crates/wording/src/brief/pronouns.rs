//! "It", for a field that the test before has named.

use std::sync::Arc;

use shallflow_model::{Cond, Expr};

/// Tests in a row on pieces of one field name it once.
pub fn with_pronouns(mut tests: Vec<Cond>) -> Vec<Cond> {
    let mut last: Option<(Expr, Expr)> = None;
    for test in &mut tests {
        let subject = match test {
            Cond::Compare { left, right, .. } if right.literal().is_some() => Some(left),
            Cond::Phrase { test, .. } if test.operands.len() == 1 => Arc::make_mut(&mut test.operands).first_mut(),
            _ => None,
        };
        let Some(subject) = subject.filter(|subject| matches!(subject, Expr::Slice(_))) else {
            last = None;
            continue;
        };
        let own = subject.clone();
        match (&last, &own) {
            // The same piece again is told together with the test before.
            (Some((before, told)), _) if *before == own => *subject = told.clone(),
            (Some((Expr::Slice(before), _)), Expr::Slice(piece)) if before.0 == piece.0 => {
                *subject = Expr::Slice((Expr::name("", "it"), piece.1.clone(), piece.2.clone()).into());
            }
            _ => {}
        }
        last = Some((own, subject.clone()));
    }
    tests
}
