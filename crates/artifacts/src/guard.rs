//! Only what shallflow can tell that it wrote is replaced or deleted.
//!
//! A file is told by what it holds, so it stays ours through a copy, a checkout and a change of line ends.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use shallflow_model::{Error, ErrorKind, Result};

const HEAD_BYTES: u64 = 1 << 16;
const OBSTACLES_SHOWN: usize = 10;

/// Why a file must stay.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    Foreign,
    Edited,
    /// Not even `--overwrite` deletes one.
    Folder,
}

/// Collects what is in the way of a command, so that one refusal names it all.
pub struct Guard {
    overwrite: bool,
    obstacles: Vec<(PathBuf, Obstacle)>,
}

impl Guard {
    pub fn new(overwrite: bool) -> Self {
        Self { overwrite, obstacles: Vec::new() }
    }

    /// `path` is to be replaced or deleted. `is_ours` is given its [`head`].
    pub fn claim(&mut self, path: &Path, is_ours: impl FnOnce(&str) -> bool) {
        self.claim_with(path, || (!holds(path, is_ours)).then_some(Obstacle::Foreign));
    }

    /// The same, where `examine` reads the file itself. An empty file has nothing to lose, and is not examined.
    pub fn claim_with(&mut self, path: &Path, examine: impl FnOnce() -> Option<Obstacle>) {
        let obstacle = match path.metadata() {
            Ok(found) if found.is_dir() => Some(Obstacle::Folder),
            Ok(found) if !found.is_file() => Some(Obstacle::Foreign),
            Ok(found) if found.len() > 0 && !self.overwrite => examine(),
            _ => None,
        };
        obstacle.into_iter().for_each(|obstacle| self.add(path, obstacle));
    }

    pub fn add(&mut self, path: &Path, obstacle: Obstacle) {
        if !self.overwrite || obstacle == Obstacle::Folder {
            self.obstacles.push((path.to_owned(), obstacle));
        }
    }

    /// Fails if anything is in the way.
    pub fn finish(self) -> Result<()> {
        if self.obstacles.is_empty() {
            return Ok(());
        }
        let describe = |(path, obstacle): &(PathBuf, Obstacle)| {
            let cause = match obstacle {
                Obstacle::Foreign => "shallflow did not write it",
                Obstacle::Edited => "it was edited after shallflow wrote it",
                Obstacle::Folder => "it is a folder",
            };
            format!("{}: it is in the way, and {cause}", path.display())
        };
        let mut lines: Vec<String> = self.obstacles.iter().take(OBSTACLES_SHOWN).map(describe).collect();
        if self.obstacles.len() > OBSTACLES_SHOWN {
            lines.push(format!("and {} more", self.obstacles.len() - OBSTACLES_SHOWN));
        }
        let hint = if self.obstacles.iter().all(|(_, obstacle)| *obstacle == Obstacle::Folder) {
            "move it away, or write somewhere else"
        } else {
            "nothing was changed; move it away, write somewhere else, or let shallflow write there with --overwrite"
        };
        Err(Error::new(ErrorKind::Output, lines.join("\n       ")).with_hint(hint))
    }
}

/// Whether there is a file whose [`head`] passes the test.
pub fn holds(path: &Path, test: impl FnOnce(&str) -> bool) -> bool {
    path.is_file() && head(path).is_ok_and(|text| test(&text))
}

/// The start of a file, as [`text`].
fn head(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(HEAD_BYTES).read_to_end(&mut bytes)?;
    Ok(text(&bytes))
}

/// Without the byte order mark and the carriage returns that git or an editor may have added.
pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches('\u{FEFF}').replace('\r', "")
}

/// What follows `{"format_version":N,` in JSON of any indentation, without white space.
pub fn after_version(head: &str) -> Option<String> {
    let json: String = head.split_whitespace().take(256).collect();
    let rest = json.strip_prefix("{\"format_version\":")?.trim_start_matches(|letter: char| letter.is_ascii_digit());
    rest.strip_prefix(',').map(str::to_owned)
}
