//! `shallflow diff`.

use std::path::PathBuf;
use std::process::ExitCode;

use shallflow_model::Result;
use shallflow_render::changes;
use shallflow_review::diff;
use shallflow_settings::Settings;
use shallflow_wording::phrases::capitalised;

use super::print;

const EXAMPLES: &str = "\
Examples:
  shallflow diff ./out-before ./out
  shallflow diff ./out-before ./out --format markdown > changes.md
  shallflow diff ./approved ./out --exit-code     fail a CI job when a business rule changes";

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    #[value(alias = "md")]
    Markdown,
    Json,
}

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The output folder of the earlier run
    old_dir: PathBuf,
    /// The output folder of the later run
    new_dir: PathBuf,
    /// How to print the differences
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with_all = ["format", "markdown"])]
    json: bool,
    /// The same as --format markdown
    #[arg(long, conflicts_with = "format")]
    markdown: bool,
    /// List plumbing as well as business rules
    #[arg(long)]
    plumbing: bool,
    /// Exit with 1 when a listed requirement was added, removed or changed
    #[arg(long)]
    exit_code: bool,
}

pub fn run(args: Args, _settings: Settings) -> Result<ExitCode> {
    let (old, new) = rayon::join(|| diff::Compared::read(&args.old_dir), || diff::Compared::read(&args.new_dir));
    let compare = if args.plumbing { diff::compare_with_plumbing } else { diff::compare };
    let (old, new) = (old?, new?);
    let diff = compare(&old.requirements, &new.requirements).with_values_of(&old.tables, &new.tables);
    let format = match (args.json, args.markdown) {
        (true, _) => Format::Json,
        (_, true) => Format::Markdown,
        _ => args.format,
    };
    let text = match format {
        Format::Text => format!("{}{}.\n", changes::text(&diff, usize::MAX), capitalised(&changes::summary(&diff))),
        Format::Markdown => changes::markdown(&diff),
        Format::Json => diff.json(),
    };
    print(text.as_bytes())?;
    Ok(ExitCode::from(u8::from(args.exit_code && !diff.is_empty())))
}
