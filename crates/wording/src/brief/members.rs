//! Says which of the fields that the rules test lie in a working group, since its name alone does not.

use std::collections::BTreeMap;

use shallflow_model::{Expr, Field, FieldType, Role, Rule, Storage, Text};

use crate::phrases::joined;

const MOST_NAMED: usize = 12;

#[derive(Default)]
pub struct Members(BTreeMap<Storage, Text>);

impl Members {
    pub fn new<'a>(rules: impl Iterator<Item = &'a Rule>) -> Self {
        let mut tested = BTreeMap::new();
        for rule in rules.filter(|rule| rule.plumbing.is_none()) {
            rule.when.visit_values(&mut |value| match value {
                Expr::Field(field) if field.role == Role::Working && field.data_type != FieldType::Formatted => {
                    tested.insert(field.storage, field.words.clone());
                }
                _ => {}
            });
        }
        Self(tested)
    }

    /// `None` where they are too many to be of help.
    pub fn named_with(&self, group: &Expr) -> Option<Expr> {
        let Expr::Field(group) = group else { return None };
        let Storage { start, end } = group.storage;
        let inside = self.0.range(Storage { start, end: 0 }..Storage { start: end, end: 0 });
        let names = Vec::from_iter(inside.take(MOST_NAMED + 1).map(|(_, words)| words.to_string()));
        (group.data_type == FieldType::Formatted && (1..=MOST_NAMED).contains(&names.len())).then_some(())?;
        let words = format!("{} (with its {})", group.words, joined(names, " and ")).into();
        Some(Expr::Field(Field { words, ..Field::clone(group) }.into()))
    }
}
