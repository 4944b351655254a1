//! `SORT` and `MERGE`. Records with equal keys keep their order.

use std::collections::VecDeque;

use bigdecimal::ToPrimitive;
use shallflow_exact::{
    CloseMode, Expr, FileId, ItemId, OpenMode, Organization, ReadOrder, Reference, Sort, SortEnd, SortKey,
};

use super::Status;
use crate::StopKind;
use crate::data::{Collation, Shape, fill_from, float};
use crate::run::{Outcome, Run};
use crate::stop::Step;

/// What a record and its key take beside their bytes.
const OVERHEAD: usize = 64;

#[derive(Default)]
pub struct Sorter {
    records: VecDeque<Vec<u8>>,
    is_sorted: bool,
    held: usize,
}

impl<'a> Run<'a, '_> {
    pub fn sort(&mut self, sort: &'a Sort) -> Step {
        self.sort_between(sort, |run| run.fill(sort), |run| run.drain(sort))
    }

    pub fn sort_between(
        &mut self,
        sort: &'a Sort,
        fill: impl FnOnce(&mut Self) -> Step,
        drain: impl FnOnce(&mut Self) -> Step,
    ) -> Step {
        if self.connector(sort.file).sorted.replace(Sorter::default()).is_some() {
            return Err(StopKind::Abend.because(format!("{} is being sorted already", self.unit[sort.file].name)));
        }
        let outcome = fill(self).and_then(|()| self.order(sort)).and_then(|()| drain(self));
        let held = self.connector(sort.file).sorted.take().map_or(0, |sorter| sorter.held);
        self.machine.memory.release(held);
        outcome.and_then(|()| self.report(sort.file, Status::Success, false))
    }

    fn sorter(&mut self, id: FileId, is_sorted: bool) -> Step<&mut Sorter> {
        let fault = if is_sorted { "RETURN outside an output procedure" } else { "RELEASE outside an input procedure" };
        let sorter = self.connector(id).sorted.as_mut().filter(|sorter| sorter.is_sorted == is_sorted);
        sorter.ok_or_else(|| StopKind::Abend.because(fault))
    }

    pub fn keep(&mut self, id: FileId, record: Vec<u8>) -> Step {
        let weight = 2 * record.len() + OVERHEAD;
        self.machine.spend(10 + weight / 128)?;
        self.machine.memory.hold(weight)?;
        let sorter = self.sorter(id, false)?;
        sorter.held += weight;
        sorter.records.push_back(record);
        Ok(())
    }

    /// A sort cannot go on past an error on one of its files, and its result must not pass for whole.
    fn require(&mut self, file: FileId, status: Status) -> Step {
        self.report(file, status, false)?;
        if status.is_success() { Ok(()) } else { Err(self.file_fault(file, status)) }
    }

    /// Padded or cut to a length that a file takes.
    pub fn fitted(&self, file: FileId, mut record: Vec<u8>) -> Vec<u8> {
        let file = &self.unit[file];
        record.resize(record.len().max(file.shortest as usize).min(file.longest as usize), self.page.space());
        record
    }

    fn fill(&mut self, sort: &'a Sort) -> Step {
        let files = match &sort.input {
            SortEnd::Procedure(procedure) => return self.run_procedure(self.id, *procedure),
            SortEnd::Files(files) => files,
        };
        for &file in files {
            let status = self.open(file, OpenMode::Input)?;
            self.require(file, status)?;
            loop {
                match self.read(file, ReadOrder::Next)? {
                    (_, Some(record)) => self.keep(sort.file, self.fitted(sort.file, record))?,
                    (Status::EndOfFile, _) => break,
                    (status, _) => self.require(file, status)?,
                }
            }
            self.close_statement(file, CloseMode::Normal)?;
        }
        Ok(())
    }

    fn order(&mut self, sort: &'a Sort) -> Step {
        let own = sort.collation.as_ref().map(|alphabet| Collation::new(alphabet, self.page)).transpose()?;
        let records = std::mem::take(&mut self.sorter(sort.file, false)?.records);
        let records = self.sorted(records.into(), &sort.keys, 0, own.as_ref().unwrap_or(&self.collation))?;
        let sorter = self.sorter(sort.file, false)?;
        (sorter.records, sorter.is_sorted) = (records.into(), true);
        Ok(())
    }

    pub fn take_sorted(&mut self, file: FileId) -> Step<VecDeque<Vec<u8>>> {
        Ok(std::mem::take(&mut self.sorter(file, true)?.records))
    }

    fn drain(&mut self, sort: &'a Sort) -> Step {
        let files = match &sort.output {
            SortEnd::Procedure(procedure) => return self.run_procedure(self.id, *procedure),
            SortEnd::Files(files) => files,
        };
        let records = self.take_sorted(sort.file)?;
        for &file in files {
            let status = self.open(file, OpenMode::Output)?;
            self.require(file, status)?;
            for (number, record) in (1..).zip(&records) {
                self.machine.spend(5)?;
                if let (Organization::Relative, Some(key)) =
                    (self.unit[file].organization, self.unit[file].relative_key)
                {
                    self.set_item(key, number)?;
                }
                let (status, _) = self.write(file, self.fitted(file, record.clone()), None)?;
                self.require(file, status)?;
            }
            self.close_statement(file, CloseMode::Normal)?;
        }
        Ok(())
    }

    /// `origin` is the offset in the keys' area at which a record starts.
    fn sorted(
        &self,
        records: Vec<Vec<u8>>,
        keys: &[SortKey],
        origin: u32,
        collation: &Collation,
    ) -> Step<Vec<Vec<u8>>> {
        let mut keyed = Vec::with_capacity(records.len());
        for record in records {
            let mut whole = Vec::new();
            for key in keys {
                let item = &self.unit[key.item];
                let mut bytes = vec![0; item.size as usize];
                let start = item.offset.saturating_sub(origin) as usize;
                fill_from(&mut bytes, record.get(start..).unwrap_or_default(), self.page.space());
                let part = self.in_byte_order(bytes, Shape::of(item), collation)?;
                whole.extend(part.into_iter().map(|byte| if key.is_descending { !byte } else { byte }));
            }
            keyed.push((whole, record));
        }
        keyed.sort_by(|left, right| left.0.cmp(&right.0));
        Ok(keyed.into_iter().map(|(_, record)| record).collect())
    }

    /// Bytes that compare as the value does.
    fn in_byte_order(&self, bytes: Vec<u8>, shape: Shape, collation: &Collation) -> Step<Vec<u8>> {
        let number = match shape {
            Shape::Number(numeric) => numeric.read(&bytes, self.page)?.units,
            Shape::Float => {
                let value = float::read(&bytes, self.page)?.to_f64().unwrap_or(0.0);
                i128::from(value.abs().to_bits()) * if value < 0.0 { -1 } else { 1 }
            }
            _ => return Ok(bytes.into_iter().map(|byte| collation.place(byte)).collect()),
        };
        Ok((number ^ i128::MIN).to_be_bytes().to_vec())
    }

    pub fn release(&mut self, id: FileId, record: ItemId, from: Option<&'a Expr>) -> Step<Outcome> {
        let record = self
            .outgoing(id, record, from, usize::MAX)?
            .ok_or_else(|| self.file_fault(id, Status::RecordSizeRefused))?;
        self.keep(id, record).map(|()| Outcome::Success)
    }

    pub fn return_record(&mut self, id: FileId, into: Option<&'a Reference>) -> Step<Outcome> {
        let record = self.sorter(id, true)?.records.pop_front();
        if let Some(record) = &record {
            let (area, space) = (self.record_area(id)?, self.page.space());
            self.bytes_mut(area).fill(space);
            self.deliver(id, record, into)?;
        }
        self.report(id, if record.is_some() { Status::Success } else { Status::EndOfFile }, true)?;
        Ok(Outcome::raised_if(record.is_none()))
    }

    pub fn sort_table(&mut self, table: &'a Reference, keys: &[SortKey]) -> Step {
        let (start, size, region) = self.extent_of(table, false)?;
        let count = self.occurrences(table.item)?;
        let place = self.checked(table.item, (start, size * count, region))?;
        self.machine.spend(10 * count)?;
        self.machine.memory.check_room(count * (2 * size + OVERHEAD))?;
        let rows = self.bytes(place).chunks(size.max(1)).map(<[u8]>::to_vec).collect();
        let rows = self.sorted(rows, keys, self.unit[table.item].offset, &self.collation)?;
        self.bytes_mut(place).copy_from_slice(&rows.concat());
        Ok(())
    }
}
