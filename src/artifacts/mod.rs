//! The files that a run writes.

mod json;
mod lazy_logic;
mod metadata;
mod output;
pub mod stored;
pub mod validation;

pub use json::write_validation;
pub use lazy_logic::LazyLogic;
pub use metadata::{Count, Metadata, Requests, Stages};
pub use output::{Output, state_folder};

use shallflow_model::Result;

use crate::markdown;
use crate::settings::Settings;
use validation::Validation;

pub const REQUIREMENTS: &str = "requirements.md";
pub const VALIDATION: &str = "validation.json";
pub const METADATA: &str = "run-metadata.json";

/// Replaces the three artifacts in one step. The time that this takes is added to `metadata`.
pub fn publish(output: &Output, validation: &Validation, metadata: &mut Metadata, settings: &Settings) -> Result<()> {
    let start = std::time::Instant::now();
    let staging = output.stage()?;
    markdown::write(validation, &settings.report, &|path, bytes| {
        staging.write(path, |file| std::io::Write::write_all(file, &bytes))
    })?;
    staging.write(VALIDATION, |file| write_validation(validation, file))?;
    metadata.stages.add("write", start.elapsed());
    metadata.finish();
    staging.write(METADATA, |file| metadata.write(file))?;
    staging.commit(&[REQUIREMENTS, VALIDATION, METADATA, markdown::FOLDER.trim_end_matches('/')])
}
