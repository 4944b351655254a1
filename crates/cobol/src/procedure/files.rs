//! Input and output on files, and SORT.

use std::sync::Arc;

use shallflow_analysis::ir::Act;
use shallflow_cobol_syntax::text::TokenKind;
use shallflow_model::{
    Action, Cond, EdgeType, Expr, Name, Namespace, Operation, Outcome, Phrase, Resource, ResourceKind, Storage,
    Transfer, Verb,
};

use super::outcome::{Handler, outcome};
use super::{Body, Parser, slots, storages};

impl<'a> Parser<'_, 'a> {
    pub(super) fn find_file_statuses(&mut self) {
        for file in &self.environment.files {
            if let Some(id) = file.status.and_then(|tokens| self.within(tokens, Self::item)) {
                self.file_statuses.entry(id).or_default().push(file.name);
                self.found.uses.statuses.insert(self.symbols.data.items[id as usize].storage);
            }
        }
    }

    pub(super) fn file_resource(&self, file: &str) -> Resource {
        let name = self.environment.file(file).map_or_else(|| file.into(), |file| file.external.clone());
        // ASSIGN may name a field that holds the path.
        let data = &self.symbols.data;
        let held = data.find(&name, &[]).and_then(|id| crate::layout::initial_texts(data, id).pop());
        let name = held.filter(|path| !path.is_empty()).unwrap_or(name);
        Resource { kind: ResourceKind::File, name, words: self.symbols.file_words(file, file) }
    }

    /// Notes a use of a file, table, screen or queue, and returns it as an action.
    pub(super) fn transfer(&mut self, transfer: Transfer) -> Action {
        let Transfer { verb, resource, .. } = &transfer;
        self.work_on(&resource.words, matches!(verb, Verb::ReadNext | Verb::ReadPrevious));
        let operation = match verb {
            Verb::Open | Verb::Close | Verb::Position => None,
            Verb::Read | Verb::ReadNext | Verb::ReadPrevious | Verb::Receive => Some(Operation::Read),
            Verb::Add | Verb::Show => Some(Operation::Create),
            Verb::Update => Some(Operation::Update),
            Verb::Delete => Some(Operation::Delete),
        };
        operation.into_iter().for_each(|operation| self.access(resource, operation));
        Action::Transfer(Arc::new(transfer))
    }

    pub(super) fn access(&mut self, resource: &Resource, operation: Operation) {
        let is_sort_file = |file: &&str| self.file_resource(file) == *resource;
        if resource.name.is_empty() || self.symbols.data.sort_files.iter().any(is_sort_file) {
            return;
        }
        self.found.accesses.push((self.site, resource.clone(), operation));
        let space = match resource.kind {
            ResourceKind::CicsFile => Namespace::CicsFile,
            ResourceKind::Table => Namespace::Table,
            ResourceKind::Map => Namespace::Map,
            _ => return,
        };
        let kind = if operation == Operation::Read { EdgeType::Reads } else { EdgeType::Writes };
        self.found.references.push((
            self.site,
            kind,
            Name { space, text: resource.name.clone() },
            shallflow_model::Edge::CERTAIN,
        ));
    }

    pub(super) fn note_record(&mut self, file: &str, record: Option<&Expr>) {
        if let Some(record) = record.and_then(Expr::field).filter(|_| self.symbols.uses.is_none()) {
            self.found.uses.records.entry(file.into()).or_insert(record.id);
        }
    }

    fn status_of(&self, file: &str) -> Vec<Storage> {
        let statuses = self.file_statuses.iter().filter(|(_, files)| files.contains(&file));
        statuses.map(|(id, _)| self.symbols.data.items[*id as usize].storage).collect()
    }

    fn record_of(&self, file: &str) -> Vec<Storage> {
        self.symbols
            .data
            .records
            .get(file)
            .into_iter()
            .flatten()
            .map(|id| self.symbols.data.items[*id as usize].storage)
            .collect()
    }

    fn file_name(&mut self) -> Option<&'a str> {
        let is_file = self.environment.file(self.cursor.word()).is_some() || self.is_name_ahead();
        is_file.then(|| self.cursor.take(TokenKind::Word))?
    }

    pub(super) fn open_or_close(&mut self, verb: &str, body: &mut Body) -> Option<()> {
        const OPTIONS: [&str; 14] = [
            "INPUT",
            "OUTPUT",
            "I-O",
            "EXTEND",
            "WITH",
            "NO",
            "REWIND",
            "REVERSED",
            "LOCK",
            "REEL",
            "UNIT",
            "FOR",
            "REMOVAL",
            "EXCLUSIVE",
        ];
        let mut files = Vec::new();
        loop {
            self.cursor.skip(&OPTIONS);
            if self.cursor.eat("SHARING") {
                self.cursor.skip(&["WITH", "ALL", "NO", "OTHER", "READ", "ONLY"]);
                continue;
            }
            let Some(file) = self.file_name() else { break };
            files.push(file);
        }
        for file in &files {
            let verb = if verb == "OPEN" { Verb::Open } else { Verb::Close };
            let action =
                self.transfer(Transfer { verb, resource: self.file_resource(file), content: None, selection: None });
            self.act(Act { writes: self.status_of(file), ..Act::new(action) }, body);
        }
        (!files.is_empty()).then_some(())
    }

    /// READ, RETURN, START and DELETE, which name the file.
    pub(super) fn file_input(&mut self, word: &str, body: &mut Body) -> Option<()> {
        self.cursor.eat("FILE");
        let name = self.file_name()?;
        let file = self.environment.file(name);
        let direction = self.cursor.eat_any(&["NEXT", "PREVIOUS", "FIRST", "LAST"]);
        let (mut into, mut key, mut relation) = (None, None, "at");
        loop {
            self.cursor.skip(&["RECORD", "WITH", "NO", "LOCK", "KEPT", "WAIT", "IGNORE", "IGNORING"]);
            match self.cursor.eat_any(&["INTO", "KEY"]) {
                Some("INTO") => into = Some(self.identifier()?),
                Some(_) => {
                    let start = self.cursor.at;
                    self.cursor.skip(&[
                        "IS", "NOT", "EQUAL", "TO", "GREATER", "LESS", "THAN", "OR", "=", ">", "<", ">=", "<=",
                    ]);
                    let has = |words: &[&str]| {
                        self.cursor.since(start).iter().any(|token| words.contains(&token.text.as_str()))
                    };
                    let (is_negated, or_equal) = (has(&["NOT"]), has(&["EQUAL", "=", ">=", "<="]));
                    relation = match (has(&["GREATER", ">", ">="]), has(&["LESS", "<", "<="])) {
                        (false, false) => "at",
                        (is_greater, _) if is_negated || or_equal => {
                            if is_greater == is_negated {
                                "at or before"
                            } else {
                                "at or after"
                            }
                        }
                        (is_greater, _) => {
                            if is_greater {
                                "after"
                            } else {
                                "before"
                            }
                        }
                    };
                    key = Some(self.identifier()?);
                }
                None => break,
            }
        }
        let is_by_key = key.is_some() || file.is_some_and(|file| file.is_random) && direction.is_none();
        let verb = match (word, direction) {
            ("START", _) => Verb::Position,
            ("DELETE", _) => Verb::Delete,
            (_, Some("PREVIOUS")) => Verb::ReadPrevious,
            _ if is_by_key => Verb::Read,
            _ => Verb::ReadNext,
        };
        let own_key = file.and_then(|file| file.key).and_then(|tokens| self.within(tokens, Self::identifier));
        let template = if verb == Verb::Position { format!("{relation} {{}}") } else { "by {}".into() };
        let selection = key
            .or(own_key.clone())
            .filter(|_| is_by_key || verb == Verb::Position)
            .map(|key| Phrase::new(template, [key]));
        self.note_record(name, into.as_ref());
        let mut writes = self.status_of(name);
        if matches!(word, "READ" | "RETURN") {
            writes.extend(
                self.record_of(name)
                    .into_iter()
                    .chain(storages(into.iter().chain(own_key.iter().filter(|_| !is_by_key)))),
            );
        }
        let resource = self.file_resource(name);
        let subject = resource.words.clone();
        let action = self.transfer(Transfer { verb, resource, content: None, selection });
        self.act(Act { writes, ..Act::new(action) }, body);
        let exception =
            |handler| outcome(&subject, if handler == Handler::End { Outcome::EndOfData } else { Outcome::NotFound });
        let accepted: &[Handler] = if matches!(word, "READ" | "RETURN") {
            &[Handler::End, Handler::InvalidKey]
        } else {
            &[Handler::InvalidKey]
        };
        self.finish(&format!("END-{word}"), accepted, exception, body);
        Some(())
    }

    /// WRITE, REWRITE and RELEASE, which name the record.
    pub(super) fn file_output(&mut self, word: &str, body: &mut Body) -> Option<()> {
        let record = self.identifier()?;
        let item = &self.symbols.data.items[record.field()?.id as usize];
        let name = item.file.unwrap_or(item.name);
        let from = if self.cursor.eat("FROM") { Some(self.operand()?) } else { None };
        let reads = storages([&record].into_iter().chain(&from));
        self.note_record(name, from.as_ref());
        self.skip_operands();
        let mut writes = self.status_of(name);
        writes.extend(storages(from.as_ref().and(Some(&record))));
        let (verb, resource) = (if word == "REWRITE" { Verb::Update } else { Verb::Add }, self.file_resource(name));
        let subject = resource.words.clone();
        let content = from.filter(|_| verb == Verb::Add).map(|from| Phrase::new("{}", [from]));
        let action = self.transfer(Transfer { verb, resource, content, selection: None });
        self.act(Act { writes, reads, ..Act::new(action) }, body);
        let exception = |handler| match handler {
            Handler::EndOfPage => Cond::phrase("the page is full", "the page is not full", []),
            _ => outcome(&subject, if verb == Verb::Add { Outcome::Duplicate } else { Outcome::NotFound }),
        };
        let is_keyed = self.environment.file(name).is_none_or(|file| file.is_keyed);
        self.finish(
            &format!("END-{word}"),
            &[Handler::EndOfPage, Handler::InvalidKey][..1 + usize::from(is_keyed)],
            exception,
            body,
        );
        Some(())
    }

    pub(super) fn sort(&mut self, word: &str, body: &mut Body) -> Option<()> {
        let (start, name) = (self.cursor, self.file_name()?);
        let (mut keys, mut orders, mut files) = (Vec::new(), Vec::new(), [Vec::new(), Vec::new()]);
        let mut procedures = [Vec::new(), Vec::new()];
        let mut writes = self.record_of(name);
        let mut sorted = "records".to_owned();
        if self.environment.file(name).is_none() {
            self.cursor = start;
            keys.push(self.identifier()?);
            (sorted, writes) = ("{}".into(), storages(&keys));
        }
        while !self.is_end_of_block() && !self.is_statement_ahead() {
            match self.cursor.advance()?.text.as_str() {
                order @ ("ASCENDING" | "DESCENDING") => {
                    self.cursor.skip(&["KEY", "IS"]);
                    let named = self.operands()?;
                    orders.push(format!("{} ({})", slots(named.len(), " and "), order.to_lowercase()));
                    keys.extend(named);
                }
                side @ ("USING" | "GIVING") => {
                    while let Some(file) = self.file_name() {
                        let resource = self.file_resource(file);
                        self.access(&resource, if side == "USING" { Operation::Read } else { Operation::Create });
                        files[usize::from(side == "GIVING")].push(format!("the {}", resource.words));
                    }
                }
                side @ ("INPUT" | "OUTPUT") => {
                    self.cursor.skip(&["PROCEDURE", "IS"]);
                    self.performed(&mut procedures[usize::from(side == "OUTPUT")])?;
                }
                _ => {}
            }
        }
        let [inputs, outputs] = files.map(|files| shallflow_wording::phrases::joined(files, " and "));
        let verb = word.to_lowercase();
        let mut template = if inputs.is_empty() {
            format!("{verb} {}", sorted.replace("records", "the records"))
        } else {
            format!("{verb} {inputs}")
        };
        template.extend((!orders.is_empty()).then(|| format!(" by {}", orders.join(", then by "))));
        template.extend((!outputs.is_empty()).then(|| format!(" into {outputs}")));
        let [mut before, mut after] = procedures;
        body.append(&mut before);
        self.act(Act { writes, ..Act::new(Action::phrase(template, keys)) }, body);
        body.append(&mut after);
        Some(())
    }
}
