//! Operands and formulas.

use std::sync::Arc;

use shallflow_exact::{self as exact, Expr as Exact, ItemId, Reference};
use shallflow_model::{Cobol, Common, EdgeType, Expr, Literal, Namespace, Operator, Storage};

use super::Reader;
use crate::literal::{as_written, characters, literal};
use crate::registers::attention_key;

impl Reader<'_, '_> {
    pub(super) fn values(&mut self, values: &[Exact]) -> Vec<Expr> {
        values.iter().map(|value| self.value(value)).collect()
    }

    pub(super) fn value(&mut self, value: &Exact) -> Expr {
        // Formulas are deep, so this frame is kept small.
        let Exact::Binary(left, operator, right) = value else { return self.operand(value) };
        match (operator, &**right) {
            // `A -1`.
            (exact::Operator::Add, Exact::Number(number)) if number.units < 0 => {
                let amount = Exact::Number(exact::Number { units: -number.units, ..*number });
                Expr::binary(Operator::Subtract, self.value(left), self.operand(&amount))
            }
            _ => Expr::binary((*operator).into(), self.value(left), self.value(right)),
        }
    }

    fn operand(&mut self, value: &Exact) -> Expr {
        if let Some(found) = self.named_constant(value).or_else(|| literal(value).map(Expr::Literal)) {
            return found;
        }
        match value {
            Exact::Literal(text) => text_of(text),
            Exact::All(text) => Expr::phrase(Cobol::Repeated, [text_of(text)]),
            Exact::Item(item) => {
                let name = self.unit[item.item].name.as_deref().unwrap_or_default();
                match name.strip_suffix(')').and_then(|name| name.split_once('(')) {
                    Some(("DFHRESP", name)) => Expr::phrase(Cobol::Response, [Expr::spelled(name)]),
                    Some((_, name)) => Expr::phrase(Cobol::SystemValue, [Expr::spelled(name)]),
                    None => attention_key(name).map_or_else(|| self.reference(item), Expr::Literal),
                }
            }
            Exact::Negate(inner) => match self.value(inner) {
                Expr::Literal(Literal::Number(digits)) if !digits.starts_with('-') => {
                    Expr::number(format!("-{digits}"))
                }
                value => Expr::binary(Operator::Subtract, Expr::number("0"), value),
            },
            Exact::Function(call) => self.function(call.function.name(), &call.arguments, call.slice.as_ref()),
            Exact::OtherFunction(call) => {
                if call.is_users {
                    self.resolve(Expr::text(call.name.clone()), Namespace::Program, EdgeType::Calls);
                }
                self.function(&call.name, &call.arguments, call.slice.as_ref())
            }
            Exact::LengthOf(item) => Expr::phrase(Common::Length, [self.reference(item)]),
            Exact::AddressOf(item) => {
                // Whoever has the address can write there.
                let storage = self.storage(item.item);
                self.found.uses.written.insert(storage);
                Expr::phrase(Cobol::Address, [self.reference(item)])
            }
            Exact::EveryOccurrence => Expr::phrase(Cobol::EveryEntry, []),
            Exact::Binary(..) => self.value(value),
            Exact::Number(_) | Exact::Figurative(_) | Exact::Null => Expr::Literal(Literal::Null),
        }
    }

    /// A numeric literal or QUOTE that is moved to `other` or compared with it, where that holds characters.
    pub(super) fn as_written_for(&self, value: &Exact, other: &Expr) -> Option<Expr> {
        let item = &self.symbols.data.items[other.field()?.id as usize];
        if *value == Exact::Figurative(exact::Figurative::Quote) && item.shape.size > 1 {
            return Some(Expr::phrase(Cobol::Repeated, [Expr::text("\"")]));
        }
        let size = match other {
            Expr::Slice(slice) => match slice.2.as_ref().and_then(Expr::literal) {
                Some(Literal::Number(length)) => length.parse().ok()?,
                _ => item.shape.size,
            },
            _ => item.characters()?,
        };
        as_written(value, size).map(Expr::Literal)
    }

    /// The one constant with this value that the statement names.
    fn named_constant(&mut self, value: &Exact) -> Option<Expr> {
        let constants = &self.unit.constants;
        let mut named = self.here.written.constants.iter().filter(|index| constants[**index].value == *value);
        let index = *named.next().filter(|_| named.next().is_none() && literal(value).is_some())?;
        Some(match constants[index].name.strip_prefix("DFHRESP(") {
            Some(name) => Expr::phrase(Cobol::Response, [Expr::spelled(name.trim_end_matches(')'))]),
            None => {
                let id = self.symbols.data.constant(index);
                Expr::Field(self.symbols.field(id))
            }
        })
    }

    fn function(&mut self, name: &str, arguments: &[Exact], slice: Option<&exact::Slice>) -> Expr {
        let mut operands = self.values(arguments);
        // Without signs, MOD and REM agree.
        if name == "MOD" && operands.len() == 2 && !operands.iter().all(is_never_negative) {
            return self.sliced(Expr::phrase(Cobol::Modulo, operands), slice);
        }
        operands.insert(0, Expr::name(name, self.symbols.context.glossary.words(name)));
        self.sliced(Expr::phrase(Cobol::Function, operands), slice)
    }

    pub(super) fn item(&mut self, item: ItemId) -> Expr {
        let id = self.symbols.data.id(item);
        Expr::Field(self.symbols.field(id))
    }

    pub(super) fn storage(&mut self, item: ItemId) -> Storage {
        let id = self.symbols.data.id(item);
        self.symbols.data.items[id as usize].storage
    }

    pub(super) fn reference(&mut self, reference: &Reference) -> Expr {
        let mut value = self.item(reference.item);
        if !reference.subscripts.is_empty() {
            value = Expr::Entry(Arc::new(value), self.values(&reference.subscripts).into());
        }
        self.sliced(value, reference.slice.as_deref())
    }

    fn sliced(&mut self, whole: Expr, slice: Option<&exact::Slice>) -> Expr {
        let Some(exact::Slice { start, length }) = slice else { return whole };
        Expr::Slice(Arc::new((whole, self.value(start), length.as_ref().map(|length| self.value(length)))))
    }
}

fn is_never_negative(value: &Expr) -> bool {
    value.digits().is_some_and(|digits| !digits.signed)
}

fn text_of(text: &exact::Literal) -> Expr {
    match (characters(text), text) {
        (None, exact::Literal::Joined(parts)) => Expr::Concat(parts.iter().map(text_of).collect()),
        (found, _) => Expr::Literal(found.unwrap_or(Literal::Spaces)),
    }
}
