//! The command line.

mod bench;
mod compare;
mod console;
mod diff;
mod examples;
mod export;
mod extract;
mod glossary;
mod graph;
mod index;
mod ingest;
mod lineage;
mod manual;
mod query;
mod questions;
mod review;
mod run;
mod stdout;
mod watch;
mod worker;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use shallflow_model::{Error, ErrorKind, Result, STACK_BYTES};
use shallflow_settings::{Layers, Settings};

use stdout::{print, to_stdout};

const COULD_NOT_RUN: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  shallflow extract ./estate --out ./out                 write the requirements of a folder
  shallflow extract ./src --out ./out -I ./copybooks     look for copybooks in another folder too
  shallflow watch ./estate --out ./out                   keep them current while you edit
  shallflow search ./out overdraft limit                 find a rule; `show` gives its lines
  shallflow diff ./out-before ./out                      list the requirements that changed
  shallflow export ./out --format xlsx --to rules.xlsx   hand them to an analyst
  shallflow run ./estate PAYROLL                         run a COBOL program, with no compiler
  shallflow query ./estate dead-code                     ask about the code graph

Exit status:
  0  done
  1  the artifacts are written, but Gate 1 failed (with --strict, any gate)
  2  could not run; earlier artifacts are untouched";

/// Reads a code base, above all a COBOL estate, and writes the requirements that it implements.
#[derive(Debug, Parser)]
#[command(name = "shallflow", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Settings")]
struct Options {
    /// Read settings from a TOML file
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Set one setting, as in max_uoa_tokens=4000; `shallflow settings` lists them
    #[arg(long, global = true, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Threads of the dataflow [default: the cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    workers: Option<u16>,
    /// Who words the requirements; `llm` sends code to a model [default: rules]
    #[arg(long, global = true, value_parser = ["rules", "llm"])]
    extractor: Option<String>,
    /// Exit with 1 when any gate fails
    #[arg(long, global = true)]
    strict: bool,
    /// Also look for copybooks in this folder
    #[arg(short = 'I', long, global = true, value_name = "DIR")]
    include: Vec<String>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Write the requirements of a folder or a file
    Extract(extract::Args),
    /// Extract, then republish after each change
    Watch(watch::Args),
    /// Ask a model only for names, and write them as a glossary
    Glossary(glossary::Args),
    /// Find functions, rules, programs, stores and fields in a run, best first
    Search(questions::SearchArgs),
    /// Show one rule, function, program, store or field of a run, with its lines
    Show(questions::ShowArgs),
    /// Serve a run to an assistant, read-only, by the Model Context Protocol
    Mcp(questions::McpArgs),
    /// List the requirements added, removed and changed between two runs
    Diff(diff::Args),
    /// List the rules and tables that differ between two programs of one run
    Compare(compare::Args),
    /// Write a run's requirements as CSV, Excel, ReqIF or Gherkin
    Export(export::Args),
    /// Record or import decisions on requirements
    Review(review::Args),
    /// Run a COBOL program in the built-in interpreter
    Run(run::Args),
    /// Find inputs that reach every branch, with the outputs that the code gives for them
    Examples(examples::Args),
    /// Print the code graph
    Graph(graph::Args),
    /// Answer a question about the code graph
    Query(query::Args),
    /// Serve the platform's Celery queue, and /health
    Worker(worker::Args),
    /// Write a folder into Neo4j and Postgres in the platform's form
    Ingest(ingest::Args),
    /// Write the code index into Neo4j
    Index(index::Args),
    /// Measure time, memory and the cost of edits
    Bench(bench::Args),
    /// Print every setting with its default and its meaning
    Settings(manual::SettingsArgs),
    /// Print a completion script for a shell
    Completions(manual::CompletionsArgs),
    /// Print the manual page
    Man(manual::ManArgs),
}

/// Runs the command in the process's arguments.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = std::thread::Builder::new()
        .name("shallflow".into())
        .stack_size(STACK_BYTES)
        .spawn(|| run(cli))
        .map_err(|cause| Error::new(ErrorKind::System, format!("cannot start a thread: {cause}")))
        .and_then(|thread| {
            thread
                .join()
                .unwrap_or_else(|_| Err(Error::new(ErrorKind::Internal, "stopped by the internal fault above")))
        });
    outcome.unwrap_or_else(|error| {
        print_error(&error);
        ExitCode::from(COULD_NOT_RUN)
    })
}

fn print_error(error: &Error) {
    eprintln!("error: {error}");
    if let Some(hint) = error.hint() {
        eprintln!("hint: {hint}");
    }
}

fn run(cli: Cli) -> Result<ExitCode> {
    let settings = cli.options.settings()?;
    rayon::ThreadPoolBuilder::new()
        .num_threads(settings.worker_threads())
        .stack_size(STACK_BYTES)
        .build_global()
        .map_err(|cause| Error::new(ErrorKind::System, format!("cannot start the threads: {cause}")))?;
    match cli.command {
        Command::Extract(args) => extract::run(args, settings),
        Command::Watch(args) => watch::run(args, settings),
        Command::Glossary(args) => glossary::run(args, settings),
        Command::Search(args) => questions::search(args, settings),
        Command::Show(args) => questions::show(args, settings),
        Command::Mcp(args) => questions::mcp(args, settings),
        Command::Compare(args) => compare::run(args),
        Command::Diff(args) => diff::run(args, settings),
        Command::Export(args) => export::run(args, settings),
        Command::Review(args) => review::run(args, settings),
        Command::Run(args) => run::run(args, settings),
        Command::Examples(args) => examples::run(args, settings),
        Command::Graph(args) => graph::run(args, settings),
        Command::Query(args) => query::run(args, settings),
        Command::Worker(args) => worker::run(args, settings),
        Command::Ingest(args) => ingest::run(args, settings),
        Command::Index(args) => index::run(args, settings),
        Command::Bench(args) => bench::run(args, settings),
        Command::Settings(args) => manual::settings(&args, &settings),
        Command::Completions(args) => manual::completions(&args, Cli::command()),
        Command::Man(args) => manual::man(&args, Cli::command()),
    }
}

impl Options {
    fn settings(&self) -> Result<Settings> {
        let mut layers = Layers::defaults();
        if let Some(path) = &self.config {
            layers.file(path)?;
        }
        let variables =
            std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        for warning in layers.environment(variables)? {
            eprintln!("warning: {warning}");
        }
        self.set.iter().try_for_each(|assignment| layers.assign(assignment))?;
        if let Some(workers) = self.workers {
            layers.set("workers", &workers.to_string())?;
        }
        if let Some(extractor) = &self.extractor {
            layers.set("extractor", extractor)?;
        }
        if self.strict {
            layers.set("strict", "true")?;
        }
        self.include.iter().try_for_each(|folder| layers.append("source.include", folder))?;
        layers.finish()
    }
}
