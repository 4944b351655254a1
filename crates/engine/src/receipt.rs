//! What the artifacts in a folder were made from, so that a run on unchanged input has nothing to do.

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use shallflow_artifacts::{
    EXAMPLES, METADATA, MODEL_GLOSSARY, Metadata, Output, REQUIREMENTS, SUMMARY, VALIDATION, state_folder,
};
use shallflow_cache::build_id;
use shallflow_dataflows::hash128;
use shallflow_model::{Error, ErrorKind, Result};
use shallflow_render::{markdown, report};
use shallflow_settings::Settings;

const FILE_NAME: &str = "receipt.json";
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    format_version: u32,
    inputs: String,
    artifacts: String,
    metadata: Metadata,
}

impl Receipt {
    /// All that a run depends on. `stamp` stands for the source files.
    pub fn inputs(stamp: u128, settings: &Settings) -> String {
        let named_files =
            [&settings.wording.glossary, &settings.languages.call_graph].map(|path| std::fs::read(path).ok());
        format!("{:032x}", hash128(&(stamp, format!("{settings:?}"), named_files, build_id())))
    }

    pub fn write(output: &Output, out: &Path, inputs: String, metadata: Metadata) -> Result<()> {
        let receipt = Self { format_version: FORMAT_VERSION, inputs, artifacts: artifacts(out), metadata };
        output.replace(&state_folder(out).join(FILE_NAME), |file| Ok(serde_json::to_writer(file, &receipt)?))
    }

    pub fn read(out: &Path) -> Result<Option<Self>> {
        let path = state_folder(out).join(FILE_NAME);
        let bytes = match std::fs::read(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            bytes => bytes.map_err(|cause| Error::at(ErrorKind::Stored, &path, cause))?,
        };
        let damaged = |_| Error::at(ErrorKind::Stored, &path, "it is damaged");
        let receipt: serde_json::Value = serde_json::from_slice(&bytes).map_err(damaged)?;
        if receipt["format_version"].as_u64() > Some(FORMAT_VERSION.into()) {
            return Err(Error::at(ErrorKind::Stored, &path, "a newer version of shallflow wrote it"));
        }
        serde_json::from_value(receipt).map(Some).map_err(damaged)
    }

    /// The metadata of the published run, if it had these inputs and its artifacts have not been touched since.
    pub fn redeem(self, out: &Path, inputs: &str) -> Option<Metadata> {
        (self.inputs == inputs && self.metadata.declined.is_empty() && self.artifacts == artifacts(out))
            .then_some(self.metadata)
    }
}

fn artifacts(out: &Path) -> String {
    let listed = |folder| std::fs::read_dir(out.join(folder)).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> =
        [REQUIREMENTS, EXAMPLES, SUMMARY, VALIDATION, METADATA, MODEL_GLOSSARY].map(|name| out.join(name)).into();
    paths.extend(listed(markdown::FOLDER).chain(report::lasting_files(out)));
    paths.sort();
    let stamps: Vec<_> =
        paths.iter().map(|path| path.metadata().ok().map(|file| (file.len(), file.modified().ok()))).collect();
    format!("{:032x}", hash128(&stamps))
}
