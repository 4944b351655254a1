//! Reads the `validation.json` of an earlier run.

use std::path::Path;
use std::{fs, io};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use shallflow_model::{Error, ErrorKind, Result};

use super::validation::FORMAT_VERSION;

const FILE_NAME: &str = "validation.json";

#[derive(Deserialize)]
struct Versioned {
    format_version: u32,
}

/// `T` is a [`Validation`](super::validation::Validation), or just those of its fields that are wanted.
/// `run` is an output folder, or the file itself.
pub fn read<T: DeserializeOwned + Send>(run: &Path) -> Result<T> {
    let path = if run.is_file() { run.to_owned() } else { run.join(FILE_NAME) };
    let bytes = fs::read(&path).map_err(|cause| match cause.kind() {
        io::ErrorKind::NotFound if run.is_dir() => {
            Error::at(ErrorKind::Input, run, format_args!("it holds no {FILE_NAME}"))
                .with_hint("give the folder that `shallflow extract` wrote into with --out")
        }
        io::ErrorKind::NotFound => Error::at(ErrorKind::Input, run, "there is no such folder"),
        _ => Error::at(ErrorKind::Stored, &path, cause),
    })?;
    let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes);
    let damaged = |cause: serde_json::Error| {
        Error::at(ErrorKind::Stored, &path, format_args!("it is damaged, or not from shallflow: {cause}"))
            .with_hint("run `shallflow extract` again")
    };
    let (version, content) =
        rayon::join(|| serde_json::from_slice::<Versioned>(bytes), || serde_json::from_slice(bytes));
    match version.map_err(damaged)?.format_version {
        ..=FORMAT_VERSION => content.map_err(damaged),
        found => Err(Error::at(
            ErrorKind::Stored,
            &path,
            format_args!("it has format version {found}, and this shallflow reads up to {FORMAT_VERSION}"),
        )
        .with_hint("use a newer shallflow")),
    }
}
