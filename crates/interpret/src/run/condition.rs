//! Conditions and comparisons.

use std::cmp::Ordering;

use bigdecimal::{BigDecimal, Zero};
use shallflow_exact::{Class, Condition, Expr, ItemId, Reference, Usage};

use super::{Run, unsupported};
use crate::data::{Collation, Shape, Value, repeated};
use crate::stop::Step;

impl<'a> Run<'a, '_> {
    pub fn holds(&mut self, condition: &'a Condition) -> Step<bool> {
        match condition {
            Condition::Constant(holds) => Ok(*holds),
            Condition::Compare(left, relation, right) => Ok(relation.holds(self.compare(left, right)?)),
            Condition::Within { value, low, high } => {
                Ok(self.compare(value, low)?.is_ge() && self.compare(value, high)?.is_le())
            }
            Condition::Class(value, class) => self.value(value).and_then(|value| self.is_in_class(value, class)),
            Condition::Named(name, of) => {
                let value = self.fetch(of)?;
                self.machine.spend(self.unit[*name].values.len() / 2)?;
                for range in &self.unit[*name].values {
                    let order = self.compare_with(&value, &range.from)?;
                    match &range.thru {
                        Some(high) if order.is_ge() && self.compare_with(&value, high)?.is_le() => return Ok(true),
                        None if order.is_eq() => return Ok(true),
                        _ => {}
                    }
                }
                Ok(false)
            }
            Condition::Switch(switch) => self.switch(*switch).copied(),
            Condition::Not(inner) => Ok(!self.holds(inner)?),
            Condition::And(parts) | Condition::Or(parts) => {
                let decisive = matches!(condition, Condition::Or(_));
                self.machine.spend(parts.len() / 2)?;
                for part in parts {
                    if self.holds(part)? == decisive {
                        return Ok(decisive);
                    }
                }
                Ok(!decisive)
            }
            Condition::Set { .. } => Err(unsupported("a test of an IDMS set is not supported")),
            Condition::Unsupported { reason, .. } => Err(unsupported(reason)),
        }
    }

    pub fn compare(&mut self, left: &'a Expr, right: &'a Expr) -> Step<Ordering> {
        if self.is_fixed(left)
            && self.is_fixed(right)
            && let Some((left, right)) = self.fixed(left)?.zip(self.fixed(right)?)
        {
            return Ok(left.compare(right));
        }
        if [left, right].iter().any(|side| matches!(side, Expr::Binary(..) | Expr::Negate(_))) {
            let precision = self.precision(&[left, right], &[]);
            return Ok(self.defined_formula(left, precision)?.cmp(&self.defined_formula(right, precision)?));
        }
        let left = self.value(left)?;
        self.compare_with(&left, right)
    }

    pub fn compare_with(&mut self, left: &Value, right: &'a Expr) -> Step<Ordering> {
        let right = self.value(right)?;
        self.compare_values(left, &right, &self.collation)
    }

    pub fn compare_values(&self, left: &Value, right: &Value, collation: &Collation) -> Step<Ordering> {
        let page = self.page;
        match (left, right) {
            (Value::Field(left, Shape::Number(this)), Value::Field(right, Shape::Number(that))) => {
                return Ok(this.read(left, page)?.compare(that.read(right, page)?));
            }
            (Value::Field(_, Shape::Pointer), Value::Field(_, Shape::Pointer)) => {
                return Ok(self.address_in(left)?.cmp(&self.address_in(right)?));
            }
            (
                Value::Field(left, Shape::Group | Shape::Text { .. }),
                Value::Field(right, Shape::Group | Shape::Text { .. }),
            ) => {
                return Ok(collation.compare(left, right, page.space()));
            }
            (Value::Field(left, Shape::Group | Shape::Text { .. }), Value::Repeated(right))
                if let [only] = right[..] =>
            {
                return Ok(collation.compare(left, &[], only));
            }
            _ if left.is_numeric() && right.is_numeric() => {
                let has_float = [left, right].iter().any(|side| matches!(side, Value::Field(_, Shape::Float)));
                let (left, right) = (left.decimal(page, false)?, right.decimal(page, false)?);
                return Ok(if has_float && self.are_one_float(&left, &right) {
                    Ordering::Equal
                } else {
                    left.cmp(&right)
                });
            }
            _ => {}
        }
        let text = |side: &Value, other: &Value| match (side, other) {
            (Value::Field(bytes, Shape::Number(numeric)), Value::Field(_, Shape::Group))
                if page.is_ibm() && numeric.usage != Usage::Display =>
            {
                Ok(bytes.clone())
            }
            // GnuCOBOL compares a separate sign as one more character.
            (Value::Field(bytes, Shape::Number(numeric)), _)
                if !page.is_ibm() && numeric.usage == Usage::Display && numeric.sign.is_separate =>
            {
                Ok(bytes.clone())
            }
            _ => side.characters(page),
        };
        let (mut this, mut that) = (text(left, right)?, text(right, left)?);
        let repeats = |side: &Value| matches!(side, Value::Repeated(_) | Value::Zero);
        if repeats(left) {
            this = repeated(&this, that.len());
        } else if repeats(right) {
            that = repeated(&that, this.len());
        }
        Ok(collation.compare(&this, &that, page.space()))
    }

    /// IBM compares in long floating point. GnuCOBOL allows one part in ten million.
    fn are_one_float(&self, left: &BigDecimal, right: &BigDecimal) -> bool {
        if self.page.is_ibm() {
            let (mut this, mut that) = ([0; 8], [0; 8]);
            let write = |value, bytes: &mut [u8]| crate::data::float::write(value, bytes, self.page);
            return write(left, &mut this) && write(right, &mut that) && this == that;
        }
        !left.is_zero() && (left - right).abs() * BigDecimal::from(10_000_000) < left.abs()
    }

    fn is_in_class(&self, value: Value, class: &Class) -> Step<bool> {
        let page = self.page;
        match (&value, class) {
            (Value::Field(bytes, Shape::Number(numeric)), Class::Numeric) => return Ok(numeric.is_valid(bytes, page)),
            (_, Class::Numeric) if value.is_numeric() => return Ok(true),
            _ => {}
        }
        let bytes = value.into_bytes(page);
        let all = |test: fn(&u8) -> bool| bytes.iter().all(|&byte| byte == page.space() || test(&page.latin(byte)));
        Ok(match class {
            Class::Numeric => bytes.iter().all(|&byte| page.latin(byte).is_ascii_digit()),
            Class::Alphabetic => all(u8::is_ascii_alphabetic),
            Class::AlphabeticLower => all(u8::is_ascii_lowercase),
            Class::AlphabeticUpper => all(u8::is_ascii_uppercase),
            Class::Listed { ranges, .. } => {
                let mut is_member = [false; 256];
                for &(from, to) in ranges {
                    let (from, to) = (usize::from(page.character(from)?), usize::from(page.character(to)?));
                    is_member[from.min(to)..=from.max(to)].fill(true);
                }
                bytes.iter().all(|&byte| is_member[usize::from(byte)])
            }
        })
    }

    /// Leaves the index at the occurrence that it finds.
    pub(super) fn search_all(&mut self, table: ItemId, index: ItemId, tests: &'a [Condition]) -> Step<bool> {
        let (mut below, mut above) = (0, self.occurrences(table)? as i64 + 1);
        while below + 1 < above {
            let middle = (below + above) / 2;
            self.machine.spend(tests.len())?;
            self.set_item(index, middle)?;
            let mut orders = tests.iter().map(|test| self.key_order(table, test)).collect::<Step<Vec<_>>>()?;
            orders.retain(|(_, order)| order.is_ne());
            match orders.into_iter().min() {
                None => return Ok(true),
                Some((_, Ordering::Less)) => below = middle,
                Some(_) => above = middle,
            }
        }
        Ok(false)
    }

    /// The rank of the key that a test of `SEARCH ALL` names, and whether this occurrence comes before the one sought.
    fn key_order(&mut self, table: ItemId, test: &'a Condition) -> Step<(usize, Ordering)> {
        let keys = self.unit[table].occurs.as_ref().map_or(&[][..], |occurs| &occurs.keys);
        let rank = |key: &Reference| keys.iter().position(|known| known.item == key.item);
        let (rank, order) = match test {
            Condition::Compare(left @ Expr::Item(key), _, right) if let Some(rank) = rank(key) => {
                (rank, self.compare(left, right)?)
            }
            Condition::Compare(left, _, right @ Expr::Item(key)) if let Some(rank) = rank(key) => {
                (rank, self.compare(right, left)?)
            }
            Condition::Named(name, key) if let (Some(rank), [range]) = (rank(key), &self.unit[*name].values[..]) => {
                let value = self.fetch(key)?;
                (rank, self.compare_with(&value, &range.from)?)
            }
            _ => return Err(unsupported("SEARCH ALL tests what is not a key of its table")),
        };
        Ok((rank, if keys[rank].is_descending { order.reverse() } else { order }))
    }
}
