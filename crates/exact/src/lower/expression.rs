//! References and formulas.

use shallflow_cobol_syntax::tree;

use super::literal::{self, length_of, number_of};
use super::scope::Symbol;
use super::{Lowered, Lowerer};
use crate::{Expr, Figurative, Function, FunctionCall, ItemId, Literal, Operator, OtherCall, Reference, Slice};

/// What becomes of a reference to a table that lacks its subscripts.
#[derive(Clone, Copy, PartialEq)]
pub enum Lacking {
    Refused,
    /// Only its place matters, so the first occurrence is meant.
    First,
    Kept,
}

impl Lowerer<'_> {
    pub(super) fn name_of(&self, item: ItemId) -> &str {
        self.unit[item].name.as_deref().unwrap_or("FILLER")
    }

    pub(super) fn expression(&mut self, value: &tree::Expr) -> Lowered<Expr> {
        // Formulas are deep, so this frame is kept small.
        match value {
            tree::Expr::Binary(left, operator, right) => {
                Ok(binary(self.expression(left)?, *operator, self.expression(right)?))
            }
            _ => self.operand(value),
        }
    }

    fn operand(&mut self, value: &tree::Expr) -> Lowered<Expr> {
        Ok(match value {
            tree::Expr::Number(written) => self.note_literal(literal::number(written)?),
            tree::Expr::Text(content, prefix) => self.note_literal(literal::text(content, *prefix)?),
            tree::Expr::Hex(digits, prefix) => literal::hex(digits, *prefix)?,
            tree::Expr::Figurative(tree::Figurative::Quote) if self.has_option(&["APOST", "QUOTE", "Q"]) => {
                Expr::All(Literal::Text("'".into()))
            }
            tree::Expr::Figurative(figurative) => figurative_of(*figurative),
            tree::Expr::Repeated(inner) => match (self.constant(inner)?, &**inner) {
                (Expr::Literal(literal), _) => Expr::All(literal),
                (Expr::Number(_), tree::Expr::Number(digits)) => Expr::All(Literal::Text(digits.as_str().into())),
                (other, _) => other,
            },
            tree::Expr::Joined(parts) => self.joined(parts)?,
            tree::Expr::Reference(reference) => self.named_value(reference, Lacking::Refused)?,
            tree::Expr::Function(call) => self.function(call)?,
            tree::Expr::LengthOf(inner) => match self.loose_value(inner, Lacking::Kept)? {
                Expr::Item(reference) => Expr::LengthOf(reference),
                Expr::Literal(literal) => number_of(length_of(&literal) as i64),
                other => call(Function::ByteLength, vec![other], None),
            },
            tree::Expr::AddressOf(item) => Expr::AddressOf(self.loose_reference(item, Lacking::First)?),
            tree::Expr::EntryOf(_) => return Err("pointers to programs are not supported".to_owned()),
            tree::Expr::CicsResponse(name) => match super::supplied::cics_response(name) {
                Some(code) => self.note_constant(&format!("DFHRESP({name})"), number_of(code)),
                None => Expr::Item(self.undefined(&format!("DFHRESP({name})"), &[]).into()),
            },
            tree::Expr::CicsValue(name) => Expr::Item(self.undefined(&format!("DFHVALUE({name})"), &[]).into()),
            tree::Expr::EveryElement | tree::Expr::Side(_) => return Err("a value is needed here".to_owned()),
            tree::Expr::Negated(inner) => Expr::Negate(Box::new(self.expression(inner)?)),
            tree::Expr::Binary(..) => self.expression(value)?,
        })
    }

    pub(super) fn loose_value(&mut self, value: &tree::Expr, lacking: Lacking) -> Lowered<Expr> {
        match value {
            tree::Expr::Reference(reference) => self.named_value(reference, lacking),
            _ => self.expression(value),
        }
    }

    pub(super) fn named_value(&mut self, reference: &tree::Reference, lacking: Lacking) -> Lowered<Expr> {
        match self.find(&reference.name, &reference.qualifiers)? {
            Some(Symbol::Item(item)) => self.use_of(item, reference, lacking).map(Expr::Item),
            Some(Symbol::Constant(value)) if reference.subscripts.is_empty() && reference.slice.is_none() => {
                Ok(self.note_constant(&reference.name, value))
            }
            None if self.is_repository_function(&reference.name) => self.function(reference),
            _ => self.loose_reference(reference, lacking).map(Expr::Item),
        }
    }

    /// Whether `REPOSITORY` lets a function be named without the word `FUNCTION`.
    pub(super) fn is_repository_function(&self, name: &str) -> bool {
        let programs = std::iter::successors(Some(self.program), |program| self.unit[*program].parent);
        let mut listed = programs.flat_map(|program| &self.scopes[program.index()].functions);
        listed.any(|listed| listed == name || (listed == "ALL" && is_intrinsic(name)))
    }

    pub(super) fn reference(&mut self, reference: &tree::Reference) -> Lowered<Reference> {
        self.loose_reference(reference, Lacking::Refused)
    }

    pub(super) fn loose_reference(&mut self, reference: &tree::Reference, lacking: Lacking) -> Lowered<Reference> {
        let item = self.item(reference)?;
        self.use_of(item, reference, lacking)
    }

    /// A value that must be an item.
    pub(super) fn target(&mut self, value: &tree::Expr) -> Lowered<Reference> {
        match value {
            tree::Expr::Reference(reference) => self.reference(reference),
            _ => Err("only a data item can be given a value".to_owned()),
        }
    }

    /// `item` with the subscripts and the reference modification of `written`.
    pub(super) fn use_of(&mut self, item: ItemId, written: &tree::Reference, lacking: Lacking) -> Lowered<Reference> {
        let wanted = self.unit.ancestry(item).filter(|item| self.unit[*item].occurs.is_some()).count();
        let mut subscripts: Vec<Expr> = Vec::with_capacity(wanted);
        let mut excess = written.subscripts.len().saturating_sub(wanted).min(wanted);
        for subscript in &written.subscripts {
            let value = match subscript {
                tree::Expr::EveryElement => Expr::EveryOccurrence,
                _ => self.expression(subscript)?,
            };
            // `(I +1)` is one subscript when the table has no use for two.
            let is_signed = matches!(value, Expr::Number(number) if number.has_sign);
            match subscripts.pop_if(|last| excess > 0 && is_signed && matches!(last, Expr::Item(_))) {
                Some(index) => {
                    subscripts.push(binary(index, Operator::Add, value));
                    excess -= 1;
                }
                None => subscripts.push(value),
            }
        }
        if subscripts.len() < wanted && lacking == Lacking::First {
            subscripts.resize(wanted, number_of(1));
        }
        let is_short = subscripts.len() < wanted && lacking == Lacking::Refused;
        if (is_short || subscripts.len() > wanted) && !self.is_undefined(item) {
            self.doubt(format!("{} takes {wanted} subscripts, and has {}", written.name, subscripts.len()))?;
        }
        Ok(Reference { item, subscripts, slice: self.maybe(written.slice.as_deref(), Self::slice)?.map(Box::new) })
    }

    fn slice(&mut self, slice: &tree::Slice) -> Lowered<Slice> {
        Ok(Slice {
            start: self.expression(&slice.start)?,
            length: self.maybe(slice.length.as_ref(), Self::expression)?,
        })
    }

    fn function(&mut self, written: &tree::Reference) -> Lowered<Expr> {
        let (name, arguments) = match (written.name.as_str(), written.subscripts.as_slice()) {
            ("TRIM", [text @ .., tree::Expr::Side(tree::Side::Leading)]) => ("TRIM LEADING", text),
            ("TRIM", [text @ .., tree::Expr::Side(tree::Side::Trailing)]) => ("TRIM TRAILING", text),
            ("CONCAT", arguments) => ("CONCATENATE", arguments),
            ("LENGTH-AN", arguments) => ("BYTE-LENGTH", arguments),
            other => other,
        };
        let Some(function) = Function::named(name) else {
            if !is_intrinsic(name) && !self.is_repository_function(name) {
                self.gap(self.here, format!("the function {name} is not known"));
            }
            let (arguments, slice) =
                (self.each(arguments, Self::expression)?, self.maybe(written.slice.as_deref(), Self::slice)?);
            return Ok(Expr::OtherFunction(Box::new(OtherCall {
                name: name.into(),
                is_users: !is_intrinsic(name),
                arguments,
                slice,
            })));
        };
        let lacking =
            if matches!(function, Function::Length | Function::ByteLength) { Lacking::First } else { Lacking::Refused };
        let arguments = self.each(arguments, |lowerer, argument| lowerer.loose_value(argument, lacking))?;
        Ok(call(function, arguments, self.maybe(written.slice.as_deref(), Self::slice)?))
    }
}

/// Also those that are not supported.
fn is_intrinsic(name: &str) -> bool {
    const OTHERS: &str = "BIT-OF BIT-TO-CHAR COMBINED-DATETIME CONCAT CONTENT-LENGTH CONTENT-OF CURRENCY-SYMBOL \
        DISPLAY-OF EXCEPTION-* FORMATTED-* HEX-TO-CHAR HIGHEST-ALGEBRAIC INTEGER-OF-* LENGTH-AN LOCALE-* \
        LOWEST-ALGEBRAIC MODULE-* NATIONAL-OF NUMVAL-F SECONDS-* SUBSTITUTE-CASE TEST-FORMATTED-DATETIME TEST-NUMVAL-F \
        ULENGTH UPOS USUBSTR USUPPLEMENTARY UUID4 UVALID UWIDTH";
    Function::named(name).is_some() || shallflow_source::is_listed(OTHERS, name)
}

fn call(function: Function, arguments: Vec<Expr>, slice: Option<Slice>) -> Expr {
    Expr::Function(Box::new(FunctionCall { function, arguments, slice }))
}

pub fn binary(left: Expr, operator: Operator, right: Expr) -> Expr {
    Expr::Binary(Box::new(left), operator, Box::new(right))
}

fn figurative_of(figurative: tree::Figurative) -> Expr {
    Expr::Figurative(match figurative {
        tree::Figurative::Zero => Figurative::Zero,
        tree::Figurative::Space => Figurative::Space,
        tree::Figurative::LowValue => Figurative::LowValue,
        tree::Figurative::HighValue => Figurative::HighValue,
        tree::Figurative::Quote => Figurative::Quote,
        tree::Figurative::Null => return Expr::Null,
    })
}
