//! `STRING`, `UNSTRING`, `INSPECT` and `EXAMINE`.

use shallflow_cobol_syntax::tree::{self, Event, Scope};

use super::literal::number_of;
use super::statement::Inner;
use super::{Lowered, Lowerer};
use crate::{
    Action, Bounds, Concatenation, Converting, Delimiter, Expr, Inspect, Literal, Matching, Pattern, Reference,
    Unstring, UnstringTarget,
};

impl Lowerer<'_> {
    /// A value that is used as text. A number stands for its digits.
    fn text(&mut self, value: &tree::Expr) -> Lowered<Expr> {
        match value {
            tree::Expr::Number(digits) if digits.bytes().all(|digit| digit.is_ascii_digit()) => {
                Ok(Expr::Literal(Literal::Text(digits.as_str().into())))
            }
            _ => self.expression(value),
        }
    }

    pub(super) fn string(
        &mut self,
        parts: &[(tree::Expr, Option<tree::Expr>)],
        into: &tree::Reference,
        pointer: Option<&tree::Reference>,
        inner: &mut Inner,
    ) -> Lowered<Action> {
        Ok(Action::String(Box::new(Concatenation {
            parts: self.each(parts, |lowerer, (value, delimiter)| {
                Ok((lowerer.text(value)?, lowerer.maybe(delimiter.as_ref(), Self::text)?))
            })?,
            into: self.reference(into)?,
            pointer: self.maybe(pointer, Self::reference)?,
            overflow: inner.take(&[Event::Overflow])?,
        })))
    }

    pub(super) fn unstring(&mut self, written: &tree::Unstring, inner: &mut Inner) -> Lowered<Action> {
        Ok(Action::Unstring(Box::new(Unstring {
            from: self.text(&written.from)?,
            delimiters: self.each(&written.delimiters, |lowerer, (value, is_all)| {
                Ok(Delimiter { value: lowerer.text(value)?, is_all: *is_all })
            })?,
            into: self.each(&written.into, |lowerer, target| {
                Ok(UnstringTarget {
                    field: lowerer.reference(&target.item)?,
                    delimiter: lowerer.maybe(target.delimiter.as_ref(), Self::reference)?,
                    count: lowerer.maybe(target.count.as_ref(), Self::reference)?,
                })
            })?,
            pointer: self.maybe(written.pointer.as_ref(), Self::reference)?,
            tallying: self.maybe(written.tallying.as_ref(), Self::reference)?,
            overflow: inner.take(&[Event::Overflow])?,
        })))
    }

    pub(super) fn inspect(&mut self, written: &tree::Inspect) -> Lowered<Action> {
        let subject = self.expression(&written.subject)?;
        if !matches!(subject, Expr::Item(_)) && (written.converting.is_some() || !written.replacing.is_empty()) {
            return Err("only a data item can be changed".to_owned());
        }
        Ok(Action::Inspect(Box::new(Inspect {
            subject,
            tallying: self.each(&written.tallying, |lowerer, (counter, pattern)| {
                Ok((lowerer.pattern(pattern)?, lowerer.reference(counter)?))
            })?,
            replacing: self.each(&written.replacing, |lowerer, (pattern, by)| {
                Ok((lowerer.pattern(pattern)?, lowerer.text(by)?))
            })?,
            converting: self.maybe(written.converting.as_ref(), |lowerer, (pattern, to)| {
                let from = lowerer.text(pattern.text.as_ref().ok_or("nothing is converted")?)?;
                Ok(Converting { from, to: lowerer.text(to)?, bounds: lowerer.bounds(pattern)? })
            })?,
        })))
    }

    fn pattern(&mut self, pattern: &tree::Pattern) -> Lowered<Pattern> {
        let matching = match (pattern.scope, self.maybe(pattern.text.as_ref(), Self::text)?) {
            (Scope::Characters, None) => Matching::Characters,
            (Scope::All, Some(text)) => Matching::All(text),
            (Scope::Leading, Some(text)) => Matching::Leading(text),
            (Scope::Trailing, Some(text)) => Matching::Trailing(text),
            (Scope::First, Some(text)) => Matching::First(text),
            _ => return Err("CHARACTERS takes no value".to_owned()),
        };
        Ok(Pattern { matching, bounds: self.bounds(pattern)? })
    }

    fn bounds(&mut self, pattern: &tree::Pattern) -> Lowered<Bounds> {
        let before = self.maybe(pattern.before.as_ref(), Self::text)?;
        let after = self.maybe(pattern.after.as_ref(), Self::text)?;
        Ok(Bounds { before, after, is_after_first: pattern.is_after_first })
    }

    /// `EXAMINE` is an `INSPECT` that counts into `TALLY`, from zero.
    pub(super) fn examine(&mut self, written: &tree::Examine) -> Lowered<Vec<Action>> {
        let (subject, pattern) = (Expr::Item(self.reference(&written.subject)?), self.pattern(&written.pattern)?);
        let replacement = self.maybe(written.replacement.as_ref(), Self::text)?;
        let replacing = replacement.map(|by| (pattern.clone(), by)).into_iter().collect();
        let (mut actions, mut tallying) = (Vec::new(), Vec::new());
        if written.is_tallying {
            let tally = Reference::from(self.item_named("TALLY", &[])?);
            actions.push(Action::Move { from: number_of(0), to: vec![tally.clone()] });
            tallying.push((pattern, tally));
        }
        actions.push(Action::Inspect(Box::new(Inspect { subject, tallying, replacing, converting: None })));
        Ok(actions)
    }
}
