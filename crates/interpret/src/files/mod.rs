//! Files: their states, their statuses and the declaratives that errors run.
//!
//! A file is read from the world when it is opened. The world gets what is written by `CLOSE` at the latest.

mod keyed;
mod print;
mod records;
mod scripted;
mod sort;
mod stream;

use keyed::Keyed;
pub use records::raises;
use shallflow_exact::{Assign, CloseMode, FileId, OpenMode, Organization, Procedure, ProgramId, Trigger};
use stream::Stream;

use crate::data::Value;
use crate::run::Run;
use crate::stop::Step;
use crate::{Machine, StopKind};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Success = 0,
    DuplicateAlternateKey = 2,
    WrongLength = 4,
    OptionalFileAbsent = 5,
    NotAReel = 7,
    EndOfFile = 10,
    NumberTooLargeForKey = 14,
    KeyOutOfSequence = 21,
    DuplicateKey = 22,
    NoSuchRecord = 23,
    OutsideTheFile = 24,
    BadName = 31,
    NoSuchFile = 35,
    ClosedWithLock = 38,
    ConflictingAttributes = 39,
    AlreadyOpen = 41,
    NotOpen = 42,
    NoRecordRead = 43,
    RecordSizeRefused = 44,
    NoNextRecord = 46,
    NotOpenForReading = 47,
    NotOpenForWriting = 48,
    NotOpenForUpdating = 49,
}

impl Status {
    fn is_success(self) -> bool {
        self < Self::EndOfFile
    }

    /// Its name as words in lower case.
    fn meaning(self) -> String {
        let words = format!("{self:?}")
            .chars()
            .flat_map(|letter| [letter.is_uppercase().then_some(' '), Some(letter)])
            .flatten()
            .collect::<String>();
        words.trim().to_lowercase()
    }
}

/// What a `SELECT` is connected to.
#[derive(Default)]
pub struct Connector {
    open: Option<Open>,
    sorted: Option<sort::Sorter>,
    is_locked: bool,
    /// That of the last `OPEN`, even if it failed. It chooses the declarative.
    mode: Option<OpenMode>,
}

struct Open {
    name: String,
    mode: OpenMode,
    content: Content,
    /// What it counts towards the limit on memory.
    held: usize,
    /// The last statement on it was a `READ` that succeeded.
    has_just_read: bool,
    /// A read in sequence has nowhere to go on from.
    is_lost: bool,
    /// It is lost because it passed the last record.
    is_at_end: bool,
    /// Under `LINAGE`, the page that is being written.
    page: print::Margins,
}

enum Content {
    Stream(Stream),
    Keyed(Keyed),
}

impl Machine<'_> {
    /// Closes a file if it is open.
    pub(crate) fn disconnect(&mut self, connector: usize) -> Step {
        let Some(open) = self.connectors[connector].open.take() else { return Ok(()) };
        self.memory.release(open.held);
        let change = match open.content {
            Content::Stream(stream) => stream.close(),
            Content::Keyed(keyed) => keyed.is_changed.then(|| (keyed.encode(), false)),
        };
        // No limit is checked here, so that a run that has reached one still keeps what it wrote.
        change.map_or(Ok(()), |(bytes, append)| self.write_file(&open.name, &bytes, append))
    }

    fn write_file(&mut self, name: &str, bytes: &[u8], append: bool) -> Step {
        self.steps = self.steps.saturating_add(1000 + bytes.len() as u64 / 128);
        self.world.write_file(name, bytes, append).map_err(|refusal| refusal.of(format!("the file {name}")))
    }
}

impl Run<'_, '_> {
    fn connector_index(&self, file: FileId) -> usize {
        self.machine.instances[self.instance].files[file.index()]
    }

    fn connector(&mut self, file: FileId) -> &mut Connector {
        let index = self.connector_index(file);
        &mut self.machine.connectors[index]
    }

    pub fn open_statement(&mut self, file: FileId, mode: OpenMode) -> Step {
        if let Some(status) = self.machine.world.file_status(&self.unit[file]) {
            return self.take_status(file, status, false);
        }
        let status = self.open(file, mode)?;
        self.report(file, status, false)
    }

    pub fn close_statement(&mut self, file: FileId, mode: CloseMode) -> Step {
        if let Some(status) = self.machine.world.file_status(&self.unit[file]) {
            return self.take_status(file, status, false);
        }
        let status = match (&mut self.connector(file).open, mode) {
            (None, _) => Status::NotOpen,
            (Some(open), CloseMode::Reel) => {
                open.has_just_read = false;
                Status::NotAReel
            }
            (Some(_), _) => {
                self.machine.disconnect(self.connector_index(file))?;
                self.connector(file).is_locked = mode == CloseMode::Lock;
                if mode == CloseMode::NoRewind { Status::NotAReel } else { Status::Success }
            }
        };
        self.report(file, status, false)
    }

    fn assigned_name(&mut self, file: FileId) -> Step<String> {
        Ok(match &self.unit[file].assign {
            Assign::Name(name) => name.trim().to_owned(),
            Assign::Item(item) => self.locate_item(*item).map(|place| self.page.string(self.bytes(place)))?,
        })
    }

    fn open(&mut self, id: FileId, mode: OpenMode) -> Step<Status> {
        let (file, connector) = (&self.unit[id], self.connector(id));
        connector.mode = Some(mode);
        if connector.open.is_some() {
            return Ok(Status::AlreadyOpen);
        } else if connector.is_locked {
            return Ok(Status::ClosedWithLock);
        }
        let name = self.assigned_name(id)?;
        if name.is_empty() {
            return Ok(Status::BadName);
        }
        let mut others = self.machine.connectors.iter().filter_map(|connector| connector.open.as_ref());
        if others.any(|other| other.name == name && (other.mode != OpenMode::Input || mode != OpenMode::Input)) {
            return Err(crate::run::unsupported(&format!(
                "the file {name} is opened twice at once, and not only to read it"
            )));
        }
        let found = if mode == OpenMode::Output { None } else { self.read_file(&name)? };
        let status = match found {
            None if mode != OpenMode::Output && !file.is_optional => return Ok(Status::NoSuchFile),
            None if mode != OpenMode::Output => Status::OptionalFileAbsent,
            _ => Status::Success,
        };
        let is_new = found.is_none() && mode != OpenMode::Input;
        let bytes = found.unwrap_or_default();
        let is_text = self.page.is_ibm() && !self.machine.record_files.contains(&name) && stream::is_text(&bytes);
        let is_printed = self.module.code.iter().any(|code| code.printed.contains(&id));
        let (content, held) = match file.organization {
            Organization::Sequential | Organization::LineSequential => {
                let stream = Stream::new(file, self.page, bytes, is_text, is_printed, mode);
                if is_new && !stream.is_lines() {
                    self.machine.record_files.insert(name.clone());
                }
                let held = stream.held();
                (Content::Stream(stream), held)
            }
            Organization::Indexed | Organization::Relative => {
                let decoded = Keyed::decode(self.unit, file, bytes, is_text, self.machine.memory.room());
                let Some(keyed) =
                    decoded.map_err(|cause| StopKind::File.because(format!("the file {name}: {cause}")))?
                else {
                    return Ok(Status::ConflictingAttributes);
                };
                let held = keyed.held;
                (Content::Keyed(keyed), held)
            }
        };
        self.machine.spend(held / 16)?;
        if is_new {
            let empty = if let Content::Keyed(keyed) = &content { keyed.encode() } else { Vec::new() };
            self.machine.write_file(&name, &empty, false)?;
        }
        self.machine.memory.hold(held)?;
        let page = file.linage.as_ref().map(|linage| self.margins(linage)).transpose()?.unwrap_or_default();
        self.connector(id).open =
            Some(Open { name, mode, content, held, has_just_read: false, is_lost: false, is_at_end: false, page });
        if let Some(linage) = &file.linage {
            self.set_item(linage.counter, 1)?;
        }
        Ok(status)
    }

    fn read_file(&mut self, name: &str) -> Step<Option<Vec<u8>>> {
        let most = self.machine.memory.room() + 1;
        let found =
            self.machine.world.read_file(name, most).map_err(|refusal| refusal.of(format!("the file {name}")))?;
        let size = found.as_ref().map_or(0, Vec::len);
        self.machine.memory.check_room(size)?;
        self.machine.spend(1000 + size / 128)?;
        Ok(found)
    }

    /// Sets the file's status. An error that no phrase handles runs a declarative, or else stops a program that does
    /// not look at statuses.
    fn report(&mut self, id: FileId, status: Status, is_handled: bool) -> Step {
        let file = &self.unit[id];
        self.set_status(id, status as u8)?;
        if status.is_success() || is_handled {
            return Ok(());
        }
        match self.declarative(id) {
            Some((owner, procedure)) => self.run_procedure(owner, procedure),
            None if file.status.is_some() => Ok(()),
            None => Err(self.file_fault(id, status)),
        }
    }

    fn set_status(&mut self, id: FileId, status: u8) -> Step {
        let Some(item) = self.unit[id].status else { return Ok(()) };
        let place = self.locate_item(item)?;
        let digits = self.page.bytes(&[b'0' + status / 10, b'0' + status % 10]);
        self.store(&Value::Field(digits, crate::data::Shape::Group), place)
    }

    fn file_fault(&mut self, id: FileId, status: Status) -> crate::stop::Halt {
        let (name, assigned) = (&self.unit[id].name, self.assigned_name(id).unwrap_or_default());
        StopKind::File.because(format!(
            "{name}, assigned to {assigned}: status {:02} ({})",
            status as u8,
            status.meaning()
        ))
    }

    /// In each program from this one outwards, one for the file comes before one for its mode.
    pub fn declarative(&mut self, file: FileId) -> Option<(ProgramId, Procedure)> {
        let (unit, mode) = (self.unit, self.connector(file).mode);
        std::iter::successors(Some(self.id), |&id| unit[id].parent).find_map(|owner| {
            let visible = || unit[owner].declaratives.iter().filter(|one| one.is_global || owner == self.id);
            let by_name = visible().find(|one| matches!(&one.trigger, Trigger::Files(files) if files.contains(&file)));
            let found =
                by_name.or_else(|| visible().find(|one| Some(&one.trigger) == mode.map(Trigger::Mode).as_ref()));
            found.map(|declarative| (owner, declarative.procedure))
        })
    }
}
