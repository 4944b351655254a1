//! All that a program can reach outside its own storage.

mod folder;
mod in_memory;
mod terminal;

pub use folder::Folder;
pub use in_memory::InMemory;
use shallflow_exact::{Device, Exec, File};
pub use terminal::{FileStore, Terminal};

use crate::trace::{Reply, Scene};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Refusal {
    Unanswered,
    /// With its cause.
    Failed(String),
}

pub type Answer<T> = Result<T, Refusal>;

/// A local time, and its minutes ahead of UTC.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Clock {
    pub time: jiff::civil::DateTime,
    pub offset: i16,
}

/// Lines and names are text as the user's machine has it. Files, operands and arguments are bytes as the program
/// has them, which [`crate::Page`] converts. A refusal stops the run.
pub trait World {
    fn display(&mut self, device: Device, text: &[u8]) -> Answer<()>;

    /// The next line of input, without its end, or `None` when there is no more.
    fn accept(&mut self) -> Answer<Option<Vec<u8>>>;

    /// A whole file, or `None` if there is no such file. It need not give more than `most` bytes.
    fn read_file(&mut self, name: &str, most: usize) -> Answer<Option<Vec<u8>>>;

    /// Replaces a file or adds to its end. Either makes a file that is not there.
    fn write_file(&mut self, name: &str, bytes: &[u8], append: bool) -> Answer<()>;

    /// Answers a statement on a file with this status, in the place of the file. A read finds the record area as it is.
    fn file_status(&mut self, _file: &File) -> Option<u8> {
        None
    }

    /// How many bytes of files it keeps in memory. They count towards the limit.
    fn bytes_held(&self) -> usize {
        0
    }

    fn clock(&mut self) -> Answer<Clock> {
        Err(Refusal::Unanswered)
    }

    fn command_line(&mut self) -> Answer<Vec<u8>> {
        Err(Refusal::Unanswered)
    }

    fn environment(&mut self, _name: &str) -> Answer<Vec<u8>> {
        Err(Refusal::Unanswered)
    }

    /// SQL, CICS or DL/I. `values` has the bytes of each operand, and those that are written are stored afterwards.
    fn exec(&mut self, _exec: &Exec, _values: &mut [Vec<u8>]) -> Answer<()> {
        Err(Refusal::Unanswered)
    }

    /// In a traced run, answers for files, commands, missing programs and input, in the place of the other methods.
    fn direct(&mut self, _scene: &mut Scene) -> Answer<Reply> {
        Err(Refusal::Unanswered)
    }

    /// A program that the estate lacks, such as `MQGET` or `CBLTDLI`. It may change the arguments, and gives the
    /// return code. If it is unanswered, a `CALL` with `ON EXCEPTION` takes that phrase.
    fn call(&mut self, _program: &str, _arguments: &mut [Vec<u8>]) -> Answer<i64> {
        Err(Refusal::Unanswered)
    }
}
