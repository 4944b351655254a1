//! What the lines just before have assigned, with nothing between that could have changed it.

use std::sync::Arc;

use shallflow_model::{Action, Cond, Expr, Literal, Resource, Text, Verb};

const MOST_KEPT: usize = 16;

#[derive(Default, Clone)]
pub struct Recent<'a> {
    /// Each field with its value.
    values: Vec<(&'a Expr, Value<'a>)>,
    /// What the very last action read or wrote. A loop may take the reading of the next record in unsaid.
    pub used: Option<&'a Resource>,
}

#[derive(Clone, Copy)]
enum Value<'a> {
    Fixed(&'a Literal),
    Worked(&'a Expr),
}

fn touches(value: &Expr, target: &Expr) -> bool {
    let (mut touches, storage) = (false, target.field().map(|field| field.storage));
    value.visit(&mut |part| {
        touches |= part.field().is_some_and(|field| storage.is_none_or(|written| field.storage.overlaps(written)))
    });
    touches
}

impl<'a> Recent<'a> {
    pub fn note(&mut self, action: &'a Action) {
        self.used = match action {
            Action::Transfer(transfer) if transfer.verb != Verb::ReadNext => Some(&transfer.resource),
            _ => None,
        };
        let Some(target) = action.target() else { return self.values.clear() };
        self.values.retain(|(field, held)| {
            !touches(field, target) && !matches!(held, Value::Worked(value) if touches(value, target))
        });
        let value = match action {
            Action::Mark { state, .. } => state.values.first().map(|(first, _)| Value::Fixed(first)),
            Action::Set { value, .. } if let Some(fixed) = value.literal() => Some(Value::Fixed(fixed)),
            Action::Set { value, .. } if value.field().is_none() && !touches(value, target) => {
                Some(Value::Worked(value))
            }
            _ => None,
        };
        if let (Expr::Field(_), Some(value)) = (target, value) {
            self.values.drain(..(self.values.len() + 1).saturating_sub(MOST_KEPT));
            self.values.push((target, value));
        }
    }

    /// The fields within some arguments that hold a fixed text, by name.
    pub fn bound(&self, arguments: &[Expr]) -> Vec<(Text, Text)> {
        let passed = self.values.iter().filter(|(field, _)| arguments.iter().any(|argument| touches(argument, field)));
        let named = passed.filter_map(|(field, value)| match value {
            Value::Fixed(Literal::Text(text)) => Some((field.field()?.name.clone(), text.trim_end().into())),
            _ => None,
        });
        named.collect()
    }

    /// A test, with the name of a field in place of the formula that it has just been given.
    pub fn named_in(&self, test: &Cond) -> Cond {
        match test {
            Cond::All(parts) => Cond::All(parts.iter().map(|part| self.named_in(part)).collect()),
            Cond::Any(parts) => Cond::Any(parts.iter().map(|part| self.named_in(part)).collect()),
            Cond::Compare { left, relation, right } => Cond::compare(self.named(left), *relation, self.named(right)),
            other => other.clone(),
        }
    }

    fn holder(&self, value: &Expr) -> Option<Expr> {
        self.values
            .iter()
            .rfind(|(_, held)| matches!(held, Value::Worked(held) if *held == value))
            .map(|(field, _)| (*field).clone())
    }

    fn named(&self, value: &Expr) -> Expr {
        self.holder(value).unwrap_or_else(|| {
            let rebuilt = match value {
                Expr::Binary(operator, pair) => Expr::binary(*operator, self.named(&pair.0), self.named(&pair.1)),
                Expr::Stored { value, digits, rounded } => {
                    Expr::Stored { value: Arc::new(self.named(value)), digits: *digits, rounded: *rounded }
                }
                other => other.clone(),
            };
            self.holder(&rebuilt).unwrap_or(rebuilt)
        })
    }
}
