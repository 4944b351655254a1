//! The form of `examples.json`. It holds no time and no absolute path.

use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use shallflow_model::{Dialect, Error, ErrorKind, Result, Text};

use super::guard::{Guard, after_version};
use super::validation::Validation;
use super::{EXAMPLES, Output};

pub const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Examples {
    pub format_version: u32,
    pub dialect: Dialect,
    /// By path.
    pub programs: Vec<ProgramExamples>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ProgramExamples {
    pub program: Text,
    pub file_path: Text,
    /// The files that its runs rest on: its own, its copybooks, and those of the programs that it called.
    pub sources: Vec<SourceDigest>,
    pub branches: Branches,
    pub unreached: Vec<Unreached>,
    /// What kept runs from their end, if that is not the program's own doing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<String>,
    pub examples: Vec<Example>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SourceDigest {
    pub file_path: Text,
    pub digest: String,
}

impl SourceDigest {
    pub fn of(file_path: Text, text: &str) -> Self {
        Self { file_path, digest: format!("{:016x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes())) }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branches {
    pub total: usize,
    pub covered: usize,
    /// Those that are proved never to be taken.
    pub infeasible: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Unreached {
    pub file_path: Text,
    pub line: u32,
    /// Which way, as in "IF, when it does not hold".
    pub branch: String,
    pub status: Reach,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    Infeasible,
    NotFound,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub id: Text,
    pub requirements: Vec<Text>,
    pub given: Values,
    pub then: Values,
    pub answers: Vec<Answer>,
    pub arguments: Vec<Argument>,
    pub prints: Vec<String>,
    pub ending: Ending,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<Remark>,
    /// The names in `given` whose values the search chose to get here. The others only have a usual value.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chosen: Vec<String>,
    /// The inputs that do not matter here, though they do in other examples of the program.
    #[serde(default, skip_serializing_if = "Values::is_empty")]
    pub others: Values,
    /// The calculations that it shows, each as it was first done.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub formulas: Vec<Formula>,
}

/// Readable values by name, in the order in which they were met. It is stored as an object.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Values(pub Vec<(String, String)>);

impl Values {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }
}

impl Serialize for Values {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl<'de> Deserialize<'de> for Values {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        struct InOrder;
        impl<'de> serde::de::Visitor<'de> for InOrder {
            type Value = Values;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("an object of strings")
            }

            fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> std::result::Result<Values, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<std::result::Result<_, _>>().map(Values)
            }
        }
        deserializer.deserialize_map(InOrder)
    }
}

/// One thing that the program asked of the world around it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// `file`, `cics`, `sql`, `dli`, `idms`, `adabas`, `call`, `input`, `storage` or `clock`.
    pub system: Text,
    pub command: Text,
    /// The file, table, screen, queue or program.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub resource: Text,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub status: String,
    /// The status is not the one of success.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub failed: bool,
    /// The names in `then` of what went with the question, and those in `given` of what came back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sent: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub received: Vec<String>,
    /// In hex: the record that was read or written, or each argument of a call afterwards.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bytes: Vec<String>,
}

impl Answer {
    /// "READ ACCOUNTS".
    pub fn question(&self) -> String {
        format!("{} {}", self.command, self.resource).trim_end().to_owned()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    pub name: Text,
    pub before: String,
    pub after: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    #[default]
    Normal,
    /// The program or CICS ends it abnormally.
    Abend,
    /// Bad data, a subscript out of range or the like. A remark says which.
    Fault,
}

impl Ending {
    pub fn words(self) -> &'static str {
        match self {
            Self::Normal => "normal",
            Self::Abend => "abend",
            Self::Fault => "fault",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub kind: RemarkKind,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RemarkKind {
    Dialect,
    UnsetStorage,
    ControlBlocks,
    Fault,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Formula {
    pub requirement: Text,
    pub operands: Values,
    pub results: Values,
}

impl Examples {
    /// `None` if the folder has none.
    pub fn read(out: &Path) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: u32,
        }
        let path = out.join(EXAMPLES);
        let bytes = match std::fs::read(&path) {
            Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            bytes => bytes.map_err(|cause| Error::at(ErrorKind::Stored, &path, cause))?,
        };
        let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes);
        let examples = serde_json::from_slice::<Self>(bytes);
        let version = match &examples {
            Ok(examples) => examples.format_version,
            Err(_) => serde_json::from_slice::<Versioned>(bytes).map_or(0, |found| found.format_version),
        };
        if version > FORMAT_VERSION {
            let cause = format!("it has format version {version}, and this shallflow reads up to {FORMAT_VERSION}");
            return Err(Error::at(ErrorKind::Stored, &path, cause).with_hint("use a newer shallflow"));
        }
        examples.map(Some).map_err(|cause| {
            Error::at(ErrorKind::Stored, &path, format_args!("it is damaged, or not from shallflow: {cause}"))
                .with_hint("run `shallflow examples` again")
        })
    }

    /// Changes when the file is written.
    pub fn stamp(out: &Path) -> Option<(u64, std::time::SystemTime)> {
        out.join(EXAMPLES).metadata().ok().and_then(|file| Some((file.len(), file.modified().ok()?)))
    }

    /// Fails if a file of the user's has the name.
    pub fn check_place(out: &Path, overwrite: bool) -> Result<()> {
        let mut guard = Guard::new(overwrite);
        guard.claim(&out.join(EXAMPLES), |head| {
            after_version(head).is_some_and(|rest| rest.starts_with("\"dialect\":"))
        });
        guard.finish()
    }

    /// With one example to a line.
    pub fn write(&self, output: &Output) -> Result<()> {
        output.replace(&output.root().join(EXAMPLES), |file| {
            let dialect = serde_json::to_string(&self.dialect)?;
            write!(file, "{{\"format_version\":{},\"dialect\":{dialect},\"programs\":[", self.format_version)?;
            for (index, program) in self.programs.iter().enumerate() {
                let head = serde_json::to_string(&ProgramExamples { examples: Vec::new(), ..program.clone() })?;
                write!(file, "{}\n{}", if index == 0 { "" } else { "," }, head.trim_end_matches("]}"))?;
                for (index, example) in program.examples.iter().enumerate() {
                    file.write_all(if index == 0 { b"\n" } else { b",\n" })?;
                    serde_json::to_writer(&mut *file, example)?;
                }
                file.write_all(b"]}")?;
            }
            file.write_all(b"\n]}\n")
        })
    }

    /// The examples that show a requirement.
    pub fn showing<'a>(&'a self, requirement: &'a str) -> impl Iterator<Item = &'a Example> {
        let examples = self.programs.iter().flat_map(|program| &program.examples);
        examples.filter(move |example| example.requirements.iter().any(|id| &**id == requirement))
    }
}

impl Validation {
    pub fn take_examples(&mut self, examples: Option<Examples>) {
        self.examples = examples.map(|examples| examples.programs).unwrap_or_default();
        self.examples.retain(|program| !program.sources.iter().any(|source| self.outdated_examples.contains(source)));
    }
}
