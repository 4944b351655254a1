//! Conditions.

use shallflow_exact::{self as exact, Class, Condition, Expr as Exact};
use shallflow_model::{Cobol, Common, Cond, Database, Expr, Relation};

use super::Reader;

pub fn unknown() -> Cond {
    Cond::test(Common::UnknownTest, [])
}

pub fn is_understood(condition: &Condition) -> bool {
    match condition {
        Condition::Unsupported { likely, .. } => likely.is_some(),
        Condition::Not(inner) => is_understood(inner),
        Condition::And(parts) | Condition::Or(parts) => parts.iter().all(is_understood),
        _ => true,
    }
}

fn is_true(name: Expr) -> Cond {
    Cond::test(Common::IsTrue, [name])
}

impl Reader<'_, '_> {
    pub(super) fn conditions(&mut self, parts: &[Condition]) -> Vec<Cond> {
        parts.iter().map(|part| self.condition(part)).collect()
    }

    pub(super) fn condition(&mut self, condition: &Condition) -> Cond {
        match condition {
            Condition::Not(inner) => match **inner {
                Condition::Switch(switch) => self.switch(switch, false),
                _ => self.condition(inner).negated(),
            },
            Condition::And(parts) => Cond::all(self.conditions(parts)),
            Condition::Or(parts) => Cond::any(self.conditions(parts)),
            Condition::Constant(true) => Cond::ALWAYS,
            Condition::Constant(false) => Cond::ALWAYS.negated(),
            Condition::Compare(Exact::AddressOf(item), exact::Relation::Equal, Exact::Null)
                if self.program.parameters.iter().any(|parameter| parameter.item == item.item) =>
            {
                Cond::test(Cobol::IsOmitted, [self.reference(item)])
            }
            Condition::Compare(left, relation, right) => {
                let (left_value, right_value) = (self.value(left), self.value(right));
                let left = self.as_written_for(left, &right_value).unwrap_or_else(|| left_value.clone());
                let right = self.as_written_for(right, &left_value).unwrap_or(right_value);
                let (left, right) = self.as_compared(left, right);
                self.compare(left, *relation, right)
            }
            Condition::Within { value, low, high } => {
                let value = self.value(value);
                Cond::all([(low, Relation::AtLeast), (high, Relation::AtMost)].map(|(end, relation)| {
                    let end = self.as_written_for(end, &value).unwrap_or_else(|| self.value(end));
                    let (value, end) = self.as_compared(value.clone(), end);
                    Cond::compare(value, relation, end)
                }))
            }
            Condition::Class(value, class) => {
                let value = self.value(value);
                match class {
                    Class::Numeric => Cond::test(Common::IsNumeric, [value]),
                    Class::Alphabetic => Cond::test(Cobol::IsAlphabetic, [value]),
                    Class::AlphabeticLower => Cond::test(Cobol::IsLowerCase, [value]),
                    Class::AlphabeticUpper => Cond::test(Cobol::IsUpperCase, [value]),
                    Class::Listed { name, .. } => Cond::test(Cobol::IsOfClass, [value, Expr::spelled(name)]),
                }
            }
            Condition::Named(name, item) => {
                let subject = self.reference(item);
                match self.symbols.data.condition(*name) {
                    Some(id) => {
                        let state = self.symbols.state(id).1;
                        self.in_state(subject, state)
                    }
                    None if self.unit[*name].values.is_empty() => is_true(subject),
                    // A vendor's name is told by its values.
                    None => Cond::any(
                        self.unit[*name].values.iter().map(|range| self.in_range(item, range)).collect::<Vec<_>>(),
                    ),
                }
            }
            Condition::Switch(switch) => self.switch(*switch, true),
            Condition::Set { name, is_member } => {
                Cond::test(if *is_member { Database::IsInSet } else { Database::SetIsEmpty }, [Expr::spelled(name)])
            }
            Condition::Unsupported { likely, .. } => likely.as_ref().map_or_else(unknown, |test| self.condition(test)),
        }
    }

    fn in_range(&mut self, item: &exact::Reference, range: &exact::ValueRange) -> Cond {
        let (value, low) = (Exact::Item(item.clone()), range.from.clone());
        self.condition(&match range.thru.clone() {
            Some(high) => Condition::Within { value, low, high },
            None => Condition::Compare(value, exact::Relation::Equal, low),
        })
    }

    /// A switch is known by the name of one of its states.
    fn switch(&mut self, switch: u8, is_on: bool) -> Cond {
        let names = self.unit.switch_names.iter().filter(|name| name.switch == switch);
        let Some(name) = names.min_by_key(|name| name.is_on != is_on) else { return unknown() };
        let id = self.symbols.data.switch(&name.name);
        let test = is_true(Expr::Field(self.symbols.field(id)));
        if name.is_on == is_on { test } else { test.negated() }
    }
}
