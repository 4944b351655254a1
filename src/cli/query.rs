//! `shallflow query`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::json;
use shallflow_artifacts::Output;
use shallflow_engine::Job;
use shallflow_estate::Estate;
use shallflow_graph::{CodeGraph, Coupling, Finding};
use shallflow_lineage::Direction;
use shallflow_model::{Result, Snapshot};
use shallflow_settings::Settings;
use shallflow_wording::phrases::printable;

use super::graph::write_json;
use super::to_stdout;
use super::{console, lineage};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder, or one file
    path: PathBuf,
    #[command(subcommand)]
    question: Question,
    /// Answer in JSON
    #[arg(long, global = true)]
    json: bool,
    /// Reuse the analysis of programs that is kept in this output folder, and bring it up to date
    #[arg(long, global = true, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Debug, clap::Subcommand)]
enum Question {
    #[command(flatten)]
    Code(CodeQuestion),
    /// Where a field's value comes from, back to screens, data sets, tables and constants
    Lineage(lineage::Args),
    /// What a change to a field, copybook, program, data set or column reaches
    Impact {
        #[command(flatten)]
        args: lineage::Args,
        /// Say where the value would be cut, and which offsets move, if the field had N more digits or characters
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
        widen: Option<u32>,
    },
}

#[derive(Debug, clap::Subcommand)]
enum CodeQuestion {
    /// Where a function, method, class, program or paragraph is called
    Callers {
        /// Such as `withdraw`, `Account.withdraw` or `2000-POST`
        name: String,
    },
    /// What nothing calls, apart from the entry points
    DeadCode,
    /// The files that call, import or copy a file
    Dependents {
        /// Its path, or the end of its path
        file: PathBuf,
    },
    /// The classes that inherit from a class, however indirectly
    Subclasses {
        /// The name of a class, interface or trait
        class: String,
    },
    /// Files that change together in git, hidden coupling and dead dependencies
    Coupling,
}

pub fn run(args: Args, settings: Settings) -> Result<ExitCode> {
    let read = |settings: &Settings| scan(&args.path, args.out.as_deref(), settings);
    let asked = match &args.question {
        Question::Code(asked) => asked,
        Question::Lineage(asked) => {
            return lineage::run(|| Ok(read(&settings)?.1), asked, Direction::Backwards, None, args.json, &settings);
        }
        Question::Impact { args: asked, widen } => {
            return lineage::run(|| Ok(read(&settings)?.1), asked, Direction::Forwards, *widen, args.json, &settings);
        }
    };
    let graph = CodeGraph::open_by(&args.path, &settings, read)?;
    let (question, findings) = match asked {
        CodeQuestion::Callers { name } => ("callers", graph.callers(name)?),
        CodeQuestion::DeadCode => ("dead-code", graph.dead_code()),
        CodeQuestion::Dependents { file } => ("dependents", graph.dependents(file)?),
        CodeQuestion::Subclasses { class } => ("subclasses", graph.subclasses(class)?),
        CodeQuestion::Coupling => return answer_coupling(&graph.coupling()?, args.json),
    };
    if args.json {
        return to_stdout(|out| write_json(out, &json!({ "question": question, "results": findings })));
    }
    if findings.is_empty() {
        eprintln!("None found.");
    }
    to_stdout(|out| findings.iter().try_for_each(|finding| writeln!(out, "{}", printable(&line(asked, finding)))))
}

/// Without `out` it writes nothing. With it, what cannot be read or kept there is only a warning.
fn scan(path: &Path, out: Option<&Path>, settings: &Settings) -> Result<(Estate, Snapshot)> {
    let mut estate = match out {
        Some(out) => Job::estate(path, out, settings)?,
        None => Estate::open(path, None, settings)?,
    };
    let snapshot = estate.scan()?;
    let unused = estate.take_fault().map(|error| format!("{error}; this run does without it"));
    let unsaved = out.and_then(|out| Output::lock(out).and_then(|_lock| estate.save()).err());
    let unsaved = unsaved.map(|error| format!("{error}; the next run will have more to do"));
    console::warn(&mut unused.into_iter().chain(unsaved).collect());
    Ok((estate, snapshot))
}

fn line(question: &CodeQuestion, finding: &Finding) -> String {
    let Finding { symbol, file_path, start_line, kind, .. } = finding;
    let (place, target) = (format!("{file_path}:{start_line}"), finding.target.as_deref().unwrap_or_default());
    match question {
        CodeQuestion::Dependents { .. } => {
            format!("{file_path}  {}", Vec::from_iter(finding.through.clone()).join(", "))
        }
        CodeQuestion::Subclasses { .. } => format!("{place}  {symbol} inherits from {target}"),
        CodeQuestion::Callers { .. } => {
            let doubt = finding.confidence.filter(|confidence| *confidence < 1.0);
            let doubt = doubt.map(|confidence| format!(" (confidence {confidence})")).unwrap_or_default();
            format!("{place}  {symbol} calls {target}{doubt}")
        }
        CodeQuestion::DeadCode | CodeQuestion::Coupling => format!("{place}  {kind} {symbol}"),
    }
}

fn answer_coupling(coupling: &Coupling, as_json: bool) -> Result<ExitCode> {
    if coupling.history.is_shallow {
        eprintln!(
            "warning: the clone is shallow, so only part of the history counts; `git fetch --unshallow` gets the rest"
        );
    }
    if as_json {
        return to_stdout(|out| write_json(out, &json!({ "question": "coupling", "results": coupling })));
    }
    to_stdout(|out| write_coupling(out, coupling))
}

fn write_coupling(out: &mut impl Write, coupling: &Coupling) -> io::Result<()> {
    let history = &coupling.history;
    writeln!(out, "Commits counted: {}. Bulk commits left out: {}.", history.commits, history.bulk_commits)?;
    for (title, pairs) in [
        ("Hidden coupling (change together, with no edge)", &coupling.hidden_coupling),
        ("Co-change along an edge", &coupling.co_changes),
    ] {
        writeln!(out, "\n{title}: {}", pairs.len())?;
        for pair in pairs {
            let (first, second) = (printable(&pair.first), printable(&pair.second));
            let (commits, lift, confidence) = (pair.commits, pair.lift, pair.confidence);
            writeln!(out, "  {first} and {second}: {commits} commits, lift {lift:.1}, confidence {confidence:.2}")?;
        }
    }
    writeln!(out, "\nDead dependencies (an edge, but never a shared commit): {}", coupling.dead_dependencies.len())?;
    coupling.dead_dependencies.iter().try_for_each(|dead| {
        let (source, target) = (printable(&dead.source), printable(&dead.target));
        writeln!(out, "  {source} ({} commits) uses {target} ({} commits)", dead.source_commits, dead.target_commits)
    })
}
