//! Conditions, with their abbreviations written out.

use shallflow_cobol_syntax::text::TokenKind;
use shallflow_cobol_syntax::tree::{self, ConditionKind};
use shallflow_model::GapKind;

use super::environment::switch_number;
use super::expression::Lacking;
use super::literal::number_of;
use super::scope::Symbol;
use super::{Lowered, Lowerer};
use crate::{Category, Class, Condition, ConditionId, Expr, Figurative, ItemId, Reference, Relation};

/// The subject and the relation that an abbreviated test takes over from the one before.
#[derive(Default)]
pub struct Implied {
    subject: Option<Expr>,
    relation: Option<Relation>,
    /// No test has come yet, so a name that is not known can only be a value.
    awaits_value: bool,
    follows_literal: bool,
}

impl Implied {
    pub fn equal_to(subject: Expr) -> Self {
        Self { subject: Some(subject), relation: Some(Relation::Equal), awaits_value: true, follows_literal: false }
    }
}

impl Lowerer<'_> {
    pub(super) fn condition(&mut self, written: &tree::Condition) -> Condition {
        self.condition_with(written, Implied::default())
    }

    /// A condition that cannot be lowered keeps its place, so that what it guards is not lost.
    pub(super) fn condition_with(&mut self, written: &tree::Condition, mut implied: Implied) -> Condition {
        let outer = self.notes.as_mut().and_then(|notes| notes.doubt.take());
        let test = self.test(written, &mut implied);
        match (test, self.notes.as_mut().and_then(|notes| std::mem::replace(&mut notes.doubt, outer))) {
            (Ok(test), None) => test,
            (Ok(test), Some(reason)) => self.unsupported_test(written.span, reason, Some(test)),
            (Err(reason), _) => self.unsupported_test(written.span, reason, None),
        }
    }

    pub(super) fn unsupported_test(
        &mut self,
        span: tree::Span,
        reason: String,
        likely: Option<Condition>,
    ) -> Condition {
        let tokens = &self.source.tokens;
        let first = tokens.partition_point(|token| token.line < span.first);
        // A line can be long, and hold many conditions.
        let count = tokens[first..].iter().take(4096).take_while(|token| token.line <= span.last).count();
        if likely.is_none() || !self.lacks_member() {
            let kind = if likely.is_some() { GapKind::Guessed } else { GapKind::NotUnderstood };
            self.gap_of(kind, span.into(), &reason);
        }
        Condition::Unsupported {
            reason: reason.into(),
            items: self.items_named(first..first + count),
            likely: likely.map(Box::new),
        }
    }

    /// Every item that these words may mean.
    pub(super) fn items_named(&self, tokens: tree::Tokens) -> Vec<ItemId> {
        let mut items = Vec::new();
        for token in self.source.tokens[tokens].iter().filter(|token| token.kind == TokenKind::Word) {
            for symbol in self.meanings(&token.text) {
                match symbol {
                    Symbol::Item(item) => items.push(*item),
                    Symbol::Condition(condition) => items.push(self.unit[*condition].item),
                    Symbol::File(file) => items.extend(self.unit[*file].records.iter().chain(&self.unit[*file].status)),
                    Symbol::Layout(layout) => {
                        items.extend(layout.shown.iter().chain(&layout.filled).filter_map(|item| {
                            match self.lookup(&item.name, &item.qualifiers) {
                                Ok(Some(Symbol::Item(item))) => Some(*item),
                                _ => None,
                            }
                        }))
                    }
                    _ => {}
                }
            }
        }
        items.sort_unstable();
        items.dedup();
        items
    }

    fn test(&mut self, written: &tree::Condition, implied: &mut Implied) -> Lowered<Condition> {
        match &written.kind {
            ConditionKind::Compare { subject, relation, object } => {
                let subject = self.subject(subject.as_ref(), Some(*relation), implied)?;
                implied.follows_literal = !matches!(object, tree::Expr::Reference(_));
                Ok(Condition::Compare(subject, *relation, self.expression(object)?))
            }
            ConditionKind::Class { subject, class, is_negated } => {
                let subject = self.subject(subject.as_ref(), None, implied)?;
                Ok(negated_if(*is_negated, self.class_test(subject, class)?))
            }
            ConditionKind::Bare(value) => self.bare(value, implied),
            ConditionKind::Distributed { subject, relation, over } => {
                self.subject(subject.as_ref(), *relation, implied)?;
                implied.awaits_value = true;
                self.test(over, implied)
            }
            ConditionKind::EmptySet(name) => Ok(Condition::Set { name: name.as_str().into(), is_member: false }),
            ConditionKind::SetMember(name) => Ok(Condition::Set { name: name.as_str().into(), is_member: true }),
            ConditionKind::Not(inner) => Ok(negated_if(true, self.test(inner, implied)?)),
            ConditionKind::And(all) => self.tests(all, implied).map(Condition::And),
            ConditionKind::Or(all) => self.tests(all, implied).map(Condition::Or),
            ConditionKind::Unread(tokens) => Err(self.source.not_understood(tokens.clone())),
        }
    }

    fn tests(&mut self, all: &[tree::Condition], implied: &mut Implied) -> Lowered<Vec<Condition>> {
        all.iter().map(|one| self.test(one, implied)).collect()
    }

    fn subject(
        &mut self,
        written: Option<&tree::Expr>,
        relation: Option<tree::Relation>,
        implied: &mut Implied,
    ) -> Lowered<Expr> {
        if let Some(written) = written {
            (implied.subject, implied.relation) = (Some(self.expression(written)?), None);
        }
        (implied.relation, implied.awaits_value) = (relation.or(implied.relation), false);
        implied.subject.clone().ok_or_else(|| "a comparison has no subject".to_owned())
    }

    fn bare(&mut self, value: &tree::Expr, implied: &mut Implied) -> Lowered<Condition> {
        if let Some(test) = self.named_test(value)? {
            return Ok(test);
        }
        let unknown = match value {
            tree::Expr::Reference(name)
                if self.find(&name.name, &name.qualifiers)?.is_none() && !self.is_repository_function(&name.name) =>
            {
                Some(name)
            }
            _ => None,
        };
        match (implied.subject.clone().zip(implied.relation), unknown) {
            (Some((subject, relation)), Some(name))
                if !implied.awaits_value && self.stand_in(name).is_none() && !self.is_vendors(&name.name) =>
            {
                self.doubt(format!("{} is not defined, so it may be a value or a condition", name.name))?;
                if implied.follows_literal {
                    return self.condition_use(name).map(|(name, item)| Condition::Named(name, item));
                }
                Ok(Condition::Compare(subject, relation, self.expression(value)?))
            }
            (Some((subject, relation)), _) => Ok(Condition::Compare(subject, relation, self.expression(value)?)),
            (None, Some(name)) => self.condition_use(name).map(|(name, item)| Condition::Named(name, item)),
            (None, None) => Err("a value stands where a condition is needed".to_owned()),
        }
    }

    /// The test that a value stands for, if it is the name of a condition or of a switch's state.
    pub(super) fn named_test(&mut self, value: &tree::Expr) -> Lowered<Option<Condition>> {
        let tree::Expr::Reference(name) = value else { return Ok(None) };
        Ok(match self.find(&name.name, &name.qualifiers)? {
            Some(Symbol::SwitchState(system, is_on)) => {
                let named =
                    crate::SwitchName { name: name.name.as_str().into(), switch: switch_number(&system)?, is_on };
                let test = negated_if(!is_on, Condition::Switch(named.switch));
                if !self.unit.switch_names.contains(&named) {
                    self.unit.switch_names.push(named);
                }
                Some(test)
            }
            Some(Symbol::Condition(_)) => {
                self.condition_use(name).map(|(name, item)| Some(Condition::Named(name, item)))?
            }
            None if self.stand_in(name).is_some_and(|item| !self.unit[item].conditions.is_empty()) => {
                self.condition_use(name).map(|(name, item)| Some(Condition::Named(name, item)))?
            }
            _ => None,
        })
    }

    pub(super) fn condition_use(&mut self, name: &tree::Reference) -> Lowered<(ConditionId, Reference)> {
        let condition = match self.find(&name.name, &name.qualifiers)? {
            Some(Symbol::Condition(condition)) => condition,
            Some(_) => return Err(format!("{} is not a condition name", name.name)),
            None => self.undefined_condition(name),
        };
        Ok((condition, self.use_of(self.unit[condition].item, name, Lacking::Refused)?))
    }

    fn class_test(&mut self, subject: Expr, class: &tree::Class) -> Lowered<Condition> {
        let class = match class {
            tree::Class::Numeric => Class::Numeric,
            tree::Class::Alphabetic => Class::Alphabetic,
            tree::Class::AlphabeticLower => Class::AlphabeticLower,
            tree::Class::AlphabeticUpper => Class::AlphabeticUpper,
            tree::Class::DoubleByte => return Err("the double-byte classes are not supported".to_owned()),
            tree::Class::Positive => return Ok(Condition::Compare(subject, Relation::Greater, number_of(0))),
            tree::Class::Negative => return Ok(Condition::Compare(subject, Relation::Less, number_of(0))),
            tree::Class::Zero => {
                let is_text =
                    matches!(&subject, Expr::Item(item) if item.slice.is_some() || !self.is_numeric(item.item));
                let zero = if is_text { Expr::Figurative(Figurative::Zero) } else { number_of(0) };
                return Ok(Condition::Compare(subject, Relation::Equal, zero));
            }
            tree::Class::Omitted => match subject {
                Expr::Item(item) => return Ok(Condition::Compare(Expr::AddressOf(item), Relation::Equal, Expr::Null)),
                _ => return Err("only a parameter can be omitted".to_owned()),
            },
            tree::Class::Named(name) => match self.lookup(name, &[])? {
                Some(Symbol::Class(class)) => class.clone(),
                _ => return Err(format!("the class {name} is not defined")),
            },
        };
        Ok(Condition::Class(subject, class))
    }

    pub(super) fn is_numeric(&self, item: ItemId) -> bool {
        self.unit[item].field.as_ref().is_some_and(|field| field.category() == Some(Category::Numeric))
    }
}

pub fn negated_if(is_negated: bool, condition: Condition) -> Condition {
    match condition {
        _ if !is_negated => condition,
        Condition::Constant(value) => Condition::Constant(!value),
        _ => Condition::Not(Box::new(condition)),
    }
}
