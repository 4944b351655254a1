//! How many digits a value can need, and so what is lost when it is stored.

use std::sync::Arc;

use super::{Digits, Expr, FieldType, Literal, Operator};

impl Digits {
    const UNBOUNDED: Self = Self { integer: u8::MAX, decimal: u8::MAX, signed: true };

    fn of_number(number: &str) -> Self {
        let (integer, decimal) = number.split_once('.').unwrap_or((number, ""));
        let count = |digits: &str| u8::try_from(digits.len()).unwrap_or(u8::MAX);
        Self {
            integer: count(integer.trim_start_matches(['-', '+', '0'])),
            decimal: count(decimal.trim_end_matches('0')),
            signed: number.starts_with('-'),
        }
    }
}

impl Expr {
    /// The most digits that this can need; `None` for what is not known to be a number.
    pub fn digits(&self) -> Option<Digits> {
        match (self, self.literal()) {
            (_, Some(Literal::Number(number))) => Some(Digits::of_number(number)),
            (Self::Field(field), _) => match field.data_type {
                FieldType::Number(digits) => Some(digits),
                _ => None,
            },
            (Self::Entry(table, _), _) => table.digits(),
            (Self::Stored { digits, .. }, _) => Some(*digits),
            (Self::Binary(operator, pair), _) => {
                let (left, right) = (pair.0.digits()?, pair.1.digits()?);
                let signed = left.signed || right.signed;
                let (integer, decimal) =
                    (left.integer.max(right.integer).saturating_add(1), left.decimal.max(right.decimal));
                Some(match operator {
                    Operator::Add => Digits { integer, decimal, signed },
                    Operator::Subtract => Digits { integer, decimal, signed: true },
                    Operator::Multiply => Digits {
                        integer: left.integer.saturating_add(right.integer),
                        decimal: left.decimal.saturating_add(right.decimal),
                        signed,
                    },
                    Operator::Divide => {
                        Digits { integer: left.integer.saturating_add(right.decimal), decimal: u8::MAX, signed }
                    }
                    Operator::Remainder => Digits { integer: right.integer, decimal, signed },
                    Operator::Power => Digits { signed, ..Digits::UNBOUNDED },
                })
            }
            _ => None,
        }
    }

    /// This value as it is once stored in a field that keeps `digits`.
    #[must_use]
    pub fn stored_in(self, digits: Digits, rounded: bool) -> Self {
        let fits =
            |own: Digits| own.integer <= digits.integer && own.decimal <= digits.decimal && own.signed <= digits.signed;
        if self.digits().is_some_and(fits) { self } else { Self::Stored { value: Arc::new(self), digits, rounded } }
    }
}
