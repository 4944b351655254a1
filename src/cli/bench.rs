//! `shallflow bench`.

use std::path::PathBuf;
use std::process::ExitCode;

use shallflow_bench::generator::{Recipe, Shape, generate, generate_over};
use shallflow_bench::{Subject, measure};
use shallflow_model::{Error, ErrorKind, Result};
use shallflow_settings::{ExtractorKind, Settings};
use shallflow_wording::phrases::count;

use super::print;

const RULE_MISSED: u8 = 1;
/// The generator's names have seven digits.
const MOST_LINES: i64 = 100_000_000;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A folder of source code to measure; it is never changed
    #[arg(required_unless_present = "lines", conflicts_with_all = ["lines", "shape", "generate"])]
    path: Option<PathBuf>,
    /// Measure a generated estate of about this many lines
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MOST_LINES))]
    lines: Option<u32>,
    /// The kind of estate to generate
    #[arg(long, value_enum, default_value_t = Shape::Typical)]
    shape: Shape,
    /// The same seed gives the same estate and the same edits
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many edits of each kind to time; 0 skips them
    #[arg(long, value_name = "N", default_value_t = 100)]
    edits: u16,
    /// Print the measurements as JSON
    #[arg(long)]
    json: bool,
    /// Only write the estate, into this new folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["edits", "json"])]
    generate: Option<PathBuf>,
    /// Write it even if DIR is not empty, and replace files of the same names
    #[arg(long, requires = "generate")]
    overwrite: bool,
}

pub fn run(args: Args, mut settings: Settings) -> Result<ExitCode> {
    let recipe = Recipe { lines: args.lines.unwrap_or_default() as usize, seed: args.seed, shape: args.shape };
    if let Some(folder) = &args.generate {
        let estate = if args.overwrite { generate_over(recipe, folder) } else { generate(recipe, folder) }?;
        eprintln!("Wrote {} in {} to {}.", count(estate.lines, "line"), count(estate.files, "file"), folder.display());
        return Ok(ExitCode::SUCCESS);
    }
    if std::mem::replace(&mut settings.extractor, ExtractorKind::Rules) != ExtractorKind::Rules {
        eprintln!(
            "warning: bench calls no model, so it measures `rules`; a model would get the same requests to extract"
        );
    }
    settings.llm = Settings::default().llm;
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build, many times slower than one made with --release");
    }
    let subject = args.path.map_or(Subject::Generated(recipe), Subject::Folder);
    let measured = measure(subject, args.edits.into(), args.seed, &settings, |step| eprintln!("{step}..."))?;
    let json =
        || serde_json::to_string_pretty(&measured).map_err(|cause| Error::new(ErrorKind::Internal, cause.to_string()));
    let done = print(if args.json { json()? + "\n" } else { measured.to_string() }.as_bytes())?;
    let Some(first) = measured.planted_rules.as_ref().and_then(|rules| rules.missing.first()) else { return Ok(done) };
    eprintln!("error: a planted rule was not found, at {first}\nhint: --generate DIR writes the same estate");
    Ok(ExitCode::from(RULE_MISSED))
}
