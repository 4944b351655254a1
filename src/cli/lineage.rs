//! `shallflow query lineage` and `impact`.

use std::io::Write;
use std::process::ExitCode;

use shallflow_engine::{Plugs, Session};
use shallflow_lineage::{Direction, Question};
use shallflow_model::{Error, ErrorKind, Result, Snapshot};
use shallflow_settings::Settings;
use shallflow_wording::phrases::printable;

use super::graph::write_json;
use super::to_stdout;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A field (`NAME` or `PROGRAM.NAME`), a data set, a table, a column (`TABLE.COLUMN`), a program or a copybook
    name: String,
    /// The form of the answer
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Show every step and every name, not only the nearest
    #[arg(long)]
    all: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Dot,
    Mermaid,
}

pub fn run(
    scan: impl FnOnce() -> Result<Snapshot>,
    args: &Args,
    direction: Direction,
    widen: Option<u32>,
    as_json: bool,
    settings: &Settings,
) -> Result<ExitCode> {
    if as_json && matches!(args.format, Format::Dot | Format::Mermaid) {
        return Err(
            Error::new(ErrorKind::Usage, "--json and --format ask for different forms").with_hint("give one of them")
        );
    }
    // Whatever the settings say, a question calls no model.
    let mut session = Session::with(settings, Plugs::rules())?;
    session.apply(scan()?)?;
    let answer = session.answer(&Question { name: &args.name, direction, widen })?;
    let text = match if as_json { Format::Json } else { args.format } {
        Format::Json => return to_stdout(|out| write_json(out, &answer)),
        Format::Text => answer.text(args.all),
        Format::Dot => answer.dot(args.all),
        Format::Mermaid => answer.mermaid(args.all),
    };
    to_stdout(|out| text.lines().try_for_each(|line| writeln!(out, "{}", printable(line))))
}
