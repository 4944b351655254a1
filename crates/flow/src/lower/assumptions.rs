//! What a condition says of a field, in the branch where it holds.

use shallflow_exact::{Condition, Expr, Reference, Relation};
use shallflow_model::flow::{Bytes, Effect, NONE};

use super::{Control, Lowerer};
use crate::cases::Assumption;
use crate::content::stored_form;
use crate::fields::constant;
use crate::kinds::TagTest;
use crate::storage::Location;

/// A longer field is taken to be no function code.
const LONGEST: u32 = 32;

/// A field is one of some literals.
type Choice<'c> = (&'c Reference, Vec<&'c Expr>);

/// What holds when any one of several alternatives does.
fn either<'c>(mut alternatives: impl Iterator<Item = Vec<Choice<'c>>>) -> Vec<Choice<'c>> {
    let mut common = alternatives.next().unwrap_or_default();
    for other in alternatives {
        common.retain_mut(|(field, literals)| {
            other.iter().find(|it| it.0 == *field).map(|it| literals.extend(&it.1)).is_some()
        });
    }
    common
}

impl<'a> Lowerer<'a, '_> {
    /// `holds` says which way the condition came out.
    fn choices(&self, condition: &'a Condition, holds: bool) -> Vec<Choice<'a>> {
        let unit = self.unit;
        match (condition, holds) {
            (Condition::Compare(Expr::Item(field), Relation::Equal, literal), true)
            | (Condition::Compare(Expr::Item(field), Relation::NotEqual, literal), false) => {
                vec![(field, vec![literal])]
            }
            (Condition::Named(name, field), true) if unit[*name].values.iter().all(|range| range.thru.is_none()) => {
                vec![(field, unit[*name].values.iter().map(|range| &range.from).collect())]
            }
            (Condition::Not(inner), _) => self.choices(inner, !holds),
            (Condition::And(all), true) | (Condition::Or(all), false) => {
                all.iter().flat_map(|it| self.choices(it, holds)).collect()
            }
            (Condition::Or(any), true) | (Condition::And(any), false) => {
                either(any.iter().map(|it| self.choices(it, holds)))
            }
            _ => Vec::new(),
        }
    }

    /// All the conditions of one of the alternatives came out as `holds` says.
    pub(super) fn assume(&mut self, alternatives: impl Iterator<Item = &'a [Condition]>, holds: bool) {
        let has_cases = self.has_parameters() && self.unit.programs.len() == 1;
        let all = |conditions: &'a [Condition]| conditions.iter().flat_map(|it| self.choices(it, holds)).collect();
        for (field, literals) in either(alternatives.map(all)) {
            let location = self.locate(field);
            let (length, declared) = (location.bytes.length(), self.draft.flow.fields.get(location.item as usize));
            if !location.is_whole || !(1..=LONGEST).contains(&length) || literals.is_empty() {
                continue;
            }
            let forms = literals.into_iter().map(|literal| stored_form(&constant(literal)?, declared, length));
            let Some(mut literals) = forms.collect::<Option<Vec<_>>>() else { continue };
            shallflow_model::tidy(&mut literals);
            let (operation, Location { area, bytes, .. }) = (self.code.operations.len() as u32, location);
            self.code.tag_tests.push(TagTest { operation, area, bytes, literals: literals.clone() });
            if !has_cases {
                self.go(Control::Next);
                continue;
            }
            self.code.assumptions.push(Assumption { operation, literals });
            let value = self.draft.merged(Bytes::at(0, length));
            self.push(Control::Next, value, None);
            self.read(Location { item: NONE, ..location }, Effect::Copies);
        }
    }
}
