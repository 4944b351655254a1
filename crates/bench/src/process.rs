//! Times `shallflow extract` in a process of its own, as a user runs it.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use serde::Serialize;
use shallflow_artifacts::usage::Usage;
use shallflow_artifacts::{METADATA, Metadata};
use shallflow_model::{Error, ErrorKind, Result};

/// What follows the three artifacts: the report's pages, the state for the next run, and the exit.
const LAST_STAGE: &str = "report";

#[derive(Debug, Serialize)]
pub struct Run {
    pub seconds: f64,
    pub cpu_seconds: Option<f64>,
    pub peak_memory_bytes: Option<u64>,
    pub stages: Vec<Stage>,
}

#[derive(Debug, Serialize)]
pub struct Stage {
    pub name: String,
    pub seconds: f64,
    /// The most that the process had held when it last left this stage.
    pub peak_memory_bytes: Option<u64>,
}

impl Run {
    /// A child inherits the peak of the process that starts it, so after a warm engine its own cannot be told.
    pub fn without_memory(mut self) -> Self {
        self.stages.iter_mut().for_each(|stage| stage.peak_memory_bytes = None);
        Self { peak_memory_bytes: None, ..self }
    }
}

pub fn extract(source: &Path, out: &Path, config: &Path) -> Result<(Run, Metadata)> {
    let unstarted =
        |cause| Error::new(ErrorKind::System, format!("cannot start the run that is to be measured: {cause}"));
    let mut command = Command::new(std::env::current_exe().map_err(unstarted)?);
    command.arg("extract").arg("--out").arg(out).arg("--config").arg(config).arg("--").arg(source);
    // The file holds every setting, and the environment would override it.
    let is_setting = |name: &str| name.starts_with("SHALLFLOW_") || name.starts_with("OAI_");
    command.env_clear().envs(std::env::vars_os().filter(|(name, _)| !name.to_str().is_some_and(is_setting)));
    let (before, start) = (Usage::of_children(), Instant::now());
    let output = command.output().map_err(unstarted)?;
    let (seconds, after) = (start.elapsed().as_secs_f64(), Usage::of_children());
    if !matches!(output.status.code(), Some(0 | 1)) {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Error::new(
            ErrorKind::Input,
            match said.trim().strip_prefix("error: ") {
                Some(message) => message.to_owned(),
                None => format!("the measured run ended with {}. {}", output.status, said.trim()),
            },
        ));
    }
    let metadata = read_metadata(&out.join(METADATA))?;
    let peak_memory_bytes = after.map(|usage| usage.peak_memory_bytes);
    let stage = |(name, seconds): (&str, f64)| Stage {
        name: name.to_owned(),
        seconds,
        peak_memory_bytes: metadata.stages.peak_memory_bytes(name),
    };
    let mut stages: Vec<Stage> = metadata.stages.iter().map(stage).collect();
    let rest = seconds - stages.iter().map(|stage| stage.seconds).sum::<f64>();
    stages.push(Stage { name: LAST_STAGE.to_owned(), seconds: rest.max(0.0), peak_memory_bytes });
    let cpu_seconds = before.zip(after).map(|(before, after)| after.cpu_seconds - before.cpu_seconds);
    Ok((Run { seconds, cpu_seconds, peak_memory_bytes, stages }, metadata))
}

fn read_metadata(path: &Path) -> Result<Metadata> {
    let bytes = fs::read(path).map_err(|cause| Error::at(ErrorKind::Stored, path, cause))?;
    serde_json::from_slice(&bytes).map_err(|cause| Error::at(ErrorKind::Stored, path, cause))
}
