//! `shallflow graph`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use shallflow_graph::CodeGraph;
use shallflow_model::Result;
use shallflow_settings::Settings;

use super::to_stdout;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder, or one file
    path: PathBuf,
    /// The form of the output
    #[arg(long, value_enum, default_value_t = Format::Json)]
    format: Format,
    /// Collapse the graph to one node for each file
    #[arg(long)]
    files: bool,
    /// Add the edges of a Python call graph in PyCG's or JARVIS's JSON
    #[arg(long, value_name = "FILE")]
    call_graph: Option<String>,
    /// Do not read the git history, and give edges no temporal coupling
    #[arg(long)]
    no_history: bool,
    /// Print what building the graph costs beside parsing alone, instead of the graph
    #[arg(long)]
    cost: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Json,
    Dot,
    Mermaid,
}

pub fn run(args: Args, mut settings: Settings) -> Result<ExitCode> {
    if let Some(path) = args.call_graph {
        settings.languages.call_graph = path;
    }
    let graph = CodeGraph::open(&args.path, &settings)?;
    if args.cost {
        let (parsing, building) = shallflow_estate::languages::measure_cost(&graph.snapshot, &settings)?;
        let ratio = building.div_duration_f64(parsing);
        return to_stdout(|out| {
            writeln!(out, "parsing {parsing:.0?}, parsing and building {building:.0?}, ratio {ratio:.2}")
        });
    }
    // A folder with no history still has a graph.
    let history = (args.format == Format::Json && !args.no_history).then(|| graph.co_changes().ok()).flatten();
    let view = if args.files { graph.file_view(history.as_ref()) } else { graph.view(history.as_ref()) };
    to_stdout(|out| match args.format {
        Format::Json => write_json(out, &view),
        Format::Dot => view.write_dot(out),
        Format::Mermaid => view.write_mermaid(out),
    })
}

pub(super) fn write_json(out: &mut impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}
