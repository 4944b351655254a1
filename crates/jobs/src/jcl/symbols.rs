//! Symbolic parameters.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use rustc_hash::FxHashMap;

use crate::card::split_at_column;
use crate::operands::{Operands, unquoted};

/// JCL allows no longer value, and the limit keeps `SET A=&A&A` from doubling for ever.
const MAX_VALUE: usize = 255;

#[derive(Default)]
pub struct Symbols {
    /// From SET statements.
    set: FxHashMap<String, String>,
    /// The parameters of each open procedure, outermost first.
    frames: Vec<FxHashMap<String, String>>,
}

fn assignments(operands: &Operands) -> impl Iterator<Item = (String, String)> {
    let value = |value: &str| split_at_column(&unquoted(value), MAX_VALUE).0.to_owned();
    operands.0.iter().filter(|(name, _)| !name.is_empty()).map(move |(name, text)| (name.clone(), value(text)))
}

impl Symbols {
    pub fn set(&mut self, operands: &Operands) {
        for (name, value) in assignments(operands) {
            let value = split_at_column(&self.substitute(&value), MAX_VALUE).0.to_owned();
            self.set.insert(name, value);
        }
    }

    /// What the calling EXEC statement says wins over the defaults of the PROC statement.
    pub fn enter(&mut self, defaults: &Operands, call: &Operands) {
        self.frames.push(assignments(defaults).chain(assignments(call)).collect());
        // A default may be written in terms of another parameter.
        let resolved: Vec<_> = assignments(defaults).filter(|(name, _)| call.get(name).is_none()).collect();
        for (name, value) in resolved {
            let value = split_at_column(&self.substitute(&value), MAX_VALUE).0.to_owned();
            self.frames.last_mut().map(|frame| frame.insert(name, value));
        }
    }

    pub fn leave(&mut self) {
        self.frames.pop();
    }

    /// A symbol with no value, such as `&SYSUID`, stays as it is written.
    pub fn substitute(&self, text: &str) -> String {
        static SYMBOL: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"&&[\w#$@]*|&([\w#$@]+)\.?").expect("a valid pattern"));
        let value = |found: &Captures| {
            let scopes = self.frames.iter().rev().chain([&self.set]);
            let value = found.get(1).and_then(|name| scopes.into_iter().find_map(|scope| scope.get(name.as_str())));
            value.map_or(&found[0], String::as_str).to_owned()
        };
        SYMBOL.replace_all(text, value).into_owned()
    }
}
