//! EXEC CICS.

use shallflow_analysis::ir::{Act, Arm, Kind, Statement, Weight, change_all};
use shallflow_exact::{self as exact, Exec};
use shallflow_model::{
    Action, Cobol, Common, Database, EdgeType, Exposure, Expr, Field, Namespace, Operation, Outcome, Phrase, Plumbing,
    Resource, ResourceKind, Role, Transfer, Verb,
};
use shallflow_wording::names::{self, Unnamed};

use super::outcome::outcome;
use super::{Body, Reader, areas, storages};

struct Command<'a>(&'a Exec);

impl<'a> Command<'a> {
    fn verb(&self) -> &'a str {
        self.0.command.split(' ').next().unwrap_or_default()
    }

    fn has(&self, option: &str) -> bool {
        self.0.command.split(' ').any(|word| word == option) || self.0.operands.iter().any(|one| &*one.name == option)
    }

    /// The options that it fills, but for its response, each with its field.
    fn answers(&self) -> impl Iterator<Item = (&'a str, &'a exact::Expr)> {
        let filled = self.0.operands.iter().filter(|operand| operand.is_written && !operand.name.contains("RESP"));
        filled.filter_map(|operand| Some((&*operand.name, operand.value.as_ref()?)))
    }

    /// That of the first of these options that it has.
    fn value(&self, options: &[&str]) -> Option<&'a exact::Expr> {
        options.iter().find_map(|option| self.0.operands.iter().find(|one| &*one.name == *option)?.value.as_ref())
    }
}

impl<'a> Reader<'_, 'a> {
    fn argument(&mut self, command: &Command<'a>, options: &[&str]) -> Option<Expr> {
        command.value(options).map(|value| self.value(value))
    }

    pub(super) fn cics(&mut self, exec: &'a Exec, body: &mut Body) {
        let command = Command(exec);
        let verb = command.verb();
        if matches!(verb, "HANDLE" | "IGNORE" | "PUSH" | "POP") {
            self.argument(&command, &["PROGRAM"]).map(|named| self.resolve(named, Namespace::Program, EdgeType::Calls));
            return;
        }
        let (mut writes, mut reads) = (self.system_statuses(&["EIBRESP", "EIBRESP2"]), Vec::new());
        // A map's input comes with the key that started the task.
        let is_known = |option: &str| matches!(option, "EIBAID" | "EIBCPOSN") && command.has("MAP");
        for operand in exec.operands.iter().filter(|operand| !is_known(&operand.name)) {
            let value = operand.value.as_ref().map(|value| self.value(value));
            if let Some(Expr::Field(length)) = value.as_ref().filter(|_| operand.name.ends_with("LENGTH")) {
                self.found.uses.lengths.insert(length.id);
            }
            if verb == "RETURN" && &*operand.name == "COMMAREA" {
                self.found.uses.saved.extend(value.as_ref().and_then(Expr::field).map(|area| area.id));
            }
            let named = storages(&value);
            if matches!(verb, "ASKTIME" | "FORMATTIME") && !operand.name.starts_with("EIBRESP") {
                named.iter().for_each(|storage| self.found.uses.clock.insert(*storage));
            }
            if matches!(&*operand.name, "RESP" | "RESP2") {
                named.iter().for_each(|storage| self.found.uses.statuses.insert(*storage));
            }
            if operand.is_written { &mut writes } else { &mut reads }.extend(named);
        }
        let map = self.argument(&command, &["MAP"]).map(|map| self.names_of(&map).pop());
        if let Some(map) = &map
            && let Some(Expr::Field(record)) = self.argument(&command, &["FROM", "INTO"])
        {
            self.found.uses.maps.insert(record.id, map.clone());
        }
        if let Some(map) = map.flatten() {
            let data = &self.symbols.data;
            let record = |suffix: char| data.find(&format!("{map}{suffix}")).map(|id| data.items[id as usize].storage);
            if verb == "SEND" { reads.extend(record('O')) } else { writes.extend(record('I')) }
        }
        self.work_on(names::cics_command(&exec.command));
        let (action, plumbing) = match self.cics_action(&command) {
            Some(action) if is_for_the_log(&action) => (action, Some(Plumbing::Logging)),
            Some(action) if only_notes_time(&action) => (action, Some(Plumbing::Clock)),
            Some(action) => (action, None),
            None if let Some(exchange) = self.exchange(&command) => (exchange, None),
            None if let Some(question) = self.question(&command) => (question, Some(Plumbing::RunTime)),
            None => (Action::phrase(Cobol::CicsCommand, [Expr::spelled(verb)]), Some(Plumbing::RunTime)),
        };
        let response = self.argument(&command, &["RESP"]).and_then(|field| Some(field.field()?.id));
        self.responses.extend(response.zip(self.subject.clone()));
        if matches!(verb, "RETURN" | "XCTL" | "ABEND") {
            reads.into_iter().chain(writes).for_each(|storage| self.found.uses.exchanged.insert(storage));
            let may_fail = verb == "XCTL" && (response.is_some() || command.has("NOHANDLE"));
            self.fallible.extend(self.subject.clone().filter(|_| may_fail).map(|it| (self.here.id, it.named)));
            self.push(Kind::Halt(action), body);
        } else {
            reads.extend(&writes);
            // A text for the terminal is for its user, and no line of a log.
            let weight = matches!(action, Action::Report(_)).then_some(Weight::Business);
            self.act(Act { action, writes, reads, plumbing, weight }, body);
        }
    }

    /// What follows an `XCTL` that comes back when it fails runs only then, and so stands before it, under that test.
    pub(super) fn place_failures(&self, body: &mut Body) {
        for statement in body.iter_mut().filter(|_| !self.fallible.is_empty()) {
            match &mut statement.kind {
                Kind::Branch(arms) => arms.iter_mut().for_each(|arm| self.place_failures(&mut arm.body)),
                Kind::Loop { body, .. } | Kind::Block { body, .. } => self.place_failures(body),
                _ => {}
            }
        }
        let fallible = |(at, statement): (usize, &Statement)| {
            Some((at, self.fallible.get(&statement.source).filter(|_| matches!(statement.kind, Kind::Halt(_)))?))
        };
        if let Some((at, program)) = body.iter().enumerate().find_map(fallible).filter(|(at, _)| at + 1 < body.len()) {
            let (mut rest, Statement { source, lines, .. }) = (body.split_off(at + 1), &body[at]);
            // A transfer that succeeds does not come back to have that tested.
            if let Kind::Branch(arms) = &mut rest[0].kind {
                for arm in arms.iter_mut().filter(|arm| arm.condition == outcome(program, Outcome::Success)) {
                    change_all(&mut arm.body, true, &mut |kind, _| {
                        if let Kind::Act(act) = kind {
                            act.plumbing = Some(Plumbing::StatusCheck);
                        }
                    });
                }
            }
            let arm = Arm { decisions: Vec::new(), condition: outcome(program, Outcome::Failure), body: rest };
            body.insert(at, Statement { source: *source, lines: *lines, kind: Kind::Branch(vec![arm]) });
        }
    }

    /// A command that asks CICS about the task, its user or a resource.
    fn question(&mut self, command: &Command<'a>) -> Option<Action> {
        matches!(command.verb(), "ASSIGN" | "INQUIRE").then_some(())?;
        let (names, fields): (Vec<_>, Vec<_>) =
            command.answers().map(|(option, field)| (Expr::spelled(option), self.value(field))).unzip();
        (!fields.is_empty()).then_some(())?;
        Some(Action::phrase(
            Cobol::AskCics,
            [Expr::all_of(names), Expr::spelled(&command.0.command), Expr::all_of(fields)],
        ))
    }

    /// A command that takes data from the outside or gives it there, as `WEB SEND` does.
    fn exchange(&mut self, command: &Command<'a>) -> Option<Action> {
        const VERBS: [&str; 8] = ["FETCH", "WEB", "CONVERSE", "SPOOLREAD", "SPOOLWRITE", "INVOKE", "SIGNON", "VERIFY"];
        const DATA: [&str; 13] = [
            "ANY",
            "CHILD",
            "HTTPHEADER",
            "FORMFIELD",
            "QUERYPARM",
            "SERVICE",
            "WEBSERVICE",
            "USERID",
            "FROM",
            "INTO",
            "SET",
            "VALUE",
            "STATUSCODE",
        ];
        let passed = DATA.into_iter().filter(|_| VERBS.contains(&command.verb()));
        let passed = Vec::from_iter(passed.filter_map(|option| self.argument(command, &[option])));
        let with = (!passed.is_empty()).then(|| Expr::phrase(Database::Passing, [Expr::all_of(passed)]))?;
        Some(Action::phrase(Cobol::CicsCommand, [Expr::options([Expr::spelled(&command.0.command), with])]))
    }

    fn cics_action(&mut self, command: &Command<'a>) -> Option<Action> {
        let verb = command.verb();
        Some(match verb {
            "LINK" | "XCTL" => {
                let named = self.argument(command, &["PROGRAM"])?;
                let (program, names) = self.resolve(named, Namespace::Program, EdgeType::Calls);
                if let [name] = names.as_slice() {
                    self.work_on(names::program(name));
                }
                let arguments = self.argument(command, &["COMMAREA"]).filter(|_| verb == "LINK").into_iter().collect();
                Action::Call { program, arguments, returns: verb == "LINK" }
            }
            "RETURN" | "START" | "RUN" if command.has("TRANSID") => {
                let named = self.argument(command, &["TRANSID"])?;
                let kind = if verb != "RETURN" { EdgeType::Calls } else { EdgeType::References };
                let is_own = named.field().is_some_and(|field| &*field.name == "EIBTRNID");
                let transaction = if is_own { named } else { self.resolve(named, Namespace::Transaction, kind).0 };
                let transaction = match transaction.literal() {
                    Some(_) => Expr::phrase(Cobol::Transaction, [transaction]),
                    None => transaction,
                };
                let form = match (verb, command.has("IMMEDIATE")) {
                    ("START" | "RUN", _) => Cobol::Start,
                    (_, true) => Cobol::HandOver,
                    _ => Cobol::AwaitInput,
                };
                Action::phrase(form, [transaction])
            }
            "RETURN" => Action::End,
            "ABEND" => Action::Abort(self.argument(command, &["ABCODE"])),
            "SYNCPOINT" => Action::phrase(if command.has("ROLLBACK") { Common::Rollback } else { Common::Commit }, []),
            "SEND" if !command.has("MAP") => {
                let shown = self.argument(command, &["FROM"])?;
                Action::Report(self.as_sentence(shown))
            }
            "FORMATTIME" => {
                let taken = command.answers().filter_map(|(format, field)| {
                    let value = self.value(field);
                    // A name may say already that a working field holds the time.
                    let is_plain = |it: &Field| {
                        it.role != Role::Data && (it.words.contains("clock") || it.words.contains("current"))
                    };
                    value.field().filter(|field| field.exposure != Exposure::Screen && !is_plain(field))?;
                    Some((value, Expr::spelled(format)))
                });
                let (fields, formats): (Vec<_>, Vec<_>) = taken.unzip();
                (!fields.is_empty()).then_some(())?;
                Action::phrase(Cobol::TakeTime, [Expr::all_of(fields), Expr::all_of(formats)])
            }
            "RECEIVE" if !command.has("MAP") => Action::phrase(Cobol::TakeInput, [self.argument(command, &["INTO"])?]),
            "BIF" if command.has("DEEDIT") => Action::phrase(Cobol::DeEdit, [self.argument(command, &["FIELD"])?]),
            "RETRIEVE" => Action::phrase(Cobol::Retrieve, [self.argument(command, &["INTO"])?]),
            "GET" | "QUERY" if command.has("COUNTER") => {
                let operands = [self.argument(command, &["VALUE"])?, self.argument(command, &["COUNTER"])?];
                self.work_on(Unnamed::Counter.named());
                Action::phrase(if verb == "GET" { Cobol::TakeNextNumber } else { Cobol::TakeCurrentNumber }, operands)
            }
            _ => return self.cics_transfer(command),
        })
    }

    fn cics_transfer(&mut self, command: &Command<'a>) -> Option<Action> {
        let verb = match command.verb() {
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
            (&["FILE", "DATASET"][..], ResourceKind::CicsFile),
            (&["QUEUE", "QNAME"], ResourceKind::Queue),
            (&["MAP"], ResourceKind::Map),
            (&["CONTAINER"], ResourceKind::Container),
        ];
        let (named, kind) =
            kinds.into_iter().find_map(|(options, kind)| Some((self.argument(command, options)?, kind)))?;
        let written = match command.value(&["FILE", "DATASET"]) {
            Some(exact::Expr::Literal(exact::Literal::Text(name))) => name,
            Some(exact::Expr::Item(holder)) => self.unit[holder.item].name.as_deref().unwrap_or_default(),
            _ => "",
        };
        let record = self.argument(command, &["INTO", "FROM"]);
        self.note_record(written, record.as_ref());
        let names = self.names_of(&named);
        let mut resources = names
            .iter()
            .map(|name| {
                let words = if kind == ResourceKind::CicsFile {
                    self.symbols.file_words(name, if names.len() == 1 { written } else { name })
                } else {
                    names::resource(name, kind)
                };
                Resource { kind, name: name.to_uppercase().into(), words }
            })
            .collect::<Vec<_>>();
        let resource = match resources.len() {
            1 => resources.remove(0),
            _ => Resource { kind, name: "".into(), words: names::resource_named_by(&named, kind) },
        };
        let operation = verb.operation().unwrap_or(Operation::Read);
        resources.iter().for_each(|possible| self.access(possible, operation));
        let form = match verb {
            Verb::Position if !command.has("EQUAL") => Cobol::AtOrAfterKey,
            Verb::Position => Cobol::AtKey,
            Verb::Read if command.has("GTEQ") => Cobol::FirstKeyFrom,
            _ if command.has("GENERIC") => Cobol::ByKeyStart,
            _ => Cobol::ByKey,
        };
        let key =
            self.argument(command, &["RIDFLD"]).filter(|_| matches!(verb, Verb::Read | Verb::Delete | Verb::Position));
        let content = self
            .argument(command, &["FROM"])
            .filter(|_| verb == Verb::Add)
            .map(|from| Phrase::new(Common::Plain, [areas::with_length(from, self.argument(command, &["LENGTH"]))]));
        let mut selection = key.map(|key| Phrase::new(form, [key]));
        if kind == ResourceKind::CicsFile && names.len() == 1 {
            selection = self.with_area(selection, written, record.as_ref().filter(|_| command.has("INTO")));
        }
        self.commands.insert(command.0.tokens.start, resource.named());
        Some(self.transfer(Transfer { verb, resource, content, selection }))
    }
}

/// The queues that CICS and Language Environment supply for their own messages.
fn is_for_the_log(action: &Action) -> bool {
    const LOGS: [&str; 8] = ["CSMT", "CSSL", "CSML", "CSCS", "CSTL", "CESE", "CESO", "CPLI"];
    matches!(action, Action::Transfer(it) if it.resource.kind == ResourceKind::Queue && LOGS.contains(&&*it.resource.name))
}

fn only_notes_time(action: &Action) -> bool {
    let mut is_kept = false;
    action.visit_values(&mut |value| is_kept |= value.field().is_some_and(|field| field.role == Role::Data));
    matches!(action, Action::Phrase(taking) if taking.is(Cobol::TakeTime)) && !is_kept
}
