//! Operands and arithmetic expressions.

use std::sync::Arc;

use shallflow_analysis::ir::MAX_NESTING;
use shallflow_cobol_syntax::text::{Token, TokenKind};
use shallflow_model::{EdgeType, Expr, Literal, Namespace, Operator};

use super::{Parser, slots};
use crate::cursor::keyword;
use crate::literal::literal;
use crate::registers::{attention_key, function, is_intrinsic};
use crate::reserved::{figurative, is_reserved};

/// Starts the words for `DFHRESP(NAME)`.
pub const RESPONSE: &str = "the condition ";

impl<'a> Parser<'_, 'a> {
    pub(super) fn is_name_ahead(&self) -> bool {
        let word = self.cursor.word();
        self.cursor.kind() == Some(TokenKind::Word)
            && (self.symbols.data.named(word).next().is_some() || !is_reserved(word) && figurative(word).is_none())
    }

    pub(super) fn is_operand_ahead(&self) -> bool {
        matches!(self.cursor.kind(), Some(TokenKind::Number | TokenKind::Text | TokenKind::Hex))
            || self.is_name_ahead()
            || self.cursor.word() == "ALL"
            || figurative(self.cursor.word()).is_some()
    }

    /// As many operands as follow.
    pub(super) fn operands(&mut self) -> Option<Vec<Expr>> {
        let mut operands = Vec::new();
        while self.is_operand_ahead() {
            operands.push(self.operand()?);
        }
        Some(operands)
    }

    pub(super) fn operand(&mut self) -> Option<Expr> {
        let first = self.single_operand()?;
        if self.cursor.word() != "&" {
            return Some(first);
        }
        let mut parts = vec![first];
        while self.cursor.eat("&") {
            parts.push(self.single_operand()?);
        }
        Some(Expr::Concat(parts.into()))
    }

    fn single_operand(&mut self) -> Option<Expr> {
        if let Some(found) = literal(&mut self.cursor) {
            return Some(Expr::Literal(found));
        }
        let (word, next) = (self.cursor.word(), self.cursor.look(1));
        match (word, next) {
            ("ALL", _) => {
                self.cursor.advance();
                Some(Expr::phrase("all {}", [Expr::Literal(literal(&mut self.cursor)?)]))
            }
            ("FUNCTION", _) => {
                self.cursor.advance();
                self.function()
            }
            ("LENGTH" | "ADDRESS", "OF") if self.symbols.data.named(word).next().is_none() => {
                self.cursor.at += 2;
                let whole = self.nested(Self::operand)?;
                Some(self.measure(word, whole))
            }
            ("DFHRESP" | "DFHVALUE", "(") => {
                self.cursor.advance();
                let name = keyword(self.cursor.bracketed()?.first()?);
                Some(Expr::phrase(format!("{}{name}", if word == "DFHRESP" { RESPONSE } else { "" }), []))
            }
            (_, "(")
                if self.symbols.data.named(word).next().is_none()
                    && (function(word, 1).or(function(word, 2))).is_some() =>
            {
                self.function()
            }
            _ if self.is_in_repository(word) => self.function(),
            _ => match attention_key(word) {
                Some(key) => self.cursor.advance().map(|_| Expr::Literal(key)),
                None => self.identifier(),
            },
        }
    }

    /// `LENGTH OF` or `ADDRESS OF` a field.
    fn measure(&mut self, word: &str, whole: Expr) -> Expr {
        if word == "LENGTH" {
            return Expr::phrase("the length of {}", [whole]);
        }
        // Whoever has the address can write there.
        whole.field().into_iter().for_each(|field| self.found.uses.written.insert(field.storage));
        Expr::phrase("the address of {}", [whole])
    }

    fn is_in_repository(&self, name: &str) -> bool {
        let is_named = |listed: &&str| *listed == name || *listed == "ALL" && is_intrinsic(name);
        self.symbols.data.named(name).next().is_none() && self.environment.functions.iter().any(is_named)
    }

    fn function(&mut self) -> Option<Expr> {
        let name = self.cursor.take(TokenKind::Word)?;
        if self.environment.functions.contains(&name) && !is_intrinsic(name) {
            self.resolve(Expr::text(name), Namespace::Program, EdgeType::Calls);
        }
        let mut arguments = Vec::new();
        if let Some(inside) = self.brackets(false) {
            arguments = self.within(inside, |parser| parser.nested(|parser| parser.list(true)))?;
        }
        let template = match (function(name, arguments.len()), arguments.len()) {
            (Some(template), _) => template.to_owned(),
            (None, 0) => format!("the {}", self.symbols.context.glossary.words(name)),
            (None, count) => format!("the {} of {}", self.symbols.context.glossary.words(name), slots(count, " and ")),
        };
        self.sliced(Expr::phrase(template, arguments))
    }

    /// The brackets that follow, when they are (or are not) a reference modification.
    fn brackets(&mut self, is_slice: bool) -> Option<&'a [Token]> {
        let mut ahead = self.cursor;
        let inside = ahead.bracketed()?;
        let has_colon = inside.iter().any(|token| keyword(token) == ":")
            && crate::cursor::split_outside_brackets(inside, |word| word == ":").len() > 1;
        (has_colon == is_slice).then(|| {
            self.cursor = ahead;
            inside
        })
    }

    /// Subscripts or arguments.
    fn list(&mut self, are_arguments: bool) -> Option<Vec<Expr>> {
        let mut values = Vec::new();
        while !self.cursor.is_done() {
            if self.cursor.eat_any(&[",", "LEADING", "TRAILING"]).is_some() {
                continue;
            }
            if self.cursor.word() == "ALL" && self.cursor.rest().get(1).is_none_or(|next| next.kind != TokenKind::Text)
            {
                self.cursor.advance();
                values.push(Expr::phrase("every entry", []));
            } else {
                values.push(self.sum(!are_arguments && self.is_name_ahead())?);
            }
        }
        Some(values)
    }

    /// The item that a qualified name stands for.
    pub(super) fn item(&mut self) -> Option<u32> {
        self.is_name_ahead().then_some(())?;
        let (line, name) = (self.cursor.line(), self.cursor.take(TokenKind::Word)?);
        let mut qualifiers = Vec::new();
        while self.cursor.eat_any(&["OF", "IN"]).is_some() {
            qualifiers.push(self.cursor.take(TokenKind::Word)?);
        }
        Some(self.symbols.data.find(name, &qualifiers).unwrap_or_else(|| self.undefined(name, line)))
    }

    pub(super) fn undefined(&mut self, name: &'a str, line: u32) -> u32 {
        let id = self.symbols.data.add_undefined(name);
        self.found.undefined.push((line, id));
        id
    }

    pub(super) fn identifier(&mut self) -> Option<Expr> {
        let id = self.item()?;
        let field = Expr::Field(self.symbols.field(id));
        let entry = self.subscripted(field)?;
        self.sliced(entry)
    }

    pub(super) fn subscripted(&mut self, field: Expr) -> Option<Expr> {
        let (data, id) = (&self.symbols.data, field.field()?.id);
        let is_table = |above: u32| {
            let item = &data.items[above as usize];
            item.occurs.is_some() || item.area == crate::data::Area::Undefined
        };
        if self.cursor.word() != "(" || !data.lineage(id).any(is_table) {
            return Some(field);
        }
        match self.brackets(false) {
            Some(inside) => {
                let subscripts = self.within(inside, |parser| parser.nested(|parser| parser.list(false)))?;
                Some(Expr::Entry(Arc::new(field), subscripts.into()))
            }
            None => Some(field),
        }
    }

    fn sliced(&mut self, whole: Expr) -> Option<Expr> {
        let Some(inside) = self.brackets(true) else { return Some(whole) };
        self.within(inside, |parser| {
            let from = parser.nested(Self::expression)?;
            parser.cursor.expect(":")?;
            let length = if parser.cursor.is_done() { None } else { Some(parser.nested(Self::expression)?) };
            Some(Expr::Slice(Arc::new((whole, from, length))))
        })
    }

    pub(super) fn expression(&mut self) -> Option<Expr> {
        self.sum(true)
    }

    /// With `joins_signed`, `A -1` is a difference rather than two values.
    fn sum(&mut self, joins_signed: bool) -> Option<Expr> {
        let mut sum = self.product()?;
        for _ in 0..MAX_NESTING {
            let signed = self
                .cursor
                .peek()
                .filter(|token| joins_signed && token.kind == TokenKind::Number && token.text.starts_with(['+', '-']));
            sum = match (self.cursor.eat_any(&["+", "-"]), signed) {
                (Some("+"), _) => Expr::binary(Operator::Add, sum, self.product()?),
                (Some(_), _) => Expr::binary(Operator::Subtract, sum, self.product()?),
                (None, Some(number))
                    if number.text.starts_with('-') && !matches!(self.cursor.look(1), "*" | "/" | "**") =>
                {
                    self.cursor.advance();
                    Expr::binary(Operator::Subtract, sum, Expr::Literal(crate::literal::number(&number.text[1..])))
                }
                (None, Some(_)) => Expr::binary(Operator::Add, sum, self.product()?),
                (None, None) => return Some(sum),
            };
        }
        None
    }

    fn product(&mut self) -> Option<Expr> {
        self.chain(&[("*", Operator::Multiply), ("/", Operator::Divide)], Self::power)
    }

    fn power(&mut self) -> Option<Expr> {
        self.chain(&[("**", Operator::Power), ("^", Operator::Power)], Self::factor)
    }

    fn chain(&mut self, operators: &[(&str, Operator)], next: fn(&mut Self) -> Option<Expr>) -> Option<Expr> {
        let mut left = next(self)?;
        for _ in 0..MAX_NESTING {
            let Some((_, operator)) = operators.iter().find(|(symbol, _)| self.cursor.eat(symbol)) else {
                return Some(left);
            };
            left = Expr::binary(*operator, left, next(self)?);
        }
        None
    }

    fn factor(&mut self) -> Option<Expr> {
        match self.cursor.eat_any(&["(", "+", "-"]) {
            Some("(") => {
                let inner = self.nested(Self::expression)?;
                self.cursor.expect(")").map(|()| inner)
            }
            Some("+") => self.nested(Self::factor),
            Some(_) => Some(match self.nested(Self::factor)? {
                Expr::Literal(Literal::Number(digits)) if !digits.starts_with('-') => {
                    Expr::number(format!("-{digits}"))
                }
                value => Expr::binary(Operator::Subtract, Expr::number("0"), value),
            }),
            None => self.operand(),
        }
    }
}
