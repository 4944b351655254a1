//! The world of `shallflow run`: the standard streams, the machine's clock, and files in a folder or in memory.

use std::io::{self, BufRead, Read, Write};

use shallflow_exact::Device;

use super::{Answer, Clock, Folder, InMemory, Refusal, World};

const LONGEST_LINE: u64 = 1 << 20;

pub enum FileStore {
    Memory(InMemory),
    Folder(Folder),
}

pub struct Terminal {
    pub files: FileStore,
}

impl Terminal {
    /// With no folder, files are in memory.
    pub fn new(folder: Option<Folder>) -> Self {
        Self { files: folder.map_or_else(|| FileStore::Memory(InMemory::default()), FileStore::Folder) }
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

impl World for Terminal {
    fn display(&mut self, device: Device, text: &[u8]) -> Answer<()> {
        match device {
            Device::Output => io::stdout().write_all(text).and_then(|()| io::stdout().flush())?,
            Device::Error => io::stderr().write_all(text)?,
        }
        Ok(())
    }

    fn accept(&mut self) -> Answer<Option<Vec<u8>>> {
        let mut line = Vec::new();
        match io::stdin().lock().take(LONGEST_LINE).read_until(b'\n', &mut line)? as u64 {
            0 => return Ok(None),
            LONGEST_LINE => return Err(Refusal::Failed(format!("a line has {LONGEST_LINE} bytes or more"))),
            _ => {}
        }
        line.pop_if(|last| *last == b'\n');
        line.pop_if(|last| *last == b'\r');
        Ok(Some(line))
    }

    fn read_file(&mut self, name: &str, most: usize) -> Answer<Option<Vec<u8>>> {
        match &mut self.files {
            FileStore::Memory(memory) => memory.read_file(name, most),
            FileStore::Folder(folder) => Ok(folder.read(name, most)?),
        }
    }

    fn write_file(&mut self, name: &str, bytes: &[u8], append: bool) -> Answer<()> {
        match &mut self.files {
            FileStore::Memory(memory) => memory.write_file(name, bytes, append),
            FileStore::Folder(folder) => Ok(folder.write(name, bytes, append)?),
        }
    }

    fn bytes_held(&self) -> usize {
        match &self.files {
            FileStore::Memory(memory) => memory.bytes_held(),
            FileStore::Folder(_) => 0,
        }
    }

    fn clock(&mut self) -> Answer<Clock> {
        Ok(Clock { time: jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()), offset: 0 })
    }

    /// `run` passes no arguments.
    fn command_line(&mut self) -> Answer<Vec<u8>> {
        Ok(Vec::new())
    }
}
