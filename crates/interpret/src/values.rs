//! An item's bytes as a number or as text, and back, outside any run.

use shallflow_exact::{Expr, Figurative, Item};

use crate::data::{Digits, Fixed, Shape, Value};
use crate::{Held, Page};

impl Page {
    /// The bytes of an elementary item after `units` ÷ 10^`scale` is moved to it.
    pub fn with_number(self, item: &Item, units: i128, scale: i32) -> Option<Vec<u8>> {
        self.moved(&Value::zoned(&Digits::of(Fixed { units, scale }, 0), true, self), item)
    }

    /// The same for a literal or a figurative constant, in the native order of characters.
    pub fn with_constant(self, item: &Item, constant: &Expr) -> Option<Vec<u8>> {
        self.moved(&self.constant(constant)?, item)
    }

    /// The same for a text of so many bytes.
    pub fn as_text(self, constant: &Expr, size: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0; size];
        self.constant(constant)?.move_to(&mut bytes, Shape::TEXT, self, false).ok().map(|()| bytes)
    }

    fn moved(self, value: &Value, item: &Item) -> Option<Vec<u8>> {
        let mut bytes = vec![0; item.size as usize];
        value.move_to(&mut bytes, Shape::of(item), self, false).ok().map(|()| bytes)
    }

    pub(crate) fn constant(self, constant: &Expr) -> Option<Value<'static>> {
        Some(match constant {
            Expr::Number(number) => {
                Value::zoned(&Digits::of((*number).into(), number.digits.into()), number.has_sign, self)
            }
            Expr::Literal(literal) => Value::text(self.literal(literal).ok()?),
            Expr::All(literal) => Value::Repeated(self.literal(literal).ok().filter(|bytes| !bytes.is_empty())?),
            Expr::Figurative(Figurative::Zero) | Expr::Null => Value::Zero,
            Expr::Figurative(Figurative::Space) => Value::Repeated(vec![self.space()]),
            Expr::Figurative(Figurative::Quote) => Value::Repeated(vec![self.byte(b'"')]),
            Expr::Figurative(Figurative::HighValue) => Value::Repeated(vec![255]),
            Expr::Figurative(Figurative::LowValue) => Value::Repeated(vec![0]),
            _ => return None,
        })
    }

    /// What a fixed-point item holds, in units of 10^−`scale`, if its bytes are a number.
    pub fn number_in(self, item: &Item, bytes: &[u8], scale: i32) -> Option<i128> {
        let Shape::Number(numeric) = Shape::of(item) else { return None };
        numeric.is_valid(bytes, self).then(|| numeric.read(bytes, self).ok()?.units_at(scale))?
    }

    /// A number whose bytes are none is shown as they are.
    pub fn held(self, item: &Item, bytes: &[u8]) -> Held {
        let shape = Shape::of(item);
        let is_number = match shape {
            Shape::Number(numeric) => numeric.is_valid(bytes, self),
            _ => shape == Shape::Float,
        };
        if let Some(number) = is_number.then(|| Value::Field(bytes.to_vec(), shape).decimal(self, false).ok()).flatten()
        {
            return Held::Number(number.with_scale(number.fractional_digit_count().max(0)).to_plain_string());
        }
        self.held_text(bytes)
    }

    pub fn held_text(self, bytes: &[u8]) -> Held {
        match String::from_utf8(self.decode(self.trim_end(bytes))) {
            Ok(text) if !text.contains(char::is_control) => Held::Text(text),
            _ => Held::Bytes(bytes.to_vec()),
        }
    }
}
