//! STRING, UNSTRING and INSPECT.

use shallflow_analysis::ir::Act;
use shallflow_exact::{self as exact, Bounds, Matching, Pattern, Reference};
use shallflow_model::{Action, Cobol, Cond, Expr, FieldType, Literal};

use super::{Body, Reader, storages};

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
            Some(_) => Action::phrase(Cobol::Append, [value, target.clone()]),
            None => Action::Set { target: target.clone(), value },
        };
        self.act(
            Act { writes: storages(pointer.iter().chain([&target])), reads: storages(&pointer), ..Act::new(action) },
            body,
        );
        self.finish(&string.overflow, |_| Cond::test(Cobol::TextTooLong, [target]), body);
    }

    pub(super) fn unstring(&mut self, unstring: &'a exact::Unstring, body: &mut Body) {
        let whole = self.value(&unstring.from);
        let ends = unstring.delimiters.iter().map(|end| match self.value(&end.value) {
            value if end.is_all => Expr::phrase(Cobol::RunOf, [value]),
            value => value,
        });
        let at = (!unstring.delimiters.is_empty()).then(|| Expr::phrase(Cobol::AtEach, [Expr::any_of(ends)]));
        let receivers: Vec<Expr> = unstring.into.iter().map(|target| self.reference(&target.field)).collect();
        let (mut options, mut others) = (Vec::new(), Vec::new());
        let mut tell = |form: Cobol, receiver: Option<&Expr>, other: Option<&Reference>| {
            if let Some(other) = self.optional(other) {
                options.push(Expr::phrase(form, Vec::from_iter(receiver.cloned().into_iter().chain([other.clone()]))));
                others.push(other);
            }
        };
        tell(Cobol::StartingAt, None, unstring.pointer.as_ref());
        for (target, receiver) in unstring.into.iter().zip(&receivers) {
            tell(Cobol::DelimiterIn, Some(receiver), target.delimiter.as_ref());
            tell(Cobol::LengthIn, Some(receiver), target.count.as_ref());
        }
        tell(Cobol::TallyIn, None, unstring.tallying.as_ref());
        let (writes, reads) = (storages(receivers.iter().chain(&others)), storages(&others));
        let operands = [whole.clone(), Expr::options(at), Expr::all_of(receivers), Expr::options(options)];
        self.act(Act { writes, reads, ..Act::new(Action::phrase(Cobol::Split, operands)) }, body);
        self.finish(&unstring.overflow, |_| Cond::test(Cobol::TooManyParts, [whole]), body);
    }

    pub(super) fn inspect(&mut self, inspect: &exact::Inspect, body: &mut Body) {
        let whole = self.value(&inspect.subject);
        let all: Vec<Expr> = inspect.tallying.iter().map(|(pattern, _)| self.pattern(pattern, None)).collect();
        let mut end = 0;
        for counted in inspect.tallying.chunk_by(|one, next| one.1 == next.1) {
            let (counter, start) = (self.reference(&counted[0].1), end);
            end += counted.len();
            let (own, others) = (&all[start..end], all[..start].iter().chain(&all[end..]));
            let rivals = others.filter(|other| own.iter().any(|own| can_share_character(own, other)));
            let text = match rivals.cloned().collect::<Vec<_>>() {
                rivals if rivals.is_empty() => whole.clone(),
                rivals => Expr::phrase(Cobol::Uncounted, [whole.clone(), Expr::all_of(rivals)]),
            };
            let action = Action::phrase(Cobol::Count, [Expr::all_of(own.to_vec()), text, counter.clone()]);
            self.act(Act { writes: storages([&counter]), ..Act::new(action) }, body);
        }
        let action = match &inspect.converting {
            Some(converting) => {
                let [from, to] = [&converting.from, &converting.to].map(|set| {
                    let set = self.value(set);
                    self.symbols.character_set(&set).map_or(set, Expr::text)
                });
                Action::phrase(
                    Cobol::Convert,
                    [from, to, Expr::options(self.bounds(&converting.bounds)), whole.clone()],
                )
            }
            None if inspect.replacing.is_empty() => return,
            None => {
                let patterns = inspect.replacing.iter().map(|(pattern, by)| self.pattern(pattern, Some(by)));
                Action::phrase(Cobol::Replace, [Expr::all_of(patterns), whole.clone()])
            }
        };
        self.act(Act { writes: storages([&whole]), ..Act::new(action) }, body);
    }

    /// What INSPECT counts or replaces.
    fn pattern(&mut self, pattern: &Pattern, by: Option<&exact::Expr>) -> Expr {
        let (form, text) = match &pattern.matching {
            Matching::Characters => (Cobol::EveryCharacter, None),
            Matching::All(text) => (Cobol::EachMatch, Some(text)),
            Matching::Leading(text) => (Cobol::LeadingMatch, Some(text)),
            Matching::Trailing(text) => (Cobol::TrailingMatch, Some(text)),
            Matching::First(text) => (Cobol::FirstMatch, Some(text)),
        };
        let mut operands = Vec::from_iter(text.map(|text| self.value(text)));
        let by = by.map(|by| Expr::phrase(Cobol::ReplacedBy, [self.value(by)]));
        operands.push(Expr::options(by.into_iter().chain(self.bounds(&pattern.bounds))));
        Expr::phrase(form, operands)
    }

    fn bounds(&mut self, bounds: &Bounds) -> Vec<Expr> {
        let mut sides = [(Cobol::Before, &bounds.before), (Cobol::After, &bounds.after)];
        sides.rotate_left(bounds.is_after_first.into());
        sides.iter().filter_map(|(form, text)| Some(Expr::phrase(*form, [self.value(text.as_ref()?)]))).collect()
    }
}

/// One INSPECT counts each character once at most.
fn can_share_character(one: &Expr, other: &Expr) -> bool {
    let letters = |pattern: &Expr| {
        let Expr::Phrase(pattern) = pattern else { return None };
        let [sought, _] = &*pattern.operands else { return None };
        let size = match sought.field().map(|field| field.data_type) {
            Some(FieldType::Characters(size)) => size as usize,
            Some(_) => return None,
            None => 1,
        };
        match sought.literal()? {
            Literal::Text(text) | Literal::Number(text) => Some(format!("{:size$}", &**text, size = size.min(256))),
            Literal::Spaces => Some(" ".to_owned()),
            Literal::LowValues => Some("\0".to_owned()),
            _ => None,
        }
    };
    letters(one).zip(letters(other)).is_none_or(|(one, other)| one.chars().any(|letter| other.contains(letter)))
}

/// Cutting a field at its padding, or a number at a space, is not worth saying.
fn delimited(part: Expr, delimiter: Option<Expr>) -> Expr {
    let Some(delimiter) = delimiter else { return part };
    let is_padded = |text: &str| {
        let size = delimiter.field().map(|field| field.data_type);
        matches!(size, Some(FieldType::Characters(size)) if size as usize > text.chars().count())
    };
    let end = match delimiter.literal() {
        // The blanks that fill its field are part of it.
        Some(Literal::Text(text)) if is_padded(text) => None,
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
        (_, Some(" ")) if part.digits().is_none() && !is_one_character => Expr::phrase(Cobol::FirstWord, [part]),
        (_, Some(end)) if end.trim().is_empty() => part,
        _ => Expr::phrase(Cobol::UpTo, [part, delimiter]),
    }
}
