//! Writes one file so that a reader sees the old bytes or the new ones, never a part.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use shallflow_model::{Error, ErrorKind, Result};

/// Ends the name of a file that is still being written.
pub const PARTIAL: &str = ".partial";

pub type Writer = BufWriter<File>;

pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_through(&beside(path), path, |file| file.write_all(bytes))
}

/// The same, for what no run can make again.
pub fn replace_durably(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_through(&beside(path), path, |file| {
        file.write_all(bytes)?;
        file.flush()?;
        file.get_ref().sync_all()
    })
}

/// A file that is not there is no fault.
pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::at(ErrorKind::Output, path, cause)),
        _ => Ok(()),
    }
}

pub(super) fn replace_through(
    partial: &Path,
    path: &Path,
    write: impl FnOnce(&mut Writer) -> io::Result<()>,
) -> Result<()> {
    let outcome = create(partial, write).map(drop).and_then(|()| fs::rename(partial, path));
    outcome.inspect_err(|_| _ = fs::remove_file(partial)).map_err(|cause| unwritable(path, &cause))
}

pub(super) fn create(path: &Path, write: impl FnOnce(&mut Writer) -> io::Result<()>) -> io::Result<File> {
    let mut writer = BufWriter::with_capacity(1 << 16, File::create(path)?);
    write(&mut writer)?;
    writer.into_inner().map_err(io::IntoInnerError::into_error)
}

pub(super) fn unwritable(path: &Path, cause: &io::Error) -> Error {
    let error = Error::at(ErrorKind::Output, path, format_args!("cannot be written: {cause}"));
    match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
            error.with_hint("free some space and run it again")
        }
        _ => error,
    }
}

fn beside(path: &Path) -> PathBuf {
    let mut partial = path.as_os_str().to_owned();
    partial.push(format!(".{}{PARTIAL}", std::process::id()));
    partial.into()
}
