//! EXEC CICS.

use shallflow_analysis::ir::{Act, Kind};
use shallflow_cobol_syntax::text::Token;
use shallflow_model::{
    Action, Cond, EdgeType, Expr, Namespace, Operation, Outcome, Phrase, Plumbing, Resource, ResourceKind, Transfer,
    Verb,
};

use super::outcome::{cics_outcome, outcome};
use super::{Body, Parser, storages};
use crate::cursor::{Cursor, keyword};

/// Options whose fields a command only reads.
const INPUTS: [&str; 18] = [
    "FILE",
    "DATASET",
    "MAP",
    "MAPSET",
    "PROGRAM",
    "TRANSID",
    "QUEUE",
    "QNAME",
    "FROM",
    "KEYLENGTH",
    "ABCODE",
    "CONTAINER",
    "CHANNEL",
    "SYSID",
    "COUNTER",
    "POOL",
    "DATALENGTH",
    "RESOURCE",
];

/// A command's words, each with what stands in brackets after it.
pub struct Command<'a>(Vec<(&'a str, &'a [Token])>);

impl<'a> Command<'a> {
    pub fn of(tokens: &'a [Token]) -> Self {
        let (mut cursor, mut options) = (Cursor::new(tokens), Vec::new());
        while let Some(token) = cursor.advance() {
            options.push((keyword(token), cursor.bracketed().unwrap_or_default()));
        }
        Self(options)
    }

    pub fn word(&self, position: usize) -> &'a str {
        self.0.get(position).map_or("", |(word, _)| word)
    }

    pub fn has(&self, option: &str) -> bool {
        self.0.iter().any(|(word, _)| *word == option)
    }

    pub fn all(&self, option: &str) -> impl DoubleEndedIterator<Item = &'a [Token]> {
        self.0.iter().filter(move |(word, _)| *word == option).map(|(_, tokens)| *tokens)
    }
}

impl<'a> Parser<'_, 'a> {
    pub(super) fn argument(&mut self, command: &Command<'a>, options: &[&str]) -> Option<Expr> {
        let tokens = options.iter().find_map(|option| command.all(option).next())?;
        self.within(tokens, Self::expression)
    }

    pub(super) fn cics(&mut self, tokens: &'a [Token], body: &mut Body) -> Option<()> {
        let command = Command::of(tokens);
        let verb = command.word(0);
        if matches!(verb, "HANDLE" | "IGNORE" | "PUSH" | "POP") {
            self.handle(&command);
            return Some(());
        }
        let (mut writes, mut reads) = (self.system_statuses(&["EIBRESP", "EIBRESP2"]), Vec::new());
        for (option, tokens) in &command.0 {
            let named = storages(&self.within(tokens, Self::expression));
            let is_input = INPUTS.contains(option) && !matches!(verb, "ASSIGN" | "INQUIRE" | "RETRIEVE")
                || matches!(*option, "LENGTH" | "FLENGTH" | "RIDFLD") && !verb.starts_with(['R', 'G'])
                || *option == "RIDFLD" && verb == "READ";
            if matches!(verb, "ASKTIME" | "FORMATTIME") {
                named.iter().for_each(|storage| self.found.uses.clock.insert(*storage));
            }
            if matches!(*option, "RESP" | "RESP2") {
                named.iter().for_each(|storage| self.found.uses.statuses.insert(*storage));
            }
            if is_input { &mut reads } else { &mut writes }.extend(named);
        }
        if let Some(map) = self.argument(&command, &["MAP"]).and_then(|map| self.names_of(&map).pop()) {
            let data = &self.symbols.data;
            let record =
                |suffix: char| data.find(&format!("{map}{suffix}"), &[]).map(|id| data.items[id as usize].storage);
            if verb == "SEND" { reads.extend(record('O')) } else { writes.extend(record('I')) }
        }
        if verb == "RECEIVE" {
            writes.extend(
                self.symbols
                    .data
                    .named("EIBAID")
                    .map(|id| self.symbols.data.items[id as usize].storage)
                    .filter(|_| !command.has("MAP")),
            );
        }
        self.work_on(&format!("CICS {verb} command").into(), false);
        let (action, plumbing) = match self.cics_action(&command) {
            Some(action) => (action, None),
            None => (Action::phrase(format!("carry out the CICS command {verb}"), []), Some(Plumbing::RunTime)),
        };
        if matches!(verb, "RETURN" | "XCTL" | "ABEND") {
            reads.into_iter().chain(writes).for_each(|storage| self.found.uses.exchanged.insert(storage));
            self.push(Kind::Halt(action), body);
        } else {
            reads.extend(&writes);
            self.act(Act { action, writes, reads, plumbing }, body);
        }
        Some(())
    }

    fn cics_action(&mut self, command: &Command<'a>) -> Option<Action> {
        let verb = command.word(0);
        Some(match verb {
            "LINK" | "XCTL" => {
                let named = self.argument(command, &["PROGRAM"])?;
                let (program, names) = self.resolve(named, Namespace::Program, EdgeType::Calls);
                if let [name] = names.as_slice() {
                    self.work_on(&format!("program {name}").into(), false);
                }
                let arguments = self.argument(command, &["COMMAREA"]).filter(|_| verb == "LINK").into_iter().collect();
                Action::Call { program, arguments, returns: verb == "LINK" }
            }
            "RETURN" | "START" if command.has("TRANSID") => {
                let named = self.argument(command, &["TRANSID"])?;
                let kind = if verb == "START" { EdgeType::Calls } else { EdgeType::References };
                let is_own = named.field().is_some_and(|field| &*field.name == "EIBTRNID");
                let transaction = if is_own { named } else { self.resolve(named, Namespace::Transaction, kind).0 };
                let noun = if transaction.literal().is_some() { "transaction " } else { "" };
                let template = if verb == "START" {
                    format!("start {noun}{{}}")
                } else {
                    format!("wait for the next input, to be handled by {noun}{{}}")
                };
                Action::phrase(template, [transaction])
            }
            "RETURN" => Action::End,
            "ABEND" => Action::Abort(self.argument(command, &["ABCODE"])),
            "SYNCPOINT" => {
                Action::phrase(if command.has("ROLLBACK") { "undo its changes" } else { "commit its changes" }, [])
            }
            "SEND" if !command.has("MAP") => Action::Report(self.argument(command, &["FROM"])?),
            "RECEIVE" if !command.has("MAP") => {
                Action::phrase("take {} as input", [self.argument(command, &["INTO"])?])
            }
            "RETRIEVE" => Action::phrase("take {} from the task that started it", [self.argument(command, &["INTO"])?]),
            "GET" | "QUERY" if command.has("COUNTER") => {
                let operands = [self.argument(command, &["VALUE"])?, self.argument(command, &["COUNTER"])?];
                self.work_on(&"counter".into(), false);
                Action::phrase(
                    format!("set {{}} to the {} number of {{}}", if verb == "GET" { "next" } else { "current" }),
                    operands,
                )
            }
            _ => return self.cics_transfer(command),
        })
    }

    fn cics_transfer(&mut self, command: &Command<'a>) -> Option<Action> {
        let verb = match command.word(0) {
            "READ" | "GET" => Verb::Read,
            "READQ" if command.has("ITEM") => Verb::Read,
            "READNEXT" | "READQ" => Verb::ReadNext,
            "READPREV" => Verb::ReadPrevious,
            "WRITEQ" if command.has("REWRITE") => Verb::Update,
            "WRITE" | "WRITEQ" | "PUT" => Verb::Add,
            "REWRITE" => Verb::Update,
            "DELETE" | "DELETEQ" => Verb::Delete,
            "STARTBR" | "RESETBR" => Verb::Position,
            "ENDBR" | "UNLOCK" => Verb::Close,
            "SEND" => Verb::Show,
            "RECEIVE" => Verb::Receive,
            _ => return None,
        };
        let kinds = [
            (&["FILE", "DATASET"][..], ResourceKind::CicsFile, "file"),
            (&["QUEUE", "QNAME"], ResourceKind::Queue, "queue"),
            (&["MAP"], ResourceKind::Map, "screen"),
            (&["CONTAINER"], ResourceKind::Container, "container"),
        ];
        let (named, kind, noun) =
            kinds.into_iter().find_map(|(options, kind, noun)| Some((self.argument(command, options)?, kind, noun)))?;
        let written =
            command.all("FILE").chain(command.all("DATASET")).flatten().next().map_or("", |name| name.text.as_str());
        let record = self.argument(command, &["INTO", "FROM"]);
        self.note_record(written, record.as_ref());
        let names = self.names_of(&named);
        let mut resources = names
            .iter()
            .map(|name| {
                let words = if kind == ResourceKind::CicsFile {
                    self.symbols.file_words(name, if names.len() == 1 { written } else { name })
                } else {
                    format!("{name} {noun}").into()
                };
                Resource { kind, name: name.to_uppercase().into(), words }
            })
            .collect::<Vec<_>>();
        let resource = match resources.len() {
            1 => resources.remove(0),
            _ => Resource {
                kind,
                name: "".into(),
                words: format!("{noun} named by {}", shallflow_wording::value(&named)).into(),
            },
        };
        let operation = match verb {
            Verb::Add | Verb::Show => Operation::Create,
            Verb::Update => Operation::Update,
            Verb::Delete => Operation::Delete,
            _ => Operation::Read,
        };
        resources.iter().for_each(|possible| self.access(possible, operation));
        let template = match verb {
            Verb::Position if !command.has("EQUAL") => "at or after {}",
            Verb::Position => "at {}",
            _ => "by {}",
        };
        let key =
            self.argument(command, &["RIDFLD"]).filter(|_| matches!(verb, Verb::Read | Verb::Delete | Verb::Position));
        let content =
            self.argument(command, &["FROM"]).filter(|_| verb == Verb::Add).map(|from| Phrase::new("{}", [from]));
        Some(self.transfer(Transfer {
            verb,
            resource,
            content,
            selection: key.map(|key| Phrase::new(template, [key])),
        }))
    }

    /// HANDLE CONDITION, AID and ABEND name the paragraphs at which CICS starts the flow again.
    fn handle(&mut self, command: &Command<'a>) {
        for (option, tokens) in command.0.iter().skip(1).filter(|(option, _)| !matches!(*option, "RESP" | "RESP2")) {
            if *option == "PROGRAM" {
                let named = self.within(tokens, Self::operand);
                named.map(|named| self.resolve(named, Namespace::Program, EdgeType::Calls));
                continue;
            }
            let Some(Some(label)) = self.within(tokens, Self::procedure_name) else { continue };
            let condition = match (command.word(1), *option) {
                ("AID", "ANYKEY") => Cond::phrase("any other key is pressed", "no other key is pressed", []),
                ("AID", key) => {
                    Cond::phrase(format!("the {key} key is pressed"), format!("the {key} key is not pressed"), [])
                }
                (_, "MAPFAIL") => {
                    Cond::phrase("the screen is sent back with no data", "the screen is sent back with data", [])
                }
                (_, name) => outcome(&"resource".into(), cics_outcome(name).unwrap_or(Outcome::Failure)),
            };
            self.found.handlers.push((self.outline.onwards(self.landing(label)), condition));
        }
    }
}
