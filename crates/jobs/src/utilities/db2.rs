//! The SQL that Db2's batch programs run, and its LOAD and UNLOAD utilities.

use shallflow_model::Operation;
use shallflow_wording::clause;
use shallflow_wording::phrases::joined;

use super::Work;
use crate::sql::{self, after, unqualified};
use crate::{DataSet, logic};

const AFTER_WHERE: [&str; 7] = ["GROUP", "HAVING", "ORDER", "UNION", "FETCH", "FOR", "WITH"];

pub fn run_statements(work: &mut Work) {
    let deck = work.control("SYSIN");
    sql::define(&sql::statements(&deck.own), work.findings);
    let mut unloads = 0;
    for statement in sql::statements(&deck.cards) {
        let tokens = &statement.tokens;
        let target = |keyword| after(tokens, keyword).and_then(<[String]>::first);
        let (verb, table, operation) = match tokens[0].as_str() {
            "INSERT" => ("add rows to", target("INTO"), Operation::Create),
            "UPDATE" => ("update the rows of", tokens.get(1), Operation::Update),
            "DELETE" => ("delete the rows of", target("FROM"), Operation::Delete),
            "SELECT" => ("extract the rows of", target("FROM"), Operation::Read),
            _ => continue,
        };
        let Some(table) = table.filter(|name| name.contains(char::is_alphabetic)) else { continue };
        let lines = work.sheet.add(&statement.cards);
        let mut action = format!("{verb} {}", table_words(table, operation, work));
        if let Some(rest) = after(tokens, "WHERE") {
            let end = logic::levels(rest).find(|&(_, token, is_outside)| is_outside && AFTER_WHERE.contains(&token));
            let Some(rows) = sql::predicate(&rest[..end.map_or(rest.len(), |(end, ..)| end)], work.findings.glossary)
            else {
                work.sheet.leave_unread("WHERE", lines);
                continue;
            };
            action = format!("{action} for which {}", clause(&rows));
        }
        let unload = format!("SYSREC{unloads:02}");
        if operation == Operation::Read && work.step.dd(&unload).is_some() {
            action = format!("{action} to {}", work.data(&unload, Operation::Create));
            unloads += 1;
        }
        work.sheet.state(lines, action);
    }
}

fn table_words(name: &str, operation: Operation, work: &mut Work) -> String {
    let name = unqualified(name);
    work.named(DataSet { dd: None, name: name.into(), noun: DataSet::TABLE, operation: Some(operation) });
    sql::table_words(name, work.findings.glossary)
}

pub fn run_utility(work: &mut Work) {
    let deck = work.control("SYSIN");
    for statement in sql::statements(&deck.cards) {
        let tokens = &statement.tokens;
        let has = |word| after(tokens, word).is_some();
        let dd = |keyword| {
            after(tokens, keyword).and_then(|rest| rest.iter().find(|token| *token != "(")).map_or("SYSREC", |dd| dd)
        };
        let (keyword, operation) = if has("LOAD") { ("INTO", Operation::Create) } else { ("FROM", Operation::Read) };
        let tables = tokens.windows(3).filter(|words| words[0] == keyword && words[1] == "TABLE");
        let tables = joined(tables.map(|words| table_words(&words[2], operation, work)).collect::<Vec<_>>(), " and ");
        let action = match operation {
            _ if tables.is_empty() => continue,
            Operation::Read => {
                format!("extract the rows of {tables} to {}", work.data(dd("UNLDDN"), Operation::Create))
            }
            _ if has("REPLACE") => {
                format!("replace the rows of {tables} with {}", work.data(dd("INDDN"), Operation::Read))
            }
            _ => format!("load {} into {tables}", work.data(dd("INDDN"), Operation::Read)),
        };
        let lines = work.sheet.add(&statement.cards);
        work.sheet.state(lines, action);
    }
}
