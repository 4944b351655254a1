//! Where the readings of projects outlive the worker, if `worker.state_folder` names a place.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use shallflow_settings::WorkerSettings;
use uuid::Uuid;

const DAY: Duration = Duration::from_secs(86_400);

pub fn folder(settings: &WorkerSettings, project_id: &str) -> Option<PathBuf> {
    let project = Uuid::parse_str(project_id).ok().filter(|_| !settings.state_folder.is_empty())?;
    Some(Path::new(&settings.state_folder).join(project.to_string()))
}

/// Notes that this project was used, and drops those that have not been for `worker.answer_days`.
pub fn tidy(settings: &WorkerSettings, project_id: &str) {
    let Some(own) = folder(settings, project_id) else { return };
    let _ = File::open(own).and_then(|own| own.set_modified(SystemTime::now()));
    for entry in fs::read_dir(&settings.state_folder).into_iter().flatten().flatten() {
        let idle = entry.metadata().ok().and_then(|entry| entry.modified().ok()?.elapsed().ok());
        let is_project = entry.file_name().to_str().and_then(|name| folder(settings, name)) == Some(entry.path());
        if is_project && idle.is_some_and(|idle| idle > DAY * settings.answer_days) {
            // Only its entries go, so a folder that holds anything else stays.
            for part in fs::read_dir(entry.path()).into_iter().flatten().flatten() {
                if part.file_type().is_ok_and(|kind| kind.is_dir()) {
                    let _ = shallflow_cache::Cache::new(part.path()).retain([]);
                    let _ = fs::remove_dir(part.path());
                }
            }
            let _ = fs::remove_dir(entry.path());
        }
    }
}

#[test]
fn only_the_readings_of_idle_projects_are_dropped() {
    let root = tempfile::tempdir().unwrap();
    let state_folder = root.path().to_str().unwrap().to_owned();
    let settings = WorkerSettings { state_folder, ..shallflow_settings::Settings::default().worker };
    let [own, idle, recent, foreign] = [1, 2, 3, 4].map(|id| Uuid::from_u128(id).to_string());
    let entry = format!("programs/{:032}", 0);
    let files =
        [(&*own, &*entry, 91), (&idle, &entry, 91), (&recent, &entry, 89), (&foreign, "notes", 91), ("x", &entry, 91)];
    for (name, file, days) in files {
        let folder = root.path().join(name);
        fs::create_dir_all(folder.join("programs")).and_then(|()| fs::write(folder.join(file), "")).unwrap();
        File::open(folder).unwrap().set_modified(SystemTime::now() - DAY * days).unwrap();
    }
    tidy(&settings, &own);
    assert_eq!(
        files.map(|(name, file, _)| root.path().join(name).join(file).exists()),
        [true, false, true, true, true]
    );
    assert!(!root.path().join(idle).exists());
}
