//! Calls, entry points and storage that is got at run time.

use super::Parser;
use crate::text::TokenKind;
use crate::tree::{Allocate, Argument, Passing, StatementKind};

impl Parser<'_> {
    pub(super) fn call(&mut self) -> Option<StatementKind> {
        // A calling convention may stand before the name.
        let is_convention =
            matches!(self.word(), "STATIC" | "STDCALL" | "EXTERN") && !self.declared.contains(self.word());
        if is_convention || (self.is_name_ahead() && self.kind_at(1) == Some(TokenKind::Text)) {
            self.at += 1;
        }
        let program = self.operand()?;
        let using = self.after("USING", Self::arguments)?.unwrap_or_default();
        let mut returning = None;
        if self.eat_any(&["RETURNING", "GIVING"]).is_some() && self.eat_any(&["OMITTED", "NOTHING", "NULL"]).is_none() {
            self.eat("INTO");
            returning = Some(self.operand()?);
        }
        Some(StatementKind::Call { program, using, returning })
    }

    /// A way of passing holds until the next is named.
    pub(super) fn arguments(&mut self) -> Option<Vec<Argument>> {
        let (mut arguments, mut passing) = (Vec::new(), Passing::Reference);
        loop {
            self.eat("BY");
            passing = match self.eat_any(&["REFERENCE", "CONTENT", "VALUE"]) {
                Some("REFERENCE") => Passing::Reference,
                Some("CONTENT") => Passing::Content,
                Some(_) => Passing::Value,
                None if self.is_operand_ahead()
                    || self.word() == "OMITTED"
                    || (self.word() == "SIZE" && passing == Passing::Value) =>
                {
                    passing
                }
                None => return Some(arguments),
            };
            self.skip(&["OPTIONAL", "UNSIGNED"]);
            // How wide a number is passed matters only to programs in other languages.
            if self.eat("SIZE") {
                self.eat("IS");
                self.advance()?;
                self.eat("UNSIGNED");
            }
            let value = if self.eat("OMITTED") { None } else { Some(self.operand()?) };
            arguments.push(Argument { passing, value });
        }
    }

    pub(super) fn entry_point(&mut self) -> Option<StatementKind> {
        let name = self.take(TokenKind::Text)?.trim().into();
        Some(StatementKind::Entry { name, using: self.after("USING", Self::arguments)?.unwrap_or_default() })
    }

    pub(super) fn allocate(&mut self) -> Option<StatementKind> {
        let (what, is_size) = (self.expression()?, self.eat("CHARACTERS"));
        let is_initialized = self.eat_any(&["INITIALIZED", "INITIALISED"]).is_some();
        self.after("LOC", Self::operand)?;
        let returning = self.after("RETURNING", Self::reference)?;
        Some(StatementKind::Allocate(Box::new(Allocate { what, is_size, is_initialized, returning })))
    }
}
