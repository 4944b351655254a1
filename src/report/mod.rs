//! The report that opens in a browser, and the outline that it shares with `requirements.md`.
//!
//! A page opened from disk cannot fetch, so its data comes as scripts that it loads when a view needs them.

mod assets;
pub mod files;
mod history;
mod layers;
mod layout;
pub mod outline;
mod overview;
pub mod phrases;
mod pictures;
pub mod purpose;
mod shards;
mod words;

use std::path::Path;

use self::files::Folder;
pub use self::history::write_reviews;
use self::outline::Outline;
use crate::artifacts::validation::Validation;
use crate::diff::{self, Diff};
use crate::review::Log;
use shallflow_model::Result;
use shallflow_model::Snapshot;

const FOLDER: &str = "report";

/// The `[report]` settings.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReportSettings {
    pub title: String,
    pub html: bool,
    pub include_source: bool,
    pub source_link: String,
    pub max_markdown_bytes: usize,
    pub max_pictures: usize,
    pub review_file: String,
}

/// Writes `report/` and the changes since the last run, if there was one, in the output folder.
/// Until the page itself is replaced, an earlier report stays whole.
pub fn publish(
    out_dir: &Path,
    validation: &Validation,
    snapshot: &Snapshot,
    changes: Option<&Diff>,
    settings: &ReportSettings,
) -> Result<()> {
    if !settings.html {
        files::remove_report(&out_dir.join(FOLDER))?;
        return history::write_changes(out_dir, changes);
    }
    let folder = Folder::open(out_dir.join(FOLDER))?;
    let outline = Outline::new(validation);
    let shards = shards::write(&folder, &outline, snapshot, settings)?;
    let index = overview::write(&folder, &outline, &shards, settings)?;
    history::write_changes(out_dir, changes)?;
    write_reviews(out_dir, &validation.requirements, settings)?;
    assets::write(&folder, &settings.title, &index)?;
    folder.remove_unused()
}

/// After a run that had nothing to do: says that nothing changed, and shows the decisions as they are now.
pub fn publish_unchanged(out_dir: &Path, settings: &ReportSettings) -> Result<()> {
    let has_decisions = Log::open(out_dir, settings).is_ok_and(|log| !log.entries.is_empty());
    let requirements = if has_decisions { diff::read_requirements(out_dir)? } else { Vec::new() };
    history::write_changes(out_dir, Some(&Diff::default()))?;
    write_reviews(out_dir, &requirements, settings)
}
