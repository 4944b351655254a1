//! The statements of a traced run that the world answers: files, commands, missing programs and control blocks.

use shallflow_exact::*;

use super::{FIRST_INPUT, FIRST_VALUE, FieldId, MOST_INPUT, Question, Reply, Role, Scene, Spot, Tag, Touch, UNSET};
use crate::data::{Shape, Value};
use crate::files::raises;
use crate::run::{Outcome, Place, Run};
use crate::stop::{Halt, Step};
use crate::{Machine, StopKind};

/// What a program finds at an address that the world answers for is at least so long.
const SHORTEST_BLOCK: usize = 8;

impl<'a> Run<'a, '_> {
    pub(super) fn ask(&mut self, at: usize, question: Question, spots: &[Spot]) -> Step<Reply> {
        self.machine.spend(10)?;
        let (site, module) = (self.site(at), self.module);
        let Machine { world, memory, trace: Some(trace), depth, .. } = &mut *self.machine else {
            return Ok(Reply::Done);
        };
        let mut scene = Scene { module, site, depth: *depth, question, spots, bytes: &mut memory.bytes, trace };
        world.direct(&mut scene).map_err(|refusal| refusal.of("this statement"))
    }

    fn spot_at(&self, item: ItemId, place: Place) -> Spot {
        Spot { item: Some(item), range: place.start..place.start + place.size, is_whole: true, ..Spot::default() }
    }

    fn spot(&mut self, value: &'a Expr) -> Step<Spot> {
        match value {
            Expr::Item(reference) => self.spot_of(reference),
            Expr::Number(_) | Expr::LengthOf(_) => Ok(Spot { number: self.integer(value).ok(), ..Spot::default() }),
            _ => Ok(Spot { literal: self.value(value)?.into_bytes(self.page), ..Spot::default() }),
        }
    }

    fn spot_of(&mut self, reference: &'a Reference) -> Step<Spot> {
        let place = self.locate(reference)?;
        let number = place.shape.is_numeric().then(|| self.integer_of(&self.value_at(place)).ok()).flatten();
        Ok(Spot { is_whole: reference.slice.is_none(), number, ..self.spot_at(reference.item, place) })
    }

    /// Does the action if it asks the world or runs other code.
    pub(super) fn directed_action(&mut self, action: &'a Action, at: usize) -> Step<Option<Outcome>> {
        match action {
            Action::Open(files) => {
                files.iter().try_for_each(|(file, _)| self.file_statement(at, *file, "OPEN", &[], false).map(drop))?
            }
            Action::Close(files) => {
                files.iter().try_for_each(|(file, _)| self.file_statement(at, *file, "CLOSE", &[], false).map(drop))?
            }
            Action::Record(access) => return self.directed_access(access, at).map(Some),
            Action::Sort(sort) => self.within_frame(at, |run| run.directed_sort(sort, at))?,
            Action::Call(call) => return self.directed_call(call, at).map(Some),
            Action::Accept {
                into,
                from: AcceptSource::Input | AcceptSource::CommandLine | AcceptSource::Environment(_),
            } => {
                let spot = self.spot_of(into)?;
                self.ask(at, Question::Accept, &[spot])?;
            }
            Action::SetAddress { items, to } if *to != Expr::Null => {
                let pointer = self.value(to)?;
                let address = self.address_in(&pointer)?;
                if self.machine.memory.region(address).end > 0 {
                    return Ok(None);
                }
                items.iter().try_for_each(|item| self.give_block(item.item, at).map(drop))?;
            }
            _ => return Ok(None),
        }
        Ok(Some(Outcome::Success))
    }

    fn give_block(&mut self, item: ItemId, at: usize) -> Step<Spot> {
        let spot = self.new_block(item)?;
        self.ask(at, Question::Block, std::slice::from_ref(&spot)).map(|_| spot)
    }

    fn new_block(&mut self, item: ItemId) -> Step<Spot> {
        let area = self.based_area(item)?;
        let size = self.unit[area].size as usize;
        self.machine.spend_on(size)?;
        let region = self.machine.memory.allocate(size.max(SHORTEST_BLOCK))?;
        *self.base(area) = Some(region);
        let size = self.unit[item].size as usize;
        Ok(self.spot_at(item, Place { start: region.start, size, shape: Shape::Group }))
    }

    fn record_spot(&mut self, file: FileId) -> Step<Spot> {
        let (area, unit) = (self.record_area(file)?, self.unit);
        let longest = unit[file].records.iter().rev().max_by_key(|record| unit[**record].size);
        let record = longest.ok_or_else(|| crate::run::unsupported(&format!("{} has no record", unit[file].name)))?;
        Ok(self.spot_at(*record, area))
    }

    /// Asks for a status, and gives it to the program. `spots` has two for a statement by key.
    fn file_statement(
        &mut self,
        at: usize,
        id: FileId,
        verb: &'static str,
        spots: &[Spot],
        has_phrase: bool,
    ) -> Step<u8> {
        let file = &self.unit[id];
        let handles_failure = file.status.is_some() || !self.program.declaratives.is_empty();
        let is_keyed = match verb {
            "READ" => spots.len() > 1,
            _ => matches!(file.organization, Organization::Indexed | Organization::Relative),
        };
        let Reply::Status(status, input) =
            self.ask(at, Question::File { file, verb, is_keyed, handles_failure }, spots)?
        else {
            return Err(StopKind::Unanswered.because(format!("nothing answers {verb} {}", file.name)));
        };
        if let Some(item) = file.status {
            let place = self.locate_item(item)?;
            self.store(&Value::Field(status.to_vec(), Shape::Group), place)?;
            for (tag, input) in
                self.trace().tags_mut(place.start..place.start + place.size.min(2)).iter_mut().zip(input..)
            {
                *tag = if input < MOST_INPUT { FIRST_INPUT + input as Tag } else { FIRST_VALUE };
            }
        }
        let code = (status[0] & 15).min(9) * 10 + (status[1] & 15).min(9);
        let is_for_phrase = code / 10 == if verb == "READ" && !is_keyed { 1 } else { 2 };
        if code < 10 || is_for_phrase && has_phrase {
            return Ok(code);
        }
        match self.declarative(id) {
            Some((owner, procedure)) => self.within_frame(at, |run| run.run_procedure(owner, procedure))?,
            None if file.status.is_some() => {}
            None => return Err(StopKind::File.because(format!("{}: status {code:02}", file.name))),
        }
        Ok(code)
    }

    fn directed_access(&mut self, access: &'a RecordAccess, at: usize) -> Step<Outcome> {
        let (id, has_phrase) = (access.file, access.phrases.on.is_some());
        let (area, file) = (self.record_spot(id)?, &self.unit[id]);
        let status = match &access.operation {
            Operation::Read { order, into } => {
                let mut spots = vec![area.clone()];
                if let ReadOrder::Keyed(key) = order {
                    let key = file.keys.get(*key).map(|key| key.item).or(file.relative_key);
                    let key = key.map(|key| self.locate_item(key).map(|place| self.spot_at(key, place)));
                    spots.push(key.transpose()?.unwrap_or_default());
                }
                let status = self.file_statement(at, id, "READ", &spots, has_phrase)?;
                if status < 10 {
                    let record = self.machine.memory.bytes[area.range.clone()].to_vec();
                    self.deliver(id, &record, into.as_ref())?;
                    self.note_delivery(at, &area);
                }
                status
            }
            Operation::Write { record, from, .. } | Operation::Rewrite { record, from } => {
                let spot = self.outgoing_spot(at, id, *record, from.as_ref())?;
                let verb = if matches!(access.operation, Operation::Write { .. }) { "WRITE" } else { "REWRITE" };
                self.file_statement(at, id, verb, &[spot], has_phrase)?
            }
            Operation::Release { record, from } => {
                let spot = self.outgoing_spot(at, id, *record, from.as_ref())?;
                self.note_release(spot.range);
                return self.release(id, *record, None);
            }
            Operation::Return { into } => {
                let outcome = self.return_record(id, into.as_ref())?;
                if outcome == Outcome::Success {
                    self.note_return(area.range.clone());
                    self.note_delivery(at, &area);
                }
                return Ok(outcome);
            }
            Operation::Start { item, .. } => {
                let key = self.locate_item(*item).map(|place| self.spot_at(*item, place))?;
                self.file_statement(at, id, "START", &[area, key], has_phrase)?
            }
            Operation::Delete => {
                let key = file.keys.first().map(|key| key.item).or(file.relative_key);
                let key = key.map(|key| self.locate_item(key).map(|place| self.spot_at(key, place)));
                self.file_statement(at, id, "DELETE", &[area, key.transpose()?.unwrap_or_default()], has_phrase)?
            }
        };
        let is_raised = raises(&access.operation, status);
        Ok(if is_raised || status < 10 { Outcome::raised_if(is_raised) } else { Outcome::Neither })
    }

    /// For the `INTO` of a read, which is the last target that was located.
    fn note_delivery(&mut self, at: usize, area: &Spot) {
        let target = self.trace().live.touched.last().copied().filter(|touch| touch.role.is_none());
        if let Some((target, item)) = target.zip(area.item) {
            let (start, size) = (area.range.start, area.range.len());
            self.note_move(at, Touch { item, start, size, is_whole: false, role: Some(Role::Value) }, target);
        }
    }

    /// The record that a statement writes. It has the layout of the `FROM` item, if that is a group.
    fn outgoing_spot(&mut self, at: usize, file: FileId, record: ItemId, from: Option<&'a Expr>) -> Step<Spot> {
        let area = self.record_area(file)?;
        self.trace().live.touched.clear();
        let size = self.outgoing(file, record, from, usize::MAX)?.map_or(area.size, |bytes| bytes.len());
        let whole = (self.unit[record].size as usize).min(area.size);
        let source = self.trace().live.touched.iter().rfind(|touch| touch.role == Some(Role::Value)).copied();
        match (from, source) {
            (Some(Expr::Item(_)), Some(source)) => {
                let target = Touch { item: record, start: area.start, size: whole, is_whole: true, role: None };
                self.note_move(at, source, target);
            }
            (Some(_), _) => self.note_write(at, record, area.start..area.start + whole, 0..0),
            (None, _) => {}
        }
        let layout = source.filter(|source| source.is_whole && self.unit[source.item].field.is_none());
        Ok(self.spot_at(layout.map_or(record, |source| source.item), Place { size, ..area }))
    }

    fn note_release(&mut self, range: std::ops::Range<usize>) {
        let (bytes, tags) = (self.machine.memory.bytes[range.clone()].to_vec(), self.trace().tags_mut(range).to_vec());
        self.trace().live.released.insert(bytes, tags);
    }

    fn note_return(&mut self, range: std::ops::Range<usize>) {
        let bytes = self.machine.memory.bytes[range.clone()].to_vec();
        match self.trace().live.released.get(&bytes).cloned() {
            Some(tags) => self.trace().tags_mut(range).copy_from_slice(&tags),
            None => self.trace().fill(range, FIRST_VALUE),
        }
    }

    fn directed_sort(&mut self, sort: &'a Sort, at: usize) -> Step {
        let fill = |run: &mut Self| match &sort.input {
            SortEnd::Procedure(procedure) => run.run_procedure(run.id, *procedure),
            SortEnd::Files(files) => files.iter().try_for_each(|&file| {
                let area = run.record_spot(file)?;
                while run.file_statement(at, file, "READ", std::slice::from_ref(&area), true)? < 10 {
                    run.note_release(area.range.clone());
                    let record = run.machine.memory.bytes[area.range.clone()].to_vec();
                    run.keep(sort.file, run.fitted(sort.file, record))?;
                }
                Ok(())
            }),
        };
        let drain = |run: &mut Self| match &sort.output {
            SortEnd::Procedure(procedure) => run.run_procedure(run.id, *procedure),
            SortEnd::Files(files) => {
                let records = run.take_sorted(sort.file)?;
                for (&file, record) in files.iter().flat_map(|file| records.iter().map(move |record| (file, record))) {
                    let (area, space) = (run.record_spot(file)?, run.page.space());
                    crate::data::fill_from(&mut run.machine.memory.bytes[area.range.clone()], record, space);
                    run.note_return(area.range.clone());
                    run.file_statement(at, file, "WRITE", &[area], false)?;
                }
                Ok(())
            }
        };
        self.sort_between(sort, fill, drain)
    }

    fn directed_call(&mut self, call: &'a Call, at: usize) -> Step<Outcome> {
        let name = self.name(&call.program)?;
        let touched = std::mem::take(&mut self.trace().live.touched);
        self.note_reads(&touched, true);
        if self.contained(&name).is_some() || self.machine.find(&name)?.is_some() {
            return self.within_frame(at, |run| run.call(call));
        }
        let mut spots = Vec::new();
        for argument in &call.arguments {
            spots.push(match argument {
                Argument::Reference(reference) if !self.lacks_address(reference.item) => self.spot_of(reference)?,
                Argument::Content(value) | Argument::Value(value) => {
                    Spot { literal: self.value(value)?.into_bytes(self.page), ..Spot::default() }
                }
                _ => Spot::default(),
            });
        }
        match self.ask(at, Question::Call { program: &name, handles_failure: call.exception.on.is_some() }, &spots)? {
            Reply::EndRun => Err(Halt::StopRun),
            Reply::Raised => Ok(Outcome::Raised),
            _ => {
                self.machine.return_code = 0;
                self.take_result(call, None).map(|()| Outcome::Success)
            }
        }
    }

    /// Gives the copy of an argument `BY CONTENT` the tags of what it was made from.
    pub(crate) fn note_copy(&mut self, copy: crate::memory::Region) {
        let source = self.trace().live.touched.pop().filter(|touch| touch.size == copy.end - copy.start);
        match source {
            Some(source) => self.trace().copy(source.start, copy.start, source.size),
            None => self.trace().fill(copy.start..copy.end, FIRST_VALUE),
        }
        self.trace().live.touched.clear();
    }

    /// Gives the next op.
    pub(super) fn directed_exec(&mut self, exec: &'a Exec, at: usize) -> Step<usize> {
        let mut spots = Vec::new();
        for operand in &exec.operands {
            spots.push(match &operand.value {
                None => Spot::default(),
                Some(Expr::AddressOf(of)) if operand.is_written => self.new_block(of.item)?,
                Some(value) => self.spot(value)?,
            });
        }
        let key = self.module.key;
        for (spot, _) in spots.iter().zip(&exec.operands).filter(|(spot, operand)| spot.is_whole && operand.is_read) {
            let Some(item) = spot.item else { continue };
            self.trace().cover(spot.range.end);
            self.trace().note_view(FieldId(key, item), spot.range.start, spot.range.len());
        }
        let mut reply = self.ask(at, Question::Exec(exec), &spots)?;
        if let Reply::Link { program, area } = reply {
            reply = match self.machine.find(&program)? {
                Some(callee) => self.within_frame(at, |run| run.machine.link(callee, area)).map(|()| Reply::Done)?,
                None => self.ask(at, Question::Unlinked(exec), &spots)?,
            };
        }
        match reply {
            Reply::GoTo(paragraph) => Ok(self.code.starts[paragraph.index()]),
            Reply::Return => {
                Err(Halt::Return(self.machine.task.as_ref().map_or(self.machine.depth, |task| task.depth)))
            }
            Reply::EndRun => Err(Halt::StopRun),
            _ => Ok(at + 1),
        }
    }

    /// `ALLOCATE` and the records of files give storage that nothing has set.
    pub(crate) fn note_unset(&mut self, region: crate::memory::Region) {
        if let Some(trace) = &mut self.machine.trace {
            trace.fill(region.start..region.end, UNSET);
        }
    }
}
