//! EXEC DLI.

use shallflow_analysis::ir::Act;
use shallflow_cobol_syntax::text::Token;
use shallflow_model::{Action, Expr, Phrase, Plumbing, Resource, ResourceKind, Transfer, Verb};

use super::cics::Command;
use super::{Body, Parser, storages};
use crate::cursor::keyword;

impl<'a> Parser<'_, 'a> {
    pub(super) fn ims(&mut self, tokens: &'a [Token], body: &mut Body) -> Option<()> {
        let command = Command::of(tokens);
        let verb = match (command.word(0), command.word(1)) {
            ("GU" | "GHU", _) | ("GET", "UNIQUE") => Some(Verb::Read),
            ("GN" | "GNP" | "GHN" | "GHNP" | "GET", _) => Some(Verb::ReadNext),
            ("ISRT" | "INSERT", _) => Some(Verb::Add),
            ("REPL" | "REPLACE", _) => Some(Verb::Update),
            ("DLET" | "DELETE", _) => Some(Verb::Delete),
            _ => None,
        };
        let mut writes = self.system_statuses(&["DIBSTAT"]);
        let segment =
            command.all("SEGMENT").next_back().and_then(|tokens| tokens.iter().find(|token| keyword(token) != "("));
        let Some((verb, segment)) = verb.zip(segment) else {
            let (words, plumbing) = match command.word(0) {
                "CHKP" | "CHECKPOINT" | "SYMCHKP" => ("commit its changes".to_owned(), None),
                "ROLB" | "ROLL" => ("undo its changes".to_owned(), None),
                other => (format!("carry out the IMS command {other}"), Some(Plumbing::RunTime)),
            };
            self.work_on(&"IMS database".into(), false);
            self.act(Act { writes, plumbing, ..Act::new(Action::phrase(words, [])) }, body);
            return Some(());
        };
        let mut named = |option| {
            command.all(option).filter_map(|tokens| self.within(tokens, Self::identifier)).collect::<Vec<Expr>>()
        };
        writes.extend(storages(&named("INTO")));
        let reads = storages(&named("FROM"));
        let selection = command.all("WHERE").next_back().and_then(|tokens| {
            let [column, relation, value @ ..] = tokens else { return None };
            let relation = super::sql_words::relation(keyword(relation))?;
            Some(Phrase::new(
                format!("where {} {relation} {{}}", keyword(column)),
                [self.within(value, Self::operand)?],
            ))
        });
        let name = segment.text.as_str();
        let resource =
            Resource { kind: ResourceKind::Segment, name: name.into(), words: format!("{name} segment").into() };
        let action = self.transfer(Transfer { verb, resource, content: None, selection });
        self.act(Act { writes, reads, ..Act::new(action) }, body);
        Some(())
    }
}
