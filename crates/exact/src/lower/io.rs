//! Statements on files and devices.

use shallflow_cobol_syntax::tree::{self, AcceptFrom, Event, StartAt, StatementKind};

use super::expression::Lacking;
use super::literal::number_of;
use super::scope::Symbol;
use super::statement::Inner;
use super::{Lowered, Lowerer};
use crate::{
    AcceptSource, Access, Action, Advancing, CloseMode, Device, Expr, FileId, ItemId, Literal, OpenMode, Operation,
    Organization, ReadOrder, RecordAccess, Relation, Sort, SortEnd, SortKey,
};

const NO_SCREENS: &str = "screens are not supported";

impl Lowerer<'_> {
    pub(super) fn input_output(&mut self, written: &StatementKind, inner: &mut Inner) -> Lowered<Action> {
        use StatementKind as Kind;
        Ok(match written {
            Kind::Display { is_on_screen: true, .. } => return Err(NO_SCREENS.to_owned()),
            Kind::Display { values, .. }
                if values.iter().any(|value| matches!(value, tree::Expr::Reference(name) if self.is_layout(name))) =>
            {
                return Err(NO_SCREENS.to_owned());
            }
            Kind::Accept { into: Some(name), .. } if self.is_layout(name) => return Err(NO_SCREENS.to_owned()),
            Kind::Display { values, upon, is_advancing, .. } => Action::Display {
                values: self.each(values, Self::expression)?,
                device: self.maybe(upon.as_ref(), Self::device)?.unwrap_or(Device::Output),
                advances: *is_advancing,
            },
            Kind::Pause(message) => display(vec![self.expression(message)?]),
            Kind::Exhibit { is_changed: true, .. } => return Err("EXHIBIT CHANGED is not supported".to_owned()),
            Kind::Exhibit { values, .. } => self.exhibit(values)?,
            Kind::Accept { into, from, .. } => Action::Accept {
                from: self.accept_source(from)?,
                into: self.reference(into.as_deref().ok_or(NO_SCREENS)?)?,
            },
            Kind::Open(files) => {
                Action::Open(self.each(files, |lowerer, (mode, name)| Ok((lowerer.file(name)?, open_mode(*mode))))?)
            }
            Kind::Close(files) => Action::Close(
                self.each(files, |lowerer, (name, closing)| Ok((lowerer.file(name)?, close_mode(*closing))))?,
            ),
            Kind::Sort(sort) => self.sort(sort)?,
            _ => {
                let (file, operation) = self.operation(written, inner)?;
                let is_keyed = matches!(self.unit[file].organization, Organization::Indexed | Organization::Relative);
                let event = match operation {
                    Operation::Read { order: ReadOrder::Next | ReadOrder::Previous, .. } | Operation::Return { .. } => {
                        Event::AtEnd
                    }
                    Operation::Write { .. } if !is_keyed => Event::EndOfPage,
                    _ => Event::InvalidKey,
                };
                let other =
                    [Event::AtEnd, Event::InvalidKey].into_iter().find(|other| *other != event && inner.has(*other));
                if other.is_some() {
                    self.doubt("it has a phrase that does not apply to it".to_owned())?;
                }
                Action::Record(Box::new(RecordAccess {
                    file,
                    operation,
                    phrases: inner.take(&[other.unwrap_or(event)])?,
                }))
            }
        })
    }

    fn is_layout(&self, name: &tree::Reference) -> bool {
        matches!(self.lookup(&name.name, &[]), Ok(Some(Symbol::Layout(_))))
    }

    fn device(&mut self, name: &tree::Name) -> Lowered<Device> {
        match self.system_name(name).as_deref() {
            Some("SYSOUT" | "SYSLIST" | "SYSLST" | "CONSOLE" | "STDOUT" | "PRINTER" | "TERMINAL") => Ok(Device::Output),
            Some("SYSERR" | "STDERR") => Ok(Device::Error),
            system => Err(format!("DISPLAY UPON {} is not supported", system.unwrap_or(name))),
        }
    }

    fn exhibit(&mut self, values: &[tree::Expr]) -> Lowered<Action> {
        let mut shown = Vec::new();
        for (index, value) in values.iter().enumerate() {
            let (space, value) = (if index == 0 { "" } else { " " }, self.expression(value)?);
            let label = match &value {
                Expr::Item(reference) => format!("{space}{} = ", self.name_of(reference.item)),
                _ => space.to_owned(),
            };
            shown.extend((!label.is_empty()).then(|| Expr::Literal(Literal::Text(label.into()))));
            shown.push(value);
        }
        Ok(display(shown))
    }

    fn accept_source(&mut self, from: &AcceptFrom) -> Lowered<AcceptSource> {
        Ok(match from {
            AcceptFrom::Input => AcceptSource::Input,
            AcceptFrom::Screen => return Err(NO_SCREENS.to_owned()),
            AcceptFrom::Date { has_century: false } => AcceptSource::Date,
            AcceptFrom::Date { has_century: true } => AcceptSource::DateYyyymmdd,
            AcceptFrom::Day { has_century: false } => AcceptSource::Day,
            AcceptFrom::Day { has_century: true } => AcceptSource::DayYyyyddd,
            AcceptFrom::DayOfWeek => AcceptSource::DayOfWeek,
            AcceptFrom::Time => AcceptSource::Time,
            AcceptFrom::Environment(name) => AcceptSource::Environment(self.expression(name)?),
            AcceptFrom::Named(name) => match self.system_name(name).as_deref() {
                Some("SYSIN" | "SYSIPT" | "CONSOLE" | "STDIN" | "TERMINAL") => AcceptSource::Input,
                Some("COMMAND-LINE") => AcceptSource::CommandLine,
                system => return Err(format!("ACCEPT FROM {} is not supported", system.unwrap_or(name))),
            },
        })
    }

    fn operation(&mut self, written: &StatementKind, inner: &Inner) -> Lowered<(FileId, Operation)> {
        use StatementKind as Kind;
        Ok(match written {
            Kind::Read { file, direction, into, key } => {
                let file = self.file(file)?;
                let order = match (direction, self.unit[file].access, key) {
                    (Some(tree::Direction::Previous), ..) => ReadOrder::Previous,
                    (None, _, Some(key)) if self.unit[self.unit[file].area].section == crate::Section::Undefined => {
                        ReadOrder::Keyed(self.key(file, key)?.0)
                    }
                    (Some(tree::Direction::Next), ..) | (_, Access::Sequential, _) => ReadOrder::Next,
                    (_, Access::Dynamic, None) if inner.has(Event::AtEnd) => ReadOrder::Next,
                    (.., Some(key)) => ReadOrder::Keyed(self.key(file, key)?.0),
                    (.., None) => ReadOrder::Keyed(0),
                };
                (file, Operation::Read { order, into: self.maybe(into.as_deref(), Self::reference)? })
            }
            Kind::Return { file, into } => {
                (self.file(file)?, Operation::Return { into: self.maybe(into.as_deref(), Self::reference)? })
            }
            Kind::Write { record, from, .. } | Kind::Rewrite { record, from } | Kind::Release { record, from } => {
                let (record, from) = (self.item(record)?, self.maybe(from.as_ref(), Self::expression)?);
                let file = match self.record_files.get(&record) {
                    Some(file) => *file,
                    None => {
                        let name = self.name_of(record).to_owned();
                        self.likely_file(&name, format!("{name} is not known as a file's record"))?
                    }
                };
                let operation = match written {
                    Kind::Write { advancing, .. } => {
                        Operation::Write { record, from, advancing: self.maybe(advancing.as_deref(), Self::advancing)? }
                    }
                    Kind::Rewrite { .. } => Operation::Rewrite { record, from },
                    _ => Operation::Release { record, from },
                };
                (file, operation)
            }
            Kind::Delete { file } => (self.file(file)?, Operation::Delete),
            Kind::Start { file, position } => {
                let file = self.file(file)?;
                (file, self.start(file, position)?)
            }
            _ => return Err("this statement is not supported".to_owned()),
        })
    }

    fn advancing(&mut self, advancing: &tree::Advancing) -> Lowered<Advancing> {
        let channel = match &advancing.by {
            Some(tree::Expr::Reference(name)) => match self.lookup(&name.name, &name.qualifiers)? {
                Some(Symbol::Mnemonic(system)) => Some(system.clone()),
                _ => None,
            },
            _ => None,
        };
        let lines = match channel {
            Some(channel) => (channel == "CSP").then(|| number_of(0)),
            None => self.maybe(advancing.by.as_ref(), Self::expression)?,
        };
        Ok(Advancing { is_before: advancing.is_before, lines })
    }

    /// The index of the key that an item is, or else that starts where it does.
    fn key(&mut self, file: FileId, written: &tree::Reference) -> Lowered<(usize, ItemId)> {
        let id = self.item_of_file(written, file)?;
        let (item, file_id, file) = (&self.unit[id], file, &self.unit[file]);
        let keys = || file.keys.iter().map(|key| &self.unit[key.item]);
        let starts_there = |key: &crate::Item| (key.area, key.offset) == (item.area, item.offset);
        let index = (file.keys.iter().position(|key| key.item == id))
            .or_else(|| keys().position(|key| starts_there(key) && key.size == item.size))
            .or_else(|| keys().position(|key| starts_there(key) && key.size > item.size))
            .or_else(|| keys().position(starts_there))
            .or((file.organization == Organization::Relative).then_some(0));
        let (count, reason) = (file.keys.len(), format!("{} is not a key of {}", written.name, file.name));
        if index.is_none() {
            // Only a file whose record is not known can have a key that is not known.
            self.is_undefined(id).then_some(()).ok_or(reason.clone())?;
            self.doubt(reason)?;
            self.unit[file_id].keys.push(crate::RecordKey { item: id, parts: Vec::new(), has_duplicates: true });
        }
        Ok((index.unwrap_or(count), id))
    }

    fn start(&mut self, file: FileId, position: &StartAt) -> Lowered<Operation> {
        match position {
            StartAt::Key(relation, key) => {
                let (key, item) = self.key(file, key)?;
                Ok(Operation::Start { relation: *relation, key, item })
            }
            StartAt::Default => {
                let file = &self.unit[file];
                let item = file.keys.first().map(|key| key.item).or(file.relative_key).ok_or("the file has no key")?;
                Ok(Operation::Start { relation: Relation::Equal, key: 0, item })
            }
            StartAt::First | StartAt::Last => Err("START FIRST and START LAST are not supported".to_owned()),
        }
    }

    fn sort(&mut self, written: &tree::Sort) -> Lowered<Action> {
        let (Some(input), Some(output)) = (&written.input, &written.output) else { return self.sort_table(written) };
        let file = self.file(&written.subject.name)?;
        let keys = self.each(&written.keys, |lowerer, key| {
            let item = lowerer.item_of_file(&key.item, file)?;
            if lowerer.unit[item].area != lowerer.unit[file].area && !lowerer.is_undefined(item) {
                return Err(format!("the key {} is not in the file's record", key.item.name));
            }
            Ok(SortKey { item, is_descending: key.is_descending })
        })?;
        let collation = self.maybe(written.collating_sequence.as_ref(), Self::alphabet_named)?;
        let (input, output) = (self.sort_end(input)?, self.sort_end(output)?);
        Ok(Action::Sort(Box::new(Sort { is_merge: written.is_merge, file, keys, collation, input, output })))
    }

    fn sort_end(&mut self, end: &tree::SortEnd) -> Lowered<SortEnd> {
        match end {
            tree::SortEnd::Files(names) => self.each(names, Self::file).map(SortEnd::Files),
            tree::SortEnd::Procedure(labels) => self.range(labels).map(SortEnd::Procedure),
        }
    }

    fn sort_table(&mut self, written: &tree::Sort) -> Lowered<Action> {
        let mut table = self.loose_reference(&written.subject, Lacking::Kept)?;
        let outer = self.unit.dimensions(table.item).len().saturating_sub(1);
        let own = self.unit[table.item].occurs.as_ref().filter(|_| table.subscripts.len() >= outer);
        let own = own.ok_or_else(|| format!("{} is not a table", written.subject.name))?.keys.clone();
        if written.collating_sequence.is_some() {
            return Err("a collating sequence for a table is not supported".to_owned());
        }
        table.subscripts.truncate(outer);
        let keys = self.each(&written.keys, |lowerer, key| {
            let item = lowerer.item_near(&key.item, table.item)?;
            let is_inside = lowerer.unit.ancestry(item).any(|group| group == table.item);
            is_inside
                .then_some(SortKey { item, is_descending: key.is_descending })
                .ok_or("a key is not in the table".into())
        })?;
        Ok(Action::SortTable { table, keys: if keys.is_empty() { own } else { keys } })
    }
}

fn display(values: Vec<Expr>) -> Action {
    Action::Display { values, device: Device::Output, advances: true }
}

pub fn open_mode(mode: tree::OpenMode) -> OpenMode {
    match mode {
        tree::OpenMode::Input => OpenMode::Input,
        tree::OpenMode::Output => OpenMode::Output,
        tree::OpenMode::InputOutput => OpenMode::InputOutput,
        tree::OpenMode::Extend => OpenMode::Extend,
    }
}

fn close_mode(closing: tree::Closing) -> CloseMode {
    match closing {
        tree::Closing::Plain => CloseMode::Normal,
        tree::Closing::Reel => CloseMode::Reel,
        tree::Closing::NoRewind => CloseMode::NoRewind,
        tree::Closing::Lock => CloseMode::Lock,
    }
}
