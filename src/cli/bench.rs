//! `shallflow bench`.

use std::path::PathBuf;
use std::process::ExitCode;

use crate::bench::generator::{Recipe, Shape, generate};
use crate::{Result, settings::Settings};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Generate an estate of about this many lines
    #[arg(long, value_name = "N")]
    lines: usize,
    /// The same seed gives the same estate and the same edits
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The kind of estate to generate
    #[arg(long, value_enum, default_value_t = Shape::Typical)]
    shape: Shape,
    /// Only write the estate, into this new folder
    #[arg(long, value_name = "DIR")]
    generate: PathBuf,
}

pub fn run(args: Args, _settings: Settings) -> Result<ExitCode> {
    let estate = generate(Recipe { lines: args.lines, seed: args.seed, shape: args.shape }, &args.generate)?;
    eprintln!("Wrote {} lines in {} files to {}", estate.lines, estate.files, args.generate.display());
    Ok(ExitCode::SUCCESS)
}
