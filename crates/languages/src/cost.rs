//! What building the graph costs, beside what tree-sitter's parsing alone costs.

use std::sync::Arc;
use std::time::{Duration, Instant};

use shallflow_model::{Error, ErrorKind, Result, STACK_BYTES, Snapshot, Text};
use shallflow_settings::Settings;

use super::{Workspace, dialects};

const ROUNDS: usize = 5;

/// The least times of parsing the snapshot's files, and of building their graph, on one thread.
pub fn measure(snapshot: &Snapshot, settings: &Settings) -> Result<(Duration, Duration)> {
    let files = snapshot.files.values().filter(|file| super::wants(&file.path));
    let files: Vec<(Text, Text)> = files.map(|file| (file.path.clone(), file.text.load())).collect();
    if files.is_empty() {
        return Err(Error::new(ErrorKind::Input, "no file is in a language that tree-sitter reads"));
    }
    let mut settings = settings.clone();
    settings.languages.graph_only = true;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES).build();
    let pool = pool.map_err(|error| Error::new(ErrorKind::System, format!("cannot start a thread: {error}")))?;
    let (mut parsing, mut building) = (Duration::MAX, Duration::MAX);
    for _ in 0..ROUNDS {
        let started = Instant::now();
        for (path, text) in &files {
            drop(dialects::dialect_of(path, text).and_then(|dialect| dialect.grammar.parse(text.as_bytes())));
        }
        parsing = parsing.min(started.elapsed());
        let (started, mut workspace) = (Instant::now(), Workspace::new(&settings, Arc::default())?);
        pool.install(|| workspace.update(files.clone(), &[]));
        building = building.min(started.elapsed());
    }
    Ok((parsing, building))
}
