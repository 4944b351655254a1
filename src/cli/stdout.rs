//! Data on stdout. A reader that stops early, as `head` does, is no fault.

use std::io::{self, BufWriter, StdoutLock, Write};
use std::process::ExitCode;

use shallflow_model::{Error, ErrorKind, Result};

pub fn to_stdout(write: impl FnOnce(&mut BufWriter<StdoutLock>) -> io::Result<()>) -> Result<ExitCode> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(Error::at(ErrorKind::Output, "stdout", cause)),
        _ => Ok(ExitCode::SUCCESS),
    }
}

pub fn print(bytes: &[u8]) -> Result<ExitCode> {
    to_stdout(|out| out.write_all(bytes))
}
