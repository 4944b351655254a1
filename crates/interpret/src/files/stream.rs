//! Sequential files: fixed and variable records, lines, and printed pages.

use std::ops::Range;

use shallflow_exact::{File, OpenMode, Organization};

use super::Status;
use crate::data::Page;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Framing {
    Fixed,
    /// Four bytes before each record: its length in two, high byte first, and two zeros. IBM's counts these four.
    Variable,
    Lines,
}

pub struct Stream {
    page: Page,
    framing: Framing,
    longest: usize,
    /// Its bytes are the user's text, and not in the program's code page.
    is_text: bool,
    /// A line longer than the record goes on in the next record.
    splits_lines: bool,
    is_printed: bool,
    mode: OpenMode,
    /// All of a file that is read; of one that is written, what the world does not have yet.
    bytes: Vec<u8>,
    next: usize,
    last_read: Range<usize>,
    is_changed: bool,
    has_written: bool,
    is_in_line: bool,
}

/// How the paper moves for a `WRITE`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Feed {
    pub is_before: bool,
    /// `None` for a new page.
    pub lines: Option<usize>,
}

/// Whether bytes are plainly text and not EBCDIC, in which a line's end, a space and the digits of ASCII are controls.
pub fn is_text(bytes: &[u8]) -> bool {
    let is_plain = |text: &str| text.chars().all(|one| !one.is_control() || one.is_ascii_whitespace());
    bytes.iter().any(|byte| matches!(byte, b'\n' | b' ' | b'0'..=b'9')) && str::from_utf8(bytes).is_ok_and(is_plain)
}

impl Stream {
    pub fn new(file: &File, page: Page, mut bytes: Vec<u8>, is_text: bool, is_printed: bool, mode: OpenMode) -> Self {
        let is_line_sequential = file.organization == Organization::LineSequential;
        let is_printed = page.is_ibm() && (is_printed || file.linage.is_some());
        let framing = match file {
            _ if is_line_sequential || is_printed || file.linage.is_some() || is_text && bytes.contains(&b'\n') => {
                Framing::Lines
            }
            _ if file.shortest == file.longest || is_text => Framing::Fixed,
            _ => Framing::Variable,
        };
        if mode == OpenMode::Extend {
            let lacks_end =
                page.is_ibm() && framing == Framing::Lines && bytes.last().is_some_and(|last| *last != b'\n');
            bytes = Vec::from_iter(lacks_end.then_some(b'\n'));
        }
        Self {
            page,
            framing,
            longest: (file.longest as usize).max(1),
            is_text: page.is_ibm() && (is_text || framing == Framing::Lines),
            splits_lines: page.is_ibm() && is_line_sequential,
            is_printed,
            mode,
            bytes,
            next: 0,
            last_read: 0..0,
            is_changed: false,
            has_written: false,
            is_in_line: false,
        }
    }

    pub fn is_lines(&self) -> bool {
        self.framing == Framing::Lines
    }

    pub fn held(&self) -> usize {
        self.bytes.len()
    }

    /// The next record, with its status. The error says how the file is damaged.
    pub fn read(&mut self) -> Result<Option<(Vec<u8>, Status)>, String> {
        let (start, rest) = (self.next, &self.bytes[self.next..]);
        if rest.is_empty() {
            return Ok(None);
        }
        let (record, taken) = match self.framing {
            Framing::Fixed => (0..rest.len().min(self.longest), rest.len().min(self.longest)),
            Framing::Variable => {
                let stated = rest.first_chunk().map(|&[high, low, _, _]| usize::from(u16::from_be_bytes([high, low])));
                let end = stated.map(|length| if self.page.is_ibm() { length } else { length + 4 });
                let end = end.filter(|end| (4..=rest.len()).contains(end));
                let end = end.ok_or_else(|| format!("the record at byte {start} does not start with its length"))?;
                (4..end, end)
            }
            Framing::Lines => match memchr::memchr(b'\n', rest).unwrap_or(rest.len()) {
                end if self.splits_lines
                    && end > self.longest + usize::from(rest[..end].ends_with(b"\r"))
                    && rest[..=self.longest].is_ascii() =>
                {
                    (0..self.longest, self.longest)
                }
                end => (0..end - usize::from(self.is_text && rest[..end].ends_with(b"\r")), rest.len().min(end + 1)),
            },
        };
        self.last_read = start + record.start..start + record.end;
        self.next += taken;
        let mut record = self.bytes[self.last_read.clone()].to_vec();
        if self.is_text {
            record = self.page.encode(&record).map_err(|one| format!("the code page has no byte for {one:?}"))?;
        }
        let is_wrong = match self.framing {
            Framing::Lines if !self.page.is_ibm() => false,
            Framing::Fixed => record.len() != self.longest,
            _ => record.len() > self.longest,
        };
        record.truncate(self.longest);
        Ok(Some((record, if is_wrong { Status::WrongLength } else { Status::Success })))
    }

    fn stored_form(&self, record: &[u8]) -> Vec<u8> {
        let record = if self.is_lines() { self.page.trim_end(record) } else { record };
        if self.is_text { self.page.decode(record) } else { record.to_vec() }
    }

    pub fn rewrite(&mut self, record: &[u8]) -> Status {
        let mut stored = self.stored_form(record);
        if self.is_lines() && stored.len() < self.last_read.len() {
            stored.resize(self.last_read.len(), b' ');
        }
        if stored.len() != self.last_read.len() && !(self.is_lines() && self.is_text) {
            return Status::RecordSizeRefused;
        }
        self.next += stored.len() - self.last_read.len();
        self.bytes.splice(self.last_read.clone(), stored);
        self.is_changed = true;
        Status::Success
    }

    pub fn write(&mut self, record: &[u8], feed: Option<Feed>) -> Status {
        let stated = u16::try_from(record.len() + if self.page.is_ibm() { 4 } else { 0 });
        let feed = feed.or(self.is_lines().then_some(Feed { is_before: !self.is_printed, lines: Some(1) }));
        if stated.is_err() && self.framing == Framing::Variable {
            return Status::RecordSizeRefused;
        }
        match feed {
            // A printer starts above its first line.
            Some(Feed { is_before: false, lines: Some(lines @ 1..) }) if self.is_printed && !self.has_written => {
                self.advance(Some(lines - 1))
            }
            Some(Feed { is_before: false, lines }) => self.feed(lines),
            _ => {}
        }
        if let (Framing::Variable, Ok(stated)) = (self.framing, stated) {
            self.bytes.extend(stated.to_be_bytes().into_iter().chain([0, 0]));
        }
        if self.is_printed && self.is_in_line {
            self.bytes.push(b'\r');
        }
        self.bytes.extend(self.stored_form(record));
        self.has_written = true;
        match feed {
            Some(Feed { is_before: true, lines }) => {
                self.is_in_line = self.is_printed;
                self.feed(lines);
            }
            Some(_) => self.is_in_line = true,
            None => {}
        }
        Status::Success
    }

    /// GnuCOBOL returns the carriage for a move of no lines.
    fn feed(&mut self, lines: Option<usize>) {
        self.bytes.extend((lines == Some(0) && !self.page.is_ibm()).then_some(b'\r'));
        self.advance(lines);
    }

    pub fn has_written(&self) -> bool {
        self.has_written
    }

    /// So many lines, or to a new page.
    pub fn advance(&mut self, lines: Option<usize>) {
        match lines {
            Some(0) => return,
            Some(lines) => self.bytes.resize(self.bytes.len() + lines, b'\n'),
            None if self.is_printed && self.is_in_line => self.bytes.extend(b"\n\x0c"),
            None => self.bytes.push(b'\x0c'),
        }
        self.is_in_line = false;
    }

    /// What has been written, once there is enough of it to pass on.
    pub fn take_full_buffer(&mut self) -> Option<Vec<u8>> {
        (self.bytes.len() >= 1 << 16).then(|| std::mem::take(&mut self.bytes))
    }

    /// The bytes that the world lacks, and whether they are added to its file or replace it.
    pub fn close(mut self) -> Option<(Vec<u8>, bool)> {
        if matches!(self.mode, OpenMode::Input | OpenMode::InputOutput) {
            return self.is_changed.then_some((self.bytes, false));
        }
        self.bytes.extend(self.is_in_line.then_some(b'\n'));
        self.has_written.then_some((self.bytes, true))
    }
}
