//! A database table's constraints, in few enough words for the cells of a table.

use shallflow_model::store::Constraint;
use shallflow_model::{Action, Common, Expr, Job, Rule};

use super::phrases::list;
use super::{clause, value};

pub fn heading(constraint: Constraint) -> &'static str {
    match constraint {
        Constraint::Required => "Required",
        Constraint::Unique => "Unique",
        Constraint::Parent => "Parent",
        Constraint::OnDelete => "Deleting the parent",
        Constraint::Check => "Refused if",
    }
}

/// `None` for any other rule.
pub fn cell(rule: &Rule) -> Option<(Constraint, String)> {
    let ([Action::Phrase(phrase)], []) = (&*rule.actions, &*rule.given) else { return None };
    if !rule.when.is_always() {
        return phrase.is(Job::RefuseRow).then(|| (Constraint::Check, clause(&rule.when)));
    }
    Some(match &*phrase.operands {
        [_, columns] if phrase.is(Job::RefuseIncompleteRow) => (Constraint::Required, names(columns)),
        [_, key] if phrase.is(Job::RefuseSecondRow) => (Constraint::Unique, names(key)),
        [_, key, parent] if phrase.is(Job::RefuseOrphan) => {
            (Constraint::Parent, format!("{}, by {}", names(parent), names(key)))
        }
        [_, _] if phrase.is(Job::CascadeDelete) => (Constraint::OnDelete, "deletes the row".to_owned()),
        [key, _, _] if phrase.is(Job::ClearOnDelete) => (Constraint::OnDelete, format!("clears the {}", names(key))),
        [_, _] if phrase.is(Job::RestrictDelete) => (Constraint::OnDelete, "is refused".to_owned()),
        _ => return None,
    })
}

/// Columns or a table, without articles.
fn names(named: &Expr) -> String {
    match named {
        Expr::Phrase(all) if all.is(Common::AnyOf) || all.is(Common::Thing) || all.is(Job::Table) => {
            list(all.operands.iter().map(names))
        }
        Expr::Name(name) => name.words.to_string(),
        other => value(other),
    }
}
