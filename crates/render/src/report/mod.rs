//! The report that opens in a browser.
//!
//! A page opened from disk cannot fetch, so its data comes as scripts that it loads when a view needs them.

mod assets;
mod chapters;
mod dictionary;
mod files;
mod functions;
mod history;
mod layers;
mod layout;
mod marks;
mod overview;
mod pictures;
mod published;
mod shards;
mod stores;
mod tables;
mod words;

use std::path::{Path, PathBuf};

use shallflow_artifacts::guard::Guard;
use shallflow_artifacts::paged::Paged;
use shallflow_artifacts::validation::{Requirement, Validation};
use shallflow_artifacts::{Companions, Metadata, REPORT as FOLDER, Reuse, file};
use shallflow_lineage::Atlas;
use shallflow_model::{Error, Result, Snapshot};
use shallflow_review::Log;
use shallflow_review::diff::{self, Diff};
use shallflow_settings::ReportSettings;

use self::files::Folder;
use crate::outline::Outline;
use crate::search::Subjects;

pub use self::chapters::{Element, Node};
pub use self::published::Published;

/// Claims the files that a [`Draft`] replaces.
pub fn claim(guard: &mut Guard, out_dir: &Path, settings: &ReportSettings) {
    history::claim_changes(guard, out_dir);
    if settings.html {
        for file in [files::PAGE, files::CHANGES, files::REVIEWS] {
            files::claim(guard, &out_dir.join(FOLDER), file);
        }
    }
}

/// Claims the file that [`write_reviews`] replaces.
pub fn claim_reviews(guard: &mut Guard, out_dir: &Path) {
    if has_page(out_dir) {
        files::claim(guard, &out_dir.join(FOLDER), files::REVIEWS);
    }
}

/// Shows the decisions as they are now, if the folder holds a report.
pub fn write_reviews(out_dir: &Path, requirements: &[Requirement], settings: &ReportSettings) -> Result<()> {
    if !has_page(out_dir) {
        return Ok(());
    }
    file::replace(
        &out_dir.join(FOLDER).join(files::REVIEWS),
        &history::reviews_script(out_dir, &requirements.iter().cloned().collect(), settings),
    )
}

fn has_page(out_dir: &Path) -> bool {
    files::has(&out_dir.join(FOLDER), files::PAGE)
}

/// All the report's files that a run with unchanged requirements leaves as they are.
pub fn lasting_files(out_dir: &Path) -> Vec<PathBuf> {
    let data = std::fs::read_dir(out_dir.join(FOLDER).join(files::DATA)).into_iter().flatten().flatten();
    data.map(|entry| entry.path()).chain([out_dir.join(FOLDER).join(files::PAGE)]).collect()
}

fn in_folder(file: &str, bytes: Option<Vec<u8>>) -> (String, Option<Vec<u8>>) {
    (format!("{FOLDER}/{file}"), bytes)
}

/// A report whose data is stored, beside that of the earlier one, and whose page is still to be switched in.
#[derive(Default)]
pub struct Draft {
    folder: Option<Folder>,
    /// The folder of a report that goes without a successor.
    obsolete: Option<PathBuf>,
    fault: Option<Error>,
}

impl Draft {
    /// Returns the files that make it the present report, with the changes since the last run, if there was one.
    /// When it cannot be written they remove the earlier one, which would show requirements that are out of date.
    pub fn write(
        &mut self,
        out_dir: &Path,
        (validation, reuse): (&Validation, &Reuse),
        metadata: &mut Metadata,
        estate: (&Snapshot, &Atlas),
        changes: Option<&Diff>,
        settings: &ReportSettings,
    ) -> Companions {
        let (root, mut companions) = (out_dir.join(FOLDER), history::list_of_changes(changes));
        let store = || -> Result<(Folder, Vec<u8>)> {
            let folder = Folder::open(root.clone())?;
            let former_ids = history::write_former_ids(&folder, out_dir)?;
            write_data(&folder, validation, reuse, estate, former_ids, settings).map(|page| (folder, page))
        };
        match settings.html.then(store).transpose() {
            Ok(Some((folder, page))) => {
                metadata.stages.add("pictures", self.folder.insert(folder).drawing_time());
                companions.extend(scripts(out_dir, changes, &validation.requirements, settings));
                companions.push(in_folder(files::PAGE, Some(page)));
            }
            unwritten => {
                let ours =
                    [files::PAGE, files::CHANGES, files::REVIEWS].into_iter().filter(|file| files::has(&root, file));
                let ours: Companions = ours.map(|file| in_folder(file, None)).collect();
                (self.obsolete, self.fault) = ((!ours.is_empty()).then(|| root.clone()), unwritten.err());
                companions.extend(ours);
            }
        }
        companions
    }

    /// Once its files are switched in: removes the earlier report's data. Fails if it could not be written.
    pub fn finish(self) -> Result<()> {
        let removed = self.obsolete.map_or(Ok(()), |root| files::remove_data(&root));
        self.fault.map_or(removed, Err)?;
        self.folder.map_or(Ok(()), Folder::remove_unused)
    }
}

/// Stores all the data, and returns the page.
fn write_data(
    folder: &Folder,
    validation: &Validation,
    reuse: &Reuse,
    (snapshot, atlas): (&Snapshot, &Atlas),
    former_ids: Option<String>,
    settings: &ReportSettings,
) -> Result<Vec<u8>> {
    let outline = Outline::new(validation);
    let subjects = Subjects::new(&outline);
    let lists = reuse.lists(validation);
    let words = words::write_things(folder, (reuse, &lists), &outline, &subjects)?;
    let shards = shards::write(folder, reuse, &outline, &subjects, snapshot, atlas, settings)?;
    let index = overview::write((folder, reuse, &lists), &outline, &shards, words, atlas, former_ids, settings)?;
    assets::page(folder, &settings.title, &index)
}

/// The files of a first run's report, by their paths in the output folder. Nothing is written to disk.
pub fn render(
    validation: &Validation,
    metadata: &mut Metadata,
    estate: (&Snapshot, &Atlas),
    settings: &ReportSettings,
) -> Result<Vec<(String, Vec<u8>)>> {
    if !settings.html {
        return Ok(Vec::new());
    }
    let folder = Folder::in_memory();
    let page = write_data(&folder, validation, &Reuse::default(), estate, None, settings)?;
    metadata.stages.add("pictures", folder.drawing_time());
    let data =
        folder.into_files().into_iter().map(|(file, bytes)| in_folder(&format!("{}/{file}", files::DATA), Some(bytes)));
    let reviews = history::reviews_script_of(Log::without_folder(settings), None, &validation.requirements);
    let scripts = [(files::CHANGES, history::changes_script(None)), (files::REVIEWS, reviews)];
    let scripts = scripts.map(|(file, bytes)| in_folder(file, Some(bytes)));
    let all = data.chain(scripts).chain([in_folder(files::PAGE, Some(page))]);
    Ok(all.filter_map(|(path, bytes)| Some((path, bytes?))).collect())
}

fn scripts(
    out_dir: &Path,
    changes: Option<&Diff>,
    requirements: &Paged<Requirement>,
    settings: &ReportSettings,
) -> Companions {
    vec![
        in_folder(files::CHANGES, Some(history::changes_script(changes))),
        in_folder(files::REVIEWS, Some(history::reviews_script(out_dir, requirements, settings))),
    ]
}

/// For a run that had nothing to do: the files that say that nothing changed, and show the decisions as they are now.
pub fn unchanged(out_dir: &Path, settings: &ReportSettings) -> Result<Companions> {
    let nothing = Diff::default();
    let mut companions = history::list_of_changes(Some(&nothing));
    if settings.html && has_page(out_dir) {
        let has_decisions = Log::open(out_dir, settings).is_ok_and(|log| !log.entries.is_empty());
        let requirements = if has_decisions { diff::read_requirements(out_dir)? } else { Vec::new() };
        companions.extend(scripts(out_dir, Some(&nothing), &requirements.into_iter().collect(), settings));
    }
    Ok(companions)
}
