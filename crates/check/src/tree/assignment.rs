//! What an action says that fields then hold.

use shallflow_exact::{Category, ItemId, Picture, Symbol, Usage};
use shallflow_model::{Action, Cobol, Digits, Expr, Form, Literal, Operator, Text};

use super::value::kept;
use super::{Class, Kind, Known, Mode, Number, Place, State, Unknown};

/// Of a group that is cleared or filled, so many fields are looked at.
const MOST_PARTS: usize = 48;

#[derive(Debug, Clone)]
pub enum Expected {
    Number(Number),
    Bytes(Vec<u8>),
    /// Texts that are joined at the start of a field. A tree does not say which of them keep their padding.
    Joined(Vec<u8>),
}

#[derive(Debug, Clone)]
pub struct Change<'a> {
    pub name: Text,
    pub place: Place<'a>,
    pub expected: Expected,
}

pub(super) fn name_of(target: &Expr) -> Text {
    target.field().map(|field| field.name.clone()).unwrap_or_default()
}

impl<'a> State<'_, 'a> {
    /// `None` for an action that assigns nothing itself.
    pub fn changes(&self, action: &Action) -> Option<Known<Vec<Change<'a>>>> {
        let one = |change: Known<Change<'a>>| change.map(|change| vec![change]);
        Some(match action {
            Action::Set { target, value } => one(self.assigned(target, value)),
            // It is told by its amount, and stored as its result says.
            Action::Adjust { target, operator, amount, result } => {
                let told = Expr::binary(*operator, target.clone(), amount.clone());
                let told = match result {
                    Expr::Stored { digits, rounded, .. } => {
                        Expr::Stored { value: told.into(), digits: *digits, rounded: *rounded }
                    }
                    _ => told,
                };
                [result, &told].into_iter().map(|value| self.assigned(target, value)).collect()
            }
            Action::Mark { target, state } => {
                one(self.assigned(target, &Expr::Literal(state.values.first()?.0.clone())))
            }
            Action::Clear(target) => self.filled(target, None),
            Action::Phrase(phrase) => match (&phrase.form, &*phrase.operands) {
                (Form::Cobol(Cobol::FillFields), [Expr::Phrase(kind), group, value]) => {
                    self.filled(group, Some((category_of(&kind.form)?, value)))
                }
                _ => return self.string_changes(phrase),
            },
            _ => return None,
        })
    }

    fn assigned(&self, target: &Expr, value: &Expr) -> Known<Change<'a>> {
        let place = self.locate_target(target)?;
        Ok(Change { name: name_of(target), place, expected: self.moved(value, place)? })
    }

    fn moved(&self, value: &Expr, place: Place) -> Known<Expected> {
        let is_number = place.kind.digits().is_some();
        match (self.class(value), place.kind) {
            (_, Kind::Other) => Err(Unknown::Form),
            _ if matches!(value, Expr::Concat(_)) => self.raw(value).map(Expected::Joined),
            (Class::Number, _) if is_number => self.stored(value, place),
            _ if self.fills(value) => {
                let pattern = self.raw(value)?;
                let is_plain =
                    matches!(value.literal(), Some(Literal::Spaces | Literal::LowValues | Literal::HighValues));
                let text: Vec<u8> = match pattern[..] {
                    [only] => vec![only; place.size],
                    _ => pattern.iter().copied().cycle().take(place.size).collect(),
                };
                match place.kind {
                    Kind::EditedText(_) if pattern.len() == 1 => self.text_in(text, place),
                    Kind::EditedText(_) => Err(Unknown::Open),
                    _ if is_number && !is_plain => Err(Unknown::Open),
                    _ => Ok(Expected::Bytes(text)),
                }
            }
            (Class::Group, Kind::Text { .. }) => self.text_in(self.raw(value)?, place),
            (Class::Group, _) | (_, Kind::Group) => self.text_in(self.raw(value)?, Place { kind: Kind::TEXT, ..place }),
            _ if is_number => self.converted(self.number(value)?, place),
            _ => self.text_in(self.text(value)?, place),
        }
    }

    /// A number is stored just as the tree says, so what a field loses of it must be in the tree.
    fn stored(&self, value: &Expr, place: Place) -> Known<Expected> {
        let mut number = self.number(value)?;
        if let Kind::Number(numeric) = place.kind
            && numeric.fills_bytes()
            && let units = number.units(numeric.scale, Mode::Cut)?
            && (!numeric.holds(units, place.size) || units < 0 && !numeric.is_signed)
        {
            // Only a tree that says so is held to wrapping round.
            value.as_form(Cobol::Wrapped).ok_or(Unknown::Open)?;
            let count = 1i128 << (8 * place.size.min(8));
            let least = if numeric.is_signed { -count / 2 } else { 0 };
            number = Number::scaled((units - least).rem_euclid(count) + least, numeric.scale);
        }
        Ok(Expected::Number(number))
    }

    /// Text that is taken as a number, which its field cuts to size as a field of text does.
    pub(super) fn converted(&self, number: Number, place: Place) -> Known<Expected> {
        let (digits, scale) = place.kind.digits().filter(|(_, scale)| *scale >= 0).ok_or(Unknown::Open)?;
        let integer = u8::try_from(digits as i32 - scale).map_err(|_| Unknown::Open)?;
        let held = kept(number, Digits { integer, decimal: scale as u8, signed: place.kind.is_signed() }, Mode::Cut)?;
        match place.kind {
            Kind::Number(numeric) if numeric.fills_bytes() && held.order(number)?.is_ne() => Err(Unknown::Open),
            _ => Ok(Expected::Number(held)),
        }
    }

    pub(super) fn text_in(&self, mut text: Vec<u8>, place: Place) -> Known<Expected> {
        let space = self.layout.space();
        match place.kind {
            Kind::Text { is_justified: true } => {
                text.splice(..0, vec![space; place.size]);
                text.drain(..text.len() - place.size);
            }
            Kind::EditedText(picture) => text = self.with_insertions(&text, picture),
            Kind::Text { .. } | Kind::Group => {}
            _ => return self.converted(Kind::TEXT.read(&text, self.layout.page)?, place),
        }
        text.resize(place.size, space);
        Ok(Expected::Bytes(text))
    }

    fn with_insertions(&self, text: &[u8], picture: &Picture) -> Vec<u8> {
        let (page, mut letters) = (self.layout.page, text.iter().copied());
        let symbols = picture.symbols.iter().flat_map(|(symbol, count)| std::iter::repeat_n(*symbol, *count as usize));
        let letter = |symbol| match symbol {
            Symbol::B => page.byte(b' '),
            Symbol::Zero => page.byte(b'0'),
            Symbol::Slash => page.byte(b'/'),
            _ => letters.next().unwrap_or(page.byte(b' ')),
        };
        symbols.map(letter).collect()
    }

    /// The named fields of a group become zero or blank, or those of one category get a value.
    fn filled(&self, target: &Expr, with: Option<(Category, &Expr)>) -> Known<Vec<Change<'a>>> {
        let (unit, whole) = (self.layout.unit, self.locate_target(target)?);
        let item = self.layout.item(target.field().ok_or(Unknown::Form)?)?;
        let mut parts = Vec::new();
        match whole.kind {
            Kind::Group => self.parts(item, whole.start, &mut parts),
            _ => parts.push((item, whole)),
        }
        let (zero, blank, mut changes) = (Expr::number("0"), Expr::Literal(Literal::Spaces), Vec::new());
        for (item, place) in parts.into_iter().filter(|(_, part)| part.range().end <= whole.range().end) {
            let value = match (with, &unit[item].field) {
                (_, Some(field)) if matches!(field.usage, Usage::Index) || place.kind == Kind::Other => continue,
                (Some((category, value)), Some(field)) if field.category() == Some(category) => value,
                (Some(_), _) => continue,
                (None, _) if place.kind.digits().is_some() => &zero,
                (None, _) => &blank,
            };
            let expected = match (with, self.class(value), place.kind.digits()) {
                (Some(_), Class::Number, Some(_)) => self.converted(self.number(value)?, place)?,
                _ => self.moved(value, place)?,
            };
            changes.push(Change { name: unit[item].name.clone().unwrap_or_default(), place, expected });
        }
        if changes.is_empty() { Err(Unknown::Open) } else { Ok(changes) }
    }

    /// Of a table, the first entry and the last.
    fn parts(&self, group: ItemId, start: usize, found: &mut Vec<(ItemId, Place<'a>)>) {
        let unit = self.layout.unit;
        for (id, child) in unit[group].children.iter().map(|child| (*child, &unit[*child])) {
            let (first, size) = (start + child.offset.saturating_sub(unit[group].offset) as usize, child.size as usize);
            let last = (child.extent() > child.size).then(|| first + child.extent() as usize - size);
            for start in std::iter::once(first).chain(last).filter(|_| child.redefines.is_none()) {
                match Kind::of(child) {
                    _ if found.len() >= MOST_PARTS => return,
                    Kind::Group => self.parts(id, start, found),
                    kind => found.extend(child.name.is_some().then_some((id, Place { start, size, kind }))),
                }
            }
        }
    }

    /// The bytes that a change leaves, where the tree decides them.
    pub fn bytes_after(&self, change: &Change) -> Option<Vec<u8>> {
        match (&change.expected, change.place.kind) {
            (Expected::Bytes(bytes), _) => Some(bytes.clone()),
            (Expected::Number(number), Kind::Number(numeric)) => {
                numeric.bytes(*number, change.place.size, self.layout.page)
            }
            _ => None,
        }
    }

    /// A tree leaves out the null that ends a text.
    fn ends_with_null(&self, held: &[u8], told: &[u8]) -> bool {
        let space = self.layout.space();
        let end = held.iter().rposition(|byte| *byte != space).filter(|end| *end > 0 && held[*end] == 0);
        end.is_some_and(|end| {
            held[end - 1] != 0 && told.starts_with(&held[..end]) && told[end..].iter().all(|byte| *byte == space)
        })
    }

    pub fn shows(&self, Change { place, expected, .. }: &Change) -> Known<bool> {
        let (held, space) = (self.bytes(*place), self.layout.space());
        match expected {
            Expected::Bytes(bytes) => Ok(held == bytes || self.ends_with_null(held, bytes)),
            Expected::Number(number) => match place.kind.read(held, self.layout.page) {
                Err(Unknown::BadData) => Ok(false),
                Ok(Number::Exact(top, bottom)) if matches!(*number, Number::Exact(a, b) if (a, b) == (top, bottom)) => {
                    Ok(true)
                }
                held => Ok(held?.with(Operator::Subtract, *number)?.order(Number::ZERO)?.is_eq()),
            },
            Expected::Joined(text) => {
                let letters =
                    |text: &[u8]| text.iter().copied().filter(|byte| ![space, 0].contains(byte)).collect::<Vec<u8>>();
                let (held, wanted) = (letters(held), letters(text));
                Ok(held.starts_with(&wanted) || text.len() > place.size && wanted.starts_with(&held))
            }
        }
    }
}

fn category_of(form: &Form) -> Option<Category> {
    Some(match form {
        Form::Cobol(Cobol::AlphabeticFields) => Category::Alphabetic,
        Form::Cobol(Cobol::TextFields) => Category::Alphanumeric,
        Form::Cobol(Cobol::EditedTextFields) => Category::AlphanumericEdited,
        Form::Cobol(Cobol::NumericFields) => Category::Numeric,
        Form::Cobol(Cobol::EditedNumericFields) => Category::NumericEdited,
        _ => return None,
    })
}
