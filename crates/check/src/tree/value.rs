//! A value as a number, as characters, or as the bytes that hold it.

use shallflow_exact::Usage;
use shallflow_exact::lower::cics_response_names;
use shallflow_model::{Cobol, Common, Digits, Expr, FieldType, Form, Literal, Operator, Phrase};

use super::{Kind, Known, Mode, Number, State, Unknown};

/// The digits that IBM's compiler carries in an intermediate result.
const CARRIED_DIGITS: i32 = 30;
const MOST_SHOWN: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Number,
    Text,
    Group,
    /// It repeats to the length of whatever it meets.
    Filling,
}

impl State<'_, '_> {
    pub fn class(&self, value: &Expr) -> Class {
        match value {
            Expr::Literal(literal) => class_of(literal),
            Expr::Field(field) if let Some(place) = self.layout.fixed_place(field) => class_of_kind(place.kind),
            Expr::Field(_) | Expr::Entry(..) => match value.field().map(|field| self.layout.item(field)) {
                Some(Ok(item)) => class_of_kind(Kind::of(&self.layout.unit[item])),
                _ => value.literal().map_or(Class::Text, class_of),
            },
            Expr::Binary(..) | Expr::Stored { .. } => Class::Number,
            Expr::Phrase(phrase) => match phrase.form {
                Form::Cobol(Cobol::Repeated) => Class::Filling,
                Form::Cobol(Cobol::FirstWord | Cobol::UpTo | Cobol::BytesOf) => Class::Text,
                Form::Cobol(Cobol::Function) => self.function_class(phrase),
                _ => Class::Number,
            },
            _ => Class::Text,
        }
    }

    /// A named constant has no storage, and stands for its literal.
    pub(super) fn plain_literal<'e>(&self, value: &'e Expr) -> Option<&'e Literal> {
        value.literal().filter(|_| value.field().is_none_or(|field| self.layout.item(field).is_err()))
    }

    /// ZERO and 0 are one literal in a tree, and among characters it fills its field.
    pub fn fills(&self, value: &Expr) -> bool {
        self.class(value) == Class::Filling
            || matches!(self.plain_literal(value), Some(Literal::Number(zero)) if &**zero == "0")
    }

    pub fn number(&self, value: &Expr) -> Known<Number> {
        match value {
            Expr::Literal(Literal::Number(digits)) => Number::parse(digits),
            Expr::Field(field)
                if field.constant.is_none()
                    && self.entry.is_none()
                    && let Some(place) = self.layout.fixed_place(field) =>
            {
                place.kind.read(self.bytes(*place), self.layout.page)
            }
            _ if let Some(Literal::Number(digits)) = value.literal()
                && self.class(value) == Class::Number =>
            {
                Number::parse(digits)
            }
            Expr::Field(field)
                if let Some((index, position)) = self.entry
                    && self.layout.item(field) == Ok(index) =>
            {
                Ok(Number::whole(position))
            }
            Expr::Field(_) | Expr::Entry(..) if self.plain_literal(value).is_none() => {
                let place = self.locate(value)?;
                place.kind.read(self.bytes(place), self.layout.page)
            }
            Expr::Binary(operator, pair) => self.operand(&pair.0)?.with(*operator, self.operand(&pair.1)?),
            Expr::Stored { value, digits, rounded } => {
                kept(self.number(value)?, *digits, if *rounded { Mode::HalfAway } else { Mode::Cut })
            }
            Expr::Phrase(phrase) if self.class(value) == Class::Number => self.worked_out(phrase),
            _ if self.class(value) == Class::Filling => Err(Unknown::Open),
            _ => Kind::TEXT.read(&self.text(value)?, self.layout.page),
        }
    }

    /// A value on which more is worked out, so that a compiler may have dropped its last places.
    pub fn operand(&self, value: &Expr) -> Known<Number> {
        if !matches!(value, Expr::Binary(..) | Expr::Phrase(_)) {
            return self.number(value);
        }
        let number = self.number(value)?;
        match value.digits().filter(|_| self.layout.is_ibm()) {
            Some(Digits { integer, decimal, .. }) if i32::from(integer) + i32::from(decimal) > CARRIED_DIGITS => {
                let is_whole = number.roughly().0.abs() < 1e18;
                let places = if integer == u8::MAX { 15 } else { (CARRIED_DIGITS - i32::from(integer)).max(1) };
                if is_whole { Ok(number.carried().good_to(places)) } else { Err(Unknown::TooClose) }
            }
            _ => Ok(number.carried()),
        }
    }

    fn worked_out(&self, phrase: &Phrase) -> Known<Number> {
        let count = |name: Option<&str>| name.and_then(|name| name.parse::<i32>().ok()).ok_or(Unknown::Form);
        match (&phrase.form, &*phrase.operands) {
            (Form::Common(Common::Length), [whole]) => self.length(whole),
            (Form::Cobol(Cobol::Function), _) => self.numeric_function(phrase),
            (Form::Cobol(Cobol::Modulo), [left, right]) => {
                self.operand(left)?.remainder(self.operand(right)?, Mode::Down)
            }
            (Form::Cobol(Cobol::Response), _) => {
                let code = cics_response_names().position(|name| name == phrase.name(0));
                code.map(|code| Number::whole(code as i128)).ok_or(Unknown::Form)
            }
            (Form::Cobol(Cobol::PartBelow), [value, Expr::Name(limit)]) => {
                self.number(value)?.remainder(Number::parse(&limit.words)?, Mode::Cut)
            }
            (Form::Cobol(form), [value, Expr::Phrase(step)]) => {
                let scale = match step.form {
                    Form::Cobol(Cobol::ToWhole) => 0,
                    Form::Cobol(Cobol::ToDecimals) => count(step.name(0))?,
                    Form::Cobol(Cobol::ToMultiple) => 1 - step.name(0).ok_or(Unknown::Form)?.len() as i32,
                    _ => return Err(Unknown::Form),
                };
                let number = self.number(value)?;
                match mode_of(*form) {
                    Some(mode) => number.to_scale(scale, mode),
                    None if *form == Cobol::Exact && number.fits_scale(scale) => Ok(number),
                    None => Err(Unknown::Open),
                }
            }
            // Where it wraps hangs on the sign and the scale of its field.
            (Form::Cobol(Cobol::Wrapped), [value, _]) => self.number(value),
            _ => Err(Unknown::Form),
        }
    }

    pub(super) fn length(&self, whole: &Expr) -> Known<Number> {
        let size = match whole {
            Expr::Field(field) if self.layout.unit[self.layout.item(field)?].field.is_some() => {
                self.layout.unit[self.layout.item(field)?].size as usize
            }
            _ if whole.field().is_some() => self.locate(whole)?.size,
            _ => self.text(whole)?.len(),
        };
        Ok(Number::whole(size as i128))
    }

    /// As it is moved to text or compared with it: a number gives its digits.
    pub fn text(&self, value: &Expr) -> Known<Vec<u8>> {
        let is_field = matches!(value, Expr::Field(_) | Expr::Entry(..)) && self.plain_literal(value).is_none();
        if is_field
            && let place = self.locate(value)?
            && let Kind::Number(numeric) = place.kind
            && (numeric.usage != Usage::Display || numeric.is_signed || numeric.scale < 0)
        {
            let units = numeric.units(self.bytes(place), self.layout.page)?.unsigned_abs();
            let digits = format!("{units:00$}", numeric.digits as usize);
            let zeros = "0".repeat(numeric.scale.min(0).unsigned_abs() as usize);
            let fits = digits.len() == numeric.digits as usize;
            return if fits { self.layout.encoded(&(digits + &zeros)) } else { Err(Unknown::Open) };
        }
        self.raw(value)
    }

    /// Its bytes as they are. What repeats is given once.
    pub fn raw(&self, value: &Expr) -> Known<Vec<u8>> {
        match value {
            _ if let Some(literal) = self.plain_literal(value) => self.literal(literal),
            Expr::Field(field)
                if let (Some(Literal::Text(text)), FieldType::Characters(size @ ..=64)) =
                    (&field.constant, field.data_type) =>
            {
                let mut bytes = self.layout.encoded(text)?;
                bytes.resize(size as usize, self.layout.space());
                Ok(bytes)
            }
            _ if value.field().is_some_and(|field| self.layout.item(field).is_ok()) => match self.locate(value)? {
                place if place.kind == Kind::Other => Err(Unknown::Form),
                place => Ok(self.bytes(place).to_vec()),
            },
            Expr::Slice(slice) => {
                let whole = self.raw(&slice.0)?;
                Ok(whole[self.part(&slice.1, slice.2.as_ref(), whole.len())?].to_vec())
            }
            Expr::Concat(parts) => Ok(parts.iter().map(|part| self.raw(part)).collect::<Known<Vec<_>>>()?.concat()),
            Expr::Phrase(phrase) => match (&phrase.form, &*phrase.operands) {
                (Form::Cobol(Cobol::Repeated | Cobol::CopyOf | Cobol::BytesOf | Cobol::Transaction), [inner]) => {
                    self.raw(inner)
                }
                (Form::Cobol(Cobol::ProgramNamedBy | Cobol::TransactionNamedBy), [holder, _]) => self.raw(holder),
                (Form::Cobol(Cobol::FirstWord), [whole]) => Ok(up_to(self.raw(whole)?, &[self.layout.space()])),
                (Form::Cobol(Cobol::UpTo), [whole, end]) => Ok(up_to(self.raw(whole)?, &self.raw(end)?)),
                (Form::Cobol(Cobol::Function), _) => self.textual_function(phrase),
                _ => Err(Unknown::Form),
            },
            Expr::Binary(..) | Expr::Stored { .. } => Err(Unknown::Open),
            _ => Err(Unknown::Form),
        }
    }

    pub fn literal(&self, literal: &Literal) -> Known<Vec<u8>> {
        match literal {
            Literal::Text(text) if !text.is_empty() => self.layout.encoded(text),
            Literal::Text(_) => Ok(Vec::new()),
            Literal::Number(digits) if digits.bytes().all(|digit| digit.is_ascii_digit()) => {
                self.layout.encoded(digits)
            }
            Literal::Hex(digits) => {
                let byte = |at: usize| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
                (0..digits.len()).step_by(2).map(byte).collect::<Option<_>>().ok_or(Unknown::Form)
            }
            Literal::Spaces => Ok(vec![self.layout.space()]),
            Literal::LowValues if !self.layout.has_own_order => Ok(vec![0]),
            Literal::HighValues if !self.layout.has_own_order => Ok(vec![u8::MAX]),
            _ => Err(Unknown::Open),
        }
    }

    /// "A = 5, B = 'X'", for the variables among these values.
    pub fn shown<'e>(&self, values: impl IntoIterator<Item = &'e Expr>) -> Vec<String> {
        let show = |value: &Expr| {
            let (field, place) = (value.field().filter(|field| field.constant.is_none())?, self.locate(value).ok()?);
            (!matches!(value, Expr::Slice(_))).then(|| format!("{} = {}", field.name, self.show(place)))
        };
        values.into_iter().filter_map(show).collect()
    }

    pub fn show(&self, place: super::Place) -> String {
        match (place.kind, place.kind.read(self.bytes(place), self.layout.page)) {
            (Kind::Number(_), Ok(number)) => number.to_string(),
            _ => self.quoted(self.bytes(place)),
        }
    }

    pub fn quoted(&self, bytes: &[u8]) -> String {
        let end = bytes.iter().rposition(|byte| *byte != self.layout.space()).map_or(0, |last| last + 1);
        let (start, more) = (&bytes[..end.min(MOST_SHOWN)], if end > MOST_SHOWN { "..." } else { "" });
        match self.layout.decoded(start) {
            text if text.bytes().all(|letter| (b' '..=b'~').contains(&letter)) => format!("'{text}{more}'"),
            _ => format!("X'{}{more}'", start.iter().map(|byte| format!("{byte:02X}")).collect::<String>()),
        }
    }
}

fn class_of_kind(kind: Kind) -> Class {
    match kind {
        Kind::Number(_) | Kind::Other => Class::Number,
        Kind::Group => Class::Group,
        _ => Class::Text,
    }
}

fn class_of(literal: &Literal) -> Class {
    match literal {
        Literal::Number(_) => Class::Number,
        Literal::Spaces | Literal::LowValues | Literal::HighValues => Class::Filling,
        // QUOTE is this text in a tree.
        _ => Class::Text,
    }
}

fn mode_of(form: Cobol) -> Option<Mode> {
    Some(match form {
        Cobol::Truncated => Mode::Cut,
        Cobol::Rounded => Mode::HalfAway,
        Cobol::RoundedHalfEven => Mode::HalfEven,
        Cobol::RoundedHalfDown => Mode::HalfDown,
        Cobol::RoundedAway => Mode::Away,
        Cobol::RoundedUp => Mode::Up,
        Cobol::RoundedDown => Mode::Down,
        _ => return None,
    })
}

/// What is left of a number in so many digits.
pub(super) fn kept(number: Number, digits: Digits, mode: Mode) -> Known<Number> {
    let number = if digits.decimal == u8::MAX { number } else { number.to_scale(digits.decimal.into(), mode)? };
    let number = number.last_digits(digits.integer.into())?;
    Ok(if digits.signed { number } else { number.magnitude() })
}

pub(super) fn position(text: &[u8], sought: &[u8]) -> Option<usize> {
    (0..text.len()).find(|at| text[*at..].starts_with(sought))
}

fn up_to(mut text: Vec<u8>, end: &[u8]) -> Vec<u8> {
    text.truncate(position(&text, end).unwrap_or(text.len()));
    text
}

pub(super) fn sum(mut terms: impl Iterator<Item = Number>) -> Known<Number> {
    terms.try_fold(Number::ZERO, |sum, term| sum.with(Operator::Add, term))
}
