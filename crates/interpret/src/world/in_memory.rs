//! A world that touches nothing.

use std::collections::{BTreeMap, VecDeque};

use shallflow_exact::Device;

use super::{Answer, Clock, Refusal, World};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct InMemory {
    /// By `ASSIGN` name, with the bytes that they would have in a folder.
    pub files: BTreeMap<String, Vec<u8>>,
    pub input: VecDeque<Vec<u8>>,
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
    pub clock: Option<Clock>,
}

impl World for InMemory {
    fn display(&mut self, device: Device, text: &[u8]) -> Answer<()> {
        match device {
            Device::Output => self.output.extend_from_slice(text),
            Device::Error => self.errors.extend_from_slice(text),
        }
        Ok(())
    }

    fn accept(&mut self) -> Answer<Option<Vec<u8>>> {
        Ok(self.input.pop_front())
    }

    fn read_file(&mut self, name: &str, most: usize) -> Answer<Option<Vec<u8>>> {
        Ok(self.files.get(name).map(|bytes| bytes[..bytes.len().min(most)].to_vec()))
    }

    fn write_file(&mut self, name: &str, bytes: &[u8], append: bool) -> Answer<()> {
        let file = self.files.entry(name.to_owned()).or_default();
        if !append {
            *file = Vec::new();
        }
        file.extend_from_slice(bytes);
        Ok(())
    }

    fn bytes_held(&self) -> usize {
        self.files.values().map(Vec::len).sum()
    }

    fn clock(&mut self) -> Answer<Clock> {
        self.clock.ok_or(Refusal::Unanswered)
    }
}
