//! The statements on records.

use shallflow_exact::{
    Access, Advancing, Expr, FileId, ItemId, OpenMode, Operation, Organization, ReadOrder, RecordAccess, Reference,
    Relation,
};

use super::stream::{Feed, Stream};
use super::{Content, Open, Status};
use crate::StopKind;
use crate::data::{Shape, Value, fill_from};
use crate::run::{Outcome, Place, Run};
use crate::stop::Step;

/// Whether a status is one that the statement's phrase is for.
pub fn raises(operation: &Operation, status: u8) -> bool {
    match operation {
        Operation::Read { order: ReadOrder::Next | ReadOrder::Previous, .. } | Operation::Return { .. } => {
            status / 10 == 1
        }
        _ => status / 10 == 2,
    }
}

impl<'a> Run<'a, '_> {
    pub fn record_access(&mut self, access: &'a RecordAccess) -> Step<Outcome> {
        let id = access.file;
        self.machine.spend(5)?;
        if let Some(status) = self.machine.world.file_status(&self.unit[id]) {
            return self.scripted_access(access, status);
        }
        let (status, ends_page) = match &access.operation {
            Operation::Release { record, from } => return self.release(id, *record, from.as_ref()),
            Operation::Return { into } => return self.return_record(id, into.as_ref()),
            operation => self.operate_on_file(id, operation)?,
        };
        let is_raised = raises(&access.operation, status as u8) || ends_page;
        self.report(id, status, is_raised && access.phrases.on.is_some())?;
        Ok(if is_raised || status.is_success() { Outcome::raised_if(is_raised) } else { Outcome::Neither })
    }

    /// Gives the status, and whether the end of a page is reached.
    fn operate_on_file(&mut self, id: FileId, operation: &'a Operation) -> Step<(Status, bool)> {
        let had_read = self.connector(id).open.as_mut().is_some_and(|open| std::mem::take(&mut open.has_just_read));
        let status = match operation {
            Operation::Read { order, into } => {
                let (status, record) = self.read(id, *order)?;
                if let Some(record) = record {
                    self.deliver(id, &record, into.as_ref())?;
                }
                status
            }
            Operation::Write { record, from, advancing } => {
                // GnuCOBOL writes no more than the record that is named, though it rewrites more.
                let (file, named) = (&self.unit[id], self.unit[*record].size as usize);
                let most = if file.length.is_some() && !self.page.is_ibm() { named } else { usize::MAX };
                let Some(record) = self.outgoing(id, *record, from.as_ref(), most)? else {
                    return Ok((
                        if self.may_write(id) { Status::RecordSizeRefused } else { Status::NotOpenForWriting },
                        false,
                    ));
                };
                return self.write(id, record, advancing.as_ref());
            }
            Operation::Rewrite { record, from } => {
                let record = self.outgoing(id, *record, from.as_ref(), usize::MAX)?;
                match (self.refuses_update(id, had_read), record) {
                    (Some(status), _) => status,
                    (None, None) => Status::RecordSizeRefused,
                    (None, record) => self.update(id, record)?,
                }
            }
            Operation::Start { relation, key, item } => self.start(id, *relation, *key, *item)?,
            _ => self.refuses_update(id, had_read).map_or_else(|| self.update(id, None), Ok)?,
        };
        Ok((status, false))
    }

    pub fn record_area(&mut self, id: FileId) -> Step<Place<'a>> {
        let file = &self.unit[id];
        let region =
            self.base(file.area).ok_or_else(|| crate::run::unsupported(&format!("{} has no record", file.name)))?;
        let size = (file.longest as usize).min(region.end - region.start);
        self.machine.spend_on(size)?;
        Ok(Place { start: region.start, size, shape: Shape::Group })
    }

    /// Puts a record that was read where the program looks for it.
    pub fn deliver(&mut self, id: FileId, record: &[u8], into: Option<&'a Reference>) -> Step {
        let (file, area, space) = (&self.unit[id], self.record_area(id)?, self.page.space());
        let size = record.len().min(area.size);
        let is_padded = matches!(&self.connector(id).open, Some(Open { content: Content::Stream(stream), .. }) if stream.is_lines());
        let filled = if is_padded { area } else { Place { size, ..area } };
        fill_from(self.bytes_mut(filled), record, space);
        if let Some(length) = file.length {
            self.set_item(length, size as i64)?;
        }
        let Some(target) = into.map(|target| self.locate_target(target)).transpose()? else { return Ok(()) };
        let moved = match (self.page.is_ibm(), &file.records[..]) {
            (true, _) if file.shortest != file.longest => Place { size, ..area },
            (true, &[only]) if self.unit[only].size as usize == area.size => self.locate_item(only)?,
            (true, _) => filled,
            // GnuCOBOL fills text that is no longer than the area from the area, whatever the record's length.
            (false, _) if matches!(target.shape, Shape::Group | Shape::TEXT) && target.size <= area.size => area,
            (false, _) => Place { size, shape: Shape::TEXT, ..area },
        };
        self.store(&self.value_at(moved), target)
    }

    /// The bytes that a statement writes, up to `most`, or `None` if the file takes no record of that length.
    pub fn outgoing(
        &mut self,
        id: FileId,
        record: ItemId,
        from: Option<&'a Expr>,
        most: usize,
    ) -> Step<Option<Vec<u8>>> {
        let (file, area) = (&self.unit[id], self.record_area(id)?);
        if let Some(from) = from {
            let value = self.value(from)?;
            let region =
                crate::memory::Region { start: area.start, end: self.base(file.area).map_or(0, |region| region.end) };
            let size = self.size_of(record, Some(record))?;
            let place = self.checked(record, (area.start, size, region))?;
            self.store(&value, place)?;
        }
        let is_lines = file.organization == Organization::LineSequential;
        let size = match file.length {
            Some(length) => usize::try_from(self.item_integer(length)?).unwrap_or(usize::MAX).min(most),
            None if file.shortest == file.longest && !is_lines => area.size,
            None => self.size_of(record, None)?.min(area.size),
        };
        let fits = size <= area.size && (is_lines || size >= file.shortest as usize);
        Ok(fits.then(|| self.bytes(area)[..size].to_vec()))
    }

    /// The value of a key as the file's index has it.
    fn key_value(&mut self, id: FileId, item: Option<ItemId>) -> Step<Vec<u8>> {
        match (self.unit[id].organization, item) {
            (Organization::Indexed, Some(item)) => self.locate_item(item).map(|place| self.bytes(place).to_vec()),
            _ => Ok(self.relative_number(id)?.to_be_bytes().to_vec()),
        }
    }

    fn relative_number(&mut self, id: FileId) -> Step<u64> {
        let number = self.unit[id].relative_key.map_or(Ok(0), |key| self.item_integer(key))?;
        Ok(u64::try_from(number).unwrap_or(0))
    }

    /// Says whether the number fits.
    fn set_relative_key(&mut self, id: FileId, number: u64) -> Step<bool> {
        let Some(key) = self.unit[id].relative_key else { return Ok(true) };
        let place = self.locate_item(key)?;
        if matches!(place.shape, Shape::Number(numeric) if !numeric.holds(number.into(), place.size)) {
            return Ok(false);
        }
        self.store(&Value::whole(number.into(), 1, self.page), place).map(|()| true)
    }

    fn readable(&mut self, id: FileId) -> Option<&mut Open> {
        self.connector(id).open.as_mut().filter(|open| matches!(open.mode, OpenMode::Input | OpenMode::InputOutput))
    }

    fn start(&mut self, id: FileId, relation: Relation, key: usize, item: ItemId) -> Step<Status> {
        let value = self.key_value(id, Some(item))?;
        let Some(Open { content: Content::Keyed(keyed), is_lost, is_at_end, .. }) = self.readable(id) else {
            return Ok(Status::NotOpenForReading);
        };
        (*is_lost, *is_at_end) = (!keyed.start(key, relation, &value), false);
        Ok(if *is_lost { Status::NoSuchRecord } else { Status::Success })
    }

    pub(super) fn read(&mut self, id: FileId, order: ReadOrder) -> Step<(Status, Option<Vec<u8>>)> {
        let is_ibm = self.page.is_ibm();
        let sought = match order {
            ReadOrder::Keyed(key) => Some((key, self.key_value(id, self.unit[id].keys.get(key).map(|key| key.item))?)),
            _ => None,
        };
        let Some(open) = self.readable(id) else { return Ok((Status::NotOpenForReading, None)) };
        if open.is_lost && sought.is_none() && !(order == ReadOrder::Previous && open.is_at_end) {
            return Ok((Status::NoNextRecord, None));
        }
        let mut number = 0;
        let found = match &mut open.content {
            Content::Stream(stream) => {
                stream.read().map_err(|cause| StopKind::File.because(format!("the file {}: {cause}", open.name)))?
            }
            Content::Keyed(keyed) => {
                if open.is_at_end && order == ReadOrder::Previous {
                    keyed.include_last_read();
                }
                let is_there = sought.as_ref().is_none_or(|(key, value)| keyed.start(*key, Relation::Equal, value));
                let found = is_there.then(|| keyed.read(order != ReadOrder::Previous)).flatten();
                number = keyed.number_of(&keyed.last_read);
                found.map(|(record, has_twin)| {
                    (record, if has_twin && is_ibm { Status::DuplicateAlternateKey } else { Status::Success })
                })
            }
        };
        // After a read by key that fails, GnuCOBOL goes on from where it was.
        if found.is_some() || sought.is_none() || is_ibm {
            (open.is_lost, open.is_at_end) = (found.is_none(), found.is_none() && order == ReadOrder::Next);
        }
        open.has_just_read = found.is_some();
        Ok(match found {
            None if sought.is_some() => (Status::NoSuchRecord, None),
            None => (Status::EndOfFile, None),
            Some(_) if sought.is_none() && !self.set_relative_key(id, number)? => (Status::NumberTooLargeForKey, None),
            Some((record, status)) => (status, Some(record)),
        })
    }

    fn may_write(&mut self, id: FileId) -> bool {
        let is_sequential = self.unit[id].access == Access::Sequential;
        self.connector(id).open.as_ref().is_some_and(|open| match open.mode {
            OpenMode::Output | OpenMode::Extend => true,
            OpenMode::InputOutput => !is_sequential && matches!(open.content, Content::Keyed(_)),
            OpenMode::Input => false,
        })
    }

    pub(super) fn write(
        &mut self,
        id: FileId,
        record: Vec<u8>,
        advancing: Option<&'a Advancing>,
    ) -> Step<(Status, bool)> {
        if !self.may_write(id) {
            return Ok((Status::NotOpenForWriting, false));
        }
        self.machine.count_output(record.len())?;
        if self.stream(id).is_none() {
            return Ok((self.write_keyed(id, record)?, false));
        }
        let mut feed = None;
        if let Some(Advancing { is_before, lines }) = advancing {
            feed = Some(Feed {
                is_before: *is_before,
                lines: lines.as_ref().map(|lines| self.line_count(lines)).transpose()?,
            });
        }
        self.machine.count_output(feed.and_then(|feed| feed.lines).unwrap_or(0))?;
        let outcome = match &self.unit[id].linage {
            Some(linage) => (Status::Success, self.write_on_page(id, linage, &record, feed)?),
            None => (self.stream(id).map_or(Status::NotOpenForWriting, |stream| stream.write(&record, feed)), false),
        };
        if let Some(bytes) = self.stream(id).and_then(Stream::take_full_buffer) {
            let name = self.connector(id).open.as_ref().map(|open| open.name.clone()).unwrap_or_default();
            self.machine.write_file(&name, &bytes, true)?;
            self.machine.memory.check_room(self.machine.world.bytes_held())?;
        }
        Ok(outcome)
    }

    pub(super) fn stream(&mut self, id: FileId) -> Option<&mut Stream> {
        match &mut self.connector(id).open {
            Some(Open { content: Content::Stream(stream), .. }) => Some(stream),
            _ => None,
        }
    }

    fn write_keyed(&mut self, id: FileId, record: Vec<u8>) -> Step<Status> {
        let (file, is_ibm) = (&self.unit[id], self.page.is_ibm());
        let (is_sequential, is_relative) =
            (file.access == Access::Sequential, file.organization == Organization::Relative);
        let mut number = if is_sequential { 0 } else { self.relative_number(id)? };
        if let Some(Open { content: Content::Keyed(keyed), .. }) = &self.connector(id).open
            && is_sequential
        {
            number = keyed.highest().map_or(0, |highest| keyed.number_of(highest)).saturating_add(1);
            let prime = keyed.prime_of(number, &record);
            if keyed.highest().is_some_and(|highest| *prime < *highest || is_ibm && *prime == *highest) {
                return Ok(Status::KeyOutOfSequence);
            }
        }
        if is_relative && (number == 0 || is_sequential && !self.set_relative_key(id, number)?) {
            return Ok(Status::OutsideTheFile);
        }
        let Some(Open { content: Content::Keyed(keyed), .. }) = &mut self.connector(id).open else {
            return Ok(Status::NotOpenForWriting);
        };
        let status = keyed.insert(number, record);
        self.account_for(id).map(|()| status)
    }

    fn account_for(&mut self, id: FileId) -> Step {
        let Some(Open { content: Content::Keyed(keyed), held, .. }) = &mut self.connector(id).open else {
            return Ok(());
        };
        let (before, now) = (std::mem::replace(held, keyed.held), keyed.held);
        self.machine.memory.release(before);
        self.machine.memory.hold(now)
    }

    fn refuses_update(&mut self, id: FileId, had_read: bool) -> Option<Status> {
        if self.connector(id).open.as_ref().is_none_or(|open| open.mode != OpenMode::InputOutput) {
            return Some(Status::NotOpenForUpdating);
        }
        (!had_read && (self.unit[id].access == Access::Sequential || self.stream(id).is_some()))
            .then_some(Status::NoRecordRead)
    }

    /// Rewrites a record, or with `None` deletes one.
    fn update(&mut self, id: FileId, record: Option<Vec<u8>>) -> Step<Status> {
        let file = &self.unit[id];
        let is_sequential = file.access == Access::Sequential;
        let mut prime = if is_sequential && file.keys.is_empty() {
            Vec::new()
        } else {
            self.key_value(id, file.keys.first().map(|key| key.item))?
        };
        let status = match (self.connector(id).open.as_mut().map(|open| &mut open.content), record) {
            (Some(Content::Stream(stream)), Some(record)) => {
                let (before, status) = (stream.held(), stream.rewrite(&record));
                let after = stream.held();
                self.machine.spend_on(if after > before { after } else { 0 })?;
                status
            }
            (Some(Content::Keyed(keyed)), record) => {
                if is_sequential && (record.is_none() || file.keys.is_empty()) {
                    prime.clone_from(&keyed.last_read);
                }
                match record {
                    Some(_) if is_sequential && prime != keyed.last_read => Status::KeyOutOfSequence,
                    Some(record) => keyed.replace(prime, record),
                    None => keyed.delete(&prime),
                }
            }
            _ => Status::NotOpenForUpdating,
        };
        self.account_for(id).map(|()| status)
    }
}
