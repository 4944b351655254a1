//! Terms as values.

use std::sync::Arc;

use shallflow_model::{Expr, Literal, Operator};

use super::{Lowering, is_told_apart};
use crate::literals::wrapped_number;
use crate::syntax::{Binary, Form, Term};

/// A list or a record of more parts than this is told by its first ones.
const MAX_LISTED: usize = 12;
const MAX_QUOTED: usize = 80;

/// "{}", "{} and {}", "{}, {} and {}".
pub fn holes(count: usize) -> String {
    shallflow_wording::phrases::joined(std::iter::repeat_n("{}".to_owned(), count), " and ")
}

impl<'a> Lowering<'a> {
    pub(super) fn values(&mut self, terms: &'a [Term]) -> Vec<Expr> {
        let mut values: Vec<Expr> = terms.iter().take(MAX_LISTED).map(|term| self.value(term)).collect();
        values.extend((terms.len() > MAX_LISTED).then(|| Expr::phrase("others", [])));
        values
    }

    /// The source itself, for what has no words.
    pub(super) fn quoted(&self, term: &Term) -> Expr {
        let text = term.span.of(&self.file.text).split_whitespace().take(MAX_QUOTED).collect::<Vec<_>>().join(" ");
        let more = if text.chars().count() > MAX_QUOTED { "..." } else { "" };
        Expr::phrase(format!("the value of \"{}{more}\"", text.chars().take(MAX_QUOTED).collect::<String>()), [])
    }

    pub(super) fn value(&mut self, term: &'a Term) -> Expr {
        if let Some(known) = self.constant(term).or_else(|| wrapped_number(term).map(Expr::Literal)) {
            return known;
        }
        match &term.form {
            Form::Nothing => Expr::Literal(Literal::Null),
            Form::Literal(literal) => Expr::Literal(literal.clone()),
            Form::Name(name) if matches!(name.as_str(), "None" | "undefined" | "nullopt") => {
                Expr::Literal(Literal::Null)
            }
            Form::This | Form::Super => self.this(),
            Form::Template(parts) => Expr::Concat(parts.iter().map(|part| self.value(part)).collect()),
            Form::Member(base, name) if name == "length" => Expr::phrase("the length of {}", [self.value(base)]),
            Form::Name(_) | Form::Member(..) | Form::Index(..) if let Some(field) = self.field(term) => field,
            Form::Member(base, name) => {
                Expr::phrase(format!("the {} of {{}}", self.glossary.words(name)), [self.value(base)])
            }
            Form::Index(base, index) => match self.value(base) {
                table @ (Expr::Field(_) | Expr::Entry(..)) => Expr::Entry(Arc::new(table), [self.value(index)].into()),
                other => Expr::phrase("entry {} of {}", [self.value(index), other]),
            },
            Form::Slice(base, range) => Expr::phrase("the part of {} at {}", [self.value(base), self.value(range)]),
            Form::Range(from, to, includes_end) => match (from.is_nothing(), to.is_nothing()) {
                (true, true) => Expr::phrase("every position", []),
                (false, true) => Expr::phrase("{} and after", [self.value(from)]),
                (true, false) => {
                    Expr::phrase(if *includes_end { "up to {}" } else { "those before {}" }, [self.value(to)])
                }
                (false, false) => Expr::phrase(
                    if *includes_end { "{} to {}" } else { "{} up to but not including {}" },
                    [self.value(from), self.value(to)],
                ),
            },
            Form::Call(callee, arguments) => self.result_of(term, callee, arguments),
            Form::New(class, arguments) => self.made(class.name(), arguments),
            Form::Named(name, value) => self.named(name, value),
            Form::Spread(inner) | Form::Unwrap(inner) | Form::Handler(_, inner) | Form::Labelled(_, inner) => {
                self.value(inner)
            }
            Form::Cast(_, inner) if !inner.is_nothing() => self.value(inner),
            Form::List(items) => match items.as_slice() {
                [] => Expr::phrase("an empty list", []),
                [Term { form: Form::Spread(inner), .. }] => self.value(inner),
                _ => {
                    let items = self.values(items);
                    Expr::phrase(holes(items.len()), items)
                }
            },
            Form::Map(pairs) if pairs.is_empty() => Expr::phrase("an empty record", []),
            Form::Map(pairs) => {
                let member = |(key, value): &'a (Term, Term)| match key.as_text() {
                    Some(name) => self.named(name, value),
                    None if key.is_nothing() => self.value(value),
                    None => Expr::phrase("{} for {}", [self.value(value), self.value(key)]),
                };
                let members: Vec<Expr> = pairs.iter().take(MAX_LISTED).map(member).collect();
                Expr::phrase(
                    format!(
                        "a record with {}{}",
                        holes(members.len()),
                        if pairs.len() > MAX_LISTED { ", among others" } else { "" }
                    ),
                    members,
                )
            }
            Form::Binary(Binary::Or, left, right) if !self.is_test(left) => {
                self.combined(Binary::Fallback, left, right)
            }
            Form::Binary(Binary::Compare(_) | Binary::And | Binary::Or | Binary::In, ..)
            | Form::Not(_)
            | Form::Is(..)
            | Form::Matches(..) => Expr::Truth(Arc::new(self.condition(term))),
            Form::Binary(operator, left, right) => self.combined(*operator, left, right),
            Form::If(arms) => {
                arms.iter().rev().fold(Expr::Literal(Literal::Null), |other, arm| match arm.condition.is_nothing() {
                    true => self.value(&arm.body),
                    false => {
                        let (value, test) =
                            (self.value(&arm.body), Expr::Truth(Arc::new(self.condition(&arm.condition))));
                        Expr::phrase("({} or else {}, depending on {})", [value, other, test])
                    }
                })
            }
            Form::Each(parts) => {
                let [item, collection, body] = &**parts;
                self.name_item(item, collection);
                let (item, collection) = (self.value(item), self.value(collection));
                match &body.form {
                    Form::If(arms) if arms.len() == 1 => {
                        let test = Expr::Truth(Arc::new(self.condition(&arms[0].condition)));
                        Expr::phrase(
                            "{}, for {} in {}, chosen by {}",
                            [self.value(&arms[0].body), item, collection, test],
                        )
                    }
                    _ => Expr::phrase("{}, for {} in {}", [self.value(body), item, collection]),
                }
            }
            Form::Definition(scope) => self.callback(*scope),
            Form::Block(statements) if let [only] = statements.as_slice() => self.value(only),
            Form::Return(value) | Form::Assign(_, None, value) | Form::Declare(_, _, value) => self.value(value),
            _ => self.quoted(term),
        }
    }

    fn named(&mut self, name: &str, value: &'a Term) -> Expr {
        let (words, value) = (self.glossary.words(name), self.value(value));
        if value.field().is_some_and(|field| field.words.ends_with(&*words)) {
            value
        } else {
            Expr::phrase(format!("{{}} as the {words}"), [value])
        }
    }

    pub(super) fn made(&mut self, class: &str, arguments: &'a [Term]) -> Expr {
        let class = match class {
            "Self" => shallflow_wording::value(&self.this()).trim_start_matches("the ").into(),
            crate::syntax::Type::LIST | "" => "collection".into(),
            _ => self.glossary.words(class),
        };
        let arguments = self.values(arguments);
        let with = if arguments.is_empty() { "" } else { " with " };
        Expr::phrase(format!("a new {class}{with}{}", holes(arguments.len())), arguments)
    }

    fn combined(&mut self, operator: Binary, left: &'a Term, right: &'a Term) -> Expr {
        match (operator, left.as_text(), &right.form) {
            (Binary::Arithmetic(Operator::Remainder), Some(format), Form::List(items)) => self.formatted(format, items),
            (Binary::Arithmetic(Operator::Remainder), Some(format), _) => {
                self.formatted(format, std::slice::from_ref(right))
            }
            _ => {
                let (left, right) = (self.value(left), self.value(right));
                combine(operator, left, right)
            }
        }
    }

    /// A callback of one expression is that expression. Any other is told after its statement.
    fn callback(&mut self, index: usize) -> Expr {
        let scope = &self.file.scopes[index];
        if is_told_apart(scope) || scope.function().is_none() {
            return Expr::phrase(format!("\"{}\"", self.glossary.title(scope.short_name())), []);
        }
        let mut body = &scope.body;
        while let Form::Block(statements) = &body.form
            && let [only] = statements.as_slice()
        {
            body = only;
        }
        let value = if let Form::Return(value) = &body.form { value } else { body };
        if matches!(
            value.form,
            Form::Block(_)
                | Form::If(_)
                | Form::Switch(..)
                | Form::Try(..)
                | Form::While(..)
                | Form::Assign(..)
                | Form::Raise(_)
        ) {
            self.callbacks.push(index);
            return Expr::phrase("the steps that follow", []);
        }
        let outer = std::mem::replace(&mut self.scope, index);
        let value = self.value(value);
        self.scope = outer;
        value
    }
}

pub fn combine(operator: Binary, left: Expr, right: Expr) -> Expr {
    let is_text = |value: &Expr| matches!(value, Expr::Concat(_)) || matches!(value.literal(), Some(Literal::Text(_)));
    let parts = |value: Expr| if let Expr::Concat(parts) = value { parts.to_vec() } else { vec![value] };
    match operator {
        Binary::Arithmetic(Operator::Add) | Binary::Bits("<<") if is_text(&left) || is_text(&right) => {
            Expr::Concat([parts(left), parts(right)].concat().into())
        }
        Binary::Arithmetic(operator) => Expr::binary(operator, left, right),
        Binary::WholeDivision => Expr::phrase("({}, rounded down)", [Expr::binary(Operator::Divide, left, right)]),
        Binary::Bits("<<") => Expr::phrase("({} shifted left by {})", [left, right]),
        Binary::Bits(">>") => Expr::phrase("({} shifted right by {})", [left, right]),
        Binary::Bits("&") => Expr::phrase("the bits that {} shares with {}", [left, right]),
        Binary::Bits("|") => Expr::phrase("the bits of {} together with {}", [left, right]),
        Binary::Bits("^") => Expr::phrase("the bits in which {} differs from {}", [left, right]),
        Binary::Bits(_) => Expr::phrase("the bits of {} without {}", [left, right]),
        Binary::And => Expr::phrase("both {} and {}", [left, right]),
        Binary::Or | Binary::Fallback | Binary::Compare(_) | Binary::In => {
            Expr::phrase("{} (or, failing that, {})", [left, right])
        }
    }
}
