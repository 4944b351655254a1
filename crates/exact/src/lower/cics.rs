//! CICS and DL/I commands: which options they read, and which they set.

use rustc_hash::FxHashSet;
use shallflow_cobol_syntax::tree::{self, ConditionKind, ExecOption};
use shallflow_source::is_listed;

use super::expression::Lacking;
use super::scope::Symbol;
use super::{Lowered, Lowerer};
use crate::{Exec, Expr, Literal, Operand, System};

/// The words that, with the verb before them, name a command.
const OBJECTS: &str = "MAP TEXT CONTROL PAGE TS TD CONTAINER COUNTER DCOUNTER CONDITION AID ABEND HANDLE DEEDIT \
    OPERATOR JOURNALNAME ROLLBACK";
/// The verbs whose first option names what they work on.
const GENERAL_VERBS: &str = "INQUIRE SET WEB DOCUMENT EXTRACT ISSUE INVOKE VERIFY CHANGE QUERY PERFORM RUN FETCH";
/// The commands that set no option but those of `SET_BY_ALL` and those that `is_set` names.
const KNOWN: &str = "READ READNEXT READPREV WRITE REWRITE DELETE UNLOCK STARTBR RESETBR ENDBR SEND RECEIVE LINK XCTL \
    RETURN START RETRIEVE CANCEL READQ WRITEQ DELETEQ GET PUT MOVE DEFINE ENQ DEQ SYNCPOINT ABEND HANDLE IGNORE DELAY \
    GETMAIN FREEMAIN ASKTIME FORMATTIME ASSIGN ADDRESS BIF LOAD RELEASE DUMP";
const SET_BY_ALL: &str = "INTO SET RESP RESP2 NUMITEMS NUMREC";

impl Lowerer<'_> {
    pub(super) fn cics(&mut self, written: &tree::Exec, options: &[ExecOption]) -> Lowered<Exec> {
        let (verb, rest) = options.split_first().ok_or("a command is empty")?;
        let verb = verb.name.as_str();
        let names: FxHashSet<&str> = rest.iter().map(|option| option.name.as_str()).collect();
        let has = |name: &str| names.contains(name);
        let object = match rest.first().map(|option| option.name.as_str()) {
            _ if matches!(verb, "SEND" | "RECEIVE") && has("MAP") => Some("MAP"),
            _ if matches!(verb, "READQ" | "WRITEQ" | "DELETEQ") => Some(if has("TD") { "TD" } else { "TS" }),
            first => first.filter(|first| is_listed(OBJECTS, first) || is_listed(GENERAL_VERBS, verb)),
        };
        let command = object.map_or(verb.to_owned(), |object| format!("{verb} {object}"));
        let mut exec = self.empty_exec(System::Cics, &command, written.tokens.clone());
        for option in rest.iter().filter(|option| Some(option.name.as_str()) != object || !option.values.is_empty()) {
            let name = option.name.as_str();
            let is_common = matches!(name, "RESP" | "RESP2" | "NOHANDLE");
            if verb == "HANDLE" && !is_common && (object != Some("ABEND") || name == "LABEL") {
                let label = self.maybe(option.values.first(), Self::handler);
                let label = label.or_else(|reason| self.doubt(reason).map(|()| None))?;
                exec.handlers.push((name.into(), label));
                continue;
            }
            let is_set = is_listed(SET_BY_ALL, name) || is_set(verb, name, &has);
            let is_both = !is_set && Some(name) != object && (is_updated(verb, name, &has) || !is_listed(KNOWN, verb));
            self.option(option, !is_set, is_set || is_both, &mut exec)?;
        }
        if object == Some("MAP") && !has("INTO") && !has("SET") && !has("FROM") && !has("MAPONLY") {
            self.symbolic_map(verb == "RECEIVE", &mut exec)?;
        }
        let keys: &[&str] = if verb == "RECEIVE" { &["EIBAID", "EIBCPOSN"] } else { &[] };
        let clock: &[&str] = if verb == "ASKTIME" { &["EIBDATE", "EIBTIME"] } else { &[] };
        for name in ["EIBRESP", "EIBRESP2"].iter().chain(keys).chain(clock) {
            self.unnamed_operand(name, &mut exec)?;
        }
        Ok(exec)
    }

    fn handler(&mut self, label: &tree::Expr) -> Lowered<crate::ParagraphId> {
        let (name, section) = match label {
            tree::Expr::Reference(label) => (label.name.clone(), label.qualifiers.first().cloned()),
            tree::Expr::Number(name) => (name.clone(), None),
            _ => return Err("a label is needed here".to_owned()),
        };
        self.label(&tree::Label { name, section })
    }

    fn option(&mut self, option: &ExecOption, is_read: bool, is_written: bool, exec: &mut Exec) -> Lowered<()> {
        let name: crate::Text = option.name.as_str().into();
        if option.values.is_empty() {
            exec.operands.push(Operand {
                name: name.clone(),
                value: None,
                is_read: false,
                is_written: false,
                key: None,
            });
        }
        for value in &option.values {
            let value = self.loose_value(value, Lacking::First)?;
            let is_written = is_written && matches!(value, Expr::Item(_) | Expr::AddressOf(_));
            let is_read = is_read || !is_written;
            exec.operands.push(Operand { name: name.clone(), value: Some(value), is_read, is_written, key: None });
        }
        Ok(())
    }

    /// With no area named, a map's data is in the record that has the map's name and an I or an O.
    fn symbolic_map(&mut self, is_input: bool, exec: &mut Exec) -> Lowered<()> {
        let map = exec.operands.iter().find(|operand| &*operand.name == "MAP").and_then(|map| map.value.as_ref());
        let Some(Expr::Literal(Literal::Text(map))) = map else { return Ok(()) };
        let record = format!("{}{}", map.trim().to_uppercase(), if is_input { 'I' } else { 'O' });
        let (name, value) = (if is_input { "INTO" } else { "FROM" }, Expr::Item(self.item_named(&record, &[])?.into()));
        exec.operands.push(Operand {
            name: name.into(),
            value: Some(value),
            is_read: !is_input,
            is_written: is_input,
            key: None,
        });
        Ok(())
    }

    pub(super) fn dli(&mut self, written: &tree::Exec, options: &[ExecOption]) -> Lowered<Exec> {
        let words: Vec<&str> = options.iter().take(4).map(|option| option.name.as_str()).collect();
        let (command, length) = match words.as_slice() {
            ["GET", "NEXT", "IN", "PARENT"] => ("GNP", 4),
            ["GET", "NEXT", ..] => ("GN", 2),
            ["GET", "UNIQUE", ..] => ("GU", 2),
            ["INSERT", ..] => ("ISRT", 1),
            ["REPLACE", ..] => ("REPL", 1),
            ["DELETE", ..] => ("DLET", 1),
            ["SCHEDULE", ..] => ("SCHD", 1),
            ["TERMINATE", ..] => ("TERM", 1),
            ["CHECKPOINT", ..] => ("CHKP", 1),
            [first, ..] => (*first, 1),
            [] => return Err("a command is empty".to_owned()),
        };
        let mut exec = self.empty_exec(System::Dli, command, written.tokens.clone());
        for option in options[length..].iter().filter(|option| option.name != "USING") {
            let name = option.name.as_str();
            let is_in_brackets =
                self.source.tokens[option.tokens.clone()].get(2).is_some_and(|token| token.text == "(");
            match (&option.condition, option.values.as_slice()) {
                (Some(condition), _) => self.qualification(condition, &mut exec)?,
                // A segment or a PSB is named outright, and an item that holds its name stands in two brackets.
                (_, [tree::Expr::Reference(word)]) if matches!(name, "SEGMENT" | "PSB") && !is_in_brackets => {
                    let value = Some(Expr::Literal(Literal::Text(word.name.as_str().into())));
                    exec.operands.push(Operand {
                        name: name.into(),
                        value,
                        is_read: true,
                        is_written: false,
                        key: None,
                    });
                }
                _ => {
                    let is_set =
                        matches!(name, "INTO" | "KEYFEEDBACK") || (command == "XRST" && name.starts_with("AREA"));
                    self.option(option, !is_set, is_set, &mut exec)?;
                }
            }
        }
        if matches!(self.find("DIBSTAT", &[])?, Some(Symbol::Item(_))) {
            self.unnamed_operand("DIBSTAT", &mut exec)?;
        }
        Ok(exec)
    }

    /// Each comparison is an operand, named `WHERE` if it is the first and otherwise for the word before it.
    fn qualification(&mut self, condition: &tree::Condition, exec: &mut Exec) -> Lowered<()> {
        let mut open = vec![("WHERE", condition)];
        while let Some((word, condition)) = open.pop() {
            match &condition.kind {
                ConditionKind::And(all) | ConditionKind::Or(all) => {
                    let joint = if matches!(condition.kind, ConditionKind::And(_)) { "AND" } else { "OR" };
                    open.extend(
                        all.iter().enumerate().rev().map(|(index, one)| (if index == 0 { word } else { joint }, one)),
                    );
                }
                ConditionKind::Compare { subject: Some(tree::Expr::Reference(field)), relation, object } => {
                    let (value, key) = (Some(self.expression(object)?), Some((field.name.as_str().into(), *relation)));
                    exec.operands.push(Operand { name: word.into(), value, is_read: true, is_written: false, key });
                }
                _ => return Err("this WHERE is not understood".to_owned()),
            }
        }
        Ok(())
    }
}

/// Whether a command sets an option without reading it.
fn is_set(verb: &str, option: &str, has: &dyn Fn(&str) -> bool) -> bool {
    match verb {
        "ASSIGN" | "ADDRESS" | "ASKTIME" => true,
        "FORMATTIME" => !matches!(option, "ABSTIME" | "DATESEP" | "TIMESEP" | "STRINGFORMAT"),
        "RETRIEVE" => matches!(option, "RTRANSID" | "RTERMID" | "QUEUE"),
        "WRITEQ" => option == "ITEM" && !has("REWRITE"),
        "WRITE" => matches!(option, "REPLY" | "REPLYLENGTH") || (option == "RIDFLD" && (has("RBA") || has("XRBA"))),
        "READ" | "READNEXT" | "READPREV" => option == "TOKEN",
        "GET" | "QUERY" => option == "VALUE",
        "LOAD" => matches!(option, "ENTRY" | "LENGTH" | "FLENGTH"),
        _ => false,
    }
}

/// Whether a command reads an option and then sets it.
fn is_updated(verb: &str, option: &str, has: &dyn Fn(&str) -> bool) -> bool {
    match option {
        "LENGTH" | "FLENGTH" => verb != "GETMAIN" && (has("INTO") || has("SET") || has("NODATA")),
        "COMMAREA" => verb == "LINK",
        "RIDFLD" => matches!(verb, "READNEXT" | "READPREV"),
        "FIELD" => verb == "BIF",
        _ => false,
    }
}
