//! The two promises of `docs/compatibility.md`, against what each release in `releases/` recorded.
//!
//! A test asks that all that was released is still there, never that nothing was added or reworded.

mod api;
mod commands;
mod settings;
mod shape;
mod stored;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{shallflow, stderr, stdout};

/// A scratch copy of one release's folder.
struct Release {
    recorded: PathBuf,
    scratch: TempDir,
}

fn releases() -> Vec<Release> {
    let all = entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/product/compatibility/releases"));
    let releases: Vec<_> = all.into_iter().filter(|path| path.is_dir()).map(Release::new).collect();
    assert!(!releases.is_empty());
    releases
}

impl Release {
    fn new(recorded: PathBuf) -> Self {
        let scratch = TempDir::new().unwrap();
        copy(&recorded, scratch.path());
        Self { recorded, scratch }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        read_json(&self.path(name))
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = shallflow();
        command.current_dir(&self.scratch).args(arguments.split_whitespace());
        command
    }

    #[track_caller]
    fn run(&self, arguments: &str) -> String {
        without_warning(&mut self.command(arguments))
    }
}

/// What a command prints, which must succeed and have nothing to warn of.
#[track_caller]
fn without_warning(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success() && !stderr(&output).contains("warning"), "{command:?}\n{}", stderr(&output));
    stdout(&output)
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for path in entries(from) {
        let target = to.join(path.file_name().unwrap());
        if path.is_dir() {
            copy(&path, &target);
        } else {
            fs::copy(&path, target).unwrap();
        }
    }
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap_or_else(|cause| panic!("{}: {cause}", path.display()))
}
