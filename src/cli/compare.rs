//! `shallflow compare`.

use std::path::PathBuf;
use std::process::ExitCode;

use shallflow_model::Result;
use shallflow_questions::compare;
use shallflow_review::diff::Compared;

use super::print;

const EXAMPLES: &str = "\
Examples:
  shallflow compare ./out PRICE24 PRICE25
  shallflow compare ./out old/PRICE.cbl new/PRICE.cbl --json";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The output folder of a run
    dir: PathBuf,
    /// A program of that run, or its file
    old: String,
    /// The program to compare it with
    new: String,
    /// Print JSON, in the form of `diff --json`
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let Compared { requirements, tables } = Compared::read(&args.dir)?;
    let diff = compare::programs(&requirements, &tables, &args.old, &args.new)?;
    print(if args.json { diff.json() } else { compare::text(&diff) }.as_bytes())
}
