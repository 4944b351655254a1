//! A folder of source files, and the binary run on it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// The binary, with none of the caller's settings or secrets in its environment.
pub fn shallflow() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_shallflow"));
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command
}

pub fn example_estate() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/estate")
}

pub fn stdout(output: &Output) -> String {
    String::from_utf8_lossy(&output.stdout).into_owned()
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// A temporary folder with `src` for the source and `out` for the artifacts.
pub struct Project {
    pub root: TempDir,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self { root: TempDir::new().unwrap() };
        fs::create_dir(project.source()).unwrap();
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    pub fn source(&self) -> PathBuf {
        self.root.path().join("src")
    }

    pub fn out(&self) -> PathBuf {
        self.root.path().join("out")
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.source().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn try_extract(&self, flags: &[&str]) -> Output {
        shallflow().arg("extract").arg(self.source()).arg("--out").arg(self.out()).args(flags).output().unwrap()
    }

    /// Runs `extract`, which must succeed, and returns `validation.json`.
    pub fn extract(&self, flags: &[&str]) -> Value {
        let output = self.try_extract(flags);
        assert!(output.status.success(), "{}", stderr(&output));
        self.json("validation.json")
    }

    pub fn artifact(&self, name: &str) -> String {
        fs::read_to_string(self.out().join(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.artifact(name)).unwrap()
    }
}

/// The statements of the business leaves, in order.
pub fn business_statements(validation: &Value) -> Vec<String> {
    let leaves = validation["requirements"].as_array().unwrap();
    let business = leaves.iter().filter(|leaf| leaf["class"] == "business");
    business.map(|leaf| leaf["statement"].as_str().unwrap().to_owned()).collect()
}
