//! The stored formats of a run, and the folder that holds them.
//!
//! Invariant: the artifacts and the report are always of one whole run, each format has a version, and only a file that
//! shallflow wrote is replaced or deleted.

pub mod digests;
mod earlier;
pub mod examples;
pub mod file;
pub mod functions;
pub mod guard;
mod json;
mod lazy_logic;
mod meaning;
mod metadata;
mod output;
pub mod paged;
mod reuse;
mod splice;
pub mod starter;
pub mod stored;
pub mod sums;
pub mod usage;
pub mod validation;

use std::path::Path;
use std::sync::Mutex;

use shallflow_model::{Error, ErrorKind, Result};

use earlier::Digests;
use guard::Guard;
use validation::Validation;

pub use json::{Differing, write_validation};
pub use lazy_logic::LazyLogic;
pub use meaning::Meaning;
pub use metadata::{Count, Metadata, Requests, Stages};
pub use output::{Output, state_folder};
pub use reuse::{Notes, Reuse};
pub use splice::Spliced;

pub const REQUIREMENTS: &str = "requirements.md";
pub const SUMMARY: &str = "summary.md";
pub const VALIDATION: &str = "validation.json";
pub const EXAMPLES: &str = "examples.json";
pub const METADATA: &str = "run-metadata.json";
pub const MODEL_GLOSSARY: &str = "model-glossary.csv";
/// The folder of the files that a large document is split into.
pub const PAGES: &str = "requirements";
/// The folder of the report.
pub const REPORT: &str = "report";

/// Files that are switched together with the artifacts, by their paths in the output folder. `None` removes one.
pub type Companions = Vec<(String, Option<Vec<u8>>)>;

/// Takes a Markdown file's path within the output folder, and its bytes.
pub type Sink<'a> = &'a (dyn Fn(&str, Vec<u8>) -> Result<()> + Sync);

/// Claims what any run into the folder replaces. The names of its pages are known only to [`publish`].
pub fn claim(guard: &mut Guard, out: &Path) {
    earlier::claim(guard, out, &Digests::new());
}

/// Replaces the artifacts and their companions in one step, unless `guard` then finds something in the way.
/// The time that this takes is added to `metadata`.
pub fn publish(
    output: &Output,
    mut guard: Guard,
    validation: &Validation,
    reuse: &Reuse,
    metadata: &mut Metadata,
    write_document: impl FnOnce(Sink) -> Result<()> + Send,
    companions: impl FnOnce(&mut Metadata) -> Companions + Send,
) -> Result<()> {
    let start = std::time::Instant::now();
    let (staging, documents) = (output.stage()?, Mutex::new(Digests::new()));
    let write_json = || staging.write_large(VALIDATION, |file| json::write(validation, reuse, file));
    let write_the_rest = || {
        write_document(&|path, bytes| {
            let digest = earlier::digest(&bytes);
            documents.lock().expect("no thread panics while it holds the digests").insert(path.to_owned(), digest);
            staging.put(path, &bytes)
        })?;
        metadata.documents = documents.into_inner().expect("no thread panics while it holds the digests");
        let names = earlier::claim(&mut guard, output.root(), &metadata.documents);
        guard.finish()?;
        metadata.stages.add("write", start.elapsed());
        Result::Ok((names, companions(metadata)))
    };
    // A file that is mostly copied waits for the disk. One that is made goes first, so that the report cannot take its room.
    let (names, companions) = if reuse.earlier.is_some() {
        // It has a thread of its own, so that it keeps none of the pool's waiting.
        std::thread::scope(|threads| {
            let (json, rest) = (threads.spawn(write_json), write_the_rest());
            json.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(rest)
        })?
    } else {
        write_json().and_then(|()| write_the_rest())?
    };
    metadata.finish();
    staging.write(METADATA, |file| metadata.write(file))?;
    staging.commit(names, companions)
}

/// What [`publish`] would write into an empty folder, by the files' paths.
pub fn in_memory(
    validation: &Validation,
    metadata: &mut Metadata,
    documents: impl FnOnce() -> Vec<(String, Vec<u8>)>,
    companions: impl FnOnce(&mut Metadata) -> Result<Vec<(String, Vec<u8>)>>,
) -> Result<Vec<(String, Vec<u8>)>> {
    let start = std::time::Instant::now();
    let (mut files, mut json, mut seal) = (documents(), Vec::new(), Vec::new());
    metadata.documents = files.iter().map(|(path, bytes)| (path.clone(), earlier::digest(bytes))).collect();
    write_validation(validation, &mut json).map_err(|cause| Error::at(ErrorKind::Internal, VALIDATION, cause))?;
    metadata.stages.add("write", start.elapsed());
    files.extend(companions(metadata)?);
    metadata.finish();
    metadata.write(&mut seal).map_err(|cause| Error::at(ErrorKind::Internal, METADATA, cause))?;
    files.extend([(VALIDATION.to_owned(), json), (METADATA.to_owned(), seal)]);
    Ok(files)
}

/// Replaces the metadata and the companions, for a run that leaves the requirements as they are.
pub fn republish(output: &Output, metadata: &Metadata, companions: Companions) -> Result<()> {
    let staging = output.stage()?;
    staging.write(METADATA, |file| metadata.write(file))?;
    staging.commit(vec![METADATA.to_owned()], companions)
}
