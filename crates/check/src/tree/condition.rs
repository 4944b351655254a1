//! Whether a test of data holds.

use std::borrow::Cow;
use std::cmp::Ordering;

use shallflow_exact::{self as exact, Search, Usage};
use shallflow_model::{Cobol, Common, Cond, Expr, Form, Literal, Phrase, Relation};

use super::{Class, Kind, Known, Mode, Number, State, Unknown};

/// `decisive` as soon as one answer is that, and otherwise unknown if one is unknown.
pub fn settled(decisive: bool, answers: impl Iterator<Item = Known<bool>>) -> Known<bool> {
    let mut result = Ok(!decisive);
    for answer in answers {
        match answer {
            Ok(answer) if answer == decisive => return Ok(decisive),
            Ok(_) => {}
            Err(unknown) => result = Err(unknown),
        }
    }
    result
}

pub fn is_met(relation: Relation, order: Ordering) -> bool {
    match relation {
        Relation::Equal => order.is_eq(),
        Relation::NotEqual => order.is_ne(),
        Relation::Less => order.is_lt(),
        Relation::AtMost => order.is_le(),
        Relation::Greater => order.is_gt(),
        Relation::AtLeast => order.is_ge(),
    }
}

/// The shorter is taken as padded.
fn padded_order(this: &[u8], that: &[u8], padding: u8) -> Ordering {
    let shared = this.len().min(that.len());
    let rest = |text: &[u8]| text[shared..].iter().find(|byte| **byte != padding).map_or(padding, |byte| *byte);
    this[..shared].cmp(&that[..shared]).then_with(|| rest(this).cmp(&rest(that)))
}

impl State<'_, '_> {
    /// `statement` is the one that makes the test. Only a search needs it, to know which index goes through its table.
    pub fn holds(&mut self, condition: &Cond, statement: Option<&exact::Action>) -> Known<bool> {
        match condition {
            Cond::All(parts) => settled(false, parts.iter().map(|part| self.holds(part, statement))),
            Cond::Any(parts) => settled(true, parts.iter().map(|part| self.holds(part, statement))),
            Cond::Compare { left, relation, right } => self.order(left, right).map(|order| is_met(*relation, order)),
            Cond::InState { subject, state, holds } => {
                let number = (self.class(subject) == Class::Number).then(|| self.operand(subject));
                let against = |value: &Literal| match (number, value) {
                    (Some(number), Literal::Number(digits)) => number?.order(Number::parse(digits)?),
                    _ => self.order(subject, &Expr::Literal(value.clone())),
                };
                let is_among = state.values.iter().map(|(first, last)| match last {
                    Some(last) => Ok(against(first)?.is_ge() && against(last)?.is_le()),
                    None => against(first).map(Ordering::is_eq),
                });
                settled(true, is_among).map(|is_in| is_in == *holds)
            }
            Cond::Phrase { test, holds } => self.passes(test, statement).map(|passes| passes == *holds),
            _ => Err(Unknown::Form),
        }
    }

    pub fn order(&self, left: &Expr, right: &Expr) -> Known<Ordering> {
        if self.class(left) == Class::Number && self.class(right) == Class::Number {
            return self.operand(left)?.order(self.operand(right)?);
        }
        let (this, that) = (self.compared(left, right)?, self.compared(right, left)?);
        let repeated = |pattern: &[u8], size| Vec::from_iter(pattern.iter().copied().cycle().take(size));
        let (longest, space) = (this.len().max(that.len()), self.layout.space());
        let order = match (self.fills(left), self.fills(right), &*this, &*that) {
            (false, false, this, that) => padded_order(this, that, space),
            (true, false, &[only], that) => padded_order(&[], that, only),
            (false, true, this, &[only]) => padded_order(this, &[], only),
            (true, false, this, that) => padded_order(&repeated(this, that.len()), that, space),
            (false, true, this, that) => padded_order(this, &repeated(that, this.len()), space),
            (true, true, this, that) => padded_order(&repeated(this, longest), &repeated(that, longest), space),
        };
        if self.layout.has_own_order && order.is_ne() { Err(Unknown::Open) } else { Ok(order) }
    }

    /// The characters of one side of a comparison.
    pub fn compared(&self, side: &Expr, other: &Expr) -> Known<Cow<'_, [u8]>> {
        match side {
            // A tree names a key of a terminal as its cap does.
            Expr::Literal(Literal::Text(key))
                if key.len() > 1
                    && self.locate(other).is_ok_and(|place| place.size == 1)
                    && let Ok(item) = self.layout.supplied(&["DFH", key].concat()) =>
            {
                Ok(self.bytes(self.layout.place(item, &[])?).into())
            }
            Expr::Field(_) | Expr::Entry(..) if let Ok(place) = self.locate(side) => match place.kind {
                Kind::Number(it) if it.usage != Usage::Display || it.is_signed && it.sign.is_separate => {
                    Err(Unknown::Open)
                }
                Kind::Group | Kind::Text { .. } if side.literal().is_none() => Ok(self.bytes(place).into()),
                _ => self.text(side).map(Cow::Owned),
            },
            _ => self.text(side).map(Cow::Owned),
        }
    }

    fn passes(&mut self, test: &Phrase, statement: Option<&exact::Action>) -> Known<bool> {
        let page = self.layout.page;
        let is_all = |text: &Expr, is_wanted: fn(&u8) -> bool| {
            Ok(self.raw(text)?.iter().map(|byte| page.latin(*byte)).all(|letter| letter == b' ' || is_wanted(&letter)))
        };
        match (&test.form, &*test.operands) {
            (Form::Common(Common::IsNumeric), [value]) => self.is_numeric(value),
            (Form::Cobol(Cobol::IsAlphabetic), [text]) => is_all(text, u8::is_ascii_alphabetic),
            (Form::Cobol(Cobol::IsLowerCase), [text]) => is_all(text, u8::is_ascii_lowercase),
            (Form::Cobol(Cobol::IsUpperCase), [text]) => is_all(text, u8::is_ascii_uppercase),
            (Form::Cobol(Cobol::IsValidNumber), [text]) => self.written_number(text).map(|number| number.is_some()),
            (Form::Cobol(Cobol::NoDataPassed), []) => {
                // CICS gives no length below 0, so such a sample shows nothing.
                let length = self.read_item(self.layout.supplied("EIBCALEN")?)?;
                if length < 0 { Err(Unknown::BadData) } else { Ok(length == 0) }
            }
            (Form::Cobol(Cobol::TooLarge), [value, target]) => self.is_too_large(value, target),
            (Form::Cobol(Cobol::UndefinedOrTooLarge), [value, target]) => match self.is_too_large(value, target) {
                Err(Unknown::Undefined) => Ok(true),
                answer => answer,
            },
            (Form::Cobol(Cobol::HasEntry | Cobol::FirstEntryIs), _)
                if let Some(exact::Action::Search(search)) = statement =>
            {
                let answer = self.searched(test, search);
                self.entry = None;
                answer
            }
            _ => Err(Unknown::Form),
        }
    }

    fn is_numeric(&self, value: &Expr) -> Known<bool> {
        let (page, bytes) = (self.layout.page, self.raw(value)?);
        match self.locate(value).map(|place| place.kind) {
            Ok(Kind::Number(numeric)) if numeric.units(&bytes, page).is_ok() => Ok(true),
            // Compilers differ on which signs of a packed number are valid.
            Ok(Kind::Number(numeric)) if numeric.usage != Usage::Display => Err(Unknown::Open),
            Ok(Kind::Number(numeric)) if numeric.is_signed && numeric.sign.is_separate => Ok(false),
            _ => Ok(bytes.iter().all(|byte| page.latin(*byte).is_ascii_digit())),
        }
    }

    /// The test does not say how its result is rounded, so it is undecided where that would matter.
    fn is_too_large(&self, value: &Expr, target: &Expr) -> Known<bool> {
        let (number, place) = (self.number(value)?, self.locate_target(target)?);
        let (digits, scale) = place.kind.digits().ok_or(Unknown::Form)?;
        let fits = |mode| {
            number.units(scale, mode).map(|units| match place.kind {
                Kind::Number(numeric) => numeric.holds(units, place.size),
                _ => units.unsigned_abs().checked_ilog10().is_none_or(|log| log < digits),
            })
        };
        let (cut, raised) = (fits(Mode::Cut)?, fits(Mode::Away)?);
        if cut == raised { Ok(!cut) } else { Err(Unknown::Open) }
    }

    fn searched(&mut self, test: &Phrase, search: &Search) -> Known<bool> {
        let [table, Expr::Phrase(options), Expr::Truth(sought), rest @ ..] = &*test.operands else {
            return Err(Unknown::Form);
        };
        let table = self.layout.item(table.field().filter(|_| search.varying.is_none()).ok_or(Unknown::Form)?)?;
        let start = options.values().first().map_or(Ok(1), |start| self.number(start)?.integer())?;
        for position in start..=self.entries(table)? {
            self.entry = Some((search.index, position));
            if !self.holds(sought, None)? {
                continue;
            }
            return match rest {
                [Expr::Truth(wanted)] => self.holds(wanted, None),
                // A binary search can miss an entry of a table that is out of order.
                _ if search.is_binary && !self.is_in_order(table)? => Err(Unknown::Open),
                _ => Ok(true),
            };
        }
        Ok(false)
    }

    fn is_in_order(&self, table: exact::ItemId) -> Known<bool> {
        let keys = self.layout.unit[table].occurs.as_ref().map_or(&[][..], |occurs| &occurs.keys);
        for position in 1..self.entries(table)? {
            for key in keys {
                let [this, next] = [position, position + 1].map(|position| self.layout.place(key.item, &[position]));
                let (this, next, page) = (this?, next?, self.layout.page);
                let order = match this.kind {
                    kind @ Kind::Number(_) => {
                        kind.read(self.bytes(this), page)?.order(kind.read(self.bytes(next), page)?)?
                    }
                    _ => self.bytes(this).cmp(self.bytes(next)),
                };
                match if key.is_descending { order.reverse() } else { order } {
                    Ordering::Less => break,
                    Ordering::Equal => {}
                    Ordering::Greater => return Ok(false),
                }
            }
        }
        Ok(!self.layout.has_own_order)
    }
}
