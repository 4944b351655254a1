//! The benchmark harness, and the estates that it generates.
//!
//! Invariant: the same seed gives the same estate and the same edits, and a folder that is measured is never changed.

mod edits;
pub mod generator;
mod planted;
mod process;
mod table;
mod warm;

use std::fs;
use std::path::PathBuf;

use serde::Serialize;
use shallflow_artifacts::VALIDATION;
use shallflow_model::{Error, ErrorKind, Result};
use shallflow_settings::Settings;

use generator::Recipe;

const FORMAT_VERSION: u32 = 1;

pub enum Subject {
    Generated(Recipe),
    /// It is only read.
    Folder(PathBuf),
}

#[derive(Debug, Serialize)]
pub struct Measurements {
    format_version: u32,
    lines: usize,
    files: usize,
    requirements: usize,
    units: usize,
    workers: usize,
    pub planted_rules: Option<planted::Findings>,
    fresh: process::Run,
    /// A new process, on the same estate and the artifacts of the fresh run.
    unchanged_seconds: f64,
    /// The same, after one paragraph has changed. Only a generated estate is edited on disk.
    edited: Option<process::Run>,
    #[serde(flatten)]
    warm: Option<warm::Warm>,
}

/// Makes `edits` of each kind, and writes only into a temporary folder. `announce` is told of each step.
pub fn measure(
    subject: Subject,
    edits: usize,
    seed: u64,
    settings: &Settings,
    announce: impl Fn(&str),
) -> Result<Measurements> {
    let scratch = tempfile::Builder::new().prefix("shallflow-bench-").tempdir();
    let scratch = scratch.map_err(|cause| {
        Error::at(ErrorKind::Output, std::env::temp_dir(), cause).with_hint("TMPDIR names another folder")
    })?;
    let [generated, out, warm_out, config] =
        ["estate", "out", "warm", "settings.toml"].map(|name| scratch.path().join(name));
    let text = toml::to_string(settings).map_err(|cause| Error::at(ErrorKind::Output, &config, cause))?;
    fs::write(&config, text).map_err(|cause| Error::at(ErrorKind::Output, &config, cause))?;
    let (source, rules) = match subject {
        Subject::Folder(folder) => (folder, None),
        Subject::Generated(recipe) => {
            announce("Generating the estate");
            let estate = generator::generate(recipe, &generated)?;
            (generated, Some(estate.planted))
        }
    };
    announce("Timing a fresh run");
    let (fresh, metadata) = process::extract(&source, &out, &config)?;
    let (unchanged, _) = process::extract(&source, &out, &config)?;
    let planted_rules = rules.map(|rules| planted::find(&rules, &out.join(VALIDATION))).transpose()?;
    let warm = (edits > 0).then(|| {
        announce("Timing edits");
        warm::measure(&source, &warm_out, settings, edits, seed)
    });
    let (warm, edit) = warm.transpose()?.unzip();
    let edited = edit.flatten().filter(|_| planted_rules.is_some()).map(|edit| {
        announce("Timing a new process after an edit");
        let path = source.join(&*edit.path);
        fs::write(&path, edit.after).map_err(|cause| Error::at(ErrorKind::Output, &path, cause))?;
        process::extract(&source, &out, &config).map(|(run, _)| run.without_memory())
    });
    Ok(Measurements {
        format_version: FORMAT_VERSION,
        lines: metadata.counts.lines,
        files: metadata.counts.files,
        requirements: metadata.dedup_stats.leaves,
        units: metadata.uoa_count_total,
        workers: settings.worker_threads(),
        planted_rules,
        fresh,
        unchanged_seconds: unchanged.seconds,
        edited: edited.transpose()?,
        warm,
    })
}
