//! The file of decisions: a header, then one JSON entry to a line, sorted by id and time.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use shallflow_artifacts::file;
use shallflow_model::{Error, ErrorKind, Result};
use shallflow_settings::ReportSettings;

use super::{Entry, FormerIds, timestamp};

const FILE_NAME: &str = "review.jsonl";
const FORMAT: &str = "shallflow-review";
const FORMAT_VERSION: u32 = 1;
/// Both sides of a conflict in git are entries to keep, so its markers are passed over.
const CONFLICT_MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    format_version: u32,
}

pub struct Log {
    pub path: PathBuf,
    pub entries: Vec<Entry>,
    pub former: FormerIds,
}

impl Log {
    /// A file that does not exist yet is an empty log.
    pub fn open(out_dir: &Path, settings: &ReportSettings) -> Result<Self> {
        let path = if settings.review_file.is_empty() {
            out_dir.join(FILE_NAME)
        } else {
            PathBuf::from(&settings.review_file)
        };
        Self::read(path, FormerIds::open(out_dir)?)
    }

    /// The log that the settings name, or else an empty one.
    pub fn without_folder(settings: &ReportSettings) -> Result<Self> {
        Self::read(PathBuf::from(&settings.review_file), FormerIds::default())
    }

    fn read(path: PathBuf, former: FormerIds) -> Result<Self> {
        let entries = match fs::read_to_string(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
            text => parse(&path, &text.map_err(|cause| Error::at(ErrorKind::Stored, &path, cause))?)?
                .into_iter()
                .map(|(_, entry)| entry)
                .collect(),
        };
        let mut log = Self { path, entries, former };
        log.sort();
        Ok(log)
    }

    /// Keeps other commands from writing the log until the returned file is dropped.
    pub fn lock(out_dir: &Path) -> Result<File> {
        let path = out_dir.join(".review.lock");
        File::options()
            .create(true)
            .append(true)
            .open(&path)
            .and_then(|file| file.lock().map(|()| file))
            .map_err(|cause| Error::at(ErrorKind::Output, &path, cause))
    }

    pub fn add(&mut self, entries: Vec<Entry>) -> Result<()> {
        self.entries.extend(entries);
        self.sort();
        let mut text = line(&Header { format: FORMAT.to_owned(), format_version: FORMAT_VERSION });
        text.extend(self.entries.iter().map(line));
        file::replace_durably(&self.path, text.as_bytes())?;
        self.ask_git_to_keep_both_sides()
    }

    fn sort(&mut self) {
        self.entries.sort_by_cached_key(|entry| (entry.id.clone(), entry.at.clone(), line(entry)));
        self.entries.dedup();
    }

    fn ask_git_to_keep_both_sides(&self) -> Result<()> {
        let path = self.path.with_file_name(".gitattributes");
        if self.path.ends_with(FILE_NAME) && !path.exists() {
            fs::write(&path, format!("{FILE_NAME} merge=union\n"))
                .map_err(|cause| Error::at(ErrorKind::Output, &path, cause))?;
        }
        Ok(())
    }
}

fn line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("an entry has only text") + "\n"
}

/// The entries of a log, each with its line.
pub fn parse(path: &Path, text: &str) -> Result<Vec<(usize, Entry)>> {
    let mut entries = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.trim_start_matches('\u{FEFF}').trim();
        if line.is_empty() || CONFLICT_MARKERS.iter().any(|marker| line.starts_with(marker)) {
            continue;
        }
        if let Ok(header) = serde_json::from_str::<Header>(line) {
            check(path, &header)?;
            continue;
        }
        let fault = |cause: String| {
            Error::at(ErrorKind::Stored, path, format_args!("line {number} is not a decision: {cause}"))
                .with_hint("mend that line, or restore the file from version control; nothing was changed")
        };
        let mut entry: Entry = serde_json::from_str(line).map_err(|cause| fault(cause.to_string()))?;
        entry.at = timestamp(entry.at.parse().map_err(|_| fault(format!("\"{}\" is not a time", entry.at)))?);
        entries.push((number, entry));
    }
    Ok(entries)
}

fn check(path: &Path, header: &Header) -> Result<()> {
    if header.format != FORMAT {
        return Err(Error::at(ErrorKind::Stored, path, "it is not a file of review decisions"));
    }
    if header.format_version > FORMAT_VERSION {
        let found = header.format_version;
        return Err(Error::at(
            ErrorKind::Stored,
            path,
            format_args!("it has format version {found}, and this shallflow reads up to {FORMAT_VERSION}"),
        )
        .with_hint("use a newer shallflow"));
    }
    Ok(())
}
