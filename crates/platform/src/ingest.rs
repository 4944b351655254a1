//! Stands in for the platform's ingestion, so that the whole loop can be tried without the platform.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use serde_json::{Value, json};
use shallflow_estate::{Estate, languages};
use shallflow_model::{Error, ErrorKind, Language, Result, Snapshot, Text};
use shallflow_settings::Settings;
use shallflow_source::{self as source, Encoding, Entry, Folder};
use uuid::Uuid;

use super::celery::{Broker, Signature};
use super::graph::{self, Ingestion, Source, sha256};
use super::services::{Environment, Neo4j, Postgres, Redis};

/// The platform calls every other language `other`.
const LANGUAGES: [&str; 3] = ["cobol", "java", "javascript"];

/// Returns the fingerprint, the counts and the task's id.
pub fn run(path: &Path, project_id: &str, enqueue: bool, settings: &Settings) -> Result<Value> {
    let project = Uuid::parse_str(project_id).map_err(|_| {
        Error::new(ErrorKind::Usage, format!("the project id {project_id:?} is not a UUID"))
            .with_hint(format!("the platform's projects have ids such as {}", Uuid::new_v4()))
    })?;
    let project_id = &project.to_string();
    let (environment, worker) = (Environment::of_process(), &settings.worker);
    super::block_on(worker, async {
        let neo4j = Neo4j::new(&environment, worker).await?;
        let postgres = Postgres::new(&environment, worker.request_timeout())?;
        let redis = enqueue.then(|| Redis::broker(&environment)).transpose()?;
        let snapshot = Estate::open(path, None, settings)?.scan()?;
        let ingestion = Ingestion::new(project_id, &sources(path, &snapshot, settings)?, &snapshot);
        let scope = &ingestion.scope;
        postgres.ensure_project(project).await?;
        graph::write(&neo4j, &ingestion).await?;
        postgres.put_repo_index(project, &scope.repo_fingerprint, &ingestion.repo_index()).await?;
        let [files, nodes, edges] = ingestion.counts();
        let mut summary = json!({
            "project_id": project_id, "repo_fingerprint": scope.repo_fingerprint,
            "files": files, "nodes": nodes, "edges": edges,
        });
        if let Some(redis) = redis {
            let signature = Signature::new(&worker.task, &worker.queue, scope.parameters());
            Broker::new(redis, &worker.queue, worker.visibility_timeout()).send(&signature).await?;
            summary["task_id"] = signature.id.into();
        }
        Ok(summary)
    })
}

/// Every file of the folder. Only code and its manifests bring their text: data stays where it is.
fn sources(path: &Path, snapshot: &Snapshot, settings: &Settings) -> Result<Vec<Source>> {
    let encoding = Encoding::named(&settings.source.encoding)?;
    let unread: BTreeMap<&Text, &String> =
        snapshot.skipped.iter().filter_map(|file| Some((&file.file_path, file.language.as_ref()?))).collect();
    let source = |(path, entry): (Text, Entry)| {
        let language = match snapshot.files.get(&path).map(|file| file.language) {
            Some(Language::Copybook) => Some(Language::Cobol.name()),
            Some(language) => Some(language.name()),
            None if entry.is_library => return None,
            None if languages::wants(&path) => Some("other"),
            None => unread.get(&path).map(|language| language.as_str()),
        };
        let bytes = entry.read().unwrap_or_default();
        let sha256 = sha256(&bytes);
        let decoded = language.and_then(|_| source::decode(bytes, &encoding));
        Some(Source {
            path,
            sha256,
            language: LANGUAGES.into_iter().find(|known| Some(*known) == language).unwrap_or("other"),
            is_double_width: decoded.as_ref().is_some_and(|decoded| decoded.double_width),
            text: decoded.map(|decoded| decoded.text),
        })
    };
    Ok(Folder::open(path, None, &settings.source)?.list().into_par_iter().filter_map(source).collect())
}
