//! Arithmetic, `CORRESPONDING`, `INITIALIZE` and `SET`.

use rustc_hash::FxHashMap;
use shallflow_cobol_syntax::tree::{self, Event, Setting};

use super::environment::switch_number;
use super::expression::{Lacking, binary};
use super::statement::Inner;
use super::{Lowered, Lowerer};
use crate::{
    Action, Arithmetic, Assignment, Category, Expr, Initialize, ItemId, Operator, Phrases, Reference, Rounding, Target,
    Usage, Verb,
};

/// Of one `ADD` or `SUBTRACT`. Their sum is as deep as they are many.
const MOST_OPERANDS: usize = 400;

impl Lowerer<'_> {
    pub(super) fn move_corresponding(&mut self, from: &tree::Expr, to: &[tree::Reference]) -> Lowered<Vec<Action>> {
        let from = self.target(from)?;
        self.each(to, |lowerer, to| {
            let to = lowerer.reference(to)?;
            let pairs =
                lowerer.corresponding(&from, &to, false).or_else(|reason| lowerer.doubt(reason).map(|()| Vec::new()));
            Ok(Action::MoveCorresponding { pairs: pairs?, from: from.clone(), to })
        })
    }

    fn corresponding(
        &self,
        from: &Reference,
        to: &Reference,
        only_numbers: bool,
    ) -> Lowered<Vec<(Reference, Reference)>> {
        for group in [from, to] {
            if self.unit[group.item].children.is_empty() || group.slice.is_some() || self.is_undefined(group.item) {
                return Err(format!(
                    "CORRESPONDING needs the parts of {}, which are not known",
                    self.name_of(group.item)
                ));
            }
        }
        let mut pairs = Vec::new();
        self.pair_parts(from.item, to.item, &mut pairs);
        pairs.retain(|(from, to)| !only_numbers || (self.is_numeric(*from) && self.is_numeric(*to)));
        let part = |item, group: &Reference| Reference { item, ..group.clone() };
        Ok(pairs.into_iter().map(|(one, other)| (part(one, from), part(other, to))).collect())
    }

    fn pair_parts(&self, from: ItemId, to: ItemId, pairs: &mut Vec<(ItemId, ItemId)>) {
        let parts = |group: ItemId| {
            self.unit[group].children.iter().filter_map(|&id| {
                let item = &self.unit[id];
                let is_address =
                    item.field.as_ref().is_some_and(|field| matches!(field.usage, Usage::Index | Usage::Pointer));
                item.name
                    .as_deref()
                    .filter(|_| item.redefines.is_none() && item.occurs.is_none() && !is_address)
                    .zip(Some(id))
            })
        };
        let targets: FxHashMap<&str, ItemId> = parts(to).collect();
        for (source, target) in parts(from).filter_map(|(name, source)| Some((source, *targets.get(name)?))) {
            if self.unit[source].field.is_some() || self.unit[target].field.is_some() {
                pairs.push((source, target));
            } else {
                self.pair_parts(source, target, pairs);
            }
        }
    }

    fn rounded_target(&mut self, target: &tree::Target) -> Lowered<Target> {
        Ok(Target { reference: self.target(&target.item)?, rounding: rounding_of(target.rounding) })
    }

    pub(super) fn compute(
        &mut self,
        targets: &[tree::Target],
        value: &tree::Expr,
        inner: &mut Inner,
    ) -> Lowered<Action> {
        let (targets, value) = (self.each(targets, Self::rounded_target)?, self.expression(value)?);
        let assignments = vec![Assignment { value, update: None, targets }];
        Ok(arithmetic(Verb::Compute, assignments, None, inner.take(&[Event::SizeError])?))
    }

    pub(super) fn arithmetic(&mut self, written: &tree::Arithmetic, inner: &mut Inner) -> Lowered<Action> {
        let (verb, operator) = match written.verb {
            tree::Verb::Add => (Verb::Add, Operator::Add),
            tree::Verb::Subtract => (Verb::Subtract, Operator::Subtract),
            tree::Verb::Multiply => (Verb::Multiply, Operator::Multiply),
            tree::Verb::DivideInto | tree::Verb::DivideBy => (Verb::Divide, Operator::Divide),
        };
        let most =
            if matches!(verb, Verb::Add | Verb::Subtract) && !written.is_corresponding { MOST_OPERANDS } else { 1 };
        let has_giving = !written.giving.is_empty();
        if written.operands.len() > most
            || (has_giving && written.others.len() > if verb == Verb::Add { most } else { 1 })
        {
            return Err("it has too many operands".to_owned());
        }
        if written.remainder.is_some() && (verb != Verb::Divide || written.giving.len() != 1) {
            return Err("REMAINDER needs a division with one quotient".to_owned());
        }
        let operands = self.each(&written.operands, Self::expression)?;
        let value =
            operands.into_iter().reduce(|sum, next| binary(sum, Operator::Add, next)).ok_or("it has no operand")?;
        let assignments = if has_giving {
            let others = self.each(&written.others, |lowerer, other| lowerer.expression(&other.item))?;
            let value = others.into_iter().fold(value, |value, other| match written.verb {
                tree::Verb::Subtract | tree::Verb::DivideInto => binary(other, operator, value),
                _ => binary(value, operator, other),
            });
            vec![Assignment { value, update: None, targets: self.each(&written.giving, Self::rounded_target)? }]
        } else if written.verb == tree::Verb::DivideBy {
            return Err("DIVIDE ... BY needs GIVING".to_owned());
        } else {
            let targets = self.each(&written.others, Self::rounded_target)?;
            match value {
                Expr::Item(group) if written.is_corresponding => self.paired(&group, operator, &targets)?,
                _ => vec![Assignment { value, update: Some(operator), targets }],
            }
        };
        let remainder = self.maybe(written.remainder.as_ref(), Self::reference)?;
        Ok(arithmetic(verb, assignments, remainder, inner.take(&[Event::SizeError])?))
    }

    fn paired(&self, from: &Reference, operator: Operator, groups: &[Target]) -> Lowered<Vec<Assignment>> {
        let mut assignments = Vec::new();
        for group in groups {
            assignments.extend(self.corresponding(from, &group.reference, true)?.into_iter().map(
                |(from, reference)| {
                    let targets = vec![Target { reference, rounding: group.rounding }];
                    Assignment { value: Expr::Item(from), update: Some(operator), targets }
                },
            ));
        }
        Ok(assignments)
    }

    pub(super) fn initialize(&mut self, written: &tree::Initialize) -> Lowered<Action> {
        if written.to_value.iter().any(|category| *category != tree::Category::All) {
            return Err("TO VALUE for one category is not supported".to_owned());
        }
        let replacing = self.each(&written.replacing, |lowerer, (category, value)| {
            let category = match category {
                tree::Category::Alphabetic => Category::Alphabetic,
                tree::Category::Alphanumeric => Category::Alphanumeric,
                tree::Category::AlphanumericEdited => Category::AlphanumericEdited,
                tree::Category::Numeric => Category::Numeric,
                tree::Category::NumericEdited => Category::NumericEdited,
                tree::Category::All | tree::Category::National => {
                    return Err("this category is not supported".to_owned());
                }
            };
            Ok((category, lowerer.expression(value)?))
        })?;
        let to_value = !written.to_value.is_empty();
        let to_default = written.to_default || (!to_value && replacing.is_empty());
        let (targets, with_filler) = (self.each(&written.targets, Self::reference)?, written.with_filler);
        Ok(Action::Initialize(Box::new(Initialize { targets, with_filler, to_value, replacing, to_default })))
    }

    pub(super) fn set(&mut self, (targets, setting): &(Vec<tree::Expr>, Setting)) -> Lowered<Vec<Action>> {
        let name = |target: &tree::Expr| match target {
            tree::Expr::Reference(name) => Ok((**name).clone()),
            _ => Err("a name is needed here".to_owned()),
        };
        let action = match setting {
            Setting::To(value) => return self.set_to(targets, value),
            Setting::UpBy(step) | Setting::DownBy(step) => {
                let update = Some(if matches!(setting, Setting::UpBy(_)) { Operator::Add } else { Operator::Subtract });
                let targets = self.each(targets, Self::target)?.into_iter();
                let targets = targets.map(|reference| Target { reference, rounding: Rounding::Truncation }).collect();
                let assignment = Assignment { value: self.expression(step)?, update, targets };
                arithmetic(Verb::Set, vec![assignment], None, Phrases::default())
            }
            Setting::Truth(to) => {
                let names = self.each(targets, |lowerer, target| lowerer.condition_use(&name(target)?))?;
                let lacks_value = |(name, item): &&(crate::ConditionId, Reference)| {
                    !to && self.unit[*name].false_value.is_none() && !self.is_undefined(item.item)
                };
                if let Some((name, _)) = names.iter().find(lacks_value) {
                    self.doubt(format!("{} has no value for FALSE", self.unit[*name].name))?;
                }
                Action::SetCondition { names, to: *to }
            }
            Setting::Switch(is_on) => Action::SetSwitches(self.each(targets, |lowerer, target| {
                let name = name(target)?.name;
                Ok((switch_number(&lowerer.system_name(&name).unwrap_or(name))?, *is_on))
            })?),
            Setting::Environment(_) => return Err("SET ENVIRONMENT is not supported".to_owned()),
        };
        Ok(vec![action])
    }

    fn set_to(&mut self, targets: &[tree::Expr], value: &tree::Expr) -> Lowered<Vec<Action>> {
        let (value, mut items, mut addresses) = (self.expression(value)?, Vec::new(), Vec::new());
        for target in targets {
            match target {
                tree::Expr::AddressOf(item) => addresses.push(self.loose_reference(item, Lacking::First)?),
                _ => items.push(self.target(target)?),
            }
        }
        let mut actions = Vec::new();
        if !addresses.is_empty() {
            actions.push(Action::SetAddress { items: addresses, to: value.clone() });
        }
        match value {
            _ if items.is_empty() => {}
            Expr::Binary(..) | Expr::Negate(_) => {
                let targets = items.into_iter().map(|reference| Target { reference, rounding: Rounding::Truncation });
                let assignment = Assignment { value, update: None, targets: targets.collect() };
                actions.push(arithmetic(Verb::Set, vec![assignment], None, Phrases::default()));
            }
            _ => actions.push(Action::Move { from: value, to: items }),
        }
        Ok(actions)
    }
}

fn arithmetic(verb: Verb, assignments: Vec<Assignment>, remainder: Option<Reference>, size_error: Phrases) -> Action {
    Action::Arithmetic(Box::new(Arithmetic { verb, assignments, remainder, size_error }))
}

fn rounding_of(rounding: Option<tree::Rounding>) -> Rounding {
    match rounding {
        None | Some(tree::Rounding::Truncation) => Rounding::Truncation,
        Some(tree::Rounding::NearestAwayFromZero) => Rounding::NearestAwayFromZero,
        Some(tree::Rounding::NearestEven) => Rounding::NearestEven,
        Some(tree::Rounding::NearestTowardZero) => Rounding::NearestTowardZero,
        Some(tree::Rounding::AwayFromZero) => Rounding::AwayFromZero,
        Some(tree::Rounding::TowardGreater) => Rounding::TowardGreater,
        Some(tree::Rounding::TowardLesser) => Rounding::TowardLesser,
        Some(tree::Rounding::Prohibited) => Rounding::Prohibited,
    }
}
