//! `shallflow export`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use shallflow_artifacts::examples::Examples;
use shallflow_artifacts::guard::{Guard, Obstacle};
use shallflow_artifacts::validation::Validation;
use shallflow_artifacts::{file, stored};
use shallflow_model::{Error, ErrorKind, Result};
use shallflow_render::export::{self, Format, View};
use shallflow_render::outline::{Outline, is_rule};
use shallflow_review::{self as review, Log, Status};
use shallflow_settings::Settings;
use shallflow_wording::phrases;

use super::print;

const EXAMPLES: &str = "\
Examples:
  shallflow export ./out --format xlsx --to rules.xlsx
  shallflow export ./out --to signed.reqif --status accepted,reworded
  shallflow export ./out --format gherkin --to rules.feature
  shallflow export ./out --format csv --business-only | head";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The output folder of a run
    dir: PathBuf,
    /// What to write [default: what the extension of FILE says]
    #[arg(long, value_enum, ignore_case = true, required_unless_present = "to")]
    format: Option<Format>,
    /// The file to write [default: stdout]
    #[arg(long, value_name = "FILE")]
    to: Option<PathBuf>,
    /// What to arrange the business rules by
    #[arg(long, value_enum, ignore_case = true, default_value = "function")]
    by: View,
    /// Leave out plumbing and unsupported claims; Gherkin never holds them
    #[arg(long)]
    business_only: bool,
    /// Only the requirements with one of these review statuses
    #[arg(long, value_enum, value_delimiter = ',')]
    status: Vec<Status>,
    /// Replace FILE even if shallflow did not write it, or it holds decisions that were never imported
    #[arg(long, visible_alias = "force", overrides_with = "overwrite")]
    overwrite: bool,
}

pub fn run(args: Args, settings: Settings) -> Result<ExitCode> {
    let to = args.to.as_deref().filter(|path| *path != Path::new("-"));
    let format = args.format.or_else(|| format_of(to?)).ok_or_else(|| {
        Error::new(ErrorKind::Usage, "the name of the file does not say which format to write")
            .with_hint("add --format csv, xlsx, reqif or gherkin")
    })?;
    let mut validation: Validation = stored::read(&args.dir)?;
    if matches!(format, Format::Gherkin | Format::Xlsx) {
        let examples =
            Examples::read(&args.dir).inspect_err(|error| eprintln!("warning: {error}; the export does without it"));
        validation.take_examples(examples.ok().flatten());
    }
    let log = Log::open(&args.dir, &settings.report)?;
    if let Some(path) = to.filter(|path| !args.overwrite && path.is_file()) {
        review::check_imported(path, &log)?;
        let mut guard = Guard::new(false);
        guard.claim_with(path, || {
            (!export::is_replaceable(path, &settings.report.title, &log)).then_some(Obstacle::Foreign)
        });
        guard.finish()?;
    }
    let standings = review::standings(&log, &validation.requirements);
    let outline = Outline::new(&validation);
    let gone = if args.status.contains(&Status::Gone) { review::gone_rules(&standings) } else { Vec::new() };
    let mut records = export::records(&outline, &standings);
    records.extend(export::gone_records(&gone, &standings));
    records.retain(|record| !args.business_only || is_rule(record.rule));
    records.retain(|record| args.status.is_empty() || args.status.contains(&record.status()));
    let (bytes, total) = export::render(format, args.by, &settings.report.title, &outline, &records)?;
    let Some(path) = to else { return print(&bytes) };
    write(path, &bytes)?;
    eprintln!("Wrote {} to {}.", phrases::count(total, "requirement"), path.display());
    Ok(ExitCode::SUCCESS)
}

fn format_of(path: &Path) -> Option<Format> {
    match path.extension()?.to_str()?.to_lowercase().as_str() {
        "feature" => Some(Format::Gherkin),
        other => clap::ValueEnum::from_str(other, false).ok(),
    }
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder).map_err(|cause| Error::at(ErrorKind::Output, folder, cause))?;
    }
    // A link, a device or a pipe is written through, and not replaced.
    match path.symlink_metadata() {
        Ok(found) if !found.is_file() => {
            std::fs::write(path, bytes).map_err(|cause| Error::at(ErrorKind::Output, path, cause))
        }
        _ => file::replace(path, bytes),
    }
}
