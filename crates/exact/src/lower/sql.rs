//! Embedded SQL: which items a statement reads and sets, its cursor, and what `WHENEVER` makes follow it.

use rustc_hash::FxHashMap;
use shallflow_cobol_syntax::text::{Token, TokenKind};
use shallflow_cobol_syntax::tree::{self, HostVariable, Name};

use super::expression::Lacking;
use super::literal::number_of;
use super::{Lowered, Lowerer};
use crate::{
    Action, Body, Condition, Exec, Expr, Literal, Operand, Perform, Relation, Repeat, Statement, System, Text,
};

/// What the text so far has declared. It follows the order of the text, and not that of the run.
#[derive(Default)]
pub struct State {
    /// The index of each cursor's declaration.
    cursors: FxHashMap<Name, usize>,
    /// What is done after an error, a warning and `NOT FOUND`.
    whenever: [Option<Action>; 3],
}

impl Lowerer<'_> {
    /// An `EXEC` block of the DATA DIVISION.
    pub(super) fn data_block(&mut self, exec: &tree::Exec) -> Lowered<()> {
        match &exec.kind {
            tree::ExecKind::Sql(variables) => self.sql(exec, variables).map(drop),
            _ => Ok(()),
        }
    }

    pub(super) fn sql(&mut self, written: &tree::Exec, variables: &[HostVariable]) -> Lowered<Vec<Action>> {
        let tokens = &self.source.tokens[written.tokens.clone()];
        let words: Vec<&str> = tokens.iter().map(|token| if is_literal(token) { "" } else { &token.text }).collect();
        let start = match words.as_slice() {
            ["AT", ":", ..] => 3,
            ["AT", ..] => 2,
            _ => 0,
        };
        let statement = words.get(start..).unwrap_or_default();
        let command = *statement.iter().find(|word| **word != "(").ok_or("an SQL statement is empty")?;
        let mut exec = self.empty_exec(System::Sql, command, written);
        let into = words
            .iter()
            .position(|word| *word == "INTO")
            .filter(|_| matches!(command, "SELECT" | "WITH" | "FETCH" | "VALUES"));
        let into = into.map(|into| into..into + words[into..].iter().take_while(|word| **word != "FROM").count());
        for variable in variables {
            let (first, end) =
                (variable.tokens.start - written.tokens.start, variable.tokens.end - written.tokens.start);
            let is_assigned = matches!(command, "SET" | "GET") && words.get(end) == Some(&"=");
            let is_target = first > start && (is_assigned || into.as_ref().is_some_and(|into| into.contains(&first)));
            for name in std::iter::once(&variable.item).chain(&variable.indicator).filter(|_| command != "WHENEVER") {
                let value = Some(self.loose_value(&tree::Expr::Reference(Box::new(name.clone())), Lacking::First)?);
                let is_written = is_target || matches!(command, "CALL" | "ASSOCIATE");
                exec.operands.push(Operand {
                    name: name.name.as_str().into(),
                    value,
                    is_read: !is_target,
                    is_written,
                    key: None,
                });
            }
        }
        if self.declaration(statement)? {
            let span = self.here;
            self.current().declarations.push((span, exec));
            return Ok(vec![Action::Continue]);
        }
        exec.cursor = cursor_named(statement).find_map(|name| self.sql.cursors.get(name).copied());
        if let Some(cursor) = exec.cursor.filter(|_| command == "OPEN") {
            exec.operands.extend(self.current().declarations[cursor].1.operands.iter().cloned());
        }
        let code = self.unnamed_operand("SQLCODE", &mut exec)?;
        if self.unit[code].parent.is_some() {
            self.unnamed_operand("SQLCA", &mut exec)?;
        }
        if self.lookup("SQLSTATE", &[]) != Ok(None) {
            self.unnamed_operand("SQLSTATE", &mut exec)?;
        }
        let mut actions = vec![Action::Exec(Box::new(exec))];
        for (index, action) in self.sql.whenever.clone().into_iter().enumerate() {
            if let Some(action) = action {
                let then = vec![Statement { span: self.here, head: self.here, action, written: Default::default() }];
                actions.push(Action::If { condition: self.outcome(index, code)?, then, otherwise: Vec::new() });
            }
        }
        Ok(actions)
    }

    /// Obeys a statement that only declares, and tells whether it is one.
    fn declaration(&mut self, words: &[&str]) -> Lowered<bool> {
        match words {
            ["DECLARE", "GLOBAL", "TEMPORARY", ..] => return Ok(false),
            ["DECLARE", name, rest @ ..] => {
                if rest.iter().take(6).any(|word| *word == "CURSOR") {
                    let index = self.current().declarations.len();
                    self.sql.cursors.insert((*name).into(), index);
                }
            }
            ["WHENEVER", "SQLERROR", action @ ..] => self.sql.whenever[0] = self.reaction(action),
            ["WHENEVER", "SQLWARNING", action @ ..] => self.sql.whenever[1] = self.reaction(action),
            ["WHENEVER", "NOT", "FOUND", action @ ..] => self.sql.whenever[2] = self.reaction(action),
            ["WHENEVER", ..] => return Err("this WHENEVER is not understood".to_owned()),
            ["BEGIN" | "END", "DECLARE", "SECTION"] => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn reaction(&mut self, words: &[&str]) -> Option<Action> {
        let label = tree::Label { name: words.last().copied().unwrap_or_default().into(), section: None };
        let action = match words {
            ["CONTINUE"] => return None,
            ["STOP"] => Ok(Action::StopRun),
            ["GO" | "GOTO", ..] => self.label(&label).map(|paragraph| Action::GoTo(Some(paragraph))),
            ["PERFORM", _] | ["DO", "PERFORM", _] => self
                .range(&tree::Labels { first: label, last: None })
                .map(|range| Action::Perform(Box::new(Perform { body: Body::Procedure(range), repeat: Repeat::Once }))),
            _ => Err("this WHENEVER is not understood".to_owned()),
        };
        Some(action.unwrap_or_else(|reason| {
            self.gap(self.here, &reason);
            Action::Unsupported {
                reason: reason.into(),
                items: Vec::new(),
                blocks: Vec::new(),
                transfer: None,
                gist: None,
            }
        }))
    }

    /// The test for the outcome with this index in [`State::whenever`].
    fn outcome(&mut self, index: usize, code: crate::ItemId) -> Lowered<Condition> {
        let code_is = |relation, value| Condition::Compare(Expr::Item(code.into()), relation, number_of(value));
        Ok(match index {
            0 => code_is(Relation::Less, 0),
            1 => {
                let flag = Expr::Item(self.item_named("SQLWARN0", &[])?.into());
                Condition::Or(vec![
                    Condition::And(vec![code_is(Relation::Greater, 0), code_is(Relation::NotEqual, 100)]),
                    Condition::Compare(flag, Relation::Equal, Expr::Literal(Literal::Text("W".into()))),
                ])
            }
            _ => code_is(Relation::Equal, 100),
        })
    }

    pub(super) fn empty_exec(&self, system: System, command: &str, written: &tree::Exec) -> Exec {
        let text = text_of(&self.source.tokens[written.tokens.clone()]);
        Exec {
            system,
            command: command.into(),
            text,
            tokens: written.tokens.clone(),
            operands: Vec::new(),
            cursor: None,
            handlers: Vec::new(),
        }
    }

    /// Adds an item that the command sets without naming it.
    pub(super) fn unnamed_operand(&mut self, name: &str, exec: &mut Exec) -> Lowered<crate::ItemId> {
        let item = self.item_named(name, &[])?;
        let value = Some(Expr::Item(item.into()));
        exec.operands.push(Operand { name: name.into(), value, is_read: false, is_written: true, key: None });
        Ok(item)
    }
}

/// The words that may name the cursor of a statement.
fn cursor_named<'w>(words: &'w [&'w str]) -> impl Iterator<Item = &'w str> {
    let named = match words {
        ["OPEN" | "CLOSE" | "FETCH", rest @ ..] => &rest[..rest.iter().take_while(|word| **word != "INTO").count()],
        _ => words.windows(3).rfind(|three| three[..2] == ["CURRENT", "OF"]).map_or(&[][..], |three| &three[2..]),
    };
    named.iter().copied()
}

fn is_literal(token: &Token) -> bool {
    matches!(token.kind, TokenKind::Text | TokenKind::Hex)
}

fn text_of(tokens: &[Token]) -> Text {
    let mut text = String::new();
    for token in tokens {
        text += if token.is_joined || text.is_empty() { "" } else { " " };
        match token.kind {
            TokenKind::Text => text += &format!("'{}'", token.text.replace('\'', "''")),
            TokenKind::Hex => text += &format!("X'{}'", token.text),
            _ => text += &token.text,
        }
    }
    text.into()
}
