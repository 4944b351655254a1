//! Input and output on files, and SORT.

use std::sync::Arc;

use shallflow_analysis::ir::Act;
use shallflow_exact::{
    self as exact, Assign, Event, FileId, ReadOrder, RecordAccess, Reference, Relation, SortEnd, SortKey,
};
use shallflow_model::{
    Action, Cobol, Common, Cond, EdgeType, Expr, Name, Namespace, Operation, Outcome, Phrase, Resource, ResourceKind,
    Storage, Text, Transfer, Verb,
};

use super::outcome::outcome;
use super::{Body, Reader, storages};

impl<'a> Reader<'_, 'a> {
    pub(super) fn find_file_statuses(&mut self) {
        for file in self.files {
            if let Some(status) = self.unit[*file].status {
                self.file_statuses.entry(self.symbols.data.id(status)).or_default().push(*file);
                self.file_resource(*file);
                let storage = self.storage(status);
                self.found.uses.statuses.insert(storage);
            }
        }
    }

    pub(super) fn file_resource(&mut self, id: FileId) -> Resource {
        if !self.resources.contains_key(&id) {
            let file = &self.unit[id];
            let name = match (&file.assign, &file.assign_word) {
                // It may name a field that holds the path.
                (Assign::Item(item), _) => {
                    let id = self.symbols.data.id(*item);
                    let held = self.symbols.data.initial_texts(id).pop().filter(|path| !path.is_empty());
                    held.unwrap_or_else(|| self.symbols.data.items[id as usize].name.into())
                }
                (Assign::Name(_), Some(word)) => dd_name(word),
                (Assign::Name(name), None) => name.trim().into(),
            };
            let words = self.symbols.file_words(&file.name, &file.name);
            self.resources.insert(id, Resource { kind: ResourceKind::File, name, words });
        }
        self.resources[&id].clone()
    }

    /// Notes a use of a file, table, screen or queue, and returns it as an action.
    pub(super) fn transfer(&mut self, transfer: Transfer) -> Action {
        let Transfer { verb, resource, .. } = &transfer;
        self.subject = Some(super::Subject { named: resource.named(), verb: Some(*verb) });
        self.found.subjects.push((self.here.id, resource.named()));
        self.is_outcome_tested = false;
        let operation = verb.operation();
        // A sort's own file is no resource.
        let is_sorting = matches!(self.verb(), "RELEASE" | "RETURN");
        operation.into_iter().filter(|_| !is_sorting).for_each(|operation| self.access(resource, operation));
        Action::Transfer(Arc::new(transfer))
    }

    pub(super) fn access(&mut self, resource: &Resource, operation: Operation) {
        if resource.name.is_empty() {
            return;
        }
        self.found.accesses.push((self.site(), resource.clone(), operation));
        let space = match resource.kind {
            ResourceKind::CicsFile => Namespace::CicsFile,
            ResourceKind::Table => Namespace::Table,
            ResourceKind::Map => Namespace::Map,
            _ => return,
        };
        let kind = if operation == Operation::Read { EdgeType::Reads } else { EdgeType::Writes };
        let name = Name { space, text: resource.name.clone() };
        self.found.references.push((self.site(), kind, name, shallflow_model::Edge::CERTAIN));
    }

    pub(super) fn note_record(&mut self, file: &str, record: Option<&Expr>) {
        if let Some(record) = record.and_then(Expr::field).filter(|_| self.symbols.uses.is_none()) {
            self.found.uses.records.entry(file.into()).or_insert(record.id);
        }
    }

    /// Adds where a record is read to. The one record that stands for its file goes without saying.
    pub(super) fn with_area(&mut self, selection: Option<Phrase>, file: &str, into: Option<&Expr>) -> Option<Phrase> {
        let Some((into, field)) = into.zip(into.and_then(Expr::field)) else { return selection };
        let Some(uses) = &self.symbols.uses else {
            self.found.uses.areas.entry(file.into()).or_default().insert(field.id);
            return selection;
        };
        let is_record = matches!(into, Expr::Field(_)) && field.record.is_empty() && into.digits().is_none();
        if is_record && uses.areas.get(file).is_none_or(|areas| areas.len() == 1) {
            return selection;
        }
        let into = Phrase::new(Cobol::IntoArea, [into.clone()]);
        Some(match selection {
            Some(selection) => Phrase::new(Common::Parts, [selection, into].map(Expr::Phrase)),
            None => into,
        })
    }

    fn status_of(&mut self, file: FileId) -> Vec<Storage> {
        self.unit[file].status.into_iter().map(|status| self.storage(status)).collect()
    }

    fn record_of(&mut self, file: FileId) -> Vec<Storage> {
        let file = &self.unit[file];
        file.records.iter().chain(&file.length).map(|record| self.storage(*record)).collect()
    }

    pub(super) fn open_or_close(&mut self, file: FileId, opens: bool, body: &mut Body) {
        let (verb, resource) = (if opens { Verb::Open } else { Verb::Close }, self.file_resource(file));
        let (action, writes) =
            (self.transfer(Transfer { verb, resource, content: None, selection: None }), self.status_of(file));
        self.act(Act { writes, ..Act::new(action) }, body);
    }

    pub(super) fn record(&mut self, access: &'a RecordAccess, body: &mut Body) {
        use exact::Operation::{Delete, Read, Release, Return, Rewrite, Start, Write};
        let file = &self.unit[access.file];
        let key = |index: usize| file.keys.get(index).map(|key| key.item).or(file.relative_key);
        let (verb, key) = match &access.operation {
            Read { order: ReadOrder::Keyed(index), .. } => (Verb::Read, key(*index)),
            Read { order: ReadOrder::Previous, .. } => (Verb::ReadPrevious, None),
            Read { .. } | Return { .. } => (Verb::ReadNext, None),
            Delete => (Verb::Delete, key(0).filter(|_| file.access != exact::Access::Sequential)),
            Start { item, .. } => (Verb::Position, Some(*item)),
            Write { .. } | Release { .. } => (Verb::Add, None),
            Rewrite { .. } => (Verb::Update, None),
        };
        let form = if let Start { relation, .. } = access.operation { position(relation) } else { Cobol::ByKey };
        let split = file.keys.iter().find(|own| Some(own.item) == key && !own.parts.is_empty());
        let key = match split {
            Some(split) => Some(Expr::all_of(split.parts.iter().map(|part| self.item(*part)))),
            None => key.map(|key| self.item(key)),
        };
        let mut selection = key.map(|key| Phrase::new(form, [key]));
        let (mut writes, mut reads, mut content) = (self.status_of(access.file), Vec::new(), None);
        match &access.operation {
            Read { into, .. } | Return { into } => {
                let into = into.as_ref().map(|into| self.reference(into));
                self.note_record(&file.name, into.as_ref());
                selection = self.with_area(selection, &file.name, into.as_ref());
                writes.extend(self.record_of(access.file).into_iter().chain(storages(&into)));
                let own_key = file.keys.first().map(|key| key.item).or(file.relative_key);
                writes.extend(own_key.filter(|_| verb != Verb::Read).map(|key| self.storage(key)));
            }
            Write { record, from, .. } | Rewrite { record, from } | Release { record, from } => {
                let (record, from) = (self.item(*record), from.as_ref().map(|from| self.value(from)));
                self.note_record(&file.name, from.as_ref());
                reads = storages([&record].into_iter().chain(&from));
                writes.extend(storages(from.as_ref().and(Some(&record))));
                content = from.filter(|_| verb == Verb::Add).map(|from| Phrase::new(Common::Plain, [from]));
            }
            Delete | Start { .. } => {}
        }
        let resource = self.file_resource(access.file);
        let subject = resource.named();
        let action = self.transfer(Transfer { verb, resource, content, selection });
        self.act(Act { writes, reads, ..Act::new(action) }, body);
        let exception = |event| match event {
            Event::EndOfPage => Cond::test(Cobol::PageIsFull, []),
            Event::AtEnd => outcome(&subject, Outcome::EndOfData),
            _ => outcome(&subject, if verb == Verb::Add { Outcome::Duplicate } else { Outcome::NotFound }),
        };
        self.finish(&access.phrases, exception, body);
    }

    pub(super) fn sort(&mut self, sort: &exact::Sort, body: &mut Body) {
        let (mut files, mut procedures) = ([None, None], [Vec::new(), Vec::new()]);
        for (side, (end, operation)) in
            [(&sort.input, Operation::Read), (&sort.output, Operation::Create)].iter().enumerate()
        {
            match end {
                SortEnd::Procedure(procedure) => self.performed(*procedure, &mut procedures[side]),
                SortEnd::Files(ids) => {
                    let resources: Vec<Resource> = ids.iter().map(|file| self.file_resource(*file)).collect();
                    resources.iter().for_each(|resource| self.access(resource, *operation));
                    let named = resources.iter().map(|file| Expr::phrase(Common::Thing, [Expr::Name(file.named())]));
                    files[side] = Some(Expr::all_of(named));
                }
            }
        }
        let ([inputs, outputs], [mut before, mut after]) = (files, procedures);
        let sorted = inputs.unwrap_or_else(|| Expr::phrase(Cobol::Records, []));
        let into = outputs.map(|outputs| Expr::phrase(Cobol::IntoFiles, [outputs]));
        let options = Expr::options(self.order(&sort.keys).into_iter().chain(into));
        let action = Action::phrase(if sort.is_merge { Cobol::Merge } else { Cobol::Sort }, [sorted, options]);
        body.append(&mut before);
        let writes = self.record_of(sort.file);
        self.act(Act { writes, ..Act::new(action) }, body);
        body.append(&mut after);
    }

    pub(super) fn sort_table(&mut self, table: &Reference, keys: &[SortKey], body: &mut Body) {
        let operands = [self.reference(table), Expr::options(self.order(keys))];
        self.act(Act { writes: storages(&operands), ..Act::new(Action::phrase(Cobol::Sort, operands)) }, body);
    }

    fn order(&mut self, keys: &[SortKey]) -> Option<Expr> {
        let runs = keys.chunk_by(|one, next| one.is_descending == next.is_descending).map(|run| {
            let form = if run[0].is_descending { Cobol::Descending } else { Cobol::Ascending };
            Expr::phrase(form, [Expr::all_of(run.iter().map(|key| self.item(key.item)))])
        });
        (!keys.is_empty()).then(|| Expr::phrase(Cobol::SortKeys, runs.collect::<Vec<_>>()))
    }
}

fn position(relation: Relation) -> Cobol {
    match relation {
        Relation::Equal | Relation::NotEqual => Cobol::AtKey,
        Relation::Greater => Cobol::AfterKey,
        Relation::AtLeast => Cobol::AtOrAfterKey,
        Relation::Less => Cobol::BeforeKey,
        Relation::AtMost => Cobol::AtOrBeforeKey,
    }
}

/// On a mainframe the DD name is the last part of `UT-S-NAME`. Any other word is a name as it stands.
fn dd_name(word: &Text) -> Text {
    match word.split('-').collect::<Vec<_>>().as_slice() {
        [.., "S" | "AS" | "I" | "R" | "D", name] | ["UT" | "DA" | "UR", .., name] => (*name).into(),
        _ => word.clone(),
    }
}
