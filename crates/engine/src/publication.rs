//! Writes a run into its folder, and replaces nothing there that is the user's.

use std::path::Path;

use shallflow_artifacts::guard::Guard;
use shallflow_artifacts::validation::Validation;
use shallflow_artifacts::{self as artifacts, Metadata, Output, Reuse, state_folder};
use shallflow_lineage::Atlas;
use shallflow_model::{Result, Snapshot};
use shallflow_render::{markdown, report};
use shallflow_review::FormerIds;
use shallflow_review::diff::Diff;
use shallflow_settings::ReportSettings;

/// Fails, and creates nothing, if a file of the user's is in the way of a run.
pub fn check_folder(out: &Path, settings: &ReportSettings, overwrite: bool) -> Result<()> {
    // Halfway through another run's switch, the document and its recorded hash could be of different runs.
    let _lock = state_folder(out).is_dir().then(|| Output::lock(out)).transpose()?;
    let mut guard = Guard::new(overwrite);
    artifacts::claim(&mut guard, out);
    report::claim(&mut guard, out, settings);
    guard.finish()
}

/// Replaces the artifacts, the report and the list of changes in one step, unless something is in their way.
/// The inner error says that the others were published without the report.
pub fn publish(
    output: &Output,
    (validation, reuse): (&Validation, &Reuse),
    metadata: &mut Metadata,
    estate: (&Snapshot, &Atlas),
    changes: Option<&Diff>,
    settings: &ReportSettings,
    overwrite: bool,
) -> Result<Result<()>> {
    let mut guard = Guard::new(overwrite);
    report::claim(&mut guard, output.root(), settings);
    // Before the earlier run is replaced, so that a kill in between loses nothing.
    if let Some(released) = artifacts::stored::with_former_ids(output.root()) {
        FormerIds::record(output.root(), &released, &validation.requirements.to_vec())?;
    }
    let mut draft = report::Draft::default();
    let companions =
        |metadata: &mut Metadata| draft.write(output.root(), (validation, reuse), metadata, estate, changes, settings);
    artifacts::publish(
        output,
        guard,
        validation,
        reuse,
        metadata,
        |sink| markdown::write(validation, settings, reuse, sink),
        companions,
    )?;
    Ok(draft.finish())
}

/// The files that a first run would publish, by their paths. Nothing is written to disk, so a kill leaves nothing there.
pub fn files(
    validation: &Validation,
    metadata: &mut Metadata,
    estate: (&Snapshot, &Atlas),
    settings: &ReportSettings,
) -> Result<Vec<(String, Vec<u8>)>> {
    let documents = || markdown::render(validation, settings);
    artifacts::in_memory(validation, metadata, documents, |metadata| {
        report::render(validation, metadata, estate, settings)
    })
}
