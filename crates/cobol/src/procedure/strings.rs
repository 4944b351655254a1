//! STRING, UNSTRING and INSPECT.

use shallflow_analysis::ir::Act;
use shallflow_exact::{self as exact, Bounds, Matching, Pattern, Reference};
use shallflow_model::{Action, Cond, Expr, FieldType, Literal};
use shallflow_wording::phrases::joined;

use super::{Body, Reader, slots, storages};
use crate::words;

impl<'a> Reader<'_, 'a> {
    fn optional(&mut self, reference: Option<&Reference>) -> Option<Expr> {
        reference.map(|reference| self.reference(reference))
    }

    pub(super) fn string(&mut self, string: &'a exact::Concatenation, body: &mut Body) {
        let mut parts = Vec::new();
        for (part, delimiter) in &string.parts {
            parts.push(delimited(self.value(part), delimiter.as_ref().map(|delimiter| self.value(delimiter))));
        }
        let (target, pointer) = (self.reference(&string.into), self.optional(string.pointer.as_ref()));
        let value = Expr::Concat(parts.into());
        let action = match pointer {
            Some(_) => Action::phrase("append {} to {}", [value, target.clone()]),
            None => Action::Set { target: target.clone(), value },
        };
        self.act(
            Act { writes: storages(pointer.iter().chain([&target])), reads: storages(&pointer), ..Act::new(action) },
            body,
        );
        self.finish(
            &string.overflow,
            |_| Cond::phrase("the text is too long for {}", "the text fits {}", [target]),
            body,
        );
    }

    pub(super) fn unstring(&mut self, unstring: &'a exact::Unstring, body: &mut Body) {
        let whole = self.value(&unstring.from);
        let mut operands = vec![whole.clone()];
        operands.extend(unstring.delimiters.iter().map(|delimiter| self.value(&delimiter.value)));
        let ends = unstring.delimiters.iter().map(|end| if end.is_all { words::RUN_OF } else { "{}" }.to_owned());
        let at =
            if unstring.delimiters.is_empty() { String::new() } else { format!(" at each {}", joined(ends, " or ")) };
        let mut template = format!("split {{}}{at} into {}", slots(unstring.into.len(), " and "));
        let receivers: Vec<Expr> = unstring.into.iter().map(|target| self.reference(&target.field)).collect();
        operands.extend(receivers.iter().cloned());
        let mut others = Vec::new();
        let mut tell = |words: &str, receiver: Option<&Expr>, other: Option<&Reference>| {
            if let Some(other) = self.optional(other) {
                template.push_str(words);
                operands.extend(receiver.cloned().into_iter().chain([other.clone()]));
                others.push(other);
            }
        };
        tell(words::SPLIT_FROM, None, unstring.pointer.as_ref());
        for (target, receiver) in unstring.into.iter().zip(&receivers) {
            tell(words::SPLIT_DELIMITER, Some(receiver), target.delimiter.as_ref());
            tell(words::SPLIT_LENGTH, Some(receiver), target.count.as_ref());
        }
        tell(words::SPLIT_TALLY, None, unstring.tallying.as_ref());
        let (writes, reads) = (storages(receivers.iter().chain(&others)), storages(&others));
        self.act(Act { writes, reads, ..Act::new(Action::phrase(template, operands)) }, body);
        let overflow =
            |_| Cond::phrase("{} has more parts than there are fields", "every part of {} has a field", [whole]);
        self.finish(&unstring.overflow, overflow, body);
    }

    pub(super) fn inspect(&mut self, inspect: &exact::Inspect, body: &mut Body) {
        let whole = self.value(&inspect.subject);
        for counted in inspect.tallying.chunk_by(|one, next| one.1 == next.1) {
            let (counter, mut operands) = (self.reference(&counted[0].1), Vec::new());
            let told: Vec<_> = counted.iter().map(|(pattern, _)| self.pattern(pattern, None, &mut operands)).collect();
            operands.extend([whole.clone(), counter.clone()]);
            let action =
                Action::phrase(format!("add the count of {} in {{}} to {{}}", joined(told, " and ")), operands);
            self.act(Act { writes: storages([&counter]), ..Act::new(action) }, body);
        }
        let mut operands = Vec::new();
        let told: Vec<_> =
            inspect.replacing.iter().map(|(pattern, by)| self.pattern(pattern, Some(by), &mut operands)).collect();
        let template = match &inspect.converting {
            Some(converting) => {
                operands = vec![self.value(&converting.from), self.value(&converting.to)];
                format!(
                    "convert the characters of {{}} to {{}}{} in {{}}",
                    self.bounds(&converting.bounds, &mut operands)
                )
            }
            None if told.is_empty() => return,
            None => format!("replace {} in {{}}", joined(told, " and ")),
        };
        operands.push(whole.clone());
        self.act(Act { writes: storages([&whole]), ..Act::new(Action::phrase(template, operands)) }, body);
    }

    /// What INSPECT counts or replaces, as words with a slot for each operand.
    fn pattern(&mut self, pattern: &Pattern, by: Option<&exact::Expr>, operands: &mut Vec<Expr>) -> String {
        let (words, text) = match &pattern.matching {
            Matching::Characters => ("every character", None),
            Matching::All(text) => ("each {}", Some(text)),
            Matching::Leading(text) => ("each leading {}", Some(text)),
            Matching::Trailing(text) => ("each trailing {}", Some(text)),
            Matching::First(text) => ("the first {}", Some(text)),
        };
        operands.extend(text.into_iter().chain(by).map(|text| self.value(text)));
        format!("{words}{}{}", if by.is_some() { " by {}" } else { "" }, self.bounds(&pattern.bounds, operands))
    }

    fn bounds(&mut self, bounds: &Bounds, operands: &mut Vec<Expr>) -> String {
        let mut sides = [(" before the first {}", &bounds.before), (" after the first {}", &bounds.after)];
        sides.rotate_left(bounds.is_after_first.into());
        operands.extend(sides.iter().flat_map(|(_, text)| *text).map(|text| self.value(text)));
        sides.iter().filter(|(_, text)| text.is_some()).map(|(words, _)| *words).collect()
    }
}

/// Cutting a field at its padding, or a number at a space, is not worth saying.
fn delimited(part: Expr, delimiter: Option<Expr>) -> Expr {
    let Some(delimiter) = delimiter else { return part };
    let end = match delimiter.literal() {
        Some(Literal::Spaces) => Some(" "),
        Some(Literal::Text(text)) => Some(&**text),
        _ => None,
    };
    let is_one_character = part.field().is_some_and(|field| field.data_type == FieldType::Characters(1));
    match (&part, end) {
        (Expr::Literal(Literal::Text(text)), Some(end)) => Expr::text(text.split(end).next().unwrap_or_default()),
        (_, Some(end))
            if let Some(Literal::Text(text)) = part.literal()
                && !text.trim_end().contains(end) =>
        {
            part
        }
        (_, Some(" ")) if part.digits().is_none() && !is_one_character => Expr::phrase(words::FIRST_WORD, [part]),
        (_, Some(end)) if end.trim().is_empty() => part,
        _ => Expr::phrase("{} up to the first {}", [part, delimiter]),
    }
}
