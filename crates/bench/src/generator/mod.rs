//! A seeded generator of COBOL estates of any size.
//!
//! Each file draws on its own random stream, so the result does not depend on the threads that write it.

mod jobs;
mod listing;
mod plan;
mod program;
mod records;
mod shapes;
mod statements;
mod words;

use std::fs;
use std::path::Path;

use fastrand::Rng;
use rayon::prelude::*;
use shallflow_model::{Error, ErrorKind, Result};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use plan::Plan;

pub use shapes::Shape;

/// What to generate.
#[derive(Debug, Clone, Copy)]
pub struct Recipe {
    pub lines: usize,
    pub seed: u64,
    pub shape: Shape,
}

/// A rule whose numbers occur nowhere else: over `limit`, set the reject code to `code`.
#[derive(Debug, Clone)]
pub struct Planted {
    pub file_path: String,
    pub line: u32,
    pub limit: usize,
    pub code: u32,
}

/// What was written.
#[derive(Debug, Default)]
pub struct Estate {
    pub files: usize,
    pub lines: usize,
    pub planted: Vec<Planted>,
}

struct File {
    path: String,
    text: String,
    planted: Option<Planted>,
}

/// Writes an estate into `folder`, which must be new or empty.
pub fn generate(recipe: Recipe, folder: &Path) -> Result<Estate> {
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Error::at(ErrorKind::Output, folder, "the folder is not empty")
            .with_hint("name a new folder, or write into this one with --overwrite"));
    }
    generate_over(recipe, folder)
}

/// The same in any folder. Files of the same names are replaced, and others stay.
pub fn generate_over(recipe: Recipe, folder: &Path) -> Result<Estate> {
    if recipe.shape != Shape::Typical {
        return write_all(folder, shapes::files(recipe));
    }
    let plan = Plan::new(recipe);
    let programs = (0..plan.programs.len()).into_par_iter().map(|index| program::write(&plan, index));
    let jobs = (0..plan.programs.len()).into_par_iter().filter_map(|index| jobs::write(&plan, index));
    let copybooks = plan.records.par_iter().map(records::Record::copybook);
    write_all(folder, programs.chain(jobs).chain(copybooks))
}

fn write_all(folder: &Path, files: impl ParallelIterator<Item = File>) -> Result<Estate> {
    let write = |file: File| {
        let path = folder.join(&file.path);
        let parent = path.parent().unwrap_or(folder);
        fs::create_dir_all(parent)
            .and_then(|()| fs::write(&path, &file.text))
            .map_err(|cause| Error::at(ErrorKind::Output, &path, cause))?;
        Ok((file.text.lines().count(), file.planted))
    };
    let written: Vec<(usize, Option<Planted>)> = files.map(write).collect::<Result<_>>()?;
    Ok(Estate {
        files: written.len(),
        lines: written.iter().map(|(lines, _)| lines).sum(),
        planted: written.into_iter().filter_map(|(_, planted)| planted).collect(),
    })
}

/// The random stream of one thing of one kind.
fn stream(seed: u64, kind: &str, index: usize) -> Rng {
    Rng::with_seed(xxh3_64_with_seed(format!("{kind}{index}").as_bytes(), seed))
}

fn pick<'a, T>(rng: &mut Rng, choices: &'a [T]) -> &'a T {
    &choices[rng.u64(..choices.len() as u64) as usize]
}

/// A number below `count`, the low ones far more often.
fn skewed(rng: &mut Rng, count: usize) -> usize {
    (rng.f64() * rng.f64() * rng.f64() * count as f64) as usize
}
